//! How a route is declared: its handler together with all that the OpenAPI document says of it.

use axum::http::Method;
use axum::response::Response;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::access::Role;
use super::call::Call;
use crate::base::{Result, declare};

type Handler = Box<dyn Fn(Call) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

pub struct Route {
    pub method: Method,
    pub path: String,
    pub summary: &'static str,
    pub topic: &'static str,
    /// The least that a caller must be.
    pub role: Role,
    /// The schema of its query string; without one, it takes none.
    pub query: Option<&'static Value>,
    /// What `{ext}` in its path may be.
    pub extensions: Vec<&'static str>,
    /// Media types and their schemas.
    pub takes: Vec<(&'static str, Value)>,
    pub gives: Vec<(&'static str, Value)>,
    /// The statuses of its successes.
    pub statuses: &'static [u16],
    /// The headers that they carry, with what each says.
    pub headers: Vec<(&'static str, &'static str)>,
    /// Whether its target has an `ETag`. The handler of a change then checks the request's conditions.
    pub is_tagged: bool,
    /// Whether an empty body is refused.
    pub needs_body: bool,
    pub handler: Handler,
}

pub const JSON: &str = "application/json";

impl Route {
    /// `line` is a method and a path, in which `S` stands for a scene's and `L` for a layer's.
    pub fn new<F>(line: &str, summary: &'static str, handler: fn(Call) -> F) -> Self
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let (method, path) = line.split_once(' ').expect("a route is a method and a path");
        let path = path.strip_prefix('L').map_or(path.into(), |rest| format!("S/layers/{{name}}{rest}"));
        Self {
            method: method.parse().expect("a route starts with a method"),
            path: path.strip_prefix('S').map_or(path.clone(), |rest| format!("/v1/scenes/{{id}}{rest}")),
            summary,
            topic: "",
            role: Role::Owner,
            query: None,
            extensions: Vec::new(),
            takes: Vec::new(),
            gives: Vec::new(),
            statuses: &[200],
            headers: Vec::new(),
            is_tagged: false,
            needs_body: false,
            handler: Box::new(move |call| Box::pin(handler(call))),
        }
    }

    /// The path for the router, which takes one parameter a segment.
    pub fn pattern(&self) -> String {
        self.path.replace("{field}.{ext}", "{field}")
    }

    /// Whether its answer depends on which scenes there are, or on which assets they hold.
    pub fn concerns_scenes(&self) -> bool {
        ["/v1/scenes", "/readyz", "/metrics"].iter().any(|start| self.path.starts_with(start))
            || (self.path.starts_with("/v1/assets") && self.method != Method::GET)
    }

    pub fn tagged(self) -> Self {
        Self { is_tagged: true, ..self }
    }

    pub fn needs_body(self) -> Self {
        Self { needs_body: true, ..self }
    }

    pub fn headers(mut self, headers: &[(&'static str, &'static str)]) -> Self {
        self.headers.extend(headers);
        self
    }

    pub fn open_to(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn query<T: JsonSchema + 'static>(self) -> Self {
        Self { query: Some(declare::schema::<T>()), ..self }
    }

    pub fn extensions(self, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        Self { extensions: extensions.into_iter().collect(), ..self }
    }

    pub fn statuses(self, statuses: &'static [u16]) -> Self {
        Self { statuses, ..self }
    }

    pub fn takes<T: JsonSchema + 'static>(self) -> Self {
        self.takes_json(declare::schema::<T>().clone())
    }

    pub fn takes_json(mut self, schema: Value) -> Self {
        self.takes.push((JSON, schema));
        self
    }

    pub fn takes_files(mut self, media_types: &[&'static str]) -> Self {
        self.takes.extend(
            media_types
                .iter()
                .map(|media_type| (*media_type, json!({ "type": "string", "format": "binary" }))),
        );
        self
    }

    pub fn gives<T: JsonSchema + 'static>(self) -> Self {
        self.gives_json(declare::schema::<T>().clone())
    }

    pub fn gives_json(mut self, schema: Value) -> Self {
        self.gives.push((JSON, schema));
        self
    }

    pub fn gives_files(mut self, media_types: &[&'static str]) -> Self {
        self.gives.extend(media_types.iter().map(|media_type| (*media_type, json!({}))));
        self
    }
}

/// A reference to one of the OpenAPI document's shared schemas.
pub fn component(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}
