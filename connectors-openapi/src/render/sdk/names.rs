//! Identifiers for a spec's names, which may be any text.

use std::collections::{HashMap, HashSet};

/// What every object has, and `then`, which would make the client pass for a promise.
const NOT_FOR_METHODS: [&str; 8] = [
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "then",
    "toLocaleString",
    "toString",
    "valueOf",
];

/// Identifiers of types. They start with a capital, so none is a reserved word.
pub(super) struct Types<'a>(HashMap<&'a str, String>);

impl<'a> Types<'a> {
    pub(super) fn new(listed: impl IntoIterator<Item = &'a str>) -> Self {
        Self(assign(listed, &[], |name| pascal_case(name, "Type")))
    }

    /// A type that the spec does not list has a hash in its name, which keeps it from the others.
    pub(super) fn get(&self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_else(|| pascal_case(name, "Type") + "_")
    }
}

/// Identifiers of methods, for which a reserved word will do.
pub(super) fn of_methods<'a>(ids: impl IntoIterator<Item = &'a str>) -> HashMap<&'a str, String> {
    assign(ids, &NOT_FOR_METHODS, |id| {
        let mut name = pascal_case(id, "Call");
        // All leading capitals, so that `GET /pets` is `getPets`.
        let first_word = id.bytes().take_while(u8::is_ascii_alphabetic);
        let length = if first_word.clone().all(|it| it.is_ascii_uppercase()) {
            first_word.count()
        } else {
            1
        };
        if let Some(start) = name.get_mut(..length.max(1)) {
            start.make_ascii_lowercase();
        }
        name
    })
}

/// Names that would be spelt alike are numbered, in their alphabetical order.
fn assign<'a>(
    names: impl IntoIterator<Item = &'a str>,
    taken: &[&str],
    spell: impl Fn(&str) -> String,
) -> HashMap<&'a str, String> {
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    names.dedup();
    let taken: HashSet<_> = taken.iter().copied().collect();
    let mut uses = HashMap::new();
    let identify = |name| {
        let spelt = spell(name);
        let count = uses.entry(spelt.clone()).or_insert(usize::from(taken.contains(&*spelt)));
        *count += 1;
        // No spelling has an underscore, so a numbered one meets no other.
        (name, if *count == 1 { spelt } else { format!("{spelt}_{count}") })
    };
    names.into_iter().map(identify).collect()
}

fn pascal_case(name: &str, prefix: &str) -> String {
    let mut spelt = String::new();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let mut letters = word.chars();
        spelt.extend(letters.next().map(|c| c.to_ascii_uppercase()).into_iter().chain(letters));
    }
    if spelt.starts_with(|c: char| c.is_ascii_alphabetic()) {
        spelt
    } else {
        format!("{prefix}{spelt}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_collide_or_are_taken_are_numbered() {
        let ids =
            ["GET /pets/{id}", "a-b", "a.b", "aB_2", "constructor", "__proto__", "2fa", "日本"];
        let names = of_methods(ids);
        let expected =
            ["getPetsId", "aB", "aB_2", "aB2", "constructor_2", "proto", "call2fa", "call"];
        assert_eq!(ids.map(|id| names[id].as_str()), expected);
    }
}
