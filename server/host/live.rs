//! The handle through which other threads use a scene, whatever its state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::timeout;

use super::document::DocumentText;
use super::held::Stamped;
use super::input::{Input, Outcome, Sender};
use super::resume::Dormancy;
use super::running::Running;
use super::saver::Saver;
use super::shared::Shared;
use super::stream::Streams;
use super::thread::{Arrival, Load, Request, SceneThread};
use super::window::{Glance, Window};
use super::writer::{Revision, Writer};
use super::{Caller, DataFolder, Probe, Status};
use crate::base::{Error, Result};
use crate::render::Painter;
use crate::runner::{Runner, Setup, Snapshot, Source};
use crate::scene::Scene;

const QUEUE_LENGTH: usize = 256;
/// How long a reader waits for a busy scene's fresh figures before taking the last ones.
const PATIENCE: Duration = Duration::from_millis(250);
/// Room for Luau's deepest recursion through C, and for compiling shaders.
const STACK_BYTES: usize = 8 << 20;

pub struct Live {
    pub id: String,
    pub shared: Arc<Shared>,
    pub(super) streams: Mutex<Streams>,
    /// Draws single frames, and is kept for a while after the last one.
    pub(super) painter: tokio::sync::Mutex<Option<(Painter, Instant)>>,
    /// Frames that are made at once: one for each core. More would only make other scenes wait.
    pub(super) turns: Arc<Semaphore>,
    pub(super) dormancy: Mutex<Option<Dormancy>>,
    pub(super) writer: Option<Arc<Writer>>,
    requests: mpsc::Sender<Request>,
    glances: mpsc::Sender<Glance>,
    pub(super) thread: std::thread::Thread,
}

/// A scene that is built, and whose first handlers are running.
pub(super) struct Starting(oneshot::Receiver<Result<Revision>>);

