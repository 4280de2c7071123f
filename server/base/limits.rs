//! The process's limits. Each is declared once here, for its flag, its check and `/v1/info`.

use std::path::Path;
use std::sync::OnceLock;

use bytesize::ByteSize;
use clap::Parser;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Error, Result};

static LIMITS: OnceLock<Limits> = OnceLock::new();

/// The limits in force: those installed at start-up, else the defaults.
pub fn limits() -> &'static Limits {
    LIMITS.get_or_init(Limits::default)
}

// The flags have ids of their own, so that they cannot clash with a command's, such as `--fps`.
#[derive(Clone, Debug, Parser, Serialize, JsonSchema)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Longest side of a scene, frame or grid.
    #[arg(id = "max-side", long, value_name = "N", env = "TARN_MAX_SIDE", default_value_t = 8193)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=32768))]
    pub side: u32,
    /// Longest side of an uploaded picture; one longer than --max-side is scaled down.
    #[arg(
        id = "max-picture-side",
        long,
        value_name = "N",
        env = "TARN_MAX_PICTURE_SIDE",
        default_value_t = 16384
    )]
    pub picture_side: u32,
    /// Scenes at once.
    #[arg(id = "max-scenes", long, value_name = "N", env = "TARN_MAX_SCENES", default_value_t = 64)]
    pub scenes: usize,
    /// Layers in a scene.
    #[arg(id = "max-layers", long, value_name = "N", env = "TARN_MAX_LAYERS", default_value_t = 32)]
    pub layers: usize,
    /// Viewers of all scenes together.
    #[arg(id = "max-viewers", long, value_name = "N", env = "TARN_MAX_VIEWERS", default_value_t = 1024)]
    pub viewers: usize,
    /// Distinct streams of a scene.
    #[arg(id = "max-streams", long, value_name = "N", env = "TARN_MAX_STREAMS", default_value_t = 16)]
    pub streams: usize,
    /// Bytes for scenes, scripts, streams and uploads together; by default half of the machine's or container's.
    #[arg(id = "max-memory", long, value_name = "N", env = "TARN_MAX_MEMORY", default_value_t = half_of_memory(), value_parser = bytes)]
    pub memory: u64,
    /// Bytes in one upload.
    #[arg(id = "max-upload", long, value_name = "N", env = "TARN_MAX_UPLOAD", default_value = "1GiB", value_parser = bytes)]
    pub upload: u64,
    /// Bytes in all assets together.
    #[arg(id = "max-assets", long, value_name = "N", env = "TARN_MAX_ASSETS", default_value = "4GiB", value_parser = bytes)]
    pub assets: u64,
    /// Bytes in a JSON body or a script.
    #[arg(id = "max-body", long, value_name = "N", env = "TARN_MAX_BODY", default_value = "4MiB", value_parser = bytes)]
    pub body: u64,
    /// Depth of nesting in JSON and in Lua tables that leave the script.
    #[arg(id = "max-nesting", long, value_name = "N", env = "TARN_MAX_NESTING", default_value_t = 64)]
    #[arg(value_parser = clap::value_parser!(u32).range(8..=100))]
    pub nesting: u32,
    /// Bytes that one script may use.
    #[arg(id = "max-script-memory", long, value_name = "N", env = "TARN_MAX_SCRIPT_MEMORY", default_value = "128MiB", value_parser = bytes)]
    pub script_memory: u64,
    /// CPU seconds for a handler, and for all effects in a tick.
    #[arg(id = "max-handler-seconds", long, value_name = "N", env = "TARN_MAX_HANDLER_SECONDS", default_value_t = 0.25, value_parser = seconds_or_none)]
    pub handler_seconds: f64,
    /// CPU seconds to load a script, and for a handler's `fill` calls.
    #[arg(id = "max-load-seconds", long, value_name = "N", env = "TARN_MAX_LOAD_SECONDS", default_value_t = 5.0, value_parser = seconds_or_none)]
    pub load_seconds: f64,
    /// Seconds that a connection may stay silent in the middle of a request.
    #[arg(id = "max-request-seconds", long, value_name = "N", env = "TARN_MAX_REQUEST_SECONDS", default_value_t = 20.0, value_parser = seconds)]
    pub request_seconds: f64,
    /// Seconds that the graphics device may finish nothing, before the server gives it up and exits.
    #[arg(id = "max-device-seconds", long, value_name = "N", env = "TARN_MAX_DEVICE_SECONDS", default_value_t = 30.0, value_parser = seconds)]
    pub device_seconds: f64,
    /// Actions that one handler may run.
    #[arg(id = "max-actions", long, value_name = "N", env = "TARN_MAX_ACTIONS", default_value_t = 10_000)]
    pub actions: usize,
    /// Timers, and handlers, of a script.
    #[arg(id = "max-timers", long, value_name = "N", env = "TARN_MAX_TIMERS", default_value_t = 10_000)]
    pub timers: usize,
    /// Modules that a script requires.
    #[arg(id = "max-modules", long, value_name = "N", env = "TARN_MAX_MODULES", default_value_t = 64)]
    pub modules: usize,
    /// Controls that a script declares.
    #[arg(id = "max-controls", long, value_name = "N", env = "TARN_MAX_CONTROLS", default_value_t = 64)]
    pub controls: usize,
    /// Inputs of one client that are held for a later tick.
    #[arg(id = "max-held", long, value_name = "N", env = "TARN_MAX_HELD", default_value_t = 10_000)]
    pub held: usize,
    /// Pointers and keys that one client or tracker can hold down.
    #[arg(id = "max-pointers", long, value_name = "N", env = "TARN_MAX_POINTERS", default_value_t = 256)]
    pub pointers: usize,
    /// `points` in one sample.
    #[arg(id = "max-points", long, value_name = "N", env = "TARN_MAX_POINTS", default_value_t = 16_384)]
    pub points: usize,
    /// OSC messages a second from one sender.
    #[arg(id = "max-osc-rate", long, value_name = "N", env = "TARN_MAX_OSC_RATE", default_value_t = 4000)]
    pub osc_rate: u32,
    /// Effects on a mesh.
    #[arg(id = "max-effects", long, value_name = "N", env = "TARN_MAX_EFFECTS", default_value_t = 10_000)]
    pub effects: usize,
    /// Corners of a polygon that an effect is placed on.
    #[arg(id = "max-corners", long, value_name = "N", env = "TARN_MAX_CORNERS", default_value_t = 1024)]
    pub corners: usize,
    /// Ticks per second.
    #[arg(id = "max-tick-rate", long, value_name = "N", env = "TARN_MAX_TICK_RATE", default_value_t = 1000)]
    pub tick_rate: u32,
    /// Frames per second.
    #[arg(id = "max-fps", long, value_name = "N", env = "TARN_MAX_FPS", default_value_t = 1000)]
    pub fps: u32,
    /// Substeps in a tick.
    #[arg(id = "max-substeps", long, value_name = "N", env = "TARN_MAX_SUBSTEPS", default_value_t = 1024)]
    pub substeps: u32,
    /// Ticks in one step.
    #[arg(id = "max-ticks", long, value_name = "N", env = "TARN_MAX_TICKS", default_value_t = 1_000_000)]
    pub ticks: u64,
    /// Iterations of an erosion.
    #[arg(
        id = "max-iterations",
        long,
        value_name = "N",
        env = "TARN_MAX_ITERATIONS",
        default_value_t = 100_000
    )]
    pub iterations: u32,
    /// Steps that a terrain can undo, as memory allows; 0 keeps none.
    #[arg(id = "max-undo", long, value_name = "N", env = "TARN_MAX_UNDO", default_value_t = 16)]
    pub undo: usize,
    /// Particles of a weather layer.
    #[arg(
        id = "max-particles",
        long,
        value_name = "N",
        env = "TARN_MAX_PARTICLES",
        default_value_t = 4_000_000
    )]
    pub particles: u32,
    /// Sprites of a layer.
    #[arg(id = "max-sprites", long, value_name = "N", env = "TARN_MAX_SPRITES", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=131_072))]
    pub sprites: u32,
    /// Characters in a text layer.
    #[arg(id = "max-text-length", long, value_name = "N", env = "TARN_MAX_TEXT_LENGTH")]
    #[arg(default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub text_length: u32,
    /// Work to fill a text's outlines, of which a pixel that they cross is about three.
    #[arg(id = "max-text-work", long, value_name = "N", env = "TARN_MAX_TEXT_WORK")]
    #[arg(default_value_t = 100_000_000)]
    pub text_work: u64,
    /// Fields of an `equations` layer.
    #[arg(id = "max-fields", long, value_name = "N", env = "TARN_MAX_FIELDS", default_value_t = 16)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=32))]
    pub fields: u32,
    /// Constants of an `equations` or `shader` layer.
    #[arg(id = "max-constants", long, value_name = "N", env = "TARN_MAX_CONSTANTS", default_value_t = 256)]
    pub constants: usize,
    /// Characters in a shader's code.
    #[arg(id = "max-shader-length", long, value_name = "N", env = "TARN_MAX_SHADER_LENGTH")]
    #[arg(default_value_t = 200_000)]
    pub shader_length: usize,
    /// Operations in a shader with its functions inlined, of which an addition is one and a `sin` twenty.
    #[arg(id = "max-shader-size", long, value_name = "N", env = "TARN_MAX_SHADER_SIZE")]
    #[arg(default_value_t = 250_000)]
    pub shader_size: u32,
    /// Operations in all the loops of a shader's pixel.
    #[arg(id = "max-shader-work", long, value_name = "N", env = "TARN_MAX_SHADER_WORK")]
    #[arg(default_value_t = 20_000_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
    pub shader_work: u32,
    /// CPU seconds to translate a shader.
    #[arg(
        id = "max-shader-compile-seconds",
        long,
        value_name = "N",
        env = "TARN_MAX_SHADER_COMPILE_SECONDS"
    )]
    #[arg(default_value_t = 5.0, value_parser = seconds_or_none)]
    pub shader_compile_seconds: f64,
    /// CPU seconds for Mesa or a GL driver to compile a shader, during which no scene is drawn.
    #[arg(id = "max-shader-driver-seconds", long, value_name = "N", env = "TARN_MAX_SHADER_DRIVER_SECONDS")]
    #[arg(default_value_t = 1.5, value_parser = seconds_or_none)]
    pub shader_driver_seconds: f64,
    /// Seconds to draw a shader, before that frame of it is given up.
    #[arg(id = "max-shader-frame-seconds", long, value_name = "N", env = "TARN_MAX_SHADER_FRAME_SECONDS")]
    #[arg(default_value_t = 3.0, value_parser = seconds_or_none)]
    pub shader_frame_seconds: f64,
    /// Characters in a formula.
    #[arg(id = "max-formula-length", long, value_name = "N", env = "TARN_MAX_FORMULA_LENGTH")]
    #[arg(default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub formula_length: u32,
    /// Depth of nesting in a formula.
    #[arg(id = "max-formula-depth", long, value_name = "N", env = "TARN_MAX_FORMULA_DEPTH")]
    #[arg(default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=256))]
    pub formula_depth: u32,
    /// Cells away that a formula's nested neighbours may look.
    #[arg(id = "max-formula-reach", long, value_name = "N", env = "TARN_MAX_FORMULA_REACH")]
    #[arg(default_value_t = 32)]
    pub formula_reach: u32,
    /// Operations in all of a layer's formulas, of which an addition is one and a `sin` ten.
    #[arg(id = "max-formula-operations", long, value_name = "N", env = "TARN_MAX_FORMULA_OPERATIONS")]
    #[arg(default_value_t = 4096)]
    pub formula_operations: u32,
    /// Operations over all cells, in one tick of a layer or one `fill`.
    #[arg(id = "max-formula-work", long, value_name = "N", env = "TARN_MAX_FORMULA_WORK")]
    #[arg(default_value_t = 100_000_000_000)]
    pub formula_work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self::parse_from(["tarn"])
    }
}

