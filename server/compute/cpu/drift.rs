//! The native drift kernel. Its twin is `shaders/compute/drift.wgsl`.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2};

use crate::compute::Field;
use crate::compute::field::RowsRef;
use crate::compute::kernels::drift::{BOUNCE, Body, Change, DriftParams, LEAST, MOST, MOST_STRIDES, Traits};
use crate::compute::kernels::landing::{HULL, Landing};

struct Water<'a> {
    heights: Option<RowsRef<'a>>,
    mask: Option<RowsRef<'a>>,
    size: Vec2,
    cell: Vec2,
}

pub fn arrange(old: &[Body], changes: &[Change], new: &mut [Body]) {
    for (change, body) in changes.iter().zip(new) {
        let earlier = old.get(change.from as usize);
        *body = earlier.copied().unwrap_or(Body::zeroed());
        let values = bytemuck::cast_slice_mut::<Body, f32>(std::slice::from_mut(body)).iter_mut();
        let given = values.zip(change.values).enumerate().filter(|(index, _)| change.given >> index & 1 == 1);
        given.for_each(|(_, (value, new))| *value = new);
        if change.given >> 4 & 1 == 1 {
            body.turns = 0.0;
        }
        if earlier.is_none() {
            body.pressed = body.place;
        }
    }
}

/// `water` is its heights and its mask. Says whether any body moved, and lists what hulls did to the water.
pub fn drift(
    bodies: &mut [Body],
    traits: &[Traits],
    params: &DriftParams,
    water: Option<[&Field; 2]>,
) -> (bool, Vec<Landing>) {
    let water = water.map(|[heights, mask]| Water {
        heights: (heights.even() != Some(0.0)).then(|| heights.rows()),
        mask: (mask.even() != Some(1.0)).then(|| mask.rows()),
        size: UVec2::from(heights.size()).as_vec2(),
        cell: params.cell,
    });
    let (mut has_moved, mut landings) = (false, Vec::new());
    for (body, traits) in bodies.iter_mut().zip(traits) {
        let before = *body;
        (0..params.ticks).for_each(|_| tick(body, traits, params, water.as_ref()));
        if water.is_some() && traits.depth > 0.0 && body.pressed != body.place {
            let mark = traits.reach(params.cell);
            let hull = |at: Vec2, mass| Landing { state: HULL, x: at.x, y: at.y, mass, mark };
            landings.extend([hull(body.pressed, traits.depth), hull(body.place, -traits.depth)]);
        }
        body.pressed = body.place;
        has_moved |= *body != before;
    }
    (has_moved, landings)
}

fn tick(body: &mut Body, traits: &Traits, params: &DriftParams, water: Option<&Water>) {
    let water = water.filter(|water| water.holds(body.place));
    let slope = water.map_or(Vec2::ZERO, |water| water.slope(body.place, traits.radius));
    body.tilt = flushed(body.tilt + params.follow * (slope - body.tilt), 0.01 * LEAST);
    body.velocity -= traits.push * slope;
    let way = body.velocity * traits.travel;
    match water {
        Some(water) => water.sail(body, way, traits.radius),
        None => body.place += way,
    }
    body.place = body.place.clamp(Vec2::splat(-MOST), Vec2::splat(MOST));
    body.stroke = (body.stroke + way.length() * traits.strokes_per_pixel).fract();
    let angle = body.angle + body.spin * traits.travel;
    let turns = (angle / 360.0).trunc();
    (body.angle, body.turns) = (angle - 360.0 * turns, body.turns + turns);
    if traits.keep < 1.0 {
        body.velocity = flushed(body.velocity * traits.keep, LEAST);
        body.spin = flushed(Vec2::splat(body.spin * traits.keep), LEAST).x;
    }
}

fn flushed(values: Vec2, least: f32) -> Vec2 {
    Vec2::select(values.abs().cmplt(Vec2::splat(least)), Vec2::ZERO, values)
}

impl Water<'_> {
    fn holds(&self, place: Vec2) -> bool {
        let cell = place / self.cell;
        cell.cmpge(Vec2::ZERO).all()
            && cell.cmplt(self.size).all()
            && self.mask.is_none_or(|mask| mask.row(cell.y as usize)[cell.x as usize] >= 0.5)
    }

    fn slope(&self, place: Vec2, radius: f32) -> Vec2 {
        let Some(heights) = self.heights else { return Vec2::ZERO };
        let height = |offset: Vec2| {
            let at = ((place + offset) / self.cell - 0.5).clamp(Vec2::ZERO, self.size - 1.0);
            let (first, last, share) = (at.as_usizevec2(), at.ceil().as_usizevec2(), at.fract());
            let along = |row: &[f32]| row[first.x] + share.x * (row[last.x] - row[first.x]);
            let (above, below) = (along(heights.row(first.y)), along(heights.row(last.y)));
            above + share.y * (below - above)
        };
        let reach = self.cell.max(Vec2::splat(radius));
        let rise = |direction: Vec2| height(reach * direction) - height(-reach * direction);
        (Vec2::new(rise(Vec2::X), rise(Vec2::Y)) / (2.0 * reach)).clamp(Vec2::NEG_ONE, Vec2::ONE)
    }

    /// Along each axis, it goes on until its centre or its leading edge would touch land.
    fn sail(&self, body: &mut Body, way: Vec2, radius: f32) {
        let strides = (way.abs() / self.cell).max_element().ceil().min(MOST_STRIDES);
        let mut stride = way / strides;
        for axis in (0..2 * strides as usize).map(|turn| turn % 2) {
            let step = Vec2::AXES[axis] * stride[axis];
            let (next, edge) = (body.place + step, Vec2::AXES[axis] * radius.copysign(stride[axis]));
            if self.holds(next) && self.holds(next + edge) {
                body.place = next;
            } else if stride[axis] != 0.0 {
                (stride[axis], body.velocity[axis]) = (0.0, -BOUNCE * body.velocity[axis]);
            }
        }
    }
}
