//! Records the landing kernels. A tick's landings stay in the buffers that the particle kernel lists them in.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::landing::{Landing, SNOW_COVER};
use crate::device::{Bind, Binds, Buffer, Kernel, Recorder, uniform};
use crate::render::HeightView;

static SHOWER: [Kernel; 2] =
    [Kernel::new("compute/shower", "add_up"), Kernel::new("compute/shower", "hand_over")];
static THAW: Kernel = Kernel::new("compute/shower", "thaw");

/// A list starts with the three counts of a dispatch that has a workgroup for each landing, and their number.
pub const LIST_HEADER_BYTES: u64 = 16;
/// Workgroups in a row of that dispatch; `LANDINGS_ACROSS` in `shaders/shared/landing.wgsl`.
const ACROSS: u32 = 1024;
/// The sums hold this many cells at most, in the smallest storage buffer that an adapter may allow.
const MOST_SUMS: usize = 16 << 20;
/// All particles landing in one tick is rare, so that may take this many times a short submission.
const RARE_OVERRUN: u64 = 16;

/// For each page of a swarm, its list and the most landings that this can hold.
pub struct LandingLists(pub Vec<(Buffer, u32)>);

/// A 64-bit sum for each cell, which is 0 between landings.
#[derive(Default)]
pub struct Sums(Option<Buffer>);

/// What one dispatch covers. Its twin is in `shaders/shared/sums.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Portion {
    /// The first, and the one past the last.
    landings: [u32; 2],
    cells: [u32; 2],
}

/// Its twin is in `shaders/compute/shower.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShowerParams {
    /// The state in the air of the particles that count.
    pub state: f32,
    pub depth_per_mass: f32,
    pub deepest: f32,
}

/// The start of a list of so many.
pub fn list_header(count: u32) -> [u32; 4] {
    [count.min(ACROSS), count.div_ceil(ACROSS), 1, count]
}

pub fn list_bytes(landings: usize) -> u64 {
    LIST_HEADER_BYTES + (landings * size_of::<Landing>()) as u64
}

impl Sums {
    /// Runs the first kernel for every landing, and then the second. A landing touches at most `cost` cells.
    pub fn land(
        &mut self,
        recorder: &Recorder,
        lists: &LandingLists,
        kernels: &[Kernel; 2],
        binds: Binds,
        size: [u32; 2],
        cost: u64,
    ) {
        let cells = Grid::cells(size);
        let bytes = 8 * cells.min(MOST_SUMS) as u64;
        let kept = self.0.take().filter(|sums| sums.size() >= bytes);
        let sums = self
            .0
            .insert(kept.unwrap_or_else(|| recorder.zeroed_buffer("sums", bytes, BufferUsages::STORAGE)));
        // Where too much could land for one submission, it is worth a wait to learn how much did.
        let per_submission = (recorder.gpu.cells_per_submission() / cost).clamp(1, u16::MAX.into()) as u32;
        let count = |(list, most): &(Buffer, u32)| {
            (u64::from(*most) * cost > RARE_OVERRUN * recorder.gpu.cells_per_submission()).then(|| {
                let mut count = 0_u32;
                recorder.collect(recorder.ask_buffer(list, 12, 4), bytemuck::bytes_of_mut(&mut count));
                count
            })
        };
        let counts: Vec<_> = lists.0.iter().map(count).collect();
        for first in (0..cells).step_by(MOST_SUMS) {
            let cells = [first, cells.min(first + MOST_SUMS)].map(|cell| cell as u32);
            for (kernel, ((list, most), count)) in
                kernels.iter().flat_map(|kernel| lists.0.iter().zip(&counts).map(move |list| (kernel, list)))
            {
                let run = |landings: [u32; 2]| {
                    let portion = Portion { landings, cells };
                    let own = [
                        ("portion", uniform(&portion)),
                        ("landings", Bind::Buffer(list)),
                        ("sums", Bind::Buffer(sums)),
                    ];
                    let (binds, many) = ([binds, &own].concat(), landings[1] - landings[0]);
                    let work = u64::from(many) * cost;
                    match count {
                        Some(_) => recorder.dispatch_groups(
                            kernel,
                            &binds,
                            [many.min(ACROSS), many.div_ceil(ACROSS)],
                            work,
                        ),
                        None => recorder.dispatch_indirect(kernel, &binds, list, work / RARE_OVERRUN),
                    }
                };
                match *count {
                    Some(count) => (0..count)
                        .step_by(per_submission as usize)
                        .for_each(|first| run([first, count.min(first + per_submission)])),
                    None => run([0, *most]),
                }
            }
        }
    }

    /// Adds drops or flakes to `target`, by the cell of `ground` that each is seen on.
    pub fn shower(
        &mut self,
        recorder: &Recorder,
        lists: &LandingLists,
        (view, ground): (&HeightView, &Field),
        params: &ShowerParams,
        target: &mut Field,
    ) {
        let (picking, depths) = (view.picking(), target.texture_mut(recorder));
        let binds = [
            ("params", uniform(params)),
            ("view", uniform(&picking)),
            ("ground", Bind::Texture(ground.texture(recorder))),
            ("depths", Bind::Texture(&depths)),
        ];
        self.land(recorder, lists, &SHOWER, &binds, depths.size(), 9 + view.most_steps());
    }
}

pub fn thaw(recorder: &Recorder, cover: &mut Field, kept: f32) {
    let depths = cover.texture_mut(recorder);
    recorder.dispatch(&THAW, &[("kept", uniform(&kept)), ("depths", Bind::Texture(&depths))], SNOW_COVER);
}
