//! Fields as files, over HTTP and through `convert`, `erode` and `export`. The readers' own cases
//! are beside them, in `server/formats/field/tests`.

mod convert;
mod erode;
mod export;
mod http;

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Field, fails, succeeds, tarn};

/// A scratch folder to run commands in. In a command line, `@name` is a file there.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn arguments(&self, line: &str) -> Vec<String> {
        let folder = format!("{}/", self.0.path().display());
        line.split(' ').map(|word| word.replace('@', &folder)).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = tarn();
        command.args(self.arguments(line));
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        succeeds(&mut self.command(line))
    }

    /// Asserts a failure with these `words` that leaves no file behind.
    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        let (before, arguments) = (self.names(), self.arguments(line));
        fails(&arguments.iter().map(|word| word as &dyn AsRef<OsStr>).collect::<Vec<_>>(), words);
        assert_eq!(self.names(), before);
    }

    fn names(&self) -> std::collections::BTreeSet<std::ffi::OsString> {
        fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write_json(&self, name: &str, field: &Field) {
        self.write(
            name,
            serde_json::to_vec(&field.values.chunks(field.columns).collect::<Vec<_>>()).unwrap(),
        );
    }

    fn read_json(&self, name: &str) -> Field {
        let rows: Vec<Vec<f32>> = serde_json::from_slice(&self.read(name)).unwrap();
        Field { columns: rows[0].len(), rows: rows.len(), values: rows.concat() }
    }

    fn read_r16(&self, name: &str) -> Vec<u16> {
        self.read(name).as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect()
    }

    fn picture(&self, name: &str) -> image::DynamicImage {
        image::load_from_memory(&self.read(name)).unwrap()
    }
}

/// A dome from about 1,000 to 2,000 high, off centre so that a flip shows.
fn hill(columns: usize, rows: usize) -> Field {
    Field::from_fn(columns, rows, |column, row| {
        let (x, y) = (column / columns as f64 - 0.4, row / rows as f64 - 0.3);
        1000.0 + 1000.0 * (-8.0 * (x * x + y * y)).exp()
    })
}
