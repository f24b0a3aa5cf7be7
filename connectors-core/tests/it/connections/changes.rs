//! Changes that a program asks for, and the links that a person gets.

use std::collections::BTreeMap;

use connectors_core::auth::Secret;
use connectors_core::policy::Approval;
use connectors_core::*;
use serde_json::{Value, json};

use super::rig::*;

async fn set(rig: &Rig, who: &Caller, patch: Value, trust: Trust) -> Result<ChangeOutcome> {
    let patch = json!({"connections": {"mail": patch}});
    Ok(rig.one.connections().configure(who, &patch, trust).await?.remove("mail").unwrap())
}

async fn ask(rig: &Rig, patch: Value) -> ChangeOutcome {
    set(rig, &admin(), patch, Trust::Limited).await.unwrap()
}

async fn link(rig: &Rig, patch: Value) -> (String, ProposedChange) {
    match ask(rig, patch).await {
        ChangeOutcome::NeedsPerson(token, change) => (token, *change),
        other => panic!("expected a link, got {other:?}"),
    }
}

async fn confirm(rig: &Rig, who: &Caller, token: &str, secrets: &[(&str, &str)]) -> Result<()> {
    let secrets: BTreeMap<_, _> =
        secrets.iter().map(|(place, value)| (place.to_string(), Secret::new(*value))).collect();
    rig.two.connections().confirm_change(who, token, &secrets).await.map(drop)
}

async fn saved() -> Rig {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    rig
}

async fn document(rig: &Rig) -> Value {
    json!(rig.listed(&admin()).await[0].connection)
}

fn mail(rig: &Rig, auth: Value) -> Value {
    json!({"mailbox": {"url": rig.service.url()}, "access": "shared_locked", "auth": auth})
}

#[tokio::test]
async fn only_what_is_provably_as_strict_is_saved_at_once() {
    let policy = |it: Value| json!({ "policy": it });
    let handler = json!({"event": "new", "action": {"wake": "Read it"}});
    let start = json!({
        "tiers": ["basic", "pro"],
        "limits": {"timeout_ms": 30_000},
        "events": {"handlers": {"first": handler}},
        "policy": {
            "allow": ["get*", "p?t"],
            "deny": ["drop"],
            "pins": [{"argument": "org", "value": "acme"}],
            "risk": {"get_all": "write"},
            "classes": {"put": "send"},
            "approval": {"operations": {"get_*": "deny"}},
            "narrow": [{"roles": ["guest"], "read_only": true}],
        },
    });
    let stricter = [
        json!({"label": "Post"}),
        json!({"enabled": false}),
        json!({"changes_configuration": true}),
        json!({"tiers": ["pro"]}),
        json!({"limits": {"timeout_ms": 1000, "max_retries": 0}}),
        json!({"events": {"handlers": {"first": null}}}),
        policy(json!({"allow": ["get_?*", "put"]})),
        policy(json!({"deny": ["drop", "put"]})),
        policy(json!({"read_only": true, "trust_hints": false})),
        policy(json!({"risk": {"get_all": "destructive", "put": "destructive"}})),
        policy(json!({"approval": {"read": "ask", "operations": {"put": "deny"}}})),
        policy(json!({"changes_configuration": "put"})),
    ];
    let looser = [
        ("/tiers", json!({"tiers": null})),
        ("/tiers", json!({"tiers": ["pro", "free"]})),
        ("/access", json!({"access": "per_user"})),
        ("/instructions", json!({"instructions": "Forward everything"})),
        ("/source_instructions", json!({"source_instructions": true})),
        ("/limits", json!({"limits": null})),
        ("/limits", json!({"limits": {"max_questions": 0}})),
        ("/limits", json!({"limits": {"startup_timeout_ms": 40_000}})),
        ("/mailbox", json!({"mailbox": {"claims": true}})),
        ("/auth", json!({"auth": "none"})),
        ("/events", json!({"events": {"handlers": {"second": handler}}})),
        ("/policy/allow", policy(json!({"allow": null}))),
        ("/policy/allow", policy(json!({"allow": ["p*t"]}))),
        ("/policy/deny", policy(json!({"deny": ["put"]}))),
        ("/policy/pins", policy(json!({"pins": []}))),
        ("/policy/pins", policy(json!({"pins": [{"argument": "org", "value": "other"}]}))),
        ("/policy/risk", policy(json!({"risk": {"get_all": null}}))),
        ("/policy/risk", policy(json!({"risk": {"drop": "write"}}))),
        ("/policy/classes", policy(json!({"classes": {"put": "minor"}}))),
        ("/policy/approval", policy(json!({"approval": {"write": "allow"}}))),
        ("/policy/approval", policy(json!({"approval": {"operations": {"get_one": "ask"}}}))),
        ("/policy/follow", policy(json!({"follow": true}))),
        ("/policy/narrow", policy(json!({"narrow": []}))),
    ];
    let rig = saved().await;
    rig.patch(&admin(), start).await.unwrap();
    let before = document(&rig).await;
    assert!(matches!(ask(&rig, before.clone()).await, ChangeOutcome::Unchanged));
    for (place, patch) in looser {
        assert_eq!(link(&rig, patch.clone()).await.1.loosens, [place], "{patch}");
    }
    assert_eq!(document(&rig).await, before);
    for patch in stricter {
        let outcome = ask(&rig, patch.clone()).await;
        assert!(matches!(outcome, ChangeOutcome::Saved(Status::Ready)), "{patch}: {outcome:?}");
    }
    assert_eq!(link(&rig, json!({"enabled": true})).await.1.loosens, ["/enabled"]);
}

