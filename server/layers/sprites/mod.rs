//! The `sprites` layer: pictures that move, turn and float.

mod crowd;
mod draw;
mod params;
mod sprite;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use crowd::{Crowd, LAST_ID};
use params::{AddArgs, IdArgs, Params, SetArgs};
use serde_json::{Value, json};
use sprite::Sprite;

use super::action::Action;
use super::{Env, FieldInfo, Kind, Layout, Needs, Origin, PictureNeed, Purpose, Saved};
use crate::assets::AssetKind;
use crate::base::declare::Nothing;
use crate::base::{Error, Grid, Limits, Object, Result, limits};
use crate::compute::kernels::drift::{BODY_VALUES, Body, MOST};
use crate::compute::{Field, FieldRef, Landings, Water, Workspace};
use crate::render::{Drawable, FIGURES};

/// Of the field `sprites`.
const COLUMNS: u32 = 6;
/// For a sprite, its body and its traits, with copies to draw and to save.
const BYTES_PER_SPRITE: u64 = 512;

pub struct Sprites {
    params: Params,
    crowd: RefCell<Crowd>,
    /// The field `sprites`, if it has been asked for since the last change.
    table: OnceCell<Field>,
    landings: Landings,
    workspace: Workspace,
}

impl Kind for Sprites {
    const NAME: &'static str = "sprites";
    const FIELDS: &'static [FieldInfo] = &[FieldInfo::read_only(
        "sprites",
        "A row for each sprite, in the order of ids: id, x, y, vx, vy and angle.",
    )];
    type Params = Params;
    type Prepared = ();

    fn actions() -> Vec<Action<Self>> {
        vec![
            Action::new("add_sprite", Self::add),
            Action::new("set_sprite", Self::set),
            Action::new("get_sprite", Self::get)
                .only_reads()
                .described("Returns a sprite's `x`, `y`, `vx`, `vy`, `angle` and `spin`."),
            Action::new("remove_sprite", Self::remove).described("Removes a sprite."),
            Action::new("clear", Self::clear).described("Removes every sprite."),
        ]
    }

    fn check(params: &Params, _: &Env) -> Result<(Needs, ())> {
        let needs = Needs::bytes(BYTES_PER_SPRITE * u64::from(limits().sprites));
        Ok((needs.link("on", &params.on, Purpose::Floats), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        Self {
            params,
            crowd: Crowd::new(&env.workspace, env.tick_rate, BTreeMap::new(), &[]).into(),
            table: OnceCell::new(),
            landings: Landings::default(),
            workspace: env.workspace.clone(),
        }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn configure(&mut self, params: Params, (): (), _: &Env) {
        self.params = params;
        self.crowd.get_mut().flock().wake();
    }

    fn pictures_in_state(&self) -> Option<Vec<PictureNeed>> {
        Some(self.crowd.borrow().sources().map(picture_need).collect())
    }

    fn pictures_for_action(args: &Value) -> Vec<PictureNeed> {
        args["source"].as_str().map(picture_need).into_iter().collect()
    }

    fn step(&mut self, ticks: u32, env: &Env) -> bool {
        let (flock, water) =
            (self.crowd.get_mut().flock(), self.params.on.as_deref().and_then(|on| water(on, env)));
        let has_moved;
        (has_moved, self.landings) = flock.step(ticks, env.tick_rate, water);
        self.table.take();
        has_moved
    }

    fn take_landings(&mut self) -> Landings {
        std::mem::take(&mut self.landings)
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::SpritesDrawable::new(&self.params, &mut self.crowd.borrow_mut(), env)?))
    }

    fn status(&self, _: &Env) -> Object {
        Object::from_iter([("sprites".into(), self.crowd.borrow().len().into())])
    }

    fn field(&self, name: &str) -> Option<FieldRef<'_>> {
        let row = |id: u32, body: &Body| {
            [
                id as f32,
                body.place.x,
                body.place.y,
                body.velocity.x,
                body.velocity.y,
                whole_angle(body) as f32,
            ]
        };
        Some(FieldRef::Stored(self.table.get_or_init(|| {
            let values = self.crowd.borrow_mut().all().flat_map(|(id, _, body)| row(id, body)).collect();
            Field::of(&self.workspace, Grid::new(self.field_size(name), values))
        })))
    }

    fn field_size(&self, _: &str) -> [u32; 2] {
        [COLUMNS, self.crowd.borrow().len() as u32]
    }

    fn save(&self) -> Saved {
        let crowd = &mut *self.crowd.borrow_mut();
        let (sprites, bodies): (Vec<_>, Vec<Body>) =
            crowd.all().map(|(id, sprite, body)| ((id, sprite.clone()), *body)).unzip();
        let size = [BODY_VALUES as u32, bodies.len() as u32];
        Saved::default()
            .with_grid("bodies", (size[1] > 0).then(|| Grid::new(size, bytemuck::cast_vec(bodies))))
            .with_value("sprites", sprites)
            .with_value("last_id", crowd.last_id)
    }

    fn load(&mut self, mut saved: Saved, env: &Env) -> Result<()> {
        let (listed, last_id): (Vec<(u32, Sprite)>, u32) = (saved.value("sprites")?, saved.value("last_id")?);
        Limits::check("the number of sprites", listed.len(), limits().sprites as usize, "--max-sprites")?;
        let (sprites, bodies) =
            (BTreeMap::from_iter(listed), saved.grids.remove("bodies").unwrap_or_default());
        let is_whole = bodies.values.len() == BODY_VALUES * sprites.len()
            && bodies.values.iter().all(|value| value.abs() <= MOST * MOST)
            && sprites.iter().all(|(id, sprite)| *id <= LAST_ID && sprite.is_possible())
            && last_id <= LAST_ID;
        if !is_whole {
            return Err(Error::invalid("the saved `sprites` are wrong: a value is missing or out of range"));
        }
        let crowd = self.edit();
        *crowd = Crowd::new(&env.workspace, env.tick_rate, sprites, bytemuck::cast_slice(&bodies.values));
        crowd.last_id = last_id;
        Ok(())
    }
}

