//! Works out every change to a host's files first, so that one bad file leaves all of them as they were.

use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::{Host, mask};
use gateward_settings::Settings;
use serde::Serialize;
use similar::TextDiff;

use super::receipt::{Receipt, Receipts};
use super::{disk, health, launcher, setup_of, supported_hosts, wanted_pieces};
use crate::config::site::own_copy;
use crate::config::{Format, Piece, Scope, Setup, Site};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("can't change {file}: {why}")]
    File { file: String, why: String },
    #[error("{0} reads no hooks from a project; leave out --project")]
    NoProjectHooks(Host),
    #[error(
        "there is nothing to install for it; have the agent run `gateward hook generic` before each tool call"
    )]
    Generic,
    #[error("the home folder is no project; go to one, or leave out --project")]
    HomeAsProject,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Changed,
    Removed,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub change: Change,
    /// What of Gateward's the file gains or loses.
    pub parts: Vec<&'static str>,
    #[serde(skip)]
    before: Option<String>,
    #[serde(skip)]
    after: Option<String>,
    #[serde(skip)]
    receipt: Option<Receipt>,
    /// Set where the file becomes a copy of this program.
    #[serde(skip)]
    program: Option<PathBuf>,
}

/// The changes for one host. It is empty when there is nothing to do.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Plan(pub Vec<FileChange>);

impl Plan {
    pub fn install(site: &Site, host: Host, settings: &Settings) -> Result<Self, SetupError> {
        let mut pieces = wanted_pieces(supported(site, host)?, site, host, settings);
        if site.is_project() {
            pieces.splice(..0, launcher::pieces(site));
        }
        let mut plan = Self::of(site, pieces, |piece, text, receipt| {
            let Some(after) = piece
                .put_in(site, text)?
                .filter(|after| Some(after.as_str()) != text)
            else {
                return Ok((text.map(Into::into), None));
            };
            let new_folders =
                receipt.map_or_else(|| disk::missing_folders(&piece.path), |old| old.new_folders);
            let receipt = Receipt::new(
                original(site, piece, text, receipt)?.as_deref(),
                &after,
                new_folders,
            );
            Ok((Some(after), Some(receipt)))
        })?;
        if let Some(original) = &site.original
            && !disk::are_equal(original, site.binary.as_ref())
        {
            // First, so that no hook names a binary that isn't there.
            plan.0.insert(
                0,
                FileChange::of_binary(site.binary.as_ref(), Some(original)),
            );
        }
        Ok(plan)
    }

    pub fn uninstall(site: &Site, host: Host) -> Result<Self, SetupError> {
        let mut pieces = (supported(site, host)?.pieces)(site);
        let is_hooked = |other: &Host| health::installed_binary(site, *other).is_some();
        if site.is_project()
            && supported_hosts(site)
                .into_iter()
                .filter(is_hooked)
                .eq([host])
        {
            pieces.extend(launcher::pieces(site));
        }
        // A file that never held Gateward needn't even be valid.
        let is_foreign = |text: &String| !text.contains("gateward") && !text.contains(&site.binary);
        pieces.retain(|piece| {
            !disk::read(&piece.path).is_ok_and(|text| text.as_ref().is_none_or(is_foreign))
        });
        let mut plan = Self::of(site, pieces, |piece, text, receipt| {
            Ok((original(site, piece, text, receipt)?, None))
        })?;
        let (user, copy) = (site.in_scope(Scope::User), own_copy(site.home()));
        let runs_copy = |other: &Host| {
            health::installed_binary(&user, *other).is_some_and(|binary| copy == Path::new(&binary))
        };
        let mut users = supported_hosts(&user).into_iter().filter(runs_copy);
        if !site.is_project()
            && users.next() == Some(host)
            && users.next().is_none()
            && copy.exists()
        {
            plan.0.push(FileChange::of_binary(&copy, None));
        }
        Ok(plan)
    }

    /// `next` gives a file's new text and receipt from its present ones.
    fn of(
        site: &Site,
        pieces: Vec<Piece>,
        next: impl Fn(
            &Piece,
            Option<&str>,
            Option<&Receipt>,
        ) -> Result<(Option<String>, Option<Receipt>), String>,
    ) -> Result<Self, SetupError> {
        let receipts = site.project.user_state().document::<Receipts>().read();
        let mut changes = Vec::new();
        for piece in pieces {
            // A link comes with the clone, and could point at any file of the user's.
            if site.is_project() && !disk::is_within(&piece.path, &site.project.root) {
                return Err(refused(
                    site,
                    &piece.path,
                    "a link leads it out of the project",
                ));
            }
            let before =
                disk::read(&piece.path).map_err(|error| refused(site, &piece.path, error))?;
            let (after, receipt) = next(&piece, before.as_deref(), receipts.get(&piece.path))
                .map_err(|why| refused(site, &piece.path, why))?;
            let change = match (&before, &after) {
                _ if before == after => continue,
                (None, _) => Change::Created,
                (_, None) => Change::Removed,
                _ => Change::Changed,
            };
            let is_server_concerned =
                piece.holds_server() && (receipt.is_some() || !piece.holds_hook());
            let parts = [
                (piece.holds_hook(), "hook"),
                (is_server_concerned, "MCP server"),
            ];
            let parts = parts
                .into_iter()
                .filter_map(|(is_held, part)| is_held.then_some(part))
                .collect();
            changes.push(FileChange {
                path: piece.path,
                change,
                parts,
                before,
                after,
                receipt,
                program: None,
            });
        }
        Ok(Self(changes))
    }

