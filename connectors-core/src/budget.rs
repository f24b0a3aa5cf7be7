//! How much of a model's context the tools and their results may take.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::Patterns;
use crate::{Error, Result};

const MIB: usize = 1 << 20;
/// A page has to hold its notice, and something besides.
const LEAST_OUTPUT_BYTES: usize = 2000;
const LONGEST_KEEP_MS: u64 = 30 * 86_400_000;

/// When `search_tools` and `call_tool` stand in for the list of tools.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolSearch {
    /// Past `max_tools` or `max_definition_bytes`.
    #[default]
    Auto,
    /// However few tools there are.
    Always,
    /// Only where a provider would refuse the whole list.
    Never,
}

/// How much of a model's context the tools and their results may take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// When search stands in for the list of tools.
    pub search: ToolSearch,
    /// Globs over the names of the tools that stay listed beside search.
    pub visible: Patterns,
    /// The most tools that are listed.
    pub max_tools: usize,
    /// About the most bytes of names, descriptions and input schemas that are listed.
    pub max_definition_bytes: usize,
    /// Whether a result past `max_output_bytes` or `max_media_bytes` is cut for the model.
    pub cut_results: bool,
    /// The most text that a model gets of one result, and the most structured content.
    pub max_output_bytes: usize,
    /// The most images, sound and files that a model gets of one result, in base64.
    pub max_media_bytes: usize,
    /// How long the handle of a result that was cut works.
    pub keep_ms: u64,
    /// How many results are kept for one user of an agent. The oldest goes first.
    pub max_kept_results: usize,
    /// How many bytes of results are kept for one user of an agent.
    pub max_kept_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            search: ToolSearch::Auto,
            visible: Patterns::default(),
            max_tools: 128,
            max_definition_bytes: MIB / 4,
            cut_results: true,
            max_output_bytes: 40_000,
            max_media_bytes: 5_000_000,
            keep_ms: 3_600_000,
            max_kept_results: 100,
            max_kept_bytes: 64 * MIB,
        }
    }
}

impl Budget {
    /// Lists every tool and cuts no result, for a program that has no model to spare.
    pub fn unlimited() -> Self {
        Self { search: ToolSearch::Never, cut_results: false, ..Self::default() }
    }

    /// Sets when search stands in for the list of tools.
    #[must_use]
    pub fn with_search(self, search: ToolSearch) -> Self {
        Self { search, ..self }
    }

    /// Keeps the tools whose names match listed beside search.
    #[must_use]
    pub fn with_visible(self, names: impl Into<Patterns>) -> Self {
        Self { visible: names.into(), ..self }
    }

    /// Sets the most tools that are listed.
    #[must_use]
    pub fn with_max_tools(self, max_tools: usize) -> Self {
        Self { max_tools, ..self }
    }

    /// Sets the most text that a model gets of one result.
    #[must_use]
    pub fn with_max_output_bytes(self, max_output_bytes: usize) -> Self {
        Self { max_output_bytes, ..self }
    }

    pub(crate) fn keep(&self) -> Duration {
        Duration::from_millis(self.keep_ms)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let fault = if self.max_tools < 3 {
            "max_tools must be 3 or more, for the tools that search, call and read".to_owned()
        } else if self.max_output_bytes < LEAST_OUTPUT_BYTES {
            format!("max_output_bytes must be {LEAST_OUTPUT_BYTES} or more")
        } else if !(1..=LONGEST_KEEP_MS).contains(&self.keep_ms) {
            format!("keep_ms must be from 1 to {LONGEST_KEEP_MS}")
        } else if !(1..=10_000).contains(&self.max_kept_results) {
            "max_kept_results must be from 1 to 10000".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::config(format!("budget.{fault}")))
    }
}
