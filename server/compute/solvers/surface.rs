//! A wave surface: ripples, or a mesh of springs.

use std::ops::Range;

use super::landings::{Heaviest, Landed};
use super::lookout::Lookout;
use super::{Landings, Patch};
use crate::base::Grid;
use crate::compute::cpu::{self, surface::CpuSurface};
use crate::compute::gpu::surface::GpuSurface;
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::landing::Rings;
use crate::compute::kernels::press;
use crate::compute::kernels::stamp::StampParams;
use crate::compute::kernels::wave::{Edges, STILL_WITHIN, WaveParams, Waves};
use crate::compute::{Field, Workspace};

pub struct Surface {
    pub waves: Waves,
    pub(super) workspace: Workspace,
    pub(super) twin: Twin,
    /// The coefficients and the fields' versions after the last step, and its last drives. While
    /// they stay the same, nothing has disturbed it.
    left_as: (Option<(WaveParams, [u64; 5])>, Vec<Drive>),
    is_resting: bool,
    /// The versions of the heights that were last known to be 0 everywhere.
    flat: [u64; 2],
    lookout: Lookout,
    /// What the press kernel needs, with the versions of the pressure and the ground, and the edges, that gave it.
    pushes: Option<(([u64; 2], u32), Field)>,
}

pub(super) enum Twin {
    Cpu(Box<CpuSurface>),
    Gpu(Box<GpuSurface>),
}

impl Twin {
    fn step(&mut self, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        match self {
            Self::Cpu(cpu) => cpu.step(waves, params, substeps),
            Self::Gpu(gpu) => gpu.step(waves, params, substeps),
        }
    }

    fn press(&mut self, heights: &mut Field, pushes: &Field, pull: f32) {
        match self {
            Self::Cpu(_) => cpu::surface::press(heights, pushes, pull),
            Self::Gpu(gpu) => gpu.press(heights, pushes, pull),
        }
    }
}

impl Surface {
    /// How many fields it takes at most: those of [`Waves`] but `keeps` and `pressure`, and two more to work in.
    pub const FIELDS: u64 = 6;

    /// Flat, and at rest.
    pub fn new(workspace: &Workspace, size: [u32; 2]) -> Self {
        let waves = Waves::new(workspace, size);
        let twin = match workspace.recorder.clone() {
            Some(recorder) => Twin::Gpu(GpuSurface::new(recorder, &waves).into()),
            None => Twin::Cpu(CpuSurface::new(size).into()),
        };
        Self {
            waves,
            workspace: workspace.clone(),
            twin,
            left_as: Default::default(),
            is_resting: true,
            flat: [0; 2],
            lookout: Lookout::new(),
            pushes: None,
        }
    }

    /// Takes substeps, and says whether they may have moved it.
    pub fn step(&mut self, params: &WaveParams, substeps: u64) -> bool {
        let pushes = self.take_pushes(params);
        let has_moved =
            self.run(params, &[], substeps, self.stays_flat(&[]), |twin, waves, range| match &pushes {
                None => twin.step(waves, params, range.end - range.start),
                Some((_, pushes)) => range.for_each(|_| {
                    twin.step(waves, params, 1);
                    twin.press(&mut waves.height, pushes, params.pull);
                }),
            });
        // The native kernel counts as changing the ground, whose padding it fills.
        self.pushes = pushes.map(|(_, pushes)| (self.pushes_key(params), pushes));
        has_moved
    }

    fn pushes_key(&self, params: &WaveParams) -> ([u64; 2], u32) {
        ([self.waves.pressure.version(), self.waves.ground.version()], params.edges)
    }

    /// `None` if the press kernel has nothing to do.
    fn take_pushes(&mut self, params: &WaveParams) -> Option<(([u64; 2], u32), Field)> {
        let (key, kept) = (self.pushes_key(params), self.pushes.take());
        let made = || (key, Field::of(&self.workspace, press::pushes(&self.waves, Edges::of(params))));
        let is_pressed = self.waves.pressure.even() != Some(0.0) && self.deep().is_none();
        is_pressed.then(|| kept.filter(|(made_for, _)| *made_for == key).unwrap_or_else(made))
    }

