use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::auth::Secret;
use crate::{Connector, Digest, ErrorKind, Hub, Inspection};

const CANARY: &str = "canary-51f3";

#[derive(Debug)]
struct Demo;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct DemoSettings {
    file: String,
    port: u16,
    args: Vec<String>,
    env: BTreeMap<String, String>,
}

impl ConnectorFactory for Demo {
    fn kind(&self) -> &str {
        "demo"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<DemoSettings>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        parse_settings::<DemoSettings>(settings).map(|_| Inspection::new(Digest::of(settings)))
    }

    fn build(&self, _: &Value) -> Result<Arc<dyn Connector>> {
        Err(Error::config("these tests open no session"))
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        if let Some(file) = settings.get_mut("file") {
            *file = json!(folder.join(file.as_str().unwrap()));
        }
    }
}

fn variables(name: &str) -> Option<std::ffi::OsString> {
    let known = [
        ("NUMBER", "0123"),
        ("TIMEOUT", "5000"),
        ("NO", "false"),
        ("EMPTY", ""),
        ("TOKEN", CANARY),
        ("TRICK", "\"}\ndeny: [] # ${TOKEN}"),
    ];
    known.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value.into())
}

fn load_in(folder: &Path, extension: &str, bytes: impl AsRef<[u8]>) -> Result<Config> {
    let path = folder.join("connectors").with_extension(extension);
    std::fs::write(&path, bytes).unwrap();
    Config::load_with(&path, &[Arc::new(Demo)], &variables)
}

fn load(extension: &str, bytes: impl AsRef<[u8]>) -> Result<Config> {
    load_in(tempfile::tempdir().unwrap().path(), extension, bytes)
}

fn exposed(config: &Config) -> Value {
    Secret::exposing(|| json!(config))
}

/// A YAML file whose one connection, `a`, has these lines.
fn file(lines: &str) -> String {
    format!("connections:\n  a:\n    {}\n", lines.replace('\n', "\n    "))
}

fn connection(lines: &str) -> Value {
    exposed(&load("yaml", file(lines)).unwrap())["connections"]["a"].take()
}

#[track_caller]
fn refuses(extension: &str, bytes: impl AsRef<[u8]>, reason: &str) {
    let error = load(extension, bytes).unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(message.contains(&format!("connectors.{extension}: ")), "{message}");
    assert!(message.contains(reason), "{message}");
    assert!(!message.contains(CANARY), "{message}");
}

#[test]
fn each_format_gives_the_same_connections_in_the_order_of_the_file() {
    let files = [
        ("yml", "$schema: s\nconnections:\n  z: {demo: {port: 1}}\n  a: {demo: {}}\n  m: {demo: }"),
        (
            "JSON",
            r#"{"$schema": "s", "connections":
                {"z": {"demo": {"port": 1}}, "a": {"demo": {}}, "m": {"demo": {}}}}"#,
        ),
        (
            "toml",
            "'$schema' = 's'\n[connections.z.demo]\nport = 1\n[connections.a]\ndemo = {}\n\
             [connections.m.demo]",
        ),
    ];
    let configs = files.map(|(extension, text)| load(extension, text).unwrap());
    for config in &configs {
        assert_eq!(Vec::from_iter(config.connections.keys()), ["z", "a", "m"]);
        assert_eq!(exposed(config), exposed(&configs[0]));
        Hub::builder().config(config.clone()).build().unwrap();
    }
}

#[test]
fn an_unknown_key_gives_its_place_and_the_nearest_valid_one() {
    refuses("yaml", "conections: {}", "unknown key `conections`; did you mean `connections`?");
    for (lines, reason) in [
        ("demo: {}\npolcy: {}", "connections.a: unknown key `polcy`; did you mean `policy`?"),
        ("demo: {prot: 1}", "connections.a.demo.prot: unknown key `prot`; did you mean `port`?"),
        ("policy: {denny: x}", "connections.a.policy.denny: unknown key `denny`; did you mean"),
        ("policy: {pins: [{valu: 1}]}", "connections.a.policy.pins[0].valu: unknown key"),
        ("label: x", "connections.a: a connection needs exactly one of: demo"),
    ] {
        refuses("yaml", file(lines), reason);
    }
}

