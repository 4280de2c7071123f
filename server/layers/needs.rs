//! What a layer asks of its scene: room in the budget, pictures and fonts, and links to other layers.

use super::Origin;
use crate::assets::AssetKind;
use crate::expression::Source;

/// The scene admits a layer by these before anything is changed.
#[derive(Default)]
pub struct Needs {
    /// The most memory that it should use, frozen copies for drawing and saving included. That much
    /// is set aside, and what it really holds counts itself.
    pub bytes: u64,
    /// Its fonts too.
    pub pictures: Vec<PictureNeed>,
    pub links: Vec<Link>,
}

pub struct PictureNeed {
    /// Where it is named.
    pub origin: Origin,
    pub name: String,
    pub kind: AssetKind,
    /// Names that the layer can do without an asset for.
    pub built_in: &'static [&'static str],
}

/// A layer's use of another. Linked layers move a tick at a time, and the other cannot be removed.
#[derive(Clone)]
pub struct Link {
    /// Where the other layer is named.
    pub origin: Origin,
    pub layer: String,
    pub purpose: Purpose,
}

#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// It reads the field of this name, with [`super::Env::linked`].
    Reads(String),
    /// What it lets fall lands there, after each tick.
    Lands,
    /// It reads that surface's heights and mask, and its wakes land there.
    Floats,
}

impl Needs {
    pub fn bytes(bytes: u64) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Adds the picture that the parameter `key` names, if it names one.
    pub fn picture(
        mut self,
        key: &'static str,
        name: &Option<String>,
        built_in: &'static [&'static str],
    ) -> Self {
        self.pictures.extend(name.clone().map(|name| PictureNeed {
            origin: Origin::new(&[key]),
            name,
            kind: AssetKind::Picture,
            built_in,
        }));
        self
    }

    /// Adds the font that the parameter `key` names, if it names one.
    pub fn font(mut self, key: &'static str, name: &Option<String>) -> Self {
        let need =
            |name| PictureNeed { origin: Origin::new(&[key]), name, kind: AssetKind::Font, built_in: &[] };
        self.pictures.extend(name.clone().map(need));
        self
    }

    /// Adds what a formula reads from outside its layer.
    pub fn read(&mut self, origin: Origin, source: Source) {
        let is_new = match &source {
            Source::Linked { layer, field } => !self
                .links
                .iter()
                .any(|link| link.layer == *layer && link.purpose == Purpose::Reads(field.clone())),
            Source::Picture(name) => self.pictures.iter().all(|need| need.name != *name),
            Source::Own(_) => false,
        };
        match source {
            _ if !is_new => {}
            Source::Linked { layer, field } => {
                self.links.push(Link { origin, layer, purpose: Purpose::Reads(field) })
            }
            Source::Picture(name) => {
                self.pictures.push(PictureNeed { origin, name, kind: AssetKind::Picture, built_in: &[] })
            }
            Source::Own(_) => {}
        }
    }

    /// Adds a link to the layer that the parameter `key` names, if it names one.
    pub fn link(mut self, key: &'static str, layer: &Option<String>, purpose: Purpose) -> Self {
        self.links.extend(layer.clone().map(|layer| Link { origin: Origin::new(&[key]), layer, purpose }));
        self
    }
}
