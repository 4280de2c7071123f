//! An open WebSocket. Its loops run side by side until one ends.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use tokio::sync::watch;

use super::access::Role;
use super::listen::ClientId;
use super::messages::{self, Commands, Taken};
use super::video::VideoFeed;
use super::wire::{Closing, Incoming, Reader, Writer};
use crate::base::{Error, Result};
use crate::host::protocol::{self, Message};
use crate::host::{Inbox, Live, Probe, Seat, Viewer};

/// Often enough for the proxies that drop a connection after a silent half minute.
const PING_EVERY: Duration = Duration::from_secs(20);

pub enum Feed {
    Packets(Viewer),
    Video(VideoFeed),
    Samples(Arc<Probe>),
    Nothing,
}

pub struct Session {
    live: Arc<Live>,
    role: Role,
    client: ClientId,
    writer: Writer,
    unacknowledged: watch::Sender<u32>,
}

impl Feed {
    async fn next_binary(&mut self) -> Result<Vec<Bytes>> {
        match self {
            Self::Packets(viewer) => viewer.next().await.map(|packet| vec![packet.message.clone()]),
            Self::Video(video) => video.next().await,
            Self::Samples(_) | Self::Nothing => std::future::pending().await,
        }
    }
}

/// Each loop gives `None` when the client has gone.
impl Session {
    pub fn new(live: Arc<Live>, role: Role, client: ClientId, writer: Writer) -> Self {
        Self { live, role, client, writer, unacknowledged: watch::Sender::new(0) }
    }

    /// With a window, at most so many of the feed's packets may be unacknowledged.
    pub async fn run(
        self,
        mut reader: Reader,
        inbox: &Inbox,
        (feed, window): (Feed, Option<u32>),
        seat: Seat,
    ) {
        let (commands, mut answers) = Commands::start(self.live.clone(), self.role, self.client);
        let send_answers = async {
            loop {
                self.send(answers.recv().await?).await?;
            }
        };
        // In this order, the first thing sent is the scene.
        let closing: Option<Closing> = tokio::select! {
            biased;
            reason = self.live.ended() => Some(Closing::away(reason)),
            closing = self.send_documents() => closing,
            closing = self.read(&mut reader, commands) => closing,
            closing = self.send_notices(inbox) => closing,
            closing = send_answers => closing,
            closing = self.send_feed(feed, window) => closing,
            closing = self.send_pings() => closing,
        };
        drop((seat, answers));
        let close = async {
            let closing = closing?;
            if let Some(reason) = &closing.reason {
                self.send_error(reason).await?;
            }
            self.writer.close(&closing).await?;
            reader.drain().await;
            Some(())
        };
        tokio::time::timeout(Duration::from_secs(1), close).await.ok();
    }

    async fn read(&self, reader: &mut Reader, mut commands: Commands) -> Option<Closing> {
        loop {
            let (id, outcome) = match reader.next(&self.writer).await {
                Ok(Incoming::Text(text)) => commands.take(text).await,
                Ok(Incoming::Binary) => {
                    (Value::Null, Err(Error::invalid("send JSON as text messages, not binary ones")))
                }
                Err(closing) => return closing,
            };
            let outcome = match outcome {
                Ok(Taken::Queued) => continue,
                Ok(Taken::Ack) => {
                    self.unacknowledged.send_modify(|count| *count = count.saturating_sub(1));
                    Ok((self.live.shared.report.lock().status.tick, Value::Null))
                }
                Err(error) => Err(error),
            };
            if let Some(answer) = messages::answer(id, outcome) {
                self.send(answer).await?;
            }
        }
    }

    async fn send_documents(&self) -> Option<Closing> {
        let mut documents = self.live.shared.document.subscribe();
        loop {
            let document = documents.borrow_and_update().clone();
            let pieces = document.pieces(&self.live.shared.status(), self.role == Role::Owner);
            drop(document);
            self.writer.text(protocol::scene_message(pieces)).await?;
            documents.changed().await.ok()?;
        }
    }

    async fn send_notices(&self, inbox: &Inbox) -> Option<Closing> {
        loop {
            match inbox.next().await {
                Ok(notice) => self.writer.text(vec![notice]).await?,
                Err(error) => self.send_error(&error).await?,
            }
        }
    }

    async fn send_pings(&self) -> Option<Closing> {
        loop {
            tokio::time::sleep(PING_EVERY).await;
            self.writer.ping().await?;
        }
    }

    async fn send_feed(&self, feed: Feed, window: Option<u32>) -> Option<Closing> {
        match feed {
            Feed::Packets(_) | Feed::Video(_) => self.send_packets(feed, window).await,
            Feed::Samples(probe) => loop {
                match probe.next().await {
                    Ok(samples) => self.send(Message::Samples(samples).to_json()).await?,
                    Err(error) => self.send_error(&error).await?,
                }
            },
            Feed::Nothing => std::future::pending().await,
        }
    }

    async fn send_packets(&self, mut feed: Feed, window: Option<u32>) -> Option<Closing> {
        let (mut unacknowledged, mut is_failing) = (self.unacknowledged.subscribe(), false);
        loop {
            unacknowledged
                .wait_for(|count| window.is_none_or(|window| *count < window))
                .await
                .map(drop)
                .ok()?;
            let packet = feed.next_binary().await;
            let was_failing = std::mem::replace(&mut is_failing, packet.is_err());
            match packet {
                Ok(packet) => {
                    self.unacknowledged.send_modify(|count| *count += u32::from(window.is_some()));
                    self.writer.binary(packet).await?;
                }
                // A fault of every frame, such as a layer that is gone for now, is reported once.
                Err(error) if !was_failing => self.send_error(&error).await?,
                Err(_) => {}
            }
        }
    }

    async fn send_error(&self, error: &Error) -> Option<()> {
        self.send(messages::error(Value::Null, error)).await
    }

    async fn send(&self, message: String) -> Option<()> {
        self.writer.text(vec![message.into()]).await
    }
}
