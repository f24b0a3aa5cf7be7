use connectors_core::Error;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::document::Document;
use super::types::referred_name;
use super::{Scheme, Spec};
use crate::endpoint::{BodyFormat, Encoding, Style};

fn spec(text: impl ToString) -> Spec {
    Spec::parse(&text.to_string().into()).unwrap()
}

fn input(spec: &Spec, position: usize) -> Value {
    spec.definition(spec.endpoint(position).unwrap(), spec.about(position)).unwrap().input_schema
}

/// A spec whose one operation takes the type `T0`.
fn with_types(types: Value) -> Spec {
    let content = json!({"application/json": {"schema": to("T0")}});
    let paths = json!({"/a": {"post": {"requestBody": {"content": content}}}});
    spec(json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": types}}))
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn normalised(schema: Value) -> Value {
    Value::clone(&with_types(json!({"T0": schema, "Id": {"readOnly": true}})).schema("T0").unwrap())
}

#[test]
fn what_is_not_a_spec_says_what_it_is() {
    for (text, reason) in [
        (" \n", "it is empty"),
        ("<!DOCTYPE html><title>Docs</title>", "HTML"),
        (r#"{"info": {"_postman_id": "1"}, "item": []}"#, "Postman"),
        ("```yaml\nopenapi: 3.0.0\n```", "Markdown fence"),
        ("// Ours\n{}", "comment"),
        ("asyncapi: 3.0.0", "AsyncAPI"),
        ("openapi: 4.0.0", "its version is `4.0.0`"),
        ("Not Found", "no `openapi` or `swagger`"),
        ("[1]", "no `openapi` or `swagger`"),
        (r#"{"openapi": "3.0.0", "paths": {"#, "not valid JSON: EOF"),
        ("openapi: 3.0.0\npaths:\n  a: b: c", "line 3"),
    ] {
        let error = Spec::parse(&text.into()).err().unwrap();
        assert!(error.message().contains(reason), "{text}: {error}");
    }
}

#[test]
fn a_spec_reads_the_same_however_it_was_saved() {
    let yaml = "openapi: 3.0.0\ninfo:\n  title: Café\npaths:\n  /a:\n    get: {}\n";
    let json = r#"{"openapi": "3.0.0", "info": {"title": "Café"}, "paths": {"\/a": {"get": {}}}}"#;
    for text in [yaml, json] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [marked.into_bytes(), wide] {
            let spec = Spec::parse(&bytes.into()).unwrap();
            assert_eq!((spec.title(), spec.find("get /a")), (Some("Café"), Some(0)));
        }
    }
}

#[test]
fn unquoted_yaml_stays_what_was_typed() {
    let spec = spec(
        "swagger: 2.0
x-base: &base {type: string}
definitions:
  T: {type: integer}
  T: {<<: *base, enum: [NO, on, 012, 1_000, 7]}",
    );
    let expected = json!({"type": "string", "enum": ["NO", "on", "012", "1_000", "7"]});
    assert_eq!(*spec.schema("T").unwrap(), expected);
}

#[test]
fn yaml_cannot_grow_or_nest_without_bound() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 [x]\n{}", (1..12).map(level).collect::<String>());
    for text in [bomb, format!("a:\n  {}x", "- ".repeat(10_000))] {
        assert!(Spec::parse(&format!("openapi: 3.0.0\n{text}").into()).is_err());
    }
}

#[test]
fn schemas_become_json_schema_2020() {
    for (old, new) in [
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            json!({"type": ["string", "null"], "enum": ["a", null]}),
        ),
        (
            json!({"$ref": "#/components/schemas/Id", "nullable": true, "type": "object"}),
            json!({"anyOf": [{"$ref": "#/$defs/Id"}, {"type": "null"}]}),
        ),
        (
            json!({"minimum": 1, "exclusiveMinimum": true, "maximum": 5, "exclusiveMaximum": false}),
            json!({"exclusiveMinimum": 1, "maximum": 5}),
        ),
        (
            json!({"example": 1, "x-a": 1, "properties": {"example": {}, "x-a": {"xml": {}}}}),
            json!({"properties": {"example": {}, "x-a": {}}}),
        ),
        (json!({"pattern": "(", "type": "date", "required": true, "minLength": -1}), json!({})),
        (json!({"type": "array", "enum": [1]}), json!({"type": "array", "items": {"enum": [1]}})),
        (json!({"minimum": "1.5", "maxItems": 2.0}), json!({"minimum": 1.5, "maxItems": 2})),
        (json!({"pattern": "/^a$/i"}), json!({})),
        (json!({"allOf": [{}], "additionalProperties": false}), json!({"allOf": [{}]})),
        (json!({"oneOf": [{}, {}]}), json!({"anyOf": [{}, {}]})),
    ] {
        assert_eq!(normalised(old), new);
    }
}

#[test]
fn a_request_need_not_hold_read_only_properties() {
    let properties = json!({"a": {"readOnly": true}, "b": to("Id"), "c": {}});
    let schema = normalised(json!({"properties": properties, "required": ["a", "b", "c"]}));
    assert_eq!(schema["required"], json!(["c"]));
    let parts = json!([{"properties": properties}, {"required": ["a", "c"]}]);
    assert_eq!(normalised(json!({"allOf": parts}))["allOf"][1]["required"], json!(["c"]));
}

#[test]
fn ids_are_unique_and_broken_operations_cost_only_themselves() {
    let spec = spec(
        "openapi: 3.2.0
paths:
  /a: {get: {operationId: same}, post: {operationId: same}, put: {operationId: GET /b}}
  /b: {$ref: '#/components/pathItems/B', additionalOperations: {COPY: {}, 'no way': {}}}
  /c: {$ref: '#/paths/~1c'}
  /d: {get: {parameters: [$ref: '#/nothing'], tags: [admin, 2]}}
  /e: null
components: {pathItems: {B: {get: {}, query: {}}}}",
    );
    let ids: Vec<_> = spec.entries().iter().map(|entry| entry.id.as_str()).collect();
    assert_eq!(ids, ["same", "POST /a", "PUT /a", "COPY /b", "GET /b", "QUERY /b", "GET /d"]);
    assert_eq!(spec.diagnostics().len(), 4, "{:?}", spec.diagnostics());
    assert!(spec.endpoint(6).unwrap_err().message().contains("`#/nothing` leads nowhere"));
    assert_eq!(spec.entries()[6].tags, ["admin", "2"]);
}

#[test]
fn parameters_are_merged_completed_and_kept_apart() {
    let spec = spec(
        "openapi: 3.0.0
paths:
  /a/{id}/{undeclared}:
    parameters: [{name: id, in: query, required: true}, {name: id, in: path}]
    get:
      parameters:
        - {name: id, in: query, required: 'false', schema: {type: integer}}
        - {name: unused, in: path}
        - {name: Authorization, in: header}
        - $ref: '#/components/parameters/Key'
components:
  parameters: {Key: {name: x-key, in: header}}
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}",
    );
    let input = input(&spec, 0);
    assert_eq!(input["required"], json!(["path"]));
    assert_eq!(input["properties"]["path"]["required"], json!(["id", "undeclared"]));
    assert_eq!(input["properties"]["query"]["properties"], json!({"id": {"type": "integer"}}));
    assert_eq!(input["properties"].get("headers"), None);
}

