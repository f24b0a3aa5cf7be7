//! Which operations `search_docs` gives, and in what order.

use connectors_core::policy::Rules;
use connectors_core::{Connection, ErrorKind, Source};
use connectors_openapi::OpenApi;
use serde_json::{Value, json};

use crate::support::{Client, Server, assert_fails, done};

const SHOP: [(&str, &str, &str, &str); 9] = [
    ("listCompanies", "get", "/companies", "List companies"),
    ("findCompanies", "get", "/search/company", "Search by name"),
    ("createCompany", "post", "/companies", "Register a company"),
    ("getLogo", "get", "/companies/{id}/logo", "Download the logo"),
    ("listOrders", "get", "/orders", "List orders"),
    ("listCompanyOrders", "get", "/companies/{company}/orders", "List a company's orders"),
    ("refund", "post", "/companies/{id}/orders/{number}/refund", "Give money back"),
    ("listTeamInvoices", "get", "/teams/{team}/invoices", "List a team's invoices"),
    ("voidInvoice", "delete", "/billing/{invoice_id}", "Cancel"),
];

fn shop(server: &Server) -> OpenApi {
    let mut paths = json!({});
    for (id, method, path, summary) in SHOP {
        paths[path][method] = json!({"operationId": id, "summary": summary});
    }
    server.api(paths)
}

async fn ids(client: &Client, arguments: Value) -> Vec<String> {
    let found = done(client.call("search_docs", arguments).await).structured.unwrap();
    let hits = found["hits"].as_array().unwrap();
    hits.iter().map(|hit| hit["operation"].as_str().unwrap().to_owned()).collect()
}

async fn search(server: &Server, connection: impl Into<Connection>, query: &str) -> Vec<String> {
    ids(&server.client(connection).await, json!({"query": query})).await
}

#[tokio::test]
async fn a_hit_is_followed_by_the_source_of_its_id() {
    let server = Server::start().await;
    let shop = shop(&server);
    // A search is preferred to a list, and the parent's own list to any other.
    assert_eq!(search(&server, shop.clone(), "download").await, ["getLogo", "findCompanies"]);
    assert_eq!(search(&server, shop.clone(), "money").await, ["refund", "listCompanyOrders"]);
    // The only list of invoices needs an id of its own.
    assert_eq!(search(&server, shop, "cancel").await, ["voidInvoice"]);
}

#[tokio::test]
async fn a_disabled_operation_is_neither_a_hit_nor_a_source() {
    let server = Server::start().await;
    let shop = shop(&server);
    let without = |id| shop.clone().with_policy(Rules::default().deny(id));
    assert_eq!(search(&server, shop.clone(), "name").await, ["findCompanies"]);
    assert!(search(&server, without("findCompanies"), "name").await.is_empty());
    assert!(!search(&server, without("refund"), "refund").await.contains(&"refund".to_owned()));
    assert_eq!(
        search(&server, without("findCompanies"), "download").await,
        ["getLogo", "listCompanies"]
    );
}

#[tokio::test]
async fn the_limit_counts_every_hit_once() {
    let server = Server::start().await;
    let client = server.client(shop(&server)).await;
    let all = ids(&client, json!({"query": "logo of a company", "limit": 50})).await;
    assert_eq!(all.iter().filter(|id| *id == "findCompanies").count(), 1);
    assert_eq!(ids(&client, json!({"query": "logo of a company"})).await, all[..5]);
    assert_eq!(ids(&client, json!({"query": "logo of a company", "limit": 1})).await, ["getLogo"]);
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn inputs_and_replies_are_searched() {
    let reply =
        json!({"content": {"application/json": {"schema": {"properties": {"dueDate": {}}}}}});
    let server = Server::start().await;
    let api = server.api(json!({
        "/a": {"get": {"operationId": "first", "parameters": [{"name": "postal_code", "in": "query"}]}},
        "/b": {"get": {"operationId": "second", "responses": {"200": reply}}},
    }));
    assert_eq!(search(&server, api.clone(), "postal codes").await, ["first"]);
    assert_eq!(search(&server, api, "when is it due?").await, ["second"]);
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let server = Server::start().await;
    let client = server.client(shop(&server)).await;
    for (arguments, words) in [
        (json!({}), "query"),
        (json!({"query": "a ".repeat(3000)}), "4096"),
        (json!({"query": "orders", "limit": 0}), "limit"),
    ] {
        assert_fails(
            client.call("search_docs", arguments).await,
            ErrorKind::InvalidArguments,
            words,
        );
    }
}
