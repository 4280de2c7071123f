//! `tarn serve`: the server.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};

use super::engine::Engine;
use super::logging;
use super::signals::{Stop, StopSignals};
use crate::api::{self, Access, App, Osc};
use crate::base::{Error, Result, files, limits};
use crate::device;
use crate::host::{self, DataFolder, Host};
use crate::runner::{Clock, Override};

/// With what follows it, Ctrl-C ends the process within five seconds.
const SAVE_WITHIN: Duration = Duration::from_millis(3800);

#[derive(clap::Args)]
pub struct Serve {
    /// Scenes to start, each named after its file or preset. A file is reloaded when it changes.
    #[arg(value_name = "FILE|PRESET")]
    sources: Vec<PathBuf>,
    /// Sets a parameter of those scenes, such as `pond.speed=90`, or a key such as `size=1920,1080`. Repeat it for several.
    #[arg(long = "set", value_name = "LAYER.KEY=VALUE", requires = "sources")]
    overrides: Vec<Override>,
    /// The address to listen on; port 0 picks one.
    #[arg(long, env = "TARN_LISTEN", default_value = "127.0.0.1:7878", value_name = "ADDRESS", value_parser = api::address)]
    listen: SocketAddr,
    /// Where scenes and assets are saved; by default the platform's data folder.
    #[arg(long, env = "TARN_DATA_DIR", value_name = "FOLDER")]
    data_dir: Option<PathBuf>,
    /// Save nothing, whatever the data folder.
    #[arg(long, env = "TARN_IN_MEMORY",  value_parser = clap::builder::BoolishValueParser::new())]
    in_memory: bool,
    /// Start every scene id with NAME-, for a proxy to route on.
    #[arg(long, env = "TARN_NODE", value_name = "NAME", value_parser = node_name)]
    node: Option<String>,
    /// The H.264 encoder of ffmpeg to use, such as libx264; by default the first that works, hardware first.
    #[arg(long, env = "TARN_VIDEO_ENCODER", value_name = "NAME")]
    video_encoder: Option<String>,
    /// The least important thing to log: error, warn, info or debug.
    #[arg(long, env = "TARN_LOG_LEVEL", default_value = "info", value_name = "LEVEL")]
    log_level: tracing::Level,
    /// Log a JSON object a line.
    #[arg(long, env = "TARN_LOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    log_json: bool,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    osc: Osc,
    #[command(flatten)]
    engine: Engine,
}

impl Serve {
    pub fn run(mut self) -> Result<()> {
        self.access.check(self.listen)?;
        let sensors = self.osc.bind()?;
        self.engine.clock.get_or_insert(Clock::Real);
        logging::start(self.log_level, self.log_json);
        if self.in_memory && self.data_dir.is_some() {
            tracing::warn!("--data-dir does nothing with --in-memory");
        }
        // Every viewer is an open file, and the usual soft limit is 1,024.
        rlimit::increase_nofile_limit(1 << 16).ok();
        let root =
            if self.in_memory { None } else { Some(self.data_dir.map_or_else(platform_data_folder, Ok)?) };
        let data = root
            .as_deref()
            .map(|root| DataFolder::open(root, self.engine.assets_dir.is_some()))
            .transpose()?;
        self.engine.assets_dir = self.engine.assets_dir.or(data.as_ref().map(DataFolder::assets));
        self.engine.assets_dir.as_deref().map(files::remove_leftovers);
        let host = Host::new(self.engine.start()?, data, self.node, self.video_encoder);

        let cannot_start = |error| Error::unavailable(format!("cannot start: {error}"));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(cannot_start)?;
        let outcome = runtime.block_on(async {
            let mut signals = StopSignals::new()?;
            let listener = bind(self.listen)
                .map_err(|error| Error::unavailable(format!("cannot listen on {}: {error}", self.listen)))?;
            let address = listener.local_addr().map_err(cannot_start)?;
            let osc = sensors.as_ref().map(|sensors| sensors.address);
            sensors.map_or(Ok(()), |sensors| sensors.start(host.clone())).map_err(cannot_start)?;
            let run = async {
                announce(address, host.open(&self.sources, &self.overrides)).await?;
                tracing::info!(
                    version = env!("CARGO_PKG_VERSION"),
                    backend = host.setup.backend.name(),
                    adapter = device::gpu().map_or_else(|error| error.message, device::Gpu::description),
                    data = root.map_or("none".into(), |root| root.display().to_string()),
                    memory_budget = %bytesize::ByteSize(limits().memory),
                    "started"
                );
                let lost = host::device_lost().await;
                tracing::error!("{lost}; saving what can be saved, and stopping");
                Err(lost)
            };
            let (stop, outcome) = tokio::select! {
                () = api::listen(listener, App { host: host.clone(), access: self.access, osc }) => (Stop::Terminate, Ok(())),
                failure = run => (Stop::Terminate, failure),
                stop = signals.next() => (stop, Ok(())),
            };
            outcome.iter().for_each(|()| tracing::info!("stopping"));
            let unsaved = || Err(Error::conflict("stopped before everything was saved"));
            let saved = tokio::select! {
                saved = host.shut_down() => saved,
                _ = signals.next() => unsaved(),
                () = tokio::time::sleep(SAVE_WITHIN), if stop == Stop::Interrupt => unsaved(),
            };
            outcome.and(saved)
        });
        // Open streams are dropped; only a frame that is being drawn gets a moment to finish.
        runtime.shutdown_timeout(Duration::from_millis(300));
        outcome
    }
}

/// Says where the server listens while it is `opening`. That waits a moment, so that a mistake in an argument comes instead.
async fn announce(address: SocketAddr, opening: impl Future<Output = Result<()>>) -> Result<()> {
    let mut opening = pin!(opening);
    let early = tokio::time::timeout(Duration::from_secs(1), &mut opening).await.ok().transpose()?;
    writeln!(std::io::stdout(), "listening on http://{address}").ok();
    if early.is_some() { Ok(()) } else { opening.await }
}

fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    // Room for every viewer to reconnect at once after a restart.
    socket.listen(2048)
}

fn platform_data_folder() -> Result<PathBuf> {
    let folders = directories::ProjectDirs::from("", "", "tarn");
    folders
        .map(|folders| folders.data_dir().into())
        .ok_or_else(|| Error::invalid("there is no home folder; give --data-dir or --in-memory"))
}

fn node_name(text: &str) -> Result<String, &'static str> {
    let is_valid = text.len() <= 32 && crate::base::names::is_valid(text);
    is_valid.then(|| text.into()).ok_or("expected 1 to 32 letters, digits, `_` or `-`")
}
