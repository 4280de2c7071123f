//! Render pipelines, declared as statics, and recording draws with them.

use std::sync::OnceLock;

use super::program::{Program, shader_text};
use super::{Binds, Buffer, Gpu, Recorder, Texture};
use crate::base::{Grid, Result};

pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A shader's vertex and fragment entry points with their fixed state, compiled on first use.
/// It always draws on the format that it first drew on.
pub struct Pipeline {
    /// The name of its file or, for one that was made at run time, its label.
    shader: &'static str,
    text: Option<String>,
    fragment: &'static str,
    vertex: &'static str,
    buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    topology: wgpu::PrimitiveTopology,
    blend: Option<wgpu::BlendState>,
    /// With a depth test, whether depth is also written.
    depth: Option<bool>,
    compiled: OnceLock<(Program, wgpu::RenderPipeline)>,
}

/// The geometry of a draw, and what is cleared first.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// How many vertices, or indices if there are any.
    pub vertices: u32,
    /// The index of the first vertex.
    pub first: u32,
    pub instances: u32,
    pub buffers: &'a [&'a Buffer],
    /// A buffer of `u32`.
    pub indices: Option<&'a Buffer>,
    pub clear: bool,
    /// A texture of the [`DEPTH`] format, and whether to clear it.
    pub depth: Option<(&'a Texture, bool)>,
    /// The only rows of the target to draw on: the first, and the one past the last.
    pub rows: Option<[u32; 2]>,
    /// About how many pixels it shades, where that can be more than the target has.
    pub pixels: Option<u64>,
}

impl Draw<'_> {
    /// The one triangle with which `shared/screen.wgsl` covers the target.
    pub const SCREEN: Self = Self {
        vertices: 3,
        first: 0,
        instances: 1,
        buffers: &[],
        indices: None,
        clear: false,
        depth: None,
        rows: None,
        pixels: None,
    };
}

impl Pipeline {
    /// Replaces every pixel of the target with what `fragment` gives, unless changed below.
    pub const fn new(shader: &'static str, fragment: &'static str) -> Self {
        let topology = wgpu::PrimitiveTopology::TriangleList;
        Self {
            shader,
            text: None,
            fragment,
            vertex: "screen",
            buffers: &[],
            topology,
            blend: None,
            depth: None,
            compiled: OnceLock::new(),
        }
    }

    /// Like [`Pipeline::new`], for WGSL that was made at run time.
    pub fn from_text(label: &'static str, text: String, fragment: &'static str) -> Self {
        Self { text: Some(text), ..Self::new(label, fragment) }
    }

    pub const fn vertex(
        mut self,
        entry_point: &'static str,
        buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    ) -> Self {
        (self.vertex, self.buffers) = (entry_point, buffers);
        self
    }

    pub const fn topology(mut self, topology: wgpu::PrimitiveTopology) -> Self {
        self.topology = topology;
        self
    }

    pub const fn blend(mut self, blend: wgpu::BlendState) -> Self {
        self.blend = Some(blend);
        self
    }

    /// Lays premultiplied colour over the target.
    pub const fn over(self) -> Self {
        self.blend(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)
    }

    pub const fn depth_test(mut self, write: bool) -> Self {
        self.depth = Some(write);
        self
    }

    fn compiled(&self, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<&(Program, wgpu::RenderPipeline)> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let text = self.text.clone().unwrap_or_else(|| shader_text(self.shader));
        let program = Program::compile(gpu, self.shader, &text, &[self.vertex, self.fragment])?;
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(&program.label),
            layout: Some(&program.layout),
            vertex: wgpu::VertexState {
                module: &program.module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState {
                topology: self.topology,
                strip_index_format: self.topology.is_strip().then_some(wgpu::IndexFormat::Uint32),
                ..Default::default()
            },
            depth_stencil: self.depth.map(|write| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(write),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &program.module,
                entry_point: Some(self.fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend: self.blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = gpu.guarded(&program.label, |device| device.create_render_pipeline(&descriptor))?;
        Ok(self.compiled.get_or_init(|| (program, pipeline)))
    }
}

impl Recorder {
    /// Runs the fragment shader for every pixel of `target`.
    pub fn fill(&self, pipeline: &Pipeline, target: &Texture, binds: Binds) {
        self.draw(pipeline, target, binds, Draw::SCREEN);
    }

    pub fn draw(&self, pipeline: &Pipeline, target: &Texture, binds: Binds, draw: Draw) {
        let [width, height] = target.size();
        let clip =
            self.clip.borrow().as_ref().filter(|(clipped, _)| clipped == target).map(|(_, edges)| *edges);
        let ([left, first, right, end], rows) =
            (clip.unwrap_or([0, 0, width, height]), draw.rows.unwrap_or([0, height]));
        let ([top, bottom], width) = (rows.map(|row| row.clamp(first, end)), right.min(width) - left);
        self.record(draw.pixels.unwrap_or(Grid::cells([width, bottom - top]) as u64), |recording| {
            let (program, pipeline) = pipeline.compiled(self.gpu, target.format())?;
            let (group, offsets) = self.bind(recording, program, binds)?;
            let mut pass = begin(recording.encoder(self.gpu), &program.label, target, draw)?;
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &offsets);
            pass.set_scissor_rect(left, top, width, bottom - top);
            for (slot, buffer) in (0..).zip(draw.buffers) {
                pass.set_vertex_buffer(slot, buffer.raw()?.slice(..));
            }
            if let Some(indices) = draw.indices {
                pass.set_index_buffer(indices.raw()?.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..draw.vertices, 0, 0..draw.instances);
            } else {
                pass.draw(draw.first..draw.first + draw.vertices, 0..draw.instances);
            }
            Ok(())
        });
    }

    /// From now on, draws on this target stay within these left, top, right and bottom edges.
    pub fn clip(&self, clip: Option<(Texture, [u32; 4])>) {
        self.clip.replace(clip);
    }

    /// Makes a texture transparent.
    pub fn clear(&self, target: &Texture) {
        let draw = Draw { clear: true, ..Draw::SCREEN };
        self.record(0, |recording| begin(recording.encoder(self.gpu), "clear", target, draw).map(drop));
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    target: &Texture,
    draw: Draw,
) -> Result<wgpu::RenderPass<'a>> {
    let ops = operations(draw.clear.then_some(wgpu::Color::TRANSPARENT));
    let color = wgpu::RenderPassColorAttachment {
        view: target.view()?,
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let depth = draw.depth.map(|(depth, clear)| {
        let depth_ops = Some(operations(clear.then_some(1.0)));
        depth.view().map(|view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
    });
    Ok(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth.transpose()?,
        ..Default::default()
    }))
}

fn operations<T>(clear_to: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear_to.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}
