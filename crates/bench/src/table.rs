//! The Markdown table.

use std::fmt;
use std::time::Duration;

pub const HEADER: &str = "\
| Work | Time | Peak memory | Beside | Ratio | Target | Peers' ratios |
|---|---:|---:|---|---:|---:|---|";

#[derive(Clone, Default)]
pub struct Row {
    pub work: String,
    pub time: Duration,
    pub peak_kib: Option<u64>,
    /// What the time is a multiple of.
    pub beside: Option<(String, Duration)>,
    /// The highest ratio that is good enough.
    pub target: Option<f64>,
    pub peers: Vec<(String, Duration)>,
}

impl Row {
    pub fn titled(self, work: &str, target: impl Into<Option<f64>>) -> Self {
        Self {
            work: work.into(),
            target: target.into(),
            ..self
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let ratio = |time: Duration| {
            self.beside
                .as_ref()
                .map(|(_, base)| three_digits(time.div_duration_f64(*base)))
        };
        let peers = self
            .peers
            .iter()
            .filter_map(|(name, time)| Some(format!("{name} {}", ratio(*time)?)));
        let cells = [
            Some(self.work.clone()),
            Some(milliseconds(self.time)),
            self.peak_kib
                .map(|kib| format!("{:.1} MB", kib as f64 * 1024.0 / 1e6)),
            self.beside
                .as_ref()
                .map(|(name, time)| format!("{name}, {}", milliseconds(*time))),
            ratio(self.time),
            self.target.map(|target| target.to_string()),
            Some(peers.collect::<Vec<_>>().join(", ")),
        ];
        write!(
            formatter,
            "| {} |",
            cells.map(Option::unwrap_or_default).join(" | ")
        )
    }
}

pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{} ms", three_digits(time.as_secs_f64() * 1000.0))
}

fn three_digits(number: f64) -> String {
    format!(
        "{number:.*}",
        (2.0 - number.log10().floor()).clamp(0.0, 3.0) as usize
    )
}
