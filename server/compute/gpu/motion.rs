//! Records `shaders/compute/motion.wgsl`, which finds whether fields have changed.

use std::rc::Rc;

use wgpu::BufferUsages;

use crate::compute::Field;
use crate::device::{Bind, Buffer, Kernel, Readback, Recorder, uniform};

static FIND_MOTION: Kernel = Kernel::new("compute/motion", "find_motion");

pub struct MotionFinder {
    recorder: Rc<Recorder>,
    /// A word that is not 0 once motion has been found.
    pub found: Buffer,
}

impl MotionFinder {
    pub fn new(recorder: Rc<Recorder>) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { found: recorder.zeroed_buffer("motion", 4, usage), recorder }
    }

    /// Looks whether any cell differs by more than `tolerance`.
    pub fn compare(&self, now: &Field, before: &Field, tolerance: f32) {
        let binds = [
            ("tolerance", uniform(&tolerance)),
            ("heights", Bind::Texture(now.texture(&self.recorder))),
            ("previous", Bind::Texture(before.texture(&self.recorder))),
            ("found", Bind::Buffer(&self.found)),
        ];
        self.recorder.dispatch(&FIND_MOTION, &binds, now.size());
    }

    /// A word that is 0 if no look since the last question found motion.
    pub fn ask(&self) -> Option<Readback> {
        let asked = self.recorder.ask_buffer(&self.found, 0, 4);
        self.recorder.clear_buffer(&self.found, 4);
        asked.ok()
    }
}
