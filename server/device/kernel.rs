//! Compute shaders, and recording their dispatches.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::program::{Program, shader_text};
use super::{Binds, Buffer, Gpu, Recorder};
use crate::base::{Grid, Result};

/// One entry point of a compute shader.
pub struct Kernel {
    /// The name of its file or, for one that was made at run time, its label.
    shader: &'static str,
    entry_point: Cow<'static, str>,
    compiled: OnceLock<(Program, wgpu::ComputePipeline)>,
}

impl Kernel {
    /// A file under `shaders/`, compiled on first use. Declare it as a `static`.
    pub const fn new(shader: &'static str, entry_point: &'static str) -> Self {
        Self { shader, entry_point: Cow::Borrowed(entry_point), compiled: OnceLock::new() }
    }

    /// Compiles WGSL that was made at run time, unless someone still holds a kernel of the same text.
    pub fn from_text(gpu: &Gpu, label: &'static str, text: &str, entry_point: &str) -> Result<Arc<Self>> {
        static CACHE: Mutex<BTreeMap<[String; 2], Weak<Kernel>>> = Mutex::new(BTreeMap::new());
        let key = [text, entry_point].map(str::to_owned);
        if let Some(kernel) = CACHE.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(kernel);
        }
        let compiled = compile(gpu, label, text, entry_point)?.into();
        let kernel = Arc::new(Self { shader: label, entry_point: entry_point.to_owned().into(), compiled });
        let mut cache = CACHE.lock();
        cache.retain(|_, kernel| kernel.strong_count() > 0);
        cache.insert(key, Arc::downgrade(&kernel));
        Ok(kernel)
    }

    fn compiled(&self, gpu: &Gpu) -> Result<&(Program, wgpu::ComputePipeline)> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = compile(gpu, self.shader, &shader_text(self.shader), &self.entry_point)?;
        Ok(self.compiled.get_or_init(|| compiled))
    }
}

fn compile(
    gpu: &Gpu,
    label: &str,
    text: &str,
    entry_point: &str,
) -> Result<(Program, wgpu::ComputePipeline)> {
    let program = Program::compile(gpu, label, text, &[entry_point])?;
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: Some(&program.label),
        layout: Some(&program.layout),
        module: &program.module,
        entry_point: Some(entry_point),
        // Kernels write workgroup memory before they read it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    };
    let pipeline = gpu.guarded(&program.label, |device| device.create_compute_pipeline(&descriptor))?;
    Ok((program, pipeline))
}

impl Recorder {
    /// Runs a kernel once for each of `[columns, rows]` cells, and some more to fill the workgroups.
    pub fn dispatch(&self, kernel: &Kernel, binds: Binds, size: [u32; 2]) {
        self.run(kernel, binds, Grid::cells(size) as u64, |pass, [across, down]| {
            pass.dispatch_workgroups(size[0].div_ceil(across), size[1].div_ceil(down), 1);
            Ok(())
        });
    }

    /// Runs a kernel with so many workgroups, which together do about `cells` updates.
    pub fn dispatch_groups(&self, kernel: &Kernel, binds: Binds, [across, down]: [u32; 2], cells: u64) {
        self.run(kernel, binds, cells, |pass, _| {
            pass.dispatch_workgroups(across, down, 1);
            Ok(())
        });
    }

    /// Like [`Recorder::dispatch_groups`], with the three counts that are at the start of a buffer by then.
    pub fn dispatch_indirect(&self, kernel: &Kernel, binds: Binds, counts: &Buffer, cells: u64) {
        self.run(kernel, binds, cells, |pass, _| {
            pass.dispatch_workgroups_indirect(counts.raw()?, 0);
            Ok(())
        });
    }

    fn run(
        &self,
        kernel: &Kernel,
        binds: Binds,
        cells: u64,
        launch: impl FnOnce(&mut wgpu::ComputePass, [u32; 2]) -> Result<()>,
    ) {
        self.record(cells, |recording| {
            let (program, pipeline) = kernel.compiled(self.gpu)?;
            let (group, offsets) = self.bind(recording, program, binds)?;
            let pass = recording.compute_pass(self.gpu);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &offsets);
            launch(pass, program.workgroup)
        });
    }
}
