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

    /// Bad usage if the settings are at fault, and a failure if the world is.
    pub(crate) fn of_setup(error: connectors::Error) -> Self {
        match error.kind() {
            connectors::ErrorKind::Config => Self::usage(error),
            _ => Self::failed(error),
        }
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
