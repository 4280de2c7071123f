//! The one writer of a scene's files. It publishes the revision that is on disk, for others to wait on.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::shared::Shared;
use super::{blocking, metrics};
use crate::assets::Hold;
use crate::base::{Error, Result, files};
use crate::runner::Snapshot;

const RETRY_AFTER: Duration = Duration::from_secs(30);

/// Counts what has been handed to a writer. Each includes all before it.
pub type Revision = u64;

pub enum Save {
    /// With the assets that it names, which cannot be deleted until it is replaced.
    Snapshot(Box<Snapshot>, Hold),
    /// The text of `scenes/ID.json`, and the serial of the snapshot that it amends.
    Amendment(Bytes, u64),
}

pub struct Writer {
    /// The snapshot's, and the amendment's.
    paths: [PathBuf; 2],
    /// Whether the assets are kept elsewhere, so that a snapshot must hold a copy of those it uses.
    pub copies_assets: bool,
    queue: Mutex<Queue>,
    /// Locked while a file is being written.
    disk: Mutex<Disk>,
    has_work: Notify,
    progress: watch::Sender<Progress>,
}

#[derive(Default)]
struct Queue {
    /// At most a snapshot with an amendment on each side, so a slow disk costs no more memory than a fast one.
    saves: VecDeque<(Revision, Save)>,
    revision: Revision,
    /// How many have asked for an attempt.
    requests: u64,
}

#[derive(Default)]
struct Disk {
    /// The serial of the snapshot that is there, and its assets.
    snapshot: Option<(u64, Hold)>,
    is_deleted: bool,
}

#[derive(Default)]
struct Progress {
    durable: Revision,
    /// The requests that the last attempt has answered, and why it failed.
    requests: u64,
    failure: Option<Error>,
}

impl Writer {
    pub fn start(paths: [PathBuf; 2], copies_assets: bool, shared: Arc<Shared>) -> Arc<Self> {
        let (queue, disk, has_work, progress) = Default::default();
        let writer = Arc::new(Self { paths, copies_assets, queue, disk, has_work, progress });
        tokio::spawn(writer.clone().keep_writing(shared));
        writer
    }

    /// Notes the snapshot that an earlier server has left.
    pub fn adopt(&self, serial: u64, assets: Hold) {
        self.disk.lock().snapshot = Some((serial, assets));
    }

    /// Has it written as soon as may be, in the place of what it makes needless.
    pub fn hand_over(&self, save: Save) -> Revision {
        let queue = &mut *self.queue.lock();
        queue.revision += 1;
        queue.push(queue.revision, save);
        self.has_work.notify_one();
        queue.revision
    }

    pub fn is_busy(&self) -> bool {
        self.disk.is_locked()
    }

    pub fn is_deleted(&self) -> bool {
        self.disk.try_lock().is_some_and(|disk| disk.is_deleted)
    }

    /// Waits until `revision` is on disk, or a fresh attempt to put it there has failed.
    pub async fn wait_for(&self, revision: Revision) -> Result<()> {
        let mut progress = self.progress.subscribe();
        if progress.borrow().durable >= revision {
            return Ok(());
        }
        let request = {
            let mut queue = self.queue.lock();
            queue.requests += 1;
            queue.requests
        };
        self.has_work.notify_one();
        let progress =
            progress.wait_for(|progress| progress.durable >= revision || progress.requests >= request).await;
        let failure = progress
            .ok()
            .filter(|progress| progress.durable < revision)
            .and_then(|progress| progress.failure.clone());
        failure.map_or(Ok(()), Err)
    }

    pub async fn wait_for_all(&self) -> Result<()> {
        let revision = self.queue.lock().revision;
        self.wait_for(revision).await
    }

    pub async fn check_writable(&self) -> Result<()> {
        let [zip, _] = self.paths.clone();
        blocking(move || files::check_writable(&zip)).await
    }

    /// Removes the files. Nothing is written afterwards, and nobody waits for it.
    pub async fn delete(self: Arc<Self>) -> Result<()> {
        blocking(move || {
            let mut disk = self.disk.lock();
            if !disk.is_deleted {
                self.paths.iter().try_for_each(|path| files::remove(path))?;
            }
            self.give_up(&mut disk);
            Ok(())
        })
        .await
    }

    /// Like [`Writer::delete`], but leaves the files as they are.
    pub fn retire(&self) {
        self.give_up(&mut self.disk.lock());
    }

    fn give_up(&self, disk: &mut Disk) {
        *disk = Disk { snapshot: None, is_deleted: true };
        self.queue.lock().saves.clear();
        self.progress.send_modify(|progress| progress.durable = Revision::MAX);
        self.has_work.notify_one();
    }

    async fn keep_writing(self: Arc<Self>, shared: Arc<Shared>) {
        while self.progress.borrow().durable < Revision::MAX {
            let is_failing = self.progress.borrow().failure.is_some();
            tokio::select! {
                () = self.has_work.notified() => {}
                () = tokio::time::sleep(RETRY_AFTER), if is_failing => {}
            }
            let (writer, requests) = (self.clone(), self.queue.lock().requests);
            let failure = blocking(move || writer.write_queue()).await.err();
            metrics::get().save_failures.inc_by(failure.is_some().into());
            let problem = failure.as_ref().map(Error::to_string);
            if std::mem::replace(&mut shared.report.lock().status.save_error, problem.clone()) != problem {
                problem.inspect(|problem| {
                    tracing::error!(scene = shared.id, "{problem}; the earlier save is unharmed")
                });
            }
            self.progress.send_modify(|progress| (progress.requests, progress.failure) = (requests, failure));
        }
    }

    fn write_queue(&self) -> Result<()> {
        let (disk, [zip, json]) = (&mut *self.disk.lock(), &self.paths);
        let mut saves = std::mem::take(&mut self.queue.lock().saves);
        while let Some((revision, save)) = saves.pop_front().filter(|_| !disk.is_deleted) {
            let written = match &save {
                Save::Snapshot(snapshot, _) => files::write_with(zip, |file| snapshot.write(file)),
                Save::Amendment(text, serial)
                    if disk.snapshot.as_ref().is_some_and(|(there, _)| there == serial) =>
                {
                    files::write(json, text)
                }
                // Its snapshot has given way to a newer one, which follows.
                Save::Amendment(..) => continue,
            };
            if let Err(error) = written {
                let queue = &mut *self.queue.lock();
                let newer = std::mem::take(&mut queue.saves);
                [(revision, save)]
                    .into_iter()
                    .chain(saves)
                    .chain(newer)
                    .for_each(|(revision, save)| queue.push(revision, save));
                return Err(error);
            }
            if let Save::Snapshot(snapshot, assets) = save {
                disk.snapshot = Some((snapshot.serial(), assets));
                // It no longer names the snapshot, so this is only tidiness.
                std::fs::remove_file(json).ok();
            }
            self.progress.send_modify(|progress| progress.durable = revision);
        }
        Ok(())
    }
}

impl Queue {
    fn push(&mut self, revision: Revision, save: Save) {
        let is_snapshot = |save: &Save| matches!(save, Save::Snapshot(..));
        if is_snapshot(&save) {
            // An amendment before it stays: that is quickly written, and the process may not live to see both.
            self.saves
                .truncate(self.saves.iter().position(|(_, save)| is_snapshot(save)).unwrap_or(usize::MAX));
        } else if self.saves.back().is_some_and(|(_, last)| !is_snapshot(last)) {
            self.saves.pop_back();
        }
        self.saves.push_back((revision, save));
    }
}
