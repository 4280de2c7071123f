//! Finds the pictures and fonts that layers name, in their parameters or in their state.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Scene;
use crate::assets::{Asset, Named};
use crate::base::Result;
use crate::layers::PictureNeed;

impl Scene {
    /// The pictures and fonts that the layers use.
    pub fn pictures_in_use(&self) -> Named {
        self.slots.iter().flat_map(|slot| slot.pictures.clone()).collect()
    }

    /// `None` for a built-in picture. One that a layer holds is only looked up again if `is_stale`.
    pub(super) fn find_picture(&mut self, need: &PictureNeed, is_stale: bool) -> Result<Option<Arc<Asset>>> {
        let found = match self.slots.iter().find_map(|slot| slot.pictures.get(&need.name).cloned()) {
            // A picture that is in use outlives its file being removed from a shared folder.
            Some(held) if is_stale => {
                let found = self.pictures.find(&need.name).ok().flatten();
                found.filter(|asset| asset.kind() == need.kind).or(Some(held))
            }
            Some(held) => Some(held),
            None => self.pictures.find(&need.name)?,
        };
        match found {
            Some(asset) if asset.kind() == need.kind => Ok(Some(asset)),
            _ if need.built_in.contains(&&*need.name) => Ok(None),
            Some(asset) => Err(need.origin.blame(asset.mistaken_for(need.kind, &need.name))),
            None => Err(need.origin.blame(self.pictures.assets.unknown(&need.name, need.built_in))),
        }
    }

    /// Gives a layer more pictures, for its state to show.
    pub(super) fn take_up_pictures(&mut self, index: usize, needs: &[PictureNeed]) -> Result<()> {
        for need in needs {
            let slot = &self.slots[index];
            if slot.pictures.contains_key(&need.name) || slot.built_in.contains(&need.name) {
                continue;
            }
            match self.find_picture(need, true)? {
                Some(picture) => drop(self.slots[index].pictures.insert(need.name.clone(), picture)),
                None => self.slots[index].built_in.push(need.name.clone()),
            }
        }
        Ok(())
    }

    /// Takes from a layer the pictures that its state no longer shows, and says whether there were any.
    pub(super) fn put_down_pictures(&mut self, index: usize) -> bool {
        let slot = &mut self.slots[index];
        let Some(needs) = slot.layer.pictures_in_state() else { return false };
        let before = slot.pictures.len() + slot.built_in.len();
        let names: BTreeSet<_> = needs.iter().map(|need| &need.name).collect();
        slot.pictures.retain(|name, _| names.contains(name));
        slot.built_in.retain(|name| names.contains(name));
        slot.pictures.len() + slot.built_in.len() < before
    }

    /// Lets go of its own pictures that no layer uses, and of its hold on such assets.
    pub(super) fn release_pictures(&mut self) {
        let in_use = self.pictures_in_use();
        self.pictures.own.retain(|name, _| in_use.contains_key(name));
        let names = self.slots.iter().flat_map(|slot| slot.pictures.keys().chain(&slot.built_in));
        let assets = names.filter(|name| !self.pictures.own.contains_key(*name)).cloned().collect();
        self.pictures.hold.keep_only(&assets);
    }
}
