//! The WebSocket route: the URL picks a stream, and text messages go both ways beside it.

use std::sync::Arc;

use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Role;
use super::call::Call;
use super::frames::StreamOptions;
use super::route::Route;
use super::session::{Feed, Session};
use super::wire::Handshake;
use crate::base::{Error, Result, limits, names};
use crate::formats::frame::FrameFormat;
use crate::host::{Caller, Content, FieldFormat, Live};

pub fn routes() -> Vec<Route> {
    let summary = "A WebSocket that streams frames, a field or probes, and takes commands";
    vec![
        Route::new("GET S/ws", summary, connect)
            .open_to(Role::Guest)
            .query::<SocketOptions>()
            .statuses(&[101]),
    ]
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SocketOptions {
    /// `jpeg` (the default), `png` or `rgba` for frames; `f32` (the default), `u16` or `packed` for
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
    #[serde(flatten)]
    stream: StreamOptions,
}

impl SocketOptions {
    async fn feed(self, live: &Arc<Live>, caller: Caller) -> Result<Feed> {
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
            (None, name) => {
                let (name, frame) = (name.unwrap_or("jpeg"), self.stream.frame);
                let format = FrameFormat::named(name, frame.quality)
                    .ok_or_else(|| wrong_format(name, &["jpeg", "png", "rgba", "none"]))?;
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
                Content::Field { layer, field, format }
            }
        };
        self.stream.watch(live, content, caller).await.map(Feed::Packets)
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

async fn connect(mut call: Call) -> Result<Response> {
    let (live, options) = (call.scene()?, call.query::<SocketOptions>()?);
    let (handshake, response) = Handshake::new(&mut call.parts)?;
    let (role, client, window) = (call.role, call.client(), options.window);
    let seat = live.take_seat(role.caller())?;
    // Subscribed before the handshake ends, so nothing that the client then causes is missed.
    let inbox = live.shared.notices.subscribe(role.caller());
    let feed = options.feed(&live, role.caller()).await?;
    // A message somewhat past the limit gets an error; one far past it is not worth reading to its end.
    let most_bytes = if role == Role::Owner { 4 * limits().body as usize } else { 64 << 10 };
    tokio::spawn(async move {
        if let Some((reader, writer)) = handshake.open(most_bytes).await {
            Session::new(live, role, client, writer).run(reader, &inbox, (feed, window), seat).await;
        }
    });
    Ok(response)
}
