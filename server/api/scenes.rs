//! Routes for scenes as a whole: the document, the clock, the script and snapshots.

use std::io::Cursor;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use smart_default::SmartDefault;

use super::access::Role;
use super::call::{self, Call};
use super::messages;
use super::route::{Route, component};
use crate::base::{Error, Limits, Object, Result, budget, declare, limits, names, text};
use crate::host::{SaveMode, blocking};
use crate::runner::{Source, SourceFormat};
use crate::script::LogLine;

const LUA: &str = "text/plain; charset=utf-8";
const ZIP: &str = "application/zip";

pub fn routes() -> Vec<Route> {
    let (given, read) = (|| component("SceneInput"), || component("Scene"));
    vec![
        Route::new("GET /v1/scenes", "Lists the scenes", list)
            .gives_json(json!({ "type": "array", "items": read() })),
        Route::new(
            "POST /v1/scenes",
            "Creates a scene from a document, a Lua script, a mesh file or a snapshot",
            create,
        )
        .query::<CreateOptions>()
        .takes_json(given())
        .takes_files(&["text/plain", ZIP])
        .statuses(&[201])
        .gives_json(read()),
        Route::new("GET S", "Reads a scene", get).gives_json(read()),
        Route::new("PATCH S", "Changes top-level keys, as a JSON merge patch", patch)
            .takes_json(given())
            .gives_json(read()),
        Route::new("DELETE S", "Deletes a scene, cancels its work and ends its streams", delete)
            .statuses(&[204]),
        Route::new("POST S/step", "Runs exactly so many ticks, at full speed", step)
            .takes::<StepArgs>()
            .gives_json(read()),
        Route::new("POST S/cancel", "Cancels the running step or erosion, keeping what it has done", cancel)
            .gives::<Cancelled>(),
        Route::new("GET S/script", "The Lua source", script).gives_files(&[LUA]),
        Route::new("PUT S/script", "Reloads the script, live", reload)
            .takes_files(&["text/plain"])
            .gives_json(read()),
        Route::new("GET S/log", "The script's latest lines", log).gives::<Vec<LogLine>>(),
        Route::new("POST S/events/{event}", "Hands the body to the script's handlers", event)
            .open_to(Role::Guest)
            .takes_json(json!({}))
            .gives::<Object>(),
        Route::new("GET S/snapshot", "The whole scene as one zip", snapshot).gives_files(&[ZIP]),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct CreateOptions {
    /// What the body is; by default its content decides.
    #[serde(skip_serializing)]
    format: Option<SourceFormat>,
    /// Overrides the body's.
    #[schemars(regex(pattern = names::PATTERN))]
    id: Option<String>,
    /// Overrides the body's.
    seed: Option<u64>,
    /// Overrides the body's.
    running: Option<bool>,
}

#[derive(SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct StepArgs {
    #[default = 1]
    ticks: u64,
}

#[derive(Serialize, JsonSchema)]
struct Cancelled {
    /// Whether there was anything to cancel.
    cancelled: bool,
}

async fn list(call: Call) -> Result<Response> {
    call::json(&join_all(call.app.host.scenes().iter().map(|live| live.document())).await)
}

async fn create(mut call: Call) -> Result<Response> {
    let options: CreateOptions = call.query()?;
    let (body, format) = (call.file().await?, options.format);
    let mut source = blocking(move || Source::read(&body, format)).await?;
    source.document.extend(declare::to_object(&options).into_iter().filter(|(_, value)| !value.is_null()));
    let live = call.app.host.create(source, SaveMode::New).await?;
    live.touch();
    call::created(format!("/v1/scenes/{}", live.id), &live.document().await)
}

async fn get(call: Call) -> Result<Response> {
    call::json(&call.scene()?.document().await)
}

async fn patch(mut call: Call) -> Result<Response> {
    let (live, patch) = (call.scene()?, call.object().await?);
    live.edit(|runner| runner.patch(patch)).await?;
    call::json(&live.document().await)
}

async fn delete(call: Call) -> Result<Response> {
    call.app.host.delete(&call.param("id")).await?;
    call::nothing()
}

async fn step(mut call: Call) -> Result<Response> {
    let (live, StepArgs { ticks }) = (call.scene()?, declare::parse(call.json().await?)?);
    Limits::check("`ticks`", ticks, limits().ticks, "--max-ticks")?;
    call::json(&live.step(ticks).await?)
}

async fn cancel(call: Call) -> Result<Response> {
    call::json(&Cancelled { cancelled: call.scene()?.cancel() })
}

async fn script(call: Call) -> Result<Response> {
    let document = call.scene()?.shared.document.borrow().clone();
    call::file(LUA, document["script"].as_str().unwrap_or_default().to_owned())
}

async fn reload(mut call: Call) -> Result<Response> {
    let (live, source) = (call.scene()?, Source::check_script(text::decode(&call.text().await?)?.into())?);
    live.edit(|runner| runner.load_script(source)).await?;
    call::json(&live.document().await)
}

async fn log(call: Call) -> Result<Response> {
    let lines = call.scene()?.shared.report.lock().log.clone();
    call::json(&lines)
}

async fn event(mut call: Call) -> Result<Response> {
    let name = call.param("event");
    call.role.check(messages::role_for_event(&name))?;
    let (live, mut data) = (call.scene()?, call.json().await?);
    messages::sign_event(&name, &mut data, call.client());
    live.change(move |runner| runner.event(&name, &data)).await?;
    call::json(&Object::new())
}

async fn snapshot(call: Call) -> Result<Response> {
    let live = call.scene()?;
    let snapshot = live.run(|runner| runner.snapshot(true)).await?;
    let zip = blocking(move || {
        let lease = budget::reserve(snapshot.bytes(), "the snapshot")?;
        let mut zip = Cursor::new(Vec::with_capacity(snapshot.bytes() as usize + (64 << 10)));
        snapshot
            .write(&mut zip)
            .map_err(|error| Error::unavailable(format!("cannot make the snapshot: {error}")))?;
        Ok(lease.hold(zip.into_inner()))
    });
    let name = [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}.zip\"", live.id))];
    Ok((name, call::file(ZIP, zip.await?)?).into_response())
}
