//! The text of a change as it may be shown or sent: with its secrets masked.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;
use std::sync::OnceLock;

use gateward_model::SecretsFile;
use gateward_model::mask::{self, MASK, SecretKind};
use gateward_model::text::shortened;
use similar::{DiffOp, DiffTag};

use crate::ballot::{Objection, Vote};
use crate::change::{Change, FileChange, Status, numbered};
use crate::source_text::Family;

/// Unchanged lines around each hunk that is sent: enough to show most of a function.
const CONTEXT: usize = 20;
/// A longer line is cut in a frame or a quote.
const SHOWN_BYTES: usize = 300;

pub(crate) struct Masked<'a> {
    pub change: &'a Change,
    /// The lines, by file and number, on which a check saw a secret.
    flagged: HashSet<(usize, u32)>,
    /// Each file's lines before and after, masked when first needed.
    lines: Vec<OnceLock<[Vec<String>; 2]>>,
}

impl<'a> Masked<'a> {
    pub fn new(change: &'a Change, votes: &[Vote]) -> Self {
        let about_a_secret = |found: &&Objection| {
            let rule = found.finding.rule.to_lowercase();
            ["secret", "password", "credential", "gitleaks"]
                .iter()
                .any(|word| rule.contains(word))
        };
        let findings = votes
            .iter()
            .flat_map(|vote| &vote.findings)
            .filter(about_a_secret);
        let flagged = findings
            .filter_map(|found| place_in(change, found))
            .collect();
        Self {
            change,
            flagged,
            lines: change.files.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn lines(&self, index: usize) -> &[Vec<String>; 2] {
        self.lines[index].get_or_init(|| {
            let file = &self.change.files[index];
            let flagged = numbered(&file.after)
                .filter(|(number, _)| self.flagged.contains(&(index, *number)));
            let flagged: HashSet<_> = flagged.map(|(_, line)| line).collect();
            let secrets_file = SecretsFile::named(Path::new(&file.path));
            let hide = |line: &str| match secrets_file {
                Some(SecretsFile::Key | SecretsFile::MaybeKey) => MASK.to_owned(),
                Some(SecretsFile::Dotenv | SecretsFile::Credentials) if !line.trim().is_empty() => {
                    name_alone(line)
                }
                _ if flagged.contains(line) => name_alone(line),
                _ => line.to_owned(),
            };
            [&file.before, &file.after]
                .map(|text| masked_source(file, text).lines().map(hide).collect())
        })
    }

    /// Masks all the text of a finding, and gives it its frame.
    pub fn finish(&self, found: &mut Objection) {
        if let Some((index, number)) = place_in(self.change, found) {
            let lines = &self.lines(index)[usize::from(!found.removed)];
            let at = (number as usize).saturating_sub(1);
            if let Some(line) = lines.get(at) {
                // A quote may be a secret without the name that gives it away.
                if line.contains(MASK) {
                    found.finding.quote = line.trim().to_owned();
                }
                let first = at.saturating_sub(1);
                found.frame = Some((
                    first as u32 + 1,
                    lines[first..]
                        .iter()
                        .take(at - first + 2)
                        .map(|line| shortened(line, SHOWN_BYTES))
                        .collect(),
                ));
            }
        }
        let finding = &mut found.finding;
        finding.quote = shortened(
            &masked_code(&finding.quote, found.frame.as_ref()),
            SHOWN_BYTES,
        );
        finding.reason = mask::mask(&finding.reason).into_owned();
        finding.fix = mask::mask(&finding.fix).into_owned();
    }

    /// Each hunk of a file, as lines with their sign and their number in the new file.
    fn hunks(&self, index: usize) -> impl Iterator<Item = (Vec<DiffOp>, Vec<(char, usize, &str)>)> {
        let [before, after] = self.lines(index);
        let file = &self.change.files[index];
        similar::group_diff_ops(file.edits.clone(), if file.partial { 3 } else { CONTEXT })
            .into_iter()
            .map(move |edits| {
                let mut lines = Vec::new();
                for edit in &edits {
                    let (tag, old, new) = edit.as_tag_tuple();
                    let (same, start) = (tag == DiffTag::Equal, new.start + 1);
                    if !same {
                        lines.extend(
                            old.filter_map(|at| Some(('-', start, before.get(at)?.as_str()))),
                        );
                    }
                    lines.extend(new.filter_map(|at| {
                        Some((
                            if same { ' ' } else { '+' },
                            at + 1,
                            after.get(at)?.as_str(),
                        ))
                    }));
                }
                (edits, lines)
            })
    }

    pub fn unified_diff(&self) -> String {
        let mut diff = String::new();
        for (index, file) in self
            .change
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.before != file.after)
        {
            let side = |absent, prefix, path: &str| match file.status == absent {
                true => "/dev/null".to_owned(),
                false => format!("{prefix}/{}", path.replace(char::is_control, "?")),
            };
            writeln!(
                diff,
                "--- {}\n+++ {}",
                side(Status::Created, "a", &file.old_path),
                side(Status::Deleted, "b", &file.path)
            )
            .ok();
            for (edits, lines) in self.hunks(index) {
                let Some(first) = edits.first() else { continue };
                let range = |start: usize, other: char| {
                    let count = lines.iter().filter(|(sign, ..)| *sign != other).count();
                    format!("{},{count}", start + usize::from(count > 0))
                };
                writeln!(
                    diff,
                    "@@ -{} +{} @@",
                    range(first.old_range().start, '+'),
                    range(first.new_range().start, '-')
                )
                .ok();
                diff.extend(
                    lines
                        .iter()
                        .map(|(sign, _, line)| format!("{sign}{line}\n")),
                );
            }
        }
        diff
    }

    /// The diff for a model: every line numbered, in pieces of about `size` bytes that each name their files.
    pub fn numbered_pieces(&self, size: usize) -> Vec<String> {
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        for (index, file) in self.change.files.iter().enumerate() {
            for (_, lines) in self.hunks(index) {
                for (position, (sign, number, line)) in lines.into_iter().enumerate() {
                    let line = &line[..line.floor_char_boundary(size)];
                    if !piece.is_empty() && piece.len() + line.len() > size {
                        pieces.push(std::mem::take(&mut piece));
                    }
                    if position == 0 || piece.is_empty() {
                        writeln!(piece, "\nFile: {}", file.path).ok();
                    }
                    writeln!(piece, "{number} {sign}{line}").ok();
                }
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
        pieces
    }
}

/// The line up to where its value starts.
fn name_alone(line: &str) -> String {
    let name = line
        .split_inclusive(['=', ':', '"', '\''])
        .next()
        .filter(|name| line[name.len()..].contains(char::is_alphanumeric));
    format!("{}{MASK}", name.unwrap_or_default())
}

fn place_in(change: &Change, found: &Objection) -> Option<(usize, u32)> {
    let at = found.finding.location.as_ref()?;
    Some((change.position(at.path.to_str()?)?, at.line))
}

/// A quote that its masked frame holds has nothing left to mask.
fn masked_code(quote: &str, frame: Option<&(u32, Vec<String>)>) -> String {
    let is_shown = frame.is_some_and(|(_, lines)| lines.iter().any(|line| line.contains(quote)));
    if is_shown {
        quote.to_owned()
    } else {
        mask::mask(quote).into_owned()
    }
}

/// Unlike a log's masking, this leaves `token = read()` alone, so that what is sent is still the code.
fn masked_source(file: &FileChange, text: &str) -> String {
    let mut secrets = mask::find_possible(text);
    if let Some(family) = Family::of(&file.path)
        && !secrets.is_empty()
    {
        let bare = family.bare_code(text);
        let is_code = |start: usize| {
            bare.as_bytes()
                .get(start)
                .is_some_and(|byte| *byte != b' ' && !byte.is_ascii_digit())
        };
        secrets.retain(|secret| {
            matches!(secret.kind, SecretKind::Token(_) | SecretKind::PrivateKey)
                || !is_code(secret.span.start)
        });
    }
    mask::without(text, &secrets)
}
