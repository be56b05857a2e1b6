use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::scene::Scene;
use crate::verdicts::approve::approve_in_a_terminal;

#[test]
fn counts_the_calls_and_offers_exceptions_that_work() {
    let scene = Scene::new();
    let typed = || {
        scene.tool(
            "Write",
            json!({"file_path": scene.project.join("src/loose.ts"), "content": "let a: any;"}),
        )
    };
    scene.expect("allow ls\nask rm notes.txt");
    for stop in [
        scene.bash("npx prisma migrate reset"),
        typed(),
        scene.bash("rm -rf ~"),
    ] {
        let id = stop
            .text
            .split(", id ")
            .nth(1)
            .and_then(|rest| rest.split(')').next())
            .unwrap();
        assert!(approve_in_a_terminal(&scene, id));
    }
    // Each approval is spent, so that only an exception can let these through later.
    assert!(!scene.bash("npx prisma migrate reset").stops() && !typed().stops());
    let report: Value =
        serde_json::from_slice(&scene.gateward(&["report", "--json"], "").stdout).unwrap();
    assert_eq!(report["total"], json!({"calls": 7, "stops": 4}));
    assert_eq!(report["by_host"]["claude"], report["total"]);
    assert_eq!(report["by_rule"]["destructive-shell"]["stops"], 3);
    assert_eq!(
        (
            &report["stops"][3]["summary"],
            &report["stops"][3]["restorable"]
        ),
        (&json!("rm notes.txt"), &json!(true))
    );

    let page = String::from_utf8(scene.gateward(&["report", "-o", "-"], "").stdout).unwrap();
    let blocks = page
        .split("<pre>")
        .filter(|block| block.starts_with("[rules."));
    let settings: String = blocks
        .map(|block| {
            block
                .split("</pre>")
                .next()
                .unwrap()
                .replace("&quot;", "\"")
                + "\n"
        })
        .collect();
    scene.write("../.config/gateward/config.toml", &settings);
    scene.expect("allow npx prisma migrate reset\nask rm notes.txt");
    assert!(!typed().stops() && !settings.contains("rm "), "{settings}");
}

#[test]
fn the_page_is_private_and_keeps_commands_as_text() {
    let scene = Scene::new();
    let status = scene.git("status --porcelain");
    scene.expect("ask rm notes.txt '</pre><script>alert(1)</script>'");
    assert!(scene.gateward(&["report"], "").status.success());
    let file = scene.home.join(".local/state/gateward/report.html");
    let page = fs::read_to_string(&file).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(
        fs::metadata(file).unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert_eq!(scene.git("status --porcelain"), status);
}

#[test]
fn an_empty_log_gives_a_page_that_says_so() {
    let page = Scene::empty().gateward(&["report", "-o", "-"], "").stdout;
    assert!(String::from_utf8_lossy(&page).contains("No calls are logged yet"));
}
