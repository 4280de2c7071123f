//! The files that a scene's modules come from, for another thread to watch.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::base::files::WatchedFile;

#[derive(Clone, Default)]
pub struct ModuleFiles(Arc<Mutex<BTreeMap<PathBuf, WatchedFile>>>);

impl ModuleFiles {
    /// Call it before reading the file.
    pub(super) fn watch(&self, path: PathBuf) {
        let file = WatchedFile::new(&path);
        self.0.lock().entry(path).or_insert(file);
    }

    pub(super) fn keep_only(&self, paths: &[PathBuf]) {
        self.0.lock().retain(|path, _| paths.contains(path));
    }

    /// Says so once for each time that any has been saved, made or removed.
    pub fn have_changed(&self) -> bool {
        self.0.lock().iter_mut().filter_map(|(path, file)| file.has_changed(path).then_some(())).count() > 0
    }
}
