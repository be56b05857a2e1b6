//! What commands are taken to do. They are only shown to the hook, never run.

mod databases;
mod files;
mod following;
mod indirect;
mod infrastructure;
mod language;
mod platforms;
mod secrets;
mod tools;
