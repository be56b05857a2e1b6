//! What a test runner prints, and what an agent says of it.

use gateward_ledger::Statement;
use gateward_ledger::output::{self, Outcome};

pub fn read(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    Statement::of(&text);
    if let Some(reading) = output::read(&text) {
        assert!(
            !reading.line.contains(['\n', '\x1b']),
            "the quote is no plain line"
        );
    }
    let failed = output::read(&format!("{text}\n1 failed in 0.02s\n"));
    assert_eq!(
        failed.map(|reading| reading.outcome),
        Some(Outcome::Failed),
        "what came before a failure hid it"
    );
}
