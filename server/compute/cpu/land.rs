//! Runs the native terrain kernels over the fields of a [`Land`].

use super::masks::{Masks, Unmasked};
use super::shallow_water::{Exchange, Transport};
use super::talus::Talus;
use super::{cells, flow};
use crate::compute::Field;
use crate::compute::kernels::flow::FlowParams;
use crate::compute::kernels::land::{Heap, Land};
use crate::compute::kernels::shallow_water::WaterParams;
use crate::compute::kernels::talus::TalusParams;

pub fn flow(land: &mut Land, params: &FlowParams) {
    land.flow.fill(0.0);
    let [heights, flows] =
        flow::flow(params, land.height.grid(), Masks::of(&land.protect, &land.hardness), land.wraps);
    land.height.write(heights);
    land.flow.write(flows);
}

pub fn shallow_water(land: &mut Land, &params: &WaterParams, steps: u32) {
    let [left, right, up, down] = land.outflows.each_mut().map(Field::grid_mut);
    let (flow, water, sediment) = (land.flow.grid_mut(), land.water.grid_mut(), land.sediment.grid_mut());
    let (loads, softness) = (land.loads.grid_mut(), &land.softness.grid().values);
    let (masks, wraps) = (Masks::of(&land.protect, &land.hardness), land.wraps);
    for _ in 0..steps {
        let (heights, depths) = (&land.height.grid().values, &water.values);
        let written = [&mut *left, right, up, down, sediment, loads, land.next_height.grid_mut()];
        match masks {
            Some(masks) => {
                cells::run(Exchange { params, heights, water: depths, softness, masks }, wraps, written)
            }
            None => {
                let masks = Unmasked;
                cells::run(Exchange { params, heights, water: depths, softness, masks }, wraps, written);
            }
        }
        std::mem::swap(&mut land.height, &mut land.next_height);
        let outflows = [&*left, right, up, down].map(|outflow| &*outflow.values);
        let transport =
            Transport { params, heights: &land.height.grid().values, outflows, loads: &loads.values };
        cells::run(transport, wraps, [water, sediment, flow]);
    }
}

pub fn talus(land: &mut Land, &params: &TalusParams) {
    let (heights, written) = (&land.height.grid().values, [land.next_height.grid_mut()]);
    match Masks::of(&land.protect, &land.hardness) {
        Some(masks) => cells::run(Talus { params, heights, masks }, land.wraps, written),
        None => cells::run(Talus { params, heights, masks: Unmasked }, land.wraps, written),
    }
    std::mem::swap(&mut land.height, &mut land.next_height);
}

pub fn heap(field: &mut Field, heaps: &[Heap]) {
    let grid = field.grid_mut();
    for &Heap { cell: [column, row], amount } in heaps {
        grid.values[row as usize * grid.size[0] as usize + column as usize] += amount;
    }
}
