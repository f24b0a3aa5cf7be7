//! An ordinary MCP server on stdio, built on `rmcp`. It keeps notes, and trusts whoever calls it.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServiceExt, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Mutex;

pub(crate) async fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let notes =
        [("ada", "Oil the engine"), ("ada", "Write to Charles"), ("bob", "Ask for a raise")];
    let notes = notes.map(|(owner, text)| Note { owner: owner.into(), text: text.into() });
    Notes(Mutex::new(notes.into())).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

struct Notes(Mutex<Vec<Note>>);

#[derive(Deserialize, JsonSchema)]
struct Note {
    owner: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    owner: String,
    #[serde(default)]
    query: String,
}

#[tool_router(server_handler)]
impl Notes {
    /// Finds a person's notes.
    #[tool(annotations(read_only_hint = true))]
    async fn search(&self, Parameters(Search { owner, query }): Parameters<Search>) -> String {
        let notes = self.0.lock().await;
        let found = notes.iter().filter(|note| note.owner == owner && note.text.contains(&query));
        format!("Notes of {owner}: {:?}", Vec::from_iter(found.map(|note| &note.text)))
    }

    /// Adds a note.
    #[tool]
    async fn add(&self, Parameters(note): Parameters<Note>) -> String {
        let reply = format!("Added {:?} for {}", note.text, note.owner);
        self.0.lock().await.push(note);
        reply
    }

    /// Deletes everybody's notes.
    #[tool(annotations(destructive_hint = true))]
    async fn delete_all(&self) -> String {
        format!("Deleted {} notes", self.0.lock().await.drain(..).count())
    }
}
