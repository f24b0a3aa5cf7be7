//! What a waiting call would do, in words for the person who decides.

use serde_json::Value;

use crate::{Caller, StepRecord, nearest};

const MAX_STEPS: usize = 10;
const MAX_ARGUMENTS: usize = 20;
const MAX_ITEMS: usize = 100;
/// The longest mail address fits, with some JSON round it.
const MAX_CHARS: usize = 350;

/// A heading, then a line for each step and each argument. Whatever is left out is marked.
pub(super) fn summary(
    caller: &Caller,
    connection: &str,
    account: Option<&str>,
    steps: &[StepRecord],
) -> String {
    let (agent, user, connection) = (plain(&caller.agent), plain(&caller.user), plain(connection));
    let account = account.map(|label| format!(" as {}", plain(label))).unwrap_or_default();
    let mut lines = vec![format!("Agent {agent} wants to use {connection}{account}, for {user}:")];
    for StepRecord { operation, risk, class, arguments } in steps.iter().take(MAX_STEPS) {
        let class = class.map(|class| format!(", {class}")).unwrap_or_default();
        lines.push(format!("{} ({risk}{class})", plain(operation)));
        let mut fields = Vec::new();
        flatten("", arguments, &mut fields);
        for (name, value) in fields.iter().take(MAX_ARGUMENTS) {
            let text = value.to_string();
            match value.as_array().filter(|_| text.chars().count() > MAX_CHARS) {
                // Such as recipients, of which the last matters as much as the first.
                Some(items) => {
                    lines.push(format!("  {name}:"));
                    let shown = items.iter().take(MAX_ITEMS);
                    lines.extend(shown.map(|item| format!("    - {}", plain(&item.to_string()))));
                    lines.extend(more(items.len(), MAX_ITEMS, "    ", "items"));
                }
                None => lines.push(format!("  {name}: {}", plain(&text))),
            }
        }
        lines.extend(more(fields.len(), MAX_ARGUMENTS, "  ", "arguments"));
    }
    lines.extend(more(steps.len(), MAX_STEPS, "", "steps"));
    lines.join("\n")
}

fn more(count: usize, shown: usize, indent: &str, what: &str) -> Option<String> {
    (count > shown).then(|| format!("{indent}… and {} more {what}", count - shown))
}

/// Gives nested fields a line each, so that a long one cannot push its neighbours out of sight.
fn flatten<'a>(path: &str, value: &'a Value, fields: &mut Vec<(String, &'a Value)>) {
    let Some(object) = value.as_object().filter(|it| path.is_empty() || !it.is_empty()) else {
        return fields.push((path.to_owned(), value));
    };
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|(name, _)| *name);
    let dot = if path.is_empty() { "" } else { "." };
    for (name, member) in members {
        flatten(&nearest::short(&format!("{path}{dot}{}", plain(name))), member, fields);
    }
}

/// Outside text on one short line, with control and invisible characters spelt out.
fn plain(text: &str) -> String {
    let spelt = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let shown = text.chars().take(MAX_CHARS).map(spelt);
    shown.chain(more(text.chars().count(), MAX_CHARS, "", "characters")).collect()
}
