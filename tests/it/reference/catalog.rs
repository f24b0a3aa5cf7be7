//! The table of presets, and a page for each adapter.

use connectors::Risk;
use connectors::catalog::{Catalog, Entry, Form, KeyPlace};
use serde_json::Value;

use super::{code, listed, table};

pub(super) fn presets(catalog: &Catalog) -> Vec<String> {
    let row = |entry: &Entry| {
        let slug = match entry.form() {
            Form::Adapter => format!("[`{0}`]({0}.md)", entry.slug),
            _ => code(&entry.slug),
        };
        let name = match &entry.docs_url {
            Some(url) => format!("[{}]({url})", entry.name),
            None => entry.name.clone(),
        };
        let recommended =
            catalog.recommended_over(entry).map(|it| format!("Prefer `{}`.", it.slug));
        let setup = listed(recommended.into_iter().chain(setup(entry)), " ");
        let (auth, status) = (listed(entry.auth.badges(), ", "), entry.status.to_string());
        [slug, name, entry.description.clone(), transport(entry), auth, setup, status]
    };
    let head = ["Preset", "Name", "Description", "Transport", "Auth", "Set-up", "Status"];
    vec![
        "# Presets".into(),
        format!(
            "There are {}. \"Verified\" means that a test runs the real server. [The catalog](../catalog.md) \
             says how to connect one.",
            catalog.entries().count()
        ),
        table(head, catalog.entries().map(row)),
    ]
}

pub(super) fn adapter(entry: &Entry) -> Vec<String> {
    let mut blocks = vec![
        format!("# {}", entry.name),
        entry.description.clone(),
        format!("```yaml\npreset: {{ name: {} }}\n```", entry.slug),
        format!(
            "Transport: {}. Auth: {}. Status: {}.",
            transport(entry),
            listed(entry.auth.badges(), ", "),
            entry.status
        ),
        listed(setup(entry), " "),
    ];
    blocks.extend(entry.docs_url.iter().map(|url| format!("The vendor's documentation: <{url}>")));
    let scopes = entry.scopes().unwrap();
    if !scopes.is_empty() {
        blocks.push(format!(
            "A sign-in asks for {}, less what only denied tools need.",
            listed(scopes.iter().map(code), ", ")
        ));
    }
    for (risk, title) in
        [(Risk::Read, "Read"), (Risk::Write, "Write"), (Risk::Destructive, "Destructive")]
    {
        let operations = entry.operations().unwrap().iter().filter(|it| it.risk == risk);
        let rows = Vec::from_iter(operations.map(|it| {
            [
                code(&it.id),
                it.summary.clone().unwrap_or_default(),
                code(format!("{} {}", it.method, it.path.split(['?', '#']).next().unwrap())),
                listed(it.class, ""),
                listed(it.scopes.iter().map(code), ", "),
            ]
        }));
        if !rows.is_empty() {
            blocks.push(format!("## {title}"));
            blocks.push(table(["Tool", "Does", "Request", "Action class", "Scopes"], rows));
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn transport(entry: &Entry) -> String {
    let setting = |key: &str| entry.template().get(key).and_then(Value::as_str);
    let how = match entry.form() {
        Form::Server if setting("transport") == Some("sse") => "HTTP+SSE".to_owned(),
        Form::Server => "Streamable HTTP".to_owned(),
        Form::Command => "stdio".to_owned(),
        other => other.to_string(),
    };
    let args = entry.template().get("args").and_then(Value::as_array).into_iter().flatten();
    let place = ["url", "base_url", "command", "toolkit"].into_iter().filter_map(setting);
    match listed(place.chain(args.filter_map(Value::as_str)), " ") {
        nowhere if nowhere.is_empty() => how,
        place => format!("{how}, `{place}`"),
    }
}

/// Sentences.
fn setup(entry: &Entry) -> Vec<String> {
    let mut all = Vec::from_iter(entry.is_operator_only().then(|| "Operator only.".to_owned()));
    all.extend(entry.setup.clone());
    all.extend(entry.auth.needs_client.then(|| "OAuth needs a registered client.".to_owned()));
    if let Some(key) = &entry.auth.key {
        if let KeyPlace::Header(name) | KeyPlace::Query(name) | KeyPlace::Env(name) = &key.place {
            all.push(format!("The key goes in `{name}`."));
        }
        all.extend(key.hint.iter().map(|hint| format!("Key: {hint}")));
    }
    all.extend(entry.params.iter().map(|(name, param)| {
        let required = if param.required { " (required)" } else { "" };
        format!("`{name}`{required}: {}", param.description)
    }));
    all
}
