//! The OpenAPI connector against real specs and a real service.

mod directory;
mod fastapi;
mod sample;
mod sdk;
