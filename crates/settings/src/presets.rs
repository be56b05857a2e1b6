//! The `[presets]` table: the usual team rules, one line each.

use gateward_model::deserialize_in_any_case;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::{Display, EnumString, VariantNames};

use super::{Access, CommandPattern, Level, PathPattern, TeamRule, WordPattern};

/// The usual team rules. Each one denies.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Presets {
    /// Branches that no push may change.
    pub protected_branches: Vec<WordPattern>,
    /// The one tool that may change the project's dependencies.
    pub package_manager: Option<PackageManager>,
    /// A command that must have succeeded between the last edit and a commit.
    pub tests_before_commit: Option<CommandPattern>,
    /// Files that only their generator may write.
    pub generated_files: Vec<PathPattern>,
    /// Migrations, which may not change once they are committed.
    pub applied_migrations: Vec<PathPattern>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, JsonSchema, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PackageManager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Pip,
    Uv,
    Poetry,
    Pdm,
    Pipenv,
}

deserialize_in_any_case!(PackageManager);

const JAVASCRIPT_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];
const PYTHON_MANAGERS: &[&str] = &["pip", "uv", "poetry", "pdm", "pipenv"];
/// The subcommands that write a lock file or install from one.
const CHANGES_DEPENDENCIES: &str =
    "{install,i,ci,add,remove,rm,uninstall,un,update,up,upgrade,dedupe,sync,lock}";

impl Presets {
    pub(super) fn into_rules(self) -> Vec<TeamRule> {
        let mut rules = Vec::new();
        if !self.protected_branches.is_empty() {
            rules.push(TeamRule {
                branches: self.protected_branches,
                on: vec![Access::Push],
                ..denying(
                    "protected-branches",
                    "Push to another branch and open a pull request.".into(),
                )
            });
        }
        rules.extend(self.package_manager.map(only_package_manager));
        if let Some(CommandPattern(tests)) = self.tests_before_commit {
            let mut requires = vec![CommandPattern(format!("{tests} *"))];
            // `npm test` and `npm run test` are one script.
            if let Some((manager, script)) = tests.split_once(' ')
                && JAVASCRIPT_MANAGERS.contains(&manager)
            {
                let other = match script.strip_prefix("run ") {
                    Some(script) => format!("{manager} {script} *"),
                    None => format!("{manager} run {script} *"),
                };
                // `bun test` is a runner of its own.
                if manager != "bun" {
                    requires.push(CommandPattern(other));
                }
            }
            rules.push(TeamRule {
                on: vec![Access::Commit],
                requires,
                except_paths: vec![PathPattern("*.md".into())],
                ..denying(
                    "tests-before-commit",
                    format!("Run `{tests}`, and commit once it passes."),
                )
            });
        }
        if !self.generated_files.is_empty() {
            rules.push(TeamRule {
                paths: self.generated_files,
                on: vec![Access::Create, Access::Edit],
                hand_edits_only: true,
                ..denying(
                    "generated-files",
                    "This file is generated. Change its source and run the generator.".into(),
                )
            });
        }
        if !self.applied_migrations.is_empty() {
            rules.push(TeamRule {
                paths: self.applied_migrations,
                on: vec![Access::Edit, Access::Delete],
                committed_only: true,
                ..denying(
                    "applied-migrations",
                    "A committed migration may have run already. Add a new one instead.".into(),
                )
            });
        }
        rules
    }
}

fn denying(name: &str, message: String) -> TeamRule {
    TeamRule {
        name: name.into(),
        verdict: Level::Deny,
        message,
        ..TeamRule::default()
    }
}

fn only_package_manager(manager: PackageManager) -> TeamRule {
    let chosen = manager.to_string();
    let family = if JAVASCRIPT_MANAGERS.contains(&chosen.as_str()) {
        JAVASCRIPT_MANAGERS
    } else {
        PYTHON_MANAGERS
    };
    let mut commands = Vec::new();
    for &other in family.iter().filter(|&&other| other != chosen) {
        let spellings = match other {
            "pip" => &["pip", "pip3", "python* -m pip"][..],
            _ => &[other],
        };
        for program in spellings {
            commands.push(format!("{program} {CHANGES_DEPENDENCIES} *"));
            commands.push(format!("{program} -* * {CHANGES_DEPENDENCIES} *"));
        }
        if other == "yarn" {
            commands.extend(["yarn".into(), "yarn --{frozen-lockfile,immutable}".into()]);
        }
    }
    let words = |words: &[&str]| words.iter().map(|&word| WordPattern(word.into())).collect();
    TeamRule {
        commands: commands.into_iter().map(CommandPattern).collect(),
        // What goes outside the project, such as the chosen manager itself, changes no lock file.
        unless_arguments: words(&["-g", "--global", "--user", "--help", "run", &chosen]),
        ..denying(
            "package-manager",
            format!("This project uses {chosen}. Do the same with {chosen}."),
        )
    }
}
