//! One search over kinds that describe themselves differently. No request is sent.

use connectors::openapi::Tools;
use connectors::policy::Rules;
use connectors::prelude::*;
use serde_json::{Value, json};

const SCHEMA: &str = r#"
    type Query { "Finds books" books(author: String): [Book], member(id: ID!): Member }
    type Mutation { "Cancels a loan" cancelLoan(id: ID!): Book, burnBook(id: ID!): Book }
    type Book { title: String }
    type Member { overdueFines: Int }
"#;

fn api(operations: &[(&str, &str)]) -> OpenApi {
    let path = |(id, summary): &(&str, &str)| {
        (format!("/{id}"), json!({"post": {"operationId": id, "summary": summary}}))
    };
    let paths: Value = operations.iter().map(path).collect();
    let spec =
        json!({"openapi": "3.1.0", "info": {"title": "API", "version": "1"}, "paths": paths});
    OpenApi::text(spec.to_string()).base_url("https://api.invalid")
}

async fn open() -> Toolset {
    let shop = api(&[("cancelOrder", "Cancel an order"), ("wipeOrders", "Wipe all orders")]);
    let library = GraphQl::new("https://library.invalid").schema_text(SCHEMA);
    let hub = Hub::builder()
        .add("shop", shop.with_policy(Rules::default().deny("wipeOrders")))
        .add("library", library.with_policy(Rules::default().deny("Mutation.burnBook")))
        .add("trips", api(&[("cancelFlight", "Cancel a flight")]).tools(Tools::Each))
        .add(
            "mail",
            Connection::from(Rest::new("https://mail.invalid")).with_purpose("Sending letters"),
        );
    hub.build().unwrap().toolset(Caller::local()).await.unwrap()
}

async fn search(tools: &Toolset, query: &str) -> (Value, String) {
    let call = ToolCall::new("search_tools", json!({"query": query}));
    let output = Output::from(tools.call(call).await.unwrap());
    (output.structured.as_ref().unwrap()["hits"].clone(), output.to_text())
}

#[tokio::test]
async fn each_kind_wins_its_own_query_and_says_what_runs_it() {
    let tools = open().await;
    for (query, tool, operation, how) in [
        ("cancel my order", "shop__execute", "cancelOrder", r#""operation":{"#),
        (
            "cancel my loan",
            "library__graphql_execute",
            "Mutation.cancelLoan",
            "cancelLoan(id: ID!)",
        ),
        ("cancel my flight", "trips__cancelFlight", "cancelFlight", "Cancel a flight"),
        ("overdue fines", "library__graphql_execute", "Query.member", "overdueFines"),
        ("Mutation.cancelLoan", "library__graphql_execute", "Mutation.cancelLoan", "type Book"),
        ("cancelOrder", "shop__execute", "cancelOrder", "POST /cancelOrder"),
        ("letters", "mail__request", "request", r#""method":{"#),
    ] {
        let (hits, text) = search(&tools, query).await;
        assert_eq!((&hits[0]["tool"], &hits[0]["operation"]), (&json!(tool), &json!(operation)));
        assert!(text.contains(&format!("## tool {tool} ")) && text.contains(how), "{text}");
    }
    assert_eq!(search(&tools, "cancel").await.0.as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn what_policy_denies_is_neither_found_nor_run() {
    let tools = open().await;
    for query in ["wipe orders", "wipeOrders", "burn book", "Mutation.burnBook"] {
        let (_, text) = search(&tools, query).await;
        assert!(!text.contains("wipeOrders") && !text.contains("burnBook"), "{text}");
    }
    let run = |operation| {
        let arguments = json!({"tool": "shop__execute", "arguments": {"operation": operation}});
        tools.call(ToolCall::new("call_tool", arguments))
    };
    assert_eq!(run("wipeOrders").await.unwrap_err().kind(), ErrorKind::Denied);
    let Ok(Outcome::NeedsApproval(pending)) = run("cancelOrder").await else { panic!() };
    assert_eq!(pending.steps[0].operation, "cancelOrder");
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn search_shows_no_fixed_argument_or_hidden_column_of_any_kind() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("invoices.db");
    let tables = "CREATE TABLE invoice (id INTEGER PRIMARY KEY, total REAL, realm TEXT)";
    rusqlite::Connection::open(&file).unwrap().execute_batch(tables).unwrap();
    let database = Database::new(format!("sqlite:{}", file.display()))
        .grant("invoice", Grant::read().hide("realm"));

    let parameters = ["realm", "year"].map(|name| json!({"name": name, "in": "query"}));
    let paths =
        json!({"/invoices": {"get": {"operationId": "invoices", "parameters": parameters}}});
    let spec =
        json!({"openapi": "3.1.0", "info": {"title": "API", "version": "1"}, "paths": paths});
    let api = || OpenApi::text(spec.to_string()).base_url("https://api.invalid");
    let graph = GraphQl::new("https://graph.invalid")
        .schema_text("type Query { invoices(realm: String, year: Int): [Int] }");
    let rules = || Rules::default().pin(Pin::fixed("*", "realm", "ours"));
    let hub = Hub::builder()
        .add("front", api().with_policy(rules()))
        .add("each", api().tools(Tools::Each).with_policy(rules()))
        .add("graph", graph.with_policy(rules()))
        .add("rows", database);
    let tools = hub.build().unwrap().toolset(Caller::local()).await.unwrap();

    let (hits, _) = search(&tools, "list invoices").await;
    for slug in ["front", "each", "graph", "rows"] {
        assert!(hits.as_array().unwrap().iter().any(|hit| hit["connection"] == slug), "{hits}");
    }
    for query in
        ["list invoices", "invoices", "each__invoices", "Query.invoices", "invoice", "realm"]
    {
        let (hits, text) = search(&tools, query).await;
        assert!(!format!("{hits}{text}").contains("realm"), "{query}: {text}");
    }
    for &provider in Provider::ALL {
        let definitions = tools.definitions(provider.strict());
        assert!(definitions.set_aside().is_empty());
        assert!(!definitions.json().to_string().contains("realm"));
    }
}
