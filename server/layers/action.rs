//! How a kind declares its actions: a name and a method whose argument struct describes it.

use serde::Serialize;
use serde_json::Value;

use super::{ActionInfo, Env};
use crate::base::Result;
use crate::base::declare::{self, Declared};

/// What is left of an action after some work.
pub enum Slice {
    /// The share that is done, 0 to 1.
    More(f32),
    Done(Value),
}

/// Long work, which does a short slice of itself each time it is called. Between slices the layer
/// may be drawn or read, and the task may be dropped to cancel it.
pub type Task<K> = Box<dyn FnMut(&mut K, &Env) -> Result<Slice>>;

type Start<K> = Box<dyn Fn(&mut K, Value, &Env) -> Result<Task<K>>>;

pub struct Action<K> {
    pub(super) info: ActionInfo,
    pub(super) start: Start<K>,
}

impl<K: 'static> Action<K> {
    /// An action that finishes at once. A result of `()` is answered as `{}`.
    pub fn new<A: Declared, R: Serialize + 'static>(
        name: &'static str,
        run: fn(&mut K, A, &Env) -> Result<R>,
    ) -> Self {
        Self::long(name, move |layer, args, env| {
            let mut result = declare::to_json(&run(layer, args, env)?);
            Ok(Box::new(move |_, _| Ok(Slice::Done(result.take()))))
        })
    }

    /// An action whose `start` checks the arguments and returns the work as a [`Task`].
    pub fn long<A: Declared>(
        name: &'static str,
        start: impl Fn(&mut K, A, &Env) -> Result<Task<K>> + 'static,
    ) -> Self {
        let info = ActionInfo::of::<A>(name);
        Self { info, start: Box::new(move |layer, args, env| start(layer, declare::parse(args)?, env)) }
    }

    /// For an action whose arguments have no doc comment of their own.
    pub fn described(mut self, description: &'static str) -> Self {
        self.info.description = description;
        self
    }

    /// Marks an action that changes nothing, so that no frame is sent and nothing is saved for it.
    pub fn only_reads(mut self) -> Self {
        self.info.changes_state = false;
        self
    }

    /// Marks an action that changes the layer's parameters.
    pub fn changes_params(mut self) -> Self {
        self.info.changes_params = true;
        self
    }
}
