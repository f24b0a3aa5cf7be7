//! The builder alone: the specification's style table, and what no argument can do.

use connectors_core::{ErrorKind, Result};
use http::{HeaderMap, Method};
use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use serde_json::{Value, json};
use url::Url;

use super::{Request, seeded};
use crate::endpoint::Location::{Cookie, Header, Path, Query};
use crate::endpoint::{Encoding, Endpoint, Location, Parameter, Style};

fn parameter(name: &str, location: Location, style: Style, explode: bool) -> Parameter {
    Parameter {
        name: name.to_owned(),
        location,
        required: false,
        encoding: Encoding::Styled { style, explode, allow_reserved: false },
        multi_segment: false,
        schema: Value::Null,
    }
}

fn build(path: &str, parameters: Vec<Parameter>, arguments: Value) -> Result<Request> {
    let endpoint = Endpoint {
        method: Method::GET,
        path: path.to_owned(),
        server: None,
        parameters,
        body: None,
        accept: None,
        security: Vec::new(),
    };
    let base_url = Url::parse("https://api.example.com/v1/").unwrap();
    Request::build(&endpoint, &base_url, &HeaderMap::new(), arguments.as_object().unwrap())
}

/// What one parameter named `c` becomes.
fn written(parameter: Parameter, value: Value) -> Result<String> {
    let location = parameter.location;
    let path = if location == Path { "/{c}" } else { "/" };
    let request = build(path, vec![parameter], json!({location.group(): {"c": value}}))?;
    let header = |name| request.headers.get(name).map_or("", |it| it.to_str().unwrap());
    Ok(match location {
        Path => request.url.path().strip_prefix("/v1/").unwrap(),
        Header => header("c"),
        Cookie => header("cookie"),
        _ => request.url.query().unwrap_or_default(),
    }
    .to_owned())
}

#[test]
fn every_style_follows_the_table() {
    use Style::{DeepObject, Form, Label, Matrix, PipeDelimited, Simple, SpaceDelimited};
    let table = [
        (Path, Simple, false, ["x", "x,y", "B,2,G,1"]),
        (Path, Simple, true, ["x", "x,y", "B=2,G=1"]),
        (Path, Label, false, [".x", ".x,y", ".B,2,G,1"]),
        (Path, Label, true, [".x", ".x.y", ".B=2.G=1"]),
        (Path, Matrix, false, [";c=x", ";c=x,y", ";c=B,2,G,1"]),
        (Path, Matrix, true, [";c=x", ";c=x;c=y", ";B=2;G=1"]),
        (Query, Form, false, ["c=x", "c=x,y", "c=B,2,G,1"]),
        (Query, Form, true, ["c=x", "c=x&c=y", "B=2&G=1"]),
        (Query, SpaceDelimited, false, ["c=x", "c=x%20y", "c=B%202%20G%201"]),
        (Query, PipeDelimited, false, ["c=x", "c=x%7Cy", "c=B%7C2%7CG%7C1"]),
        (Query, PipeDelimited, true, ["c=x", "c=x&c=y", "B=2&G=1"]),
        (Query, Style::TabDelimited, false, ["c=x", "c=x%09y", "c=B%092%09G%091"]),
        (Query, DeepObject, true, ["c=x", "c%5B0%5D=x&c%5B1%5D=y", "c%5BB%5D=2&c%5BG%5D=1"]),
        (Header, Simple, false, ["x", "x,y", "B,2,G,1"]),
        (Header, Simple, true, ["x", "x,y", "B=2,G=1"]),
        (Cookie, Form, false, ["c=x", "c=x,y", "c=B,2,G,1"]),
        (Cookie, Style::Cookie, true, ["c=x", "c=x; c=y", "B=2; G=1"]),
    ];
    for (location, style, explode, expected) in table {
        let values = [json!("x"), json!(["x", "y"]), json!({"G": 1, "B": 2, "R": null})];
        let write = |value| written(parameter("c", location, style, explode), value).unwrap();
        assert_eq!(values.map(write), expected, "{location:?} {style:?} {explode}");
    }
}

#[test]
fn values_stay_exact() {
    for (value, expected) in [
        (json!(9_007_199_254_740_993_u64), "c=9007199254740993"),
        (json!(19.99), "c=19.99"),
        (json!(5.0), "c=5"),
        (json!(1e-7), "c=0.0000001"),
        (json!(false), "c=false"),
        (json!(""), "c="),
        (json!(["a,b", "é &+"]), "c=a%2Cb,%C3%A9%20%26%2B"),
        (json!([]), ""),
        (Value::Null, ""),
    ] {
        assert_eq!(written(parameter("c", Query, Style::Form, false), value).unwrap(), expected);
    }
}

#[test]
fn reserved_characters_and_documents() {
    let with = |encoding| Parameter { encoding, ..parameter("c", Query, Style::Form, true) };
    let reserved =
        with(Encoding::Styled { style: Style::Form, explode: true, allow_reserved: true });
    assert_eq!(written(reserved, json!("a/b:c&d#e")).unwrap(), "c=a/b:c%26d%23e");
    let document = with(Encoding::Content("application/json".into()));
    assert_eq!(written(document, json!({"a": 1})).unwrap(), "c=%7B%22a%22%3A1%7D");
}

