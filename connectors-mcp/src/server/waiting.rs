//! What a client is told, or asked, when a call waits for its user.

use std::time::SystemTime;

use connectors_core::{Answer, Caller, Content, ErrorKind, Hub, Outcome, Output, Question, Result};
use rmcp::RoleServer;
use rmcp::model::{CallToolResponse, CustomRequest, InputResponses, ServerRequest};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::wire;
use crate::input::ELICIT;

/// The name of the one question in an input-required result.
const KEY: &str = "question";
const UNASKED: &str = "The tool had a question for the user, which this client cannot show, so it \
                       was left unanswered.";

/// One request of a client, from what the hub said to what the client is told.
pub(super) struct Relay<'a> {
    pub hub: &'a Hub,
    pub caller: &'a Caller,
    pub request: &'a RequestContext<RoleServer>,
    /// False for `call_tool`, which has no output schema for the client to validate against.
    pub is_direct: bool,
}

impl Relay<'_> {
    pub(super) async fn finish(&self, mut result: Result<Outcome>) -> CallToolResponse {
        let revision = self.request.protocol_version();
        let is_stateless = revision.as_ref().is_some_and(|revision| !revision.has_initialize());
        let mut note = None;
        // The hub bounds the questions of a call.
        while let Ok(Outcome::NeedsInput(question)) = &result {
            let response = match self.elicitation(question) {
                Some(params) if !is_stateless => self.ask(question, params).await,
                Some(params) if let Some(required) = input_required(question, &params) => {
                    return required;
                }
                _ => None,
            };
            note = note.or(response.is_none().then(|| Content::text(UNASKED)));
            result = self.answer(&question.id, response.as_ref()).await;
        }
        let mut output = match result {
            Ok(Outcome::NeedsSignIn(sign_in)) => {
                // A client cannot resume, so the call would only use up one of the user's places.
                _ = self.hub.withdraw(self.caller, &sign_in.id).await;
                Output::failed(format!(
                    "The call has not run: the user has to sign in to `{}` first. Give them this \
                     link, and repeat the call once they have: {}",
                    sign_in.connection, sign_in.url
                ))
            }
            result if self.is_direct => Output::from(result).for_client(),
            result => Output::from(result).for_model().clone(),
        };
        output.content.extend(note);
        wire::result(output, revision.as_ref()).into()
    }

    /// Goes on with a call that the client has repeated, with the question's id as its state.
    pub(super) async fn repeated(
        &self,
        id: &str,
        responses: Option<&InputResponses>,
    ) -> Result<Outcome> {
        match responses.and_then(|responses| responses.get(KEY)) {
            Some(response) => self.answer(id, Some(response)).await,
            None => Box::pin(self.hub.resume(self.caller.clone(), id)).await,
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
            _ => Box::pin(self.hub.resume(self.caller.clone(), id)).await,
        }
    }

    /// The question as the parameters of an elicitation, if the client takes its kind.
    fn elicitation(&self, question: &Question) -> Option<Value> {
        let takes = self.request.client_capabilities()?.elicitation?;
        // The client shows only the gateway's name, and the user should know who is asking.
        let message = format!("{}: {}", question.connection, question.message);
        match (&question.schema, &question.url) {
            // A client that names no mode takes forms.
            (Some(schema), _) if takes.form.is_some() || takes.url.is_none() => {
                Some(json!({"mode": "form", "message": message, "requestedSchema": schema}))
            }
            (_, Some(url)) if takes.url.is_some() => Some(
                json!({"mode": "url", "message": message, "url": url, "elicitationId": question.id}),
            ),
            _ => None,
        }
    }

    /// Asks in mid-call, as before 2026-07-28.
    async fn ask(&self, question: &Question, params: Value) -> Option<Value> {
        let request = ServerRequest::CustomRequest(CustomRequest::new(ELICIT, Some(params)));
        let patience = question.expires_at.duration_since(SystemTime::now()).ok()?;
        let response = timeout(patience, self.request.peer.send_request(request)).await.ok()?;
        serde_json::to_value(response.ok()?).ok()
    }
}

fn input_required(question: &Question, params: &Value) -> Option<CallToolResponse> {
    let result = json!({
        "resultType": "input_required",
        "inputRequests": {KEY: {"method": ELICIT, "params": params}},
        "requestState": question.id,
    });
    serde_json::from_value(result).ok().map(CallToolResponse::InputRequired)
}
