//! Docs gives a document as a tree, nearly all of which is styles.

use std::slice::Iter;

use connectors_core::Output;
use connectors_openapi::{Hook, OpenApi};
use serde::Deserialize;
use serde_json::{Value, json};

use super::shape::map_reply;

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    api.hook("read_document", Read)
}

#[derive(Debug)]
struct Read;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    document_id: String,
    title: String,
    /// Only for those who may edit it.
    revision_id: Option<String>,
    tabs: Vec<Value>,
}

/// What stands for an element that is not text, and where that element has more to say.
const NOTES: [(&str, &str); 8] = [
    ("person", "/person/personProperties/email"),
    ("link", "/richLink/richLinkProperties/uri"),
    ("link", "/textRun/textStyle/link/url"),
    ("date", "/dateElement/dateElementProperties/displayText"),
    ("footnote", "/footnoteReference/footnoteId"),
    ("image", "/inlineObjectElement/inlineObjectId"),
    ("suggested insertion", "/textRun/suggestedInsertionIds/0"),
    ("suggested deletion", "/textRun/suggestedDeletionIds/0"),
];

impl Hook for Read {
    fn decode(&self, output: Output) -> Output {
        map_reply(output, |Document { document_id, title, revision_id, tabs }| {
            let tabs = Value::from_iter(tabs.iter().flat_map(with_children).map(plain));
            json!({"documentId": document_id, "title": title, "revisionId": revision_id, "tabs": tabs})
        })
    }
}

fn with_children(tab: &Value) -> Vec<&Value> {
    [tab].into_iter().chain(list(tab, "/childTabs").flat_map(with_children)).collect()
}

fn plain(tab: &Value) -> Value {
    let mut lines = Vec::new();
    write(&mut lines, list(tab, "/documentTab/body/content"), Some(""));
    for (name, pointer) in [("header", "headers"), ("footer", "footers"), ("footnote", "footnotes")]
    {
        let segments = tab.get("documentTab").and_then(|it| it.get(pointer)?.as_object());
        for (id, segment) in segments.into_iter().flatten() {
            lines.push(format!("⟦{name} {id}⟧"));
            write(&mut lines, list(segment, "/content"), None);
        }
    }
    let about = |name| tab.get("tabProperties").and_then(|it| it.get(name));
    json!({"tabId": about("tabId"), "title": about("title"), "text": lines.join("\n")})
}

/// Adds a line for each paragraph. `place` is its table cell, and is none outside the body, where
/// indexes start again and so would mislead an edit.
fn write(lines: &mut Vec<String>, blocks: Iter<'_, Value>, place: Option<&str>) {
    for block in blocks {
        if let Some(paragraph) = block.get("paragraph") {
            let label = place.map(|place| label(block, paragraph, place)).unwrap_or_default();
            lines.push(label + &String::from_iter(list(paragraph, "/elements").map(element)));
        }
        for (row, cells) in (1..).zip(list(block, "/table/tableRows")) {
            for (column, cell) in (1..).zip(list(cells, "/tableCells")) {
                let place = place.map(|_| format!(" row {row} column {column}"));
                write(lines, list(cell, "/content"), place.as_deref());
            }
        }
        write(lines, list(block, "/tableOfContents/content"), place);
    }
}

fn label(block: &Value, paragraph: &Value, place: &str) -> String {
    let index = |name| block.get(name).and_then(Value::as_u64).unwrap_or_default();
    let style = text(paragraph, "/paragraphStyle/namedStyleType").filter(|it| *it != "NORMAL_TEXT");
    let style = style.or(paragraph.get("bullet").map(|_| "bullet"));
    let style = style.map(|it| format!(" {it}")).unwrap_or_default();
    format!("[{}-{}{style}{place}] ", index("startIndex"), index("endIndex"))
}

fn element(element: &Value) -> String {
    let run = text(element, "/textRun/content").unwrap_or_default().trim_end_matches('\n');
    let note =
        |(name, pointer): (&str, &str)| Some(format!("⟦{name} {}⟧", text(element, pointer)?));
    run.to_owned() + &String::from_iter(NOTES.into_iter().filter_map(note))
}

fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

fn list<'a>(value: &'a Value, pointer: &str) -> Iter<'a, Value> {
    value.pointer(pointer).and_then(Value::as_array).map(|it| it.iter()).unwrap_or_default()
}
