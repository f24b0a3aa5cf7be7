//! Hashes that name content.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use crate::{Error, ErrorKind, Result};

/// A SHA-256 hash, shown and stored as hex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes JSON. Key order changes nothing, and every digit of a number counts.
    pub fn of(value: &Value) -> Self {
        let mut hasher = Sha256::new();
        feed(&mut hasher, value);
        Self(hasher.finalize().into())
    }

    /// Hashes bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

// The canonical-JSON crates pass integers through f64, so two large ids would hash alike.
fn feed(hasher: &mut Sha256, value: &Value) {
    fn head(hasher: &mut Sha256, tag: u8, length: usize) {
        hasher.update([tag]);
        hasher.update((length as u64).to_le_bytes());
    }
    fn text(hasher: &mut Sha256, tag: u8, text: &str) {
        head(hasher, tag, text.len());
        hasher.update(text);
    }
    match value {
        Value::Null => head(hasher, b'0', 0),
        Value::Bool(flag) => head(hasher, b'b', usize::from(*flag)),
        Value::Number(number) => text(hasher, b'n', &number.to_string()),
        Value::String(string) => text(hasher, b's', string),
        Value::Array(items) => {
            head(hasher, b'a', items.len());
            items.iter().for_each(|item| feed(hasher, item));
        }
        Value::Object(map) => {
            head(hasher, b'o', map.len());
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            for (key, value) in entries {
                text(hasher, b'k', key);
                feed(hasher, value);
            }
        }
    }
}

/// 128 bits that nobody can guess, as hex.
pub(crate) fn random_id() -> Result<String> {
    Ok(hex::encode(random::<16>()?))
}

/// Bytes from the operating system's generator.
pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::new(ErrorKind::Unavailable, format!("the system gives no random numbers: {error}"))
    })?;
    Ok(bytes)
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        hex::deserialize(deserializer).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn digest(text: &str) -> Digest {
        Digest::of(&serde_json::from_str(text).unwrap())
    }

    #[test]
    fn key_order_changes_nothing() {
        assert_eq!(digest(r#"{"a":1,"b":{"c":2,"d":3}}"#), digest(r#"{"b":{"d":3,"c":2},"a":1}"#));
    }

    #[test]
    fn different_values_differ() {
        let texts = [
            "9007199254740992",
            "9007199254740993",
            r#""9007199254740993""#,
            r#"["a","b"]"#,
            r#"["ab"]"#,
            r#"[["a"],"b"]"#,
            r#"{"a":"b"}"#,
            "null",
            "false",
            "[]",
            "{}",
        ];
        let digests: std::collections::HashSet<_> = texts.into_iter().map(digest).collect();
        assert_eq!(digests.len(), texts.len());
    }

    #[test]
    fn survives_storage() {
        let digest = digest("1");
        assert_eq!(serde_json::from_value::<Digest>(json!(digest)).unwrap(), digest);
    }
}
