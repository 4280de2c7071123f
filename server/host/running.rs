//! A live scene on its thread: keeping time, and running jobs between ticks.

use std::rc::Rc;
use std::sync::Weak;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::held::{Held, Stamped, past_tick};
use super::input::{Input, Outcome, Sender};
use super::metrics;
use super::pace::Pace;
use super::pressed::Pressed;
use super::probe::Probe;
use super::thread::{Load, Request};
use super::window::Window;
use super::writer::Revision;
use crate::base::{Error, Limits, Result, limits};
use crate::runner::Runner;

/// How long a queue of jobs may hold up the clock, and the clock the jobs.
const TURN: Duration = Duration::from_millis(20);

pub struct Running {
    pub runner: Rc<Runner>,
    pub window: Rc<Window>,
    pub clients: Clients,
    pace: Pace,
}

/// What is the clients' and not the scene's, and so stays when a snapshot is restored in its place.
#[derive(Default)]
pub struct Clients {
    pub probes: Vec<Weak<Probe>>,
    held: Held,
    pressed: Pressed,
}

impl Running {
    pub fn new(runner: Rc<Runner>, window: Rc<Window>, clients: Clients) -> Self {
        Self { runner, window, clients, pace: Pace::new() }
    }

    /// Runs until the scene ends, or another is to take its place.
    pub fn run(&mut self, requests: &mut mpsc::Receiver<Request>) -> Option<Box<Load>> {
        let mut clock = None;
        while !self.has_ended() {
            let settings = self.runner.scene().settings().clone();
            let rate = settings.running.then_some(settings.tick_rate * settings.time_scale);
            if self.window.was_busy.take() | (std::mem::replace(&mut clock, rate) != rate) {
                self.pace.restart(rate.unwrap_or(1.0));
            }
            let mut has_more = rate.is_some_and(|rate| self.keep_time(rate));
            let second_at = rate.and_then(|_| self.tell_time());
            let started = Instant::now();
            while started.elapsed() < TURN
                && !self.has_ended()
                && let Ok(request) = requests.try_recv()
            {
                match request {
                    Request::Job(job) => job(self),
                    Request::Load(load) => return Some(load),
                }
                has_more = true;
            }
            let serve_at = self.window.serve(&self.runner.scene());
            if let Ok(flush_at) = self.flush_when_due()
                && !has_more
                && !self.has_ended()
            {
                let tick_at = rate.map(|_| self.pace.wake_at(self.window.shared.viewers.load(Relaxed) > 0));
                match [tick_at, second_at, serve_at, flush_at].into_iter().flatten().min() {
                    Some(wake_at) => {
                        std::thread::park_timeout(wake_at.saturating_duration_since(Instant::now()))
                    }
                    None => std::thread::park(),
                }
            }
        }
        None
    }

