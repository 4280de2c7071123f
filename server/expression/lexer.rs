//! Cuts a formula into Luau's tokens.

use crate::base::{Error, Result, names};

/// Longer ones come before those that they start with.
const SYMBOLS: [&str; 17] =
    ["//", "==", "~=", "<=", ">=", "+", "-", "*", "/", "%", "^", "<", ">", "(", ")", ",", "."];
pub const KEYWORDS: [&str; 9] = ["and", "or", "not", "if", "then", "elseif", "else", "true", "false"];
/// How other languages and textbooks write things, and how a formula does.
const HABITS: [(&str, &str); 13] = [
    ("**", "^"),
    ("!=", "~="),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("?", "if … then … else …"),
    ("−", "-"),
    ("×", "*"),
    ("·", "*"),
    ("²", "^2"),
    ("³", "^3"),
    ("π", "pi"),
    ("∇", "laplace(…), ddx(…) or ddy(…)"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number(f64),
    Name,
    /// A string. The token's text is what is between its quotes.
    Quoted,
    /// An operator, a bracket or a keyword.
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In characters from the start of the formula, from 1.
    pub column: u32,
}

impl Token<'_> {
    pub fn is(&self, symbol: &str) -> bool {
        self.kind == Kind::Symbol && self.text == symbol
    }

    /// An error at this token.
    pub fn mistake(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at_column(self.column)
    }

    /// Says that something else should be here.
    pub fn instead_of(&self, expected: &str) -> Error {
        match self.kind {
            Kind::End => self.mistake(format!("the formula ends where {expected} should follow")),
            _ => self.mistake(format!("expected {expected}, not {}", names::quoted(self.text))),
        }
    }
}

/// The last token is always [`Kind::End`].
pub fn tokens(formula: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest, mut column) = (Vec::new(), formula, 1);
    while !rest.is_empty() {
        let (kind, length) = next(rest).map_err(|error| error.at_column(column))?;
        let (whole, after) = rest.split_at(length);
        let text = if kind == Some(Kind::Quoted) { &whole[1..length - 1] } else { whole };
        tokens.extend(kind.map(|kind| Token { kind, text, column }));
        (rest, column) = (after, column + whole.chars().count() as u32);
    }
    tokens.push(Token { kind: Kind::End, text: "", column });
    Ok(tokens)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// What `rest` starts with, and its length in bytes. Space and comments have no kind.
fn next(rest: &str) -> Result<(Option<Kind>, usize)> {
    let first = rest.chars().next().unwrap_or_default();
    let unclosed = |what: &str| Error::invalid(format!("this {what} is never closed"));
    if let Some((habit, ours)) = HABITS.iter().find(|(habit, _)| rest.starts_with(habit)) {
        return Err(Error::invalid(format!("a formula has no `{habit}`; write `{ours}`")));
    }
    Ok(match first {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        '-' if rest.starts_with("--") => (None, comment_length(rest).ok_or_else(|| unclosed("comment"))?),
        '"' | '\'' => (Some(Kind::Quoted), rest[1..].find(first).ok_or_else(|| unclosed("string"))? + 2),
        _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) => {
            let text = &rest[..number_length(rest)];
            let advice = "; write a product with `*`, as in `2 * x`";
            let wrong = || Error::invalid(format!("{} is not a number{advice}", names::quoted(text)));
            (Some(Kind::Number(number(text).ok_or_else(wrong)?)), text.len())
        }
        _ if is_in_name(first) => {
            let length = rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len());
            (Some(if KEYWORDS.contains(&&rest[..length]) { Kind::Symbol } else { Kind::Name }), length)
        }
        _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => (Some(Kind::Symbol), symbol.len()),
            None if first == '=' => {
                return Err(Error::invalid(
                    "a formula is only the right side of an equation; to compare, write `==`",
                ));
            }
            None => {
                let shown = names::quoted(&rest[..first.len_utf8()]);
                return Err(Error::invalid(format!("{shown} has no meaning in a formula")));
            }
        },
    })
}

/// `--` reaches to the end of its line, and `--[==[` to `]==]`.
fn comment_length(rest: &str) -> Option<usize> {
    let opened = rest.strip_prefix("--[").map(|after| (after, after.trim_start_matches('=')));
    match opened.filter(|(_, inner)| inner.starts_with('[')) {
        Some((after, inner)) => {
            let end = format!("]{}]", &after[..after.len() - inner.len()]);
            Some(rest.len() - inner.len() + inner.find(&end)? + end.len())
        }
        None => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
    }
}

/// As in Luau, letters that touch a number are part of it, so that `2x` is a mistake.
fn number_length(rest: &str) -> usize {
    let mut after = rest.trim_start_matches(|digit: char| digit.is_ascii_digit() || "._".contains(digit));
    if let Some(exponent) = after.strip_prefix(['e', 'E']) {
        after = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    }
    rest.len() - after.trim_start_matches(is_in_name).len()
}

fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| value as f64);
    match text.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0b", digits)) => whole(digits, 2),
        _ => text.parse().ok(),
    }
}
