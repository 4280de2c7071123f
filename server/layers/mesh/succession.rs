//! What an effect leaves behind when it is changed or removed: its time, an echo, or a gap in a wall.

use std::f32::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use super::Mesh;
use super::distances::Distances;
use super::effects::{EffectList, Placed};
use super::fade::Fade;
use super::params::{Effect, Params};
use super::placement::Block;
use crate::base::Result;
use crate::layers::Env;

/// With more echoes than this, or more nodes in them, a change takes effect at once.
const MOST_ECHOES: usize = 2048;
const MOST_ECHO_NODES: u64 = 1 << 18;
/// A wall that is moved flattens the waves up to so many cells from it.
const WALL_REACH: u32 = 4;

/// It is part of the snapshot format.
#[derive(Serialize, Deserialize)]
pub struct SavedEcho {
    effect: Effect,
    ticks: u64,
    fade: Fade,
}

impl EffectList {
    /// Has an effect carry on from the one that it replaces.
    pub fn hand_over(&mut self, old: Placed, new: &mut Placed, env: &Env) {
        let (is_same_kind, is_in_place) = (old.kind == new.kind, old.blocks == new.blocks);
        new.age = old.age;
        if is_same_kind && is_in_place {
            (new.acting, new.has_lifted) = (old.acting.clone(), old.has_lifted);
        }
        if is_same_kind && !is_in_place && new.prepared.behavior.is_wall() {
            self.moved_walls.extend(&new.blocks);
        }
        if is_same_kind && is_in_place && old.prepared.values == new.prepared.values {
            new.fade = old.fade;
            return self.retract_fault(&old, env);
        }
        if let Some((before, after)) = old.hertz().zip(new.hertz()).filter(|_| is_same_kind) {
            new.fade = old.fade.next((before - after) * old.time(env.tick, 0.0, env), env.tick_rate);
        }
        self.retire(old, env);
    }

    /// Takes an effect that is no longer stated. One that is soft sounds on for a moment.
    pub fn retire(&mut self, mut old: Placed, env: &Env) {
        self.retract_fault(&old, env);
        if old.prepared.behavior.soft && old.fade.shown > 0 && old.strikes == 0 && self.has_room_for(&old) {
            old.fade.ended = Some(0);
            self.echoes.push(old);
        }
    }

    pub fn drop_echoes(&mut self) {
        if !std::mem::take(&mut self.echoes).is_empty() {
            self.forget_groups();
        }
    }

    pub fn saved_echoes(&self) -> Vec<SavedEcho> {
        let saved = |echo: &Placed| {
            let (kind, values) = (echo.kind.clone(), echo.prepared.values.clone());
            let effect = Effect { id: Some(echo.id.clone()), kind, at: echo.soft_at.clone()?, values };
            Some(SavedEcho { effect, ticks: echo.age, fade: echo.fade })
        };
        self.echoes.iter().filter_map(saved).collect()
    }

    /// Leaves out any whose definition has gone since it was stated.
    pub fn restore_echoes(&mut self, saved: Vec<SavedEcho>, params: &Params, env: &Env) {
        for SavedEcho { effect, ticks, fade } in saved.into_iter().filter(|echo| echo.fade.ended.is_some()) {
            let echo: Result<_> = Placed::new(&effect, params, env);
            if let Some(mut echo) =
                echo.ok().filter(|echo| echo.prepared.behavior.soft && self.has_room_for(echo))
            {
                (echo.age, echo.fade) = (ticks.min(1 << 53), fade);
                self.echoes.push(echo);
            }
        }
    }

    fn has_room_for(&self, echo: &Placed) -> bool {
        let blocks = self.echoes.iter().chain([echo]).flat_map(|echo| &echo.blocks);
        self.echoes.len() < MOST_ECHOES && blocks.map(Block::count).sum::<u64>() <= MOST_ECHO_NODES
    }

    fn retract_fault(&self, old: &Placed, env: &Env) {
        old.last_fault.iter().for_each(|fault| env.effects.retract(fault));
    }
}

impl Mesh {
    /// Eases the waves down to the walls that were moved. Cutting them off would make the shortest waves,
    /// which hardly travel, and each further move would add to those.
    pub(super) fn smooth_around_moved_walls(&mut self) {
        let walls = std::mem::take(&mut self.effect_list.moved_walls);
        let walls = if self.surface.is_flat() { &[][..] } else { &walls };
        let Some(distances) = Distances::around(walls, self.params.grid, WALL_REACH) else { return };
        let whole = Block::whole(self.params.grid);
        for field in [&mut self.surface.waves.height, &mut self.surface.waves.previous] {
            let (heights, cells) =
                (&mut field.grid_mut().values, distances.area.cells().zip(&distances.values));
            for (cell, distance) in cells.filter(|(_, distance)| **distance < WALL_REACH as f32) {
                heights[whole.index(cell)] *= (FRAC_PI_2 * distance / WALL_REACH as f32).sin();
            }
        }
    }
}
