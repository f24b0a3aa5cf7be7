//! Inserts, updates and deletes.

use connectors_core::ErrorKind::{Denied, InvalidArguments, LimitExceeded};
use connectors_db::{Grant, Right, RowLimits};
use serde_json::{Value, json};

use super::shop::{self, contents, own};
use super::{Agent, Sandbox, database, set_up};

pub(crate) async fn inserts_get_the_filters_columns(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let mutation = r#"mutation {
        one: insert_customer_one(object: {name: "Di"}) { id org score }
        many: insert_invoice(objects: [{total: 1, customer_id: 6}, {total: "2.5"}, {total: 3, org: "acme"}]) {
            returning { id org total customer { name } } affected_rows }
        none: insert_item(objects: []) { affected_rows returning { title } } }"#;
    let row = |id, total, customer| json!({ "id": id, "org": "acme", "total": total, "customer": customer });
    let rows = [
        row(8, "1.00", json!({"name": "Di"})),
        row(9, "2.50", Value::Null),
        row(10, "3.00", Value::Null),
    ];
    let expected = json!({
        "one": { "id": 6, "org": "acme", "score": null },
        "many": { "returning": rows, "affected_rows": 3 },
        "none": { "affected_rows": 0, "returning": [] },
    });
    assert_eq!(agent.data(mutation).await, expected);
}

pub(crate) async fn a_hidden_column_is_filled_too(db: &dyn Sandbox) {
    let grant = Grant::all().hide("org").filter(own());
    let agent = Agent::new(db, shop::stock(db).await.grant("customer", grant)).await;
    agent.data(r#"mutation { insert_customer_one(object: {name: "Di"}) { id } }"#).await;
    assert_eq!(contents(db).await["customer"][5]["org"], "acme");
}

pub(crate) async fn updates_reach_only_the_filters_rows(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let mutation = r#"mutation {
        many: update_invoice(where: {total: {_gt: 10}}, _inc: {total: 0.2}, _set: {issued: null}) {
            affected_rows returning { total issued } }
        same: update_customer(where: {id: {_eq: 1}}, _set: {name: "Ada"}) { affected_rows }
        moved: update_item_by_pk(pk_columns: {invoice_id: 2, place: 1}, _set: {place: 5}) { place title }
        hidden: update_customer_by_pk(pk_columns: {id: 4}, _set: {name: "Mine"}) { id } }"#;
    let data = agent.data(mutation).await;
    let mut rows = data["many"]["returning"].as_array().unwrap().clone();
    rows.sort_by_key(Value::to_string);
    assert_eq!(rows, ["10.30", "20.40"].map(|it| json!({ "total": it, "issued": null })));
    assert_eq!(
        (&data["many"]["affected_rows"], &data["same"]["affected_rows"]),
        (&2.into(), &1.into())
    );
    assert_eq!(data["moved"], json!({ "place": 5, "title": "pad" }));
    assert_eq!(data["hidden"], Value::Null);
    let after = contents(db).await;
    assert_eq!([&after["invoice"][3]["total"], &after["customer"][3]["name"]], ["999.00", "Zed"]);
}

pub(crate) async fn deletes_reach_only_the_filters_rows(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    let mutation = "mutation {
        one: delete_invoice_by_pk(id: 2) { total items { title } }
        many: delete_invoice(where: {id: {_gt: 3}}) { affected_rows returning { org } }
        hidden: delete_customer_by_pk(id: 5) { id } }";
    let expected = json!({
        "one": { "total": "20.20", "items": [{ "title": "pad" }] },
        "many": { "affected_rows": 2, "returning": [{ "org": "acme" }, { "org": "acme" }] },
        "hidden": null,
    });
    assert_eq!(agent.data(mutation).await, expected);
    let after = contents(db).await;
    let left = ["customer", "invoice", "item"].map(|it| after[it].as_array().unwrap().len());
    assert_eq!(left, [5, 4, 3]);
}

pub(crate) async fn a_document_is_one_transaction(db: &dyn Sandbox) {
    let (agent, before) = (shop::open(db).await, contents(db).await);
    let mutation = r#"mutation {
        delete_invoice_by_pk(id: 7) { id }
        insert_customer_one(object: {name: "Di"}) { id }
        last: update_customer_by_pk(pk_columns: {id: 1}, _set: {name: null}) { id } }"#;
    let words = "last: a column that needs a value would be null. Nothing was changed";
    agent.refuses(mutation, InvalidArguments, words).await;
    assert_eq!(contents(db).await, before);
}

