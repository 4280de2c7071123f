//! The one wgpu device. It is private to this folder: all work reaches it through a [`Recorder`],
//! so nothing escapes the memory budget or the counters.

mod adapter;
mod belt;
mod bindings;
mod health;
mod kernel;
mod pipeline;
mod pool;
mod program;
mod readback;
mod recorder;
mod resources;
mod transfer;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use adapter::Abilities;
pub use bindings::{Bind, Binds, uniform};
pub use health::lost;
pub use kernel::Kernel;
pub use pipeline::{DEPTH, Draw, Pipeline};
pub use program::shader_text;
pub use readback::Readback;
pub use recorder::{Owner, Recorder};
pub use resources::{Buffer, Texture};
use wgpu::AddressMode::{ClampToEdge, MirrorRepeat, Repeat};
use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use crate::base::{Error, Result};

/// A wait looks this often whether the device has been given up.
const WAIT_SLICE: Duration = Duration::from_millis(100);

static GPU: OnceLock<Result<Gpu>> = OnceLock::new();

/// What has been asked of the device since the process started.
pub static COUNTS: Counts = Counts {
    submissions: AtomicU64::new(0),
    allocations: AtomicU64::new(0),
    waits: AtomicU64::new(0),
    programs: AtomicU64::new(0),
};

pub struct Counts {
    pub submissions: AtomicU64,
    /// Buffers and textures, staging included.
    pub allocations: AtomicU64,
    /// Times that a scene's thread waited for data.
    pub waits: AtomicU64,
    pub programs: AtomicU64,
}

/// The device, opened on first use.
pub fn gpu() -> Result<&'static Gpu> {
    GPU.get_or_init(Gpu::open).as_ref().map_err(Clone::clone)
}

/// Readies the process to exit. That can crash a busy driver, and a hung one can block it for ever.
pub fn finish() {
    const GRACE: Duration = Duration::from_secs(2);
    let Some(Ok(gpu)) = GPU.get() else { return };
    if lost().is_none() {
        gpu.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(GRACE / 4) });
    }
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        std::process::abort();
    });
}

pub struct Gpu {
    pub abilities: Abilities,
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    /// Bilinear samplers that clamp, repeat and mirror, and a trilinear one that repeats.
    samplers: [wgpu::Sampler; 4],
}

impl Gpu {
    /// The adapter and API, for people.
    pub fn description(&self) -> String {
        format!("{} ({})", self.info.name, self.info.backend)
    }

    pub fn is_software(&self) -> bool {
        self.abilities.is_software
    }

    /// Whether all other work waits while the driver compiles a shader.
    pub fn stalls_to_compile(&self) -> bool {
        self.is_software() || self.info.backend == wgpu::Backend::Gl
    }

    /// How many cell updates fit in one short submission: about 50 ms on Mesa, less on hardware.
    pub fn cells_per_submission(&self) -> u64 {
        if self.is_software() { 2 << 20 } else { 512 << 20 }
    }

    fn open() -> Result<Self> {
        let (adapter, abilities) = adapter::choose()?;
        let request = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let info = adapter.get_info();
        let (device, queue) = pollster::block_on(adapter.request_device(&request)).map_err(|error| {
            Error::unavailable(format!("cannot open the graphics adapter {}: {error}", info.name))
        })?;
        device.set_device_lost_callback(|_, message| health::give_up(message));
        let modes = [(ClampToEdge, false), (Repeat, false), (MirrorRepeat, false), (Repeat, true)];
        let samplers = modes.map(|(mode, has_levels)| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("linear"),
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: if has_levels { wgpu::MipmapFilterMode::Linear } else { Default::default() },
                // Without mip levels, the driver need not choose one.
                lod_max_clamp: if has_levels { 32.0 } else { 0.0 },
                ..Default::default()
            })
        });
        Ok(Self { abilities, device, queue, info, samplers })
    }

    /// Calls the device, and gives whatever it complains of as an error about `what`.
    fn guarded<T>(&self, what: &str, call: impl FnOnce(&wgpu::Device) -> T) -> Result<T> {
        health::check()?;
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = call(&self.device);
        let complaints = scopes.into_iter().rev().map(|scope| pollster::block_on(scope.pop()));
        let complaint = complaints.fold(None, Option::or);
        health::check()?;
        let cause = match complaint {
            None => return Ok(result),
            Some(wgpu::Error::OutOfMemory { .. }) => "it is out of memory".into(),
            Some(error) => error.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        };
        Err(Error::unavailable(format!("the graphics device refused {what}: {cause}")))
    }

    fn submit(&self, encoders: impl Iterator<Item = wgpu::CommandEncoder>) -> Result<wgpu::SubmissionIndex> {
        let commands: Vec<_> =
            self.guarded("the work", |_| encoders.map(|encoder| encoder.finish()).collect())?;
        let _call = health::Call::begin();
        COUNTS.submissions.fetch_add(1, Relaxed);
        let index = self.guarded("the work", |_| self.queue.submit(commands))?;
        self.queue.on_submitted_work_done(health::note_progress);
        index.ok_or_else(|| Error::unavailable("the graphics device refused the work"))
    }

    /// Waits until a submission is done, or the device is given up.
    fn wait(&self, submission: &wgpu::SubmissionIndex) -> Result<()> {
        let _call = health::Call::begin();
        loop {
            lost().map_or(Ok(()), Err)?;
            let submission_index = Some(submission.clone());
            if self.poll(wgpu::PollType::Wait { submission_index, timeout: Some(WAIT_SLICE) }) {
                return health::check();
            }
        }
    }

    /// Runs the callbacks of finished work. False if a wait timed out.
    fn poll(&self, until: wgpu::PollType) -> bool {
        // wgpu reports a device that is lost during a poll by panicking.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(until)));
        polled
            .map_err(|panic| health::give_up(Error::from_panic(&*panic).message))
            .is_ok_and(|poll| poll.is_ok())
    }
}
