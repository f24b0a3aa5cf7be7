//! A spec's text in a string, a key, a comment or a line, where it has to stay text.

use std::borrow::Cow;

use serde_json::Value;

/// JSON, which is TypeScript too once the two line ends that it allows are escaped.
pub(super) fn literal(value: impl Into<Value>) -> String {
    let json = value.into().to_string();
    match json.is_ascii() {
        true => json,
        false => json.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"),
    }
}

/// A property's name in a type.
pub(super) fn key(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'));
    if is_plain { name.into() } else { literal(name).into() }
}

/// The words of `text` on one line, cut with `…` after `limit` bytes.
pub(super) fn line(text: &str, limit: usize) -> String {
    let is_gap = |c: char| {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        c.is_whitespace() || c.is_control() || reorders
    };
    let mut line = String::new();
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > limit {
            line.truncate(line.floor_char_boundary(limit));
            return line + "…";
        }
    }
    line
}

/// A description as a [`line()`], without the HTML that some specs write it in.
pub(super) fn prose(text: &str, limit: usize) -> String {
    const TAGS: [&str; 10] = ["a", "b", "br", "code", "em", "i", "li", "p", "strong", "ul"];
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches('/').split([' ', '/', '>']).next();
        match (name.filter(|name| TAGS.contains(name)), piece.split_once('>')) {
            (Some("br" | "li" | "p"), Some((_, rest))) => plain.extend([" ", rest]),
            (Some(_), Some((_, rest))) => plain.push_str(rest),
            _ => plain.extend(["<", piece]),
        }
    }
    line(&plain, limit)
}

/// A doc comment of one line. Its `@`s are escaped, since the compiler obeys some of them.
pub(super) fn comment(text: &str) -> String {
    format!("/** {} */", line(text, usize::MAX).replace("*/", "*\\/").replace('@', "\\@"))
}

/// The length of `text` inside a JSON string, which is how it travels. Lines hold no other controls.
pub(super) fn weight(text: &str) -> usize {
    text.len() + text.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | b'\n')).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_loses_its_markup_and_keeps_its_placeholders() {
        let html = "<p>Send <code>a < b</code>.</p><p>See <a href=\"/x\">Bearer <token></a></p>";
        assert_eq!(prose(html, 100), "Send a < b. See Bearer <token>");
        assert_eq!(prose("ééé", 3), "é…");
    }
}
