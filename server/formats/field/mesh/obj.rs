//! Wavefront OBJ: positions, places in a texture, normals and triangles.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Mesh;
use crate::base::{Result, budget};

/// An upper estimate of the text for a vertex, and for a triangle.
const BYTES: [u64; 2] = [96, 76];
/// Lines are formatted on all cores, in runs of this many, and a few runs at a time.
const RUN: usize = 4096;

impl Mesh {
    pub fn to_obj(&self) -> Result<Vec<u8>> {
        let most = BYTES[0] * self.vertices.len() as u64 + BYTES[1] * self.triangles.len() as u64;
        let (_file, mut text) = (budget::reserve(most, "the mesh")?, b"o terrain\n".to_vec());
        append(&mut text, &self.vertices, |out, vertex| {
            let [x, y, z] = vertex.position;
            writeln!(out, "v {x} {y} {z}")
        });
        // Here a texture starts at its bottom.
        let rounded = |part: f32, steps: f32| (part * steps).round() / steps;
        append(&mut text, &self.vertices, |out, vertex| {
            writeln!(out, "vt {} {}", rounded(vertex.uv[0], 1e6), rounded(1.0 - vertex.uv[1], 1e6))
        });
        append(&mut text, &self.vertices, |out, vertex| {
            let [x, y, z] = vertex.normal.map(|part| rounded(part, 1e4));
            writeln!(out, "vn {x} {y} {z}")
        });
        append(&mut text, &self.triangles, |out, corners| {
            let [a, b, c] = corners.map(|corner| corner + 1);
            writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
        });
        Ok(text)
    }
}

fn append<T: Sync>(
    text: &mut Vec<u8>,
    items: &[T],
    line: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
) {
    let lines = |run: &[T]| {
        let mut out = Vec::new();
        run.iter().try_for_each(|item| line(&mut out, item)).expect("memory takes any write");
        out
    };
    for batch in items.chunks(32 * RUN) {
        batch
            .par_chunks(RUN)
            .map(lines)
            .collect::<Vec<_>>()
            .iter()
            .for_each(|run| text.extend_from_slice(run));
    }
}
