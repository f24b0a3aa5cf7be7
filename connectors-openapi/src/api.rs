//! A spec under one connection's settings: its operations, its tools and its guide.

use std::fmt;
use std::sync::{Arc, OnceLock};

use connectors_core::search::{Found, Guide, Words};
use connectors_core::{Definition, Error, Inventory, Operation, Result, Risk, View};
use http::Method;
use serde_json::json;
use url::Url;

use crate::endpoint::{Endpoint, Server};
use crate::factory::Setup;
use crate::spec::{Entry, Location, Spec};
use crate::words::Links;
use crate::{Tools, render, wire, words};

pub(crate) const EXECUTE: &str = "execute";

pub(crate) struct Api {
    pub(crate) spec: Spec,
    pub(crate) setup: Arc<Setup>,
    /// One for each operation that has been called.
    endpoints: Vec<OnceLock<Box<Result<Endpoint>>>>,
    links: Links,
    routes: OnceLock<wire::Routes>,
    pub(crate) rendered: render::Cache,
}

impl Api {
    pub(crate) fn inventory(spec: Spec, setup: Arc<Setup>) -> Result<Inventory> {
        let endpoints = spec.entries().iter().map(|_| OnceLock::new()).collect();
        let api = Arc::new(Self {
            spec,
            setup,
            endpoints,
            links: Links::default(),
            routes: OnceLock::new(),
            rendered: render::Cache::default(),
        });
        let Self { spec, setup, .. } = &*api;
        if let Some(id) =
            setup.hooks.keys().find(|id| spec.entries().iter().all(|it| it.id != **id))
        {
            return Err(Error::config(format!(
                "there is a hook for `{id}`, and no such operation"
            )));
        }
        let stated = if setup.trust_extensions { spec.stated()? } else { Vec::new() };
        let operations = spec.entries().iter().enumerate().map(|(position, entry)| {
            let api = Arc::clone(&api);
            let tags = entry.tags.iter().map(|tag| format!("tag:{tag}"));
            let stated = stated.get(position);
            Operation::lazy(entry.id.as_str(), move || api.definition(position))
                .with_risk(stated.map_or_else(|| wire::risk(&entry.method), |it| it.risk))
                .with_class(stated.and_then(|it| it.class).or(wire::class(&entry.method)))
                .with_aliases(wire::aliases(&entry.method, &entry.path).chain(tags))
                .with_lookalikes(wire::lookalikes(&entry.method, &entry.path))
                .with_groups(wire::GROUPS)
        });
        let mut inventory =
            Inventory::new(operations).with_diagnostics(spec.diagnostics().to_vec());
        if let Location::Url(_) = setup.location {
            inventory = inventory.with_snapshot(spec.snapshot());
        } else if setup.base_url.is_none() {
            let origin = api.base_url(None).ok().and_then(|url| url.join("/").ok());
            inventory = inventory.with_origins(origin.into_iter().collect());
        }
        if setup.tools == Tools::Each || spec.entries().is_empty() {
            return Ok(inventory.with_guide(api));
        }
        let name: String = spec.title().unwrap_or("this API").chars().take(60).collect();
        let search = format!(
            "Finds operations of {name}, with their arguments and replies. Give a few words, \
             or an operation id or type name to see it in full."
        );
        let execute = execute_front(&name);
        Ok(inventory.with_search(api, "search_docs", &search).with_fronts([execute]))
    }

    pub(crate) fn endpoint(&self, position: usize) -> Result<&Endpoint> {
        let slot =
            self.endpoints.get(position).ok_or_else(|| Error::config("no such operation"))?;
        let endpoint = slot.get_or_init(|| Box::new(self.spec.endpoint(position)));
        endpoint.as_ref().as_ref().map_err(Clone::clone)
    }

    /// The operations that a server would most likely route a decoded `path` to.
    pub(crate) fn route(&self, method: &Method, path: &str) -> Vec<&Entry> {
        let entries = self.spec.entries();
        let keys = entries.iter().map(|entry| entry.path.as_str());
        let fitting = self.routes.get_or_init(|| wire::Routes::new(keys)).fitting(path);
        let mut fitting = Vec::from_iter(fitting.into_iter().filter_map(|at| entries.get(at)));
        fitting.retain(|entry| entry.method == method);
        let best = fitting.iter().map(|entry| wire::specificity(&entry.path)).max();
        fitting.retain(|entry| Some(wire::specificity(&entry.path)) == best);
        fitting
    }

    /// Where an operation is served: its own server, else the connection's, else the spec's.
    pub(crate) fn base_url(&self, own: Option<&Server>) -> Result<Url> {
        let Setup { location, base_url, variables, .. } = &*self.setup;
        let (server, document) = match (own, base_url) {
            (None, Some(given)) => return Ok(given.clone()),
            (Some(own), Some(given)) => (Some(own), Some(given)),
            (own, None) => {
                let document = if let Location::Url(url) = location { Some(url) } else { None };
                (own.or(self.spec.servers().first()), document)
            }
        };
        wire::server_url(server, variables, document)
    }

    /// What the API itself takes, whatever a hook makes of it.
    pub(crate) fn own_definition(&self, position: usize) -> Result<Definition> {
        let mut endpoint = self.spec.endpoint(position)?;
        wire::leave_out_constants(&mut endpoint, &self.setup.headers);
        self.spec.definition(endpoint, self.spec.about(position))
    }

    fn definition(&self, position: usize) -> Result<Definition> {
        let definition = self.own_definition(position)?;
        let hook = self.spec.entries().get(position).and_then(|it| self.setup.hooks.get(&it.id));
        Ok(match hook {
            Some(hook) => hook.describe(definition),
            None => definition,
        })
    }
}

fn execute_front(name: &str) -> Operation {
    let schema = json!({
        "type": "object",
        "properties": {
            "operation": {"type": "string", "description": "An id, or METHOD /path/{template}"},
            "path": {"type": "object"},
            "query": {"type": "object"},
            "headers": {"type": "object"},
            "cookies": {"type": "object"},
            "body": {"description": "Any JSON. Files and bytes are base64"},
        },
        "required": ["operation"],
    });
    let description = format!("Calls one operation of {name}. Find it with search_docs first.");
    Operation::new(EXECUTE, Definition::new(schema).with_description(description))
        .with_risk(Risk::Destructive)
}

impl Guide for Api {
    fn words(&self, position: usize, words: &mut Words<'_>) {
        words::of_operation(&self.spec, position, words);
    }

    fn prerequisites(&self, position: usize) -> Vec<usize> {
        self.links.prerequisites(&self.spec, position)
    }

    fn describe(&self, view: &View, _: &str, hits: &[&Operation], budget: usize) -> Result<Found> {
        render::hits(self, view, hits, budget)
    }

    fn look_up(&self, view: &View, name: &str) -> Option<Found> {
        render::look_up(self, view, name)
    }

    // Whether the caller may see a type can take a walk through every operation.
    fn is_slow(&self, name: &str) -> bool {
        self.spec.has_type(render::type_name(name))
    }
}

impl fmt::Debug for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Api").field("title", &self.spec.title()).finish_non_exhaustive()
    }
}
