//! Turns code that is right for WebGL 2 into code that means the same after `prelude.glsl`.

use std::collections::HashSet;

use super::tokens::{self, Token, text};
use super::{Mistake, declarations, switches, zeroing};

pub const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

/// The prelude's names start so. None of the user's does after rewriting, so the code cannot reach its loop counter.
const PRELUDE: &str = "tarn_";
const OWN: &str = "tarn_own_";

/// The functions that the prelude has a version of.
const REPLACED: [&str; 15] = [
    "texture",
    "textureOffset",
    "textureLod",
    "textureLodOffset",
    "textureGrad",
    "textureGradOffset",
    "textureProj",
    "textureSize",
    "texelFetch",
    "texelFetchOffset",
    "dFdy",
    "isnan",
    "isinf",
    "modf",
    "outerProduct",
];

/// Free in WebGL 2, but taken in GLSL ES 3.10 for Vulkan.
const TAKEN_LATER: [&str; 14] = [
    "main",
    "buffer",
    "shared",
    "sampler",
    "samplerShadow",
    "texture2D",
    "texture3D",
    "textureCube",
    "fma",
    "frexp",
    "ldexp",
    "bitCount",
    "imageSize",
    "barrier",
];

pub fn for_vulkan(tokens: &mut [Token]) -> Result<(), Mistake> {
    let functions = function_names(tokens);
    if !functions.contains("mainImage") {
        return Err(declarations::no_main_image());
    }
    let (mut depth, mut is_precision) = (0, false);
    for index in 0..tokens.len() {
        let (word, is_call) = (tokens[index].text, text(tokens, index + 1) == "(");
        depth += i32::from(["(", "{"].contains(&word)) - i32::from([")", "}"].contains(&word));
        is_precision |= word == "precision";
        let refusal = |message| Err(Mistake::at_line(tokens[index].line, message));
        tokens[index].written = match word {
            _ if is_precision || PRECISIONS.contains(&word) => String::new(),
            "uniform" => {
                let name = text(tokens, tokens::find(tokens, index, &[";", ",", "["]) - 1);
                return refusal(format!(
                    "the `uniform` `{name}` is not supported; only `constants` give values to uniforms"
                ));
            }
            "in" | "out" if depth == 0 => return refusal(format!("a global `{word}` is not supported")),
            _ if is_call && functions.contains(word) => own_name(word),
            _ if is_call && REPLACED.contains(&word) => format!("{PRELUDE}{word}"),
            _ if is_unsupported(word, is_call) => return refusal(unsupported(word)),
            "sampler2D" => "tarn_Channel".into(),
            "gl_FragCoord" => "tarn_place".into(),
            "discard" => "tarn_discard()".into(),
            _ => variable_name(word),
        };
        is_precision &= word != ";";
    }
    zeroing::zero_variables(tokens);
    switches::lower(tokens);
    Ok(())
}

/// What a function of the user's is called, so that none meets one that later versions of GLSL have.
pub fn own_name(name: &str) -> String {
    format!("{OWN}{name}")
}

pub fn variable_name(name: &str) -> String {
    if name.starts_with(PRELUDE) || TAKEN_LATER.contains(&name) { own_name(name) } else { name.into() }
}

/// A message about rewritten code, with the names that the user wrote.
pub fn as_written(message: &str) -> String {
    message.replace(OWN, "")
}

pub fn unsupported(word: &str) -> String {
    let remark = match word {
        "#version" => "; leave it out, as the code is always GLSL ES 3.00",
        "#include" => "; paste the code in",
        "gl_FragColor" => "; set the first parameter of `mainImage`",
        _ if word.contains("sampler") => "; channels are `sampler2D`",
        _ => "",
    };
    format!("`{word}` is not supported{remark}")
}

fn is_unsupported(word: &str, is_call: bool) -> bool {
    let shape = word.strip_prefix(['i', 'u']).unwrap_or(word).strip_prefix("sampler");
    let shapes = ["2D", "3D", "Cube", "2DArray", "2DShadow", "CubeShadow", "2DArrayShadow"];
    (word != "sampler2D" && shape.is_some_and(|shape| shapes.contains(&shape)))
        || ["gl_FragDepth", "gl_FrontFacing", "gl_PointCoord", "gl_DepthRange"].contains(&word)
        || (is_call && word.starts_with("textureProj"))
}

/// Outside all brackets, only a function's name stands between a type and `(`.
fn function_names<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let (mut names, mut index) = (HashSet::new(), 0);
    while index < tokens.len() {
        if let [.., kind, name] = &tokens[..index]
            && tokens[index].text == "("
            && name.is_name()
            && (kind.is_name() || kind.text == "]")
        {
            names.insert(name.text);
        }
        index = 1 + if ["(", "{", "["].contains(&tokens[index].text) {
            tokens::closing(tokens, index)
        } else {
            index
        };
    }
    names
}
