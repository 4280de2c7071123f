//! Keeps track of which of a guarded formula's outputs have overflowed, wherever it runs.
//!
//! The device stops its own work, so no result depends on when the scene hears of that.

use std::cell::Cell;
use std::rc::Rc;

use wgpu::BufferUsages;

use super::lookout::Lookout;
use crate::compute::kernels::formula::Overflow;
use crate::compute::{Workspace, gpu};
use crate::device::{Buffer, Recorder};

pub struct Guard {
    /// All that there is natively, and else what was last heard from the device.
    known: Cell<Overflow>,
    device: Option<(Rc<Recorder>, Buffer)>,
    /// Whether the device may have found more since, and whether it may have stopped since.
    may_have_overflowed: Cell<bool>,
    may_have_stopped: Cell<bool>,
    lookout: Lookout,
}

impl Guard {
    pub fn new(workspace: &Workspace) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let device = workspace.recorder.clone().map(|recorder| {
            let buffer = recorder.zeroed_buffer("overflow", size_of::<Overflow>() as u64, usage);
            (recorder, buffer)
        });
        let (known, may_have_overflowed, may_have_stopped) = Default::default();
        Self { known, device, may_have_overflowed, may_have_stopped, lookout: Lookout::new() }
    }

    /// How things stand. It may wait for the device.
    pub fn read(&self) -> Overflow {
        if let Some((recorder, buffer)) = self.device.as_ref().filter(|_| self.may_have_overflowed.take()) {
            let mut overflow = Overflow::default();
            let asked = recorder.ask_buffer(buffer, 0, size_of::<Overflow>());
            recorder.collect(asked, bytemuck::bytes_of_mut(&mut overflow));
            self.known.set(overflow);
            self.may_have_stopped.set(false);
        }
        self.known.get()
    }

    /// Like [`Guard::read`], but only sure of whether it has stopped, for which it seldom has to wait.
    pub fn read_stop(&self) -> Option<Overflow> {
        let overflow = if self.may_have_stopped.get() { self.read() } else { self.known.get() };
        (overflow.stopped_by != 0).then_some(overflow)
    }

    /// What has been heard so far. It never waits, and asks the device again now and then.
    pub fn listen(&mut self) -> Overflow {
        if let Some(heard) = self.lookout.answer::<Overflow>().filter(|_| self.known.get().stopped_by == 0) {
            // It may be older than what has been read since.
            self.known.set(Overflow { so_far: heard.so_far | self.known.get().so_far, ..heard });
        }
        if let Some((recorder, buffer)) = self.device.as_ref().filter(|_| self.lookout.is_due()) {
            self.lookout.expect(recorder.ask_buffer(buffer, 0, size_of::<Overflow>()).ok());
        }
        self.known.get()
    }

    pub fn write(&mut self, overflow: Overflow) {
        if let Some((recorder, buffer)) = &self.device {
            recorder.write_buffer(buffer, 0, bytemuck::bytes_of(&overflow));
        }
        (self.known, self.lookout) = (overflow.into(), Lookout::new());
        (self.may_have_overflowed, self.may_have_stopped) = Default::default();
    }

    /// Stops repeating formulas at this time, if anything has overflowed.
    pub fn stop_if_overflowed(&mut self, time: f64) {
        match (&self.device, self.known.get_mut()) {
            (Some((recorder, buffer)), _) => {
                gpu::formula::stop_if_overflowed(recorder, buffer, time);
                (self.may_have_overflowed, self.may_have_stopped) = (true.into(), true.into());
            }
            (None, known) if known.stopped_by == 0 => {
                (known.stopped_by, known.stopped_at) = (known.so_far, time)
            }
            (None, _) => {}
        }
    }

    /// Its buffer, for a kernel that may note an overflow there.
    pub(super) fn buffer(&self) -> Option<&Buffer> {
        self.may_have_overflowed.set(true);
        self.device.as_ref().map(|(_, buffer)| buffer)
    }

    /// Notes the outputs that overflowed in the native kernel.
    pub(super) fn note(&mut self, outputs: u32) {
        if outputs != 0 {
            let known = self.read();
            self.write(Overflow { so_far: known.so_far | outputs, ..known });
        }
    }
}
