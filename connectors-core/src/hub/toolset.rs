//! One caller's tools at one moment.

use std::fmt;
use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::admission::{ACCOUNT_ARGUMENT, Books, Choice, Seat};
use super::tool_search::unwrapped;
use super::{Configured, Hub, prompt};
use crate::view::SEPARATOR;
use crate::{
    Access, AccountInfo, Action, Budget, Caller, Count, Error, ErrorKind, Outcome, Problem,
    ProblemKind, Result, Status, Tool, ToolCall, ToolSearch, View, nearest,
};

/// One caller's tools at one moment. Cheap to clone, and cheap enough to build every turn.
#[derive(Clone)]
pub struct Toolset {
    pub(super) hub: Hub,
    caller: Arc<Caller>,
    contents: Arc<Contents>,
    pub(super) search: ToolSearch,
}

#[derive(Default)]
struct Contents {
    offered: Vec<Offered>,
    /// Of the connections that give no tools.
    problems: Vec<Problem>,
    /// The connections that the caller has to connect before the agent starts.
    required: Vec<String>,
    /// The connections that give no tools until an account is connected, which the caller may do.
    unconnected: Vec<Arc<Configured>>,
}

/// A connection that gives tools.
pub(super) struct Offered {
    pub(super) connection: Arc<Configured>,
    pub(super) view: View,
    /// Empty unless there are several to pick from.
    pub(super) accounts: Vec<AccountInfo>,
    /// With several accounts, the view's tools with an argument that picks one.
    choosing: Vec<Tool>,
}

impl Offered {
    fn new(connection: Arc<Configured>, view: View, books: &Books) -> Self {
        let mut offered = Self { accounts: Vec::new(), choosing: Vec::new(), connection, view };
        if books.accounts(&offered.connection).count() > 1 {
            offered.accounts = books.accounts(&offered.connection).cloned().collect();
            offered.choosing =
                offered.view.tools().map(|tool| with_choice(tool, &offered.accounts)).collect();
        }
        offered
    }

    pub(super) fn tools(&self) -> impl Iterator<Item = &Tool> {
        let plain = self.accounts.is_empty().then(|| self.view.tools());
        plain.into_iter().flatten().chain(&self.choosing)
    }
}

fn with_choice(tool: &Tool, accounts: &[AccountInfo]) -> Tool {
    let mut tool = tool.clone();
    let ids: Vec<_> = accounts.iter().map(|account| &account.id).collect();
    let labels: Vec<_> = accounts.iter().map(|it| format!("{}: {}", it.id, it.label)).collect();
    let argument = json!({"type": "string", "enum": ids, "description": format!("The account to use. {}", labels.join("; "))});
    let mut required =
        tool.input_schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    required.push(ACCOUNT_ARGUMENT.into());
    let addition = json!({"properties": {ACCOUNT_ARGUMENT: argument}, "required": required});
    json_patch::merge(&mut tool.input_schema, &addition);
    tool
}

impl Hub {
    /// The tools that `caller` may use now.
    ///
    /// A connection with an accepted inventory costs no upstream request, and the others are
    /// discovered concurrently. A broken one costs only its own tools, and shows in
    /// [`Toolset::problems`]. Only a failure of the store is an error.
    pub async fn toolset(&self, caller: Caller) -> Result<Toolset> {
        self.gather(Arc::new(caller), true).await
    }

    /// The tools of the connections that have been discovered already. It waits for no source.
    pub async fn discovered_toolset(&self, caller: impl Into<Arc<Caller>>) -> Toolset {
        let caller = caller.into();
        let empty = |_| Toolset::new(self, Arc::clone(&caller), Contents::default());
        self.gather(Arc::clone(&caller), false).await.unwrap_or_else(empty)
    }

    /// [`Toolset::call`] without a toolset: it starts only the connection that the call names.
    pub async fn call(&self, caller: impl Into<Arc<Caller>>, call: ToolCall) -> Result<Outcome> {
        let (caller, call) = (caller.into(), unwrapped(call));
        match self.dispatch(&caller, &call, None).await {
            Err(error) if error.kind() == ErrorKind::UnknownTool => {
                Err(self.discovered_toolset(caller).await.with_hint(error, &call.name))
            }
            result => result,
        }
    }

