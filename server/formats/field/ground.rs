//! The unlit colours of land and water. The twin is `shaders/draw/terrain_paint.wgsl`, and tests compare the two.
//!
//! Nothing here branches, so a loop over it is vectorised.

use glam::{Vec3, vec3};

use crate::base::bounds::{at_least, at_most, saturate, smoothstep};

pub(super) type Ramp = [[f32; 3]; 5];

const PLANTS: Ramp =
    [[0.58, 0.63, 0.38], [0.37, 0.50, 0.30], [0.43, 0.51, 0.32], [0.62, 0.59, 0.42], [0.60, 0.57, 0.52]];
const DESERT_ROCK: Ramp =
    [[0.74, 0.60, 0.46], [0.68, 0.47, 0.36], [0.77, 0.60, 0.45], [0.62, 0.42, 0.34], [0.84, 0.76, 0.64]];

/// What one place's looks depend on. Depths are in reliefs.
#[derive(Clone, Copy)]
pub struct Ground {
    pub is_desert: bool,
    /// 0 to 1 over the dry land.
    pub altitude: f32,
    /// 0 on the level, 1 on a wall.
    pub steep: f32,
    /// Positive in gullies and valleys, negative on ridges.
    pub hollow: f32,
    /// The cosine of the angle to the sun.
    pub facing_sun: f32,
    pub running: f32,
    pub under_sea: f32,
    /// The share of the map that drains through it.
    pub drained: f32,
    /// The depth of snow, from 0 to 1.
    pub fallen: f32,
}

impl Ground {
    /// The colour of the land, whatever water covers it.
    #[inline(always)]
    pub fn land(self) -> Vec3 {
        let Self { altitude, steep, hollow, .. } = self;
        let [soil, rock] = if self.is_desert {
            let bed = |count: f32| ((count * altitude).fract() - 0.5).abs() - 0.25;
            [vec3(0.85, 0.76, 0.61), ramp(DESERT_ROCK, altitude) + 0.12 * (bed(13.0) + bed(31.0))]
        } else {
            let rock = mix(vec3(0.63, 0.57, 0.47), vec3(0.50, 0.49, 0.49), altitude);
            [ramp(PLANTS, altitude - 0.9 * hollow + 0.25 * steep), rock]
        };
        let bare = mix(mix(soil, rock, self.bareness()), vec3(0.80, 0.76, 0.60), self.beach());
        mix(bare, vec3(0.88, 0.90, 0.94), self.snow_cover())
    }

    /// The colour of `land` with its water, which has a share of `foam` where it runs down a slope.
    #[inline(always)]
    pub fn watered(self, land: Vec3, foam: f32) -> Vec3 {
        let Self { running, under_sea, .. } = self;
        let (depth, is_sea) = (at_least(running, under_sea), if under_sea >= 0.0 { 1.0 } else { 0.0 });
        let deep = depth / (depth + 0.03);
        let deep = deep + 0.15 * is_sea * (1.0 - deep);
        let rapids = smoothstep(0.05, 0.4, self.steep) * (1.0 - smoothstep(0.0, 0.4, deep)) * (1.0 - is_sea);
        let blue = mix(vec3(0.38, 0.62, 0.73), vec3(0.06, 0.24, 0.42), deep);
        let cover = at_least(self.wetness() * (0.78 + 0.22 * smoothstep(0.0, 0.5, deep)), 0.9 * self.river());
        let damp = land * (1.0 - 0.1 * smoothstep(0.0, 0.0015, running));
        mix(damp, mix(blue, vec3(0.80, 0.90, 0.95), foam * rapids), cover)
    }

    /// The share of bare rock.
    #[inline(always)]
    pub(super) fn bareness(self) -> f32 {
        let Self { altitude, steep, hollow, .. } = self;
        if self.is_desert {
            smoothstep(0.02, 0.2, steep + 0.2 * altitude - 0.4 * hollow)
        } else {
            smoothstep(0.46, 0.66, steep + 0.55 * altitude - 1.2 * hollow)
        }
    }

    #[inline(always)]
    pub(super) fn snow_cover(self) -> f32 {
        let Self { altitude, fallen, .. } = self;
        let holds = 0.55 * self.hollow - 0.3 * self.steep - 0.08 * self.facing_sun;
        let lasting = if self.is_desert { 0.0 } else { smoothstep(0.56, 0.63, altitude + holds) };
        let fresh = at_most(4.0 * fallen, 1.0) * smoothstep(-0.1, 0.7, fallen + 0.2 * altitude + 2.0 * holds);
        at_least(lasting, fresh)
    }

    #[inline(always)]
    pub(super) fn beach(self) -> f32 {
        smoothstep(-0.006, 0.0, self.under_sea)
    }

    #[inline(always)]
    pub(super) fn wetness(self) -> f32 {
        at_least(smoothstep(0.0012, 0.0038, self.running), smoothstep(-0.0015, 0.0, self.under_sea))
    }

    #[inline(always)]
    pub(super) fn river(self) -> f32 {
        smoothstep(0.03, 0.13, self.drained.sqrt())
    }
}

/// Blends five colours at even steps from 0 to 1.
#[inline(always)]
pub(super) fn ramp(colors: Ramp, at: f32) -> Vec3 {
    let mut color = Vec3::from(colors[0]);
    for step in 0..4 {
        color += (Vec3::from(colors[step + 1]) - Vec3::from(colors[step])) * saturate(4.0 * at - step as f32);
    }
    color
}

#[inline(always)]
fn mix(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    from + (to - from) * share
}
