//! The names that a model sees.

use std::collections::HashSet;

use crate::Digest;

pub(crate) const SEPARATOR: &str = "__";
/// The most that every provider takes.
const LONGEST: usize = 64;
const HASH_LENGTH: usize = 8;

/// `slug__id` for each id, in order.
///
/// An id that is too long or has other characters is shortened and ends in its own hash, so its
/// name does not depend on what else the source offers.
pub(super) fn assign(slug: &str, ids: &[&str]) -> Vec<String> {
    let room = LONGEST - slug.len() - SEPARATOR.len();
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let fits = |id: &str| !id.is_empty() && id.len() <= room && id.chars().all(is_safe);
    let mut taken: HashSet<String> =
        ids.iter().filter(|id| fits(id)).map(|&id| id.into()).collect();
    let mut rename = |id: &str| {
        let words: Vec<_> = id.split(|c| !is_safe(c)).filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("_").chars().take(room - HASH_LENGTH - 1).collect();
        let mut hash = Digest::of_bytes(id.as_bytes());
        loop {
            let name = format!("{stem}_{hash:.HASH_LENGTH$}");
            if taken.insert(name.clone()) {
                return name;
            }
            hash = Digest::of_bytes(hash.to_string().as_bytes());
        }
    };
    let names = ids.iter().map(|&id| if fits(id) { id.to_owned() } else { rename(id) });
    names.map(|name| format!("{slug}{SEPARATOR}{name}")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_are_safe_distinct_and_stable(
            slug in "[a-z]{1,32}",
            ids in prop::collection::btree_set("[ab./ _é]{0,4}|a{58,70}[bc]", 1..20),
        ) {
            let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
            let names = assign(&slug, &ids);
            prop_assert_eq!(names.iter().collect::<HashSet<_>>().len(), ids.len());
            for (id, name) in ids.iter().zip(&names) {
                prop_assert!(name.len() <= 64);
                prop_assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)));
                prop_assert_eq!(name.split_once(SEPARATOR).unwrap().0, &slug);
                prop_assert_eq!(&assign(&slug, &[id])[0], name);
            }
        }
    }

    #[test]
    fn an_id_that_spells_the_name_of_another_keeps_it() {
        let renamed = assign("s", &["get.weather"]).remove(0);
        let names = assign("s", &["get.weather", renamed.strip_prefix("s__").unwrap()]);
        assert_eq!(names[1], renamed);
        assert_ne!(names[0], renamed);
    }
}
