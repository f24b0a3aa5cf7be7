//! GraphQL names for whatever a database calls its tables and columns.

use std::collections::HashSet;

/// Names that mean something else where a column's name can stand.
const RESERVED: [&str; 6] = ["_and", "_or", "_not", "true", "false", "null"];

/// `name`, with each character that GraphQL does not allow written as `_xHEX_`.
///
/// No two names give the same result, whatever else the database holds.
pub(super) fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for (at, character) in name.char_indices() {
        let is_plain = match name.as_bytes().get(at..).unwrap_or_default() {
            _ if at == 0 && RESERVED.contains(&name) => false,
            [b'0'..=b'9', ..] => at > 0,
            [b'_', b'x', b'0'..=b'9' | b'A'..=b'F', ..] => false,
            // Two underscores at the start are for introspection.
            [b'_', next, ..] if at == 0 => next.is_ascii_alphanumeric(),
            _ => character == '_' || character.is_ascii_alphanumeric(),
        };
        match is_plain {
            true => escaped.push(character),
            false => escaped += &format!("_x{:X}_", u32::from(character)),
        }
    }
    if escaped.is_empty() { "_x0_".to_owned() } else { escaped }
}

/// The English plural. A name that ends in `s` is taken to be one already.
pub(super) fn plural(name: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match name.strip_suffix('y') {
        Some(stem) if !ends(&["ay", "ey", "oy", "uy"]) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "x", "ch", "sh"]) => format!("{name}es"),
        _ if ends(&["s"]) => name.to_owned(),
        _ => format!("{name}s"),
    }
}

/// The names that are taken in one scope.
#[derive(Debug, Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    pub(super) fn of<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(str::to_owned).collect())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Takes `name` or, if it is taken, the first of `name_2`, `name_3`… that is free.
    pub(super) fn claim(&mut self, name: &str) -> String {
        let numbered = (2..).map(|number: usize| format!("{name}_{number}"));
        let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
        candidates.find(|candidate| self.0.insert(candidate.clone())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn unescape(mut name: &str) -> String {
        let mut plain = String::new();
        while let Some(first) = name.chars().next() {
            let escaped = name.strip_prefix("_x").and_then(|rest| {
                let (hex, rest) = rest.split_once('_').filter(|it| it.0 == it.0.to_uppercase())?;
                Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, rest))
            });
            let (character, rest) = escaped.unwrap_or((first, name.split_at(1).1));
            plain.push(character);
            name = rest;
        }
        plain
    }

    #[test]
    fn ordinary_names_stay() {
        assert_eq!(["tax_xml", "_id", "Order"].map(escape), ["tax_xml", "_id", "Order"]);
        assert_eq!(escape("año 2"), "a_xF1_o_x20_2");
        assert_eq!(
            ["track", "city", "box", "users"].map(plural),
            ["tracks", "cities", "boxes", "users"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_name_is_valid_and_reversible(name in "(_|x|2|A|f| |é|😀|\"|_and|null){1,8}") {
            let escaped = escape(&name);
            prop_assert!(escaped.bytes().all(|it| it == b'_' || it.is_ascii_alphanumeric()));
            prop_assert!(!escaped.starts_with("__") && !escaped.starts_with(char::is_numeric));
            prop_assert!(!RESERVED.contains(&escaped.as_str()));
            prop_assert_eq!(unescape(&escaped), name);
        }
    }
}
