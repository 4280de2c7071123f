//! Which part of a scene a frame shows, and at what size.

use crate::base::{Error, Grid, Result, limits};

/// What was asked for. One side scales the scene, or its `crop`; both cut that to fill them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Framing {
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// The bits of x, y, width and height, in scene pixels.
    crop: Option<[u64; 4]>,
}

/// How to draw it. The whole scene is drawn, so that a part shows what the full frame would.
pub(super) struct Layout {
    pub size: [u32; 2],
    pub canvas_size: [u32; 2],
    /// The frame's left, top, width and height on the canvas. Where the whole scene would be enormous it is
    /// drawn smaller, and this is then smaller than the frame.
    pub part: [f64; 4],
}

impl Framing {
    pub fn new(width: Option<u32>, height: Option<u32>, crop: Option<[f64; 4]>) -> Self {
        Self { width, height, crop: crop.map(|crop| crop.map(f64::to_bits)) }
    }

    /// The size of the frame, if it is within the limit.
    pub fn size(self, scene: [u32; 2]) -> Result<[u32; 2]> {
        let [_, _, across, down] = self.shown(scene)?;
        let scale = self.scale([across, down]);
        let side =
            |asked: Option<u32>, own: f64| asked.map_or((own * scale).round().max(1.0) as u64, u64::from);
        limits().check_size(
            "the frame (`width` by `height`)",
            [side(self.width, across), side(self.height, down)],
        )
    }

    pub(super) fn layout(self, scene: [u32; 2]) -> Result<Layout> {
        let (size, shown) = (self.size(scene)?, self.shown(scene)?);
        let whole = scene.map(|side| (f64::from(side) * self.scale([shown[2], shown[3]])).round().max(1.0));
        // A wall of four by four screens is still drawn pixel for pixel.
        let most_pixels = (Grid::cells(size) as f64 * if self.crop.is_some() { 16.5 } else { 4.0 }).max(8e6);
        let shrink = (f64::from(limits().side) / whole[0].max(whole[1]))
            .min((most_pixels / (whole[0] * whole[1])).sqrt())
            .min(1.0);
        let canvas_size = [0, 1].map(|axis| {
            (whole[axis] * shrink).round().max(if shrink < 1.0 { 1.0 } else { size[axis].into() }) as u32
        });
        let [[left, width], [top, height]] = [0, 1].map(|axis| {
            let (canvas, length) = (f64::from(canvas_size[axis]), f64::from(size[axis]) * shrink);
            let start =
                (shown[axis] + shown[2 + axis] / 2.0) / f64::from(scene[axis]) * canvas - length / 2.0;
            [if shrink < 1.0 { start } else { (start + 0.25).floor().clamp(0.0, canvas - length) }, length]
        });
        Ok(Layout { size, canvas_size, part: [left, top, width, height] })
    }

    fn shown(self, scene: [u32; 2]) -> Result<[f64; 4]> {
        let [width, height] = scene.map(f64::from);
        let crop @ [x, y, across, down] =
            self.crop.map_or([0.0, 0.0, width, height], |crop| crop.map(f64::from_bits));
        // The allowance is for thirds that were rounded up.
        if x.min(y) >= 0.0
            && across.min(down) >= 1.0
            && x + across <= width + 0.02
            && y + down <= height + 0.02
        {
            return Ok(crop);
        }
        Err(Error::invalid(format!(
            "`crop` cannot be {x},{y},{across},{down}; it is x, y, width and height, of at least a pixel within the {width}×{height} scene"
        )))
    }

    fn scale(self, shown: [f64; 2]) -> f64 {
        let scales = [self.width, self.height].into_iter().zip(shown);
        scales.filter_map(|(asked, own)| Some(f64::from(asked?) / own)).reduce(f64::max).unwrap_or(1.0)
    }
}
