//! The `equations` layer: fields that change in time by the user's own formulas.

mod actions;
mod compile;
mod draw;
mod methods;
mod motion;
mod palette;
mod params;
mod store;

use std::collections::BTreeSet;

use compile::Programs;
use params::Params;
use store::Store;

use super::action::Action;
use super::formulas::FormulaContext;
use super::{Bounds, Env, FieldInfo, Kind, Needs, Saved};
use crate::base::{Error, Object, Result, declare};
use crate::compute::kernels::formula::{GREATEST, Overflow};
use crate::compute::{Evaluator, Field, FieldRef, Guard};
use crate::render::Drawable;

pub struct Equations {
    params: Params,
    programs: Programs,
    store: Store,
    /// The fields that are new, and get their `start` as soon as other layers can be read.
    unstarted: BTreeSet<String>,
    guard: Guard,
    /// The sum of the steps so far, with those that a device was given after it had stopped.
    time: f64,
    brush: Option<Evaluator>,
}

impl Kind for Equations {
    const NAME: &'static str = "equations";
    type Params = Params;
    type Prepared = Programs;

    fn actions() -> Vec<Action<Self>> {
        actions::all()
    }

    fn fields(params: &Params) -> Vec<FieldInfo> {
        params.fields.keys().map(|name| FieldInfo::named(name, "One of the layer's `fields`.")).collect()
    }

    fn check(params: &Params, env: &Env) -> Result<(Needs, Programs)> {
        compile::compile(params, env)
    }

    fn new(params: Params, programs: Programs, env: &Env) -> Self {
        let mut layer = Self {
            store: Store::new(params.grid),
            params: Params::default(),
            programs: Programs::default(),
            unstarted: BTreeSet::new(),
            guard: Guard::new(&env.workspace),
            time: 0.0,
            brush: None,
        };
        layer.configure(params, programs, env);
        layer
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn must_restart(&self, params: &Params, _: &Env) -> bool {
        params.grid != self.params.grid
    }

    fn configure(&mut self, params: Params, programs: Programs, env: &Env) {
        if programs.names != self.store.names {
            let (time, overflow) = (self.formula_time(), self.guard.read());
            let marked = [overflow.so_far, overflow.stopped_by].map(|bits| self.store.names_of(bits));
            self.unstarted =
                programs.names.iter().filter(|name| self.store.index(name).is_none()).cloned().collect();
            self.store.rename(&programs.names, env);
            self.set_progress(time, marked);
        }
        self.store.follow_pictures(env);
        (self.params, self.programs) = (params, programs);
    }

    fn connect(&mut self, env: &Env) {
        self.start_fields(env);
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        self.advance(ticks, env)
    }

    fn layout(&self, _: &str, env: &Env) -> Option<super::Layout<'_>> {
        let view = self.params.height_view(env.size);
        let heights = view.camera.and_then(|_| self.shown(env));
        Some(super::Layout::Viewed(view, heights.map(|heights| FieldRef::Made(heights.into()))))
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::EquationsDrawable::new(self, env)?))
    }

    fn status(&self, _: &Env) -> Object {
        let error = self.guard.read_stop().map(|overflow| {
            format!(
                "`{}` passed ±{GREATEST:e} or was not a number, so the layer has stopped; try a smaller `dt`, \
                 and then `reset`",
                self.store.names_of(overflow.stopped_by).join("` and `")
            )
        });
        let time = ("t".into(), declare::number(self.formula_time()));
        [time].into_iter().chain(error.map(|error| ("error".into(), error.into()))).collect()
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        Some(FieldRef::Stored(&self.store.fields[self.store.index(name)?]))
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Field> {
        let index = self.store.index(name)?;
        Some(&mut self.store.fields[index])
    }

    fn formula_context(&self, _: &Env) -> FormulaContext {
        self.params.context(self.formula_time())
    }

    fn save(&self) -> Saved {
        let overflow = self.guard.read();
        let saved = Saved::default()
            .with_value("t", self.formula_time())
            .with_value("overflowed", self.store.names_of(overflow.so_far))
            .with_value("stopped_by", self.store.names_of(overflow.stopped_by));
        let fields = self.store.names.iter().zip(&self.store.fields);
        fields.fold(saved, |saved, (name, field)| saved.with_field(name, field))
    }

    fn load(&mut self, mut saved: Saved, _: &Env) -> Result<()> {
        for (name, field) in self.store.names.iter().zip(&mut self.store.fields) {
            saved.restore(name, field, Bounds::ANY)?;
            Bounds::ANY.check(name, field.grid())?;
        }
        let time: f64 = saved.value("t")?;
        if !(0.0..1e300).contains(&time) {
            return Err(Error::invalid(format!("the saved `t` cannot be {time}")));
        }
        self.set_progress(time, [saved.value("overflowed")?, saved.value("stopped_by")?]);
        Ok(())
    }
}

impl Equations {
    /// Sets the time, the fields that have overflowed, and those that have stopped the layer.
    fn set_progress(&mut self, time: f64, marked: [Vec<String>; 2]) {
        let [so_far, stopped_by] = marked.map(|names| self.store.bits_of(&names));
        self.guard.write(Overflow { so_far, stopped_by, stopped_at: time });
        self.time = time;
    }
}
