//! Land in textures.

use std::sync::Arc;

use wgpu::{BufferUsages, TextureFormat};

use crate::base::Grid;
use crate::compute::flow::FlowParams;
use crate::compute::land::{self, Heap, Land, Sheet};
use crate::compute::noise::NoiseParams;
use crate::compute::shallow_water::{self, WaterParams};
use crate::compute::talus::TalusParams;
use crate::compute::{Plane, cpu};
use crate::device::{Bind, Commands, Gpu, Kernel, Texture, uniform};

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

pub struct GpuLand {
    gpu: &'static Gpu,
    size: [u32; 2],
    sheets: [Option<Texture>; Sheet::COUNT],
    /// Working textures, kept from one step to the next.
    next_heights: Option<Texture>,
    loads: Option<Texture>,
    softness: Option<Texture>,
}

impl GpuLand {
    pub fn new(gpu: &'static Gpu, size: [u32; 2]) -> Self {
        Self { gpu, size, sheets: Default::default(), next_heights: None, loads: None, softness: None }
    }

    fn sheet(&mut self, sheet: Sheet) -> Texture {
        made(&mut self.sheets[sheet as usize], self.gpu, self.size)
    }

    fn swap_heights(&mut self) {
        std::mem::swap(&mut self.sheets[Sheet::Height as usize], &mut self.next_heights);
    }
}

fn run(gpu: &'static Gpu, kernel: &'static Kernel, binds: &[(&str, Bind)], size: [u32; 2]) {
    let mut commands = Commands::new(gpu);
    commands.dispatch(&kernel.bind(gpu, binds), size);
    commands.submit();
}

fn noise(gpu: &'static Gpu, params: &NoiseParams, size: [u32; 2]) -> Texture {
    let heights = gpu.texture(size, TextureFormat::R32Float);
    run(gpu, &NOISE, &[("params", uniform(params)), ("heights", Bind::Texture(&heights))], size);
    heights
}

fn made(texture: &mut Option<Texture>, gpu: &Gpu, size: [u32; 2]) -> Texture {
    texture.get_or_insert_with(|| gpu.texture(size, TextureFormat::R32Float)).clone()
}

impl Land for GpuLand {
    fn noise(&mut self, params: &NoiseParams) {
        self.sheets[Sheet::Height as usize] = Some(noise(self.gpu, params, self.size));
    }

