//! The agent's tools. This host has no model, so the person makes its calls.

use connectors::Tool;
use connectors::prelude::*;
use maud::html;
use serde_json::{Map, Value};

use super::waiting;
use crate::app::State;
use crate::form::Form;
use crate::layout::{Next, Page, badge, json_block, page};

pub(super) async fn show(app: State) -> Page {
    let tools = app.hub.toolset(app.person.clone()).await?;
    let content = html! {
        p.quiet { "These are the tools that a model would get. Here, you play the model." }
        @for problem in tools.problems() { p.problem { (problem) } }
        @for tool in tools.tools() {
            section id=(tool.name) { form method="post" {
                (app.token)
                div.row { h2 { (tool.name) } (badge(tool.risk)) }
                p { (tool.description.as_deref().unwrap_or_default()) }
                details { summary { "Schema" } (json_block(&tool.input_schema)) }
                label { "Arguments" textarea name="arguments" rows="2" { (starter(tool)) } }
                button name="tool" value=(tool.name) { "Call" }
            } }
        }
    };
    Ok(page("/agent", "Agent", content))
}

/// The required arguments, each with its first choice or a blank to fill in.
fn starter(tool: &Tool) -> Value {
    let schema = &tool.input_schema;
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let first_choice = |name| schema.get("properties")?.get(name)?.pointer("/enum/0").cloned();
    let blanks = required.map(|name| (name.to_owned(), first_choice(name).unwrap_or("".into())));
    Map::from_iter(blanks).into()
}

pub(super) async fn call(app: State, form: Form) -> Next {
    let call = ToolCall::new(form.get("tool"), form.json("arguments")?);
    Ok(waiting::after(&app.hub.call(app.person.clone(), call).await?))
}
