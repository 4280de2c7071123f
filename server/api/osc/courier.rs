//! Takes sensors' events to scenes. Each scene gets one at a time, and those that it cannot keep up with are dropped.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::base::{ClientId, footprint};
use crate::host::{Caller, Host, Input, Live, Sender, metrics};

/// What may wait for one scene: as many small events.
const WAITING_KILOBYTES: usize = 1024;

pub struct Courier {
    host: Arc<Host>,
    runtime: Handle,
    queues: HashMap<String, Queue>,
}

struct Queue {
    live: Weak<Live>,
    inputs: mpsc::Sender<(Input, ClientId, Option<OwnedSemaphorePermit>)>,
    room: Arc<Semaphore>,
}

impl Courier {
    pub fn new(host: Arc<Host>, runtime: Handle) -> Self {
        Self { host, runtime, queues: HashMap::new() }
    }

    /// `None` if there is no such scene.
    pub fn event(&mut self, id: &str, name: &str, arguments: Vec<Value>, client: ClientId) -> Option<()> {
        let live = self.host.scene(id).ok().filter(|_| !name.is_empty())?;
        self.offer(&live, name, arguments.into(), client);
        Some(())
    }

    /// The scenes that take TUIO cursors.
    pub fn tracking_scenes(&self) -> Vec<Arc<Live>> {
        self.host.scenes().into_iter().filter(|live| live.shared.document.borrow().settings.tuio).collect()
    }

    /// `at` runs from 0 to 1 over the scene. Says whether the scene will get it.
    pub fn pointer(&mut self, live: &Arc<Live>, phase: &str, at: [f64; 2], client: ClientId) -> bool {
        let [width, height] = live.shared.document.borrow().settings.size.map(f64::from);
        self.offer(
            live,
            "pointer",
            json!({ "x": at[0] * width, "y": at[1] * height, "phase": phase }),
            client,
        )
    }

    /// This is never dropped. There is at most one for each pointer that went down.
    pub fn let_go(&mut self, id: &str, client: ClientId) {
        if let Some(queue) = self.queues.get(id) {
            queue.inputs.try_send((Input::Leave, client, None)).ok();
        }
    }

    pub fn forget_deleted_scenes(&mut self) {
        self.queues.retain(|_, queue| queue.live.strong_count() > 0);
    }

    fn offer(&mut self, live: &Arc<Live>, name: &str, data: Value, client: ClientId) -> bool {
        if self.queues.get(&live.id).is_none_or(|queue| queue.live.as_ptr() != Arc::as_ptr(live)) {
            self.queues.insert(live.id.clone(), Queue::start(live, &self.runtime));
        }
        let queue = &self.queues[&live.id];
        let kilobytes =
            (name.len() as u64 + footprint::of_tree(&data)).div_ceil(1024).min(WAITING_KILOBYTES as u64);
        let Ok(room) = queue.room.clone().try_acquire_many_owned(kilobytes as u32) else {
            metrics::get().osc_dropped.inc();
            return false;
        };
        metrics::get().osc_messages.inc();
        queue.inputs.try_send((Input::Event { name: name.into(), data }, client, Some(room))).is_ok()
    }
}

impl Queue {
    fn start(live: &Arc<Live>, runtime: &Handle) -> Self {
        // `room` is what bounds it.
        let (inputs, mut waiting) = mpsc::channel(Semaphore::MAX_PERMITS);
        let queue =
            Self { live: Arc::downgrade(live), inputs, room: Semaphore::new(WAITING_KILOBYTES).into() };
        let live = queue.live.clone();
        runtime.spawn(async move {
            while let Some(((input, client, _room), live)) = waiting.recv().await.zip(live.upgrade()) {
                live.note_use();
                // A handler's failure is in the scene's log, and there is nobody to answer.
                live.apply(input, Sender { client, caller: Caller::Owner }).await.ok();
            }
        });
        queue
    }
}
