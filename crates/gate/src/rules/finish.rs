//! The finish check's place among the rules, which gives it a level, exceptions and a page. It judges no call. The
//! check itself uses the vote, and so lies in a crate above the gate.

use gateward_model::RuleId;

use super::Rule;

pub const RULE: Rule = Rule {
    id: RuleId::Finish,
    doc: DOC,
    check: |_, _| {},
};

const DOC: &str = r#"Sends the agent back once when a turn ends with a false "tests pass" or a bad change.

## What it does

At the end of a turn, and of a subagent's run, it looks for two things:

- what the vote's local checks would block in the change that the turn made, committed or not, such as a weakened test;
- a plain claim that the tests pass, when the last run failed, or code changed after it, or none ran in a turn that
  changed code.

The agent goes back at most once for the same facts. If they still stand, the turn ends and the user gets them in one
line. At the level `note` or `ask` the user is told, and the agent isn't held.

`except_paths` takes files out of the review, and their edits call for no new run. A command in `except_commands`
counts as a test run, whatever it prints.

## Why

A "done" that isn't costs the user more than an honest "one test still fails".

## Example

```text
$ pytest -q | tail -1
1 failed, 11 passed in 0.31s

All tests pass.                 # sent back
One test still fails, because…  # passes
```
"#;