    /// Does a job, runs the handlers that it has made due, and shows others the outcome. With `is_kept`, it
    /// also gives the revision to wait for: one that holds all that the job has stated of the document.
    pub fn work<R>(
        &mut self,
        is_kept: bool,
        job: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<(R, Revision)> {
        let (before, tick) = (self.runner.scene().changes(), self.runner.scene().tick());
        self.window.shared.begin_work();
        let result = job(self);
        self.runner.catch_up();
        let result = self.flush_when_due().and(result);
        self.settle();
        let scene = self.runner.scene();
        if scene.changes().document != before.document {
            self.pace.forget_cost(scene.tick() > tick);
        }
        self.window.update_document_if_cheap(&scene);
        let revision = self.window.with_saver(|saver, runner| {
            saver.note_command(&scene, before);
            let must_wait = is_kept && result.is_ok() && scene.changes().edits != before.edits;
            if must_wait { saver.save_document(runner, &scene) } else { Ok(0) }
        });
        Ok((result?, revision.unwrap_or(Ok(0))?))
    }

    /// Runs exactly `ticks` at full speed.
    pub fn step(&mut self, ticks: u64) -> Result<()> {
        Limits::check("`ticks`", ticks, limits().ticks, "--max-ticks").map_err(|error| error.at("ticks"))?;
        let mut done = 0;
        while done < ticks {
            self.window.report_progress(&self.runner.scene(), Some(done as f32 / ticks as f32))?;
            done += u64::from(self.advance(ticks - done));
            self.runner.scene_mut().count_step();
        }
        if self.window.shared.cancel.is_overdue() {
            return Err(Error::conflict("the work was cancelled in its last tick"));
        }
        self.flush()
    }

    pub fn apply(&mut self, input: Input, sender: Sender) -> Outcome {
        if matches!(input, Input::Leave) {
            self.clients.held.note_leaving(sender);
        }
        input.apply(&self.runner, &mut self.clients.pressed, sender)
    }

    /// Gives `None` if it is held for its tick.
    pub fn apply_or_hold(&mut self, stamped: Stamped) -> Result<Option<(u64, serde_json::Value)>> {
        let now = self.runner.scene().tick();
        match stamped.tick {
            tick if tick < now => Err(past_tick(tick, now)),
            tick if tick == now => self.apply(stamped.input, stamped.sender).map(Some),
            _ => self.clients.held.hold(stamped).map(|()| None),
        }
    }

    /// Applies the held inputs whose tick has come. A restored snapshot may have skipped some.
    pub fn apply_held(&mut self) {
        loop {
            let (before, now) = (self.runner.scene().changes(), self.runner.scene().tick());
            let Some(Stamped { tick, input, sender, answer, .. }) = self.clients.held.take_due(now) else {
                return;
            };
            if tick < now && !matches!(input, Input::Leave) {
                answer(Err(past_tick(tick, now)));
                continue;
            }
            let outcome = input.apply(&self.runner, &mut self.clients.pressed, sender);
            self.runner.catch_up();
            self.window.shared.relay(self.runner.outbox());
            let scene = self.runner.scene();
            if scene.changes().document != before.document {
                self.pace.forget_cost(false);
            }
            self.window.with_saver(|saver, _| saver.note_command(&scene, before));
            answer(outcome);
        }
    }

    /// Sends the scene's work to the device. A failure ends the scene.
    pub fn flush(&self) -> Result<()> {
        self.runner.scene().workspace().flush().inspect_err(|error| self.window.shared.fail(error.clone()))
    }

    /// Shows others what some work has done. It comes before a job's answer.
    pub fn settle(&mut self) {
        let (shared, scene) = (&self.window.shared, self.runner.scene());
        shared.end_work();
        shared.report.lock().status.pace =
            scene.settings().running.then(|| (self.pace.ratio * 100.0).round() / 100.0);
        shared.relay(self.runner.outbox());
        self.window.show(&scene);
    }

    fn has_ended(&self) -> bool {
        self.window.shared.ended.borrow().is_some()
    }

    /// Like [`Running::flush`], if it is time to. Says when to ask again.
    fn flush_when_due(&self) -> Result<Option<Instant>> {
        let flushed = self.runner.scene().workspace().flush_when_due();
        flushed.inspect_err(|error| self.window.shared.fail(error.clone()))
    }

    /// Runs the ticks that are due, at `rate` a real second, for one turn at most. Says whether more are due.
    fn keep_time(&mut self, rate: f64) -> bool {
        let (started, mut due) = (Instant::now(), self.pace.due(rate));
        while due > 0 && started.elapsed() < TURN {
            let before = self.runner.scene().changes();
            self.window.shared.begin_work();
            let ticks = self.advance(due);
            self.pace.ran(ticks, rate);
            due = if self.runner.scene().settings().running { due - u64::from(ticks) } else { 0 };
            self.settle();
            self.window.with_saver(|saver, runner| saver.note_ticks(&runner.scene(), before));
        }
        due > 0
    }

    /// Runs `on_clock` if it is due, and says when it next is.
    fn tell_time(&mut self) -> Option<Instant> {
        let before = self.runner.scene().changes();
        let wait = self.runner.tell_real_time()?;
        if self.runner.scene().changes() != before {
            self.settle();
            self.window.with_saver(|saver, runner| saver.note_handlers(&runner.scene()));
        }
        Some(Instant::now() + wait)
    }

    /// Runs one batch of at most `most` ticks, and says how many.
    fn advance(&mut self, most: u64) -> u32 {
        if self.pace.may_be_slow() {
            self.window.with_saver(|saver, runner| saver.save_early(runner, &runner.scene()));
        }
        let Clients { probes, held, .. } = &mut self.clients;
        probes.retain(|probe| probe.strong_count() > 0);
        let most = held
            .next_tick()
            .map_or(most, |tick| tick.saturating_sub(self.runner.scene().tick()).clamp(1, most));
        let batch = if probes.is_empty() { most.min(self.pace.batch().into()) as u32 } else { 1 };
        let started = Instant::now();
        let ticks = self.runner.advance(batch);
        self.pace.timed(ticks, started.elapsed());
        metrics::get().tick_seconds.observe(started.elapsed().as_secs_f64() / f64::from(ticks));
        probes.iter().filter_map(Weak::upgrade).for_each(|probe| probe.record(&self.runner.scene()));
        self.window.shared.relay(self.runner.outbox());
        self.apply_held();
        ticks
    }
}
