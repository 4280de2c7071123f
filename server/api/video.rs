//! The route for H.264 in MP4, and how a viewer's packets are wrapped there and on a socket.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Role;
use super::call::{self, Call};
use super::frames::StreamOptions;
use super::route::Route;
use crate::base::{Error, Result};
use crate::formats::video::Mp4;
use crate::host::{Caller, Host, Live, VideoOptions, VideoPacket, VideoViewer};

/// A gap between frames that is longer than this is a stall, which a player should not sit through again.
const LONGEST_GAP_SECONDS: f64 = 0.5;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET S/stream.mp4", "Endless H.264 in fragmented MP4, for players", mp4)
            .open_to(Role::Guest)
            .query::<VideoQuery>()
            .gives_files(&["video/mp4"]),
    ]
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VideoQuery {
    #[serde(flatten)]
    pub stream: StreamOptions,
    /// Of H.264, in kbit/s; by default 8,000 at 1080p30, and in proportion.
    #[schemars(range(min = 10, max = 500_000))]
    pub bitrate: Option<u32>,
}

/// What is around the H.264.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    /// A socket's header, and Annex B.
    Message,
    /// A socket's header, and MP4 for Media Source. Each frame lasts as long, so that no delay builds up.
    Mp4Message,
    /// MP4 alone, which keeps to real time and goes on while nothing moves.
    Mp4File,
}

pub struct VideoFeed {
    viewer: VideoViewer,
    wrapping: Wrapping,
    fps: f64,
    mp4: Mp4,
    /// The last packet's time, and by how many frames the file's clock was then behind.
    last: Option<(Instant, f64)>,
}

impl VideoFeed {
    pub async fn open(
        host: &Host,
        live: &Arc<Live>,
        caller: Caller,
        query: VideoQuery,
        wrapping: Wrapping,
    ) -> Result<Self> {
        let (framing, fps) = (query.stream.frame.framing(), query.stream.checked_fps()?);
        let options =
            VideoOptions { framing, fps, kilobits: query.bitrate, is_steady: wrapping == Wrapping::Mp4File };
        let viewer = host.watch_video(live, options, caller).await?;
        Ok(Self { viewer, wrapping, fps, mp4: Mp4::new(fps), last: None })
    }

    /// The next frame's bytes, in pieces.
    pub async fn next(&mut self) -> Result<Vec<Bytes>> {
        let packet = self.viewer.next().await?;
        let (header, is_first) = (packet.header.clone(), self.last.is_none());
        let (starts_file, frames) = match self.wrapping {
            Wrapping::Message => return Ok(vec![header, packet.annex_b.clone()]),
            Wrapping::Mp4Message => (packet.frame.is_key, 1),
            Wrapping::Mp4File => (is_first, self.frames_since_last(&packet)),
        };
        let mut pieces = Vec::from_iter((self.wrapping == Wrapping::Mp4Message).then_some(header));
        pieces.extend(starts_file.then(|| Mp4::header(&packet.frame, packet.size).into()));
        pieces.extend([self.mp4.fragment_head(&packet.frame, frames).into(), packet.frame.units.clone()]);
        Ok(pieces)
    }

    /// A frame's length is not known when it is sent, so it gets that of the one before. Whole frames keep the rate plain.
    fn frames_since_last(&mut self, packet: &VideoPacket) -> u32 {
        let (then, behind) = self.last.unwrap_or((packet.made, 1.0));
        let gap = (packet.made - then).as_secs_f64().min(LONGEST_GAP_SECONDS.max(1.0 / self.fps));
        let owed = behind + gap * self.fps;
        let frames = owed.floor().max(1.0);
        self.last = Some((packet.made, (owed - frames).max(-self.fps)));
        frames as u32
    }
}

async fn mp4(call: Call) -> Result<Response> {
    let (live, query) = (call.scene()?, call.query::<VideoQuery>()?);
    if call::has_option(call.query_text(), "quality") {
        return Err(Error::invalid("`quality` is for JPEG; give `bitrate` for video"));
    }
    let seat = live.take_seat(call.role.caller())?;
    let mut feed =
        VideoFeed::open(&call.app.host, &live, call.role.caller(), query, Wrapping::Mp4File).await?;
    let first = tokio::select! { first = feed.next() => first?, reason = live.ended() => return Err(reason) };
    let later = stream::unfold((feed, live, seat), async |(mut feed, live, seat)| {
        loop {
            // There is no way to tell of a frame that failed, and the stream tries again.
            let pieces = tokio::select! { pieces = feed.next() => pieces, _ = live.ended() => return None };
            if let Ok(pieces) = pieces {
                return Some((pieces, (feed, live, seat)));
            }
        }
    });
    let chunks = stream::iter([first]).chain(later).flat_map(stream::iter).map(Ok::<_, Infallible>);
    Ok(([("x-accel-buffering", "no")], call::file("video/mp4", Body::from_stream(chunks))?).into_response())
}
