//! Secrets, auth methods, and the credentials that they give.

use http::HeaderMap;
use serde_json::{Value, json};
use url::Url;

use crate::ErrorKind;
use crate::auth::{Auth, Credential, Secret};

const CANARY: &str = "canary-0123456789";

fn forms() -> Vec<(Value, Auth)> {
    vec![
        (json!("auto"), Auth::default()),
        (json!("none"), Auth::None),
        (json!({"bearer": CANARY}), Auth::bearer(CANARY)),
        (json!({"basic": {"username": "ada", "password": CANARY}}), Auth::basic("ada", CANARY)),
        (json!({"headers": {"X-Key": CANARY}}), Auth::header("X-Key", CANARY)),
        (json!({"query": {"key": CANARY}}), Auth::query("key", CANARY)),
        (json!({"env": {"KEY": CANARY}}), Auth::env("KEY", CANARY)),
        (json!({"strategy": "vault"}), Auth::strategy("vault")),
    ]
}

fn attached(auth: &Auth, url: &str) -> (Url, HeaderMap) {
    let (mut url, mut headers) = (url.parse().unwrap(), HeaderMap::new());
    auth.credential().unwrap().attach(&mut url, &mut headers);
    (url, headers)
}

#[test]
fn each_method_round_trips_and_fits_its_schema() {
    let schema = schemars::schema_for!(Auth).to_value();
    assert!(!schema.to_string().contains(Secret::REDACTED));
    for (written, auth) in forms() {
        assert_eq!(serde_json::from_value::<Auth>(written.clone()).unwrap(), auth);
        assert_eq!(Secret::exposing(|| json!(auth)), written);
        assert!(jsonschema::is_valid(&schema, &written), "{written}");
    }
}

#[test]
fn nothing_prints_or_exports_a_secret() {
    for (_, auth) in forms() {
        let shown = format!("{auth:?} {} {:?}", json!(auth), auth.credential().unwrap());
        assert!(!shown.contains(CANARY), "{shown}");
    }
}

#[test]
fn exposing_nests_and_ends_with_a_panic() {
    Secret::exposing(|| {
        Secret::exposing(|| ());
        assert!(Secret::is_exposing());
        assert!(!std::thread::spawn(Secret::is_exposing).join().unwrap());
    });
    assert!(std::panic::catch_unwind(|| Secret::exposing(|| panic!("inside"))).is_err());
    assert!(!Secret::is_exposing());
}

#[test]
fn a_redacted_export_cannot_be_read_back() {
    let error = serde_json::from_value::<Auth>(json!(Auth::bearer(CANARY))).unwrap_err();
    assert!(error.to_string().contains("put the real value back"), "{error}");
}

#[test]
fn a_whole_number_is_a_secret() {
    let auth = serde_json::from_value::<Auth>(json!({"basic": {"username": 12345}}));
    assert_eq!(auth.unwrap(), Auth::basic("12345", ""));
}

#[test]
fn a_value_of_the_wrong_shape_is_not_quoted() {
    for written in [
        json!(CANARY),
        json!([CANARY]),
        json!(123456789),
        json!({"bearer": [CANARY]}),
        json!({"bearer": 0.0123456789}),
        json!({"basic": CANARY}),
        json!({"headers": CANARY}),
        json!({"query": {"key": {"value": CANARY}}}),
        json!({"none": CANARY}),
        json!({"strategy": 123456789}),
        json!({"bearer": CANARY, "query": {"key": CANARY}}),
    ] {
        let error = serde_json::from_value::<Auth>(written).unwrap_err().to_string();
        assert!(!error.contains("123456789"), "{error}");
    }
}

#[test]
fn a_misspelt_key_is_named() {
    for (written, key) in [
        (json!({"baerer": CANARY}), "`baerer`"),
        (json!({"basic": {"username": "ada", "pasword": CANARY}}), "`pasword`"),
    ] {
        let error = serde_json::from_value::<Auth>(written).unwrap_err().to_string();
        assert!(error.contains(key) && !error.contains(CANARY), "{error}");
    }
}

#[test]
fn a_bad_credential_is_refused_without_its_value() {
    let twice = [("X-Key".into(), CANARY.into()), ("x-key".into(), CANARY.into())];
    for (auth, problem) in [
        (Auth::bearer(" \n"), "empty"),
        (Auth::bearer(format!("{CANARY}\r\nX-Admin: 1")), "line break"),
        (Auth::basic("", ""), "empty"),
        (Auth::basic(format!("ada:{CANARY}"), ""), "`:`"),
        (Auth::header(format!("X-Key: {CANARY}"), "1"), "header name"),
        (Auth::header("Host", CANARY), "cannot be set"),
        (Auth::header("Content-Length", CANARY), "cannot be set"),
        (Auth::Headers(twice.into()), "twice"),
        (Auth::query("", CANARY), "no name"),
        (Auth::query("key", ""), "empty"),
        (Auth::env(format!("KEY={CANARY}"), "1"), "name"),
        (Auth::env("KEY", format!("{CANARY}\0")), "NUL"),
    ] {
        let error = Credential::try_from(auth).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.message().contains(problem) && !error.message().contains(CANARY), "{error}");
    }
}

#[test]
fn headers_are_tidied_and_marked_sensitive() {
    for (auth, sent) in [
        (Auth::bearer(" abc\n"), "Bearer abc"),
        (Auth::bearer("bearer abc"), "Bearer abc"),
        (Auth::header("authorization", "Token abc\r\n"), "Token abc"),
        (Auth::basic("ada", "secret \n"), "Basic YWRhOnNlY3JldCA="),
    ] {
        let (_, headers) = attached(&auth, "https://api.test");
        assert_eq!(headers["authorization"], sent);
        assert!(headers["authorization"].is_sensitive());
    }
}

#[test]
fn a_query_key_replaces_its_namesakes_and_nothing_else() {
    let (url, _) =
        attached(&Auth::query("key", "a&b"), "https://api.test/?q=1,2%20x&key=1&%6bey=2&flag");
    assert_eq!(url.query(), Some("q=1,2%20x&flag&key=a%26b"));
}

#[test]
fn a_variable_is_trimmed_unless_it_is_a_file() {
    let credential =
        Credential::default().with_env("A", "abc\n").unwrap().with_env("B", "one\ntwo\n").unwrap();
    let env: Vec<_> = credential.env().map(|(name, value)| (name, value.expose())).collect();
    assert_eq!(env, [("A", "abc"), ("B", "one\ntwo\n")]);
}
