//! Fills closed curves: how much of each pixel of a window lies inside them.
//!
//! Each edge notes by how much the coverage changes from one pixel to the next, and summing along a
//! row gives the coverage. So the cost is that of the window and of the edges in it, however large the shape.

use glam::DVec2;

use super::outlines::{self, Curve};

/// How far a straight piece may stray from its curve, in pixels.
const TOLERANCE: f64 = 0.03;
/// A curve is halved at most this many times over.
const MOST_HALVINGS: u32 = 24;

pub struct Coverage {
    size: [usize; 2],
    changes: Vec<f32>,
}

impl Coverage {
    pub fn new(size: [usize; 2]) -> Self {
        Self { size, changes: vec![0.0; size[0] * size[1]] }
    }

    /// Gives about how many pixels it has visited.
    pub fn add(&mut self, curve: Curve) -> u64 {
        self.add_piece(curve, MOST_HALVINGS)
    }

    /// From 0 to 1, row by row.
    pub fn finish(mut self) -> Vec<f32> {
        for row in self.changes.chunks_mut(self.size[0]) {
            let mut winding = 0.0;
            for pixel in row {
                winding += *pixel;
                *pixel = winding.abs().min(1.0);
            }
        }
        self.changes
    }

    fn add_piece(&mut self, curve @ [start, first, second, end]: Curve, halvings: u32) -> u64 {
        let ([least, most], [width, height]) =
            (outlines::bounds(&[curve]), self.size.map(|side| side as f64));
        // Outside the window only a curve's ends matter.
        let is_outside = most.min_element() <= 0.0 || least.x >= width || least.y >= height;
        let bend = (start - 2.0 * first + second).abs().max((first - 2.0 * second + end).abs());
        if is_outside || bend.max_element() <= TOLERANCE || halvings == 0 {
            return 4 + self.add_line(start, end);
        }
        let (left, between, right) = (start.midpoint(first), first.midpoint(second), second.midpoint(end));
        let (before, after) = (left.midpoint(between), between.midpoint(right));
        let middle = before.midpoint(after);
        self.add_piece([start, left, before, middle], halvings - 1)
            + self.add_piece([middle, after, right, end], halvings - 1)
    }

    fn add_line(&mut self, from: DVec2, to: DVec2) -> u64 {
        let (sign, top, bottom) = if from.y < to.y { (1.0, from, to) } else { (-1.0, to, from) };
        let x_at = |y: f64| top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y));
        let mut visited = 0;
        for row in top.y as usize..(bottom.y.ceil() as usize).min(self.size[1]) {
            let (upper, lower) = (top.y.max(row as f64), bottom.y.min(row as f64 + 1.0));
            if lower > upper {
                visited += self.add_crossing(row, [x_at(upper), x_at(lower)], sign * (lower - upper));
            }
        }
        visited
    }

    /// An edge that runs between these two `x` within one row, over this signed share of its height.
    fn add_crossing(&mut self, row: usize, [one, other]: [f64; 2], height: f64) -> u64 {
        let (left, right, width) = (one.min(other), one.max(other), self.size[0]);
        // The area between the edge and an upright line at `x`, where the edge is left of that.
        let area_up_to = |x: f64| match () {
            () if x <= left => 0.0,
            () if x >= right => x - (left + right) / 2.0,
            () => (x - left).powi(2) / (2.0 * (right - left)),
        };
        let columns = (left as usize).min(width)..(right as usize).saturating_add(2).min(width);
        let (visited, mut before) = (1 + columns.len() as u64, 0.0);
        for column in columns {
            let covered = area_up_to(column as f64 + 1.0) - area_up_to(column as f64);
            self.changes[row * width + column] += (height * (covered - before)) as f32;
            before = covered;
        }
        visited
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(corners: &[[f64; 2]]) -> Vec<f32> {
        let mut coverage = Coverage::new([8, 8]);
        for (index, &corner) in corners.iter().enumerate() {
            let (from, to) = (DVec2::from(corner), DVec2::from(corners[(index + 1) % corners.len()]));
            coverage.add([0.0, 1.0, 2.0, 3.0].map(|thirds| from.lerp(to, thirds / 3.0)));
        }
        coverage.finish()
    }

    #[test]
    fn a_triangle_covers_its_area() {
        let sum: f32 = filled(&[[0.5, 1.25], [7.5, 2.25], [2.5, 6.75]]).iter().sum();
        assert!((sum - (7.0 * 5.5 - 1.0 * 2.0) / 2.0).abs() < 1e-4, "{sum}");
    }

    #[test]
    fn a_shape_far_larger_than_the_window_is_cut_to_it() {
        let below_diagonal = filled(&[[-1e7, -1e7], [1e7, 1e7], [-1e7, 1e7]]);
        for (index, share) in below_diagonal.into_iter().enumerate() {
            let expected = (0.5 + (index / 8) as f32 - (index % 8) as f32).clamp(0.0, 1.0);
            assert!((share - expected).abs() < 1e-4, "{share} at {index}");
        }
    }
}
