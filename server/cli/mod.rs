//! The command line: a file per command, and what they share.

mod batch;
mod check;
mod convert;
mod engine;
mod erode;
mod export;
mod logging;
mod maps;
mod output;
mod playback;
mod progress;
mod render;
mod serve;
mod signals;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::Level;

use crate::base::{Error, Result};
use crate::formats::font;
use crate::layers::{SHADER_COMPILER_COMMAND, run_shader_compiler};
use crate::script::{COMPILER_COMMAND, CompilerProcess};

/// Simulated water, spring meshes, weather and terrain, scripted in Lua and streamed to thin clients.
///
/// Plain `tarn` is `tarn serve`.
#[derive(Parser)]
#[command(name = "tarn", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server.
    Serve(serve::Serve),
    /// Erode a height map, or noise, and write the result.
    Erode(Box<erode::Erode>),
    /// Convert a height map from one format to another.
    Convert(convert::Convert),
    /// Write fields of a scene as height maps, textures, meshes or tiles.
    Export(export::Export),
    /// Draw a scene as a picture, an animation or a video.
    Render(render::Render),
    /// Load scene files, and report errors as FILE:LINE.
    Check(check::Check),
    /// Print the terms of the built-in font.
    FontLicense,
    /// Print completions for a shell.
    Completions { shell: clap_complete::Shell },
    #[command(name = COMPILER_COMMAND, hide = true)]
    Compiler(CompilerProcess),
    #[command(name = SHADER_COMPILER_COMMAND, hide = true)]
    ShaderCompiler,
}

pub fn main() -> ExitCode {
    let arguments =
        match definition().try_get_matches().and_then(|matches| Arguments::from_arg_matches(&matches)) {
            Ok(arguments) => arguments,
            Err(error) if error.use_stderr() => {
                eprintln!("tarn: {}", one_line(&error));
                return ExitCode::from(2);
            }
            Err(help) => help.exit(),
        };
    let command = arguments.command.unwrap_or(Command::Serve(arguments.serve));
    if !matches!(command, Command::Serve(_)) {
        // It is reported below, as one line.
        std::panic::set_hook(Box::new(|_| {}));
        let warnings = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(Level::WARN);
        warnings.without_time().with_target(false).with_ansi(false).init();
    }
    let outcome = std::panic::catch_unwind(|| run(command));
    crate::device::finish();
    match outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("tarn: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Only a server has others to protect from a slow script or shader, and nothing in `erode` could undo.
fn definition() -> clap::Command {
    Arguments::command().mut_subcommands(|command| {
        let [is_server, is_erode] = ["serve", "erode"].map(|name| command.get_name() == name);
        command.mut_args(|flag| match flag.get_id().as_str() {
            "max-handler-seconds" | "max-load-seconds" if !is_server => flag.default_value("none"),
            "max-shader-driver-seconds" if !is_server => flag.default_value("20"),
            "max-shader-frame-seconds" if !is_server => flag.default_value("60"),
            "max-undo" if is_erode => flag.default_value("0"),
            _ => flag,
        })
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve(serve) => serve.run()?,
        Command::Erode(erode) => erode.run()?,
        Command::Convert(convert) => convert.run()?,
        Command::Export(export) => export.run()?,
        Command::Render(render) => render.run()?,
        Command::Check(check) => return check.run(),
        Command::Compiler(compiler) => {
            return compiler.run().map_err(|error| Error::unavailable(error.to_string()));
        }
        Command::FontLicense => {
            // The reader may stop early, as `head` does.
            std::io::stdout().write_all(font::built_in_license().as_bytes()).ok();
        }
        Command::ShaderCompiler => {
            run_shader_compiler().map_err(|error| Error::unavailable(error.to_string()))?
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "tarn", &mut std::io::stdout())
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// clap's message without its usage block.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).skip_while(|word| *word == "error:").collect();
    format!("{} (see --help)", words.join(" "))
}
