//! An operation and its arguments as a request that is ready to send.

use bytes::Bytes;
use connectors_core::auth::{Place, Places};
use connectors_core::net::Redirects;
use connectors_core::{Context, Digest, Error, ErrorKind, Output, Result, Risk};
use http::header::{ACCEPT, CONTENT_TYPE, COOKIE};
use http::{HeaderMap, HeaderValue, Method, Uri};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::pairs::{Pair, Pairs, repeat};
use super::values::{STRICT, document, members, text};
use super::{body, headers, invalid, path, reply};
use crate::Scheme;
use crate::endpoint::{Encoding, Endpoint, Location, Parameter};

/// A request without its credential. The same arguments always make the same one.
#[derive(Debug)]
pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Bytes,
    places: Vec<Place>,
    operation_path: String,
    redirects: Redirects,
}

/// An operation with the arguments of one call.
struct Call<'a> {
    endpoint: &'a Endpoint,
    arguments: &'a Map<String, Value>,
}

impl Request {
    pub(crate) fn build(
        endpoint: &Endpoint,
        base_url: &Url,
        constants: &HeaderMap,
        arguments: &Map<String, Value>,
    ) -> Result<Self> {
        let call = Call { endpoint, arguments };
        let (template, fixed_query) = path::split(&endpoint.path);
        let path = path::build(template, |name| call.path_argument(name))?;
        let query = call.query([base_url.query().unwrap_or_default(), fixed_query])?;
        let mut url = base_url.clone();
        url.set_path(&format!("{}{path}", base_url.path().trim_end_matches('/')));
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        url.set_fragment(None);
        Uri::try_from(url.as_str()).map_err(|cause| {
            Error::caused_by(ErrorKind::InvalidArguments, "invalid arguments: the URL", &cause)
        })?;

        let mut headers = call.headers()?;
        for (name, value) in constants {
            headers
                .try_insert(name, value.clone())
                .map_err(|_| invalid("headers", "are too many"))?;
        }
        let mut bytes = Vec::new();
        if let (Some(body), Some(value)) = (&endpoint.body, arguments.get("body")) {
            let media_type;
            (media_type, bytes) = body::encode(body, value)?;
            let media_type = HeaderValue::try_from(media_type)
                .map_err(|_| Error::config("the body's media type is not a valid header"))?;
            headers
                .try_insert(CONTENT_TYPE, media_type)
                .map_err(|_| invalid("headers", "are too many"))?;
        }
        Ok(Self {
            method: endpoint.method.clone(),
            url,
            headers,
            body: bytes.into(),
            places: endpoint.security.iter().filter_map(place).collect(),
            operation_path: percent_decode_str(&path).decode_utf8_lossy().into_owned(),
            redirects: Redirects::default(),
        })
    }

    /// Follows a redirect only to this same request, but for a final slash, or to one that `is_allowed`.
    pub(crate) fn following(
        self,
        is_allowed: impl Fn(&Method, &Url) -> bool + Send + Sync + 'static,
    ) -> Self {
        let (own_method, own_url) = (self.method.clone(), self.url.clone());
        let rule = move |method: &Method, url: &Url| {
            let [path, own_path] = [url, &own_url].map(|it| it.path().trim_end_matches('/'));
            let is_same = path == own_path && url.query_pairs().eq(own_url.query_pairs());
            (is_same && method == own_method) || is_allowed(method, url)
        };
        Self { redirects: Redirects::only(rule), ..self }
    }

    /// The path below the base URL, as a server that decodes before it routes would see it.
    pub(crate) fn operation_path(&self) -> &str {
        &self.operation_path
    }

    pub(crate) async fn send(&self, cx: &Context, risk: Risk) -> Result<Output> {
        let mut request = http::Request::builder()
            .method(&self.method)
            .uri(self.url.as_str())
            .extension(Places::from_iter(self.places.iter().cloned()))
            .extension(self.redirects.clone())
            .body(self.body.clone())
            .map_err(|cause| {
                Error::caused_by(ErrorKind::Config, "the request", &cause).before_running()
            })?;
        *request.headers_mut() = self.headers.clone();
        reply::read(cx, cx.http().send(request).await?, risk).await
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { method, url, headers, body, places, operation_path: _, redirects: _ } = self;
        let mut headers: Vec<_> =
            headers.iter().map(|(name, it)| (name.as_str(), it.as_bytes())).collect();
        headers.sort_unstable();
        (method.as_str(), url, headers, Digest::of_bytes(body), places).serialize(serializer)
    }
}

