//! Claude Desktop's config file, which is the user's: all that is not our entry stays as they wrote it.

use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use connectors_core::{Error, Result, text};
use etcetera::BaseStrategy as _;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use tempfile::NamedTempFile;

use super::Launch;

/// What [`Launch::add_to_claude_desktop`] did. Claude Desktop reads the file when it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum DesktopUpdate {
    /// There was no file, and now there is.
    Created,
    /// The entry was written, after the file had been copied to this path.
    Changed(PathBuf),
    /// The entry was there already.
    Unchanged,
}

impl Launch {
    /// Where Claude Desktop keeps this user's servers. None if there is no home folder.
    pub fn claude_desktop_file() -> Option<PathBuf> {
        let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
        let base =
            if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() };
        Some(base.join("Claude").join("claude_desktop_config.json"))
    }

    /// Writes this server's entry into `file`, after saving a copy beside it. It blocks.
    ///
    /// Of an entry with this name, only the command and the arguments are replaced. A file that
    /// cannot be understood is left as it is.
    pub fn add_to_claude_desktop(&self, file: impl AsRef<Path>) -> Result<DesktopUpdate> {
        let file = file.as_ref();
        self.update(file).map_err(|cause| {
            Error::config(format!("{} is left as it was: {cause}", file.display()))
        })
    }

    fn update(&self, file: &Path) -> io::Result<DesktopUpdate> {
        if fs::symlink_metadata(file).is_err_and(|it| it.kind() == io::ErrorKind::NotFound) {
            let file = std::path::absolute(file)?;
            file.parent().map(fs::create_dir_all).transpose()?;
            beside(&file, ".new", self.written_into("{}\n")?.as_bytes())?
                .persist_noclobber(file)?;
            return Ok(DesktopUpdate::Created);
        }
        // A link into somebody's dotfiles stays a link.
        let file = fs::canonicalize(file)?;
        let (before, permissions) = (fs::read(&file)?, fs::metadata(&file)?.permissions());
        let after = self.written_into(&text::decode(&before).map_err(io::Error::other)?)?;
        if after.as_bytes() == before {
            return Ok(DesktopUpdate::Unchanged);
        }
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let (_, copy) = beside(&file, ".backup", &before)?.keep()?;
        let next = beside(&file, ".new", after.as_bytes())?;
        next.as_file().set_permissions(permissions)?;
        if fs::read(&file)? != before {
            return Err(io::Error::other("another program has just changed it; try again"));
        }
        next.persist(&file)?;
        Ok(DesktopUpdate::Changed(copy))
    }

    fn written_into(&self, text: &str) -> io::Result<String> {
        // What these would let through is a mistake that the user should hear of.
        let options = ParseOptions {
            allow_extended_string_escapes: false,
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|cause| io::Error::other(format!("it is not valid JSON: {cause}")))?;
        let top = root.object_value_or_create().ok_or_else(|| no_object("its content"))?;
        let entry = object(&object(&top, "mcpServers")?, &self.name)?;
        let args = CstInputValue::Array(self.args.iter().map(Into::into).collect());
        for (key, value) in [("command", CstInputValue::from(&self.program)), ("args", args)] {
            match member(&entry, key) {
                Some(member) => member.set_value(value),
                None => drop(entry.append(key, value)),
            }
        }
        Ok(root.to_string())
    }
}

/// Of keys that repeat, JavaScript reads the last.
fn member(parent: &CstObject, key: &str) -> Option<CstObjectProp> {
    parent.properties().into_iter().rfind(|it| it.decoded_name().as_deref() == Some(key))
}

fn object(parent: &CstObject, key: &str) -> io::Result<CstObject> {
    let member = member(parent, key).unwrap_or_else(|| parent.append(key, CstInputValue::Null));
    match member.value().is_some_and(|value| value.as_null_keyword().is_some()) {
        true => Ok(member.object_value_or_set()),
        false => member.object_value().ok_or_else(|| no_object(&format!("`{key}`"))),
    }
}

fn no_object(what: &str) -> io::Error {
    io::Error::other(format!("{what} is not a JSON object"))
}

/// A new file, safely on disk. Only its owner can read it, since other servers' keys may be in it.
fn beside(file: &Path, suffix: &str, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut prefix = file.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    let folder = file.parent().unwrap_or(file);
    let mut new = tempfile::Builder::new().prefix(&prefix).suffix(suffix).tempfile_in(folder)?;
    new.write_all(content)?;
    new.as_file().sync_all()?;
    Ok(new)
}
