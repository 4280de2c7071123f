//! Compiles a shader in a process of its own, which has limits and can be ended.
//!
//! The process reads a [`Job`] and writes one line. Where the driver compiles while all other work waits for it, as
//! Mesa does, the process also draws with a device of its own, to see that this would not take long.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use super::draw;
use super::program::Program;
use crate::base::{Error, Result, budget, declare, files, limits};
use crate::compute::Workspace;
use crate::device::{self, Gpu};
use crate::glsl::{self, Mistake, Source, Translation};

/// The hidden command of that process. No file or preset is likely to have this name.
pub const COMMAND: &str = "glsl:compile";
/// What translating may take, if the budget has twice that left. The process needs some more to start.
const MOST_BYTES: u64 = 256 << 20;
const IDLE_PROCESS_BYTES: u64 = 64 << 20;
/// Less than the server's threads that draw have, so what does not overflow it here will not there.
const STACK_BYTES: usize = 1536 << 10;
const LOOK_EVERY: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
struct Job {
    source: Source,
    most_size: u64,
    bytes: u64,
    seconds: f64,
    /// `None` if the driver need not be tried.
    driver_seconds: Option<f64>,
}

type Outcome = Result<Translation, Mistake>;

/// What the working thread tells the one that keeps its time.
enum Progress {
    /// The CPU seconds that it has from now on, and what to answer after them.
    Limit(f64, Mistake),
    Done(Outcome),
}

pub fn compile(source: &Source, workspace: &Workspace) -> Result<Outcome> {
    let bytes = MOST_BYTES.min(budget::available() / 2);
    let _lease = budget::reserve(bytes, "compiling the shader")?;
    let job = Job {
        source: source.clone(),
        most_size: limits().shader_size.into(),
        bytes: bytes + IDLE_PROCESS_BYTES,
        seconds: limits().shader_compile_seconds,
        driver_seconds: device::gpu()
            .is_ok_and(Gpu::stalls_to_compile)
            .then(|| limits().shader_driver_seconds),
    };
    let answer = ask(&job, workspace)
        .map_err(|error| Error::unavailable(format!("cannot run the shader compiler: {error}")))?;
    match serde_json::from_str(&answer) {
        Ok(outcome) => Ok(outcome),
        Err(_) if workspace.is_cancelled() => Err(Error::conflict("cancelled")),
        Err(_) => Ok(Err(Mistake::new(
            "the compiler ran out of memory; the code nests too deeply, or its macros or arrays are too large",
        ))),
    }
}

/// The process's line, which is empty if it died.
fn ask(job: &Job, workspace: &Workspace) -> io::Result<String> {
    let mut command = Command::new(files::own_program()?);
    // What Mesa has cached may not be there for the server, or may not fit its textures.
    command.arg(COMMAND).env("MESA_SHADER_CACHE_DISABLE", "true");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (pipes, mut answer) = (child.stdin.take().zip(child.stdout.take()), String::new());
    std::thread::scope(|threads| {
        let exchange = threads.spawn(|| {
            let (mut input, output) = pipes?;
            input.write_all(declare::to_text(job).as_bytes()).ok()?;
            drop(input);
            BufReader::new(output).read_line(&mut answer).ok()
        });
        while !exchange.is_finished() && !workspace.is_cancelled() {
            std::thread::sleep(LOOK_EVERY);
        }
        child.kill().ok();
    });
    child.wait().map(|_| answer)
}

/// The body of that process.
pub fn run() -> io::Result<()> {
    let job: Job = serde_json::from_reader(io::stdin().lock())?;
    let late = |seconds| format!("compiling it ran past the time limit of {seconds} s");
    let mut limit = (job.seconds, Mistake::past_limit(late(job.seconds), "--max-shader-compile-seconds"));
    let (sender, progress) = mpsc::sync_channel(1);
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    worker.spawn(move || sender.send(Progress::Done(work(job, &sender))).ok())?;
    let used = || ProcessTime::now().as_duration().as_secs_f64();
    let outcome = loop {
        match progress.recv_timeout(LOOK_EVERY) {
            _ if used() > limit.0 => break Err(limit.1),
            Ok(Progress::Limit(seconds, mistake)) => limit = (used() + seconds, mistake),
            Ok(Progress::Done(outcome)) => break outcome,
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                break Err(Mistake::new(
                    "it does something that is not supported: the compiler failed on it",
                ));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
    };
    writeln!(io::stdout(), "{}", declare::to_text(&outcome))
}

fn work(job: Job, progress: &SyncSender<Progress>) -> Outcome {
    let translation = within_memory(job.bytes, || glsl::translate(&job.source, job.most_size))?;
    if let Some((seconds, Ok(gpu))) = job.driver_seconds.map(|seconds| (seconds, device::gpu())) {
        let message = format!(
            "the graphics driver takes more than {seconds} s to compile it, which would hold up other scenes"
        );
        progress
            .send(Progress::Limit(seconds, Mistake::past_limit(message, "--max-shader-driver-seconds")))
            .ok();
        let program = Program::new(job.source.clone(), translation.clone());
        draw::rehearse(gpu, &program, &job.source).map_err(|error| Mistake::new(error.message))?;
    }
    Ok(translation)
}

/// The limit is lifted afterwards, since a driver maps far more than it uses.
#[cfg(unix)]
fn within_memory<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    const DATA: rlimit::Resource = rlimit::Resource::DATA;
    rlimit::Resource::CORE.set(0, 0).ok();
    let (before, hard) = DATA.get().unwrap_or((rlimit::INFINITY, rlimit::INFINITY));
    DATA.set(bytes.min(before), hard).ok();
    let result = work();
    DATA.set(before, hard).ok();
    result
}

#[cfg(not(unix))]
fn within_memory<T>(_: u64, work: impl FnOnce() -> T) -> T {
    work()
}
