//! How the program ends.

use std::io;

/// The exit statuses, which scripts rely on.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Waiting = 3,
}

/// A message for stderr, and the status to exit with.
pub(crate) struct Failure {
    pub(crate) status: Status,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn failed(message: impl ToString) -> Self {
        Self { status: Status::Failed, message: message.to_string() }
    }

    /// The command line or the config file is wrong.
    pub(crate) fn usage(message: impl ToString) -> Self {
        Self { status: Status::Usage, message: message.to_string() }
    }
}

impl From<connectors::Error> for Failure {
    fn from(error: connectors::Error) -> Self {
        Self::failed(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::failed(error)
    }
}
