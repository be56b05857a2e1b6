use std::fs;

use super::talk::{Talk, project};

#[test]
fn the_station_shows_what_a_call_destroyed_and_the_way_back() {
    let scene = project();
    scene.write("notes.txt", "Order more paper.\n");
    let talk = Talk::start(&scene);
    talk.run_doing("tidy-up", "", || {
        fs::remove_file(scene.project.join("notes.txt")).unwrap()
    });
    let station = String::from_utf8(scene.gateward(&["station"], "").stdout).unwrap();
    let (_, id) = station
        .split_once("Recent losses: notes.txt in `tidy-up` (gateward undo ")
        .unwrap_or_else(|| panic!("{station}"));
    assert!(
        scene
            .gateward(&["undo", id.split(')').next().unwrap(), "--yes"], "")
            .status
            .success()
    );
    assert!(scene.project.join("notes.txt").exists());
}
