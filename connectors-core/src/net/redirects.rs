//! Narrowing which redirects a request follows.

use std::fmt;
use std::sync::Arc;

use http::Method;
use url::Url;

/// A request extension that tells [`Http`](super::Http) which redirects within the origin to follow.
///
/// Any other is returned as the reply. It can only narrow what the guard allows.
///
/// ```
/// use connectors_core::net::Redirects;
///
/// let request = http::Request::get("https://api.example.com/v1/orders")
///     .extension(Redirects::only(|_method, url| url.path().starts_with("/v1/")))
///     .body(())?;
/// # Ok::<(), http::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Redirects(Option<Arc<Rule>>);

type Rule = dyn Fn(&Method, &Url) -> bool + Send + Sync;

impl Redirects {
    /// Follows a redirect if `rule` allows the request that it asks for.
    pub fn only(rule: impl Fn(&Method, &Url) -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(rule)))
    }

    pub(super) fn allow(&self, method: &Method, url: &Url) -> bool {
        self.0.as_ref().is_none_or(|rule| rule(method, url))
    }
}

impl fmt::Debug for Redirects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redirects").finish_non_exhaustive()
    }
}
