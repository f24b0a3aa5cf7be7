//! Merge patches over a connection whose secrets its editor cannot read.

use serde_json::{Value, json};

use crate::auth::Secret;
use crate::hub::Configured;
use crate::policy::is_deeper_than;
use crate::{Connection, Error, Limits, Result, parse_settings};

pub(super) fn patched(connection: &Connection, patch: &Value) -> Result<Connection> {
    let depth = Limits::default().max_depth;
    if !patch.is_object() || is_deeper_than(patch, depth) {
        let message = format!("a patch is a JSON object, at most {depth} levels deep");
        return Err(Error::config(message));
    }
    let (mut merged, mut patch) = (Secret::exposing(|| json!(connection)), patch.clone());
    unmask(&mut patch, &merged)?;
    // Merged key by key, two methods would make one value that is neither.
    let method = |of: &Value| of.get("auth")?.as_object()?.keys().next().cloned();
    if method(&patch).is_some_and(|new| Some(new) != method(&merged)) {
        json_patch::merge(&mut merged, &json!({ "auth": null }));
    }
    json_patch::merge(&mut merged, &patch);
    parse_settings(&merged)
}

/// What a form sends back masked stands for what is stored in the same place.
fn unmask(patch: &mut Value, stored: &Value) -> Result<()> {
    let or_null = |found: Option<_>| found.unwrap_or(&Value::Null);
    match patch {
        Value::Object(map) => {
            map.iter_mut().try_for_each(|(key, item)| unmask(item, or_null(stored.get(key))))
        }
        Value::Array(items) => (items.iter_mut().enumerate())
            .try_for_each(|(at, item)| unmask(item, or_null(stored.get(at)))),
        _ if *patch != Secret::REDACTED => Ok(()),
        _ if stored.is_null() => {
            Err(Error::config("a masked value stands where nothing is stored; give the real one"))
        }
        _ => {
            patch.clone_from(stored);
            Ok(())
        }
    }
}

/// Refuses a move that would take a stored secret along, since the editor could then read it at
/// an origin of their own.
pub(super) fn check_secrets_stay(
    previous: &Configured,
    next: &Configured,
    patch: &Value,
) -> Result<()> {
    let destinations = |it: &Configured| {
        let urls =
            it.inspection.urls.iter().map(|url| (url.host_str(), url.port_or_known_default()));
        json!([it.inspection.origins, urls.collect::<Vec<_>>()])
    };
    let has_moved = destinations(previous) != destinations(next);
    let (before, after) = (&previous.auth, &next.auth);
    let secret = patch.pointer("/auth/oauth/client_secret").filter(|it| *it != Secret::REDACTED);
    // The source names the issuer, so any other source may name another.
    if secret.is_none()
        && before.would_move_secret(after, has_moved || previous.source != next.source)
    {
        return Err(left_behind("auth.oauth.client_secret"));
    }
    if !has_moved {
        return Ok(());
    }
    let kind = next.factory.kind();
    let is_carried = |pointer: &&String| {
        let given = patch.get(kind).and_then(|settings| settings.pointer(pointer));
        next.settings.pointer(pointer).is_some_and(|value| Some(value) != given)
    };
    match previous.inspection.secret_fields.iter().find(is_carried) {
        Some(pointer) => Err(left_behind(&format!("{kind}{}", pointer.replace('/', ".")))),
        None => Ok(()),
    }
}

fn left_behind(place: &str) -> Error {
    Error::config(format!(
        "{place}: a stored secret does not follow a connection that moves; give it again, or remove it"
    ))
}
