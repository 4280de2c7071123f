//! A TIFF as a picture: grey, RGB or a palette, in every layout that a height map may have.

use std::io::{self, Cursor};

use image::metadata::Orientation;
use image::{ColorType, ImageDecoder, ImageResult};
use tiff::tags::Tag;

use super::Decoder;
use super::storage::Storage;
use crate::formats::field::binary::Kind;

const WHITE_IS_ZERO: u16 = 0;
const PALETTE: u16 = 3;
const PREMULTIPLIED: u16 = 1;

/// A failure to read its pixels is an I/O error that holds one of ours.
pub struct TiffPicture<'a> {
    decoder: Decoder<'a>,
    storage: Storage<'a>,
    size: (u32, u32),
    shades: Shades,
    orientation: Orientation,
}

/// What a pixel's samples stand for.
struct Shades {
    /// The sample for full brightness, or for opaque.
    full: f64,
    is_inverted: bool,
    is_premultiplied: bool,
    /// All the reds, then the greens, then the blues; empty if the samples are no indices.
    palette: Vec<u16>,
}

impl<'a> TiffPicture<'a> {
    /// `None` for any other kind of TIFF, such as CMYK or a fax, and for one whose tags are damaged.
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let mut decoder = Decoder::new(Cursor::new(file)).ok()?;
        let storage = Storage::of(&mut decoder).ok()?;
        let mut tag = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
        let photometric = tag(Tag::PhotometricInterpretation);
        let shades = Shades {
            full: match storage.kind {
                Kind::Float => 1.0,
                Kind::Signed => (storage.bits as f64 - 1.0).exp2() - 1.0,
                _ => (storage.bits as f64).exp2() - 1.0,
            },
            is_inverted: photometric == [WHITE_IS_ZERO],
            is_premultiplied: tag(Tag::ExtraSamples).last() == Some(&PREMULTIPLIED),
            palette: if photometric == [PALETTE] { tag(Tag::ColorMap) } else { Vec::new() },
        };
        let orientation = tag(Tag::Orientation).first().and_then(|&code| Orientation::from_exif(code as u8));
        let orientation = orientation.unwrap_or(Orientation::NoTransforms);
        Some(Self { size: decoder.dimensions().ok()?, decoder, storage, shades, orientation })
    }
}

impl ImageDecoder for TiffPicture<'_> {
    fn dimensions(&self) -> (u32, u32) {
        self.size
    }

    fn color_type(&self) -> ColorType {
        ColorType::Rgba8
    }

    fn orientation(&mut self) -> ImageResult<Orientation> {
        Ok(self.orientation)
    }

    fn icc_profile(&mut self) -> ImageResult<Option<Vec<u8>>> {
        Ok(self.decoder.get_tag_u8_vec(Tag::IccProfile).ok())
    }

    fn read_image(mut self, out: &mut [u8]) -> ImageResult<()> {
        let (bands, pixels) = (self.storage.bands, out.as_chunks_mut().0);
        let read = self.storage.read(&mut self.decoder, 0.0, |first, samples| {
            for (pixel, samples) in pixels[first..].iter_mut().zip(samples.chunks_exact(bands.count)) {
                let color =
                    if bands.is_color { [samples[0], samples[1], samples[2]] } else { [samples[0]; 3] };
                *pixel = self.shades.rgba(color, bands.has_alpha.then(|| samples[bands.count - 1]));
            }
            Ok(())
        });
        Ok(read.map_err(io::Error::other)?)
    }

    fn read_image_boxed(self: Box<Self>, out: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(out)
    }
}

impl Shades {
    /// With straight alpha.
    fn rgba(&self, color: [f64; 3], alpha: Option<f64>) -> [u8; 4] {
        let alpha = alpha.map_or(1.0, |alpha| alpha / self.full);
        let entries = self.palette.len() / 3;
        let part = |channel: usize| {
            let sample = color[channel];
            let level = match entries {
                0 if self.is_inverted => 1.0 - sample / self.full,
                0 => sample / self.full,
                _ => {
                    f64::from(self.palette[channel * entries + (sample as usize).min(entries - 1)]) / 65535.0
                }
            };
            if self.is_premultiplied { level / alpha } else { level }
        };
        [part(0), part(1), part(2), alpha].map(|level| (level * 255.0 + 0.5) as u8)
    }
}