    /// For each `per_substep` of the drives: takes a substep, then applies them. With `patches` there is
    /// one substep, and they follow. Says whether that may have moved it.
    pub fn step_driven(
        &mut self,
        params: &WaveParams,
        drives: &[Drive],
        per_substep: usize,
        patches: &mut [&mut Patch],
    ) -> bool {
        if patches.iter_mut().fold(false, |any, patch| any | patch.take_change()) {
            self.left_as.0 = None;
        }
        let stays_flat = patches.is_empty() && self.stays_flat(drives);
        self.run(params, drives, (drives.len() / per_substep) as u64, stays_flat, |twin, waves, range| {
            let drives = &drives[range.start as usize * per_substep..range.end as usize * per_substep];
            match twin {
                Twin::Cpu(cpu) => drives.chunks(per_substep).for_each(|drives| {
                    cpu.step(waves, params, 1);
                    cpu.drive(waves, drives);
                }),
                Twin::Gpu(gpu) => gpu.drive(waves, Some(params), drives, per_substep),
            }
            patches.iter().for_each(|patch| patch.apply(&mut waves.height, twin));
        })
    }

    /// Sets which nodes are held or pushed, and by which of a substep's drives. Those of the single
    /// nodes of `border` are for the margin beyond them.
    pub fn set_spans(&mut self, spans: Vec<Span>, border: Vec<Span>) {
        self.left_as.0 = None;
        match &mut self.twin {
            Twin::Cpu(cpu) => (cpu.spans, cpu.border) = (spans, border),
            Twin::Gpu(gpu) => gpu.set_spans(&spans, &border),
        }
    }

    /// Applies one substep's drives and patches to the heights.
    pub fn drive(&mut self, drives: &[Drive], patches: &[&mut Patch]) {
        let stays_flat = self.stays_flat(drives);
        match &mut self.twin {
            _ if stays_flat => {}
            Twin::Cpu(cpu) => cpu.drive(&mut self.waves, drives),
            Twin::Gpu(gpu) => gpu.drive(&mut self.waves, None, drives, drives.len()),
        }
        patches.iter().for_each(|patch| patch.apply(&mut self.waves.height, &mut self.twin));
    }

    /// Adds each stamp to both heights, so that it starts at rest.
    pub fn stamp(&mut self, stamps: &[StampParams]) {
        match &self.twin {
            Twin::Cpu(_) => cpu::surface::stamp(&mut self.waves, stamps),
            Twin::Gpu(gpu) => gpu.stamp(&mut self.waves, stamps),
        }
    }

    /// Makes a ring for each drop and a wake for each hull, and says whether that may have moved it. Snow
    /// makes nothing.
    pub fn catch(&mut self, landings: &Landings, rings: Rings) -> bool {
        let (before, Heaviest { drop, .. }) = (self.waves.versions(), landings.heaviest);
        match (&mut self.twin, &landings.landed) {
            _ if drop == 0.0 && landings.widest_hull == 0.0 => {}
            (Twin::Gpu(gpu), Landed::OnDevice(lists)) => {
                gpu.rings(&mut self.waves, lists, rings, rings.cells(drop, landings.widest_hull))
            }
            (Twin::Cpu(_), Landed::Listed(list)) => {
                for some in list.chunks(64).take_while(|_| !self.workspace.is_cancelled()) {
                    cpu::landing::rings(&mut self.waves, some, rings);
                }
            }
            _ => {}
        }
        if landings.seem_empty {
            self.left_as
                .0
                .iter_mut()
                .filter(|(_, left)| *left == before)
                .for_each(|(_, left)| *left = self.waves.versions());
        }
        !landings.seem_empty && self.waves.versions() != before
    }

    /// Keeps the velocity when the number of substeps in a tick changes.
    pub fn change_substeps(&mut self, from: u32, to: u32) {
        if from != 0 && from != to && !self.is_flat() {
            let share = from as f32 / to as f32;
            self.scale_velocities(|_| share);
        }
    }

