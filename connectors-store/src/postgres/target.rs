//! From a connection string to the driver's settings.

use std::time::Duration;

use connectors_core::net::postgres::Target;
use connectors_core::{Error, ErrorKind, Result};
use tokio_postgres::Config;

/// How soon a peer that vanished without a word is noticed. The driver's default is two hours.
const SILENCE: Duration = Duration::from_secs(20);

pub(super) fn config(target: &Target) -> Result<Config> {
    const REFUSAL: &str = "the connection string is not valid";
    if target.schema.as_ref().is_some_and(|schema| schema != "public") {
        let remedy = "in place of `schema`, write options=-csearch_path%3DNAME";
        return Err(Error::config(format!("{REFUSAL}: {remedy}")));
    }
    let keywords = format!("keepalives_idle={} {}", SILENCE.as_secs(), target.keywords.expose());
    let mut config: Config =
        keywords.parse().map_err(|error| Error::caused_by(ErrorKind::Config, REFUSAL, &error))?;
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(SILENCE);
    }
    Ok(config)
}
