use std::fs;
use std::path::Path;

use super::talk::Talk;
use crate::scene::Scene;

fn with_store_of(megabytes: u32) -> Scene {
    let scene = Scene::new();
    scene.write(
        "../.config/gateward/config.toml",
        format!("store.max_megabytes = {megabytes}"),
    );
    scene
}

fn bytes_in(path: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| bytes_in(&entry.unwrap().path(), is_wanted))
            .sum(),
        Err(_) if is_wanted(path) => path.metadata().unwrap().len(),
        Err(_) => 0,
    }
}

#[test]
fn edits_push_out_only_each_other() {
    let scene = with_store_of(1);
    let talk = Talk::start(&scene, "one");
    talk.program(|| talk.remove("drafts"));
    talk.prompt("Count.");
    let padding = "a line of text\n".repeat(2000);
    talk.write("count.txt", &format!("<0>\n{padding}"));
    for count in 0..150 {
        talk.edit(
            "count.txt",
            &format!("<{count}>"),
            &format!("<{}>", count + 1),
        );
    }
    let state = scene.home.join(".local/state/gateward");
    assert!(bytes_in(&state.join("store.v1"), &|_| true) < 1 << 20);
    let read_by_each_event = bytes_in(&state, &|path| path.ends_with("catalog"));
    assert!(
        (1..16 << 10).contains(&read_by_each_event),
        "{read_by_each_event}"
    );

    assert!(
        talk.program(|| talk.remove("count.txt"))
            .after
            .contains("count.txt")
    );
    talk.must("undo --yes");
    assert!(talk.read("count.txt").unwrap().starts_with("<150>"));
    talk.must("undo --yes");
    assert!(talk.read("drafts/idea.md").is_some());
    talk.must("rewind --yes");
    assert!(talk.read("count.txt").is_none());
}

#[test]
fn what_does_not_fit_is_said_once_and_its_loss_is_still_told() {
    let scene = with_store_of(1);
    scene.write("recording.wav", vec![7; 600_000]);
    let talk = Talk::start(&scene, "one");
    assert!(talk.judge("ls").is_silent(), "it doesn't matter yet");
    let said = talk.program(|| {});
    assert!(
        said.before.contains("no copy") && said.to_user.contains("recording.wav"),
        "{said:?}"
    );
    talk.prompt("Again.");
    assert!(
        talk.program(|| talk.rename("recording.wav", "take-1.wav"))
            .is_silent()
    );
    let said = talk.program(|| {
        ["take-1.wav", "notes.txt"]
            .into_iter()
            .for_each(|path| talk.remove(path))
    });
    assert!(
        said.after.contains("No copy exists of take-1.wav") && said.after.contains("undo"),
        "{said:?}"
    );
}

#[test]
fn a_crowd_of_files_does_not_push_out_the_users_notes() {
    let scene = Scene::new();
    for number in 0..5200 {
        scene.write(&format!("data/rows/{number}.csv"), "1\n");
    }
    scene.write("data/README.md", "Where the rows are from.\n");
    let talk = Talk::start(&scene, "one");
    let files = ["notes.txt", "drafts/idea.md", "data/README.md", ".env"];
    let said = talk.program(|| files.into_iter().for_each(|path| talk.remove(path)));
    assert!(said.before.contains("data/rows/"), "{said:?}");
    talk.must("undo --yes");
    assert!(files.iter().all(|path| talk.read(path).is_some()));
    assert_eq!(
        talk.run("rewind --yes").0,
        1,
        "what was left out isn't taken for new"
    );
}