#[test]
fn a_second_key_never_replaces_the_first() {
    let twice = "the key `deny` is given twice";
    refuses("yaml", file("policy:\n  deny: a\n  deny: b"), &format!("line 5, column 7: {twice}"));
    refuses("json", r#"{"connections": {"a": {"policy": {"deny": "a", "deny": "b"}}}}"#, twice);
    refuses("toml", "[connections.a.policy]\ndeny = 'a'\ndeny = 'b'", twice);
}

#[test]
fn a_variable_takes_the_type_of_its_place_and_never_changes_the_structure() {
    let found = connection(
        "demo:\n  port: ${PORT:-80}\n  args: ['${TIMEOUT}', '${NO}', '${TRICK}']\n\
         auth:\n  bearer: ${NUMBER}\nenabled: ${NO}\nlimits:\n  timeout_ms: ${TIMEOUT}\n\
         policy: {pins: [{argument: a, value: {$caller: tenant}}, {argument: b, value: '${NO}'}]}",
    );
    let args = ["5000", "false", "\"}\ndeny: [] # ${TOKEN}"];
    assert_eq!(found["demo"], json!({"port": 80, "args": args}));
    assert_eq!(found["auth"], json!({"bearer": "0123"}));
    assert_eq!((&found["enabled"], &found["limits"]["timeout_ms"]), (&json!(false), &json!(5000)));
    assert_eq!(found["policy"]["pins"][0]["value"], json!({"$caller": "tenant"}));
    assert_eq!(found["policy"]["pins"][1]["value"], "false");
}

#[test]
fn expansion_follows_the_shell() {
    for (text, expanded) in [
        ("a${TIMEOUT}b${NO}", "a5000bfalse"),
        ("${EMPTY}|${EMPTY:-x}|${UNSET:-}|${NO:-x}|${UNSET:-a:-b}", "|x||false|a:-b"),
        ("$ $$ $caller $NO {NO} 5$", "$ $$ $caller $NO {NO} 5$"),
        ("$${NO} ${NO}$${", "${NO} false${"),
    ] {
        assert_eq!(expand::expand(text, &variables).unwrap(), expanded);
    }
    let reason = "connections.a.demo.args[1]: the variable `UNSET` is not set";
    refuses("yaml", file("demo: {args: [a, '${UNSET}']}"), reason);
    for text in ["${}", "${NO", "${env:NO}", "${1}", "${A:-${NO}}"] {
        refuses("yaml", file(&format!("label: '{CANARY}{text}'")), "a.label: `${` must start");
    }
}

#[test]
fn unquoted_text_stays_as_it_was_typed() {
    let typed =
        ["0123", "3.10", "0x1F", "+15550100", "1e5", "True", "no", "1_000", &"9".repeat(25)];
    for text in typed {
        let found = connection(&format!("demo: {{args: [{text}]}}\nauth: {{bearer: {text}}}"));
        assert_eq!(found["demo"]["args"], json!([text]));
        assert_eq!(found["auth"]["bearer"], text);
    }
    let found = connection("demo:\npolicy: {pins: [{argument: a, value: [1.5, true, 7, null]}]}");
    assert_eq!(found["policy"]["pins"][0]["value"], json!([1.5, true, 7, null]));
}

#[test]
fn anchors_share_settings() {
    let text = "connections:\n  a: &a {demo: {args: [1.10]}, label: 1}\n  b: {<<: *a, label: 2.0}";
    let found = exposed(&load("yaml", text).unwrap())["connections"]["b"].take();
    assert_eq!((&found["demo"]["args"], &found["label"]), (&json!(["1.10"]), &json!("2.0")));
}

#[test]
fn an_empty_block_is_empty_and_never_allows_more() {
    assert_eq!(connection("demo:\npolicy:\nlimits:"), connection("demo: {}"));
    let found = connection("demo:\nagents:\npolicy:\n  allow:\n  # - a");
    assert_eq!((&found["agents"], &found["policy"]["allow"]), (&json!([]), &json!([])));
    for text in ["", "# nothing yet\n", "connections:\nnetwork:\n"] {
        assert!(load("yaml", text).unwrap().connections.is_empty());
    }
}

#[test]
fn relative_paths_start_at_the_folder_of_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("network: {{root_certificates: [ca.pem]}}\n{}", file("demo: {file: x}"));
    let config = load_in(folder.path(), "yaml", text).unwrap();
    assert_eq!(config.network.root_certificates, [folder.path().join("ca.pem")]);
    assert_eq!(
        exposed(&config)["connections"]["a"]["demo"]["file"],
        json!(folder.path().join("x"))
    );
}

