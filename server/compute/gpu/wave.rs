//! Records the wave kernel, `shaders/compute/wave.wgsl`, which says how it works.

use std::sync::Arc;

use wgpu::TextureFormat::R32Float;

use crate::base::Grid;
use crate::compute::kernels::wave::{WaveParams, Waves};
use crate::device::{Bind, Kernel, Recorder, shader_text, uniform};

/// The cells along a tile; `SIDE` in the shader.
const SIDE: u32 = 64;
/// Substeps per pass. Of 14 shapes and depths on an H200, these were the fastest at 2048² and within
/// 3% of it at 8192². They also just fit WebGPU's default limits on threads and workgroup memory.
const DEEPEST: u64 = 8;

/// The kernel for one surface's edges and ground, once it has been needed.
#[derive(Default)]
pub struct WaveKernel(Option<((u32, bool), Arc<Kernel>)>);

impl WaveKernel {
    pub fn step(&mut self, recorder: &Recorder, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        let (size, has_ground) = (waves.height.size(), waves.ground.even() != Some(1.0));
        let Some(kernel) = self.compiled(recorder, params.edges, has_ground) else { return };
        let mut pair = [&mut waves.height, &mut waves.previous].map(|field| field.texture_mut(recorder));
        let mut next = [(); 2].map(|()| recorder.texture("field", size, R32Float));
        for done in (0..substeps).step_by(DEEPEST as usize) {
            let depth = (substeps - done).min(DEEPEST) as u32;
            let binds = [
                ("params", uniform(params)),
                ("depth", uniform(&depth)),
                ("heights", Bind::Texture(&pair[0])),
                ("previous", Bind::Texture(&pair[1])),
                ("ground", Bind::Texture(if has_ground { waves.ground.texture(recorder) } else { &pair[0] })),
                ("next_heights", Bind::Texture(&next[0])),
                ("next_previous", Bind::Texture(&next[1])),
            ];
            let tiles = size.map(|side| side.div_ceil(SIDE - 2 * depth));
            recorder.dispatch_groups(
                kernel,
                &binds,
                tiles,
                Grid::cells(size) as u64 * u64::from(depth.div_ceil(3)),
            );
            std::mem::swap(&mut pair, &mut next);
        }
        let [height, previous] = pair;
        waves.height.set_texture(height);
        waves.previous.set_texture(previous);
    }

    fn compiled(&mut self, recorder: &Recorder, edges: u32, has_ground: bool) -> Option<&Kernel> {
        if self.0.as_ref().is_none_or(|(made_for, _)| *made_for != (edges, has_ground)) {
            let text = shader_text("compute/wave")
                .replace("const EDGES = FIXED;", &format!("const EDGES = {edges}u;"))
                .replace("const HAS_GROUND = true;", &format!("const HAS_GROUND = {has_ground};"));
            let kernel = recorder.or_fail(Kernel::from_text(recorder.gpu, "compute/wave", &text, "wave"))?;
            self.0 = Some(((edges, has_ground), kernel));
        }
        self.0.as_ref().map(|(_, kernel)| &**kernel)
    }
}
