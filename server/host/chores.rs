//! What the host does by itself: starting the first scenes, following files, and tidying up.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::json;

use super::{Host, Live, SaveMode, blocking};
use crate::base::files::{self, FileVersion};
use crate::base::{Error, Fault, Result, declare};
use crate::runner::Source;

/// Files are polled, since that also works on network folders and through swapped symbolic links.
const ROUND: Duration = Duration::from_millis(200);
const KEEP_IDLE_PAINTER: Duration = Duration::from_secs(5);

/// A scene that was named on the command line, and its file.
struct Served {
    id: String,
    file: PathBuf,
    /// The file as it was last loaded, and as it was in the last round.
    loaded: Option<FileVersion>,
    seen: Option<FileVersion>,
}

impl Served {
    fn new(id: String, file: PathBuf) -> Self {
        let version = files::version(&file);
        Self { id, file, loaded: version, seen: version }
    }

    /// Whether the file has changed and then stayed the same for a round, so that it is not read half written.
    fn is_due(&mut self) -> bool {
        let version = files::version(&self.file);
        let has_settled = std::mem::replace(&mut self.seen, version) == version;
        has_settled && std::mem::replace(&mut self.loaded, version) != version && version.is_some()
    }
}

impl Host {
    /// Resumes the saved scenes, starts those of the command line, and then keeps house in the background.
    pub async fn open(self: &Arc<Self>, arguments: &[PathBuf]) -> Result<()> {
        let (mut given, mut served) = (Vec::<(String, Source, &Path)>::new(), Vec::new());
        for argument in arguments {
            let stem = argument.file_stem().unwrap_or_default().to_string_lossy();
            let name: String = stem
                .chars()
                .take(64)
                .map(|letter| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' })
                .collect();
            let id = self.id_for(&name);
            if given.iter().any(|(other, ..)| *other == id) {
                return Err(Error::invalid(format!(
                    "two arguments would both be the scene `{id}`; rename one"
                )));
            }
            let source = Source::open(argument, &self.setup.library)?;
            served.extend(source.file.clone().map(|file| Served::new(id.clone(), file)));
            given.push((id, source, argument));
        }
        for id in self.data.iter().flat_map(|data| data.saved_ids()) {
            self.resume(&id, given.iter().find(|(given, ..)| *given == id).map(|(_, source, _)| source))
                .await?;
        }
        for (id, mut source, argument) in given {
            let outcome = match self.scene(&id) {
                Ok(live) => live.change(|runner| runner.follow(source)).await,
                Err(_) => {
                    source.document.insert("id".into(), id.into());
                    self.create(source, SaveMode::New).await.map(drop)
                }
            };
            outcome.map_err(|error| Source::locate(error, argument))?;
        }
        if self.scenes().is_empty() {
            let demo = declare::to_object(&json!({ "id": self.id_for("demo"), "preset": "pond" }));
            if let Err(error) = self.create(Source::of(demo), SaveMode::NotSaved).await {
                tracing::warn!("there is no demo scene: {error}");
            }
        }
        tokio::spawn(self.clone().keep_house(served));
        Ok(())
    }

    /// A save that is damaged is set aside. One that is sound but cannot run here stays where it is.
    async fn resume(self: &Arc<Self>, id: &str, given: Option<&Source>) -> Result<()> {
        let Some(data) = &self.data else { return Ok(()) };
        let loaded = data.load(id).map(|mut source| {
            // A script that came over the network since must not get to read beside the file.
            let saved_script = source.snapshot.as_ref().and_then(|snapshot| snapshot.script());
            let given = given.filter(|given| {
                given.document.get("script").and_then(|script| script.as_str()) == saved_script
            });
            source.file = given.and_then(|given| given.file.clone());
            source
        });
        let error = match loaded {
            Ok(source) => match self.create(source, SaveMode::Resumed).await {
                Ok(_) => return Ok(()),
                Err(error) => error,
            },
            Err(error) => error,
        };
        if error.fault == Fault::Unreadable {
            data.set_aside(id, &data.paths(id), &error);
        } else if given.is_some() {
            return Err(
                error.within(format_args!("cannot resume `{id}` from {}", data.paths(id)[0].display()))
            );
        } else {
            tracing::error!(scene = id, "not resumed, and left in {}: {error}", data.paths(id)[0].display());
        }
        Ok(())
    }

    async fn keep_house(self: Arc<Self>, mut served: Vec<Served>) {
        loop {
            tokio::time::sleep(ROUND).await;
            for scene in &mut served {
                if scene.is_due()
                    && let Ok(live) = self.scene(&scene.id)
                {
                    tokio::spawn(self.clone().reload(live, scene.file.clone()));
                }
            }
            if self.setup.assets.changed_outside() {
                let host = self.clone();
                tokio::spawn(async move { host.refresh_scenes(|_| true).await });
            }
            for live in self.scenes() {
                if let Ok(mut painter) = live.painter.try_lock() {
                    painter.take_if(|(_, used)| used.elapsed() > KEEP_IDLE_PAINTER);
                }
                if has_expired(&live)
                    && let Err(error) = self.delete(&live.id).await
                {
                    tracing::error!(scene = live.id, "its ttl is over, but: {error}");
                    live.touch();
                }
            }
        }
    }

    async fn reload(self: Arc<Self>, live: Arc<Live>, file: PathBuf) {
        let path = file.clone();
        let source = blocking(move || Source::open(&path, &self.setup.library)).await;
        let reloaded = live.change(move |runner| {
            let outcome =
                source.and_then(|source| runner.follow(source).map_err(|error| Source::locate(error, &file)));
            outcome.inspect_err(|error| runner.outbox().report(runner.scene().tick(), error))
        });
        if reloaded.await.is_ok() {
            tracing::info!(scene = live.id, "reloaded");
        }
    }
}

fn has_expired(live: &Live) -> bool {
    let ttl = live.shared.document.borrow().get("ttl").and_then(|ttl| ttl.as_f64());
    let report = live.shared.report.lock();
    let unused = live.shared.viewers.load(Relaxed) == 0 && report.status.progress.is_none();
    unused && ttl.is_some_and(|ttl| report.last_used.elapsed().as_secs_f64() > ttl)
}
