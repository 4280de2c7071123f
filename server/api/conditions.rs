//! `ETag`, `If-Match` and `If-None-Match` (RFC 9110).

use std::io::{self, Read};

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::base::{Error, Fault, Result};

/// What a request takes for granted about its target.
#[derive(Clone)]
pub struct Conditions {
    must_match: Vec<String>,
    must_not_match: Vec<String>,
}

/// The target as it is.
pub enum Current {
    Absent,
    Untagged,
    Tagged(String),
}

impl Conditions {
    pub fn of(headers: &HeaderMap) -> Self {
        let [must_match, must_not_match] = [header::IF_MATCH, header::IF_NONE_MATCH].map(|name| {
            let lists =
                headers.get_all(name).into_iter().map(|list| String::from_utf8_lossy(list.as_bytes()));
            lists
                .flat_map(|list| list.split(',').map(|tag| tag.trim().to_owned()).collect::<Vec<_>>())
                .collect()
        });
        Self { must_match, must_not_match }
    }

    /// Refuses a change that rests on something that is not so. `current` is asked only if need be.
    pub fn check(&self, current: impl FnOnce() -> Result<Current>) -> Result<()> {
        if self.must_match.is_empty() && self.must_not_match.is_empty() {
            return Ok(());
        }
        let current = current()?;
        self.check_match(&current)?;
        if self.is_known(&current) {
            return Err(Error::new(Fault::Outdated, "it is already there").hint("If-None-Match"));
        }
        Ok(())
    }

    /// Turns the answer to a `GET` into 304 if the client has it already.
    pub fn apply(&self, response: Response) -> Result<Response> {
        let Some(tag) = response.headers().get(header::ETAG).and_then(|tag| tag.to_str().ok()) else {
            return Ok(response);
        };
        let current = Current::Tagged(tag.into());
        self.check_match(&current)?;
        if !self.is_known(&current) {
            return Ok(response);
        }
        let mut headers = response.headers().clone();
        [header::CONTENT_TYPE, header::CONTENT_LENGTH].iter().for_each(|name| drop(headers.remove(name)));
        Ok((StatusCode::NOT_MODIFIED, headers).into_response())
    }

    fn check_match(&self, current: &Current) -> Result<()> {
        if self.must_match.is_empty() || self.must_match.iter().any(|tag| current.matches(tag)) {
            return Ok(());
        }
        Err(Error::new(Fault::Outdated, "it has changed since it was read, or is not there").hint("If-Match"))
    }

    fn is_known(&self, current: &Current) -> bool {
        self.must_not_match.iter().any(|tag| current.matches(tag.trim_start_matches("W/")))
    }
}

impl Current {
    fn matches(&self, wanted: &str) -> bool {
        match self {
            Self::Absent => false,
            Self::Untagged => wanted == "*",
            Self::Tagged(tag) => wanted == "*" || wanted == tag,
        }
    }
}

/// It depends on the contents alone, so every node gives the same.
pub fn tag_of(contents: impl Read) -> Result<String> {
    let mut summed = flate2::CrcReader::new(contents);
    let length = io::copy(&mut summed, &mut io::sink())
        .map_err(|error| Error::unavailable(format!("cannot read it: {error}")))?;
    Ok(format!("\"{:08x}-{length:x}\"", summed.crc().sum()))
}

/// Lets a client keep an answer, if it asks each time whether that is still good.
pub fn tagged(tag: &str, mut response: Response) -> Response {
    response.headers_mut().extend(HeaderValue::from_str(tag).map(|tag| (header::ETAG, tag)));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response
}
