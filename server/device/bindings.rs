//! Binds a shader's resources by name, with uniforms in a ring and bind groups in a cache.
//!
//! Matching by name and checking sizes means that a shader and its caller cannot drift apart unnoticed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bytemuck::NoUninit;
use wgpu::{AddressMode, BindingResource, BindingType};

use super::program::Program;
use super::resources::Watch;
use super::{Buffer, Gpu, Texture};
use crate::base::{Error, Result};

/// The uniforms of one submission. It ends once they fill half of this.
pub const RING_BYTES: u64 = 128 << 10;

/// What a shader's global variables stand for, by name. Those that it does not use are ignored.
pub type Binds<'a> = &'a [(&'a str, Bind<'a>)];

#[derive(Clone, Copy)]
pub enum Bind<'a> {
    /// See [`uniform`].
    Uniform(&'a [u8]),
    /// A sampled or storage texture.
    Texture(&'a Texture),
    /// A storage buffer.
    Buffer(&'a Buffer),
    /// A bilinear sampler.
    Sampler(AddressMode),
    /// A sampler that repeats, and blends mip levels.
    Trilinear,
}

/// A `#[repr(C)]` struct as a shader's `var<uniform>`.
pub fn uniform<T: NoUninit>(value: &T) -> Bind<'_> {
    Bind::Uniform(bytemuck::bytes_of(value))
}

impl Bind<'_> {
    pub const CLAMP: Self = Self::Sampler(AddressMode::ClampToEdge);

    /// What tells it from anything else that could be bound in its place. Uniforms differ only by their offset.
    fn id(self) -> u64 {
        match self {
            Self::Uniform(_) => 0,
            Self::Texture(texture) => texture.allocation.id(),
            Self::Buffer(buffer) => buffer.allocation.id(),
            Self::Sampler(AddressMode::Repeat) => 1,
            Self::Sampler(AddressMode::MirrorRepeat) => 2,
            Self::Sampler(_) => 0,
            Self::Trilinear => 3,
        }
    }

    fn watch(self) -> Option<Watch> {
        match self {
            Self::Texture(texture) => Some(texture.allocation.watch()),
            Self::Buffer(buffer) => Some(buffer.allocation.watch()),
            Self::Uniform(_) | Self::Sampler(_) | Self::Trilinear => None,
        }
    }
}

pub struct Bindings {
    pub ring: Buffer,
    /// What the ring is to hold when the next submission starts.
    pub uniforms: Vec<u8>,
    /// By the ids of the program and of what is bound.
    groups: HashMap<Vec<u64>, Cached>,
}

struct Cached {
    group: wgpu::BindGroup,
    /// A group keeps its resources' memory alive, so it must go when any of them does.
    resources: Vec<Watch>,
    used: Instant,
}

impl Bindings {
    pub fn new(ring: Buffer) -> Self {
        Self { ring, uniforms: Vec::new(), groups: HashMap::new() }
    }

    /// The bind group, and the offsets of its uniforms.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        program: &Program,
        binds: Binds,
    ) -> Result<(wgpu::BindGroup, Vec<u32>)> {
        let wrong = |name: &str, why| {
            Error::unavailable(format!("internal error: `{name}` of {} {why}", program.label))
        };
        let (mut given, mut offsets) = (Vec::with_capacity(program.globals.len()), Vec::new());
        for (name, entry) in &program.globals {
            let (_, bind) =
                binds.iter().find(|(bound, _)| bound == name).ok_or_else(|| wrong(name, "is not bound"))?;
            if let (Bind::Uniform(bytes), BindingType::Buffer { min_binding_size, .. }) = (bind, entry.ty) {
                if min_binding_size != wgpu::BufferSize::new(bytes.len() as u64) {
                    return Err(wrong(name, "differs in size from its twin"));
                }
                offsets.push(self.add_uniform(bytes));
            }
            given.push(*bind);
        }
        let key: Vec<_> = given.iter().map(|bind| bind.id()).chain([program.id]).collect();
        if let Some(cached) = self.groups.get_mut(&key) {
            cached.used = Instant::now();
            return Ok((cached.group.clone(), offsets));
        }
        let group = self.make_group(gpu, program, &given)?;
        let resources = given.into_iter().filter_map(Bind::watch).collect();
        self.groups.insert(key, Cached { group: group.clone(), resources, used: Instant::now() });
        Ok((group, offsets))
    }

    /// Lets go of the groups that have lost a resource, or have not been used for `idle`.
    pub fn retire(&mut self, idle: Duration) {
        let now = Instant::now();
        self.groups
            .retain(|_, cached| now - cached.used < idle && !cached.resources.iter().any(Watch::is_gone));
    }

    fn add_uniform(&mut self, bytes: &[u8]) -> u32 {
        /// No adapter asks for more.
        const ALIGNMENT: usize = 256;
        let offset = self.uniforms.len();
        self.uniforms.extend(bytes);
        self.uniforms.resize(self.uniforms.len().next_multiple_of(ALIGNMENT), 0);
        offset as u32
    }

    fn make_group(&self, gpu: &Gpu, program: &Program, given: &[Bind]) -> Result<wgpu::BindGroup> {
        let entries = program.globals.iter().zip(given).map(|((_, entry), bind)| {
            let resource = match bind {
                Bind::Uniform(bytes) => BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: self.ring.raw()?,
                    offset: 0,
                    size: wgpu::BufferSize::new(bytes.len() as u64),
                }),
                Bind::Texture(texture) => BindingResource::TextureView(texture.view()?),
                Bind::Buffer(buffer) => buffer.raw()?.as_entire_binding(),
                Bind::Sampler(_) | Bind::Trilinear => {
                    BindingResource::Sampler(&gpu.samplers[bind.id() as usize])
                }
            };
            Ok(wgpu::BindGroupEntry { binding: entry.binding, resource })
        });
        let (label, entries) = (&*program.label, &entries.collect::<Result<Vec<_>>>()?);
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(label), layout: &program.group_layout, entries };
        gpu.guarded(label, |device| device.create_bind_group(&descriptor))
    }
}
