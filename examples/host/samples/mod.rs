//! Three sources in this process, so that there is something to connect to without a network.

mod database;
mod issuer;
#[path = "../../servers/mail.rs"]
mod mail;
#[path = "../../servers/music.rs"]
mod music;
mod tasks;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

pub(crate) use self::database::{Grants, Music};

/// The category of their presets.
pub(crate) const CATEGORY: &str = "samples";

pub(crate) struct Samples {
    pub(crate) tasks: SocketAddr,
    pub(crate) mail: SocketAddr,
    pub(crate) music: Arc<Music>,
}

impl Samples {
    pub(crate) async fn start() -> Result<Self, Box<dyn Error>> {
        let folder = tempfile::tempdir()?;
        let file = music::create(folder.path())?;
        let music = Arc::new(Music::new(&file, folder));
        Ok(Self { tasks: tasks::start().await?, mail: mail::start().await?, music })
    }

    /// Presets of the host's own, beside the built-in ones.
    pub(crate) fn presets(&self) -> String {
        let (Self { tasks, mail, .. }, key) = (self, mail::ADAS_KEY);
        format!(
            r#"
sample-tasks:
  name: Tasks
  description: An MCP server with a to-do list, behind a sign-in.
  category: {CATEGORY}
  source: {{ mcp: {{ url: "http://{tasks}/mcp" }} }}
  auth: {{ oauth: {{}} }}
sample-mail:
  name: Mail
  description: A REST API with GET /me and POST /messages. Its key is {key}.
  category: {CATEGORY}
  source: {{ rest: {{ base_url: "http://{mail}" }} }}
  auth: {{ key: {{ hint: "The sample's key is {key}." }} }}
"#
        )
    }
}
