//! How much harm a root field can do, going by its name.

use apollo_compiler::Schema;
use apollo_compiler::schema::FieldDefinition;
use connectors_core::{ActionClass, Risk};

use super::fields;
use crate::graph::Root;

const DELETING: [&str; 11] = [
    "del", "delete", "destroy", "discard", "drop", "erase", "prune", "purge", "remove", "truncate",
    "wipe",
];

/// Beside the verb, these suggest a second action, a setting, or many deletions at once.
const DOUBTFUL: [&str; 18] = [
    "all", "and", "auto", "batch", "bulk", "cancel", "create", "disable", "enable", "many", "or",
    "schedule", "set", "then", "toggle", "undo", "update", "with",
];

/// A class can spare an approval, so it takes a plainer name than the risk does: `deleteUser` or `userDelete`.
pub(crate) fn class(root: &Root) -> Option<ActionClass> {
    let words = name_words(&root.field.name);
    let is_verb = |word: &String| ["delete", "destroy"].contains(&word.as_str());
    let is_plain = [words.first(), words.last()].into_iter().flatten().any(is_verb)
        && !words.iter().any(|word| DOUBTFUL.contains(&word.as_str()));
    (root.is_mutation && is_plain).then_some(ActionClass::Delete)
}

pub(crate) fn risk(schema: &Schema, root: &Root) -> Risk {
    let field = &root.field;
    // In `mutation { user { delete(id: 1) } }`, the root field only groups the real mutations.
    let is_action =
        |inner: &FieldDefinition| field.arguments.is_empty() || !inner.arguments.is_empty();
    let mut inner = schema.types.get(field.ty.inner_named_type()).into_iter().flat_map(fields);
    if !root.is_mutation {
        Risk::Read
    } else if deletes(&field.name) || inner.any(|it| is_action(it) && deletes(&it.name)) {
        Risk::Destructive
    } else {
        Risk::Write
    }
}

fn deletes(name: &str) -> bool {
    name_words(name).iter().any(|word| {
        // `deleteuser` and `bulkdelete` delete. `deleted` and `undelete` do not.
        let is_joined = |verb: &&str| {
            let rest = word.strip_prefix(verb).or_else(|| word.strip_suffix(verb));
            rest.is_some_and(|rest| rest.len() > 2)
        };
        DELETING.contains(&word.as_str()) || ["delete", "destroy", "remove"].iter().any(is_joined)
    })
}

/// The words of a name, in lower case.
pub(crate) fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut letters = name.chars().peekable();
    let mut before = '_';
    while let Some(letter) = letters.next() {
        let begins = before.is_lowercase() || letters.peek().is_some_and(|it| it.is_lowercase());
        if letter.is_uppercase() && begins {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
