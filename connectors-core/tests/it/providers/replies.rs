use super::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_DATA: &str = "iVBORw0KGgo=";

/// A response with one call, and the part of it that goes into the history.
fn reply(provider: Provider, name: &str, arguments: &Value) -> (Value, Value) {
    let text = arguments.to_string();
    match provider {
        Provider::OpenAiChat => {
            let call = json!({"id": "c1", "type": "function", "function": {"name": name, "arguments": text}});
            let said = json!({"role": "assistant", "content": null, "tool_calls": [call]});
            (json!({"choices": [{"message": said}]}), json!([said]))
        }
        Provider::OpenAiResponses => {
            let call = json!({"type": "function_call", "id": "fc", "call_id": "c1", "name": name, "arguments": text});
            let said = json!([{"type": "reasoning", "summary": []}, call]);
            (json!({"output": said}), said)
        }
        Provider::Anthropic => {
            let search = json!({"type": "server_tool_use", "id": "s", "name": "tool_search_tool_bm25", "input": {}});
            let content =
                json!([search, {"type": "tool_use", "id": "c1", "name": name, "input": arguments}]);
            let reply = json!({"id": "m", "role": "assistant", "content": content, "stop_reason": "tool_use"});
            (reply, json!([{"role": "assistant", "content": content}]))
        }
        Provider::Gemini => {
            let call = json!({"functionCall": {"id": "c1", "name": name, "args": arguments}, "thoughtSignature": "x"});
            let said = json!({"role": "model", "parts": [{"text": "Looking."}, call]});
            (json!({"candidates": [{"content": said}]}), json!([said]))
        }
        _ => {
            let call = json!({"toolUse": {"toolUseId": "c1", "name": name, "input": arguments}});
            let said = json!({"role": "assistant", "content": [{"text": "Looking."}, call]});
            (json!({"output": {"message": said}}), json!([said]))
        }
    }
}

/// The result of one call under each format, without the message around it.
async fn written(output: &Output, format: fn(Provider) -> Format) -> Vec<Value> {
    let (tools, call) =
        (toolset(json!({})).await, ToolCall::new("s__get", Value::Null).with_id("c1"));
    let places =
        ["/content", "/output", "/content/0", "/parts/0/functionResponse", "/content/0/toolResult"];
    let write = |(&provider, place)| {
        let messages = tools.definitions(format(provider)).results([(&call, output.clone())]);
        messages[0].pointer(place).unwrap().clone()
    };
    Provider::ALL.iter().zip(places).map(write).collect()
}

#[tokio::test]
async fn a_turn_runs_the_calls_and_gives_the_next_messages() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    let (data, text) = (json!({"id": 1}), r#"{"id":1}"#);
    let expected = [
        json!({"role": "tool", "tool_call_id": "c1", "content": text}),
        json!({"type": "function_call_output", "call_id": "c1", "output": text}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "is_error": false, "content": [{"type": "text", "text": text}]}]}),
        json!({"role": "user", "parts": [{"functionResponse": {"id": "c1", "name": "s__get", "response": {"output": data}}}]}),
        json!({"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"json": data}]}}]}),
    ];
    for (&provider, expected) in Provider::ALL.iter().zip(expected) {
        let (reply, said) = reply(provider, "s__get", &data);
        let turn = tools.respond(&tools.definitions(provider), &reply).await.unwrap();
        assert_eq!(turn.messages, [said.as_array().unwrap().clone(), vec![expected]].concat());
    }
}

#[tokio::test]
async fn a_reply_of_another_provider_or_an_error_is_refused() {
    let tools = toolset(json!({})).await;
    for &ours in Provider::ALL {
        let definitions = tools.definitions(ours);
        for &theirs in Provider::ALL {
            let calls = definitions.calls(&reply(theirs, "s__get", &json!({})).0);
            assert_eq!(calls.is_ok(), ours == theirs, "{ours}, {theirs}");
        }
        let error = definitions.calls(&json!({"error": {"message": "Slow down"}})).unwrap_err();
        assert!(error.message().contains("Slow down"), "{error}");
    }
    let answer = json!({"role": "assistant", "content": "Done."});
    let turn = tools.respond(&tools.definitions(Provider::OpenAiChat), &answer).await.unwrap();
    assert!(turn.calls.is_empty() && turn.messages == [answer]);
}

#[tokio::test]
async fn every_call_gets_a_result_in_one_message_even_if_it_fails_or_waits() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    let parts = ["s__put", "s__gte", "s__get"].map(|name| json!({"functionCall": {"name": name}}));
    let reply = json!({"role": "model", "parts": parts});
    let turn = tools.respond(&tools.definitions(Provider::Gemini), &reply).await.unwrap();
    let result = |at: usize| &turn.messages[1]["parts"][at]["functionResponse"];
    let error = |at| result(at)["response"]["error"].as_str().unwrap();
    assert!(error(0).contains(&waiting(turn.calls[0].1.clone()).id));
    assert!(error(1).contains("did you mean `s__get`?"));
    assert_eq!(*result(2), json!({"name": "s__get", "response": {"output": {}}}));
}

