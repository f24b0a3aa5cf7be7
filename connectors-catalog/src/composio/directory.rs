//! Finding a toolkit, before anything is connected.

use connectors_core::net::Http;
use connectors_core::{Error, ErrorKind, Inventory, Limits, Result};
use http::Method;
use serde::{Deserialize, Serialize};

use super::Composio;
use super::api::Page;
use super::factory::META_TOOLKIT;

const PAGE_SIZE: &str = "50";
/// Composio refuses a shorter search.
const MIN_SEARCH_CHARS: usize = 3;

/// Composio's list of toolkits. Get it from [`Composio::toolkits`].
#[derive(Debug, Clone)]
pub struct Toolkits {
    pub(super) project: Composio,
    pub(super) http: Http,
}

/// Some of the toolkits that a search found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ToolkitPage {
    /// The most used first.
    pub toolkits: Vec<ToolkitInfo>,
    /// Gives the next page, if there is one.
    pub next_cursor: Option<String>,
}

/// What Composio says of a toolkit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolkitInfo {
    /// What [`Composio::toolkit`] takes.
    pub slug: String,
    /// Its name for people.
    pub name: String,
    /// What it is.
    pub description: String,
    /// How many tools it has.
    pub tool_count: u64,
    /// The ways to connect it, such as `OAUTH2` and `API_KEY`.
    pub auth_schemes: Vec<String>,
    /// Whether people can sign in with Composio's own OAuth client.
    pub has_managed_sign_in: bool,
    /// Whether it runs without an account, under `auth: none`.
    pub needs_no_account: bool,
}

#[derive(Deserialize)]
struct Item {
    slug: String,
    name: String,
    auth_schemes: Option<Vec<String>>,
    composio_managed_auth_schemes: Option<Vec<String>>,
    no_auth: Option<bool>,
    meta: Meta,
}

#[derive(Deserialize)]
struct Meta {
    description: Option<String>,
    tools_count: Option<u64>,
}

impl Toolkits {
    /// The toolkits that match `text`, which is empty for all, or has at least three characters.
    pub async fn search(&self, text: &str, cursor: Option<&str>) -> Result<ToolkitPage> {
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        if text.is_some_and(|text| text.chars().count() < MIN_SEARCH_CHARS) {
            let message = format!("search for at least {MIN_SEARCH_CHARS} characters, or for none");
            return Err(Error::new(ErrorKind::InvalidArguments, message));
        }
        let call = (self.project.call(Method::GET, &["toolkits"])?.query("search", text))
            .query("sort_by", "usage")
            .query("limit", PAGE_SIZE)
            .query("cursor", cursor);
        let page: Page<Item> =
            Limits::default().wait_for("Composio", call.send(&self.http)).await?;
        let next_cursor = page.next(cursor);
        let items = page.items.into_iter().filter(|it| it.slug != META_TOOLKIT);
        Ok(ToolkitPage { toolkits: items.map(Item::into_info).collect(), next_cursor })
    }

    /// The tools that a connection to this toolkit would have, each with its risk and definition.
    pub async fn preview(&self, slug: &str) -> Result<Inventory> {
        let toolkit = self.project.checked(slug.to_owned())?;
        Limits::default().wait_for("Composio", toolkit.list(&self.http)).await
    }
}

impl Item {
    fn into_info(self) -> ToolkitInfo {
        ToolkitInfo {
            slug: self.slug,
            name: self.name,
            description: self.meta.description.unwrap_or_default(),
            tool_count: self.meta.tools_count.unwrap_or_default(),
            auth_schemes: self.auth_schemes.unwrap_or_default(),
            has_managed_sign_in: self
                .composio_managed_auth_schemes
                .is_some_and(|it| !it.is_empty()),
            needs_no_account: self.no_auth.unwrap_or_default(),
        }
    }
}
