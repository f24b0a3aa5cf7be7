//! Credentials: where they come from, where they may go, and how they are kept out of results.
//!
//! A connection names an [`Auth`] method. That gives an [`AuthStrategy`], which an [`Account`] asks
//! for the current [`Credential`] on every request. The account's [`Scrubber`] learns each one.

mod account;
mod broker;
mod credential;
mod method;
pub(crate) mod oauth;
mod place;
mod scrubber;
mod secret;
mod spellings;
mod strategy;
#[cfg(test)]
mod tests;

pub use account::Account;
pub(crate) use account::covers;
pub use broker::{AccountState, Broker, BrokerContext, Invitation, Revocation};
pub use credential::Credential;
pub(crate) use credential::FRAMING_HEADERS;
pub use method::Auth;
pub use oauth::{ClientAuth, Grant, OAuth, OAuthClient, Pkce, Quirks, RegisteredClient};
pub use place::{Place, Places};
pub use scrubber::Scrubber;
pub use secret::Secret;
pub use strategy::AuthStrategy;
pub(crate) use strategy::Fixed;
