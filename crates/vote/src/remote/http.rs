//! The one place where Gateward opens a connection.

use std::net::IpAddr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::variable;

const MAX_REPLY_BYTES: u64 = 4 << 20;
/// The pauses between the three attempts.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(2)];
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub timeout: Duration,
    /// Whether "too many requests" and "request timeout" are tried again. No other 4xx status is.
    pub waits_out_rate_limits: bool,
}

/// Why a request came to nothing.
#[derive(Debug)]
pub(crate) struct PostError {
    pub cause: String,
    pub status: Option<StatusCode>,
}

struct Failure {
    cause: String,
    status: Option<StatusCode>,
    /// The least pause before another attempt, if one could succeed.
    retry: Option<Duration>,
}

impl Endpoint {
    /// The error is a clause such as "example.com answered 503 Service Unavailable".
    pub fn post(&self, body: &Value) -> Result<Value, String> {
        self.exchange(body).map_err(|error| error.cause)
    }

    /// The same, for a caller that acts on the status of a refusal.
    pub(crate) fn exchange(&self, body: &Value) -> Result<Value, PostError> {
        let uri = self
            .url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let unsent = |cause: String| PostError {
            cause,
            status: None,
        };
        let host = uri.as_ref().and_then(Uri::host);
        let host = host.ok_or_else(|| unsent("its address is no http or https URL".into()))?;
        let is_secure = uri.as_ref().and_then(Uri::scheme_str) == Some("https");
        let agent = self.agent(host, is_secure).map_err(unsent)?;
        let (body, mut pauses) = (body.to_string(), PAUSES.into_iter());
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
                None => {
                    return Err(PostError {
                        cause: format!("{host} {}", failure.cause),
                        status: failure.status,
                    });
                }
            }
        }
    }

    fn agent(&self, host: &str, is_secure: bool) -> Result<Agent, String> {
        #[allow(
            deprecated,
            reason = "the provider that rustls prefers needs a large C library"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .unversioned_rustls_crypto_provider(provider)
                    .root_certs(if is_secure {
                        roots()?
                    } else {
                        RootCerts::WebPki
                    })
                    .build(),
            )
            .timeout_global(Some(self.timeout))
            .http_status_as_error(false)
            // A redirect would take the diff and the key to an address that the user never named.
            .max_redirects(0);
        // An address that can't be read may hold a password, so it is not shown.
        let proxy = proxy_for(host, is_secure, variable).map(|url| Proxy::new(&url));
        let proxy = proxy
            .transpose()
            .map_err(|_| "the proxy in the environment is no URL")?;
        Ok(config.proxy(proxy).build().new_agent())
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
                status: None,
                retry: Some(Duration::ZERO),
            },
            ureq::Error::BodyExceedsLimit(_) => Failure {
                cause: "sent a reply of over 4 MiB".into(),
                status: None,
                retry: None,
            },
            error => Failure {
                cause: format!("could not be reached ({error})"),
                status: None,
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
            status: None,
            retry: None,
        })
    }

    fn refusal(&self, response: &Response<Body>, reply: &Value) -> Failure {
        let status = response.status();
        let passing = status.is_server_error()
            || (self.waits_out_rate_limits
                && [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(&status));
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
            status: Some(status),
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

/// The system's certificate authorities, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`. With none, the built-in ones.
fn roots() -> Result<RootCerts, String> {
    let found = rustls_native_certs::load_native_certs();
    match found.errors.first() {
        _ if !found.certs.is_empty() => {
            let certificates: Vec<_> = found
                .certs
                .iter()
                .map(|it| Certificate::from_der(it).to_owned())
                .collect();
            Ok(RootCerts::new_with_certs(&certificates))
        }
        Some(error) if variable("SSL_CERT_FILE").is_some() => {
            Err(format!("SSL_CERT_FILE can't be read ({error})"))
        }
        _ => Ok(RootCerts::WebPki),
    }
}

/// The proxy that curl would use. The HTTP library would send plain HTTP to `HTTPS_PROXY`, key and all.
fn proxy_for(
    host: &str,
    is_secure: bool,
    variable: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_uppercase()));
    let host = host.trim_matches(['[', ']']).to_lowercase();
    let covers = |entry: &str| {
        let has_port = entry.matches(':').count() == 1;
        let domain = if has_port {
            entry.split(':').next().unwrap_or(entry)
        } else {
            entry
        };
        let domain = domain
            .trim_start_matches(['*', '.'])
            .trim_matches(['[', ']']);
        entry == "*"
            || host == domain
            || (!domain.is_empty() && host.ends_with(&format!(".{domain}")))
    };
    let exceptions = either_case("no_proxy").unwrap_or_default().to_lowercase();
    if is_loopback(&host) || exceptions.split([',', ' ']).any(covers) {
        return None;
    }
    either_case(if is_secure {
        "https_proxy"
    } else {
        "http_proxy"
    })
    .or_else(|| either_case("all_proxy"))
}

#[cfg(test)]
mod tests {
    use super::proxy_for;

    #[test]
    fn a_proxy_serves_its_own_scheme_and_spares_the_excepted_domains() {
        let variable = |name: &str| match name {
            "HTTPS_PROXY" => Some("http://proxy.test".to_owned()),
            "NO_PROXY" => Some("inner.test, .lab.test,one.test:443".to_owned()),
            _ => None,
        };
        assert_eq!(proxy_for("model.test", false, variable), None);
        for host in ["model.test", "winner.test"] {
            assert!(proxy_for(host, true, variable).is_some(), "{host}");
        }
        for host in [
            "inner.test",
            "A.inner.test",
            "lab.test",
            "one.test",
            "localhost",
        ] {
            assert_eq!(proxy_for(host, true, variable), None, "{host}");
        }
    }
}
