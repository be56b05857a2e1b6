//! What each known cmdlet does. To add one, give it an entry in a table.

mod content;
mod items;
pub mod listing;
mod objects;
mod session;
mod system;
mod targets;
mod web;

use super::binding::Bound;
use super::{Outcome, Session};
use crate::scope::Status;
use crate::shell::Shell;

const TABLES: &[&[Cmdlet]] = &[
    objects::CMDLETS,
    session::CMDLETS,
    content::CMDLETS,
    listing::CMDLETS,
    items::CMDLETS,
    web::CMDLETS,
    system::CMDLETS,
];

type Run = fn(&mut Session, &mut Shell, &Bound) -> Outcome<Status>;

pub struct Cmdlet {
    /// Its name and then its aliases.
    names: &'static [&'static str],
    /// As `binding` describes.
    pub parameters: &'static str,
    /// Whether it can change something outside the script.
    pub changes: bool,
    pub(super) run: Run,
}

impl Cmdlet {
    const fn reading(names: &'static [&'static str], parameters: &'static str, run: Run) -> Self {
        Self {
            names,
            parameters,
            changes: false,
            run,
        }
    }

    const fn changing(names: &'static [&'static str], parameters: &'static str, run: Run) -> Self {
        Self {
            changes: true,
            ..Self::reading(names, parameters, run)
        }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }
}

pub fn find(name: &str) -> Option<&'static Cmdlet> {
    // `Module\Get-Thing` names the cmdlet with its module.
    let name = match name.split_once('\\') {
        Some((module, name)) if module.starts_with("Microsoft.PowerShell.") => name,
        _ => name,
    };
    let is_named = |cmdlet: &&Cmdlet| cmdlet.names.iter().any(|it| it.eq_ignore_ascii_case(name));
    TABLES.iter().copied().flatten().find(is_named)
}

/// Whether the word names a cmdlet or a method that removes or overwrites.
pub fn is_destructive(word: &str) -> bool {
    const STARTS: &[&str] = &[
        "remove-",
        "clear-",
        "move-",
        "set-content",
        "out-file",
        "delete",
        "writeall",
    ];
    let cmdlet = find(word).filter(|cmdlet| cmdlet.changes);
    let name = cmdlet.map_or(word, |it| it.name()).to_ascii_lowercase();
    let is_method = cmdlet.is_none() && !name.contains('-') && word.starts_with(char::is_uppercase);
    (cmdlet.is_some() || is_method) && STARTS.iter().any(|start| name.starts_with(start))
}