impl Sprites {
    fn add(&mut self, args: AddArgs, env: &Env) -> Result<Value> {
        Ok(json!({ "id": self.edit().add(&args.source, &args.stated, env.size)? }))
    }

    fn set(&mut self, args: SetArgs, _: &Env) -> Result<()> {
        self.edit().set(args.id, args.source.as_deref(), &args.stated)
    }

    fn get(&mut self, IdArgs { id }: IdArgs, _: &Env) -> Result<Value> {
        let body @ Body { place, velocity, spin, .. } = self.crowd.get_mut().body(id)?;
        let angle = whole_angle(&body);
        Ok(
            json!({ "x": place.x, "y": place.y, "vx": velocity.x, "vy": velocity.y, "angle": angle, "spin": spin }),
        )
    }

    fn remove(&mut self, IdArgs { id }: IdArgs, _: &Env) -> Result<()> {
        self.edit().remove(id)
    }

    fn clear(&mut self, _: Nothing, _: &Env) -> Result<()> {
        self.edit().clear();
        Ok(())
    }

    fn edit(&mut self) -> &mut Crowd {
        self.table.take();
        self.crowd.get_mut()
    }
}

fn picture_need(name: &str) -> PictureNeed {
    PictureNeed {
        origin: Origin::new(&["source"]),
        name: name.into(),
        kind: AssetKind::Picture,
        built_in: &FIGURES,
    }
}

fn whole_angle(body: &Body) -> f64 {
    360.0 * f64::from(body.turns) + f64::from(body.angle)
}

fn water<'a>(name: &str, env: &Env<'a>) -> Option<Water<'a>> {
    let (_, layer) = env.linked.iter().find(|(linked, _)| *linked == name)?;
    match (layer.field("height")?, layer.field("mask")?, layer.layout("height", env)?) {
        (FieldRef::Stored(heights), FieldRef::Stored(mask), Layout::Tiled(cell)) => {
            Some(Water { heights, mask, cell })
        }
        _ => None,
    }
}
