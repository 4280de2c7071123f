//! The WebSocket route: the URL picks a stream, and text messages go both ways beside it.

use axum::response::Response;

use super::access::Role;
use super::call::Call;
use super::feed::{SocketOptions, Subscription};
use super::route::Route;
use super::session::Session;
use super::wire::Handshake;
use crate::base::{Result, limits};

pub fn routes() -> Vec<Route> {
    let summary = "A WebSocket that streams frames, a field or probes, and takes commands";
    vec![
        Route::new("GET S/ws", summary, connect)
            .open_to(Role::Guest)
            .query::<SocketOptions>()
            .statuses(&[101]),
    ]
}

async fn connect(mut call: Call) -> Result<Response> {
    let (host, live, sender) = (call.app.host.clone(), call.scene()?, call.sender());
    let (handshake, response) = Handshake::new(&mut call.parts)?;
    let seat = live.take_seat(sender.caller)?;
    // Subscribed before the handshake ends, so nothing that the client then causes is missed.
    let inbox = live.shared.notices.subscribe(sender);
    let subscription = Subscription::open(&host, &live, sender.caller, call.query_text()).await?;
    // A message somewhat past the limit gets an error; one far past it is not worth reading to its end.
    let most_bytes = if call.role == Role::Owner { 4 * limits().body as usize } else { 64 << 10 };
    tokio::spawn(async move {
        if let Some((reader, writer)) = handshake.open(most_bytes).await {
            Session::new(host, live, sender, writer).run(reader, &inbox, subscription, seat).await;
        }
    });
    Ok(response)
}
