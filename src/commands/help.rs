//! `gateward --help`: the everyday commands first, and the rest by topic.

use std::fmt::Write;

use clap::Command;

/// A command that no group names comes last.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "Everyday",
        &["install", "doctor", "undo", "diff", "rewind", "log"],
    ),
    ("Verdicts", &["check", "why", "approve", "explain"]),
    ("Settings", &["init", "rules", "trust", "schema"]),
    ("Review", &["vote", "inference:run", "serve"]),
    ("History", &["replay", "report", "export"]),
    (
        "Delegation",
        &["station", "plan", "lens", "repertoire", "mcp"],
    ),
    ("More", &[]),
];

pub fn grouped(cli: Command) -> Command {
    let is_grouped = |name: &str| GROUPS.iter().any(|(_, names)| names.contains(&name));
    let heading = *cli.get_styles().get_header();
    let mut listing = String::new();
    for (topic, names) in GROUPS {
        let mut commands: Vec<&Command> = names
            .iter()
            .filter_map(|name| cli.find_subcommand(name))
            .collect();
        if names.is_empty() {
            commands.extend(
                cli.get_subcommands()
                    .filter(|command| !is_grouped(command.get_name())),
            );
        }
        _ = writeln!(listing, "{heading}{topic}:{heading:#}");
        for command in commands {
            let about = command
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            _ = writeln!(listing, "  {:<15}{about}", command.get_name());
        }
        listing.push('\n');
    }
    cli.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
