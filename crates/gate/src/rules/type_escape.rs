use gateward_model::RuleId;

use super::Rule;
use super::written_code::deny_breaches;

const DOC: &str = r"Stops a write that adds an explicit `any` or a blanket suppression.

## What it does

It parses the file as the write would leave it, and denies what is new there:

| Language | Denied | Passes |
|---|---|---|
| TypeScript, TSX, Vue, Svelte | the type `any` | `unknown`, `Promise.any`, the word in a string |
| TypeScript, JavaScript | `@ts-ignore`, `@ts-nocheck`, a bare `@ts-expect-error` or `eslint-disable` | `@ts-expect-error` with a reason, `eslint-disable no-alert` |
| Python, notebooks | a bare `# type: ignore`, `# noqa` or `# nosec`, `# pylint: disable=all` | `# noqa: F401`, `# type: ignore[arg-type]` |
| Rust | `#[allow(warnings)]`, `#[allow(clippy::all)]` | `#[allow(dead_code)]`, any `allow` with a `reason` |
| Go | a bare `//nolint`, `//nolint:all` | `//nolint:errcheck`, the constraint `any` |

Old code is never a finding, even when the write moves it or edits its line. Files outside the project aren't judged.

In the `[code]` table, `every_suppression = true` also denies suppressions that name a rule or give a reason, as the
strict temperament does. `python_any = true` also denies Python's `Any`.

## Why

Each of these makes a checker's complaint go away and leaves its cause in place. It also hides every later mistake in
the same spot.

## Example

```ts
function load(row: any) {}
```

Write instead:

```ts
function load(row: { id: string }) {}
```
";

pub const RULE: Rule = Rule {
    id: RuleId::TypeEscape,
    doc: DOC,
    check: |case, report| deny_breaches(RuleId::TypeEscape, case, report),
};
