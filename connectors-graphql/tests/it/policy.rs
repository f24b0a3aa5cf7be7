//! Policy reaches every field, whatever wraps it.

use connectors_core::ErrorKind::{Denied, InvalidArguments};
use connectors_core::policy::{Approval, Narrowing, Pin, Rules};
use connectors_core::{Decision, Outcome, Risk, Role, Source as _};
use serde_json::{Value, json};

use crate::support::{Shop, ran, unattended};

#[tokio::test]
async fn nothing_hides_a_denied_root_field() {
    let shop = Shop::under(unattended().deny(["Mutation.deleteOrder", "Query.audit"])).await;
    for query in [
        "mutation { deleteOrder(id: 1) }",
        "mutation { createOrder: deleteOrder(id: 1) }",
        "mutation { ... { ... on Mutation { deleteOrder(id: 1) } } }",
        "mutation { ...A } fragment A on Mutation { ...B } fragment B on Mutation { deleteOrder(id: 1) }",
        "mutation($no: Boolean = false) { deleteOrder(id: 1) @include(if: $no) }",
        "mutation { __typename createOrders(inputs: []) { id } deleteOrder(id: 1) }",
        "{ root { root { audit { entry } } } }",
    ] {
        shop.refuses(query, Denied, "is not allowed").await;
    }
    ran(shop.run("{ audit: me { name } }").await);
}

#[tokio::test]
async fn an_allow_list_covers_the_root_type_at_any_depth() {
    let shop = Shop::under(Rules::default().allow(["Query.root", "Query.me"])).await;
    shop.refuses("{ root { audit { entry } } }", Denied, "`Query.audit`").await;
    ran(shop.run("{ root { me { salary } } }").await);

    let shop = Shop::under(Rules::default().approval_for("Query.audit", Approval::Ask)).await;
    assert!(matches!(
        shop.run("{ root { audit { entry } } }").await,
        Ok(Outcome::NeedsApproval(_))
    ));
}

#[tokio::test]
async fn each_root_field_is_a_step_with_its_risk_and_arguments() {
    let shop = Shop::under(Rules::default()).await;
    let query = r#"mutation($id: ID!) {
        createOrder(input: {tenant: 1, item: "ink"}) { id }
        a: deleteOrder(id: $id) ...Again b: deleteOrder(id: $id)
    } fragment Again on Mutation { a: deleteOrder(id: $id) }"#;
    let waiting =
        shop.call(json!({"query": query, "variables": {"id": 9007199254740993u64}})).await;
    let Ok(Outcome::NeedsApproval(pending)) = waiting else { panic!("{waiting:?}") };
    let steps = pending.steps.iter().map(|it| (&*it.operation, it.risk, it.arguments.clone()));
    let delete = ("Mutation.deleteOrder", Risk::Destructive, json!({"id": 9007199254740993u64}));
    let create =
        ("Mutation.createOrder", Risk::Write, json!({"input": {"tenant": 1, "item": "ink"}}));
    assert_eq!(Vec::from_iter(steps), [create, delete.clone(), delete]);
    assert!(shop.server.take().is_empty());

    shop.hub.decide(&shop.caller, &pending.id, Decision::Approve).await.unwrap();
    ran(shop.hub.resume(shop.caller.clone(), &pending.id).await);
    assert_eq!(shop.server.take().len(), 1);
}

#[tokio::test]
async fn read_only_leaves_queries() {
    let shop = Shop::open(|server| server.source().read_only()).await;
    shop.refuses("mutation { deleteOrder(id: 1) }", Denied, "`Mutation.deleteOrder`").await;
    ran(shop.run("{ me { name } }").await);
}

#[tokio::test]
async fn a_nested_field_is_denied_by_every_way_to_it() {
    for denied in ["User.email", "Actor.email", "Contact.email", "*.email"] {
        let shop = Shop::under(Rules::default().deny(denied)).await;
        for query in [
            "{ me { name: email } }",
            "{ order(id: 1) { buyer { orders { buyer { ...F } } } } } fragment F on User { email }",
            "{ actor { email } }",
            "{ contact { email } }",
            r#"{ search(text: "") { ... on User { email } } }"#,
            r#"{ search(text: "") { ... on Contact { email } } }"#,
        ] {
            shop.refuses(query, Denied, ".email` is not allowed").await;
        }
        ran(shop.run("{ actor { email: name } }").await);
    }
    let shop = Shop::under(Rules::default().deny("User.email")).await;
    ran(shop.run("{ actor { ... on Bot { email } } }").await);
}

