//! What keeps other web sites out. Every request passes here, so no page can forget it.

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use connectors::{Digest, Error, ErrorKind, Result};
use maud::{Markup, Render, html};

use crate::app::{App, State};
use crate::form::Fields;

/// No page has a script, and none may be framed. Some URLs hold a token, so none is passed on.
const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The secret that shows a form to be ours. It renders as a hidden field.
pub(crate) struct Token(String);

impl Token {
    pub(crate) fn random() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)
            .map_err(|cause| Error::new(ErrorKind::Unavailable, cause.to_string()))?;
        Ok(Self(hex::encode(bytes)))
    }

    /// Compares hashes, so that the time it takes tells nothing of the token.
    fn is(&self, given: &str) -> bool {
        Digest::of_bytes(given.as_bytes()) == Digest::of_bytes(self.0.as_bytes())
    }
}

impl Render for Token {
    fn render(&self) -> Markup {
        html! { input type="hidden" name="token" value=(self.0); }
    }
}

pub(crate) async fn guard(app: State, request: Request, next: Next) -> Response {
    match admit(&app, request).await {
        Ok(request) => (HEADERS, next.run(request).await).into_response(),
        Err(refusal) => (HEADERS, refusal).into_response(),
    }
}

/// Gives a form's [`Fields`] to its handler only once they have passed.
async fn admit(app: &App, request: Request) -> Result<Request, (StatusCode, String)> {
    // Another site can point a name of its own at loopback, and would then read our pages.
    let origin = format!("http://{}", app.address);
    if request.headers().get(header::HOST).is_none_or(|host| *host != app.address.to_string()) {
        return Err((StatusCode::MISDIRECTED_REQUEST, format!("This host answers at {origin}.")));
    }
    if request.method().is_safe() {
        return Ok(request);
    }

    let (mut head, body) = request.into_parts();
    let body = Bytes::from_request(Request::new(body), &()).await;
    let fields = Fields::parse(&body.map_err(|refusal| (refusal.status(), refusal.body_text()))?);
    let is_foreign = head.headers.get(header::ORIGIN).is_some_and(|given| *given != origin);
    if is_foreign || !app.token.is(fields.get("token")) {
        let message = "This form did not come from this host. Reload the page, and try again.";
        return Err((StatusCode::FORBIDDEN, message.to_owned()));
    }
    head.extensions.insert(fields);
    Ok(Request::from_parts(head, Body::empty()))
}