#[test]
fn swagger_is_brought_up_to_date() {
    let spec = spec(
        "swagger: '2.0'
host: api.example.com
basePath: /v1
schemes: [http, https]
securityDefinitions:
  oauth: {type: oauth2, flow: accessCode, tokenUrl: /token, scopes: {read: Reads}}
paths:
  /a:
    post:
      consumes: [application/xml, application/json]
      parameters:
        - {name: ids, in: query, type: array, items: {type: integer}, collectionFormat: pipes}
        - {name: pet, in: body, required: true, schema: {$ref: '#/definitions/Page«Pet»'}}
      responses: {200: {schema: {$ref: '#/definitions/Page«Pet»'}}}
    put:
      parameters: [{name: photo, in: formData, type: file, required: true}]
definitions:
  Page«Pet»: {properties: {pets: {items: {properties: {name: {}}}}}}",
    );
    assert_eq!(spec.servers()[0].url, "https://api.example.com/v1");
    let (post, put) = (spec.endpoint(0).unwrap(), spec.endpoint(1).unwrap());
    let [Scheme::OAuth2 { flows }] = &post.security[..] else { panic!("{:?}", post.security) };
    assert_eq!(flows["authorizationCode"].token_url.as_deref(), Some("/token"));
    let pipes =
        Encoding::Styled { style: Style::PipeDelimited, explode: false, allow_reserved: false };
    assert_eq!(post.parameters[0].encoding, pipes);
    let (body, name) = (post.body.unwrap(), spec.schema_names().next().unwrap());
    assert!(name.starts_with("PagePet_") && name.len() == 16, "{name}");
    assert_eq!(
        (body.format, &body.schema),
        (BodyFormat::Json, &json!({"$ref": format!("#/$defs/{name}")}))
    );
    assert_eq!(spec.reply(0).unwrap().schema, Some(body.schema));
    let form = put.body.unwrap();
    assert!(form.required && form.format == BodyFormat::Multipart && form.fields["photo"].is_file);
    let outline = spec.outline(0);
    assert_eq!([outline.inputs.join(" "), outline.outputs.join(" ")], ["ids pets", "pets name"]);
}

