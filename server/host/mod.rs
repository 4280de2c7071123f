//! The live scenes: a thread each, pacing, fan-out to viewers, and the data folder.

mod data_folder;
mod gallery;
mod housekeeping;
mod live;
pub mod metrics;
mod pace;
mod probe;
pub mod protocol;
mod save_files;
mod saver;
mod served_file;
mod shared;
mod startup;
mod stream;
#[cfg(test)]
mod tests;
mod thread;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use data_folder::DataFolder;
use futures_util::future::join_all;
pub use live::{Live, Seat};
use parking_lot::Mutex;
pub use probe::Probe;
pub use shared::{Notice, Status};
pub use stream::{Content, FieldFormat, Packet, Viewer};

use crate::base::{Error, Result, budget, limits, names};
use crate::device;
use crate::runner::{Setup, Source};

/// With less of the budget than this free, a default scene and its stream would not fit.
const READY_BYTES: u64 = 24 << 20;

/// Its changes take several steps, so their futures must run to their end: see [`to_completion`].
pub struct Host {
    pub setup: Arc<Setup>,
    /// The start of every scene id, less its `-`.
    pub node: Option<String>,
    /// While set, no new scene is taken.
    pub draining: AtomicBool,
    data: Option<DataFolder>,
    gallery: gallery::Gallery,
    /// `None` holds the id of a scene that is being created or deleted.
    scenes: Mutex<BTreeMap<String, Option<Arc<Live>>>>,
}

/// Where a new scene comes from, which decides how it is saved.
#[derive(Clone, Copy, PartialEq)]
pub enum SaveMode {
    New,
    /// It is in the data folder already.
    Resumed,
    NotSaved,
}

impl Host {
    pub fn new(setup: Arc<Setup>, data: Option<DataFolder>, node: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            setup,
            node,
            draining: AtomicBool::new(false),
            data,
            gallery: Default::default(),
            scenes: Mutex::default(),
        })
    }

    pub fn scenes(&self) -> Vec<Arc<Live>> {
        self.scenes.lock().values().flatten().cloned().collect()
    }

    pub fn scene(&self, id: &str) -> Result<Arc<Live>> {
        let live = self.scenes.lock().get(id).cloned().flatten();
        live.ok_or_else(|| {
            Error::not_found(format!("there is no scene {}; GET /v1/scenes lists them", names::quoted(id)))
        })
    }

    /// `name` as an id of this node.
    pub fn id_for(&self, name: &str) -> String {
        match &self.node {
            Some(node) if !self.owns(name) => format!("{node}-{name}").chars().take(64).collect(),
            _ => name.into(),
        }
    }

    /// Refuses if a new scene would be refused.
    pub fn check_ready(&self) -> Result<()> {
        self.check_room(self.scenes.lock().len())?;
        if self.draining.load(Relaxed) {
            return Err(Error::unavailable("this server is draining, and takes no new scenes"));
        }
        if budget::available() < READY_BYTES.min(limits().memory / 4) {
            return Err(Error::unavailable(
                "the memory budget is nearly used up (--max-memory); delete a scene",
            ));
        }
        device::lost().map_or(Ok(()), Err)
    }

    /// Starts a scene. It is on disk, if it is to be saved, before this returns.
    pub async fn create(&self, source: Source, save_mode: SaveMode) -> Result<Arc<Live>> {
        let id = self.choose_id(&source)?;
        if self.draining.load(Relaxed) {
            self.check_ready()?;
        }
        {
            let mut scenes = self.scenes.lock();
            if scenes.contains_key(&id) {
                return Err(Error::conflict(format!(
                    "there is already a scene `{id}`; choose another `id`, or delete it"
                )));
            }
            self.check_room(scenes.len())?;
            self.data
                .iter()
                .filter(|_| save_mode == SaveMode::New)
                .try_for_each(|data| data.check_free(&id))?;
            scenes.insert(id.clone(), None);
        }
        let saves =
            self.data.as_ref().filter(|_| save_mode != SaveMode::NotSaved).map(|data| data.saves(&id));
        let started = Live::start(&self.setup, &id, source, saves, save_mode == SaveMode::New).await;
        match &started {
            Ok(live) => self.scenes.lock().insert(id, Some(live.clone())),
            Err(_) => self.scenes.lock().remove(&id),
        };
        started
    }

    /// Deletes a scene and its save, cancels its work and ends its streams.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let live = self.scene(id)?;
        live.forget_saves().await?;
        let taken =
            self.scenes.lock().get_mut(id).and_then(|held| held.take_if(|held| Arc::ptr_eq(held, &live)));
        if taken.is_some() {
            live.end().await;
            self.scenes.lock().remove(id);
            tracing::info!(scene = id, "deleted");
        }
        Ok(())
    }

    /// Has every scene look again at the things that it uses by name, after one was replaced.
    pub async fn refresh_scenes(&self, affected: impl Fn(&Live) -> bool) {
        let scenes = self.scenes();
        let refreshes = scenes.iter().filter(|live| affected(live)).map(|live| live.refresh());
        join_all(refreshes).await;
    }

    /// Stops and saves every scene, and gives the first failure to save.
    pub async fn shut_down(&self) -> Result<()> {
        self.draining.store(true, Relaxed);
        join_all(self.scenes().iter().map(|live| live.end_and_save())).await.into_iter().collect()
    }

    fn owns(&self, id: &str) -> bool {
        self.node.as_ref().is_none_or(|node| id.strip_prefix(node).is_some_and(|rest| rest.starts_with('-')))
    }

    fn choose_id(&self, source: &Source) -> Result<String> {
        if let Some(id) = source.id()? {
            if !self.owns(&id) {
                return Err(Error::invalid(format!(
                    "the `id` `{id}` does not start with this node's name; use `{}`",
                    self.id_for(&id)
                )));
            }
            return Ok(id);
        }
        // A snapshot keeps its id, unless it is moving to another node.
        let saved = source
            .snapshot
            .as_ref()
            .and_then(|snapshot| snapshot.id())
            .filter(|id| names::is_valid(id) && self.owns(id));
        let generated =
            || self.id_for(&std::iter::repeat_with(|| fastrand::digit(36)).take(10).collect::<String>());
        Ok(saved.map_or_else(generated, str::to_owned))
    }

    fn check_room(&self, scenes: usize) -> Result<()> {
        if scenes < limits().scenes {
            return Ok(());
        }
        Err(Error::unavailable(format!(
            "the server is at its limit of {} scenes (--max-scenes); delete one",
            limits().scenes
        )))
    }
}

/// Waits until the graphics device is lost or has hung, and says which.
pub async fn device_lost() -> Error {
    loop {
        if let Some(error) = device::lost() {
            return error;
        }
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
}

/// Runs heavy or blocking work off the threads that answer requests. A panic becomes an error.
pub async fn blocking<R: Send + 'static>(work: impl FnOnce() -> Result<R> + Send + 'static) -> Result<R> {
    tokio::task::spawn_blocking(work).await.map_err(join_failure)?
}

/// Finishes `work` even if the client that asked for it goes away halfway.
pub async fn to_completion<R: Send + 'static>(
    work: impl Future<Output = Result<R>> + Send + 'static,
) -> Result<R> {
    tokio::spawn(work).await.map_err(join_failure)?
}

fn join_failure(error: tokio::task::JoinError) -> Error {
    error
        .try_into_panic()
        .map_or_else(|_| Error::unavailable("the server is stopping"), |panic| Error::from_panic(&*panic))
}