#[test]
fn a_path_value_stays_in_its_place() {
    let single = || parameter("c", Path, Style::Simple, false);
    let multi = || Parameter { multi_segment: true, ..single() };
    assert_eq!(written(single(), json!("a/b?c#%2e")).unwrap(), "a%2Fb%3Fc%23%252e");
    assert_eq!(written(multi(), json!("docs/a b.md")).unwrap(), "docs/a%20b.md");
    for value in ["", ".", "..", "../a", "a/./b", "a\\..", "..;", "a\nb", "\u{85}"] {
        for parameter in [single(), multi()] {
            let error = written(parameter, json!(value)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArguments, "{value:?}");
        }
    }
    for value in ["/a", "a//b", "a/"] {
        assert!(written(multi(), json!(value)).is_err(), "{value}");
    }
    assert!(written(single(), json!([])).is_err());
}

#[test]
fn a_path_key_may_hold_a_query_or_a_fragment() {
    for (key, expected) in [
        ("/a/{id}#tags", "/v1/a/x%26y?kind=mine"),
        ("/a/{id}?acl", "/v1/a/x%26y?acl&kind=mine"),
        ("/a?kind=fixed&id={id}", "/v1/a?kind=fixed&id=x%26y"),
        ("/a?kind={kind}", "/v1/a?kind=mine"),
        ("/a{?kind}", "/v1/a?kind=mine"),
    ] {
        let parameters = vec![
            parameter("id", Path, Style::Simple, false),
            parameter("kind", Query, Style::Form, true),
        ];
        let arguments = json!({"path": {"id": "x&y"}, "query": {"kind": "mine"}});
        let url = build(key, parameters, arguments).unwrap().url;
        assert_eq!(&url[url::Position::BeforePath..], expected);
    }
}

#[test]
fn an_object_cannot_write_another_parameter() {
    let attempt = |query: Value| {
        let form = ["extra", "tenant_id", "page[size]", "at", "at[gte]"];
        let mut parameters = Vec::from(form.map(|name| parameter(name, Query, Style::Form, true)));
        parameters.push(parameter("page", Query, Style::DeepObject, true));
        build("/", parameters, json!({"query": query}))
    };
    assert!(
        attempt(json!({"extra": {"a": 1}, "page": {"after": 1}, "at": 1, "at[gte]": 2})).is_ok()
    );
    for query in [
        json!({"extra": {"tenant_id": 1}}),
        json!({"extra": {"Tenant.id": 1}}),
        json!({"extra": {"tenant_id[]": 1}}),
        json!({"extra": {"tenant_id": {"ne": 1}}}),
        json!({"extra": {"a": 1, "a[]": 2}}),
        json!({"extra": {"_method": "DELETE"}}),
        json!({"page": {"size": 1}}),
        json!({"page": {"a][b": 1}}),
    ] {
        assert_eq!(
            attempt(query.clone()).unwrap_err().kind(),
            ErrorKind::InvalidArguments,
            "{query}"
        );
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || r"(\.|/|%2e|%|\?|#|&|=|;|@|:|\\|\[|\]|\r\n| |é|a|a|b|pinned){0,4}";
    let leaf =
        prop_oneof![4 => text().prop_map(Value::from), 1 => any::<i64>().prop_map(Value::from)];
    leaf.prop_recursive(2, 6, 2, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..3).prop_map(|map| json!(map)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn an_argument_changes_only_its_own_place(
        value in any_value(),
        location in prop::sample::select(&[Path, Query, Header, Cookie]),
        style in prop::sample::select(&[Style::Simple, Style::Label, Style::Matrix, Style::Form, Style::DeepObject]),
        explode: bool,
        allow_reserved: bool,
        multi_segment: bool,
    ) {
        let encoding = Encoding::Styled { style, explode, allow_reserved };
        let parameters = vec![
            Parameter { encoding, multi_segment, ..parameter("c", location, style, explode) },
            parameter("pinned", Query, Style::Form, true),
            parameter("pinned", Cookie, Style::Form, true),
        ];
        let mut arguments = json!({"query": {"pinned": "1"}, "cookies": {"pinned": "1"}});
        arguments[location.group()]["c"] = value;
        let path = if location == Path { "/items/{c}/end" } else { "/items/1/end" };
        let Request { method, url, headers, .. } = match build(path, parameters, arguments) {
            Ok(request) => request,
            Err(error) => {
                prop_assert_eq!(error.kind(), ErrorKind::InvalidArguments);
                return Ok(());
            }
        };
        prop_assert_eq!((method, url.fragment()), (Method::GET, None));
        prop_assert!(url.as_str().starts_with("https://api.example.com/v1/items/"));
        let segments: Vec<_> = url.path().split('/').skip(1).collect();
        prop_assert!(segments.ends_with(&["end"]) && !segments.contains(&""));
        prop_assert!(segments.len() == 4 || (multi_segment && segments.len() > 4));
        prop_assert!(percent_decode_str(url.path()).decode_utf8_lossy().split('/').all(|it| it != ".."));
        prop_assert_eq!(url.query_pairs().filter(|(name, _)| name == "pinned").count(), 1);
        let cookies = headers["cookie"].to_str().unwrap().split(';');
        prop_assert_eq!(cookies.filter(|it| it.trim().starts_with("pinned=")).count(), 1);
        prop_assert!(headers.keys().all(|name| name == "c" || name == "cookie"));
    }
}
