use std::path::Path;

use fast_glob::glob_match;
use gateward_model::{Content, EffectKind, Finding, RuleId};

use super::{Case, Report, Rule};

const DOC: &str = r#"Asks before a write creates an MCP server or handler, a skill, a subagent or a slash command.

## What it does

It asks when a new file's path matches one of these kinds, in the project or in a host's folder in your home:

| Kind | For example |
|---|---|
| skill | `.claude/skills/deploy/SKILL.md` |
| subagent | `.claude/agents/tester.md`, `.github/agents/tester.agent.md` |
| slash command | `.cursor/commands/ship.md`, `.gemini/commands/ship.toml` |
| MCP server | `src/mcps/billing.server.ts`, `mcp_server.py`, `.mcp.json` |
| MCP handler | `src/mcp/handlers/refund.ts` |

Editing or renaming one that exists passes, and so do tests and fixtures.

In the `[code]` table, `extra_surfaces` adds globs and `surfaces` replaces the built-in ones. Under the strict
temperament the built-in ones always apply.

## Why

Each new entry point adds to every later conversation's context and must be kept working. Agents tend to add one where
extending another would do.

## Example

```toml
[code]
extra_surfaces = ["src/routes/**/*.ts", "!.claude/commands/drafts/**"]
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::NewSurface,
    doc: DOC,
    check,
};

/// A word that the path must hold, which spares most writes the glob; the glob; and what the file would be.
const BUILT_IN: &[(&str, &str, &str)] = &[
    ("skill.md", "**/skill.md", "skill"),
    (
        "agent",
        "**/.{claude,cursor,codex,gemini,grok,copilot,github,opencode}/agent{,s}/**/*.{md,toml}",
        "subagent",
    ),
    ("agent", ".config/opencode/agent{,s}/**/*.md", "subagent"),
    (
        "command",
        "**/.{claude,cursor,gemini,grok,opencode}/command{,s}/**/*.{md,toml}",
        "slash command",
    ),
    (
        "command",
        ".config/opencode/command{,s}/**/*.md",
        "slash command",
    ),
    (
        "prompts",
        "**/.{codex,github}/prompts/**/*.md",
        "slash command",
    ),
    (
        "mcp",
        "**/mcp{,s}/**/handlers/*.{ts,js,mjs,py,go,rs}",
        "MCP handler",
    ),
    (
        "mcp",
        "**/mcp{,s}/**/{*.,*-,*_,}server.{ts,js,mjs,py,go,rs}",
        "MCP server",
    ),
    (
        "mcp",
        "**/*mcp{-,_,.,}server.{ts,js,mjs,py,go,rs}",
        "MCP server",
    ),
    (
        "mcp",
        "**/{.mcp,.cursor/mcp,.vscode/mcp}.json",
        "list of MCP servers",
    ),
];
const NEVER: &[&str] = &[
    "**/{test,tests,__tests__,fixtures,testdata,node_modules,dist,build}/**",
    "**/{test_*,*.test.*,*.spec.*,*_test.go,__init__.py,readme.md}",
];

fn check(case: &Case, report: &mut Report) {
    for effect in case.effects {
        let EffectKind::Write { path, content, .. } = &effect.kind else {
            continue;
        };
        let copied_skill = match content {
            Content::CopyOf(folder) if folder.join("SKILL.md").exists() => {
                Some(path.join("SKILL.md"))
            }
            _ => None,
        };
        let file = copied_skill.as_ref().unwrap_or(path);
        let Some(kind) = surface(case, file) else {
            continue;
        };
        if file.symlink_metadata().is_err() && !is_renamed(case, file) {
            let reason = format!(
                "It would create a new {kind}: {}.",
                case.project.display(file)
            );
            let fix = "Extend one that exists if that can do the job.";
            report.ask(Finding::new(RuleId::NewSurface, &effect.quote, reason, fix));
        }
    }
}

fn is_renamed(case: &Case, file: &Path) -> bool {
    case.effects.iter().any(|effect| match &effect.kind {
        EffectKind::Relocate {
            from,
            to,
            moved: true,
        } => file.strip_prefix(to).is_ok_and(|below| {
            surface(
                case,
                &from
                    .components()
                    .chain(below.components())
                    .collect::<std::path::PathBuf>(),
            )
            .is_some()
        }),
        _ => false,
    })
}

/// What kind of entry point `file` is, if any.
fn surface(case: &Case, file: &Path) -> Option<&'static str> {
    let in_host_folder = || {
        let below = file
            .strip_prefix(&case.project.places.home)
            .ok()?
            .to_str()?;
        (below.starts_with('.') && !below.starts_with(".cache/") && !below.starts_with(".local/"))
            .then_some(below)
    };
    let name = file
        .strip_prefix(&case.project.root)
        .ok()
        .and_then(Path::to_str)
        .or_else(in_host_folder)?;
    let settings = &case.settings.code;
    let globs = || {
        settings
            .surfaces
            .iter()
            .flatten()
            .chain(&settings.extra_surfaces)
    };
    let is_taken_out = globs()
        .filter_map(|glob| glob.strip_prefix('!'))
        .any(|glob| glob_match(glob, name));
    let is_strict = case
        .settings
        .delegation
        .temperament(case.event.host)
        .is_strict();
    let applies = is_strict || (settings.surfaces.is_none() && !is_taken_out);
    let is_listed =
        || !is_taken_out && globs().any(|glob| !glob.starts_with('!') && glob_match(glob, name));
    applies
        .then(|| built_in(&name.to_ascii_lowercase()))
        .flatten()
        .or_else(|| is_listed().then_some("entry point"))
}

fn built_in(name: &str) -> Option<&'static str> {
    let (_, _, kind) = BUILT_IN
        .iter()
        .find(|(word, glob, _)| name.contains(word) && glob_match(glob, name))?;
    // In a host's own folder, `test` or `build` is the name of a skill or a command.
    let is_incidental = if name.starts_with('.') {
        name.ends_with("/readme.md")
    } else {
        NEVER.iter().any(|glob| glob_match(glob, name))
    };
    (!is_incidental).then_some(kind)
}