#[tokio::test]
async fn a_call_that_ran_out_of_tokens_does_not_run() {
    let fake = Fake::new();
    let (_, tools) = fake.open(Rules::default()).await;
    for (provider, key) in [(Provider::Anthropic, "stop_reason"), (Provider::Bedrock, "stopReason")]
    {
        let (mut reply, _) = reply(provider, "s__get", &json!({"id": 1}));
        reply[key] = "max_tokens".into();
        let turn = tools.respond(&tools.definitions(provider), &reply).await.unwrap();
        assert!(turn.messages[1].to_string().contains("send the whole call again"));
    }
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn errors_are_flagged_as_each_provider_does() {
    let results = written(&Output::failed("No."), Format::from).await;
    assert_eq!(results[..2], ["Error: No.", "Error: No."]);
    assert_eq!(results[2]["is_error"], true);
    assert_eq!(results[3]["response"], json!({"error": "No."}));
    assert_eq!(results[4]["status"], "error");
}

#[tokio::test]
async fn images_go_where_they_are_taken_and_under_their_real_type() {
    let image = Output::new([Content::bytes("a", "image/jpeg", PNG)]);
    let results = written(&image, Format::from).await;
    assert_eq!(results[0], "[image: image/jpeg]");
    assert_eq!(results[1][0]["image_url"], format!("data:image/png;base64,{PNG_DATA}"));
    assert_eq!(results[2]["content"][0]["source"]["media_type"], "image/png");
    assert_eq!(
        results[3]["parts"],
        json!([{"inlineData": {"mimeType": "image/png", "data": PNG_DATA}}])
    );
    assert_eq!(
        results[4]["content"],
        json!([{"image": {"format": "png", "source": {"bytes": PNG_DATA}}}])
    );

    let svg = Output::new([Content::bytes("a", "image/svg+xml", b"<svg/>")]);
    let sound = Output::new([Content::bytes("a", "image/webp", b"RIFF\0\0\0\0WAVEfmt ")]);
    let refused = [written(&svg, Format::from).await, written(&sound, Format::from).await];
    for result in [refused.concat(), written(&image, Provider::without_images).await].concat() {
        assert!(result.to_string().contains("[image: image/"), "{result}");
    }
    let webp = Content::bytes("a", "image/webp", b"RIFF\0\0\0\0WEBPVP8 ");
    let results = written(&Output::new(vec![webp; 21]), Format::from).await;
    assert_eq!(results[4]["content"][19]["image"]["format"], "webp");
    assert_eq!(results[4]["content"][20], json!({"text": "[image: image/webp]"}));
}

#[tokio::test]
async fn data_that_a_provider_would_refuse_goes_as_text() {
    let results = written(&Output::json(json!([{"$ref": "#/a"}])), Format::from).await;
    let text = r##"[{"$ref":"#/a"}]"##;
    assert_eq!(results[3]["response"], json!({"output": text}));
    assert_eq!(results[4]["content"], json!([{"text": text}]));
    for result in written(&Output::text(" "), Format::from).await {
        assert!(result.to_string().contains("(no output)"), "{result}");
    }
}

#[tokio::test]
async fn a_result_past_the_budget_is_cut_for_every_provider() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    for &provider in Provider::ALL {
        let (reply, _) = reply(provider, "s__get", &json!({"org": "word ".repeat(40_000)}));
        let turn = tools.respond(&tools.definitions(provider), &reply).await.unwrap();
        let result = turn.messages.last().unwrap().to_string();
        assert!(result.len() < 41_000 && result.contains("read_result"), "{provider}");
    }
}

#[tokio::test]
async fn a_call_that_ends_before_its_arguments_does_not_run_without_them() {
    let fake = Fake::new();
    let (_, tools) = fake.open(Rules::default()).await;
    let (mut chat, _) = reply(Provider::OpenAiChat, "s__get", &json!({}));
    chat["choices"][0]["finish_reason"] = "length".into();
    chat["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = "".into();
    let (mut responses, _) = reply(Provider::OpenAiResponses, "s__get", &json!({}));
    responses["output"][1]["status"] = "incomplete".into();
    responses["output"][1]["arguments"] = "".into();
    for (provider, reply) in [(Provider::OpenAiChat, chat), (Provider::OpenAiResponses, responses)]
    {
        let turn = tools.respond(&tools.definitions(provider), &reply).await.unwrap();
        assert!(turn.messages.last().unwrap().to_string().contains("send the whole call again"));
    }
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn data_that_a_double_would_round_goes_as_text() {
    for text in [r#"{"id":9007199254740993}"#, r#"{"sum":0.12345678901234567890}"#] {
        let output = Output::text(text).with_structured(serde_json::from_str(text).unwrap());
        let results = written(&output, Format::from).await;
        assert_eq!(results[3]["response"], json!({"output": text}));
        assert_eq!(results[4]["content"], json!([{"text": text}]));
    }
}

#[tokio::test(start_paused = true)]
async fn reads_run_together_through_call_tool_too() {
    let (fake, second) = (Fake::new(), std::time::Duration::from_secs(1));
    fake.upstream().call_time = second;
    let rules = Rules::default().approval(Risk::Write, policy::Approval::Allow);
    let tools = fake.open(rules).await.1.with_search(ToolSearch::Always);
    let block = |tool| json!({"type": "tool_use", "id": "c", "name": "call_tool", "input": {"tool": tool, "arguments": {}}});
    for (other, seconds) in [("s__get", 1), ("s__put", 2)] {
        let reply = json!({"role": "assistant", "content": [block("s__get"), block(other)]});
        let start = tokio::time::Instant::now();
        tools.respond(&tools.definitions(Provider::Anthropic), &reply).await.unwrap();
        assert_eq!(start.elapsed().as_secs(), seconds);
    }
}
