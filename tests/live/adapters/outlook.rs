//! Outlook's adapter against Microsoft's Graph SDK, which does not list scopes.

use std::process::Command;

use serde_json::Value;

use super::spec::{assert_agrees, document, operations, resolve};
use crate::support::{installed, peer};

fn has_field(spec: &Value, schema: &Value, name: &str) -> bool {
    let schema = resolve(spec, schema);
    let is_inherited = || schema["allOf"].get(0).is_some_and(|base| has_field(spec, base, name));
    schema["properties"].get(name).is_some() || is_inherited()
}

#[test]
#[ignore = "needs scripts/test-live"]
fn every_request_and_selected_field_is_in_the_sdk() {
    let arguments = [peer("graph_spec.py"), installed("GRAPH_SDK", "")];
    let output = Command::new("python3").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let spec: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_agrees("outlook-mail-api", &spec);

    let has = |model, name: &str| has_field(&spec, &spec["components"]["schemas"][model], name);
    assert!(has("models.file_attachment", "contentBytes") && !has("models.message", "to"));
    for own in operations(&document("outlook-mail-api")) {
        let is_file = own.route.ends_with("/attachments");
        let model = if is_file { "models.attachment" } else { "models.message" };
        for name in own.fixed.iter().flat_map(|(_, selected)| selected.split(',')) {
            assert!(has(model, name), "{}: {name}", own.route);
        }
    }
}
