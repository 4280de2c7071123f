//! What a client does to a scene between two ticks, and what a guest may.

use serde_json::Value;

use super::Caller;
use super::pressed::Pressed;
use crate::base::{ClientId, Error, Fault, Object, Result, names};
use crate::runner::Runner;
use crate::script::controls::{self, Control};

pub enum Input {
    Event {
        name: String,
        data: Value,
    },
    Action {
        layer: String,
        action: String,
        args: Object,
    },
    /// A merge patch of a layer, or of the scene if it names none.
    Set {
        layer: Option<String>,
        params: Object,
    },
    /// The client has gone, and lets go of its pointers and keys.
    Leave,
}

#[derive(Clone, Copy)]
pub struct Sender {
    pub client: ClientId,
    pub caller: Caller,
}

/// The tick at which an input was applied, and its result.
pub type Outcome = Result<(u64, Value)>;

impl Input {
    /// Refuses what the view token may not do to a scene with this `touch` and these controls.
    pub(super) fn admit_from_guest(&self, touch: bool, controls: &[Control]) -> Result<()> {
        let forbidden = |message: String| Err(Error::new(Fault::Forbidden, message));
        let set_controls = match self {
            Self::Leave => return Ok(()),
            Self::Event { name, .. } if name == "pointer" => None,
            Self::Set { layer: None, params }
                if params.len() == 1 && params.get(controls::KEY).is_some_and(Value::is_object) =>
            {
                params[controls::KEY].as_object()
            }
            _ => return Err(Caller::not_for_guests()),
        };
        let is_public =
            |name: &&String| controls.iter().any(|control| control.public && control.name == **name);
        match set_controls.into_iter().flat_map(Object::keys).find(|name| !is_public(name)) {
            _ if !touch => {
                forbidden("the view token may only watch this scene, as its `touch` is false".into())
            }
            Some(name) => forbidden(format!(
                "the view token may only change public controls, and {} is none",
                names::quoted(name)
            )),
            None => Ok(()),
        }
    }

    pub(super) fn apply(self, runner: &Runner, pressed: &mut Pressed, sender: Sender) -> Outcome {
        if sender.caller == Caller::Guest {
            self.admit_from_guest(runner.scene().settings().touch, &runner.controls())?;
        }
        let under =
            |key| move |error: Error| if error.location.pointer.is_some() { error.at(key) } else { error };
        let event = |pressed: &mut Pressed, name: &str, mut data| {
            pressed.note(name, &mut data, sender.client);
            runner.event(name, &data, sender.client)
        };
        let value = match self {
            Self::Event { name, data } => event(pressed, &name, data)?,
            Self::Action { layer, action, args } => {
                runner.scene_mut().act(&layer, &action, args.into()).map_err(under("args"))?
            }
            Self::Set { layer, params } => {
                let patched = match layer {
                    Some(layer) => runner.scene_mut().patch_layer(&layer, params),
                    None => runner.patch(params),
                };
                patched.map(|()| Value::Null).map_err(under("params"))?
            }
            Self::Leave => {
                // A handler's failure is in the log already.
                pressed
                    .releases(sender.client)
                    .into_iter()
                    .for_each(|(name, data)| drop(event(pressed, name, data)));
                Value::Null
            }
        };
        Ok((runner.scene().tick(), value))
    }
}
