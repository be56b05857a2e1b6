//! Gateward's shared words: call, effect, finding and verdict.

mod any_case;
mod branch;
mod call;
mod effect;
mod event;
mod finding;
mod git;
mod host;
pub mod mask;
mod observation;
mod owner;
mod process;
mod push;
pub mod repository;
mod rule;
mod secrets_file;
pub mod team;
pub mod text;
mod verdict;
mod world;

pub use branch::{Branch, Outcome, StepId};
pub use call::{Action, Call, Replacement, ScriptLanguage, Search, Spawn, Todo, TodoStatus};
pub use effect::{Content, Effect, EffectKind, HookBypass, Manner, Patch, PatchOf};
pub use event::{AgentRun, Ending, Event, EventKind, SessionStart};
pub use finding::{Finding, Location};
pub use git::*;
pub use host::{Behavior, Host, HostFiles, PosixShell};
pub use observation::{Observation, Unknown, is_debugging, write_debug_line};
pub use owner::Owner;
pub use process::Process;
pub use push::{Push, PushUpdate, short_branch_name};
pub use rule::RuleId;
pub use secrets_file::{
    HeldSecret, SecretsFile, is_secrets_file, may_hold_a_key, secret_in_variable, secrets_in,
};
pub use verdict::{Decision, Redaction, Ruling, Verdict};
pub use world::{FileKind, FileMetadata, MemoryWorld, Platform, World};
