//! Generates docs/reference. The test fails when a page is stale, and `scripts/reference` rewrites them.

mod catalog;
mod config;

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use connectors::catalog::{Composio, Form};

const NOTICE: &str = "<!-- Written by scripts/reference. Change the source, not this page. -->";

fn pages() -> BTreeMap<String, String> {
    let catalog = Composio::default().catalog();
    let adapters = catalog.entries().filter(|entry| entry.form() == Form::Adapter);
    let pages = adapters.map(|entry| (entry.slug.as_str(), catalog::adapter(entry)));
    let pages = pages.chain([("presets", catalog::presets(&catalog)), ("config", config::page())]);
    let finished = |blocks: Vec<String>| format!("{NOTICE}\n\n{}\n", blocks.join("\n\n"));
    pages.map(|(name, blocks)| (format!("{name}.md"), finished(blocks))).collect()
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        let cells = cells.map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |", cells.join(" | "))
    };
    let top = [line(head.map(str::to_owned)), format!("|{}", "---|".repeat(N))];
    Vec::from_iter(top.into_iter().chain(rows.into_iter().map(line))).join("\n")
}

fn listed(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

fn code(text: impl std::fmt::Display) -> String {
    format!("`{text}`")
}

#[test]
fn the_pages_are_current() {
    let (folder, pages) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference"), pages());
    let files = || fs::read_dir(&folder).unwrap().map(Result::unwrap);
    if env::var_os("UPDATE_REFERENCE").is_some() {
        files().for_each(|file| fs::remove_file(file.path()).unwrap());
        pages.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    let saved = BTreeMap::from_iter(files().map(|file| {
        let text = fs::read_to_string(file.path()).unwrap().replace("\r\n", "\n");
        (file.file_name().into_string().unwrap(), text)
    }));
    let stale = pages.keys().chain(saved.keys()).find(|name| pages.get(*name) != saved.get(*name));
    assert_eq!(stale, None, "docs/reference is stale; run scripts/reference");
}