#[test]
fn no_error_repeats_a_value() {
    for (lines, reason) in [
        ("auth: SECRET", "connections.a.auth: expected auto, none"),
        ("auth: {bearer: \"SECRET}", "line "),
        ("auth: {bearer: !SECRET }", "starts with `!`"),
        ("auth: {bearer: *SECRET}", "starts with `*`"),
        ("auth: {headers: {X-Key:SECRET}}", "auth.headers: a key needs `:` and a space"),
        ("demo: {env: {KEY=SECRET}}", "demo.env: a key needs `:` and a space"),
        ("demo: {port: SECRET}", "demo.port: expected u16, found string"),
        ("limits: {timeout_ms: '${TOKEN}'}", "limits.timeout_ms: expected u64, found string"),
        ("policy: {approval: {read: SECRET}}", "approval.read: expected one of"),
    ] {
        refuses("yaml", file(&lines.replace("SECRET", CANARY)), reason);
    }
    refuses("yaml", CANARY, "expected a map");
    refuses("json", format!("{{\"a\": {CANARY}}}"), "line 1, column 7");
    refuses("toml", format!("\na = \"{CANARY}"), "line 2, column");
}

#[test]
fn files_are_read_as_editors_save_them() {
    let text = file("demo: {}\nlabel: Café");
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        utf16().flat_map(u16::to_le_bytes).collect(),
        utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(load("yaml", bytes).unwrap().connections["a"].label.as_deref(), Some("Café"));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    refuses("yaml", b"label: Caf\xe9", "save it as UTF-8");
    refuses("yaml", "connections:\n\ta: {}", "tab");
    refuses("yaml", file("auth: { bearer: ${TOKEN} }"), "needs quotes");
    refuses("yaml", "connections:\n---\nconnections:\n  a: {}\n---\nnetwork:", "second document");
    refuses(
        "json",
        "{\n// none\n}",
        "line 2, column 1: key must be a string; JSON has no comments",
    );
    refuses("json", r#"{"connections": {},}"#, "trailing comma");
    refuses("toml", "a = nan", "line 1, column 5: the number is out of range");
    refuses("yaml", file("label:\u{a0}x\ndemo: {}"), "no-break spaces");
    refuses("toml", "```toml\n```", "Markdown fence");
    refuses("txt", "", "must end in .yaml");
    refuses("json", " ".repeat(MAX_BYTES + 1), "4 MiB");
    for (extension, start) in [("json", ""), ("yaml", ""), ("toml", "a = ")] {
        refuses(extension, format!("{start}{}", "[".repeat(100_000)), "line 1");
    }
}

#[test]
fn the_schema_takes_a_loaded_file_and_refuses_a_misspelt_one() {
    let schema = Config::schema(&[Arc::new(Demo)]);
    let validator = jsonschema::validator_for(schema.as_value()).unwrap();
    let config = load("yaml", file("demo: {port: 1}\nauth: {bearer: x}")).unwrap();
    assert!(validator.is_valid(&exposed(&config)));
    for wrong in [json!({"demo": {"prot": 1}}), json!({"demo": {}, "polcy": {}}), json!({})] {
        assert!(!validator.is_valid(&json!({"connections": {"a": wrong}})));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn escaped_text_expands_to_itself(text in "[${}:a-]{0,16}") {
        prop_assert_eq!(expand::expand(&text.replace("${", "$${"), &variables).unwrap(), text);
    }

    #[test]
    fn any_text_loads_or_is_refused_without_its_values(
        noise in r##"[\[\]{}:,=&*!|>'"#$ \n\t\\é1a-]{0,8}"##,
        more in r#"[\[\]{}&*!|>'"$ \t\\é1-]{0,4}"#,
    ) {
        let files = [
            ("yaml", file(&format!("label: {noise}\nauth:\n  bearer: {CANARY}{more}"))),
            ("json", format!(r#"{{"network": {noise}"{CANARY}"{more}}}"#)),
            ("toml", format!("a = {noise}\nnetwork = '{CANARY}'{more}")),
        ];
        for (extension, text) in files {
            let error = load(extension, text).unwrap_err().to_string();
            prop_assert!(!error.contains(CANARY), "{error}");
        }
    }
}
