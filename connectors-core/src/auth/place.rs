//! Where a source takes its key.

use serde::Serialize;

/// One place where a source takes a key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// The header of this name.
    Header(String),
    /// The query parameter of this name.
    Query(String),
    /// The cookie of this name.
    Cookie(String),
    /// `Authorization: Bearer KEY`.
    Bearer,
    /// The username of HTTP basic authentication.
    Basic,
}

/// A request extension that tells [`Http`](crate::net::Http) where this request may carry a key.
///
/// An [API key](super::Auth::ApiKey) goes to the first named place, else to the first of the
/// others. A bearer token moves to a named place only if [`Place::Bearer`] is not listed. The
/// connector never sees either, and they still go only to the account's origins.
///
/// ```
/// use connectors_core::auth::{Place, Places};
///
/// let request = http::Request::get("https://api.example.com/orders")
///     .extension(Places::from_iter([Place::Query("api_key".into())]))
///     .body(())?;
/// # Ok::<(), http::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Places(Vec<Place>);

impl Places {
    pub(super) fn for_key(&self) -> Option<&Place> {
        self.named().or(self.0.first())
    }

    pub(super) fn for_token(&self) -> Option<&Place> {
        // Swagger 2.0 can describe a bearer token only as a key in this header.
        let is_bearer = |place: &Place| match place {
            Place::Header(name) => name.eq_ignore_ascii_case("authorization"),
            other => *other == Place::Bearer,
        };
        self.named().filter(|_| !self.0.iter().any(is_bearer))
    }

    pub(crate) fn takes_bearer(&self) -> bool {
        self.0.contains(&Place::Bearer)
    }

    fn named(&self) -> Option<&Place> {
        self.0.iter().find(|place| !matches!(place, Place::Bearer | Place::Basic))
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        Self(places.into_iter().collect())
    }
}
