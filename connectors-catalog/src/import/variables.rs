//! Each client's way to write a variable, in ours.

use std::path::{MAIN_SEPARATOR_STR, Path};

use connectors_core::{Error, Result};

use super::file::ClientFile;

/// Text in which nothing expands.
pub(super) fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// A reference to an environment variable.
pub(super) fn variable(name: &str) -> String {
    format!("${{{name}}}")
}

/// The user's own folder.
pub(super) fn home() -> String {
    std::env::home_dir().map_or_else(|| variable("HOME"), |it| literal(&it.to_string_lossy()))
}

/// `text`, with each `${…}` in it replaced by what `meaning` gives for its inside.
pub(super) fn rewrite(
    mut text: &str,
    mut meaning: impl FnMut(&str) -> Result<String>,
) -> Result<String> {
    let mut ours = String::new();
    while let Some((before, (inside, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        ours += before;
        let meant = meaning(inside)?;
        if ours.ends_with('$') && meant.starts_with("${") {
            return Err(Error::config(
                "a `$` just before a variable cannot be written in our syntax",
            ));
        }
        ours += &meant;
        text = after;
    }
    Ok(ours + &literal(text))
}

impl ClientFile {
    /// A value of the file, as ours would have it.
    pub(super) fn translate(&self, text: &str, notes: &mut Vec<String>) -> Result<String> {
        match self.has_variables {
            true => rewrite(text, |inside| self.meaning(inside, notes)),
            false => Ok(literal(text)),
        }
    }

    fn meaning(&self, inside: &str, notes: &mut Vec<String>) -> Result<String> {
        let path = |path: &Path| literal(&path.to_string_lossy());
        Ok(match inside.split_once(':').filter(|(_, rest)| !rest.starts_with('-')) {
            Some(("env", name)) => variable(name),
            Some(("input", id)) => self.asked(id, notes),
            Some(_) => {
                return Err(Error::config("it uses a variable that only its editor can fill"));
            }
            None => match inside {
                "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => path(&self.workspace),
                "workspaceFolderBasename" => {
                    path(self.workspace.file_name().unwrap_or_default().as_ref())
                }
                "userHome" => home(),
                "pathSeparator" | "/" => MAIN_SEPARATOR_STR.to_owned(),
                _ => variable(inside),
            },
        })
    }

    /// There is nobody to ask, and a command is never run, so the value comes from the environment.
    fn asked(&self, id: &str, notes: &mut Vec<String>) -> String {
        let shout =
            |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_uppercase() } else { '_' };
        let name = format!("INPUT_{}", id.chars().map(shout).collect::<String>());
        let prompt = self.prompt(id);
        let command =
            prompt.and_then(|it| it.command).map_or("", |_| ", and its command is not run");
        let note = format!("the input `{id}` is read from the variable {name}{command}");
        if !notes.contains(&note) {
            notes.push(note);
        }
        match prompt.and_then(|it| it.default.as_ref()).filter(|it| !it.contains(['{', '}'])) {
            Some(default) => variable(&format!("{name}:-{default}")),
            None => variable(&name),
        }
    }
}
