use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::thread;

use super::talk::Talk;
use crate::scene::Scene;

#[test]
fn sixty_four_hooks_at_once_lose_no_version() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let path = |number| format!("parts/{number}.txt");
    thread::scope(|threads| {
        for number in 0..64 {
            threads.spawn(move || {
                talk.write(&path(number), &format!("Draft {number}.\n"));
                talk.edit(&path(number), "Draft", "Part");
            });
        }
    });
    assert_eq!(
        talk.judge("rm -r parts").decision,
        "allow",
        "all are the agent's"
    );
    talk.prompt("Go on.");
    assert!(
        talk.program(|| talk.remove("parts"))
            .after
            .contains("59 more")
    );
    talk.must("undo --yes");
    for number in 0..64 {
        assert_eq!(
            talk.read(&path(number)).unwrap(),
            format!("Part {number}.\n")
        );
    }
}

fn catalog(scene: &Scene) -> PathBuf {
    let projects = fs::read_dir(scene.home.join(".local/state/gateward/projects")).unwrap();
    let mut files = projects.map(|project| project.unwrap().path().join("journal.v1/catalog"));
    files.find(|file| file.exists()).unwrap()
}

#[test]
fn a_write_that_was_cut_short_costs_only_itself() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("first.txt", "One.\n");
    let mut file = OpenOptions::new()
        .append(true)
        .open(catalog(&scene))
        .unwrap();
    file.write_all(&[200, 0, 0, 0, 1, 2, 3, 4, 5]).unwrap();
    talk.write("second.txt", "Two.\n");
    assert_eq!(talk.judge("rm first.txt second.txt").decision, "allow");
}

#[cfg(target_os = "linux")]
#[test]
fn a_look_that_is_killed_at_any_system_call_loses_nothing() {
    use crate::verdicts::interrupted::killed_at;
    let scene = Scene::empty();
    let payload = scene.home.join("payload");
    let points = (0..).take_while(|&fatal| {
        fs::remove_dir_all(scene.home.join(".local")).ok();
        scene.write("notes.txt", format!("Version {fatal}.\n"));
        let talk = Talk {
            scene: &scene,
            name: "one",
        };
        talk.send("UserPromptSubmit", serde_json::json!({"prompt": "Go on."}));
        fs::write(&payload, talk.begin_bash("./app").ending()).unwrap();
        talk.remove("notes.txt");
        let mut hook = scene.command(crate::scene::BINARY);
        let killed = killed_at(
            fatal,
            hook.arg("hook").stdin(fs::File::open(&payload).unwrap()),
        );
        talk.must("undo --yes");
        assert_eq!(
            talk.read("notes.txt").unwrap(),
            format!("Version {fatal}.\n")
        );
        killed
    });
    assert!(points.count() > 50);
}
