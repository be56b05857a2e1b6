use gateward_model::{Finding, RuleId};

use super::{Case, Report, Rule};
use gateward_delegation::spawns::{self, Objection};
use gateward_delegation::told;

const DOC: &str = r#"Stops a spawn that matches no todo of a plan that is ready.

## What it does

A plan comes from `gateward plan`, from the MCP tools `analyze-complexity` and `orchestrate-task`, or from the host's
own todo list. A spawn matches a todo by a tag such as `[todo 2.1]` in its description or prompt, or by repeating most
of the todo's words. A todo is ready when all that it depends on is done, and done when its subagent succeeds and
passes the finish check. A subagent that only reads, such as Claude Code's `Explore`, needs no plan.

| Temperament | A spawn with no plan, a stale plan or no ready todo |
|---|---|
| frontier | passes, with one note |
| guided, strict | is denied, with the call that clears it |

## Why

A subagent starts with no context. Without a plan, work is done twice, out of order or not at all.

## Example

```sh
gateward plan 'Add gift cards to the cart' 'Document the refund API'
```

Then spawn two subagents at once, described as `[todo 1.1] Gift cards` and `[todo 1.2] Refund docs`.
"#;

pub const RULE: Rule = Rule {
    id: RuleId::SpawnPlan,
    doc: DOC,
    check,
};

fn check(case: &Case, report: &mut Report) {
    for Objection { topic, reason, fix } in spawns::assignments(&case.delegation)
        .iter()
        .filter_map(|assignment| assignment.objection.as_ref())
    {
        let is_enforced = match case.settings.level(RULE.id, case.event.host) {
            Some(level) => gateward_model::Decision::from(level).stops(),
            None => case
                .settings
                .delegation
                .temperament(case.event.host)
                .is_full_ceremony(),
        };
        if is_enforced {
            report.deny(Finding::new(RULE.id, &case.call.summary(), reason, fix));
        } else if told::is_news(case.event, case.project, topic) {
            let advice = "This spawn goes ahead. `gateward plan` keeps delegated work in order.";
            report.note(Finding::new(RULE.id, &case.call.summary(), reason, advice));
        }
    }
}
