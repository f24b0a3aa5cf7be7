//! From the global options and the environment to a hub.

use std::path::PathBuf;
use std::sync::Arc;

use connectors::auth::OAuthClient;
use connectors::catalog::Composio;
use connectors::{ConnectorFactory, Hub};
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use crate::args::Options;
use crate::state::State;
use crate::status::Failure;
use crate::{import, login, terminal};

const DEFAULT_FILES: [&str; 4] =
    ["connectors.yaml", "connectors.yml", "connectors.json", "connectors.toml"];

pub(crate) fn logging() {
    let asked = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into());
    // Our dependencies log whole messages and URLs, before any credential is scrubbed from them.
    let ours = filter_fn(|event| event.target().starts_with("connectors"));
    let log = fmt::layer().with_writer(|| terminal::Log).with_span_events(FmtSpan::CLOSE);
    tracing_subscriber::registry().with(log).with(asked.from_env_lossy()).with(ours).init();
}

/// Every kind, with the Composio project that the environment names.
pub(crate) fn factories() -> Vec<Arc<dyn ConnectorFactory>> {
    [Composio::from_env().factories(), connectors::factories()].concat()
}

pub(crate) async fn hub(options: &Options) -> Result<Hub, Failure> {
    let path = options.config.clone().map_or_else(default_file, Ok)?;
    let config = import::config(&path).map_err(Failure::usage)?;
    let client = OAuthClient::new(login::callback_url(login::DEFAULT_PORT));
    let state = State::open(options.store.as_deref()).await?;
    let hub = state.apply(Hub::builder()).config(config).oauth(client).build();
    hub.map_err(|error| Failure::usage(format!("{}: {error}", path.display())))
}

fn default_file() -> Result<PathBuf, Failure> {
    let found: Vec<_> =
        DEFAULT_FILES.into_iter().filter(|name| PathBuf::from(name).exists()).collect();
    let trouble = match found.as_slice() {
        [one] => return Ok(one.into()),
        [] => format!("none of {}", DEFAULT_FILES.join(", ")),
        several => several.join(" and "),
    };
    Err(Failure::usage(format!("this folder has {trouble}; name a config file with --config")))
}
