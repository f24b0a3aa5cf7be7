//! Reading a client's file, and finding its servers.

use std::path::{Path, PathBuf};

use connectors_core::location::read_file;
use connectors_core::{Error, ErrorKind, Result, text};
use indexmap::IndexMap;
use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Note;

/// Claude Code keeps its history in the same file, which grows to many megabytes.
const MAX_BYTES: usize = 128 << 20;

type Servers = IndexMap<String, Value>;

pub(super) struct ClientFile {
    contents: Contents,
    /// The project that the client would have open. Commands run there.
    pub(super) workspace: PathBuf,
    /// Whether `${…}` means anything in this client's file.
    pub(super) has_variables: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Contents {
    #[serde(rename = "mcpServers")]
    common: Option<Servers>,
    #[serde(rename = "servers")]
    vs_code: Option<Servers>,
    #[serde(rename = "mcp_servers")]
    codex: Option<Servers>,
    inputs: Vec<Prompt>,
    /// VS Code's `settings.json` has its servers in here.
    mcp: Option<Box<Contents>>,
    /// Claude Code's servers for one folder, by its path.
    projects: IndexMap<PathBuf, Contents>,
    /// The servers that were switched off in one of those projects.
    #[serde(rename = "disabledMcpServers")]
    disabled: Vec<String>,
    /// Only a file of ours has this.
    connections: Option<IgnoredAny>,
}

/// A value that VS Code asks a person for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Prompt {
    id: String,
    pub(super) default: Option<String>,
    pub(super) command: Option<IgnoredAny>,
}

impl ClientFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::caused_by(ErrorKind::Config, "cannot be read", &cause);
        let bytes = read_file(path, MAX_BYTES).map_err(unreadable)?.ok_or_else(|| {
            Error::config(format!("a client's config may hold {} MiB", MAX_BYTES >> 20))
        })?;
        let text = text::decode(&bytes)?;
        if text.trim_start().starts_with("```") {
            return Err(Error::config("remove the Markdown fence round it"));
        }
        let is_toml = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        let mut contents = if is_toml { from_toml(&text) } else { from_json(&text) }?;
        if let Some(inner) = contents.mcp.take().filter(|inner| inner.vs_code.is_some()) {
            contents = *inner;
        }
        let is_desktop = path.ends_with("claude_desktop_config.json");
        Ok(Self {
            has_variables: !is_desktop && contents.codex.is_none(),
            workspace: workspace(path).map_err(unreadable)?,
            contents,
        })
    }

    pub(super) fn has_servers(&self) -> bool {
        let all = self.contents.projects.values().chain([&self.contents]);
        self.contents.connections.is_none() && all.flat_map(Contents::tables).next().is_some()
    }

    /// The servers of the open project replace the user's, each as a whole.
    pub(super) fn servers(&self) -> IndexMap<&str, &Value> {
        let scopes =
            [&self.contents].into_iter().chain(self.contents.projects.get(&self.workspace));
        scopes.flat_map(Contents::tables).flatten().map(|(name, it)| (name.as_str(), it)).collect()
    }

    pub(super) fn is_switched_off(&self, server: &str) -> bool {
        let project = self.contents.projects.get(&self.workspace);
        project.is_some_and(|project| project.disabled.iter().any(|it| it == server))
    }

    pub(super) fn notes(&self) -> Vec<Note> {
        let others = self.contents.projects.iter().filter(|(folder, _)| **folder != self.workspace);
        let notes = others.flat_map(|(folder, project)| {
            project.tables().flat_map(Servers::keys).map(|name| Note {
                server: name.clone(),
                message: format!(
                    "the server is left out: it is for {}; import from there",
                    folder.display()
                ),
            })
        });
        notes.collect()
    }

    pub(super) fn prompt(&self, id: &str) -> Option<&Prompt> {
        self.contents.inputs.iter().find(|prompt| prompt.id == id)
    }
}

impl Contents {
    fn tables(&self) -> impl Iterator<Item = &Servers> {
        [&self.common, &self.vs_code, &self.codex].into_iter().flatten()
    }
}

fn from_json(text: &str) -> Result<Contents> {
    // With these on, `"C:\Users"` would lose its backslash, and a lost comma join two arguments.
    let options = ParseOptions {
        allow_extended_string_escapes: false,
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_serde_value::<Option<Contents>>(text, &options);
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        Error::config(format!("line {line}, column {column}: {}", error.kind()))
    })
}

/// The error's own form would quote the line, which may hold a secret.
fn from_toml(text: &str) -> Result<Contents> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::config(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
    })
}

/// The folder that a project's file belongs to or, for a user's own file, the current one.
fn workspace(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let is_in_project = [".cursor", ".vscode", ".codex"].iter().any(|name| folder.ends_with(name));
    let project = folder.parent().filter(|_| is_in_project).unwrap_or(folder);
    let is_users = std::env::home_dir().is_some_and(|home| home == project)
        || folder.ends_with("User")
        || [".claude.json", "mcp-config.json"].iter().any(|name| path.ends_with(name));
    if is_users { std::env::current_dir() } else { Ok(project.to_owned()) }
}
