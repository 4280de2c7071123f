//! The action `fill`, which every layer with a writable field has. It is here because its formula may
//! read any layer and any picture.

use std::collections::BTreeMap;

use super::{Scene, Slot};
use crate::assets::AssetKind;
use crate::base::{Grid, Result};
use crate::compute::kernels::formula::{Given, Window};
use crate::compute::{Evaluator, Field, FieldRef};
use crate::expression::{Graph, Mention, Program, Source};
use crate::layers::Origin;
use crate::layers::formulas::{self, FillArgs, WriteMode};

impl Scene {
    pub fn fill(&mut self, layer: &str, args: &FillArgs) -> Result<()> {
        let index = self.index(layer)?;
        self.writable_field(layer, &args.field).map_err(|error| error.in_body().at("field"))?;
        let (size, origin) = (self.field_size(layer, &args.field)?, Origin::new(&["value"]));
        let (program, given, mentions) = self.compile(&self.slots[index], args, size, &origin)?;
        let mut evaluator = Evaluator::new(&self.workspace, program)?;
        // Beside the work: each input at this size, the values, and their sum with the field.
        let copies = (evaluator.program.sources.len() + 2) as u64 * Field::bytes(size);
        self.workspace.account.lease(evaluator.bytes(size) + copies, "a scene with that `fill`")?;
        let pictures = self.look_up(mentions, size, &origin)?;

        let inputs =
            formulas::inputs(&self.workspace, &evaluator.program.sources, size, |source| match source {
                Source::Own(field) => self.slots[index].layer.field(field),
                Source::Linked { layer, field } => self.slot(layer).ok()?.layer.field(field),
                Source::Picture(name) => pictures.get(name).map(FieldRef::Stored),
            });
        let values = evaluator.evaluate(Window::whole(size), &inputs, &given, None)?.read();
        drop(inputs);
        self.workspace.check()?;
        self.fill_with(layer, &args.field, values, args.mode).map_err(|error| error.at("value"))?;
        if evaluator.program.uses_random {
            self.slots[index].layer.count_random_fill();
        }
        Ok(())
    }

    /// Writes values that were worked out for a field, so the layer stays where it lies.
    pub fn fill_with(&mut self, layer: &str, field: &str, values: Grid, mode: WriteMode) -> Result<()> {
        match mode {
            WriteMode::Set => self.write_field(layer, field, values, self.georeference(layer)?.0),
            WriteMode::Add => self.add_to_field(layer, field, values),
        }
    }

    fn compile(
        &self,
        slot: &Slot,
        args: &FillArgs,
        size: [u32; 2],
        origin: &Origin,
    ) -> Result<(Program, Given, Vec<Mention>)> {
        let (env, mut graph) = (self.env_of(slot), Graph::default());
        let context = slot.layer.formula_context(&env);
        let scope = context.scope(&mut graph, &slot.name, size, slot.fields.iter().map(|field| &*field.name));
        let parsed = origin.parse(&args.value, &scope, &mut graph)?;
        let program = Program::new(&graph, parsed.root, context.beyond);
        Evaluator::check_work(&program, size, 1).map_err(|error| origin.blame(error))?;
        // Counting down keeps clear of the numbers that the steps of this tick have.
        let occasion = (env.tick, u32::MAX - slot.layer.random_fills());
        let given = formulas::given(&program, &context.variables(), context.time, occasion, &env);
        Ok((program, given, parsed.mentions))
    }

    /// Refuses whatever a formula mentions that is not there, and gives its pictures at this size.
    fn look_up(
        &mut self,
        mentions: Vec<Mention>,
        size: [u32; 2],
        origin: &Origin,
    ) -> Result<BTreeMap<String, Field>> {
        let mut pictures = BTreeMap::new();
        for Mention { source, column } in mentions {
            let found = match source {
                Source::Linked { layer, field } => self.slot_with(&layer, &field).map(drop),
                Source::Picture(name) => {
                    self.brightness(&name, size).map(|field| drop(pictures.insert(name, field)))
                }
                Source::Own(_) => Ok(()),
            };
            found.map_err(|error| origin.at_column(Some(column)).blame(error))?;
        }
        Ok(pictures)
    }

    fn brightness(&mut self, name: &str, size: [u32; 2]) -> Result<Field> {
        let asset = self.pictures.find(name)?.or_else(|| self.pictures_in_use().remove(name));
        let asset = asset.ok_or_else(|| self.pictures.assets.unknown(name, &[]))?;
        let picture = asset.picture().ok_or_else(|| asset.mistaken_for(AssetKind::Picture, name))?;
        Ok(formulas::brightness(&self.workspace, picture, size))
    }
}
