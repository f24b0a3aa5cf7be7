//! A request on its way through redirects.

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderValue};
use http::{Method, StatusCode};
use url::Url;

use super::Redirects;
use crate::auth::{Credential, FRAMING_HEADERS, Places};
use crate::{Error, ErrorKind, Result};

const USER_AGENT: HeaderValue =
    HeaderValue::from_static(concat!("connectors/", env!("CARGO_PKG_VERSION")));

/// The next request to send. It never holds the credential, which goes on a copy, so none can
/// follow a redirect.
pub(super) struct Hop {
    pub(super) url: Url,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
    pub(super) places: Places,
    redirects: Redirects,
    /// Whether an earlier hop may have done what was asked.
    pub(super) may_have_run: bool,
}

impl Hop {
    pub(super) fn new(request: http::Request<Bytes>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let mut hop =
            Self::get(Url::parse(&parts.uri.to_string()).map_err(|error| invalid_url(&error))?);
        hop.headers.extend(parts.headers);
        for name in FRAMING_HEADERS {
            hop.headers.remove(name);
        }
        let places = parts.extensions.remove().unwrap_or_default();
        let redirects = parts.extensions.remove().unwrap_or_default();
        Ok(Self { method: parts.method, body, places, redirects, ..hop })
    }

    pub(super) fn get(url: Url) -> Self {
        let headers = HeaderMap::from_iter([(header::USER_AGENT, USER_AGENT)]);
        Self {
            url,
            method: Method::GET,
            headers,
            body: Bytes::new(),
            places: Places::default(),
            redirects: Redirects::default(),
            may_have_run: false,
        }
    }

    pub(super) fn request(&self, credential: Option<&Credential>) -> Result<http::Request<Bytes>> {
        let mut request = http::Request::new(self.body.clone());
        let mut url = self.url.clone();
        *request.method_mut() = self.method.clone();
        *request.headers_mut() = self.headers.clone();
        // Clients leave it out for an empty body, and some servers then answer 411.
        if self.body.is_empty() && matches!(self.method, Method::POST | Method::PUT | Method::PATCH)
        {
            request.headers_mut().insert(header::CONTENT_LENGTH, 0.into());
        }
        if let Some(credential) = credential {
            credential.attach(&mut url, request.headers_mut());
        }
        *request.uri_mut() = String::from(url).try_into().map_err(|error| invalid_url(&error))?;
        Ok(request)
    }

    /// Where a reply redirects to, if it does.
    pub(super) fn location(&self, status: StatusCode, headers: &HeaderMap) -> Result<Option<Url>> {
        let location = headers
            .get(header::LOCATION)
            .filter(|_| matches!(status.as_u16(), 301..=303 | 307 | 308));
        let url =
            location.map(|location| self.url.join(&String::from_utf8_lossy(location.as_bytes())));
        url.transpose().map_err(|error| {
            Error::caused_by(ErrorKind::Upstream, "the server redirects to an invalid URL", &error)
        })
    }

    /// Whether the request's own rule leaves this redirect to its sender. One that leaves the
    /// origin is not the sender's to judge.
    pub(super) fn declines(&self, status: StatusCode, url: &Url) -> bool {
        let method = if self.becomes_get(status) { &Method::GET } else { &self.method };
        url.origin() == self.url.origin() && !self.redirects.allow(method, url)
    }

    /// By the rules that browsers follow.
    fn becomes_get(&self, status: StatusCode) -> bool {
        match status {
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => false,
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            _ => self.method == Method::POST,
        }
    }

    /// Becomes the request that a redirect asks for.
    pub(super) fn follow(&mut self, status: StatusCode, url: Url) {
        self.url = url;
        // Servers also use 301 to 303 to say "done, and the result is there".
        self.may_have_run |= status < StatusCode::TEMPORARY_REDIRECT;
        if self.becomes_get(status) {
            self.method = Method::GET;
            self.body.clear();
            for name in [header::CONTENT_TYPE, header::CONTENT_ENCODING, header::CONTENT_LANGUAGE] {
                self.headers.remove(name);
            }
        }
    }
}

fn invalid_url(cause: &dyn std::error::Error) -> Error {
    Error::caused_by(ErrorKind::InvalidArguments, "the request's URL is invalid", cause)
        .before_running()
}
