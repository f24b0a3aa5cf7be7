//! A remote endpoint behind the gate.

use std::fmt;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use connectors_core::location::read_file;
use connectors_core::{
    Connector, Context, Error, ErrorKind, Inventory, Limits, Output, Plan, Result, View,
    async_trait, blocking,
};
use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use crate::gate::{Gated, gate_for};
use crate::graph::Graph;
use crate::remote::{self, Remote};
use crate::{QueryLimits, response};

pub(crate) struct GraphQlConnector {
    pub(crate) remote: Remote,
    pub(crate) location: Location,
    pub(crate) limits: QueryLimits,
}

/// Where the schema comes from.
pub(crate) enum Location {
    Introspection,
    Url(Url),
    File(PathBuf),
    Text(Bytes),
}

#[derive(Serialize)]
enum Payload {
    /// The response, as JSON.
    Answer(String),
    /// The body of the request, as JSON. As text, the order of its keys counts for an approval.
    Send(String),
}

#[async_trait]
impl Connector for GraphQlConnector {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        let graph = match &self.location {
            Location::Introspection => self.remote.introspect(cx).await?,
            Location::Url(url) => Graph::load(remote::download(cx, url).await?).await?,
            Location::File(path) => {
                let (path, most) = (path.clone(), cx.limits().max_source_bytes);
                blocking(move || Graph::parse(read(&path, most)?)).await?
            }
            Location::Text(text) => {
                Graph::load(within(text.clone(), cx.limits().max_source_bytes)?).await?
            }
        };
        Ok(match self.location {
            Location::Introspection | Location::Url(_) => {
                graph.inventory().with_snapshot(graph.source())
            }
            _ => graph.inventory(),
        })
    }

    fn plan(&self, view: &View, _: &str, arguments: Map<String, Value>) -> Result<Plan> {
        let graph = view.guide::<Graph>()?;
        let gated = gate_for(graph, view, &self.limits, arguments, |it| Ok(it.into_body()))?;
        let (steps, payload) = match gated {
            Gated::Answer(response) => (Vec::new(), Payload::Answer(response.to_string())),
            Gated::Run { steps, request } => (steps, Payload::Send(request.to_string())),
        };
        Ok(Plan::new(steps).with_payload(payload))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        match plan.payload()? {
            Payload::Answer(response) => response::output(response),
            Payload::Send(body) => self.remote.execute(cx, body.clone()).await,
        }
    }
}

fn read(path: &Path, most: usize) -> Result<Bytes> {
    let bytes = read_file(path, most).map_err(|cause| {
        Error::caused_by(ErrorKind::Config, &format!("cannot read {}", path.display()), &cause)
    })?;
    bytes.map(Bytes::from).ok_or_else(|| too_large(most))
}

fn within(schema: Bytes, most: usize) -> Result<Bytes> {
    if schema.len() <= most { Ok(schema) } else { Err(too_large(most)) }
}

fn too_large(most: usize) -> Error {
    Limits::exceeded("the schema", "max_source_bytes", most)
}

impl fmt::Debug for GraphQlConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GraphQlConnector")
    }
}
