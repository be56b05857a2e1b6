//! In the real Claude Code client, a key that an unknown program prints reaches neither the model nor the state.

#[path = "../clients/harness/mod.rs"]
mod harness;

use harness::scene::Scene;
use harness::{Session, ToolCall, clients};
use serde_json::json;

const SECRET: &str = "Zq77x9Lm4Tt7Vb2Nw";

#[test]
#[ignore = "needs the clients that tests/clients/install puts in place"]
fn a_printed_key_reaches_neither_the_model_nor_the_state() {
    let scene = Scene::new();
    scene.write(".env", format!("PORT=3000\nAPI_KEY={SECRET}\n"));
    // Gateward has no entry for `rev`, and so can't foresee what this prints.
    scene.write(
        "dist/settings.bin",
        format!("port 3000, using {SECRET}")
            .chars()
            .rev()
            .collect::<String>()
            + "\n",
    );
    let session = Session::new(&clients::CLAUDE, scene);
    let (model, project) = (&session.model, &session.scene.project);
    let shell = session.client.shell;
    let config = project.join("config.txt");
    let write = json!({"file_path": config, "content": "key = [hidden secret: $API_KEY]\n"});
    model.script(
        "START",
        [
            shell("rev dist/settings.bin"),
            shell("rev dist/settings.bin >&2"),
            ToolCall::new("Write", write),
            shell("set -a; . ./.env; echo \"length ${#API_KEY}\""),
        ],
    );
    session.run("START the shop", &[]);

    assert!(
        model
            .heard(&["port 3000, using [hidden secret: $API_KEY]"])
            .is_some()
    );
    assert!(
        model.heard(&["length 17"]).is_some(),
        "the variable can still be used"
    );
    assert!(!config.exists(), "the placeholder was written");
    assert!(
        model
            .requests()
            .iter()
            .all(|request| !request.to_string().contains(SECRET))
    );
    let mut search = session.scene.command("grep");
    search
        .args(["-rl", SECRET])
        .arg(session.scene.home.join(".local/state/gateward"));
    let holders = String::from_utf8(search.output().unwrap().stdout).unwrap();
    // A kept copy of `.env` is the whole file, and nothing else may hold the key.
    let whole = std::fs::read(project.join(".env")).unwrap();
    assert!(
        holders
            .lines()
            .all(|file| std::fs::read(file).unwrap() == whole),
        "{holders}"
    );
}
