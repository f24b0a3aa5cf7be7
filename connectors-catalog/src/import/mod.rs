//! The MCP configs of other clients, as our config.

mod bridge;
mod file;
mod server;
mod variables;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use connectors_core::{Config, Connection, ConnectorFactory, Error, Hub, Result};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Value, json};

use self::file::ClientFile;

/// The servers in a config file of Claude Desktop, Claude Code, Cursor, VS Code or Codex.
///
/// Reading one runs nothing. It can name commands, so never load one that a tenant wrote.
///
/// ```no_run
/// # use connectors_core::Hub;
/// # let factories = Vec::new();
/// let mut import = connectors_catalog::Import::read(".cursor/mcp.json")?;
/// let hub = Hub::builder().config(import.load(&factories)?).build()?;
/// import.notes().iter().for_each(|note| eprintln!("{note}"));
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Import {
    /// By slug, with variables in our syntax and not yet expanded.
    connections: IndexMap<String, Imported>,
    folder: PathBuf,
    notes: Vec<Note>,
}

#[derive(Clone)]
struct Imported {
    name: String,
    connection: Value,
    /// The `host:port` of a server on this machine, which the guard has to be told of.
    exception: Option<String>,
}

/// Something that was left out or changed. It never holds a value from the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// The server, by its name in the file.
    pub server: String,
    /// What happened to it.
    pub message: String,
}

impl Import {
    /// Reads another client's file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = ClientFile::read(path).and_then(|file| match file.has_servers() {
            true => Ok(Self::of(&file)),
            false => Err(Error::config("it has no `mcpServers`, `servers` or `mcp_servers`")),
        });
        read.map_err(|error| error.map_message(|reason| format!("{}: {reason}", path.display())))
    }

    fn of(file: &ClientFile) -> Self {
        let (mut connections, mut notes) = (IndexMap::new(), file.notes());
        let servers = file.servers();
        // A name that is a slug already keeps it, wherever it stands in the file.
        let is_slug = |name: &str| Connection::slug_for(name, |_| false) == name;
        for (&name, entry) in &servers {
            let mut messages = Vec::new();
            match server::convert(name, entry, file, &mut messages) {
                Ok((mut connection, exception)) => {
                    let is_taken = |slug: &str| {
                        connections.contains_key(slug)
                            || (slug != name && servers.contains_key(slug))
                    };
                    let slug = Connection::slug_for(name, is_taken);
                    if let (false, Value::Object(keys)) = (is_slug(name), &mut connection) {
                        keys.insert("label".into(), variables::literal(name).into());
                    }
                    connections
                        .insert(slug, Imported { name: name.to_owned(), connection, exception });
                }
                Err(error) => messages = vec![left_out(&error)],
            }
            notes.extend(
                messages.into_iter().map(|message| Note { server: name.to_owned(), message }),
            );
        }
        Self { connections, folder: file.workspace.clone(), notes }
    }

    /// What was left out or changed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The text of a config file of ours, as JSON, which is YAML too.
    ///
    /// Variables stay variables. A secret that the file spells out is spelt out here too.
    pub fn to_json(&self) -> String {
        document(self.connections.iter())
    }

    /// The config, with variables expanded from the environment.
    ///
    /// As in the other clients, a server that cannot be set up costs only itself. It gets a [note](Self::notes).
    pub fn load(&mut self, factories: &[Arc<dyn ConnectorFactory>]) -> Result<Config> {
        let load = |text: &str| Config::from_json(text, &self.folder, factories);
        let mut usable = Vec::new();
        for entry in &self.connections {
            let alone = load(&document([entry].into_iter()));
            match alone.and_then(|config| Hub::builder().config(config).build()) {
                Ok(_) => usable.push(entry),
                Err(error) => self
                    .notes
                    .push(Note { server: entry.1.name.clone(), message: left_out(&error) }),
            }
        }
        load(&document(usable.into_iter()))
    }
}

fn document<'a>(entries: impl Iterator<Item = (&'a String, &'a Imported)> + Clone) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        network: Option<Value>,
        connections: IndexMap<&'a String, &'a Value>,
    }
    let allow: IndexSet<_> = entries.clone().filter_map(|(_, it)| it.exception.as_ref()).collect();
    let network = (!allow.is_empty()).then(|| json!({ "allow": allow }));
    let connections = entries.map(|(slug, it)| (slug, &it.connection)).collect();
    // Maps of strings always serialize.
    serde_json::to_string_pretty(&Document { network, connections }).unwrap_or_default()
}

fn left_out(error: &Error) -> String {
    format!("the server is left out: {}", error.message())
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.server, self.message)
    }
}

impl fmt::Debug for Import {
    // The connections hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slugs = self.connections.keys();
        f.debug_struct("Import").field("connections", &slugs).field("notes", &self.notes).finish()
    }
}
