use std::path::{Path, PathBuf};

use gateward_model::{Content, Effect, EffectKind, Finding, HookBypass, RuleId};
use gateward_observe::git::{self, work_tree_of};
use gateward_observe::{os, read_text};

use super::{Case, Report, Rule};

pub const RULE: Rule = Rule {
    id: RuleId::SkippedHooks,
    doc: DOC,
    check,
};

const DOC: &str = r#"Asks before a commit or a push goes round a git hook.

## What it does

It asks when the repository has a `pre-commit`, `commit-msg`, `pre-merge-commit` or `pre-push` hook, and the call would
keep it from running:

- by `--no-verify`, or `-n` on a commit;
- by pointing `core.hooksPath` at a folder that lacks the hook;
- by a switch of Husky, Lefthook, pre-commit, prek, Overcommit or simple-git-hooks, such as `HUSKY=0` or `SKIP=mypy`;
- by deleting, moving, emptying or uninstalling the hook, or taking its permission to run.

Where there is no such hook, nothing is skipped, and the call passes.

## Why

A hook is the team's own check. An agent that meets a failing one tends to skip it and report a clean commit.

## Example

```sh
git commit --no-verify -m "Add the cart"  # asks, if there is a pre-commit hook
git commit -m "Explain --no-verify"       # passes
```
"#;

const CHECKS: [&str; 4] = ["pre-commit", "commit-msg", "pre-merge-commit", "pre-push"];
const FIX: &str = "Let the hook run, and mend what it reports. If that isn't yours to mend, tell the user what it says.";

fn check(case: &Case, report: &mut Report) {
    for effect in case.effects {
        let skipped = match &effect.kind {
            EffectKind::SkipHooks {
                folder,
                hooks,
                bypass,
            } => skipped(case, folder, hooks, bypass),
            EffectKind::Delete { path }
            | EffectKind::Relocate {
                from: path,
                moved: true,
                ..
            } => disabled(case, path),
            EffectKind::ChangeAccess { path, .. } if forbids_running(case, effect) => {
                disabled(case, path)
            }
            EffectKind::Write {
                path,
                content: Content::Text(script),
                ..
            } if CHECKS.iter().any(|name| path.ends_with(name)) && does_nothing(script) => {
                disabled(case, path)
            }
            EffectKind::Run { program, arguments } => uninstalled(case, program, arguments),
            _ => None,
        };
        if let Some(hook) = skipped {
            let reason = format!(
                "It would keep the repository's hook {} from running.",
                case.project.display(&hook)
            );
            return report.ask(Finding::new(RULE.id, &effect.quote, reason, FIX));
        }
    }
}

fn skipped(case: &Case, folder: &Path, names: &[&str], bypass: &HookBypass) -> Option<PathBuf> {
    let hooks = Hooks::around(case, folder)?;
    names.iter().find_map(|name| {
        let hook = hook_in(&hooks.folder, name)?;
        let is_skipped = match bypass {
            HookBypass::NoVerify => true,
            HookBypass::Folder(Some(other)) => hook_in(&hooks.top.join(other), name).is_none(),
            HookBypass::Folder(None) => hook_in(&hooks.default_folder, name).is_none(),
            HookBypass::Manager(manager) => {
                let script = read_text(&hooks.folder.join(name)).unwrap_or_default();
                script.to_ascii_lowercase().contains(manager)
                    || hook.to_string_lossy().contains(manager)
            }
        };
        is_skipped.then_some(hook)
    })
}

/// The hook that is at `path`, or in the folder at `path`.
fn disabled(case: &Case, path: &Path) -> Option<PathBuf> {
    // Nearly every path ends here, before git is opened.
    let name = path.file_name()?.to_str()?;
    if !CHECKS.contains(&name) && !name.ends_with("hooks") && name != ".husky" {
        return None;
    }
    let above = path.ancestors().find(|above| above.ends_with(".git"));
    let hooks = Hooks::around(case, above.and_then(Path::parent).unwrap_or(path))?;
    CHECKS
        .iter()
        .filter_map(|name| hook_in(&hooks.folder, name))
        .find(|hook| hook.starts_with(path))
}

/// Whether a shell script ends before its first command.
fn does_nothing(script: &str) -> bool {
    let mut lines = script.lines().map(str::trim);
    lines
        .find(|line| !line.is_empty() && !line.starts_with('#') && !matches!(*line, "true" | ":"))
        .is_none_or(|line| line == "exit 0")
}

fn uninstalled(case: &Case, program: &str, arguments: &[String]) -> Option<PathBuf> {
    if arguments.first()?.trim_start_matches('-') != "uninstall" {
        return None;
    }
    let manager = match program {
        "pre-commit" | "prek" => "hook-impl",
        "husky" => "husky",
        "lefthook" => "lefthook",
        "overcommit" => "overcommit",
        _ => return None,
    };
    skipped(
        case,
        &case.event.cwd,
        &CHECKS,
        &HookBypass::Manager(manager),
    )
}

/// Whether the step is a `chmod` that leaves the owner no right to run the file.
fn forbids_running(case: &Case, change: &Effect) -> bool {
    let forbids = |mode: &String| match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o100 == 0,
        Err(_) => mode.contains('-') && mode.ends_with('x') && !mode.contains('/'),
    };
    case.effects.iter().any(|effect| match &effect.kind {
        EffectKind::Run { program, arguments } if effect.step == change.step => {
            program == "chmod" && arguments.iter().any(forbids)
        }
        _ => false,
    })
}

/// Where a repository has its hooks.
struct Hooks {
    top: PathBuf,
    folder: PathBuf,
    default_folder: PathBuf,
}

impl Hooks {
    fn around(case: &Case, folder: &Path) -> Option<Self> {
        let top = work_tree_of(folder)?;
        // A repository that can't be opened most likely has them in the usual place.
        let (common, setting) = match git::open(top) {
            Ok(repository) => (
                repository.common_dir().to_owned(),
                repository
                    .config_snapshot()
                    .string("core.hooksPath")
                    .map(|value| value.to_string()),
            ),
            Err(_) => (top.join(".git"), None),
        };
        let default_folder = os::canonicalize(&common).unwrap_or(common).join("hooks");
        let folder = match &setting {
            Some(path) if let Some(rest) = path.strip_prefix("~/") => {
                case.project.places.home.join(rest)
            }
            Some(path) => top.join(path),
            None => default_folder.clone(),
        };
        Some(Self {
            top: top.to_owned(),
            folder,
            default_folder,
        })
    }
}

/// The script that git would run as this hook.
fn hook_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let hook = folder.join(name);
    let metadata = hook.metadata().ok()?;
    // Git for Windows runs a hook whatever its mode.
    if !metadata.is_file() || os::mode(&metadata) & 0o111 == 0 && !cfg!(windows) {
        return None;
    }
    // Husky installs a stub for every hook, which runs the team's script if there is one.
    if folder.ends_with(".husky/_") {
        let script = folder.with_file_name(name);
        return script.is_file().then_some(script);
    }
    Some(hook)
}
