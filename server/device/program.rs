//! Loads a WGSL file and binds its resources by name.
//!
//! Matching by name and checking sizes means that a shader and its caller cannot drift apart
//! unnoticed. A line `// include shared/hash` pastes that file in, once.

use bytemuck::NoUninit;
use wgpu::naga;

use super::{Gpu, Texture};
use crate::base::embedded::{self, Shaders};

/// What a shader's global variables stand for, by name. Those that it does not use are ignored.
pub type Binds<'a> = &'a [(&'a str, Bind<'a>)];

#[derive(Clone, Copy)]
pub enum Bind<'a> {
    /// See [`uniform`].
    Uniform(&'a [u8]),
    /// A sampled or storage texture.
    Texture(&'a Texture),
    /// A storage buffer.
    Buffer(&'a wgpu::Buffer),
    /// A bilinear sampler.
    Sampler(wgpu::AddressMode),
}

impl Bind<'_> {
    pub const CLAMP: Self = Self::Sampler(wgpu::AddressMode::ClampToEdge);
}

/// A `#[repr(C)]` struct as a shader's `var<uniform>`.
pub fn uniform<T: NoUninit>(value: &T) -> Bind<'_> {
    Bind::Uniform(bytemuck::bytes_of(value))
}

/// A compiled shader file, as seen from some of its entry points.
pub struct Program {
    pub module: wgpu::ShaderModule,
    name: &'static str,
    globals: Vec<Global>,
}

struct Global {
    name: String,
    binding: u32,
    /// For a uniform, its size.
    bytes: Option<usize>,
}

impl Program {
    /// `name` is a path under `shaders/`, without the extension.
    pub fn load(gpu: &Gpu, name: &'static str, entry_points: &[&str]) -> Self {
        let source = source(name);
        let (module, info) = validate(name, &source);
        let entries = || {
            module.entry_points.iter().enumerate().filter(|(_, entry)| entry_points.contains(&&*entry.name))
        };
        let used = |handle: naga::Handle<naga::GlobalVariable>| {
            entries().any(|(index, _)| !info.get_entry_point(index)[handle].is_empty())
        };
        let globals =
            module.global_variables.iter().filter(|(handle, _)| used(*handle)).filter_map(|(_, global)| {
                let size = || module.types[global.ty].inner.size(module.to_ctx()) as usize;
                let bytes = (global.space == naga::AddressSpace::Uniform).then(size);
                Some(Global { name: global.name.clone()?, binding: global.binding.as_ref()?.binding, bytes })
            });
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(name),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        Self { globals: globals.collect(), module: gpu.device.create_shader_module(descriptor), name }
    }

    pub fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, binds: Binds) -> wgpu::BindGroup {
        let shader = self.name;
        let given = |global: &Global| match binds.iter().find(|(name, _)| *name == global.name) {
            Some((_, bind)) => *bind,
            None => panic!("{shader} was given no `{}`", global.name),
        };
        let uniforms = self.globals.iter().map(|global| {
            let Bind::Uniform(bytes) = given(global) else { return None };
            assert_eq!(
                Some(bytes.len()),
                global.bytes,
                "`{}` of {shader} differs in size from its twin",
                global.name
            );
            Some(gpu.buffer_of(bytes, wgpu::BufferUsages::UNIFORM))
        });
        let uniforms: Vec<_> = uniforms.collect();
        let entries = self.globals.iter().zip(&uniforms).filter_map(|(global, uniform)| {
            let resource = match given(global) {
                Bind::Uniform(_) => uniform.as_ref()?.as_entire_binding(),
                Bind::Texture(texture) => wgpu::BindingResource::TextureView(&texture.view),
                Bind::Buffer(buffer) => buffer.as_entire_binding(),
                Bind::Sampler(wgpu::AddressMode::Repeat) => wgpu::BindingResource::Sampler(&gpu.samplers[1]),
                Bind::Sampler(wgpu::AddressMode::MirrorRepeat) => {
                    wgpu::BindingResource::Sampler(&gpu.samplers[2])
                }
                Bind::Sampler(_) => wgpu::BindingResource::Sampler(&gpu.samplers[0]),
            };
            Some(wgpu::BindGroupEntry { binding: global.binding, resource })
        });
        let entries: Vec<_> = entries.collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(shader),
            layout,
            entries: &entries,
        })
    }
}

/// A shader's text, followed by that of everything it includes, so its own line numbers hold.
fn source(name: &str) -> String {
    let (mut names, mut source) = (vec![name.to_owned()], String::new());
    let mut next = 0;
    while let Some(name) = names.get(next) {
        let text =
            embedded::text::<Shaders>(&format!("{name}.wgsl")).unwrap_or_else(|| panic!("no shader {name}"));
        for included in text.lines().filter_map(|line| line.strip_prefix("// include ")) {
            if !names.iter().any(|name| name == included.trim()) {
                names.push(included.trim().to_owned());
            }
        }
        source += &text;
        next += 1;
    }
    source
}

fn validate(name: &str, source: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator
        .validate(&module)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    (module, info)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shader_is_valid_with_baseline_capabilities() {
        let mut entry_points = 0;
        for file in Shaders::iter() {
            let name = file.strip_suffix(".wgsl").expect("only WGSL lives in shaders/");
            entry_points += validate(name, &source(name)).0.entry_points.len();
        }
        assert!(entry_points > 4);
    }
}
