//! Elicitation, in both eras, with each answer given and resumed on a second hub.

use connectors_core::auth::Auth;
use connectors_core::policy::{Approval, Rules};
use connectors_core::store::MemoryStore;
use connectors_core::*;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::*;

pub(crate) fn form(message: &str) -> Value {
    let fields = json!({"name": {"type": "string"}, "age": {"type": "integer", "default": 30}});
    let schema = json!({"type": "object", "properties": fields, "required": ["name"]});
    json!({"message": message, "requestedSchema": schema})
}

fn elicit(id: impl Into<Value>, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": "elicitation/create", "params": params})
}

/// A server whose `work` asks `times` questions, one after another, and gives the last answer as data.
pub(crate) fn asking(revision: &'static str, params: Value, times: u64) -> Fake {
    let result = |answer: &Value| json!({"content": [], "structuredContent": answer});
    let fake = Fake::new(revision);
    if revision == NEW {
        return fake.on("work", move |request| {
            let state = request["params"]["requestState"].as_str();
            let asked: u64 = state.map_or(0, |state| state.parse().unwrap());
            let again = json!({
                "resultType": "input_required",
                "inputRequests": {"q": {"method": "elicitation/create", "params": params}},
                "requestState": (asked + 1).to_string(),
            });
            let answer = &request["params"]["inputResponses"]["q"];
            vec![reply(request, if asked == times { result(answer) } else { again })]
        });
    }
    let (call, first) = (std::sync::Arc::new(Mutex::new(Value::Null)), elicit(1, &params));
    let started = call.clone();
    fake.on("work", move |request| {
        *started.lock() = request.clone();
        vec![first.clone()]
    })
    .on("answer", move |answer| match answer["id"].as_u64().unwrap() {
        asked if asked == times => vec![reply(&call.lock(), result(&answer["result"]))],
        asked => vec![elicit(asked + 1, &params)],
    })
}

/// The ways on which the fake server can go on after an answer.
const ASKING_WAYS: [(Wire, &str); 5] = [
    (Wire::Pipe, OLD),
    (Wire::Sse, OLD),
    (Wire::Pipe, NEW),
    (Wire::Json, NEW),
    (Wire::Stream, NEW),
];

fn hubs(connection: impl Into<Connection>, writes: Approval) -> [Hub; 2] {
    let connection = connection.into().with_policy(Rules::default().approval(Risk::Write, writes));
    let store = MemoryStore::default();
    let builder = || Hub::builder().network(loopback()).store(store.clone());
    [(); 2].map(|()| builder().add("s", connection.clone()).build().unwrap())
}

fn user(name: &str) -> Caller {
    Caller::new("t", "a", name)
}

async fn work(hub: &Hub) -> Result<Outcome> {
    hub.call(user("ann"), ToolCall::new("s__work", json!({}))).await
}

#[track_caller]
fn question(result: Result<Outcome>) -> Question {
    match result {
        Ok(Outcome::NeedsInput(question)) => *question,
        other => panic!("expected a question, got {other:?}"),
    }
}

async fn go_on(hub: &Hub, question: &Question, answer: Answer) -> Result<Outcome> {
    hub.answer(&user("ann"), &question.id, answer).await.unwrap();
    hub.resume(user("ann"), &question.id).await
}

fn data(result: Result<Outcome>) -> Value {
    Output::from(result.unwrap()).structured.unwrap()
}

fn named() -> Answer {
    Answer::Accept(json!({"name": "Ann"}))
}

#[tokio::test]
async fn a_question_is_answered_and_resumed_once_on_another_hub() {
    for (wire, revision) in ASKING_WAYS {
        let fake = asking(revision, form("Who?"), 2);
        let [first, second] = hubs(fake.serve(wire).await, Approval::Allow);
        let asked = question(work(&first).await);
        assert_eq!((&*asked.message, &*asked.connection), ("Who?", "s"));
        assert_eq!(asked.schema.as_ref(), form("").get("requestedSchema"));
        assert_eq!(question(second.resume(user("ann"), &asked.id).await), asked);
        let waiting = second.waiting(&user("ann")).await.unwrap();
        assert_eq!(waiting, [Outcome::NeedsInput(asked.clone().into())]);

        let next = question(go_on(&second, &asked, Answer::Decline).await);
        let late = second.answer(&user("ann"), &asked.id, named()).await;
        assert_eq!(late.unwrap_err().kind(), ErrorKind::Conflict);

        second.answer(&user("ann"), &next.id, named()).await.unwrap();
        let resumes = (0..20).map(|n| [&first, &second][n % 2].resume(user("ann"), &next.id));
        for result in futures_util::future::join_all(resumes).await {
            let content = json!({"name": "Ann", "age": 30});
            assert_eq!(data(result), json!({"action": "accept", "content": content}));
        }
        let expected = if revision == NEW { (3, 0) } else { (1, 2) };
        assert_eq!((fake.count("work"), fake.count("answer")), expected);
        assert_eq!(second.waiting(&user("ann")).await.unwrap(), []);
    }
}

