//! Records work for the device, and runs compute shaders.

use std::sync::OnceLock;

use super::{Binds, Gpu, Program, Texture};

/// Recording costs memory and time too, however small each dispatch is.
const DISPATCHES_PER_SUBMISSION: u32 = 256;

/// A compute shader, compiled on first use. Declare it as a `static`.
pub struct Kernel {
    shader: &'static str,
    entry_point: &'static str,
    compiled: OnceLock<(Program, wgpu::ComputePipeline)>,
}

/// A kernel with its resources bound, ready to dispatch any number of times.
pub struct Bound {
    pipeline: &'static wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl Kernel {
    /// Every kernel has workgroups of 8×8.
    const WORKGROUP_SIDE: u32 = 8;

    pub const fn new(shader: &'static str, entry_point: &'static str) -> Self {
        Self { shader, entry_point, compiled: OnceLock::new() }
    }

    pub fn bind(&'static self, gpu: &Gpu, binds: Binds) -> Bound {
        let (program, pipeline) = self.compiled.get_or_init(|| {
            let program = Program::load(gpu, self.shader, &[self.entry_point]);
            let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(self.shader),
                layout: None,
                module: &program.module,
                entry_point: Some(self.entry_point),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            });
            (program, pipeline)
        });
        Bound { pipeline, group: program.bind(gpu, &pipeline.get_bind_group_layout(0), binds) }
    }
}

/// Work being recorded. Long runs of dispatches submit themselves in short pieces; call
/// [`Commands::submit`] for the rest.
pub struct Commands {
    pub gpu: &'static Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    /// Dispatches and their invocations since the last submission.
    recorded: (u32, u64),
}

impl Commands {
    pub fn new(gpu: &'static Gpu) -> Self {
        Self { gpu, encoder: None, recorded: (0, 0) }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// Runs a kernel once for each of `[columns, rows]` cells, and some more to fill the workgroups.
    pub fn dispatch(&mut self, kernel: &Bound, size: [u32; 2]) {
        let mut pass = self.encoder().begin_compute_pass(&Default::default());
        pass.set_pipeline(kernel.pipeline);
        pass.set_bind_group(0, &kernel.group, &[]);
        let [across, down] = size.map(|side| side.div_ceil(Kernel::WORKGROUP_SIDE));
        pass.dispatch_workgroups(across, down, 1);
        drop(pass);
        self.recorded = (self.recorded.0 + 1, self.recorded.1 + u64::from(size[0]) * u64::from(size[1]));
        if self.recorded.0 >= DISPATCHES_PER_SUBMISSION || self.recorded.1 >= self.gpu.cells_per_submission()
        {
            self.submit();
        }
    }

    /// Copies a texture to one of the same size and format.
    pub fn copy(&mut self, from: &Texture, to: &Texture) {
        self.encoder().copy_texture_to_texture(
            from.raw.as_image_copy(),
            to.raw.as_image_copy(),
            from.raw.size(),
        );
    }

    /// Sends what has been recorded to the device, without waiting for it to run.
    pub fn submit(&mut self) -> wgpu::SubmissionIndex {
        self.recorded = (0, 0);
        self.gpu.submit(self.encoder.take().map(wgpu::CommandEncoder::finish))
    }
}
