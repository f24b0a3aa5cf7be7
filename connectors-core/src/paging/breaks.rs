//! Where a page ends.

use std::ops::Range;

/// A place to end a page, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// After an item of JSON, at this depth.
    Item(usize),
    Line,
    Word,
    Character,
}

/// How far into JSON a reader is.
#[derive(Clone, Copy, Default)]
struct Scanner {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Scanner {
    /// Reads a byte of JSON, and rates the place after it.
    fn read(&mut self, byte: u8) -> Break {
        let was_escaped = std::mem::take(&mut self.is_escaped);
        match byte {
            b'n' if was_escaped => return Break::Line,
            _ if was_escaped => {}
            b'"' => self.in_string = !self.in_string,
            b'\\' => self.is_escaped = true,
            b' ' => return Break::Word,
            _ if self.in_string => {}
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' => return Break::Item(self.depth),
            _ => {}
        }
        Break::Character
    }
}

/// Splits `text`, of which the range `json` is JSON, into pages of at most `room` bytes.
///
/// Each ends at the last of the best places in its second half.
pub(super) fn pages(text: &str, json: Range<usize>, room: usize) -> Vec<&str> {
    let (mut pages, mut rest, mut scanner) = (Vec::new(), text, Scanner::default());
    while rest.len() > room {
        let start = text.len() - rest.len();
        let mut best: Option<(Break, usize, Scanner)> = None;
        for (end, byte) in (1..=room).zip(rest.bytes()) {
            let place = match byte {
                _ if json.contains(&(start + end - 1)) => scanner.read(byte),
                b'\n' => Break::Line,
                b' ' => Break::Word,
                _ => Break::Character,
            };
            if end > room / 2 && best.is_none_or(|it| place <= it.0) && rest.is_char_boundary(end) {
                best = Some((place, end, scanner));
            }
        }
        let Some((_, end, there)) = best else { break };
        let (page, after) = rest.split_at(end);
        pages.push(page);
        (rest, scanner) = (after, there);
    }
    pages.extend(Some(rest).filter(|rest| !rest.is_empty()));
    pages
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pages_fit_and_lose_nothing(
            text in r#"(\PC|["\\,\[\]{} \nn]){0,200}"#,
            json in (0..100_usize, 0..400_usize),
            room in 8..40_usize,
        ) {
            let pages = pages(&text, json.0..json.1, room);
            prop_assert!(pages.iter().all(|page| (1..=room).contains(&page.len())));
            prop_assert_eq!(pages.concat(), text);
        }
    }
}
