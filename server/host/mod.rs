//! The live scenes: a thread each, pacing, fan-out to viewers, and the data folder.

mod data_folder;
mod document;
mod gallery;
mod held;
mod housekeeping;
mod input;
mod live;
pub mod metrics;
mod notices;
mod pace;
mod packet;
mod patches;
mod pressed;
mod probe;
pub mod protocol;
mod resume;
mod running;
mod saver;
mod seats;
mod served_file;
mod shared;
mod startup;
mod stream;
#[cfg(test)]
mod tests;
mod thread;
mod video;
mod window;
mod writer;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub use data_folder::DataFolder;
pub use document::DocumentText;
use futures_util::future::join_all;
pub use held::Stamped;
pub use input::{Input, Outcome, Sender};
pub use live::Live;
use live::Starting;
pub use notices::Inbox;
pub use packet::{Content, FieldFormat, Packet};
use parking_lot::Mutex;
pub use patches::PatchViewer;
pub use probe::Probe;
use seats::most_backlog_bytes;
pub use seats::{Caller, Seat};
pub use shared::{State, Status};
pub use stream::Viewer;
use thread::Arrival;
use tokio::sync::watch;
use tokio::time::timeout;
pub use video::{VideoOptions, VideoPacket, VideoViewer};

use crate::base::{Error, Result, budget, limits, names};
use crate::device;
use crate::formats::video::Encoder;
use crate::runner::{Setup, Source};

/// With less of the budget than this free, a default scene and its stream would not fit.
const READY_BYTES: u64 = 24 << 20;
/// How long a scene's thread is given to stop.
const STOP_WITHIN: Duration = Duration::from_secs(3);

/// Its changes take several steps, so their futures must run to their end: see [`to_completion`].
pub struct Host {
    pub setup: Arc<Setup>,
    /// The start of every scene id, less its `-`.
    pub node: Option<String>,
    /// While set, no new scene is taken.
    pub draining: AtomicBool,
    data: Option<Arc<DataFolder>>,
    gallery: gallery::Gallery,
    scenes: Mutex<Scenes>,
    /// Whether the saves have been read.
    is_open: watch::Sender<bool>,
    /// Held while a dormant scene is tried again.
    resuming: tokio::sync::Mutex<()>,
    /// The video encoder that was named, and what was found when one was last looked for.
    wanted_encoder: Option<String>,
    encoder: tokio::sync::Mutex<Option<(Result<Encoder>, Instant)>>,
}

/// A scene is here from before it is built until it is deleted.
type Scenes = BTreeMap<String, Arc<Live>>;

#[derive(Clone, Copy, PartialEq)]
pub enum SaveMode {
    /// If there is a data folder.
    Saved,
    NotSaved,
}

impl Host {
    pub fn new(
        setup: Arc<Setup>,
        data: Option<DataFolder>,
        node: Option<String>,
        wanted_encoder: Option<String>,
    ) -> Arc<Self> {
        let (draining, gallery, scenes, is_open, resuming, encoder) = Default::default();
        Arc::new(Self {
            setup,
            node,
            draining,
            data: data.map(Arc::new),
            gallery,
            scenes,
            is_open,
            resuming,
            wanted_encoder,
            encoder,
        })
    }

    pub fn scenes(&self) -> Vec<Arc<Live>> {
        self.scenes.lock().values().cloned().collect()
    }

    /// Whether it has a data folder.
    pub fn saves(&self) -> bool {
        self.data.is_some()
    }

    pub fn scene(&self, id: &str) -> Result<Arc<Live>> {
        let live = self.scenes.lock().get(id).cloned();
        live.ok_or_else(|| {
            Error::not_found(format!("there is no scene {}", names::quoted(id)))
                .hint("GET /v1/scenes lists them")
        })
    }

    /// `name` as an id of this node.
    pub fn id_for(&self, name: &str) -> String {
        match &self.node {
            Some(node) if !self.owns(name) => format!("{node}-{name}").chars().take(64).collect(),
            _ => name.into(),
        }
    }

    /// Refuses if a new scene would be refused. It waits for the disk.
    pub fn check_ready(&self) -> Result<()> {
        self.check_room(&self.scenes.lock(), "")?;
        self.check_not_draining()?;
        if budget::available() < READY_BYTES.min(limits().memory / 4) {
            return Err(Error::unavailable("the memory budget is nearly used up; delete a scene")
                .hint("--max-memory"));
        }
        // Anyone may ask, so the answer does not say where the folder is.
        let is_writable = self.data.iter().all(|data| data.check_writable().is_ok());
        is_writable
            .then_some(())
            .ok_or_else(|| Error::unavailable("the data folder is full or cannot be written"))?;
        device::lost().map_or(Ok(()), Err)
    }

    /// Starts a scene. It is live and, if it is to be saved, on disk before this returns.
    pub async fn create(&self, source: Source, save_mode: SaveMode) -> Result<Arc<Live>> {
        let (live, starting) = self.build(source, save_mode).await?;
        self.finish_creating(&live, starting).await.map(|()| live)
    }

    /// Deletes a scene and its save, cancels its work and ends its streams.
    pub async fn delete(&self, id: &str) -> Result<()> {
        self.discard(&self.scene(id)?).await?;
        tracing::info!(scene = id, "deleted");
        Ok(())
    }

    /// Has every scene look again at the things that it uses by name, after one was replaced.
    pub async fn refresh_scenes(&self, affected: impl Fn(&Live) -> bool) {
        let scenes = self.scenes();
        join_all(scenes.iter().filter(|live| affected(live)).map(|live| live.refresh())).await;
    }

