//! The contracts that every [`Store`](crate::store::Store) and [`Connector`](crate::Connector) must meet.
//!
//! Call them from a test. They panic, as assertions do, with the rule that was broken.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! connectors_core::testing::check_store(&connectors_core::store::MemoryStore::default()).await;
//! # }
//! ```
#![expect(clippy::expect_used, clippy::panic, reason = "a broken contract fails the test")]

mod connector;
mod store;

pub use connector::ConnectorContract;
pub use store::check_store;
