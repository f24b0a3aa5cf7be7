//! GraphQL over HTTP.

use bytes::Bytes;
use connectors_core::net::Response;
use connectors_core::{Context, Error, ErrorKind, Output, Result, nearest, text};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, request};
use serde_json::json;
use url::Url;

use crate::graph::Graph;
use crate::response;
use crate::schema::introspection_queries;

/// An endpoint.
pub(crate) struct Remote(pub(crate) Url);

impl Remote {
    /// Asks for the schema, in older and older words until the server understands.
    pub(crate) async fn introspect(&self, cx: &Context) -> Result<Graph> {
        let mut reason = String::new();
        for query in introspection_queries() {
            let attempt = async {
                let response = self.post(cx, json!({"query": query}).to_string()).await?;
                Graph::load(response.source_bytes().await?).await
            };
            match attempt.await {
                Err(error) if matches!(error.kind(), ErrorKind::Config | ErrorKind::Upstream) => {
                    cx.trace(|| format!("an introspection query failed: {error}"));
                    error.message().clone_into(&mut reason);
                }
                result => return result,
            }
        }
        let message = format!(
            "introspection failed: {reason}; if it is turned off, give SDL or introspection JSON as `schema`"
        );
        Err(Error::new(ErrorKind::Upstream, message))
    }

    pub(crate) async fn execute(&self, cx: &Context, body: String) -> Result<Output> {
        let response = self.post(cx, body).await?;
        let status = response.status();
        let bytes = response.bytes().await?;
        let text = text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes));
        response::output(&text).map_err(|error| {
            let start = nearest::short(&cx.account().scrubber().text(&text));
            error.map_message(|reason| format!("{reason} (HTTP {}): {start}", status.as_u16()))
        })
    }

    async fn post(&self, cx: &Context, body: String) -> Result<Response> {
        let request = Request::post(self.0.as_str())
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/graphql-response+json, application/json;q=0.9");
        let response = send(cx, request, body.into()).await?;
        match response.status().as_u16() {
            // The last two are how a server refuses a document, with its errors in the body.
            200..=299 | 400 | 422 => Ok(response),
            _ => Err(response.into_error().await),
        }
    }
}

/// A schema's text. The credential goes along only to the endpoint's own origin.
pub(crate) async fn download(cx: &Context, url: &Url) -> Result<Bytes> {
    let response = match cx.account().covers(url) {
        true => send(cx, Request::get(url.as_str()), Bytes::new()).await?,
        false => cx.http().download(url).await?,
    };
    match response.status().is_success() {
        true => response.source_bytes().await,
        false => Err(response.into_error().await),
    }
}

async fn send(cx: &Context, request: request::Builder, body: Bytes) -> Result<Response> {
    let unusable = |cause| Error::caused_by(ErrorKind::Config, "url", &cause).before_running();
    cx.http().send(request.body(body).map_err(unusable)?).await
}
