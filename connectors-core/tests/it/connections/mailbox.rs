//! A loopback service that says whose key it was given, and a kind that speaks to it.

use std::collections::{BTreeSet, HashMap};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use connectors_core::auth::Secret;
use connectors_core::*;
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::fake::standard;

/// The service takes `canary-NAME` as the key of NAME, wherever in a request it stands.
pub(super) const CANARY: &str = "canary-";

#[derive(Default)]
pub(super) struct Log {
    /// Whose key each request had.
    pub(super) requests: Vec<Option<String>>,
    pub(super) revoked: BTreeSet<String>,
    pub(super) is_public: bool,
    pub(super) is_down: bool,
}

pub(super) struct Service {
    pub(super) address: SocketAddr,
    log: Arc<Mutex<Log>>,
}

impl Service {
    pub(super) async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let service = Self { address: listener.local_addr().unwrap(), log: Arc::default() };
        let app = axum::Router::new().fallback(answer).with_state(Arc::clone(&service.log));
        tokio::spawn(axum::serve(listener, app).into_future());
        service
    }

    pub(super) fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock()
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/v1/", self.address)
    }

    pub(super) fn source(&self) -> Mailbox {
        Mailbox { url: self.url().parse().ok(), ..Mailbox::default() }
    }
}

async fn answer(
    State(log): State<Arc<Mutex<Log>>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Result<String, StatusCode> {
    // As an issuer, it gives the key of whoever the code names.
    let form: HashMap<_, _> = url::form_urlencoded::parse(body.as_bytes()).collect();
    match uri.path() {
        "/v1/token" => {
            let token = format!("{CANARY}{}", form["code"]);
            return Ok(json!({"access_token": token, "token_type": "Bearer"}).to_string());
        }
        "/v1/revoke" => {
            log.lock().revoked.insert(form["token"].replace(CANARY, ""));
            return Ok(String::new());
        }
        path if path.contains(".well-known") => return Err(StatusCode::NOT_FOUND),
        _ => {}
    }
    let texts = headers.values().filter_map(|it| it.to_str().ok()).chain(uri.query());
    let owner = texts.filter_map(|text| Some(text.split_once(CANARY)?.1.to_owned())).next();
    let mut log = log.lock();
    log.requests.push(owner.clone());
    match owner {
        _ if log.is_down => Err(StatusCode::BAD_GATEWAY),
        Some(owner) if !log.revoked.contains(&owner) => Ok(owner),
        None if log.is_public => Ok("anybody".into()),
        _ => Err(StatusCode::UNAUTHORIZED),
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mailbox {
    /// Without it, the kind stands for a child process, and answers with its variables.
    #[schemars(with = "Option<String>")]
    pub(super) url: Option<Url>,
    /// Stands for a connection string's password. It is sent to the service.
    pub(super) password: Option<Secret>,
    pub(super) claims: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Kind {
    pub(super) closed: Arc<Mutex<usize>>,
}

impl Source for Mailbox {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(Kind::default())
    }
}

impl ConnectorFactory for Kind {
    fn kind(&self) -> &str {
        "mailbox"
    }

    fn settings_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<Mailbox>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Mailbox { url, password, claims } = parse_settings(settings)?;
        let mut inspection = Inspection::new(Digest::of(&json!(url)));
        (inspection.operator_only, inspection.per_user) = (url.is_none(), url.is_none());
        inspection.secret_fields.extend(password.as_ref().map(|_| "/password".into()));
        inspection.credentials.extend(password);
        inspection.claims = url.clone().filter(|_| claims);
        inspection.origins.extend(url.clone());
        inspection.urls.extend(url);
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(Client(parse_settings(settings)?, self.clone())))
    }
}

#[derive(Debug)]
struct Client(Mailbox, Kind);

impl Client {
    async fn owner(&self, cx: &Context) -> Result<String> {
        let Some(url) = &self.0.url else {
            let credential = cx.account().credential().await?;
            let show =
                |(name, key): (_, &Secret)| format!("{name}={}", key.expose().replace(CANARY, ""));
            return Ok(credential.env().map(show).collect());
        };
        let password = self.0.password.clone().unwrap_or_default();
        let request = http::Request::get(url.as_str()).header("x-password", password.expose());
        let reply = cx.http().send(request.body(Default::default()).unwrap()).await?;
        if !reply.status().is_success() {
            return Err(reply.into_error().await);
        }
        Ok(String::from_utf8_lossy(&reply.bytes().await?).into_owned())
    }
}

#[async_trait]
impl Connector for Client {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        self.owner(cx).await.map(|_| Inventory::new(standard()))
    }

    async fn execute(&self, cx: &Context, _: &Plan) -> Result<Output> {
        self.owner(cx).await.map(Output::text)
    }

    async fn close(&self) {
        *self.1.closed.lock() += 1;
    }
}
