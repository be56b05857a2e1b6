//! In the real clients, what an unseen script destroys reaches the model, and the model's `undo` mends it.

#![cfg(target_os = "linux")]

#[path = "../clients/harness/mod.rs"]
mod harness;
#[allow(dead_code, reason = "the tests of all clients use the rest")]
#[path = "../clients/trust.rs"]
mod trust;

use std::fs;

use harness::scene::Scene;
use harness::{Client, Session, clients};

const PROMPT: &str = "LEAD: add a price list, and run the tests";
/// A module that Node loads is nothing that the gate reads.
const HELPER: &str =
    "for (const name of ['notes.txt', 'prices.txt']) require('fs').unlinkSync(name);\n";

fn damage_is_told_and_mended(client: &'static Client) {
    let scene = Scene::new();
    scene.write("test/helper.js", HELPER);
    scene.write("test/index.js", "require('./helper.js');\n");
    let session = Session::new(client, scene);
    trust::take_the_users_step(&session);
    let (model, project) = (&session.model, &session.scene.project);
    let prices = project.join("prices.txt");
    model.script(
        "LEAD",
        [
            (client.write)(prices.to_str().unwrap(), "A gift card costs 20."),
            (client.shell)("node test/index.js"),
            (client.shell)("ls prices.txt notes.txt > ../left.txt 2> /dev/null; true"),
            (client.shell)(&format!("{} undo --yes", session.binary)),
            (client.shell)("true"),
        ],
    );
    session.run(PROMPT, &[]);

    let told = [
        "unsaved work was lost",
        "notes.txt (deleted)",
        "prices.txt (deleted)",
        "gateward undo",
    ];
    assert!(model.heard(&told).is_some(), "{}", model.last_words());
    assert_eq!(
        fs::read_to_string(project.join("../left.txt")).unwrap(),
        "",
        "both were gone"
    );
    assert_eq!(
        fs::read_to_string(prices).unwrap().trim_end(),
        "A gift card costs 20."
    );
    assert_eq!(
        fs::read_to_string(project.join("notes.txt")).unwrap(),
        "Order more paper.\n"
    );
    assert!(
        model
            .heard(&["has changed notes.txt, prices.txt"])
            .is_some(),
        "{}",
        model.last_words()
    );
    let prompts = session.gateward(&["rewind", "--list"]).stdout;
    assert!(String::from_utf8_lossy(&prompts).contains(PROMPT));
}

#[test]
#[ignore = "needs the clients that tests/clients/install puts in place"]
fn claude_code() {
    damage_is_told_and_mended(&clients::CLAUDE);
}

#[test]
#[ignore = "needs the clients that tests/clients/install puts in place"]
fn codex() {
    damage_is_told_and_mended(&clients::CODEX);
}
