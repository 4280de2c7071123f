//! Accepts connections, and sets them up for live streams.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpStream};

use super::App;
use super::connection::Connection;
use crate::base::{ClientId, limits};

/// Serves until it is dropped.
pub async fn listen(listener: TcpListener, app: App) {
    let service = TowerToHyperService::new(super::router(Arc::new(app)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(Duration::from_secs_f64(limits().request_seconds))
        .max_buf_size(64 << 10);
    for client in std::iter::repeat_with(ClientId::unused) {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                // Most likely we are out of file descriptors, until some connection ends.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(250)).await;
                continue;
            }
        };
        if let Err(error) = tune(&stream) {
            tracing::debug!("cannot set a connection's options: {error}");
        }
        let service = service.clone();
        let numbered = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(client);
            service.call(request)
        });
        tokio::spawn(http.serve_connection(TokioIo::new(Connection::new(stream)), numbered).with_upgrades());
    }
}

/// Reads one from the command line.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected an address and a port, such as 127.0.0.1:7878")
}

fn tune(stream: &TcpStream) -> std::io::Result<()> {
    let socket = SockRef::from(stream);
    socket.set_tcp_nodelay(true)?;
    // Finds viewers that vanished while their scene had nothing to send.
    socket.set_tcp_keepalive(
        &TcpKeepalive::new().with_time(Duration::from_secs(20)).with_interval(Duration::from_secs(5)),
    )?;
    // A slow viewer must skip frames, rather than have megabytes of them queue up in the kernel.
    #[cfg(target_os = "linux")]
    return socket.set_tcp_notsent_lowat(16 << 10);
    #[cfg(not(target_os = "linux"))]
    socket.set_send_buffer_size(256 << 10)
}
