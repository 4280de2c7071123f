//! What a layer draws on: the picture so far, and things kept from the stream's last frame.

use std::any::Any;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::COLOR;
use super::native::Painted;
use crate::base::Error;
use crate::device::{Recorder, Texture};

/// An immutable copy of what one layer looks like at one moment. It is drawn off the scene's thread.
pub trait Drawable: Send + Sync {
    /// It fails through the canvas's recorder.
    fn draw(&self, canvas: &mut Canvas);

    /// For a drawable that stays the same from frame to frame, a key that changes when it does. The
    /// still layers at the bottom of a scene are drawn only when a key changes.
    fn still(&self) -> Option<u64> {
        None
    }

    /// Whether it calls [`Canvas::below`] or [`Canvas::replace`], and so may sample the layers below anywhere.
    fn looks_below(&self) -> bool {
        false
    }

    /// Whether it only blends onto [`Canvas::over`], and goes by that target's size and [`Canvas::shown`].
    /// Such layers at the top of a scene stay sharp in a crop so close that the others are enlarged.
    fn can_draw_close_up(&self) -> bool {
        false
    }
}

/// A key for [`Drawable::still`] and [`Canvas::keep`].
pub fn key_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// It shows the whole scene, so `uv` from 0 to 1 spans both.
pub struct Canvas {
    pub recorder: Recorder,
    /// In pixels of the frame.
    pub size: [u32; 2],
    /// In scene pixels.
    pub scene_size: [f32; 2],
    /// Everything drawn so far; `None` while that is nothing, or `painted`.
    pub(super) below: Option<Texture>,
    pub(super) painted: Option<Painted>,
    /// The still bottom layers. Nothing draws on it.
    pub(super) backdrop: Option<Texture>,
    /// The key of the layers in the backdrop.
    pub(super) backdrop_key: Option<u64>,
    /// The layer that is drawing; 0 for the canvas itself.
    pub(super) layer: u64,
    /// The left, top, right and bottom of all that matters of that layer.
    pub(super) clip: Option<[u32; 4]>,
    /// What [`Canvas::shown`] is, while the target holds an enlarged part of the scene.
    pub(super) close_up: Option<[f64; 4]>,
    /// See [`Canvas::complain`].
    pub(super) complaint: Option<Error>,
    kept: HashMap<(u64, &'static str), Kept>,
}

struct Kept {
    key: u64,
    value: Box<dyn Any + Send>,
}

impl Canvas {
    pub(super) fn new(recorder: Recorder, size: [u32; 2], scene_size: [f32; 2]) -> Self {
        Self {
            recorder,
            size,
            scene_size,
            below: None,
            painted: None,
            backdrop: None,
            backdrop_key: None,
            layer: 0,
            clip: None,
            close_up: None,
            complaint: None,
            kept: HashMap::new(),
        }
    }

    /// Whether it draws without a GPU, so that detail costs more.
    pub fn is_software(&self) -> bool {
        self.recorder.gpu.is_software()
    }

    /// Frame pixels per scene pixel.
    pub fn scale(&self) -> f32 {
        self.size[0] as f32 / self.scene_size[0]
    }

    /// The left, top, width and height of what the target shows, in scene pixels.
    pub fn shown(&self) -> [f64; 4] {
        self.close_up.unwrap_or([0.0, 0.0, self.scene_size[0].into(), self.scene_size[1].into()])
    }

    /// The left, top, right and bottom of all that matters of the layer that is drawing.
    pub fn clipped_edges(&self) -> [u32; 4] {
        let [width, height] = self.size;
        self.clip.map_or([0, 0, width, height], |[left, top, right, bottom]| {
            [left, top, right.min(width), bottom.min(height)]
        })
    }

    /// Says in the layer's status that it is not drawn as it should be. The frame goes on.
    pub fn complain(&mut self, error: Error) {
        self.complaint = Some(error);
    }

    /// A target that holds the layers below, to blend onto.
    pub fn over(&mut self) -> Texture {
        self.upload();
        match self.below.clone() {
            Some(below) if self.below != self.backdrop => self.clipped(below),
            below => {
                let target = self.cover();
                match below {
                    Some(backdrop) => self.recorder.copy(&backdrop, &target),
                    None => self.recorder.clear(&target),
                }
                target
            }
        }
    }

    /// The layers below, to sample.
    pub fn below(&mut self) -> Texture {
        self.below.clone().unwrap_or_else(|| self.over())
    }

    /// The layers below to sample, and a target of which every pixel must then be drawn.
    pub fn replace(&mut self) -> (Texture, Texture) {
        (self.below(), self.cover())
    }

    /// A target of which every pixel must be drawn, for a layer that hides all below it.
    pub fn cover(&mut self) -> Texture {
        (self.below, self.painted) = (None, None);
        self.recorder.clip(None);
        let target = self.recorder.texture("frame", self.size, COLOR);
        self.below = Some(target.clone());
        self.clipped(target)
    }

    fn clipped(&self, target: Texture) -> Texture {
        self.recorder.clip(self.clip.map(|edges| (target.clone(), edges)));
        target
    }

    /// What `make` gave this layer under `name` in an earlier frame, for as long as `key` is the same.
    pub fn keep<T: Clone + Send + 'static>(
        &mut self,
        name: &'static str,
        key: u64,
        make: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let kept = self.kept.get(&(self.layer, name)).filter(|kept| kept.key == key);
        if let Some(value) = kept.and_then(|kept| kept.value.downcast_ref::<T>()) {
            return value.clone();
        }
        // What is replaced goes back to the pool first, where `make` may find it.
        self.kept.remove(&(self.layer, name));
        let value = make(self);
        self.kept.insert((self.layer, name), Kept { key, value: Box::new(value.clone()) });
        value
    }

    /// One transparent texel, to bind in the place of a texture that there is none of.
    pub fn blank(&mut self) -> Texture {
        self.keep("blank", 0, |canvas| {
            let blank = canvas.recorder.texture("blank", [1, 1], COLOR);
            canvas.recorder.clear(&blank);
            blank
        })
    }

    /// Lets go of what was kept for layers that are gone.
    pub(super) fn forget_all_but(&mut self, is_present: impl Fn(u64) -> bool) {
        self.kept.retain(|&(layer, _), _| layer == 0 || is_present(layer));
    }
}
