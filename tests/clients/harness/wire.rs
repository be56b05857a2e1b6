//! The four model APIs that the clients speak.

use serde_json::{Value, json};

use super::ToolCall;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Anthropic,
    Responses,
    Chat,
    Gemini,
}

pub enum Answer {
    Calls(Vec<ToolCall>),
    Words(String),
}

/// A call with its id.
type Numbered<'a> = (String, &'a ToolCall);

impl Api {
    pub fn at(path: &str) -> Option<Self> {
        let endings = [
            ("/messages", Self::Anthropic),
            ("/responses", Self::Responses),
            ("/chat/completions", Self::Chat),
            (":streamGenerateContent", Self::Gemini),
        ];
        endings
            .into_iter()
            .find(|(ending, _)| path.ends_with(ending))
            .map(|(_, api)| api)
    }

    /// The media type and body of the answer.
    pub fn answer(self, request: &Value, number: usize, answer: &Answer) -> (&'static str, String) {
        let (calls, words) = match answer {
            Answer::Calls(calls) => (calls.as_slice(), ""),
            Answer::Words(words) => (&[][..], words.as_str()),
        };
        let calls: Vec<_> = calls
            .iter()
            .enumerate()
            .map(|(at, call)| (format!("call_{number}_{at}"), call))
            .collect();
        let id = format!("answer_{number}");
        let events = match self {
            Self::Chat if request["stream"] != true => {
                return (
                    "application/json",
                    chat(&id, &calls, words, "message").to_string(),
                );
            }
            Self::Chat => vec![chat(&id, &calls, words, "delta")],
            Self::Anthropic => anthropic(&id, &request["model"], &calls, words),
            Self::Responses => responses(&id, &calls, words),
            Self::Gemini => vec![gemini(&calls, words)],
        };
        let frame = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        let end = if self == Self::Chat {
            "data: [DONE]\n\n"
        } else {
            ""
        };
        (
            "text/event-stream",
            events.iter().map(frame).collect::<String>() + end,
        )
    }
}

fn anthropic(id: &str, model: &Value, calls: &[Numbered], words: &str) -> Vec<Value> {
    let tool_use = |(id, call): &Numbered| {
        let start = json!({"type": "tool_use", "id": id, "name": call.name, "input": {}});
        (
            start,
            json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
        )
    };
    let (blocks, stop_reason) = match calls {
        [] => (
            vec![(
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": words}),
            )],
            "end_turn",
        ),
        _ => (calls.iter().map(tool_use).collect(), "tool_use"),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": id, "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (start, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
    );
    events.push(json!({"type": "message_stop"}));
    events
}

fn responses(id: &str, calls: &[Numbered], words: &str) -> Vec<Value> {
    let item = |(id, call): &Numbered| {
        let (namespace, name) = call
            .name
            .split_once('.')
            .map_or((None, &*call.name), |(space, name)| (Some(space), name));
        match &call.input {
            Value::String(text) => {
                json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": text})
            }
            input => json!({
                "type": "function_call", "call_id": id, "namespace": namespace, "name": name,
                "arguments": input.to_string(),
            }),
        }
    };
    let items = match calls {
        [] => {
            vec![
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]}),
            ]
        }
        _ => calls.iter().map(item).collect(),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
    events.extend(
        items
            .into_iter()
            .map(|item| json!({"type": "response.output_item.done", "item": item})),
    );
    events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
    events
}

fn chat(id: &str, calls: &[Numbered], words: &str, message_key: &str) -> Value {
    let tool_call = |(index, (id, call)): (usize, &Numbered)| {
        let function = json!({"name": call.name, "arguments": call.input.to_string()});
        json!({"index": index, "id": id, "type": "function", "function": function})
    };
    let tool_calls: Vec<_> = calls.iter().enumerate().map(tool_call).collect();
    let (message, finish_reason) = match calls {
        [] => (json!({"role": "assistant", "content": words}), "stop"),
        _ => (
            json!({"role": "assistant", "tool_calls": tool_calls}),
            "tool_calls",
        ),
    };
    json!({
        "id": id, "created": 1, "model": "mock-model",
        "choices": [{"index": 0, message_key: message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    })
}

fn gemini(calls: &[Numbered], words: &str) -> Value {
    let parts = match calls {
        [] => vec![json!({"text": words})],
        _ => calls
            .iter()
            .map(|(_, call)| json!({"functionCall": {"name": call.name, "args": call.input}}))
            .collect(),
    };
    json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]})
}

pub fn messages(request: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    ["messages", "input", "contents"]
        .iter()
        .filter_map(|key| request[key].as_array())
        .flatten()
}

/// What the user's side of the conversation said, in order.
pub fn prompts(request: &Value) -> String {
    messages(request)
        .filter(|message| message["role"] == "user")
        .flat_map(strings)
        .collect()
}

pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(map) => map.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
