//! Routes for single frames and for MJPEG.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::access::Role;
use super::call::{self, Call};
use super::route::Route;
use crate::base::{Limits, Result, limits, names};
use crate::formats::frame::FrameFormat;
use crate::host::{Caller, Content, Live, Packet, Seat, Viewer};
use crate::render::Framing;

const EXTENSIONS: [&str; 3] = ["png", "jpg", "rgba"];
const MJPEG: &str = "multipart/x-mixed-replace; boundary=frame";

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET S/frame.{ext}", "The current frame, as png, jpg or rgba", frame)
            .open_to(Role::Guest)
            .extensions(EXTENSIONS)
            .headers(&call::MEASURES)
            .query::<FrameOptions>()
            .gives_files(&["image/png", "image/jpeg", "application/octet-stream"]),
        Route::new("GET S/stream.mjpeg", "An endless stream of JPEG frames", mjpeg)
            .open_to(Role::Guest)
            .query::<StreamOptions>()
            .gives_files(&[MJPEG]),
    ]
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FrameOptions {
    /// Scales the frame; with `height` too, crops it to fill.
    #[schemars(range(min = 1))]
    width: Option<u32>,
    /// Scales the frame; with `width` too, crops it to fill.
    #[schemars(range(min = 1))]
    height: Option<u32>,
    /// Shows only this part of the scene: `x,y,width,height` in scene pixels. `width` and `height` then apply to it.
    crop: Option<[f64; 4]>,
    /// Of a JPEG.
    #[default = 80]
    #[schemars(range(min = 1, max = 100))]
    pub quality: u8,
}

#[derive(Clone, Copy, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StreamOptions {
    #[serde(flatten)]
    pub frame: FrameOptions,
    /// The most frames per second.
    #[default = 30.0]
    #[schemars(range(min = 0.001))]
    pub fps: f64,
}

impl FrameOptions {
    pub fn framing(self) -> Framing {
        Framing::new(self.width, self.height, self.crop)
    }
}

impl StreamOptions {
    pub async fn watch(self, live: &Arc<Live>, content: Content, caller: Caller) -> Result<Viewer> {
        live.watch(content, self.checked_fps()?, caller).await
    }

    pub fn checked_fps(self) -> Result<f64> {
        Limits::check("`fps`", self.fps, limits().fps.into(), "--max-fps").map(|()| self.fps)
    }
}

async fn frame(call: Call) -> Result<Response> {
    let (live, extension, options) = (call.scene()?, call.param("ext"), call.query::<FrameOptions>()?);
    let format = FrameFormat::named(&extension, options.quality);
    let format = format.ok_or_else(|| names::unknown("frame format", &extension, EXTENSIONS))?;
    let packet = live.frame(options.framing(), format, call.role.caller()).await?;
    Ok((call::measures(packet.tick, packet.size), call::file(format.media_type(), packet.payload)?)
        .into_response())
}

async fn mjpeg(call: Call) -> Result<Response> {
    let (live, options) = (call.scene()?, call.query::<StreamOptions>()?);
    let seat = live.take_seat(call.role.caller())?;
    let content =
        Content::Frames(options.frame.framing(), FrameFormat::Jpeg { quality: options.frame.quality });
    let mut viewer = options.watch(&live, content, call.role.caller()).await?;
    let first = viewer.next().await?;
    let parts = Parts { live, viewer, unrepeated: None, _seat: seat };
    let later = stream::unfold(parts, |mut parts| async move { Some((parts.next().await?, parts)) });
    let chunks = stream::iter([first.clone(), first]).chain(later).flat_map(|packet| {
        let head = format!(
            "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n",
            packet.payload.len()
        );
        stream::iter(
            [head.into(), packet.payload.clone(), Bytes::from_static(b"\r\n")].map(Ok::<_, Infallible>),
        )
    });
    Ok(([("x-accel-buffering", "no")], call::file(MJPEG, Body::from_stream(chunks))?).into_response())
}

/// Chrome paints a part only when the next one starts, so the first frame is sent twice, and so is
/// the last one before the motion stops.
struct Parts {
    live: Arc<Live>,
    viewer: Viewer,
    unrepeated: Option<Arc<Packet>>,
    _seat: Seat,
}

impl Parts {
    async fn next(&mut self) -> Option<Arc<Packet>> {
        let stillness = self.viewer.interval() + Duration::from_millis(200);
        loop {
            tokio::select! {
                biased;
                _ = self.live.ended() => return None,
                // There is no way to tell of a frame that failed, and the stream tries again.
                packet = self.viewer.next() => if let Ok(packet) = packet {
                    return Some(self.unrepeated.insert(packet).clone());
                },
                () = tokio::time::sleep(stillness), if self.unrepeated.is_some() => return self.unrepeated.take(),
            }
        }
    }
}
