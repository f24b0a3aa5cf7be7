//! The call pipeline, policy, auth and network guard behind the `connectors` crates.
//!
//! Most hosts depend on `connectors`, which adds the built-in kinds. Depend on this crate to write
//! a kind of your own: implement [`Source`], [`ConnectorFactory`] and [`Connector`].
//!
//! ```
//! use connectors_core::{Caller, Hub};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> connectors_core::Result<()> {
//! let hub = Hub::builder().build()?;
//! let tools = hub.toolset(Caller::local()).await?;
//! assert_eq!(tools.tools().count(), 0);
//! # Ok(()) }
//! ```

pub mod auth;
pub mod location;
pub mod nearest;
pub mod net;
pub mod policy;
pub mod search;
pub mod store;
#[cfg(feature = "testing")]
pub mod testing;
pub mod text;

mod accounts;
mod blocking;
mod budget;
mod call;
mod caller;
#[cfg(feature = "config")]
mod config;
mod connection;
mod connector;
mod context;
mod digest;
mod error;
mod events;
mod function;
mod hub;
mod inventory;
mod limits;
mod paging;
mod plan;
mod problem;
mod provider;
mod view;

pub use async_trait::async_trait;

pub use accounts::AccountInfo;
pub use blocking::blocking;
pub use budget::{Budget, ToolSearch};
pub use call::{
    Answer, CallRecord, Content, Ending, Observer, Outcome, Output, Pending, Progress,
    ProgressSink, Prompt, Question, Resource, Resumption, SignIn, StepRecord, Suspension, ToolCall,
};
pub use caller::{Caller, Role};
#[cfg(feature = "config")]
pub use config::Config;
pub use connection::{Access, Connection, ConnectorFactory, Inspection, Source, parse_settings};
pub use connector::Connector;
pub use context::{Context, TraceStep, Watcher};
pub use digest::Digest;
pub use error::{Error, ErrorKind, Result};
pub use events::{Delivery, EventHost, EventSettings, Handler, HandlerAction, Subscription};
pub use function::{Functions, IntoOutput};
pub use hub::{Acceptance, Events, Webhook, WebhookKey};
pub use hub::{
    Action, Authorization, Capacity, Connections, Decision, Hub, HubBuilder, Lifecycle, Listed,
    NewAccount, Preview, Report, SignInOptions, SignedIn, Status, Toolset,
};
pub use hub::{ChangeAction, ChangeOutcome, Difference, ProposedChange, Trust};
pub use hub::{Job, Jobs, RunningJob};
pub use hub::{KeptGrant, LinkAction, Receipt, SetupLink, SetupLinks, Sharing, Turn};
pub use inventory::{Changes, Definition, Inventory, Operation, Risk};
pub use limits::Limits;
pub use plan::{Plan, Step};
pub use policy::ActionClass;
pub use problem::{Problem, ProblemKind};
pub use provider::{Definitions, Format, FunctionDefinition, Provider, Remark};
pub use view::{Count, OperationStatus, Standing, Tool, View};

/// The settings of every property test: quick, and the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
