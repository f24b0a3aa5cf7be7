//! Connections that tenants save, on two hubs that share a store.

mod access;
mod accounts;
mod disconnect;
mod links;
mod mailbox;
mod results;
mod rig;
mod saving;
mod secrets;
mod sign_in;