impl Limits {
    /// Puts these limits in force. Call it before anything reads them.
    pub fn install(self) {
        assert!(LIMITS.set(self).is_ok(), "the limits were read before they were installed");
    }

    /// Refuses a size with a side of 0 or one past the limit. `what` is the key or thing measured.
    pub fn check_size(&self, what: &str, [width, height]: [u64; 2]) -> Result<[u32; 2]> {
        if width == 0 || height == 0 {
            return Err(Error::invalid(format!("{what} is {width}×{height}; each side must be at least 1")));
        }
        if width.max(height) > self.side.into() {
            let side = self.side;
            let detail = format!("{what} is {width}×{height}; the limit is {side} a side");
            return Err(Error::too_large(detail).hint("--max-side"));
        }
        Ok([width as u32, height as u32])
    }

    /// Refuses a `value` of `what` above `limit`, naming the limit's `flag`.
    pub fn check<T: PartialOrd + std::fmt::Display>(
        what: &str,
        value: T,
        limit: T,
        flag: &str,
    ) -> Result<()> {
        if value <= limit {
            return Ok(());
        }
        Err(Error::invalid(format!("{what} is {value}; the limit is {limit}")).hint(flag))
    }
}

fn bytes(text: &str) -> Result<u64, String> {
    text.parse::<ByteSize>()
        .map(|size| size.0)
        .map_err(|_| "expected a size such as 4096, 64MiB or 2GB".into())
}

