//! Makes an SDK's requests again with an adapter's tools.

use std::collections::BTreeSet;

use connectors::Risk;
use connectors::prelude::*;
use serde_json::{Value, json};

use super::recorder::{Recorder, Request};
use crate::adapters::spec::{Operation, document, items, members, operations, resolve};

/// Each request that no tool makes, and then each tool, field and choice that no request uses.
pub(super) async fn faults(slug: &str, requests: Vec<Request>, extras: &[&str]) -> Vec<String> {
    let (document, recorder) = (document(slug), Recorder::default());
    let unattended = Rules::default()
        .approval(Risk::Write, Approval::Allow)
        .approval(Risk::Destructive, Approval::Allow);
    let preset = Preset::new(slug).with_auth(Auth::api_key("a-test-key")).with_policy(unattended);
    let hub = Hub::builder().transport(recorder.clone()).add("it", preset).build().unwrap();
    let tools = hub.toolset(Caller::local()).await.unwrap();

    let operations = operations(&document);
    let mut unused = BTreeSet::from_iter(operations.iter().flat_map(|it| offered(&document, it)));
    let mut faults = Vec::new();
    'requests: for mut request in requests {
        request.query.retain(|(name, _)| !extras.contains(&name.as_str()));
        if let Some(body) = request.body.as_object_mut() {
            body.retain(|name, _| !extras.contains(&name.as_str()));
        }
        let mut attempts = Vec::new();
        for operation in &operations {
            let mut expected = request.clone();
            let Some(arguments) = arguments(operation, &mut expected) else { continue };
            let call = ToolCall::new(format!("it__{}", id(operation)), arguments.clone());
            let (error, sent) = (tools.call(call).await.err(), recorder.take());
            if sent == [expected] {
                unused.remove(id(operation));
                for (group, value) in members(&arguments) {
                    strike(&mut unused, &format!("{}: {group}", id(operation)), value);
                }
                continue 'requests;
            }
            attempts.push((id(operation), error, sent));
        }
        faults.push(format!("no tool sends {request:?}: {attempts:?}"));
    }
    faults.into_iter().chain(unused).collect()
}

fn id<'a>(operation: &Operation<'a>) -> &'a str {
    operation.fields["operationId"].as_str().unwrap()
}

/// The arguments that would make `request`, if it has this operation's route.
fn arguments(operation: &Operation<'_>, request: &mut Request) -> Option<Value> {
    let declared = |place| operation.parameters.iter().filter(move |it| it["in"] == place);
    let (template, segments) = (operation.route.split('/'), request.route.split('/'));
    if template.clone().count() != segments.clone().count() {
        return None;
    }
    let (mut arguments, mut variables) = (json!({}), declared("path"));
    for (ours, theirs) in template.zip(segments) {
        if ours == "{}" {
            let name = variables.next().unwrap()["name"].as_str().unwrap();
            arguments["path"][name] = theirs.replace("%20", " ").into();
        } else if ours != theirs {
            return None;
        }
    }
    for (name, text) in &mut request.query {
        let parameter = declared("query").find(|it| it["name"] == *name);
        let slot = &mut arguments["query"][name.as_str()];
        *slot = match parameter.and_then(|it| it["schema"]["type"].as_str()) {
            Some("array") => items(slot).cloned().chain(text.split(',').map(Value::from)).collect(),
            Some("integer" | "number") => text.parse().unwrap(),
            Some("boolean") => {
                // Apify's SDK writes 1 where its API takes `true` as well.
                *text = text.replace('1', "true");
                text.parse().unwrap()
            }
            _ => text.as_str().into(),
        };
    }
    if !request.body.is_null() {
        arguments["body"] = request.body.clone();
    }
    Some(arguments)
}

/// `TOOL`, `TOOL: body.field` for each of its fields, and `TOOL: body.field="choice"`.
fn offered(document: &Value, operation: &Operation<'_>) -> Vec<String> {
    fn within(document: &Value, at: String, schema: &Value, all: &mut Vec<String>) {
        let schema = resolve(document, schema);
        let choices = items(&schema["enum"]).chain(schema.get("const"));
        all.extend(choices.map(|choice| format!("{at}={choice}")));
        for (name, field) in members(&schema["properties"]) {
            within(document, format!("{at}.{name}"), field, all);
        }
        if let Some(item) = schema.get("items") {
            within(document, format!("{at}[]"), item, all);
        }
        all.push(at);
    }
    let id = id(operation);
    let mut all = vec![id.to_owned()];
    for parameter in &operation.parameters {
        let [place, name] = ["in", "name"].map(|key| parameter[key].as_str().unwrap());
        within(document, format!("{id}: {place}.{name}"), &parameter["schema"], &mut all);
    }
    for (_, media) in members(&operation.fields["requestBody"]["content"]) {
        within(document, format!("{id}: body"), &media["schema"], &mut all);
    }
    all
}

/// Removes what `value` uses.
fn strike(unused: &mut BTreeSet<String>, at: &str, value: &Value) {
    unused.remove(at);
    unused.remove(&format!("{at}={value}"));
    members(value).for_each(|(name, field)| strike(unused, &format!("{at}.{name}"), field));
    items(value).for_each(|item| strike(unused, &format!("{at}[]"), item));
}
