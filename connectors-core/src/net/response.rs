//! A reply, and the ways to read it.

use std::fmt;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures_util::{StreamExt as _, TryStreamExt as _};
use http::{HeaderMap, StatusCode, header};
use url::Url;

use super::Body;
use super::hop::Hop;
use crate::auth::Scrubber;
use crate::auth::oauth::Challenge;
use crate::{Error, ErrorKind, Limits, Result};

const EXCERPT_BYTES: usize = 512;
/// The status says most of it, so a slow body is not worth a long wait.
const EXCERPT_TIMEOUT: Duration = Duration::from_secs(2);

/// The limits on reading a whole body.
#[derive(Debug, Clone, Copy)]
pub(super) struct Caps {
    message: usize,
    source: usize,
}

impl From<&Limits> for Caps {
    fn from(limits: &Limits) -> Self {
        Self { message: limits.max_message_bytes, source: limits.max_source_bytes }
    }
}

/// A reply whose body is yet to be read. Its headers and body are not scrubbed.
pub struct Response {
    reply: http::Response<Body>,
    url: Url,
    /// Whether the request ran before a redirect led here.
    may_have_run: bool,
    caps: Caps,
    scrubber: Scrubber,
}

impl Response {
    pub(super) fn new(
        reply: http::Response<Body>,
        hop: Hop,
        caps: Caps,
        scrubber: Scrubber,
    ) -> Self {
        Self { reply, url: hop.url, may_have_run: hop.may_have_run, caps, scrubber }
    }

    /// The status.
    pub fn status(&self) -> StatusCode {
        self.reply.status()
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        self.reply.headers()
    }

    /// The URL that answered, after redirects and without the credential.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// How long the `Retry-After` header asks to wait, whether it gives seconds or a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.headers().get(header::RETRY_AFTER)?.to_str().ok()?.trim();
        if let Ok(date) = httpdate::parse_http_date(text) {
            return Some(date.duration_since(SystemTime::now()).unwrap_or_default());
        }
        // Clamped, so that adding it to a clock cannot overflow.
        Duration::try_from_secs_f64(text.parse::<f64>().ok()?.clamp(0.0, u32::MAX.into())).ok()
    }

    /// The whole body. Reading stops at `limits.max_message_bytes`, counted after decompression.
    pub async fn bytes(self) -> Result<Bytes> {
        let cap = self.caps.message;
        self.read("max_message_bytes", cap).await
    }

    /// The whole body of a spec or schema. Reading stops at `limits.max_source_bytes`.
    pub async fn source_bytes(self) -> Result<Bytes> {
        let cap = self.caps.source;
        self.read("max_source_bytes", cap).await
    }

    /// The body as it arrives, with no limit: the reader has to cap whatever it gathers.
    pub fn into_stream(self) -> Body {
        self.reply.into_body().map_err(move |error| self.scrubber.error(error)).boxed()
    }

    /// The error that a failing status stands for, with the start of the body, scrubbed.
    pub async fn into_error(self) -> Error {
        let (status, wait) = (self.status(), self.retry_after());
        let kind = match status.as_u16() {
            401 | 403 => ErrorKind::Unauthorized,
            429 => ErrorKind::RateLimited,
            502..=504 => ErrorKind::Unavailable,
            _ => ErrorKind::Upstream,
        };
        let was_refused = match status.as_u16() {
            401 | 403..=405 | 407 | 408 | 413 | 415 | 429 => true,
            // Gateways also say 503 when a server dies halfway. One that names a time is turning requests away.
            503 => wait.is_some(),
            _ => false,
        };
        let never_ran = was_refused && !self.may_have_run;

        let reason =
            status.canonical_reason().map(|reason| format!(" {reason}")).unwrap_or_default();
        let excerpt = self.excerpt().await;
        let colon = if excerpt.is_empty() { "" } else { ": " };
        let mut error = Error::new(
            kind,
            format!("the server answered HTTP {}{reason}{colon}{excerpt}", status.as_u16()),
        );
        if let Some(wait) = wait {
            error = error.with_retry_after(wait);
        }
        if never_ran { error.before_running() } else { error }
    }

    pub(crate) fn challenge(&self) -> Option<Challenge> {
        challenge(&self.reply, &self.scrubber)
    }

    pub(crate) async fn read(self, limit: &str, cap: usize) -> Result<Bytes> {
        let (mut body, mut bytes) = (self.into_stream(), Vec::new());
        while let Some(chunk) = body.try_next().await? {
            if chunk.len() > cap - bytes.len() {
                return Err(Limits::exceeded("the reply", limit, cap));
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes.into())
    }

    async fn excerpt(self) -> String {
        let margin = self.scrubber.longest();
        let (mut body, mut bytes) = (self.reply.into_body(), Vec::new());
        let read = async {
            while bytes.len() <= EXCERPT_BYTES + margin {
                match body.next().await {
                    Some(Ok(chunk)) => bytes.extend_from_slice(&chunk),
                    Some(Err(_)) => return false,
                    None => return true,
                }
            }
            false
        };
        let is_whole = tokio::time::timeout(EXCERPT_TIMEOUT, read).await.unwrap_or(false);
        // Unless the body ended, its last bytes may be the first half of a secret.
        let length =
            EXCERPT_BYTES.min(bytes.len().saturating_sub(if is_whole { 0 } else { margin }));
        let head = self.scrubber.head(&bytes, length);
        let words: Vec<&str> = head
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        let ellipsis = if length < bytes.len() { "…" } else { "" };
        words.join(" ") + ellipsis
    }
}

/// Scrubbed, since its scopes end up in a URL.
pub(super) fn challenge(reply: &http::Response<Body>, scrubber: &Scrubber) -> Option<Challenge> {
    reply.headers().get_all(header::WWW_AUTHENTICATE).iter().find_map(|header| {
        Challenge::parse(
            reply.status(),
            &scrubber.text(&String::from_utf8_lossy(header.as_bytes())),
        )
    })
}

impl fmt::Debug for Response {
    // Headers and paths can hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.url.origin().ascii_serialization();
        f.debug_struct("Response")
            .field("status", &self.status())
            .field("origin", &origin)
            .finish_non_exhaustive()
    }
}
