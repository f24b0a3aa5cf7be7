//! The short name that a connection's tools start with.

use crate::{Error, Result, nearest};

/// Leaves half of a tool's 64 characters for the operation.
const LONGEST: usize = 32;

/// Checks that `slug__tool` is a name that every provider takes, and that it splits one way only.
pub(crate) fn validate(slug: &str) -> Result<()> {
    let valid = slug.len() <= LONGEST
        && slug.starts_with(|first: char| first.is_ascii_alphabetic())
        && slug.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        && !slug.contains("__")
        && !slug.ends_with('_');
    if valid {
        return Ok(());
    }
    Err(Error::config(format!(
        "`{}` cannot be a slug: it takes up to {LONGEST} letters, digits, `-` and single `_`, \
         starts with a letter and does not end in `_`; try `{}`",
        nearest::short(slug),
        from_label(slug, |_| false)
    )))
}

/// A slug for a display name, with a suffix (`_2`, `_3`) while it is `taken`.
pub(crate) fn from_label(label: &str, taken: impl Fn(&str) -> bool) -> String {
    let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut base = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    if !base.starts_with(|first: char| first.is_ascii_alphabetic()) {
        base.insert_str(0, "connection_");
    }
    let numbered = |number: u64| {
        let suffix = if number == 1 { String::new() } else { format!("_{number}") };
        let start = base.get(..LONGEST - suffix.len()).unwrap_or(&base);
        format!("{}{suffix}", start.trim_end_matches('_'))
    };
    (1..).map(numbered).find(|slug| !taken(slug)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_label_gives_valid_distinct_slugs(label in "[ -~é日]{0,50}") {
            let first = from_label(&label, |_| false);
            let second = from_label(&label, |slug| slug == first);
            prop_assert!(validate(&first).is_ok() && validate(&second).is_ok());
            prop_assert_ne!(first, second);
        }
    }

    #[test]
    fn refuses_slugs_that_would_make_names_ambiguous() {
        for slug in ["", "a__b", "a_", "1a", "a b", "é", &"a".repeat(33)] {
            assert!(validate(slug).is_err(), "{slug}");
        }
        assert!(validate("My-docs_2").is_ok());
    }
}
