//! One request, as a handler sees it, and the usual answers.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::StreamExt;
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::App;
use super::access::Role;
use super::listen::ClientId;
use super::route::{JSON, Route};
use crate::base::budget::Lease;
use crate::base::declare::{self, Declared, Nothing};
use crate::base::{Error, Object, Result, limits};
use crate::host::Live;

/// An upload that is slower than this, after its first `--max-request-seconds`, is given up on.
const SLOWEST_BYTES_PER_SECOND: f64 = 4096.0;

pub struct Call {
    pub app: Arc<App>,
    pub role: Role,
    pub parts: Parts,
    params: Vec<(String, String)>,
    upload: Upload,
}

/// A request's body, until it has been read to its end. The mutex only makes it `Sync`.
struct Upload(parking_lot::Mutex<Option<BodyDataStream>>);

impl Call {
    pub async fn new(app: Arc<App>, route: &Route, request: Request) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let is_empty = axum::body::HttpBody::is_end_stream(&body);
        let upload = Upload((!is_empty).then(|| body.into_data_stream()).into());
        let role = app.access.admit(&parts.headers, &parts.uri, route.role)?;
        let params = RawPathParams::from_request_parts(&mut parts, &())
            .await
            .map_err(|error| Error::unreadable(error.body_text()))?;
        let params = params.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let call = Self { app, role, parts, params, upload };
        if route.query.is_none() && route.path.starts_with("/v1") {
            call.query::<Nothing>()?;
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

    /// The query string, less `token` and `_`, which is free for defeating caches.
    pub fn query<T: Declared>(&self) -> Result<T> {
        let pairs =
            form_urlencoded::parse(self.parts.uri.query().unwrap_or_default().as_bytes()).into_owned();
        declare::parse_pairs(pairs.filter(|(key, _)| key != "token" && key != "_"))
            .map_err(|error| error.within("the query string"))
    }

    /// The scene that the path names.
    pub fn scene(&self) -> Result<Arc<Live>> {
        self.app.host.scene(&self.param("id")).inspect(|live| live.touch())
    }

    pub fn client(&self) -> ClientId {
        self.parts.extensions.get().copied().unwrap_or_default()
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
        declare::read_json(&self.text().await?)
    }

    pub async fn object(&mut self) -> Result<Object> {
        declare::object("the body", self.json().await?)
    }

    async fn read(&mut self, limit: u64, flag: &str) -> Result<Bytes> {
        let check = |bytes: u64| match bytes {
            bytes if bytes <= limit => Ok(bytes),
            _ => Err(Error::too_large(format!(
                "the body is larger than the limit of {} ({flag})",
                ByteSize(limit)
            ))),
        };
        let announced = self
            .parts
            .headers
            .get(header::CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse().ok());
        let (mut lease, mut bytes) = (Lease::default(), Vec::new());
        lease.resize(check(announced.unwrap_or(0))?, "the upload")?;
        bytes.reserve_exact(lease.bytes() as usize);
        let (started, patience) = (Instant::now(), Duration::from_secs_f64(limits().request_seconds));
        while let Some(body) = self.upload.0.get_mut() {
            let deadline = (started + Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_BYTES_PER_SECOND))
                .min(Instant::now())
                + patience;
            let chunk = timeout_at(deadline, body.next()).await;
            let Ok(Some(Ok(chunk))) = chunk else {
                self.upload.0.get_mut().take();
                match chunk {
                    Ok(None) => break,
                    Ok(_) => return Err(Error::unreadable("the body is cut off")),
                    Err(_) => {
                        return Err(Error::unreadable(
                            "the body did not arrive in time (--max-request-seconds)",
                        ));
                    }
                }
            };
            lease.resize(check((bytes.len() + chunk.len()) as u64)?.max(lease.bytes()), "the upload")?;
            bytes.extend_from_slice(&chunk);
        }
        Ok(lease.hold(bytes))
    }
}

impl Drop for Upload {
    /// Closing a connection with data unread resets it, and the client may then never see why it
    /// was refused. So what it is still sending is read and dropped, for a short while.
    fn drop(&mut self) {
        if let Some(mut body) = self.0.get_mut().take() {
            tokio::spawn(timeout(Duration::from_secs(2), async move {
                while let Some(Ok(_)) = body.next().await {}
            }));
        }
    }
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

pub fn created(location: String, value: &impl Serialize) -> Result<Response> {
    Ok((StatusCode::CREATED, [(header::LOCATION, location)], json(value)?).into_response())
}

pub fn nothing() -> Result<Response> {
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// The headers that say which tick a frame or field is of, and its size.
pub fn measures(tick: u64, [width, height]: [u32; 2]) -> [(HeaderName, String); 3] {
    [("tarn-tick", tick), ("tarn-width", width.into()), ("tarn-height", height.into())]
        .map(|(name, value)| (HeaderName::from_static(name), value.to_string()))
}
