//! From `-Path`, `-LiteralPath` and the pipeline to the items that a cmdlet works on.

use std::path::{Path, PathBuf};

use crate::paths::to_text;
use crate::powershell::binding::Bound;
use crate::powershell::exact::searched_file;
use crate::powershell::value::Value;
use crate::powershell::{Outcome, Session, Thrown};
use crate::programs::windows::paths::parent;
use crate::programs::windows::wildcards::Wildcards;
use crate::shell::Shell;

pub enum Target {
    File(FileTarget),
    /// A pattern for the names of environment variables.
    Environment(String),
    Registry(String),
    /// An alias, a function, a certificate or the like.
    Other,
}

pub struct FileTarget {
    /// A final link is meant itself.
    pub path: PathBuf,
    /// The command surely gets this one.
    pub is_sure: bool,
    /// A wildcard or a listing picked it.
    pub is_matched: bool,
}

/// `-Filter`, `-Include` and `-Exclude`, which all test an item's own name.
#[derive(Default)]
pub struct NameFilters {
    pub filter: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// `-Include` and `-Exclude` may have no effect.
    pub may_be_ignored: bool,
}

impl NameFilters {
    pub fn of(shell: &mut Shell, bound: &Bound) -> Self {
        let mut patterns = |name: &str| -> Vec<String> {
            let values = bound.list(name);
            values.iter().map(|it| shell.reveal(&it.text())).collect()
        };
        Self {
            filter: patterns("filter").pop(),
            include: patterns("include"),
            exclude: patterns("exclude"),
            may_be_ignored: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.filter.is_none() && self.include.is_empty() && self.exclude.is_empty()
    }

    /// `None` where it depends on a pattern or a name that isn't known.
    pub fn take(&self, shell: &Shell, path: &Path) -> Option<bool> {
        let name = to_text(path.file_name().unwrap_or_default());
        let any_fits = |patterns: &[String], wildcards: Wildcards| {
            let mut fits = Some(false);
            for pattern in patterns {
                if shell.has_holes(pattern) || shell.has_holes(&name) {
                    fits = None;
                } else if wildcards.matches(pattern, &name) {
                    return Some(true);
                }
            }
            fits
        };
        let mut verdicts = vec![any_fits(&self.exclude, Wildcards::PowerShell).map(|fits| !fits)];

        if !self.include.is_empty() {
            verdicts.push(any_fits(&self.include, Wildcards::PowerShell));
        }
        if self.may_be_ignored && verdicts.contains(&Some(false)) {
            verdicts = vec![None];
        }
        if self.filter.is_some() {
            verdicts.push(any_fits(self.filter.as_slice(), Wildcards::Dos));
        }
        if verdicts.contains(&Some(false)) {
            return Some(false);
        }
        verdicts.iter().all(Option::is_some).then_some(true)
    }
}

impl Session {
    /// A path without wildcards is listed even if nothing is there. An empty one is an error.
    pub(in crate::powershell) fn targets(
        &mut self,
        shell: &mut Shell,
        bound: &Bound,
    ) -> Outcome<Vec<Target>> {
        let (given, is_literal) = match (bound.get("literalpath"), bound.get("path"), &bound.input)
        {
            (Some(paths), ..) => (paths.clone(), true),
            (_, Some(paths), _) => (paths.clone(), false),
            (.., Some(items)) => (Value::from(items.clone()).flattened().into(), false),
            _ => return Err(Thrown),
        };
        if given.clone().into_items().contains(&Value::Null) {
            return Err(Thrown);
        }
        let mut targets = Vec::new();
        for value in self.split(shell, given.flattened()) {
            let is_sure = !value.is_maybe();
            let named = ["pspath", "path", "fullname"].map(|name| value.certain().field(name));
            let value = named
                .into_iter()
                .flatten()
                .next()
                .unwrap_or(value.certain());
            if let Value::File(path) = value {
                targets.push(Target::File(FileTarget {
                    path: path.clone(),
                    is_sure,
                    is_matched: true,
                }));
                continue;
            }
            // A match stands for its file, and can't be told from its line, which may be a path too.
            if bound.input.is_some()
                && let Some(path) = searched_file(shell, &value.text())
            {
                targets.push(Target::File(FileTarget {
                    path,
                    is_sure: false,
                    is_matched: true,
                }));
            }
            let text = self.word(shell, value);
            if text.is_empty() {
                return Err(Thrown);
            } else if let Some(other) = in_other_provider(&text) {
                targets.push(other);
                continue;
            }
            let is_matched = !is_literal && Wildcards::PowerShell.are_in(&text);
            let mut paths = match is_matched {
                true => shell.matching(&text, Wildcards::PowerShell),
                false => vec![shell.windows_entry(&text)],
            };
            // PowerShell takes a folder's subfolders before its files, and the first item can decide a move.
            paths.sort_by_cached_key(|path| {
                (
                    path.parent().map(Path::to_owned),
                    !shell.files.is_folder(path),
                )
            });
            // A wildcard that matches nothing is no error, but one in a folder that is missing is.
            if paths.is_empty() && !Wildcards::PowerShell.are_in(parent(&text)) {
                let path = shell.windows_entry(&text);
                paths.extend(shell.cannot_hold(&path).then_some(path));
            }
            for path in paths {
                let is_shown = match is_matched && !bound.has("force") {
                    true => shell.is_hidden(&path).map(|is_hidden| !is_hidden),
                    false => Some(true),
                };
                if is_shown != Some(false) {
                    targets.push(Target::File(FileTarget {
                        path,
                        is_sure: is_sure && is_shown.is_some(),
                        is_matched,
                    }));
                }
            }
        }
        Ok(targets)
    }

    /// The files among the targets that pass the filters.
    pub(in crate::powershell) fn file_targets(
        &mut self,
        shell: &mut Shell,
        bound: &Bound,
    ) -> Outcome<Vec<FileTarget>> {
        let filters = NameFilters::of(shell, bound);
        let mut files = Vec::new();
        for target in self.targets(shell, bound)? {
            if let Target::File(mut file) = target {
                let is_taken = filters.take(shell, &file.path);
                // PowerShell may refuse a parameter that isn't declared here, and then does nothing.
                file.is_sure &= is_taken.is_some() && bound.unknown.is_empty();
                if is_taken != Some(false) {
                    files.push(file);
                }
            }
        }
        Ok(files)
    }
}

pub fn in_other_provider(path: &str) -> Option<Target> {
    let (drive, rest) = path.split_once(':')?;
    match &*drive.to_ascii_lowercase() {
        "env" => Some(Target::Environment(
            rest.trim_start_matches(['/', '\\']).into(),
        )),
        "hklm" | "hkcu" | "hkcr" | "hku" => Some(Target::Registry(format!("{drive}{rest}"))),
        "registry" => Some(Target::Registry(rest.trim_start_matches(':').into())),
        "alias" | "function" | "variable" | "cert" | "wsman" | "iis" => Some(Target::Other),
        _ => None,
    }
}
