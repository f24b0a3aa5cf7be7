//! Opens a session, finding out which transport and revision the server speaks.

use std::sync::Arc;
use std::time::Duration;

use connectors_core::{Context, Error, ErrorKind, Limits, Result};
use parking_lot::Mutex;
use rmcp::model::{
    ClientCapabilities, ClientConfig, ElicitationCapability, Implementation, ProtocolVersion,
    TASKS_EXTENSION_ID,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use serde_json::Map;
use url::Url;

use super::bridge::Bridge;
use super::{Channel, Running, Session, State};
use crate::config::shown;
use crate::link::{Failure, Link, PipeLink, Process, Program, SseLink, StreamableLink};
use crate::{CustomTransport, Revision, Transport};

/// Some older servers ignore a method that they do not know. This is below rmcp's own wait of 10 s.
const LONGEST_PROBE: Duration = Duration::from_secs(8);

/// Where a server is.
pub(crate) enum Target {
    Url(Url, Transport),
    Program(Program),
    Custom(Arc<dyn CustomTransport>),
}

pub(crate) struct Server {
    pub target: Target,
    pub revision: Option<Revision>,
}

/// One way to greet a server, each on a fresh link.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Approach {
    /// `server/discover`; if that is refused and no revision is fixed, `initialize` after it.
    Discover,
    /// `initialize` alone, for servers that the probe crashes or confuses.
    Initialize,
    /// `initialize` on the older HTTP+SSE transport.
    Sse,
}

impl Approach {
    fn name(self) -> &'static str {
        match self {
            Self::Discover => "the probe for revision 2026-07-28",
            Self::Initialize | Self::Sse => "the handshake",
        }
    }
}

impl Server {
    /// Tries what worked last time first, and leaves in `known` what works now.
    pub(crate) async fn open(&self, cx: &Context, known: &mut Option<Approach>) -> Result<Session> {
        let mut approaches = self.approaches();
        approaches.sort_by_key(|approach| Some(*approach) != *known);
        let mut failed: Option<Error> = None;
        for approach in approaches {
            // A GET to a Streamable HTTP server can stay open in silence, and would hide its error.
            if approach == Approach::Sse
                && failed.as_ref().is_some_and(|error| !refuses_post(error))
            {
                continue;
            }
            let error = match self.approach(cx, approach).await {
                Ok(session) => {
                    let probe_was_in_vain =
                        approach == Approach::Discover && session.has_handshake();
                    *known = Some(if probe_was_in_vain { Approach::Initialize } else { approach });
                    return Ok(session);
                }
                Err(error) => error,
            };
            cx.trace(|| format!("{} failed: {}", approach.name(), error.message()));
            if !may_be_a_mismatch(&error) {
                return Err(error);
            }
            failed = Some(match failed {
                Some(post) if approach == Approach::Sse => post
                    .map_message(|post| format!("{post}; and over HTTP+SSE: {}", error.message())),
                _ => error,
            });
        }
        Err(failed.unwrap_or_else(|| Error::config("no transport carries this revision")))
    }

    fn approaches(&self) -> Vec<Approach> {
        let (plain, sse) = match self.target {
            Target::Url(_, transport) => {
                (transport != Transport::Sse, transport != Transport::Http)
            }
            _ => (true, false),
        };
        let stateless = self.revision.is_none_or(Revision::is_stateless);
        let stateful = !self.revision.is_some_and(Revision::is_stateless);
        let all = [
            (Approach::Discover, plain && stateless),
            (Approach::Initialize, plain && stateful),
            (Approach::Sse, sse && stateful),
        ];
        all.into_iter().filter_map(|(approach, allowed)| allowed.then_some(approach)).collect()
    }

    async fn approach(&self, cx: &Context, approach: Approach) -> Result<Session> {
        match &self.target {
            Target::Url(url, _) if approach == Approach::Sse => {
                cx.trace(|| format!("connecting to {} over HTTP+SSE", shown(url)));
                self.greet(cx, approach, SseLink::open(cx, url).await?, None).await
            }
            Target::Url(url, _) => {
                cx.trace(|| format!("connecting to {} over Streamable HTTP", shown(url)));
                self.greet(cx, approach, StreamableLink::new(cx, url), None).await
            }
            Target::Program(program) => {
                cx.trace(|| format!("starting `{}` on stdio", program.command));
                let (link, process) = program.start(cx).await?;
                self.greet(cx, approach, link, Some(process)).await
            }
            Target::Custom(transport) => {
                cx.trace(|| "opening the host's transport".to_owned());
                let link =
                    PipeLink::new(transport.open(cx).await?, cx.limits().max_message_bytes, None);
                self.greet(cx, approach, link, None).await
            }
        }
    }

