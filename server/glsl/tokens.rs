//! Splits GLSL into words and single marks, and writes it again.

use std::fmt::Write;

pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// Whether it touches the one before, as the second half of `++` does.
    is_joined: bool,
    /// What is written in its place.
    pub written: String,
}

impl Token<'_> {
    /// Whether it is an identifier or a keyword.
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
    }
}

/// The tokens of some code that starts at `line`, without its comments.
pub fn split(code: &str, mut line: u32) -> Vec<Token<'_>> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (mut tokens, mut rest, mut is_joined) = (Vec::new(), code, false);
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = if rest.starts_with("//") {
            (rest.find('\n'), false)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (comment.find("*/").map(|end| end + 4), false)
        } else if is_word(first) {
            (rest.find(|letter| !is_word(letter)), true)
        } else {
            (Some(first.len_utf8()), !first.is_whitespace())
        };
        let text;
        (text, rest) = rest.split_at(length.unwrap_or(rest.len()));
        if is_token {
            tokens.push(Token { text, line, is_joined, written: text.into() });
        }
        (is_joined, line) = (is_token, line.saturating_add(text.matches('\n').count() as u32));
    }
    tokens
}

/// The tokens of the preprocessor's output, from the line after the one that holds `last_word`.
pub fn of_expanded<'a>(expanded: &'a str, last_word: &str) -> Vec<Token<'a>> {
    let (mut tokens, mut line) = (Vec::new(), 1u32);
    for text in expanded.lines().skip_while(|text| !text.contains(last_word)).skip(1).map(str::trim) {
        if !text.starts_with('#') {
            tokens.extend(split(text, line));
        }
        let stated = text.strip_prefix("#line").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        line = stated.unwrap_or(line.saturating_add(1));
    }
    tokens
}

/// The code, in which each token keeps its line.
pub fn write(tokens: &[Token]) -> String {
    let (mut code, mut line) = (String::new(), None);
    for token in tokens {
        if line.replace(token.line) != Some(token.line) {
            write!(code, "\n#line {} 0\n", token.line).ok();
        }
        code += &written(std::slice::from_ref(token));
    }
    code + "\n"
}

/// The code on one line.
pub fn written(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [if token.is_joined { "" } else { " " }, &token.written]).collect()
}

/// The text at `index`, or none past the end.
pub fn text<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The first of these `marks` from `start` on that is in no further brackets, or else the bracket that closes
/// around `start`.
pub fn find(tokens: &[Token], start: usize, marks: &[&str]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            mark if depth == 0 && marks.contains(&mark) => return index,
            ")" | "]" | "}" if depth == 0 => return index,
            ")" | "]" | "}" => depth -= 1,
            "(" | "[" | "{" => depth += 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> usize {
    find(tokens, open + 1, &[])
}

/// `index`, or the token after the array size that starts there.
pub fn after_size(tokens: &[Token], index: usize) -> usize {
    if text(tokens, index) == "[" { closing(tokens, index) + 1 } else { index }
}
