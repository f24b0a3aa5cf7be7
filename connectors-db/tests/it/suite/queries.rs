//! Reading.

use connectors_core::ErrorKind::{InvalidArguments, LimitExceeded};
use connectors_db::{Grant, RowLimits};
use serde_json::{Value, json};

use super::{Agent, Sandbox, database, set_up, shop};

pub(crate) async fn every_operator(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    for (condition, ids) in [
        ("{}", &[1, 2, 3][..]),
        ("{score: {_eq: 10}}", &[3]),
        ("{score: {_neq: 10}}", &[1]),
        ("{score: {_gt: 10}}", &[1]),
        ("{score: {_gte: 10}}", &[1, 3]),
        ("{score: {_lt: 30}}", &[3]),
        ("{score: {_lte: 30, _gt: 10}}", &[1]),
        ("{id: {_in: [2, 3, 4]}}", &[2, 3]),
        ("{id: {_in: []}}", &[]),
        ("{id: {_nin: [2, 4]}}", &[1, 3]),
        ("{score: {_is_null: true}}", &[2]),
        ("{score: {_is_null: false}}", &[1, 3]),
        (r#"{name: {_like: "A_a"}}"#, &[1]),
        (r#"{name: {_like: "a%"}}"#, &[]),
        (r#"{name: {_like: "%\\%"}}"#, &[3]),
        (r#"{name: {_like: "[A]*"}}"#, &[]),
        (r#"{name: {_ilike: "a%"}}"#, &[1]),
        (r#"{name: {_nlike: "%b"}}"#, &[1, 3]),
        (r#"{name: {_nilike: "%B"}}"#, &[1, 3]),
        (r#"{org: {_like: "ac%"}}"#, &[1, 2, 3]),
        ("{_and: [{id: {_gt: 1}}, {id: {_lt: 3}}]}", &[2]),
        ("{_or: [{id: {_eq: 1}}, {id: {_gt: 2}}]}", &[1, 3]),
        ("{_not: {id: {_eq: 1}}}", &[2, 3]),
        ("{invoices: {total: {_gt: 15}}}", &[1]),
        (r#"{invoices: {items: {title: {_eq: "pad"}}}}"#, &[1]),
        ("{_not: {invoices: {}}}", &[3]),
    ] {
        assert_eq!(agent.ids(&format!("customer(where: {condition})")).await, ids, "{condition}");
    }
    assert_eq!(agent.ids(r#"invoice(where: {customer: {name: {_eq: "Bob"}}})"#).await, [3]);
    assert_eq!(agent.ids(r#"invoice(where: {issued: {_gte: "2024-02-10"}})"#).await, [2]);
}

pub(crate) async fn order_limit_and_offset(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    for (list, ids) in [
        ("customer(order_by: {score: asc})", &[3, 1, 2][..]),
        ("customer(order_by: {score: desc})", &[2, 1, 3]),
        ("customer(order_by: {score: asc_nulls_first})", &[2, 3, 1]),
        ("customer(order_by: {score: desc_nulls_last})", &[1, 3, 2]),
        ("customer(order_by: {invoices_aggregate: {count: asc}})", &[3, 2, 1]),
        ("invoice(order_by: {total: desc, id: asc})", &[2, 1, 3, 7, 6]),
        ("invoice(order_by: [{customer_id: asc}, {total: desc}])", &[2, 1, 3, 6, 7]),
        ("invoice(order_by: {customer: {name: desc_nulls_last}})", &[3, 1, 2, 6, 7]),
        ("invoice(limit: 2, offset: 1)", &[2, 3]),
        ("invoice(offset: 4)", &[7]),
        ("invoice(limit: 0)", &[]),
    ] {
        assert_eq!(agent.ids(list).await, ids, "{list}");
    }
    agent.refuses("{ invoice(limit: -1) { id } }", InvalidArguments, "negative").await;
}

pub(crate) async fn an_order_in_a_variable_has_to_be_a_list(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let query = "query($by: [invoice_order_by!]) { invoice(order_by: $by, limit: 1) { id } }";
    let object = agent.call(query, json!({ "by": { "total": "desc", "id": "asc" } })).await;
    assert!(object.unwrap_err().message().contains("one key each"));
    let list = json!({ "by": [{ "total": "desc" }, { "id": "asc" }] });
    assert_eq!(agent.data_with(query, list).await, json!({ "invoice": [{ "id": 2 }] }));
}

pub(crate) async fn by_key(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let query = "{ customer_by_pk(id: 2) { name } none: customer_by_pk(id: 9) { name }
        item_by_pk(invoice_id: 1, place: 2) { title } }";
    let found =
        json!({"customer_by_pk": {"name": "Bob"}, "none": null, "item_by_pk": {"title": "ink"}});
    assert_eq!(agent.data(query).await, found);
}

pub(crate) async fn relationships_go_both_ways(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let down =
        "{ customer { invoices(order_by: {total: desc}, limit: 1) { id customer { name } } } }";
    let latest = |id, name| json!({ "invoices": [{ "id": id, "customer": { "name": name } }] });
    let customers = json!([latest(2, "Ada"), latest(3, "Bob"), { "invoices": [] }]);
    assert_eq!(agent.data(down).await["customer"], customers);
    let skipped = agent.data("{ customer(limit: 2) { invoices(offset: 1) { id } } }").await;
    assert_eq!(skipped["customer"], json!([{ "invoices": [{ "id": 2 }] }, { "invoices": [] }]));

    let composite = "{ item { refunds { reason item { title } } } }";
    let dry = json!({ "refunds": [{ "reason": "dry", "item": { "title": "ink" } }] });
    assert_eq!(agent.data(composite).await["item"], json!([{"refunds": []}, dry, {"refunds": []}]));
}

pub(crate) async fn relationships_follow_the_keys_own_equality(db: &dyn Sandbox) {
    let tables = "
        CREATE TABLE team (code {loose} NOT NULL PRIMARY KEY);
        CREATE TABLE game (id integer PRIMARY KEY, home {loose}, away {loose}, replay_of integer,
            FOREIGN KEY (home) REFERENCES team (code), FOREIGN KEY (away) REFERENCES team (code),
            FOREIGN KEY (replay_of) REFERENCES game (id));
        INSERT INTO team VALUES ('red'), ('blue');
        INSERT INTO game VALUES (1, 'red', 'blue', NULL), (2, 'RED', NULL, 1)";
    set_up(db, tables).await;
    let grants = database(db).grant("team", Grant::read()).grant("game", Grant::read());
    let agent = Agent::new(db, grants).await;
    let games = agent.data("{ game { team_by_home { code } game { id } games { id } } }").await;
    let first = json!({ "team_by_home": { "code": "red" }, "game": null, "games": [{ "id": 2 }] });
    let second = json!({ "team_by_home": { "code": "red" }, "game": { "id": 1 }, "games": [] });
    assert_eq!(games["game"], json!([first, second]));
    let red = agent.data(r#"{ team_by_pk(code: "red") { games_by_home { id } } }"#).await;
    assert_eq!(red["team_by_pk"]["games_by_home"], json!([{ "id": 1 }, { "id": 2 }]));
}

pub(crate) async fn aggregates(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let query = "{
        all: invoice_aggregate { aggregate {
            count dated: count(columns: [issued]) buyers: count(columns: [customer_id], distinct: true)
            sum { total } min { total issued } max { total } } }
        scores: customer_aggregate { aggregate { avg { score } sum { score } max { name } } }
        top: invoice_aggregate(order_by: {total: desc}, limit: 2) { aggregate { sum { total } } nodes { id } }
        none: invoice_aggregate(where: {id: {_gt: 99}}) { aggregate { count sum { total } } }
        customer { invoices_aggregate { aggregate { count sum { total } } } } }";
    let data = agent.data(query).await;
    let all = json!({ "count": 5, "dated": 2, "buyers": 3, "sum": { "total": "38.80" },
        "min": { "total": "1.50", "issued": "2024-01-05" }, "max": { "total": "20.20" } });
    assert_eq!(data["all"]["aggregate"], all);
    let scores = json!({"avg": {"score": 20.0}, "sum": {"score": 40}, "max": {"name": "Cy 100%"}});
    assert_eq!(data["scores"]["aggregate"], scores);
    let top = json!({"aggregate": {"sum": {"total": "30.30"}}, "nodes": [{"id": 2}, {"id": 1}]});
    assert_eq!(data["top"], top);
    let sum =
        |count, total: Value| json!({ "aggregate": { "count": count, "sum": { "total": total } } });
    assert_eq!(data["none"], sum(0, Value::Null));
    let each = [sum(2, "30.30".into()), sum(1, "5.00".into()), sum(0, Value::Null)];
    assert_eq!(data["customer"], json!(each.map(|it| json!({ "invoices_aggregate": it }))));
}

pub(crate) async fn keys_come_in_the_order_of_the_selection(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let query = "query($id: Int! = 2, $brief: Boolean = true) {
        z: invoice_aggregate { aggregate { count } __typename } __typename
        a: customer(where: {id: {_eq: $id}}) { ...who email @skip(if: $brief) ... on customer { invoices { total id } } } }
        fragment who on customer { name __typename key: id }";
    let text = concat!(
        r#"{"data":{"z":{"aggregate":{"count":5},"__typename":"invoice_aggregate"},"__typename":"Query","#,
        r#""a":[{"name":"Bob","__typename":"customer","key":2,"invoices":[{"total":"5.00","id":3}]}]}}"#,
    );
    assert_eq!(agent.text(query).await, text);
}

pub(crate) async fn a_built_in_scalar_stands_for_a_custom_one(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let query = "query($id: Int!, $least: Float!, $days: [String!]!) {
        invoice_by_pk(id: $id) { id } invoice(where: {total: {_gt: $least}, issued: {_in: $days}}) { id } }";
    let given = |day| json!({ "id": 3, "least": 10.5, "days": ["2024-01-05", day] });
    let found = json!({ "invoice_by_pk": { "id": 3 }, "invoice": [{ "id": 2 }] });
    assert_eq!(agent.data_with(query, given("2024-02-10")).await, found);
    assert!(agent.call(query, given("soon")).await.unwrap_err().message().contains("a date"));
    for misused in [
        r#"query($n: String = "1") { invoice(limit: $n) { id } }"#,
        r#"query($n: String = "1") { invoice(where: $n) { id } }"#,
        r#"query($n: Int = 1) { invoice(where: {org: {_eq: $n}}) { id } }"#,
        r#"query($n: [Int] = [1]) { invoice(where: {total: {_eq: $n}}) { id } }"#,
        r#"query($n: String = "yes") { invoice { id @skip(if: $n) } }"#,
    ] {
        agent.refuses(misused, InvalidArguments, "cannot be used where").await;
    }
}

pub(crate) async fn a_list_that_is_cut_says_so(db: &dyn Sandbox) {
    let mut rows = RowLimits::default();
    (rows.default_limit, rows.max_limit) = (1, 3);
    let agent = Agent::new(db, shop::stock(db).await.with_row_limits(rows)).await;
    for (query, count, cuts) in [
        ("{ rows: invoice { id } }", 1, json!([["rows", 1]])),
        ("{ rows: invoice(limit: 99) { id } }", 3, json!([["rows", 3]])),
        ("{ rows: invoice(limit: 2) { id } }", 2, json!([])),
        ("{ rows: customer(limit: 99) { id } }", 3, json!([])),
        ("{ rows: customer(limit: 2) { invoices { id } } }", 2, json!([["rows.invoices", 1]])),
    ] {
        let response = agent.call(query, json!({})).await.unwrap().structured.unwrap();
        let told = response["extensions"]["cut"].as_array().into_iter().flatten();
        assert_eq!(
            Value::from_iter(told.map(|it| json!([it["path"], it["limit"]]))),
            cuts,
            "{query}"
        );
        assert_eq!(response["data"]["rows"].as_array().unwrap().len(), count, "{query}");
    }
}

pub(crate) async fn the_total_of_rows_bounds_nesting(db: &dyn Sandbox) {
    let mut rows = RowLimits::default();
    rows.max_total = 50;
    let agent = Agent::new(db, shop::stock(db).await.with_row_limits(rows)).await;
    let nested = |depth| {
        let (open, close) = ("invoices { customer { ".repeat(depth), "} } ".repeat(depth));
        format!("{{ customer_by_pk(id: 1) {{ {open} id {close} }} }}")
    };
    agent.data(&nested(3)).await;
    agent.refuses(&nested(4), LimitExceeded, "rows.max_total").await;
}

pub(crate) async fn a_level_is_read_in_batches(db: &dyn Sandbox) {
    let tables = "
        CREATE TABLE digit (n integer PRIMARY KEY);
        INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
        CREATE TABLE box (id integer PRIMARY KEY, code varchar(9) UNIQUE);
        CREATE TABLE ball (id integer PRIMARY KEY, code varchar(9), FOREIGN KEY (code) REFERENCES box (code));
        INSERT INTO box SELECT a.n * 100 + b.n * 10 + c.n, concat('c', a.n, b.n, c.n) FROM digit a, digit b, digit c;
        INSERT INTO ball SELECT id, code FROM box";
    set_up(db, tables).await;
    let grants = database(db).grant("box", Grant::read()).grant("ball", Grant::read());
    let query = "{ box(limit: 1000) { id balls { id box { id } } } }";
    let expected =
        (0..1000).map(|id| json!({ "id": id, "balls": [{ "id": id, "box": { "id": id } }] }));
    assert_eq!(Agent::new(db, grants).await.data(query).await["box"], Value::from_iter(expected));
}

pub(crate) async fn a_view_is_read_under_its_filter(db: &dyn Sandbox) {
    shop::stock(db).await;
    db.run("CREATE VIEW large AS SELECT id, org, total FROM invoice WHERE total > 15").await;
    let agent =
        Agent::new(db, database(db).grant("large", Grant::read().filter(shop::own()))).await;
    assert_eq!(agent.ids("large(where: {total: {_gt: 1}})").await, [2]);
}
