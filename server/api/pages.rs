//! The viewer and the API browser, served from inside the binary.

use std::io::{Cursor, Read};
use std::sync::OnceLock;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;

use super::access::Role;
use super::call::{self, Call};
use super::conditions;
use super::route::Route;
use crate::base::embedded::Web;
use crate::base::{Error, Result, names};
use crate::host::blocking;

/// Nothing loads from elsewhere, and text that got into a page could not run.
const POLICY: &str = "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; style-src 'self' 'unsafe-inline'; base-uri 'none'";

pub fn routes() -> Vec<Route> {
    let page = |route: Route| route.open_to(Role::Anyone).tagged().gives_files(&["text/html"]);
    let part = |route: Route| route.open_to(Role::Anyone).tagged().gives_files(&["*/*"]);
    vec![
        page(Route::new("GET /", "The studio", |_| serve("index.html".into()))),
        page(Route::new("GET /view/{id}", "The bare picture, filling the window", |_| {
            serve("view.html".into())
        })),
        page(Route::new("GET /docs", "The API browser", |_| serve("docs.html".into()))),
        part(Route::new("GET /web/{*file}", "The pages' scripts and styles", |call| {
            serve(call.param("file"))
        })),
        part(Route::new("GET /docs/{file}", "The API browser's scripts and styles", swagger_ui)),
    ]
}

async fn serve(path: String) -> Result<Response> {
    let file = Web::iter()
        .any(|known| known == path)
        .then(|| Web::get(&path))
        .flatten()
        .ok_or_else(|| missing(&path))?;
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    Ok(conditions::tagged(
        &conditions::tag_of(&*file.data)?,
        (headers, Bytes::from_owner(file.data)).into_response(),
    ))
}

async fn swagger_ui(call: Call) -> Result<Response> {
    let name = call.param("file");
    static UNPACKED: [OnceLock<Option<Vec<u8>>>; 2] = [const { OnceLock::new() }; 2];
    let (media_type, kept) = match name.as_str() {
        "swagger-ui-bundle.js" => ("text/javascript; charset=utf-8", &UNPACKED[0]),
        "swagger-ui.css" => ("text/css; charset=utf-8", &UNPACKED[1]),
        _ => return Err(missing(&name)),
    };
    let unpack = |name: &str| {
        let mut zip =
            zip::ZipArchive::new(Cursor::new(utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED)).ok()?;
        let index = (0..zip.len()).find(|&index| {
            zip.by_index_raw(index)
                .is_ok_and(|entry| entry.name_raw().ends_with(format!("/dist/{name}").as_bytes()))
        })?;
        let mut contents = Vec::new();
        zip.by_index(index).ok()?.read_to_end(&mut contents).ok().and(Some(contents))
    };
    // Each is unpacked once, since anyone may ask for it.
    let unpacking =
        blocking(move || kept.get_or_init(|| unpack(&name)).as_deref().ok_or_else(|| missing(&name)));
    call::tagged_file(media_type, unpacking.await?)
}

fn missing(name: &str) -> Error {
    Error::not_found(format!("there is no file {}", names::quoted(name)))
}
