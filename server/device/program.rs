//! Compiles WGSL, and finds out what its entry points bind.
//!
//! In a file of `shaders/`, a line `// include shared/hash` pastes that file in, once.

use std::sync::atomic::Ordering::Relaxed;

use wgpu::naga::{self, AddressSpace, ImageClass, ScalarKind, StorageAccess, StorageFormat, TypeInner};
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use super::{COUNTS, Gpu};
use crate::base::embedded::{self, Shaders};
use crate::base::{Error, Result};

/// A compiled shader, as seen from some of its entry points.
pub struct Program {
    /// Unique in this process.
    pub id: u64,
    pub label: String,
    pub module: wgpu::ShaderModule,
    pub group_layout: wgpu::BindGroupLayout,
    pub layout: wgpu::PipelineLayout,
    /// Those that the entry points use, by name, in the order of their bindings.
    pub globals: Vec<(String, wgpu::BindGroupLayoutEntry)>,
    /// Of the first entry point, if that is a compute shader.
    pub workgroup: [u32; 2],
}

impl Program {
    pub fn compile(gpu: &Gpu, label: &str, text: &str, entry_points: &[&str]) -> Result<Self> {
        let (module, info) = validate(text).map_err(|error| error.within(label))?;
        let entries = entry_points.iter().map(|name| {
            let index = module.entry_points.iter().position(|entry| entry.name == *name);
            let index =
                index.ok_or_else(|| Error::invalid(format!("{label} has no entry point `{name}`")))?;
            Ok((&module.entry_points[index], info.get_entry_point(index)))
        });
        let entries: Vec<_> = entries.collect::<Result<_>>()?;
        let mut globals: Vec<_> = module
            .global_variables
            .iter()
            .filter_map(|(handle, _)| describe(&module, handle, &entries))
            .collect();
        globals.sort_by_key(|(_, entry)| entry.binding);
        let [across, down, _] = entries.first().map_or([1; 3], |(entry, _)| entry.workgroup_size);

        let (id, label) =
            (COUNTS.programs.fetch_add(1, Relaxed), format!("{label} {}", entry_points.join(" ")));
        gpu.guarded(&label, |device| {
            let (name, entries) =
                (Some(&*label), &globals.iter().map(|(_, entry)| *entry).collect::<Vec<_>>());
            let source = wgpu::ShaderSource::Wgsl(text.into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: name, source });
            let group_layout =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: name, entries });
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: name,
                bind_group_layouts: &[Some(&group_layout)],
                ..Default::default()
            });
            Self {
                id,
                label: label.clone(),
                module,
                group_layout,
                layout,
                globals,
                workgroup: [across, down],
            }
        })
    }
}

/// A shader file's text, followed by that of everything it includes, so its own line numbers hold.
/// `name` is a path under `shaders/`, without the extension.
pub fn shader_text(name: &str) -> String {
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

fn validate(text: &str) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
    let module =
        naga::front::wgsl::parse_str(text).map_err(|error| Error::invalid(error.emit_to_string(text)))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).map_err(|error| Error::invalid(error.emit_to_string(text)))?;
    Ok((module, info))
}

/// How a global variable is bound, if any of the entry points uses it. wgpu can work that out too,
/// but not with the dynamic offsets that the uniform ring needs.
fn describe(
    module: &naga::Module,
    handle: naga::Handle<naga::GlobalVariable>,
    entries: &[(&naga::EntryPoint, &naga::valid::FunctionInfo)],
) -> Option<(String, wgpu::BindGroupLayoutEntry)> {
    let global = &module.global_variables[handle];
    let users = entries.iter().filter(|(_, info)| !info[handle].is_empty());
    let stages = users.map(|(entry, _)| match entry.stage {
        naga::ShaderStage::Vertex => ShaderStages::VERTEX,
        naga::ShaderStage::Fragment => ShaderStages::FRAGMENT,
        _ => ShaderStages::COMPUTE,
    });
    let (visibility, inner) = (stages.reduce(ShaderStages::union)?, &module.types[global.ty].inner);
    let view_dimension = TextureViewDimension::D2;
    let ty = match (global.space, inner) {
        (AddressSpace::Uniform, _) => BindingType::Buffer {
            ty: BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(inner.size(module.to_ctx()).into()),
        },
        (AddressSpace::Storage { access }, _) => BindingType::Buffer {
            ty: BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        (_, TypeInner::Sampler { .. }) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        (_, TypeInner::Image { class: ImageClass::Storage { format, access }, .. }) => {
            BindingType::StorageTexture {
                access: match access.contains(StorageAccess::LOAD) {
                    true => wgpu::StorageTextureAccess::ReadWrite,
                    false => wgpu::StorageTextureAccess::WriteOnly,
                },
                format: match format {
                    StorageFormat::R32Uint => wgpu::TextureFormat::R32Uint,
                    _ => wgpu::TextureFormat::R32Float,
                },
                view_dimension,
            }
        }
        (_, TypeInner::Image { class, .. }) => {
            let filterable =
                entries.iter().any(|(_, info)| info.sampling_set.iter().any(|key| key.image == handle));
            let sample_type = match class {
                ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureSampleType::Uint,
                _ => TextureSampleType::Float { filterable },
            };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        }
        _ => return None,
    };
    let binding = global.binding.as_ref()?.binding;
    Some((global.name.clone()?, wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shader_is_valid_with_baseline_capabilities() {
        let mut entry_points = 0;
        for file in Shaders::iter() {
            let name = file.strip_suffix(".wgsl").expect("only WGSL lives in shaders/");
            let checked = validate(&shader_text(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
            entry_points += checked.0.entry_points.len();
        }
        assert!(entry_points > 4);
    }
}
