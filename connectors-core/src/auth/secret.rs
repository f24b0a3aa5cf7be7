//! Text that must not be shown.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use secrecy::{ExposeSecret as _, SecretString};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

thread_local! {
    static EXPOSING: Cell<bool> = const { Cell::new(false) };
}

/// Text that prints and serializes as `[redacted]`, and is wiped when its last clone is dropped.
///
/// ```
/// use connectors_core::auth::Secret;
///
/// let token = Secret::new("s3cr3t");
/// assert_eq!(format!("{token:?}"), "[redacted]");
/// assert_eq!(serde_json::json!(token), "[redacted]");
/// assert_eq!(Secret::exposing(|| serde_json::json!(token)), "s3cr3t");
/// ```
#[derive(Clone, Default)]
pub struct Secret(Arc<SecretString>);

impl Secret {
    /// What is shown in place of a secret.
    pub const REDACTED: &str = "[redacted]";

    /// Wraps `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self(Arc::new(text.into().into()))
    }

    /// The text itself.
    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// Runs `serialize` with secrets written out in full, on this thread only.
    pub fn exposing<T>(serialize: impl FnOnce() -> T) -> T {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                EXPOSING.set(self.0);
            }
        }
        let _restore = Restore(EXPOSING.replace(true));
        serialize()
    }

    pub(crate) fn is_exposing() -> bool {
        EXPOSING.get()
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// Not constant-time, so not for checking a token that someone presents.
impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::REDACTED)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(if Self::is_exposing() { self.expose() } else { Self::REDACTED })
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // By way of `Value`, since serde's own type errors quote what they were given.
        match Value::deserialize(deserializer)? {
            Value::String(text) if text == Self::REDACTED => Err(D::Error::custom(
                "`[redacted]` stands for a secret that was left out of an export: put the real value back",
            )),
            Value::String(text) => Ok(text.into()),
            // A float has already lost digits, so only whole numbers are taken.
            Value::Number(number) if !number.is_f64() => Ok(number.to_string().into()),
            _ => Err(D::Error::custom("a secret must be text: put it in quotes")),
        }
    }
}

impl JsonSchema for Secret {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Secret".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"], "writeOnly": true })
    }
}
