//! Works out what a layer shows, and draws it as a thin sheet.

use super::Equations;
use super::params::Params;
use crate::base::declare::Color;
use crate::compute::{Field, Frozen};
use crate::layers::{Env, formulas};
use crate::render::{Canvas, Drawable, HeightView, SheetLook, Tones};

/// World units from the middle of the range to either end, at a `relief` of 1.
const RISE: f32 = 0.04;

pub struct EquationsDrawable {
    tones: Frozen,
    look: SheetLook,
}

impl Params {
    fn rise(&self) -> f32 {
        RISE * self.relief as f32
    }

    pub fn height_view(&self, scene: [u32; 2]) -> HeightView {
        self.view.of_sheet(self.grid, scene, self.camera, self.rise())
    }
}

impl Equations {
    /// What is drawn, from −1 to 1. `None` with neither a field nor a `show`.
    pub(super) fn shown(&self, env: &Env) -> Option<Field> {
        let show = &mut *self.programs.show.as_ref()?.borrow_mut();
        let time = if show.program.uses_time { self.formula_time() } else { 0.0 };
        let given = formulas::given(&show.program, &self.params.variables(), time, (env.tick, 0), env);
        let values = self.store.evaluate(show, &given, None, env).ok()?;
        Some(if self.params.range.is_some() { values } else { values.normalized() })
    }
}

impl EquationsDrawable {
    pub fn new(layer: &Equations, env: &Env) -> Option<Self> {
        let params = &layer.params;
        let colors = params.colors.clone().unwrap_or_else(|| params.palette.colors());
        let look = SheetLook {
            view: params.view,
            height_view: params.height_view(env.size),
            rise: params.rise(),
            tones: Tones::Even { blocky: !params.smooth },
            colors: colors.iter().map(Color::premultiplied).collect(),
        };
        Some(Self { tones: layer.shown(env)?.freeze(), look })
    }
}

impl Drawable for EquationsDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let tones = self.tones.texture(canvas, "tones");
        self.look.draw(canvas, &tones, None, |_| {});
    }
}
