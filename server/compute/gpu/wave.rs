//! Records the wave kernel: `shaders/compute/wave.wgsl`, which says how it works, and `margin.wgsl`.

use std::sync::Arc;

use wgpu::TextureFormat::R32Float;

use super::margin::GpuMargin;
use crate::base::Grid;
use crate::compute::kernels::margin::Fading;
use crate::compute::kernels::wave::{WaveParams, Waves};
use crate::device::{Bind, Kernel, Recorder, shader_text, uniform};

/// The cells along a tile of the grid and of the margin; `SIDE` in their shaders.
const SIDE: u32 = 64;
const MARGIN_SIDE: u32 = 32;
/// Substeps per pass. Of 14 shapes and depths on an H200, these were the fastest at 2048² and within
/// 3% of it at 8192². They also just fit WebGPU's default limits on threads and workgroup memory, and a
/// tile of the margin just holds it and the cells that it reaches.
const DEEPEST: u64 = 8;

/// The kernels for the grid and the margin of one surface, once they have been needed.
#[derive(Default)]
pub struct WaveKernel {
    grid: Variant,
    margin: Variant,
}

/// The edges, and whether the ground and the keeps vary.
type Features = (u32, [bool; 2]);

/// A shader as it was last compiled.
#[derive(Default)]
struct Variant(Option<(Features, Arc<Kernel>)>);

impl WaveKernel {
    pub fn step(
        &mut self,
        recorder: &Recorder,
        waves: &mut Waves,
        mut margin: Option<&mut GpuMargin>,
        params: &WaveParams,
        substeps: u64,
    ) {
        let size = waves.height.size();
        let [ground, keeps] = [&waves.ground, &waves.keeps]
            .map(|field| (field.even() != Some(1.0)).then(|| field.texture(recorder)));
        let wanted = (params.edges, [ground.is_some(), keeps.is_some()]);
        let Some(kernel) = self.grid.compiled(recorder, "compute/wave", wanted) else { return };
        let for_margin =
            margin.as_ref().and_then(|_| self.margin.compiled(recorder, "compute/margin", wanted));
        let for_margin = for_margin.map(|kernel| (kernel, Fading::new(params.crossing)));
        let mut pair = [&mut waves.height, &mut waves.previous].map(|field| field.texture_mut(recorder));
        let mut next = [(); 2].map(|()| recorder.texture("field", size, R32Float));
        for done in (0..substeps).step_by(DEEPEST as usize) {
            let depth = (substeps - done).min(DEEPEST) as u32;
            let binds = [
                ("params", uniform(params)),
                ("depth", uniform(&depth)),
                ("heights", Bind::Texture(&pair[0])),
                ("previous", Bind::Texture(&pair[1])),
                ("ground", Bind::Texture(ground.unwrap_or(&pair[0]))),
                ("keeps", Bind::Texture(keeps.unwrap_or(&pair[0]))),
                ("next_heights", Bind::Texture(&next[0])),
                ("next_previous", Bind::Texture(&next[1])),
            ];
            let (tiles, passes) =
                (size.map(|side| side.div_ceil(SIDE - 2 * depth)), u64::from(depth.div_ceil(3)));
            recorder.dispatch_groups(kernel, &binds, tiles, Grid::cells(size) as u64 * passes);
            if let Some((margin, (kernel, fading))) = margin.as_deref_mut().zip(for_margin.as_ref()) {
                let own = [
                    ("fading", uniform(fading)),
                    ("margin", Bind::Buffer(&margin.cells[0])),
                    ("next_margin", Bind::Buffer(&margin.cells[1])),
                ];
                let [across, down] = [0, 1].map(|axis| size[axis] + 2 * margin.shape.depths()[axis] as u32);
                let tiles = across.max(down).div_ceil(MARGIN_SIDE - 2 * depth);
                let cells = u64::from(4 * tiles * MARGIN_SIDE * MARGIN_SIDE);
                recorder.dispatch_groups(kernel, &[&binds[..], &own].concat(), [tiles, 4], cells * passes);
                margin.cells.swap(0, 1);
            }
            std::mem::swap(&mut pair, &mut next);
        }
        let [height, previous] = pair;
        waves.height.set_texture(height);
        waves.previous.set_texture(previous);
    }
}

impl Variant {
    fn compiled(&mut self, recorder: &Recorder, shader: &'static str, wanted: Features) -> Option<&Kernel> {
        if self.0.as_ref().is_none_or(|(made_for, _)| *made_for != wanted) {
            let (edges, [has_ground, has_keeps]) = wanted;
            let text = shader_text(shader)
                .replace("const EDGES = FIXED;", &format!("const EDGES = {edges}u;"))
                .replace("const HAS_GROUND = true;", &format!("const HAS_GROUND = {has_ground};"))
                .replace("const HAS_KEEPS = true;", &format!("const HAS_KEEPS = {has_keeps};"));
            self.0 =
                Some((wanted, recorder.or_fail(Kernel::from_text(recorder.gpu, shader, &text, "wave"))?));
        }
        self.0.as_ref().map(|(_, kernel)| &**kernel)
    }
}