#[tokio::test]
async fn a_narrowing_denies_a_nested_field_to_its_callers_only() {
    let narrowing = Narrowing::for_roles([Role::Member]).deny("User.salary");
    let mut shop = Shop::under(Rules::default().narrow(narrowing)).await;
    shop.refuses("{ me { salary } }", Denied, "line 1, column 8: `User.salary`").await;
    shop.caller = shop.caller.with_role(Role::Admin);
    ran(shop.run("{ me { salary } }").await);
}

#[tokio::test]
async fn only_entries_that_match_nothing_are_reported() {
    let rules = Rules::default().deny(["User.salary", "User.emial"]);
    let rules = rules.pin(Pin::fixed("User.orders", "tenant", 1)).pin(Pin::fixed("*", "nope", 1));
    let shop = Shop::under(rules).await;
    let report = shop.hub.check_connection(&shop.caller, "shop").await.unwrap();
    let problems: Vec<_> = report.problems.iter().map(ToString::to_string).collect();
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert!(problems[0].contains("did you mean `User.email`?"), "{problems:?}");
    assert!(problems[1].contains("`nope`"), "{problems:?}");
}

fn restricted() -> Rules {
    (Rules::default().deny(["User.salary", "Query.audit"]))
        .pin(Pin::fixed("*", "tenant", 1))
        .pin(Pin::fixed("Mutation.create*", "/input/tenant", 1))
}

#[tokio::test]
async fn no_hint_names_what_is_hidden() {
    let (open, closed) = (Shop::under(Rules::default()).await, Shop::under(restricted()).await);
    for (query, hidden) in [
        ("{ me { salari } }", "salary"),
        ("{ audi { entry } }", "audit"),
        ("{ me { orders(tenan: 1) { id } } }", "tenant"),
        ("{ me { ... on Audi { entry } } }", "Audit"),
        ("{ me { ... on Audit { entri } } }", "entry"),
        (r#"mutation { createOrder(input: {item: "", tenan: 1}) { id } }"#, "tenant"),
    ] {
        open.refuses(query, InvalidArguments, &format!("did you mean `{hidden}`?")).await;
        let error = closed.run(query).await.unwrap_err();
        assert!(!error.message().contains(&format!("`{hidden}`?")), "{error}");
    }
}

#[tokio::test]
async fn introspection_shows_only_the_view() {
    let all = "{ __schema { mutationType { name } subscriptionType { name }
        types { name fields { name args { name } } inputFields { name } } } }";
    let hidden = ["salary", "audit", "Audit", "tenant"];
    let open = ran(Shop::under(Rules::default()).await.run(all).await).to_text();
    assert!(hidden.iter().all(|name| open.contains(name)) && !open.contains("shipped"), "{open}");

    let shop = Shop::under(restricted()).await;
    let shown = ran(shop.run(all).await).to_text();
    assert!(
        shown.contains("createOrder") && !hidden.iter().any(|it| shown.contains(it)),
        "{shown}"
    );
    let query =
        "query($n: String!) { a: __type(name: $n) { name } b: __type(name: \"User\") { kind } }";
    let answer = ran(shop.call(json!({"query": query, "variables": {"n": "Audit"}})).await);
    assert_eq!(answer.structured, Some(json!({"data": {"a": null, "b": {"kind": "OBJECT"}}})));
    assert_eq!(
        ran(shop.run("{ __typename }").await).to_text(),
        r#"{"data":{"__typename":"Root"}}"#
    );
    for query in
        ["{ me { name } __schema { types { name } } }", "{ root { __schema { types { name } } } }"]
    {
        shop.refuses(query, InvalidArguments, "no other fields").await;
    }

    let shop = Shop::under(Rules::default().read_only()).await;
    let answer = ran(shop.run(all).await);
    assert!(!answer.to_text().contains("NewOrder"));
    assert_eq!(answer.structured.unwrap()["data"]["__schema"]["mutationType"], Value::Null);
}
