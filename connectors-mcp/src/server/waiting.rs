//! What a client is told, or asked, when a call waits for its user.

use std::time::{Duration, SystemTime};

use connectors_core::{
    Answer, Caller, Content, Decision, ErrorKind, Hub, Outcome, Output, Pending, Question, Result,
    Role,
};
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::{Client, Reply};

/// The keys of the one elicitation in an input-required result. They differ, so that an answer to
/// a source's question can never pass for an approval.
const QUESTION: &str = "question";
const APPROVAL: &str = "approval";
/// How long a request stays open for an approval. After that the call waits in the store.
const LONGEST_APPROVAL: Duration = Duration::from_secs(600);
const UNASKED: &str = "The tool had a question for the user, which this client cannot show, so it \
                       was left unanswered.";

/// One request of a client, from what the hub said to what the client is told.
pub(super) struct Relay<'a> {
    pub hub: &'a Hub,
    pub caller: &'a Caller,
    pub client: &'a Client,
    /// False for `call_tool`, which has no output schema for the client to validate against.
    pub is_direct: bool,
    pub elicits_approval: bool,
}

impl Relay<'_> {
    pub(super) async fn finish(&self, result: Result<Outcome>) -> Reply {
        match result {
            Ok(Outcome::Done(_)) | Err(_) => self.output(result).into(),
            // Boxed, so that the many calls that do not wait carry a small future.
            Ok(_) => Box::pin(self.converse(result)).await,
        }
    }

    async fn converse(&self, mut result: Result<Outcome>) -> Reply {
        let is_stateless = self.client.profile.revision.is_stateless();
        let mut note = None;
        // The hub bounds the questions of a call, and an approval lasts through them.
        let mut output = loop {
            result = match &result {
                Ok(Outcome::NeedsApproval(pending)) if self.can_approve() => {
                    let (params, id) = (approval_form(pending), &pending.id);
                    if is_stateless {
                        return Reply::Asks { key: APPROVAL, params, state: id.clone() };
                    }
                    let until = pending.expires_at.min(SystemTime::now() + LONGEST_APPROVAL);
                    self.decide(pending, self.ask(id, &params, until).await.as_ref()).await
                }
                Ok(Outcome::NeedsInput(question)) => {
                    let id = &question.id;
                    let response = match self.elicitation(question) {
                        Some(params) if is_stateless => {
                            return Reply::Asks { key: QUESTION, params, state: id.clone() };
                        }
                        Some(params) => self.ask(id, &params, question.expires_at).await,
                        None => None,
                    };
                    note = note.or(response.is_none().then(|| Content::text(UNASKED)));
                    self.answer(id, response.as_ref()).await
                }
                Ok(Outcome::NeedsSignIn(sign_in)) => {
                    // A client cannot resume, so the call would only use up one of the user's places.
                    _ = self.hub.withdraw(self.caller, &sign_in.id).await;
                    break Output::failed(format!(
                        "The call has not run: the user has to sign in to `{}` first. Give them \
                         this link, and repeat the call once they have: {}",
                        sign_in.connection, sign_in.url
                    ));
                }
                _ => break self.output(result),
            };
        };
        output.content.extend(note);
        output.into()
    }

    fn output(&self, result: Result<Outcome>) -> Output {
        let output = Output::from(result);
        if self.is_direct { output.for_client() } else { output.for_model().clone() }
    }

    /// Goes on with a call that the client has repeated, with the id that it waits under as its state.
    pub(super) async fn repeated(&self, id: &str, responses: &Value) -> Result<Outcome> {
        if let Some(response) = responses.get(QUESTION) {
            return self.answer(id, Some(response)).await;
        }
        // Only its own caller can resume a call, while an admin could decide anyone's.
        match (self.resume(id).await?, responses.get(APPROVAL)) {
            (Outcome::NeedsApproval(pending), response @ Some(_)) if self.can_approve() => {
                self.decide(&pending, response).await
            }
            (outcome, _) => Ok(outcome),
        }
    }

    fn can_approve(&self) -> bool {
        self.elicits_approval && self.client.profile.takes_forms && self.caller.role >= Role::Member
    }

    async fn decide(&self, pending: &Pending, response: Option<&Value>) -> Result<Outcome> {
        let field = |pointer| response.and_then(|response| response.pointer(pointer));
        let action = field("/action").and_then(Value::as_str);
        let decision = match (action, field("/content/approve").and_then(Value::as_bool)) {
            (Some("accept"), Some(true)) => Decision::Approve,
            (Some("accept"), Some(false)) | (Some("decline"), _) => Decision::Deny(None),
            // Unless it was decided elsewhere, it goes on waiting, and the client is not asked again.
            _ => {
                return self.resume(&pending.id).await.map(|outcome| match outcome {
                    Outcome::NeedsApproval(_) => Outcome::Done(outcome.into()),
                    other => other,
                });
            }
        };
        match self.hub.decide(self.caller, &pending.id, decision).await {
            // A conflict is a decision that was made elsewhere, whose outcome the resume brings.
            Err(error) if error.kind() != ErrorKind::Conflict => Err(error),
            _ => self.resume(&pending.id).await,
        }
    }

    async fn answer(&self, id: &str, response: Option<&Value>) -> Result<Outcome> {
        let field = |name| response.and_then(|response| response.get(name));
        let answer = match field("action").and_then(Value::as_str) {
            Some("accept") => Answer::Accept(field("content").cloned().unwrap_or_default()),
            Some("decline") => Answer::Decline,
            _ => Answer::Cancel,
        };
        match self.hub.answer(self.caller, id, answer).await {
            // A conflict is an answer that was given before, whose outcome the resume brings.
            Err(error) if error.kind() != ErrorKind::Conflict => {
                _ = self.hub.withdraw(self.caller, id).await;
                Err(error)
            }
            _ => self.resume(id).await,
        }
    }

    async fn resume(&self, id: &str) -> Result<Outcome> {
        Box::pin(self.hub.resume(self.caller.clone(), id)).await
    }

    /// The question as the parameters of an elicitation, if the client takes its kind.
    fn elicitation(&self, question: &Question) -> Option<Value> {
        let profile = self.client.profile;
        // The client shows only the gateway's name, and the user should know who is asking.
        let message = format!("{}: {}", question.connection, question.message);
        match (&question.schema, &question.url) {
            (Some(schema), _) if profile.takes_forms => {
                Some(json!({"mode": "form", "message": message, "requestedSchema": schema}))
            }
            (_, Some(url)) if profile.takes_pages => Some(
                json!({"mode": "url", "message": message, "url": url, "elicitationId": question.id}),
            ),
            _ => None,
        }
    }

    /// Asks in mid-call. If the client cancels the request meanwhile, the call `id` is given up.
    async fn ask(&self, id: &str, params: &Value, until: SystemTime) -> Option<Value> {
        let patience = until.duration_since(SystemTime::now()).ok()?;
        let mut unfinished = Unfinished { relay: self, id: Some(id) };
        let response = self.client.ask(params, patience).await;
        unfinished.id = None;
        response
    }
}

struct Unfinished<'a> {
    relay: &'a Relay<'a>,
    id: Option<&'a str>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.map(str::to_owned), Handle::try_current()) {
            let (hub, caller) = (self.relay.hub.clone(), self.relay.caller.clone());
            runtime.spawn(async move { hub.withdraw(&caller, &id).await });
        }
    }
}

/// It has a field to set, because some clients accept a form without fields unasked.
fn approval_form(pending: &Pending) -> Value {
    let approve = json!({"type": "boolean", "title": "Approve this call", "default": false});
    json!({
        "mode": "form",
        "message": format!("Approval needed. {}\n\nWhy it asks: {}", pending.summary, pending.reason),
        "requestedSchema": {
            "type": "object",
            "properties": {"approve": approve},
            "required": ["approve"],
        },
    })
}
