//! What a repository holds, read without running any program, and which files hold work that it doesn't.

mod disposable;
mod history;
mod open;
mod output;
mod pathspec;
mod repository;
mod rescue;
mod status;
mod survey;
mod trees;
mod upstream;

pub use disposable::Grounds;
pub use gix;
pub use gix::ObjectId;
pub use history::StashEntry;
pub use open::{head_of, open, work_tree_of};
pub use output::output;
pub use pathspec::{Excludes, Pathspec};
pub use repository::Repository;
pub use rescue::Rescue;
pub use status::{FileState, Work};
pub use survey::{Found, Observed, Survey};
pub use trees::TreeChange;
pub use upstream::{Behind, MovedBase};

/// A path from the top of a work tree, as git spells it. The top itself is empty.
pub type Name = Vec<u8>;

fn joined(folder: &[u8], name: &[u8]) -> Name {
    if folder.is_empty() {
        name.to_vec()
    } else {
        [folder, b"/", name].concat()
    }
}
