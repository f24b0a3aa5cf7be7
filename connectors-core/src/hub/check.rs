//! Trying each connection, step by step.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::Serialize;

use super::{Configured, Hub};
use crate::context::Trace;
use crate::{Caller, Context, Count, Problem, ProblemKind, Result, TraceStep, View, blocking};

/// What [`Hub::check`] found for one connection.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The connection's slug.
    pub connection: String,
    /// Its kind, such as `mcp`.
    pub kind: String,
    /// What happened, in order.
    pub trace: Vec<TraceStep>,
    /// How many operations can be called, of how many.
    pub count: Count,
    /// All that is wrong with it.
    pub problems: Vec<Problem>,
}

impl Report {
    /// Whether the source answered. There may still be problems.
    pub fn is_reachable(&self) -> bool {
        !self.problems.iter().any(|problem| matches!(problem.kind, ProblemKind::Failed(_)))
    }
}

impl Hub {
    /// Lists every connection of `caller` afresh, concurrently, and compiles every schema.
    ///
    /// What has changed is held back, as after any listing.
    pub async fn check(&self, caller: &Caller) -> Vec<Report> {
        let caller = Arc::new(caller.clone());
        join_all(self.connections_for(&caller).map(|each| self.report(each, &caller))).await
    }

    /// [`check`](Self::check) for one connection.
    pub async fn check_connection(&self, caller: &Caller, slug: &str) -> Result<Report> {
        Ok(self.report(self.connection(caller, slug)?, &Arc::new(caller.clone())).await)
    }

    async fn report(&self, connection: &Arc<Configured>, caller: &Arc<Caller>) -> Report {
        let trace = Arc::new(Trace::start());
        let (count, problems) = match self.traced_view(connection, caller, &trace).await {
            Ok(view) => {
                let count = view.count();
                trace.push(format!("{} of {} operations enabled", count.enabled, count.total));
                let problems = blocking(move || Ok(view.problems(true))).await;
                (
                    count,
                    problems
                        .unwrap_or_else(|error| vec![Problem::failed(&connection.slug, &error)]),
                )
            }
            Err(error) => (Count::default(), vec![Problem::failed(&connection.slug, &error)]),
        };
        Report {
            connection: connection.slug.to_string(),
            kind: connection.factory.kind().to_owned(),
            trace: trace.take(),
            count,
            problems,
        }
    }

    async fn traced_view(
        &self,
        connection: &Arc<Configured>,
        caller: &Arc<Caller>,
        trace: &Arc<Trace>,
    ) -> Result<View> {
        let session = self.session(connection, caller).await?;
        let cx = Context { trace: Some(Arc::clone(trace)), ..session.context(caller) };
        let listing = session.discover(&cx).await?;
        self.0.inventories.observe(&session, &cx, &listing).await?;
        Ok(self.0.inventories.load(&session, &cx).await?.view)
    }
}
