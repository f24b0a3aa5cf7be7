//! What a grant gives, and which grants are refused.

use connectors_core::ErrorKind::{Config, Denied, InvalidArguments};
use connectors_core::{ActionClass, Caller, Decision, Outcome, Result};
use connectors_db::{Grant, Right};
use serde_json::json;

use super::agent::{ada, execute};
use super::discovery::{patch, saved};
use super::shop::{self, own};
use super::{Agent, Sandbox, database};

pub(crate) async fn each_right_gives_its_own_fields(db: &dyn Sandbox) {
    shop::stock(db).await;
    for (grant, fields) in [
        (Grant::default(), &[][..]),
        (Grant::read(), &["Query.payroll", "Query.payroll_by_pk", "Query.payroll_aggregate"]),
        (Grant::new([Right::Insert]), &["Mutation.insert_payroll"]),
        (Grant::new([Right::Update]), &["Mutation.update_payroll"]),
        (Grant::new([Right::Delete]), &["Mutation.delete_payroll"]),
    ] {
        let agent = Agent::new(db, database(db).grant("payroll", grant)).await;
        let operations = agent.hub.operations(&ada(), "db").await.unwrap();
        assert_eq!(Vec::from_iter(operations.iter().map(|it| it.id.as_str())), fields);
    }
}

pub(crate) async fn a_filter_takes_constants_and_the_callers_values(db: &dyn Sandbox) {
    let filter = json!({
        "id": { "_in": { "$caller": "invoices" } },
        "_or": [{ "total": { "_gte": 10 } }, { "customer_id": { "_is_null": true } }],
    });
    let grants = shop::stock(db).await.grant("invoice", Grant::read().filter(filter));
    let agent = Agent::new(db, grants).await;
    let with = |ids| agent.acting_as(ada().with_attribute("invoices", ids));
    assert_eq!(with(json!([1, 3, 4, 7])).ids("invoice").await, [1, 4, 7]);
    assert_eq!(with(json!([])).ids("invoice").await, [0; 0]);
    with(json!(["1abc"])).refuses("{ invoice { id } }", Denied, "wrong type").await;
    agent.refuses("{ invoice { id } }", Denied, "`invoices`, which is not set").await;
    agent.refuses("{ customer(where: {invoices: {}}) { id } }", Denied, "not set").await;

    let rival = agent.acting_as(Caller::new("rival", "assistant", "zed"));
    assert_eq!(rival.ids("customer").await, [4]);
    assert_eq!(agent.ids("customer").await, [1, 2, 3]);
}

pub(crate) async fn a_filter_may_use_what_the_agent_cannot(db: &dyn Sandbox) {
    shop::stock(db).await;
    let grants = database(db)
        .grant(
            "customer",
            Grant::read().hide("secret").filter(json!({"secret": {"_eq": "hush-2"}})),
        )
        .grant("refund", Grant::read().filter(json!({ "item": { "invoice": own() } })));
    let agent = Agent::new(db, grants).await;
    assert_eq!((agent.ids("customer").await, agent.ids("refund").await), (vec![2], vec![1]));
    agent.refuses("{ refund { item { title } } }", InvalidArguments, "`item`").await;
}

pub(crate) async fn one_that_does_not_fit_is_an_error_when_saved(db: &dyn Sandbox) {
    let grants = shop::stock(db).await;
    db.run("CREATE VIEW large AS SELECT id FROM invoice").await;
    let agent = saved(db, grants).await.unwrap();
    let filtered = |filter| Grant::read().filter(filter);
    for (table, grant, words) in [
        ("payrol", Grant::read(), "no such table; did you mean `payroll`?"),
        ("payroll", Grant::read().hide("salry"), "did you mean `salary`?"),
        ("payroll", filtered(json!({ "salry": { "_eq": 1 } })), "did you mean `salary`?"),
        ("payroll", filtered(json!({ "salary": { "_eq": "42abc" } })), "takes an integer"),
        ("payroll", filtered(json!({ "salary": { "_like": "4%" } })), "does not apply"),
        ("payroll", filtered(json!({ "salary": { "_in": [null] } })), "is null"),
        ("payroll", filtered(json!({ "salary": {} })), "is empty"),
        ("payroll", filtered(json!({ "salary": 1 })), "takes an object"),
        ("payroll", Grant::read().rename("boss", "chief"), "not a relationship"),
        ("customer", filtered(json!({ "org": { "_eq": 42 } })), "takes text"),
        ("customer", Grant::all().hide("name"), "no insert could succeed"),
        ("large", Grant::all(), "a view can only be read"),
    ] {
        let patched = patch(&agent, json!({ table: grant })).await.unwrap_err();
        let created = saved(db, database(db).grant(table, grant)).await.err().unwrap();
        for error in [patched, created] {
            let message = error.message();
            assert_eq!(error.kind(), Config, "{error}");
            assert!(
                message.contains(&format!("tables.{table}")) && message.contains(words),
                "{error}"
            );
        }
    }
    let misspelt = patch(&agent, json!({ "customer": { "hidden": ["email"] } })).await;
    assert_eq!(misspelt.unwrap_err().kind(), Config);
    assert_eq!(agent.ids("customer").await, [1, 2, 3]);
}

