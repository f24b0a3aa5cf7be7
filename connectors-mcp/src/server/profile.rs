//! What a client speaks, and what it can show its user.

use rmcp::model::{ErrorCode, ErrorData};
use serde_json::{Value, json};

use super::rpc::Request;
use crate::Revision;

pub(super) const REVISIONS: [Revision; 5] = [
    Revision::V2024_11_05,
    Revision::V2025_03_26,
    Revision::V2025_06_18,
    Revision::V2025_11_25,
    Revision::V2026_07_28,
];
pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub(super) const INITIALIZE: &str = "initialize";
pub(super) const DISCOVER: &str = "server/discover";

#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub revision: Revision,
    pub takes_forms: bool,
    pub takes_pages: bool,
}

impl Profile {
    /// The specification's guess for a client that has said nothing.
    pub(super) const UNKNOWN: Self = Self::plain(Revision::V2025_03_26);

    pub(super) const fn plain(revision: Revision) -> Self {
        Self { revision, takes_forms: false, takes_pages: false }
    }

    fn new(revision: Revision, capabilities: Option<&Value>) -> Self {
        let modes = capabilities.and_then(|all| all.get("elicitation")?.as_object());
        let takes_pages = modes.is_some_and(|modes| modes.contains_key("url"));
        // A client that names no mode takes forms.
        let takes_forms = modes.is_some_and(|modes| modes.contains_key("form") || !takes_pages);
        Self { revision, takes_forms, takes_pages }
    }

    /// The profile that holds for `request`, when `self` is what was known before it.
    pub(super) fn for_request(self, request: &Request) -> Result<Self, ErrorData> {
        let lacks = |key| ErrorData::invalid_params(format!("`_meta` lacks `{key}`"), None);
        match request.meta(VERSION_KEY).and_then(Value::as_str).map(revision).transpose()? {
            Some(revision) if revision.is_stateless() => {
                let capabilities = request.meta(CAPABILITIES_KEY).filter(|it| it.is_object());
                Ok(Self::new(revision, Some(capabilities.ok_or_else(|| lacks(CAPABILITIES_KEY))?)))
            }
            _ if request.method == INITIALIZE => {
                let asked = request.params.get("protocolVersion").and_then(Value::as_str);
                let agreed = asked.and_then(|it| revision(it).ok()).filter(|it| !it.is_stateless());
                let capabilities = request.params.get("capabilities");
                Ok(Self::new(agreed.unwrap_or(Revision::V2025_11_25), capabilities))
            }
            _ if request.method == DISCOVER || self.revision.is_stateless() => {
                Err(lacks(VERSION_KEY))
            }
            _ => Ok(self),
        }
    }
}

pub(super) fn revision(name: &str) -> Result<Revision, ErrorData> {
    REVISIONS.into_iter().find(|known| known.version().as_str() == name).ok_or_else(|| {
        let data = json!({"requested": name, "supported": REVISIONS});
        let code = ErrorCode::UNSUPPORTED_PROTOCOL_VERSION;
        ErrorData::new(code, "unsupported protocol version", Some(data))
    })
}
