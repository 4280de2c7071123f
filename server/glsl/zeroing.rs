//! Zeroes variables where they are declared, `out` parameters on entry, and a missing result, as WebGL does.
//!
//! WGSL zeroes a variable once a call, which is not enough in a loop. So each gets its value from a twin
//! that nothing writes: `float a[2];` becomes `float zero[2], a[2] = zero;`, whatever the type.

use super::tokens::{self, Token, after_size, closing, text, written};

/// They can stand before a name without being its type.
const NOT_TYPES: [&str; 11] =
    ["return", "else", "do", "case", "const", "struct", "precision", "lowp", "mediump", "highp", "invariant"];

pub fn zero_variables(tokens: &mut [Token]) {
    let mut index = 0;
    while index < tokens.len() {
        if ["(", "{"].contains(&tokens[index].text) {
            let end = closing(tokens, index);
            if tokens[index].text == "(" && text(tokens, end + 1) == "{" {
                zero_parameters(tokens, index, end);
                zero_locals(tokens, end + 1, closing(tokens, end + 1));
                zero_result(tokens, index.saturating_sub(1), closing(tokens, end + 1));
            }
            index = end;
        }
        index += 1;
    }
}

fn zero_parameters(tokens: &mut [Token], open: usize, close: usize) {
    for index in open..close {
        if tokens[index].text != "out" {
            continue;
        }
        let end = tokens::find(tokens, index, &[","]);
        let kind = (index + 1..end).find(|&at| !NOT_TYPES.contains(&tokens[at].text)).unwrap_or(end);
        let name = after_size(tokens, kind + 1);
        if name < end {
            let (kind, size) = (written(&tokens[kind..name]), written(&tokens[name + 1..end]));
            let zeroing =
                format!(" {kind} tarn_zero{name}{size}; {} = tarn_zero{name};", tokens[name].written);
            tokens[close + 1].written += &zeroing;
        }
    }
}

/// naga also fails on the undefined value that glslang would return.
fn zero_result(tokens: &mut [Token], name: usize, close: usize) {
    let kind = (0..name).rfind(|&at| tokens[at].is_name() && after_size(tokens, at + 1) == name);
    if let Some(kind) = kind.filter(|&kind| tokens[kind].text != "void") {
        let ending = format!(" {} tarn_zero; return tarn_zero; ", written(&tokens[kind..name]));
        tokens[close].written.insert_str(0, &ending);
    }
}

fn zero_locals(tokens: &mut [Token], open: usize, close: usize) {
    let first_loop = (open..close).find(|&index| ["for", "while", "do"].contains(&tokens[index].text));
    let mut index = first_loop.unwrap_or(close);
    while index < close {
        let is_type = tokens[index].is_name() && !NOT_TYPES.contains(&tokens[index].text);
        if tokens[index].text == "struct" {
            index = closing(tokens, tokens::find(tokens, index, &["{"]));
            zero_declarators(tokens, after_size(tokens, index + 1));
        } else if tokens[index].text == "precision" {
            index = tokens::find(tokens, index, &[";"]);
        } else if is_type {
            zero_declarators(tokens, after_size(tokens, index + 1));
        }
        index += 1;
    }
}

/// Two names in a row are a type and a variable, so nothing else is taken for a declaration.
fn zero_declarators(tokens: &mut [Token], mut name: usize) {
    while tokens.get(name).is_some_and(Token::is_name) {
        let end = after_size(tokens, name + 1);
        if [",", ";"].contains(&text(tokens, end)) {
            let size = written(&tokens[name + 1..end]);
            tokens[name].written.insert_str(0, &format!(" tarn_zero{name}{size}, "));
            tokens[end].written.insert_str(0, &format!(" = tarn_zero{name}"));
        }
        let next = tokens::find(tokens, end, &[",", ";"]);
        if text(tokens, next) != "," {
            return;
        }
        name = next + 1;
    }
}
