//! Where a change has secrets. A person cannot judge a masked value, so they enter each new one themselves.

use serde_json::{Value, json};

use super::ASK;
use super::compare::{exposed, places_of};
use crate::auth::Secret;
use crate::hub::Configured;
use crate::{Access, Connection, Error, Result, nearest};

/// Each list holds JSON pointers into the connection.
pub(super) struct Secrets {
    /// What must not be shown.
    masked: Vec<String>,
    /// What the patch spells out, even if that is what is stored, or it could be guessed.
    given: Vec<String>,
    /// Whether the method takes a key, and no account will have one.
    lacks_key: bool,
    is_asking: bool,
}

impl Secrets {
    /// `next` is `after` as the hub would run it, if that can be known yet.
    pub(super) fn find(
        previous: Option<&Configured>,
        after: &Connection,
        next: Option<&Configured>,
        patch: &Value,
    ) -> Self {
        let is_spelt = |place: &str| {
            // An empty key only names the method.
            let may_be_empty = after.auth.is_static() && place.starts_with("/auth/");
            let value =
                patch.pointer(place).filter(|it| !(it.is_null() || (may_be_empty && *it == "")));
            value.is_some_and(|it| it != Secret::REDACTED && it != ASK)
        };
        let masked_in = |it: &Configured| places_of(Secret::REDACTED, &json!(it.connection));
        let mut masked = places_of(Secret::REDACTED, &json!({ "auth": after.auth }));
        masked.extend(next.into_iter().flat_map(masked_in));
        let stored = previous.into_iter().flat_map(masked_in);
        masked.extend(stored.filter(|place| next.is_none() || !is_spelt(place)));
        let keeps_account = previous.zip(next).is_some_and(|(old, new)| old.binding == new.binding);
        Self {
            given: masked.iter().filter(|place| is_spelt(place)).cloned().collect(),
            masked,
            lacks_key: after.auth.is_static()
                && !after.auth.has_secret()
                && !keeps_account
                && !after.access.is_some_and(Access::is_per_user),
            is_asking: !places_of(ASK, patch).is_empty(),
        }
    }

    pub(super) fn are_given(&self) -> bool {
        !self.given.is_empty()
    }

    pub(super) fn are_missing(&self) -> bool {
        self.lacks_key || self.is_asking
    }

    /// Takes every secret out of `patch`. Gives the places to ask for, and `after` as a person may see it.
    pub(super) fn leave_to_person(
        &self,
        after: &Connection,
        patch: &mut Value,
    ) -> Result<(Vec<String>, Value)> {
        // An account's credential is replaced as a whole.
        let needs_key = self.lacks_key || after.auth.has_secret();
        if let Some(patch) = patch.as_object_mut().filter(|_| needs_key) {
            let mut auth = json!(after.auth);
            put(ASK, &places_of(Secret::REDACTED, &auth), &mut auth);
            patch.insert("auth".into(), auth);
        }
        put(ASK, &self.given, patch);
        let asked = places_of(ASK, patch);
        let settings = format!("/{}/", after.kind().unwrap_or_default());
        let is_open =
            |place: &&String| !place.starts_with("/auth/") && !place.starts_with(&settings);
        if let Some(place) = asked.iter().find(is_open) {
            return Err(not_secret(place));
        }
        let mut shown = exposed(after);
        put(Secret::REDACTED, &self.masked, &mut shown);
        put(ASK, &asked, &mut shown);
        Ok((asked, shown))
    }
}

fn put(text: &str, places: &[String], document: &mut Value) {
    for place in places {
        if let Some(value) = document.pointer_mut(place) {
            *value = text.into();
        }
    }
}

pub(super) fn not_secret(place: &str) -> Error {
    let place = nearest::short(place);
    Error::config(format!("{place}: this is not kept secret, so the patch has to spell it out"))
}
