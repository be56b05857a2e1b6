//! The one place where Gateward opens a connection.

use std::net::IpAddr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

const MAX_REPLY_BYTES: u64 = 4 << 20;
/// The pauses between the three attempts.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(2)];
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub timeout: Duration,
    /// Whether "too many requests" is tried again. No other 4xx status is.
    pub waits_out_rate_limits: bool,
}

struct Failure {
    cause: String,
    /// The least pause before another attempt, if one could succeed.
    retry: Option<Duration>,
}

impl Endpoint {
    /// The error is a clause such as "example.com answered 503 Service Unavailable".
    pub fn post(&self, body: &Value) -> Result<Value, String> {
        let uri = self
            .url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let host = uri
            .as_ref()
            .and_then(Uri::host)
            .ok_or("its address is no http or https URL")?;
        let (agent, body, mut pauses) = (self.agent(host), body.to_string(), PAUSES.into_iter());
        loop {
            let failure = match self.attempt(&agent, &body) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            match failure
                .retry
                .filter(|asked| *asked <= LONGEST_PAUSE)
                .zip(pauses.next())
            {
                Some((asked, pause)) => thread::sleep(pause.max(asked)),
                // The host alone is named, as the rest of an address may hold a key.
                None => return Err(format!("{host} {}", failure.cause)),
            }
        }
    }

    fn agent(&self, host: &str) -> Agent {
        #[allow(
            deprecated,
            reason = "the provider that rustls prefers needs a large C library"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .unversioned_rustls_crypto_provider(provider)
                    .build(),
            )
            .timeout_global(Some(self.timeout))
            .http_status_as_error(false)
            // A redirect would take the diff and the key to an address that the user never named.
            .max_redirects(0);
        if is_loopback(host) {
            config.proxy(None)
        } else {
            config
        }
        .build()
        .new_agent()
    }

    fn attempt(&self, agent: &Agent, body: &str) -> Result<Value, Failure> {
        let mut request = agent
            .post(&self.url)
            .header("accept", "application/json")
            .content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let unreachable = |error| match error {
            ureq::Error::Timeout(_) => Failure {
                cause: format!("gave no answer in {:?}", self.timeout),
                retry: Some(Duration::ZERO),
            },
            ureq::Error::BodyExceedsLimit(_) => Failure {
                cause: "sent a reply of over 4 MiB".into(),
                retry: None,
            },
            error => Failure {
                cause: format!("could not be reached ({error})"),
                retry: Some(Duration::ZERO),
            },
        };
        let mut response = request.send(body).map_err(unreachable)?;
        let reply = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_vec()
            .map_err(unreachable)?;
        let reply = if reply.is_empty() {
            Ok(Value::Null)
        } else {
            serde_json::from_slice(&reply)
        };
        if !response.status().is_success() {
            return Err(self.refusal(&response, &reply.unwrap_or_default()));
        }
        reply.map_err(|error| Failure {
            cause: format!("sent a reply that is no JSON ({error})"),
            retry: None,
        })
    }

    fn refusal(&self, response: &Response<Body>, reply: &Value) -> Failure {
        let status = response.status();
        let passing = status.is_server_error()
            || (self.waits_out_rate_limits && status == StatusCode::TOO_MANY_REQUESTS);
        let asked = response
            .headers()
            .get("retry-after")
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        let mut message = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str())
            .unwrap_or_default()
            .to_owned();
        // Some servers repeat the key that they refuse.
        for (_, value) in self
            .headers
            .iter()
            .filter(|(name, _)| name == "x-api-key" || name.eq_ignore_ascii_case("authorization"))
        {
            message = message.replace(value.trim_start_matches("Bearer "), "[key]");
        }
        let detail = if message.is_empty() {
            message
        } else {
            format!(" ({message:.300})")
        };
        Failure {
            cause: format!("answered {status}{detail}"),
            retry: passing.then(|| Duration::from_secs(asked.unwrap_or(0))),
        }
    }
}

/// Whether a host's name or address, as a URL spells it, means this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}
