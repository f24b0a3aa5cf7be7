//! The catalog through a real hub, against a stand-in. No vendor is contacted.

#![cfg(test)]

mod adapters;
mod auth;
mod composio;
mod entries;
mod import;
mod params;
mod registry;
mod search;
mod support;
