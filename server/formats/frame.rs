//! Encodes drawn frames.

use libjpeg_turbo_rs::{PixelFormat, Subsampling};

use crate::base::{Error, Result};

/// Tightly packed sRGB pixels with premultiplied alpha.
#[derive(Clone, Default)]
pub struct Frame {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameFormat {
    /// Over black.
    Jpeg {
        quality: u8,
    },
    Png,
    /// Bare pixels with straight alpha.
    Rgba,
}

impl FrameFormat {
    /// The format with that name or extension.
    pub fn named(name: &str, quality: u8) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "jpg" | "jpeg" => Some(Self::Jpeg { quality }),
            "png" => Some(Self::Png),
            "rgba" => Some(Self::Rgba),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Jpeg { .. } => "jpeg",
            Self::Png => "png",
            Self::Rgba => "rgba",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jpeg { .. } => "image/jpeg",
            Self::Png => "image/png",
            Self::Rgba => "application/octet-stream",
        }
    }
}

impl Frame {
    pub fn encode(&self, format: FrameFormat) -> Result<Vec<u8>> {
        let failure =
            |error: &dyn std::error::Error| Error::unavailable(format!("cannot encode the frame: {error}"));
        let [width, height] = self.size;
        match format {
            // Premultiplied colour is the colour over black.
            FrameFormat::Jpeg { quality } => {
                let chroma = if quality >= 90 { Subsampling::S444 } else { Subsampling::S420 };
                libjpeg_turbo_rs::compress(
                    &self.pixels,
                    width as _,
                    height as _,
                    PixelFormat::Rgba,
                    quality,
                    chroma,
                )
                .map_err(|error| failure(&error))
            }
            FrameFormat::Png => {
                let mut file = Vec::new();
                let mut encoder = png::Encoder::new(&mut file, width, height);
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_compression(png::Compression::Fast);
                let mut writer = encoder.write_header().map_err(|error| failure(&error))?;
                writer
                    .write_image_data(&self.straight())
                    .and_then(|()| writer.finish())
                    .map_err(|error| failure(&error))?;
                Ok(file)
            }
            FrameFormat::Rgba => Ok(self.straight()),
        }
    }

    /// The pixels with straight alpha.
    pub fn straight(&self) -> Vec<u8> {
        let mut pixels = self.pixels.clone();
        for pixel in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
            let scale = if pixel[3] == 0 { 0.0 } else { 255.0 / f32::from(pixel[3]) };
            pixel[..3].iter_mut().for_each(|part| *part = (f32::from(*part) * scale + 0.5) as u8);
        }
        pixels
    }
}
