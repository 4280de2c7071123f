//! Puts Shadertoy's inputs and the layer's constants around a user's code.

use std::fmt::Write;

use super::{CHANNELS, Channel, MAIN_IMAGE, Mistake, Source, rewrite};

/// The numbers that `#line` gives to what is not the user's code, and that come back in errors.
pub const CONSTANTS_PART: u32 = 7001;
pub const ENDING_PART: u32 = 7002;
/// It is on the last line before the user's code.
pub const LAST_WORD: &str = "tarn_last_word";

const NON_CONSTANT_GLOBALS: &str = "#extension GL_EXT_shader_non_constant_global_initializers : enable";
const PRECISION: &str = "precision highp float; precision highp int;";
const TYPES: [&str; 4] = ["float", "vec2", "vec3", "vec4"];

/// Each one's type, name and array size.
const INPUTS: [(&str, &str, &str); 14] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
    ("sampler2D", "iChannel0", ""),
    ("sampler2D", "iChannel1", ""),
    ("sampler2D", "iChannel2", ""),
    ("sampler2D", "iChannel3", ""),
];

/// The code as a browser would be given it.
pub fn for_webgl(source: &Source, code: &str) -> String {
    let mut whole =
        format!("#version 300 es\n{NON_CONSTANT_GLOBALS}\n#define HW_PERFORMANCE 1\n{PRECISION}\n");
    for (kind, name, size) in INPUTS {
        writeln!(whole, "uniform {kind} {name}{size};").ok();
    }
    writeln!(whole, "#line 1 {CONSTANTS_PART}").ok();
    for (name, numbers) in &source.constants {
        writeln!(whole, "uniform {} {name};", TYPES[numbers - 1]).ok();
    }
    format!("{whole}const int {LAST_WORD} = 0;\n#line 1 0\n{code}\n")
}

/// A whole fragment shader around code that has been rewritten.
pub fn for_vulkan(source: &Source, code: &str) -> String {
    let mut whole = format!(
        "#version 310 es\n{NON_CONSTANT_GLOBALS}\n#extension GL_EXT_samplerless_texture_functions : enable\n\
         {PRECISION}\n#define tarn_CONSTANTS {}\n#define tarn_BY_CHANNEL(below, picture, field)",
        source.constants.len().max(1)
    );
    for (index, (channel, texture)) in source.channels.iter().zip(CHANNELS).enumerate() {
        let read = match channel {
            Channel::Below => "below",
            Channel::Picture => "picture",
            Channel::Field => "field",
        };
        write!(whole, " if (channel.index == {index}) {{ {read}({texture}) }}").ok();
    }
    writeln!(whole, "\n{}\n#line 1 {CONSTANTS_PART}", include_str!("prelude.glsl")).ok();
    for (index, (name, numbers)) in source.constants.iter().enumerate() {
        let (kind, name) = (TYPES[numbers - 1], rewrite::variable_name(name));
        writeln!(whole, "{kind} {name} = {kind}(tarn_given.constants[{index}]);").ok();
    }
    let main_image = rewrite::own_name("mainImage");
    format!(
        "{whole}{code}#line 1 {ENDING_PART}\nvoid main() {{ {main_image}(tarn_color, tarn_place.xy); }}\n"
    )
}

pub fn no_main_image() -> Mistake {
    Mistake::new(format!(
        "there is no `{MAIN_IMAGE}`; `main`, `mainSound`, `mainCubemap` and `mainVR` are not supported"
    ))
}

/// The type and name of each uniform that is declared for the code.
pub fn uniforms(source: &Source) -> Vec<(&str, &str)> {
    let constants = source.constants.iter().map(|(name, numbers)| (TYPES[numbers - 1], name.as_str()));
    INPUTS.iter().map(|&(kind, name, _)| (kind, name)).chain(constants).collect()
}
