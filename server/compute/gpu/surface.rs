//! Records the wave, drive and stamp kernels over the fields of [`Waves`].

use std::rc::Rc;

use wgpu::BufferUsages;

use super::deep::GpuDeep;
use super::landing::{LandingLists, Sums};
use super::margin::{Driving, GpuMargin};
use super::motion::MotionFinder;
use super::wave::WaveKernel;
use crate::compute::Field;
use crate::compute::kernels::drive::{Drive, DriveParams, Span};
use crate::compute::kernels::landing::Rings;
use crate::compute::kernels::stamp::StampParams;
use crate::compute::kernels::wave::{WaveParams, Waves};
use crate::device::{Bind, Buffer, Kernel, Recorder, Texture, uniform};

static STAMP: Kernel = Kernel::new("compute/stamp", "stamp");
static DRIVE: Kernel = Kernel::new("compute/drive", "drive");
static PRESS: Kernel = Kernel::new("compute/press", "press");
static RINGS: [Kernel; 2] =
    [Kernel::new("compute/rings", "add_up"), Kernel::new("compute/rings", "hand_over")];

/// 64 MiB of them: half of the smallest limit on a storage buffer.
const SPANS_PER_BUFFER: usize = 4 << 20;

pub struct GpuSurface {
    pub recorder: Rc<Recorder>,
    kernel: WaveKernel,
    /// A single texel that stands in for the ponds where there is only one.
    one_pond: Field,
    spans: SpanLists,
    /// The nodes whose drives carry on into the margin.
    border: SpanLists,
    pub margin: Option<GpuMargin>,
    /// It takes the place of the wave kernel.
    pub deep: Option<GpuDeep>,
    pub motion: MotionFinder,
    sums: Sums,
}

/// Buffers of [`Span`], each with its count.
#[derive(Default)]
pub struct SpanLists(Vec<(Buffer, u32)>);

impl SpanLists {
    pub fn new(recorder: &Recorder, spans: &[Span]) -> Self {
        let upload =
            |spans: &[Span]| (recorder.list("spans", spans, BufferUsages::STORAGE), spans.len() as u32);
        Self(spans.chunks(SPANS_PER_BUFFER).map(upload).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Buffer, u32)> {
        self.0.iter().map(|(spans, count)| (spans, *count))
    }
}

impl GpuSurface {
    pub fn new(recorder: Rc<Recorder>, waves: &Waves) -> Self {
        // Made now, so that a scene which the device cannot hold is refused rather than ended.
        waves.height.texture(&recorder);
        waves.previous.texture(&recorder);
        Self {
            kernel: WaveKernel::default(),
            one_pond: Field::filled(waves.height.workspace(), [1, 1], 0.0),
            spans: SpanLists::default(),
            border: SpanLists::default(),
            margin: None,
            deep: None,
            motion: MotionFinder::new(recorder.clone()),
            sums: Sums::default(),
            recorder,
        }
    }

    pub fn step(&mut self, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        match &mut self.deep {
            Some(deep) => deep.step(&self.recorder, waves, params, substeps),
            None => self.kernel.step(&self.recorder, waves, self.margin.as_mut(), params, substeps),
        }
    }

    pub fn press(&self, heights: &mut Field, pushes: &Field, pull: f32) {
        let heights = heights.texture_mut(&self.recorder);
        let binds = [
            ("pull", uniform(&pull)),
            ("pushes", Bind::Texture(pushes.texture(&self.recorder))),
            ("heights", Bind::Texture(&heights)),
        ];
        self.recorder.dispatch(&PRESS, &binds, heights.size());
    }

    pub fn set_spans(&mut self, spans: &[Span], border: &[Span]) {
        // The old buffers go back to the pool first.
        (self.spans, self.border) = Default::default();
        [self.spans, self.border] = [spans, border].map(|spans| SpanLists::new(&self.recorder, spans));
    }

    /// For each `per_substep` of the drives: takes a substep if there are `params`, then applies them.
    pub fn drive(
        &mut self,
        waves: &mut Waves,
        params: Option<&WaveParams>,
        drives: &[Drive],
        per_substep: usize,
    ) {
        let table = self.recorder.list("drives", drives, BufferUsages::STORAGE);
        for first_drive in (0..drives.len() as u32).step_by(per_substep) {
            params.inspect(|params| self.step(waves, params, 1));
            let heights = waves.height.texture_mut(&self.recorder);
            for (spans, count) in self.spans.iter() {
                let params = DriveParams { spans: count, across: count.isqrt(), first_drive };
                let binds = [
                    ("params", uniform(&params)),
                    ("spans", Bind::Buffer(spans)),
                    ("drives", Bind::Buffer(&table)),
                    ("heights", Bind::Texture(&heights)),
                ];
                self.recorder.dispatch(&DRIVE, &binds, [params.across, count.div_ceil(params.across)]);
            }
            if let Some(margin) = &self.margin {
                let driving = Driving { drives: &table, first_drive, values: &heights, origin: None };
                margin.drive(&self.recorder, &self.border, &driving);
            }
        }
    }

    pub fn stamp(&self, waves: &mut Waves, stamps: &[StampParams]) {
        let textures = self.stamped(waves);
        let [heights, previous, ponds] = named(&textures);
        for stamp in stamps {
            self.recorder.dispatch(
                &STAMP,
                &[("params", uniform(stamp)), heights, previous, ponds],
                stamp.extent,
            );
        }
    }

    /// No landing touches more than so many `cells`.
    pub fn rings(&mut self, waves: &mut Waves, landings: &LandingLists, rings: Rings, cells: u64) {
        let (textures, params) = (self.stamped(waves), rings.params());
        let [heights, previous, ponds] = named(&textures);
        let binds = [("params", uniform(&params)), heights, previous, ponds];
        self.sums.land(&self.recorder, landings, &RINGS, &binds, waves.height.size(), cells);
    }

    fn stamped(&self, waves: &mut Waves) -> [Texture; 3] {
        let [heights, previous] =
            [&mut waves.height, &mut waves.previous].map(|field| field.texture_mut(&self.recorder));
        let ponds = if waves.ponds.even().is_some() { &self.one_pond } else { &waves.ponds };
        [heights, previous, ponds.texture(&self.recorder).clone()]
    }
}

fn named([heights, previous, ponds]: &[Texture; 3]) -> [(&str, Bind<'_>); 3] {
    [
        ("heights", Bind::Texture(heights)),
        ("previous", Bind::Texture(previous)),
        ("ponds", Bind::Texture(ponds)),
    ]
}
