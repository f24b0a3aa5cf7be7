//! The smallest thing that policy can name.

use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{ActionClass, Digest, Result};

/// How much harm an operation can do, from least to most.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::exhaustive_enums, reason = "approval has one setting for each")]
pub enum Risk {
    /// Changes nothing.
    Read,
    /// Changes something.
    Write,
    /// Deletes or overwrites something.
    Destructive,
}

impl Risk {
    /// The risk that MCP tool annotations state. A tool that states nothing is a write.
    pub fn from_hints(annotations: Option<&Value>) -> Self {
        let hints = |name| annotations.and_then(|all| all.get(name)) == Some(&Value::Bool(true));
        if hints("destructiveHint") {
            Self::Destructive
        } else if hints("readOnlyHint") {
            Self::Read
        } else {
            Self::Write
        }
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Destructive => "destructive",
        })
    }
}

/// What a model is told about an operation. Its JSON form is an MCP tool without the name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Definition {
    /// A name for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it does, and when to use it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
    /// The JSON Schema of its structured result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    /// MCP's hints about its behaviour.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Value>,
    /// What else the source says, for the connector. It is not fingerprinted, so no tool shows it.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Definition {
    /// A definition with only a schema.
    pub fn new(input_schema: Value) -> Self {
        Self {
            title: None,
            description: None,
            input_schema,
            output_schema: None,
            annotations: None,
            extra: Map::new(),
        }
    }

    /// Sets the description.
    #[must_use]
    pub fn with_description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }
}

type Describe = Arc<dyn Fn() -> Result<Definition> + Send + Sync>;

/// An MCP tool, an OpenAPI operation, a GraphQL root field. Cheap to clone.
#[derive(Clone)]
pub struct Operation {
    id: Arc<str>,
    aliases: Arc<[String]>,
    lookalikes: Arc<[String]>,
    risk: Risk,
    class: Option<ActionClass>,
    groups: Groups,
    details: Arc<Details>,
}

#[derive(Clone)]
enum Groups {
    Given(&'static [&'static str]),
    Saved(Arc<[String]>),
}

#[derive(Default)]
struct Details {
    describe: Option<Describe>,
    definition: OnceLock<Box<Result<Definition>>>,
    digest: OnceLock<Digest>,
}

impl Operation {
    /// An operation whose risk is [`Risk::Write`] until you say otherwise.
    pub fn new(id: impl Into<Arc<str>>, definition: Definition) -> Self {
        Self::described(id, Ok(definition))
    }

    /// An operation that is described on first use, for sources with thousands of them.
    pub fn lazy(
        id: impl Into<Arc<str>>,
        describe: impl Fn() -> Result<Definition> + Send + Sync + 'static,
    ) -> Self {
        Self::with_details(
            id.into(),
            Details { describe: Some(Arc::new(describe)), ..Details::default() },
        )
    }

    pub(super) fn described(id: impl Into<Arc<str>>, definition: Result<Definition>) -> Self {
        Self::with_details(
            id.into(),
            Details { definition: Box::new(definition).into(), ..Details::default() },
        )
    }

    fn with_details(id: Arc<str>, details: Details) -> Self {
        Self {
            id,
            aliases: Arc::default(),
            lookalikes: Arc::default(),
            risk: Risk::Write,
            class: None,
            groups: Groups::Given(&[]),
            details: Arc::new(details),
        }
    }

    /// A copy whose definition is dropped with it, so that a pass over a large source keeps none.
    pub(crate) fn transient(&self) -> Self {
        match &self.details.describe {
            Some(describe) if self.details.definition.get().is_none() => {
                let details =
                    Details { describe: Some(Arc::clone(describe)), ..Details::default() };
                Self { details: Arc::new(details), ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    /// Says that the arguments stand in groups, such as `query` and `body`.
    ///
    /// A pin with a bare name then applies in each group that declares it or, if none does, in the
    /// first group if that takes any name.
    #[must_use]
    pub fn with_groups(mut self, groups: &'static [&'static str]) -> Self {
        self.groups = Groups::Given(groups);
        self
    }

    pub(super) fn with_saved_groups(mut self, groups: Vec<String>) -> Self {
        self.groups = Groups::Saved(groups.into());
        self
    }

    pub(crate) fn groups(&self) -> Vec<&str> {
        match &self.groups {
            Groups::Given(groups) => groups.to_vec(),
            Groups::Saved(groups) => groups.iter().map(String::as_str).collect(),
        }
    }

    /// Sets the risk that the source states.
    #[must_use]
    pub fn with_risk(mut self, risk: Risk) -> Self {
        self.risk = risk;
        self
    }

    /// Sets the class of action, for which an agent can have standing permission.
    ///
    /// Give one only from what you know of the operation, and never on a remote source's word.
    #[must_use]
    pub fn with_class(mut self, class: impl Into<Option<ActionClass>>) -> Self {
        self.class = class.into();
        self
    }

    /// Sets the other names that policy may match, such as `GET /orders/{id}` or `tag:billing`.
    #[must_use]
    pub fn with_aliases(mut self, aliases: impl IntoIterator<Item = String>) -> Self {
        self.aliases = aliases.into_iter().collect();
        self
    }

    /// Sets the names that a lenient source may take this operation for, where a model wrote its id.
    ///
    /// They are compared without regard to case or a final slash, and only ever make policy
    /// stricter: they bring on a denial, a pin, a higher risk or an approval, and allow nothing.
    #[must_use]
    pub fn with_lookalikes(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.lookalikes = names.into_iter().collect();
        self
    }

    pub(crate) fn lookalikes(&self) -> &[String] {
        &self.lookalikes
    }

    /// The stable id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The other names that policy may match.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    /// The id, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(self.id()).chain(self.aliases.iter().map(String::as_str))
    }

    /// The risk that the source states, before the connection's overrides.
    pub fn risk(&self) -> Risk {
        self.risk
    }

    /// The class of action that the connector gives it, before the connection's own.
    pub fn class(&self) -> Option<ActionClass> {
        self.class
    }

    /// The definition as the source gives it, before pins.
    pub fn definition(&self) -> Result<&Definition> {
        let Details { describe, definition, .. } = &*self.details;
        let describe =
            || describe.as_ref().map_or_else(|| Ok(Definition::new(json!({}))), |it| it());
        definition.get_or_init(|| Box::new(describe())).as_ref().as_ref().map_err(Clone::clone)
    }

    /// A hash of all that a model or policy sees of it. Key order changes nothing.
    pub fn fingerprint(&self) -> Result<Digest> {
        let Self { id, aliases, risk, class, .. } = self;
        Ok(Digest::of(&json!([id, aliases, risk, class, self.definition_digest()?])))
    }

    /// Whether the fingerprints are equal, without hashing again.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.id, &self.aliases, self.risk) == (&other.id, &other.aliases, other.risk)
            && self.class == other.class
            && self.definition_digest().ok() == other.definition_digest().ok()
    }

    fn definition_digest(&self) -> Result<Digest> {
        let Definition { title, description, input_schema, output_schema, annotations, extra: _ } =
            self.definition()?;
        Ok(*self.details.digest.get_or_init(|| {
            Digest::of(&json!([title, description, input_schema, output_schema, annotations]))
        }))
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id, self.risk)
    }
}
