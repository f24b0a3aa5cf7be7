//! How two states of a connection differ.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::auth::Secret;
use crate::policy::changed_keys;
use crate::{Connection, Limits};

/// One value that a change sets or removes. A program wrote it, so show it as plain text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// A JSON pointer into the connection, such as `/policy/deny`.
    pub place: String,
    /// What is there now, with secrets masked.
    pub before: Option<Value>,
    /// What would be there.
    pub after: Option<Value>,
}

/// The places in which `after` is not provably as strict. A field with no proof here is one.
pub(super) fn loosened(before: &Connection, after: &Connection) -> Vec<String> {
    let is_as_strict = |key: &str| match key {
        "label" | "policy" => true,
        "enabled" => !after.enabled,
        "source_instructions" => !after.source_instructions,
        "changes_configuration" => after.changes_configuration,
        "tiers" => after.tiers.as_ref().is_some_and(|left| {
            before.tiers.as_ref().is_none_or(|all| left.iter().all(|tier| all.contains(tier)))
        }),
        "events" => {
            let (mut left, kept) = (before.events.clone(), &after.events.handlers);
            left.handlers.retain(|name, _| kept.contains_key(name));
            left == after.events
        }
        "limits" => only_falls(&before.limits, &after.limits),
        _ => false,
    };
    let (old, new) = (exposed(before), exposed(after));
    let own = changed_keys(&old, &new).filter(|key| !is_as_strict(key)).map(|key| child("", &key));
    let policy = before.policy.loosened_by(&after.policy);
    own.chain(policy.iter().map(|key| child("/policy", key))).collect()
}

fn only_falls(before: &Limits, after: &Limits) -> bool {
    let (old, new) = (json!(before), json!(after));
    let falls = |key: String| {
        let number = |limits: &Value| limits.get(&key).and_then(Value::as_u64);
        // A server that may ask no questions can do unconfirmed what it would have asked about.
        let is_ceiling =
            key != "max_questions" && (key.starts_with("max_") || key.ends_with("timeout_ms"));
        key == "startup_timeout_ms"
            || (is_ceiling && number(&old).zip(number(&new)).is_some_and(|(old, new)| new < old))
    };
    after.startup_timeout() <= before.startup_timeout() && changed_keys(&old, &new).all(falls)
}

pub(super) fn differences(place: &str, before: &Value, after: &Value) -> Vec<Difference> {
    let of = |key: String| match (child(place, &key), before.get(&key), after.get(&key)) {
        (place, Some(old), Some(new)) if old.is_object() && new.is_object() => {
            differences(&place, old, new)
        }
        (place, old, new) => vec![Difference { place, before: old.cloned(), after: new.cloned() }],
    };
    changed_keys(before, after).flat_map(of).collect()
}

/// The pointers to each string that is `text`, in order.
pub(super) fn places_of(text: &str, value: &Value) -> Vec<String> {
    let (mut found, mut left) = (Vec::new(), vec![(String::new(), value)]);
    while let Some((place, value)) = left.pop() {
        match value {
            Value::Object(map) => left.extend(map.iter().map(|(key, it)| (child(&place, key), it))),
            Value::Array(items) => {
                left.extend(items.iter().enumerate().map(|(at, it)| (format!("{place}/{at}"), it)));
            }
            _ => found.extend((value == text).then_some(place)),
        }
    }
    found.sort();
    found
}

pub(super) fn exposed(connection: &Connection) -> Value {
    Secret::exposing(|| json!(connection))
}

fn child(place: &str, key: &str) -> String {
    format!("{place}/{}", key.replace('~', "~0").replace('/', "~1"))
}
