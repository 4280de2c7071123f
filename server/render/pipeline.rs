//! Render pipelines, declared as statics, and single draws with them.

use std::sync::OnceLock;

use super::DEPTH;
use crate::device::{Binds, Commands, Gpu, Program, Texture};

/// A shader's vertex and fragment entry points with their fixed state, compiled on first use.
/// It always draws on the format that it first drew on.
pub struct Pipeline {
    shader: &'static str,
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
    pub instances: u32,
    pub buffers: &'a [&'a wgpu::Buffer],
    /// A buffer of `u32`.
    pub indices: Option<&'a wgpu::Buffer>,
    pub clear: bool,
    /// A texture of the [`DEPTH`] format, and whether to clear it.
    pub depth: Option<(&'a Texture, bool)>,
    /// The only rows of the target to draw on: the first, and the one past the last.
    pub rows: Option<[u32; 2]>,
}

impl Draw<'_> {
    /// The one triangle with which `shared/screen.wgsl` covers the target.
    pub const SCREEN: Self = Self {
        vertices: 3,
        instances: 1,
        buffers: &[],
        indices: None,
        clear: false,
        depth: None,
        rows: None,
    };
}

impl Pipeline {
    /// Replaces every pixel of the target with what `fragment` gives, unless changed below.
    pub const fn new(shader: &'static str, fragment: &'static str) -> Self {
        let topology = wgpu::PrimitiveTopology::TriangleList;
        Self {
            shader,
            fragment,
            vertex: "screen",
            buffers: &[],
            topology,
            blend: None,
            depth: None,
            compiled: OnceLock::new(),
        }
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

    /// Runs the fragment shader for every pixel of `target`.
    pub fn fill(&self, commands: &mut Commands, target: &Texture, binds: Binds) {
        self.draw(commands, target, binds, Draw::SCREEN);
    }

    pub fn draw(&self, commands: &mut Commands, target: &Texture, binds: Binds, draw: Draw) {
        let (program, pipeline) =
            self.compiled.get_or_init(|| self.compile(commands.gpu, target.raw.format()));
        let group = program.bind(commands.gpu, &pipeline.get_bind_group_layout(0), binds);
        let mut pass = commands.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment(target, draw.clear))],
            depth_stencil_attachment: draw.depth.map(|(depth, clear)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: &depth.view,
                    depth_ops: Some(operations(clear.then_some(1.0))),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        if let Some([top, bottom]) = draw.rows {
            pass.set_scissor_rect(0, top, target.size()[0], bottom - top);
        }
        for (slot, buffer) in (0..).zip(draw.buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        if let Some(indices) = draw.indices {
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..draw.vertices, 0, 0..draw.instances);
        } else {
            pass.draw(0..draw.vertices, 0..draw.instances);
        }
    }

    fn compile(&self, gpu: &Gpu, format: wgpu::TextureFormat) -> (Program, wgpu::RenderPipeline) {
        let program = Program::load(gpu, self.shader, &[self.vertex, self.fragment]);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.shader),
            layout: None,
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
        });
        (program, pipeline)
    }
}

/// Makes a texture transparent.
pub fn clear(commands: &mut Commands, target: &Texture) {
    let pass = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment(target, true))],
        ..Default::default()
    };
    commands.encoder().begin_render_pass(&pass);
}

fn attachment(target: &Texture, clear: bool) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = operations(clear.then_some(wgpu::Color::TRANSPARENT));
    wgpu::RenderPassColorAttachment { view: &target.view, depth_slice: None, resolve_target: None, ops }
}

fn operations<T>(clear_to: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear_to.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}
