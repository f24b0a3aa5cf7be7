//! The host's own say on a call.

use async_trait::async_trait;

use crate::{ActionClass, Caller, Result, Step};

/// Judges each step of each call, after the connection's rules have passed it.
///
/// The strictest verdict wins, so a policy can tighten the rules and never loosen them.
/// Any `Fn(&Proposal) -> Verdict` is one.
#[async_trait]
pub trait Policy: Send + Sync + 'static {
    /// Runs again when a waiting call is resumed. An error refuses the call.
    async fn judge(&self, proposal: &Proposal<'_>) -> Result<Verdict>;
}

#[async_trait]
impl<F: Fn(&Proposal<'_>) -> Verdict + Send + Sync + 'static> Policy for F {
    async fn judge(&self, proposal: &Proposal<'_>) -> Result<Verdict> {
        Ok(self(proposal))
    }
}

/// A step that is about to run.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Proposal<'a> {
    /// Who is asking.
    pub caller: &'a Caller,
    /// The connection's slug.
    pub connection: &'a str,
    /// The operation, its risk and its final arguments.
    pub step: &'a Step,
    /// The operation's class of action, if it has one.
    pub class: Option<ActionClass>,
}

/// What a [`Policy`] says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// No objection.
    Allow,
    /// A person has to approve, and is shown this reason.
    Ask(String),
    /// Refused, and the model is told this reason.
    Deny(String),
}
