//! The data that ships in this crate. It is read once, on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use connectors_core::{ConnectorFactory, Error, Result, nearest};
use connectors_mcp::McpFactory;
use connectors_openapi::{OpenApiFactory, RestFactory};
use serde_json::{Map, Value};

use crate::catalog::Contents;
use crate::entry::parse_yaml;
use crate::{Entry, adapters};

const PRESETS: [&str; 5] = [
    include_str!("../presets/servers.yaml"),
    include_str!("../presets/apis.yaml"),
    include_str!("../presets/commands.yaml"),
    include_str!("../presets/custom.yaml"),
    include_str!("../presets/managed.yaml"),
];

#[expect(clippy::expect_used, reason = "no input reaches it, and every test reads this data")]
pub(crate) static CONTENTS: LazyLock<Contents> =
    LazyLock::new(|| contents().expect("the built-in presets are valid"));

fn contents() -> Result<Contents> {
    let kinds: Vec<Arc<dyn ConnectorFactory>> = vec![
        Arc::new(McpFactory::default()),
        Arc::new(OpenApiFactory::default()),
        Arc::new(RestFactory::default()),
    ];
    let mut entries = adapters::all()?;
    for text in PRESETS {
        entries.extend(Entry::parse_all(text)?);
    }
    Ok(Contents::new(entries.into_iter().map(Arc::new), kinds))
}

/// The OAuth settings that the entries of one vendor share.
pub(crate) fn provider(name: &str) -> Result<Map<String, Value>> {
    static PROVIDERS: LazyLock<Result<BTreeMap<String, Map<String, Value>>>> =
        LazyLock::new(|| parse_yaml(include_str!("../presets/providers.yaml")));
    let providers = PROVIDERS.as_ref().map_err(Clone::clone)?;
    providers.get(name).cloned().ok_or_else(|| {
        let hint = nearest::hint(name, providers.keys().map(String::as_str));
        Error::config(format!("auth.provider: there is no `{}`{hint}", nearest::short(name)))
    })
}
