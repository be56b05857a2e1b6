use gateward_model::{Finding, RuleId};

use super::{Case, Report, Rule};
use gateward_delegation::activity::{self, Activity};
use gateward_delegation::checkpoint::{self, AFTER_REJECTION, Consultant, Round};
use gateward_delegation::runs::Runs;
use gateward_delegation::spawns;

const DOC: &str = r#"Stops the lead after a run of changes, until it has consulted three specialists.

## What it does

It is off until `synthesis = true` is set under `[delegation]`, and the frontier temperament skips it. After every
`synthesis_every` calls that change something (12 by default), the lead may only read, search, plan and consult
researcher, architect and code-review. A consult is a spawn tagged `[consult researcher]`, or one of a subagent of that
name. It counts when the host reports that the subagent succeeded, unless its verdict is a no, such as `REJECT`. Then
the lead consults it again with a plan to mend what it found.

## Why

A long run of edits drifts from the request and from the design, and a fresh context sees it.

## Example

```toml
[delegation]
temperament = "guided"
synthesis = true
```

The thirteenth edit is denied. It passes after three spawns, described as `[consult researcher]`,
`[consult architect]` and `[consult code-review]`.
"#;

pub const RULE: Rule = Rule {
    id: RuleId::Synthesis,
    doc: DOC,
    check,
};

fn check(case: &Case, report: &mut Report) {
    if case.event.subagent.is_some() {
        return;
    }
    let is_consult = |spawn| Consultant::asked_in(spawn).is_some();
    match activity::of(&case.delegation) {
        Activity::Looking => return,
        Activity::Spawning if spawns::tasks(&case.delegation).iter().all(is_consult) => return,
        _ => {}
    }
    let awaited = checkpoint::awaited(&case.delegation);
    if awaited.is_empty() {
        return;
    }
    let runs = Runs::read(
        case.project,
        &case.event.conversation,
        &case.settings.delegation,
    );
    if runs.may_hide_a_subagent(case.event) {
        return;
    }
    let round = Round::read(
        case.project,
        &case.event.conversation,
        &case.settings.delegation,
    );
    let line = |&consultant: &Consultant| {
        if let Some(words) = round.rejections.get(&consultant)
            && !runs.is_consulting(consultant)
        {
            return format!(
                "\n[consult {}] It said: \"{words}\" {AFTER_REJECTION}",
                consultant.name()
            );
        }
        let under_way = if runs.is_consulting(consultant) {
            " (under way: wait for it, unless it is gone)"
        } else {
            ""
        };
        format!(
            "\n[consult {}] {}{under_way}",
            consultant.name(),
            consultant.question()
        )
    };
    let reason = format!(
        "A synthesis checkpoint is due after {} calls that changed something.",
        case.settings.delegation.synthesis_every
    );
    let fix = format!(
        "Spawn a subagent for each consult, with its tag in the description or the prompt. Have each end with \
         APPROVE or REJECT, and weigh what they say:{}",
        awaited.iter().map(line).collect::<String>()
    );
    report.deny(Finding::new(RULE.id, &case.call.summary(), reason, fix));
}
