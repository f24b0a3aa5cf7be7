//! How large a document may be. It is measured before validation, whose cost grows with it.

use std::collections::HashMap;

use apollo_compiler::Name;
use apollo_compiler::ast::{Definition, Document, Selection};
use connectors_core::{Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How deep anything may nest, fragments and values included. It keeps recursion within the stack.
pub(super) const MAX_NESTING: usize = 128;

/// The limits on one GraphQL document. A fragment counts each time that it is spread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct QueryLimits {
    /// The length of its text.
    pub max_bytes: usize,
    /// How deep its fields nest.
    pub max_depth: usize,
    /// How many aliases it has.
    pub max_aliases: usize,
    /// How many fields and fragments it selects.
    pub max_fields: usize,
    /// The size of its arguments, with a variable counted each time that it is used.
    pub max_value_bytes: usize,
}

impl Default for QueryLimits {
    fn default() -> Self {
        Self {
            max_bytes: 100_000,
            max_depth: 20,
            max_aliases: 100,
            max_fields: 5000,
            max_value_bytes: 32 << 20,
        }
    }
}

impl QueryLimits {
    /// Refuses limits that cannot be kept.
    pub fn validate(&self) -> Result<()> {
        match self.max_depth {
            1..=100 => Ok(()),
            _ => Err(Error::config("limits.max_depth must be from 1 to 100")),
        }
    }

    /// Whether any is above its default, which only the operator may set.
    pub fn is_raised(&self) -> bool {
        let all = |it: &Self| {
            [it.max_bytes, it.max_depth, it.max_aliases, it.max_fields, it.max_value_bytes]
        };
        all(self).into_iter().zip(all(&Self::default())).any(|(own, default)| own > default)
    }

    pub(super) fn check_text(&self, text: &str) -> Result<()> {
        within(text.len(), self.max_bytes, "length", "max_bytes", "give long values as variables")
    }

    pub(super) fn check_values(&self, size: usize) -> Result<()> {
        let most = self.max_value_bytes;
        within(size, most, "size of arguments", "max_value_bytes", "send less at a time")
    }

    pub(super) fn check_shape(&self, document: &Document) -> Result<()> {
        let fragments = document.definitions.iter().filter_map(Definition::as_fragment_definition);
        let fragments = fragments.map(|it| (&it.name, it.selection_set.as_slice())).collect();
        let mut ruler = Ruler { fragments, measured: HashMap::new() };
        let mut all = Shape::default();
        for operation in document.definitions.iter().filter_map(Definition::as_operation_definition)
        {
            all.add(ruler.measure(&operation.selection_set, 0)?);
        }
        let split = "split it into several calls";
        within(all.depth, self.max_depth, "depth", "max_depth", split)?;
        within(all.aliases, self.max_aliases, "number of aliases", "max_aliases", split)?;
        within(all.fields, self.max_fields, "number of fields", "max_fields", split)?;
        if all.nesting > MAX_NESTING { Err(too_nested()) } else { Ok(()) }
    }
}

fn within(value: usize, most: usize, what: &str, limit: &str, advice: &str) -> Result<()> {
    if value <= most {
        return Ok(());
    }
    let message = format!(
        "the query's {what} is past the limit of {most} (the source's limits.{limit}); {advice}"
    );
    Err(Error::new(ErrorKind::LimitExceeded, message))
}

pub(super) fn too_nested() -> Error {
    let message = format!("the query's depth is past the limit of {MAX_NESTING} nested parts");
    Error::new(ErrorKind::LimitExceeded, message)
}

#[derive(Clone, Copy, Default)]
struct Shape {
    depth: usize,
    nesting: usize,
    aliases: usize,
    fields: usize,
}

impl Shape {
    fn add(&mut self, sibling: Self) {
        self.depth = self.depth.max(sibling.depth);
        self.nesting = self.nesting.max(sibling.nesting);
        self.aliases = self.aliases.saturating_add(sibling.aliases);
        self.fields = self.fields.saturating_add(sibling.fields);
    }
}

/// Measures each fragment once, so that fragments which double at each step cost nothing.
struct Ruler<'a> {
    /// Those not yet begun. A cycle thus ends here, and validation reports it.
    fragments: HashMap<&'a Name, &'a [Selection]>,
    measured: HashMap<&'a Name, Shape>,
}

impl<'a> Ruler<'a> {
    fn measure(&mut self, selections: &'a [Selection], level: usize) -> Result<Shape> {
        if level > MAX_NESTING {
            return Err(too_nested());
        }
        let mut all = Shape::default();
        for selection in selections {
            let mut shape = match selection {
                Selection::Field(field) => {
                    let mut shape = self.measure(&field.selection_set, level + 1)?;
                    shape.depth += 1;
                    shape.aliases = shape.aliases.saturating_add(field.alias.is_some().into());
                    shape
                }
                Selection::InlineFragment(it) => self.measure(&it.selection_set, level + 1)?,
                Selection::FragmentSpread(spread) => {
                    let name = &spread.fragment_name;
                    if let Some(selections) = self.fragments.remove(name) {
                        let shape = self.measure(selections, level + 1)?;
                        self.measured.insert(name, shape);
                    }
                    self.measured.get(name).copied().unwrap_or_default()
                }
            };
            shape.nesting += 1;
            shape.fields = shape.fields.saturating_add(1);
            all.add(shape);
        }
        Ok(all)
    }
}
