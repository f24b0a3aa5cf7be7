//! Which types an enabled operation leads to. The others would tell of what is disabled.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use connectors_core::View;
use parking_lot::Mutex;
use serde_json::Value;

use super::scope::{is_hidden, referred};
use crate::api::Api;

/// At most one entry for each operation and each type of the spec.
#[derive(Default)]
pub(super) struct Reach {
    /// The types that an operation names itself, by its position.
    roots: Mutex<HashMap<usize, Arc<[String]>>>,
    /// For a type, the id of the operation that led to it last time.
    witnesses: Mutex<HashMap<String, String>>,
}

impl Reach {
    /// Whether an enabled operation leads to `name`, other than through a `fixed` argument.
    pub(super) fn is_reached(&self, api: &Api, view: &View, fixed: &[String], name: &str) -> bool {
        let witness = self.witnesses.lock().get(name).cloned();
        if witness.is_some_and(|id| view.operation(&id).is_ok()) {
            return true;
        }
        let mut seen = HashSet::new();
        let witness = view.operations().find(|operation| {
            let roots = api.spec.find(operation.id()).map(|at| self.roots(api, fixed, at));
            let mut pending = roots.unwrap_or_default().to_vec();
            while let Some(next) = pending.pop() {
                if next == name {
                    return true;
                } else if seen.insert(next.clone()) {
                    pending.extend(references(api.spec.schema(&next).as_deref(), fixed));
                }
            }
            false
        });
        witness
            .map(|it| self.witnesses.lock().insert(name.to_owned(), it.id().to_owned()))
            .is_some()
    }

    fn roots(&self, api: &Api, fixed: &[String], position: usize) -> Arc<[String]> {
        if let Some(roots) = self.roots.lock().get(&position) {
            return Arc::clone(roots);
        }
        let roots = api.spec.endpoint(position).map(|endpoint| {
            let parameters = endpoint.parameters.iter().filter(|it| !is_hidden(fixed, &it.name));
            let body = endpoint.body.iter().filter(|_| !is_hidden(fixed, "body"));
            let inputs = parameters.map(|it| &it.schema).chain(body.map(|it| &it.schema));
            let reply = api.spec.reply(position).and_then(|it| it.schema);
            references(inputs.chain(&reply), fixed)
        });
        let roots: Arc<[String]> = roots.unwrap_or_default().into();
        self.roots.lock().insert(position, Arc::clone(&roots));
        roots
    }
}

/// The types that these schemas name.
fn references<'a>(schemas: impl IntoIterator<Item = &'a Value>, fixed: &[String]) -> Vec<String> {
    let (mut pending, mut names) = (Vec::from_iter(schemas), Vec::new());
    while let Some(value) = pending.pop() {
        names.extend(referred(value).map(str::to_owned));
        pending.extend(value.as_array().into_iter().flatten());
        for (keyword, inner) in value.as_object().into_iter().flatten() {
            match inner.as_object().filter(|_| keyword == "properties") {
                Some(all) => {
                    pending.extend(all.iter().filter(|it| !is_hidden(fixed, it.0)).map(|it| it.1))
                }
                None => pending.push(inner),
            }
        }
    }
    names
}
