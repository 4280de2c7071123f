//! A scene that was named on the command line: its id, and following its file. Any scene follows its modules.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::OptionFuture;

use super::{Host, Live, State, blocking};
use crate::base::files::{self, WatchedFile};
use crate::base::{Error, Result, hash};
use crate::runner::{Origin, Override, Source};

pub struct ServedFile {
    id: String,
    file: PathBuf,
    overrides: Vec<Override>,
    watched: WatchedFile,
}

impl ServedFile {
    pub fn new(id: &str, file: PathBuf, overrides: &[Override], is_loaded: bool) -> Self {
        let watched = if is_loaded { WatchedFile::new(&file) } else { WatchedFile::unread(&file) };
        Self { id: id.into(), file, overrides: overrides.into(), watched }
    }

    fn is_due(&mut self) -> bool {
        self.watched.has_changed(&self.file) && self.file.is_file()
    }

    fn read(&self, host: &Arc<Host>) -> impl Future<Output = Result<Source>> + use<> {
        let (host, file, overrides) = (host.clone(), self.file.clone(), self.overrides.clone());
        blocking(move || Source::open(&file, &host.setup.library, &overrides))
    }
}

impl Host {
    /// Starts reloading a scene whose file has changed.
    pub(super) fn follow(self: &Arc<Self>, served: &mut ServedFile) {
        if let Ok(live) = self.scene(&served.id)
            && live.shared.state() != State::Dormant
            && served.is_due()
        {
            let (source, file) = (served.read(self), served.file.clone());
            tokio::spawn(async move {
                if live.follow(source.await, file).await {
                    tracing::info!(scene = live.id, "reloaded");
                }
            });
        }
    }

    /// Starts reloading a scene if one of its modules has changed.
    pub(super) fn follow_modules(self: &Arc<Self>, live: &Arc<Live>, served: &[ServedFile]) {
        let files = live.shared.module_files.lock().clone();
        if !files.have_changed() {
            return;
        }
        let (live, reading) =
            (live.clone(), served.iter().find(|served| served.id == live.id).map(|file| file.read(self)));
        tokio::spawn(async move {
            let source = OptionFuture::from(reading).await.and_then(Result::ok);
            let followed = live.run_and_save(|runner| {
                runner
                    .follow_modules(source)
                    .inspect_err(|error| runner.outbox().report(runner.scene().tick(), error))
            });
            if followed.await.is_ok() {
                tracing::info!(scene = live.id, "reloaded, as a module has changed");
            }
        });
    }

    /// The id of the scene that `argument` is served as, after the `earlier` ids and arguments. It is the name with
    /// `-` for what an id cannot hold, unless that could be another file's too: then it ends in a checksum of the name.
    pub(super) fn id_for_argument(
        &self,
        argument: &Path,
        digest: Option<u32>,
        earlier: &[(&str, &Path)],
    ) -> Result<String> {
        let (name, plain) = (stem(argument), plain_name(argument));
        let plain_id = self.id_for(&plain);
        let readable = Some(plain.trim_matches('-')).filter(|rest| !rest.is_empty()).unwrap_or("scene");
        let distinct_id = self.id_for(&format!("{readable:.20}-{:08x}", hash::checksum(name.as_bytes())));
        let saved = |id: &str| self.data.as_ref()?.summary(id).ok().map(|summary| summary.origin);
        let is_taken = earlier.iter().any(|(id, other)| *id == plain_id && stem(other) != name);
        let is_plain = !is_taken
            && (plain == name
                || (saved(&distinct_id).is_none()
                    && match saved(&plain_id) {
                        Some(Origin { file_stem: Some(saved_name), .. }) => saved_name == name,
                        // Format 1 did not say whose save it was.
                        Some(origin) => origin.digest == digest || !has_lookalike(argument),
                        None => {
                            plain.contains(|letter: char| letter.is_ascii_alphabetic()) || name.is_ascii()
                        }
                    }));
        let id = if is_plain { plain_id } else { distinct_id };
        if earlier.iter().any(|(other, _)| *other == id) {
            return Err(Error::invalid(format!("two arguments would both be the scene `{id}`; rename one")));
        }
        Ok(id)
    }
}

impl Live {
    /// Takes up what was read from its `file`, and says whether it could. If not, its script's error says why.
    pub(super) async fn follow(&self, source: Result<Source>, file: PathBuf) -> bool {
        let followed = self.run_and_save(move |runner| {
            let outcome =
                source.and_then(|source| runner.follow(source).map_err(|error| Source::locate(error, &file)));
            outcome.inspect_err(|error| runner.outbox().report(runner.scene().tick(), error))
        });
        followed.await.is_ok()
    }
}

fn stem(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

fn plain_name(path: &Path) -> String {
    stem(path)
        .chars()
        .take(64)
        .map(|letter| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' })
        .collect()
}

/// Whether a file of the same type beside it has another name, but the same plain one.
fn has_lookalike(file: &Path) -> bool {
    let mut others = files::names_in(files::folder_of(file)).into_iter().map(PathBuf::from);
    others.any(|other| {
        other.extension() == file.extension()
            && stem(&other) != stem(file)
            && plain_name(&other) == plain_name(file)
    })
}
