//! Whether strict mode can express a schema without changing what the model may say.

use serde_json::Value;

use super::node::{Node, Types};
use crate::{Provider, nearest};

/// What is left of the limits that Anthropic's models set for a whole request.
#[derive(Debug)]
pub(in crate::provider) struct Allowance {
    provider: Provider,
    tools: usize,
    optional: usize,
    unions: usize,
}

/// The size of one schema, as the limits count it.
#[derive(Default)]
struct Tally {
    properties: usize,
    optional: usize,
    unions: usize,
    choices: usize,
    longest_enum: usize,
    characters: usize,
    levels: usize,
}

impl Allowance {
    pub(in crate::provider) fn new(provider: Provider) -> Self {
        Self { provider, tools: 20, optional: 24, unions: 16 }
    }

    /// Counts a tool as strict, or gives the reason why it cannot be.
    pub(in crate::provider) fn admit(&mut self, root: &Node) -> Result<(), String> {
        let (mut tally, is_openai) = (Tally::default(), self.provider.is_openai());
        tally.add(root, None, 1, is_openai)?;
        let limits: &[_] = match is_openai {
            true => &[
                (tally.properties, 5_000, "5,000 properties in a schema"),
                (tally.levels, 10, "10 levels in a schema"),
                (tally.choices, 1_000, "1,000 enum values in a schema"),
                (tally.longest_enum, 15_000, "15,000 characters in a long enum"),
                (tally.characters, 120_000, "120,000 characters of names and values in a schema"),
            ],
            false => &[
                (1, self.tools, "20 tools in a request"),
                (tally.optional, self.optional, "24 optional parameters in a request"),
                (tally.unions, self.unions, "16 parameters of several types in a request"),
            ],
        };
        if let Some((.., limit)) = limits.iter().find(|(count, most, _)| count > most) {
            return Err(format!("strict mode takes at most {limit}"));
        }
        if !is_openai {
            self.tools -= 1;
            self.optional -= tally.optional;
            self.unions -= tally.unions;
        }
        Ok(())
    }
}

impl Tally {
    fn add(
        &mut self,
        node: &Node,
        key: Option<&str>,
        level: usize,
        is_openai: bool,
    ) -> Result<(), String> {
        let refuse = |key: Option<&str>, what: &str| {
            let name = key.map_or("the input".into(), |key| format!("`{}`", nearest::short(key)));
            Err(format!("{name} {what}"))
        };
        let types = node.types();
        if node.is_partial && (types.has(Types::OBJECT) || types.has(Types::ARRAY)) {
            return refuse(key, "recurses, or cannot be written out in full");
        }
        self.unions += usize::from(!node.forms.is_empty() || types.each().count() > 1);
        if !node.forms.is_empty() {
            return node.forms.iter().try_for_each(|form| self.add(form, key, level, is_openai));
        }
        if let Some(choices) = &node.choices {
            let length = |it: &Value| it.as_str().map_or_else(|| it.to_string().len(), str::len);
            let characters = choices.iter().map(length).sum();
            self.choices += choices.len();
            self.characters += characters;
            self.longest_enum =
                self.longest_enum.max(if choices.len() > 250 { characters } else { 0 });
        }
        if types == Types::ANY {
            return refuse(key, "takes any value");
        }
        if types.has(Types::ARRAY) {
            self.levels = self.levels.max(level);
            match node.items.as_deref().filter(|items| !items.is_impossible()) {
                Some(items) => self.add(items, key, level + 1, is_openai)?,
                None => return refuse(key, "takes items of any kind"),
            }
        }
        if !types.has(Types::OBJECT) {
            return Ok(());
        }
        self.levels = self.levels.max(level);
        // A tool that lists no arguments has none, but an inner object that lists no keys is a map.
        let is_map = node.properties.is_empty() && level > 1;
        if node.others.as_deref().map_or(is_map, |others| !others.is_impossible()) {
            return refuse(key, "takes keys that its schema does not list");
        }
        for (key, field) in node.fields() {
            self.add(field, Some(key), level + 1, is_openai)?;
            self.properties += 1;
            self.characters += key.len();
            if node.required.contains(key) {
                continue;
            }
            self.optional += 1;
            // OpenAI's models would send null to leave it out, and so clear a value that they meant to keep.
            let is_same = field.facets.get("default").is_some_and(Value::is_null);
            if is_openai && field.types().has(Types::NULL) && !is_same {
                return refuse(Some(key), "tells null from a missing value");
            }
        }
        Ok(())
    }
}
