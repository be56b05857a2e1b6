use serde_json::json;

use super::agent::{Agent, Call, at_terminal, error_of, let_hours_pass, project};

#[test]
fn a_lesson_arrives_once_at_a_call_that_fires_it() {
    let scene = project("[rules]\nspawn-plan = 'off'\n");
    let add = |rest: &[&str]| at_terminal(&scene, &[&["repertoire", "add"], rest].concat());
    add(&[
        "migrations",
        "Never edit one that has shipped.",
        "--path",
        "*.sql",
        "--specialist",
        "dba",
    ]);
    add(&["lockfile", "Use pnpm here.", "--command", "npm install"]);
    add(&["money", "Count in cents.", "--word", "gift card"]);
    let lead = Agent::lead(&scene);
    scene.expect("allow npm run build\nallow echo npm install\nallow echo gift cardboard");
    lead.passes(Call::write("db/notes.sql.txt"));
    lead.gets(
        Call::bash("cd web && npm --silent install pad"),
        "note",
        &["lockfile", "Use pnpm here."],
    );
    lead.passes(Call::bash("npm install"));
    lead.gets(
        Call::new(
            "Write",
            json!({"file_path": "a.txt", "content": "A Gift_Card."}),
        ),
        "note",
        &["cents"],
    );
    assert!(
        !lead
            .gets(Call::read("db/001.sql"), "note", &["shipped"])
            .contains("dba")
    );
    lead.passes(Call::write("db/002.sql"));
    Agent {
        conversation: "other",
        ..lead
    }
    .gets(
        Call::spawn("Mend `db/001.sql`."),
        "note",
        &["shipped", "specialist for this work is dba"],
    );
    let tried = at_terminal(
        &scene,
        &["repertoire", "try", "npm install", "--path", "db/001.sql"],
    );
    assert_eq!(
        tried,
        "lockfile (by `npm install`): Use pnpm here.\nmigrations (by `*.sql`): Never edit one that has shipped.\n"
    );
}

#[test]
fn a_denied_call_doesnt_use_a_lesson_up() {
    let scene = project(super::agent::GUIDED);
    scene.write(
        ".gateward/lessons/money.md",
        "---\nwords: refund\n---\nCount in cents.\n",
    );
    let lead = Agent::lead(&scene);
    lead.gets(Call::spawn("Refund"), "deny", &["spawn-plan"]);
    lead.gets(Call::grep("api"), "note", &["cents"]);
}

#[test]
fn edits_of_lessons_are_picked_up() {
    let scene = project("");
    let lead = Agent::lead(&scene);
    let teach = |name: &str, word: &str| {
        scene.write(
            &format!(".gateward/lessons/{name}.md"),
            format!("---\nwords: [{word}]\n---\nOn {word}.\n"),
        )
    };
    let hears = |word: &str| {
        lead.gets(
            Call::bash(&format!("echo {word}")),
            "note",
            &[&format!("On {word}.")],
        )
    };
    teach("few", "before");
    lead.passes(Call::bash("ls"));
    teach("few", "at-once");
    hears("at-once");

    (0..40).for_each(|number| teach(&number.to_string(), "before"));
    lead.passes(Call::bash("ls"));
    teach("added", "new-file");
    hears("new-file");
    teach("1", "after-a-prompt");
    lead.event("UserPromptSubmit", json!({"prompt": "Go on"}));
    hears("after-a-prompt");
    lead.passes(Call::new("Edit", json!({"file_path": ".gateward/lessons/2.md", "old_string": "before", "new_string": "by-the-agent"})));
    teach("2", "by-the-agent");
    hears("by-the-agent");
    teach("3", "within-a-minute");
    let_hours_pass(&scene, 1);
    hears("within-a-minute");
}

#[test]
fn lessons_are_read_as_people_save_them_and_broken_ones_are_named() {
    let scene = project("");
    scene.write(
        ".gateward/lessons/Saved.MD",
        "\u{feff}\r\n--- \r\n# why\r\ntitle: Money\r\nWords:\r\n  - 404\r\n---\r\nCount in cents.\r\n",
    );
    scene.write(".gateward/lessons/README.md", "Our lessons.\n");
    assert_eq!(
        at_terminal(&scene, &["repertoire"]),
        "Saved: Count in cents.\n  words: 404\n"
    );
    for (text, cause) in [
        ("Just text", "between two lines"),
        ("---\npaths: *.sql\n---\nText", "needs quotes"),
        ("---\nwords: a\ncomands: b\n---\nText", "misspelling"),
        ("---\ntitle: a\n---\nText", "no trigger"),
        ("---\npaths: 'a/{b'\n---\nText", "a/{b"),
    ] {
        scene.write(".gateward/lessons/broken.md", text);
        let output = scene.gateward(&["repertoire"], "");
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(1)
                && printed.contains("broken.md")
                && printed.contains(cause),
            "{printed}"
        );
    }
    Agent::lead(&scene).gets(Call::bash("echo 404"), "note", &["cents"]);
    assert!(
        error_of(
            &scene,
            &["repertoire", "add", "../out", "Text", "--word", "a"],
            ""
        )
        .contains("can't name")
    );
    assert!(
        error_of(
            &scene,
            &["repertoire", "add", "broken", "Text", "--word", "a"],
            ""
        )
        .contains("exists already")
    );
}

#[test]
fn a_lesson_knows_short_spellings_and_comes_again_after_a_compaction() {
    let scene = project("");
    at_terminal(
        &scene,
        &[
            "repertoire",
            "add",
            "lockfile",
            "Use pnpm here.",
            "--command",
            "npm install",
        ],
    );
    let lead = Agent::lead(&scene);
    lead.passes(Call::bash("npm init"));
    lead.gets(Call::bash("npm i pad"), "note", &["Use pnpm here."]);
    lead.event("SessionStart", json!({"source": "resume"}));
    lead.passes(Call::bash("npm install"));
    lead.event("SessionStart", json!({"source": "compact"}));
    lead.gets(Call::bash("npm add pad"), "note", &["Use pnpm here."]);
}
