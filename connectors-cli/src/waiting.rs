//! Calls that wait for a person: `connectors pending`, `approve`, `deny` and `resume`.

use connectors::{Decision, Hub, Outcome};
use serde_json::{Value, json};

use crate::args::{Options, Replies};
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};
use crate::{ask, call};

/// A waiting call, as it is shown.
struct Shown {
    id: String,
    json: Value,
    text: String,
    next: String,
}

impl Shown {
    fn of(outcome: &Outcome) -> Option<Self> {
        let (id, needs, mut json, text, next) = match outcome {
            Outcome::NeedsApproval(it) => {
                let next = format!("`connectors approve {}` runs it", it.id);
                (&it.id, "approval", json!(it), ask::describe_call(it), next)
            }
            // Its URL is left out: it leads back to a port on which only `login` listens.
            Outcome::NeedsSignIn(it) => {
                let (id, slug) = (&it.id, &it.connection);
                let json = json!({"id": id, "connection": slug, "expires_at": json!(it).get("expires_at")});
                let next = format!("run `connectors login {slug}`, then `connectors resume {id}`");
                (id, "sign_in", json, format!("{slug}: it needs a sign-in"), next)
            }
            Outcome::NeedsInput(it) => {
                let form = it.schema.as_ref().map(|schema| format!("\n{schema:#}"));
                let text = ask::describe_question(it) + &form.unwrap_or_default();
                let next = format!("`connectors resume {} --answer JSON` answers it", it.id);
                (&it.id, "input", json!(it), text, next)
            }
            _ => return None,
        };
        let fields = json.as_object_mut()?;
        fields.remove("id");
        fields.extend([("pending".into(), id.as_str().into()), ("needs".into(), needs.into())]);
        Some(Self { id: id.clone(), json, text, next })
    }
}

/// Says what a call waits for, and how to go on.
pub(crate) async fn leave(outcome: &Outcome, options: &Options) -> Result<Status, Failure> {
    let Shown { json, text, next, .. } = Shown::of(outcome).ok_or_else(|| {
        Failure::failed("the call waits for something that this program cannot give")
    })?;
    let next = match options.store.as_deref() {
        Some("memory") => {
            "the store `memory` forgets it, so repeat it on another store, or with --yes or --answer"
        }
        _ => &next,
    };
    terminal::note(format_args!("{text}\nwaiting: {next}"));
    if options.json {
        terminal::print_json(&json).await?;
    }
    Ok(Status::Waiting)
}

pub(crate) async fn list(hub: &Hub, options: &Options) -> Result<Status, Failure> {
    let approvals = hub.pending(&options.caller()).await?.into_iter().map(|pending| {
        let heading = format!("by {}", one_line(&pending.caller.user));
        (heading, Outcome::NeedsApproval(pending.into()))
    });
    let others = own_others(hub, options).await?.into_iter().map(|it| ("by you".to_owned(), it));
    let (json, text): (Vec<_>, Vec<_>) = approvals
        .chain(others)
        .filter_map(|(by, outcome)| {
            let Shown { id, json, text, next } = Shown::of(&outcome)?;
            Some((json, format!("{id} {by}\n{text}\n{next}\n")))
        })
        .unzip();
    if json.is_empty() {
        terminal::note("no call is waiting");
    }
    options.print(&json, &text.join("\n")).await?;
    Ok(Status::Done)
}

/// The caller's own calls that wait for something other than approval.
async fn own_others(hub: &Hub, options: &Options) -> Result<Vec<Outcome>, Failure> {
    let mut waiting = hub.waiting(&options.caller()).await?;
    waiting.retain(|outcome| !matches!(outcome, Outcome::NeedsApproval(_)));
    Ok(waiting)
}

pub(crate) async fn approve(hub: &Hub, options: &Options, id: &str) -> Result<Status, Failure> {
    // It runs as whoever made the call, with their account and their pins.
    let caller = hub.decide(&options.caller(), id, Decision::Approve).await?.caller;
    let result = hub.resume(caller.clone(), id).await;
    call::finish(hub, options, &caller, &Replies::default(), result).await
}

pub(crate) async fn deny(
    hub: &Hub,
    options: &Options,
    id: &str,
    reason: Option<String>,
) -> Result<Status, Failure> {
    let (caller, others) = (options.caller(), own_others(hub, options).await?);
    if others.iter().filter_map(Shown::of).any(|shown| shown.id == id) {
        hub.withdraw(&caller, id).await?;
    } else {
        hub.decide(&caller, id, Decision::Deny(reason)).await?;
    }
    options.print(&json!({"denied": id}), "denied").await?;
    Ok(Status::Done)
}

pub(crate) async fn resume(
    hub: &Hub,
    options: &Options,
    id: &str,
    replies: &Replies,
) -> Result<Status, Failure> {
    let caller = options.caller();
    call::finish(hub, options, &caller, replies, hub.resume(caller.clone(), id).await).await
}
