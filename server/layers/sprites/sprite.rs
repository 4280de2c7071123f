//! One sprite, apart from its motion, which a solver keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::params::Stated;
use crate::compute::kernels::drift::{Change, NONE, Traits};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sprite {
    pub source: Arc<str>,
    pub variant: u32,
    pub size: f64,
    pub opacity: f64,
    /// With premultiplied alpha.
    pub tint: [f32; 4],
    pub drag: f64,
    pub buoyancy: f64,
    pub wake: f64,
}

impl Sprite {
    pub fn new(source: &str) -> Self {
        let source = source.into();
        Self {
            source,
            variant: 0,
            size: 64.0,
            opacity: 1.0,
            tint: [1.0; 4],
            drag: 0.0,
            buoyancy: 1.0,
            wake: 0.0,
        }
    }

    pub fn take(&mut self, stated: &Stated) {
        let numbers = [
            (&mut self.size, stated.size),
            (&mut self.opacity, stated.opacity),
            (&mut self.drag, stated.drag),
            (&mut self.buoyancy, stated.buoyancy),
            (&mut self.wake, stated.wake),
        ];
        numbers.into_iter().for_each(|(own, stated)| *own = stated.unwrap_or(*own));
        self.variant = stated.variant.unwrap_or(self.variant);
        self.tint = stated.tint.as_ref().map_or(self.tint, |tint| tint.premultiplied());
    }

    pub fn traits(&self, tick_rate: f64) -> Traits {
        Traits::new(self.size, self.drag, self.buoyancy, self.wake, tick_rate)
    }

    /// Whether actions could have made it.
    pub fn is_possible(&self) -> bool {
        let most = [
            (self.size, 32768.0),
            (self.opacity, 1.0),
            (self.drag, 1e6),
            (self.buoyancy, 1e3),
            (self.wake, 1e3),
        ];
        most.iter().all(|(value, most)| (0.0..=*most).contains(value))
            && self.tint.iter().all(|part| (0.0..=1.0).contains(part))
            && self.variant < 4
    }
}

/// A body that is not there yet, at rest in the middle of a scene.
pub fn new_body(scene: [u32; 2]) -> Change {
    let [x, y] = scene.map(|side| side as f32 / 2.0);
    Change { from: NONE, given: 0b11, values: [x, y, 0.0, 0.0, 0.0, 0.0] }
}

pub fn note_motion(change: &mut Change, Stated { x, y, vx, vy, angle, spin, .. }: &Stated) {
    for (index, value) in [x, y, vx, vy, angle, spin].into_iter().enumerate() {
        if let Some(value) = value {
            (change.values[index], change.given) = (*value as f32, change.given | 1 << index);
        }
    }
}
