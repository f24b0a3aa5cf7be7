//! Sessions, as before 2026-07-28. The id holds all that the handshake settled, so no replica keeps any.
//!
//! An id grants nothing: its client could have claimed the same in a handshake. So it needs no key,
//! and ends in a plain hash that ties it to its owner.

use connectors_core::{Digest, Result};

use crate::server::profile::{self, Profile};
use crate::server::random_id;

pub(super) fn begin(owner: Digest, profile: Profile) -> Result<String> {
    let Profile { revision, takes_forms, takes_pages } = profile;
    let (forms, pages) = (if takes_forms { "f" } else { "" }, if takes_pages { "p" } else { "" });
    let facts = format!("{}.{}.{forms}{pages}", random_id()?, revision.version());
    Ok(format!("{facts}.{}", name(owner, &facts)))
}

/// The session's name and profile, if `id` is one of `owner`'s.
pub(super) fn read(owner: Digest, id: &str) -> Option<(Digest, Profile)> {
    let (facts, claimed) = id.rsplit_once('.')?;
    let name = Some(name(owner, facts)).filter(|name| name.to_string() == claimed)?;
    let (revision, takes) = facts.split_once('.')?.1.split_once('.')?;
    let revision = profile::revision(revision).ok()?;
    let (takes_forms, takes_pages) = (takes.contains('f'), takes.contains('p'));
    Some((name, Profile { revision, takes_forms, takes_pages }))
}

fn name(owner: Digest, facts: &str) -> Digest {
    Digest::of_bytes(format!("{owner}{facts}").as_bytes())
}
