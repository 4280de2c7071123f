//! Turns characters into glyphs and their places: direction, joining, fallback and line breaks.
//!
//! Lengths are in ems, so the result serves every size, place and angle.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use cosmic_text::fontdb::{self, Database, FaceInfo, ID, Language, Source};
use cosmic_text::skrifa::{FontRef, MetadataProvider};
use cosmic_text::{Attrs, Buffer, Family, FontSystem, Metrics, Shaping};
use glam::DVec2;

use super::params::{Align, Params, Weight};
use crate::base::budget::{Account, Lease};
use crate::base::{Error, Result, names};
use crate::formats::font::Font;
use crate::render::key_of;

/// The size that the shaper works at.
const EM: f32 = 64.0;
/// How far the baseline lies below the middle of its line, which centres capitals and digits.
const BASELINE: f64 = 0.36;

pub struct Typeset {
    /// See [`key`].
    pub key: u64,
    /// The font files, in the order in which they are tried.
    pub faces: Vec<Bytes>,
    /// Where a variable font stands on its weight axis.
    pub weight: u16,
    pub glyphs: Vec<Glyph>,
    pub lines: usize,
    /// The longest line, and the height of them all.
    pub extent: [f64; 2],
    /// The characters that no face has, each once.
    pub missing: String,
    /// It counts the first of `faces` against the budget.
    _font: Option<Arc<Font>>,
    lease: Lease,
}

pub struct Glyph {
    /// An index into [`Typeset::faces`].
    pub face: usize,
    pub id: u16,
    /// Its origin, right and down from the layer's `x` and `y`.
    pub at: DVec2,
}

/// It changes with whatever typesetting depends on.
pub fn key(params: &Params, font: Option<&Font>) -> u64 {
    let lengths = (params.width.map(|width| (width / params.size).to_bits()), params.line_height.to_bits());
    key_of((&params.text, font.map(|font| font.id), params.weight, params.align, lengths))
}

impl Typeset {
    pub fn new(params: &Params, font: Option<Arc<Font>>, account: &Account) -> Result<Arc<Self>> {
        let (weight, built_in) = match params.weight {
            Weight::Light => (300, vec![dejavu::sans::extra_light(), dejavu::sans::regular()]),
            Weight::Regular => (400, vec![dejavu::sans::regular()]),
            Weight::Bold => (700, vec![dejavu::sans::bold(), dejavu::sans::regular()]),
        };
        let own = font.iter().map(|font| font.file.clone());
        let mut typeset = Self {
            key: key(params, font.as_deref()),
            faces: own.chain(built_in.into_iter().map(Bytes::from_static)).collect(),
            weight,
            glyphs: Vec::new(),
            lines: 0,
            extent: [0.0; 2],
            missing: String::new(),
            _font: font,
            lease: account.record(0),
        };
        // The shaper trusts some of what a font says, and a damaged one must not end the scene.
        catch_unwind(AssertUnwindSafe(|| typeset.lay_out(params))).map_err(|_| {
            let font = params.font.as_deref().map_or("the built-in font".into(), names::quoted);
            Error::invalid(format!("this text cannot be set in {font}, which may be damaged"))
        })?;
        typeset.lease.record((typeset.glyphs.capacity() * size_of::<Glyph>()) as u64);
        Ok(Arc::new(typeset))
    }

    fn lay_out(&mut self, params: &Params) {
        let (mut fonts, ids) = self.font_system();
        let mut buffer = Buffer::new_empty(Metrics::new(EM, EM));
        buffer.set_size(params.width.map(|width| (width / params.size) as f32 * EM), None);
        let attributes = Attrs::new().family(Family::Name("0")).weight(fontdb::Weight(self.weight));
        buffer.set_text(&plain(&params.text), &attributes, Shaping::Advanced, Some(cosmic_text::Align::Left));
        buffer.shape_until_scroll(&mut fonts, false);

        let share_left_of_x = match params.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        self.lines = buffer.layout_runs().count();
        self.extent[1] = self.lines as f64 * params.line_height;
        let mut doubtful = BTreeSet::new();
        for (index, line) in buffer.layout_runs().enumerate() {
            let length = f64::from(line.line_w / EM);
            let middle = (index as f64 + 0.5) * params.line_height - self.extent[1] / 2.0;
            let start = DVec2::new(-share_left_of_x * length, middle + BASELINE);
            self.extent[0] = self.extent[0].max(length);
            for glyph in line.glyphs {
                if glyph.glyph_id == 0 {
                    doubtful.extend(line.text.get(glyph.start..glyph.end).unwrap_or_default().chars());
                }
                let offset = glam::vec2(glyph.x / EM + glyph.x_offset, glyph.y / EM - glyph.y_offset);
                let face = ids.iter().position(|id| *id == glyph.font_id).unwrap_or_default();
                self.glyphs.push(Glyph { face, id: glyph.glyph_id, at: start + offset.as_dvec2() });
            }
        }
        // A letter and its marks fail together, though only one of them may be lacking.
        let faces = self.faces.iter().filter_map(|file| FontRef::from_index(file, 0).ok());
        let maps: Vec<_> = faces.map(|face| face.charmap()).collect();
        let is_missing = |letter: &char| maps.iter().all(|map| map.map(*letter).is_none());
        self.missing = doubtful.into_iter().filter(is_missing).collect();
    }

    /// Only our faces, each named by its index. All claim the wanted weight and style, so that
    /// nothing but their order chooses between them.
    fn font_system(&self) -> (FontSystem, Vec<ID>) {
        let mut database = Database::new();
        let add = |(index, file): (usize, &Bytes)| {
            database.push_face_info(FaceInfo {
                id: ID::dummy(),
                source: Source::Binary(Arc::new(file.clone())),
                index: 0,
                families: vec![(index.to_string(), Language::English_UnitedStates)],
                post_script_name: String::new(),
                style: fontdb::Style::Normal,
                weight: fontdb::Weight(self.weight),
                stretch: fontdb::Stretch::Normal,
                monospaced: false,
            })
        };
        let ids = self.faces.iter().enumerate().map(add).collect();
        (FontSystem::new_with_locale_and_db("en-US".into(), database), ids)
    }
}

/// The text with `\n` for each of Unicode's line breaks, and no other control character but tabs.
fn plain(text: &str) -> String {
    let shown = |letter| match letter {
        '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        _ => (letter == '\t' || !letter.is_control()).then_some(letter),
    };
    text.replace("\r\n", "\n").chars().filter_map(shown).collect()
}
