//! Land: noise, erosion, and the weather that falls on it. Where the adapter cannot run a kernel,
//! its native twin does, and the fields follow.

use std::rc::Rc;

use super::Landings;
use super::landings::Landed;
use crate::compute::gpu::landing::{ShowerParams, Sums};
use crate::compute::kernels::flow::FlowParams;
use crate::compute::kernels::land::Heap;
pub use crate::compute::kernels::land::Land;
use crate::compute::kernels::landing::{COVER_PER_MASS, DEEPEST_COVER, SNOW_COVER};
use crate::compute::kernels::noise::{Noise, NoiseParams, PROBE};
use crate::compute::kernels::particles::state;
use crate::compute::kernels::shallow_water::{self, WaterParams};
use crate::compute::kernels::talus::TalusParams;
use crate::compute::{Field, Workspace, cpu, gpu};
use crate::device::Recorder;
use crate::render::HeightView;

/// Takes the weather that lands on a terrain, and holds the snow that covers it.
pub struct Catchment {
    /// Of the size [`SNOW_COVER`].
    pub snow: Field,
    sums: Sums,
}

impl Land {
    /// Replaces the heights with noise from about −1 to 1.
    pub fn noise(&mut self, noise: &Noise, seed: u32) {
        let size = self.height.size();
        let params = noise.params(seed, size, self.wraps);
        let range = cpu::noise::noise(&params.probing(size), PROBE).range().unwrap_or_default();
        fill_with_noise(
            &mut self.height,
            &NoiseParams { island: noise.island as f32, ..params.stretched_from(range) },
        );
    }

    pub fn flow(&mut self, params: &FlowParams) {
        match recorder_of(&self.height)
            .filter(|recorder| gpu::land::runs_flow(recorder.gpu, self.height.size()))
        {
            Some(recorder) => gpu::land::flow(&recorder, self, params),
            None => cpu::land::flow(self, params),
        }
    }

    pub fn shallow_water(&mut self, params: &WaterParams, steps: u32) {
        if self.softness.even().is_some() {
            fill_with_noise(&mut self.softness, &shallow_water::softness(self.height.size(), self.wraps));
        }
        match recorder_of(&self.height).filter(|recorder| gpu::land::runs_shallow_water(recorder.gpu)) {
            Some(recorder) => gpu::land::shallow_water(&recorder, self, params, steps),
            None => cpu::land::shallow_water(self, params, steps),
        }
    }

    pub fn talus(&mut self, params: &TalusParams) {
        match recorder_of(&self.height) {
            Some(recorder) => gpu::land::talus(&recorder, self, params),
            None => cpu::land::talus(self, params),
        }
    }

    /// Adds to heights that have data. No cell may be listed twice.
    pub fn heap(&mut self, heaps: &[Heap]) {
        match recorder_of(&self.height) {
            Some(recorder) => gpu::land::heap(&recorder, &mut self.height, heaps),
            None => cpu::land::heap(&mut self.height, heaps),
        }
    }

    /// Replaces the heights and the flow, and frees the working fields.
    pub fn replace(&mut self, [height, flow]: [crate::base::Grid; 2]) {
        self.height.write(height);
        self.flow.write(flow);
        self.next_height.fill(0.0);
        self.loads.fill(0.0);
    }
}

impl Catchment {
    pub fn new(workspace: &Workspace) -> Self {
        Self { snow: Field::filled(workspace, SNOW_COVER, 0.0), sums: Sums::default() }
    }

    /// Each drop adds `drop_depth` times its mass to `water`, and each flake whitens the land around
    /// it. They land where they are seen on `ground`, in `view`.
    pub fn catch(
        &mut self,
        landings: &Landings,
        view: &HeightView,
        ground: &Field,
        water: &mut Field,
        drop_depth: f32,
    ) {
        match (&landings.landed, recorder_of(ground)) {
            (Landed::OnDevice(lists), Some(recorder)) => {
                let rain = ShowerParams { state: state::RAIN, depth_per_mass: drop_depth, deepest: f32::MAX };
                let snow = ShowerParams {
                    state: state::SNOW,
                    depth_per_mass: COVER_PER_MASS,
                    deepest: DEEPEST_COVER,
                };
                let heaviest = landings.heaviest;
                for (mass, params, target) in
                    [(heaviest.drop, rain, water), (heaviest.flake, snow, &mut self.snow)]
                {
                    if mass > 0.0 {
                        self.sums.shower(&recorder, lists, (view, ground), &params, target);
                    }
                }
            }
            (Landed::Listed(list), _) => {
                cpu::landing::rain(water, list, view, ground.grid(), drop_depth);
                cpu::landing::snow(&mut self.snow, list, view, ground.grid());
            }
            _ => {}
        }
    }

    /// Leaves the share `kept` of the snow.
    pub fn thaw(&mut self, kept: f32) {
        if self.snow.grid_at_hand().is_some_and(|snow| snow.values.iter().all(|&depth| depth == 0.0)) {
            self.snow.fill(0.0);
        }
        match recorder_of(&self.snow) {
            _ if self.snow.even().is_some() => {}
            Some(recorder) => gpu::landing::thaw(&recorder, &mut self.snow, kept),
            None => cpu::landing::thaw(&mut self.snow, kept),
        }
    }

    /// The snow, if any shows. While there may be some, this waits for the device.
    pub fn lying_snow(&self) -> Option<&Field> {
        let lies =
            |snow: &&Field| snow.even().is_none() && snow.grid().values.iter().any(|&depth| depth > 0.0);
        Some(&self.snow).filter(lies)
    }
}

fn recorder_of(field: &Field) -> Option<Rc<Recorder>> {
    field.workspace().recorder.clone()
}

fn fill_with_noise(field: &mut Field, params: &NoiseParams) {
    match recorder_of(field) {
        Some(recorder) => gpu::land::noise(&recorder, field, params),
        None => field.write(cpu::noise::noise(params, field.size())),
    }
}
