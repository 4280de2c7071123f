//! A height map as few triangles: x along the rows, z down the columns, and y the height.
//!
//! The map is cut into blocks, which are simplified on all cores. An edge's vertices follow from that edge
//! alone, so neither blocks nor tiles have cracks between them.

mod block;
mod delaunay;
mod glb;
mod obj;

use std::collections::HashMap;

use glam::Vec3;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::tile::Tile;
use crate::base::budget::Lease;
use crate::base::{Error, Result, Slopes};

/// The most quads across a block, whose heights and triangles then stay in the cache.
const BLOCK_QUADS: u32 = 256;
/// A triangle in its block and in the mesh, with its share of the vertices.
const BYTES_PER_TRIANGLE: u64 = 48;

pub struct Mesh {
    vertices: Vec<Vertex>,
    /// Anticlockwise, seen from above.
    triangles: Vec<[u32; 3]>,
    _lease: Lease,
}

/// As glTF wants it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    /// In the tile's texture, from its top left.
    uv: [f32; 2],
}

impl Mesh {
    /// No height lies further than `tolerance` from it, and it has holes where there is no data. A tile keeps
    /// its place in the whole.
    pub fn new(slopes: Slopes, cell_size: [f64; 2], tile: Tile, tolerance: f32) -> Result<Self> {
        let (counts, lease) =
            (tile.size.map(|side| (side - 1).div_ceil(BLOCK_QUADS)), Mutex::new(Lease::default()));
        let blocks = (0..counts[0] * counts[1]).into_par_iter().map(|index| {
            let Tile { corner, size } = Tile::of(tile.size, counts, [index % counts[0], index / counts[0]]);
            let area = Tile { corner: [0, 1].map(|axis| tile.corner[axis] + corner[axis]), size };
            let (block, lease) = (block::simplified(slopes.grid, area, tolerance), &mut *lease.lock());
            lease.resize(lease.bytes() + BYTES_PER_TRIANGLE * block.triangles.len() as u64, "the mesh")?;
            Ok((area, block))
        });
        let blocks = blocks.collect::<Result<Vec<_>>>()?;

        let (mut cells, mut triangles, mut shared) = (Vec::new(), Vec::new(), HashMap::new());
        for (area, block) in blocks {
            let number = |&cell: &[u32; 2]| {
                let mut add = || {
                    cells.push(cell);
                    cells.len() as u32 - 1
                };
                if is_on_edge(cell, area) { *shared.entry(cell).or_insert_with(add) } else { add() }
            };
            let numbers: Vec<u32> = block.cells.iter().map(number).collect();
            triangles
                .extend(block.triangles.iter().map(|corners| corners.map(|corner| numbers[corner as usize])));
        }
        if triangles.is_empty() {
            return Err(Error::invalid("a mesh needs at least 2×2 cells that have data"));
        }
        let vertex = |&[column, row]: &[u32; 2]| {
            let [x, z] = [(column, 0), (row, 1)].map(|(at, axis)| (f64::from(at) * cell_size[axis]) as f32);
            let uv = [(column, 0), (row, 1)]
                .map(|(at, axis)| ((at - tile.corner[axis]) as f32 + 0.5) / tile.size[axis] as f32);
            Vertex { position: [x, slopes.grid.at(column, row), z], normal: [0.0; 3], uv }
        };
        let mut mesh =
            Self { vertices: cells.iter().map(vertex).collect(), triangles, _lease: lease.into_inner() };
        if mesh.vertices.iter().any(|vertex| !Vec3::from(vertex.position).is_finite()) {
            return Err(Error::invalid("the map is too large for the 32-bit floats of a mesh"));
        }
        mesh.add_normals(&cells, slopes, tile);
        Ok(mesh)
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The mean of the faces around a vertex, by their areas. On a tile's edge half of those lie in its
    /// neighbour, so there the map's own slope is taken, on which the two agree.
    fn add_normals(&mut self, cells: &[[u32; 2]], slopes: Slopes, tile: Tile) {
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| Vec3::from(self.vertices[corner as usize].position));
            let face = (b - a).cross(c - a);
            for &corner in corners {
                let normal = &mut self.vertices[corner as usize].normal;
                *normal = (Vec3::from(*normal) + face).into();
            }
        }
        let has_neighbours = tile.size != slopes.grid.size;
        for (vertex, &cell) in self.vertices.iter_mut().zip(cells) {
            let own = (has_neighbours && is_on_edge(cell, tile)).then(|| slopes.gradient(cell)).flatten();
            let normal = own.map_or(vertex.normal.into(), |[x, z]| Vec3::new(-x as f32, 1.0, -z as f32));
            vertex.normal = (normal / normal.abs().max_element()).normalize_or(Vec3::Y).into();
        }
    }
}

fn is_on_edge(cell: [u32; 2], Tile { corner, size }: Tile) -> bool {
    [0, 1].iter().any(|&axis| cell[axis] == corner[axis] || cell[axis] == corner[axis] + size[axis] - 1)
}