    async fn greet(
        &self,
        cx: &Context,
        approach: Approach,
        link: impl Link,
        process: Option<Process>,
    ) -> Result<Session> {
        let preferred_versions = vec![Revision::V2026_07_28.version()];
        let (lifecycle, patience) = match (approach, self.revision) {
            (Approach::Discover, None) => (
                ClientLifecycleMode::Auto { preferred_versions, legacy_version: None },
                Some(LONGEST_PROBE.min(cx.limits().startup_timeout() / 2)),
            ),
            (Approach::Discover, Some(_)) => {
                (ClientLifecycleMode::Discover { preferred_versions }, None)
            }
            _ => (ClientLifecycleMode::Initialize, None),
        };
        let client = client(self.revision.unwrap_or(Revision::V2025_11_25), cx.limits());

        let state = Arc::new(State::new(cx.watcher()));
        let bridge = Bridge::new(link, Arc::clone(&state), patience);
        // Boxed because rmcp's future is large, and would make every caller's large too.
        let service = Box::pin(client.serve_with_lifecycle(bridge, lifecycle)).await;
        let service = service.map_err(|error| explain(error, &state))?;
        let revision =
            service.peer_info().map(|info| info.protocol_version.clone()).unwrap_or_default();
        if let Some(fixed) = self.revision.map(Revision::version).filter(|fixed| *fixed != revision)
        {
            return Err(no_common_revision(&[fixed], &[revision]));
        }

        let hello = state.hello.lock().take();
        Ok(Session {
            channel: Arc::new(Channel::new(service.peer().clone(), state)),
            hello,
            is_routed: !revision.has_initialize() && matches!(self.target, Target::Url(..)),
            revision,
            running: Mutex::new(Some(Running { service, process })),
            listener: Mutex::default(),
        })
    }
}

/// How we describe ourselves. `revision` is the one that `initialize` asks for.
fn client(revision: Revision, limits: &Limits) -> ClientConfig {
    let mut capabilities = ClientCapabilities::default();
    capabilities.extensions = Some([(TASKS_EXTENSION_ID.to_owned(), Map::new())].into());
    capabilities.elicitation = (limits.max_questions > 0).then(|| {
        ElicitationCapability::new().with_form(Default::default()).with_url(Default::default())
    });
    let info = Implementation::new("connectors", env!("CARGO_PKG_VERSION"));
    ClientConfig::new(capabilities, info).with_protocol_version(revision.version())
}

/// Whether the server heard us and then failed, so that another approach may do better.
fn may_be_a_mismatch(error: &Error) -> bool {
    match error.kind() {
        ErrorKind::Upstream => true,
        ErrorKind::Unavailable => !error.never_ran() && error.retry_after().is_none(),
        _ => false,
    }
}

/// Whether the URL turned the POST itself away, as with status 400, 404 or 405.
fn refuses_post(error: &Error) -> bool {
    error.kind() == ErrorKind::Upstream && error.never_ran()
}

fn explain(error: ClientInitializeError, state: &State) -> Error {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => explain(*fallback, state),
        ClientInitializeError::ConnectionClosed(_) => state.why_over(),
        ClientInitializeError::TransportError { error, .. } => {
            error.error.downcast().map_or_else(|_| state.why_over(), |error| *error)
        }
        ClientInitializeError::JsonRpcError(refusal) => {
            Failure::Refused(refusal).into_error("to start a session")
        }
        ClientInitializeError::NoCompatibleProtocolVersion {
            client_supported,
            server_supported,
        } => no_common_revision(&client_supported, &server_supported),
        _ => Error::new(ErrorKind::Upstream, "the server's greeting names no protocol revision"),
    }
}

fn no_common_revision(ours: &[ProtocolVersion], theirs: &[ProtocolVersion]) -> Error {
    let [ours, theirs] = [ours, theirs]
        .map(|list| Vec::from_iter(list.iter().map(ProtocolVersion::as_str)).join(", "));
    let message = format!("no common protocol revision: we offer [{ours}], the server [{theirs}]");
    Error::new(ErrorKind::Upstream, message)
}
