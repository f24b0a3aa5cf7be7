//! The command line.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{Parser, Subcommand};
use connectors::{Caller, Role};

const AFTER_HELP: &str = "\
Exit status: 0 done, 1 failed or refused, 2 bad usage or config, 3 waiting for a person.
Set RUST_LOG=debug for a log on stderr.";

const CALL_EXAMPLES: &str = r#"Examples:
  connectors call time__get_current_time '{"timezone": "UTC"}'
  connectors call notes__add - --yes < note.json"#;

/// Check, list, call and serve the tools of your connections, under their policy.
#[derive(Parser)]
#[command(name = "connectors", version, after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) options: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Options {
    /// The config file [default: connectors.yaml, .yml, .json or .toml in this folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// The caller's tenant
    #[arg(long, global = true, default_value = "local", value_parser = NonEmpty::new())]
    tenant: String,
    /// The caller's agent
    #[arg(long, global = true, default_value = "local", value_parser = NonEmpty::new())]
    agent: String,
    /// The caller's user
    #[arg(long, global = true, default_value = "local", value_parser = NonEmpty::new())]
    user: String,
    /// Where state is kept; `memory` is the only store
    #[arg(long, global = true, default_value = "memory")]
    pub(crate) store: String,
}

impl Options {
    /// Whoever can run this program can edit its config file, and so is an owner.
    pub(crate) fn caller(&self) -> Caller {
        Caller::new(&self.tenant, &self.agent, &self.user).with_role(Role::Owner)
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    OnHub(HubCommand),
    /// Print the JSON Schema of the config file
    Schema,
}

/// The commands that need a config file.
#[derive(Subcommand)]
pub(crate) enum HubCommand {
    /// Connect to each connection, and show the steps, the tool count and any problem
    Check {
        /// Check only this connection
        slug: Option<String>,
    },
    /// List the tools that a model would get
    Tools,
    /// Call one tool
    #[command(after_help = CALL_EXAMPLES)]
    Call(CallArgs),
    /// Print a TypeScript client for the enabled operations of an OpenAPI connection
    Sdk {
        /// The connection
        slug: String,
    },
    /// Serve the tools as an MCP server on stdio
    Serve,
}

#[derive(clap::Args)]
pub(crate) struct CallArgs {
    /// The tool's name, as `connectors tools` lists it
    pub(crate) tool: String,
    /// The arguments as a JSON object, or `-` to read them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    pub(crate) arguments: String,
    /// Approve the call if it needs approval
    #[arg(short, long)]
    pub(crate) yes: bool,
}
