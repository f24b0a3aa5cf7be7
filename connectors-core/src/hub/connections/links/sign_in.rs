//! Finishing a set-up link with a sign-in.

use serde::Deserialize;
use serde_json::json;

use super::{Connections, Receipt, Sharing, Target};
use crate::{Authorization, Caller, Result, SignInOptions, SignedIn};

impl Connections<'_> {
    /// Finishes a link by beginning a sign-in, whose callback gives the [receipt](SignedIn::receipt).
    ///
    /// It replaces the `context` of `options`.
    pub async fn finish_link_by_sign_in(
        &self,
        person: &Caller,
        token: &str,
        sharing: Sharing,
        mut options: SignInOptions,
    ) -> Result<Authorization> {
        let mut link = self.take_link(person, token, sharing).await?;
        options.context = json!({ "link": [link.action, link.requester, sharing] });
        let begin = async {
            let slug = match &link.target {
                Target::Existing { slug, .. } => slug.clone(),
                Target::New(offer) => {
                    let connection = offer.clone().with_access(sharing.access(offer));
                    let slug = self.create_for_setup(person, connection).await?.slug;
                    // A second try must not save it again.
                    link.target = self.link_target(person, &slug).await?;
                    slug
                }
            };
            self.begin_sign_in(person, &slug, options).await
        };
        let begun = begin.await;
        self.or_put_back(token, &link, begun).await
    }
}

impl SignedIn {
    /// The receipt, if this sign-in finished a set-up link.
    pub fn receipt(&self) -> Option<Receipt> {
        let (action, requester, sharing) =
            Deserialize::deserialize(self.context.get("link")?).ok()?;
        let (connection, account) = (self.connection.clone(), self.account.clone());
        Some(Receipt { action, requester, sharing, connection, account })
    }
}
