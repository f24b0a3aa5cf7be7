//! The accounts that people connect: who holds which, and their sealed credentials.

mod keeper;
mod refresh;
mod vault;
mod wallet;

pub(crate) use keeper::Keeper;
use vault::Opened;
pub(crate) use vault::{Brokered, Held, Vault};
pub use wallet::AccountInfo;
pub(crate) use wallet::{Holder, Wallet};
