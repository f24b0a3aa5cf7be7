//! One caller's tools at one moment.

use std::fmt;
use std::sync::Arc;

use futures_util::future::join_all;

use super::{Configured, Hub, prompt};
use crate::view::SEPARATOR;
use crate::{
    Caller, Count, Error, ErrorKind, Outcome, Problem, Result, Tool, ToolCall, View, nearest,
};

/// One caller's tools at one moment. Cheap to clone, and cheap enough to build every turn.
#[derive(Clone)]
pub struct Toolset {
    hub: Hub,
    caller: Arc<Caller>,
    connections: Arc<[(Arc<Configured>, Result<View>)]>,
}

impl Hub {
    /// The tools that `caller` may use now.
    ///
    /// A connection with an accepted inventory costs no upstream request, and the others are
    /// discovered concurrently. A broken one costs only its own tools, and shows in
    /// [`Toolset::problems`]. It is an error only if the store fails for all of them.
    pub async fn toolset(&self, caller: Caller) -> Result<Toolset> {
        let caller = Arc::new(caller);
        let views = self.connections_for(&caller).map(|connection| async {
            (Arc::clone(connection), self.view_or_stall(connection, &caller).await)
        });
        let connections: Arc<[_]> = join_all(views).await.into();
        // With the store down, an empty toolset would pass for the truth.
        let store_error = |(_, view): &(_, Result<View>)| {
            view.as_ref().err().filter(|error| error.kind() == ErrorKind::Store).cloned()
        };
        let errors: Option<Vec<_>> = connections.iter().map(store_error).collect();
        match errors.and_then(|mut errors| errors.pop()) {
            Some(error) => Err(error),
            None => Ok(Toolset { hub: self.clone(), caller, connections }),
        }
    }

    /// The tools of the connections that have been discovered already. It waits for no source.
    pub async fn discovered_toolset(&self, caller: impl Into<Arc<Caller>>) -> Toolset {
        let caller = caller.into();
        let views = self.connections_for(&caller).map(|connection| async {
            let saved = async {
                let account = connection.account(&caller).await?;
                self.0.inventories.saved(connection, &caller, &account).await
            };
            Some((Arc::clone(connection), saved.await.transpose()?.map(|loaded| loaded.view)))
        });
        let connections = join_all(views).await.into_iter().flatten().collect();
        Toolset { hub: self.clone(), caller, connections }
    }

    /// [`Toolset::call`] without a toolset: it starts only the connection that the call names.
    pub async fn call(&self, caller: impl Into<Arc<Caller>>, call: ToolCall) -> Result<Outcome> {
        let caller = caller.into();
        match self.dispatch(&caller, &call, None).await {
            Err(error) if error.kind() == ErrorKind::UnknownTool => {
                Err(self.discovered_toolset(caller).await.with_hint(error, &call.name))
            }
            result => result,
        }
    }

    async fn view_or_stall(
        &self,
        connection: &Arc<Configured>,
        caller: &Arc<Caller>,
    ) -> Result<View> {
        let account = connection.account(caller).await?;
        if let Some(loaded) = self.0.inventories.saved(connection, caller, &account).await? {
            return Ok(loaded.view);
        }
        let session = self.0.sessions.get(connection, caller, account)?;
        let stalled = session.state.lock().stalled.clone();
        // A source that hangs delays one turn. After that it is tried in the background.
        if let Some(error) = stalled {
            session.relist_soon();
            return Err(error);
        }
        Ok(Box::pin(self.0.inventories.load(&session, &session.context(caller))).await?.view)
    }
}

impl Toolset {
    /// Whose tools these are.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The tools, in the order of their connections.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.views().flat_map(|(_, view)| view.tools())
    }

    /// How many operations can be called, of how many.
    pub fn count(&self) -> Count {
        self.views().map(|(_, view)| view.count()).fold(Count::default(), |sum, count| Count {
            enabled: sum.enabled + count.enabled,
            total: sum.total + count.total,
        })
    }

    /// A prompt section with the label, purpose and instructions of each connection that has tools.
    pub fn instructions(&self) -> String {
        prompt::section(self.views().filter(|(_, view)| view.tools().next().is_some()))
    }

    /// What a person should know: broken connections, held-back tools, policy that matches nothing.
    pub fn problems(&self) -> Vec<Problem> {
        let problems = self.connections.iter().flat_map(|(connection, view)| match view {
            Ok(view) => view.problems(false),
            Err(error) => vec![Problem::failed(&connection.slug, error)],
        });
        problems.collect()
    }

    /// Calls a tool, under the policy as it is now and not as it was when this toolset was built.
    ///
    /// `Output::from(result)` turns any result, errors included, into one that the model can act on.
    /// Dropping the future cancels the call upstream, though a write may still complete.
    pub async fn call(&self, call: ToolCall) -> Result<Outcome> {
        let result = self.hub.dispatch(&self.caller, &call, None).await;
        result.map_err(|error| self.with_hint(error, &call.name))
    }

    fn with_hint(&self, error: Error, name: &str) -> Error {
        let is_ours =
            error.kind() == ErrorKind::UnknownTool && self.tools().all(|it| it.name != name);
        if is_ours { error.map_message(|text| format!("{text}{}", self.hint(name))) } else { error }
    }

    /// Within a connection that was named rightly, its slug would make every tool look close.
    fn hint(&self, name: &str) -> String {
        let (slug, rest) = name.split_once(SEPARATOR).unwrap_or_default();
        let own = self.tools().filter(|tool| tool.connection == slug);
        let own: Vec<_> = own.filter_map(|tool| Some(tool.name.split_once(SEPARATOR)?.1)).collect();
        match own.is_empty() {
            true => nearest::hint(name, self.tools().map(|tool| tool.name.as_str())),
            false => nearest::hint(rest, own).replacen('`', &format!("`{slug}{SEPARATOR}"), 1),
        }
    }

    fn views(&self) -> impl Iterator<Item = (&Configured, &View)> {
        self.connections
            .iter()
            .filter_map(|(connection, view)| Some((&**connection, view.as_ref().ok()?)))
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools: Vec<_> = self.tools().map(|tool| &tool.name).collect();
        f.debug_struct("Toolset").field("tools", &tools).finish_non_exhaustive()
    }
}