pub(crate) async fn no_row_can_leave_the_filter(db: &dyn Sandbox) {
    let small = json!({ "_and": [own(), { "total": { "_lt": 100 } }] });
    let grants = shop::stock(db).await.grant("invoice", Grant::all().filter(small));
    let (agent, before) = (Agent::new(db, grants).await, contents(db).await);
    for write in [
        r#"insert_invoice_one(object: {total: 1, org: "rival"})"#,
        r#"insert_invoice_one(object: {total: 1, org: "ACME"})"#,
        "insert_invoice_one(object: {total: 100})",
        r#"update_invoice_by_pk(pk_columns: {id: 1}, _set: {org: "rival"})"#,
        "update_invoice_by_pk(pk_columns: {id: 1}, _set: {total: 100})",
        "update_invoice(where: {id: {_gt: 0}}, _inc: {total: 85})",
    ] {
        agent
            .refuses(&format!("mutation {{ {write} {{ __typename }} }}"), Denied, "row filter")
            .await;
    }
    assert_eq!(contents(db).await, before);
}

pub(crate) async fn a_key_cannot_point_at_a_hidden_row(db: &dyn Sandbox) {
    let grants = shop::stock(db).await;
    let before = contents(db).await;
    let only_items = database(db).grant("item", grants.tables["item"].clone());
    let (agent, packer) = (Agent::new(db, grants).await, Agent::new(db, only_items).await);
    for (agent, write) in [
        (&agent, "insert_invoice_one(object: {total: 1, customer_id: KEY})"),
        (&agent, "update_invoice_by_pk(pk_columns: {id: 1}, _set: {customer_id: KEY})"),
        (&agent, "update_invoice_by_pk(pk_columns: {id: 3}, _inc: {customer_id: STEP})"),
        (&agent, "insert_item_one(object: {invoice_id: KEY, place: 9})"),
        (&packer, "insert_item_one(object: {invoice_id: KEY, place: 9})"),
        (
            &packer,
            "update_item_by_pk(pk_columns: {invoice_id: 2, place: 1}, _set: {invoice_id: KEY, place: 9})",
        ),
    ] {
        let at = |key: i32| {
            let write =
                write.replace("KEY", &key.to_string()).replace("STEP", &(key - 2).to_string());
            format!("mutation {{ {write} {{ __typename }} }}")
        };
        let (hidden, missing) = (agent.refusal(&at(4)).await, agent.refusal(&at(99)).await);
        assert!(hidden.message().contains("a row that does not exist"), "{hidden}");
        assert_eq!(hidden, missing);
    }
    assert_eq!(contents(db).await, before);
}

pub(crate) async fn a_delete_cascades_only_within_the_grant(db: &dyn Sandbox) {
    let grants = shop::stock(db).await;
    let (before, delete) = (contents(db).await, "mutation { delete_invoice_by_pk(id: 1) { id } }");
    let others = Grant::all().filter(json!({ "reason": { "_neq": "dry" } }));
    for refunds in [Grant::default(), Grant::read(), others] {
        let agent = Agent::new(db, grants.clone().grant("refund", refunds)).await;
        agent.refuses(delete, Denied, "beyond the grant").await;
    }
    assert_eq!(contents(db).await, before);
    Agent::new(db, grants.grant("refund", Grant::all())).await.data(delete).await;
    assert_eq!(contents(db).await["refund"], json!([{ "id": 2 }]));
}

pub(crate) async fn a_changed_key_cascades_only_within_the_grant(db: &dyn Sandbox) {
    let tables = "
        CREATE TABLE shelf (id integer PRIMARY KEY);
        CREATE TABLE book (id integer PRIMARY KEY, shelf_id integer,
            FOREIGN KEY (shelf_id) REFERENCES shelf (id) ON UPDATE CASCADE ON DELETE SET NULL);
        INSERT INTO shelf VALUES (1); INSERT INTO book VALUES (1, 1)";
    set_up(db, tables).await;
    let grants = database(db).grant("shelf", Grant::all());
    let reader = Agent::new(db, grants.clone().grant("book", Grant::read())).await;
    let editor = Agent::new(db, grants.grant("book", Grant::read().and_update())).await;
    for (write, shelf) in [
        ("mutation { update_shelf_by_pk(pk_columns: {id: 1}, _set: {id: 2}) { id } }", json!(2)),
        ("mutation { delete_shelf_by_pk(id: 2) { id } }", Value::Null),
    ] {
        reader.refuses(write, Denied, "beyond the grant").await;
        editor.data(write).await;
        assert_eq!(reader.data("{ book { shelf_id } }").await["book"][0]["shelf_id"], shelf);
    }
}

