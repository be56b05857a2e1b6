//! What calls are taken to do, on a world in memory. The snapshots list the effects that a verdict can turn on.

/// A snapshot without the expression, which would repeat every command.
macro_rules! snapshot {
    ($text:expr) => {{
        let text = $text;
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(text) });
    }};
}

mod branches;
mod files;
mod following;
mod language;
mod tools;
mod unknowns;
mod windows;
mod zsh;

use std::fmt::Write;
use std::path::Path;

use gateward_model::{Action, Call, Content, Effect, EffectKind, MemoryWorld, Outcome};

fn effects(world: &MemoryWorld, action: Action) -> Vec<Effect> {
    let call = Call {
        id: None,
        tool: "Tool".into(),
        action,
    };
    gateward_effects::effects(&call, Path::new(MemoryWorld::PROJECT), world)
}

fn shell(world: &MemoryWorld, command: &str) -> Vec<Effect> {
    effects(
        world,
        Action::Shell {
            command: command.into(),
        },
    )
}

/// Each line of `commands`, in which `⏎` is a line break, with its effects below it.
fn table(world: &MemoryWorld, commands: &str) -> String {
    let commands = commands
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    commands
        .map(|command| {
            format!(
                "$ {command}\n{}",
                listed(&shell(world, &command.replace('⏎', "\n")))
            )
        })
        .collect()
}

fn listed(effects: &[Effect]) -> String {
    let mut lines = String::new();
    for effect in effects {
        if let Some(what) = described(&effect.kind) {
            let outcomes: Vec<_> = effect
                .branch
                .0
                .iter()
                .map(|it| outcome(it, effects))
                .collect();
            let separator = if outcomes.is_empty() { "" } else { "  if " };
            writeln!(lines, "    {what}{separator}{}", outcomes.join(", ")).unwrap();
        }
    }
    lines
        .replace(&format!("{}/", MemoryWorld::PROJECT), "")
        .replace(MemoryWorld::HOME, "~")
}

/// A step goes by its program and its first argument, or by `?` if it stands for something unforeseeable.
fn outcome(outcome: &Outcome, effects: &[Effect]) -> String {
    let name = effects.iter().find_map(|effect| match &effect.kind {
        EffectKind::Run { program, arguments } if effect.step == outcome.step => Some(
            arguments
                .first()
                .map_or(program.clone(), |first| format!("{program} {first}")),
        ),
        _ => None,
    });
    let verb = if outcome.succeeded {
        "succeeds"
    } else {
        "fails"
    };
    format!("{} {verb}", name.as_deref().unwrap_or("?"))
}

fn described(kind: &EffectKind) -> Option<String> {
    Some(match kind {
        EffectKind::Delete { path } => format!("delete {}", path.display()),
        EffectKind::Write {
            path,
            manner,
            content,
        } => {
            let content = match content {
                Content::Text(text) => format!("{text:?}"),
                Content::CopyOf(source) => format!("a copy of {}", source.display()),
                Content::Unknown => "something unknown".into(),
            };
            format!(
                "{} {} with {content}",
                format!("{manner:?}").to_lowercase(),
                path.display()
            )
        }
        EffectKind::Relocate { from, to, moved } => {
            let verb = if *moved { "moved" } else { "copied" };
            format!("{} ends up {verb} to {}", from.display(), to.display())
        }
        EffectKind::ChangeAccess { path, .. } => format!("change access to {}", path.display()),
        EffectKind::Git { effect, .. } => {
            let name: String = format!("{effect:?}")
                .chars()
                .take_while(char::is_ascii_alphabetic)
                .collect();
            format!("git {name}")
        }
        EffectKind::DestroyData { what, .. } => format!("data: {what}"),
        EffectKind::Wreck { what } => format!("wreck: {what}"),
        EffectKind::DestroyUnknown {
            what,
            unknown,
            within,
        } => {
            let place = within
                .as_deref()
                .map_or("anywhere".into(), |it| format!("within {}", it.display()));
            format!("unknown: {what}, {place}, depending on {unknown}")
        }
        EffectKind::RunDownload { address } => format!("run {address}"),
        EffectKind::Unexamined { why } => format!("unexamined: {why}"),
        EffectKind::ShowSecret { name, .. } => format!("show the secret {name}"),
        _ => return None,
    })
}
