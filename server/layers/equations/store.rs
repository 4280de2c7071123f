//! The grids that a layer's formulas read: its fields, its pictures, and other layers' fields.

use std::collections::BTreeMap;

use crate::base::Result;
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Evaluator, Field, FieldRef, Guard, Progress, Stepper};
use crate::expression::Source;
use crate::layers::{Env, formulas};

pub struct Store {
    grid: [u32; 2],
    pub names: Vec<String>,
    /// In the order of `names`, which is also that of the guard's bits.
    pub fields: Vec<Field>,
    /// Each picture's id and brightness.
    pictures: BTreeMap<String, (u64, Field)>,
}

impl Store {
    pub fn new(grid: [u32; 2]) -> Self {
        Self { grid, names: Vec::new(), fields: Vec::new(), pictures: BTreeMap::new() }
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Keeps the fields that keep their names. New ones are 0.
    pub fn rename(&mut self, names: &[String], env: &Env) {
        let mut old: BTreeMap<_, _> = self.names.drain(..).zip(self.fields.drain(..)).collect();
        let zeros = || Field::filled(&env.workspace, self.grid, 0.0);
        self.fields = names.iter().map(|name| old.remove(name).unwrap_or_else(zeros)).collect();
        self.names = names.to_vec();
    }

    pub fn follow_pictures(&mut self, env: &Env) {
        self.pictures.retain(|name, (id, _)| env.pictures.get(name).is_some_and(|asset| asset.id() == *id));
        for (name, picture) in env.pictures.iter().filter_map(|(name, asset)| Some((name, asset.picture()?)))
        {
            let made = || (picture.id, formulas::brightness(&env.workspace, picture, self.grid));
            self.pictures.entry(name.clone()).or_insert_with(made);
        }
    }

    /// The names of the fields that have these bits, in alphabetical order.
    pub fn names_of(&self, bits: u32) -> Vec<String> {
        let marked = self.names.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        let mut names: Vec<_> = marked.map(|(_, name)| name.clone()).collect();
        names.sort();
        names
    }

    pub fn bits_of(&self, names: &[String]) -> u32 {
        names.iter().filter_map(|name| self.index(name)).fold(0, |bits, index| bits | 1 << index)
    }

    /// Runs a program that has one output.
    pub fn evaluate(
        &self,
        evaluator: &mut Evaluator,
        given: &Given,
        guard: Option<&mut Guard>,
        env: &Env,
    ) -> Result<Field> {
        let find = finder(&self.names, &self.fields, &self.pictures, env);
        let inputs = formulas::inputs(&env.workspace, &evaluator.program.sources, self.grid, find);
        evaluator.evaluate(Window::whole(self.grid), &inputs, given, guard)
    }

    /// Takes steps of the first fields.
    pub fn advance(
        &mut self,
        stepper: &mut Stepper,
        steps: &[Given],
        guard: &mut Guard,
        env: &Env,
    ) -> Progress {
        let program = &stepper.evaluator.program;
        let moving = program.plan.outputs;
        let (state, still) = self.fields.split_at_mut(moving);
        let find = finder(&self.names[moving..], still, &self.pictures, env);
        let others = formulas::inputs(&env.workspace, &program.sources[moving..], self.grid, find);
        stepper.advance(state, &others, steps, guard)
    }
}

fn finder<'a>(
    names: &'a [String],
    fields: &'a [Field],
    pictures: &'a BTreeMap<String, (u64, Field)>,
    env: &'a Env,
) -> impl Fn(&Source) -> Option<FieldRef<'a>> {
    move |source| match source {
        Source::Own(name) => Some(FieldRef::Stored(&fields[names.iter().position(|known| known == name)?])),
        Source::Picture(name) => Some(FieldRef::Stored(&pictures.get(name)?.1)),
        Source::Linked { layer, field } => env.linked(layer, field),
    }
}
