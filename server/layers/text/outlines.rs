//! Walks the outlines of typeset glyphs, as curves in pixels.

use cosmic_text::skrifa::instance::{Location, Size};
use cosmic_text::skrifa::outline::{DrawSettings, OutlineGlyphCollection, OutlineGlyphFormat, OutlinePen};
use cosmic_text::skrifa::{FontRef, MetadataProvider};
use glam::{DAffine2, DVec2};

use super::typeset::Typeset;
use crate::base::{Error, Result, limits};

/// What reading one curve of an outline costs, in units of [`Work`].
const CURVE_COST: u64 = 16;

/// The control points of a cubic Bézier curve.
pub type Curve = [DVec2; 4];

/// Counts the effort of drawing a text, in pixels that its outlines cross.
#[derive(Default)]
pub struct Work(u64);

impl Work {
    pub fn add(&mut self, units: u64) -> Result<()> {
        self.0 += units;
        if self.0 <= limits().text_work {
            return Ok(());
        }
        let advice = "shorten it, or choose a simpler font or a smaller frame";
        Err(Error::too_large(format!("the text's outlines are too much work; {advice}"))
            .hint("--max-text-work"))
    }
}

struct Face<'a> {
    outlines: OutlineGlyphCollection<'a>,
    location: Location,
    units_per_em: f64,
}

/// Hands `visit` the closed curves of each glyph, after `transform` has taken them from ems to pixels.
/// All wind the same way round their ink, so that glyphs of different fonts can overlap.
pub fn walk(
    typeset: &Typeset,
    transform: DAffine2,
    work: &mut Work,
    mut visit: impl FnMut(&[Curve], &mut Work) -> Result<()>,
) -> Result<()> {
    let faces: Vec<_> = typeset.faces.iter().map(|file| Face::open(file, typeset.weight)).collect();
    let mut pen = Pen::default();
    for glyph in &typeset.glyphs {
        let Some(face) = &faces[glyph.face] else { continue };
        let Some(outline) = face.outlines.get(glyph.id.into()) else { continue };
        let scale = DVec2::new(1.0, -1.0) / face.units_per_em;
        pen.transform = transform * DAffine2::from_scale_angle_translation(scale, 0.0, glyph.at);
        pen.curves.clear();
        let drawn = outline.draw(DrawSettings::unhinted(Size::unscaled(), &face.location), &mut pen);
        pen.close();
        work.add(CURVE_COST * (1 + pen.curves.len() as u64))?;
        if face.outlines.format() != Some(OutlineGlyphFormat::Glyf) {
            pen.curves.iter_mut().for_each(|curve| curve.reverse());
        }
        // One damaged glyph leaves a gap, and the others show.
        if drawn.is_ok() {
            visit(&pen.curves, work)?;
        }
    }
    Ok(())
}

impl<'a> Face<'a> {
    fn open(file: &'a [u8], weight: u16) -> Option<Self> {
        let font = FontRef::from_index(file, 0).ok()?;
        let location = font.axes().location([("wght", f32::from(weight))]);
        let units_per_em = font.metrics(Size::unscaled(), &location).units_per_em.into();
        Some(Self { outlines: font.outline_glyphs(), location, units_per_em })
    }
}

#[derive(Default)]
struct Pen {
    /// From the font's units.
    transform: DAffine2,
    curves: Vec<Curve>,
    start: DVec2,
    at: DVec2,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> DVec2 {
        self.transform.transform_point2(DVec2::new(x.into(), y.into()))
    }

    fn curve(&mut self, first: DVec2, second: DVec2, end: DVec2) {
        self.curves.push([self.at, first, second, end]);
        self.at = end;
    }

    fn line(&mut self, end: DVec2) {
        if end != self.at {
            self.curve(self.at.lerp(end, 1.0 / 3.0), self.at.lerp(end, 2.0 / 3.0), end);
        }
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.start = self.point(x, y);
        self.at = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.line(self.point(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, end) = (self.point(control_x, control_y), self.point(x, y));
        self.curve(self.at.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.curve(self.point(first_x, first_y), self.point(second_x, second_y), self.point(x, y));
    }

    fn close(&mut self) {
        self.line(self.start);
    }
}

/// The least and greatest corners of a box round some curves; the wrong way round if there are none.
pub fn bounds(curves: &[Curve]) -> [DVec2; 2] {
    let points = curves.iter().flatten();
    points.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[least, most], &at| [least.min(at), most.max(at)])
}