#[tokio::test]
async fn only_the_user_answers_and_only_what_fits() {
    let [hub, _] = hubs(asking(NEW, form("Who?"), 1).serve(Wire::Pipe).await, Approval::Allow);
    let asked = question(work(&hub).await);
    let admin = user("bob").with_role(Role::Admin);
    let refusal = async |who, answer| hub.answer(who, &asked.id, answer).await.unwrap_err();
    assert_eq!(refusal(&admin, named()).await.kind(), ErrorKind::NotFound);
    assert_eq!(hub.pending(&admin).await.unwrap(), []);
    let approved = hub.decide(&admin, &asked.id, Decision::Approve).await;
    assert_eq!(approved.unwrap_err().kind(), ErrorKind::Conflict);

    let ann = user("ann");
    assert_has(refusal(&ann, Answer::Accept(json!({"age": 1}))).await, "`name` is required");
    assert_has(refusal(&ann, Answer::Accept(json!("Ann"))).await, "a JSON object");
    assert_eq!(data(go_on(&hub, &asked, Answer::Cancel).await), json!({"action": "cancel"}));
}

#[tokio::test]
async fn an_approval_lasts_through_its_call_s_questions_and_policy_is_checked_again() {
    for revision in [OLD, NEW] {
        let fake = asking(revision, form("Who?"), 2);
        let [first, second] = hubs(fake.serve(Wire::Pipe).await, Approval::Ask);
        let Ok(Outcome::NeedsApproval(pending)) = work(&first).await else { panic!() };
        first.decide(&user("ann"), &pending.id, Decision::Approve).await.unwrap();
        let asked = question(first.resume(user("ann"), &pending.id).await);
        let next = question(go_on(&second, &asked, named()).await);

        second.switch(&user("bob").with_role(Role::Admin), "s", "work", false).await.unwrap();
        let error = go_on(&second, &next, Answer::Decline).await.unwrap_err();
        assert_eq!((error.kind(), error.never_ran()), (ErrorKind::Denied, false));
        assert!(!json!([fake.seen("answer"), fake.seen("work")]).to_string().contains("decline"));
    }
}

#[tokio::test]
async fn a_changed_caller_stops_a_call_at_its_question() {
    let fake = asking(NEW, form("Who?"), 1);
    let [hub, _] = hubs(fake.serve(Wire::Pipe).await, Approval::Allow);
    let asked = question(work(&hub).await);
    hub.answer(&user("ann"), &asked.id, named()).await.unwrap();
    assert_has(hub.resume(user("ann").with_tier("pro"), &asked.id).await.unwrap_err(), "stopped");
    assert_eq!(fake.count("work"), 1);
}

#[tokio::test]
async fn only_a_stateless_call_outlives_the_hub_that_made_it() {
    for revision in [OLD, NEW] {
        let fake = asking(revision, form("Who?"), 1);
        let [first, second] = hubs(fake.serve(Wire::Pipe).await, Approval::Allow);
        let asked = question(work(&first).await);
        drop(first);
        fake.sees("closed").await;
        let result = go_on(&second, &asked, named()).await;
        match revision {
            NEW => assert_eq!(data(result)["action"], "accept"),
            _ => {
                assert_eq!(result.unwrap_err().kind(), ErrorKind::OutcomeUnknown);
                assert_eq!(fake.count("work"), 1);
            }
        }
    }
}

#[tokio::test]
async fn a_withdrawn_question_cancels_its_open_call() {
    let fake = asking(OLD, form("Who?"), 1).on("answer", |_| Vec::new());
    let [first, second] = hubs(fake.serve(Wire::Pipe).await, Approval::Allow);
    second.withdraw(&user("ann"), &question(work(&first).await).id).await.unwrap();
    assert_eq!(fake.sees("answer").await["result"], json!({"action": "cancel"}));
    fake.sees("notifications/cancelled").await;
}

