//! The questions of a call that has begun, and their answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ticket::{Need, State, Ticket, Waiting};
use crate::hub::Session;
use crate::policy::{check_form, is_deeper_than};
use crate::store::Shelf;
use crate::{Answer, Caller, Error, ErrorKind, Hub, Limits, Prompt, Question, Result, Suspension};

/// As deep as a stored value can be, and still be read from within its record.
const MAX_DEPTH: usize = 120;

/// One round of questions.
#[derive(Serialize, Deserialize)]
pub(super) struct Dialogue {
    prompts: Vec<Prompt>,
    pub(super) answers: Vec<Answer>,
    /// The connector's.
    pub(super) state: Value,
    /// Whether a replica keeps the call open, so that only that one can go on with it.
    pub(super) is_held: bool,
    /// How many questions the rounds before this one had.
    earlier: usize,
}

impl Dialogue {
    pub(super) fn new(
        session: &Session,
        Suspension { mut prompts, state, .. }: Suspension,
        earlier: usize,
        is_held: bool,
    ) -> Result<Self> {
        let most = session.means.limits.max_questions;
        if earlier + prompts.len() > most {
            return Err(Limits::exceeded(
                "the number of the tool's questions",
                "max_questions",
                most,
            ));
        }
        let schemas = prompts.iter().filter_map(|prompt| prompt.schema.as_ref());
        if schemas.chain([&state]).any(|value| is_deeper_than(value, MAX_DEPTH)) {
            return Err(Error::new(ErrorKind::Upstream, "the tool's question nests too deeply"));
        }
        let scrubber = session.account().scrubber();
        for Prompt { message, schema, url } in &mut prompts {
            url.iter_mut().chain([message]).for_each(|it| *it = scrubber.text(it).into_owned());
            schema.iter_mut().for_each(|schema| scrubber.data(schema));
        }
        Ok(Self { prompts, answers: Vec::new(), state, is_held, earlier })
    }

    /// How many questions have been answered, in all rounds.
    pub(super) fn asked(&self) -> usize {
        self.earlier + self.answers.len()
    }

    pub(super) fn empty() -> Error {
        Error::new(ErrorKind::Upstream, "the tool stopped for input, and asked nothing")
    }
}

/// A question's id is its call's and a number, so that a late answer cannot land on the next one.
pub(super) fn call_id(id: &str) -> &str {
    id.split_once('.').map_or(id, |(call, _)| call)
}

impl Waiting {
    /// The first question that has no answer.
    pub(super) fn next_question(&self, connection: &str) -> Option<Need> {
        let dialogue = self.dialogue.as_ref()?;
        let Prompt { message, schema, url } = dialogue.prompts.get(dialogue.answers.len())?.clone();
        Some(Need::Input(Box::new(Question {
            id: format!("{}.{}", self.id, dialogue.asked() + 1),
            connection: connection.to_owned(),
            tool: self.call.name.clone(),
            message,
            schema,
            url,
            expires_at: self.expires_at,
        })))
    }
}

impl Hub {
    /// Stores the answer of the user who made the call. Nothing is sent until [`resume`](Self::resume).
    ///
    /// A field that is left out gets its default. An answer that does not fit the form is refused
    /// with [`ErrorKind::InvalidArguments`], and the question stays open.
    pub async fn answer(&self, caller: &Caller, id: &str, answer: Answer) -> Result<()> {
        let (shelf, answer) = (self.shelf(caller), &answer);
        Shelf::until_written(|| async move {
            let mut ticket = Ticket::load(shelf, id, |it| it.is_same_user(caller)).await?;
            let waiting = &mut ticket.waiting;
            let question = match (&waiting.state, waiting.need.take(), &mut waiting.dialogue) {
                (State::Open, Some(Need::Input(question)), Some(dialogue)) if question.id == id => {
                    dialogue.answers.push(checked(answer, &question)?);
                    question
                }
                _ => return Err(Error::new(ErrorKind::Conflict, "this question is not open")),
            };
            waiting.need = waiting.next_question(&question.connection);
            let state = if waiting.need.is_some() { State::Open } else { State::Ready };
            Ok(ticket.advance(shelf, state).await?.then_some(()))
        })
        .await
    }
}

fn checked(answer: &Answer, question: &Question) -> Result<Answer> {
    let (content, schema) = match (answer, &question.schema) {
        (Answer::Accept(content), Some(schema)) => (content, schema),
        (Answer::Accept(_), None) => return Ok(Answer::Accept(Value::Null)),
        _ => return Ok(answer.clone()),
    };
    let refusal = |why| Error::new(ErrorKind::InvalidArguments, format!("the answer {why}"));
    let mut fields = match content {
        _ if is_deeper_than(content, MAX_DEPTH) => return Err(refusal("nests too deeply")),
        Value::Object(fields) => fields.clone(),
        Value::Null => Map::new(),
        _ => return Err(refusal("must be a JSON object")),
    };
    for (name, field) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        if let Some(default) = field.get("default").filter(|default| !default.is_null()) {
            fields.entry(name).or_insert_with(|| default.clone());
        }
    }
    check_form(schema, fields).map(|fields| Answer::Accept(fields.into()))
}