    /// Multiplies the velocity of each cell by what `share` gives for its index. It may wait for the device.
    pub fn scale_velocities(&mut self, share: impl Fn(usize) -> f32) {
        let scale = |index, height: f32, previous: &mut f32| {
            if share(index) != 1.0 {
                *previous = height - (height - *previous) * share(index);
            }
        };
        let cells = self.waves.previous.grid_mut().values.iter_mut().zip(&self.waves.height.grid().values);
        cells.enumerate().for_each(|(index, (previous, height))| scale(index, *height, previous));
        self.edit_margin(|nearest, cell| scale(nearest, cell.height, &mut cell.previous));
        if let Some([now, before]) = &mut self.waves.sponge {
            // Deep water has one share for all its cells.
            let cells = before.grid_mut().values.iter_mut().zip(&now.grid().values);
            cells.for_each(|(previous, height)| scale(0, *height, previous));
        }
    }

    /// Whether it is known to be 0 everywhere.
    pub fn is_flat(&self) -> bool {
        self.stays_flat(&[])
    }

    /// How many to take before asking whether the work is cancelled: whole passes of either kernel.
    fn substeps_between_looks(&self) -> u64 {
        let (updates, pass) = if self.workspace.is_on_device() { (1 << 25, 8) } else { (1 << 30, 12) };
        let (updates, pass) = if self.deep().is_some() { (updates / 8, 1) } else { (updates, pass) };
        (updates / Grid::cells(self.waves.height.size()).max(1) as u64).max(1).next_multiple_of(pass)
    }

    fn stays_flat(&self, drives: &[Drive]) -> bool {
        let heights = [&self.waves.height, &self.waves.previous].into_iter();
        heights.zip(self.flat).all(|(field, flat)| field.even() == Some(0.0) || field.version() == flat)
            && self.waves.pressure.even() == Some(0.0)
            && drives.iter().all(|drive| drive.keeps_zero())
    }

    /// Has `take` take the substeps, and watches for the surface coming to rest. One that is at rest
    /// is stepped all the same, so no result depends on when that is noticed.
    fn run(
        &mut self,
        params: &WaveParams,
        drives: &[Drive],
        substeps: u64,
        stays_flat: bool,
        take: impl Fn(&mut Twin, &mut Waves, Range<u64>),
    ) -> bool {
        if substeps == 0 {
            return false;
        }
        let (workspace, stretch) = (self.workspace.clone(), self.substeps_between_looks());
        let take = |twin: &mut Twin, waves: &mut Waves, range: Range<u64>| {
            for first in range.clone().step_by(stretch as usize).take_while(|_| !workspace.is_cancelled()) {
                take(twin, waves, first..range.end.min(first + stretch));
            }
        };
        if stays_flat {
            take(&mut self.twin, &mut self.waves, 0..substeps);
            self.flat = [self.waves.height.version(), self.waves.previous.version()];
            return false;
        }
        let each_substep = || drives.chunks((drives.len() / substeps as usize).max(1));
        let (state, last_drives) = &self.left_as;
        if *state != Some((*params, self.waves.versions()))
            || each_substep().any(|drives| drives != last_drives)
        {
            (self.is_resting, self.lookout) = (false, Lookout::new());
        }
        self.is_resting |= self.lookout.answer() == Some(0_u32);
        let (has_moved, mut done) = (!self.is_resting, 0);
        // A standing wave is still for a moment too, so it takes two substeps in a row to tell.
        if has_moved && self.lookout.is_due() {
            let moved_before = self.find_motion();
            take(&mut self.twin, &mut self.waves, 0..1);
            (self.is_resting, done) = (!(moved_before | self.find_motion()), 1);
            if let Twin::Gpu(gpu) = &self.twin {
                self.lookout.expect(gpu.motion.ask());
            }
        }
        if done < substeps {
            take(&mut self.twin, &mut self.waves, done..substeps);
        }
        self.left_as =
            (Some((*params, self.waves.versions())), each_substep().last().unwrap_or_default().into());
        has_moved
    }

    /// False if the last substep is known to have moved nothing. The device answers later.
    fn find_motion(&mut self) -> bool {
        match &self.twin {
            Twin::Cpu(_) => cpu::surface::has_moved(&mut self.waves),
            Twin::Gpu(gpu) => {
                gpu.motion.compare(&self.waves.height, &self.waves.previous, STILL_WITHIN);
                true
            }
        }
    }
}
