//! What the host should show a person about a connection.

use std::fmt;

use serde::Serialize;

use crate::{Error, ErrorKind, Status};

/// Something that costs a connection some or all of its tools, or that looks like a mistake.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The connection's slug.
    pub connection: String,
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// What is wrong, and what clears it.
    pub message: String,
}

/// The sorts of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The connection gives no tools, because of an error of this kind.
    Failed(ErrorKind),
    /// The connection gives no tools until a person connects an account.
    NotReady(Status),
    /// Operations have changed, and stay hidden until they are accepted.
    HeldBack,
    /// A pin or an exact policy entry matches nothing.
    Unmatched,
    /// A part of the source could not be used.
    Diagnostic,
    /// The credential works, but another would be safer. Only a check finds this.
    UnwiseCredential,
}

impl Problem {
    pub(crate) fn new(connection: &str, kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { connection: connection.to_owned(), kind, message: message.into() }
    }

    pub(crate) fn failed(connection: &str, error: &Error) -> Self {
        Self::new(connection, ProblemKind::Failed(error.kind()), error.message())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.connection, self.message)
    }
}
