//! Where the land is drawn.

use serde_json::Value;

use super::Terrain;
use super::params::View;
use crate::base::Result;
use crate::layers::Env;
use crate::layers::pointing::{LocateArgs, PickArgs};
use crate::render::{HeightView, Relief};

/// How far the block reaches below the lowest land, in the camera's world.
const PLINTH: f32 = 0.05;

/// How heights are scaled in the camera's world. [`Relief::Solid`] explains the values.
#[derive(Clone, Copy)]
pub struct Block {
    pub middle: f32,
    pub lift: f32,
    /// With an ocean, that of the ocean.
    pub floor: f32,
    pub has_ocean: bool,
}

impl Terrain {
    pub(super) fn block(&self) -> Block {
        let params = &self.params;
        let middle = self.start.range[0].midpoint(self.start.range[1]);
        let has_ocean = params.ocean && params.sea_level.is_some() && params.view == View::Surface;
        let lift = (2.0 * params.exaggeration / (self.cell_size() * f64::from(self.side()))) as f32;
        let floor = if has_ocean {
            (self.sea() - middle) * lift
        } else {
            -0.5 * self.relief() as f32 * lift - PLINTH
        };
        Block { middle, lift, floor, has_ocean }
    }

    pub(super) fn view(&self, env: &Env) -> HeightView {
        let (params, Block { middle, lift, floor, .. }) = (&self.params, self.block());
        let rect = params.rect.unwrap_or([0.0, 0.0, env.size[0].into(), env.size[1].into()]);
        let camera = (params.view == View::Surface).then_some(params.camera);
        let relief = Relief::Solid { middle, lift, sea: self.sea(), floor };
        HeightView::new(params.grid, rect.map(|value| value as f32), camera, relief)
    }

    pub(super) fn pick(&mut self, args: PickArgs, env: &Env) -> Result<Value> {
        Ok(args.answer(&self.view(env), &self.land.height))
    }

    pub(super) fn locate(&mut self, args: LocateArgs, env: &Env) -> Result<Value> {
        Ok(args.answer(&self.view(env), &self.land.height))
    }
}
