//! `connectors catalog`

use connectors::catalog::{Badge, Composio, Entry, Form, Query};
use serde::Serialize;

use crate::args::Options;
use crate::status::{Failure, Status};
use crate::terminal;

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    form: Form,
    badges: Vec<Badge>,
    operator_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    recommended: Option<&'a str>,
}

pub(crate) async fn run(options: &Options, words: &[String]) -> Result<Status, Failure> {
    let (catalog, words) = (Composio::default().catalog(), words.join(" "));
    let found = catalog.search(&Query::new(&words).limit(usize::MAX)).entries;
    let rows = Vec::from_iter(found.into_iter().map(|entry| Row {
        entry,
        form: entry.form(),
        badges: entry.auth.badges(),
        operator_only: entry.is_operator_only(),
        recommended: catalog.recommended_over(entry).map(|it| it.slug.as_str()),
    }));
    if rows.is_empty() {
        terminal::note("no preset matches; `custom-mcp` and `custom-rest` take any URL");
    }
    let width = rows.iter().map(|row| row.entry.slug.len()).max().unwrap_or_default();
    let mut lines = Vec::new();
    for row in &rows {
        let Entry { slug, description, .. } = row.entry;
        let badges = Vec::from_iter(row.badges.iter().map(Badge::to_string)).join(", ");
        lines.push(format!("{slug:width$}  {badges:21}  {description}\n"));
        if *slug == words {
            lines.extend(details(row).iter().map(|line| format!("    {line}\n")));
        }
    }
    options.print(&rows, &lines.concat()).await?;
    Ok(Status::Done)
}

/// What it takes to connect the one entry that was named.
fn details(Row { entry, form, recommended, .. }: &Row<'_>) -> Vec<String> {
    let mut lines = vec![format!("{}: {form}, {}", entry.name, entry.status)];
    lines.extend(entry.params.iter().map(|(name, param)| {
        let required = if param.required { " (required)" } else { "" };
        format!("params.{name}{required}: {}", param.description)
    }));
    let hint = entry.auth.key.as_ref().and_then(|key| key.hint.as_ref());
    lines.extend(hint.map(|hint| format!("Key: {hint}")));
    if entry.auth.needs_client {
        lines
            .push("OAuth: register a client with the vendor, and set auth.oauth.client_id.".into());
    }
    if *form == Form::Managed {
        lines.push("Composio: set COMPOSIO_API_KEY to your project's key.".into());
    }
    lines.extend(recommended.map(|slug| format!("`{slug}` is recommended instead.")));
    lines.extend(entry.setup.iter().chain(&entry.docs_url).cloned());
    lines
}
