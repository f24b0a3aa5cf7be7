//! What a connection does when its source has news, as plain data, and the host's part in that.

mod handler;
mod host;
mod settings;
mod subscription;

pub use handler::{Handler, HandlerAction};
pub use host::{Delivery, EventHost};
pub use settings::EventSettings;
pub(crate) use subscription::Signals;
pub use subscription::Subscription;
