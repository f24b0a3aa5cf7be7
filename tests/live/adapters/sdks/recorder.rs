//! Keeps requests: an SDK's as a server on loopback, and ours as the hub's transport.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use connectors::net::{Body, HttpTransport, Route};
use connectors::{Result, async_trait};
use futures_util::{StreamExt as _, stream};
use http::{HeaderMap, Method, StatusCode, Uri};
use reqwest::Url;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// The headers that a vendor acts on.
const HEADERS: [&str; 2] = ["authorization", "notion-version"];
const NEXT_PAGE: &str = "itrNext";

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Request {
    /// `METHOD URL`, without the query or a final slash.
    pub route: String,
    /// Decoded and sorted.
    pub query: Vec<(String, String)>,
    pub headers: [Option<String>; 2],
    pub body: Value,
}

impl Request {
    fn new(method: &Method, url: &Url, headers: &HeaderMap, body: &[u8]) -> Self {
        let origin = url.origin().ascii_serialization();
        let mut query = Vec::from_iter(url.query_pairs().into_owned());
        query.sort();
        Self {
            route: format!("{method} {origin}{}", url.path().trim_end_matches('/')),
            query,
            headers: HEADERS.map(|name| Some(headers.get(name)?.to_str().unwrap().to_owned())),
            body: serde_json::from_slice(body).unwrap_or_default(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Recorder(Arc<Mutex<Vec<Request>>>);

impl Recorder {
    pub(super) fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Listens at the URL that it returns, and records requests as if they had gone to `home`.
    pub(super) async fn serve_as(&self, home: &str) -> (String, JoinHandle<()>) {
        let (recorder, home) = (self.clone(), Url::parse(home).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let path = home.path().trim_end_matches('/');
        let url = format!("http://{}{path}", listener.local_addr().unwrap());
        let record = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request =
                Request::new(&method, &home.join(&uri.to_string()).unwrap(), &headers, &body);
            // Airtable's SDKs show how they page only if there is a second page. It is the last.
            let is_second = format!("{request:?}").contains(NEXT_PAGE);
            recorder.0.lock().unwrap().push(request);
            let page = json!({"bases": [], "comments": [], "records": [], "offset": NEXT_PAGE});
            (if is_second { StatusCode::BAD_REQUEST } else { StatusCode::OK }, axum::Json(page))
        };
        let app = axum::Router::new().fallback(record);
        (url, tokio::spawn(async { axum::serve(listener, app).await.unwrap() }))
    }
}

#[async_trait]
impl HttpTransport for Recorder {
    async fn send(&self, request: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        let (head, body) = request.into_parts();
        let url = head.uri.to_string().parse().unwrap();
        self.0.lock().unwrap().push(Request::new(&head.method, &url, &head.headers, &body));
        Ok(http::Response::new(stream::empty().boxed()))
    }
}
