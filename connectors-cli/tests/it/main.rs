//! Runs the real binary, against an MCP server on loopback and against itself on stdio.

#![cfg(test)]

mod catalog;
mod commands;
mod gateway;
mod import;
mod issuer;
mod login;
#[cfg(unix)]
mod processes;
mod project;
mod serve_http;
mod server;
mod state;
mod waiting;
