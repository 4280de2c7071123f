//! Type-checks Lua files in strict mode: `check-luau DEFINITIONS FILE…`.

use std::error::Error;
use std::fs::read_to_string;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut paths, mut checker, mut problems) = (std::env::args().skip(1), luau_analyze::Checker::new()?, 0);
    checker.add_definitions(&read_to_string(paths.next().ok_or("give a definitions file")?)?)?;
    for path in paths {
        for diagnostic in checker.check(&read_to_string(&path)?)?.diagnostics {
            eprintln!("{path}:{}: {}", diagnostic.line + 1, diagnostic.message);
            problems += 1;
        }
    }
    if problems == 0 { Ok(()) } else { Err(format!("{problems} problems").into()) }
}
