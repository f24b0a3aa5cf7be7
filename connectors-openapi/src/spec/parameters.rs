//! The parameters that a model fills in.

use std::collections::HashSet;

use connectors_core::Result;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::schema::describe;
use super::{Lenient as _, Scheme, Spec, Version, body, swagger};
use crate::endpoint::{Encoding, Location, Parameter, Style};

/// OpenAPI says to ignore the first three. The transport writes the rest.
const RESERVED_HEADERS: [&str; 9] = [
    "accept",
    "authorization",
    "content-type",
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "host",
    "transfer-encoding",
];

impl Spec {
    pub(super) fn parameters(
        &self,
        path: &str,
        declared: &[Value],
        security: &[Scheme],
    ) -> Result<Vec<Parameter>> {
        let variables = variables(path);
        let (mut parameters, mut filled) = (Vec::new(), HashSet::new());
        for parameter in declared {
            let name = parameter.text("name").unwrap_or_default();
            let location = match parameter.text("in") {
                Some("path") if variables.contains(name) => Location::Path,
                Some("query") => Location::Query,
                Some("querystring") => Location::QueryString,
                Some("header") => Location::Header,
                Some("cookie") => Location::Cookie,
                _ => continue,
            };
            if !is_filled_in(name, location, security) {
                filled.extend((location == Location::Path).then_some(name));
                parameters.push(self.parameter(name, location, parameter)?);
            }
        }
        for name in variables.into_iter().filter(|name| !filled.contains(name)) {
            parameters.push(self.parameter(name, Location::Path, &json!({"type": "string"}))?);
        }
        Ok(parameters)
    }

    fn parameter(&self, name: &str, location: Location, declared: &Value) -> Result<Parameter> {
        let default_style = match location {
            Location::Path | Location::Header => Style::Simple,
            Location::Query | Location::QueryString | Location::Cookie => Style::Form,
        };
        let (mut schema, encoding) = if let Some((media_type, media)) = body::choose(declared) {
            let media = self.files.resolve(media.clone())?;
            let schema = self.normalise(media.get("schema").unwrap_or(&Value::Null))?;
            (schema, Encoding::Content(media_type.to_owned()))
        } else {
            let swagger = (self.version == Version::Swagger).then(|| swagger::style(declared));
            let encoding = styled(swagger.as_ref().unwrap_or(declared), default_style);
            (self.normalise(swagger::schema(declared))?, encoding)
        };
        describe(&mut schema, declared);
        let is_path = location == Location::Path;
        // GitHub marks those that hold slashes. AWS writes `{key+}`, and Google `{+name}`.
        let is_greedy = declared.flag("x-multi-segment") == Some(true) || name.contains('+');
        Ok(Parameter {
            name: name.to_owned(),
            location,
            required: is_path || declared.flag("required") == Some(true),
            encoding,
            multi_segment: is_path && is_greedy,
            schema,
        })
    }
}

/// The encoding that a parameter or a form field states.
pub(super) fn styled(declared: &Value, default: Style) -> Encoding {
    let style = match declared.text("style") {
        Some("label") => Style::Label,
        Some("matrix") => Style::Matrix,
        Some("simple") => Style::Simple,
        Some("form") => Style::Form,
        Some("cookie") => Style::Cookie,
        Some("spaceDelimited") => Style::SpaceDelimited,
        Some("pipeDelimited") => Style::PipeDelimited,
        Some("tabDelimited") => Style::TabDelimited,
        Some("deepObject") => Style::DeepObject,
        _ => default,
    };
    let explodes = matches!(style, Style::Form | Style::Cookie | Style::DeepObject);
    Encoding::Styled {
        style,
        explode: declared.flag("explode").unwrap_or(explodes),
        allow_reserved: declared.flag("allowReserved").unwrap_or_default(),
    }
}

/// The `{names}` in a path. Its fragment is never sent.
fn variables(path: &str) -> IndexSet<&str> {
    let sent = path.split('#').next().unwrap_or_default();
    sent.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).collect()
}

/// Whether the transport or a credential gives its value.
fn is_filled_in(name: &str, location: Location, security: &[Scheme]) -> bool {
    let is_key = |scheme: &Scheme| match (scheme, location) {
        (Scheme::ApiKeyHeader(key), Location::Header) => key.eq_ignore_ascii_case(name),
        (Scheme::ApiKeyQuery(key), Location::Query)
        | (Scheme::ApiKeyCookie(key), Location::Cookie) => key == name,
        _ => false,
    };
    let is_reserved = RESERVED_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name));
    location == Location::Header && is_reserved || security.iter().any(is_key)
}
