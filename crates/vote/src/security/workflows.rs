//! GitHub Actions workflows that hand an outsider the runner.

use std::path::Path;

use gateward_code::Spot;

use super::flaw::Flaw;
use super::words::{contains_any, last, listed};
use super::{Found, Weight};

/// The last names of the event's fields that whoever opens an issue or a pull request can choose.
const CHOSEN_FIELDS: &str = "title body message page_name head_branch display_title email";
const CHOSEN_ENDINGS: &str =
    ".head.ref .head.label .author.name .committer.name .head.repo.default_branch";

pub fn find(path: &Path, text: &str) -> Vec<Found> {
    let is_yaml = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("yml") || it.eq_ignore_ascii_case("yaml"));
    let is_workflow = path.parent().is_some_and(|it| it.ends_with("workflows"))
        || path.file_stem().is_some_and(|it| it == "action");
    if !is_yaml || !is_workflow {
        return Vec::new();
    }
    let is_privileged = text.lines().any(|line| {
        line.split('#')
            .next()
            .is_some_and(|code| code.contains("pull_request_target"))
    });
    // The column of the `run` or `script` key whose value is being read.
    let (mut found, mut start, mut script_column) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let entry = line.trim_start_matches([' ', '-']);
        let column = line.len() - entry.len();
        if !line.trim().is_empty() && script_column.is_none_or(|script| column <= script) {
            script_column =
                (entry.starts_with("run:") || entry.starts_with("script:")).then_some(column);
        }
        let span = start + column..start + line.len();
        if script_column.is_some() && expressions(line).any(is_chosen_by_outsider) {
            found.push(Spot {
                kind: (Flaw::WorkflowInjection, Weight::Reject),
                span,
            });
        } else if is_privileged
            && entry.starts_with("ref:")
            && contains_any(entry, "pull_request.head. head_ref refs/pull/")
        {
            found.push(Spot {
                kind: (Flaw::UntrustedCheckout, Weight::NeedsRevision),
                span,
            });
        }
        start += line.len();
    }
    found
}

fn expressions(line: &str) -> impl Iterator<Item = &str> {
    line.split("${{")
        .skip(1)
        .filter_map(|rest| rest.split("}}").next())
}

fn is_chosen_by_outsider(expression: &str) -> bool {
    let is_only_tested = contains_any(expression, "== != contains( startsWith( endsWith(")
        && !contains_any(expression, "&& ||");
    let is_chosen = |name: &str| {
        let is_chosen_field = listed(CHOSEN_FIELDS, last(name))
            || CHOSEN_ENDINGS.split(' ').any(|it| name.ends_with(it));
        name == "github.head_ref"
            || (name.starts_with("github.event.") && !name.contains(".inputs.") && is_chosen_field)
    };
    !is_only_tested
        && expression
            .split([' ', '(', ')', ',', '|', '&'])
            .any(is_chosen)
}
