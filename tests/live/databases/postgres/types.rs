//! Values go in and come back unchanged, whatever the session's settings.

use connectors::prelude::*;
use serde_json::{Value, json};

use super::{Postgres, open, run};
use crate::support::assert_fails;

const TYPES: &str = r#"
    CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'so "so"'); CREATE TYPE pair AS (a int, b text);
    CREATE DOMAIN small AS int2 CHECK (VALUE > 0); CREATE DOMAIN feeling AS mood;
    SELECT format('ALTER DATABASE %I SET %s', current_database(), it) FROM unnest(ARRAY[
        'TimeZone = ''Asia/Kathmandu''', 'DateStyle = ''German, DMY''', 'IntervalStyle = iso_8601', 'bytea_output = escape'
    ]) it \gexec
"#;

/// One table with a column `cN` of each type.
fn table(types: impl Iterator<Item = &'static str>) -> (Postgres, String) {
    let (columns, names): (Vec<_>, Vec<_>) =
        types.enumerate().map(|(at, ty)| (format!("c{at} {ty}"), format!("c{at}"))).unzip();
    let create = format!("{TYPES} CREATE TABLE t (id serial PRIMARY KEY, {})", columns.join(", "));
    (Postgres::with(&create), names.join(" "))
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn every_type_comes_back_as_it_went_in() {
    let cases = [
        ("int8", json!("-9223372036854775808")),
        ("small", json!(7)),
        ("numeric", json!("12345678901234567890.123456789")),
        ("numeric(6,2)", json!("2.50")),
        ("float4", json!(0.1)),
        ("float8", json!(1e-300)),
        ("bool", json!(false)),
        ("char(4)", json!("ab")),
        ("citext", json!("Ünï 😀")),
        ("uuid", json!("0a0eebc9-9c0b-4ef8-bb6d-6bb9bd380a11")),
        ("date", json!("1999-02-03")),
        ("time", json!("23:59:59.25")),
        ("timestamp", json!("1969-12-31T23:59:59.999999")),
        ("timestamptz", json!("2024-03-04T22:30:00Z")),
        ("bytea", json!("AP9cIg==")),
        ("mood", json!("so \"so\"")),
        ("feeling", json!("sad")),
        ("interval", json!("1 day 02:00:00")),
        ("inet", json!("192.0.2.0/24")),
        ("point", json!("(1,2)")),
        ("pair", json!("(1,x)")),
        ("daterange", json!("[2024-01-02,2024-03-04)")),
        ("mood[]", json!(["so \"so\"", null, "sad"])),
        ("text[]", json!(["NULL", "", "a,b", "\\\"{}"])),
        ("small[]", json!([1, 2])),
        ("int8[]", json!([["9007199254740993", 2], [3, null]])),
        ("float4[]", json!([0.1])),
        ("bool[]", json!([true, false])),
        ("bytea[]", json!(["AP8="])),
        ("timestamptz[]", json!(["2024-03-04T22:30:00Z"])),
        ("uuid[]", json!([])),
    ];
    let (db, names) = table(cases.iter().map(|case| case.0));
    let client = open(db.granting(&["t"])).await;
    let given = cases.iter().enumerate().map(|(at, (_, value))| format!("c{at}: {value} "));
    let insert = format!(
        "mutation {{ it: insert_t_one(object: {{ {} }}) {{ {names} }} }}",
        String::from_iter(given)
    );
    let row = run(&client, &insert).await.unwrap()["it"].take();
    for (at, (ty, value)) in cases.iter().enumerate() {
        assert_eq!(&row[format!("c{at}")], value, "{ty}");
        if !value.is_array() {
            let query = format!(
                "{{ t(where: {{c{at}: {{_eq: {value}}}}}, order_by: {{c{at}: asc}}) {{ id }} }}"
            );
            assert_eq!(run(&client, &query).await.unwrap(), json!({ "t": [{ "id": 1 }] }), "{ty}");
        }
    }
    assert_eq!(db.psql("SELECT extract(epoch FROM c13)::int8 FROM t"), "1709591400");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn values_that_json_or_the_calendar_lacks_are_text() {
    let cases: [(_, _, Value); _] = [
        ("date", "infinity", json!("infinity")),
        ("date", "0044-03-15 BC", json!("0044-03-15 BC")),
        ("timestamp", "-infinity", json!("-infinity")),
        ("timestamptz", "294276-12-31 23:59:59+00", json!("294276-12-31T23:59:59Z")),
        ("time", "24:00", json!("24:00:00")),
        ("numeric", "NaN", json!("NaN")),
        ("float8", "-Infinity", json!("-Infinity")),
        ("jsonb", r#"{"id": 9007199254740993}"#, json!({ "id": "9007199254740993" })),
        ("json[]", r#"{"{\"a\": 1}"}"#, json!([{ "a": 1 }])),
        ("int4[]", "[5:6]={1,2}", json!([1, 2])),
    ];
    let (db, names) = table(cases.iter().map(|case| case.0));
    let literals = Vec::from_iter(cases.iter().map(|case| format!("'{}'", case.1)));
    db.psql(&format!("INSERT INTO t VALUES (1, {})", literals.join(", ")));
    let data =
        run(&open(db.granting(&["t"])).await, &format!("{{ t {{ {names} }} }}")).await.unwrap();
    for (at, (ty, _, value)) in cases.iter().enumerate() {
        assert_eq!(&data["t"][0][format!("c{at}")], value, "{ty}");
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_value_that_would_be_changed_is_refused() {
    let (db, _) = table(
        [
            "numeric(6,2)",
            "timestamp(0)",
            "int2",
            "varchar(2)",
            "inet",
            "numeric(6,2)[]",
            "numeric(5,-2)",
        ]
        .into_iter(),
    );
    let client = open(db.granting(&["t"])).await;
    for (object, words) in [
        ("c0: 1.005", "would round"),
        (r#"c1: "2024-01-01T00:00:00.5""#, "would round"),
        ("c2: 40000", "out of range"),
        (r#"c3: "abc""#, "too long"),
        (r#"c3: "ab  ""#, "too long"),
        (r#"c4: "nowhere""#, "malformed"),
        (r#"c5: ["1.239"]"#, "would round"),
        ("c6: 150", "would round"),
    ] {
        let insert = format!("mutation {{ insert_t_one(object: {{{object}}}) {{ id }} }}");
        assert_fails(run(&client, &insert).await, ErrorKind::InvalidArguments, &[words]);
    }
    let none = run(&client, "{ t(where: {c2: {_eq: 40000}}) { id } }").await.unwrap();
    assert_eq!(none, json!({ "t": [] }));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn many_columns_and_long_aliases_are_no_obstacle() {
    let (db, names) = table(std::iter::repeat_n("int DEFAULT 1", 200));
    db.psql("INSERT INTO t DEFAULT VALUES");
    let alias = "a".repeat(100);
    let query = format!("{{ t {{ {names} {alias}1: id {alias}2: id }} }}");
    let data = run(&open(db.granting(&["t"])).await, &query).await.unwrap();
    assert_eq!(data["t"][0].as_object().unwrap().len(), 202);
}