fn seconds(text: &str) -> Result<f64, String> {
    let parsed = text.parse().ok().filter(|seconds| (1e-3..=86_400.0).contains(seconds));
    parsed.ok_or_else(|| "expected seconds from 0.001 to 86400".into())
}

fn seconds_or_none(text: &str) -> Result<f64, String> {
    const THIRTY_YEARS: f64 = 1e9;
    if text == "none" { Ok(THIRTY_YEARS) } else { seconds(text).map_err(|expected| expected + ", or none") }
}

fn half_of_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    #[cfg(unix)]
    let caps = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|cap| cap.get_soft().ok());
    #[cfg(not(unix))]
    let caps = [None];
    let known =
        [Some(system.total_memory()), container, own_cgroup_memory()].into_iter().chain(caps).flatten();
    known.filter(|&bytes| bytes > 0).min().unwrap_or(4 << 30) / 2
}

/// The least limit on this process's control group and those above it, such as systemd's `MemoryMax`.
fn own_cgroup_memory() -> Option<u64> {
    least_cgroup_memory(Path::new("/sys/fs/cgroup"), &std::fs::read_to_string("/proc/self/cgroup").ok()?)
}

fn least_cgroup_memory(root: &Path, memberships: &str) -> Option<u64> {
    let group = root.join(memberships.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let groups = group.ancestors().take_while(|group| group.starts_with(root));
    let files = groups.flat_map(|group| ["memory.max", "memory.high"].map(|name| group.join(name)));
    files.filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use std::fs::{create_dir_all, write};

    #[test]
    fn a_limit_on_a_service_or_on_its_slice_counts() {
        let root = tempfile::tempdir().unwrap();
        let (slice, service) =
            (root.path().join("system.slice"), root.path().join("system.slice/tarn.service"));
        let least = || super::least_cgroup_memory(root.path(), "0::/system.slice/tarn.service\n");
        create_dir_all(&service).unwrap();
        write(service.join("memory.max"), "max\n").unwrap();
        assert_eq!(least(), None);
        write(slice.join("memory.max"), "9000\n").unwrap();
        assert_eq!(least(), Some(9000));
        write(service.join("memory.max"), "4000\n").unwrap();
        assert_eq!(least(), Some(4000));
    }
}
