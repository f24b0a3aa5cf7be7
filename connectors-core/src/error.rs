//! The one error type.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::auth::oauth::Challenge;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, named for what the host does next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model named a tool or operation that does not exist.
    UnknownTool,
    /// The model's arguments do not fit the operation.
    InvalidArguments,
    /// Policy or a person refused.
    Denied,
    /// The URL guard refused an address.
    Blocked,
    /// A connection or the config file is wrong, and a person has to fix it.
    Config,
    /// The credential is missing, or the source rejected it.
    Unauthorized,
    /// A person has to sign in: for the first time, again, or for more scopes.
    SignInRequired,
    /// Too many calls. See [`Error::retry_after`].
    RateLimited,
    /// A deadline passed.
    Timeout,
    /// The source cannot be reached just now.
    Unavailable,
    /// The source answered with an error, or with something that is not its protocol.
    Upstream,
    /// Something is larger than a limit, which the message names.
    LimitExceeded,
    /// A write may or may not have happened. Check before repeating it.
    OutcomeUnknown,
    /// No such connection or waiting call, for this caller.
    NotFound,
    /// The thing was already decided, or changed in the meantime.
    Conflict,
    /// The store failed, or holds a record that this build cannot read.
    Store,
}

/// An error whose message is fit for a model, a person or a log.
///
/// It keeps no source error: the cause is written into the message, where credentials can be
/// scrubbed from it. [`Output::from`](crate::Output) turns it into a result for the model.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{}{message}", connection.as_ref().map(|slug| format!("{slug}: ")).unwrap_or_default())]
struct Details {
    kind: ErrorKind,
    message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    connection: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
    #[serde(default)]
    never_ran: bool,
    #[serde(skip)]
    challenge: Option<Challenge>,
}

impl Error {
    /// An error of this kind. Say what happened and what to do about it.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            connection: None,
            retry_after_ms: None,
            never_ran: false,
            challenge: None,
        }))
    }

    /// An error that reads `context: cause: the cause's cause`.
    pub fn caused_by(kind: ErrorKind, context: &str, cause: &dyn std::error::Error) -> Self {
        let mut message = context.to_owned();
        for cause in std::iter::successors(Some(cause), |cause| cause.source()) {
            let text = cause.to_string();
            if !message.ends_with(&text) {
                message = format!("{message}: {text}");
            }
        }
        Self::new(kind, message)
    }

    /// Shorthand for an error of kind [`ErrorKind::Config`].
    pub fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// Marks the request as never sent, or refused before it ran, so that even a write may be retried.
    #[must_use]
    pub fn before_running(mut self) -> Self {
        self.0.never_ran = true;
        self
    }

    /// For a call that had begun before this attempt, whatever became of the attempt.
    pub(crate) fn after_running(mut self) -> Self {
        self.0.never_ran = false;
        self
    }

    /// Says how long the source asks to be left alone.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after_ms = Some(u64::try_from(wait.as_millis()).unwrap_or(u64::MAX));
        self
    }

    /// Names the connection that this is about.
    #[must_use]
    pub fn with_connection(mut self, slug: impl Into<String>) -> Self {
        self.0.connection = Some(slug.into());
        self
    }

    pub(crate) fn with_challenge(mut self, challenge: Challenge) -> Self {
        self.0.challenge = Some(challenge);
        self
    }

    /// What the source said, if it asked for a sign-in.
    pub(crate) fn challenge(&self) -> Option<&Challenge> {
        self.0.challenge.as_ref()
    }

    /// Changes the kind, keeping all else.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Rewrites the message, keeping all else.
    #[must_use]
    pub fn map_message(mut self, rewrite: impl FnOnce(&str) -> String) -> Self {
        self.0.message = rewrite(&self.0.message);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message, without the connection's slug.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The slug of the connection that this is about.
    pub fn connection(&self) -> Option<&str> {
        self.0.connection.as_deref()
    }

    /// How long the source asks to be left alone.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after_ms.map(Duration::from_millis)
    }

    /// Whether the operation is known not to have run.
    pub fn never_ran(&self) -> bool {
        self.0.never_ran
    }
}

/// The refusal of a model's arguments to a tool that core itself answers.
pub(crate) fn invalid(reason: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: {reason}"))
}

impl fmt::Debug for Error {
    // `main` and `unwrap` print this form, so it has to read well too.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.kind())
    }
}
