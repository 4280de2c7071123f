//! A Delaunay triangulation of whole-numbered points in a rectangle, which grows a point at a time
//! (Bowyer and Watson). Its tests are exact.

pub type Point = [i32; 2];

/// What lies across an edge of the rectangle.
const OUTSIDE: u32 = u32::MAX;

pub struct Triangulation {
    triangles: Vec<Triangle>,
    /// The outline of the triangles that an insertion replaces: each edge, and what lies beyond it.
    outline: Vec<([Point; 2], u32)>,
}

#[derive(Clone, Copy)]
struct Triangle {
    /// In the order that gives a positive area.
    corners: [Point; 3],
    /// The triangle across the edge that starts at each corner.
    across: [u32; 3],
    /// It changes whenever this number is given to another triangle.
    edition: u32,
}

impl Triangulation {
    /// The triangles 0 and 1, from the origin to this corner.
    pub fn of_rectangle([right, bottom]: Point) -> Self {
        let triangles = vec![
            Triangle {
                corners: [[0, 0], [right, 0], [right, bottom]],
                across: [OUTSIDE, OUTSIDE, 1],
                edition: 0,
            },
            Triangle {
                corners: [[right, bottom], [0, bottom], [0, 0]],
                across: [OUTSIDE, OUTSIDE, 0],
                edition: 0,
            },
        ];
        Self { triangles, outline: Vec::new() }
    }

    pub fn corners(&self, triangle: u32) -> [Point; 3] {
        self.triangles[triangle as usize].corners
    }

    pub fn edition(&self, triangle: u32) -> u32 {
        self.triangles[triangle as usize].edition
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Point; 3]> {
        self.triangles.iter().map(|triangle| triangle.corners)
    }

    /// Adds a new point that lies in `holder` or on its edge, and sets `fresh` to the triangles around it.
    pub fn insert(&mut self, point: Point, holder: u32, fresh: &mut Vec<u32>) {
        // Those whose circles hold the point give way, and their numbers are used again.
        fresh.clear();
        fresh.push(holder);
        self.outline.clear();
        let mut next = 0;
        while let Some(&replaced) = fresh.get(next) {
            next += 1;
            let Triangle { corners, across, .. } = self.triangles[replaced as usize];
            for (side, beyond) in across.into_iter().enumerate() {
                let edge = [corners[side], corners[(side + 1) % 3]];
                if fresh.contains(&beyond) {
                    continue;
                } else if beyond != OUTSIDE && encircles(self.corners(beyond), point) {
                    fresh.push(beyond);
                } else if area(edge[0], edge[1], point) > 0 {
                    self.outline.push((edge, beyond));
                }
            }
        }
        while fresh.len() < self.outline.len() {
            fresh.push(self.triangles.len() as u32);
            self.triangles.push(self.triangles[0]);
        }
        for (&number, &([from, to], beyond)) in fresh.iter().zip(&self.outline) {
            let sharing = |end: usize, at: Point| {
                self.outline
                    .iter()
                    .position(|(edge, _)| edge[end] == at)
                    .map_or(OUTSIDE, |index| fresh[index])
            };
            let (across, edition) = ([beyond, sharing(0, to), sharing(1, from)], self.edition(number) + 1);
            self.triangles[number as usize] = Triangle { corners: [from, to, point], across, edition };
            if let Some(other) = self.triangles.get_mut(beyond as usize)
                && let Some(side) = other.corners.iter().position(|&corner| corner == to)
            {
                other.across[side] = number;
            }
        }
    }
}

/// Twice the triangle's, with a sign.
fn area(a: Point, b: Point, c: Point) -> i64 {
    i64::from((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
}

/// Whether a point lies strictly inside the circle through three corners.
fn encircles([a, b, c]: [Point; 3], point: Point) -> bool {
    let lift = |corner: Point| i64::from((corner[0] - point[0]).pow(2) + (corner[1] - point[1]).pow(2));
    lift(a) * area(point, b, c) + lift(b) * area(point, c, a) + lift(c) * area(point, a, b) > 0
}
