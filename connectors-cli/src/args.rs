//! The command line.

use std::io;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{Parser, Subcommand};
use connectors::{Caller, Role};
use serde::Serialize;
use serde_json::Value;

use crate::{login, terminal};

const AFTER_HELP: &str = "\
Exit status: 0 done, 1 failed or refused, 2 bad usage or config, 3 waiting for a person.
CONNECTORS_KEY holds the store's sealing key; without it, a SQLite store gets a key file.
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
    /// The config file, ours or another MCP client's [default: connectors.yaml, .yml, .json or .toml in this folder]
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
    /// Where state is kept: memory, sqlite:PATH or postgres://.. [default: SQLite in your data folder]
    #[arg(long, global = true, env = "CONNECTORS_STORE", hide_env_values = true)]
    pub(crate) store: Option<String>,
}

impl Options {
    /// Whoever can run this program can edit its config file, and so is an owner.
    pub(crate) fn caller(&self) -> Caller {
        Caller::new(&self.tenant, &self.agent, &self.user).with_role(Role::Owner)
    }

    /// Prints a result in the form that was asked for.
    pub(crate) async fn print(&self, json: &impl Serialize, text: &str) -> io::Result<()> {
        if self.json { terminal::print_json(json).await } else { terminal::print(text).await }
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    OnHub(HubCommand),
    /// Search the presets, or list them all
    Catalog {
        /// A name, or what the service does. A preset's slug also shows how to set it up
        words: Vec<String>,
    },
    /// Seal the store anew: with a new key file, or with the first key in CONNECTORS_KEY
    RotateKey,
    /// Print the MCP config of Claude Desktop, Claude Code, Cursor, VS Code or Codex as ours
    Import {
        /// That client's file
        file: PathBuf,
    },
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
    Tools(crate::tools::Args),
    /// Call one tool
    #[command(after_help = CALL_EXAMPLES)]
    Call(CallArgs),
    /// List the calls that wait for a person
    Pending,
    /// Approve a waiting call, and run it
    Approve {
        /// The call, as `connectors pending` lists it
        id: String,
    },
    /// Refuse a waiting call
    Deny {
        /// The call, as `connectors pending` lists it
        id: String,
        /// Why, for whoever made the call
        #[arg(long)]
        reason: Option<String>,
    },
    /// Go on with a call of yours, after a sign-in or with an answer
    Resume {
        /// The call, as `connectors pending` lists it
        id: String,
        #[command(flatten)]
        replies: Replies,
    },
    /// Sign in to a connection with OAuth, in your browser
    Login(LoginArgs),
    /// List a connection's source afresh, and accept what changed
    Rediscover(RediscoverArgs),
    /// Print a TypeScript client for the enabled operations of an OpenAPI connection
    Sdk {
        /// The connection
        slug: String,
    },
    /// Serve the tools as an MCP server on stdio or HTTP
    Serve(crate::serve::Args),
}

#[derive(clap::Args)]
pub(crate) struct CallArgs {
    /// The tool's name, as `connectors tools` lists it
    pub(crate) tool: String,
    /// The arguments as a JSON object, or `-` to read them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    pub(crate) arguments: String,
    #[command(flatten)]
    pub(crate) replies: Replies,
}

/// What a person says in advance.
#[derive(clap::Args, Default)]
pub(crate) struct Replies {
    /// Approve the call if it needs approval
    #[arg(short, long)]
    pub(crate) yes: bool,
    /// The answer if the server asks a question; give one for each, in order
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    pub(crate) answer: Vec<Value>,
}

#[derive(clap::Args)]
pub(crate) struct LoginArgs {
    /// The connection
    pub(crate) slug: String,
    /// The loopback port that the browser comes back to; 0 takes any free one
    #[arg(long, default_value_t = login::DEFAULT_PORT)]
    pub(crate) port: u16,
    /// A name for the account, to keep several apart
    #[arg(long)]
    pub(crate) label: Option<String>,
    /// One more scope to ask for
    #[arg(long)]
    pub(crate) scope: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct RediscoverArgs {
    /// The connection
    pub(crate) slug: String,
    /// Show what changed, and accept nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Let this operation run though a fixed pin no longer covers it
    #[arg(long, value_name = "OPERATION", conflicts_with = "dry_run")]
    pub(crate) unpin: Vec<String>,
}
