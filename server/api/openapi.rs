//! The OpenAPI document, made from the routes and the declared parameters.

use axum::http::Method;
use serde_json::{Value, json};

use super::access::Role;
use super::problem::{self, Problem};
use super::route::{Route, component};
use crate::base::{Object, declare};
use crate::host::Status;
use crate::layers::KINDS;
use crate::scene::{Document, layer_schema};

pub fn document() -> Value {
    let mut paths = json!({});
    for route in super::ROUTES.iter().filter(|route| !route.path.contains("{*")) {
        paths[&route.path][route.method.as_str().to_lowercase()] = operation(route);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Tarn", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION") },
        "paths": paths,
        "components": { "schemas": schemas(), "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}

fn operation(route: &Route) -> Value {
    let content = |media: &[(&str, Value)]| -> Object {
        media.iter().map(|(name, schema)| ((*name).into(), json!({ "schema": schema }))).collect()
    };
    let in_path = route.path.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    let in_path = in_path.map(|(name, _)| {
        let mut schema = json!({ "type": "string" });
        if name == "ext" {
            schema["enum"] = json!(route.extensions);
        }
        json!({ "name": name, "in": "path", "required": true, "schema": schema })
    });
    let in_query = route.query.and_then(|query| query["properties"].as_object()).into_iter().flatten().map(|(name, schema)| {
        let description = schema["description"].as_str().unwrap_or_default();
        json!({ "name": name, "in": "query", "description": description, "explode": false, "schema": schema })
    });
    let refusal = json!({ "description": "Refused", "content": { problem::MEDIA_TYPE: { "schema": component("Problem") } } });
    let mut responses = json!({ "4XX": refusal, "503": refusal });
    responses["503"]["headers"] = described(&[("Retry-After", "Seconds to wait before trying again")]);
    let mut headers = route.headers.clone();
    if route.is_tagged && route.method != Method::DELETE {
        headers.push(("ETag", "For `If-Match` and `If-None-Match`"));
    }
    if route.is_tagged && route.method == Method::GET {
        responses["304"] = json!({ "description": "It is as `If-None-Match` has it" });
    }
    for status in route.statuses {
        responses[status.to_string()] = json!({ "description": "Done", "headers": described(&headers), "content": content(&route.gives) });
    }
    let words = route
        .path
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty() && *word != "v1");
    let mut operation = json!({
        "operationId": words.fold(route.method.as_str().to_lowercase(), |name, word| name + "_" + word),
        "summary": route.summary,
        "tags": [route.topic],
        "parameters": in_path.chain(in_query).collect::<Vec<_>>(),
        "responses": responses,
    });
    if !route.takes.is_empty() {
        operation["requestBody"] = json!({ "required": route.needs_body, "content": content(&route.takes) });
    }
    if route.role > Role::Anyone {
        // The empty alternative is a server without --token.
        operation["security"] = json!([{ "token": [] }, {}]);
    }
    operation
}

fn described(headers: &[(&str, &str)]) -> Value {
    let header = |(name, description): &(&str, &str)| {
        (name.to_string(), json!({ "description": description, "schema": { "type": "string" } }))
    };
    Value::Object(headers.iter().map(header).collect())
}

fn schemas() -> Value {
    let kinds: Vec<_> = KINDS.iter().map(|kind| component(kind.name)).collect();
    let mut input = declare::schema::<Document>().clone();
    input["properties"]["layers"]["items"] = component("Layer");
    let mut scene = input.clone();
    scene["properties"]["status"] = declare::schema::<Status>().clone();
    scene["required"] = json!([
        "id",
        "size",
        "tick_rate",
        "seed",
        "running",
        "ttl",
        "time_scale",
        "touch",
        "retry",
        "period",
        "tuio",
        "controls",
        "layers",
        "script",
        "status"
    ]);
    let mut schemas = json!({ "SceneInput": input, "Scene": scene, "Layer": { "oneOf": kinds }, "Problem": declare::schema::<Problem>() });
    for kind in KINDS.iter() {
        schemas[kind.name] = layer_schema(kind).clone();
    }
    schemas
}
