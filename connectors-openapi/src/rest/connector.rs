//! Makes an operation of each call, for policy to judge.

use std::collections::BTreeMap;
use std::fmt;

use connectors_core::{
    Connector, Context, Definition, Inventory, Operation, Output, Plan, Result, Risk, View,
    async_trait,
};
use http::{HeaderMap, Method};
use mime::Mime;
use serde_json::{Map, Value, json};
use url::{Position, Url, form_urlencoded};

use super::path::Path;
use crate::endpoint::{Body, Encoding, Endpoint, Location, Parameter, Style};
use crate::wire::{self, Request, invalid};

const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

pub(super) struct RestConnector {
    pub(super) base_url: Url,
    pub(super) headers: HeaderMap,
}

#[async_trait]
impl Connector for RestConnector {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        cx.trace(|| format!("requests go to {}", self.base_url));
        let schema = json!({
            "type": "object",
            "properties": {
                "method": {"type": "string", "enum": METHODS},
                "path": {"type": "string", "description": "Below the base URL, such as /orders/42"},
                "query": {"type": "object"},
                "headers": {"type": "object"},
                "body": {"description": "Sent as JSON, unless a Content-Type header says otherwise"},
            },
            "required": ["method", "path"],
        });
        let base_url = cx.account().scrubber().text(self.base_url.as_str()).into_owned();
        let description =
            format!("Sends an HTTP request to the API at {base_url}. Auth is added for you.");
        let request =
            Operation::new("request", Definition::new(schema).with_description(description));
        Ok(Inventory::default().with_fronts([request.with_risk(Risk::Destructive)]))
    }

    fn plan(&self, view: &View, _: &str, mut arguments: Map<String, Value>) -> Result<Plan> {
        let method =
            arguments.remove("method").and_then(|it| Some(it.as_str()?.to_ascii_uppercase()));
        let method =
            method.filter(|it| METHODS.contains(&it.as_str())).and_then(|it| it.parse().ok());
        let method = method
            .ok_or_else(|| invalid("method", &format!("must be one of {}", METHODS.join(", "))))?;
        let Some(Value::String(given)) = arguments.remove("path") else {
            return Err(invalid("path", "is required, and must be a string such as /orders/42"));
        };
        let (path, query) = Path::parse(&given, &self.base_url)?;
        let operation = operation(&method, &path);

        wire::tidy(&operation.definition()?.input_schema, &mut arguments);
        open_up(query, &mut arguments);
        let step = view.step(&operation, arguments)?;

        let endpoint = endpoint(method, &path, &step.arguments)?;
        // The whole query is one exploded object, whose keys the builder keeps apart.
        let mut arguments = step.arguments.clone();
        arguments.entry("query").and_modify(|query| *query = json!({"query": query.take()}));
        let request = Request::build(&endpoint, &self.base_url, &self.headers, &arguments)?;
        let (view, base_url) = (view.clone(), self.base_url.clone());
        let request =
            request.following(move |method, url| may_follow(&view, &base_url, method, url));
        Ok(Plan::new([step]).with_payload(request))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        plan.payload::<Request>()?.send(cx, plan.step()?.risk).await
    }
}

/// A redirect is judged as if the model had asked for it, and nobody is there to approve it.
fn may_follow(view: &View, base_url: &Url, method: &Method, url: &Url) -> bool {
    Path::parse(&url[..Position::AfterPath], base_url)
        .is_ok_and(|(path, _)| view.is_unconditional(&operation(method, &path)))
}

fn operation(method: &Method, path: &Path) -> Operation {
    let mut groups = json!({"query": {"type": "object"}, "headers": {"type": "object"}});
    if let (Value::Object(groups), false) = (&mut groups, method.is_safe()) {
        groups.insert("body".into(), json!({}));
    }
    let schema = json!({"type": "object", "properties": groups, "additionalProperties": false});
    let encoded = path.encoded();
    let methods = wire::served_by(method);
    let lookalikes = path.lookalikes();
    let lookalikes =
        lookalikes.iter().flat_map(|it| methods.map(|method| wire::aliases(method, it)));
    Operation::new(format!("{method} {encoded}"), Definition::new(schema))
        .with_risk(wire::risk(method))
        .with_class(wire::class(method))
        .with_aliases(wire::aliases(method, &encoded))
        .with_lookalikes(lookalikes.flatten())
        .with_groups(&["query", "headers", "body"])
}

/// Puts what came as text where pins can reach it: the query inside `path`, and a body of JSON.
fn open_up(query: &str, arguments: &mut Map<String, Value>) {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        lists.entry(name).or_default().push(value);
    }
    for (name, values) in lists {
        if let Value::Object(query) = arguments.entry("query").or_insert_with(|| json!({})) {
            query.entry(name).or_insert_with(|| match values.as_slice() {
                [value] => json!(value),
                _ => json!(values),
            });
        }
    }
    if let Some(body) = arguments.get_mut("body")
        && let Some(Ok(parsed @ (Value::Object(_) | Value::Array(_)))) =
            body.as_str().map(serde_json::from_str)
    {
        *body = parsed;
    }
}

/// The operation that a spec would describe for these arguments.
fn endpoint(method: Method, path: &Path, arguments: &Map<String, Value>) -> Result<Endpoint> {
    let parameter = |name: &str, location, style| Parameter {
        name: name.to_owned(),
        location,
        required: false,
        encoding: Encoding::Styled { style, explode: true, allow_reserved: false },
        multi_segment: false,
        schema: Value::Null,
    };
    let headers = arguments.get("headers").and_then(Value::as_object).into_iter().flatten();
    let mut names = BTreeMap::new();
    for (name, value) in headers {
        if names.insert(name.to_ascii_lowercase(), (name, value)).is_some() {
            return Err(invalid(&format!("headers.{name}"), "is given twice"));
        }
    }
    let media_type = match (names.remove("content-type"), arguments.get("body")) {
        (Some((_, given)), _) => (given.as_str().and_then(|it| it.parse::<Mime>().ok()))
            .ok_or_else(|| invalid("headers.Content-Type", "must be a media type"))?,
        (None, Some(Value::String(_))) => mime::TEXT_PLAIN_UTF_8,
        (None, _) => mime::APPLICATION_JSON,
    };
    let headers = names.values().map(|(name, _)| parameter(name, Location::Header, Style::Simple));
    Ok(Endpoint {
        method,
        path: path.encoded(),
        server: None,
        parameters: headers.chain([parameter("query", Location::Query, Style::Form)]).collect(),
        body: Some(Body {
            required: false,
            media_type: media_type.to_string(),
            format: wire::format_of(&media_type),
            schema: Value::Null,
            fields: BTreeMap::new(),
        }),
        accept: Some(mime::APPLICATION_JSON.to_string()),
        security: Vec::new(),
    })
}

impl fmt::Debug for RestConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RestConnector")
    }
}
