//! OSC over UDP: who may send, and how much. It has a thread of its own, so that a flood holds up nothing else.

mod courier;
mod packet;
mod tuio;

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use courier::Courier;
use ipnet::IpNet;
use packet::Message;
use tuio::Trackers;

use crate::base::{ClientId, Error, Result, limits};
use crate::host::{Host, metrics};

/// How often it looks for trackers and senders that have fallen silent.
const ROUND: Duration = Duration::from_millis(250);
const MOST_SENDERS: usize = 1024;
const FORGET_SENDERS_AFTER: Duration = Duration::from_secs(60);
/// A packet counts as at least one message for every so many bytes.
const BYTES_PER_MESSAGE: usize = 64;
/// Room for the deepest nesting of bundles and arrays that fits in a packet.
const STACK_BYTES: usize = 32 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Sensors")]
pub struct Osc {
    /// Listen for OSC and TUIO on this UDP address, such as 127.0.0.1:3333; port 0 picks one.
    #[arg(long, env = "TARN_OSC", value_name = "ADDRESS", value_parser = super::listen::address)]
    osc: Option<SocketAddr>,
    /// An address or network that may send OSC, such as 10.0.0.7 or 10.0.0.0/24. Needed beyond loopback.
    #[arg(long, env = "TARN_OSC_FROM", value_name = "SENDER", value_delimiter = ',', value_parser = network)]
    #[arg(requires = "osc")]
    osc_from: Vec<IpNet>,
}

/// A socket that is not read yet.
pub struct Listener {
    socket: UdpSocket,
    pub address: SocketAddr,
    allowed: Vec<IpNet>,
}

struct Sensor {
    client: ClientId,
    /// The messages that it may still send. It gains a second's worth a second, and keeps no more.
    credit: f64,
    heard_at: Instant,
}

impl Osc {
    /// Opens the socket, if one was asked for.
    pub fn bind(self) -> Result<Option<Listener>> {
        let Some(wanted) = self.osc else { return Ok(None) };
        if self.osc_from.is_empty() && !wanted.ip().to_canonical().is_loopback() {
            return Err(Error::invalid(
                "UDP has no token, so beyond loopback --osc needs --osc-from to name the senders",
            ));
        }
        let bound = UdpSocket::bind(wanted).and_then(|socket| {
            socket.set_read_timeout(Some(ROUND))?;
            Ok(Listener { address: socket.local_addr()?, socket, allowed: self.osc_from })
        });
        bound
            .map(Some)
            .map_err(|error| Error::unavailable(format!("cannot listen for OSC on {wanted}: {error}")))
    }
}

impl Listener {
    /// Hands what arrives to the scenes, for as long as the process lives.
    pub fn start(self, host: Arc<Host>) -> std::io::Result<()> {
        let courier = Courier::new(host, tokio::runtime::Handle::current());
        std::thread::Builder::new()
            .name("osc".into())
            .stack_size(STACK_BYTES)
            .spawn(|| self.run(courier))
            .map(drop)
    }

    fn run(self, mut courier: Courier) {
        let (mut buffer, mut sensors, mut trackers) = (vec![0; 1 << 16], HashMap::new(), Trackers::default());
        let mut tidied_at = Instant::now();
        loop {
            if let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
                let is_allowed = self.allowed.is_empty()
                    || self.allowed.iter().any(|network| network.contains(&from.ip().to_canonical()));
                match is_allowed.then(|| Sensor::admit(&mut sensors, from, length)).flatten() {
                    Some(sensor) => {
                        let outcome = receive(&buffer[..length], (from, sensor), &mut trackers, &mut courier);
                        metrics::get().osc_bad_packets.inc_by(outcome.is_none().into())
                    }
                    None => metrics::get().osc_dropped.inc(),
                };
            }
            if tidied_at.elapsed() >= ROUND {
                tidied_at = Instant::now();
                sensors.retain(|_, sensor| sensor.heard_at.elapsed() < FORGET_SENDERS_AFTER);
                trackers.let_go_of_silent(&mut courier);
                courier.forget_deleted_scenes();
            }
        }
    }
}

impl Sensor {
    /// Charges a packet to its sender, unless that has sent too much.
    fn admit(sensors: &mut HashMap<SocketAddr, Self>, from: SocketAddr, bytes: usize) -> Option<&mut Self> {
        let (now, rate) = (Instant::now(), f64::from(limits().osc_rate));
        if sensors.len() >= MOST_SENDERS && !sensors.contains_key(&from) {
            // A script that opens a socket for each message has a new port every time.
            sensors.retain(|_, sensor| sensor.credit < rate / 2.0 && sensor.heard_at.elapsed() < ROUND);
        }
        let sensor = sensors.entry(from).or_insert_with(|| Self {
            client: ClientId::unused(),
            credit: rate,
            heard_at: now,
        });
        let silence = now - std::mem::replace(&mut sensor.heard_at, now);
        sensor.credit = (sensor.credit + rate * silence.as_secs_f64()).min(rate);
        let cost = bytes.div_ceil(BYTES_PER_MESSAGE).max(1) as f64;
        (sensor.credit >= 1.0).then(|| {
            sensor.credit -= cost;
            sensor
        })
    }
}

/// `None` if any of the packet is bad.
fn receive(
    bytes: &[u8],
    (from, sensor): (SocketAddr, &mut Sensor),
    trackers: &mut Trackers,
    courier: &mut Courier,
) -> Option<()> {
    let messages = packet::decode(bytes)?;
    sensor.credit -= messages.len().saturating_sub(bytes.len().div_ceil(BYTES_PER_MESSAGE)) as f64;
    let (tracked, events): (Vec<_>, Vec<_>) =
        messages.into_iter().partition(|message| tuio::is_tuio(&message.address));
    let mut outcome = trackers.follow(from, &tracked, courier);
    for Message { address, arguments } in events {
        let names = address.strip_prefix('/').and_then(|path| path.split_once('/'));
        outcome = names.and_then(|(id, name)| courier.event(id, name, arguments, sensor.client)).and(outcome);
    }
    outcome
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "expected an address or a network, such as 10.0.0.7 or 10.0.0.0/24")
}