impl Live {
    /// It has no scene until one is [`Live::load`]ed. With `data`, it is saved there.
    pub(super) fn new(setup: &Arc<Setup>, id: &str, data: Option<&DataFolder>) -> Result<Arc<Self>> {
        let shared = Arc::new(Shared::new(id, setup.backend.name(), data.is_some()));
        let ((requests, request_queue), (glances, glance_queue)) =
            (mpsc::channel(QUEUE_LENGTH), mpsc::channel(QUEUE_LENGTH));
        let writer = data.map(|data| Writer::start(data.paths(id), data.copies_assets, shared.clone()));
        let (setup, shown, saver) = (setup.clone(), shared.clone(), writer.clone().map(Saver::new));
        let spawned = std::thread::Builder::new()
            .name(format!("scene {id}"))
            .stack_size(STACK_BYTES)
            .spawn(|| SceneThread::new(setup, Window::new(shown, glance_queue, saver), request_queue).run());
        let thread = spawned.map(|handle| handle.thread().clone()).map_err(|error| {
            writer.as_deref().map(Writer::retire);
            Error::unavailable(format!("cannot start the scene's thread: {error}"))
        })?;
        let (streams, painter, dormancy) = Default::default();
        let turns =
            Semaphore::new(std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2))).into();
        Ok(Arc::new(Self {
            id: id.into(),
            shared,
            streams,
            painter,
            turns,
            dormancy,
            writer,
            requests,
            glances,
            thread,
        }))
    }

    /// Builds a scene from `source`, or refuses it and leaves what was there.
    pub(super) async fn load(&self, source: Source, arrival: Arrival) -> Result<Starting> {
        let ((built, outcome), (started, starting)) = (oneshot::channel(), oneshot::channel());
        let load = Request::Load(Load { source, arrival, built, started }.into());
        self.ask(&self.requests, load, outcome).await.map(|()| Starting(starting))
    }

    /// Waits until the scene is live, and gives the revision that holds it.
    pub(super) async fn started(&self, starting: Starting) -> Result<Revision> {
        self.answer(starting.0).await
    }

    /// Runs a command between ticks, after those before it. What it changes is saved in due course.
    pub async fn run<R: Send + 'static>(
        &self,
        command: impl FnOnce(&Runner) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        Ok(self.job(false, |running| command(&running.runner)).await?.0)
    }

    /// Like [`Live::run`], but whatever it states of the document is on disk before it returns.
    pub async fn run_and_save<R: Send + 'static>(
        &self,
        command: impl FnOnce(&Runner) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (result, revision) = self.job(true, |running| command(&running.runner)).await?;
        self.wait_for(revision).await.map(|()| result)
    }

    /// Like [`Live::run_and_save`], for a command that may take long and drop what cannot be brought back.
    /// It is refused beforehand if it could not be saved.
    pub async fn edit(&self, command: impl FnOnce(&Runner) -> Result<()> + Send + 'static) -> Result<()> {
        self.check_writable().await?;
        let job = self.job(true, |running| {
            running.window.with_saver(|saver, runner| saver.save_early(runner, &runner.scene()));
            command(&running.runner)?;
            running.window.update_document(&running.runner.scene());
            Ok(())
        });
        self.wait_for(job.await?.1).await
    }

    /// Refuses an input that is not this caller's to send, without waiting for the scene.
    pub fn admit(&self, input: &Input, caller: Caller) -> Result<()> {
        if caller == Caller::Owner {
            return Ok(());
        }
        let touch = self.shared.document.borrow().settings.touch;
        input.admit_from_guest(touch, &self.shared.status().controls)
    }

    /// Like [`Live::run`], for a client's input.
    pub async fn apply(&self, input: Input, sender: Sender) -> Outcome {
        Ok(self.job(false, move |running| running.apply(input, sender)).await?.0)
    }

    /// Like [`Live::run_and_save`], for a client's input.
    pub async fn apply_and_save(&self, input: Input, sender: Sender) -> Outcome {
        let (outcome, revision) = self.job(true, move |running| running.apply(input, sender)).await?;
        self.wait_for(revision).await.map(|()| outcome)
    }

    /// Gives `None` if the input is held for its tick.
    pub async fn apply_or_hold(&self, stamped: Stamped) -> Result<Option<(u64, serde_json::Value)>> {
        Ok(self.job(false, |running| running.apply_or_hold(stamped)).await?.0)
    }

    /// Like [`Live::step`], but it gives only the tick.
    pub async fn step_briefly(&self, ticks: u64) -> Result<u64> {
        Ok(self
            .job(false, move |running| running.step(ticks).map(|()| running.runner.scene().tick()))
            .await?
            .0)
    }

    /// Replaces the scene with a snapshot, whole or not at all. Its streams carry on.
    pub(super) async fn restore(&self, snapshot: Snapshot) -> Result<()> {
        self.check_writable().await?;
        let source = Source { snapshot: Some(snapshot.into()), ..Source::default() };
        let starting = self.load(source, Arrival::Restoration).await?;
        self.dormancy.lock().take();
        self.wait_for(self.started(starting).await?).await
    }

    /// Runs exactly `ticks`, and gives the document as of their end.
    pub async fn step(&self, ticks: u64) -> Result<(Arc<DocumentText>, Status)> {
        let job = self.job(false, move |running| {
            running.step(ticks)?;
            running.settle();
            Ok((running.window.document(&running.runner.scene()).into(), running.window.shared.status()))
        });
        Ok(job.await?.0)
    }

    /// Looks at the scene between ticks, or between slices of long work.
    pub async fn glance<R: Send + 'static>(
        &self,
        look: impl FnOnce(&Scene) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.look(|scene, _| look(scene)).await
    }

    /// The scene document. It answers promptly, whatever the scene is doing.
    pub async fn document(&self) -> (Arc<DocumentText>, Status) {
        let fresh = self.look(|scene, window| {
            let document = window.document(scene);
            scene.workspace().check().map(|()| Arc::new(document))
        });
        let fresh = timeout(PATIENCE, fresh).await.ok().and_then(Result::ok);
        (fresh.unwrap_or_else(|| self.shared.document.borrow().clone()), self.shared.status())
    }

    /// Starts recording some points of a field, beginning with their values now.
    pub async fn probe(&self, layer: String, field: String, points: Vec<[f64; 2]>) -> Result<Arc<Probe>> {
        let job = self.job(false, |running| {
            let probe = Probe::new(&running.runner.scene(), layer, field, points)?;
            running.clients.probes.push(Arc::downgrade(&probe));
            Ok(probe)
        });
        Ok(job.await?.0)
    }

    /// Notes a request, which puts off the scene's `ttl`.
    pub fn note_use(&self) {
        self.shared.report.lock().last_used = Instant::now();
    }

    /// Waits until the scene has ended, and says why it did.
    pub async fn ended(&self) -> Error {
        let mut ended = self.shared.ended.subscribe();
        let reason = ended.wait_for(Option::is_some).await.ok().and_then(|reason| reason.clone());
        reason.unwrap_or_else(|| Error::unavailable("the scene has ended"))
    }

    /// Has it look again at the things that it uses by name. One that is busy with long work catches up afterwards.
    pub(super) async fn refresh(&self) {
        let refresh = self.run(|runner| {
            let outcome = runner.scene_mut().refresh();
            outcome.inspect_err(|error| runner.outbox().report(runner.scene().tick(), error))
        });
        timeout(8 * PATIENCE, refresh).await.ok();
    }

    /// Replaces its save, which may need an asset that the scene has stopped using.
    pub(super) async fn save_afresh(&self) -> Result<()> {
        let job = self.job(false, |running| {
            running
                .window
                .with_saver(|saver, runner| saver.save_snapshot(runner, &runner.scene()))
                .unwrap_or(Ok(0))
        });
        let revision = job.await?.0;
        self.wait_for_disk(revision).await
    }

    /// Tells the thread to stop; the future waits until it has.
    pub(super) fn close(&self, reason: Error) -> impl Future<Output = ()> {
        self.shared.close(reason);
        self.thread.unpark();
        self.requests.closed()
    }

    pub(super) async fn wait_for_disk(&self, revision: Revision) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        writer.wait_for(revision).await
    }

    async fn wait_for(&self, revision: Revision) -> Result<()> {
        self.wait_for_disk(revision)
            .await
            .map_err(|error| error.within("the change is live, but could not be saved"))
    }

    async fn check_writable(&self) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        writer
            .check_writable()
            .await
            .map_err(|error| error.within("nothing was changed, as it could not be saved"))
    }

    async fn look<R: Send + 'static>(
        &self,
        look: impl FnOnce(&Scene, &Window) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (answer, answered) = oneshot::channel();
        // Those who have stopped waiting may be many, after a long tick.
        let glance = |scene: &Scene, window: &Window| {
            if !answer.is_closed() {
                answer.send(look(scene, window)).ok();
            }
        };
        self.ask(&self.glances, Box::new(glance), answered).await
    }

    async fn job<R: Send + 'static>(
        &self,
        is_kept: bool,
        work: impl FnOnce(&mut Running) -> Result<R> + Send + 'static,
    ) -> Result<(R, Revision)> {
        let (answer, answered) = oneshot::channel();
        let job = move |running: &mut Running| drop(answer.send(running.work(is_kept, work)));
        self.ask(&self.requests, Request::Job(Box::new(job)), answered).await
    }

    async fn ask<T, R>(
        &self,
        queue: &mpsc::Sender<T>,
        request: T,
        answered: oneshot::Receiver<Result<R>>,
    ) -> Result<R> {
        queue.send(request).await.ok();
        self.thread.unpark();
        self.answer(answered).await
    }

    async fn answer<R>(&self, answered: oneshot::Receiver<Result<R>>) -> Result<R> {
        match answered.await {
            Ok(result) => result,
            // The reason follows a panic by a moment.
            Err(_) => Err(timeout(8 * PATIENCE, self.ended())
                .await
                .unwrap_or_else(|_| Error::unavailable("the scene is not running"))),
        }
    }
}
