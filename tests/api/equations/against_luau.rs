//! Seeded random expressions, compiled, beside the same text run by Luau itself.

use fastrand::Rng;

use crate::support::{Server, json};

const FORMULAS: usize = 120;
/// Each is a field of one layer, so the device compiles them together.
const PER_LAYER: usize = 15;

fn number(random: &mut Rng, depth: u32) -> String {
    let leaves =
        ["x", "y", "(x - 9)", "(y - 4)", "x / 7", "y * 0.3", "2", "3", "0.5", "1.25", "0x4", "1_0e-1", "pi"];
    if depth == 0 {
        return random.choice(leaves).unwrap().into();
    }
    let form = random.choice([
        "# + #",
        "# - #",
        "# * #",
        "# / #",
        "# // #",
        "# % #",
        "- #",
        "(#)",
        "(#)",
        "# ^ 2",
        "# ^ -3",
        "2 ^ #",
        "# ^ #",
        "abs(#) ^ 0.5",
        "abs(#)",
        "sqrt(abs(#))",
        "math.exp(sin(#))",
        "exp(#)",
        "log(1 + abs(#))",
        "log(#, 3)",
        "sin(#)",
        "math.cos(#)",
        "tan(#)",
        "asin(sin(#) * 0.9)",
        "acos(cos(#) * 0.9)",
        "atan(#)",
        "atan2(#, #)",
        "sinh(#)",
        "cosh(#)",
        "tanh(#)",
        "floor(#)",
        "ceil(#)",
        "round(#)",
        "sign(#)",
        "min(#, #)",
        "max(#, #, #)",
        "clamp(#, -2, 3)",
        "lerp(#, #, #)",
        "(if ? then # else #)",
        "(if ? then # elseif ? then # else #)",
        "(? and # or #)",
    ]);
    expanded(form.unwrap(), random, depth - 1)
}

fn condition(random: &mut Rng, depth: u32) -> String {
    let forms =
        ["# < #", "# <= #", "# > #", "# >= #", "# == #", "# ~= #", "not (?)", "? and ?", "(? or ? and ?)"];
    expanded(
        random.choice(&forms[..if depth == 0 { 6 } else { 9 }]).unwrap(),
        random,
        depth.saturating_sub(1),
    )
}

/// Puts a number in the place of each `#`, and a condition in that of each `?`.
fn expanded(form: &str, random: &mut Rng, depth: u32) -> String {
    let part = |letter| match (letter, random.u32(depth / 2..=depth)) {
        ('#', depth) => number(random, depth),
        ('?', depth) => condition(random, depth),
        _ => letter.to_string(),
    };
    form.chars().map(part).collect()
}

/// Fills `f1` and on by the compiled formulas, and `luau.f1` and on by the same text in a function.
fn script(formulas: &[String]) -> String {
    let entries = formulas.iter().map(|text| format!("{{ [[{text}]], function(x, y) return {text} end }}"));
    format!(
        "local abs, sqrt, exp, log, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, floor, ceil, round, sign,
           min, max, clamp, lerp, pi = math.abs, math.sqrt, math.exp, math.log, math.sin, math.cos, math.tan, math.asin,
           math.acos, math.atan, math.atan2, math.sinh, math.cosh, math.tanh, math.floor, math.ceil, math.round,
           math.sign, math.min, math.max, math.clamp, math.lerp, math.pi
         local formulas, compiled, plain = {{ {} }}, {{}}, {{}}
         for index, formula in formulas do
           compiled['f' .. index], plain['f' .. index] = {{ next = formula[1] }}, {{}}
         end
         scene.add('equations', {{ name = 'compiled', grid = {{ 19, 11 }}, fields = compiled }})
         local luau = scene.add('equations', {{ name = 'luau', grid = {{ 19, 11 }}, fields = plain }})
         scene.on_start(function()
           for index, formula in formulas do
             luau:fill('f' .. index, function(x, y)
               local value = formula[2](x, y)
               -- Where a last bit decides, as at a jump or a pole, the two may rightly differ.
               for _, dx in {{ -1e-5, 0, 1e-5 }} do
                 for _, dy in {{ -1e-5, 0, 1e-5 }} do
                   if not (abs(formula[2](x + dx, y + dy) - value) < 2e-4 * (1 + abs(value))) then return 1e12 end
                 end
               end
               return if abs(value) < 1e9 then value else 1e12
             end)
           end
         end)",
        entries.collect::<Vec<_>>().join(",\n")
    )
}

on_both_backends! {
    fn random_expressions_give_what_luau_gives(server: &Server) {
        let mut random = Rng::with_seed(13);
        let formulas: Vec<_> = (0..FORMULAS).map(|_| number(&mut random, 4)).collect();
        let mut compared = 0;
        for formulas in formulas.chunks(PER_LAYER) {
            let scene = server.load(script(formulas));
            assert_eq!(scene.step(1).status()["script_error"], json!(null));
            for (formula, index) in formulas.iter().zip(1..) {
                let [ours, luaus] = ["compiled", "luau"].map(|layer| scene.field(layer, &format!("f{index}")).values);
                for (cell, (ours, luaus)) in ours.iter().zip(&luaus).enumerate().filter(|(_, pair)| *pair.1 < 1e11) {
                    let (x, y) = (cell % 19, cell / 19);
                    assert!((ours - luaus).abs() <= 2e-4 * (1.0 + luaus.abs()), "{formula} at {x}, {y}: {ours}, not {luaus}");
                    compared += 1;
                }
            }
        }
        assert!(compared > FORMULAS * 19 * 11 * 2 / 3, "only {compared} cells were compared");
    }
}
