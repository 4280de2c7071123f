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
use crate::assets::{Asset, AssetFile, AssetInfo, AssetKind, Assets};
use crate::base::{Error, Result};
use crate::formats::{font, picture};
use crate::host::blocking;

const PIECE_BYTES: usize = 128 << 10;
const MEDIA_TYPES: [&str; 9] = [
    "image/png",
    "image/jpeg",
    "image/webp",
    "image/gif",
    "image/bmp",
    "image/tiff",
    "font/ttf",
    "font/otf",
    "font/collection",
];

pub fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /v1/assets", "Lists the assets", list).gives::<Vec<Listed>>(),
        Route::new("GET /v1/assets/{asset}", "An asset's file, as it was uploaded", get)
            .tagged()
            .gives_files(&MEDIA_TYPES),
        Route::new(
            "PUT /v1/assets/{asset}",
            "Adds a picture or a font, or replaces it in every scene that uses it",
            put,
        )
        .tagged()
        .needs_body()
        .takes_files(&MEDIA_TYPES)
        .statuses(&[200, 201])
        .gives::<Stored>(),
        Route::new("DELETE /v1/assets/{asset}", "Deletes an asset that no scene uses", delete)
            .tagged()
            .statuses(&[204]),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    info: AssetInfo,
    /// True for a font, and left out for a picture.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    font: bool,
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
    let assets = call.app.host.setup.assets.clone();
    blocking(move || {
        let listed =
            |info: AssetInfo| Listed { font: assets.kind(&info.name) == Some(AssetKind::Font), info };
        call::json(&assets.list().into_iter().map(listed).collect::<Vec<_>>())
    })
    .await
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
    let media_type = font::media_type(&first).unwrap_or_else(|| picture::media_type(&first));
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
        let asset = Asset::decode(file).map_err(|error| error.within(&name))?;
        let is_new = assets.put(&name, &asset, || conditions.check(|| current(&assets, &name)))?;
        Ok((is_new, tag_of(&**asset.file())?, picture::warning(asset.file()), asset))
    });
    // The asset is held meanwhile, so that the scenes need not decode it again. A new name may
    // be that of a built-in picture, which it then replaces.
    let ((is_new, tag, warning, _asset), host) = (stored.await?, &call.app.host);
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
