//! The routes by which a hidden row or column could show.

use connectors_core::ErrorKind::InvalidArguments;
use connectors_db::Grant;
use serde_json::{Value, json};

use super::shop::{self, contents, own};
use super::{Agent, Sandbox, database, set_up};

pub(crate) async fn a_hidden_column_is_like_a_missing_one(db: &dyn Sandbox) {
    let grants = shop::stock(db).await;
    let agent = Agent::new(db, grants.clone()).await;
    db.run("ALTER TABLE customer DROP COLUMN secret").await;
    let without = Agent::new(db, grants.grant("customer", Grant::all().filter(own()))).await;
    for document in [
        "{ customer { secret } }",
        "{ customer { secre } }",
        "{ invoice { customer { name: secret } } }",
        "{ customer(where: {secret: {_is_null: true}}) { id } }",
        "{ invoice(where: {customer: {secret: {_is_null: true}}}) { id } }",
        "{ customer(order_by: {secret: asc}) { id } }",
        "{ invoice(order_by: {customer: {secret: asc}}) { id } }",
        "{ customer_aggregate { aggregate { max { secret } } } }",
        "{ customer_aggregate { aggregate { count(columns: [secret]) } } }",
        r#"mutation { insert_customer_one(object: {name: "x", secret: "x"}) { id } }"#,
        r#"mutation { update_customer_by_pk(pk_columns: {id: 1}, _set: {secret: "x"}) { id } }"#,
        "mutation { delete_customer(where: {id: {_eq: 3}}) { returning { secret } } }",
    ] {
        assert_eq!(agent.refusal(document).await, without.refusal(document).await);
    }
    let schema =
        "{ __schema { types { name fields { name } inputFields { name } enumValues { name } } } }";
    let told = agent.text(schema).await + &agent.search("customer").await.to_text();
    assert!(told.contains("email") && !told.contains("secret") && !told.contains("payroll"));
}

pub(crate) async fn a_hidden_key_gives_no_relationship_and_no_order(db: &dyn Sandbox) {
    let grants =
        shop::stock(db).await.grant("invoice", Grant::read().hide("id").hide("customer_id"));
    let agent = Agent::new(db, grants).await;
    for query in [
        "{ invoice { customer { id } } }",
        "{ customer { invoices { org } } }",
        "{ invoice_by_pk(id: 1) { org } }",
    ] {
        agent.refuses(query, InvalidArguments, "does not have a field").await;
    }
    let data = agent.data("{ invoice(limit: 2) { total } }").await;
    assert_eq!(data["invoice"], json!([{ "total": "1.50" }, { "total": "2.00" }]));
}

pub(crate) async fn every_way_to_a_table_has_its_filter(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    assert_eq!(agent.ids("customer(where: {invoices: {total: {_eq: 777}}})").await, [0; 0]);
    assert_eq!(
        agent.ids("customer(where: {_not: {invoices: {total: {_gt: 99}}}})").await,
        [1, 2, 3]
    );
    assert_eq!(agent.ids(r#"invoice(where: {customer: {name: {_eq: "Zed"}}})"#).await, [0; 0]);
    assert_eq!(agent.ids("customer(where: {_or: [{id: {_eq: 4}}, {id: {_eq: 5}}]})").await, [0; 0]);
    assert_eq!(
        agent.ids("invoice(order_by: {customer: {score: desc_nulls_last}}, limit: 1)").await,
        [1]
    );
    db.run("INSERT INTO invoice (org, customer_id, total) VALUES ('rival', 3, 5000)").await;
    let richest = "customer(order_by: {invoices_aggregate: {max: {total: desc_nulls_last}}})";
    assert_eq!(agent.ids(richest).await, [1, 2, 3]);

    let query = "{ customer_by_pk(id: 4) { id } invoice_by_pk(id: 6) { customer { name } }
        ada: customer_by_pk(id: 1) { invoices_aggregate { aggregate { count max { total } } nodes { id } } } }";
    let summary = json!({ "aggregate": { "count": 2, "max": { "total": "20.20" } }, "nodes": [{ "id": 1 }, { "id": 2 }] });
    let expected = json!({ "customer_by_pk": null, "invoice_by_pk": { "customer": null }, "ada": { "invoices_aggregate": summary } });
    assert_eq!(agent.data(query).await, expected);
    let update = "mutation { row: update_invoice_by_pk(pk_columns: {id: 6}, _inc: {total: 1}) { customer { name } } }";
    assert_eq!(agent.data(update).await["row"]["customer"], Value::Null);
}

pub(crate) async fn a_filter_compares_exactly(db: &dyn Sandbox) {
    let table = "CREATE TABLE memo (id integer PRIMARY KEY, org {loose});
        INSERT INTO memo VALUES (1, 'acme'), (2, 'ACME'), (3, 'acmé'), (4, 'acme ')";
    set_up(db, table).await;
    for (filter, ids) in [
        (own(), &[1][..]),
        (json!({ "org": { "_in": ["acme", "other"] } }), &[1]),
        (json!({ "org": { "_like": "acme" } }), &[1]),
        (json!({ "org": { "_neq": "acme" } }), &[2, 3, 4]),
    ] {
        let agent = Agent::new(db, database(db).grant("memo", Grant::read().filter(filter))).await;
        assert_eq!(agent.ids("memo").await, ids);
    }
}

pub(crate) async fn no_error_depends_on_a_hidden_row(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let like =
        |start| format!(r#"{{ customer(where: {{name: {{_like: "{start}\\"}}}}) {{ id }} }}"#);
    assert_eq!(agent.refusal(&like("Ze")).await, agent.refusal(&like("Qq")).await);

    // Working `size` out fails for the rival's row alone.
    let view = "
        CREATE TABLE reading (id integer PRIMARY KEY, org varchar(9), amount bigint);
        INSERT INTO reading VALUES (1, 'acme', -3), (2, 'rival', -9223372036854775807 - 1);
        CREATE VIEW gauge AS SELECT id, org, abs(amount) AS size FROM reading";
    set_up(db, view).await;
    let agent = Agent::new(db, database(db).grant("gauge", Grant::read().filter(own()))).await;
    assert_eq!(agent.ids("gauge(where: {size: {_eq: 3}}, order_by: {size: asc})").await, [1]);
}

pub(crate) async fn a_constraints_error_quotes_nothing(db: &dyn Sandbox) {
    let (agent, before) = (shop::open(db).await, contents(db).await);
    for (set, reason) in [
        ("score: -1", "a constraint or a trigger of the table refused the row"),
        ("name: null", "a column that needs a value would be null"),
        (r#"email: "zed@rival.test""#, "a row with this unique value exists already"),
    ] {
        let update = format!(
            "mutation {{ u: update_customer_by_pk(pk_columns: {{id: 1}}, _set: {{{set}}}) {{ id }} }}"
        );
        assert_eq!(
            agent.refusal(&update).await.message(),
            format!("u: {reason}. Nothing was changed")
        );
    }
    assert_eq!(contents(db).await, before);
}

pub(crate) async fn an_insert_cannot_take_a_row_over(db: &dyn Sandbox) {
    let (agent, before) = (shop::open(db).await, contents(db).await);
    let insert = |more| {
        format!(
            r#"mutation {{ insert_customer_one(object: {{id: 4, name: "Mine"}} {more}) {{ id }} }}"#
        )
    };
    agent.refuses(&insert(""), InvalidArguments, "exists already").await;
    agent.refuses(&insert("on_conflict: {}"), InvalidArguments, "on_conflict").await;
    assert_eq!(contents(db).await, before);
}
