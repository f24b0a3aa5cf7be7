//! The only code that sends the project key.

use bytes::Bytes;
use connectors_core::auth::{Scrubber, Secret};
use connectors_core::net::{Http, Response};
use connectors_core::{Error, ErrorKind, Result, parse_settings};
use http::header::{CONTENT_TYPE, HeaderValue};
use http::{Method, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Composio;

const BASE: &str = "https://backend.composio.dev/api/v3.1";
const MAX_NAME_BYTES: usize = 200;
const MAX_REASON_CHARS: usize = 500;

/// One page of any list.
#[derive(Deserialize)]
pub(super) struct Page<T> {
    pub(super) items: Vec<T>,
    next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The cursor of the page after this one, which was got with `current`.
    pub(super) fn next(&self, current: Option<&str>) -> Option<String> {
        self.next_cursor.clone().filter(|next| !next.is_empty() && Some(next.as_str()) != current)
    }
}

/// Whether a slug or an id can stand as one segment of a path, or as one item of a filter.
pub(super) fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub(super) fn url(path: &[&str]) -> Result<Url> {
    let url = Url::parse(&format!("{BASE}/{}", path.join("/"))).ok();
    url.filter(|_| path.iter().all(|segment| is_name(segment)))
        .ok_or_else(|| unexpected("an id has characters that it may not have").before_running())
}

pub(super) fn unexpected(what: &str) -> Error {
    Error::new(ErrorKind::Upstream, format!("Composio's reply is not as expected: {what}"))
}

/// A request to Composio.
pub(super) struct Call<'a> {
    project: &'a Composio,
    method: Method,
    url: Url,
    body: Option<Value>,
    /// What an error must not repeat.
    secrets: Vec<Secret>,
    is_listing: bool,
}

impl Composio {
    pub(super) fn call(&self, method: Method, path: &[&str]) -> Result<Call<'_>> {
        let (url, secrets) = (url(path)?, vec![self.key.clone()]);
        Ok(Call { project: self, method, url, body: None, secrets, is_listing: false })
    }

    pub(super) fn key_header(&self) -> Result<HeaderValue> {
        let header = HeaderValue::from_str(self.key.expose()).ok().filter(|it| !it.is_empty());
        let mut header = header.ok_or_else(|| {
            Error::config(format!(
                "the Composio project key is missing or malformed. The operator gives it in {}, or to `Composio::new`",
                Self::KEY_VARIABLE
            ))
        })?;
        header.set_sensitive(true);
        Ok(header)
    }
}

impl Call<'_> {
    pub(super) fn query<'a>(mut self, name: &str, value: impl Into<Option<&'a str>>) -> Self {
        if let Some(value) = value.into() {
            self.url.query_pairs_mut().append_pair(name, value);
        }
        self
    }

    pub(super) fn json(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    pub(super) fn hiding(mut self, secret: impl Into<Secret>) -> Self {
        self.secrets.push(secret.into());
        self
    }

    /// Lets the reply be as large as a spec.
    pub(super) fn listing(self) -> Self {
        Self { is_listing: true, ..self }
    }

    /// Reads only what `T` names, so the credentials in an account go no further than here.
    pub(super) async fn send<T: DeserializeOwned>(self, http: &Http) -> Result<T> {
        let Self { project, method, url, body, secrets, is_listing } = self;
        let mut request = Request::builder().method(method).uri(url.as_str());
        request = request.header("x-api-key", project.key_header()?);
        if body.is_some() {
            request = request.header(CONTENT_TYPE, "application/json");
        }
        let body = body.map_or_else(Bytes::new, |body| body.to_string().into());
        let request = request.body(body).map_err(|_| Error::config("the request is too long"))?;
        // An exchange follows no redirect, so the key stays at this origin.
        let response = http.exchange(request).await?;
        if !response.status().is_success() {
            return Err(refusal(response, &Scrubber::new(secrets)).await);
        }
        let bytes =
            if is_listing { response.source_bytes().await? } else { response.bytes().await? };
        let reply = serde_json::from_slice(&bytes).map_err(|_| unexpected("it is not JSON"))?;
        // Unlike serde's own, these errors repeat no value.
        parse_settings(&reply).map_err(|error| unexpected(error.message()))
    }
}

/// Takes only the message, since the rest of the body may repeat the request or an account.
async fn refusal(response: Response, scrubber: &Scrubber) -> Error {
    let (status, wait) = (response.status().as_u16(), response.retry_after());
    let body = response.bytes().await.unwrap_or_default();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let said = body.pointer("/error/message").and_then(Value::as_str).unwrap_or("no reason given");
    let said = String::from_iter(scrubber.text(said).chars().take(MAX_REASON_CHARS));
    let (kind, said) = match status {
        // No sign-in helps, and Composio's own words may quote a part of the key.
        401 => (ErrorKind::Config, "the operator has to check the project key"),
        404 => (ErrorKind::NotFound, said.as_str()),
        429 => (ErrorKind::RateLimited, said.as_str()),
        502..=504 => (ErrorKind::Unavailable, said.as_str()),
        _ => (ErrorKind::Upstream, said.as_str()),
    };
    let mut error = Error::new(kind, format!("Composio answered HTTP {status}: {said}"));
    if let Some(wait) = wait {
        error = error.with_retry_after(wait);
    }
    // A timeout, as any failure of the server, may have come after the tool ran.
    if (400..500).contains(&status) && status != 408 { error.before_running() } else { error }
}
