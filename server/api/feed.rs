//! What a socket streams, as its query picks it.

use std::sync::Arc;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call;
use super::video::{VideoFeed, VideoQuery, Wrapping};
use crate::base::{Error, RegionOptions, Result, names};
use crate::formats::frame::FrameFormat;
use crate::host::{Caller, Content, FieldFormat, Host, Live, PatchViewer, Probe, Viewer};

pub enum Feed {
    Packets(Viewer),
    Patches(PatchViewer),
    Video(VideoFeed),
    Samples(Arc<Probe>),
    Nothing,
}

pub struct Subscription {
    pub feed: Feed,
    /// At most so many of the feed's packets may be unacknowledged.
    pub window: Option<u32>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SocketOptions {
    /// `jpeg` (the default), `png`, `rgba` or `h264` for frames; `f32` (the default), `u16` or `packed` for
    /// a field; `none` for text messages alone.
    format: Option<String>,
    /// The layer whose field to stream.
    layer: Option<String>,
    /// By default `height`.
    field: Option<String>,
    /// Points to probe at every tick, as `column,row;column,row`.
    cells: Option<String>,
    /// The largest error in a `packed` field; by default a thousandth of its range.
    #[schemars(range(min = 0, max = 1e30))]
    tolerance: Option<f64>,
    /// The most binary messages that may be unacknowledged.
    #[schemars(range(min = 1))]
    window: Option<u32>,
    /// `mp4` puts H.264 in fragments of MP4, as Media Source takes it, instead of Annex B.
    container: Option<Container>,
    #[serde(flatten)]
    part: RegionOptions,
    #[serde(flatten)]
    video: VideoQuery,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Container {
    Mp4,
}

/// Options that were once taken and ignored where they do nothing, and now get a warning there.
const TOLERATED: [&str; 7] = ["width", "height", "quality", "fps", "tolerance", "window", "format"];
const STRICT: [&str; 5] = ["crop", "bitrate", "container", "region", "stride"];

impl Subscription {
    pub async fn open(host: &Host, live: &Arc<Live>, caller: Caller, query: &str) -> Result<Self> {
        let options: SocketOptions = call::parse_query(query)?;
        let idle = |names: &'static [&str]| {
            let idle =
                names.iter().filter(|name| !options.in_use().contains(name) && call::has_option(query, name));
            idle.map(|name| format!("`{name}` does nothing for this stream")).collect::<Vec<_>>()
        };
        idle(&STRICT).pop().map_or(Ok(()), |message| Err(Error::invalid(message)))?;
        let (window, warnings) = (options.window, idle(&TOLERATED));
        Ok(Self { feed: options.feed(host, live, caller).await?, window, warnings })
    }
}

impl Feed {
    pub async fn next_binary(&mut self) -> Result<Vec<Bytes>> {
        match self {
            Self::Packets(viewer) => viewer.next().await.map(|packet| vec![packet.message.clone()]),
            Self::Patches(viewer) => viewer.next().await.map(|packet| vec![packet.message]),
            Self::Video(video) => video.next().await,
            Self::Samples(_) | Self::Nothing => std::future::pending().await,
        }
    }
}

impl SocketOptions {
    /// The options that bear on the stream that these ask for.
    fn in_use(&self) -> &'static [&'static str] {
        match (self.layer.is_some(), self.format.as_deref().map(str::to_ascii_lowercase).as_deref()) {
            _ if self.cells.is_some() => &[],
            (false, Some("none")) => &["format"],
            (false, Some("h264")) => {
                &["format", "window", "fps", "width", "height", "crop", "bitrate", "container"]
            }
            (false, Some("png" | "rgba")) => &["format", "window", "fps", "width", "height", "crop"],
            (false, _) => &["format", "window", "fps", "width", "height", "crop", "quality"],
            (true, Some("packed")) => &["format", "window", "fps", "region", "stride", "tolerance"],
            (true, _) => &["format", "window", "fps", "region", "stride"],
        }
    }

    async fn feed(self, host: &Host, live: &Arc<Live>, caller: Caller) -> Result<Feed> {
        let wrong_format = |name: &str, known: &[&str]| {
            Error::invalid(format!(
                "`format` cannot be {} here{}",
                names::quoted(name),
                names::choices(name, known)
            ))
        };
        let content = match (self.layer, self.format.as_deref()) {
            (None, _) if self.field.is_some() || self.cells.is_some() => {
                return Err(Error::invalid("`field` and `cells` need a `layer`"));
            }
            (None, Some("none")) => return Ok(Feed::Nothing),
            (None, Some("h264")) => {
                let wrapping =
                    if self.container.is_some() { Wrapping::Mp4Message } else { Wrapping::Message };
                return VideoFeed::open(host, live, caller, self.video, wrapping).await.map(Feed::Video);
            }
            (None, name) => {
                let (name, frame) = (name.unwrap_or("jpeg"), self.video.stream.frame);
                let format = FrameFormat::named(name, frame.quality)
                    .ok_or_else(|| wrong_format(name, &["jpeg", "png", "rgba", "h264", "none"]))?;
                Content::Frames(frame.framing(), format)
            }
            (Some(layer), name) => {
                let field = self.field.unwrap_or_else(|| "height".into());
                if let Some(cells) = self.cells {
                    return live.probe(layer, field, parse_cells(&cells)?).await.map(Feed::Samples);
                }
                let format = match name.unwrap_or("f32") {
                    "f32" => FieldFormat::F32,
                    "u16" => FieldFormat::U16,
                    "packed" => FieldFormat::Packed(self.tolerance.map(f64::to_bits)),
                    other => return Err(wrong_format(other, &["f32", "u16", "packed"])),
                };
                if self.part.is_given() {
                    let wish = (self.part, format, self.video.stream.checked_fps()?);
                    return live.watch_region((layer, field), wish, caller).await.map(Feed::Patches);
                }
                Content::Field { layer, field, format }
            }
        };
        self.video.stream.watch(live, content, caller).await.map(Feed::Packets)
    }
}

fn parse_cells(cells: &str) -> Result<Vec<[f64; 2]>> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let point = |cell: &str| {
        let point = cell.split_once(',').and_then(|(column, row)| Some([number(column)?, number(row)?]));
        point.ok_or_else(|| {
            Error::invalid(format!("`cells` cannot hold {}; write it like 10,20;30.5,8", names::quoted(cell)))
        })
    };
    cells.trim_end_matches(';').split(';').map(point).collect()
}
