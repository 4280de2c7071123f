//! Compiles Luau. The compiler cannot be interrupted, so a large script goes to a process that can be ended.

use std::io::{Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use mlua::chunk::Compiler;

use super::failure;
use crate::base::{Cancel, Error, Result, budget, files, limits};

/// The hidden command of that process. No file or preset is likely to have this name.
pub const COMMAND: &str = "luau:compile";
/// Up to this length, the worst script compiles in a small part of a second.
const LONGEST_IN_PROCESS: usize = 64 << 10;
/// The densest code takes less than this many times its length to compile.
const MEMORY_OVER_LENGTH: u64 = 400;
const IDLE_PROCESS_BYTES: u64 = 64 << 20;
const LOOK_EVERY: Duration = Duration::from_millis(5);

/// How that process ends. It writes bytecode on success, and a message on a mistake.
const MISTAKE: u8 = 3;
const OUT_OF_TIME: u8 = 4;

#[derive(clap::Args)]
pub struct CompilerProcess {
    seconds: f64,
    bytes: u64,
}

/// An error reads `name:LINE: …`.
pub fn compile(name: &str, source: &str, cancel: &Cancel) -> Result<Vec<u8>> {
    let compiled = if source.len() <= LONGEST_IN_PROCESS {
        bytecode(source.as_bytes())
    } else {
        compile_apart(source, cancel)?
    };
    compiled.map_err(|message| failure::placed(&format!("{name}:{message}")))
}

fn bytecode(source: &[u8]) -> Result<Vec<u8>, String> {
    // Otherwise `scene.time` would be read once, when the script loads.
    Compiler::new().add_mutable_global("scene").compile(source).map_err(|error| match error {
        mlua::Error::SyntaxError { message, .. } => message,
        other => format!("1: {other}"),
    })
}

fn compile_apart(source: &str, cancel: &Cancel) -> Result<Result<Vec<u8>, String>> {
    let bytes = (MEMORY_OVER_LENGTH * source.len() as u64).min(budget::available() / 2);
    let (_lease, seconds) = (budget::reserve(bytes, "compiling the script")?, limits().load_seconds);
    let failed =
        |error: std::io::Error| Error::unavailable(format!("cannot run the script compiler: {error}"));
    let mut command = Command::new(files::own_program().map_err(failed)?);
    command.args([COMMAND, &seconds.to_string(), &(bytes + IDLE_PROCESS_BYTES).to_string()]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(failed)?;
    let (pipes, mut output) = (child.stdin.take().zip(child.stdout.take()), Vec::new());
    std::thread::scope(|threads| {
        let exchange = threads.spawn(|| {
            let (mut input, mut answer) = pipes?;
            input.write_all(source.as_bytes()).ok()?;
            drop(input);
            answer.read_to_end(&mut output).ok()
        });
        while !exchange.is_finished() {
            if cancel.is_overdue() {
                child.kill().ok();
            }
            std::thread::sleep(LOOK_EVERY);
        }
    });
    match child.wait().map_err(failed)?.code().map(|code| code as u8) {
        Some(0) => Ok(Ok(output)),
        Some(MISTAKE) => Ok(Err(String::from_utf8_lossy(&output).into_owned())),
        _ if cancel.is_requested() => Err(Error::conflict("cancelled")),
        Some(OUT_OF_TIME) => {
            Err(Error::invalid(format!("compiling the script ran past the time limit of {seconds} s"))
                .hint("--max-load-seconds"))
        }
        _ => {
            Err(Error::too_large("compiling the script takes more memory than it can have")
                .hint("--max-memory"))
        }
    }
}

impl CompilerProcess {
    /// Compiles standard input to standard output.
    pub fn run(self) -> std::io::Result<ExitCode> {
        std::thread::spawn(move || {
            while cpu_time::ProcessTime::now().as_duration().as_secs_f64() < self.seconds {
                std::thread::sleep(LOOK_EVERY);
            }
            std::process::exit(OUT_OF_TIME.into());
        });
        #[cfg(unix)]
        for (resource, bytes) in [(rlimit::Resource::CORE, 0), (rlimit::Resource::DATA, self.bytes)] {
            resource.set(bytes, bytes).ok();
        }
        let mut source = Vec::new();
        std::io::stdin().read_to_end(&mut source)?;
        let (code, output) =
            bytecode(&source).map_or_else(|message| (MISTAKE, message.into()), |bytecode| (0, bytecode));
        std::io::stdout().write_all(&output)?;
        Ok(code.into())
    }
}
