//! Connections that tenants save, on two hubs that share a store.

mod access;
mod accounts;
mod changes;
mod disconnect;
mod links;
mod mailbox;
mod results;
pub(crate) mod rig;
mod saving;
mod secrets;
mod sign_in;
