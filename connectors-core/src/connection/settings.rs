//! Reading settings, with errors that a person can act on.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result, nearest};

/// Reads settings. An error gives the place and, for an unknown key, the nearest valid one.
///
/// It never repeats a value, which may be a secret in the wrong place.
pub fn parse_settings<T: DeserializeOwned>(settings: &Value) -> Result<T> {
    serde_path_to_error::deserialize(settings).map_err(|error| {
        let reason = reword(&error.inner().to_string());
        Error::config(match error.path().iter().next() {
            Some(_) => format!("{}: {reason}", error.path()),
            None => reason,
        })
    })
}

fn reword(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let names = || expected.split('`').skip(1).step_by(2);
    let unknown = |what| found.strip_prefix(what).map(|name: &str| name.trim_matches('`'));
    if let Some(key) = unknown("unknown field ") {
        return unknown_key(key, names().collect());
    }
    if let Some(name) = unknown("unknown variant ") {
        return format!("expected {expected}{}", nearest::hint(name, names()));
    }
    match found.strip_prefix("invalid type: ").or_else(|| found.strip_prefix("invalid value: ")) {
        Some(found) => {
            let sort = found.split(['"', '`']).next().unwrap_or_default().trim();
            format!("expected {expected}, found {sort}")
        }
        None => message.to_owned(),
    }
}

pub(super) fn unknown_key(key: &str, valid: Vec<&str>) -> String {
    let hint = nearest::hint(key, valid.iter().copied());
    let help = if hint.is_empty() { format!("; the keys are {}", valid.join(", ")) } else { hint };
    format!("unknown key `{}`{help}", nearest::short(key))
}