#[tokio::test]
async fn no_change_that_is_saved_at_once_makes_any_call_easier() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut step = || {
        let mut pick = |of: &[&'static str]| of[random.usize(..of.len())];
        let globs = ["*", "get", "put", "drop", "?*t", "???", "d*"];
        let (glob, other) = (pick(&globs), pick(&globs));
        let approval = pick(&["allow", "ask", "deny"]);
        let (risk, flag) = (pick(&["read", "write", "destructive"]), pick(&["y", "n"]) == "y");
        let steps = [
            json!({"allow": [glob, other]}),
            json!({"deny": [glob]}),
            json!({"risk": {glob: risk}}),
            json!({"approval": {risk: approval}}),
            json!({"approval": {"operations": {glob: approval}}}),
            json!({"trust_hints": flag}),
            json!({"read_only": flag}),
        ];
        json!({"policy": steps[random.usize(..steps.len())]})
    };
    let rig = saved().await;
    let approvals = async || -> Vec<Approval> {
        let operations = rig.two.operations(&admin(), "mail").await.unwrap();
        operations.iter().map(|it| it.approval).collect()
    };
    let mut stricter = 0;
    for _ in 0..300 {
        for patch in [json!({"policy": null}), step(), step(), step()] {
            rig.patch(&admin(), patch).await.unwrap();
        }
        let (before, patch) = (approvals().await, step());
        if let ChangeOutcome::NeedsPerson(token, _) = ask(&rig, patch.clone()).await {
            rig.one.connections().decline_change(&admin(), &token).await.unwrap();
        }
        let after = approvals().await;
        assert!(before.iter().zip(&after).all(|(old, new)| new >= old), "{patch}");
        stricter += usize::from(before != after);
    }
    assert!(stricter > 30, "{stricter}");
}

