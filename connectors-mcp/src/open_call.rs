//! One request of a call, up to its reply or to the server's next question.

use std::sync::Arc;

use connectors_core::{Answer, Context, Error, ErrorKind, Output, Result, Suspension};
use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;

use crate::call::output;
use crate::input::{self, Round};
use crate::link::{Failure, Reply};
use crate::session::{Ask, Asker, Channel, Request, Unanswered};
use crate::task::{Task, Unfinished};

/// A request that has no reply yet. Dropping it cancels it.
pub(crate) struct OpenCall {
    channel: Arc<Channel>,
    reply: BoxFuture<'static, Reply>,
    questions: mpsc::Receiver<Ask>,
}

/// What came of one request.
pub(crate) enum Turn {
    /// A result, or questions for the user.
    Over(Output),
    Task(Task),
    Again(Round),
}

impl OpenCall {
    /// With a `task`, the request is the one that waits for that task's result.
    pub(crate) fn start(
        cx: &Context,
        channel: &Arc<Channel>,
        request: Request,
        task: Option<Unfinished>,
    ) -> Self {
        let (asker, questions) =
            Asker::new(&cx.caller().user, task.as_ref().and_then(Unfinished::id));
        let (request, sender) = (Request { asker: Some(asker), ..request }, Arc::clone(channel));
        let reply = Box::pin(async move {
            let reply = sender.request(request).await;
            if let Some(task) = task.filter(|_| !matches!(reply, Err(Failure::Broken(_)))) {
                task.leave();
            }
            reply
        });
        Self { channel: Arc::clone(channel), reply, questions }
    }

    pub(crate) async fn follow(mut self) -> Result<Turn> {
        let reply = tokio::select! {
            biased;
            reply = &mut self.reply => reply,
            Some(Ask { id, params }) = self.questions.recv() => {
                let held = HeldCall { question: Unanswered::new(&self.channel, id), call: self };
                return Ok(Turn::Over(Suspension::held(vec![input::prompt(&params)?], held).into()));
            }
        };
        Ok(match &reply {
            Ok(result) if let Some(task) = Task::started_by(result) => Turn::Task(task),
            Ok(result) if result.get("resultType").is_some_and(|it| it == "input_required") => {
                match Round::read(result)? {
                    (round, prompts) if prompts.is_empty() => Turn::Again(round),
                    (round, prompts) => Turn::Over(round.suspend(prompts).into()),
                }
            }
            Err(Failure::Refused(refusal)) if let Some(pages) = input::pages(refusal) => {
                Turn::Over(pages.into())
            }
            _ => Turn::Over(output(reply)?),
        })
    }

    /// [`follow`](Self::follow), where the call is too far along to start anew.
    pub(crate) async fn finish(self) -> Result<Output> {
        match self.follow().await? {
            Turn::Over(output) => Ok(output),
            _ => Err(Error::new(ErrorKind::Upstream, "the server's reply is not a result")),
        }
    }
}

/// A call whose server has asked in mid-call, as before 2026-07-28, and waits for the answer.
pub(crate) struct HeldCall {
    question: Unanswered,
    call: OpenCall,
}

impl HeldCall {
    pub(crate) async fn resume(self, answers: &[Answer]) -> Result<Output> {
        let Self { question, call } = self;
        let result = match question.answer(answers.first().unwrap_or(&Answer::Cancel)).await {
            Ok(()) => call.finish().await,
            // A server that has stopped waiting has said why in its reply.
            Err(error) => call.reply.now_or_never().map_or(Err(error), output),
        };
        // Whatever went wrong, the call has begun, and trying again cannot bring it back.
        result.map_err(|error| {
            let message = format!("the call was lost at its question: {}", error.message());
            Error::new(ErrorKind::Upstream, message)
        })
    }
}
