//! Type-checks the Lua that ships with Tarn, in strict mode, against `scripts/tarn.d.luau`.

use std::error::Error;
use std::fs::{read_dir, read_to_string};

#[test]
fn the_presets_effects_and_modules_are_well_typed() -> Result<(), Box<dyn Error>> {
    let (mut checker, mut problems) = (luau_analyze::Checker::new()?, Vec::new());
    checker.add_definitions(&read_to_string("../../scripts/tarn.d.luau")?)?;
    // The checker takes one file at a time, and so cannot follow `require`.
    checker.add_definitions("declare function required(name: string): any")?;
    assert!(!checker.check("scene.add('ripples').sped = 1")?.is_ok(), "the checker lets anything pass");
    let [scenes, effects, modules] =
        ["scenes", "effects", "lib"].map(|folder| read_dir(format!("../../scripts/{folder}")));
    for entry in scenes?.chain(effects?).chain(modules?) {
        let path = entry?.path();
        for problem in checker.check(&read_to_string(&path)?.replace("require(", "required("))?.diagnostics {
            problems.push(format!("{}:{}: {}", path.display(), problem.line + 1, problem.message));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(())
}
