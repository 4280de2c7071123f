//! The handle through which other threads use a running scene.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::save_files::SaveFiles;
use super::saver::Saver;
use super::shared::Shared;
use super::stream::{Content, Stream};
use super::thread::{Glance, Job, SceneThread, Start};
use super::{Probe, blocking, device_lost};
use crate::base::{Error, Object, Result, limits};
use crate::render::Painter;
use crate::runner::{Runner, Setup, Source};
use crate::scene::Scene;

const QUEUE_LENGTH: usize = 256;
/// How long a reader waits for a busy scene's fresh figures before taking the last ones.
const PATIENCE: Duration = Duration::from_millis(250);
/// Room for Luau's deepest recursion through C, and for compiling shaders.
const STACK_BYTES: usize = 8 << 20;

static VIEWERS: AtomicUsize = AtomicUsize::new(0);

pub struct Live {
    pub id: String,
    pub shared: Arc<Shared>,
    pub(super) streams: Mutex<HashMap<(Content, Duration), Weak<Stream>>>,
    /// Draws single frames, and is kept for a while after the last one.
    pub(super) painter: tokio::sync::Mutex<Option<(Painter, Instant)>>,
    saves: Option<Arc<SaveFiles>>,
    jobs: mpsc::Sender<Job>,
    glances: mpsc::Sender<Glance>,
    thread: std::thread::Thread,
}

/// One viewer's place in the counts, for as long as it is held.
pub struct Seat(Arc<Shared>);

impl Live {
    /// With `is_new`, it is saved before this returns.
    pub(super) async fn start(
        setup: &Arc<Setup>,
        id: &str,
        source: Source,
        saves: Option<Arc<SaveFiles>>,
        is_new: bool,
    ) -> Result<Arc<Self>> {
        let shared = Arc::new(Shared::new(setup.backend.name()));
        let ((jobs, job_queue), (glances, glance_queue)) =
            (mpsc::channel(QUEUE_LENGTH), mpsc::channel(QUEUE_LENGTH));
        let (started, outcome) = oneshot::channel();
        let saver = saves.clone().map(|saves| Saver::new(saves, shared.clone(), is_new));
        let start = Start {
            setup: setup.clone(),
            id: id.into(),
            source,
            shared: shared.clone(),
            saver,
            jobs: job_queue,
            glances: glance_queue,
            started,
        };
        let spawned = std::thread::Builder::new()
            .name(format!("scene {id}"))
            .stack_size(STACK_BYTES)
            .spawn(|| start.run());
        let thread = spawned
            .map_err(|error| Error::unavailable(format!("cannot start the scene's thread: {error}")))?
            .thread()
            .clone();
        outcome.await.map_err(|_| Error::unavailable("the scene stopped while it was starting"))??;
        let live = Self {
            id: id.into(),
            shared,
            streams: Mutex::default(),
            painter: Default::default(),
            saves,
            jobs,
            glances,
            thread,
        };
        if is_new && let Err(error) = live.flush().await {
            live.forget_saves().await.ok();
            live.end().await;
            return Err(error.within("the scene was not created, as it could not be saved"));
        }
        tracing::info!(scene = id, "started");
        Ok(Arc::new(live))
    }

