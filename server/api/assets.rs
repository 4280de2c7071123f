//! Routes for assets.

use std::io::{self, Read, Seek};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Serialize;

use super::call::{self, Call};
use super::conditions::{self, Current, tag_of};
use super::route::Route;
use crate::assets::{AssetFile, AssetInfo, Assets};
use crate::base::{Error, Result};
use crate::formats::picture;
use crate::host::blocking;
use crate::render::Picture;

const PIECE_BYTES: usize = 128 << 10;
const PICTURES: [&str; 6] = ["image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp", "image/tiff"];

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /v1/assets", "Lists the assets", list).gives::<Vec<AssetInfo>>(),
        Route::new("GET /v1/assets/{asset}", "An asset's file, as it was uploaded", get)
            .tagged()
            .gives_files(&PICTURES),
        Route::new(
            "PUT /v1/assets/{asset}",
            "Adds a picture, or replaces it in every scene that uses it",
            put,
        )
        .tagged()
        .needs_body()
        .takes_files(&PICTURES)
        .statuses(&[200, 201])
        .gives::<Stored>(),
        Route::new("DELETE /v1/assets/{asset}", "Deletes an asset that no scene uses", delete)
            .tagged()
            .statuses(&[204]),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Stored {
    #[serde(flatten)]
    info: AssetInfo,
    /// What the file holds that will not be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'static str>,
}

async fn list(call: Call) -> Result<Response> {
    blocking(move || call::json(&call.app.host.setup.assets.list())).await
}

/// It is read as it is sent, so a slow client holds only a piece of it.
async fn get(call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    let opened = blocking(move || {
        let mut file = assets.open_file(&name)?.ok_or_else(|| assets.unknown(&name, &[]))?;
        let tag = tag_of(&mut file)?;
        let start = file
            .stream_position()
            .and_then(|length| Ok((length, file.rewind().and_then(|()| piece(&mut file))?)));
        Ok((file, tag, start.map_err(|error| Error::unavailable(format!("cannot read the asset: {error}")))?))
    });
    let (file, tag, (length, first)) = opened.await?;
    let media_type = picture::media_type(&first);
    let rest = stream::try_unfold(file, async |mut file| {
        let (piece, file) = tokio::task::spawn_blocking(move || (piece(&mut file), file)).await?;
        piece.map(|piece| (!piece.is_empty()).then_some((piece, file)))
    });
    let body = call::file(media_type, Body::from_stream(stream::iter([Ok(first)]).chain(rest)))?;
    Ok(conditions::tagged(&tag, ([(header::CONTENT_LENGTH, length)], body).into_response()))
}

fn piece(file: &mut Box<dyn AssetFile>) -> io::Result<Vec<u8>> {
    let mut piece = Vec::with_capacity(PIECE_BYTES);
    file.take(PIECE_BYTES as u64).read_to_end(&mut piece).map(|_| piece)
}

async fn put(mut call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    Assets::check_name(&name)?;
    let (file, conditions) = (call.file().await?, call.conditions.clone());
    let info = AssetInfo { name: name.clone(), bytes: file.len() as u64 };
    let stored = blocking(move || {
        let picture = Picture::decode(file).map_err(|error| error.within(&name))?;
        let is_new = assets.put(&name, &picture, || conditions.check(|| current(&assets, &name)))?;
        Ok((is_new, tag_of(&*picture.file)?, picture::warning(&picture.file), picture))
    });
    // The picture is held meanwhile, so that the scenes need not decode it again. A new name may
    // be that of a built-in picture, which it then replaces.
    let ((is_new, tag, warning, _picture), host) = (stored.await?, &call.app.host);
    let users = host.setup.assets.users(&info.name);
    host.refresh_scenes(|live| users.iter().any(|user| user.scene == live.id && !user.is_save)).await;
    host.wake_dormant().await;
    let location = format!("/v1/assets/{}", info.name);
    let answer = conditions::tagged(&tag, call::json(&Stored { info, warning })?);
    if is_new { call::created(location, answer) } else { Ok(answer) }
}

async fn delete(call: Call) -> Result<Response> {
    let (assets, name) = (call.app.host.setup.assets.clone(), call.param("asset"));
    call.app.host.release_asset(&name).await?;
    blocking(move || assets.remove(&name, || call.conditions.check(|| current(&assets, &name)))).await?;
    call::nothing()
}

fn current(assets: &Assets, name: &str) -> Result<Current> {
    assets.open_file(name)?.map_or(Ok(Current::Absent), |file| tag_of(file).map(Current::Tagged))
}
