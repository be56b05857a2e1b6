//! What a repository holds, read without running any program, and which files hold work that it doesn't.

mod disposable;
mod filters;
mod history;
mod ignore;
mod open;
mod output;
mod pathspec;
mod refs;
mod reftable;
mod repository;
mod rescue;
mod status;
mod survey;
mod trees;
mod upstream;
mod view;

pub use disposable::ScratchPlaces;
use gateward_model::repository::joined;
pub use gateward_model::repository::{FileState, Name, StashEntry, TreeChange, Work};
pub use gix;
pub use gix::ObjectId;
pub use ignore::patterns_ignore;
pub use open::{head_of, open, work_tree_of};
pub use output::output;
pub use pathspec::Pathspec;
pub use repository::Repository;
pub use rescue::Rescue;
pub use survey::{Found, Observed, Survey, names_digest};
pub use upstream::{Behind, MovedBase};
