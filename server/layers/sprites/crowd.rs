//! All of a layer's sprites. Changes are only noted, and reach the solver together when it is next needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::params::Stated;
use super::sprite::{Sprite, new_body, note_motion};
use crate::base::{Error, Limits, Result, limits};
use crate::compute::kernels::drift::{Body, Change};
use crate::compute::{Flock, Workspace};

/// A field holds ids exactly up to here. After it, those that are free come round again.
pub const LAST_ID: u32 = 1 << 24;

pub struct Crowd {
    /// By id, which is the order of drawing, each with where its body is and what is to change about that.
    members: BTreeMap<u32, (Sprite, Change)>,
    pub last_id: u32,
    flock: Flock,
    tick_rate: f64,
    has_new_bodies: bool,
    /// The sprites in order, unless any has changed since the solver was told.
    listed: Option<Arc<[Sprite]>>,
    /// Rises whenever those do.
    pub edition: u64,
    /// How many sprites show each picture.
    users: BTreeMap<Arc<str>, usize>,
}

impl Crowd {
    /// There is a body for each sprite.
    pub fn new(
        workspace: &Workspace,
        tick_rate: f64,
        sprites: BTreeMap<u32, Sprite>,
        bodies: &[Body],
    ) -> Self {
        let mut users = BTreeMap::new();
        sprites.values().for_each(|sprite| *users.entry(sprite.source.clone()).or_default() += 1);
        let members =
            sprites.into_iter().zip(0..).map(|((id, sprite), index)| (id, (sprite, unchanged(index))));
        let (members, flock) = (members.collect(), Flock::new(workspace, bodies));
        Self { members, last_id: 0, flock, tick_rate, has_new_bodies: false, listed: None, edition: 0, users }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.users.keys().map(|source| &**source)
    }

    pub fn add(&mut self, source: &str, stated: &Stated, scene: [u32; 2]) -> Result<u32> {
        Limits::check("the number of sprites", self.len() + 1, limits().sprites as usize, "--max-sprites")?;
        let mut ids = (self.last_id + 1..=LAST_ID).chain(1..);
        self.last_id = ids.find(|id| !self.members.contains_key(id)).unwrap_or_default();
        let sprite = Sprite::new(source);
        *self.users.entry(sprite.source.clone()).or_default() += 1;
        self.members.insert(self.last_id, (sprite, new_body(scene)));
        self.listed = None;
        self.set(self.last_id, None, stated).map(|()| self.last_id)
    }

    pub fn set(&mut self, id: u32, source: Option<&str>, stated: &Stated) -> Result<()> {
        let (sprite, change) = self.members.get_mut(&id).ok_or_else(|| unknown(id))?;
        let before = sprite.clone();
        sprite.take(stated);
        note_motion(change, stated);
        self.has_new_bodies |= change.given != 0;
        if let Some(source) = source {
            sprite.source = source.into();
            *self.users.entry(sprite.source.clone()).or_default() += 1;
        }
        self.listed.take_if(|_| *sprite != before);
        source.inspect(|_| self.let_go(&before.source));
        Ok(())
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        let (sprite, _) = self.members.remove(&id).ok_or_else(|| unknown(id))?;
        self.let_go(&sprite.source);
        (self.listed, self.has_new_bodies) = (None, true);
        Ok(())
    }

    pub fn clear(&mut self) {
        (self.members, self.users) = Default::default();
        (self.listed, self.has_new_bodies) = (None, true);
    }

    /// The solver, told of every change.
    pub fn flock(&mut self) -> &mut Flock {
        if std::mem::take(&mut self.has_new_bodies) {
            let changes = self.members.values_mut().zip(0..);
            let changes = changes.map(|((_, change), index)| std::mem::replace(change, unchanged(index)));
            self.flock.arrange(&changes.collect::<Vec<_>>());
        }
        self.listed();
        &mut self.flock
    }

    pub fn listed(&mut self) -> Arc<[Sprite]> {
        let list = || {
            let listed: Arc<[Sprite]> = self.members.values().map(|(sprite, _)| sprite.clone()).collect();
            self.flock.set_traits(listed.iter().map(|sprite| sprite.traits(self.tick_rate)).collect());
            self.edition += 1;
            listed
        };
        self.listed.get_or_insert_with(list).clone()
    }

    /// Each sprite with its id and its body. It may wait for the device.
    pub fn all(&mut self) -> impl Iterator<Item = (u32, &Sprite, &Body)> {
        self.flock();
        self.members.iter().zip(self.flock.bodies()).map(|((id, (sprite, _)), body)| (*id, sprite, body))
    }

    /// It may wait for the device.
    pub fn body(&mut self, id: u32) -> Result<Body> {
        self.flock();
        let (_, change) = self.members.get(&id).ok_or_else(|| unknown(id))?;
        Ok(self.flock.bodies()[change.from as usize])
    }

    fn let_go(&mut self, source: &str) {
        self.users.get_mut(source).into_iter().for_each(|users| *users -= 1);
        if self.users.get(source) == Some(&0) {
            self.users.remove(source);
        }
    }
}

fn unchanged(index: u32) -> Change {
    Change { from: index, given: 0, values: [0.0; 6] }
}

fn unknown(id: u32) -> Error {
    Error::invalid(format!("there is no sprite with the `id` {id}")).at("id")
}
