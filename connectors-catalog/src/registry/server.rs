//! From a `server.json` to a connection.

use connectors_core::{Connection, Error, Result, nearest, parse_settings, text};
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::input::{Input, Setting, Values};

const OUTSIDE_A_SLOT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A server as its publisher describes it, in a `server.json`.
#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct RegistryServer {
    /// Such as `io.github.acme/notes`. The publisher has proved control of the first part.
    pub name: String,
    /// A name for people.
    pub title: Option<String>,
    /// The publisher's words.
    #[serde(default)]
    pub description: String,
    /// Its version.
    #[serde(default)]
    pub version: String,
    /// Whether the registry advises against it.
    #[serde(skip)]
    pub is_deprecated: bool,
    remotes: Option<Vec<Remote>>,
    packages: Option<Vec<Package>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Remote {
    #[serde(rename = "type")]
    transport: String,
    url: String,
    headers: Vec<Input>,
    variables: IndexMap<String, Input>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    registry_type: String,
    registry_base_url: Option<String>,
    identifier: String,
    version: Option<String>,
    transport: Remote,
    runtime_arguments: Vec<Input>,
    package_arguments: Vec<Input>,
    environment_variables: Vec<Input>,
}

/// One way to use a server: at a URL, or as a package that runs on this machine.
#[derive(Debug, Clone, Copy)]
pub struct Installation<'a> {
    server: &'a RegistryServer,
    way: Way<'a>,
}

#[derive(Debug, Clone, Copy)]
enum Way<'a> {
    Remote(&'a Remote),
    Package(&'a Package),
}

impl RegistryServer {
    /// Reads a `server.json`, or a registry's entry that holds one.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let unreadable = |cause| Error::config(format!("it is not JSON: {cause}"));
        Self::from_value(&serde_json::from_str(&text::decode(bytes)?).map_err(unreadable)?)
    }

    pub(super) fn from_value(value: &Value) -> Result<Self> {
        parse_settings(value.get("server").unwrap_or(value))
    }

    /// The ways to use it that we support, URLs first.
    pub fn installations(&self) -> impl Iterator<Item = Installation<'_>> {
        let remotes = self.remotes.iter().flatten().map(Way::Remote);
        let packages = self.packages.iter().flatten().filter(|package| package.is_supported());
        remotes.chain(packages.map(Way::Package)).map(|way| Installation { server: self, way })
    }
}

impl Installation<'_> {
    /// Whether it runs the publisher's code on this machine. Only the operator may add such a
    /// connection, and should read its command first.
    pub fn is_package(&self) -> bool {
        matches!(self.way, Way::Package(_))
    }

    /// What to ask a person for.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings: Vec<_> = match self.way {
            Way::Remote(it) => {
                [&it.address()].into_iter().chain(&it.headers).flat_map(Input::settings).collect()
            }
            Way::Package(it) => {
                let inputs =
                    [&it.runtime_arguments, &it.package_arguments, &it.environment_variables];
                inputs.into_iter().flatten().flat_map(Input::settings).collect()
            }
        };
        let mut seen = std::collections::HashSet::new();
        settings.retain(|setting| seen.insert(setting.name.clone()));
        settings
    }

    /// The connection, with these values for its [settings](Self::settings).
    pub fn connection<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Connection> {
        let (values, settings) = (values.into_iter().collect::<Values<'_>>(), self.settings());
        let names = || settings.iter().map(|setting| setting.name.as_str());
        if let Some(name) = values.keys().find(|name| !names().any(|it| it == **name)) {
            return Err(Error::config(format!(
                "there is no setting `{name}`{}",
                nearest::hint(name, names())
            )));
        }
        let (mcp, method, secrets) = match self.way {
            Way::Remote(it) => (it.settings(&values)?, "headers", filled(&it.headers, &values)?),
            Way::Package(it) => {
                let variables = it.variables();
                let (secret, plain): (Vec<_>, Vec<_>) =
                    variables.iter().partition(|it| it.holds_secret());
                (it.settings(&values, filled(plain, &values)?)?, "env", filled(secret, &values)?)
            }
        };
        let auth = if secrets.is_empty() { json!("auto") } else { json!({ method: secrets }) };
        let label = self.server.title.as_ref().unwrap_or(&self.server.name);
        parse_settings(&json!({ "label": label, "mcp": mcp, "auth": auth }))
    }
}

impl Remote {
    fn address(&self) -> Input {
        Input::template(&self.url, &self.variables)
    }

