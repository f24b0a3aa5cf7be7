//! The executor behind the GraphQL gate.

use std::sync::Arc;

use connectors_core::{
    Connector, Context, Error, ErrorKind, Inventory, Limits, Output, Plan, Result, View,
    async_trait, blocking,
};
use connectors_graphql::executor::{Gated, Graph, gate};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Database;
use crate::engine::Engine;
use crate::model::Model;
use crate::plan::Job;
use crate::run::run;

#[derive(Debug)]
pub(crate) struct DatabaseConnector {
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) settings: Arc<Database>,
}

#[derive(Serialize)]
enum Payload {
    Answer(Value),
    Job(Job),
}

#[async_trait]
impl Connector for DatabaseConnector {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        let catalog = self.engine.catalog(cx).await?;
        cx.trace(|| format!("the database has {} tables and views", catalog.tables.len()));
        let (settings, most) = (Arc::clone(&self.settings), cx.limits().max_source_bytes);
        blocking(move || {
            let unwritable = |cause| Error::caused_by(ErrorKind::Store, "the catalog", &cause);
            let snapshot = serde_json::to_vec(&catalog).map_err(unwritable)?;
            if snapshot.len() > most {
                return Err(Limits::exceeded("the catalog", "max_source_bytes", most));
            }
            match Model::new(catalog, &settings) {
                (_, problems) if !problems.is_empty() => Err(Error::config(problems.join("\n"))),
                (model, _) => Ok(model.into_inventory(&settings)?.with_snapshot(snapshot.into())),
            }
        })
        .await
    }

    fn plan(&self, view: &View, _tool: &str, arguments: Map<String, Value>) -> Result<Plan> {
        let graph = view.guide::<Graph>()?;
        let model =
            graph.attachment::<Model>().ok_or_else(|| Error::config("this is no database"))?;
        Ok(match gate(graph, view, &self.settings.query_limits, arguments)? {
            Gated::Answer(response) => Plan::new([]).with_payload(Payload::Answer(response)),
            Gated::Run { steps, request } => {
                let job = Job::new(model, view.caller(), &request.fields)?;
                Plan::new(steps).with_payload(Payload::Job(job))
            }
        })
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        Ok(match plan.payload()? {
            Payload::Answer(response) => Output::json(response.clone()),
            Payload::Job(job) => run(&*self.engine, cx, job).await?.into(),
        })
    }
}
