//! Binary glTF 2.0: one mesh, with one rough material whose colour is a PNG.

use glam::Vec3;
use serde_json::json;

use super::{Mesh, Vertex};
use crate::base::{Error, Result, budget};

/// glTF's numbers, which are OpenGL's.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;

impl Mesh {
    pub fn to_glb(&self, png: &[u8]) -> Result<Vec<u8>> {
        let parts: [&[u8]; 3] =
            [bytemuck::cast_slice(&self.vertices), bytemuck::cast_slice(&self.triangles), png];
        let mut document = self.describe(parts.map(<[u8]>::len)).to_string().into_bytes();
        document.resize(document.len().next_multiple_of(4), b' ');
        let data_length = parts.iter().map(|part| part.len()).sum::<usize>().next_multiple_of(4);
        let length = u32::try_from(28 + document.len() + data_length)
            .map_err(|_| Error::too_large("a glb ends at 4 GiB; give a larger `tolerance`"))?;
        let _file = budget::reserve(length.into(), "the mesh")?;
        let [version, whole, first, second] =
            [2, length, document.len() as u32, data_length as u32].map(u32::to_le_bytes);
        let [vertices, triangles, png] = parts;
        let padding = &[0; 3][..png.len().next_multiple_of(4) - png.len()];
        Ok([
            b"glTF",
            &version[..],
            &whole,
            &first,
            b"JSON",
            &document,
            &second,
            b"BIN\0",
            vertices,
            triangles,
            png,
            padding,
        ]
        .concat())
    }

    /// For a buffer that holds so many bytes of vertices, of triangles and of the picture.
    fn describe(&self, [vertices, triangles, picture]: [usize; 3]) -> serde_json::Value {
        let positions = || self.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        let [min, max] =
            [Vec3::min, Vec3::max].map(|pick| positions().reduce(pick).unwrap_or_default().to_array());
        let attribute = |offset: usize, shape: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": self.vertices.len(), "type": shape });
        let mut position = attribute(0, "VEC3");
        (position["min"], position["max"]) = (json!(min), json!(max));
        let indices = json!({ "bufferView": 1, "componentType": UNSIGNED_INT, "count": 3 * self.triangles.len(), "type": "SCALAR" });
        let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
        let surface =
            json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0, "roughnessFactor": 1 });
        json!({
            "asset": { "version": "2.0", "generator": "Tarn" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "terrain", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 3, "material": 0 }] }],
            "materials": [{ "name": "ground", "pbrMetallicRoughness": surface }],
            "textures": [{ "sampler": 0, "source": 0 }],
            "samplers": [{ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }],
            "images": [{ "bufferView": 2, "mimeType": "image/png" }],
            "accessors": [position, attribute(12, "VEC3"), attribute(24, "VEC2"), indices],
            "bufferViews": [
                { "buffer": 0, "byteLength": vertices, "byteStride": size_of::<Vertex>(), "target": VERTEX_BUFFER },
                { "buffer": 0, "byteOffset": vertices, "byteLength": triangles, "target": INDEX_BUFFER },
                { "buffer": 0, "byteOffset": vertices + triangles, "byteLength": picture },
            ],
            "buffers": [{ "byteLength": vertices + triangles + picture }],
        })
    }
}
