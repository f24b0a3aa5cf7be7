//! What a search over every connection tells the model.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::rank::{Target, rank};
use crate::hub::Configured;
use crate::hub::toolset::Offered;
use crate::search::{BYTES_PER_HIT, Found, NOTHING};
use crate::{Operation, Result, Tool, nearest};

const HEADING: &str = "Run a hit with call_tool, giving the tool that it names.";

#[derive(Default)]
pub(super) struct Answer {
    /// By connection, so that one describes its front and its types once.
    pub(super) text: String,
    /// Best first.
    pub(super) hits: Vec<Map<String, Value>>,
    pub(super) sources: Vec<Arc<Configured>>,
}

pub(super) fn answer(connections: &[Offered], query: &str, limit: usize) -> Result<Answer> {
    let connections: Vec<_> = connections.iter().filter(|it| it.tools().next().is_some()).collect();
    let mut answer = Answer::default();
    answer.look_up(&connections, query, limit);
    // A plain word may be a name by chance, so it is searched for as well.
    if answer.sources.is_empty() || query.chars().skip(1).all(char::is_lowercase) {
        answer.search(&connections, query, limit)?;
    }
    answer.hits.truncate(limit);
    answer.text = match answer.sources.is_empty() {
        true => NOTHING.to_owned(),
        false => format!("{HEADING}{}", answer.text),
    };
    Ok(answer)
}

impl Answer {
    /// Adds in full the tool, operations and types whose name is `name`.
    fn look_up(&mut self, connections: &[&Offered], name: &str, limit: usize) {
        for offered in connections {
            let view = &offered.view;
            let guide = view.inventory().finder().filter(|_| view.governed().has_fronts());
            if self.sources.len() >= limit {
                break;
            } else if let Some(operation) = view.named(name)
                && let Some(tool) = offered.tools().find(|tool| tool.name == name)
            {
                self.add_tool(offered, operation, tool, usize::MAX);
            } else if let Some(found) = guide.and_then(|it| it.guide.look_up(view, name)) {
                self.add_found(offered, found);
            }
        }
    }

    fn search(&mut self, connections: &[&Offered], query: &str, limit: usize) -> Result<()> {
        let is = |hit: &Map<_, _>, connection: usize, target: Target<'_>| {
            let (Target::Tool(operation, _) | Target::Behind(operation)) = target;
            let text = |key: &str| hit.get(key).and_then(Value::as_str);
            text("operation") == Some(operation.id())
                && text("connection") == connections.get(connection).map(|it| &*it.connection.slug)
        };
        let (mut ranked, exact) = (rank(connections, query, limit), self.hits.len());
        ranked.retain(|it| !self.hits.iter().any(|hit| is(hit, it.connection, it.target)));
        ranked.truncate(limit.saturating_sub(exact));

        let mut groups = IndexMap::<_, Vec<_>>::new();
        ranked.iter().for_each(|it| groups.entry(it.connection).or_default().push(it.target));
        for (connection, targets) in groups {
            let Some(offered) = connections.get(connection) else { continue };
            let mut behind = Vec::new();
            for target in targets {
                match target {
                    Target::Tool(operation, tool) => {
                        self.add_tool(offered, operation, tool, 2 * BYTES_PER_HIT);
                    }
                    Target::Behind(operation) => behind.push(operation),
                }
            }
            if let Some(finder) = offered.view.inventory().finder().filter(|_| !behind.is_empty()) {
                // One hit alone needs room for the types that several would share.
                let budget = BYTES_PER_HIT * (behind.len() + 1);
                self.add_found(
                    offered,
                    finder.guide.describe(&offered.view, query, &behind, budget)?,
                );
            }
        }
        let place =
            |hit: &Map<_, _>| ranked.iter().position(|it| is(hit, it.connection, it.target));
        if let Some(hits) = self.hits.get_mut(exact..) {
            hits.sort_by_cached_key(|hit| place(hit).unwrap_or(usize::MAX));
        }
        Ok(())
    }

    /// A tool that takes more than `room` bytes is given by the names of its arguments.
    fn add_tool(&mut self, offered: &Offered, operation: &Operation, tool: &Tool, room: usize) {
        // With several accounts, the tool that is offered takes one more argument.
        let tool = offered.tools().find(|it| it.name == tool.name).unwrap_or(tool);
        let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default();
        let description = Vec::from_iter(description.split_whitespace()).join(" ");
        let (name, risk, schema) = (&tool.name, tool.risk, schema(tool));
        let mut text = format!("{description}\narguments: {schema}");
        if text.len() > room {
            let names = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
            let names = json!(Vec::from_iter(names.map(|(name, _)| name))).to_string();
            text = format!(
                "{}\nargument names: {}\nSearch for {name} to see it in full.",
                nearest::short(&description),
                nearest::short(&names),
            );
        }
        let hit = Map::from_iter([("operation".to_owned(), json!(operation.id()))]);
        self.add(
            offered,
            name,
            &format!("## tool {name} ({risk})\n{}", text.trim_start()),
            vec![hit],
        );
    }

    /// A guide's hits, under the front that runs them.
    fn add_found(&mut self, offered: &Offered, found: Found) {
        let search = offered.view.inventory().finder().and_then(|finder| finder.front.as_deref());
        let runs = |tool: &&Tool| offered.view.named(&tool.name).map(Operation::id) != search;
        let Some(front) = offered.tools().find(runs) else { return };
        let (name, schema) = (&front.name, schema(front));
        let text = format!("## tool {name} runs these\narguments: {schema}\n\n{}", found.text);
        self.add(offered, name, &text, found.hits);
    }

    fn add(&mut self, offered: &Offered, tool: &str, text: &str, hits: Vec<Map<String, Value>>) {
        self.text.extend(["\n\n", text]);
        for mut hit in hits {
            hit.insert("connection".into(), json!(*offered.connection.slug));
            hit.insert("tool".into(), json!(tool));
            self.hits.push(hit);
        }
        if !self.sources.iter().any(|it| Arc::ptr_eq(it, &offered.connection)) {
            self.sources.push(Arc::clone(&offered.connection));
        }
    }
}

fn schema(tool: &Tool) -> Value {
    let mut schema = tool.input_schema.clone();
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, _| keyword != "$schema");
    }
    schema
}
