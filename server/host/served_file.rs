//! Follows the file of a scene that was named on the command line.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Host, Live, blocking};
use crate::base::files::{self, FileVersion};
use crate::runner::Source;

pub struct ServedFile {
    id: String,
    file: PathBuf,
    /// The file as it was last loaded, and as it was in the last round.
    loaded: Option<FileVersion>,
    seen: Option<FileVersion>,
}

impl ServedFile {
    pub fn new(id: String, file: PathBuf) -> Self {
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
    /// Starts reloading a scene whose file has changed.
    pub(super) fn follow(self: &Arc<Self>, served: &mut ServedFile) {
        if served.is_due()
            && let Ok(live) = self.scene(&served.id)
        {
            tokio::spawn(self.clone().reload(live, served.file.clone()));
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
