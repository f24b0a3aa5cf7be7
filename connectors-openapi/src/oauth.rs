//! What a spec's security schemes say about its authorization server.

use std::collections::{BTreeMap, BTreeSet};

use connectors_core::auth::OAuth;
use url::Url;

use crate::Scheme;
use crate::spec::Spec;

const DISCOVERY: &str = "/.well-known/openid-configuration";
/// A flow in which a person signs in comes first, since it names both URLs.
const FLOWS: [&str; 2] = ["authorizationCode", "clientCredentials"];

/// The first usable `oauth2` scheme, or else an `openIdConnect` one. Relative URLs start at `base`.
pub(crate) fn declared(schemes: &BTreeMap<String, Scheme>, base: Option<&Url>) -> Option<OAuth> {
    let whole = |url: &String| Url::options().base_url(base).parse(url).ok().map(String::from);
    let flow = |name: &&str| {
        schemes.values().find_map(|scheme| match scheme {
            Scheme::OAuth2 { flows } => flows.get(*name),
            _ => None,
        })
    };
    if let Some(flow) = FLOWS.iter().find_map(flow) {
        let mut oauth = OAuth::default().with_scopes(flow.scopes.keys());
        oauth.authorization_url = flow.authorization_url.as_ref().and_then(whole);
        oauth.token_url = flow.token_url.as_ref().and_then(whole);
        return Some(oauth);
    }
    schemes.values().find_map(|scheme| {
        let Scheme::OpenIdConnect { url } = scheme else { return None };
        let url = whole(url)?;
        let issuer = url.strip_suffix(DISCOVERY).unwrap_or(&url);
        Some(OAuth::default().with_issuer(issuer).with_scopes(["openid"]))
    })
}

/// The scopes that only denied operations name. One that none names may still be needed, as for a refresh token.
pub(crate) fn needless_scopes(spec: &Spec, is_denied: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let (mut denied, mut needed) = (BTreeSet::new(), BTreeSet::from(["openid".to_owned()]));
    for entry in spec.entries() {
        let side = if is_denied(&entry.id) { &mut denied } else { &mut needed };
        side.extend(spec.oauth_scopes(entry));
    }
    &denied - &needed
}
