//! The host's round in the background: changed files, dormant scenes, idle painters, and scenes whose `ttl` is over.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::served_file::ServedFile;
use super::{Host, Live, State};
use crate::base::budget;

/// Files are polled, since that also works on network folders and through swapped symbolic links.
const ROUND: Duration = Duration::from_millis(200);
const KEEP_IDLE_PAINTER: Duration = Duration::from_secs(5);

impl Host {
    pub(super) async fn keep_house(self: Arc<Self>, mut served: Vec<ServedFile>) {
        loop {
            tokio::time::sleep(ROUND).await;
            served.iter_mut().for_each(|served| self.follow(served));
            if self.setup.assets.changed_outside() {
                let host = self.clone();
                tokio::spawn(async move { host.refresh_scenes(|_| true).await });
            }
            let scenes = self.scenes();
            if scenes.iter().any(|live| live.shared.state() == State::Dormant)
                && self.resuming.try_lock().is_ok()
            {
                let host = self.clone();
                tokio::spawn(async move { host.wake_dormant().await });
            }
            for live in scenes {
                self.follow_modules(&live, &served);
                if let Ok(mut painter) = live.painter.try_lock() {
                    painter.take_if(|(_, used)| used.elapsed() > KEEP_IDLE_PAINTER || budget::is_tight());
                }
                if has_expired(&live)
                    && let Err(error) = self.delete(&live.id).await
                {
                    tracing::error!(scene = live.id, "its ttl is over, but: {error}");
                    live.note_use();
                }
            }
        }
    }
}

fn has_expired(live: &Live) -> bool {
    let ttl = live.shared.document.borrow().settings.ttl;
    let report = live.shared.report.lock();
    let unused = live.shared.viewers.load(Relaxed) == 0
        && report.progress().is_none()
        && report.status.state != State::Dormant;
    unused && ttl.is_some_and(|ttl| report.last_used.elapsed().as_secs_f64() > ttl)
}
