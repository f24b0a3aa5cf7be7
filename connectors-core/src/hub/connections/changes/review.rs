//! Whether a change can be made at once. Nothing is sent or saved here.

use serde_json::{Value, json};

use super::compare::{differences, exposed, loosened, places_of};
use super::link::Link;
use super::secrets::Secrets;
use super::{ASK, Change, ChangeAction, Connections, Trust, merged};
use crate::connection::{Entry, Stage};
use crate::hub::Configured;
use crate::hub::connections::patch::check_secrets_stay;
use crate::hub::connections::save::access_of;
use crate::{Access, Action, Caller, Connection, Error, ErrorKind, Limits, Result};

pub(super) enum Review {
    Unchanged,
    Ready(Change),
    Held(Box<Link>),
}

impl Connections<'_> {
    pub(super) async fn review(
        &self,
        requester: &Caller,
        slug: &str,
        mut patch: Value,
        trust: Trust,
    ) -> Result<Review> {
        let entry = self.current(requester, slug).await?;
        let revision = entry.as_ref().map(|it| it.revision.clone());
        let change = |patch| Change { slug: slug.to_owned(), patch, revision };
        if patch.is_null() {
            let Some(entry) = entry else { return Ok(Review::Unchanged) };
            self.permit_change(requester, Some(&entry), None)?;
            // Accounts end with it, and no later patch brings them back.
            let link = Link::new(requester, change(patch), ChangeAction::Remove, None);
            return Ok(match trust {
                Trust::Full => Review::Ready(link.change),
                Trust::Limited => Review::Held(Box::new(link)),
            });
        }

        let previous = match &entry {
            Some(entry) => {
                // Before any answer that would say what the settings are.
                self.hub.permit(requester, Action::Edit(entry.access))?;
                Some(self.hub.saved(requester, entry).await?)
            }
            None => None,
        };
        let previous = previous.as_deref();
        let before = previous.map(|it| &it.connection);
        // A new connection's limits are worth showing only where they are not the defaults.
        let shown = before.map_or_else(|| json!({ "limits": Limits::default() }), |it| json!(it));
        if before.is_some() {
            drop_repeats(&mut patch, &shown);
        }
        let after = merged(before, &patch)?;
        let next = self.try_out(requester, slug, previous, &after, &patch)?;
        self.permit_change(requester, entry.as_ref(), after.access)?;

        let secrets = Secrets::find(previous, &after, next.as_ref(), &patch);
        let loosens = before.map(|before| loosened(before, &after));
        let is_strict = loosens.as_ref().is_some_and(Vec::is_empty) && !secrets.are_given();
        if !secrets.are_missing() && (is_strict || trust == Trust::Full) {
            let is_same = before.is_some_and(|before| exposed(before) == exposed(&after));
            return Ok(if is_same { Review::Unchanged } else { Review::Ready(change(patch)) });
        }

        let (asked, proposed) = secrets.leave_to_person(&after, &mut patch)?;
        let action = if before.is_some() { ChangeAction::Edit } else { ChangeAction::Add };
        let mut link = Link::new(requester, change(patch), action, after.access);
        link.shown.differences = differences("", &shown, &proposed);
        // Whether the place of a secret has changed would tell a right guess from a wrong one.
        let holds_secret =
            |place: &str| asked.iter().any(|it| it.starts_with(&format!("{place}/")));
        link.shown.loosens = loosens.into_iter().flatten().filter(|it| !holds_secret(it)).collect();
        link.shown.secrets = asked;
        Ok(Review::Held(Box::new(link)))
    }

    /// Checks a connection as a save would. Gives none if that takes a secret that a person has yet to enter.
    pub(super) fn try_out(
        &self,
        person: &Caller,
        slug: &str,
        previous: Option<&Configured>,
        connection: &Connection,
        patch: &Value,
    ) -> Result<Option<Configured>> {
        let (factory, settings) = connection.clone().bind(&self.hub.0.parts.factories)?;
        let access = access_of(connection)?;
        let entry = self.entry(person, &Default::default(), connection, access, previous)?;
        let entry = Entry { slug: slug.to_owned(), ..entry };
        let is_incomplete =
            || !places_of(ASK, &settings).is_empty() && factory.inspect(&settings).is_err();
        match self.hub.0.parts.tenants(&entry, connection.clone(), false) {
            Err(error) if error.kind() == ErrorKind::Config && is_incomplete() => Ok(None),
            Err(error) => Err(error),
            Ok(next) => {
                previous.map_or(Ok(()), |previous| check_secrets_stay(previous, &next, patch))?;
                Ok(Some(next))
            }
        }
    }

    /// The saved connection with this slug. Refuses a slug that is somebody else's.
    pub(super) async fn current(&self, person: &Caller, slug: &str) -> Result<Option<Entry>> {
        let denied = |message| Err(Error::new(ErrorKind::Denied, message));
        if self.hub.operators(person, slug).is_some() {
            return denied("only the operator can change this connection");
        }
        match self.hub.books(person).await?.roster.get(slug).filter(|it| it.stage != Stage::Ended) {
            Some(entry) if !entry.is_open_to(&person.user) => denied("this slug is taken"),
            entry => Ok(entry.cloned()),
        }
    }

    /// Whether `person` may take `entry`, or nothing, to a connection with `access`, or to nothing.
    pub(super) fn permit_change(
        &self,
        person: &Caller,
        entry: Option<&Entry>,
        access: Option<Access>,
    ) -> Result<()> {
        let end = entry.map(|it| match access {
            Some(_) => Action::Edit(it.access),
            None => Action::Disconnect { access: it.access, is_own: it.creator == person.user },
        });
        let begin = access.filter(|it| Some(*it) != entry.map(|it| it.access)).map(Action::Create);
        end.into_iter().chain(begin).try_for_each(|action| self.hub.permit(person, action))
    }
}

/// Takes out of a patch what it repeats, so that a document can be sent back with the nulls in it.
fn drop_repeats(patch: &mut Value, shown: &Value) {
    let Some(members) = patch.as_object_mut() else { return };
    members.retain(|key, value| shown.get(key) != Some(value));
    for (key, value) in members {
        shown.get(key).into_iter().for_each(|shown| drop_repeats(value, shown));
    }
}
