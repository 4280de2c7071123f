//! Routes about the server itself, and what it has to offer.

use std::sync::atomic::Ordering::Relaxed;

use axum::http::Method;
use axum::response::Response;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::Role;
use super::call::{self, Call};
use super::route::Route;
use crate::base::{Limits, Object, Result, limits};
use crate::device;
use crate::formats::font;
use crate::host::blocking;
use crate::host::metrics;
use crate::layers::{KINDS, KindInfo};
use crate::script::{EffectInfo, Preset};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /healthz", "Succeeds while the server is alive", health)
            .open_to(Role::Anyone)
            .gives_files(&["text/plain"]),
        Route::new("GET /readyz", "Succeeds if a new scene would be taken", readiness)
            .open_to(Role::Anyone)
            .gives_files(&["text/plain"]),
        Route::new("GET /metrics", "Prometheus figures", figures).gives_files(&[OPEN_METRICS]),
        Route::new("GET /v1/info", "The version, backend, adapter and limits", info).gives::<Info>(),
        Route::new("PUT /v1/drain", "Stops taking new scenes; those running carry on", drain)
            .statuses(&[204]),
        Route::new("DELETE /v1/drain", "Takes new scenes again", drain).statuses(&[204]),
        Route::new("GET /v1/openapi.json", "This document", openapi).gives::<Object>(),
        Route::new("GET /v1/font-license", "The terms of the built-in font", font_license)
            .gives_files(&["text/plain"]),
        Route::new("GET /v1/kinds", "The kinds of layer, with their parameters, actions and fields", kinds)
            .gives::<Vec<KindInfo>>(),
        Route::new("GET /v1/effects", "The effects that a mesh can use", effects).gives::<Vec<EffectInfo>>(),
        Route::new("GET /v1/presets", "The presets", presets).gives::<Vec<Preset>>(),
        Route::new("GET /v1/presets/{preset}/picture.jpg", "A small picture of a preset", preset_picture)
            .tagged()
            .gives_files(&["image/jpeg"]),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Info {
    version: &'static str,
    /// Where solvers run: `cpu` or `gpu`.
    backend: &'static str,
    /// What frames are drawn on; null if there is nothing.
    adapter: Option<String>,
    /// The H.264 encoder of ffmpeg that is used; null if there is none.
    video: Option<String>,
    /// The UDP address that it takes OSC and TUIO on; null if there is none.
    osc: Option<String>,
    node: Option<String>,
    /// Whether scenes are saved; false with `--in-memory`.
    saves: bool,
    /// For making watch-only links.
    view_token: Option<String>,
    limits: Limits,
}

async fn health(_: Call) -> Result<Response> {
    match device::lost() {
        Some(error) => Err(error),
        None => call::file("text/plain", "alive\n"),
    }
}

async fn readiness(call: Call) -> Result<Response> {
    blocking(move || call.app.host.check_ready()).await?;
    call::file("text/plain", "ready\n")
}

async fn figures(call: Call) -> Result<Response> {
    blocking(move || call::file(OPEN_METRICS, metrics::render(&call.app.host))).await
}

async fn info(call: Call) -> Result<Response> {
    call::json(&Info {
        version: env!("CARGO_PKG_VERSION"),
        backend: call.app.host.setup.backend.name(),
        adapter: device::gpu().ok().map(device::Gpu::description),
        video: call.app.host.video_encoder().await.ok().map(|encoder| encoder.name),
        osc: call.app.osc.map(|address| address.to_string()),
        node: call.app.host.node.clone(),
        saves: call.app.host.saves(),
        view_token: call.app.access.view_token.clone(),
        limits: limits().clone(),
    })
}

async fn drain(call: Call) -> Result<Response> {
    call.app.host.draining.store(call.parts.method == Method::PUT, Relaxed);
    call::nothing()
}

async fn openapi(_: Call) -> Result<Response> {
    call::json(&super::openapi::document())
}

async fn font_license(_: Call) -> Result<Response> {
    call::file("text/plain; charset=utf-8", font::built_in_license())
}

async fn kinds(_: Call) -> Result<Response> {
    call::json(&*KINDS)
}

async fn effects(call: Call) -> Result<Response> {
    let library = call.app.host.setup.library.clone();
    call::json(&blocking(move || Ok(library.effects())).await?)
}

async fn presets(call: Call) -> Result<Response> {
    call::json(&call.app.host.setup.library.presets())
}

async fn preset_picture(call: Call) -> Result<Response> {
    call::tagged_file("image/jpeg", call.app.host.preset_picture(&call.param("preset")).await?)
}
