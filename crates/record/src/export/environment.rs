//! The standard `OTEL_*` variables.

use std::collections::BTreeMap;
use std::time::Duration;

use gateward_vote::{Endpoint, variable};
use percent_encoding::percent_decode_str;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Collector {
    pub endpoint: Endpoint,
    /// What every record says of its sender.
    pub resource: BTreeMap<String, String>,
}

impl Collector {
    pub fn from_environment() -> Result<Self, String> {
        let base = || {
            variable("OTEL_EXPORTER_OTLP_ENDPOINT")
                .map(|base| format!("{}/v1/logs", base.trim_end_matches('/')))
        };
        let url = variable("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT").or_else(base);
        let url =
            url.ok_or("set OTEL_EXPORTER_OTLP_ENDPOINT to the collector's address, such as http://localhost:4318")?;
        if let Some((name, _)) =
            setting("PROTOCOL").filter(|(_, protocol)| !protocol.starts_with("http/"))
        {
            return Err(format!(
                "only OTLP over HTTP is supported: set {name} to http/json, and use that port (usually 4318)"
            ));
        }
        if let Some((name, _)) = setting("CERTIFICATE").or_else(|| setting("CLIENT_CERTIFICATE")) {
            return Err(format!(
                "{name} is not supported: send to a collector on this machine, which can forward with it"
            ));
        }
        let timeout = match setting("TIMEOUT") {
            Some((name, text)) => Duration::from_millis(
                text.parse()
                    .map_err(|_| format!("{name} is no number of milliseconds"))?,
            ),
            None => DEFAULT_TIMEOUT,
        };
        let headers =
            setting("HEADERS").map_or(Ok(Vec::new()), |(name, list)| pairs(&name, &list))?;
        let headers = headers
            .into_iter()
            .map(|(name, value)| (name.to_ascii_lowercase(), value))
            .collect();

        let mut resource = BTreeMap::from([
            ("service.name".into(), "gateward".into()),
            ("service.version".into(), env!("CARGO_PKG_VERSION").into()),
        ]);
        const ATTRIBUTES: &str = "OTEL_RESOURCE_ATTRIBUTES";
        resource.extend(pairs(
            ATTRIBUTES,
            &variable(ATTRIBUTES).unwrap_or_default(),
        )?);
        resource.extend(variable("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name)));
        Ok(Self {
            endpoint: Endpoint {
                url,
                headers,
                timeout,
                waits_out_rate_limits: true,
            },
            resource,
        })
    }
}

/// The name and value of the variable for logs, or else of the one for all signals.
fn setting(suffix: &str) -> Option<(String, String)> {
    let names = ["LOGS_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{suffix}"));
    names
        .into_iter()
        .find_map(|name| variable(&name).map(|value| (name, value)))
}

/// An error doesn't repeat the list, which may hold a key.
fn pairs(name: &str, list: &str) -> Result<Vec<(String, String)>, String> {
    let decoded = |text: &str| {
        percent_decode_str(text.trim())
            .decode_utf8_lossy()
            .into_owned()
    };
    let pair = |item: &str| {
        item.split_once('=')
            .map(|(key, value)| (decoded(key), decoded(value)))
    };
    let items = list.split(',').filter(|item| !item.trim().is_empty());
    items
        .map(pair)
        .collect::<Option<_>>()
        .ok_or_else(|| format!("{name} is no list of the form key=value,key=value"))
}
