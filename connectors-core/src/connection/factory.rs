//! How a kind plugs in.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use schemars::{Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::{Access, Connection};
use crate::auth::{Auth, Broker, Secret};
use crate::net::Endpoint;
use crate::policy::Rules;
use crate::{Connector, Digest, Error, ErrorKind, Inventory, Limits, Result};

/// Builds connectors of one kind from settings that are opaque to the hub.
pub trait ConnectorFactory: Debug + Send + Sync + 'static {
    /// The key under which a connection holds these settings, such as `mcp`.
    fn kind(&self) -> &str;

    /// The JSON Schema of the settings.
    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema;

    /// Checks the settings, and says what the hub has to know about them. No I/O.
    fn inspect(&self, settings: &Value) -> Result<Inspection>;

    /// Builds the connector of one session. No I/O.
    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>>;

    /// Makes an inventory again from its [snapshot](Inventory::with_snapshot). No I/O, though it may take a while.
    fn restore(&self, _settings: &Value, _snapshot: Bytes) -> Result<Inventory> {
        Err(Error::new(ErrorKind::Store, "this kind keeps no snapshots"))
    }

    /// Makes the relative paths in settings from a config file start at its folder.
    fn rebase(&self, _settings: &mut Value, _folder: &Path) {}

    /// The auth method that `given` stands for at this source, such as the header that takes an API key.
    ///
    /// `given` is a connection's auth or a new account's. An empty secret must stay empty. A static
    /// method in place of [`Auth::Auto`] makes the connection wait for an account. No I/O.
    fn auth(&self, _settings: &Value, given: &Auth) -> Result<Auth> {
        Ok(given.clone())
    }

    /// What signs people in and keeps their keys, if that is not the hub. No I/O.
    fn broker(&self, _settings: &Value) -> Result<Option<Arc<dyn Broker>>> {
        Ok(None)
    }

    /// What a person should know about a secret that works, such as that it allows too much.
    fn warning(&self, _settings: &Value, _secret: &Secret) -> Option<String> {
        None
    }

    /// A name for the source that anyone may see, such as a preset's.
    ///
    /// A saved connection without a label takes its slug from it.
    fn source_name(&self, _settings: &Value) -> Option<String> {
        None
    }
}

/// What the hub has to know about a connection's settings.
#[derive(Clone)]
#[non_exhaustive]
pub struct Inspection {
    /// Names the source, and no secret. When it changes, the accepted inventory starts afresh.
    pub source: Digest,
    /// URLs that the guard judges before the connection is taken.
    pub urls: Vec<Url>,
    /// Servers that the guard judges likewise, and that the connector dials by itself.
    pub endpoints: Vec<Endpoint>,
    /// Where the account's credential may go. A path is a prefix.
    pub origins: Vec<Url>,
    /// JSON pointers to the settings that are masked when the connection is serialized.
    pub secret_fields: Vec<String>,
    /// Credentials inside the settings, to be scrubbed from all output.
    pub credentials: Vec<Secret>,
    /// Whether its successful results are stored rows, which scrubbing would damage.
    /// Errors and traces are scrubbed all the same.
    pub gives_rows: bool,
    /// Whether the settings name a command, a file or anything else that only the operator may.
    pub operator_only: bool,
    /// Whether each user and job needs a session of its own, as with a child process.
    pub per_user: bool,
    /// Whether the inventory comes from the settings or the operator's disk alone. It is then read
    /// once for all tenants, taken as it is, and never stored.
    pub is_local: bool,
    /// Whether the connector keeps to an operation as it was accepted, whatever the source offers
    /// now. One that has changed then stays in use, and is not held back.
    pub keeps_to_accepted: bool,
    /// A URL space, by origin and path prefix, that no other connection of an agent may claim too.
    pub claims: Option<Url>,
    /// What the settings say that the source can do, a line each, for the prompt.
    pub capabilities: Vec<String>,
}

impl Inspection {
    /// An inspection of a source that needs nothing.
    pub fn new(source: Digest) -> Self {
        Self {
            source,
            urls: Vec::new(),
            endpoints: Vec::new(),
            origins: Vec::new(),
            secret_fields: Vec::new(),
            credentials: Vec::new(),
            gives_rows: false,
            operator_only: false,
            per_user: false,
            is_local: false,
            keeps_to_accepted: false,
            claims: None,
            capabilities: Vec::new(),
        }
    }
}

impl Debug for Inspection {
    // A URL may carry a key in its query.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspection").field("source", &self.source).finish_non_exhaustive()
    }
}

/// The typed settings of a kind. They bring their factory, so a hub needs no registration.
pub trait Source: Serialize + Sized {
    /// The factory that reads these settings.
    fn factory(&self) -> Arc<dyn ConnectorFactory>;

    /// A connection to this source with this auth method.
    fn with_auth(self, auth: Auth) -> Connection {
        Connection::new(self).with_auth(auth)
    }

    /// A connection to this source with this policy.
    fn with_policy(self, policy: Rules) -> Connection {
        Connection::new(self).with_policy(policy)
    }

    /// A connection to this source with this access.
    fn with_access(self, access: Access) -> Connection {
        Connection::new(self).with_access(access)
    }

    /// A connection to this source with these limits.
    fn with_limits(self, limits: Limits) -> Connection {
        Connection::new(self).with_limits(limits)
    }

    /// A connection to this source that offers only reads.
    fn read_only(self) -> Connection {
        self.with_policy(Rules::default().read_only())
    }
}
