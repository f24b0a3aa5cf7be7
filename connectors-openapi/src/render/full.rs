//! One operation or type in full, with the types that it needs.

use std::collections::{HashSet, VecDeque};

use connectors_core::View;
use connectors_core::search::Found;

use super::detail::Detail;
use super::scope::{Role, Scope};
use super::signature::{ARGUMENTS, REPLY, Signature, heading};
use super::text::{self, weight};
use crate::api::Api;

const BUDGET: usize = 16_000;
/// A plain word may be meant as a search, so it leaves half of a search's budget for hits.
const WORD_BUDGET: usize = 3_400;
/// For the names of the types that did not fit.
const FOOTER_BYTES: usize = 300;

/// From most to least. After these come the details of a hit.
const FULL: [Detail; 6] = [
    Detail::WHOLE,
    Detail { comments: 300, ..Detail::WHOLE },
    Detail { comments: 120, choices: 60, ..Detail::WHOLE },
    Detail { comments: 120, choices: 30, levels: (4, 3), ..Detail::WHOLE },
    Detail { inlined: 0, ..Detail::compact(8, 8, 60) },
    Detail { inlined: 0, ..Detail::compact(6, 4, 20) },
];

/// The operation or type that has exactly this name, if the caller may see it.
pub(crate) fn look_up(api: &Api, view: &View, name: &str) -> Option<Found> {
    let is_word =
        name.chars().all(char::is_alphabetic) && !name.chars().skip(1).any(char::is_uppercase);
    let budget = if is_word { WORD_BUDGET } else { BUDGET };
    let found = operation(api, view, name, budget)
        .or_else(|| named_type(api, view, type_name(name), budget))?;
    Some(if is_word { found.and_search() } else { found })
}

/// The name in `type NAME`, or all of the query.
pub(crate) fn type_name(query: &str) -> &str {
    query.strip_prefix("type ").unwrap_or(query)
}

fn operation(api: &Api, view: &View, name: &str, budget: usize) -> Option<Found> {
    let position = api.spec.find(name)?;
    let entry = api.spec.entries().get(position)?;
    let operation = view.operation(&entry.id).ok()?;
    let (heading, fields) = heading(view, operation, entry);
    let mut page = Page::new(budget);
    match Signature::new(api, view, operation, position) {
        Ok(signature) => {
            page.line(&(heading + if signature.about.deprecated { " deprecated" } else { "" }));
            page.line(&signature.description(budget / 8));
            // The body and the reply are written out, whether or not their types have names.
            let arguments = signature.arguments(&details(2, &ARGUMENTS), page.room * 3 / 4);
            page.line(&format!("args: {}", arguments.text));
            let reply = signature.reply(&details(1, &REPLY), page.room / 2);
            if let Some(reply) = &reply {
                page.line(&format!("reply: {}", reply.text));
            }
            page.types(signature.inputs(Role::Named), arguments.mentions, usize::MAX);
            page.types(
                signature.outputs(Role::Named),
                reply.map(|it| it.mentions).unwrap_or_default(),
                0,
            );
        }
        Err(error) => {
            page.line(&format!("{heading}\n{}", text::line(&error.to_string(), budget / 8)))
        }
    }
    Some(Found::new(page.finish(), vec![fields]))
}

fn named_type(api: &Api, view: &View, name: &str, budget: usize) -> Option<Found> {
    let schema = api.spec.schema(name)?;
    let fixed: Vec<_> = view.fixed_arguments().collect();
    if !api.rendered.reach.is_reached(api, view, &fixed, name) {
        return None;
    }
    let mut page = Page::new(budget);
    if let Some(description) = schema.get("description").and_then(|it| it.as_str()) {
        page.line(&text::comment(&text::prose(description, budget / 8)));
    }
    let (scope, room) =
        (Scope::new(&api.spec, &fixed, Role::Named), page.room.saturating_sub(name.len()));
    let written = scope.fit(&schema, &details(0, &REPLY), room).map(|it| it.text);
    page.line(&format!("type {name} = {}", written.as_deref().unwrap_or("…")));
    Some(Found::new(page.finish(), Vec::new()))
}

fn details(inlined: usize, then: &[Detail]) -> Vec<Detail> {
    FULL.iter().map(|&detail| Detail { inlined, ..detail }).chain(then.iter().copied()).collect()
}

/// Text that grows as far as its budget.
struct Page {
    text: String,
    room: usize,
    met: HashSet<String>,
    left_out: Vec<String>,
}

impl Page {
    fn new(budget: usize) -> Self {
        Self {
            text: String::new(),
            room: budget - FOOTER_BYTES,
            met: HashSet::new(),
            left_out: Vec::new(),
        }
    }

    fn line(&mut self, line: &str) {
        if !line.is_empty() {
            self.room = self.room.saturating_sub(weight(line) + weight("\n"));
            self.text.extend([line, "\n"]);
        }
    }

    /// Declares these types, then those that they mention as far as `steps` away, nearest first.
    fn types(&mut self, scope: Scope<'_>, names: Vec<String>, steps: usize) {
        let mut queue: VecDeque<_> = names.into_iter().map(|name| (name, 0)).collect();
        while let Some((name, step)) = queue.pop_front() {
            if !self.met.insert(name.clone()) {
                continue;
            }
            let start = format!("type {name} = ");
            let room = (self.room / 3).saturating_sub(start.len());
            match scope.resolve(&name, |schema| scope.fit(schema, &FULL, room)).flatten() {
                Some(written) => {
                    self.line(&(start + &written.text));
                    let next = written.mentions.into_iter().filter(|_| step < steps);
                    queue.extend(next.map(|name| (name, step + 1)));
                }
                None => self.left_out.push(name),
            }
        }
    }

    fn finish(mut self) -> String {
        if !self.left_out.is_empty() {
            let names = text::line(&self.left_out.join(", "), FOOTER_BYTES / 2);
            self.line(&format!("Search for `type NAME` to see: {names}"));
        }
        self.text.trim_end().to_owned()
    }
}
