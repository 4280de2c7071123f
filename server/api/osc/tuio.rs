//! TUIO 1.1 cursors as pointers. A tracker states which cursors are alive, and where those that have moved are.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::courier::Courier;
use super::packet::Message;
use crate::base::{ClientId, limits};

/// A tracker at rest repeats itself about once a second.
const SILENCE: Duration = Duration::from_secs(3);
/// A frame that is further behind than this is not late: its tracker has started counting again.
const MOST_LATE_FRAMES: i64 = 100;
const MOST_TRACKERS: usize = 64;
/// The first two numbers of each are across and down.
const CURSOR_PROFILES: [&str; 3] = ["/tuio/2Dcur", "/tuio/25Dcur", "/tuio/3Dcur"];

/// By address, profile and the name that each gives itself.
#[derive(Default)]
pub struct Trackers(HashMap<(SocketAddr, &'static str, String), Tracker>);

struct Tracker {
    cursors: BTreeMap<i64, Cursor>,
    last_frame: Option<i64>,
    heard_at: Instant,
}

struct Cursor {
    client: ClientId,
    at: [f64; 2],
    /// The scenes in which it is down.
    scenes: Vec<String>,
}

/// What one packet says.
#[derive(Default)]
struct Frame {
    source: String,
    alive: Option<Vec<i64>>,
    places: Vec<(i64, [f64; 2])>,
    number: Option<i64>,
}

/// Also true of objects and blobs, which are passed over.
pub fn is_tuio(address: &str) -> bool {
    ["/tuio/2D", "/tuio/25D", "/tuio/3D", "/tuio/_"].iter().any(|start| address.starts_with(start))
}

impl Trackers {
    /// Takes the TUIO messages of one packet. `None` if they are bad.
    pub fn follow(&mut self, from: SocketAddr, messages: &[Message], courier: &mut Courier) -> Option<()> {
        for profile in CURSOR_PROFILES {
            let mut own = messages.iter().filter(|message| message.address == profile).peekable();
            if own.peek().is_some() {
                let mut frame = Frame::default();
                own.try_for_each(|message| frame.read(&message.arguments))?;
                let key = (from, profile, std::mem::take(&mut frame.source));
                if self.0.len() >= MOST_TRACKERS && !self.0.contains_key(&key) {
                    return None;
                }
                let new = || Tracker { cursors: BTreeMap::new(), last_frame: None, heard_at: Instant::now() };
                self.0.entry(key).or_insert_with(new).follow(frame, courier);
            }
        }
        Some(())
    }

    pub fn let_go_of_silent(&mut self, courier: &mut Courier) {
        for (_, mut tracker) in self.0.extract_if(|_, tracker| tracker.heard_at.elapsed() > SILENCE) {
            tracker.keep_only(&[], courier);
        }
    }
}

impl Frame {
    fn read(&mut self, arguments: &[Value]) -> Option<()> {
        let (command, rest) = arguments.split_first()?;
        match (command.as_str()?, rest) {
            ("source", [name, ..]) => self.source = name.as_str()?.chars().take(128).collect(),
            ("alive", ids) => self.alive = Some(ids.iter().map(Value::as_i64).collect::<Option<_>>()?),
            ("set", [id, x, y, ..]) => self.places.push((id.as_i64()?, [x.as_f64()?, y.as_f64()?])),
            // A frame that only repeats what is known has the number -1.
            ("fseq", [number, ..]) => self.number = Some(number.as_i64()?).filter(|number| *number > 0),
            _ => return None,
        }
        Some(())
    }
}

impl Tracker {
    fn follow(&mut self, frame: Frame, courier: &mut Courier) {
        self.heard_at = Instant::now();
        let behind = self.last_frame.zip(frame.number).map(|(last, number)| last - number);
        if behind.is_some_and(|frames| (1..=MOST_LATE_FRAMES).contains(&frames)) {
            return;
        }
        self.last_frame = frame.number.or(self.last_frame);
        frame.alive.as_deref().inspect(|alive| self.keep_only(alive, courier));
        let scenes = courier.tracking_scenes();
        for (id, at) in frame.places {
            let is_alive = frame.alive.as_ref().is_none_or(|alive| alive.contains(&id));
            if !is_alive || (self.cursors.len() >= limits().pointers && !self.cursors.contains_key(&id)) {
                continue;
            }
            let at = at.map(|share| share.clamp(0.0, 1.0));
            let new = || Cursor { client: ClientId::unused(), at, scenes: Vec::new() };
            let cursor = self.cursors.entry(id).or_insert_with(new);
            let has_moved = std::mem::replace(&mut cursor.at, at) != at;
            for live in &scenes {
                if cursor.scenes.contains(&live.id) {
                    has_moved.then(|| courier.pointer(live, "move", at, cursor.client));
                } else if courier.pointer(live, "down", at, cursor.client) {
                    cursor.scenes.push(live.id.clone());
                }
            }
        }
    }

    fn keep_only(&mut self, alive: &[i64], courier: &mut Courier) {
        for (_, cursor) in self.cursors.extract_if(.., |id, _| !alive.contains(id)) {
            cursor.scenes.iter().for_each(|id| courier.let_go(id, cursor.client));
        }
    }
}
