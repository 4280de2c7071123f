//! Starts the first scenes: the saved ones, those of the command line, or else the demo.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::json;
use tokio::task::JoinHandle;

use super::served_file::ServedFile;
use super::{Host, SaveMode, State, blocking, join_failure};
use crate::base::{Result, declare};
use crate::runner::{Override, Source};

/// Requests are held back this long for the scenes' first handlers, so that quick ones are never seen starting.
const PATIENCE: Duration = Duration::from_secs(1);

/// A `FILE|PRESET` of the command line.
struct Given {
    id: String,
    argument: PathBuf,
    source: Result<Source>,
}

impl Host {
    /// Resumes the saved scenes, starts those of the command line, and then keeps house in the background.
    /// A mistake in an argument is an error only if there is no save to fall back on.
    pub async fn open(self: &Arc<Self>, arguments: &[PathBuf], overrides: &[Override]) -> Result<()> {
        let (host, arguments, settings) = (self.clone(), arguments.to_vec(), overrides.to_vec());
        let given = blocking(move || host.read_arguments(&arguments, &settings)).await?;
        let mut starts = self.resume_all(&given).await?;
        let mut served = Vec::new();
        for Given { id, argument, source } in given {
            let live = self.scene(&id).ok();
            let is_dormant = live.as_ref().is_some_and(|live| live.shared.state() == State::Dormant);
            served.extend(
                Source::file_of(&argument, &self.setup.library)
                    .map(|file| ServedFile::new(&id, file, overrides, !is_dormant)),
            );
            starts.push(match live {
                Some(live) => tokio::spawn(async move {
                    live.follow(source, argument).await;
                    Ok(())
                }),
                None => self.start_given(id, source?, &argument).await?,
            });
        }
        if self.scenes().is_empty() {
            let demo = declare::to_object(&json!({ "id": self.id_for("demo"), "preset": "pond" }));
            if let Err(error) = self.create(Source::of(demo), SaveMode::NotSaved).await {
                tracing::warn!("there is no demo scene: {error}");
            }
        }
        let started = try_join_all(starts.into_iter().map(async |start| start.await.map_err(join_failure)?));
        tokio::time::timeout(PATIENCE, started).await.unwrap_or(Ok(Vec::new()))?;
        self.is_open.send_replace(true);
        tokio::spawn(self.clone().keep_house(served));
        Ok(())
    }

    /// Waits until the saves have been read, and so every scene is there in some state.
    pub async fn opened(&self) {
        self.is_open.subscribe().wait_for(|is_open| *is_open).await.ok();
    }

    fn read_arguments(&self, arguments: &[PathBuf], overrides: &[Override]) -> Result<Vec<Given>> {
        let mut given = Vec::<Given>::new();
        for argument in arguments {
            let source = Source::open(argument, &self.setup.library, overrides);
            let earlier: Vec<_> = given.iter().map(|given| (&*given.id, &*given.argument)).collect();
            let id = self.id_for_argument(
                argument,
                source.as_ref().ok().and_then(|source| source.origin.digest),
                &earlier,
            )?;
            let is_saved = self.data.as_ref().is_some_and(|data| data.paths(&id)[0].exists());
            let source = if is_saved { source } else { Ok(source?) };
            given.push(Given { id, argument: argument.clone(), source });
        }
        Ok(given)
    }

    async fn resume_all(self: &Arc<Self>, given: &[Given]) -> Result<Vec<JoinHandle<Result<()>>>> {
        let (Some(data), mut starts) = (&self.data, Vec::new()) else { return Ok(Vec::new()) };
        for id in data.saved_ids() {
            let source =
                given.iter().find(|given| given.id == id).and_then(|given| given.source.as_ref().ok());
            let served = source.and_then(|source| {
                Some((
                    source.file.clone()?,
                    source.document.get("script").and_then(|script| script.as_str()).map(Into::into),
                ))
            });
            let live = self.register(&mut self.scenes.lock(), &id, SaveMode::Saved)?;
            if let Some(starting) = self.resume(&live, data, served).await {
                starts.push(tokio::spawn(async move {
                    live.started(starting).await.inspect(|_| tracing::info!(scene = live.id, "resumed")).ok();
                    Ok(())
                }));
            }
        }
        Ok(starts)
    }

    async fn start_given(
        self: &Arc<Self>,
        id: String,
        mut source: Source,
        argument: &Path,
    ) -> Result<JoinHandle<Result<()>>> {
        source.document.insert("id".into(), id.into());
        let (live, starting) =
            self.build(source, SaveMode::Saved).await.map_err(|error| Source::locate(error, argument))?;
        let host = self.clone();
        Ok(tokio::spawn(async move {
            let outcome = host.finish_creating(&live, starting).await;
            // Before then, the failure is the server's.
            outcome.inspect_err(|error| {
                if *host.is_open.borrow() {
                    tracing::error!(scene = live.id, "{error}")
                }
            })
        }))
    }
}
