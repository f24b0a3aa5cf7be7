//! Elicitation: a server's questions and their answers, in the hub's terms.

use connectors_core::{Answer, Error, ErrorKind, Prompt, Result, Resumption, Suspension};
use rmcp::model::ErrorData;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub(crate) const ELICIT: &str = "elicitation/create";
/// How 2025-11-25 says "visit these pages, then call again".
const PAGES_REQUIRED: i32 = -32042;

/// All that it takes to repeat a call with its answers, on any session.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Round {
    /// The server's name for each question, in order. None for pages, which get no answer.
    keys: Vec<String>,
    /// Opaque, and sent back as it came.
    state: Option<Value>,
    /// The task that asks, which takes the answers in place of a repeated call.
    task: Option<String>,
}

/// Where a round's answers go.
pub(crate) enum Resumed {
    /// In these parameters of the repeated call.
    Call(Map<String, Value>),
    Task {
        id: String,
        responses: Map<String, Value>,
    },
    /// Nowhere, since the user would not visit a page.
    Declined,
}

impl Round {
    /// Reads an input-required result. With no prompts, the server only wants to be called again.
    pub(crate) fn read(result: &Value) -> Result<(Self, Vec<Prompt>)> {
        let asks = result.get("inputRequests").and_then(Value::as_object).into_iter().flatten();
        let asks = asks.map(|(key, ask)| match (ask.get("method"), ask.get("params")) {
            (Some(method), Some(params)) if method == ELICIT => Ok((key.clone(), prompt(params)?)),
            _ => Err(unanswerable()),
        });
        let (keys, prompts): (Vec<_>, Vec<_>) = asks.collect::<Result<_>>()?;
        match result.get("requestState").filter(|state| !state.is_null()).cloned() {
            None if keys.is_empty() => Err(unanswerable()),
            state => Ok((Self { keys, state, task: None }, prompts)),
        }
    }

    pub(crate) fn of_task(self, id: &str) -> Self {
        Self { task: Some(id.to_owned()), ..self }
    }

    pub(crate) fn suspend(self, prompts: Vec<Prompt>) -> Suspension {
        Suspension::stored(prompts, json!(self))
    }

    pub(crate) fn resume(Resumption { state, answers, .. }: &Resumption) -> Result<Resumed> {
        let mut round = Self::deserialize(state).map_err(|_| {
            Error::new(ErrorKind::Upstream, "the call that asked the question is no longer open")
        })?;
        let is_declined = answers.iter().any(|answer| !matches!(answer, Answer::Accept(_)));
        Ok(match round.task.take() {
            Some(id) => Resumed::Task { id, responses: round.responses(answers) },
            None if round.keys.is_empty() && is_declined => Resumed::Declined,
            None => Resumed::Call(round.params(answers)),
        })
    }

    /// What the next request has beside its name and arguments.
    pub(crate) fn params(self, answers: &[Answer]) -> Map<String, Value> {
        let responses = Some(self.responses(answers)).filter(|responses| !responses.is_empty());
        let params = [("inputResponses", responses.map(Value::from)), ("requestState", self.state)];
        params.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    fn responses(&self, answers: &[Answer]) -> Map<String, Value> {
        self.keys.iter().cloned().zip(answers.iter().map(response)).collect()
    }
}

/// Reads the parameters of an elicitation.
pub(crate) fn prompt(params: &Value) -> Result<Prompt> {
    let text = |name| params.get(name).and_then(Value::as_str);
    let message = text("message").unwrap_or_default();
    match (text("mode").unwrap_or("form"), params.get("requestedSchema")) {
        ("form", Some(schema @ Value::Object(_))) => Ok(Prompt::form(message, schema.clone())),
        ("url", _) => Prompt::page(message, text("url").unwrap_or_default()),
        _ => Err(Error::new(ErrorKind::Upstream, "the tool asks a question that cannot be read")),
    }
}

/// The pages that a refusal asks the user to visit, if it is of that kind and they are all sound.
pub(crate) fn pages(refusal: &ErrorData) -> Option<Suspension> {
    let data = refusal.data.as_ref().filter(|_| refusal.code.0 == PAGES_REQUIRED)?;
    let asks = data.get("elicitations")?.as_array().filter(|asks| !asks.is_empty())?;
    let page = |ask: &Value| prompt(ask).ok().filter(|_| ask.get("mode") == Some(&json!("url")));
    Some(Round::default().suspend(asks.iter().map(page).collect::<Option<_>>()?))
}

/// An answer as the result of an elicitation.
pub(crate) fn response(answer: &Answer) -> Value {
    match answer {
        Answer::Accept(Value::Null) => json!({"action": "accept"}),
        Answer::Accept(content) => json!({"action": "accept", "content": content}),
        Answer::Decline => json!({"action": "decline"}),
        _ => json!({"action": "cancel"}),
    }
}

fn unanswerable() -> Error {
    let message =
        "the tool asks for input that this client does not give, such as sampling or roots";
    Error::new(ErrorKind::Upstream, message)
}
