//! An open WebSocket. Its loops run side by side until one ends.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use super::commander::{Answer, Commander};
use super::feed::{Feed, Subscription};
use super::messages::{self, Commands, Taken};
use super::wire::{Closing, Incoming, Reader, Writer};
use crate::base::Error;
use crate::host::protocol::{self, Message};
use crate::host::{Caller, Host, Inbox, Live, Seat, Sender};
use crate::script::{Level, LogLine};

/// Often enough for the proxies that drop a connection after a silent half minute.
const PING_EVERY: Duration = Duration::from_secs(20);

pub struct Session {
    host: Arc<Host>,
    live: Arc<Live>,
    sender: Sender,
    writer: Writer,
    unacknowledged: watch::Sender<u32>,
}

/// A new feed, the answer that must come between it and the old one, and who waits for that.
type Switch = (Box<Subscription>, Option<String>, oneshot::Sender<()>);

/// Each loop gives `None` when the client has gone.
impl Session {
    pub fn new(host: Arc<Host>, live: Arc<Live>, sender: Sender, writer: Writer) -> Self {
        Self { host, live, sender, writer, unacknowledged: watch::Sender::new(0) }
    }

    pub async fn run(self, mut reader: Reader, inbox: &Inbox, subscription: Subscription, seat: Seat) {
        let (commander, mut answers) = Commander::new(self.host.clone(), self.live.clone(), self.sender);
        let (commands, (switch, switches)) = (Commands::start(commander), mpsc::channel::<Switch>(1));
        let send_answers = async {
            loop {
                match answers.recv().await? {
                    Answer::Text(text) => self.send(text).await?,
                    Answer::Stream(subscription, text) => {
                        let (done, is_done) = oneshot::channel();
                        switch.send((subscription, text, done)).await.ok()?;
                        is_done.await.ok()?;
                    }
                }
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
            closing = self.send_feeds(subscription, switches) => closing,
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
            let pieces = document.pieces(&self.live.shared.status(), self.sender.caller == Caller::Owner);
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

    /// A message that is half written when its feed is replaced is finished by the next write.
    async fn send_feeds(
        &self,
        mut current: Subscription,
        mut switches: mpsc::Receiver<Switch>,
    ) -> Option<Closing> {
        loop {
            let (next, answer, done) = tokio::select! {
                biased;
                switch = switches.recv() => switch?,
                closing = self.send_feed(current) => return closing,
            };
            if let Some(answer) = answer {
                self.send(answer).await?;
            }
            done.send(()).ok();
            current = *next;
        }
    }

    async fn send_feed(&self, Subscription { feed, window, warnings }: Subscription) -> Option<Closing> {
        for text in warnings {
            let line = LogLine { tick: self.live.shared.status().tick, level: Level::Warning, text };
            self.send(Message::Log(&line).to_json()).await?;
        }
        match feed {
            Feed::Packets(_) | Feed::Patches(_) | Feed::Video(_) => self.send_packets(feed, window).await,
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
                    let count =
                        || self.unacknowledged.send_modify(|count| *count += u32::from(window.is_some()));
                    self.writer.binary(packet, count).await?;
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
