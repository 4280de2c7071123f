//! Records the terrain kernels over the fields of a [`Land`].

use wgpu::BufferUsages;
use wgpu::TextureFormat::{R32Float, R32Uint};

use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::flow::FlowParams;
use crate::compute::kernels::land::{Heap, Land};
use crate::compute::kernels::noise::NoiseParams;
use crate::compute::kernels::shallow_water::WaterParams;
use crate::compute::kernels::talus::TalusParams;
use crate::device::{Bind, Gpu, Kernel, Recorder, Texture, uniform};

static NOISE: Kernel = Kernel::new("compute/noise", "noise");
static POINT: Kernel = Kernel::new("compute/flow", "point");
static SEND: Kernel = Kernel::new("compute/flow", "send");
static LEAP: Kernel = Kernel::new("compute/flow", "leap");
static CUT: Kernel = Kernel::new("compute/flow", "cut");
static EXCHANGE: Kernel = Kernel::new("compute/shallow_water", "exchange");
static TRANSPORT: Kernel = Kernel::new("compute/shallow_water", "transport");
static TALUS: Kernel = Kernel::new("compute/talus", "talus");
static HEAP: Kernel = Kernel::new("compute/heap", "heap");

/// Heaps go to the device in lists this long, which their kernel sees as 8 rows.
const HEAPS_PER_DISPATCH: usize = 1 << 16;

/// What `shaders/shared/masks.wgsl` binds.
struct Masks {
    textures: [Texture; 2],
    wraps: u32,
}

impl Masks {
    fn of(recorder: &Recorder, land: &Land) -> Self {
        let texture =
            |mask: &Field| if mask.even().is_some() { &land.no_mask } else { mask }.texture(recorder).clone();
        Self { textures: [&land.protect, &land.hardness].map(texture), wraps: land.wraps.into() }
    }

    fn binds(&self) -> [(&'static str, Bind<'_>); 3] {
        let [protect, hardness] = self.textures.each_ref().map(Bind::Texture);
        [("protect", protect), ("hardness", hardness), ("wraps", uniform(&self.wraps))]
    }
}

/// Each pass of that kernel has eight storage textures, twice what WebGPU promises.
pub fn runs_shallow_water(gpu: &Gpu) -> bool {
    gpu.abilities.storage_textures >= 8
}

/// Atomics need one buffer for the whole map.
pub fn runs_flow(gpu: &Gpu, size: [u32; 2]) -> bool {
    Field::bytes(size) <= gpu.abilities.storage_bytes
}

pub fn noise(recorder: &Recorder, field: &mut Field, params: &NoiseParams) {
    let heights = recorder.texture("field", field.size(), R32Float);
    recorder.dispatch(
        &NOISE,
        &[("params", uniform(params)), ("heights", Bind::Texture(&heights))],
        field.size(),
    );
    field.set_texture(heights);
}

pub fn flow(recorder: &Recorder, land: &mut Land, params: &FlowParams) {
    let (size, flow) = (land.height.size(), land.flow.texture_mut(recorder));
    let [even, odd, counts] =
        ["targets", "targets", "counts"].map(|label| recorder.texture(label, size, R32Uint));
    let arrivals =
        recorder.exact_buffer("arrivals", Field::bytes(size), BufferUsages::STORAGE | BufferUsages::COPY_DST);
    recorder.clear_buffer(&arrivals, arrivals.size());
    let masks = Masks::of(recorder, land);
    replace_heights(recorder, land, |heights, next| {
        let run = |kernel: &Kernel, [targets, next_targets]: [&Texture; 2]| {
            let binds = [
                ("params", uniform(params)),
                ("heights", Bind::Texture(heights)),
                ("next_heights", Bind::Texture(next)),
                ("flow", Bind::Texture(&flow)),
                ("counts", Bind::Texture(&counts)),
                ("targets", Bind::Texture(targets)),
                ("next_targets", Bind::Texture(next_targets)),
                ("arrivals", Bind::Buffer(&arrivals)),
            ];
            recorder.dispatch(kernel, &[&binds[..], &masks.binds()].concat(), size);
        };
        run(&POINT, [&odd, &even]);
        let rounds = Grid::cells(size).next_power_of_two().ilog2() as usize;
        for targets in [[&even, &odd], [&odd, &even]].into_iter().cycle().take(rounds) {
            run(&SEND, targets);
            run(&LEAP, targets);
        }
        run(&CUT, [&even, &odd]);
    });
}

pub fn shallow_water(recorder: &Recorder, land: &mut Land, params: &WaterParams, steps: u32) {
    let masks = Masks::of(recorder, land);
    let [left, right, up, down] = &mut land.outflows;
    let written = [
        ("left", left),
        ("right", right),
        ("up", up),
        ("down", down),
        ("water", &mut land.water),
        ("sediment", &mut land.sediment),
        ("flow", &mut land.flow),
        ("loads", &mut land.loads),
        ("softness", &mut land.softness),
    ];
    let textures = written.map(|(name, field)| (name, field.texture_mut(recorder)));
    let shared = textures.each_ref().map(|(name, texture)| (*name, Bind::Texture(texture)));
    let run = |kernel: &Kernel, heights: &Texture, next: &Texture| {
        let own = [
            ("params", uniform(params)),
            ("heights", Bind::Texture(heights)),
            ("next_heights", Bind::Texture(next)),
        ];
        recorder.dispatch(kernel, &[&own[..], &shared, &masks.binds()].concat(), heights.size());
    };
    for _ in 0..steps {
        replace_heights(recorder, land, |heights, next| {
            run(&EXCHANGE, heights, next);
            run(&TRANSPORT, next, heights);
        });
    }
}

pub fn talus(recorder: &Recorder, land: &mut Land, params: &TalusParams) {
    let masks = Masks::of(recorder, land);
    replace_heights(recorder, land, |heights, next| {
        let binds = [
            ("params", uniform(params)),
            ("heights", Bind::Texture(heights)),
            ("next_heights", Bind::Texture(next)),
        ];
        recorder.dispatch(&TALUS, &[&binds[..], &masks.binds()].concat(), heights.size());
    });
}

pub fn heap(recorder: &Recorder, field: &mut Field, heaps: &[Heap]) {
    let values = field.texture_mut(recorder);
    for heaps in heaps.chunks(HEAPS_PER_DISPATCH) {
        let (list, count) = (recorder.list("heaps", heaps, BufferUsages::STORAGE), heaps.len() as u32);
        let binds =
            [("count", uniform(&count)), ("heaps", Bind::Buffer(&list)), ("values", Bind::Texture(&values))];
        recorder.dispatch(&HEAP, &binds, [count.div_ceil(8), 8]);
    }
}

/// Has `record` make the next heights from the present ones.
fn replace_heights(recorder: &Recorder, land: &mut Land, record: impl FnOnce(&Texture, &Texture)) {
    let next = land.next_height.texture_mut(recorder);
    record(&land.height.texture_mut(recorder), &next);
    std::mem::swap(&mut land.height, &mut land.next_height);
}
