//! Translates Shadertoy's GLSL to WGSL whose loops are bounded.
//!
//! glslang reads the code twice: as WebGL 2 would, to find its mistakes and expand its macros, and then
//! rewritten for Vulkan, to make SPIR-V. naga takes it from there. Code can make either of them use any
//! amount of time, memory or stack, so [`translate`] belongs in a process that can be ended.

mod cost;
mod declarations;
mod front;
mod loops;
mod rewrite;
mod spirv;
mod stores;
mod switches;
mod tidy;
mod tokens;
mod wgsl;
mod zeroing;

use serde::{Deserialize, Serialize};

/// All that a translation depends on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub code: String,
    /// Each one's name, and how many numbers it holds.
    pub constants: Vec<(String, usize)>,
    pub channels: Vec<Channel>,
}

/// What is bound to a channel, which decides how it is sampled.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    Below,
    Picture,
    Field,
}

/// Its entry points are in `entry.wgsl`, and what it binds is there and in `prelude.glsl`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Translation {
    pub wgsl: String,
    /// Its operations, with every call inlined and every loop taken once.
    pub size: u64,
    pub has_loops: bool,
    pub uses_time: bool,
}

/// Why code is refused.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mistake {
    pub message: String,
    pub place: Place,
    /// That of the limit which it passes.
    pub flag: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Anywhere,
    /// From 1.
    Line(u32),
    /// An index into [`Source::constants`].
    Constant(usize),
}

/// The names of the channels' textures.
pub const CHANNELS: [&str; 4] = ["tarn_channel_a", "tarn_channel_b", "tarn_channel_c", "tarn_channel_d"];

const MAIN_IMAGE: &str = "void mainImage(out vec4 color, in vec2 at)";

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: Place::Anywhere, flag: None }
    }

    pub fn past_limit(message: impl Into<String>, flag: &str) -> Self {
        Self { flag: Some(flag.into()), ..Self::new(message) }
    }

    fn at_line(line: u32, message: impl Into<String>) -> Self {
        Self { place: Place::Line(line), ..Self::new(message) }
    }
}

/// Refuses code whose [`Translation::size`] would be above `most_size`.
pub fn translate(source: &Source, most_size: u64) -> Result<Translation, Mistake> {
    let expanded = expand(source)?;
    let mut tokens = tokens::of_expanded(&expanded, declarations::LAST_WORD);
    let uses_time =
        tokens.iter().any(|token| ["iTime", "iFrame", "iDate", "iChannelTime"].contains(&token.text));
    rewrite::for_vulkan(&mut tokens)?;
    let spirv = front::compile(&declarations::for_vulkan(source, &tokens::write(&tokens)))?;
    let (wgsl, size, has_loops) = wgsl::of_spirv(spirv, most_size)?;
    Ok(Translation { wgsl, size, has_loops, uses_time })
}

/// Checks the code as WebGL 2 would, and expands its macros.
fn expand(source: &Source) -> Result<String, Mistake> {
    if !source.code.contains("mainImage") {
        return Err(declarations::no_main_image());
    }
    let mut code = tidy::without_uniforms(&tidy::in_ascii(&source.code), &declarations::uniforms(source));
    loop {
        match front::expand(&declarations::for_webgl(source, &code)) {
            Err(mistake) => match tidy::without_unfolded_const(&code, &mistake) {
                Some(mended) => code = mended,
                None => return Err(stray_character(&code, &mistake.place).unwrap_or(mistake)),
            },
            expanded => return expanded,
        }
    }
}

/// glslang calls one `<bad token>`, and then complains of `bad`.
fn stray_character(code: &str, place: &Place) -> Option<Mistake> {
    let is_stray = |token: &tokens::Token| *place == Place::Line(token.line) && "@$`".contains(token.text);
    let line = tokens::split(code, 1).into_iter().find(is_stray)?.line;
    Some(Mistake::at_line(line, "there is a character that GLSL allows only in comments"))
}

/// Whether a text is a shader. A Lua script may hold one, but cannot start as one does.
pub fn recognises(text: &str) -> bool {
    let starts_as_glsl = || {
        let mut words = text.split(|letter: char| letter.is_whitespace() || letter == '[');
        let word = words.find(|word| !["", "const"].contains(word)).unwrap_or_default();
        let is_assigned = words.find(|word| !word.is_empty()).is_some_and(|next| next.starts_with('='));
        let is_keyword = matches!(
            word.trim_end_matches(['2', '3', '4']),
            "void" | "float" | "int" | "uint" | "bool" | "vec" | "ivec" | "uvec" | "mat"
        ) || ["struct", "precision", "uniform", "highp"].contains(&word);
        let is_directive =
            ["#define", "#if", "#pragma", "#extension", "#version"].iter().any(|it| word.starts_with(it));
        word.starts_with('/') || is_directive || (is_keyword && !is_assigned)
    };
    text.contains("mainImage") && starts_as_glsl()
}
