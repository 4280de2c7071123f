//! Small changes to code that glslang would otherwise refuse. Every line stays where it is.

use super::rewrite::PRECISIONS;
use super::tokens::{self, Token, text};
use super::{Mistake, Place};

/// The `glslang` crate panics on a zero byte, and on a log that quotes part of a character.
pub fn in_ascii(code: &str) -> String {
    let plain = |letter: char| match letter {
        '\r' => '\n',
        '\n' | ' '..='~' => letter,
        _ if letter.is_whitespace() || letter == '\u{feff}' => ' ',
        _ => '@',
    };
    code.replace("\r\n", "\n").chars().map(plain).collect()
}

/// Code that was written for another host declares the uniforms that it uses, which would then be there twice.
pub fn without_uniforms(code: &str, types_and_names: &[(&str, &str)]) -> String {
    let tokens = tokens::split(code, 1);
    let declarations =
        (0..tokens.len()).filter(|&start| tokens[start].text == "uniform").filter_map(|start| {
            let kind = start + 1 + usize::from(PRECISIONS.contains(&text(&tokens, start + 1)));
            let end = tokens::after_size(&tokens, kind + 2);
            let is_known = types_and_names.contains(&(text(&tokens, kind), text(&tokens, kind + 1)));
            (is_known && text(&tokens, end) == ";").then(|| &tokens[start..=end])
        });
    blanked(code, declarations.flatten())
}

/// glslang cannot work out some functions while it compiles, such as `transpose`, and so refuses them in a `const`.
/// If that is the mistake, gives the code with a variable in its place.
pub fn without_unfolded_const(code: &str, mistake: &Mistake) -> Option<String> {
    let complaints = ["const initializers must be constant", "non-constant initializer"];
    let Place::Line(line) = mistake.place else { return None };
    complaints.iter().find(|complaint| mistake.message.contains(*complaint))?;
    let tokens = tokens::split(code, 1);
    let start = (0..tokens.len()).rfind(|&start| {
        let ends_there = || {
            let end = tokens.get(tokens::find(&tokens, start, &[";"]));
            end.is_some_and(|end| end.text == ";" && end.line >= line)
        };
        // An `int` may be an array's size.
        tokens[start].text == "const"
            && tokens[start].line <= line
            && text(&tokens, start + 1) != "int"
            && ends_there()
    })?;
    Some(blanked(code, [&tokens[start]]))
}

fn blanked<'a>(code: &str, tokens: impl IntoIterator<Item = &'a Token<'a>>) -> String {
    let mut kept = code.to_owned();
    for Token { text, .. } in tokens {
        let start = text.as_ptr().addr() - code.as_ptr().addr();
        kept.replace_range(start..start + text.len(), &" ".repeat(text.len()));
    }
    kept
}
