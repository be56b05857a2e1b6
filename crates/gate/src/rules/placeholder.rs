use gateward_model::RuleId;

use super::Rule;
use super::written_code::deny_breaches;

const DOC: &str = r#"Stops a write that leaves a placeholder in place of code.

## What it does

It is on by default for Grok only. It denies these when the write adds them:

- a `TODO`, `FIXME` or `STUB` comment with no issue reference (`#123`, `SHOP-123` or a link)
- a comment that stands for code left out, such as `// ... rest of the code unchanged`
- `todo!()`, `unimplemented!()`, and a throw or panic that says only "not implemented"

An abstract method passes, and so does an error that states a real limit, such as "not implemented on Windows".

## Why

A placeholder makes unfinished work look finished. A "rest unchanged" comment in a whole-file write deletes the code
that it stands for.

## Example

```ts
// TODO: check the total
```

Write the check, or name the issue:

```ts
// TODO(#412): check the total
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::Placeholder,
    doc: DOC,
    check: |case, report| deny_breaches(RuleId::Placeholder, case, report),
};
