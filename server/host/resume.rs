//! Brings saved scenes back. One whose save is sound but cannot run here lies dormant, until that may have changed.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::document::DocumentText;
use super::live::Starting;
use super::thread::Arrival;
use super::{DataFolder, Host, Live, State, blocking};
use crate::assets::Hold;
use crate::base::files::FileVersion;
use crate::base::{Error, Fault, Result};
use crate::runner::{Snapshot, Summary};

/// How long a request that wakes a scene waits for its `on_load`.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Dormancy {
    assets: Hold,
    /// The versions that its assets had when it was last tried.
    versions: Vec<Option<FileVersion>>,
    /// How many scenes were awake then, if it may only have lacked room.
    crowd: Option<usize>,
}

/// The file that a scene is served from, and the script that is in it now.
pub type Served = (PathBuf, Option<String>);

impl Host {
    /// Builds a scene from its save. `None` if it lies dormant, or its save was damaged and is set aside.
    pub(super) async fn resume(
        &self,
        live: &Arc<Live>,
        data: &Arc<DataFolder>,
        served: Option<Served>,
    ) -> Option<Starting> {
        let (folder, id) = (data.clone(), live.id.clone());
        let room = self.check_id(&id).and_then(|()| self.check_room(&self.scenes.lock(), &id));
        let error = match blocking(move || room.and_then(|()| folder.load(&id))).await {
            Err(error) if error.fault == Fault::Unreadable => {
                live.writer.iter().for_each(|writer| writer.retire());
                data.set_aside(&live.id, &data.paths(&live.id), &error);
                self.remove(live).await;
                return None;
            }
            Err(error) => error,
            Ok(mut source) => {
                if let Some((snapshot, writer)) = source.snapshot.as_ref().zip(live.writer.as_ref()) {
                    writer.adopt(
                        snapshot.serial(),
                        self.setup.assets.hold(&live.id, snapshot.assets().clone()).for_save(),
                    );
                    // A script that came over the network since must not get to read beside the file.
                    source.file = served
                        .filter(|(_, script)| script.as_deref() == snapshot.script())
                        .map(|(file, _)| file);
                }
                match live.load(source, Arrival::Resumption).await {
                    Ok(starting) => return Some(starting),
                    Err(error) => error,
                }
            }
        };
        self.put_to_sleep(live, data.clone(), error).await;
        None
    }

    /// Tries again each dormant scene for which something has changed: an asset of its own, or the room that there is.
    pub async fn wake_dormant(&self) {
        let Some(data) = &self.data else { return };
        for live in self.scenes().into_iter().filter(|live| live.shared.state() == State::Dormant) {
            let one_at_a_time = self.resuming.lock().await;
            let crowd = Self::awake(&self.scenes.lock(), &live.id);
            let has_changed = |dormancy: &mut Dormancy| {
                dormancy.versions != self.versions(&dormancy.assets)
                    || dormancy.crowd.is_some_and(|then| crowd < then)
            };
            let Some(_holds_its_assets) = live.dormancy.lock().take_if(has_changed) else { continue };
            let starting = self.resume(&live, data, None).await;
            drop(one_at_a_time);
            if let Some(starting) = starting {
                tracing::info!(scene = live.id, "no longer dormant");
                tokio::time::timeout(PATIENCE, live.started(starting)).await.ok();
            }
        }
    }

    /// See [`Live::restore`]. A dormant scene is not woken from its old save meanwhile.
    pub async fn restore(&self, live: &Live, snapshot: Snapshot) -> Result<()> {
        let _no_waking =
            if live.shared.state() == State::Dormant { Some(self.resuming.lock().await) } else { None };
        live.restore(snapshot).await
    }

    async fn put_to_sleep(&self, live: &Live, data: Arc<DataFolder>, error: Error) {
        tracing::error!(
            scene = live.id,
            "dormant, and left in {}: {error}",
            data.paths(&live.id)[0].display()
        );
        let id = live.id.clone();
        let Summary { document, tick, assets, .. } =
            blocking(move || data.summary(&id)).await.unwrap_or_default();
        let (document, assets) =
            (DocumentText::unbuilt(&live.id, document), self.setup.assets.hold(&live.id, assets));
        let crowd = (error.fault == Fault::Unavailable).then(|| Self::awake(&self.scenes.lock(), &live.id));
        *live.dormancy.lock() = Some(Dormancy { versions: self.versions(&assets), assets, crowd });
        let mut report = live.shared.report.lock();
        (report.status.tick, report.status.time) = (tick, tick as f64 / document.settings.tick_rate);
        drop(report);
        live.shared.document.send_replace(document.into());
        live.shared.lie_dormant(error);
    }

    fn versions(&self, assets: &Hold) -> Vec<Option<FileVersion>> {
        assets.names().iter().map(|name| self.setup.assets.version(name)).collect()
    }
}