#[test]
fn a_body_gets_one_media_type() {
    let (object, binary) =
        (json!({"schema": {"type": "object"}}), json!({"schema": {"format": "binary"}}));
    for (content, media_type, format) in [
        (
            json!({"application/xml": object, "text/x+json": object}),
            "text/x+json",
            BodyFormat::Json,
        ),
        (json!({"*/*": object}), "application/json", BodyFormat::Json),
        (json!({"*/*": binary}), "application/octet-stream", BodyFormat::Bytes),
        (json!({"image/png": {}}), "image/png", BodyFormat::Bytes),
        (json!({"application/xml": object}), "application/xml", BodyFormat::Text),
    ] {
        let body = with_types(json!({})).body(&json!({"content": content})).unwrap().unwrap();
        assert_eq!((body.media_type.as_str(), body.format), (media_type, format));
    }
}

#[test]
fn a_definition_is_bounded_and_compiles_however_deep_its_types_go() {
    let link = |n: usize| {
        let nest = |inner, _| json!({"properties": {"next": inner}});
        (format!("T{n}"), (0..20).fold(to(&format!("T{}", (n + 1) % 500)), nest))
    };
    let input = input(&with_types((0..500).map(link).collect()), 0);
    let types = input["$defs"].as_object().unwrap();
    assert!(types.len() <= 65 && types[&format!("T{}", types.len() - 1)] == json!({}));
    assert!(jsonschema::is_valid(&input, &json!({"body": {"next": {}}})));
}

#[test]
fn a_snapshot_holds_every_file_and_every_refusal() {
    let mut files = spec("{swagger: 2.0, definitions: {A: {$ref: a}, B: {$ref: b}}}").files;
    let [a, b] = ["a", "b"].map(|name| files.main.url.join(name).unwrap());
    files.others.insert(a.clone(), Document::of_json(a, r#"{"title": "A"}"#.into()));
    files.others.insert(b, Err(Error::config("refused")));
    let snapshot = files.pack();

    let restored = Spec::restore(snapshot.clone()).unwrap();
    let alias = restored.schema("A").unwrap();
    assert_eq!(restored.schema(referred_name(&alias).unwrap()).unwrap()["title"], "A");
    assert_eq!(restored.named_type("B").unwrap_err().message(), "refused");
    assert!((0..snapshot.len()).all(|cut| Spec::restore(snapshot.slice(..cut)).is_err()));
}

fn any_schema() -> impl Strategy<Value = Value> {
    let words = "type enum required pattern items allOf oneOf properties patternProperties not \
                 nullable minimum exclusiveMinimum minLength multipleOf format readOnly const \
                 dependentRequired additionalProperties $id string array file null binary (";
    let word = || prop::sample::select(words.split(' ').collect::<Vec<_>>());
    let leaf = prop_oneof![
        word().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        (-1..2).prop_map(Value::from),
        Just(Value::Null),
        Just(to("T0")),
    ];
    leaf.prop_recursive(4, 64, 8, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((word(), inner), 0..8).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_schema_compiles_once_normalised(schema in any_schema()) {
        let spec = with_types(json!({"T0": schema}));
        prop_assert!(spec.outline(0).outputs.is_empty());
        let compiled = jsonschema::validator_for(&input(&spec, 0));
        prop_assert!(compiled.is_ok(), "{:?}", compiled.err());
    }
}
