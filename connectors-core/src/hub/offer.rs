//! Which tools a model is offered: all of them, or the hub's own in their place.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Toolset;
use super::pipeline::size;
use crate::{Definition, Risk, Tool, ToolSearch, search};

pub(super) const SEARCH_TOOLS: &str = "search_tools";
pub(super) const CALL_TOOL: &str = "call_tool";
pub(super) const READ_RESULT: &str = "read_result";

// These say nothing of any connection, so that no change of one spoils a prompt cache.
static SEARCH: LazyLock<Tool> = LazyLock::new(|| {
    let description = "Finds tools and operations of every connection, with their arguments. Most \
                       are not listed, so search before you conclude that something cannot be \
                       done. Give a few words, or an exact name to see it in full.";
    own(SEARCH_TOOLS, description, search::query_schema(), Risk::Read)
});

static CALL: LazyLock<Tool> = LazyLock::new(|| {
    let schema = json!({
        "type": "object",
        "properties": {
            "tool": {"type": "string", "description": "The tool that the hit names."},
            "arguments": {"type": "object", "additionalProperties": true},
        },
        "required": ["tool", "arguments"],
    });
    own(CALL_TOOL, "Calls a tool that search_tools found.", schema, Risk::Destructive)
});

static READ: LazyLock<Tool> = LazyLock::new(|| {
    let schema = json!({
        "type": "object",
        "properties": {
            "handle": {"type": "string"},
            "page": {"type": "integer", "minimum": 1, "default": 1},
            "path": {"type": "string", "description": "A JSONPath, such as $.items[?@.id==7].name"},
        },
        "required": ["handle"],
    });
    let description = "Reads more of a result that was cut, by the handle that it gave.";
    own(READ_RESULT, description, schema, Risk::Read)
});

/// The hub's own tool of this name. No connection's can have it, since theirs hold `__`.
pub(super) fn own_tool(name: &str) -> Option<&'static Tool> {
    match name {
        SEARCH_TOOLS => Some(&SEARCH),
        CALL_TOOL => Some(&CALL),
        READ_RESULT => Some(&READ),
        _ => None,
    }
}

fn own(name: &str, description: &str, schema: Value, risk: Risk) -> Tool {
    Tool::new(name, "", &Definition::new(schema).with_description(description), risk)
}

impl Toolset {
    /// The tools to give a model, which stay the same from turn to turn.
    ///
    /// Past the [`Budget`](crate::Budget), `search_tools` and `call_tool` stand in for all but
    /// those that are always visible. `read_result` comes last, unless results are never cut.
    pub fn offered(&self) -> Vec<&Tool> {
        self.offered_within(usize::MAX)
    }

    /// Whether [`offered`](Self::offered) gives search in place of the list.
    pub fn is_searched(&self) -> bool {
        let budget = self.budget();
        let bytes = |tool: &Tool| {
            let description = tool.description.as_ref().map_or(0, String::len);
            tool.name.len() + description + size(&tool.input_schema)
        };
        match self.search {
            ToolSearch::Always => self.tools().next().is_some(),
            ToolSearch::Never => false,
            ToolSearch::Auto => {
                self.has_more_than(budget.max_tools)
                    || self.unabridged().map(bytes).sum::<usize>() > budget.max_definition_bytes
            }
        }
    }

    /// Overrides, for this toolset, when search stands in for the list.
    #[must_use]
    pub fn with_search(mut self, search: ToolSearch) -> Self {
        self.search = search;
        self
    }

    /// Whether a tool stays listed when others have to be searched for.
    pub fn is_always_visible(&self, tool: &Tool) -> bool {
        tool.connection.is_empty() || self.budget().visible.matches_name(&tool.name)
    }

    /// The tool with this name, whether it is listed or not.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        own_tool(name).or_else(|| self.tools().find(|tool| tool.name == name))
    }

    /// [`offered`](Self::offered), for a provider that takes at most `limit` tools.
    pub(super) fn offered_within(&self, limit: usize) -> Vec<&Tool> {
        if !self.is_searched() && !self.has_more_than(limit) {
            return self.unabridged().collect();
        }
        let own = 2 + usize::from(self.reader().is_some());
        let room = limit.min(self.budget().max_tools).saturating_sub(own);
        let visible = self.tools().filter(|tool| self.is_always_visible(tool)).take(room);
        [&*SEARCH, &*CALL].into_iter().chain(visible).chain(self.reader()).take(limit).collect()
    }

    /// What is offered when nothing has to be searched for.
    pub(super) fn unabridged(&self) -> impl Iterator<Item = &Tool> {
        self.tools().chain(self.reader())
    }

    fn has_more_than(&self, limit: usize) -> bool {
        limit < usize::MAX && self.unabridged().nth(limit).is_some()
    }

    /// Offered before any result is cut, since adding it then would change the definitions.
    fn reader(&self) -> Option<&Tool> {
        (self.budget().cut_results && self.tools().next().is_some()).then(|| &*READ)
    }
}
