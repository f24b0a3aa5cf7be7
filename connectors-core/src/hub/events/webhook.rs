//! Events over HTTP: `POST /SLUG/EVENT`, with the payload as the body.

use std::convert::Infallible;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt as _, LengthLimitError, Limited};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Acceptance, Events};
use crate::digest::random_id;
use crate::{Delivery, Error, ErrorKind, EventSettings, Result};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// The headers that may hold a delivery id. The first that is there counts.
const ID_HEADERS: [&str; 2] = ["idempotency-key", "webhook-id"];

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A tower service that takes `POST /SLUG/EVENT` with a [key](Events::issue_key) and a JSON payload.
///
/// Mount it so that its prefix is stripped, as axum's `nest_service` does.
#[derive(Debug, Clone)]
pub struct Webhook(Events);

impl Events {
    /// The webhook, for the host's own axum or tower app.
    pub fn webhook(&self) -> Webhook {
        Webhook(self.clone())
    }

    async fn posted<B>(&self, request: Request<B>) -> Result<Acceptance>
    where
        B: Body<Error: Into<BoxError>>,
    {
        let (head, body) = request.into_parts();
        let sender = self.issuer_of(key(&head.headers)?).await?;
        let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
        let (slug, event) = (path.trim_start_matches('/').split_once('/'))
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "post to /CONNECTION/EVENT"))?;
        let connection = self.fed_by(&sender, slug).await?;
        let id = match ID_HEADERS.iter().find_map(|name| head.headers.get(*name)) {
            Some(id) => id.to_str().map_err(|_| bad("a delivery id is ASCII"))?.to_owned(),
            None => random_id()?,
        };
        let payload = read(body, &connection.connection.events).await?;
        self.accept(&sender, &connection, Delivery::new(slug, event, id, payload)).await
    }
}

impl<B> tower_service::Service<Request<B>> for Webhook
where
    B: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<String>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<String>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let events = self.0.clone();
        Box::pin(async move {
            if request.method() != Method::POST {
                let mut response =
                    reply(StatusCode::METHOD_NOT_ALLOWED, &json!({"error": "use POST"}));
                response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
                return Ok(response);
            }
            Ok(match events.posted(request).await {
                Ok(status) => reply(StatusCode::ACCEPTED, &json!({ "status": status })),
                Err(error) => refusal(&error),
            })
        })
    }
}

fn key(headers: &HeaderMap) -> Result<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let bearer = text(AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    bearer.map(|(_, key)| key.trim()).or_else(|| text("x-api-key")).ok_or_else(|| {
        Error::new(
            ErrorKind::Unauthorized,
            "give the key as `Authorization: Bearer` or `X-Api-Key`",
        )
    })
}

async fn read<B>(body: B, settings: &EventSettings) -> Result<Value>
where
    B: Body<Error: Into<BoxError>>,
{
    let reading = Limited::new(body, settings.max_payload_bytes).collect();
    let bytes = match timeout(BODY_TIMEOUT, reading).await {
        Ok(Ok(whole)) => whole.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(settings.too_large()),
        _ => return Err(bad("the body did not arrive whole")),
    };
    if bytes.is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(&bytes).map_err(|error| bad(&format!("the body is not JSON: {error}")))
}

fn bad(message: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, message)
}

fn refusal(error: &Error) -> Response<String> {
    let (status, message) = match error.kind() {
        ErrorKind::InvalidArguments => (StatusCode::BAD_REQUEST, error.message()),
        ErrorKind::Unauthorized => (StatusCode::UNAUTHORIZED, error.message()),
        ErrorKind::Denied => (StatusCode::FORBIDDEN, error.message()),
        ErrorKind::NotFound => (StatusCode::NOT_FOUND, error.message()),
        ErrorKind::LimitExceeded => (StatusCode::PAYLOAD_TOO_LARGE, error.message()),
        ErrorKind::RateLimited => (StatusCode::TOO_MANY_REQUESTS, error.message()),
        // What is wrong with the host is none of the sender's business.
        _ => {
            tracing::warn!(%error, "an event could not be taken");
            (StatusCode::SERVICE_UNAVAILABLE, "the event was not taken; send it again")
        }
    };
    let mut response = reply(status, &json!({ "error": message }));
    let headers = response.headers_mut();
    if status == StatusCode::UNAUTHORIZED {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    } else if status == StatusCode::TOO_MANY_REQUESTS {
        let seconds = error.retry_after().unwrap_or_default().as_secs();
        headers.insert(RETRY_AFTER, seconds.max(1).into());
    }
    response
}

fn reply(status: StatusCode, body: &Value) -> Response<String> {
    let mut response = Response::new(body.to_string());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
