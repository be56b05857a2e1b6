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

#[cfg(target_os = "linux")]
#[test]
fn a_crowd_of_hooks_that_are_killed_on_a_full_disk_loses_no_kept_version() {
    let name = "a_crowd_of_hooks_that_are_killed_on_a_full_disk";
    crate::verdicts::interrupted::on_a_small_disk(name, 16, || {
        [0, 3, 30, 300].into_iter().for_each(crowd_with_free_pages)
    });
}

/// Half of the files are kept before the disk fills. The others are new, so that each hook has something to store.
#[cfg(target_os = "linux")]
fn crowd_with_free_pages(pages: u64) {
    use crate::verdicts::interrupted::{killed_at, with_room_for};
    let scene = Scene::empty();
    let path = |number| format!("parts/{number}.txt");
    let text = |number| format!("Part {number}.\n");
    (0..32).for_each(|number| scene.write(&path(number), text(number)));
    let talk = Talk::start(&scene, "one");
    let payload = |number| scene.home.join(format!("payload-{number}"));
    for number in 0..64 {
        let file = scene.project.join(path(32 + number / 2));
        let input = serde_json::json!({"file_path": file, "content": text(32 + number / 2)});
        let call = match number % 2 {
            0 => talk.begin("Write", input),
            _ => talk.begin_bash("./app"),
        };
        scene.write(&path(32 + number / 2), text(32 + number / 2));
        fs::write(payload(number), call.ending()).unwrap();
    }

    let killed = with_room_for(pages, &scene, || {
        let hook = |number: usize| {
            let mut hook = scene.command(crate::scene::BINARY);
            let input = fs::File::open(payload(number)).unwrap();
            killed_at(number * number / 4, hook.arg("hook").stdin(input))
        };
        let killed: Vec<_> = thread::scope(|threads| {
            let hooks = Vec::from_iter((0..64).map(|number| threads.spawn(move || hook(number))));
            hooks.into_iter().map(|it| it.join().unwrap()).collect()
        });
        assert_eq!(talk.judge("ls parts").decision, "allow");
        assert_ne!(talk.judge("rm -r parts").decision, "allow");
        killed
    });
    assert!(killed.contains(&true) && killed.contains(&false));

    talk.prompt("Go on.");
    let told = talk.program(|| talk.remove("parts")).after;
    assert!(told.contains("59 more"), "{pages} pages: {told}");
    talk.must("undo --yes");
    for number in 0..64 {
        assert_eq!(
            talk.read(&path(number)),
            Some(text(number)),
            "{pages} pages"
        );
    }
}
