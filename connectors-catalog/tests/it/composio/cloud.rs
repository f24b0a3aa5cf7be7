//! A stand-in for Composio. The live suite `composio` checks its replies against the official client.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) const PROJECT_KEY: &str = "ak_the-operators-project-key";
/// What Composio holds for an account, and shows in it.
pub(crate) const PROVIDER_TOKEN: &str = "ya29.the-providers-token";

#[derive(Debug)]
pub(crate) struct Account {
    pub user: String,
    pub toolkit: String,
    pub status: &'static str,
    pub callback: String,
}

#[derive(Debug, Default)]
pub(crate) struct Cloud {
    pub configs: Vec<Value>,
    pub accounts: BTreeMap<String, Account>,
    /// How many times the tools have been published anew.
    pub release: u32,
    pub cannot_revoke: bool,
    made: u32,
}

fn refusal(status: u16, message: &str) -> (u16, Value) {
    (status, json!({"error": {"message": message, "status": status}}))
}

fn toolkit(slug: &str) -> Value {
    let field = |name: &str| json!({"name": name, "default": null});
    let (managed, mode, required) = match slug {
        "tavily" => (json!([]), "API_KEY", json!([field("generic_api_key")])),
        "freshdesk" => (json!([]), "API_KEY", json!([field("api_key"), field("subdomain")])),
        "hackernews" => (json!([]), "NO_AUTH", json!([])),
        "twitter" => (json!([]), "OAUTH2", json!([])),
        _ => (json!(["OAUTH2"]), "OAUTH2", json!([])),
    };
    let fields = json!({"connected_account_initiation": {"required": required}});
    json!({"composio_managed_auth_schemes": managed, "auth_config_details": [{"mode": mode, "fields": fields}]})
}

impl Cloud {
    /// The person's visit to a link, which leaves its account in `status`. Gives where they come back to.
    pub(crate) fn visit(&mut self, link: &str, status: &'static str) -> String {
        let id = link.rsplit('/').next().unwrap();
        let account = self.accounts.get_mut(id).unwrap();
        account.status = status;
        format!("{}&status=success&connected_account_id={id}", account.callback)
    }

    pub(crate) fn answer(
        &mut self,
        method: &str,
        path: &str,
        query: &BTreeMap<String, String>,
        body: &Value,
    ) -> (u16, Value) {
        let path = Vec::from_iter(path.strip_prefix("/api/v3.1/").unwrap().split('/'));
        let is_first = !query.contains_key("cursor");
        let page =
            |items: Value| json!({"items": items, "next_cursor": is_first.then_some("Mg==")});
        match (method, path.as_slice()) {
            ("GET", ["toolkits"]) => {
                let item = |slug: &str| {
                    json!({
                        "slug": slug, "name": slug.to_uppercase(), "no_auth": false,
                        "auth_schemes": ["OAUTH2"], "composio_managed_auth_schemes": ["OAUTH2"],
                        "meta": {"description": "Mail.", "tools_count": 3},
                    })
                };
                let slugs = if is_first { vec!["gmail", "composio"] } else { vec!["outlook"] };
                (200, page(slugs.into_iter().map(item).collect()))
            }
            ("GET", ["toolkits", slug]) => (200, toolkit(slug)),
            ("GET", ["tools"]) => (200, page(self.tools(&query["toolkit_slug"], is_first))),
            ("GET", ["auth_configs"]) => (200, json!({"items": self.configs})),
            ("POST", ["auth_configs"]) => {
                let (id, given) = (format!("ac_{}", self.configs.len()), &body["auth_config"]);
                let scheme = given["authScheme"].as_str().unwrap_or("OAUTH2");
                let is_managed = given["type"] == "use_composio_managed_auth";
                self.configs.push(json!({
                    "id": id, "name": given["name"], "toolkit": body["toolkit"], "status": "ENABLED",
                    "auth_scheme": scheme, "is_composio_managed": is_managed,
                }));
                let config =
                    json!({"id": id, "auth_scheme": scheme, "is_composio_managed": is_managed});
                (201, json!({"auth_config": config}))
            }
            ("POST", ["connected_accounts", "link"]) => {
                let id = self.add(&body["auth_config_id"], body, "INITIATED");
                let url = format!("https://connect.composio.dev/link/{id}");
                (201, json!({"redirect_url": url, "connected_account_id": id}))
            }
            ("POST", ["connected_accounts"]) => {
                let (connection, config) = (&body["connection"], &body["auth_config"]["id"]);
                match connection["state"]["val"]["generic_api_key"].as_str().unwrap() {
                    key if key.contains("wrong") => refusal(400, &format!("{key} is not valid")),
                    _ => (201, json!({"id": self.add(config, connection, "ACTIVE")})),
                }
            }
            (_, ["connected_accounts", id, ..]) if !self.accounts.contains_key(*id) => {
                refusal(404, "no such account")
            }
            ("GET", ["connected_accounts", id]) => {
                let Account { status, toolkit, .. } = &self.accounts[*id];
                (
                    200,
                    json!({
                        "status": status, "is_disabled": false, "toolkit": {"slug": toolkit},
                        "data": {"access_token": PROVIDER_TOKEN},
                    }),
                )
            }
            ("POST", ["connected_accounts", _, "revoke"]) => match self.cannot_revoke {
                true => refusal(400, "this toolkit does not support revocation"),
                false => (200, json!({"connected_account": {"status": "REVOKED"}})),
            },
            ("DELETE", ["connected_accounts", id]) => {
                (200, json!({"success": self.accounts.remove(*id).is_some()}))
            }
            ("POST", ["tools", "execute", _]) => self.execute(body),
            _ => refusal(404, "no such route"),
        }
    }

    fn add(&mut self, config: &Value, fields: &Value, status: &'static str) -> String {
        let config = self.configs.iter().find(|it| it["id"] == *config).unwrap();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (user, callback) = (text(&fields["user_id"]), text(&fields["callback_url"]));
        let account = Account { user, toolkit: text(&config["toolkit"]["slug"]), status, callback };
        self.made += 1;
        let id = format!("ca_{}", self.made);
        self.accounts.insert(id.clone(), account);
        id
    }

    fn tools(&self, toolkit: &str, is_first: bool) -> Value {
        let tool = |name: &str, tags: &[&str]| {
            json!({
                "slug": format!("{}_{name}", toolkit.to_uppercase()), "name": name, "tags": tags,
                "description": format!("Release {}.", self.release),
                "version": format!("20260101_0{}", self.release),
                "toolkit": {"slug": toolkit}, "no_auth": toolkit == "hackernews",
                "input_parameters": {"type": "object", "properties": {"text": {"type": "string"}}},
            })
        };
        match is_first {
            true => json!([tool("FIND", &["important", "readOnlyHint"]), tool("SEND", &[])]),
            false => json!([tool("DELETE", &["destructiveHint"])]),
        }
    }

    fn execute(&self, body: &Value) -> (u16, Value) {
        let id = &body["connected_account_id"];
        let works = |it: &Account| it.status == "ACTIVE" && body["user_id"] == it.user;
        if id.as_str().is_some_and(|id| !self.accounts.get(id).is_some_and(works)) {
            return refusal(400, "the connected account is not active");
        }
        match body["arguments"]["text"].as_str() {
            Some("fail") => {
                (200, json!({"successful": false, "data": {}, "error": "no such label"}))
            }
            _ => (200, json!({"successful": true, "data": {"ran_on": id}, "error": null})),
        }
    }
}
