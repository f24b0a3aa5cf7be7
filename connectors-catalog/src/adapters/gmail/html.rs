//! The text of a mail that has only HTML. It takes one pass and builds no tree, whatever a sender nests.

use html5gum::{DefaultEmitter, HtmlString, Token, Tokenizer};

const UNSEEN: [&str; 3] = ["script", "style", "title"];
const BLOCKS: [&str; 15] = [
    "blockquote",
    "br",
    "dd",
    "div",
    "dt",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "li",
    "p",
    "tr",
];

pub(super) fn to_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let string = |it: &HtmlString| String::from_utf8_lossy(it).into_owned();
    let (mut text, mut link) = (String::new(), None);
    let (mut is_unseen, mut is_preformatted) = (false, false);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        let (name, is_start) = match token {
            Token::String(run) if !is_unseen => {
                let run = string(&run.value);
                text += &if is_preformatted { run } else { run.replace('\n', " ") };
                continue;
            }
            Token::StartTag(tag) => {
                if tag.name == b"a" {
                    link = tag.attributes.get(b"href".as_slice()).map(|it| string(&it.value));
                }
                (string(&tag.name), true)
            }
            Token::EndTag(tag) => (string(&tag.name), false),
            _ => continue,
        };
        match name.as_str() {
            "a" if !is_start => text.extend(link.take().map(|url| format!(" ({url})"))),
            "li" if is_start => text += "\n- ",
            "td" | "th" => text.push(' '),
            "pre" => {
                is_preformatted = is_start;
                text.push('\n');
            }
            name if UNSEEN.contains(&name) => is_unseen = is_start,
            name if BLOCKS.contains(&name) => text.push('\n'),
            _ => {}
        }
    }
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n")
}
