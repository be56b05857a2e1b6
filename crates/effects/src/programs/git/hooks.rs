//! The ways of going round git's hooks.

use gateward_model::{EffectKind, HookBypass};

use super::Git;
use crate::arguments::{Arguments, Syntax};

const HOOKS_PATH: &str = "core.hooksPath";
const CONFIG: Syntax = Syntax::getopt("unset|unset-all f|file= global system local");
/// The hooks that can refuse a commit or a push.
const CHECKS: &[&str] = &["pre-commit", "commit-msg", "pre-push"];

/// A variable, the values that switch hooks off, and their manager. With no values, any but `0` does.
const SWITCHES: [(&str, &[&str], &str); 8] = [
    ("HUSKY", &["0"], "husky"),
    ("HUSKY_SKIP_HOOKS", &[], "husky"),
    ("LEFTHOOK", &["0", "false"], "lefthook"),
    ("LEFTHOOK_EXCLUDE", &[], "lefthook"),
    ("OVERCOMMIT_DISABLE", &[], "overcommit"),
    ("SKIP", &[], "overcommit"),
    ("SKIP", &[], "hook-impl"),
    ("SKIP_SIMPLE_GIT_HOOKS", &[], "simple_git_hooks"),
];

pub(super) fn report_bypass(git: &mut Git, command: &str, arguments: &Arguments) {
    let hooks: &[&str] = match command {
        _ if arguments.has("dry-run") => return,
        "commit" => &["pre-commit", "commit-msg"],
        "push" => &["pre-push"],
        "merge" | "pull" => &["pre-merge-commit", "commit-msg"],
        "config" => return report_setting(git, arguments),
        _ => return,
    };
    let mut bypasses = Vec::new();
    if arguments.position("no-verify") > arguments.position("verify") {
        bypasses.push(HookBypass::NoVerify);
    }
    if let Some(folder) = hooks_path(git) {
        bypasses.push(HookBypass::Folder(Some(git.shell.display(&folder))));
    }
    for (name, values, manager) in SWITCHES {
        let is_off = |value: String| match values {
            [] => !value.is_empty() && value != "0",
            _ => values.contains(&value.as_str()),
        };
        if set_by_call(git, name).is_some_and(is_off) {
            bypasses.push(HookBypass::Manager(manager));
        }
    }
    for bypass in bypasses {
        emit(git, hooks, bypass);
    }
}

/// `git config core.hooksPath FOLDER`, and its `--unset`.
fn report_setting(git: &mut Git, arguments: &Arguments) {
    let given = CONFIG.parse("config", arguments.words);
    let is_key = |word: &str| word.eq_ignore_ascii_case(HOOKS_PATH);
    let folder = match given.operands[..] {
        _ if given.has("f") => return,
        ["unset", key] if is_key(key) => None,
        [key] if is_key(key) && given.has("unset") => None,
        ["set", key, folder] | [key, folder] if is_key(key) => Some(git.shell.display(folder)),
        _ => return,
    };
    emit(git, CHECKS, HookBypass::Folder(folder));
}

/// The hooks' folder as `-c` or the `GIT_CONFIG_KEY_n` variables give it.
fn hooks_path(git: &mut Git) -> Option<String> {
    if let Some(folder) = git.setting(HOOKS_PATH) {
        return Some(folder.into());
    }
    let mut keys =
        (0..).map_while(|n| Some((n, set_by_call(git, &format!("GIT_CONFIG_KEY_{n}"))?)));
    let (n, _) = keys.find(|(_, key)| key.eq_ignore_ascii_case(HOOKS_PATH))?;
    set_by_call(git, &format!("GIT_CONFIG_VALUE_{n}"))
}

/// What the user's own environment holds is the user's choice.
fn set_by_call(git: &mut Git, name: &str) -> Option<String> {
    git.shell.scope.variables.get(name)?;
    git.shell.variable(name)
}

fn emit(git: &mut Git, hooks: &'static [&'static str], bypass: HookBypass) {
    // Another machine's hooks can't be seen from here.
    if git.shell.remote.is_some() {
        return;
    }
    let folder = git.shell.path(".");
    git.shell.emit(EffectKind::SkipHooks {
        folder,
        hooks,
        bypass,
    });
}
