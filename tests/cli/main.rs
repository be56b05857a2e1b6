//! The binary as users run it, always under a scratch home.

mod code_rules;
mod delegation;
mod finish;
mod history;
mod inference;
mod journal;
mod loss;
mod programs;
mod robustness;
mod scene;
mod secrets;
mod setup;
mod verdicts;
mod voting;
mod windows;
