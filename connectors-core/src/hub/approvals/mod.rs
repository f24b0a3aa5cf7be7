//! Calls that wait for a person: stored, decided or answered, and then run at most once.

mod decide;
mod hold;
mod park;
mod permissions;
mod questions;
mod quota;
mod resume;
mod summary;
mod ticket;

pub use decide::Decision;
pub(super) use park::Parking;
pub(super) use ticket::Ticket;
