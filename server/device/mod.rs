//! The one wgpu device, and short ways to run shaders on it.

mod commands;
mod program;
mod resources;

use std::collections::VecDeque;
use std::sync::OnceLock;

pub use commands::{Commands, Kernel};
use parking_lot::Mutex;
pub use program::{Bind, Binds, Program, uniform};
pub use resources::{Readback, Texture};

use crate::base::{Error, Result};

/// Scenes take turns on the device: more than this in flight would only make others wait.
const SUBMISSIONS_IN_FLIGHT: usize = 2;

static GPU: OnceLock<Result<Gpu>> = OnceLock::new();
static LOST: OnceLock<String> = OnceLock::new();

/// The device, opened on first use. A GPU error panics on the thread that caused it.
pub fn gpu() -> Result<&'static Gpu> {
    GPU.get_or_init(Gpu::open).as_ref().map_err(Clone::clone)
}

/// Waits for the device to finish its work. Exiting under a busy driver can crash it.
pub fn finish() {
    if let (Some(Ok(gpu)), None) = (GPU.get(), lost()) {
        let until =
            wgpu::PollType::Wait { submission_index: None, timeout: Some(std::time::Duration::from_secs(2)) };
        gpu.device.poll(until).ok();
    }
}

/// Why the device stopped working, if it has.
pub fn lost() -> Option<&'static str> {
    LOST.get().map(String::as_str)
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub info: wgpu::AdapterInfo,
    queue: wgpu::Queue,
    in_flight: Mutex<VecDeque<wgpu::SubmissionIndex>>,
    /// Linear samplers that clamp, repeat and mirror.
    samplers: [wgpu::Sampler; 3],
}

impl Gpu {
    /// The adapter and API, for people.
    pub fn description(&self) -> String {
        format!("{} ({})", self.info.name, self.info.backend)
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// How many cell updates fit in one short submission: about 50 ms on Mesa, far less on hardware.
    pub fn cells_per_submission(&self) -> u64 {
        if self.is_software() { 2 << 20 } else { 256 << 20 }
    }

    fn open() -> Result<Self> {
        // Vulkan first: merely probing GL as well would load a second copy of the driver.
        let wanted = wgpu::Backends::from_env().unwrap_or_default();
        let [first, second] = [wgpu::Backends::PRIMARY, wgpu::Backends::GL].map(|backends| backends & wanted);
        let adapter = find_adapter(first).or_else(|| find_adapter(second)).ok_or_else(|| {
            Error::unavailable(
                "there is no graphics adapter to draw with; install Mesa (the package mesa-vulkan-drivers on \
                 Debian, Ubuntu and Fedora) or your GPU's driver, and start again",
            )
        })?;
        let request = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let info = adapter.get_info();
        let (device, queue) = pollster::block_on(adapter.request_device(&request)).map_err(|error| {
            Error::unavailable(format!("cannot open the graphics adapter {}: {error}", info.name))
        })?;
        device.set_device_lost_callback(|_, message| drop(LOST.set(message)));
        let modes =
            [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat, wgpu::AddressMode::MirrorRepeat];
        let samplers = modes.map(|mode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                // No texture has mip levels, so the driver need not choose one.
                lod_max_clamp: 0.0,
                ..Default::default()
            })
        });
        Ok(Self { device, info, queue, in_flight: Mutex::default(), samplers })
    }

    fn submit(&self, commands: Option<wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let mut in_flight = self.in_flight.lock();
        if in_flight.len() >= SUBMISSIONS_IN_FLIGHT
            && let Some(oldest) = in_flight.pop_front()
        {
            self.wait(oldest);
        }
        let index = self.queue.submit(commands).expect("the GPU refused a submission");
        in_flight.push_back(index.clone());
        parking_lot::MutexGuard::unlock_fair(in_flight);
        index
    }

    fn wait(&self, submission: wgpu::SubmissionIndex) {
        let until = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(until).expect("the GPU stopped answering");
    }
}

fn find_adapter(backends: wgpu::Backends) -> Option<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends = backends;
    descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options)).ok()
}
