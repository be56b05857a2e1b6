use gateward_delegation::team_files::{TriggerIndex, lessons};
use gateward_model::mask::mask;
use gateward_model::team::Lesson;
use gateward_model::{Finding, RuleId};

use super::{Case, Report, Rule};
use gateward_delegation::{spawns, teaching, told};

const DOC: &str = r#"Gives the agent a team's lesson at the call where it matters.

## What it does

A lesson is a Markdown file in `.gateward/lessons/`, with triggers in its front matter: `paths` that a call reads or
writes, `commands` that it runs, and `words` in its text. A lesson that matches reaches the agent as a note, once in a
conversation, and again after a compaction. For a spawn, it can name the right `specialist`. It only advises.

## Why

What a team has learned the hard way is lost in a long instructions file, and wanted at one particular moment.

## Example

```markdown
---
paths: [db/migrations/]
commands: [prisma migrate]
specialist: database-engineer
---
Never edit a migration that has shipped. Add a new one.
```
"#;

pub const RULE: Rule = Rule {
    id: RuleId::Repertoire,
    doc: DOC,
    check,
};

/// Hosts cut a long note. Further lessons wait for the next call that fires them.
const MAX_LESSONS: usize = 3;
const MAX_LESSON_BYTES: usize = 2000;

fn check(case: &Case, report: &mut Report) {
    let Some(index) = TriggerIndex::open(case.project) else {
        return;
    };
    let fired = index.fired(&teaching::cue(case.call, case.effects, case.project));
    for file_name in told::news(case.event, case.project, fired, MAX_LESSONS) {
        let Ok(lesson) = lessons::load_one(case.project, file_name) else {
            continue;
        };
        let text = mask(&lesson.text);
        let shown = &text[..text.floor_char_boundary(MAX_LESSON_BYTES)];
        let rest = if shown.len() < text.len() {
            format!("… The rest is in {}/{file_name}.", lessons::FOLDER)
        } else {
            String::new()
        };
        let reason = format!("Lesson {}: {shown}{rest}", lesson.name);
        report.note(Finding::new(
            RULE.id,
            &case.call.summary(),
            reason,
            route(&lesson, case).unwrap_or_default(),
        ));
    }
}

fn route(lesson: &Lesson, case: &Case) -> Option<String> {
    let specialist = lesson.triggers.specialist.as_ref()?;
    let goes_elsewhere = spawns::tasks(&case.delegation)
        .iter()
        .any(|task| task.specialist.as_ref() != Some(specialist));
    goes_elsewhere.then(|| format!("The right specialist for this work is {specialist}."))
}
