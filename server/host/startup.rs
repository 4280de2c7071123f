//! Starts the first scenes: the saved ones, those of the command line, or else the demo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::served_file::ServedFile;
use super::{Host, SaveMode};
use crate::base::{Error, Fault, Result, declare};
use crate::runner::Source;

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
            served.extend(source.file.clone().map(|file| ServedFile::new(id.clone(), file)));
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
}
