//! Calls glslang, and words what it complains of.

use glslang::error::GlslangError;
use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{Compiler, CompilerOptions, Shader, ShaderInput, ShaderSource, ShaderStage, Target};

use super::declarations::{CONSTANTS_PART, ENDING_PART};
use super::{MAIN_IMAGE, Mistake, Place, rewrite};
use crate::base::names;

/// Without it, glslang would read the server's files for `#include`.
struct NoFiles;

impl IncludeHandler for NoFiles {
    fn include(&mut self, _: IncludeType, _: &str, _: &str, _: usize) -> Option<IncludeResult> {
        None
    }
}

/// Checks GLSL ES 3.00, and gives it without comments and with its macros expanded.
pub fn expand(code: &str) -> Result<String, Mistake> {
    let options = CompilerOptions { target: Target::None(None), ..Default::default() };
    with_parsed(code, &options, |shader| Ok(shader.get_preprocessed_code()))
}

/// The SPIR-V of GLSL for Vulkan.
pub fn compile(code: &str) -> Result<Vec<u32>, Mistake> {
    with_parsed(code, &CompilerOptions::default(), |shader| shader.compile())
}

fn with_parsed<T>(
    code: &str,
    options: &CompilerOptions,
    work: impl FnOnce(&Shader) -> Result<T, GlslangError>,
) -> Result<T, Mistake> {
    let compiler = Compiler::acquire().ok_or_else(|| Mistake::new("the GLSL compiler did not start"))?;
    let (source, defines, mut files) = (ShaderSource::from(code), None::<&[(&str, Option<&str>)]>, NoFiles);
    let input = ShaderInput::new(&source, ShaderStage::Fragment, options, defines, Some(&mut files));
    input.and_then(|input| work(&compiler.create_shader(input)?)).map_err(|error| match error {
        GlslangError::ParseError(logs) | GlslangError::LinkError(logs) => first_mistake(&logs.log),
        other => Mistake::new(other.to_string()),
    })
}

/// A line of the log reads `ERROR: PART:LINE: 'WORD' : WHAT`, or `ERROR: Linking …: WHAT` with names on the next.
fn first_mistake(log: &str) -> Mistake {
    let mut lines = log.lines().skip_while(|line| !line.starts_with("ERROR: "));
    let complaint = lines.next().unwrap_or(log).trim_start_matches("ERROR: ");
    let placed = complaint.split_once(": ").and_then(|(place, rest)| {
        let (part, line) = place.split_once(':')?;
        Some((part.parse::<u32>().ok()?, line.parse::<u32>().ok()?, rest))
    });
    match placed {
        Some((CONSTANTS_PART, line, _)) => Mistake {
            place: Place::Constant(line.saturating_sub(1) as usize),
            ..Mistake::new("GLSL or Shadertoy already has this name")
        },
        Some((ENDING_PART, ..)) => Mistake::new(format!("`mainImage` must be declared as `{MAIN_IMAGE}`")),
        Some((_, line, rest)) => Mistake::at_line(line.max(1), worded(rest)),
        None => {
            let function = lines.next().and_then(|line| line.trim().split('(').next()).unwrap_or_default();
            let function = names::quoted(&rewrite::as_written(function));
            Mistake::new(if complaint.contains("Recursion") {
                format!("recursion is not supported, and {function} is part of one")
            } else if complaint.contains("No function definition") {
                format!("{function} is called, but has no body")
            } else {
                worded(complaint)
            })
        }
    }
}

fn worded(complaint: &str) -> String {
    let complaint = rewrite::as_written(complaint).split_whitespace().collect::<Vec<_>>().join(" ");
    let parts = complaint.strip_prefix('\'').and_then(|rest| rest.split_once("' : "));
    let (word, what) = parts.unwrap_or(("", &complaint));
    let what = names::shortened(what, 300);
    match word {
        "" => what,
        "#version" | "#include" | "gl_FragColor" => rewrite::unsupported(word),
        _ if word.starts_with("tex") && what.starts_with("no matching") => {
            format!("`{word}`: {what}; channels are 2D, as cube maps and 3D textures are not supported")
        }
        _ => format!("{}: {what}", names::quoted(word)),
    }
}