impl<'a> Call<'a> {
    /// The parameters of one location, each with its value unless that is absent or null.
    fn at(
        &self,
        location: Location,
    ) -> impl Iterator<Item = (&'a Parameter, Option<&'a Value>)> + use<'a> {
        let group = self.arguments.get(location.group());
        let parameters = self.endpoint.parameters.iter().filter(move |it| it.location == location);
        parameters
            .map(move |it| (it, group.and_then(|all| all.get(&it.name)).filter(|it| !it.is_null())))
    }

    fn path_argument(&self, name: &str) -> Result<(&'a Parameter, &'a Value)> {
        let named = |name: &str| self.at(Location::Path).find(|(it, _)| it.name == name);
        // `{key+}` and `{+key}` mark a value that may hold slashes.
        let found = named(name).or_else(|| named(name.trim_matches(['+', '*'])));
        let given = found.and_then(|(parameter, value)| Some((parameter, value?)));
        given.ok_or_else(|| invalid(&format!("path.{name}"), "is required"))
    }

    /// The pairs in `fixed` are part of the operation's address, so they beat its parameters.
    fn query(&self, fixed: [&str; 2]) -> Result<String> {
        let (mut pairs, mut written, mut taken) = (Pairs::default(), Vec::new(), Vec::new());
        for pair in fixed.iter().flat_map(|query| query.split('&')).filter(|pair| !pair.is_empty())
        {
            let name = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().0;
            if pair.contains('{') && self.at(Location::Query).any(|(it, _)| it.name == name) {
                continue;
            }
            written.push(path::fill(pair, str::to_owned, |name| {
                Ok(utf8_percent_encode(&text(self.path_argument(name)?.1), STRICT).to_string())
            })?);
            pairs.reserve(&name);
            taken.push(name);
        }
        for (Parameter { name, encoding, .. }, value) in self.at(Location::Query) {
            pairs.declare(name, value.filter(|_| !taken.contains(&name.into())), encoding)?;
        }
        for (Parameter { encoding, .. }, value) in self.at(Location::QueryString) {
            match (encoding, value) {
                (_, None) => {}
                (Encoding::Content(media_type), Some(value))
                    if !media_type.contains("urlencoded") =>
                {
                    written.push(
                        utf8_percent_encode(&document(value, media_type), STRICT).to_string(),
                    );
                }
                (_, Some(Value::Object(object))) => {
                    for (name, value) in members(object) {
                        pairs.extend(repeat(name, value)?);
                    }
                }
                (_, Some(value)) => {
                    let given = text(value);
                    let given = form_urlencoded::parse(given.as_bytes());
                    pairs.extend(given.map(|(name, value)| Pair::new(&name, &*value)).collect());
                }
            }
        }
        written.push(pairs.into_query()?);
        written.retain(|part| !part.is_empty());
        Ok(written.join("&"))
    }

    fn headers(&self) -> Result<HeaderMap> {
        let mut all = HeaderMap::new();
        let wanted = self.endpoint.accept.as_ref().and_then(|media_type| media_type.parse().ok());
        all.extend(wanted.map(|media_type: HeaderValue| (ACCEPT, media_type)));
        let mut cookies = Pairs::default();
        for (Parameter { name, encoding, .. }, value) in self.at(Location::Cookie) {
            cookies.declare(name, value, encoding)?;
        }
        let cookies = HeaderValue::try_from(cookies.into_cookies()?)
            .map_err(|_| invalid("cookies", "cannot have a control character"))?;
        all.extend((!cookies.is_empty()).then_some((COOKIE, cookies)));
        for (parameter, value) in self.at(Location::Header) {
            value.map_or(Ok(()), |value| headers::write(&mut all, parameter, value))?;
        }
        Ok(all)
    }
}

fn place(scheme: &Scheme) -> Option<Place> {
    match scheme {
        Scheme::ApiKeyHeader(name) => Some(Place::Header(name.clone())),
        Scheme::ApiKeyQuery(name) => Some(Place::Query(name.clone())),
        Scheme::ApiKeyCookie(name) => Some(Place::Cookie(name.clone())),
        Scheme::Bearer | Scheme::OAuth2 { .. } | Scheme::OpenIdConnect { .. } => {
            Some(Place::Bearer)
        }
        Scheme::Basic => Some(Place::Basic),
        Scheme::Other(_) => None,
    }
}
