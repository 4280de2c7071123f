//! Routes for a scene's layers, of whatever kind.

use axum::response::Response;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{self, Call};
use super::route::{Route, component};
use crate::base::{Object, Result, declare};
use crate::host::Live;
use crate::scene::LayerSpec;

pub fn routes() -> Vec<Route> {
    let layer = || component("Layer");
    vec![
        Route::new("POST S/layers", "Adds a layer on top", add)
            .takes_json(layer())
            .needs_body()
            .statuses(&[201])
            .gives_json(layer()),
        Route::new("GET L", "Reads a layer", get).gives_json(layer()),
        Route::new("PATCH L", "Changes parameters, as a JSON merge patch", patch)
            .takes::<Object>()
            .gives_json(layer()),
        Route::new("DELETE L", "Removes a layer", remove).statuses(&[204]),
        Route::new("POST L/move", "Moves a layer up or down the stack, and changes nothing else", shift)
            .takes::<MoveArgs>()
            .needs_body()
            .statuses(&[204]),
        Route::new(
            "POST L/actions/{action}",
            "Runs one of the actions that /v1/kinds lists, and answers when it is done",
            act,
        )
        .takes::<Object>()
        .gives::<Object>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct MoveArgs {
    /// How many layers it passes: upward, or downward if negative. It stops at the top or the bottom.
    by: i32,
}

async fn add(mut call: Call) -> Result<Response> {
    let (live, spec) = (call.scene()?, LayerSpec::parse(call.object().await?)?);
    let name = spec.name.clone();
    live.edit(|runner| runner.scene_mut().add_layer(spec)).await?;
    call::created(format!("/v1/scenes/{}/layers/{name}", live.id), read(&live, &name).await?)
}

async fn get(call: Call) -> Result<Response> {
    read(&*call.scene()?, &call.param("name")).await
}

async fn patch(mut call: Call) -> Result<Response> {
    let (live, name, patch) = (call.scene()?, call.param("name"), call.object().await?);
    live.edit(move |runner| runner.scene_mut().patch_layer(&name, patch)).await?;
    read(&live, &call.param("name")).await
}

async fn remove(call: Call) -> Result<Response> {
    let name = call.param("name");
    call.scene()?.edit(move |runner| runner.scene_mut().remove_layer(&name)).await?;
    call::nothing()
}

async fn shift(mut call: Call) -> Result<Response> {
    let (live, name, MoveArgs { by }) =
        (call.scene()?, call.param("name"), declare::parse(call.json().await?)?);
    live.edit(move |runner| runner.scene_mut().move_layer(&name, by)).await?;
    call::nothing()
}

async fn act(mut call: Call) -> Result<Response> {
    let (live, name, action, args) =
        (call.scene()?, call.param("name"), call.param("action"), call.object().await?);
    call::json(&live.run_and_save(move |runner| runner.scene_mut().act(&name, &action, args.into())).await?)
}

async fn read(live: &Live, name: &str) -> Result<Response> {
    call::json_pieces(vec![live.document().await.0.layer(name)?])
}