    pub fn apply(&self, site: &Site) -> Result<(), SetupError> {
        for (index, file) in self.0.iter().enumerate() {
            let outcome = match &file.program {
                Some(program) => disk::copy_program(program, &file.path),
                None => replace(&file.path, file.after.as_deref()),
            };
            if let Err(error) = outcome {
                // Another host's hook may run the copy of the binary.
                for done in self.0[..index].iter().filter(|done| done.program.is_none()) {
                    replace(&done.path, done.before.as_deref()).ok();
                }
                return Err(refused(site, &file.path, error));
            }
        }
        // Without receipts, uninstalling still removes the entries, and at worst leaves other white space.
        let receipts = site.project.user_state().document::<Receipts>();
        if !self.0.is_empty() {
            receipts.update(|receipts| self.settle(receipts)).ok();
        }
        Ok(())
    }

    fn settle(&self, receipts: &mut Receipts) {
        for file in &self.0 {
            if let (Change::Removed, Some(receipt)) = (file.change, receipts.get(&file.path)) {
                let new_folders = receipt.new_folders;
                remove_new_folders(&file.path, new_folders, receipts);
            }
            receipts.set(&file.path, file.receipt.clone());
        }
    }
}

impl FileChange {
    /// Copies `program` to `path`, or without one removes the copy.
    fn of_binary(path: &Path, program: Option<&Path>) -> Self {
        Self {
            path: path.into(),
            change: match program {
                None => Change::Removed,
                Some(_) if path.exists() => Change::Changed,
                Some(_) => Change::Created,
            },
            parts: vec!["copy of the binary"],
            before: None,
            after: None,
            receipt: None,
            program: program.map(Into::into),
        }
    }

    /// The changed lines, with secrets masked.
    pub fn diff(&self) -> String {
        let [before, after] =
            [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        mask::mask(
            &TextDiff::from_lines(before, after)
                .unified_diff()
                .context_radius(1)
                .to_string(),
        )
        .into_owned()
    }
}

/// Removes the folders above a file that were made for it. One that still holds another of Gateward's files gets a
/// receipt of its own, and goes with the last of them.
fn remove_new_folders(file: &Path, count: usize, receipts: &mut Receipts) {
    for (depth, folder) in file.ancestors().skip(1).enumerate() {
        if depth < count || receipts.get(folder).is_some() {
            let stays = fs::remove_dir(folder).is_err() && folder.exists();
            receipts.set(folder, stays.then(|| Receipt::new(None, "", 0)));
        }
    }
}

fn supported(site: &Site, host: Host) -> Result<&'static Setup, SetupError> {
    if site.is_project() && site.is_in_home() {
        return Err(SetupError::HomeAsProject);
    }
    setup_of(site, host).ok_or(if host == Host::Generic {
        SetupError::Generic
    } else {
        SetupError::NoProjectHooks(host)
    })
}

/// The file without Gateward: the old bytes if it hasn't changed since, and otherwise with the user's changes kept.
fn original(
    site: &Site,
    piece: &Piece,
    text: Option<&str>,
    receipt: Option<&Receipt>,
) -> Result<Option<String>, String> {
    if let Some(original) = receipt
        .zip(text)
        .and_then(|(receipt, text)| receipt.original(text))
    {
        return Ok(original);
    }
    let rest = piece.take_out(site, text)?;
    let must_stay =
        piece.path.is_symlink() || text.is_some() && receipt.is_some_and(Receipt::had_file);
    Ok(rest.or_else(|| must_stay.then(|| Format::of(&piece.path).empty().into())))
}

fn replace(file: &Path, text: Option<&str>) -> std::io::Result<()> {
    text.map_or_else(|| fs::remove_file(file), |text| disk::write(file, text))
}

fn refused(site: &Site, file: &Path, why: impl ToString) -> SetupError {
    SetupError::File {
        file: site.project.display(file),
        why: why.to_string(),
    }
}
