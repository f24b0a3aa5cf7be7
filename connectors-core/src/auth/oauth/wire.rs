//! Requests to authorization servers, through the guard.

use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::Challenge;
use crate::auth::{Scrubber, Secret};
use crate::net::{Http, Net, Owner, Response};
use crate::{Error, ErrorKind, Limits, Result};

/// Of one request, with its reply. A refresh's lease has to outlast it.
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REASON_CHARS: usize = 300;

#[derive(Clone)]
pub(crate) struct Wire {
    net: Net,
    pub(super) owner: Owner,
    max_bytes: usize,
}

/// A request that holds secrets.
pub(super) struct Post<'a> {
    pub(super) url: &'a Url,
    pub(super) content_type: &'static str,
    pub(super) body: String,
    pub(super) authorization: Option<Secret>,
    /// What must not come back in an error.
    pub(super) secrets: Vec<Secret>,
}

/// A server's own refusal (RFC 6749, section 5.2), scrubbed.
pub(super) struct Refusal {
    pub(super) code: String,
    pub(super) reason: String,
}

impl Wire {
    pub(crate) fn new(net: &Net, owner: Owner, limits: &Limits) -> Self {
        Self { net: net.clone(), owner, max_bytes: limits.max_oauth_bytes }
    }

    pub(super) fn check(&self, url: &Url) -> Result<()> {
        self.net.check_url(url, self.owner)
    }

    /// The JSON document at `url`, unless there is none of this shape.
    pub(super) async fn document<T: DeserializeOwned>(&self, url: &Url) -> Result<Option<T>> {
        let fetch = async {
            let response = self.http(Vec::new()).download(url).await?;
            match response.status() {
                status if is_passing(status) => Err(unavailable(response).await),
                StatusCode::OK => Ok(serde_json::from_slice(&self.body(response).await?).ok()),
                _ => Ok(None),
            }
        };
        in_time(url, fetch).await
    }

    /// What `url` says to a request without a token.
    pub(super) async fn challenge(&self, url: &Url) -> Option<Challenge> {
        in_time(url, self.http(Vec::new()).download(url)).await.ok()?.challenge()
    }

    /// The reply's members, or the server's refusal. An error is a failure that may pass.
    pub(super) async fn post(&self, post: Post<'_>) -> Result<Result<Map<String, Value>, Refusal>> {
        let Post { url, content_type, body, authorization, secrets } = post;
        let mut request = http::Request::post(url.as_str())
            .header(CONTENT_TYPE, content_type)
            .header(ACCEPT, "application/json");
        if let Some(Ok(mut value)) = authorization.map(|it| HeaderValue::from_str(it.expose())) {
            value.set_sensitive(true);
            request = request.header(AUTHORIZATION, value);
        }
        let request = request.body(Bytes::from(body)).map_err(|cause| {
            Error::caused_by(ErrorKind::Config, "an OAuth endpoint is invalid", &cause)
        })?;
        let exchange = async {
            let response = self.http(secrets.clone()).exchange(request).await?;
            match response.status() {
                status if is_passing(status) => Err(unavailable(response).await),
                status => Ok((status, members(&self.body(response).await?))),
            }
        };
        let (status, members) = in_time(url, exchange).await?;
        let text = |name| members.get(name).and_then(Value::as_str).filter(|it| !it.is_empty());
        // GitHub and Slack refuse with status 200.
        if status.is_success() && text("error").is_none() {
            return Ok(Ok(members));
        }
        let code = text("error").map_or_else(|| format!("HTTP {}", status.as_u16()), str::to_owned);
        let reason = reason(&Scrubber::new(secrets), &code, text("error_description"));
        Ok(Err(Refusal { code, reason }))
    }

    /// The same, for whoever an account's tokens were issued to.
    pub(super) fn of(&self, owner: Owner) -> Self {
        Self { owner, ..self.clone() }
    }

    fn http(&self, secrets: Vec<Secret>) -> Http {
        self.net.without_account(self.owner, secrets)
    }

    async fn body(&self, response: Response) -> Result<Bytes> {
        response.read("max_oauth_bytes", self.max_bytes).await
    }
}

/// An error's code and description, as one short line without secrets.
pub(super) fn reason(scrubber: &Scrubber, code: &str, description: Option<&str>) -> String {
    let whole = description.map_or_else(|| code.to_owned(), |text| format!("{code} ({text})"));
    scrubber.text(&whole).chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARS).collect()
}

fn is_passing(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}

async fn unavailable(response: Response) -> Error {
    let error = response.into_error().await;
    if error.kind() == ErrorKind::Upstream {
        error.with_kind(ErrorKind::Unavailable)
    } else {
        error
    }
}

/// Some servers answer with a form, whatever was asked for.
fn members(body: &[u8]) -> Map<String, Value> {
    serde_json::from_slice(body).unwrap_or_else(|_| {
        form_urlencoded::parse(body).map(|(name, value)| (name.into(), value.into())).collect()
    })
}

async fn in_time<T>(url: &Url, request: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || Error::new(ErrorKind::Unavailable, format!("no answer in {REQUEST_TIMEOUT:?}"));
    let result = tokio::time::timeout(REQUEST_TIMEOUT, request).await;
    result.unwrap_or_else(|_| Err(late())).map_err(|error| {
        error.map_message(|text| format!("OAuth at {}: {text}", url.origin().ascii_serialization()))
    })
}
