//! Routes for assets.

use axum::response::Response;

use super::call::{self, Call};
use super::route::Route;
use crate::assets::{AssetInfo, Assets};
use crate::base::{Error, Result};
use crate::formats::picture;
use crate::host::blocking;
use crate::render::Picture;

const PICTURES: [&str; 6] = ["image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp", "image/tiff"];

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /v1/assets", "Lists the assets", list).gives::<Vec<AssetInfo>>(),
        Route::new("GET /v1/assets/{asset}", "An asset's file, as it was uploaded", get)
            .gives_files(&PICTURES),
        Route::new(
            "PUT /v1/assets/{asset}",
            "Adds a picture, or replaces it in every scene that uses it",
            put,
        )
        .takes_files(&PICTURES)
        .statuses(&[200, 201])
        .gives::<AssetInfo>(),
        Route::new("DELETE /v1/assets/{asset}", "Deletes an asset that no scene uses", delete)
            .statuses(&[204]),
    ]
}

async fn list(call: Call) -> Result<Response> {
    blocking(move || call::json(&call.app.host.setup.assets.list())).await
}

async fn get(call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    let file = blocking(move || assets.file(&name)?.ok_or_else(|| assets.unknown(&name, &[]))).await?;
    call::file(picture::media_type(&file), file)
}

async fn put(mut call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    Assets::check_name(&name)?;
    let file = call.file().await?;
    let info = AssetInfo { name: name.clone(), bytes: file.len() as u64 };
    let stored = blocking(move || {
        let picture = Picture::decode(file.to_vec().into()).map_err(|error| error.within(&name))?;
        Ok((assets.put(&name, &picture)?, picture))
    });
    // The picture is held meanwhile, so that the scenes need not decode it again. A new name may
    // be that of a built-in picture, which it then replaces.
    let (is_new, _picture) = stored.await?;
    call.app.host.refresh_scenes(|live| live.names_picture(&info.name)).await;
    if is_new { call::created(format!("/v1/assets/{}", info.name), &info) } else { call::json(&info) }
}

async fn delete(call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    let (users, others): (Vec<_>, Vec<_>) =
        call.app.host.scenes().into_iter().partition(|live| live.names_picture(&name));
    if !users.is_empty() && assets.contains(&name) {
        let ids = users.iter().map(|live| &*live.id).collect::<Vec<_>>().join(", ");
        return Err(Error::conflict(format!(
            "the asset `{name}` is in use; first take it out of the scenes {ids}"
        )));
    }
    for live in others {
        live.release_asset(&name)
            .await
            .map_err(|error| error.within(format_args!("the save of `{}` still needs it", live.id)))?;
    }
    blocking(move || assets.remove(&name)).await?;
    call::nothing()
}
