//! Making one packet of a stream, in three stages: a copy on the scene's thread, drawing, and encoding.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;

use super::metrics;
use super::protocol::{Header, Levels, PatchFacts};
use crate::base::budget::{self, Lease};
use crate::base::{Grid, Region, Result, limits};
use crate::compute::Reading;
use crate::device;
use crate::formats::frame::{Frame, FrameFormat};
use crate::formats::quantized::Quantized;
use crate::formats::video::Planes;
use crate::render::{DrawList, Framing, Painter};
use crate::scene::Scene;

/// What a stream carries.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Frames(Framing, FrameFormat),
    /// Frames as a video encoder takes them.
    Planes(Framing),
    Field {
        layer: String,
        field: String,
        format: FieldFormat,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FieldFormat {
    F32,
    U16,
    /// With the bits of its tolerance, if it has one.
    Packed(Option<u64>),
}

/// One frame or field, as a binary WebSocket message: a header's length, the header, and the payload.
pub struct Packet {
    pub message: Bytes,
    pub payload: Bytes,
    pub tick: u64,
    pub time: f64,
    pub size: [u32; 2],
}

/// A packet on its way. Only this crosses threads.
pub(super) struct Capture {
    tick: u64,
    time: f64,
    subject: Subject,
}

/// A frame with no format is to become planes.
enum Subject {
    DrawList(DrawList, Framing, Option<FrameFormat>),
    Frame(Arc<Frame>, Option<FrameFormat>),
    Planes(Planes),
    Field(Reading, FieldFormat, Lease),
    Patch(Grid, Region, FieldFormat),
}

impl Content {
    /// Gives the size of its packets.
    pub(super) fn check(&self, scene: &Scene) -> Result<[u32; 2]> {
        match self {
            Self::Frames(framing, _) | Self::Planes(framing) => {
                framing.size(scene.settings().size).and_then(|size| device::gpu().and(Ok(size)))
            }
            Self::Field { layer, field, .. } => scene.field_size(layer, field),
        }
    }

    pub(super) fn changed_at(&self, scene: &Scene) -> u64 {
        scene.changed_at(if let Self::Field { layer, .. } = self { Some(layer) } else { None })
    }

    pub(super) fn capture(&self, scene: &Scene) -> Result<Capture> {
        let size = self.check(scene)?;
        let subject = match self {
            Self::Frames(framing, format) => Subject::DrawList(scene.draw_list()?, *framing, Some(*format)),
            Self::Planes(framing) => Subject::DrawList(scene.draw_list()?, *framing, None),
            Self::Field { layer, field, format } => {
                let lease = budget::reserve(12 * Grid::cells(size) as u64, "a stream of that field")?;
                Subject::Field(scene.ask_field(layer, field)?, *format, lease)
            }
        };
        Ok(Capture { tick: scene.tick(), time: scene.time(), subject })
    }
}

impl FieldFormat {
    fn encode(self, grid: &Grid) -> (Option<Levels>, (&'static str, Vec<u8>)) {
        let levels = |quantized: &Quantized| Some(Levels { min: quantized.min, step: quantized.step });
        match self {
            Self::F32 => (None, ("f32", grid.values.iter().flat_map(|value| value.to_le_bytes()).collect())),
            Self::U16 => {
                let quantized = Quantized::finest(grid);
                (levels(&quantized), ("u16", quantized.little_endian()))
            }
            Self::Packed(bits) => {
                let quantized = Quantized::within(grid, bits.map(f64::from_bits));
                (levels(&quantized), ("packed", quantized.packed()))
            }
        }
    }
}

impl Capture {
    pub fn of_patch((tick, time): (u64, f64), grid: Grid, region: Region, format: FieldFormat) -> Self {
        Self { tick, time, subject: Subject::Patch(grid, region, format) }
    }

    pub fn needs_drawing(&self) -> bool {
        matches!(self.subject, Subject::DrawList(..))
    }

    pub fn draw(self, painter: &mut Painter) -> Result<Self> {
        let Subject::DrawList(draw_list, framing, format) = &self.subject else { return Ok(self) };
        let started = Instant::now();
        let fits_planes = framing.size(draw_list.size)?.iter().all(|side| 2 * side <= limits().side);
        let subject = if format.is_none() && fits_planes && !device::gpu()?.is_software() {
            Subject::Planes(painter.paint_planes(draw_list, *framing)?)
        } else {
            Subject::Frame(painter.paint(draw_list, *framing)?, *format)
        };
        metrics::get().draw_seconds.observe(started.elapsed().as_secs_f64());
        Ok(Self { subject, ..self })
    }

    /// It must have been drawn.
    pub fn encode(self) -> Result<Packet> {
        let (started, mut levels, mut patch) = (Instant::now(), None, None);
        let mut of_grid = |grid: &Grid, format: FieldFormat| {
            let encoded;
            (levels, encoded) = format.encode(grid);
            (grid.size, encoded)
        };
        let of_planes = |planes: Planes| (planes.size, ("i420", planes.bytes));
        let (size, (format, payload)) = match self.subject {
            Subject::DrawList(..) => unreachable!("a frame is drawn before it is encoded"),
            Subject::Frame(frame, Some(format)) => (frame.size, (format.name(), frame.encode(format)?)),
            Subject::Frame(frame, None) => of_planes(Planes::of(&frame)),
            Subject::Planes(planes) => of_planes(planes),
            Subject::Field(reading, format, _lease) => of_grid(&*reading.collect()?, format),
            Subject::Patch(grid, region, format) => {
                patch = Some(PatchFacts { region: region.bounds(), stride: region.stride });
                of_grid(&grid, format)
            }
        };
        metrics::get().encode_seconds.observe(started.elapsed().as_secs_f64());
        let (tick, time, [width, height]) = (self.tick, self.time, size);
        let header = Header { tick, time, levels, width, height, format, video: None, patch };
        let message = budget::leased([header.bytes(), payload].concat(), "a packet")?;
        Ok(Packet { payload: message.slice(header.bytes().len()..), message, tick, time, size })
    }
}