pub(crate) async fn search_ranks_on_tags_and_notes_and_shows_them(db: &dyn Sandbox) {
    let grants = shop::stock(db)
        .await
        .grant("payroll", Grant::read().tag("compensation"))
        .grant("refund", Grant::read().note("Use it for chargebacks."));
    let agent = Agent::new(db, grants).await;
    for (query, table, shown) in [
        ("compensation", "Query.payroll", "Tags: compensation"),
        ("chargeback", "Query.refund", "Use it for chargebacks."),
    ] {
        let found = agent.search(query).await;
        assert!(found.to_text().contains(shown), "{}", found.to_text());
        assert_eq!(found.structured.unwrap()["hits"][0]["operation"], table);
    }
}

pub(crate) async fn a_relationship_can_be_renamed(db: &dyn Sandbox) {
    let grant = Grant::read().rename("invoices", "bills");
    let agent = Agent::new(db, shop::stock(db).await.grant("customer", grant)).await;
    let query =
        "{ customer_by_pk(id: 2) { bills { id } bills_aggregate { aggregate { count } } } }";
    let bob = json!({ "bills": [{ "id": 3 }], "bills_aggregate": { "aggregate": { "count": 1 } } });
    assert_eq!(agent.data(query).await["customer_by_pk"], bob);
}

async fn approved(agent: &Agent, mutation: &str) -> String {
    let Ok(Outcome::NeedsApproval(pending)) = agent.outcome(execute(mutation, json!({}))).await
    else {
        panic!("{mutation} did not wait");
    };
    agent.hub.decide(&ada(), &pending.id, Decision::Approve).await.unwrap();
    pending.id.clone()
}

pub(crate) async fn a_widened_filter_voids_an_approval(db: &dyn Sandbox) {
    let filter = json!({ "org": { "_in": { "$caller": "orgs" } } });
    let grants = shop::stock(db).await.grant("invoice", Grant::all().filter(filter));
    let of = |orgs: &[&str]| ada().with_attribute("orgs", orgs);
    let agent = saved(db, grants).await.unwrap().acting_as(of(&["acme"]));
    let before = shop::contents(db).await;
    let update =
        "mutation { update_invoice(where: {id: {_gt: 0}}, _set: {total: 0}) { affected_rows } }";

    let is_void = |resumed: Result<_>| resumed.unwrap_err().message().contains("is void");
    let by_caller = approved(&agent, update).await;
    let resumed = agent.hub.resume(of(&["acme", "rival"]), &by_caller).await;
    assert!(is_void(resumed));
    let by_grant = approved(&agent, update).await;
    patch(&agent, json!({ "invoice": { "filter": null } })).await.unwrap();
    assert!(is_void(agent.hub.resume(of(&["acme"]), &by_grant).await));
    assert_eq!(shop::contents(db).await, before);

    let unchanged = approved(&agent, update).await;
    assert!(matches!(agent.hub.resume(of(&["acme"]), &unchanged).await, Ok(Outcome::Done(_))));
}

pub(crate) async fn a_standing_permission_never_covers_a_bulk_delete(db: &dyn Sandbox) {
    let agent = Agent::asking(db, shop::stock(db).await);
    let delete_one = "mutation { delete_invoice_by_pk(id: 7) { id } }";
    let update =
        "mutation { update_invoice(where: {id: {_eq: 3}}, _inc: {total: 1}) { affected_rows } }";
    for (class, mutation) in [(ActionClass::Delete, delete_one), (ActionClass::Bulk, update)] {
        approved(&agent, mutation).await;
        agent.hub.set_standing_permission(&ada(), class, true).await.unwrap();
        agent.data(mutation).await;
    }
    approved(&agent, "mutation { delete_invoice(where: {id: {_eq: 3}}) { affected_rows } }").await;
}
