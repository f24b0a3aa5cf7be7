//! Who wrote each handler of a saved connection. It runs as that person.

use std::collections::BTreeMap;

use crate::connection::Body;
use crate::hub::{Configured, Hub};
use crate::{Caller, Connection, Error, ErrorKind, Result};

/// By handler.
type Authors = BTreeMap<String, Caller>;

impl Hub {
    /// Empty for the operator's connections.
    pub(super) async fn authors(&self, caller: &Caller, of: &Configured) -> Result<Authors> {
        let has_handlers = !of.connection.events.handlers.is_empty();
        let Some(entry) = of.entry.as_ref().filter(|_| has_handlers) else {
            return Ok(Authors::new());
        };
        let body = self.shelf(caller).get_sealed::<Body>(&entry.body_key(&caller.agent)).await?;
        let changed = || Error::new(ErrorKind::Conflict, "the connection has just changed");
        Ok(body.ok_or_else(changed)?.0.authors)
    }

    /// The authors once `person` has saved `next`. A handler that they left alone stays its author's,
    /// so that nobody lends their accounts to a handler by editing something else.
    pub(in crate::hub) async fn authors_after(
        &self,
        person: &Caller,
        previous: Option<&Configured>,
        next: &Connection,
    ) -> Result<Authors> {
        let mut kept = Authors::new();
        if let Some(previous) = previous {
            let (before, after) = (&previous.connection.events.handlers, &next.events.handlers);
            kept = self.authors(person, previous).await?;
            kept.retain(|name, _| before.get(name) == after.get(name));
        }
        let names = next.events.handlers.keys();
        Ok(names.map(|name| (name.clone(), kept.get(name).unwrap_or(person).clone())).collect())
    }
}
