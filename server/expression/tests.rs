//! The parser against any text, and the shape of what is compiled. `tests/api/equations/` checks the values.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::Result;

fn compiled(formula: &str) -> Result<Program> {
    let mut graph = Graph::default();
    let scope = Scope::of_layer(&mut graph, "own", [40, 30], 1.0, ["u", "v"]);
    let root = parse(formula, &scope, &mut graph)?.root;
    Ok(Program::new(&graph, root, Beyond::Wrap))
}

/// Either it compiles, or the refusal points into the text or just past its end.
fn check_outcome(formula: &str) {
    if let Err(error) = compiled(formula) {
        let column = error.location.column.unwrap_or_else(|| panic!("{formula}: {error} has no column"));
        assert!((1..=formula.chars().count() as u32 + 1).contains(&column), "{formula}: {column}");
    }
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "u v x t 0 1 8 9 .5 1e999 0x 2x ( ( ) ) , + - * / // % ^ < == ~= and or not if then elseif else \
        true at( laplace( ddx( fbm( min( clamp( sin( random() math. . field( picture( 'a.b' \" -- --[[ ]] \n é";
    let piece = prop::sample::select(pieces.split(' ').chain([" "; 8]).collect::<Vec<_>>());
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// A sound formula with one character replaced, which gets further into the parser than a soup.
fn damaged() -> impl Strategy<Value = String> {
    const SOUND: &str = "if u > 1 and not (v <= .5) then at(laplace(u * v), -2, 8) ^ 3 elseif x == 2 then \
        fbm(x, y, 3) % field('a.b') else x < 2 and math.sin(t - x / 3) or clamp(own.u, 0, 1e1) -- note";
    (0..SOUND.len(), "[ -~]?").prop_map(|(at, other)| [&SOUND[..at], &other, &SOUND[at + 1..]].concat())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_compiles_or_is_refused_with_a_column(formula in prop_oneof![soup(), damaged(), "\\PC{0,12}"]) {
        check_outcome(&formula);
    }
}

#[test]
fn nothing_within_the_length_limit_overflows_the_stack() {
    for (open, close) in
        [("(", ")"), ("-  ", ""), ("2^", ""), ("abs(", ")"), ("u+", ""), ("if u<1 then ", " else 0")]
    {
        for times in [60, 500, 2400] {
            check_outcome(&format!("{}u{}", open.repeat(times), close.repeat(times)));
        }
    }
    assert!(compiled(&format!("if u<0 then 0 {}else 1", "elseif u<1 then 2 ".repeat(500))).is_ok());
}

#[test]
fn equal_parts_are_worked_out_once_and_uniform_ones_not_per_cell() {
    let program = compiled("sin(u * v) + sin(u * v) * exp(t / 2 + columns)").unwrap();
    // The product, the sine, the second product, the sum and the output.
    assert_eq!((program.plan.stages.len(), program.plan.stages[0].steps.len()), (1, 5));
    assert_eq!(program.uniforms(&[], -80.0), [1.0]);
}

#[test]
fn only_neighbours_of_what_is_not_a_field_take_a_stage() {
    let stages = |formula| compiled(formula).unwrap().plan.stages.len();
    assert_eq!(stages("laplace(u) + at(v, 8, -8) * ddx(other.height)"), 1);
    assert_eq!(stages("laplace(u * v) + ddx(v + 1)"), 2);
    assert_eq!(stages("at(laplace(ddy(u)), 1, 0)"), 3);
}

#[test]
fn formulas_that_differ_only_in_numbers_share_a_plan() {
    assert_eq!(compiled("3 * u + 0.5 * t").unwrap().plan, compiled("7 * u + t ^ 2").unwrap().plan);
}