    fn settings(&self, values: &Values<'_>) -> Result<Value> {
        // A slot at the very start stands for a whole base URL, which the guard will judge.
        let url = self.address().fill(values, |value, is_first| match value {
            _ if is_first => Ok(value.to_owned()),
            "." | ".." => Err(Error::config("a part of a URL cannot be `.` or `..`")),
            _ => Ok(utf8_percent_encode(value, OUTSIDE_A_SLOT).to_string()),
        })?;
        Ok(json!({ "url": url, "transport": if self.transport == "sse" { "sse" } else { "auto" } }))
    }
}

impl Package {
    fn is_supported(&self) -> bool {
        // A name that starts with a dash would be read as a flag.
        ["npm", "pypi", "oci", "nuget"].contains(&self.registry_type.as_str())
            && self.transport.transport == "stdio"
            && self
                .identifier
                .starts_with(|first: char| first == '@' || first.is_ascii_alphanumeric())
    }

    /// Those that it names as such, and those that it gives Docker as arguments.
    fn variables(&self) -> Vec<Input> {
        let passed = self.runtime_arguments.iter().filter_map(|it| self.passed_variable(it));
        self.environment_variables.iter().cloned().chain(passed).collect()
    }

    /// Docker's `-e NAME=VALUE`, which would put a secret on a command line that anyone can read.
    fn passed_variable(&self, argument: &Input) -> Option<Input> {
        let is_env = self.registry_type == "oci" && ["-e", "--env"].contains(&&*argument.name);
        let (name, value) = argument.value.as_ref().filter(|_| is_env)?.split_once('=')?;
        let mut variable = argument.clone();
        (variable.name, variable.value) = (name.to_owned(), Some(value.to_owned()));
        Some(variable)
    }

    /// The runner follows from the package's type. The publisher's `runtimeHint` could name any program.
    fn settings(&self, values: &Values<'_>, env: Map<String, Value>) -> Result<Value> {
        let pinned = |mark: &str| match &self.version {
            Some(version) => format!("{}{mark}{version}", self.identifier),
            None => self.identifier.clone(),
        };
        let from = |flag: &str, path: &str| {
            self.registry_base_url
                .as_ref()
                .map(|url| format!("{flag}={}{path}", url.trim_end_matches('/')))
        };
        let words =
            |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
        let (command, mut args, package) = match self.registry_type.as_str() {
            "npm" => (
                "npx",
                [words(&["-y"]), Vec::from_iter(from("--registry", ""))].concat(),
                vec![pinned("@")],
            ),
            "pypi" => {
                ("uvx", Vec::from_iter(from("--default-index", "/simple")), vec![pinned("==")])
            }
            "nuget" => ("dnx", Vec::new(), [vec![pinned("@")], words(&["--yes", "--"])].concat()),
            _ => {
                let is_tagged =
                    self.identifier.rsplit('/').next().is_some_and(|it| it.contains([':', '@']));
                let set = filled(&self.variables(), values)?;
                let passed = set.keys().map(|name| format!("--env={name}"));
                let image = if is_tagged { self.identifier.clone() } else { pinned(":") };
                (
                    "docker",
                    words(&["run", "-i", "--rm"]).into_iter().chain(passed).collect(),
                    vec![image],
                )
            }
        };
        let own = self.runtime_arguments.iter().filter(|it| self.passed_variable(it).is_none());
        let own = arguments(own, values)?;
        // Some publishers spell out Docker's whole command line.
        let is_repeated = command == "docker" && own.first().is_some_and(|it| it == "run");
        args.extend(own.into_iter().skip(is_repeated.into()));
        args.extend(package);
        args.extend(arguments(&self.package_arguments, values)?);
        Ok(json!({ "command": command, "args": args, "env": env }))
    }
}

impl Input {
    fn holds_secret(&self) -> bool {
        self.is_secret || self.variables.values().any(|it| it.is_secret)
    }

    fn text(&self, values: &Values<'_>) -> Result<Option<String>> {
        self.fill(values, |value, _| Ok(value.to_owned()))
    }
}

fn filled<'a>(
    inputs: impl IntoIterator<Item = &'a Input>,
    values: &Values<'_>,
) -> Result<Map<String, Value>> {
    let entry =
        |input: &Input| Ok(input.text(values)?.map(|value| (input.name.clone(), value.into())));
    inputs.into_iter().map(entry).filter_map(Result::transpose).collect()
}

fn arguments<'a>(
    inputs: impl IntoIterator<Item = &'a Input>,
    values: &Values<'_>,
) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for input in inputs {
        let Some(value) = input.text(values)? else { continue };
        words.extend(match (input.kind.as_str(), input.format.as_str(), value.as_str()) {
            ("named", "boolean", "false") => vec![],
            ("named", "boolean", "true") | ("named", _, "") => vec![input.name.clone()],
            ("named", ..) => vec![input.name.clone(), value],
            _ => vec![value],
        });
    }
    Ok(words)
}
