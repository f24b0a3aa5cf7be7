//! Instructions that route an agent among three kinds of connection: `cargo run --example routing`.
//!
//! It prints what goes into the system prompt, and then makes the calls that those instructions ask
//! for. No model is used. The servers are local, and one is offered as a preset of the host's own.

#[path = "servers/library.rs"]
mod library;
#[path = "servers/notes.rs"]
mod notes;
#[path = "servers/shop.rs"]
mod shop;

use std::env;

use connectors::catalog::Catalog;
use connectors::prelude::*;
use serde_json::json;

const PRESETS: &str = "
notes:
  name: Notes
  description: Each user's own notes.
  category: documents
  source: { mcp: { command: '{program}', args: [--serve] } }
  params: { program: { type: program, required: true, description: The server's program. } }
";

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::args().any(|arg| arg == "--serve") {
        return notes::serve().await;
    }
    let (shop, library) = (shop::start().await?, library::start().await?);
    let catalog = Catalog::default().with_presets(PRESETS)?;

    // A purpose says what a connection holds. Instructions say when to use it, and what to use instead.
    let notes = (catalog.preset("notes").param("program", env::current_exe()?.to_string_lossy()))
        .with_policy(Rules::default().read_only().pin(Pin::fixed(
            "*",
            "owner",
            Pin::caller("user"),
        )))
        .with_purpose("What the user has written down.")
        .with_instructions(
            "Look here first for plans and opinions. Never take a status from a note.",
        );
    let orders = OpenApi::url(format!("http://{shop}/openapi.yaml"))
        .read_only()
        .with_auth(Auth::api_key(shop::KEY))
        .with_purpose("Orders, as they stand now.")
        .with_instructions("Use this for any question on an order, even if a note mentions it.");
    let books = GraphQl::new(format!("http://{library}/graphql"))
        .read_only()
        .with_purpose("The library's books.")
        .with_instructions(
            "Use this for titles. For a book that was bought, use `orders` instead.",
        );

    // The prompt gives the connections in this order.
    let hub = Hub::builder()
        .network(Network::default().allow(shop).allow(library))
        .add("notes", notes)
        .add("orders", orders)
        .add("books", books)
        .build()?;
    let tools = hub.toolset(Caller::new("acme", "assistant", "ada")).await?;
    println!("{}\n", tools.instructions());

    let routed = [
        ("What did I note about the engine?", "notes__search", json!({"query": "engine"})),
        (
            "Where is order 1843?",
            "orders__execute",
            json!({"operation": "getOrder", "path": {"id": 1843}}),
        ),
        (
            "Which book has the ISBN 1843?",
            "books__graphql_execute",
            json!({"query": "{ book(isbn: 1843) { title } }"}),
        ),
    ];
    for (question, tool, arguments) in routed {
        let output = Output::from(tools.call(ToolCall::new(tool, arguments)).await?);
        println!("{question}\n-> {tool}: {}\n", output.to_text());
    }

    hub.shutdown().await;
    Ok(())
}
