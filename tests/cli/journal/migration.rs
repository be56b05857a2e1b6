//! State that version 0.1 wrote. In it an agent ran `rm -r drafts`, then wrote `plan.md` and edited it.

use std::collections::BTreeMap;

use gateward_observe::state::path_hash;

use super::talk::Talk;
use crate::scene::Scene;

fn upgraded() -> Scene {
    let scene = Scene::empty();
    scene.write("README.md", "# Shop\n");
    scene.git("init -b main; add .; commit -m Start");
    scene.write("notes.txt", "Order more paper.\n");
    scene.write("plan.md", "Second.\n");
    scene.write("../.config/gateward/config.toml", "store.max_days = 65535");
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("state-0.1.json")).unwrap();
    for (name, content) in files {
        let name = name.replace("$PROJECT_HASH", &path_hash(&scene.project));
        let content = content.replace("$ROOT", scene.project.to_str().unwrap());
        scene.write(&format!("../.local/state/gateward/{name}"), content);
    }
    scene
}

#[test]
fn its_copies_and_its_log_open_whole() {
    let scene = upgraded();
    let talk = Talk {
        scene: &scene,
        name: "old",
    };
    assert_eq!(talk.json("undo --list").as_array().unwrap().len(), 3);
    assert_eq!(talk.json("log").as_array().unwrap().len(), 3);
    assert!(talk.must("why 1389").contains("rm -r drafts"));
    assert_eq!(talk.json("report")["conversations"][0]["stops"], 1);

    talk.must("undo --yes");
    let texts = || {
        ["drafts/idea.md", "plan.md"]
            .map(|path| talk.read(path).unwrap())
            .concat()
    };
    assert_eq!(
        texts(),
        "Gift cards.\nSecond.\n",
        "the loss, and not the edit after it"
    );
    talk.remove("notes.txt");
    talk.must("undo --yes");
    assert_eq!(
        talk.read("notes.txt").unwrap(),
        "Order more paper.\n",
        "from the checkpoint"
    );

    talk.prompt("Go on.");
    talk.must("undo e136cb5b --yes");
    assert_eq!(texts(), "Gift cards.\nFirst.\n");
    assert_eq!(talk.json("rewind --list").as_array().unwrap().len(), 1);
}

#[test]
fn its_conversations_keep_their_own_files() {
    let scene = upgraded();
    let talk = Talk {
        scene: &scene,
        name: "old",
    };
    assert_eq!(talk.judge("rm plan.md").decision, "note");
    talk.prompt("Go on.");
    assert_eq!(talk.judge("rm plan.md").decision, "note");
    assert_eq!(talk.judge("rm notes.txt").decision, "ask");
}
