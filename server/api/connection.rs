//! A client's connection, which is cut if it has stopped reading something large while memory is short.
//!
//! What waits to be sent counts against the budget. Without this, stalled clients could hold all of it.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use crate::base::{budget, limits};

const PATIENCE: Duration = Duration::from_secs(1);

pub struct Connection {
    stream: TcpStream,
    /// While a large write is stuck, when to look at the budget next.
    stall: Option<Pin<Box<Sleep>>>,
}

impl Connection {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream, stall: None }
    }
}

impl AsyncWrite for Connection {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        pieces: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, pieces);
        // Even if every viewer holds this much, they have only a quarter of the budget.
        let is_small = || {
            pieces.iter().map(|piece| piece.len() as u64).sum::<u64>()
                < limits().memory / 4 / limits().viewers.max(1) as u64
        };
        if written.is_ready() || is_small() {
            self.stall = None;
            return written;
        }
        loop {
            ready!(self.stall.get_or_insert_with(|| Box::pin(sleep(PATIENCE))).as_mut().poll(context));
            if budget::is_tight() {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
            self.stall = None;
        }
    }

    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}
