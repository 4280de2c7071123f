//! Writes a plan's stages as WGSL, to follow `shaders/compute/formula.wgsl`.

use std::collections::BTreeSet;

use crate::device::shader_text;
use crate::expression::{Binary, Operand, Plan, Stage, Unary, Work};

/// The bindings before this one are in the file.
const FIRST_BINDING: usize = 3;

/// One dispatch: as much of a stage as some of its planes need.
pub struct Shader {
    pub text: String,
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    pub cost: u32,
}

/// What a plane is bound as.
pub fn plane_name(plane: usize) -> String {
    format!("plane_{plane}")
}

/// The shaders of a plan, in their order. None writes more than `most_writes` planes.
pub fn shaders(plan: &Plan, most_writes: usize) -> Vec<Shader> {
    let of_stage = |stage: &Stage| {
        let written: Vec<_> =
            (0..stage.steps.len()).filter(|&step| stage.steps[step].plane.is_some()).collect();
        written.chunks(most_writes).map(|written| shader(plan, stage, written)).collect::<Vec<_>>()
    };
    plan.stages.iter().flat_map(of_stage).collect()
}

fn shader(plan: &Plan, stage: &Stage, written: &[usize]) -> Shader {
    let (mut needed, mut reads) = (BTreeSet::from_iter(written.iter().copied()), BTreeSet::new());
    for index in (0..stage.steps.len()).rev() {
        if !needed.contains(&index) {
            continue;
        }
        for operand in stage.steps[index].work.operands() {
            match operand {
                Operand::Step(step) => needed.insert(step),
                Operand::Plane(plane, _) => reads.insert(plane),
                _ => false,
            };
        }
    }
    // Only a field from elsewhere can have no data.
    let writer = Writer { with_voids: if plan.repeats { plan.outputs } else { 0 }..plan.inputs };
    let mut body: Vec<_> = needed
        .iter()
        .map(|&step| format!("let step_{step} = {};", writer.work(stage.steps[step].work)))
        .collect();
    let writes: Vec<_> = written.iter().filter_map(|&step| stage.steps[step].plane).collect();
    for (step, &plane) in written.iter().zip(&writes) {
        let value = match plan.output(plane).filter(|_| plan.is_guarded) {
            Some(output) if plan.repeats => {
                reads.insert(output);
                format!("advanced(own({}, cell), step_{step}, {output}u)", plane_name(output))
            }
            Some(output) => format!("settled(step_{step}, {output}u)"),
            None => format!("step_{step}"),
        };
        body.push(format!("textureStore({}, cell, vec4f({value}));", plane_name(plane)));
    }

    let uniforms = format!("var<uniform> uniforms: array<vec4f, {}>", plan.uniforms.div_ceil(4).max(1));
    let read = reads.iter().map(|&plane| format!("var {}: texture_2d<f32>", plane_name(plane)));
    let write =
        writes.iter().map(|&plane| format!("var {}: texture_storage_2d<r32float, write>", plane_name(plane)));
    let globals = [uniforms].into_iter().chain(read).chain(write).zip(FIRST_BINDING..);
    let globals: Vec<_> =
        globals.map(|(global, binding)| format!("@group(0) @binding({binding}) {global};")).collect();
    let text = format!(
        "{}
{}

@compute @workgroup_size(16, 8)
fn formula(@builtin(global_invocation_id) id: vec3u) {{
    let cell = vec2i(id.xy) + vec2i(0, run.first_row);
    if any(cell >= run.size) {{
        return;
    }}
    {}
}}
",
        shader_text("compute/formula")
            .replace("const BEYOND = WRAP;", &format!("const BEYOND = {};", plan.beyond as u32)),
        globals.join("\n"),
        body.join("\n    "),
    );
    let cost = (stage.cost as usize * needed.len()).div_ceil(stage.steps.len()) as u32;
    Shader { text, reads: reads.into_iter().collect(), writes, cost }
}

struct Writer {
    with_voids: std::ops::Range<usize>,
}

impl Writer {
    fn work(&self, work: Work) -> String {
        let operands: Vec<_> = work.operands().into_iter().map(|operand| self.operand(operand)).collect();
        let (list, infix) = (operands.join(", "), |symbol: &str| operands.join(symbol));
        let function = match work {
            Work::Copy(_) => return list,
            Work::Random(number) => return format!("random(cell, {number}u)"),
            Work::Noise(..) => "noise",
            Work::Select(..) => "choose",
            Work::Laplace(_) => "laplace",
            Work::Unary(Unary::Abs, _) => "abs",
            Work::Unary(Unary::Sqrt, _) => "root",
            Work::Unary(Unary::Floor, _) => "floor",
            Work::Unary(Unary::Sin, _) => "sine",
            Work::Unary(Unary::Cos, _) => "cosine",
            Work::Unary(Unary::Exp, _) => "exp",
            Work::Unary(Unary::ExpMinusOne, _) => "exp_minus_one",
            Work::Unary(Unary::Log, _) => "logarithm",
            Work::Binary(Binary::Add, ..) => return infix(" + "),
            Work::Binary(Binary::Subtract, ..) => return infix(" - "),
            Work::Binary(Binary::Multiply, ..) => return infix(" * "),
            Work::Binary(Binary::Divide, ..) => return infix(" / "),
            Work::Binary(Binary::Less, ..) => return format!("f32({})", infix(" < ")),
            Work::Binary(Binary::LessOrEqual, ..) => return format!("f32({})", infix(" <= ")),
            Work::Binary(Binary::Equal, ..) => "equal",
            Work::Binary(Binary::FloorDivide, ..) => "floor_divide",
            Work::Binary(Binary::Min, ..) => "lesser",
            Work::Binary(Binary::Max, ..) => "greater",
            Work::Binary(Binary::Power, ..) => "power",
            Work::Binary(Binary::Atan2, ..) => "bearing",
        };
        format!("{function}({list})")
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Uniform(index) => format!("uniforms[{}][{}]", index / 4, index % 4),
            Operand::Column => "f32(cell.x + run.origin.x)".into(),
            Operand::Row => "f32(cell.y + run.origin.y)".into(),
            Operand::Step(step) => format!("step_{step}"),
            Operand::Plane(plane, offset) => {
                let value = match offset {
                    [0, 0] => format!("own({}, cell)", plane_name(plane)),
                    [across, down] => format!("near({}, cell + vec2i({across}, {down}))", plane_name(plane)),
                };
                if self.with_voids.contains(&plane) { format!("unmarked({value})") } else { value }
            }
        }
    }
}
