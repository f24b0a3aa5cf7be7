//! One server's entry, in the words of any client, as a connection.

use std::collections::BTreeMap;
use std::path::Path;

use connectors_core::{Error, Result, nearest, parse_settings};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use url::{Host, Url};

use super::bridge;
use super::file::ClientFile;
use super::variables::{home, literal, variable};

/// Keys that change nothing about what a server may do or how it is reached.
const IDLE_KEYS: [&str; 6] = ["description", "dev", "gallery", "name", "required", "version"];
/// Keys that mean something only beside `command`.
const COMMAND_KEYS: [&str; 4] = ["args", "cwd", "env", "env_vars"];
/// Keys that mean something only beside `url`.
const URL_KEYS: [&str; 8] = [
    "auth",
    "bearer_token_env_var",
    "env_http_headers",
    "headers",
    "http_headers",
    "oauth",
    "oauth_resource",
    "scopes",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type", alias = "transport")]
    transport: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    env_vars: Vec<Value>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl")]
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: BTreeMap<String, Value>,
    env_http_headers: BTreeMap<String, String>,
    bearer_token_env_var: Option<String>,
    #[serde(alias = "auth")]
    oauth: Option<Client>,
    scopes: Vec<String>,
    oauth_resource: Option<String>,
    enabled: Option<bool>,
    disabled: bool,
    #[serde(rename = "sandboxEnabled")]
    is_sandboxed: bool,
    timeout: Option<f64>,
    tool_timeout_sec: Option<f64>,
    startup_timeout_sec: Option<f64>,
    startup_timeout_ms: Option<f64>,
    enabled_tools: Option<Vec<String>>,
    #[serde(alias = "disabledTools")]
    disabled_tools: Vec<String>,
    /// Copilot's list of tools, or Codex's settings for each.
    tools: Value,
    default_tools_approval_mode: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// A registered OAuth client.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Client {
    #[serde(alias = "clientId", alias = "CLIENT_ID")]
    pub(super) client_id: Option<String>,
    #[serde(alias = "clientSecret", alias = "CLIENT_SECRET")]
    pub(super) client_secret: Option<String>,
    #[serde(alias = "scope")]
    scopes: Value,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// A server at a URL. Its texts are in our syntax.
#[derive(Default)]
pub(super) struct Remote {
    pub(super) url: String,
    pub(super) is_sse: bool,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) oauth: Map<String, Value>,
    pub(super) denied: Vec<String>,
}

/// The connection, and the exception that the guard needs for it.
pub(super) fn convert(
    name: &str,
    value: &Value,
    file: &ClientFile,
    notes: &mut Vec<String>,
) -> Result<(Value, Option<String>)> {
    let mut value = value.clone();
    if let Value::Object(keys) = &mut value {
        keys.retain(|_, it| !it.is_null());
    }
    let entry: Entry = parse_settings(&value)?;
    let misplaced = if entry.url.is_some() { COMMAND_KEYS.as_slice() } else { &URL_KEYS };
    let is_set =
        |key: &&&str| value.get(key).is_some_and(|it| *it != json!({}) && *it != json!([]));
    notes.extend(misplaced.iter().filter(is_set).filter_map(|key| unread(key)));
    notes.extend(entry.others.keys().filter_map(|key| unread(key)));
    let mut connection = Map::new();
    let remote = match (&entry.command, &entry.url) {
        (Some(command), None) => {
            let (args, env) =
                (entry.args.iter().filter_map(text).collect::<Vec<_>>(), entry.env(file, notes)?);
            let bridged = bridge::unwrap(command, &args, &env, file, notes)?;
            if bridged.is_none() {
                connection.insert("mcp".into(), entry.program(command, &args, env, file, notes)?);
            }
            bridged
        }
        (None, Some(url)) => Some(entry.remote(url, file, notes)?),
        _ => return Err(Error::config("it needs exactly one of `command` and `url`")),
    };
    let exception = remote.as_ref().and_then(|remote| loopback(&remote.url));
    notes.extend(
        exception.as_ref().map(|it| format!("it is on this machine, so network.allow has {it}")),
    );
    let denied = remote.as_ref().map(|it| it.denied.clone()).unwrap_or_default();
    connection.extend(remote.map(|it| it.into_keys(notes)).unwrap_or_default());

    if entry.is_sandboxed {
        notes.push("it is disabled, because it would run here without its sandbox".to_owned());
    }
    let is_off = entry.disabled || entry.enabled == Some(false) || file.is_switched_off(name);
    if is_off || entry.is_sandboxed {
        connection.insert("enabled".into(), false.into());
    }
    let blocks = [("policy", entry.policy(denied, notes)), ("limits", entry.limits())];
    connection.extend(
        blocks
            .into_iter()
            .filter(|(_, it)| !it.is_empty())
            .map(|(key, it)| (key.into(), it.into())),
    );
    Ok((connection.into(), exception))
}

