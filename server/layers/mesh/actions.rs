//! What can be done to a mesh between ticks.

use serde_json::{Value, json};

use super::Mesh;
use super::effects::{self, Cost, Placed};
use super::params::{Effect, PokeArgs, RemoveEffectArgs, RestartEffectArgs, SetEffectArgs};
use super::placement;
use crate::base::Result;
use crate::base::declare::Nothing;
use crate::compute::kernels::stamp::StampParams;
use crate::layers::Env;
use crate::layers::action::Action;
use crate::layers::pointing::{LocateArgs, PickArgs};

pub fn all() -> Vec<Action<Mesh>> {
    vec![
        Action::new("add_effect", Mesh::add_effect)
            .described("Adds an effect and returns its `{id}`. Further keys are the parameters of its type.")
            .changes_params(),
        Action::new("set_effect", Mesh::set_effect).changes_params(),
        Action::new("remove_effect", Mesh::remove_effect).changes_params(),
        Action::new("restart_effect", Mesh::restart_effect),
        Action::new("poke", Mesh::poke),
        Action::new("pick", Mesh::pick).only_reads(),
        Action::new("locate", Mesh::locate).only_reads(),
        Action::new("calm", Mesh::calm).described("Flattens the mesh. Its effects carry on."),
    ]
}

impl Mesh {
    fn add_effect(&mut self, mut effect: Effect, env: &Env) -> Result<Value> {
        effects::check_count(self.params.effects.len() + 1)?;
        if let Some(id) =
            effect.id.as_ref().filter(|id| self.effect_list.placed.iter().any(|other| other.id == **id))
        {
            return Err(effects::id_taken(id));
        }
        effect.values.retain(|_, value| !value.is_null());
        let mut placed = self.admit(&effect, None, env)?;
        placed.id = effect.id.get_or_insert_with(|| self.effect_list.next_id()).clone();
        self.effect_list.reserve(&placed.id);
        let result = json!({ "id": placed.id });
        self.params.effects.push(effect);
        self.effect_list.placed.push(placed);
        self.effects_changed();
        Ok(result)
    }

    fn set_effect(&mut self, args: SetEffectArgs, env: &Env) -> Result<()> {
        let index = self.effect_list.position(&args.id)?;
        let mut effect = self.params.effects[index].clone();
        if let Some(kind) = args.kind.filter(|kind| *kind != effect.kind) {
            effect.kind = kind;
            effect.values.clear();
        }
        effect.at = args.at.unwrap_or(effect.at);
        effect.values.extend(args.values);
        let mut placed = self.admit(&effect, Some(index), env)?;
        effect.values.retain(|_, value| !value.is_null());
        let old = self.effect_list.placed.remove(index);
        self.effect_list.hand_over(old, &mut placed, env);
        self.effect_list.placed.insert(index, placed);
        self.params.effects[index] = effect;
        self.smooth_around_moved_walls();
        self.effects_changed();
        Ok(())
    }

    fn remove_effect(&mut self, args: RemoveEffectArgs, env: &Env) -> Result<()> {
        let index = self.effect_list.position(&args.id)?;
        self.params.effects.remove(index);
        let old = self.effect_list.placed.remove(index);
        self.effect_list.retire(old, env);
        self.cost = Cost::of(&self.effect_list.placed)?;
        self.lease.record(self.cost.bytes(self.params.grid));
        self.effects_changed();
        Ok(())
    }

    fn restart_effect(&mut self, args: RestartEffectArgs, _: &Env) -> Result<()> {
        let index = self.effect_list.position(&args.id)?;
        self.effect_list.placed[index].age = 0;
        self.holds_in_place = false;
        Ok(())
    }

    /// Checks an effect that is to join the others, or to replace the one at an index.
    fn admit(&mut self, effect: &Effect, replaces: Option<usize>, env: &Env) -> Result<Placed> {
        let placed = Placed::new(effect, &self.params, env)?;
        let cost = match replaces.map(|index| self.effect_list.placed.split_at(index)) {
            Some((before, after)) => Cost::of(before.iter().chain([&placed]).chain(&after[1..]))?,
            None => self.cost.plus(&placed)?,
        };
        self.lease.resize(cost.bytes(self.params.grid), "a mesh with that effect")?;
        self.cost = cost;
        Ok(placed)
    }

    fn effects_changed(&mut self) {
        self.effect_list.forget_groups();
        (self.holds_in_place, self.materials.is_stale) = (false, true);
    }

    fn poke(&mut self, args: PokeArgs, _: &Env) -> Result<()> {
        let centre = placement::node("`cell`", args.cell, self.params.grid)?.map(f64::from);
        self.surface.stamp(&[StampParams::dent(
            self.params.grid,
            centre,
            args.radius.max(0.5),
            -args.amount,
        )]);
        self.holds_in_place = false;
        Ok(())
    }

    fn pick(&mut self, args: PickArgs, env: &Env) -> Result<Value> {
        Ok(args.answer(&self.params.height_view(env.size), self.shown()))
    }

    fn locate(&mut self, args: LocateArgs, env: &Env) -> Result<Value> {
        Ok(args.answer(&self.params.height_view(env.size), self.shown()))
    }

    fn calm(&mut self, _: Nothing, _: &Env) -> Result<()> {
        self.surface.flatten();
        self.intensity.fill(0.0);
        self.start_from_rest();
        Ok(())
    }
}