    /// Has the scenes whose saves alone hold an asset save again, unless a scene holds it too.
    pub async fn release_asset(&self, name: &str) -> Result<()> {
        let users = self.setup.assets.users(name);
        if users.iter().all(|user| user.is_save) {
            let scenes = users.iter().filter_map(|user| self.scene(&user.scene).ok());
            for live in scenes.filter(|live| live.shared.state() != State::Failed) {
                live.save_afresh().await.map_err(|error| {
                    error.within(format_args!("the save of `{}` still needs it", live.id))
                })?;
            }
        }
        Ok(())
    }

    /// Stops and saves every scene, and gives the first failure to save. A scene that does not stop in time,
    /// as on a device that has hung, stays as it was last saved.
    pub async fn shut_down(&self) -> Result<()> {
        self.draining.store(true, Relaxed);
        let stop = async |live: &Arc<Live>| {
            let stopped = live.close(Error::unavailable("the server is stopping"));
            let Some(writer) = &live.writer else {
                timeout(STOP_WITHIN / 6, stopped).await.ok();
                return Ok(());
            };
            let stopped = timeout(STOP_WITHIN, stopped).await;
            writer.wait_for_all().await?;
            stopped.map_err(|_| {
                Error::unavailable(format!(
                    "the scene `{}` did not stop in time, and stays as it was last saved",
                    live.id
                ))
            })
        };
        join_all(self.scenes().iter().map(stop)).await.into_iter().collect()
    }

    async fn build(&self, source: Source, save_mode: SaveMode) -> Result<(Arc<Live>, Starting)> {
        let id = self.choose_id(&source)?;
        let live = {
            let mut scenes = self.scenes.lock();
            self.check_not_draining()?;
            if scenes.contains_key(&id) {
                return Err(Error::conflict(format!(
                    "there is already a scene `{id}`; choose another `id`, or delete it"
                )));
            }
            self.check_room(&scenes, &id)?;
            self.data.iter().try_for_each(|data| data.check_free(&id, scenes.keys()))?;
            self.register(&mut scenes, &id, save_mode)?
        };
        match live.load(source, Arrival::Creation).await {
            Ok(starting) => Ok((live, starting)),
            Err(error) => {
                self.discard(&live).await.ok();
                Err(error)
            }
        }
    }

    async fn finish_creating(&self, live: &Arc<Live>, starting: Starting) -> Result<()> {
        let unsaved = |error: Error| error.within("the scene was not created, as it could not be saved");
        let outcome =
            async { live.wait_for_disk(live.started(starting).await?).await.map_err(unsaved) }.await;
        match outcome {
            Ok(()) => tracing::info!(scene = live.id, "started"),
            Err(_) if self.discard(live).await.is_ok() => {}
            Err(_) => {
                live.writer.iter().for_each(|writer| writer.retire());
                self.remove(live).await;
            }
        }
        outcome
    }

    fn register(&self, scenes: &mut Scenes, id: &str, save_mode: SaveMode) -> Result<Arc<Live>> {
        let live = Live::new(&self.setup, id, self.data.as_deref().filter(|_| save_mode == SaveMode::Saved))?;
        scenes.insert(id.into(), live.clone());
        Ok(live)
    }

    async fn discard(&self, live: &Arc<Live>) -> Result<()> {
        if let Some(writer) = live.writer.clone() {
            writer.delete().await?;
        }
        self.remove(live).await;
        Ok(())
    }

    /// Ends a scene whose files are gone, and gives it a moment to free its memory.
    async fn remove(&self, live: &Arc<Live>) {
        self.scenes.lock().retain(|_, other| !Arc::ptr_eq(other, live));
        live.dormancy.lock().take();
        let stopped = live.close(Error::not_found(format!("the scene `{}` was deleted", live.id)));
        timeout(STOP_WITHIN / 2, stopped).await.ok();
    }

    fn owns(&self, id: &str) -> bool {
        self.node.as_ref().is_none_or(|node| id.strip_prefix(node).is_some_and(|rest| rest.starts_with('-')))
    }

    fn check_id(&self, id: &str) -> Result<()> {
        if self.owns(id) {
            return Ok(());
        }
        let message =
            format!("the `id` `{id}` does not start with this node's name; use `{}`", self.id_for(id));
        Err(Error::invalid(message))
    }

    fn choose_id(&self, source: &Source) -> Result<String> {
        if let Some(id) = source.id()? {
            return self.check_id(&id).map(|()| id);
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

    fn check_not_draining(&self) -> Result<()> {
        if self.draining.load(Relaxed) {
            return Err(Error::unavailable("this server is draining, and takes no new scenes"));
        }
        Ok(())
    }

    fn check_room(&self, scenes: &Scenes, for_id: &str) -> Result<()> {
        if Self::awake(scenes, for_id) < limits().scenes {
            return Ok(());
        }
        let message = format!("the server is at its limit of {} scenes; delete one", limits().scenes);
        Err(Error::unavailable(message).hint("--max-scenes"))
    }

    /// How many scenes take room, besides the one with this id.
    fn awake(scenes: &Scenes, besides: &str) -> usize {
        scenes.values().filter(|live| live.id != besides && live.shared.state() != State::Dormant).count()
    }
}

/// Waits until the graphics device is lost or has hung, and says which.
pub async fn device_lost() -> Error {
    loop {
        if let Some(error) = device::lost() {
            return error;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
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
