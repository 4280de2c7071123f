//! Errors as `application/problem+json` (RFC 9457).

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Error, Fault, declare};
use crate::host::protocol::Refusal;

pub const MEDIA_TYPE: &str = "application/problem+json";
const RETRY_AFTER_SECONDS: u32 = 2;

/// Why a request was refused.
#[derive(Serialize, JsonSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    #[serde(flatten)]
    refusal: Refusal,
}

pub fn response(status: StatusCode, error: &Error) -> Response {
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        refusal: error.into(),
    };
    let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], declare::to_json(&problem).to_string())
        .into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::RETRY_AFTER, RETRY_AFTER_SECONDS.into());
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
            Fault::Outdated => StatusCode::PRECONDITION_FAILED,
            Fault::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Fault::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Fault::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        response(status, &self)
    }
}
