//! Lowers `switch`, since WGSL cannot fall through, and naga moves `default` to the end.
//!
//! The labels are numbered in order, and the code after label `n` runs `if (first <= n)`. All of it stays in a
//! `switch` of one case, for `break` to leave.

use super::tokens::{self, Token, closing, written};

pub fn lower(tokens: &mut [Token]) {
    for index in 0..tokens.len() {
        if tokens[index].text == "switch" {
            lower_one(tokens, index);
        }
    }
}

fn lower_one(tokens: &mut [Token], start: usize) {
    let open = closing(tokens, start + 1) + 1;
    let (close, value, first) =
        (closing(tokens, open), format!("tarn_value{start}"), format!("tarn_first{start}"));
    let (mut choices, mut default, mut label, mut number) = (String::new(), None, open, 0);
    loop {
        label = tokens::find(tokens, label + 1, &["case", "default"]);
        if label >= close {
            break;
        }
        let colon = colon_of(tokens, label);
        if tokens[label].text == "case" {
            choices +=
                &format!(" if ({value} == int({})) {first} = {number};", written(&tokens[label + 1..colon]));
        } else {
            default = Some(number);
        }
        tokens[label..=colon].iter_mut().for_each(|token| token.written.clear());
        tokens[colon].written = format!("}} if ({first} <= {number}) {{");
        number += 1;
    }
    let default = default.unwrap_or(number);
    tokens[start].written = format!("{{ int {value} = int(");
    tokens[open].written = format!("); int {first} = {default};{choices} switch (0) {{ default: {{");
    tokens[close].written = "} break; } }".into();
}

/// A label's value may have `?` and `:` of its own.
fn colon_of(tokens: &[Token], label: usize) -> usize {
    let (mut mark, mut questions) = (label, 0);
    loop {
        mark = tokens::find(tokens, mark + 1, &["?", ":"]);
        match tokens::text(tokens, mark) {
            "?" => questions += 1,
            ":" if questions > 0 => questions -= 1,
            _ => return mark,
        }
    }
}
