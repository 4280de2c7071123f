//! The weather as grids: its two fields, and its part of a snapshot.

use super::params::MASSES;
use super::sky::Sky;
use super::{Ledger, Weather};
use crate::base::{Error, Grid, Result};
use crate::compute::kernels::particles::{Particle, state};
use crate::layers::{Bounds, FieldInfo, Saved};

pub const ALL: &[FieldInfo] = &[
    FieldInfo::writable(
        "snow",
        "The depth of settled snow, in cells of 4 pixels. From about 1 it hides the ground.",
        Bounds::AMOUNT,
    ),
    FieldInfo::read_only(
        "particles",
        "A row per live drop or flake, oldest first: x, y, vx, vy, mass, kind (1 rain, 2 snow) and \
         state (0 airborne, 1 settled, 2 rising).",
    ),
];

/// Columns of the `particles` field, and of the ring in a snapshot.
pub const COLUMNS: u32 = 7;
const RING_COLUMNS: u32 = (size_of::<Particle>() / size_of::<f32>()) as u32;

impl Weather {
    pub(super) fn table(&self) -> Grid {
        let (wind, sway) = (self.params.wind as f32, self.params.sway as f32);
        let row = |particle: Particle| {
            let (vx, kind, state) = match particle.state {
                state::RAIN => (wind, 1.0, 0.0),
                state::SNOW => (wind + sway * particle.swing(), 2.0, 0.0),
                state::SETTLED => (0.0, 2.0, 1.0),
                state::RISING => (0.0, 2.0, 2.0),
                _ => return None,
            };
            Some([particle.x, particle.y, vx, particle.vy, particle.mass, kind, state])
        };
        let rows: Vec<_> = self.swarm.particles().into_iter().filter_map(row).collect();
        Grid::new([COLUMNS, rows.len() as u32], rows.into_flattened())
    }

    pub(super) fn to_saved(&self) -> Saved {
        let particles = self.swarm.particles();
        let size = [RING_COLUMNS, particles.len() as u32];
        let ring = (size[1] > 0).then(|| Grid::new(size, bytemuck::cast_vec(particles)));
        Saved::default()
            .with_grid("ring", ring)
            .with_field("snow", &self.swarm.snow)
            .with_value("oldest_slot", self.swarm.oldest_slot())
            .with_value("ledger", self.ledger)
            .with_value("sky", self.sky)
    }

    pub(super) fn restore(&mut self, mut saved: Saved) -> Result<()> {
        saved.restore("snow", &mut self.swarm.snow, Bounds::AMOUNT)?;
        let (ledger, sky): (Ledger, Sky) = (saved.value("ledger")?, saved.value("sky")?);
        let ring = saved.grids.remove("ring").unwrap_or_else(|| Grid::filled([RING_COLUMNS, 0], 0.0));
        if ring.size[0] != RING_COLUMNS {
            return Err(wrong("ring", &format!("it has {} columns, not {RING_COLUMNS}", ring.size[0])));
        }
        let particles: &[Particle] = bytemuck::cast_slice(&ring.values);
        if let Some(row) = particles.iter().position(|particle| !is_possible(particle)) {
            return Err(wrong("ring", &format!("row {row} is not a particle")));
        }
        if !(particles.len() as u64..1 << 62).contains(&ledger.emitted)
            || ledger.owed.iter().any(|owed| owed.abs() > 1.0)
        {
            return Err(wrong("ledger", "its counts do not fit the particles"));
        }
        if !sky.is_possible() {
            return Err(wrong("sky", "a value is out of range"));
        }
        let oldest_slot: usize = saved.value("oldest_slot")?;
        if oldest_slot >= self.params.max_particles as usize {
            return Err(wrong("oldest_slot", "it is beyond `max_particles`"));
        }
        (self.ledger, self.sky) = (ledger, sky);
        self.span_lying_snow();
        let flakes = particles.iter().filter(|particle| particle.state == state::SNOW);
        if let Some(lowest) = flakes.map(|flake| flake.y).reduce(f32::max) {
            self.span_flake(lowest.into());
        }
        self.refill(particles, oldest_slot);
        Ok(())
    }
}

fn is_possible(particle: &Particle) -> bool {
    let Particle { x, y, vy, mass, lightness, mark, age, state } = *particle;
    let is_whole = (0..state::COUNT).any(|known| known as f32 == state)
        && [x, y, vy, mass, lightness, mark, age].iter().all(|value| value.abs() < 1e18);
    let is_alive = (MASSES[0] as f32..=MASSES[1] as f32).contains(&mass)
        && (lightness.powi(3) * mass - 1.0).abs() < 1e-3
        && (state == state::RISING || (0.0..=1.0).contains(&mark))
        && age >= 0.0;
    is_whole && (state == state::GONE || is_alive)
}

fn wrong(name: &str, why: &str) -> Error {
    Error::invalid(format!("the saved `{name}` is wrong: {why}"))
}
