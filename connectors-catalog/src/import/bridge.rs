//! `mcp-remote`, the command through which stdio-only clients reach a URL. We reach it directly.

use std::collections::BTreeMap;

use connectors_core::{Error, Result, nearest};

use super::file::ClientFile;
use super::server::{Client, Remote};
use super::variables::{rewrite, variable};

/// Flags that concern only the bridge's own process. Each says whether it takes a value.
const OWN_FLAGS: [(&str, bool); 6] = [
    ("--allow-http", false),
    ("--debug", false),
    ("--silent", false),
    ("--host", true),
    ("--auth-timeout", true),
    ("--callback-path", true),
];

/// The server behind this command, if it is the bridge. `env` is in our syntax already.
pub(super) fn unwrap(
    command: &str,
    args: &[String],
    env: &BTreeMap<String, String>,
    file: &ClientFile,
    notes: &mut Vec<String>,
) -> Result<Option<Remote>> {
    let words: Vec<_> = [command].into_iter().chain(args.iter().map(String::as_str)).collect();
    // With `npx -p mcp-remote mcp-remote URL`, it is named twice.
    let Some(start) = words.iter().rposition(|word| is_bridge(word)) else { return Ok(None) };
    // A folder of that name may be another server's argument.
    let is_path = start > 0 && words.get(start).is_some_and(|it| it.contains(['/', '\\']));
    if is_path && !words.iter().skip(start + 1).any(|it| it.contains("://") || it.starts_with("${"))
    {
        return Ok(None);
    }
    // In a container or over ssh, the URL may mean another machine than it does here.
    if words
        .iter()
        .take(start)
        .any(|word| ["docker", "podman", "ssh", "wsl"].contains(&program(word)))
    {
        return Ok(None);
    }
    let mut remote = Remote::default();
    let mut words = words.into_iter().skip(start + 1).peekable();
    while let Some(word) = words.next() {
        let own = OWN_FLAGS.iter().find(|(flag, _)| *flag == word);
        let takes_value = word.starts_with("--") && own.is_none_or(|(_, takes_value)| *takes_value);
        let value =
            words.next_if(|next| takes_value && !next.starts_with("--")).unwrap_or_default();
        match word {
            "--header" => {
                let (name, value) = value
                    .split_once(':')
                    .ok_or_else(|| Error::config("a `--header` has no colon"))?;
                // The bridge fills these in itself, from its own variables first.
                let filled = rewrite(value.trim(), |inside| match env.get(inside) {
                    Some(value) => Ok(value.clone()),
                    None if file.has_variables => file.translate(&variable(inside), notes),
                    None => Ok(variable(inside)),
                });
                remote.headers.insert(name.trim().to_owned(), filled?);
            }
            "--transport" => remote.is_sse = value == "sse-only",
            "--ignore-tool" => remote.denied.push(value.to_owned()),
            "--resource" => {
                drop(remote.oauth.insert("resource".into(), file.translate(value, notes)?.into()))
            }
            "--static-oauth-client-info" => match serde_json::from_str::<Client>(value) {
                Ok(client) => remote.oauth.extend(client.settings(file, notes)?),
                Err(_) => notes.push(
                    "its OAuth client is in a file, which is not read; set auth.oauth".to_owned(),
                ),
            },
            "--header-command" => {
                notes.push("`--header-command` is never run; set `auth`".to_owned())
            }
            _ if own.is_some() => {}
            _ if word.starts_with('-') => {
                let flag = nearest::short(word.split('=').next().unwrap_or_default());
                notes.push(format!("mcp-remote's `{flag}` is left out"));
            }
            _ if remote.url.is_empty() => remote.url = file.translate(word, notes)?,
            // The port of its sign-in callback.
            _ => {}
        }
    }
    // Such as a proxy or a certificate, which the bridge's own process would use.
    let unused = env.keys().filter(|name| !args.iter().any(|it| it.contains(&variable(name))));
    notes.extend(
        unused.map(|name| format!("mcp-remote's variable `{}` is left out", nearest::short(name))),
    );
    match remote.url.is_empty() {
        true => Err(Error::config("mcp-remote is given no URL")),
        false => Ok(Some(remote)),
    }
}

fn is_bridge(word: &str) -> bool {
    // A scoped package of that name is somebody else's.
    !word.starts_with('@')
        && !word.contains("://")
        && program(word).split('@').next() == Some("mcp-remote")
}

fn program(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.trim_end_matches(".exe").trim_end_matches(".cmd")
}
