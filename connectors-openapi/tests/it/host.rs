//! What a host decides beyond a connection's rules: its own policy, and standing permission.

use connectors_core::policy::{Proposal, Verdict};
use connectors_core::{ActionClass, Caller, Connection, Hub, Outcome, Result};
use connectors_openapi::Rest;
use http::StatusCode;
use serde_json::json;

use crate::support::*;

fn both_kinds(server: &Server) -> [(&'static str, Connection); 2] {
    let paths = json!({"/x": {"get": {}, "post": {}, "delete": {}}, "/admin": {"get": {}}});
    [("execute", server.api(paths).into()), ("request", Rest::new(server.url("/v1")).into())]
}

async fn send(client: &Client, tool: &str, method: &str) -> Result<Outcome> {
    match tool {
        "execute" => client.execute(&format!("{method} /x"), json!({})).await,
        _ => client.call(tool, json!({"method": method, "path": "/x"})).await,
    }
}

#[tokio::test]
async fn a_redirect_gets_no_call_past_a_hosts_policy() {
    let server = Server::start().await;
    let policy = |it: &Proposal<'_>| match it.step.operation.id().contains("admin") {
        true => Verdict::Deny("not for agents".into()),
        false => Verdict::Allow,
    };
    for (tool, connection) in both_kinds(&server) {
        let builder = Hub::builder().network(server.network()).policy(policy);
        let client = Client::open(builder, connection).await;
        for (location, last) in [("/v1/admin", "/v1/x"), ("/v1/x/", "/v1/x/")] {
            server.answer("/v1/x", (StatusCode::FOUND, [("location", location)]));
            ran(send(&client, tool, "GET").await);
            assert_eq!(server.last().target, last, "{tool}");
        }
    }
}

#[tokio::test]
async fn permission_to_delete_covers_only_that_method() {
    let server = Server::start().await;
    for (tool, connection) in both_kinds(&server) {
        let client = server.client(connection).await;
        let asks =
            async |it| matches!(send(&client, tool, it).await, Ok(Outcome::NeedsApproval(_)));
        assert!(asks("DELETE").await);
        let owner = Caller::local();
        client.hub.set_standing_permission(&owner, ActionClass::Delete, true).await.unwrap();
        done(send(&client, tool, "DELETE").await);
        assert!(asks("POST").await);
    }
}
