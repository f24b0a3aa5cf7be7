//! Calls an MCP server, an OpenAPI service, a GraphQL endpoint and a database under a policy:
//! `cargo run --example quickstart`.
//!
//! The MCP server is this same program, started again with `--serve`. The others run inside it.

#[path = "servers/library.rs"]
mod library;
#[path = "servers/music.rs"]
mod music;
#[path = "servers/notes.rs"]
mod notes;
#[path = "servers/shop.rs"]
mod shop;

use std::env;

use connectors::prelude::*;
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::args().any(|arg| arg == "--serve") {
        return notes::serve().await;
    }

    // Reads run and writes ask, unless the rules say otherwise.
    let rules =
        Rules::default().deny("delete_*").pin(Pin::fixed("*", "owner", Pin::caller("user")));
    let server = Mcp::stdio(env::current_exe()?.to_string_lossy()).args(["--serve"]);

    // The key goes where the spec says. Loopback is refused unless the operator allows it.
    let address = shop::start().await?;
    let api = OpenApi::url(format!("http://{address}/openapi.yaml"));

    // The schema comes from introspection. A field can be denied at any depth.
    let endpoint = library::start().await?;
    let books = GraphQl::new(format!("http://{endpoint}/graphql"));

    // Only what is granted exists for the agent: here the caller's own playlists, and their tracks.
    let folder = tempfile::tempdir()?;
    let own = json!({"owner": {"_eq": {"$caller": "user"}}});
    let playlists = Database::new(format!("sqlite:{}", music::create(folder.path())?.display()))
        .grant("track", Grant::read().filter(json!({"playlist": own})))
        .grant("playlist", Grant::read().hide("share_code").filter(own));

    let hub = Hub::builder()
        .network(Network::default().allow(address.to_string()).allow(endpoint.to_string()))
        .add("notes", server.with_policy(rules))
        .add("shop", api.read_only().with_auth(Auth::api_key(shop::KEY)))
        .add("library", books.with_policy(Rules::default().deny("Book.borrower")))
        .add("music", playlists)
        .build()?;

    let ada = Caller::new("acme", "assistant", "ada");
    let tools = hub.toolset(ada.clone()).await?;
    for tool in tools.tools() {
        println!("tool      {} ({}) {}", tool.name, tool.risk, tool.input_schema);
    }

    // `Output::from` turns whatever came of a call into a result for the model.
    let found = tools.call(ToolCall::new("notes__search", json!({"query": "engine"}))).await?;
    println!("called    {}", Output::from(found).to_text());

    // The model asks for Bob's notes, and gets Ada's.
    let pinned = tools.call(ToolCall::new("notes__search", json!({"owner": "bob"}))).await?;
    println!("pinned    {}", Output::from(pinned).to_text());

    let refused = tools.call(ToolCall::new("notes__delete_all", json!({}))).await;
    println!("refused   {}", refused.err().ok_or("the delete was not refused")?);

    let write = tools.call(ToolCall::new("notes__add", json!({"text": "Order cards"}))).await?;
    let Outcome::NeedsApproval(pending) = write else {
        return Err("the write did not wait".into());
    };
    println!("waiting   {}", pending.reason);

    // A person can answer later, on any replica that shares the store.
    hub.decide(&ada, &pending.id, Decision::Approve).await?;
    let resumed = hub.resume(ada, &pending.id).await?;
    println!("approved  {}", Output::from(resumed).to_text());

    // A spec of any size is two tools: one finds an operation, and the other calls it.
    let search = ToolCall::new("shop__search_docs", json!({"query": "order status"}));
    println!("searched  {}", Output::from(tools.call(search).await?).to_text());

    let order = json!({"operation": "getOrder", "path": {"id": 1843}});
    let reply = tools.call(ToolCall::new("shop__execute", order)).await?;
    println!("executed  {}", Output::from(reply).to_text());

    let graphql = |query| ToolCall::new("library__graphql_execute", json!({"query": query}));
    let book = tools.call(graphql("{ book(isbn: 1843) { title } }")).await?;
    println!("queried   {}", Output::from(book).to_text());

    let private = tools.call(graphql("{ book(isbn: 1843) { title: borrower } }")).await;
    println!("refused   {}", private.err().ok_or("the field was not refused")?);

    // The model asks for every playlist, and Bob's is not among them.
    let all = json!({"query": "{ playlist { owner name tracks { title } } }"});
    let rows = tools.call(ToolCall::new("music__graphql_execute", all)).await?;
    println!("filtered  {}", Output::from(rows).to_text());

    hub.shutdown().await;
    Ok(())
}
