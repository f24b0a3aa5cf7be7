//! What the English of a request says beyond its terms.

use crate::graph::Root;
use crate::schema::name_words;

/// Schemas pick one verb of each group, and requests another.
const WRITING: [&[&str]; 3] = [
    &["add", "create", "insert", "make", "new"],
    &["change", "edit", "modify", "rename", "set", "update"],
    &["delete", "destroy", "remove"],
];
const SEARCHING: &[&str] = &["find", "search"];
#[rustfmt::skip]
const READING: [&str; 20] = [
    "browse", "count", "fetch", "find", "get", "how", "is", "list", "look", "read", "retrieve",
    "search", "see", "show", "view", "what", "when", "where", "which", "who",
];
const FIRST_PERSON: [&str; 5] = ["i", "me", "mine", "my", "myself"];
/// What schemas call the one who is signed in.
const VIEWER: [&str; 5] = ["viewer", "me", "myself", "currentUser", "current_user"];

pub(super) struct Intent<'a> {
    /// What its first word says, if that is a question word or a common verb.
    writes: Option<bool>,
    /// The request without that word, which tells root fields apart and means nothing below them.
    pub(super) subject: &'a str,
    is_personal: bool,
}

impl<'a> Intent<'a> {
    pub(super) fn of(query: &'a str) -> Self {
        let words = name_words(query);
        // "How do I…" asks for a way to act, and is about nobody.
        let asks_how_to = matches!(words.as_slice(), [how, next, ..]
            if how == "how" && !matches!(next.as_str(), "many" | "much"));
        let has_word = |list: &[&str], word: &String| !asks_how_to && list.contains(&word.as_str());
        let writes = words.first().and_then(|first| {
            let writes = WRITING.iter().any(|verbs| has_word(verbs, first));
            (writes || has_word(&READING, first)).then_some(writes)
        });
        let rest = query.trim().split_once(' ').filter(|_| writes.is_some());
        Self {
            writes,
            subject: rest.map_or(query, |(_, rest)| rest),
            is_personal: words.iter().any(|word| has_word(&FIRST_PERSON, word)),
        }
    }

    /// Whether the request reads and `root` writes, or the other way round.
    pub(super) fn opposes(&self, root: &Root) -> bool {
        self.writes.is_some_and(|writes| writes != root.is_mutation)
    }

    /// Whether the request is about its author, and `root` gives the author.
    pub(super) fn points_at(&self, root: &Root) -> bool {
        self.is_personal && !root.is_mutation && VIEWER.contains(&root.field.name.as_str())
    }
}

/// The verbs that mean the same as one in a root field's name.
pub(super) fn other_verbs(root: &Root) -> impl Iterator<Item = &'static str> {
    let words = name_words(&root.field.name);
    let groups: &[&[&str]] = if root.is_mutation { &WRITING } else { &[SEARCHING] };
    let group = words.iter().find_map(|word| groups.iter().find(|it| it.contains(&word.as_str())));
    let verbs = group.copied().unwrap_or_default().iter().copied();
    verbs.filter(move |verb| words.iter().all(|word| word != verb))
}
