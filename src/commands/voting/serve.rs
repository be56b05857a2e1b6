use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use gateward_vote::dynamo::{self, Call};
use gateward_vote::{Options, Panel, Proposals, Source, VoteError, is_loopback, plain_text};
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use crate::commands::{Outcome, current_project};

/// How many votes run at once. The rest wait.
const MAX_VOTES: usize = 8;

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
        let routes = Router::new()
            .route("/vote", post(vote))
            .route(dynamo::ROUTE, post(judge))
            .layer(DefaultBodyLimit::max(self.max_body))
            .layer(middleware::from_fn_with_state(key, admit))
            .route("/health", get(async || Json(json!({"status": "ok"}))))
            .with_state(Arc::new(Panel::convene(
                current_project()?.read_only(),
                options,
            )?));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MAX_VOTES)
            .build()?;
        runtime.block_on(async {
            // With a handler in place, a client that hangs up can't end the process.
            let (_hang_ups, mut stop) = (
                signal(SignalKind::pipe())?,
                signal(SignalKind::terminate())?,
            );
            let listener = tokio::net::TcpListener::bind((self.host.as_str(), self.port)).await;
            let listener =
                listener.with_context(|| format!("can't listen on {}:{}", self.host, self.port))?;
            eprintln!("Listening on http://{}", listener.local_addr()?);
            axum::serve(listener, routes)
                .with_graceful_shutdown(async move { stop.recv().await.unwrap_or(()) })
                .await?;
            Ok(0)
        })
    }
}

fn refusal(status: StatusCode, cause: impl ToString) -> Response {
    (
        status,
        Json(json!({"error": gateward_model::mask::mask(&cause.to_string())})),
    )
        .into_response()
}

async fn admit(State(key): State<Option<String>>, request: Request, next: Next) -> Response {
    match key {
        Some(key) if !holds_key(request.headers(), &key) => {
            refusal(StatusCode::UNAUTHORIZED, "the key is missing or wrong")
        }
        None if is_from_a_web_page(request.headers()) => refusal(
            StatusCode::FORBIDDEN,
            "without a key, only local programs may call",
        ),
        _ => next.run(request).await,
    }
}

fn holds_key(headers: &HeaderMap, key: &str) -> bool {
    let bearer = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    let given = headers
        .get("x-api-key")
        .map(|value| value.as_bytes())
        .or(bearer);
    // Comparing hashes takes a time that tells nothing about the key.
    given.is_some_and(|given| {
        gateward_observe::state::short_hash(given)
            == gateward_observe::state::short_hash(key.as_bytes())
    })
}

/// A page in the user's browser can reach loopback too, under its own origin or a name that resolves here.
fn is_from_a_web_page(headers: &HeaderMap) -> bool {
    let host = headers
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    headers.contains_key(header::ORIGIN) || !host.is_some_and(|host| is_loopback(host.host()))
}

async fn vote(State(panel): State<Arc<Panel>>, body: Bytes) -> Response {
    answer(move || {
        let text = plain_text(&body);
        let outcome = if text.trim_start().starts_with(['{', '[']) {
            panel.vote_on_proposals(&Proposals::parse(&text)?.proposals, None)?
        } else {
            panel.vote_on_change(&Source::Patch(text))?
        };
        Ok(json!(outcome))
    })
    .await
}

async fn judge(State(panel): State<Arc<Panel>>, body: Bytes) -> Response {
    answer(move || {
        let call = Call::parse(&body)?;
        let outcome = panel.vote_on_proposals(&[call.proposal()], None)?;
        Ok(outcome
            .results
            .first()
            .map(|ballot| call.answer(ballot))
            .unwrap_or_default())
    })
    .await
}

async fn answer(work: impl FnOnce() -> Result<Value, VoteError> + Send + 'static) -> Response {
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(result)) => Json(result).into_response(),
        Ok(Err(error @ (VoteError::Input(_) | VoteError::Empty(_)))) => {
            refusal(StatusCode::BAD_REQUEST, error)
        }
        Ok(Err(error)) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
        Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}
