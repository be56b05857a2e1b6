//! Gateward's vote: the reviewers, the merge and the matrix.

mod ballot;
mod change;
mod code_review;
mod error;
mod excerpt;
pub mod git;
mod lens;
mod local;
pub mod matrix;
mod outline;
mod panel;
pub mod past;
mod project_files;
mod proposal;
mod remote;
pub mod render;
mod researcher;
mod scans;
pub mod security;
mod security_audit;
mod source_text;
mod threads;
mod words;
mod workflow;

pub use ballot::{Ballot, Decision, Objection, Outcome, Severity, Vote};
pub use change::{Change, Source, plain_text};
pub use error::VoteError;
pub use gateward_settings::vote::Reviewer;
pub use local::{ChangedFile, blocking_findings};
pub use panel::{Options, Panel};
pub use proposal::{Kind, Proposal, ProposalOptions, Proposals};
pub use remote::{Endpoint, dynamo, is_loopback, variable};
pub use scans::Scan;
pub use source_text::is_product_code;
