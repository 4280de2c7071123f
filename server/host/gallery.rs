//! Pictures of the presets, drawn when first asked for.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;

use super::{Host, blocking};
use crate::base::{Cancel, Object, Result};
use crate::device;
use crate::formats::frame::FrameFormat;
use crate::render::{Framing, Painter};
use crate::runner::{Runner, Setup, Source};

/// A preset is shown this far into its life, or as far as it gets in the time allowed.
const SCENE_SECONDS: f64 = 4.0;
const TIME_ALLOWED: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Gallery {
    /// Each preset's picture, with the script that it shows.
    pictures: Mutex<HashMap<String, (String, Bytes)>>,
    /// A page asks for all at once; they are drawn one by one, to leave room for the running scenes.
    turn: tokio::sync::Mutex<()>,
}

impl Host {
    /// A JPEG of a preset, 480 pixels wide.
    pub async fn preset_picture(&self, name: &str) -> Result<Bytes> {
        let script = self.setup.library.preset(name)?.script;
        let known = || {
            self.gallery
                .pictures
                .lock()
                .get(name)
                .filter(|(shown, _)| *shown == script)
                .map(|(_, jpeg)| jpeg.clone())
        };
        if let Some(jpeg) = known() {
            return Ok(jpeg);
        }
        let _turn = self.gallery.turn.lock().await;
        if let Some(jpeg) = known() {
            return Ok(jpeg);
        }
        let (setup, preset) = (self.setup.clone(), name.to_owned());
        let jpeg = blocking(move || draw(&setup, preset)).await?;
        self.gallery.pictures.lock().insert(name.into(), (script, jpeg.clone()));
        Ok(jpeg)
    }
}

fn draw(setup: &Arc<Setup>, preset: String) -> Result<Bytes> {
    device::gpu()?;
    let (source, started) =
        (Source::of(Object::from_iter([("preset".into(), preset.into())])), Instant::now());
    let runner = Runner::new(setup, "gallery", source, Rc::new(|_, _| Ok(())), Cancel::default())?;
    while runner.scene().time() < SCENE_SECONDS && started.elapsed() < TIME_ALLOWED {
        runner.advance(4);
        runner.outbox().take();
    }
    let (draw_list, framing) = (runner.scene().draw_list()?, Framing::new(Some(480), None, None));
    Ok(Painter::default().paint(&draw_list, framing)?.encode(FrameFormat::Jpeg { quality: 85 })?.into())
}
