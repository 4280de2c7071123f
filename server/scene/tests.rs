//! Links that read, and fields that are listed at run time, with a kind that exists only here.

use std::rc::Rc;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;
use crate::assets::Assets;
use crate::base::declare;
use crate::base::{Error, Grid};
use crate::compute::{Field, FieldRef};
use crate::device;
use crate::layers::effect::Prepared;
use crate::layers::{Kind, Needs, Purpose};
use crate::render::Drawable;

/// In every tick, it copies another layer's field to one of its own with the same name.
struct Follower {
    params: Followed,
    copy: Field,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Followed {
    layer: String,
    field: String,
}

impl Kind for Follower {
    const NAME: &'static str = "follower";
    type Params = Followed;
    type Prepared = ();

    fn fields(params: &Followed) -> Vec<FieldInfo> {
        vec![FieldInfo { name: params.field.clone().into(), ..FieldInfo::read_only("", "The copy.") }]
    }

    fn check(params: &Followed, _: &Env) -> Result<(Needs, ())> {
        Ok((
            Needs::default().link("layer", &Some(params.layer.clone()), Purpose::Reads(params.field.clone())),
            (),
        ))
    }

    fn new(params: Followed, (): (), env: &Env) -> Self {
        Self { params, copy: Field::filled(&env.workspace, [1, 1], 0.0) }
    }

    fn params(&self) -> &Followed {
        &self.params
    }

    fn configure(&mut self, params: Followed, (): (), _: &Env) {
        self.params = params;
    }

    fn step(&mut self, _: u32, env: &Env) -> bool {
        self.copy = env.linked(&self.params.layer, &self.params.field).unwrap().with(Field::copy);
        true
    }

    fn drawable(&self, _: &Env) -> Option<Box<dyn Drawable>> {
        None
    }

    fn field(&self, _: &str) -> Option<FieldRef<'_>> {
        Some(FieldRef::Stored(&self.copy))
    }
}

struct NoEffects;

impl Effects for NoEffects {
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn parameters(&self, kind: &str) -> Result<Value> {
        Err(Error::not_found(kind))
    }

    fn prepare(&self, kind: &str, _: &Object, _: f64) -> Result<Prepared> {
        Err(Error::not_found(kind))
    }

    fn edition(&self) -> u64 {
        0
    }

    fn begin_tick(&self, _: u64) {}

    fn report(&self, _: u64, _: Error) {}
}

fn follower(name: &str, layer: &str, field: &str) -> LayerSpec {
    static KIND: LazyLock<KindInfo> = LazyLock::new(KindInfo::of::<Follower>);
    let params = declare::to_object(&json!({ "layer": layer, "field": field })).into();
    LayerSpec { kind: &KIND, name: name.into(), visible: true, params }
}

fn eroding_land(backend: Backend) -> Scene {
    let pictures = Pictures::new(Assets::open(None).unwrap(), "test");
    let mut scene =
        Scene::new(backend, pictures, Rc::new(NoEffects), Rc::new(|_, _| Ok(())), Default::default());
    let land =
        json!({ "kind": "terrain", "name": "land", "grid": [24, 16], "live": [{ "method": "paths" }] });
    scene.add_layer(LayerSpec::parse(declare::to_object(&land)).unwrap()).unwrap();
    scene
}

#[test]
fn a_link_lends_a_field_as_it_stands_at_the_readers_turn() {
    for backend in [Backend::Cpu, Backend::Gpu(device::gpu().unwrap())] {
        let mut scene = eroding_land(backend);
        let mut blueprint = scene.blueprint();
        blueprint.layers.insert(0, follower("below", "land", "wear"));
        blueprint
            .layers
            .extend([follower("above", "land", "wear"), follower("second-hand", "above", "wear")]);
        scene.apply(blueprint).unwrap();
        let wear = |scene: &Scene, layer| Grid::clone(&scene.read_field(layer, "wear").unwrap());

        scene.advance(3);
        let earlier = wear(&scene, "land");
        scene.advance(1);
        assert!(earlier.values.iter().all(|&wear| wear > 0.0) && earlier != wear(&scene, "land"));
        assert_eq!(wear(&scene, "below"), earlier);
        assert_eq!(wear(&scene, "above"), wear(&scene, "land"));
        assert_eq!(wear(&scene, "second-hand"), wear(&scene, "land"));
        assert_eq!(scene.shown_layers().nth(2).unwrap()["status"]["fields"], json!({ "wear": [24, 16] }));
    }
}

#[test]
fn a_link_to_what_is_not_there_is_refused() {
    let mut scene = eroding_land(Backend::Cpu);
    for (layer, field, words) in [
        ("lnad", "wear", "no such layer; did you mean `land`"),
        ("land", "weer", "did you mean `wear`"),
        ("copy", "wear", "this layer itself"),
    ] {
        let error = scene.add_layer(follower("copy", layer, field)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    scene.add_layer(follower("copy", "land", "flow")).unwrap();
    assert!(
        scene
            .remove_layer("land")
            .unwrap_err()
            .to_string()
            .contains("cannot be removed until `layer` is changed")
    );
    assert!(scene.read_field("copy", "wear").unwrap_err().to_string().contains("flow"));
}
