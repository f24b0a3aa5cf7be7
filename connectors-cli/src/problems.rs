//! Problems, in words that name the command that clears them.

use connectors::{ErrorKind, Problem, ProblemKind};

use crate::terminal::one_line;

pub(crate) fn describe(Problem { connection, kind, message, .. }: &Problem) -> String {
    let command = match kind {
        ProblemKind::HeldBack => "rediscover",
        ProblemKind::NotReady(_) | ProblemKind::Failed(ErrorKind::SignInRequired) => "login",
        _ => return one_line(message),
    };
    format!("{} (`connectors {command} {connection}`)", one_line(message))
}

/// Whether the connection gives no tools at all.
pub(crate) fn is_fatal(problem: &Problem) -> bool {
    matches!(problem.kind, ProblemKind::Failed(_) | ProblemKind::NotReady(_))
}
