//! `Host` and `Origin`, which keep a web page from reaching the server through its user's browser.

use http::StatusCode;
use http::header::{HOST, ORIGIN};
use http::request::Parts;

use crate::server::web::Refusal;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// What is allowed beside loopback and the server's own origin.
#[derive(Debug, Clone, Default)]
pub(super) struct Sites {
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

impl Sites {
    pub(super) fn check(&self, request: &Parts) -> Result<(), Refusal> {
        let refuse = |header, setting| {
            let why =
                format!("this `{header}` is not allowed; the operator can add it ({setting})");
            Err(Refusal::new(StatusCode::FORBIDDEN, why))
        };
        let host = match request.headers.get(HOST) {
            Some(host) => host.to_str().ok(),
            // As in HTTP/2.
            None => request.uri.authority().map(|authority| authority.as_str()),
        };
        let Some(host) = host.filter(|host| self.has_host(host)) else {
            return refuse("Host", "allow_host");
        };
        let mut origins = request.headers.get_all(ORIGIN).into_iter();
        if !origins.all(|origin| origin.to_str().is_ok_and(|it| self.has_origin(it, host))) {
            return refuse("Origin", "allow_origin");
        }
        Ok(())
    }

    fn has_host(&self, host: &str) -> bool {
        let has_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
        let name = host.rsplit_once(':').filter(has_port).map_or(host, |(name, _)| name);
        let mut allowed = LOOPBACK.into_iter().chain(self.hosts.iter().map(String::as_str));
        allowed.any(|it| it.eq_ignore_ascii_case(name) || it.eq_ignore_ascii_case(host))
    }

    fn has_origin(&self, origin: &str, host: &str) -> bool {
        let site = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        site.is_some_and(|site| site.eq_ignore_ascii_case(host))
            || self.origins.iter().any(|it| it.trim_end_matches('/').eq_ignore_ascii_case(origin))
    }
}
