mod change;
mod claims;
mod hosts;
mod required;
mod skipped_hooks;
mod station;
mod subagents;
mod talk;
