//! An inventory as one caller may see it.

mod governed;
mod names;
mod parts;
mod tool;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use governed::Governed;
pub(crate) use names::SEPARATOR;
pub use tool::Tool;

use crate::policy::{Approval, PinMode, Switches};
use crate::search::Guide;
use crate::{
    Caller, Changes, Definition, Error, ErrorKind, Inventory, Operation, Problem, ProblemKind,
    Result, Risk, Step, nearest,
};

/// Whether an operation can be called, and if not, why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It can be called.
    Enabled,
    /// A person switched it off.
    SwitchedOff,
    /// The connection's policy rules it out, and no switch can change that.
    Denied,
    /// It changed upstream, and waits for [`Hub::rediscover`](crate::Hub::rediscover).
    HeldBack,
}

/// One row of a host's list of operations.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OperationStatus {
    /// The operation's id.
    pub id: String,
    /// Its risk, after overrides.
    pub risk: Risk,
    /// What happens when it is called.
    pub approval: Approval,
    /// Whether it can be called.
    pub standing: Standing,
}

/// How many operations can be called, of how many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// Those that can be called.
    pub enabled: usize,
    /// All that were accepted.
    pub total: usize,
}

/// What one tenant and agent have made of a shared inventory.
#[derive(Debug, Clone)]
pub(crate) struct Scope {
    pub(crate) governed: Arc<Governed>,
    pub(crate) switches: Arc<Switches>,
    pub(crate) held: Arc<Changes>,
}

/// One connection's inventory as one caller may see it. Cheap to clone.
///
/// Draw all that a model sees from here, and a disabled operation or a fixed argument shows nowhere.
#[derive(Debug, Clone)]
pub struct View {
    pub(crate) scope: Scope,
    pub(crate) caller: Arc<Caller>,
    /// Whether a host's policy judges the call that is planned with it.
    pub(crate) is_judged: bool,
}

