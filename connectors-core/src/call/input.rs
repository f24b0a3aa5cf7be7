//! Questions that a source puts to a person in mid-call.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::Output;
use crate::{Error, ErrorKind, Result};

/// What a source asks of the user. It has either a `schema` or a `url`.
///
/// The source wrote it, so show it as plain text, under the connection's name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// What [`answer`](crate::Hub::answer) and [`resume`](crate::Hub::resume) take.
    pub id: String,
    /// The connection's slug.
    pub connection: String,
    /// The tool's name.
    pub tool: String,
    /// What is asked, and why.
    pub message: String,
    /// The JSON Schema of the form to fill in.
    pub schema: Option<Value>,
    /// The page to visit. Show its host, and open it only if the user agrees.
    pub url: Option<String>,
    /// When it can no longer be answered. In JSON, milliseconds since 1970.
    #[serde(with = "crate::store::epoch_ms")]
    pub expires_at: SystemTime,
}

/// A person's reply to a [`Question`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", content = "content", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Answer {
    /// The form's values as an object, or null for a page that was visited.
    Accept(Value),
    /// They said no.
    Decline,
    /// They gave no answer.
    Cancel,
}

/// A question as a connector puts it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub(crate) message: String,
    pub(crate) schema: Option<Value>,
    pub(crate) url: Option<String>,
}

impl Prompt {
    /// Asks for an object that fits this JSON Schema.
    pub fn form(message: impl Into<String>, schema: Value) -> Self {
        Self { message: message.into(), schema: Some(schema), url: None }
    }

    /// Asks the user to visit a page. Anything but a web address is refused.
    pub fn page(message: impl Into<String>, url: &str) -> Result<Self> {
        let is_web = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().is_none()
        };
        let url = Url::parse(url).ok().filter(is_web).ok_or_else(|| {
            Error::new(ErrorKind::Upstream, "the tool sends the user to what is not a web page")
        })?;
        Ok(Self { message: message.into(), schema: None, url: Some(url.into()) })
    }
}

/// A call that cannot go on without answers. A connector returns it as its [`Output`].
///
/// The hub asks each prompt in turn, and then executes the plan again with a [`Resumption`].
#[derive(Debug, Clone, PartialEq)]
pub struct Suspension {
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) state: Value,
    pub(crate) held: Option<Held>,
}

impl Suspension {
    /// A call that any replica can take up from `state`, which is stored sealed.
    pub fn stored(prompts: Vec<Prompt>, state: Value) -> Self {
        Self { prompts, state, held: None }
    }

    /// A call that is still open. This hub keeps `call`, and drops it if no answer comes.
    pub fn held(prompts: Vec<Prompt>, call: impl Any + Send) -> Self {
        let held = Held(Arc::new(Mutex::new(Some(Box::new(call)))));
        Self { prompts, state: Value::Null, held: Some(held) }
    }
}

impl From<Suspension> for Output {
    fn from(suspension: Suspension) -> Self {
        Self { suspension: Some(Box::new(suspension)), ..Self::default() }
    }
}

/// What a connector gets to go on from a [`Suspension`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Resumption {
    /// One for each prompt, in order.
    pub answers: Vec<Answer>,
    /// What was given to [`Suspension::stored`], or else null.
    pub state: Value,
    pub(crate) held: Option<Held>,
}

impl Resumption {
    /// What was given to [`Suspension::held`], the first time that it is asked for.
    pub fn take_held<T: Any>(&self) -> Option<T> {
        let held = self.held.as_ref()?.0.lock().take()?;
        held.downcast().ok().map(|held| *held)
    }
}

/// A connector's open call.
#[derive(Clone)]
pub(crate) struct Held(Arc<Mutex<Option<Box<dyn Any + Send>>>>);

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Held")
    }
}
