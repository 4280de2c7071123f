//! Routes for scenes as a whole: the document, the clock, the script and snapshots.

use std::io::Cursor;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;

use super::access::Role;
use super::call::{self, Call};
use super::conditions::{self, Current, tag_of};
use super::route::{Route, component};
use crate::base::{Error, Result, budget, declare, names, text};
use crate::host::{Input, SaveMode, blocking};
use crate::runner::{Reading, Snapshot, Source, SourceFormat};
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
        Route::new(
            "POST S/cancel",
            "Cancels a step, an erosion or other long work, keeping what it has done",
            cancel,
        )
        .gives::<Cancelled>(),
        Route::new("POST S/restart", "Starts the scene afresh, as a new `seed` does", restart)
            .gives_json(read()),
        Route::new("GET S/script", "The Lua source", script).tagged().gives_files(&[LUA]),
        Route::new("PUT S/script", "Reloads the script, live", reload)
            .tagged()
            .takes_files(&["text/plain"])
            .gives_json(read()),
        Route::new("GET S/log", "The script's latest lines", log).gives::<Vec<LogLine>>(),
        Route::new("POST S/events/{event}", "Hands the body to the script's handlers", event)
            .open_to(Role::Guest)
            .takes_json(json!({}))
            .gives::<Reply>(),
        Route::new("GET S/snapshot", "The whole scene as one zip", snapshot).gives_files(&[ZIP]),
        Route::new(
            "PUT S/snapshot",
            "Restores a snapshot in place; the id stays, and streams stay open",
            restore,
        )
        .takes_files(&[ZIP, "application/octet-stream"])
        .needs_body()
        .gives_json(read()),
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
    /// With false, the scene is never written to the data folder.
    #[serde(skip_serializing)]
    save: Option<bool>,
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

#[derive(Serialize, JsonSchema)]
struct Reply {
    /// What a handler gave to `scene.reply`, if any did.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
}

async fn list(call: Call) -> Result<Response> {
    let documents = join_all(call.app.host.scenes().iter().map(|live| live.document())).await;
    let items = documents
        .iter()
        .flat_map(|(document, status)| [Bytes::from(",")].into_iter().chain(document.pieces(status, true)));
    call::json_pieces(["[".into()].into_iter().chain(items.skip(1)).chain(["]".into()]).collect())
}

async fn create(mut call: Call) -> Result<Response> {
    let options: CreateOptions = call.query()?;
    let (body, format) = (call.file().await?, options.format);
    let mut source = blocking(move || Source::read(&body, format)).await?;
    source.document.extend(declare::to_object(&options).into_iter().filter(|(_, value)| !value.is_null()));
    let save_mode = if options.save == Some(false) { SaveMode::NotSaved } else { SaveMode::Saved };
    let live = call.app.host.create(source, save_mode).await?;
    live.note_use();
    call::created(format!("/v1/scenes/{}", live.id), call::document(live.document().await)?)
}

async fn get(call: Call) -> Result<Response> {
    call::document(call.scene()?.document().await)
}

async fn patch(mut call: Call) -> Result<Response> {
    let (live, patch) = (call.scene()?, call.object().await?);
    live.edit(|runner| runner.patch(patch)).await?;
    call::document(live.document().await)
}

async fn delete(call: Call) -> Result<Response> {
    call.app.host.delete(&call.param("id")).await?;
    call::nothing()
}

async fn step(mut call: Call) -> Result<Response> {
    let (live, StepArgs { ticks }) = (call.scene()?, declare::parse(call.json().await?)?);
    call::document(live.step(ticks).await?)
}

async fn cancel(call: Call) -> Result<Response> {
    call::json(&Cancelled { cancelled: call.scene()?.shared.cancel_work() })
}

async fn restart(call: Call) -> Result<Response> {
    let live = call.scene()?;
    live.edit(|runner| runner.restart()).await?;
    call::document(live.document().await)
}

async fn script(call: Call) -> Result<Response> {
    let source = call.scene()?.shared.document.borrow().script.source.clone();
    call::tagged_file(
        LUA,
        budget::leased(source.as_deref().unwrap_or_default().into(), "a copy of the script")?,
    )
}

async fn reload(mut call: Call) -> Result<Response> {
    let (live, source) = (call.scene()?, Source::check_script(text::decode(&call.text().await?)?.into())?);
    let (tag, conditions) = (tag_of(source.as_bytes())?, call.conditions.clone());
    live.edit(move |runner| {
        conditions.check(|| tag_of(runner.script().unwrap_or_default().as_bytes()).map(Current::Tagged))?;
        runner.load_script(source)
    })
    .await?;
    Ok(conditions::tagged(&tag, call::document(live.document().await)?))
}

async fn log(call: Call) -> Result<Response> {
    let lines = call.scene()?.shared.report.lock().log.clone();
    call::json(&lines)
}

async fn event(mut call: Call) -> Result<Response> {
    let (name, sender) = (call.param("event"), call.sender());
    call.role.check(if name == "pointer" { Role::Guest } else { Role::Owner })?;
    let live = call.scene()?;
    live.admit(&Input::Event { name: name.clone(), data: Value::Null }, sender.caller)?;
    let (_, reply) = live.apply_and_save(Input::Event { name, data: call.json().await? }, sender).await?;
    call::json(&Reply { value: Some(reply).filter(|reply| !reply.is_null()) })
}

async fn snapshot(call: Call) -> Result<Response> {
    let live = call.scene()?;
    let snapshot = live.run(|runner| runner.snapshot(&runner.scene(), true)).await?;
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

async fn restore(mut call: Call) -> Result<Response> {
    let (live, body) = (call.scene()?, call.file().await?);
    let snapshot = blocking(move || Snapshot::read(Cursor::new(body), Reading::Upload)).await?;
    call.app.host.restore(&live, snapshot).await?;
    call::document(live.document().await)
}
