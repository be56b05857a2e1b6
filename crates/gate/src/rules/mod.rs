//! One file for each rule, beside `case`, which they all judge, and `forecast` and `written_code`, which several share.

mod case;
pub(crate) mod destructive_shell;
pub(crate) mod dynamic_code;
mod finish;
mod forecast;
pub(crate) mod lens;
pub(crate) mod new_surface;
pub(crate) mod pending_delegations;
pub(crate) mod placeholder;
pub(crate) mod remote_code;
pub(crate) mod repertoire;
mod running_processes;
pub(crate) mod secrets;
pub(crate) mod self_protection;
mod shared_checkout;
mod skipped_hooks;
pub(crate) mod spawn_plan;
pub(crate) mod stale_checkout;
pub(crate) mod swallowed_error;
pub(crate) mod synthesis;
pub(crate) mod team;
pub(crate) mod type_escape;
mod written_code;

pub use case::*;

/// The rules in the order in which they judge a call.
pub const CHAIN: &[Rule] = &[
    stale_checkout::RULE,
    new_surface::RULE,
    type_escape::RULE,
    dynamic_code::RULE,
    destructive_shell::RULE,
    secrets::RULE,
    remote_code::RULE,
    skipped_hooks::RULE,
    self_protection::RULE,
    synthesis::RULE,
    pending_delegations::RULE,
    spawn_plan::RULE,
    placeholder::RULE,
    swallowed_error::RULE,
    lens::RULE,
    repertoire::RULE,
    finish::RULE,
];
