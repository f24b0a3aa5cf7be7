//! Values and names come back as they went in.

use connectors_core::ErrorKind::InvalidArguments;
use connectors_db::Grant;
use serde_json::{Value, json};

use super::{Agent, Sandbox, database, set_up};

async fn open(db: &dyn Sandbox) -> Agent {
    let table = "CREATE TABLE sample (id {serial} PRIMARY KEY, big bigint, price decimal(15,2),
        ratio {float}, flag boolean, body varchar(500), born date, alarm time, seen {timestamp},
        sent {instant}, token {uuid}, doc {json}, raw {bytes})";
    set_up(db, table).await;
    Agent::new(db, database(db).grant("sample", Grant::all())).await
}

/// Stores a literal, and gives the row's id and what is then read.
async fn store(agent: &Agent, column: &str, literal: &str) -> (i64, Value) {
    let insert = format!(
        "mutation {{ row: insert_sample_one(object: {{{column}: {literal}}}) {{ id {column} }} }}"
    );
    let row = agent.data(&insert).await["row"].take();
    (row["id"].as_i64().unwrap(), row[column].clone())
}

pub(crate) async fn each_type_is_stored_read_and_found(db: &dyn Sandbox) {
    let agent = open(db).await;
    let uuid = "123e4567-e89b-12d3-a456-426614174000";
    for (column, literal, read) in [
        ("big", "9007199254740992", json!(9_007_199_254_740_992_i64)),
        ("big", "9007199254740993", json!("9007199254740993")),
        ("big", r#""-9223372036854775808""#, json!("-9223372036854775808")),
        ("price", "1234567890123.45", json!("1234567890123.45")),
        ("price", r#""0.1""#, json!("0.10")),
        ("ratio", "0.1", json!(0.1)),
        ("flag", "true", json!(true)),
        ("flag", "false", json!(false)),
        (
            "body",
            r#""é😀 \"q\" \\ \n '; DROP TABLE sample; -- ? $1""#,
            json!("é😀 \"q\" \\ \n '; DROP TABLE sample; -- ? $1"),
        ),
        ("born", r#""2024-02-29""#, json!("2024-02-29")),
        ("alarm", r#""23:59:01""#, json!("23:59:01")),
        // In much of America, the clocks skipped this time.
        ("seen", r#""2024-03-10 02:30:00""#, json!("2024-03-10T02:30:00")),
        ("seen", r#""2024-01-31T13:45:00.123456""#, json!("2024-01-31T13:45:00.123456")),
        ("sent", r#""2024-01-31T01:00:00+02:00""#, json!("2024-01-30T23:00:00Z")),
        ("token", &format!("{uuid:?}"), json!(uuid)),
        ("raw", r#""AP8QgA==""#, json!("AP8QgA==")),
    ] {
        let (id, stored) = store(&agent, column, literal).await;
        assert_eq!(stored, read, "{column}");
        for operand in [literal, &read.to_string()] {
            let found =
                agent.ids(&format!("sample(where: {{{column}: {{_eq: {operand}}}}})")).await;
            assert_eq!(found, [id], "{column}: {operand}");
        }
    }
}

pub(crate) async fn json_keeps_its_numbers(db: &dyn Sandbox) {
    let literal = r#"{id: 9007199254740993, list: [1, 0.5, null, true], text: "é\""}"#;
    let read = json!({ "id": "9007199254740993", "list": [1, 0.5, null, true], "text": "é\"" });
    assert_eq!(store(&open(db).await, "doc", literal).await.1, read);
}

pub(crate) async fn sums_are_exact(db: &dyn Sandbox) {
    let agent = open(db).await;
    db.run("INSERT INTO sample (big, price) VALUES (9007199254740992, 0.1), (1, 0.2)").await;
    let data = agent.data("{ sample_aggregate { aggregate { sum { big price } } } }").await;
    let sums = json!({ "big": "9007199254740993", "price": "0.30" });
    assert_eq!(data["sample_aggregate"]["aggregate"]["sum"], sums);
}

pub(crate) async fn a_value_of_the_wrong_type_is_refused(db: &dyn Sandbox) {
    let agent = open(db).await;
    for (column, literal) in [
        ("big", r#""42abc""#),
        ("big", "1.5"),
        ("price", r#""NaN""#),
        ("body", r#""a\u0000b""#),
        ("born", r#""2023-02-29""#),
        ("seen", r#""2024-01-31T10:00:00+02:00""#),
        ("raw", r#""not base64!""#),
    ] {
        let insert =
            format!("mutation {{ insert_sample_one(object: {{{column}: {literal}}}) {{ id }} }}");
        agent.refuses(&insert, InvalidArguments, &format!("`{column}` takes")).await;
    }
    store(&agent, "big", "9223372036854775807").await;
    let overflow =
        "mutation { update_sample(where: {id: {_gt: 0}}, _inc: {big: 1}) { affected_rows } }";
    agent.refuses(overflow, InvalidArguments, "out of range").await;
}

pub(crate) async fn a_row_is_never_scrubbed(db: &dyn Sandbox) {
    let url = Value::from(db.url());
    assert_eq!(store(&open(db).await, "body", &url.to_string()).await.1, url);
}

pub(crate) async fn odd_names_work_everywhere(db: &dyn Sandbox) {
    let tables = r#"
        CREATE TABLE "order" ("select" integer PRIMARY KEY, "año 2" integer, "a""b`c?" integer, "_and" integer);
        CREATE TABLE "order line" ("1st" integer PRIMARY KEY, "order" integer, FOREIGN KEY ("order") REFERENCES "order" ("select"));
        CREATE TABLE "date" (id integer PRIMARY KEY); CREATE TABLE order_aggregate (id integer PRIMARY KEY)"#;
    set_up(db, tables).await;
    let grants = database(db)
        .grant("order", Grant::all().filter(json!({ "año 2": { "_eq": 5 } })))
        .grant("order line", Grant::all())
        .grant("date", Grant::read())
        .grant("order_aggregate", Grant::read());
    let agent = Agent::new(db, grants).await;
    let insert = "mutation {
        insert_order_one(object: {select: 1, a_x22_b_x60_c_x3F_: 2, _x5F_and: 3}) { select }
        insert_order_x20_line_one(object: {_x31_st: 4, order: 1}) { order } }";
    agent.data(insert).await;
    let query = "{ date { id } order_aggregate { id } order(where: {_x5F_and: {_eq: 3}}) {
        a_xF1_o_x20_2 a_x22_b_x60_c_x3F_ order_x20_lines { _x31_st } } }";
    let order = json!({ "a_xF1_o_x20_2": 5, "a_x22_b_x60_c_x3F_": 2, "order_x20_lines": [{ "_x31_st": 4 }] });
    assert_eq!(
        agent.data(query).await,
        json!({ "date": [], "order_aggregate": [], "order": [order] })
    );
}

/// These break a plan that has the engine build the JSON.
pub(crate) async fn wide_rows_long_aliases_and_large_results_are_whole(db: &dyn Sandbox) {
    let names: Vec<_> = (0..60).map(|at| format!("c{at}")).collect();
    let columns: Vec<_> = names.iter().map(|it| format!("{it} integer DEFAULT 7")).collect();
    let table =
        format!("CREATE TABLE wide (id {{serial}} PRIMARY KEY, body text, {})", columns.join(", "));
    set_up(db, &table).await;
    let agent = Agent::new(db, database(db).grant("wide", Grant::all())).await;
    let (body, alias) = ("x".repeat(60_000), "a".repeat(100));
    let insert =
        "mutation($rows: [wide_insert_input!]!) { insert_wide(objects: $rows) { affected_rows } }";
    agent.data_with(insert, json!({ "rows": vec![json!({ "body": body }); 20] })).await;
    let data = agent.data(&format!("{{ wide {{ {alias}: body {} }} }}", names.join(" "))).await;
    let row = names.into_iter().map(|name| (name, json!(7))).chain([(alias, json!(body))]);
    assert!(data["wide"] == json!(vec![Value::from_iter(row); 20]));
}
