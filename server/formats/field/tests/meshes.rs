//! A mesh stays within its tolerance, covers the land once, and has no cracks.

use std::collections::BTreeMap;

use super::*;
use crate::formats::field::Export;

type Corner = [i32; 2];

/// The triangles of an OBJ of cells 1 wide, whose vertices must lie on `land`.
fn triangles(obj: &[u8], land: &Grid) -> Vec<[Corner; 3]> {
    let lines = |kind| str::from_utf8(obj).unwrap().lines().filter_map(move |line| line.strip_prefix(kind));
    let vertex = |line: &str| {
        let [x, y, z] = line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f32>>()[..] else {
            panic!()
        };
        assert_eq!(y, land.at(x as u32, z as u32));
        [x as i32, z as i32]
    };
    let vertices: Vec<_> = lines("v ").map(vertex).collect();
    let corner = |word: &str| vertices[word.split('/').next().unwrap().parse::<usize>().unwrap() - 1];
    lines("f ").map(|line| line.split(' ').map(corner).collect::<Vec<_>>().try_into().unwrap()).collect()
}

/// Twice the area, positive if the triangle faces up.
fn area(a: Corner, b: Corner, c: Corner) -> i32 {
    (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])
}

fn mesh(land: &Grid, tolerance: f32, tiles: [u32; 2]) -> Vec<[Corner; 3]> {
    let options = options(&format!("tolerance={tolerance}")).unwrap();
    let source =
        Source { grid: land, georeference: None, cell_size: Some(1.0), scenery: &Scenery::default() };
    let export = Export::new(source, Format::Obj, &options, tiles).unwrap();
    let indices = (0..tiles[0]).flat_map(|x| (0..tiles[1]).map(move |y| [x, y]));
    let all: Vec<_> = indices.flat_map(|index| triangles(&export.tile(index).unwrap().bytes, land)).collect();
    let height = |[x, y]: Corner| f64::from(land.at(x as u32, y as u32));
    for &[a, b, c] in &all {
        assert!(area(a, b, c) > 0);
        let span = |axis: usize| a[axis].min(b[axis]).min(c[axis])..=a[axis].max(b[axis]).max(c[axis]);
        for at in span(0).flat_map(|x| span(1).map(move |y| [x, y])) {
            let weights = [area(at, b, c), area(a, at, c), area(a, b, at)].map(f64::from);
            let blended = (weights[0] * height(a) + weights[1] * height(b) + weights[2] * height(c))
                / f64::from(area(a, b, c));
            assert!(
                weights.iter().any(|&weight| weight < 0.0)
                    || (blended - height(at)).abs() <= f64::from(tolerance) + 1e-4
            );
        }
    }
    all
}

#[test]
fn blocks_and_tiles_make_one_sheet_within_the_tolerance() {
    let mut random = fastrand::Rng::with_seed(3);
    for (size, tiles) in
        [([2, 2], [1, 1]), ([2, 9], [1, 1]), ([31, 17], [3, 2]), ([300, 270], [1, 1]), ([530, 12], [2, 1])]
    {
        for tolerance in [0.0, 0.3, 4.0] {
            let roughness: Vec<f32> = (0..Grid::cells(size)).map(|_| random.f32()).collect();
            let land = Grid::from_fn(size, |x, y| {
                9.0 * (x as f32 / 19.0).sin() * (y as f32 / 13.0).cos()
                    + 0.4 * roughness[(y * size[0] + x) as usize]
            });
            let (all, [right, bottom]) = (mesh(&land, tolerance, tiles), size.map(|side| side as i32 - 1));
            assert_eq!(all.iter().map(|&[a, b, c]| area(a, b, c)).sum::<i32>(), 2 * right * bottom);
            let mut edges = BTreeMap::new();
            for (from, to) in all.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
                *edges.entry((from.min(to), from.max(to))).or_insert(0) += 1;
            }
            for ((from, to), uses) in edges {
                let runs_along =
                    |axis: usize, last| from[axis] == to[axis] && [0, last].contains(&from[axis]);
                assert_eq!(uses, if runs_along(0, right) || runs_along(1, bottom) { 1 } else { 2 });
            }
        }
    }
}

#[test]
fn a_plane_is_two_triangles_and_no_data_is_a_hole() {
    let plane = |x: u32, y: u32| (3 * x + y) as f32;
    assert_eq!(mesh(&Grid::from_fn([60, 40], plane), 0.01, [1, 1]).len(), 2);
    let holed =
        Grid::from_fn([60, 40], |x, y| if (20..30).contains(&x) && y < 10 { VOID } else { plane(x, y) });
    let covered: i32 = mesh(&holed, 0.01, [1, 1]).iter().map(|&[a, b, c]| area(a, b, c)).sum();
    // Either diagonal may cross the quads at the hole's two corners.
    assert!((0..=2).contains(&(covered - 2 * (59 * 39 - 11 * 10))), "{covered}");
    assert_refused(export("glb", &grid(&[[1.0, 2.0]])), "at least 2×2");
    assert_refused(export("png?tolerance=1", &holed), "`tolerance`");
}
