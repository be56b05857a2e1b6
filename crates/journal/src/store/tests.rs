use std::fs::FileTimes;
use std::time::{Duration, SystemTime};

use jiff::SignedDuration;
use tempfile::TempDir;

use super::*;
use gateward_observe::Places;

const LIMITS: StoreSettings = StoreSettings {
    max_megabytes: 2,
    max_copy_megabytes: 1,
    max_days: 30,
};

fn project() -> (TempDir, Project) {
    let home = TempDir::new().unwrap();
    let places = Places::under(home.path().canonicalize().unwrap());
    fs::create_dir(places.home.join("shop")).unwrap();
    (home, Project::around(&places.home.join("shop"), places))
}

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn file(project: &Project, name: &str, content: impl AsRef<[u8]>) -> [Keep; 1] {
    let path = project.root.join(name);
    fs::create_dir_all(path.parent().unwrap())
        .and_then(|()| fs::write(&path, content))
        .unwrap();
    [Keep::Path(path)]
}

fn restore(store: &Store, kept: &Kept) -> Restored {
    store
        .restore(&kept.changes(&[]), Purpose::Undo, "undo")
        .unwrap()
}

fn blob_count(store: &Store) -> usize {
    fs::read_dir(store.blobs().folder).unwrap().count()
}

fn labels(store: &Store) -> Vec<String> {
    headers(store.list().into_iter())
        .map(|header| header.label)
        .collect()
}

#[test]
fn equal_content_is_stored_once() {
    let (_home, project) = project();
    let store = Store::of(&project, &LIMITS);
    let what = [file(&project, "a", "same"), file(&project, "b", "same")].concat();
    store.rescue("0000", "first", &what, soon()).unwrap();
    file(&project, "a", "else");
    store.rescue("1111", "second", &what, soon()).unwrap();
    assert_eq!(
        (labels(&store), blob_count(&store)),
        (vec!["second".into(), "first".into()], 2)
    );
}

#[test]
fn a_full_store_drops_checkpoints_before_losses() {
    let (_home, project) = project();
    let store = Store::of(&project, &LIMITS);
    let mut kept = Vec::new();
    for number in 1..=7 {
        let purpose = if [2, 3, 5].contains(&number) {
            Purpose::Checkpoint
        } else {
            Purpose::Rescue
        };
        let (what, blobs) = (file(&project, "a", vec![number; 500_000]), store.blobs());
        let items = store.capture(Some(&blobs), u64::MAX, soon()).all(&what);
        let label = format!("{purpose} {number}");
        let copy = Kept::new(purpose, &fresh_id(), &label, &project, items.unwrap());
        store.record(&copy, &blobs).unwrap();
        store.tidy(soon()).unwrap();
        assert_eq!(blob_count(&store), labels(&store).len());
        kept.push(labels(&store).join(", "));
    }
    assert_eq!(kept[4], "checkpoint 5, rescue 4, rescue 1");
    assert_eq!(kept[6], "rescue 7, rescue 6, rescue 4");
}

#[test]
fn old_copies_and_idle_conversations_go() {
    let (_home, project) = project();
    let store = Store::of(&project, &LIMITS);
    let mut old = store
        .rescue("0000", "old", &file(&project, "a", "old"), soon())
        .unwrap()
        .unwrap();
    old.time -= SignedDuration::from_hours(31 * 24);
    fs::rename(&old.file, old.with_settled(false).file).unwrap();
    store
        .rescue("1111", "new", &file(&project, "a", "new"), soon())
        .unwrap();
    let [idle, active] = ["idle", "active"].map(|name| project.conversation(name).path);
    [&idle, &active]
        .map(fs::create_dir_all)
        .into_iter()
        .for_each(Result::unwrap);
    File::open(&idle)
        .unwrap()
        .set_times(FileTimes::new().set_modified(SystemTime::UNIX_EPOCH))
        .unwrap();
    store.tidy(soon()).unwrap();
    assert_eq!(
        (labels(&store), blob_count(&store)),
        (vec!["new".into()], 1)
    );
    assert_eq!((idle.exists(), active.exists()), (false, true));
}

#[test]
fn a_passed_deadline_keeps_nothing() {
    let (_home, project) = project();
    let store = Store::of(&project, &LIMITS);
    let late = store.rescue(
        "0000",
        "late",
        &file(&project, "a", "work"),
        Instant::now() - Duration::from_millis(1),
    );
    assert!(matches!(late, Err(KeepError::TooSlow)) && store.list().is_empty());
}

#[test]
fn a_restore_replaces_other_kinds_of_file_and_never_writes_through_a_new_link() {
    let (_home, project) = project();
    let (store, at) = (Store::of(&project, &LIMITS), |name| project.root.join(name));
    let what = [
        file(&project, "was-file", "1"),
        file(&project, "parent/child", "2"),
        [Keep::Path(at("was-folder"))],
    ];
    file(&project, "was-folder/inner", "3");
    let kept = store
        .rescue("0000", "all", &what.concat(), soon())
        .unwrap()
        .unwrap()
        .load()
        .unwrap();
    fs::remove_dir_all(&project.root).unwrap();
    for (name, content) in [
        ("was-file/inner", "4"),
        ("parent", "5"),
        ("elsewhere/inner", "6"),
    ] {
        file(&project, name, content);
    }
    os::symlink("elsewhere".as_ref(), &at("was-folder")).unwrap();
    let texts = |names: [&'static str; 3]| {
        names
            .map(|name| fs::read_to_string(at(name)).unwrap())
            .concat()
    };

    let restored = restore(&store, &kept);
    assert_eq!(
        texts(["was-file", "parent/child", "was-folder/inner"]),
        "123",
        "{restored:?}"
    );
    let displaced = store.load(&restored.displaced.unwrap()).unwrap();
    restore(&store, &displaced);
    assert_eq!(
        texts(["was-file/inner", "parent", "was-folder/inner"]),
        "456"
    );
}

#[test]
fn a_damaged_blob_overwrites_nothing() {
    let (_home, project) = project();
    let store = Store::of(&project, &LIMITS);
    let kept = store
        .rescue("0000", "a", &file(&project, "a", "old"), soon())
        .unwrap()
        .unwrap()
        .load()
        .unwrap();
    fs::write(store.blob(kept.items[0].body.blob().unwrap().0), "bad").unwrap();
    file(&project, "a", "new");
    assert_eq!(restore(&store, &kept).failures, ["a: its copy is damaged"]);
    assert_eq!(fs::read_to_string(project.root.join("a")).unwrap(), "new");
}
