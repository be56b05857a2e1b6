//! A model that answers from a script.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::wire::{self, Answer, Api};

const DONE: &str = "done";

#[derive(Debug, Clone)]
pub struct ToolCall {
    /// `namespace.name` for a tool in a namespace.
    pub name: String,
    /// An object, or a string for a tool that takes free text.
    pub input: Value,
}

impl ToolCall {
    pub fn new(name: &str, input: Value) -> Self {
        Self {
            name: name.into(),
            input,
        }
    }
}

enum Turn {
    Calls(Vec<ToolCall>),
    Words(String),
    Pause {
        reached: Sender<()>,
        resumed: Receiver<()>,
    },
}

#[derive(Default)]
struct Script {
    /// The turns left to each agent, by a word in its prompt.
    queues: BTreeMap<String, VecDeque<Turn>>,
    requests: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct Model(Arc<Mutex<Script>>);

/// Holds an agent between two turns until it is dropped.
pub struct Pause {
    pub reached: Receiver<()>,
    _resume: Sender<()>,
}

impl Model {
    /// Listens on a Unix socket, which reaches into a sandbox that has no network.
    pub fn start(socket: &Path) -> Self {
        let model = Self::default();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(async { tokio::net::UnixListener::bind(socket) })
            .unwrap();
        let routes = Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::disable())
            .with_state(model.clone());
        thread::spawn(move || runtime.block_on(async { axum::serve(listener, routes).await }));
        model
    }

    /// Adds one turn for each call, for the agent whose prompt holds `word`. With no turn left, it says "done".
    pub fn script(&self, word: &str, calls: impl IntoIterator<Item = ToolCall>) {
        calls
            .into_iter()
            .for_each(|call| self.at_once(word, vec![call]));
    }

    /// Adds one turn with all of these calls. With none, the agent says "done" in that turn.
    pub fn at_once(&self, word: &str, calls: Vec<ToolCall>) {
        self.push(word, Turn::Calls(calls));
    }

    /// Adds one turn in which the agent ends its work with this text.
    pub fn say(&self, word: &str, text: &str) {
        self.push(word, Turn::Words(text.into()));
    }

    pub fn pause(&self, word: &str) -> Pause {
        let ((reached, on_reached), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
        self.push(word, Turn::Pause { reached, resumed });
        Pause {
            reached: on_reached,
            _resume: resume,
        }
    }

    /// The bodies of all requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.0.lock().unwrap().requests.clone()
    }

    /// The first text sent to the model that holds all of `parts`.
    pub fn heard(&self, parts: &[&str]) -> Option<String> {
        let requests = self.requests();
        let mut texts = requests.iter().flat_map(wire::strings);
        texts
            .find(|text| parts.iter().all(|part| text.contains(part)))
            .map(Into::into)
    }

    /// The end of the latest conversation, to explain a failure.
    pub fn last_words(&self) -> String {
        let request = self.requests().pop().unwrap_or_default();
        wire::messages(&request)
            .rev()
            .take(12)
            .map(|message| format!("{:.800}\n", message.to_string()))
            .collect()
    }

    fn push(&self, word: &str, turn: Turn) {
        self.0
            .lock()
            .unwrap()
            .queues
            .entry(word.into())
            .or_default()
            .push_back(turn);
    }

    fn next_answer(&self, request: &Value) -> Answer {
        // Requests for a title or a summary offer no tools.
        if request["tools"].as_array().is_none_or(Vec::is_empty) {
            return Answer::Words(DONE.into());
        }
        let prompts = wire::prompts(request);
        loop {
            let mut script = self.0.lock().unwrap();
            let queues = script
                .queues
                .iter_mut()
                .filter_map(|(word, queue)| Some((prompts.find(word)?, queue)));
            let turn = queues
                .min_by_key(|(place, _)| *place)
                .and_then(|(_, queue)| queue.pop_front());
            drop(script);
            match turn {
                Some(Turn::Calls(calls)) if !calls.is_empty() => return Answer::Calls(calls),
                None | Some(Turn::Calls(_)) => return ending(request, DONE),
                Some(Turn::Words(text)) => return ending(request, &text),
                Some(Turn::Pause { reached, resumed }) => {
                    if reached.send(()).is_ok() {
                        resumed.recv().ok();
                    }
                }
            }
        }
    }
}

/// Cline's unattended runs end only through a tool.
fn ending(request: &Value, text: &str) -> Answer {
    const TOOL: &str = "submit_and_exit";
    if wire::strings(&request["tools"]).contains(&TOOL) {
        let input = serde_json::json!({"summary": format!("{text:<10}"), "verified": true});
        return Answer::Calls(vec![ToolCall::new(TOOL, input)]);
    }
    Answer::Words(text.into())
}

async fn answer(State(model): State<Model>, uri: Uri, body: Bytes) -> Response {
    let (Some(api), Ok(request)) = (Api::at(uri.path()), serde_json::from_slice::<Value>(&body))
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let number = {
        let requests = &mut model.0.lock().unwrap().requests;
        requests.push(request.clone());
        requests.len()
    };
    let (media_type, body) = api.answer(&request, number, &model.next_answer(&request));
    ([(header::CONTENT_TYPE, media_type)], body).into_response()
}
