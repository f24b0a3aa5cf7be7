//! How an MCP client starts this program as a server.

mod desktop;

use std::path::Path;

use connectors_core::{Error, Result, nearest};

pub use desktop::DesktopUpdate;

/// A program that serves MCP on stdio, as a client's configuration names it.
///
/// ```no_run
/// use connectors_mcp::Launch;
///
/// let launch = Launch::current("my-app", ["mcp"])?;
/// if let Some(command) = launch.as_ref().and_then(Launch::claude_code_command) {
///     println!("{command}");
/// }
/// if let Some((launch, file)) = launch.zip(Launch::claude_desktop_file()) {
///     launch.add_to_claude_desktop(file)?;
/// }
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    name: String,
    program: String,
    args: Vec<String>,
}

impl Launch {
    /// The running program with `args`, as the server `name`. None if it has no path that will last.
    pub fn current(
        name: &str,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Option<Self>> {
        let path = std::env::current_exe().ok().filter(|path| will_last(path));
        let program = path.as_deref().and_then(Path::to_str);
        program.map(|program| Self::new(name, program, args)).transpose()
    }

    /// `program` with `args`, as the server `name`, which takes letters, digits, `-` and `_`.
    pub fn new(
        name: &str,
        program: impl Into<String>,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if name.is_empty() || name.starts_with('-') || !name.chars().all(is_plain) {
            return Err(Error::config(format!(
                "{:?} cannot name a server: use letters, digits, `_` and, after the first, `-`",
                nearest::short(name)
            )));
        }
        let args = args.into_iter().map(Into::into).collect();
        Ok(Self { name: name.to_owned(), program: program.into(), args })
    }

    /// The `claude mcp add` command for all of the user's projects, quoted for this system's shells.
    ///
    /// None if the path or an argument would not reach the program as it is written.
    pub fn claude_code_command(&self) -> Option<String> {
        let mut command = format!("claude mcp add --transport stdio --scope user {} --", self.name);
        for word in [&self.program].into_iter().chain(&self.args) {
            // A terminal acts on control characters, and Claude Code expands `${NAME}` with no escape.
            if word.contains(char::is_control) || word.contains("${") {
                return None;
            }
            command.push(' ');
            command.push_str(&if cfg!(windows) { for_windows(word)? } else { for_unix(word) });
        }
        Some(command)
    }
}

/// Not if it was deleted, or runs from where macOS or an AppImage has put it for this one run.
fn will_last(program: &Path) -> bool {
    let mut folders = program.iter().filter_map(|it| it.to_str());
    program.is_file() && !folders.any(|it| it == "AppTranslocation" || it.starts_with(".mount_"))
}

fn is_bare(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c))
}

/// Backslashes stand outside the quotes too, since fish reads them inside.
fn for_unix(word: &str) -> String {
    let escaped = |c: char| match c {
        '\'' | '\\' => format!("'\\{c}'"),
        _ => c.to_string(),
    };
    match is_bare(word) {
        true => word.to_owned(),
        false => format!("'{}'", word.chars().map(escaped).collect::<String>()),
    }
}

/// cmd and PowerShell share double quotes, and no way to escape within them.
fn for_windows(word: &str) -> Option<String> {
    let is_safe = !word.is_empty()
        && !word.ends_with('\\')
        && !word.contains(['"', '“', '”', '„', '%', '!', '$', '`', '&', '|', '<', '>', '^']);
    is_safe.then(|| format!("\"{word}\""))
}
