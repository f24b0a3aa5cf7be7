//! The official MCP Registry, or another with its API.

mod input;
mod server;

use connectors_core::net::Http;
use connectors_core::{Error, ErrorKind, Hub, Limits, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

pub use input::Setting;
pub use server::{Installation, RegistryServer};

const OFFICIAL: &str = "https://registry.modelcontextprotocol.io";
const STATUS: &str = "/_meta/io.modelcontextprotocol.registry~1official/status";

/// Looks servers up, through the hub's guard. Anybody may publish one, so nothing here is vouched for.
#[derive(Debug, Clone)]
pub struct Registry {
    http: Http,
    url: String,
}

/// Some of the servers that a search found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RegistryPage {
    /// The newest version of each. Withdrawn and malformed entries are not among them.
    pub servers: Vec<RegistryServer>,
    /// Gives the next page, if there is one.
    pub next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    servers: Option<Vec<Value>>,
    #[serde(default)]
    metadata: Value,
}

impl Registry {
    /// The official registry.
    pub fn official(hub: &Hub) -> Self {
        Self::at(hub, OFFICIAL)
    }

    /// The registry at this base URL.
    pub fn at(hub: &Hub, url: impl Into<String>) -> Self {
        Self { http: hub.http(), url: url.into() }
    }

    /// The servers whose name contains `text`.
    pub async fn search(&self, text: &str, cursor: Option<&str>) -> Result<RegistryPage> {
        let mut url = self.url(&[])?;
        let pairs = [("search", text.trim()), ("version", "latest")].into_iter();
        url.query_pairs_mut().extend_pairs(pairs.chain(cursor.map(|it| ("cursor", it))));
        let Listing { servers, metadata } = self.get(&url).await?;
        let next = metadata.get("nextCursor").and_then(Value::as_str);
        Ok(RegistryPage {
            servers: servers.iter().flatten().filter_map(|it| listed(it).ok()).collect(),
            next_cursor: next
                .filter(|next| !next.is_empty() && Some(*next) != cursor)
                .map(str::to_owned),
        })
    }

    /// The newest version of the server with this name, such as `io.github.acme/notes`.
    pub async fn server(&self, name: &str) -> Result<RegistryServer> {
        if !name.contains('/') {
            return Err(Error::new(
                ErrorKind::NotFound,
                "a server's name has the form NAMESPACE/NAME",
            ));
        }
        listed(&self.get(&self.url(&[name, "versions", "latest"])?).await?)
    }

    fn url(&self, segments: &[&str]) -> Result<Url> {
        let invalid = || Error::config("the registry's URL must start with https://");
        let mut url = Url::parse(&self.url).map_err(|_| invalid())?;
        url.path_segments_mut()
            .map_err(|()| invalid())?
            .pop_if_empty()
            .extend(["v0.1", "servers"])
            .extend(segments);
        Ok(url)
    }

    async fn get<T: DeserializeOwned>(&self, url: &Url) -> Result<T> {
        let unreadable =
            |cause| Error::caused_by(ErrorKind::Upstream, "the registry's reply", &cause);
        let fetch = async {
            let response = self.http.download(url).await?;
            match response.status().is_success() {
                true => serde_json::from_slice(&response.bytes().await?).map_err(unreadable),
                false => Err(response.into_error().await),
            }
        };
        Limits::default().wait_for("the registry", fetch).await
    }
}

fn listed(entry: &Value) -> Result<RegistryServer> {
    let status = entry.pointer(STATUS).and_then(Value::as_str);
    if status == Some("deleted") {
        return Err(Error::new(ErrorKind::NotFound, "this server was withdrawn from the registry"));
    }
    let mut server = RegistryServer::from_value(entry)?;
    server.is_deprecated = status == Some("deprecated");
    Ok(server)
}
