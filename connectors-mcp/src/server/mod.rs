//! MCP servers. Each is a [`Tools`], and they share the protocol and the transports.

mod client;
mod gateway;
mod launch;
mod management;
mod methods;
mod own_tools;
mod profile;
mod rpc;
mod run_task;
pub(crate) mod stdio;
mod streamable;
mod tools;
mod traffic;
mod waiting;
pub(crate) mod web;
mod wire;

use connectors_core::{Error, ErrorKind, Result};

pub(crate) use self::client::Client;
pub use self::gateway::Gateway;
pub use self::launch::{DesktopUpdate, Launch};
pub use self::management::{Management, Manager};
pub use self::run_task::{JobRunner, RunTask};
pub use self::streamable::{HttpService, Inbound};
pub(crate) use self::tools::{Call, Reply, Tools};
pub use self::web::ResponseBody;

/// 128 random bits, in hex.
fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new(ErrorKind::Unavailable, format!("the system gave no random bytes: {cause}"))
    })?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}