    /// When warm, two store reads: the books, then what they lead to.
    pub(super) async fn gather(&self, caller: Arc<Caller>, may_discover: bool) -> Result<Toolset> {
        let mut books = self.books(&caller).await?;
        let mut all = self.all_connections(&books, &caller).await;
        // An edit between the two reads is no reason to go without a connection for a turn.
        if all.iter().any(|it| it.as_ref().is_err_and(|it| it.kind() == ErrorKind::Conflict)) {
            books = self.books(&caller).await?;
            all = self.all_connections(&books, &caller).await;
        }
        let (mut contents, mut ready) = (Contents::default(), Vec::new());
        for found in all {
            match found {
                Err(error) => contents
                    .problems
                    .push(Problem::failed(error.connection().unwrap_or_default(), &error)),
                Ok(connection) if !connection.serves(&caller) => {}
                Ok(connection) => match books.status(&connection) {
                    Status::Ready => ready.push(connection),
                    status => {
                        let Configured { slug, access, .. } = &*connection;
                        contents.problems.push(Problem::new(
                            slug,
                            ProblemKind::NotReady(status),
                            status.refusal().message(),
                        ));
                        contents
                            .required
                            .extend((*access == Access::PerUserRequired).then(|| slug.to_string()));
                        if self.permit(&caller, Action::Account(*access)).is_ok() {
                            contents.unconnected.push(connection);
                        }
                    }
                },
            }
        }
        let mut seats = Vec::new();
        let seating = ready.iter().map(|each| self.seat(Some(&books), each, &caller, Choice::Any));
        for (connection, seat) in ready.iter().zip(join_all(seating).await) {
            match seat {
                Ok(seat) => seats.push(seat),
                Err(error) => contents.problems.push(Problem::failed(&connection.slug, &error)),
            }
        }
        let saved = self.0.inventories.saved_many(&seats, &caller).await?;
        let views = seats.iter().zip(saved).map(|(seat, saved)| async {
            match saved? {
                None if may_discover => Box::pin(self.view_or_stall(seat, &caller)).await.map(Some),
                saved => Ok(saved.map(|loaded| loaded.view)),
            }
        });
        for (Seat { connection, .. }, view) in seats.iter().zip(join_all(views).await) {
            match view {
                Ok(view) => contents
                    .offered
                    .extend(view.map(|it| Offered::new(Arc::clone(connection), it, &books))),
                Err(error) => contents.problems.push(Problem::failed(&connection.slug, &error)),
            }
        }
        Ok(Toolset::new(self, caller, contents))
    }

    async fn view_or_stall(&self, seat: &Seat, caller: &Arc<Caller>) -> Result<View> {
        let session = self.0.sessions.get(seat, caller)?;
        let stalled = session.state.lock().stalled.clone();
        // A source that hangs delays one turn. After that it is tried in the background.
        if let Some(error) = stalled {
            session.relist_soon();
            return Err(error);
        }
        Ok(self.0.inventories.load(&session, &session.context(caller)).await?.view)
    }
}

impl Toolset {
    fn new(hub: &Hub, caller: Arc<Caller>, contents: Contents) -> Self {
        Self { hub: hub.clone(), caller, contents: Arc::new(contents), search: hub.0.budget.search }
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.hub.0.budget
    }

    pub(super) fn connections(&self) -> &[Offered] {
        &self.contents.offered
    }

    /// Whose tools these are.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Every connection's tools, in order, however many. A model gets [`offered`](Self::offered).
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.contents.offered.iter().flat_map(Offered::tools)
    }

    /// How many operations can be called, of how many.
    pub fn count(&self) -> Count {
        let counts = self.contents.offered.iter().map(|offered| offered.view.count());
        counts.fold(Count::default(), |sum, count| Count {
            enabled: sum.enabled + count.enabled,
            total: sum.total + count.total,
        })
    }

    /// A prompt section with the label, purpose, instructions and accounts of each connection that has tools.
    pub fn instructions(&self) -> String {
        let Contents { offered, unconnected, .. } = &*self.contents;
        let with_tools = offered.iter().filter(|it| it.tools().next().is_some());
        prompt::section(with_tools, unconnected, self.is_searched())
    }

    /// What a person should know: broken connections, missing accounts, held-back tools, policy that matches nothing.
    pub fn problems(&self) -> Vec<Problem> {
        let lesser = self.contents.offered.iter().flat_map(|offered| offered.view.problems(false));
        self.contents.problems.iter().cloned().chain(lesser).collect()
    }

    /// The slugs of the connections for which this user has to connect an account. Do not start the agent while there are any.
    pub fn required_setup(&self) -> &[String] {
        &self.contents.required
    }

    /// Calls a tool, listed or not, under the policy as it is now and not as it was when this toolset was built.
    ///
    /// `Output::from(result)` turns any result, errors included, into one that the model can act on.
    /// Dropping the future cancels the call upstream, though a write may still complete.
    pub async fn call(&self, call: ToolCall) -> Result<Outcome> {
        let call = unwrapped(call);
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
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools: Vec<_> = self.tools().map(|tool| &tool.name).collect();
        f.debug_struct("Toolset").field("tools", &tools).finish_non_exhaustive()
    }
}