impl View {
    /// Who is asking.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The operations that can be called.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        let all = self.inventory().operations().iter();
        all.filter(|operation| self.standing(operation) == Standing::Enabled)
    }

    /// The operation with this id, if it can be called.
    pub fn operation(&self, id: &str) -> Result<&Operation> {
        let operation = self.inventory().get(id).ok_or_else(|| {
            let hint = nearest::hint(id, self.operations().map(Operation::id));
            let message = format!("there is no operation `{}`{hint}", nearest::short(id));
            Error::new(ErrorKind::UnknownTool, message)
        })?;
        self.admit(operation).map(|_| operation)
    }

    /// An operation's definition, without its fixed arguments.
    pub fn definition(&self, operation: &Operation) -> Result<Definition> {
        // Nothing is kept, so that describing all of a large source takes little memory.
        self.governed().rule(operation.transient()).prepared()?.definition().cloned()
    }

    /// An operation's risk, after the connection's overrides.
    pub fn risk(&self, operation: &Operation) -> Risk {
        self.governed().ruling(operation).risk
    }

    /// Whether an operation may run with any arguments: with no approval, no pin and no host's policy.
    pub fn is_unconditional(&self, operation: &Operation) -> bool {
        let mut pins = self.governed().rules.pins.iter();
        !self.is_judged
            && self.admit(operation).is_ok_and(|approval| approval == Approval::Allow)
            && !pins.any(|pin| pin.mode != PinMode::Default && pin.operations.may_match(operation))
    }

    /// The last key of each fixed pin's argument, to be left out of whatever else describes inputs.
    pub fn fixed_arguments(&self) -> impl Iterator<Item = String> {
        let fixed = self.governed().rules.pins.iter().filter(|pin| pin.mode == PinMode::Fixed);
        fixed.filter_map(|pin| pin.path().pop())
    }

    /// The kind's own form of the source, as given to [`Inventory::with_guide`].
    pub fn guide<T: Guide>(&self) -> Result<&T> {
        self.inventory().guide().ok_or_else(|| Error::config("this connection is of another kind"))
    }

    /// A step of `operation`, with the pins written into its arguments and the result validated.
    pub fn step(&self, operation: &Operation, arguments: Map<String, Value>) -> Result<Step> {
        let ruling = self.governed().ruling(operation);
        let arguments = ruling.prepared()?.finish(arguments, &self.caller)?;
        Ok(Step { operation: operation.clone(), arguments, risk: ruling.risk })
    }

    pub(crate) fn governed(&self) -> &Governed {
        &self.scope.governed
    }

    pub(crate) fn inventory(&self) -> &Inventory {
        &self.governed().inventory
    }

    pub(crate) fn status(&self, operation: &Operation) -> OperationStatus {
        let (id, standing) = (operation.id().to_owned(), self.standing(operation));
        OperationStatus {
            id,
            risk: self.risk(operation),
            approval: self.approval(operation),
            standing,
        }
    }

    pub(crate) fn standing(&self, operation: &Operation) -> Standing {
        self.standing_under(operation, self.approval(operation))
    }

    /// What the rules say, narrowed for this caller.
    fn approval(&self, operation: &Operation) -> Approval {
        let marked = &self.governed().rules.changes_configuration;
        if self.caller.is_from_outside && marked.may_match(operation) {
            return Approval::Deny;
        }
        let ruling = self.governed().ruling(operation);
        let narrowings = self.governed().rules.narrow.iter();
        narrowings
            .map(|it| it.approval_of(&self.caller, operation, ruling.risk))
            .fold(ruling.approval, Ord::max)
    }

    fn standing_under(&self, operation: &Operation, approval: Approval) -> Standing {
        if approval == Approval::Deny {
            Standing::Denied
        } else if !self.scope.switches.is_on(operation.id()) {
            Standing::SwitchedOff
        } else if self.scope.held.contains(operation.id()) {
            Standing::HeldBack
        } else {
            Standing::Enabled
        }
    }

    /// Refuses an operation that cannot be called. Otherwise says whether a person has to approve.
    pub(crate) fn admit(&self, operation: &Operation) -> Result<Approval> {
        let approval = self.approval(operation);
        match self.standing_under(operation, approval) {
            Standing::Enabled => Ok(approval),
            standing => Err(standing.refusal(operation)),
        }
    }

    /// The front or operation that has this tool name, whatever its standing.
    pub(crate) fn named(&self, name: &str) -> Option<&Operation> {
        self.governed().named(name)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        let governed = self.governed();
        let has_fronts = governed.has_fronts();
        // A front with nothing behind it would only waste the model's turns.
        let is_useful = has_fronts
            && (self.inventory().operations().is_empty() || self.operations().next().is_some());
        governed.tools().filter_map(move |(operation, tool)| match has_fronts {
            true => tool.filter(|_| is_useful),
            false if !governed.rules.narrow.is_empty() || self.caller.is_from_outside => {
                tool.filter(|_| self.standing(operation) == Standing::Enabled)
            }
            false => tool
                .filter(|_| self.standing_under(operation, Approval::Allow) == Standing::Enabled),
        })
    }

    pub(crate) fn count(&self) -> Count {
        let enabled = match self.governed().has_fronts() {
            true => self.operations().count(),
            false => self.tools().count(),
        };
        Count { enabled, total: self.inventory().operations().len() }
    }

    /// With `thorough`, describes every operation and compiles its schema.
    pub(crate) fn problems(&self, thorough: bool) -> Vec<Problem> {
        let Scope { governed, held, .. } = &self.scope;
        let mut problems = Vec::new();
        if !held.is_empty() {
            let message = format!("held back until `rediscover` accepts the changes ({held})");
            problems.push(Problem::new(&governed.slug, ProblemKind::HeldBack, message));
        }
        match thorough {
            true => problems.extend(governed.find_problems(true)),
            false => problems.extend_from_slice(governed.problems()),
        }
        problems
    }
}

impl Standing {
    pub(crate) fn refusal(self, operation: &Operation) -> Error {
        let reason = match self {
            Self::SwitchedOff => "is switched off",
            Self::HeldBack => {
                "changed upstream, and is held back until a person accepts the change"
            }
            Self::Enabled | Self::Denied => "is not allowed by this connection's policy",
        };
        let message = format!("`{}` {reason}", nearest::short(operation.id()));
        Error::new(ErrorKind::Denied, message).before_running()
    }
}
