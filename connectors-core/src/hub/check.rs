//! Trying each connection, step by step.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::Serialize;

use super::admission::{Books, Choice, no_connection};
use super::{Configured, Hub};
use crate::context::Trace;
use crate::{
    Caller, Context, Count, Error, Problem, ProblemKind, Result, TraceStep, View, blocking,
};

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
    /// For a connection that cannot even be loaded.
    fn failed(error: &Error) -> Self {
        let connection = error.connection().unwrap_or_default().to_owned();
        let problems = vec![Problem::failed(&connection, error)];
        Self {
            connection,
            kind: String::new(),
            trace: Vec::new(),
            count: Count::default(),
            problems,
        }
    }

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
        let caller = &Arc::new(caller.clone());
        let books = match self.books(caller).await {
            Ok(books) => books,
            Err(error) => return vec![Report::failed(&error)],
        };
        let reports = self.all_connections(&books, caller).await.into_iter().map(|found| async {
            match found {
                Ok(connection) if connection.serves(caller) => {
                    Some(self.report(Some(&books), &connection, caller).await)
                }
                Ok(_) => None,
                Err(error) => Some(Report::failed(&error)),
            }
        });
        join_all(reports).await.into_iter().flatten().collect()
    }

    /// [`check`](Self::check) for one connection.
    pub async fn check_connection(&self, caller: &Caller, slug: &str) -> Result<Report> {
        match self.find(caller, slug).await? {
            (connection, books) if connection.serves(caller) => {
                Ok(self.report(books.as_ref(), &connection, &Arc::new(caller.clone())).await)
            }
            _ => Err(no_connection(slug)),
        }
    }

    async fn report(
        &self,
        books: Option<&Books>,
        connection: &Arc<Configured>,
        caller: &Arc<Caller>,
    ) -> Report {
        let trace = Arc::new(Trace::start());
        let (count, problems) = match self.traced_view(books, connection, caller, &trace).await {
            Ok((view, warning)) => {
                let count = view.count();
                trace.push(format!("{} of {} operations enabled", count.enabled, count.total));
                let problems = blocking(move || Ok(view.problems(true))).await;
                let mut problems = problems
                    .unwrap_or_else(|error| vec![Problem::failed(&connection.slug, &error)]);
                problems.extend(warning);
                (count, problems)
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
        books: Option<&Books>,
        connection: &Arc<Configured>,
        caller: &Arc<Caller>,
        trace: &Arc<Trace>,
    ) -> Result<(View, Option<Problem>)> {
        let seat = self.seat(books, connection, caller, Choice::Any).await?;
        let session = self.0.sessions.get(&seat, caller)?;
        let cx = Context { trace: Some(Arc::clone(trace)), ..session.context(caller) };
        let listing = session.discover(&cx).await?;
        self.0.inventories.observe(&session, &cx, &listing).await?;
        let Configured { factory, settings, slug, .. } = &**connection;
        let credential = session.account().credential().await?;
        let warning = credential.secrets().iter().find_map(|it| factory.warning(settings, it));
        let warning = warning.map(|it| Problem::new(slug, ProblemKind::UnwiseCredential, it));
        Ok((self.0.inventories.load(&session, &cx).await?.view, warning))
    }
}
