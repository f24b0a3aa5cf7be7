//! Events, from the webhook to their handlers.

mod authors;
mod crashes;
mod handlers;
mod rig;
mod webhook;
