//! One scene of a server. Its methods assert success, but for `send` and `send_json`.

use super::{Answer, Field, Picture, Server, Socket, Value, json};

pub struct Scene<'a> {
    pub server: &'a Server,
    pub id: String,
}

impl Scene<'_> {
    /// `line` is a method and a path within the scene, as in `POST /step` or just `DELETE`.
    #[track_caller]
    pub fn send(&self, line: &str, body: impl AsRef<[u8]>) -> Answer {
        let (method, path) = line.split_once(' ').unwrap_or((line, ""));
        self.server.send(&format!("{method} /v1/scenes/{}{path}", self.id), body)
    }

    #[track_caller]
    pub fn send_json(&self, line: &str, body: Value) -> Answer {
        self.send(line, body.to_string())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), "")
    }

    #[track_caller]
    pub fn document(&self) -> Value {
        self.get("").json()
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.document()["status"].take()
    }

    #[track_caller]
    pub fn layer(&self, name: &str) -> Value {
        self.get(&format!("/layers/{name}")).json()
    }

    #[track_caller]
    pub fn step(&self, ticks: u64) -> &Self {
        self.send_json("POST /step", json!({ "ticks": ticks })).ok();
        self
    }

    #[track_caller]
    pub fn set(&self, layer: &str, params: Value) -> &Self {
        self.send_json(&format!("PATCH /layers/{layer}"), params).ok();
        self
    }

    #[track_caller]
    pub fn act(&self, layer: &str, action: &str, args: Value) -> Value {
        self.send_json(&format!("POST /layers/{layer}/actions/{action}"), args).json()
    }

    #[track_caller]
    pub fn event(&self, name: &str, data: Value) -> &Self {
        self.send_json(&format!("POST /events/{name}"), data).ok();
        self
    }

    #[track_caller]
    pub fn field(&self, layer: &str, field: &str) -> Field {
        let answer = self.get(&format!("/layers/{layer}/fields/{field}.f32")).ok();
        let [columns, rows] = ["tarn-width", "tarn-height"].map(|name| answer.header(name).parse().unwrap());
        Field { columns, rows, values: bytemuck::pod_collect_to_vec(&answer.body) }
    }

    #[track_caller]
    pub fn put(&self, layer: &str, name: &str, field: &Field) -> &Self {
        let line = format!("PUT /layers/{layer}/fields/{name}.f32?size={},{}", field.columns, field.rows);
        self.send(&line, bytemuck::cast_slice(&field.values)).ok();
        self
    }

    /// The current frame, with straight alpha. `query` may be empty.
    #[track_caller]
    pub fn frame(&self, query: &str) -> Picture {
        image::load_from_memory(&self.get(&format!("/frame.png?{query}")).ok().body).unwrap().into_rgba8()
    }

    #[track_caller]
    pub fn log(&self) -> Vec<String> {
        self.get("/log")
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line["text"].as_str().unwrap().into())
            .collect()
    }

    #[track_caller]
    pub fn snapshot(&self) -> Vec<u8> {
        self.get("/snapshot").ok().body
    }

    #[track_caller]
    pub fn socket(&self, query: &str) -> Socket {
        Socket::connect(&self.server.address, &format!("/v1/scenes/{}/ws?{query}", self.id)).unwrap()
    }
}
