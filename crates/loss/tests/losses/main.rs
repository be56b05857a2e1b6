//! From a command to its verdict, with the reason and the advice, on a machine in memory.

mod advice;
mod files;
mod git;
mod owners;
mod scene;
mod unknowns;
mod ways;
