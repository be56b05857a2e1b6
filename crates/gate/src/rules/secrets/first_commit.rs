//! `git init && git add . && git commit`, where there is no repository yet to ask.

use std::path::Path;

use gateward_model::{Content, Effect, EffectKind, Finding, secrets_in};
use gateward_observe::read_text;

use super::{RULE, known};
use crate::rules::{Case, Report};

pub fn check(case: &Case, report: &mut Report) {
    for (index, effect) in case.effects.iter().enumerate() {
        let EffectKind::StageInNewRepository { top, paths, force } = &effect.kind else {
            continue;
        };
        let (earlier, later) = case.effects.split_at(index);
        let Some(commit) = later.iter().find(|effect| is_commit(effect)) else {
            continue;
        };
        let mut files = known::files_below(vec![top.clone()]);
        files.retain(|file| paths.iter().any(|path| file.starts_with(path)));
        if !force {
            let rules = text_after(earlier, &top.join(".gitignore"));
            known::drop_ignored(&mut files, top, &rules);
        }
        for file in files {
            if !secrets_in(&file, &text_after(earlier, &file)).is_empty() {
                let shown = case.project.display(&file);
                let reason = format!("It would commit the secrets in {shown}.");
                let fix = format!("Add {shown} to .gitignore first.");
                report.ask(Finding::new(RULE.id, &commit.quote, reason, fix).at(file, 1));
            }
        }
    }
}

fn is_commit(effect: &Effect) -> bool {
    matches!(&effect.kind, EffectKind::Run { program, arguments } if program == "git" && arguments.iter().any(|word| word == "commit"))
}

fn text_after(effects: &[Effect], file: &Path) -> String {
    let written = effects.iter().rev().find_map(|effect| match &effect.kind {
        EffectKind::Write {
            path,
            content: Content::Text(text),
            ..
        } if path == file => Some(text.clone()),
        EffectKind::Delete { path } if file.starts_with(path) => Some(String::new()),
        _ => None,
    });
    written.or_else(|| read_text(file)).unwrap_or_default()
}