pub(crate) async fn rows_that_cascade_to_each_other_are_deleted(db: &dyn Sandbox) {
    let table = "
        CREATE TABLE post (id integer PRIMARY KEY, parent integer,
            FOREIGN KEY (parent) REFERENCES post (id) ON DELETE CASCADE);
        INSERT INTO post VALUES (1, NULL), (2, 1), (3, 2), (4, NULL)";
    set_up(db, table).await;
    let agent = Agent::new(db, database(db).grant("post", Grant::all())).await;
    let data =
        agent.data("mutation { delete_post(where: {id: {_lt: 3}}) { affected_rows } }").await;
    assert_eq!(data["delete_post"]["affected_rows"], 2);
    assert_eq!(agent.ids("post").await, [4]);
}

pub(crate) async fn a_delete_that_a_key_refuses_says_why(db: &dyn Sandbox) {
    let delete = "mutation { delete_customer_by_pk(id: 2) { id } }";
    shop::open(db).await.refuses(delete, InvalidArguments, "other rows still refer").await;
}

pub(crate) async fn too_many_changes_roll_back(db: &dyn Sandbox) {
    let mut rows = RowLimits::default();
    rows.max_affected = 3;
    let grants = shop::stock(db).await.grant("refund", Grant::all()).with_row_limits(rows);
    let (agent, before) = (Agent::new(db, grants).await, contents(db).await);
    let three = "update_customer(where: {id: {_gt: 0}}, _set: {score: 1}) { affected_rows }";
    for writes in [
        "update_invoice(where: {id: {_gt: 0}}, _set: {total: 0}) { affected_rows }",
        "insert_invoice(objects: [{total: 1}, {total: 2}, {total: 3}, {total: 4}]) { affected_rows }",
        "delete_invoice_by_pk(id: 1) { id }",
        &format!("{three} delete_invoice_by_pk(id: 7) {{ id }}"),
    ] {
        agent
            .refuses(&format!("mutation {{ {writes} }}"), LimitExceeded, "rows.max_affected")
            .await;
    }
    assert_eq!(contents(db).await, before);
    agent.data(&format!("mutation {{ {three} }}")).await;
}

pub(crate) async fn a_null_or_missing_variable_never_widens(db: &dyn Sandbox) {
    let (agent, before) = (shop::open(db).await, contents(db).await);
    for (ty, condition) in [
        ("String", "{title: {_eq: $v}}"),
        ("String", "{title: {_neq: $v}}"),
        ("String", "{place: {_gt: 0}, title: {_like: $v}}"),
        ("String", "{_not: {title: {_eq: $v}}}"),
        ("String", "{invoice: {org: {_eq: $v}}}"),
        ("[String!]", "{title: {_nin: $v}}"),
        ("Boolean", "{title: {_is_null: $v}}"),
        ("String_comparison_exp", "{title: $v}"),
        ("item_bool_exp", "{_not: $v}"),
        ("[item_bool_exp!]", "{_and: $v}"),
        ("invoice_bool_exp", "{invoice: $v}"),
    ] {
        let read = format!("query($v: {ty}) {{ item(where: {condition}) {{ title }} }}");
        let write =
            format!("mutation($v: {ty}) {{ delete_item(where: {condition}) {{ affected_rows }} }}");
        for (document, variables) in
            [&read, &write].into_iter().flat_map(|it| [(it, json!({})), (it, json!({"v": null}))])
        {
            let error = agent.call(document, variables).await.unwrap_err();
            let message = error.message();
            assert!(
                message.contains("is null") || message.contains("was not given"),
                "{document}: {error}"
            );
        }
    }
    for empty in ["{}", "{title: {}}", "{_and: []}", "{_or: [{}]}"] {
        let delete = format!("mutation {{ delete_item(where: {empty}) {{ affected_rows }} }}");
        agent.refuses(&delete, InvalidArguments, "is empty").await;
    }
    assert_eq!(contents(db).await, before);
}

pub(crate) async fn without_read_a_write_tells_nothing(db: &dyn Sandbox) {
    shop::stock(db).await;
    let grant = Grant::new([Right::Insert, Right::Update]);
    let agent = Agent::new(db, database(db).grant("payroll", grant)).await;
    let insert = "insert_payroll(objects: {id: 2, salary: 1})";
    let update = |condition| format!("update_payroll(where: {condition}, _inc: {{salary: 0}})");
    let returning = format!("mutation {{ {insert} {{ returning {{ salary }} }} }}");
    agent.refuses(&returning, InvalidArguments, "`returning`").await;
    let probing = format!("mutation {{ {} {{ affected_rows }} }}", update("{salary: {_gt: 4000}}"));
    agent.refuses(&probing, InvalidArguments, "`salary`").await;
    let both = format!(
        "mutation {{ {insert} {{ affected_rows }} {} {{ affected_rows }} }}",
        update("{id: {_gt: 0}}")
    );
    assert_eq!(agent.data(&both).await["update_payroll"]["affected_rows"], 2);
}
