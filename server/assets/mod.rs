//! Named pictures and fonts: the server's assets, and how one scene finds those that it names.

mod asset;
mod holds;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use asset::{Asset, AssetKind};
use bytes::Bytes;
pub use holds::Hold;
pub use store::{AssetFile, AssetInfo, Assets};

use crate::base::{Result, files};
use crate::formats::picture;

/// Pictures and fonts by the names that a scene uses for them.
pub type Named = BTreeMap<String, Arc<Asset>>;

/// One scene's view of the assets.
pub struct Pictures {
    pub assets: Arc<Assets>,
    /// Those of this scene alone, which hide assets of the same name: local files, and those of
    /// a snapshot whose names were taken.
    pub own: Named,
    /// Where relative paths start. It is set only while something from a local file is in control.
    pub folder: Option<PathBuf>,
    /// On the names under which the scene shows an asset, or would if there were one.
    pub hold: Hold,
}

impl Pictures {
    pub fn new(assets: Arc<Assets>, scene: &str) -> Self {
        Self { hold: assets.hold(scene, Default::default()), assets, own: Named::new(), folder: None }
    }

    pub fn find(&mut self, name: &str) -> Result<Option<Arc<Asset>>> {
        if let Some(folder) = self.folder.clone() {
            self.read_local(&folder, name)?;
        }
        match self.own.get(name) {
            Some(asset) => Ok(Some(asset.clone())),
            None => {
                self.hold.add(name);
                self.assets.get(name)
            }
        }
    }

    /// Reads again those of its own pictures that are files in `folder`.
    pub fn reread(&mut self, folder: &Path) -> Result<()> {
        self.own.clone().keys().try_for_each(|name| self.read_local(folder, name))
    }

    fn read_local(&mut self, folder: &Path, name: &str) -> Result<()> {
        let path = folder.join(name);
        if Path::new(name).is_relative() && path.is_file() {
            let file = files::read(&path)?;
            if self.own.get(name).is_none_or(|asset| *asset.file() != file) {
                self.keep_file(name, file)?;
            }
        }
        Ok(())
    }

    /// Like [`Pictures::keep`], for a local file, whose owner reads this process's warnings.
    pub fn keep_file(&mut self, name: &str, file: Vec<u8>) -> Result<()> {
        picture::warning(&file).inspect(|warning| tracing::warn!("{name}: {warning}"));
        self.keep(name, file.into())
    }

    /// Makes a picture or font file this scene's own.
    pub fn keep(&mut self, name: &str, file: Bytes) -> Result<()> {
        self.own.insert(name.to_owned(), Asset::decode(file).map_err(|error| error.within(name))?);
        Ok(())
    }

    /// Turns the `wanted` own pictures into assets, where the name is free or holds the same file.
    pub fn share(&mut self, wanted: impl Fn(&String) -> bool) {
        let before = self.hold.names();
        let offer = |name: &String, asset: &Arc<Asset>| {
            self.hold.add(name);
            self.assets.offer(name, asset)
        };
        let shared = self.own.extract_if(.., |name, asset| wanted(name) && offer(name, asset));
        self.hold.keep_only(&shared.map(|(name, _)| name).chain(before).collect());
    }
}
