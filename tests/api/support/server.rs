//! A server process on a free loopback port.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;
use ureq::http::{HeaderMap, Request};

use super::{PATIENCE, Scene, Value, json, succeeds, tarn};

/// It is killed when dropped, as by `kill -9`.
pub struct Server {
    /// Its host and port.
    pub address: String,
    /// Sent with every request.
    pub headers: Vec<(&'static str, String)>,
    pub process: Child,
    log: NamedTempFile,
    agent: ureq::Agent,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Server {
    /// One that saves nothing, with these further arguments.
    pub fn new(args: &[&str]) -> Self {
        Self::start(tarn().args(["serve", "--in-memory"]).args(args))
    }

    pub fn on(backend: &str) -> Self {
        Self::new(&["--backend", backend])
    }

    /// Runs a `tarn serve` command, on a free port unless it has `--listen`.
    pub fn start(command: &mut Command) -> Self {
        let (mut server, mut line) = (Self::at("", command.env("TARN_LISTEN", "127.0.0.1:0")), String::new());
        BufReader::new(server.process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("listening on http://");
        server.address = address.unwrap_or_else(|| panic!("the server's first line was {line:?}")).into();
        server
    }

    /// Runs any program that will serve HTTP at `address`.
    pub fn at(address: &str, command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(PATIENCE));
        // With no connection kept between requests, a server that restarts fails none of them.
        let agent = config.max_idle_connections(0).build().into();
        Self { address: address.into(), headers: Vec::new(), process, log, agent }
    }

    /// What it has written to standard error.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Sends it a signal, such as `TERM`.
    pub fn signal(&self, signal: &str) {
        succeeds(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", self.process.id())));
    }

    /// Sends it a signal, and waits for it to exit.
    pub fn stop(&mut self, signal: &str) -> ExitStatus {
        self.signal(signal);
        self.process.wait().unwrap()
    }

    /// `line` is a method and a path, as in `GET /v1/info`.
    pub fn try_send(&self, line: &str, body: &[u8]) -> Result<Answer, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = match method {
            "GET" | "DELETE" | "OPTIONS" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(body)?),
        };
        let (parts, body) = response?.into_parts();
        Ok(Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: body.into_with_config().limit(u64::MAX).read_to_vec()?,
        })
    }

    #[track_caller]
    pub fn send(&self, line: &str, body: impl AsRef<[u8]>) -> Answer {
        self.try_send(line, body.as_ref()).unwrap()
    }

    #[track_caller]
    pub fn send_json(&self, line: &str, body: Value) -> Answer {
        self.send(line, body.to_string())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), "")
    }

    /// Creates a scene, paused unless the document says otherwise.
    #[track_caller]
    pub fn scene(&self, mut document: Value) -> Scene<'_> {
        document["running"] = json!(document["running"] == true);
        self.created(self.send_json("POST /v1/scenes", document))
    }

    /// Creates a paused scene from a script, a mesh file or a snapshot.
    #[track_caller]
    pub fn load(&self, body: impl AsRef<[u8]>) -> Scene<'_> {
        self.load_with("running=false", body)
    }

    #[track_caller]
    pub fn load_with(&self, query: &str, body: impl AsRef<[u8]>) -> Scene<'_> {
        self.created(self.send(&format!("POST /v1/scenes?{query}"), body))
    }

    /// A scene that is there already.
    pub fn named(&self, id: &str) -> Scene<'_> {
        Scene { server: self, id: id.into() }
    }

    #[track_caller]
    pub fn ids(&self) -> Vec<String> {
        self.get("/v1/scenes")
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|scene| scene["id"].as_str().unwrap().into())
            .collect()
    }

    /// One of the figures of `/metrics`.
    #[track_caller]
    pub fn figure(&self, name: &str) -> f64 {
        let figures = self.get("/metrics").ok().text();
        let figure =
            figures.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
        figure.unwrap_or_else(|| panic!("there is no figure {name}"))
    }

    #[track_caller]
    pub fn put_asset(&self, name: &str, file: impl AsRef<[u8]>) {
        self.send(&format!("PUT /v1/assets/{name}"), file).ok();
    }

    #[track_caller]
    fn created(&self, answer: Answer) -> Scene<'_> {
        self.named(answer.json()["id"].as_str().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.status < 300, "{} {}", self.status, self.text());
        self
    }

    /// The body of a success.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.ok().body).unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Asserts a problem with this status, whose detail holds all the `words`.
    #[track_caller]
    pub fn refused(self, status: u16, words: &[&str]) {
        assert_eq!(
            (self.status, self.header("content-type")),
            (status, "application/problem+json"),
            "{}",
            self.text()
        );
        let problem: Value = serde_json::from_slice(&self.body).unwrap();
        let detail = problem["detail"].as_str().unwrap();
        assert!(words.iter().all(|word| detail.contains(word)), "{detail:?} lacks one of {words:?}");
    }
}
