//! Records `shaders/compute/deep.wgsl`.

use wgpu::TextureFormat::{R32Float, R32Uint};

use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::deep::{Extent, REACH};
use crate::compute::kernels::wave::{WaveParams, Waves};
use crate::device::{Bind, Kernel, Recorder, Texture, uniform};

static FILL_LEVELS: Kernel = Kernel::new("compute/deep", "fill_levels");
static MOVE_GRID: Kernel = Kernel::new("compute/deep", "move_grid");
static MOVE_SPONGE: Kernel = Kernel::new("compute/deep", "move_sponge");

/// A cell's taps take about as long as this many plain updates.
const COST: u64 = 4;

pub struct GpuDeep {
    pub extent: Extent,
    /// Single texels that stand in for no pressure, and for even ground.
    plain: [Field; 2],
    /// The version of the ground, and the taps that its land hides.
    hidden: Option<(u64, Texture)>,
}

impl GpuDeep {
    pub fn new(extent: Extent, waves: &Waves) -> Self {
        let plain = [0.0, 1.0].map(|value| Field::filled(waves.height.workspace(), [1, 1], value));
        Self { extent, plain, hidden: None }
    }

    pub fn step(&mut self, recorder: &Recorder, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        let hidden = self.hidden_taps(recorder, &waves.ground);
        let [pressure, ground] = [(&waves.pressure, &self.plain[0]), (&waves.ground, &self.plain[1])]
            .map(|(field, plain)| if field.even() == plain.even() { plain } else { field })
            .map(|field| field.texture(recorder).clone());
        let levels =
            recorder.texture("levels", self.extent.size().map(|side| side + 2 * REACH as u32), R32Float);
        for _ in 0..substeps {
            let (heights, previous) =
                (waves.height.texture(recorder).clone(), waves.previous.texture_mut(recorder));
            let sponge = (waves.sponge.as_mut())
                .map(|[now, before]| [now.texture(recorder).clone(), before.texture_mut(recorder)]);
            let binds = [
                ("params", uniform(params)),
                ("heights", Bind::Texture(&heights)),
                ("previous", Bind::Texture(&previous)),
                ("sponge", Bind::Texture(sponge.as_ref().map_or(&heights, |[now, _]| now))),
                ("sponge_before", Bind::Texture(sponge.as_ref().map_or(&previous, |[_, before]| before))),
                ("pressure", Bind::Texture(&pressure)),
                ("ground", Bind::Texture(&ground)),
                ("hidden", Bind::Texture(&hidden)),
                ("levels", Bind::Texture(&levels)),
                ("next_levels", Bind::Texture(&levels)),
            ];
            recorder.dispatch(&FILL_LEVELS, &binds, levels.size());
            let groups = heights.size().map(|side| side.div_ceil(8));
            recorder.dispatch_groups(&MOVE_GRID, &binds, groups, COST * Grid::cells(heights.size()) as u64);
            if sponge.is_some() {
                recorder.dispatch(&MOVE_SPONGE, &binds, self.extent.size());
            }
            waves.swap_moments();
        }
    }

    fn hidden_taps(&mut self, recorder: &Recorder, ground: &Field) -> Texture {
        let kept = self.hidden.take().filter(|(version, _)| *version == ground.version());
        let upload = || {
            let bits = ground.even().is_none().then(|| self.extent.hidden_taps(ground.grid())).flatten();
            let size = if bits.is_some() { self.extent.size() } else { [1, 1] };
            let texture = recorder.texture("hidden taps", size, R32Uint);
            recorder.write_texture(&texture, bytemuck::cast_slice(bits.as_deref().unwrap_or(&[0])));
            (ground.version(), texture)
        };
        let hidden = kept.unwrap_or_else(upload);
        self.hidden.insert(hidden).1.clone()
    }
}
