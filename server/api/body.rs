//! A request's body: reading it within the limits, counting what it becomes, and leaving it unread.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::StreamExt;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout, timeout_at};

use crate::base::budget::Lease;
use crate::base::{Error, Result, limits};
use crate::host::Caller;

/// An upload that is slower than this, after its first `--max-request-seconds`, is given up on.
const SLOWEST_BYTES_PER_SECOND: f64 = 4096.0;
/// A request this small is taken even when the budget is full, since it may be the one that frees some.
pub const SMALL_BYTES: u64 = 32 << 10;

/// The kilobytes that all guests' requests may take together.
static GUESTS_ROOM: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(kilobytes(limits().memory / 4) as usize));

/// Room for a request's text or for what that is parsed into, until the request is done.
pub struct Claim {
    _lease: Lease,
    _guests_share: Option<SemaphorePermit<'static>>,
}

/// Every request has one among its extensions.
pub struct Upload {
    /// Until it has been read to its end.
    body: Mutex<Option<BodyDataStream>>,
    /// Whether the client waits for `100 Continue`, which reading the body would send.
    is_withheld: AtomicBool,
}

impl Claim {
    pub fn new(bytes: u64, caller: Caller, what: &str) -> Result<Self> {
        let guests_share =
            (caller == Caller::Guest).then(|| GUESTS_ROOM.try_acquire_many(kilobytes(bytes))).transpose();
        let guests_share = guests_share.map_err(|_| {
            let (needed, most) = (ByteSize(bytes), ByteSize(limits().memory / 4));
            let message = format!("{what} needs {needed}, and all who have the view token share {most}");
            if needed > most { Error::too_large(message) } else { Error::unavailable(message) }
                .hint("--max-memory")
        })?;
        let mut lease = Lease::default();
        if bytes <= SMALL_BYTES {
            lease.record(bytes)
        } else {
            lease.resize(bytes, what)?
        }
        Ok(Self { _lease: lease, _guests_share: guests_share })
    }
}

pub fn kilobytes(bytes: u64) -> u32 {
    bytes.div_ceil(1024).min(1 << 28) as u32
}

impl Upload {
    /// The whole body, and the room that it takes.
    pub async fn read(
        &self,
        headers: &HeaderMap,
        caller: Caller,
        limit: u64,
        flag: &str,
    ) -> Result<(Bytes, Vec<Claim>)> {
        let announced =
            headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let (mut bytes, mut claims) = (Vec::new(), Vec::new());
        let mut make_room = |bytes: &mut Vec<u8>, length: u64| {
            if length > limit {
                return Err(Error::too_large(format!(
                    "the body is larger than the limit of {}",
                    ByteSize(limit)
                ))
                .hint(flag));
            }
            if let Some(lacking) = length.checked_sub(bytes.capacity() as u64).filter(|&lacking| lacking > 0)
            {
                let more = lacking.max(bytes.capacity() as u64 / 8);
                claims.push(Claim::new(more, caller, "the upload")?);
                bytes.reserve_exact(bytes.capacity() - bytes.len() + more as usize);
            }
            Ok(())
        };
        make_room(&mut bytes, announced.unwrap_or(0))?;
        self.is_withheld.store(false, Relaxed);
        let (started, patience) = (Instant::now(), Duration::from_secs_f64(limits().request_seconds));
        let mut unread = self.body.lock().await;
        while let Some(body) = &mut *unread {
            let earned = Duration::from_secs_f64(bytes.len() as f64 / SLOWEST_BYTES_PER_SECOND);
            match timeout_at((started + earned).min(Instant::now()) + patience, body.next()).await {
                Ok(Some(Ok(chunk))) => {
                    let length = bytes.len() + chunk.len();
                    make_room(&mut bytes, length as u64)?;
                    bytes.extend_from_slice(&chunk);
                }
                Ok(None) => *unread = None,
                Ok(Some(Err(_))) => return Err(Error::unreadable("the body is cut off")),
                Err(_) => {
                    return Err(
                        Error::unreadable("the body did not arrive in time").hint("--max-request-seconds")
                    );
                }
            }
        }
        Ok((bytes.into(), claims))
    }
}

/// Closing a connection with data unread resets it, and the client may then never see why it was refused. So
/// what it is still sending is read and dropped for a short while, and it is told not to use the connection again.
pub async fn finish_unread(request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let is_withheld = parts.headers.contains_key(header::EXPECT).into();
    let upload = Arc::new(Upload {
        body: (!body.is_end_stream()).then(|| body.into_data_stream()).into(),
        is_withheld,
    });
    parts.extensions.insert(upload.clone());
    let mut response = next.run(Request::from_parts(parts, Body::empty())).await;
    if let Some(mut body) = upload.body.lock().await.take() {
        let is_withheld = upload.is_withheld.load(Relaxed);
        let mut drain = Box::pin(async move { while let Some(Ok(_)) = body.next().await {} });
        // A small body has mostly arrived with its head, and then the connection is as good as new.
        if is_withheld || timeout(Duration::from_millis(5), &mut drain).await.is_err() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            if !is_withheld {
                tokio::spawn(timeout(Duration::from_secs(2), drain));
            }
        }
    }
    response
}