    fn flow(&mut self, params: &FlowParams) {
        let (gpu, size, cells) = (self.gpu, self.size, Grid::cells(self.size) as u64);
        // Atomics need one buffer for the whole map, which an adapter may not allow.
        if 4 * cells > gpu.device.limits().max_storage_buffer_binding_size
            && let Some(heights) = self.get(Sheet::Height)
        {
            let [heights, flow] = cpu::flow::flow(params, &heights);
            self.set(Sheet::Height, Some(heights.into()));
            return self.set(Sheet::Flow, Some(flow.into()));
        }
        let (heights, flow, next) =
            (self.sheet(Sheet::Height), self.sheet(Sheet::Flow), made(&mut self.next_heights, gpu, size));
        let [even, odd] = [(); 2].map(|()| gpu.texture(size, TextureFormat::R32Uint));
        let (counts, arrivals) =
            (gpu.texture(size, TextureFormat::R32Uint), gpu.buffer(4 * cells, BufferUsages::STORAGE));
        let bind = |kernel: &'static Kernel, targets: &Texture, next_targets: &Texture| {
            let textures =
                [("heights", &heights), ("next_heights", &next), ("flow", &flow), ("counts", &counts)];
            let textures = textures.into_iter().chain([("targets", targets), ("next_targets", next_targets)]);
            let others = [("params", uniform(params)), ("arrivals", Bind::Buffer(&arrivals))];
            kernel.bind(
                gpu,
                &textures
                    .map(|(name, texture)| (name, Bind::Texture(texture)))
                    .chain(others)
                    .collect::<Vec<_>>(),
            )
        };
        let turns =
            [(&even, &odd), (&odd, &even)].map(|(from, to)| [bind(&SEND, from, to), bind(&LEAP, from, to)]);
        let mut commands = Commands::new(gpu);
        commands.dispatch(&bind(&POINT, &odd, &even), size);
        for kernel in turns.iter().cycle().take(cells.next_power_of_two().ilog2() as usize).flatten() {
            commands.dispatch(kernel, size);
        }
        commands.dispatch(&bind(&CUT, &even, &odd), size);
        commands.submit();
        self.swap_heights();
    }

    fn shallow_water(&mut self, params: &WaterParams, steps: u32) {
        let (gpu, size) = (self.gpu, self.size);
        let (heights, next, loads) = (
            self.sheet(Sheet::Height),
            made(&mut self.next_heights, gpu, size),
            made(&mut self.loads, gpu, size),
        );
        let softness =
            self.softness.get_or_insert_with(|| noise(gpu, &shallow_water::softness(size), size)).clone();
        let [left, right, up, down] = Sheet::OUTFLOWS;
        let sheets = [("left", left), ("right", right), ("up", up), ("down", down)];
        let sheets = sheets.into_iter().chain([
            ("water", Sheet::Water),
            ("sediment", Sheet::Sediment),
            ("flow", Sheet::Flow),
        ]);
        let sheets: Vec<_> = sheets
            .map(|(name, sheet)| (name, self.sheet(sheet)))
            .chain([("loads", loads), ("softness", softness)])
            .collect();
        let bind = |kernel: &'static Kernel, heights: &Texture, next: &Texture| {
            let others = [
                ("params", uniform(params)),
                ("heights", Bind::Texture(heights)),
                ("next_heights", Bind::Texture(next)),
            ];
            kernel.bind(
                gpu,
                &sheets
                    .iter()
                    .map(|(name, texture)| (*name, Bind::Texture(texture)))
                    .chain(others)
                    .collect::<Vec<_>>(),
            )
        };
        let turns = [(&heights, &next), (&next, &heights)].into_iter().take(steps as usize);
        let turns: Vec<_> =
            turns.map(|(from, to)| [bind(&EXCHANGE, from, to), bind(&TRANSPORT, to, from)]).collect();
        let mut commands = Commands::new(gpu);
        for kernel in turns.iter().cycle().take(steps as usize).flatten() {
            commands.dispatch(kernel, size);
        }
        commands.submit();
        if steps % 2 == 1 {
            self.swap_heights();
        }
    }

    fn talus(&mut self, params: &TalusParams) {
        let (heights, next) = (self.sheet(Sheet::Height), made(&mut self.next_heights, self.gpu, self.size));
        let binds = [
            ("params", uniform(params)),
            ("heights", Bind::Texture(&heights)),
            ("next_heights", Bind::Texture(&next)),
        ];
        run(self.gpu, &TALUS, &binds, self.size);
        self.swap_heights();
    }

    fn heap(&mut self, sheet: Sheet, heaps: &[Heap]) {
        let values = self.sheet(sheet);
        // One texture cannot be bound twice, and heights show their own voids.
        let heights = if sheet == Sheet::Height {
            self.gpu.texture([1, 1], TextureFormat::R32Float)
        } else {
            self.sheet(Sheet::Height)
        };
        for heaps in heaps.chunks(HEAPS_PER_DISPATCH) {
            let list = self.gpu.buffer_of(bytemuck::cast_slice(heaps), BufferUsages::STORAGE);
            let binds = [
                ("heaps", Bind::Buffer(&list)),
                ("values", Bind::Texture(&values)),
                ("heights", Bind::Texture(&heights)),
            ];
            run(self.gpu, &HEAP, &binds, [heaps.len().div_ceil(8) as u32, 8]);
        }
    }

    fn set(&mut self, sheet: Sheet, values: Option<Arc<Grid>>) {
        self.sheets[sheet as usize] = values.map(|grid| self.gpu.texture_of(&land::for_shaders(grid)));
        (self.next_heights, self.loads) = (None, None);
    }

    fn get(&self, sheet: Sheet) -> Option<Arc<Grid>> {
        let mut grid = self.gpu.read_grid(self.sheets[sheet as usize].as_ref()?);
        land::from_shaders(&mut grid.values);
        Some(grid.into())
    }

    fn at(&self, sheet: Sheet, cells: &[[u32; 2]]) -> Vec<f32> {
        let texture = self.sheets[sheet as usize].as_ref();
        let mut values =
            texture.map_or_else(|| vec![0.0; cells.len()], |texture| self.gpu.read_cells(texture, cells));
        land::from_shaders(&mut values);
        values
    }

    fn plane(&self, sheet: Sheet) -> Option<Plane> {
        self.sheets[sheet as usize].as_ref().map(|texture| Plane::copy_of(self.gpu, texture))
    }
}
