//! The `equation` effect, whose function is a Lua expression given as a parameter.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::definition::{Definition, EffectInfo};
use crate::base::{Error, Object, Result, names};
use crate::layers::effect::{Behavior, Gives};
use crate::script::vm::Vm;

pub const NAME: &str = "equation";
const VARIABLES: [&str; 6] = ["p", "t", "x", "y", "h", "v"];
/// The words of Lua that an expression is likely to hold.
const KEYWORDS: &str =
    "and or not if then elseif else nil true false function return local do end while for in gravity";

pub fn info() -> EffectInfo {
    let expression = |what: &str| {
        let description =
            format!("{what}, as a Lua expression in t, x, y, h and v, with the names of `math` in scope.");
        json!({ "type": ["string", "number"], "format": "expression", "maxLength": 10_000, "description": description })
    };
    let properties = json!({
        "height": expression("What to hold at"),
        "force": expression("What to push with"),
        "medium": expression("The factor on the speed of waves"),
        "damping": expression("The damping to add"),
    });
    EffectInfo {
        name: NAME.into(),
        description: "Acts on its nodes by a formula. Give one of `height`, `force`, `medium` and `damping`."
            .into(),
        params: json!({ "type": "object", "properties": properties, "additionalProperties": false }),
    }
}

/// `values` have passed the schema of [`info`].
pub fn define(vm: &Rc<Vm>, values: &Object) -> Result<Definition> {
    let Some((key, expression)) = values.iter().next().filter(|_| values.len() == 1) else {
        return Err(Error::invalid(
            "an `equation` needs either `height` or `force`, such as \"sin(10 * t)\", or else `medium` or `damping`, and only one",
        ));
    };
    let expression = match expression {
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    let words = expression.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let words: BTreeSet<_> =
        words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit())).collect();
    let globals = vm.lua.globals();
    let math = globals.get::<mlua::Table>("math")?;
    let in_math: Vec<String> = math.pairs::<String, mlua::Value>().flatten().map(|(name, _)| name).collect();

    // All on the expression's first line, so that its line numbers hold.
    let mut source = format!("local {} = ... ", VARIABLES.join(", "));
    for name in in_math.iter().filter(|name| words.contains(name.as_str())) {
        source += &format!("local {name} = math.{name} ");
    }
    let function = vm.compile(NAME, &format!("{source}return ({expression}\n)")).map_err(|error| {
        Error::invalid(format!(
            "`{key}` cannot be {}; it must be a Lua expression: {}",
            names::quoted(&expression),
            error.message
        ))
        .at(key)
    })?;

    let in_scope = || in_math.iter().map(String::as_str).chain(VARIABLES);
    let is_known = |word: &str| {
        in_scope().chain(KEYWORDS.split(' ')).any(|name| name == word)
            || globals.contains_key(word).unwrap_or(false)
    };
    let hint = words
        .iter()
        .find(|word| !is_known(word))
        .map(|word| format!("; {}", names::unknown("name", word, in_scope())));
    let senses = words.contains("h") || words.contains("v");
    let per_node = senses || words.contains("x") || words.contains("y");
    let steady = !senses && !words.contains("t") && !words.contains("random");
    let gives = Gives::ALL.into_iter().find(|gives| gives.name() == key).unwrap_or(Gives::Height);
    let behavior = Behavior { per_node, senses, steady, ..Behavior::plain(gives) };
    let (expression, hint) = (Some(expression), hint.unwrap_or_default());
    Ok(Definition { info: info(), behavior, function, expression, hint, vm: vm.clone() })
}
