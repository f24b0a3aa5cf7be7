//! Runs the real binary, against an MCP server on loopback and against itself on stdio.

#![cfg(test)]

mod commands;
mod gateway;
#[cfg(unix)]
mod processes;
mod project;
mod server;
