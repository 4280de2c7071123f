//! Land in main memory. Its grids are shared with whoever reads them, and copied on the next write.

use std::sync::Arc;

use super::shallow_water::{Exchange, Transport};
use super::talus::Talus;
use super::{cells, flow, noise};
use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::flow::FlowParams;
use crate::compute::land::{self, Heap, Land, Sheet};
use crate::compute::noise::NoiseParams;
use crate::compute::shallow_water::{self, WaterParams};
use crate::compute::talus::TalusParams;

pub struct CpuLand {
    size: [u32; 2],
    sheets: [Option<Arc<Grid>>; Sheet::COUNT],
    /// Working grids, kept from one step to the next.
    next_heights: Option<Arc<Grid>>,
    loads: Option<Arc<Grid>>,
    softness: Option<Grid>,
}

impl CpuLand {
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, sheets: Default::default(), next_heights: None, loads: None, softness: None }
    }
}

fn readable(sheet: &mut Option<Arc<Grid>>, size: [u32; 2]) -> &Grid {
    sheet.get_or_insert_with(|| Grid::filled(size, 0.0).into())
}

fn writable(sheet: &mut Option<Arc<Grid>>, size: [u32; 2]) -> &mut Grid {
    Arc::make_mut(sheet.get_or_insert_with(|| Grid::filled(size, 0.0).into()))
}

impl Land for CpuLand {
    fn noise(&mut self, params: &NoiseParams) {
        self.set(Sheet::Height, Some(noise::noise(params, self.size).into()));
    }

    fn flow(&mut self, params: &FlowParams) {
        let [heights, flows, ..] = &mut self.sheets;
        *flows = None;
        [*heights, *flows] = flow::flow(params, readable(heights, self.size)).map(|grid| Some(grid.into()));
    }

    fn shallow_water(&mut self, params: &WaterParams, steps: u32) {
        let ([heights, others @ ..], size) = (&mut self.sheets, self.size);
        let [flow, water, sediment, left, right, up, down] =
            others.each_mut().map(|sheet| writable(sheet, size));
        let loads = writable(&mut self.loads, size);
        let softness =
            self.softness.get_or_insert_with(|| noise::noise(&shallow_water::softness(size), size));
        for _ in 0..steps {
            let exchange = Exchange { params, heights: readable(heights, size), water, softness };
            cells::run(
                &exchange,
                [left, right, up, down, sediment, loads, writable(&mut self.next_heights, size)],
            );
            std::mem::swap(heights, &mut self.next_heights);
            let transport = Transport {
                params,
                heights: readable(heights, size),
                outflows: [left, right, up, down],
                loads,
            };
            cells::run(&transport, [water, sediment, flow]);
        }
    }

    fn talus(&mut self, params: &TalusParams) {
        let heights = &mut self.sheets[Sheet::Height as usize];
        cells::run(
            &Talus { params, heights: readable(heights, self.size) },
            [writable(&mut self.next_heights, self.size)],
        );
        std::mem::swap(heights, &mut self.next_heights);
    }

    fn heap(&mut self, sheet: Sheet, heaps: &[Heap]) {
        let heights = self.at(Sheet::Height, &heaps.iter().map(|heap| heap.cell).collect::<Vec<_>>());
        let grid = writable(&mut self.sheets[sheet as usize], self.size);
        for (Heap { cell: [column, row], amount }, _) in
            heaps.iter().zip(heights).filter(|(_, height)| !height.is_nan())
        {
            grid.values[*row as usize * self.size[0] as usize + *column as usize] += amount;
        }
    }

    fn set(&mut self, sheet: Sheet, values: Option<Arc<Grid>>) {
        self.sheets[sheet as usize] = values;
        (self.next_heights, self.loads) = (None, None);
    }

    fn get(&self, sheet: Sheet) -> Option<Arc<Grid>> {
        self.sheets[sheet as usize].clone()
    }

    fn at(&self, sheet: Sheet, cells: &[[u32; 2]]) -> Vec<f32> {
        let grid = self.sheets[sheet as usize].as_ref();
        cells.iter().map(|&[column, row]| grid.map_or(0.0, |grid| grid.at(column, row))).collect()
    }

    fn plane(&self, sheet: Sheet) -> Option<Plane> {
        self.get(sheet)
            .map(|grid| Plane::Cpu(if sheet == Sheet::Height { land::for_shaders(grid) } else { grid }))
    }
}
