use serde_json::json;

use super::*;

fn printed(scene: &Scene, format: &str) -> String {
    String::from_utf8(
        scene
            .gateward(&["vote", "--local", "--format", format], "")
            .stdout,
    )
    .unwrap()
}

#[test]
fn the_terminal_shows_a_code_frame() {
    let text = printed(&with_eval(), "text");
    for part in [
        "needs_revision[codex-29]",
        "--> app.js:2",
        "2 | export const b = eval(a);",
        "= fix: ",
    ] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}

#[test]
fn sarif_gives_the_rule_and_an_encoded_place() {
    let scene = repository(&[]);
    scene.write("my app.js", "\neval(a);\n");
    let log: Value = serde_json::from_str(&printed(&scene, "sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        (&log["version"], &result["ruleId"]),
        (&json!("2.1.0"), &json!("codex-29"))
    );
    let place = json!({"artifactLocation": {"uri": "my%20app.js"}, "region": {"startLine": 2}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn no_output_shows_a_secret_or_steers_its_reader() {
    let scene = repository(&[]);
    scene.write(
        "<b>@all.js",
        format!("const key = '{TOKEN}';\neval(a + '{TOKEN}'); // \u{1b}]0;title\u{7} ```\n"),
    );
    for format in ["text", "json", "sarif", "markdown"] {
        let text = printed(&scene, format);
        assert!(
            text.contains("codex-29")
                && !text.contains(&TOKEN[6..])
                && !text.contains(['\u{1b}', '\u{7}']),
            "{text}"
        );
    }
    let markdown = printed(&scene, "markdown");
    assert!(
        markdown.contains("`<b>@all.js:2`") && markdown.contains("```` eval("),
        "{markdown}"
    );
}

#[test]
fn a_scanners_results_count_on_changed_lines_only() {
    let scene = harmless();
    let scan = |run: Value| {
        scene.write(
            "../scan.sarif",
            json!({"version": "2.1.0", "runs": [run]}).to_string(),
        );
        vote(&scene, &["--scan", "../scan.sarif"])
    };
    let result = |rule: &str, uri: &str, line: u32| {
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        json!({"ruleId": rule, "message": {"text": "Bad."}, "locations": [{"physicalLocation": place}]})
    };
    let mut suppressed = result("waived", "app.py", 2);
    suppressed["suppressions"] = json!([{"kind": "inSource"}]);
    let tool = json!({"driver": {"name": "lint", "rules": [{"id": "grave", "properties": {"security-severity": "9.8"}}]}});
    let voted = scan(
        json!({"tool": tool, "results": [result("old", "app.py", 1), result("new", "file:///src/app.py", 2), suppressed]}),
    );
    assert_eq!(
        (voted.code, voted.findings()),
        (3, vec!["lint/new app.py:2".to_owned()])
    );
    assert_eq!(
        scan(json!({"tool": tool, "results": [result("grave", "./app.py", 2)]})).code,
        1
    );
    assert_eq!(
        scan(json!({"tool": tool, "invocations": [{"executionSuccessful": false}]})).code,
        2
    );
}
