//! Errors as `application/problem+json` (RFC 9457).

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Error, Fault, declare};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a request was refused.
#[derive(Serialize, JsonSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// The cause, and the fix.
    detail: String,
}

pub fn response(status: StatusCode, detail: &str) -> Response {
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        detail: detail.into(),
    };
    let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], declare::to_json(&problem).to_string())
        .into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub fn of_panic(panic: Box<dyn std::any::Any + Send>) -> Response {
    Error::from_panic(&*panic).into_response()
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.fault {
            Fault::Unreadable => StatusCode::BAD_REQUEST,
            Fault::Unauthorized => StatusCode::UNAUTHORIZED,
            Fault::Forbidden => StatusCode::FORBIDDEN,
            Fault::NotFound => StatusCode::NOT_FOUND,
            Fault::Conflict => StatusCode::CONFLICT,
            Fault::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Fault::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Fault::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        response(status, &self.detail)
    }
}
