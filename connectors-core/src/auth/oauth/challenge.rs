//! What a source says when it turns a token away (RFC 6750).

use async_trait::async_trait;
use http::StatusCode;

use crate::auth::Credential;
use crate::{Error, ErrorKind};

/// The parameters of a `Bearer` challenge.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Challenge {
    pub(crate) resource_metadata: Option<String>,
    pub(crate) scopes: Vec<String>,
    /// Whether the token is good, but lacks some of `scopes`.
    pub(crate) is_step_up: bool,
}

/// Knows whether a sign-in would get an account's refused request through.
#[async_trait]
pub(crate) trait Challenged: Send + Sync {
    /// The error that stands for the refusal of `rejected`. With none, the connector gets the reply.
    async fn refusal(&self, challenge: Option<Challenge>, rejected: &Credential) -> Option<Error>;
}

/// A session with no account, on a hub that can sign people in.
pub(crate) struct Anonymous;

#[async_trait]
impl Challenged for Anonymous {
    async fn refusal(&self, challenge: Option<Challenge>, _: &Credential) -> Option<Error> {
        Some(challenge?.into_error("the source asks for a sign-in"))
    }
}

impl Challenge {
    /// The `Bearer` challenge among those of a `WWW-Authenticate` header.
    pub(crate) fn parse(status: StatusCode, header: &str) -> Option<Self> {
        let (mut found, mut is_bearer) = (None::<Self>, false);
        for item in items(header) {
            let (head, value) = item.split_once('=').unwrap_or((&item, ""));
            let mut words: Vec<_> = head.split_whitespace().collect();
            let name = if head.len() < item.len() { words.pop() } else { None };
            if let Some(scheme) = words.first() {
                is_bearer = scheme.eq_ignore_ascii_case("bearer");
            }
            if !is_bearer {
                continue;
            }
            let (challenge, value) = (found.get_or_insert_default(), value.trim());
            match name.map(str::to_ascii_lowercase).as_deref() {
                Some("resource_metadata") => challenge.resource_metadata = Some(value.to_owned()),
                Some("scope") => {
                    challenge.scopes = value.split_whitespace().map(str::to_owned).collect();
                }
                Some("error") => {
                    challenge.is_step_up =
                        status == StatusCode::FORBIDDEN && value == "insufficient_scope";
                }
                _ => {}
            }
        }
        found
    }

    pub(crate) fn into_error(self, reason: &str) -> Error {
        let message = format!("{reason}; a person has to sign in");
        Error::new(ErrorKind::SignInRequired, message).with_challenge(self).before_running()
    }
}

/// What stands between the commas, with quoting undone.
fn items(header: &str) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut chars, mut is_quoted) = (header.chars(), false);
    while let Some(next) = chars.next() {
        match next {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => item.extend(chars.next()),
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            other => item.push(other),
        }
    }
    items.push(item);
    items
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_bearer_challenge_counts() {
        let header = r#"Basic realm="a, Bearer scope=\"no\"", bearer error=insufficient_scope,
            Scope = "a b", resource_metadata="https://a.example/m?x=1", DPoP scope="no""#;
        let expected = Challenge {
            resource_metadata: Some("https://a.example/m?x=1".into()),
            scopes: vec!["a".into(), "b".into()],
            is_step_up: true,
        };
        assert_eq!(Challenge::parse(StatusCode::FORBIDDEN, header), Some(expected));
        let parse = |header| Challenge::parse(StatusCode::UNAUTHORIZED, header);
        assert_eq!(parse("Negotiate YWJj==, Bearer"), Some(Challenge::default()));
        assert_eq!(parse(r#"Basic realm="Bearer""#), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_text_stays_text(realm in r#"(Bearer|scope=|[ ,"\\é])*"#) {
            let realm = realm.replace('\\', r"\\").replace('"', r#"\""#);
            let header = format!(r#"Bearer scope="a", realm="{realm}""#);
            prop_assert_eq!(Challenge::parse(StatusCode::UNAUTHORIZED, &header).unwrap().scopes, ["a"]);
        }
    }
}
