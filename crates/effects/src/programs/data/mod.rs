//! Databases and infrastructure. Most tools are one entry, whose rows `table` explains.

mod addresses;
mod clouds;
mod clusters;
mod conditions;
mod consoles;
mod containers;
mod databases;
mod forges;
mod machines;
mod migrations;
mod platforms;
mod services;
mod sql;
mod storage;
mod stores;
mod table;
mod test_runs;

pub use databases::run_sql;
pub use migrations::destroy_by_library;
pub use services::{mcp_tool, request};
pub use table::matched;
pub use test_runs::check as check_test_run;

use super::Program;

pub const TABLES: &[&[Program]] = &[
    forges::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    stores::PROGRAMS,
    migrations::PROGRAMS,
    clusters::PROGRAMS,
    clouds::PROGRAMS,
    storage::PROGRAMS,
    platforms::PROGRAMS,
    machines::PROGRAMS,
];
