//! What a form sends.

use connectors::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A form that the [guard](crate::guard) has passed.
pub(crate) type Form = axum::Extension<Fields>;

/// Names and values, in order. A name repeats where several boxes share it.
#[derive(Clone)]
pub(crate) struct Fields(Vec<(String, String)>);

impl Fields {
    pub(crate) fn parse(body: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(body).into_owned().collect())
    }

    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it is missing.
    pub(crate) fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// `None` if it was left blank.
    pub(crate) fn filled(&self, name: &str) -> Option<&str> {
        Some(self.get(name).trim()).filter(|value| !value.is_empty())
    }

    /// A variant of an enum, by its name in JSON.
    pub(crate) fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_value(self.get(name).into()).map_err(|cause| invalid(name, &cause))
    }

    pub(crate) fn json(&self, name: &str) -> Result<Value> {
        serde_json::from_str(self.get(name)).map_err(|cause| invalid(name, &cause))
    }
}

fn invalid(name: &str, cause: &serde_json::Error) -> Error {
    Error::new(ErrorKind::InvalidArguments, format!("{name} is not valid: {cause}"))
}