#[tokio::test]
async fn an_expired_question_cancels_its_open_call() {
    let fake = asking(OLD, form("Who?"), 1).on("answer", |_| Vec::new());
    let server = fake.serve(Wire::Pipe).await.with_limits(limits(|it| it.approval_timeout_ms = 50));
    let [first, second] = hubs(server, Approval::Allow);
    let asked = question(work(&first).await);
    assert_eq!(fake.sees("answer").await["result"], json!({"action": "cancel"}));
    fake.sees("notifications/cancelled").await;
    let late = second.answer(&user("ann"), &asked.id, named()).await;
    assert_eq!(late.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(second.waiting(&user("ann")).await.unwrap(), []);
}

#[tokio::test]
async fn the_questions_of_a_call_are_bounded() {
    for revision in [OLD, NEW] {
        let server = asking(revision, form("Again?"), 99).serve(Wire::Pipe).await;
        let [hub, _] = hubs(server.with_limits(limits(|it| it.max_questions = 2)), Approval::Allow);
        let second = question(go_on(&hub, &question(work(&hub).await), named()).await);
        assert_has(go_on(&hub, &second, named()).await.unwrap_err(), "limits.max_questions");
    }
}

#[tokio::test]
async fn the_capability_is_declared_unless_questions_are_turned_off() {
    for (most, expected) in [(1, json!({"form": {}, "url": {}})), (0, Value::Null)] {
        let fake = Fake::new(OLD);
        Client::limited(fake.serve(Wire::Pipe).await, |it| it.max_questions = most).await;
        assert_eq!(fake.seen("initialize")[0]["params"]["capabilities"]["elicitation"], expected);
    }
}

#[tokio::test]
async fn several_questions_of_one_round_are_asked_in_turn_and_sent_together() {
    let ask = |message| json!({"method": "elicitation/create", "params": form(message)});
    let round =
        json!({"resultType": "input_required", "inputRequests": {"a": ask("A"), "b": ask("B")}});
    let fake =
        Fake::new(NEW).on("work", move |request| match &request["params"]["inputResponses"] {
            Value::Null => vec![reply(request, round.clone())],
            answers => vec![reply(request, json!({"content": [], "structuredContent": answers}))],
        });
    let [hub, _] = hubs(fake.serve(Wire::Json).await, Approval::Allow);
    let second = question(go_on(&hub, &question(work(&hub).await), Answer::Cancel).await);
    assert_eq!((&*second.message, fake.count("work")), ("B", 1));
    let answers = data(go_on(&hub, &second, Answer::Decline).await);
    assert_eq!(answers, json!({"a": {"action": "cancel"}, "b": {"action": "decline"}}));
    assert_eq!(fake.seen("work")[1]["params"].get("requestState"), None);
}

#[tokio::test]
async fn a_page_is_a_web_address_and_no_question_shows_a_credential() {
    let page = |url| json!({"mode": "url", "message": "Pay, a-secret-token", "url": url});
    let ask = async |url| {
        let server = asking(NEW, page(url), 1).serve(Wire::Json).await;
        let [hub, _] = hubs(server.with_auth(Auth::bearer("a-secret-token")), Approval::Allow);
        (work(&hub).await, hub)
    };
    assert_has(ask("javascript:alert(1)").await.0.unwrap_err(), "not a web page");
    let (asked, hub) = ask("https://pay.example/?key=a-secret-token").await;
    let asked = question(asked);
    assert!(asked.url.as_ref().unwrap().starts_with("https://pay.example/"));
    assert!(!format!("{asked:?}").contains("a-secret-token"));
    assert_eq!(data(go_on(&hub, &asked, named()).await), json!({"action": "accept"}));
}

#[tokio::test]
async fn a_refusal_that_names_a_page_is_repeated_only_after_the_visit() {
    let pages =
        json!({"elicitations": [{"mode": "url", "message": "Pay", "url": "https://pay.example/"}]});
    for (answer, is_error, calls) in
        [(Answer::Accept(Value::Null), false, 2), (Answer::Decline, true, 1)]
    {
        let pages = pages.clone();
        let fake = Fake::new(OLD).on("work", move |request| {
            let mut refusal = refusal(request, -32042, "visit first");
            refusal["error"]["data"] = pages.clone();
            vec![refusal]
        });
        let [first, second] = hubs(fake.serve(Wire::Json).await, Approval::Allow);
        let asked = question(work(&first).await);
        fake.answers("work", text("done"));
        let output = Output::from(go_on(&second, &asked, answer).await.unwrap());
        assert_eq!((output.is_error, fake.count("work")), (is_error, calls));
    }
}

#[tokio::test]
async fn a_question_that_could_be_another_user_s_is_refused() {
    for (other, is_refused) in [("bob", true), ("ann", false)] {
        let fake = asking(OLD, form("Who?"), 1).on("answer", |_| Vec::new());
        let [hub, _] = hubs(fake.serve(Wire::Sse).await, Approval::Allow);
        question(work(&hub).await);
        tokio::select! {
            result = hub.call(user(other), ToolCall::new("s__work", json!({}))) => {
                assert!(matches!(result, Ok(Outcome::NeedsInput(_))) && !is_refused, "{result:?}");
            }
            answer = fake.sees("answer") => assert!(answer["error"].is_object() && is_refused),
        }
    }
}

#[tokio::test]
async fn a_late_question_of_a_cancelled_call_reaches_no_other_user() {
    for (next, is_refused) in [("bob", true), ("ann", false)] {
        let fake = Fake::new(OLD).on("work", |_| Vec::new());
        let [hub, _] = hubs(fake.serve(Wire::Sse).await, Approval::Allow);
        tokio::select! {
            result = work(&hub) => panic!("{result:?}"),
            _ = fake.sees("work") => {}
        }
        fake.sees("notifications/cancelled").await;

        fake.on("work", |_| vec![elicit(1, &form("Send Ann's salary?"))]);
        let call = || hub.call(user(next), ToolCall::new("s__work", json!({})));
        tokio::select! {
            result = call() => assert!(!is_refused, "{:?}", question(result)),
            answer = fake.sees("answer") => assert!(answer["error"].is_object() && is_refused),
        }
        // A new session has no such past.
        question(call().await);
        assert_eq!(fake.count("initialize"), 1 + usize::from(is_refused));
    }
}
