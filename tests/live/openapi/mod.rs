//! The OpenAPI connector against real specs and a real service.

mod directory;
mod fastapi;
pub(crate) mod sample;
mod sdk;