    /// Runs a command between ticks, after those before it.
    pub async fn run<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Runner) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.job(|thread| command(&mut thread.runner)).await
    }

    /// Like [`Live::run`], but what it changes in the document is on disk before it returns.
    pub async fn change<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Runner) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let job = self.job(|thread| {
            let before = thread.runner.scene().changes();
            let result = command(&mut thread.runner)?;
            let changed = thread.runner.scene().changes().document != before.document;
            Ok((
                result,
                thread
                    .saver
                    .as_mut()
                    .filter(|_| changed)
                    .map(|saver| saver.stage_change(&thread.runner))
                    .transpose()?
                    .is_some(),
            ))
        });
        let (result, staged) = job.await?;
        if staged {
            self.flush().await.map_err(|error| error.within("the change is live, but could not be saved"))?;
        }
        Ok(result)
    }

    /// Like [`Live::change`], for a command whose purpose is to change the document. It is refused
    /// beforehand if that could not be saved, since what a change drops cannot be brought back.
    pub async fn edit(&self, command: impl FnOnce(&mut Runner) -> Result<()> + Send + 'static) -> Result<()> {
        if let Some(saves) = self.saves.clone() {
            let checked = blocking(move || saves.check_writable()).await;
            checked.map_err(|error| error.within("nothing was changed, as it could not be saved"))?;
        }
        self.change(command).await
    }

    /// Runs exactly `ticks`, and gives the document as of their end.
    pub async fn step(&self, ticks: u64) -> Result<Value> {
        let shared = self.shared.clone();
        self.job(move |thread| {
            thread.step(ticks)?;
            thread.settle();
            Ok(shared.with_status(thread.document()))
        })
        .await
    }

    /// Looks at the scene between ticks, or between slices of long work.
    pub async fn glance<R: Send + 'static>(
        &self,
        look: impl FnOnce(&Scene) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (answer, answered) = oneshot::channel();
        self.ask(&self.glances, Box::new(|scene: &Scene| drop(answer.send(look(scene)))), answered).await
    }

    /// The scene document. It answers promptly, whatever the scene is doing.
    pub async fn document(&self) -> Value {
        let fresh = timeout(
            PATIENCE,
            self.glance(|scene| {
                Ok(scene.document()).and_then(|fresh| scene.workspace().check().map(|()| fresh))
            }),
        )
        .await;
        let mut document = Object::clone(&self.shared.document.borrow());
        document.extend(fresh.ok().and_then(Result::ok).unwrap_or_default());
        self.shared.with_status(document)
    }

    /// Starts recording some points of a field, beginning with their values now.
    pub async fn probe(&self, layer: String, field: String, points: Vec<[f64; 2]>) -> Result<Arc<Probe>> {
        self.job(|thread| {
            let probe = Probe::new(&thread.runner.scene(), layer, field, points)?;
            thread.probes.push(Arc::downgrade(&probe));
            Ok(probe)
        })
        .await
    }

    pub fn take_seat(&self) -> Result<Seat> {
        if VIEWERS
            .fetch_update(Relaxed, Relaxed, |viewers| (viewers < limits().viewers).then_some(viewers + 1))
            .is_err()
        {
            return Err(Error::unavailable(format!(
                "the server is at its limit of {} viewers (--max-viewers)",
                limits().viewers
            )));
        }
        self.shared.viewers.fetch_add(1, Relaxed);
        self.thread.unpark();
        Ok(Seat(self.shared.clone()))
    }

    /// Notes a request, which puts off the scene's `ttl`.
    pub fn touch(&self) {
        self.shared.report.lock().last_used = Instant::now();
    }

    /// Cancels the running step or erosion, and says whether there was one.
    pub fn cancel(&self) -> bool {
        let report = self.shared.report.lock();
        let is_busy = report.status.progress.is_some();
        if is_busy {
            self.shared.cancel.request();
        }
        is_busy
    }

    /// Whether a layer shows the asset of this name, or would if there were one.
    pub fn names_picture(&self, name: &str) -> bool {
        self.shared.report.lock().assets.iter().any(|used| used == name)
    }

    /// Waits until the scene has ended, and says why it did.
    pub async fn ended(&self) -> Error {
        let mut ended = self.shared.ended.subscribe();
        let reason = ended.wait_for(Option::is_some).await.ok().and_then(|reason| reason.clone());
        reason.unwrap_or_else(|| Error::unavailable("the scene has ended"))
    }

    /// A scene that is busy with long work catches up when that is done.
    pub(super) async fn refresh(&self) {
        let refresh = self.run(|runner| {
            let outcome = runner.scene_mut().refresh();
            outcome.inspect_err(|error| runner.outbox().report(runner.scene().tick(), error))
        });
        timeout(8 * PATIENCE, refresh).await.ok();
    }

    /// Saves again if the last save may still need an asset that the scene has stopped using.
    pub async fn release_asset(&self, name: &str) -> Result<()> {
        let Some(saves) = self.saves.as_ref().filter(|saves| saves.assets.lock().contains(name)) else {
            return Ok(());
        };
        self.job(|thread| {
            thread.saver.as_mut().map(|saver| saver.stage_snapshot(&thread.runner)).transpose()
        })
        .await?;
        self.flush().await?;
        saves.assets.lock().remove(name);
        Ok(())
    }

    pub(super) async fn forget_saves(&self) -> Result<()> {
        let Some(saves) = self.saves.clone() else { return Ok(()) };
        blocking(move || saves.delete()).await
    }

    /// Ends a deleted scene, and gives it a moment to free its memory.
    pub(super) async fn end(&self) {
        timeout(8 * PATIENCE, self.stop(Error::not_found(format!("the scene `{}` was deleted", self.id))))
            .await
            .ok();
    }

    pub(super) async fn end_and_save(&self) -> Result<()> {
        let stopped = self.stop(Error::unavailable("the server is stopping"));
        if self.saves.is_some() {
            // A thread may never come back from a device that has hung.
            let given_up = async {
                device_lost().await;
                tokio::time::sleep(8 * PATIENCE).await;
            };
            tokio::select! { () = stopped => {}, () = given_up => {} }
        } else {
            timeout(2 * PATIENCE, stopped).await.ok();
        }
        self.flush().await
    }

    /// Tells the thread to stop; the future waits until it has.
    fn stop(&self, reason: Error) -> impl Future<Output = ()> {
        self.shared.end(reason);
        self.thread.unpark();
        self.jobs.closed()
    }

    async fn flush(&self) -> Result<()> {
        let (Some(saves), shared) = (self.saves.clone(), self.shared.clone()) else { return Ok(()) };
        blocking(move || saves.flush(&shared)).await
    }

    async fn job<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut SceneThread) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (answer, answered) = oneshot::channel();
        let job = |thread: &mut SceneThread| {
            let result = work(thread);
            let result = thread.flush_when_due().and(result);
            thread.settle();
            thread.update_document();
            answer.send(result).ok();
        };
        self.ask(&self.jobs, Box::new(job), answered).await
    }

    async fn ask<T, R>(
        &self,
        queue: &mpsc::Sender<T>,
        request: T,
        answered: oneshot::Receiver<Result<R>>,
    ) -> Result<R> {
        if queue.send(request).await.is_ok() {
            self.thread.unpark();
            if let Ok(result) = answered.await {
                return result;
            }
        }
        Err(self.ended().await)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.report.lock().last_used = Instant::now();
        self.0.viewers.fetch_sub(1, Relaxed);
        VIEWERS.fetch_sub(1, Relaxed);
    }
}
