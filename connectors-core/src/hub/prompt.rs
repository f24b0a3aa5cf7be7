//! What the prompt says about the connections.

use std::collections::HashSet;
use std::sync::Arc;

use super::Configured;
use super::admission::ACCOUNT_ARGUMENT;
use super::toolset::Offered;
use crate::AccountInfo;
use crate::view::SEPARATOR;

/// A source may be long-winded, and the prompt is paid for on every turn.
const MAX_SOURCE_CHARS: usize = 4000;
/// It names no tool, since the provider's own search may take the place of ours.
const SEARCHED: &str =
    "Most tools of these connections are not listed. Search for the ones you need.";

pub(super) fn section<'a>(
    connections: impl Iterator<Item = &'a Offered>,
    unconnected: &[Arc<Configured>],
    is_searched: bool,
) -> String {
    let (mut paragraphs, mut labels) = (Vec::new(), HashSet::new());
    for Offered { connection: configured, view, accounts, .. } in connections {
        let Configured { slug, connection, inspection, .. } = &**configured;
        let label = one_line(connection.label.as_deref().unwrap_or(slug));
        let numbered =
            |number| if number == 1 { label.clone() } else { format!("{label} ({number})") };
        let label = (1..).map(numbered).find(|label| labels.insert(label.to_lowercase()));
        paragraphs.push(format!("## {}", label.unwrap_or_default()));
        paragraphs.extend(connection.purpose.as_deref().map(one_line));
        paragraphs.push(format!("Its tools start with `{slug}{SEPARATOR}`."));
        let capabilities = inspection.capabilities.iter().map(|it| format!("- {}", one_line(it)));
        paragraphs.push(capabilities.collect::<Vec<_>>().join("\n"));
        paragraphs.extend(connection.instructions.as_deref().map(|text| text.trim().to_owned()));
        paragraphs.extend((!accounts.is_empty()).then(|| choices(accounts)));
        if configured.desk.is_some() && !unconnected.is_empty() {
            paragraphs.push(waiting(unconnected));
        }
        let from_source =
            view.inventory().instructions().filter(|_| connection.source_instructions);
        paragraphs.extend(from_source.map(quoted));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    if !paragraphs.is_empty() {
        let heading = ["# Connections"].into_iter().chain(is_searched.then_some(SEARCHED));
        paragraphs.splice(..0, heading.map(str::to_owned));
    }
    paragraphs.join("\n\n")
}

/// They have no tools, so the model would not know that a set-up link can be issued for them.
fn waiting(connections: &[Arc<Configured>]) -> String {
    connections.iter().fold("These wait for an account:".to_owned(), |all, it| {
        let label = one_line(it.connection.label.as_deref().unwrap_or(&it.slug));
        format!("{all}\n- `{}`, {label}", it.slug)
    })
}

fn choices(accounts: &[AccountInfo]) -> String {
    accounts.iter().fold(
        format!("Pick one of its accounts with `{ACCOUNT_ARGUMENT}`:"),
        |all, account| {
            let purpose = account
                .purpose
                .as_deref()
                .map(|it| format!(": {}", one_line(it)))
                .unwrap_or_default();
            format!("{all}\n- `{}`, {}{purpose}", account.id, one_line(&account.label))
        },
    )
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Quoted line by line, so that it cannot pass for another connection's section.
fn quoted(text: &str) -> String {
    let text: String = text.trim().chars().take(MAX_SOURCE_CHARS).collect();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.fold("The source says:".to_owned(), |all, line| format!("{all}\n> {line}"))
}
