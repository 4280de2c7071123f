//! The native shallow water kernel. Its twin is `shaders/compute/shallow_water.wgsl`.

use fearless_simd::prelude::*;

use super::cells::{At, CellKernel};
use super::masks::Resistance;
use crate::compute::kernels::shallow_water::{
    FRICTION, KEEP, MOST_CHANGE, MOST_OUTFLOW, MOST_PULL, WaterParams,
};
use crate::compute::network::AROUND;

/// Updates the four outflows and the sediment, and writes the load per unit of water and the next heights.
#[derive(Clone, Copy)]
pub struct Exchange<'a, R> {
    pub params: WaterParams,
    pub heights: &'a [f32],
    pub water: &'a [f32],
    pub softness: &'a [f32],
    pub masks: R,
}

/// Updates the water and the sediment, and writes the flow.
#[derive(Clone, Copy)]
pub struct Transport<'a> {
    pub params: WaterParams,
    pub heights: &'a [f32],
    pub outflows: [&'a [f32]; 4],
    pub loads: &'a [f32],
}

impl<R: Resistance> CellKernel<7> for Exchange<'_, R> {
    #[inline(always)]
    fn update<S: Simd>(
        &self,
        at: At<S>,
        [left, right, up, down, sediment, ..]: [S::f32s; 7],
    ) -> [S::f32s; 7] {
        let (params, zero, one) = (&self.params, at.splat(0.0), at.splat(1.0));
        let (height, water) = (at.load(self.heights, [0, 0], 0.0), at.load(self.water, [0, 0], 0.0));
        let per_water = one / water.max(params.trace);
        let keep = at.splat(KEEP) / (((left + right + up + down) * per_water).min(2.0) * FRICTION + 1.0);
        let (mut outflows, mut falls, mut rises, mut known) =
            ([left, right, up, down], [zero; 4], [zero; 4], [zero; 4]);
        for way in 0..4 {
            let rise = at.load(self.heights, AROUND[way], f32::NAN) - height;
            (rises[way], known[way]) = (rise.is_nan().select(zero, rise), rise.is_nan().select(zero, one));
        }
        let (mut lowest, mut highest, mut slump) = (zero, zero, zero);
        for way in 0..4 {
            let there = at.load(self.water, AROUND[way], 0.0);
            // Beyond an edge the land goes on falling as it did, and is dry.
            let rise = rises[way] - (one - known[way]) * rises[way ^ 1].max(zero);
            let (drop, passable) = (water - there - rise, known[way].max(params.open));
            let pull = ((water - rise.max(zero)).max(zero) * (0.5 * params.per_drop)).min(MOST_PULL);
            outflows[way] = ((outflows[way] + pull * drop) * keep).max(zero) * passable;
            falls[way] = drop.min(zero - rise).max(zero) * passable;
            (lowest, highest) = (lowest.min(rises[way]), highest.max(rises[way]));
            let wetness = (water.max(there) * (1.0 / params.film)).min(one);
            slump += rises[way] * wetness * self.masks.slide(at, AROUND[way], rises[way]);
        }
        let wanted = (outflows[0] + outflows[1]) + (outflows[2] + outflows[3]);
        let share = (water * MOST_OUTFLOW / wanted.max(params.trace)).min(one);
        for outflow in &mut outflows {
            *outflow = flush(at, *outflow * share, params);
        }

        let (across, along) =
            (falls[0].max(falls[1]) * params.per_drop, falls[2].max(falls[3]) * params.per_drop);
        let slope = (across * across + along * along).sqrt().min(one);
        let spare = wanted * share * slope * params.capacity * water / (water + params.film) - sediment;
        let softness = at.load(self.softness, [0, 0], 0.0).max(zero);
        let picked = (spare * params.pickup * softness).min(lowest * -MOST_CHANGE);
        let dropped = (spare * params.settle).max((highest + water) * -MOST_CHANGE);
        let [freedom, ease] = self.masks.leeway(at);
        let bed = height - spare.simd_gt(zero).select(picked * ease, dropped) * freedom;
        // What the bed really lost, after rounding.
        let sediment = height.is_nan().select(zero, (sediment + (height - bed)).max(zero));
        let [left, right, up, down] = outflows;
        [left, right, up, down, sediment, sediment * per_water, bed + slump * params.slump]
    }
}

impl CellKernel<3> for Transport<'_> {
    #[inline(always)]
    fn update<S: Simd>(&self, at: At<S>, [water, sediment, _]: [S::f32s; 3]) -> [S::f32s; 3] {
        let (params, zero) = (&self.params, at.splat(0.0));
        let (mut inflow, mut outflow, mut brought) = (zero, zero, zero);
        for (way, &offset) in AROUND[..4].iter().enumerate() {
            let arriving = at.load(self.outflows[way ^ 1], offset, 0.0);
            inflow += arriving;
            brought += arriving * at.load(self.loads, offset, 0.0);
            outflow += at.load(self.outflows[way], [0, 0], 0.0);
        }
        let height = at.load(self.heights, [0, 0], 0.0);
        let water = (water + (inflow - outflow)) * params.remain + params.rain;
        let sediment = sediment + (brought - outflow * at.load(self.loads, [0, 0], 0.0));
        [
            height.simd_gt(params.sea).select(flush(at, water, params), zero),
            height.is_nan().select(zero, flush(at, sediment, params)),
            inflow * params.per_rain + 1.0,
        ]
    }
}

#[inline(always)]
fn flush<S: Simd>(at: At<S>, amount: S::f32s, params: &WaterParams) -> S::f32s {
    amount.simd_ge(params.trace).select(amount, at.splat(0.0))
}
