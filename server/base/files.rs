//! Reading and writing local files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::{Error, Fault, Result};

/// How the names of unfinished files begin.
const UNFINISHED: &str = ".tarn-unfinished-";

/// What tells one version of a file from the next without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion {
    modified: Option<SystemTime>,
    pub bytes: u64,
}

/// `None` if there is no such file.
pub fn version(path: &Path) -> Option<FileVersion> {
    let metadata = fs::metadata(path).ok().filter(|metadata| metadata.is_file())?;
    Some(FileVersion { modified: metadata.modified().ok(), bytes: metadata.len() })
}

/// What is known of a file that is looked at again and again.
pub struct WatchedFile {
    /// As it was when it was last read, and at the last look.
    read: Option<FileVersion>,
    seen: Option<FileVersion>,
}

impl WatchedFile {
    pub fn new(path: &Path) -> Self {
        let version = version(path);
        Self { read: version, seen: version }
    }

    /// Like [`WatchedFile::new`], for one that has yet to be read.
    pub fn unread(path: &Path) -> Self {
        Self { read: None, ..Self::new(path) }
    }

    /// Whether it has changed and then stayed the same since the last look, so that it is not read half written.
    pub fn has_changed(&mut self, path: &Path) -> bool {
        let version = version(path);
        let has_settled = std::mem::replace(&mut self.seen, version) == version;
        has_settled && std::mem::replace(&mut self.read, version) != version
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| failure(path, "read", &error))
}

/// Replaces `path` with what `write` writes, whole and synced, or leaves it as it was.
pub fn write_with(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let file = unfinished(path)?;
    // Tells a server that starts on the same folder that the file's writer is alive.
    file.as_file().try_lock().ok();
    let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
    write(&mut writer).and_then(|()| writer.flush()).map_err(|error| failure(path, "write", &error))?;
    drop(writer);
    finish(file, path)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// An empty file beside `path`, with the same extension, which goes away unless it is [`finish`]ed.
pub fn unfinished(path: &Path) -> Result<NamedTempFile> {
    let suffix = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    let mut builder = tempfile::Builder::new();
    builder.prefix(UNFINISHED).suffix(&suffix);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder_of(path)).map_err(|error| failure(path, "write", &error.kind().into()))
}

/// Syncs an [`unfinished`] file and gives it its name.
pub fn finish(file: NamedTempFile, path: &Path) -> Result<()> {
    let renamed = file.as_file().sync_all().and_then(|()| file.persist(path).map_err(|error| error.error));
    renamed.and_then(|_| sync_folder_of(path)).map_err(|error| failure(path, "write", &error))
}

/// Removes the unfinished files that killed processes have left in a folder.
pub fn remove_leftovers(folder: &Path) {
    for name in names_in(folder).into_iter().filter(|name| name.starts_with(UNFINISHED)) {
        let path = folder.join(name);
        let lock = File::options().write(true).open(&path).map(|file| file.try_lock());
        if !matches!(lock, Ok(Err(fs::TryLockError::WouldBlock))) {
            fs::remove_file(path).ok();
        }
    }
}

/// Refuses if the disk that `path` would be on is full or read-only.
pub fn check_writable(path: &Path) -> Result<()> {
    unfinished(path)?.write_all(&[0; 4096]).map_err(|error| failure(path, "write", &error))
}

/// Removes a file for good. One that is not there is no error.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path).and_then(|()| sync_folder_of(path)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(path, "remove", &error)),
        _ => Ok(()),
    }
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| failure(path, "create", &error))
}

/// The names in a folder, sorted; none if it cannot be read.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// This program, to start again. On Linux it is the running one even after an upgrade has replaced its file.
pub fn own_program() -> io::Result<std::path::PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

pub fn failure(path: &Path, verb: &str, error: &io::Error) -> Error {
    let missing = verb == "read" && error.kind() == io::ErrorKind::NotFound;
    let fault = if missing { Fault::NotFound } else { Fault::Unavailable };
    Error::new(fault, format!("cannot {verb} {}: {error}", path.display()))
}

fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder_of(path))?.sync_all() } else { Ok(()) }
}
