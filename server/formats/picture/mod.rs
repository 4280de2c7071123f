//! Decodes uploaded pictures.

mod colors;

use std::io::Cursor;

use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage, imageops};

use super::field::TiffPicture;
use crate::base::budget::{self, Lease};
use crate::base::{Error, Result, limits};

/// Upright sRGB pixels with premultiplied alpha, and their share of the memory budget.
pub struct Decoded {
    pub pixels: RgbaImage,
    pub lease: Lease,
    /// Whether the file's colours were not sRGB, so that these are not its numbers.
    pub is_converted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Colors,
    /// Such as the directions in a normal map, whatever the file says of its colours.
    Numbers,
}

/// The media type of a picture file, going by its first bytes.
pub fn media_type(file: &[u8]) -> &'static str {
    format_of(file).map_or("application/octet-stream", |format| format.to_mime_type())
}

pub fn decode(file: &[u8], meaning: Meaning) -> Result<Decoded> {
    let format = format_of(file).ok_or_else(|| unknown_format(file))?;
    if format == ImageFormat::Jpeg && is_cut_off_jpeg(file) {
        return Err(Error::unreadable("the JPEG picture is cut off"));
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut allowed = image::Limits::no_limits();
    allowed.max_alloc = Some(limits().memory);
    reader.limits(allowed);
    let mut decoder: Box<dyn ImageDecoder> = match TiffPicture::open(file) {
        Some(tiff) => Box::new(tiff),
        None => Box::new(reader.into_decoder().map_err(failure)?),
    };

    let ((width, height), most) = (decoder.dimensions(), limits().picture_side);
    if width.max(height) > most || width.min(height) == 0 {
        let detail = format!("the picture is {width}×{height}; the limit is 1 to {most} a side");
        return Err(Error::too_large(detail).hint("--max-picture-side"));
    }
    // As decoded and turned upright, then as RGBA.
    let peak = 2 * decoder.total_bytes() + 4 * u64::from(width) * u64::from(height);
    let mut lease = budget::reserve(peak, &format!("a {width}×{height} picture"))?;
    let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
    let profile =
        colors::stated(file, decoder.icc_profile().ok().flatten()).filter(|_| meaning == Meaning::Colors);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(failure)?;
    picture.apply_orientation(orientation);
    let mut pixels = picture.into_rgba8();
    let is_converted = profile.is_some_and(|profile| colors::convert(&mut pixels, &profile));
    for pixel in pixels.pixels_mut().filter(|pixel| pixel[3] < 255) {
        let alpha = u32::from(pixel[3]);
        pixel.0[..3].iter_mut().for_each(|part| *part = ((u32::from(*part) * alpha + 127) / 255) as u8);
    }
    let scale = f64::from(limits().side) / f64::from(width.max(height));
    if scale < 1.0 {
        let fit = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
        pixels = imageops::thumbnail(&pixels, fit(pixels.width()), fit(pixels.height()));
    }
    lease.record(pixels.len() as u64);
    Ok(Decoded { pixels, lease, is_converted })
}

/// What to tell of a file that holds more than will be shown.
pub fn warning(file: &[u8]) -> Option<&'static str> {
    let is_animated = match format_of(file)? {
        ImageFormat::Gif => {
            let mut options = gif::DecodeOptions::new();
            options.skip_frame_decoding(true);
            options.read_info(file).ok()?.into_iter().map_while(Result::ok).nth(1).is_some()
        }
        ImageFormat::Png => {
            png::Decoder::new(Cursor::new(file)).read_info().ok()?.info().animation_control?.num_frames > 1
        }
        ImageFormat::WebP => WebPDecoder::new(Cursor::new(file)).ok()?.has_animation(),
        _ => false,
    };
    is_animated.then_some("it is animated, and only its first frame is shown")
}

pub fn is_picture(file: &[u8]) -> bool {
    // Any text could start as a BMP does.
    (format_of(file).is_some() || foreign_format(file).is_some()) && file.contains(&0)
}

fn unknown_format(file: &[u8]) -> Error {
    Error::unreadable(match foreign_format(file) {
        Some(name) => format!("this is {name} picture, which cannot be read; export it as a JPEG or a PNG"),
        None => "not a PNG, JPEG, WebP, GIF, BMP or TIFF picture, nor a TTF or OTF font".into(),
    })
}

/// Those that phones, cameras and editors write.
fn foreign_format(file: &[u8]) -> Option<&'static str> {
    let start = &file[..file.len().min(256)];
    let has = |text: &[u8]| start.windows(text.len()).any(|window| window == text);
    let has_brands = start.get(4..8) == Some(b"ftyp");
    match () {
        () if has_brands && (has(b"avif") || has(b"avis")) => Some("an AVIF"),
        () if has_brands && (has(b"heic") || has(b"heix") || has(b"mif1") || has(b"msf1")) => Some("a HEIC"),
        () if start.starts_with(b"\xff\x0a") || start.get(4..8) == Some(b"JXL ") => Some("a JPEG XL"),
        () if start.starts_with(b"8BPS") => Some("a Photoshop"),
        () if has(b"<svg") => Some("an SVG"),
        () => None,
    }
}

fn format_of(file: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = file.starts_with(b"II+\0") || file.starts_with(b"MM\0+");
    is_big_tiff
        .then_some(ImageFormat::Tiff)
        .or(image::guess_format(file).ok())
        .filter(ImageFormat::reading_enabled)
}

/// The decoder fills a missing end with grey, so look for the end marker after the last scan.
fn is_cut_off_jpeg(file: &[u8]) -> bool {
    let mut at = 2;
    // Skips whole header segments, since they may hold a thumbnail with markers of its own.
    while let Some(&[0xff, marker, high, low]) = file.get(at..at + 4) {
        if marker == 0xda {
            break;
        }
        at += if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
    }
    !file.get(at..).unwrap_or_default().windows(2).any(|pair| pair == [0xff, 0xd9])
}

fn failure(error: ImageError) -> Error {
    if let ImageError::IoError(error) = &error
        && let Some(own) = error.get_ref().and_then(|inner| inner.downcast_ref::<Error>())
    {
        return own.clone();
    }
    match error {
        ImageError::Limits(_) => {
            Error::too_large("the picture unpacks to more than the memory budget").hint("--max-memory")
        }
        ImageError::Unsupported(what) => {
            Error::invalid(format!("this kind of picture cannot be read; save it as a PNG ({what})"))
        }
        other => Error::unreadable(format!("the picture is damaged or cut off: {other}").replace('\n', " ")),
    }
}
