use gateward_model::text::some_of;
use gateward_model::{Finding, RuleId};

use super::{Case, Report, Rule};
use gateward_delegation::activity::{self, Activity};
use gateward_delegation::board::{Board, Source};
use gateward_delegation::runs::Runs;

const DOC: &str = r#"Stops the lead's own work while recorded delegations wait to be handed off.

## What it does

`orchestrate-task` and `gateward plan --hand-off` record todos as pending. While one of them is ready and no subagent
has it, the lead may only read, search, plan, spawn and start a single test run. Each entry expires on its own, after
`pending_hours`. Subagents are never stopped, and the frontier temperament skips this rule.

## Why

A lead that records work for others and then does it itself fills its own context and leaves the plan untrue.

## Example

After `orchestrate-task` has recorded `[todo 1.1] Add gift cards`, an edit of `src/cart.ts` by the lead is denied.
Spawn a subagent with `[todo 1.1]` in its description, or take the work back:

```sh
gateward plan reopen 1.1
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::PendingDelegations,
    doc: DOC,
    check,
};

fn check(case: &Case, report: &mut Report) {
    let (event, settings) = (case.event, &case.settings.delegation);
    if event.subagent.is_some() {
        return;
    }
    let board = Board::read(case.project);
    let Some(listing) = board
        .find(Some(&event.conversation), Source::Gateward)
        .filter(|listing| listing.delegates)
    else {
        return;
    };
    if activity::of(&case.delegation) != Activity::Working {
        return;
    }
    let runs = Runs::read(case.project, &event.conversation, settings);
    let (mut ids, running) = (listing.due(case.project), runs.todos_of(&listing.id));
    ids.retain(|id| !running.contains(id));
    if ids.is_empty() || runs.may_hide_a_subagent(event) {
        return;
    }
    let plan = listing.plan(case.project).read();
    if plan.is_stale(settings) {
        return;
    }
    let labels: Vec<String> = plan
        .todos
        .iter()
        .filter(|todo| ids.contains(&todo.id))
        .map(|todo| todo.label())
        .collect();
    let reason = format!(
        "Recorded work has not been handed off:\n{}",
        some_of(&labels, 8, "\n")
    );
    let fix = format!(
        "Spawn a subagent for each, with its tag in the description or the prompt. To do it yourself instead, run \
         `gateward plan reopen {}`.",
        ids.join(" ")
    );
    report.deny(Finding::new(RULE.id, &case.call.summary(), reason, fix));
}
