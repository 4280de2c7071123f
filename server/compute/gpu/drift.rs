//! Records `shaders/compute/drift.wgsl`.

use std::rc::Rc;

use wgpu::BufferUsages;
use wgpu::TextureFormat::R32Float;

use super::landing::{LandingLists, list_bytes, list_header};
use super::motion::MotionFinder;
use crate::compute::Field;
use crate::compute::kernels::drift::{Change, DriftParams, NONE, Traits, field_size};
use crate::device::{Bind, Buffer, Kernel, Recorder, uniform};

static ARRANGE: Kernel = Kernel::new("compute/drift", "arrange");
static DRIFT: Kernel = Kernel::new("compute/drift", "drift");

/// A body's tick takes about as long as this many plain updates.
const COST: u64 = 8;

pub struct GpuFlock {
    recorder: Rc<Recorder>,
    /// The traits, the list of what hulls do, and its length.
    lists: Option<(Buffer, Buffer, u32)>,
    pub motion: MotionFinder,
}

impl GpuFlock {
    pub fn new(recorder: Rc<Recorder>) -> Self {
        Self { lists: None, motion: MotionFinder::new(recorder.clone()), recorder }
    }

    pub fn arrange(&self, bodies: &mut Field, changes: &[Change]) {
        let (recorder, count) = (&self.recorder, changes.len() as u32);
        let next = recorder.texture("bodies", field_size(changes.len()), R32Float);
        let changes = recorder.list("changes", changes, BufferUsages::STORAGE);
        let binds = [
            ("count", uniform(&count)),
            ("changes", Bind::Buffer(&changes)),
            ("bodies", Bind::Texture(bodies.texture(recorder))),
            ("next_bodies", Bind::Texture(&next)),
        ];
        recorder.dispatch(&ARRANGE, &binds, [count, 1]);
        *bodies = Field::of_texture(bodies.workspace(), next);
    }

    pub fn set_traits(&mut self, traits: &[Traits]) {
        // The old buffers go back to the pool first.
        self.lists = None;
        let count = 2 * traits.iter().filter(|traits| traits.slot != NONE).count();
        let usage =
            BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let landings = self.recorder.buffer("hulls", list_bytes(count.max(1)), usage);
        self.recorder.write_buffer(&landings, 0, bytemuck::cast_slice(&list_header(count as u32)));
        self.lists =
            Some((self.recorder.list("traits", traits, BufferUsages::STORAGE), landings, count as u32));
    }

    /// `water` is its heights and its mask. Gives what hulls did to it, if there are any.
    pub fn drift(
        &self,
        bodies: &mut Field,
        params: &DriftParams,
        water: Option<[&Field; 2]>,
    ) -> Option<LandingLists> {
        let (recorder, (traits, landings, count)) = (&self.recorder, self.lists.as_ref()?);
        let next = recorder.texture("bodies", bodies.size(), R32Float);
        let [heights, mask] =
            water.unwrap_or([bodies; 2]).map(|field| Bind::Texture(field.texture(recorder)));
        let binds = [
            ("params", uniform(params)),
            ("all_traits", Bind::Buffer(traits)),
            ("bodies", Bind::Texture(bodies.texture(recorder))),
            ("next_bodies", Bind::Texture(&next)),
            ("heights", heights),
            ("mask", mask),
            ("landings", Bind::Buffer(landings)),
            ("found", Bind::Buffer(&self.motion.found)),
        ];
        let work = COST * u64::from(params.count) * u64::from(params.ticks);
        recorder.dispatch_groups(&DRIFT, &binds, [params.count.div_ceil(64), 1], work);
        bodies.set_texture(next);
        (water.is_some() && *count > 0).then(|| LandingLists(vec![(landings.clone(), *count)]))
    }
}
