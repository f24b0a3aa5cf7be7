//! The hits of a search, each in its share of the budget.

use std::collections::HashMap;
use std::sync::Arc;

use connectors_core::search::Found;
use connectors_core::{Operation, Result, View};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::signature::{ARGUMENTS, REPLY, Signature, heading};
use super::text::{self, weight};
use crate::api::Api;

const FOOTER: &str = "Search for an operation's id, or for `type NAME`, to see it in full.";
const MAX_SHARE: usize = 2800;
/// Shares are multiples of this, so that searches with different limits find each other's hits.
const SHARE_STEP: usize = 50;
const SUMMARY_BYTES: usize = 160;
/// The arguments leave this much for the reply, which takes no more than twice as much.
const REPLY_BYTES: usize = 200;
/// Enough for all of a large spec, and a few megabytes at most.
const MAX_KEPT: usize = 2048;

/// Hits by position and share.
pub(super) type Kept = Mutex<HashMap<(usize, usize), Arc<Hit>>>;

pub(super) struct Hit {
    text: String,
    fields: Map<String, Value>,
    /// The bytes of both as JSON.
    weight: usize,
}

/// Describes `operations`. Their text and structured form share `budget`.
pub(crate) fn hits(
    api: &Api,
    view: &View,
    operations: &[&Operation],
    budget: usize,
) -> Result<Found> {
    let share = budget.saturating_sub(FOOTER.len()) / operations.len().max(1);
    let share = share.min(MAX_SHARE) / SHARE_STEP * SHARE_STEP;
    let (mut text, mut hits, mut spent) = (String::new(), Vec::new(), 0);
    for hit in operations.iter().filter_map(|operation| kept(api, view, operation, share)) {
        // An id or a path cannot be cut, so very long ones cost the last hits their place.
        spent += hit.weight;
        if spent > budget + budget / 10 && !hits.is_empty() {
            break;
        }
        text.push_str(&hit.text);
        hits.push(hit.fields.clone());
    }
    Ok(Found::new(text + FOOTER, hits))
}

fn kept(api: &Api, view: &View, operation: &Operation, share: usize) -> Option<Arc<Hit>> {
    let position = api.spec.find(operation.id())?;
    if let Some(hit) = api.rendered.hits.lock().get(&(position, share)) {
        return Some(Arc::clone(hit));
    }
    let (heading, fields) = heading(view, operation, api.spec.entries().get(position)?);
    let fields_weight = Value::from(fields.clone()).to_string().len() + 1;
    let text = match Signature::new(api, view, operation, position) {
        Ok(signature) => describe(&signature, heading, share.saturating_sub(fields_weight)),
        Err(error) => format!("{heading}\n{}\n\n", text::line(&error.to_string(), SUMMARY_BYTES)),
    };
    let hit = Arc::new(Hit { weight: weight(&text) + fields_weight, text, fields });
    let mut kept = api.rendered.hits.lock();
    if kept.len() >= MAX_KEPT {
        kept.clear();
    }
    kept.insert((position, share), Arc::clone(&hit));
    Some(hit)
}

fn describe(signature: &Signature<'_>, mut text: String, share: usize) -> String {
    let Signature { about, reply, definition, .. } = signature;
    if about.deprecated {
        text.push_str(" deprecated");
    }
    // The description starts with the summary, unless a hook has replaced it.
    let is_kept =
        |summary: &&str| definition.description.as_ref().is_some_and(|it| it.starts_with(summary));
    let summary = about.summary.as_deref().filter(is_kept);
    let summary = summary
        .map_or_else(|| signature.description(SUMMARY_BYTES), |it| text::line(it, SUMMARY_BYTES));
    if !summary.is_empty() {
        text = format!("{text}\n{summary}");
    }
    let room = share.saturating_sub(weight(&text) + weight("\nargs: \nreply: \n\n"));
    let for_reply = if reply.is_some() { REPLY_BYTES.min(room / 4) } else { 0 };
    let arguments = signature.arguments(&ARGUMENTS, room - for_reply).text;
    let room = room.saturating_sub(weight(&arguments)).min(2 * REPLY_BYTES);
    match signature.reply(&REPLY, room) {
        Some(reply) => format!("{text}\nargs: {arguments}\nreply: {}\n\n", reply.text),
        None => format!("{text}\nargs: {arguments}\n\n"),
    }
}