impl Entry {
    fn env(&self, file: &ClientFile, notes: &mut Vec<String>) -> Result<BTreeMap<String, String>> {
        let passed = self.env_vars.iter().filter_map(|it| it.get("name").unwrap_or(it).as_str());
        let mut env: BTreeMap<_, _> =
            passed.map(|name| (name.into(), variable(&format!("{name}:-")))).collect();
        env.append(&mut translated(&self.env, file, notes)?);
        Ok(env)
    }

    fn program(
        &self,
        command: &str,
        args: &[String],
        env: BTreeMap<String, String>,
        file: &ClientFile,
        notes: &mut Vec<String>,
    ) -> Result<Value> {
        let mut translate = |text: &str| file.translate(text, notes);
        let args = args.iter().map(|arg| translate(arg)).collect::<Result<Vec<_>>>()?;
        let workspace = literal(&file.workspace.to_string_lossy());
        let cwd = self.cwd.as_deref().map(&mut translate).transpose()?;
        let cwd = cwd.map_or_else(|| workspace.clone(), |cwd| under(&workspace, cwd));
        // The result must work from any folder that it is saved in.
        let command = match translate(command)? {
            path if path.starts_with('.') || (path.contains('/') && !path.contains(' ')) => {
                under(&cwd, path)
            }
            name => name,
        };
        Ok(json!({ "command": command, "args": args, "env": env, "cwd": cwd }))
    }

    fn remote(&self, url: &str, file: &ClientFile, notes: &mut Vec<String>) -> Result<Remote> {
        let mut headers = translated(&self.headers, file, notes)?;
        headers.extend(self.env_http_headers.iter().map(|(name, it)| (name.clone(), variable(it))));
        let bearer =
            self.bearer_token_env_var.as_ref().map(|it| format!("Bearer {}", variable(it)));
        headers.extend(bearer.map(|value| ("Authorization".to_owned(), value)));

        let mut oauth =
            self.oauth.as_ref().map_or(Ok(Map::new()), |it| it.settings(file, notes))?;
        oauth.extend((!self.scopes.is_empty()).then(|| ("scopes".into(), json!(self.scopes))));
        oauth
            .extend(self.oauth_resource.as_ref().map(|it| ("resource".into(), literal(it).into())));
        let is_sse = self.transport.as_deref() == Some("sse");
        Ok(Remote { url: file.translate(url, notes)?, is_sse, headers, oauth, denied: Vec::new() })
    }

    /// Only what narrows is kept. Another client's leave to run without asking is not leave here.
    fn policy(&self, mut denied: Vec<String>, notes: &mut Vec<String>) -> Map<String, Value> {
        let listed = self.tools.as_array().map(|tools| tools.iter().filter_map(text).collect());
        let allowed = self.enabled_tools.clone().or(listed);
        denied.extend(self.disabled_tools.iter().cloned());
        let each = self.tools.as_object().into_iter().flatten();
        let modes =
            each.filter_map(|(tool, it)| Some((tool.as_str(), it.get("approval_mode")?.as_str()?)));
        let modes: Vec<_> =
            modes.chain(self.default_tools_approval_mode.as_deref().map(|it| ("*", it))).collect();
        if modes.iter().any(|(_, mode)| *mode == "approve") {
            notes.push(
                "tools that were approved in advance will ask; see policy.approval".to_owned(),
            );
        }
        let asking: Map<_, _> = modes
            .iter()
            .filter(|(_, mode)| *mode == "prompt")
            .map(|(tool, _)| ((*tool).into(), "ask".into()))
            .collect();
        let keys = [
            allowed.map(|tools: Vec<String>| ("allow", json!(tools))),
            (!denied.is_empty()).then(|| ("deny", json!(denied))),
            (!asking.is_empty()).then(|| ("approval", json!({ "operations": asking }))),
        ];
        keys.into_iter().flatten().map(|(key, value)| (key.into(), value)).collect()
    }

