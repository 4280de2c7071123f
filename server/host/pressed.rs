//! The pointers and keys that each client holds down.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::base::{ClientId, Object, limits};

/// Clients over HTTP never say that they have left. Beyond the viewers, so many of the latest are remembered.
const REMEMBERED: usize = 4096;
const LONGEST_NAME: usize = 64;

#[derive(Default)]
pub struct Pressed {
    clients: HashMap<ClientId, Client>,
    events: u64,
}

#[derive(Default)]
struct Client {
    /// Each one's `finger`, which may be null, and where it last was.
    pointers: Vec<(Value, Value)>,
    keys: Vec<String>,
    last_event: u64,
}

impl Pressed {
    /// Follows an event. A pointer's gains its `client`, and `from` while it is down.
    pub fn note(&mut self, name: &str, data: &mut Value, id: ClientId) {
        let ("pointer" | "key", Value::Object(data)) = (name, data) else { return };
        self.events += 1;
        let client = self.clients.entry(id).or_default();
        client.last_event = self.events;
        if name == "pointer" {
            data.insert("client".into(), json!(id));
            client.note_pointer(data);
        } else {
            client.note_key(data);
        }
        if client.count() == 0 {
            self.clients.remove(&id);
        } else if self.clients.len() > limits().viewers.saturating_add(REMEMBERED) {
            let oldest = self.clients.values().map(|client| client.last_event).min();
            self.clients.retain(|_, client| Some(client.last_event) != oldest);
        }
    }

    /// The events that let go of all that a client holds.
    pub fn releases(&self, id: ClientId) -> Vec<(&'static str, Value)> {
        let Some(client) = self.clients.get(&id) else { return Vec::new() };
        let pointers = client.pointers.iter().map(|(finger, at)| {
            ("pointer", json!({ "x": at["x"], "y": at["y"], "phase": "up", "finger": finger }))
        });
        pointers.chain(client.keys.iter().map(|key| ("key", json!({ "key": key, "down": false })))).collect()
    }
}

impl Client {
    fn count(&self) -> usize {
        self.pointers.len() + self.keys.len()
    }

    fn note_pointer(&mut self, data: &mut Object) {
        let is_short =
            |finger: &&Value| finger.as_str().map_or(finger.is_number(), |name| name.len() <= LONGEST_NAME);
        let finger = data.get("finger").filter(is_short).cloned().unwrap_or_default();
        let index = self.pointers.iter().position(|(known, _)| *known == finger);
        let last = index.map(|index| self.pointers.remove(index).1);
        let [x, y] = ["x", "y"].map(|key| data.get(key).filter(|along| along.is_number()));
        let here = x.zip(y).map(|(x, y)| json!({ "x": x, "y": y })).or(last.clone());
        let (is_down, from) = match data.get("phase").and_then(Value::as_str) {
            Some("down") => (true, None),
            Some("up") => (false, last),
            _ => (last.is_some(), last),
        };
        if let Some(here) = here.filter(|_| is_down && self.count() < limits().pointers) {
            self.pointers.push((finger, here));
        }
        if let Some(from) = from.filter(|_| data.get("from").is_none_or(Value::is_null)) {
            data.insert("from".into(), from);
        }
    }

    fn note_key(&mut self, data: &Object) {
        let Some(key) = data.get("key").and_then(Value::as_str) else { return };
        self.keys.retain(|known| known != key);
        let is_down = data.get("down").is_some_and(|down| *down == true);
        if is_down && key.len() <= LONGEST_NAME && self.count() < limits().pointers {
            self.keys.push(key.into());
        }
    }
}
