//! Compiles a plan into kernels, and records them.

mod wgsl;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use wgpu::BufferUsages;
use wgpu::TextureFormat::R32Float;

use crate::base::Result;
use crate::compute::kernels::formula::{Given, Overflow, Window};
use crate::compute::{Field, Workspace};
use crate::device::{Bind, Buffer, Gpu, Kernel, Recorder, uniform};
use crate::expression::Plan;

static STOP: Kernel = Kernel::new("compute/formula", "stop_if_overflowed");

/// 16 KiB of them, which every adapter can bind.
const MOST_UNIFORMS: usize = 4096;
/// The greatest cost of a plan on hardware and on Mesa, whose compiler takes about a second for this
/// much, and half a minute for 16 times as much.
const MOST_COST: [u64; 2] = [8192, 1024];
/// A cell of the wave kernel, by which the recorder measures work, is worth about this many additions.
const COST_OF_A_CELL: u64 = 20;
/// The height of a workgroup.
const GROUP_ROWS: u32 = 8;
/// So many kernels are kept beyond their use, for a formula that is evaluated again and again.
const RECENT_KERNELS: usize = 32;

pub struct GpuFormula {
    workspace: Workspace,
    recorder: Rc<Recorder>,
    dispatches: Vec<Dispatch>,
    plane_names: Vec<String>,
    outputs: std::ops::Range<usize>,
}

struct Dispatch {
    kernel: Arc<Kernel>,
    reads: Vec<usize>,
    writes: Vec<usize>,
    /// The planes that nothing needs after it.
    frees: Vec<usize>,
    cost: u32,
}

/// Its twin is in `shaders/compute/formula.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Run {
    size: [u32; 2],
    origin: [u32; 2],
    first_row: u32,
    seed: u32,
    chance: u32,
    first_bit: u32,
    nan: f32,
    _padding: u32,
}

impl GpuFormula {
    /// `None` if the workspace is not on a device, or the plan is more than that can bind or compile quickly.
    pub fn new(workspace: &Workspace, plan: &Plan) -> Result<Option<Self>> {
        let Some(recorder) = workspace.recorder.clone() else { return Ok(None) };
        let gpu = recorder.gpu;
        if plan.cost() > MOST_COST[usize::from(gpu.is_software())] || plan.uniforms > MOST_UNIFORMS {
            return Ok(None);
        }
        let shaders = wgsl::shaders(plan, gpu.abilities.storage_textures.min(16) as usize);
        let reads_too_many =
            |shader: &wgsl::Shader| shader.reads.len() > gpu.abilities.sampled_textures as usize;
        if shaders.iter().any(reads_too_many) {
            return Ok(None);
        }
        let (outputs, mut dispatches) = (plan.inputs..plan.inputs + plan.outputs, Vec::<Dispatch>::new());
        for wgsl::Shader { text, reads, writes, cost } in shaders.into_iter().rev() {
            let is_last_read = |plane: &usize| dispatches.iter().all(|later| !later.reads.contains(plane));
            let frees = reads.iter().copied().filter(is_last_read).collect();
            dispatches.push(Dispatch { kernel: compile(gpu, &text)?, reads, writes, frees, cost });
        }
        dispatches.reverse();
        Ok(Some(Self {
            workspace: workspace.clone(),
            recorder,
            dispatches,
            plane_names: (0..plan.planes).map(wgsl::plane_name).collect(),
            outputs,
        }))
    }

    /// Records one run, and gives its outputs. `None` if the workspace was cancelled.
    /// A guarded plan notes its [`Overflow`] in the buffer, if there is one.
    pub fn run<'a>(
        &self,
        Window { origin, size }: Window,
        inputs: impl Iterator<Item = &'a Field>,
        given: &Given,
        overflow: Option<&Buffer>,
    ) -> Option<Vec<Field>> {
        let Self { workspace, recorder, .. } = self;
        let unread =
            || recorder.buffer("unread overflow", size_of::<Overflow>() as u64, BufferUsages::STORAGE);
        let overflow = overflow.cloned().unwrap_or_else(unread);
        let mut planes: Vec<_> = inputs.map(|field| Some(field.texture(recorder).clone())).collect();
        planes.resize(self.plane_names.len(), None);
        let Given { mut uniforms, seed, chance, first_bit } = given.clone();
        uniforms.resize(uniforms.len().next_multiple_of(4).max(4), 0.0);
        for Dispatch { kernel, reads, writes, frees, cost } in &self.dispatches {
            writes.iter().for_each(|&plane| planes[plane] = Some(recorder.texture("field", size, R32Float)));
            // A long formula on a large grid goes in bands, so that no submission holds the device for long.
            let per_row = (u64::from(size[0]) * u64::from(*cost)).div_ceil(COST_OF_A_CELL);
            let band = (recorder.gpu.cells_per_submission() / per_row).clamp(1, size[1].into()) as u32;
            let band = band.next_multiple_of(GROUP_ROWS);
            for first_row in (0..size[1]).step_by(band as usize) {
                if workspace.is_cancelled() {
                    return None;
                }
                let run =
                    Run { size, origin, first_row, seed, chance, first_bit, nan: f32::NAN, _padding: 0 };
                let mut binds = vec![
                    ("run", uniform(&run)),
                    ("uniforms", Bind::Uniform(bytemuck::cast_slice(&uniforms))),
                    ("overflow", Bind::Buffer(&overflow)),
                ];
                binds.extend(reads.iter().chain(writes).filter_map(|&plane| {
                    Some((&*self.plane_names[plane], Bind::Texture(planes[plane].as_ref()?)))
                }));
                let rows = band.min(size[1] - first_row);
                let groups = [size[0].div_ceil(2 * GROUP_ROWS), rows.div_ceil(GROUP_ROWS)];
                recorder.dispatch_groups(kernel, &binds, groups, per_row * u64::from(rows));
            }
            frees.iter().for_each(|&plane| planes[plane] = None);
        }
        planes
            .drain(self.outputs.clone())
            .map(|texture| Some(Field::of_texture(workspace, texture?)))
            .collect()
    }
}

/// Records that repeating programs stop at this time, if anything has overflowed.
pub fn stop_if_overflowed(recorder: &Recorder, overflow: &Buffer, time: f64) {
    recorder.dispatch(&STOP, &[("time", uniform(&time)), ("overflow", Bind::Buffer(overflow))], [1, 1]);
}

fn compile(gpu: &Gpu, text: &str) -> Result<Arc<Kernel>> {
    static RECENT: Mutex<VecDeque<Arc<Kernel>>> = Mutex::new(VecDeque::new());
    let kernel = Kernel::from_text(gpu, "a formula", text, "formula")?;
    let mut recent = RECENT.lock();
    recent.retain(|other| !Arc::ptr_eq(other, &kernel));
    recent.truncate(RECENT_KERNELS - 1);
    recent.push_front(kernel.clone());
    Ok(kernel)
}