    fn limits(&self) -> Map<String, Value> {
        let ms = |seconds: f64| seconds * 1000.0;
        // Some clients count `timeout` in seconds, and nobody means a deadline under one.
        let timeout = self.timeout.map(|it| if it < 1000.0 { ms(it) } else { it });
        let limits = [
            ("timeout_ms", self.tool_timeout_sec.map(ms).or(timeout)),
            ("startup_timeout_ms", self.startup_timeout_sec.map(ms).or(self.startup_timeout_ms)),
        ];
        let set = |(key, value): (&str, Option<f64>)| {
            Some((key.into(), (value.filter(|it| *it >= 1.0)? as u64).into()))
        };
        limits.into_iter().filter_map(set).collect()
    }
}

impl Client {
    pub(super) fn settings(
        &self,
        file: &ClientFile,
        notes: &mut Vec<String>,
    ) -> Result<Map<String, Value>> {
        notes.extend(self.others.keys().filter_map(|key| unread(&format!("oauth.{key}"))));
        let mut settings = Map::new();
        for (key, value) in [("client_id", &self.client_id), ("client_secret", &self.client_secret)]
        {
            if let Some(value) = value {
                settings.insert(key.into(), file.translate(value, notes)?.into());
            }
        }
        let scopes = match &self.scopes {
            Value::String(scopes) => scopes.split_whitespace().collect(),
            other => other.clone(),
        };
        settings.extend(scopes.is_array().then(|| ("scopes".into(), scopes)));
        Ok(settings)
    }
}

impl Remote {
    fn into_keys(self, notes: &mut Vec<String>) -> Map<String, Value> {
        let mcp = match self.is_sse {
            true => json!({ "url": self.url, "transport": "sse" }),
            false => json!({ "url": self.url }),
        };
        let has_token = self.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let auth = match (self.oauth.is_empty(), self.headers.is_empty()) {
            (true, true) => None,
            (false, true) => Some(json!({ "oauth": self.oauth })),
            (true, false) => Some(json!({ "headers": self.headers })),
            (false, false) => {
                let (kept, lost) = match has_token {
                    true => (json!({ "headers": self.headers }), "OAuth settings"),
                    false => (json!({ "oauth": self.oauth }), "headers"),
                };
                notes.push(format!("its {lost} are left out, as a connection has one auth method"));
                Some(kept)
            }
        };
        [("mcp".into(), mcp)].into_iter().chain(auth.map(|auth| ("auth".into(), auth))).collect()
    }
}

/// What to say of a key that no part of the connection comes from.
fn unread(key: &str) -> Option<String> {
    match key {
        _ if IDLE_KEYS.contains(&key) => None,
        "headersHelper" => {
            Some("`headersHelper` is a command, and is never run; set `auth`".to_owned())
        }
        "envFile" => Some("`envFile` is not read; set its variables in `env`".to_owned()),
        _ => Some(format!("`{}` is left out", nearest::short(key))),
    }
}

fn translated(
    values: &BTreeMap<String, Value>,
    file: &ClientFile,
    notes: &mut Vec<String>,
) -> Result<BTreeMap<String, String>> {
    let set = values.iter().filter_map(|(name, value)| Some((name, text(value)?)));
    set.map(|(name, value)| Ok((name.clone(), file.translate(&value, notes)?))).collect()
}

/// People write ports and flags without quotes. A null unsets a variable.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

fn under(folder: &str, path: String) -> String {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => home() + rest,
        None if path.starts_with("${") => path,
        None => Path::new(folder).join(path).to_string_lossy().into_owned(),
    }
}

fn loopback(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let is_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    is_loopback.then_some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?))
}
