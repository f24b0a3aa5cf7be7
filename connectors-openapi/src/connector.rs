//! From a call to a request, and from its reply to a result.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use connectors_core::auth::OAuth;
use connectors_core::{
    Connector, Context, Error, ErrorKind, Inventory, Output, Plan, Result, View, async_trait,
    blocking,
};
use http::Method;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use crate::api::{Api, EXECUTE};
use crate::factory::Setup;
use crate::spec::{Entry, Spec};
use crate::{Tools, oauth, wire};

pub(crate) struct OpenApiConnector(pub(crate) Arc<Setup>);

#[async_trait]
impl Connector for OpenApiConnector {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        let (spec, setup) = (Spec::load(cx, &self.0.location).await?, Arc::clone(&self.0));
        if spec.entries().is_empty() {
            let reason = spec.diagnostics().first().map(|it| format!(": {it}")).unwrap_or_default();
            return Err(Error::config(format!("the spec has no operations{reason}")));
        }
        let inventory = blocking(move || Api::inventory(spec, setup)).await?;
        if let Some(api) = inventory.guide::<Api>() {
            cx.trace(|| {
                match api.base_url(None).and_then(|url| cx.http().check(&url).map(|()| url)) {
                    Ok(url) => format!("requests go to {url}"),
                    Err(error) => format!("requests cannot be sent: {error}"),
                }
            });
        }
        Ok(inventory)
    }

    async fn oauth(&self, cx: &Context) -> Result<Option<OAuth>> {
        let inventory = self.discover(cx).await?;
        let Some(api) = inventory.guide::<Api>() else { return Ok(None) };
        let is_denied = |id: &str| inventory.get(id).is_some_and(|it| cx.denies(it));
        let needless = oauth::needless_scopes(&api.spec, is_denied);
        let stated = if self.0.trust_extensions { api.spec.stated()? } else { Vec::new() };
        let enabled =
            stated.into_iter().zip(api.spec.entries()).filter(|(_, it)| !is_denied(&it.id));
        let scopes = BTreeSet::from_iter(enabled.flat_map(|(stated, _)| stated.scopes));
        let declared =
            oauth::declared(&api.spec.summary().schemes, api.base_url(None).ok().as_ref());
        let mut oauth = declared.unwrap_or_default();
        oauth.scopes.retain(|scope| !needless.contains(scope));
        if !scopes.is_empty() {
            oauth = oauth.with_scopes(scopes);
        }
        oauth.scopes.extend(self.0.extra_scopes.iter().cloned());
        Ok((oauth != OAuth::default()).then_some(oauth))
    }

    fn plan(&self, view: &View, tool: &str, mut arguments: Map<String, Value>) -> Result<Plan> {
        let api = view.guide::<Api>()?;
        let named = match self.0.tools {
            Tools::Search if tool == EXECUTE => arguments.remove("operation"),
            _ => Some(tool.into()),
        };
        let Some(Value::String(named)) = named else {
            let message =
                "invalid arguments: `operation` is required, and must be an id from search_docs";
            return Err(Error::new(ErrorKind::InvalidArguments, message));
        };
        let found = api.spec.find(&named).and_then(|at| Some((at, api.spec.entries().get(at)?)));
        let operation = view.operation(found.map_or(&named, |(_, entry)| &entry.id))?;
        let position = found.map_or(usize::MAX, |(position, _)| position);
        let endpoint = api.endpoint(position)?;

        let hook = self.0.hooks.get(operation.id());
        let schema = &operation.definition()?.input_schema;
        if hook.is_none() || wire::is_grouped(schema) {
            wire::tidy(schema, &mut arguments);
        }
        let step = view.step(operation, arguments)?;
        let encoded = hook.map(|hook| hook.encode(step.arguments.clone())).transpose()?;
        let base_url = api.base_url(endpoint.server.as_ref())?;
        let arguments = encoded.as_ref().unwrap_or(&step.arguments);
        let request = wire::Request::build(endpoint, &base_url, &self.0.headers, arguments)?;
        refuse_another_operation(api, view, position, request.operation_path())?;
        let view = view.clone();
        let request =
            request.following(move |method, url| may_follow(&view, &base_url, method, url));
        Ok(Plan::new([step]).with_payload(request))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        let step = plan.step()?;
        let output = plan.payload::<wire::Request>()?.send(cx, step.risk).await?;
        Ok(match self.0.hooks.get(step.operation.id()) {
            Some(hook) => hook.decode(output),
            None => output,
        })
    }
}

/// Servers route `/users/export` to its own operation, even when it was built from `/users/{id}`.
/// Policy judged only the one that was named.
fn refuse_another_operation(api: &Api, view: &View, position: usize, path: &str) -> Result<()> {
    let Some(own) = api.spec.entries().get(position).filter(|own| own.path.contains('{')) else {
        return Ok(());
    };
    let best = api.route(&own.method, path).pop();
    let Some(other) = best.filter(|it| wire::specificity(&it.path) > wire::specificity(&own.path))
    else {
        return Ok(());
    };
    let message = match view.operation(&other.id) {
        Ok(_) => format!(
            "invalid arguments: these `path` values lead to `{}`; call that instead",
            other.id
        ),
        Err(_) => "invalid arguments: these `path` values lead to another operation".to_owned(),
    };
    Err(Error::new(ErrorKind::InvalidArguments, message))
}

/// Policy names only the spec's operations, so a redirect to anything else is the server's affair.
fn may_follow(view: &View, base_url: &Url, method: &Method, url: &Url) -> bool {
    let Ok(api) = view.guide::<Api>() else { return false };
    let [path, base] = [url, base_url].map(|it| percent_decode_str(it.path()).decode_utf8_lossy());
    let Some(below) = path.strip_prefix(base.trim_end_matches('/')) else { return true };
    let is_free =
        |entry: &Entry| view.operation(&entry.id).is_ok_and(|it| view.is_unconditional(it));
    wire::served_by(method).into_iter().flat_map(|method| api.route(method, below)).all(is_free)
}

impl fmt::Debug for OpenApiConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OpenApiConnector")
    }
}
