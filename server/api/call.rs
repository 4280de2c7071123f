//! One request, as a handler sees it, and the usual answers.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{HeaderName, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream;
use serde::Serialize;
use serde_json::Value;

use super::App;
use super::access::Role;
use super::body::{Claim, SMALL_BYTES, Upload};
use super::conditions::{self, Conditions, Current};
use super::route::{JSON, Route};
use crate::base::declare::{self, Declared, Nothing};
use crate::base::{Error, Object, Result, limits};
use crate::host::{DocumentText, Live, Sender, Status, blocking};

pub struct Call {
    pub app: Arc<App>,
    pub role: Role,
    pub parts: Parts,
    pub conditions: Conditions,
    params: Vec<(String, String)>,
    /// For its body, and what that was parsed into.
    claims: Vec<Claim>,
}

impl Call {
    pub async fn new(app: Arc<App>, route: &Route, request: Request) -> Result<Self> {
        let (mut parts, _) = request.into_parts();
        let role = app.access.admit(&parts.headers, &parts.uri, route.role)?;
        let params = RawPathParams::from_request_parts(&mut parts, &())
            .await
            .map_err(|error| Error::unreadable(error.body_text()))?;
        let params = params.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let call =
            Self { app, role, conditions: Conditions::of(&parts.headers), parts, params, claims: Vec::new() };
        if route.query.is_none() && route.path.starts_with("/v1") {
            call.query::<Nothing>()?;
        }
        if route.method != Method::GET && call.parts.headers.contains_key(header::CONTENT_RANGE) {
            return Err(
                Error::unreadable("a part cannot replace the whole; send all of it").hint("Content-Range")
            );
        }
        if route.concerns_scenes() {
            call.app.host.opened().await;
        }
        if route.method != Method::GET && !route.is_tagged && route.path.contains("{id}") {
            call.conditions.check(|| call.scene().map(|_| Current::Untagged))?;
        }
        Ok(call)
    }

    /// A parameter of the route's path.
    pub fn param(&self, name: &str) -> String {
        self.params
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.clone())
            .unwrap_or_default()
    }

    pub fn query<T: Declared>(&self) -> Result<T> {
        parse_query(self.query_text())
    }

    pub fn query_text(&self) -> &str {
        self.parts.uri.query().unwrap_or_default()
    }

    /// The scene that the path names.
    pub fn scene(&self) -> Result<Arc<Live>> {
        self.app.host.scene(&self.param("id")).inspect(|live| live.note_use())
    }

    pub fn sender(&self) -> Sender {
        Sender {
            client: self.parts.extensions.get().copied().unwrap_or_default(),
            caller: self.role.caller(),
        }
    }

    /// A body that may be a large file.
    pub async fn file(&mut self) -> Result<Bytes> {
        self.read(limits().upload, "--max-upload").await
    }

    /// A body that is JSON or a script.
    pub async fn text(&mut self) -> Result<Bytes> {
        self.read(limits().body, "--max-body").await
    }

    /// Whatever the `Content-Type` says, so that plain `curl -d` works.
    pub async fn json(&mut self) -> Result<Value> {
        let text = self.text().await?;
        let bytes = declare::parsing_bytes(&text);
        self.claims.push(Claim::new(bytes, self.role.caller(), "the parsed body")?);
        if bytes <= SMALL_BYTES {
            declare::read_json(&text)
        } else {
            blocking(move || declare::read_json(&text)).await
        }
    }

    pub async fn object(&mut self) -> Result<Object> {
        declare::object("the body", self.json().await?)
    }

    async fn read(&mut self, limit: u64, flag: &str) -> Result<Bytes> {
        let Some(upload) = self.parts.extensions.get::<Arc<Upload>>() else { return Ok(Bytes::new()) };
        let (bytes, claims) = upload.read(&self.parts.headers, self.role.caller(), limit, flag).await?;
        self.claims.extend(claims);
        Ok(bytes)
    }
}

/// Reads a query string, less `token` and `_`, which is free for defeating caches.
pub fn parse_query<T: Declared>(query: &str) -> Result<T> {
    let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
    declare::parse_pairs(pairs.filter(|(key, _)| key != "token" && key != "_"))
        .map_err(|error| error.within("the query string"))
}

pub fn has_option(query: &str, name: &str) -> bool {
    form_urlencoded::parse(query.as_bytes()).any(|(key, _)| key == name)
}

pub fn json(value: &impl Serialize) -> Result<Response> {
    file(JSON, declare::to_json(value).to_string())
}

pub fn file(media_type: &'static str, contents: impl Into<Body>) -> Result<Response> {
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, contents.into()).into_response())
}

/// A file that is in memory, with its `ETag`.
pub fn tagged_file(media_type: &'static str, contents: impl Into<Bytes>) -> Result<Response> {
    let contents = contents.into();
    Ok(conditions::tagged(&conditions::tag_of(&*contents)?, file(media_type, contents)?))
}

/// JSON text in pieces that others share, so that a slow client costs no copy of them.
pub fn json_pieces(pieces: Vec<Bytes>) -> Result<Response> {
    let length: usize = pieces.iter().map(Bytes::len).sum();
    if length as u64 <= SMALL_BYTES {
        return file(JSON, pieces.concat());
    }
    let body = Body::from_stream(stream::iter(pieces.into_iter().map(Ok::<_, Infallible>)));
    Ok(([(header::CONTENT_LENGTH, length)], file(JSON, body)?).into_response())
}

pub fn document((document, status): (Arc<DocumentText>, Status)) -> Result<Response> {
    json_pieces(document.pieces(&status, true))
}

pub fn created(location: String, answer: Response) -> Result<Response> {
    Ok((StatusCode::CREATED, [(header::LOCATION, location)], answer).into_response())
}

pub fn nothing() -> Result<Response> {
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Describes [`measures`].
pub const MEASURES: [(&str, &str); 3] = [
    ("Tarn-Tick", "The tick that it shows"),
    ("Tarn-Width", "Its pixels or cells across"),
    ("Tarn-Height", "Its pixels or cells down"),
];

/// The headers that say which tick a frame or field is of, and its size.
pub fn measures(tick: u64, [width, height]: [u32; 2]) -> [(HeaderName, String); 3] {
    [("tarn-tick", tick), ("tarn-width", width.into()), ("tarn-height", height.into())]
        .map(|(name, value)| (HeaderName::from_static(name), value.to_string()))
}
