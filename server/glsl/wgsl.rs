//! Turns glslang's SPIR-V into WGSL, and mends what would be lost on the way.

use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Literal, Module};

use super::{Mistake, loops, spirv, stores};
use crate::base::names;

/// Gives the text, its size, and whether it has loops.
pub fn of_spirv(mut words: Vec<u32>, most_size: u64) -> Result<(String, u64, bool), Mistake> {
    spirv::mend(&mut words);
    let mut module = naga::front::spv::parse_u8_slice(bytemuck::cast_slice(&words), &Default::default())
        .map_err(|error| untranslatable(&error))?;
    module.entry_points.clear();
    make_finite(&mut module);
    let global = |name: &str| {
        let found = module.global_variables.fetch_if(|global| global.name.as_deref() == Some(name));
        found.ok_or_else(|| Mistake::new(format!("internal error: `{name}` is missing")))
    };
    let (counter, never) = (global("tarn_fuel")?, global("tarn_never")?);
    let info = validate(&module)?;
    let (size, has_loops) = loops::bound(&mut module, &info, counter);
    if size > most_size {
        let message = format!("with its functions inlined it is {size} operations; the limit is {most_size}");
        return Err(Mistake::past_limit(message, "--max-shader-size"));
    }
    stores::guard(&mut module, never);
    rename(&mut module);
    let flags = naga::back::wgsl::WriterFlags::empty();
    let functions = naga::back::wgsl::write_string(&module, &validate(&module)?, flags)
        .map_err(|error| untranslatable(&error))?;
    let text = format!("{functions}\nconst tarn_HAS_LOOPS = {has_loops};\n{}", include_str!("entry.wgsl"));
    validate(&naga::front::wgsl::parse_str(&text).map_err(|error| untranslatable(&error))?)?;
    Ok((text, size, has_loops))
}

/// WGSL has no way to write what glslang makes of `1. / 0.`.
fn make_finite(module: &mut Module) {
    for (_, expression) in module.global_expressions.iter_mut() {
        if let Expression::Literal(Literal::F32(number)) = expression {
            *number = if number.is_nan() { 0.0 } else { number.clamp(f32::MIN, f32::MAX) };
        }
    }
}

/// Leaves only the names that `entry.wgsl` and the bindings use. Each operation gets a `let` of its own, since a long
/// sum would otherwise nest deeper than WGSL's parser goes.
fn rename(module: &mut Module) {
    for (_, global) in module.global_variables.iter_mut() {
        global.name.take_if(|name| !name.starts_with("tarn_"));
    }
    for (_, function) in module.functions.iter_mut() {
        function.name = function.name.take().filter(|name| name == "main").map(|_| "tarn_main".into());
        let operations =
            function.expressions.iter().filter(|(_, it)| matches!(it, Expression::Binary { .. }));
        function.named_expressions.extend(operations.map(|(handle, _)| (handle, "part".into())));
    }
}

fn validate(module: &Module) -> Result<ModuleInfo, Mistake> {
    let mut validator = Validator::new(ValidationFlags::all(), naga::valid::Capabilities::default());
    validator.validate(module).map_err(|error| untranslatable(error.as_inner()))
}

/// The innermost cause is the one that speaks of the code.
fn untranslatable(error: &dyn std::error::Error) -> Mistake {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Mistake::new(format!(
        "it does something that is not supported: {}",
        names::shortened(&cause.to_string(), 200)
    ))
}
