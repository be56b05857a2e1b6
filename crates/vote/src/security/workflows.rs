//! GitHub Actions workflows that hand an outsider the runner.

use std::path::Path;

use gateward_code::Spot;

use super::flaw::Flaw;
use super::{Found, Weight};
use crate::source_text::extension;
use crate::words::{contains_any, last, listed};
use crate::workflow::Workflow;

/// The last names of the event's fields that whoever opens an issue or a pull request can choose.
const CHOSEN_FIELDS: &str = "title body message page_name head_branch display_title email";
const CHOSEN_ENDINGS: &str =
    ".head.ref .head.label .author.name .committer.name .head.repo.default_branch";

pub fn is_workflow(path: &Path) -> bool {
    let is_yaml = listed("yml yaml", &extension(&path.to_string_lossy()));
    is_yaml
        && (path.parent().is_some_and(|it| it.ends_with("workflows"))
            || path.file_stem().is_some_and(|it| it == "action"))
}

pub fn find(path: &Path, text: &str) -> Vec<Found> {
    if !is_workflow(path) || !text.contains("${{") {
        return Vec::new();
    }
    let Some(workflow) = Workflow::parse(text) else {
        return Vec::new();
    };
    // The model has no positions, so each line is looked up in the text, after the one before it.
    let mut next = 0;
    let mut spot = |kind, line: &str, expression: &str| {
        let find = |part: &str| Some(next + text[next..].find(part)?).or(text.find(part));
        let start = find(line.trim()).or_else(|| find(expression)).unwrap_or(0);
        next = text.ceil_char_boundary(start + 1);
        Spot {
            kind,
            span: start..next,
        }
    };
    let mut found = Vec::new();
    for step in workflow.steps() {
        for line in step.script().lines() {
            if let Some(expression) = expressions(line).find(|it| is_chosen_by_outsider(it)) {
                found.push(spot(
                    (Flaw::WorkflowInjection, Weight::Reject),
                    line,
                    expression,
                ));
            }
        }
        let reference = step.input("ref");
        if workflow.starts_on("pull_request_target")
            && contains_any(reference, "pull_request.head. head_ref refs/pull/")
        {
            found.push(spot(
                (Flaw::UntrustedCheckout, Weight::NeedsRevision),
                &format!("ref: {reference}"),
                reference,
            ));
        }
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
