//! An inventory under a connection's rules. It holds nothing of a caller, so tenants share it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::{Tool, names, parts};
use crate::policy::{Approval, Prepared, Rules};
use crate::search::Index;
use crate::{Error, Inventory, Operation, Problem, ProblemKind, Result, Risk, nearest};

#[derive(Debug)]
pub(crate) struct Governed {
    pub(super) slug: Arc<str>,
    pub(super) rules: Arc<Rules>,
    pub(crate) inventory: Inventory,
    /// One for each operation, filled in on first use.
    rulings: Vec<OnceLock<Arc<Ruling>>>,
    /// One for each front or, without fronts, for each operation.
    names: Vec<String>,
    positions: HashMap<String, usize>,
    tools: OnceLock<Vec<Option<Tool>>>,
    problems: OnceLock<Vec<Problem>>,
    /// Over `tools`, where the kind has no guide.
    pub(crate) index: OnceLock<Index>,
}

/// What the rules make of one operation.
#[derive(Debug)]
pub(super) struct Ruling {
    pub(super) risk: Risk,
    pub(super) approval: Approval,
    operation: Operation,
    rules: Arc<Rules>,
    prepared: OnceLock<Result<Box<Prepared>>>,
}

impl Ruling {
    pub(super) fn prepared(&self) -> Result<&Prepared> {
        let prepare = || Prepared::new(&self.operation, &self.rules.pins).map(Box::new);
        self.prepared.get_or_init(prepare).as_deref().map_err(|error| self.unusable(error))
    }

    fn unusable(&self, error: &Error) -> Error {
        let id = nearest::short(self.operation.id());
        error.clone().map_message(|reason| format!("`{id}` cannot be used: {reason}"))
    }
}

impl Governed {
    pub(crate) fn new(slug: Arc<str>, rules: Arc<Rules>, inventory: Inventory) -> Self {
        let ids: Vec<_> = offered(&inventory).iter().map(Operation::id).collect();
        let names = names::assign(&slug, &ids);
        Self {
            rulings: inventory.operations().iter().map(|_| OnceLock::new()).collect(),
            positions: names.iter().cloned().zip(0..).collect(),
            names,
            slug,
            rules,
            inventory,
            tools: OnceLock::new(),
            problems: OnceLock::new(),
            index: OnceLock::new(),
        }
    }

    pub(crate) fn has_fronts(&self) -> bool {
        !self.inventory.fronts().is_empty()
    }

    /// The front or operation that has this tool name.
    pub(super) fn named(&self, name: &str) -> Option<&Operation> {
        offered(&self.inventory).get(*self.positions.get(name)?)
    }

    /// The ruling on an operation of the inventory, or on one that a connector made on the spot.
    pub(super) fn ruling(&self, operation: &Operation) -> Arc<Ruling> {
        let rule = || Arc::new(self.rule(operation.clone()));
        let slot = self.inventory.position(operation.id()).and_then(|at| self.rulings.get(at));
        slot.map_or_else(rule, |slot| Arc::clone(slot.get_or_init(rule)))
    }

    pub(super) fn rule(&self, operation: Operation) -> Ruling {
        Ruling {
            risk: self.rules.risk_of(&operation),
            approval: self.rules.approval_of(&operation),
            operation,
            rules: Arc::clone(&self.rules),
            prepared: OnceLock::new(),
        }
    }

    /// Each front or operation, with its tool unless the rules deny it or it cannot be used.
    pub(crate) fn tools(&self) -> impl Iterator<Item = (&Operation, Option<&Tool>)> {
        offered(&self.inventory).iter().zip(self.made_tools().iter().map(Option::as_ref))
    }

    fn made_tools(&self) -> &[Option<Tool>] {
        let tool = |(operation, name): (&Operation, &String)| {
            if self.has_fronts() {
                let most = if self.rules.read_only { Risk::Read } else { operation.risk() };
                return Some(Tool::new(name, &self.slug, operation.definition().ok()?, most));
            }
            let ruling = Some(self.ruling(operation)).filter(|it| it.approval != Approval::Deny)?;
            let definition = ruling.prepared().ok()?.definition().ok()?;
            Some(Tool::new(name, &self.slug, definition, ruling.risk))
        };
        let offered = offered(&self.inventory);
        self.tools.get_or_init(|| offered.iter().zip(&self.names).map(tool).collect())
    }

    /// The front or operation at this position of [`tools`](Self::tools), if it has a tool.
    pub(crate) fn tool_at(&self, at: usize) -> Option<(&Operation, &Tool)> {
        Some((offered(&self.inventory).get(at)?, self.made_tools().get(at)?.as_ref()?))
    }

    /// The problems that show without describing more operations than a toolset needs.
    pub(super) fn problems(&self) -> &[Problem] {
        self.problems.get_or_init(|| self.find_problems(false))
    }

    /// With `thorough`, describes every operation and compiles its schema.
    pub(super) fn find_problems(&self, thorough: bool) -> Vec<Problem> {
        let mut diagnostics = self.inventory.diagnostics().to_vec();
        let mut unmatched = parts::unmatched(&self.rules, &self.inventory);
        let mut applied = HashSet::new();
        let operations = self.inventory.operations();
        let is_full_pass = !operations.is_empty() && (thorough || !self.has_fronts());
        for operation in operations.iter().filter(|_| is_full_pass) {
            let ruling = match self.has_fronts() {
                true => Arc::new(self.rule(operation.transient())),
                false => self.ruling(operation),
            };
            let prepared = ruling.prepared();
            applied.extend(prepared.iter().flat_map(|prepared| prepared.applied_pins()));
            match prepared {
                _ if ruling.approval == Approval::Deny => {}
                Err(error) if ruling.operation.definition().is_ok() => {
                    unmatched.push(error.to_string())
                }
                Err(error) => diagnostics.push(error.to_string()),
                Ok(prepared) if thorough => match prepared.validator() {
                    Err(error) => diagnostics.push(ruling.unusable(&error).to_string()),
                    Ok(validator) if validator.ignored.is_empty() => {}
                    Ok(validator) => diagnostics.push(format!(
                        "`{}` has invalid parts in its schema, which are not checked: {}",
                        nearest::short(operation.id()),
                        validator.ignored.join(", ")
                    )),
                },
                Ok(_) => {}
            }
        }
        let has_pins = is_full_pass && !self.rules.pins.is_empty();
        let parts = if has_pins { parts::of(&self.inventory) } else { Vec::new() };
        for (position, pin) in self.rules.pins.iter().enumerate() {
            let covers = |part| Prepared::is_covered(part, pin);
            if is_full_pass && !applied.contains(&position) && !parts.iter().any(covers) {
                let argument = &pin.argument;
                unmatched.push(format!("the pin on `{argument}` matches no operation's argument"));
            }
        }
        let of_kind = |kind| move |message| Problem::new(&self.slug, kind, message);
        let unmatched = unmatched.into_iter().map(of_kind(ProblemKind::Unmatched));
        unmatched.chain(diagnostics.into_iter().map(of_kind(ProblemKind::Diagnostic))).collect()
    }
}

/// What becomes a tool.
fn offered(inventory: &Inventory) -> &[Operation] {
    match inventory.fronts() {
        [] => inventory.operations(),
        fronts => fronts,
    }
}
