use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use gateward_vote::dynamo::{self, Call};
use gateward_vote::{Options, Panel, Proposals, Source, VoteError, is_loopback, plain_text};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header, uri::Authority};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::commands::{Outcome, current_project};

type Response = hyper::Response<String>;

/// How many requests are read and voted on at once. The rest wait.
const MAX_VOTES: u32 = 8;
/// How much text is under review at once. A vote takes many times its diff's size in memory.
const MAX_VOTING_BYTES: u32 = 4 << 20;
/// How long a client may take for a request's head, and again for its body.
const READ_TIME: Duration = Duration::from_secs(20);
/// How long the votes under way may go on after the signal to stop.
const GRACE: Duration = Duration::from_secs(3);

const EXAMPLES: &str = "\
The settings, lens cards and lessons of the folder that it starts in judge every request. It keeps nothing.
With GOVERNANCE_API_KEY set, requests need that key in `x-api-key` or as a bearer token.

Examples:
  gateward serve
  git diff | curl --data-binary @- http://127.0.0.1:3100/vote
  GOVERNANCE_ENDPOINT=http://127.0.0.1:3100 gateward vote      Use it as Dynamo
  GOVERNANCE_API_KEY=... gateward serve --host 0.0.0.0";

/// Give the vote over HTTP, and be a team's own external judge
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The address to listen on. Any but loopback needs GOVERNANCE_API_KEY
    #[arg(long, env = "MCP_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port, or 0 for a free one
    #[arg(long, env = "MCP_PORT", default_value_t = 3100)]
    port: u16,
    /// The largest request
    #[arg(long, value_name = "BYTES", default_value_t = 8 << 20)]
    max_body: usize,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let key = dynamo::key();
        ensure!(
            key.is_some() || is_loopback(&self.host),
            "listening on {} needs a key: set GOVERNANCE_API_KEY",
            self.host
        );
        let options = Options {
            require_dynamo: Some(false),
            detached: true,
            ..Options::default()
        };
        let judge = Arc::new(Judge {
            panel: Panel::convene(current_project()?.read_only(), options)?,
            key,
            max_body: self.max_body,
            votes: Semaphore::new(MAX_VOTES as usize),
            voting_bytes: Semaphore::new(MAX_VOTING_BYTES as usize),
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let stop = stop_signal()?;
            let listener = TcpListener::bind((self.host.as_str(), self.port)).await;
            let listener =
                listener.with_context(|| format!("can't listen on {}:{}", self.host, self.port))?;
            eprintln!("Listening on http://{}", listener.local_addr()?);
            tokio::select! {
                () = accept(listener, judge.clone()) => {}
                () = stop => {}
            }
            let _all_answered = timeout(GRACE, judge.votes.acquire_many(MAX_VOTES)).await;
            // The last answers are still to be written.
            tokio::time::sleep(Duration::from_millis(50)).await;
            Ok(0)
        });
        runtime.shutdown_background();
        served
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once there has been a handler, a client that hangs up can't end the process.
    drop(signal(SignalKind::pipe())?);
    let mut stop = signal(SignalKind::terminate())?;
    Ok(async move { stop.recv().await.unwrap_or(()) })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut stop = tokio::signal::windows::ctrl_c()?;
    Ok(async move { stop.recv().await.unwrap_or(()) })
}

async fn accept(listener: TcpListener, judge: Arc<Judge>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely, until some connection times out.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let judge = judge.clone();
        let service = hyper::service::service_fn(move |request| {
            let judge = judge.clone();
            async { Ok::<_, Infallible>(judge.answer(request).await) }
        });
        let mut connection = http1::Builder::new();
        connection
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIME);
        tokio::spawn(connection.serve_connection(TokioIo::new(stream), service));
    }
}

struct Judge {
    panel: Panel,
    key: Option<String>,
    max_body: usize,
    votes: Semaphore,
    voting_bytes: Semaphore,
}

impl Judge {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response {
        let work = match (request.method(), request.uri().path()) {
            (&Method::GET | &Method::HEAD, "/health") => {
                return reply(StatusCode::OK, &json!({"status": "ok"}));
            }
            (&Method::POST, "/vote") => vote,
            (&Method::POST, dynamo::ROUTE) => judge_as_dynamo,
            (_, "/health" | "/vote" | dynamo::ROUTE) => {
                return refusal(StatusCode::METHOD_NOT_ALLOWED, "wrong method");
            }
            _ => return refusal(StatusCode::NOT_FOUND, "no such route"),
        };
        match &self.key {
            Some(key) if !holds_key(request.headers(), key) => {
                return refusal(StatusCode::UNAUTHORIZED, "the key is missing or wrong");
            }
            None if is_from_a_web_page(request.headers()) => {
                return refusal(
                    StatusCode::FORBIDDEN,
                    "without a key, only local programs may call",
                );
            }
            _ => {}
        }
        let _turn = self.votes.acquire().await;
        let body = match timeout(
            READ_TIME,
            Limited::new(request.into_body(), self.max_body).collect(),
        )
        .await
        {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                return refusal(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("the limit is {} bytes", self.max_body),
                );
            }
            Ok(Err(error)) => return refusal(StatusCode::BAD_REQUEST, error),
            Err(_) => return refusal(StatusCode::REQUEST_TIMEOUT, "the body took too long"),
        };
        let _room = self
            .voting_bytes
            .acquire_many(body.len().min(MAX_VOTING_BYTES as usize) as u32)
            .await;
        let judge = self.clone();
        match tokio::task::spawn_blocking(move || work(&judge.panel, &body)).await {
            Ok(Ok(result)) => reply(StatusCode::OK, &result),
            Ok(Err(error @ (VoteError::Input(_) | VoteError::Empty(_)))) => {
                refusal(StatusCode::BAD_REQUEST, error)
            }
            Ok(Err(error @ VoteError::Model(_))) => refusal(StatusCode::BAD_GATEWAY, error),
            Ok(Err(error)) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

fn reply(status: StatusCode, body: &Value) -> Response {
    let mut response = Response::new(body.to_string());
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/json"),
    );
    response
}

fn refusal(status: StatusCode, cause: impl ToString) -> Response {
    reply(
        status,
        &json!({"error": gateward_model::mask::mask(&cause.to_string())}),
    )
}

fn holds_key(headers: &HeaderMap, key: &str) -> bool {
    let bearer = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    let given = headers
        .get("x-api-key")
        .map(|value| value.as_bytes())
        .or(bearer);
    given.is_some_and(|given| given.ct_eq(key.as_bytes()).into())
}

/// A page in the user's browser can reach loopback too, under its own origin or a name that resolves here.
fn is_from_a_web_page(headers: &HeaderMap) -> bool {
    let host = headers
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    headers.contains_key(header::ORIGIN) || !host.is_some_and(|host| is_loopback(host.host()))
}

fn vote(panel: &Panel, body: &[u8]) -> Result<Value, VoteError> {
    let text = plain_text(body);
    let outcome = if text.trim_start().starts_with(['{', '[']) {
        panel.vote_on_proposals(&Proposals::parse(&text)?.proposals, None)?
    } else {
        panel.vote_on_change(&Source::Patch(text))?
    };
    Ok(json!(outcome))
}

fn judge_as_dynamo(panel: &Panel, body: &[u8]) -> Result<Value, VoteError> {
    let call = Call::parse(body)?;
    let outcome = panel.vote_on_proposals(&[call.proposal()], None)?;
    Ok(outcome
        .results
        .first()
        .map(|ballot| call.answer(ballot))
        .unwrap_or_default())
}