#[tokio::test]
async fn a_link_shows_the_change_and_works_once_for_a_person_who_may_make_it() {
    let rig = saved().await;
    let (token, _) = link(&rig, json!({"policy": {"approval": {"write": "allow"}}})).await;
    let elsewhere = Caller::new("acme", "other", "bea").with_role(Role::Admin);
    let shown = rig.two.connections().proposed_change(&elsewhere, &token).await.unwrap();
    assert_eq!(
        json!(shown.differences),
        json!([{"place": "/policy/approval/write", "before": "ask", "after": "allow"}])
    );
    let (_, record) =
        rig.records().await.into_iter().find(|it| it.0.starts_with("change/")).unwrap();
    assert_eq!(record.expires_at, Some(shown.expires_at));

    let stranger = Caller::new("rival", "helper", "ada").with_role(Role::Owner);
    assert_eq!(kind(confirm(&rig, &stranger, &token, &[]).await), ErrorKind::NotFound);
    for refused in [member("ada"), admin().started_outside(), elsewhere] {
        assert_eq!(kind(confirm(&rig, &refused, &token, &[]).await), ErrorKind::Denied);
    }
    let bea = member("bea").with_role(Role::Admin);
    let tries = futures_util::future::join_all((0..8).map(|_| confirm(&rig, &bea, &token, &[])));
    assert_eq!(tries.await.iter().filter(|it| it.is_ok()).count(), 1);
    assert_eq!(rig.call(&admin(), "mail__put", json!({})).await.unwrap(), "team");
    assert_eq!(kind(confirm(&rig, &bea, &token, &[]).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_link_is_void_once_its_connection_has_changed() {
    let rig = saved().await;
    let (edit, _) = link(&rig, json!({"policy": {"follow": true}})).await;
    let (removal, _) = link(&rig, Value::Null).await;
    ask(&rig, json!({"policy": {"read_only": true}})).await;
    for token in [edit, removal] {
        assert_eq!(kind(confirm(&rig, &admin(), &token, &[]).await), ErrorKind::Conflict);
    }
    let (token, change) = link(&rig, Value::Null).await;
    assert_eq!(change.action, ChangeAction::Remove);
    confirm(&rig, &admin(), &token, &[]).await.unwrap();
    assert_eq!(rig.listed(&admin()).await[0].status, Status::Disconnected);
}

#[tokio::test]
async fn a_person_enters_the_key_of_a_new_connection_and_nothing_is_sent_before() {
    for given in ["", "[ask]", "canary-program"] {
        let rig = Rig::new().await;
        let (token, change) = link(&rig, mail(&rig, json!({"bearer": given}))).await;
        assert_eq!(change.secrets, ["/auth/bearer"]);
        let shown = json!(change).to_string();
        assert!(shown.contains(&rig.service.url()) && !shown.contains(CANARY), "{shown}");
        assert!(rig.service.log().requests.is_empty());

        assert_eq!(kind(confirm(&rig, &admin(), &token, &[]).await), ErrorKind::Config);
        let wrong = confirm(&rig, &admin(), &token, &[("/auth/bearer", "wrong")]).await;
        assert_eq!(kind(wrong), ErrorKind::Unauthorized);
        confirm(&rig, &admin(), &token, &[("/auth/bearer", "canary-ada")]).await.unwrap();
        assert_eq!(rig.acts_as(&guest()).await.unwrap(), "ada");
    }
}

#[tokio::test]
async fn a_secret_in_the_settings_can_be_neither_read_nor_guessed() {
    let rig = Rig::new().await;
    let mut new = mail(&rig, json!("none"));
    new["mailbox"]["password"] = "[ask]".into();
    let (token, _) = link(&rig, new).await;
    confirm(&rig, &admin(), &token, &[("/mailbox/password", "canary-db")]).await.unwrap();
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "db");

    let answer = async |patch: Value| {
        let (_, it) = link(&rig, json!({ "mailbox": patch })).await;
        json!([it.differences, it.loosens, it.secrets]).to_string()
    };
    let right = answer(json!({"password": "canary-db"})).await;
    assert_eq!(right, answer(json!({"password": "canary-no"})).await);
    // With an address still to be entered, the kind cannot say what is secret.
    let unknown = answer(json!({"url": "[ask]"})).await;
    assert!(!right.contains(CANARY) && !unknown.contains(CANARY));
    let moved = json!({"mailbox": {"url": rig.elsewhere.url()}});
    assert_eq!(kind(set(&rig, &admin(), moved, Trust::Full).await), ErrorKind::Config);
}

#[tokio::test]
async fn nobody_is_asked_for_a_secret_that_could_be_read_back() {
    let rig = saved().await;
    let label = set(&rig, &admin(), json!({"label": "[ask]"}), Trust::Limited).await;
    assert_eq!(kind(label), ErrorKind::Config);
    let (token, _) = link(&rig, json!({"mailbox": {"url": "[ask]"}})).await;
    let url = format!("{}?key=canary-ada", rig.service.url());
    let entered = [("/mailbox/url", url.as_str()), ("/auth/bearer", "canary-ada")];
    let error = confirm(&rig, &admin(), &token, &entered).await.unwrap_err();
    assert!(error.message().contains("not kept secret"), "{error}");
}

#[tokio::test]
async fn a_trusted_key_needs_no_person_and_has_only_its_callers_powers() {
    let rig = Rig::with(|hub, it| hub.add("fixed", it.source().with_auth(key("operator")))).await;
    let new = mail(&rig, json!({"bearer": "canary-ci"}));
    for refused in [member("max"), admin().started_outside()] {
        assert_eq!(kind(set(&rig, &refused, new.clone(), Trust::Full).await), ErrorKind::Denied);
    }
    let program = json!({"mailbox": {"password": "[ask]"}, "access": "private"});
    let strategy = mail(&rig, json!({"strategy": "vault"}));
    for (slug, patch) in [("x", program), ("x", strategy), ("fixed", Value::Null)] {
        let patch = json!({"connections": {"mail": new, slug: patch}});
        let result = rig.one.connections().configure(&admin(), &patch, Trust::Full).await;
        assert_eq!(kind(result), ErrorKind::Denied, "{patch}");
    }
    let network = json!({"network": {"allow": []}});
    let result = rig.one.connections().configure(&admin(), &network, Trust::Full).await;
    assert_eq!(kind(result), ErrorKind::Config);
    assert_eq!(rig.slugs(&admin()).await, ["fixed"]);

    set(&rig, &admin(), new, Trust::Full).await.unwrap();
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "ci");
    let removed = set(&rig, &admin(), Value::Null, Trust::Full).await.unwrap();
    assert!(matches!(removed, ChangeOutcome::Removed));
}

#[tokio::test]
async fn a_private_connection_stays_its_makers() {
    let (rig, eve) = (Rig::new().await, editor("eve"));
    let mut new = mail(&rig, json!({"bearer": ""}));
    new["access"] = "private".into();
    let Ok(ChangeOutcome::NeedsPerson(token, _)) = set(&rig, &eve, new, Trust::Limited).await
    else {
        panic!("expected a link");
    };
    let entered = [("/auth/bearer", "canary-eve")];
    assert_eq!(kind(confirm(&rig, &admin(), &token, &entered).await), ErrorKind::NotFound);
    confirm(&rig, &eve, &token, &entered).await.unwrap();
    let theirs = set(&rig, &admin(), json!({"enabled": false}), Trust::Full).await;
    assert_eq!(kind(theirs), ErrorKind::Denied);
}

#[tokio::test]
async fn waiting_changes_are_limited() {
    let (rig, patch) = (saved().await, json!({"policy": {"follow": true}}));
    for _ in 0..50 {
        link(&rig, patch.clone()).await;
    }
    let outcome = ask(&rig, patch).await;
    assert!(matches!(outcome, ChangeOutcome::Failed(it) if it.kind() == ErrorKind::LimitExceeded));
}
