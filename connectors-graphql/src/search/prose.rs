//! Descriptions, cut down to a line.

/// The start of `text` as one line of at most `bytes`, without the targets of Markdown links.
pub(super) fn line(text: &str, bytes: usize) -> String {
    let mut line = String::new();
    let words = text.split(|it: char| it.is_whitespace() || it.is_control() || it == '\u{feff}');
    for word in words.filter(|word| !word.is_empty()) {
        let link =
            word.split_once("](").and_then(|(label, rest)| Some((label, rest.rsplit_once(')')?.1)));
        let pieces = link.map_or([word, "", ""], |(label, after)| [label, "]", after]);
        line.extend((!line.is_empty()).then_some(' '));
        line.extend(pieces);
        if line.len() > bytes {
            line.truncate(line.floor_char_boundary(bytes.saturating_sub('…'.len_utf8())));
            // Whole sentences read best, unless they leave out too much.
            match line.rfind(". ").filter(|end| *end > bytes / 3) {
                Some(end) => line.truncate(end + 1),
                None => line.push('…'),
            }
            break;
        }
    }
    line
}

/// The bytes that `text` takes inside a JSON string.
pub(super) fn weight(text: &str) -> usize {
    text.len() + text.bytes().filter(|it| matches!(it, b'"' | b'\\' | b'\n')).count()
}
