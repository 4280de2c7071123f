//! Picks the adapter, by asking each what it can do.

use wgpu::TextureFormat::{R32Float, Rgba16Float};
use wgpu::{Backends, DownlevelFlags, TextureFormatFeatureFlags, TextureUsages};

use crate::base::{Error, Result};

/// Past this share of the video memory, in percent, an allocation is refused rather than risking the device.
const MOST_VIDEO_MEMORY: u8 = 95;

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub is_software: bool,
    /// Whether it can draw on the half-float targets that layers work in.
    draws: bool,
    /// Whether it runs compute shaders within WebGPU's default limits, which all kernels but one keep to.
    pub computes: bool,
    /// The most that one compute shader can write.
    pub storage_textures: u32,
    /// The most that one shader can read.
    pub sampled_textures: u32,
    /// The most that a compute shader can see of one buffer.
    pub storage_bytes: u64,
    /// The longest side of a texture.
    pub side: u32,
}

impl Abilities {
    fn of(adapter: &wgpu::Adapter) -> Self {
        let (limits, flags) = (adapter.limits(), adapter.get_downlevel_capabilities().flags);
        let [single, half] =
            [R32Float, Rgba16Float].map(|format| adapter.get_texture_format_features(format));
        Self {
            is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            draws: half.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT),
            computes: flags.contains(DownlevelFlags::COMPUTE_SHADERS | DownlevelFlags::INDIRECT_EXECUTION)
                && single.flags.contains(TextureFormatFeatureFlags::STORAGE_READ_WRITE)
                && limits.max_storage_textures_per_shader_stage >= 4
                && limits.max_storage_buffers_per_shader_stage >= 4
                && limits.max_compute_invocations_per_workgroup >= 256
                && limits.max_compute_workgroup_storage_size >= 16 << 10,
            storage_textures: limits.max_storage_textures_per_shader_stage,
            sampled_textures: limits.max_sampled_textures_per_shader_stage,
            storage_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            side: limits.max_texture_dimension_2d,
        }
    }
}

/// The first adapter that can draw: hardware before software, and then the platform's own API before GL.
pub fn choose() -> Result<(wgpu::Adapter, Abilities)> {
    let wanted = Backends::from_env().unwrap_or_default();
    let mut software = None;
    // GL is probed only if need be, since that loads a second driver.
    for backends in [Backends::PRIMARY, Backends::GL] {
        match find(backends & wanted).filter(|(_, abilities)| abilities.draws) {
            Some(found) if !found.1.is_software => return Ok(found),
            found => software = software.or(found),
        }
    }
    software.ok_or_else(|| {
        Error::unavailable(
            "there is no graphics adapter to draw with; install Mesa (the package mesa-vulkan-drivers on \
             Debian, Ubuntu and Fedora) or your GPU's driver, and start again",
        )
    })
}

fn find(backends: Backends) -> Option<(wgpu::Adapter, Abilities)> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends = backends;
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    descriptor.memory_budget_thresholds.for_resource_creation = Some(MOST_VIDEO_MEMORY);
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options)).ok()?;
    let abilities = Abilities::of(&adapter);
    Some((adapter, abilities))
}
