use gateward_model::RuleId;

use super::Rule;
use super::written_code::deny_breaches;

const DOC: &str = r#"Stops a write that adds a call that runs text as code.

## What it does

It parses the file as the write would leave it, and denies what is new there:

| Language | Denied |
|---|---|
| JavaScript, TypeScript | `eval`, also through `window` or another name, `new Function`, a string given to a timer, `vm.runInContext` and its kind |
| Python, notebooks | `eval`, `exec` |
| Ruby | `eval`, and `instance_eval`, `class_eval` or `module_eval` with a string |
| PHP | `eval`, `create_function` |

A method named `eval`, a function of that name that the file defines or imports, a mention in a string or a comment,
and old code all pass.

## Why

Whoever controls the text controls the program, and no checker can see into it.

## Example

```python
settings = eval(text)
```

Write instead:

```python
settings = json.loads(text)
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::DynamicCode,
    doc: DOC,
    check: |case, report| deny_breaches(RuleId::DynamicCode, case, report),
};
