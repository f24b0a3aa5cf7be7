//! Google's adapters against the discovery documents in its Python client.

use std::fs;

use serde_json::{Value, json};

use super::spec::{assert_agrees, document, faults, items, members, operations, resolve};
use crate::support::installed;

const ADAPTERS: [(&str, &str); 5] = [
    ("gmail-api", "gmail.v1"),
    ("google-calendar-api", "calendar.v3"),
    ("google-docs-api", "docs.v1"),
    ("google-drive-api", "drive.v3"),
    ("google-sheets-api", "sheets.v4"),
];

/// A discovery document as an OpenAPI document.
fn discovered(api: &str) -> Value {
    let file = format!("googleapiclient/discovery_cache/documents/{api}.json");
    let text = fs::read_to_string(installed("GOOGLE_CLIENT", &file)).unwrap();
    let text = text.replace(r#""$ref": ""#, r##""$ref": "#/schemas/"##);
    let mut spec: Value =
        serde_json::from_str(&text.replace(r#""type": "any""#, r#""any": true"#)).unwrap();
    // Marked as output, though the text on `type` beside them says that a new permission needs them.
    for name in ["emailAddress", "domain"] {
        let pointer = format!("/schemas/Permission/properties/{name}/readOnly");
        spec.pointer_mut(&pointer).map(Value::take);
    }
    let mut paths = json!({});
    for method in methods(&spec) {
        let declared = members(&method["parameters"]).chain(members(&spec["parameters"]));
        let parameters = Value::from_iter(declared.map(|(name, it)| {
            json!({"name": name, "in": it["location"], "required": it["required"], "schema": it})
        }));
        let mut add = |path: &str, content: Value| {
            let verb = method["httpMethod"].as_str().unwrap().to_lowercase();
            paths[path.replace("{userId}", "me")][verb] = json!({
                "parameters": parameters,
                "requestBody": {"content": content},
                "x-scopes": method["scopes"],
                "x-reply": method["response"],
            });
        };
        let path = ["/", spec["servicePath"].as_str().unwrap(), method["path"].as_str().unwrap()];
        let body = method.get("request").map(|it| json!({"application/json": {"schema": it}}));
        add(&path.concat(), body.into());
        let upload = &method["mediaUpload"]["protocols"]["simple"];
        if upload["multipart"] == true {
            let parts = json!({"properties": {"metadata": method["request"], "media": {}}});
            add(upload["path"].as_str().unwrap(), json!({"multipart/related": {"schema": parts}}));
        }
    }
    spec["servers"] = json!([{"url": spec["rootUrl"]}]);
    spec["paths"] = paths;
    spec
}

fn methods(resource: &Value) -> Vec<&Value> {
    let below = members(&resource["resources"]).flat_map(|(_, it)| methods(it));
    members(&resource["methods"]).map(|(_, it)| it).chain(below).collect()
}

/// The schema of a field of an object, or of a list's objects.
fn field<'a>(spec: &'a Value, schema: &'a Value, name: &str) -> &'a Value {
    let schema = resolve(spec, schema);
    let schema = resolve(spec, schema.get("items").unwrap_or(schema));
    let found = schema["properties"].get(name).or(schema.get("additionalProperties"));
    found.unwrap_or_else(|| panic!("{} has no field {name}", schema["id"]))
}

#[test]
#[ignore = "needs scripts/test-live"]
fn every_request_and_scope_is_in_its_discovery_document() {
    for (slug, api) in ADAPTERS {
        assert_agrees(slug, &discovered(api));
    }
}

#[test]
#[ignore = "needs scripts/test-live"]
fn every_field_that_is_asked_for_is_in_the_reply() {
    let mut names = 0;
    for (slug, api) in ADAPTERS {
        let (ours, spec) = (document(slug), discovered(api));
        let known = operations(&spec);
        for own in operations(&ours) {
            let Some((_, mask)) = own.fixed.iter().find(|(name, _)| name == "fields") else {
                continue;
            };
            let mut open =
                vec![&known.iter().find(|it| it.route == own.route).unwrap().fields["x-reply"]];
            for piece in mask.split_inclusive([',', '(', ')']) {
                let name = piece.trim_end_matches([',', '(', ')']);
                let schema = (!name.is_empty()).then(|| field(&spec, open.last().unwrap(), name));
                names += usize::from(schema.is_some());
                match piece.chars().last() {
                    Some('(') => open.extend(schema),
                    Some(')') => _ = open.pop(),
                    _ => {}
                }
            }
            assert_eq!(open.len(), 1, "{mask}");
        }
    }
    assert!(names > 100, "{names}");
}

/// So the fields that the hooks read are Google's.
#[test]
#[ignore = "needs scripts/test-live"]
fn the_replies_of_the_stand_in_have_only_googles_fields() {
    fn walk(spec: &Value, schema: &Value, value: &Value) {
        items(value).for_each(|item| walk(spec, schema, item));
        members(value).for_each(|(name, it)| walk(spec, field(spec, schema, name), it));
    }
    let folder =
        concat!(env!("CARGO_MANIFEST_DIR"), "/connectors-catalog/tests/it/adapters/office");
    for (api, name, file) in
        [("gmail.v1", "Message", "message"), ("docs.v1", "Document", "document")]
    {
        let (spec, reply) = (discovered(api), fs::read(format!("{folder}/{file}.json")).unwrap());
        walk(&spec, &spec["schemas"][name], &serde_json::from_slice(&reply).unwrap());
    }
}

/// The guide offers that scope to an agent that only reads.
#[test]
#[ignore = "needs scripts/test-live"]
fn one_scope_covers_every_read_of_a_calendar() {
    let mut ours = document("google-calendar-api");
    let paths = ours["paths"].as_object_mut().unwrap().values_mut();
    for operation in paths.flat_map(|it| it.as_object_mut().unwrap().values_mut()) {
        if operation["x-risk"] == "read" {
            operation["x-scopes"] = json!(["https://www.googleapis.com/auth/calendar.readonly"]);
        }
    }
    assert_eq!(faults(&ours, &discovered("calendar.v3")), [""; 0]);
}

#[test]
#[ignore = "needs scripts/test-live"]
fn a_wrong_document_is_found_out() {
    let (ours, spec) = (document("google-drive-api").to_string(), discovered("drive.v3"));
    for (right, wrong, words) in [
        ("/export", "/exports", "export_file: there is no GET"),
        ("\"delete\":", "\"put\":", "unshare_file: there is no PUT"),
        ("\"orderBy\"", "\"sortBy\"", "query.sortBy is unknown"),
        ("alt=media", "alt=bytes", "query.alt cannot be \"bytes\""),
        ("\"starred\"", "\"stared\"", "body.stared is unknown"),
        ("\"boolean\"", "\"integer\"", "not integer"),
        ("auth/drive\"", "auth/drive.readonly\"", "create_file: the scope"),
    ] {
        let found = faults(&serde_json::from_str(&ours.replace(right, wrong)).unwrap(), &spec);
        assert!(found.iter().any(|it| it.contains(words)), "no {words:?} in {found:?}");
    }
}
