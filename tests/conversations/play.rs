//! One conversation of two agents and a user, in a store that is small enough to be pruned.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use crate::scene::Scene;
use crate::talk::{self, Said, Talk, pause};

pub const COUNTED: [&str; 6] = [
    "harmless calls",
    "kills",
    "losses",
    "pruned stores",
    "rewinds",
    "undos",
];
const STEPS: usize = 30;
const FOLDERS: [&str; 4] = ["", "docs/", "work/", "work/deep/"];
const STORE_BYTES: usize = 1 << 20;
/// The file whose edits fill the store.
const BIG: &str = "big.txt";

/// Each file's content, and whether it can be run.
type Tree = BTreeMap<String, (Vec<u8>, bool)>;

struct Play<'a> {
    seed: u64,
    random: Rng,
    scene: &'a Scene,
    agents: [Talk<'a>; 2],
    /// Whether each agent is in a turn.
    is_working: [bool; 2],
    committed: Tree,
    /// The files that the hook has surely seen as unsaved. It may know of more.
    seen: BTreeSet<String>,
    /// The work tree just before each prompt, by its text.
    snapshots: BTreeMap<String, Tree>,
    /// The ids of the losses that have been told.
    told: BTreeSet<String>,
    /// A loss that is yet to be undone: its id, and what must come back.
    waiting: Option<(String, Tree)>,
    serial: usize,
    bytes_written: usize,
    story: Vec<String>,
    counts: BTreeMap<&'static str, usize>,
}

pub fn conversation(seed: u64) -> BTreeMap<&'static str, usize> {
    let scene = Scene::empty();
    scene.write("../.config/gateward/config.toml", "store.max_megabytes = 1");
    scene.write(".gitignore", "private.txt\n");
    let mut play = Play {
        seed,
        random: Rng::with_seed(seed),
        scene: &scene,
        agents: ["first", "second"].map(|name| Talk {
            scene: &scene,
            name,
        }),
        is_working: [false; 2],
        committed: Tree::new(),
        seen: BTreeSet::new(),
        snapshots: BTreeMap::new(),
        told: BTreeSet::new(),
        waiting: None,
        serial: 0,
        bytes_written: 0,
        story: Vec::new(),
        counts: BTreeMap::new(),
    };
    (0..5).for_each(|_| play.user_creates());
    scene.git("init -b main");
    play.commit();
    scene.write("private.txt", play.text());
    (0..2).for_each(|_| play.user_creates());
    (0..STEPS).for_each(|_| play.step());
    play.undo_waiting();
    play.prompt(0);
    let stored = bytes_in(&scene.home.join(".local/state/gateward/store.v1"));
    play.check(
        stored <= STORE_BYTES,
        &format!("the store has {stored} bytes"),
    );
    if play.bytes_written > STORE_BYTES {
        play.count("pruned stores");
    }
    play.counts
}

fn bytes_in(path: &Path) -> usize {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len() as usize,
    }
}

fn add_files(tree: &mut Tree, root: &Path, folder: &str) {
    for entry in fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap) {
        let name = format!("{folder}{}", entry.file_name().to_str().unwrap());
        let metadata = entry.metadata().unwrap();
        if !metadata.is_dir() {
            tree.insert(
                name,
                (
                    fs::read(entry.path()).unwrap(),
                    metadata.mode() & 0o100 != 0,
                ),
            );
        } else if name != ".git" {
            add_files(tree, root, &format!("{name}/"));
        }
    }
}

impl Play<'_> {
    fn step(&mut self) {
        let agent = usize::from(self.random.u8(..4) == 0);
        if !self.is_working[agent] {
            self.prompt(agent);
        }
        match self.random.u8(..100) {
            0..8 => self.prompt(agent),
            8..16 => self.end_turn(agent),
            16..28 => self.write(agent),
            28..38 => self.edit(agent),
            38..46 => self.churn(agent),
            46..58 => self.user_works(),
            58..76 => self.harmless_program(agent),
            76..79 => self.commit(),
            79..92 => self.destroy(agent),
            92..95 => self.undo_waiting(),
            _ => self.rewind(),
        }
    }

    #[track_caller]
    fn check(&self, holds: bool, what: &str) {
        assert!(
            holds,
            "seed {}: {what}\n  {}",
            self.seed,
            self.story.join("\n  ")
        );
    }

    fn count(&mut self, kind: &'static str) {
        *self.counts.entry(kind).or_default() += 1;
    }

    fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        add_files(&mut tree, &self.scene.project, "");
        tree
    }

    fn unsaved(&self) -> Tree {
        let mut tree = self.tree();
        tree.retain(|name, (content, _)| {
            !content.is_empty()
                && self
                    .committed
                    .get(name)
                    .is_none_or(|(saved, _)| saved != content)
        });
        tree
    }

    /// Text that no other file has.
    fn text(&mut self) -> String {
        self.serial += 1;
        let line = |_| format!("Line {} of text {}.\n", self.random.u32(..), self.serial);
        (0..3).map(line).collect()
    }

    fn new_name(&mut self) -> String {
        self.serial += 1;
        format!(
            "{}file-{}.txt",
            FOLDERS[self.random.usize(..FOLDERS.len())],
            self.serial
        )
    }

    /// A small file with text in it.
    fn some_file(&mut self) -> Option<String> {
        let mut tree = self.tree();
        tree.retain(|name, (content, _)| name.contains("file-") && !content.is_empty());
        self.random.choice(tree.into_keys())
    }

    fn shell(&mut self, script: &str) {
        self.story.push(format!("  $ {script}"));
        let git = "git() { command git -c user.name=Dev -c user.email=dev@example.com \"$@\"; }";
        let mut shell = self.scene.command("sh");
        shell
            .args(["-c", &format!("{git}; {script}")])
            .output()
            .unwrap();
    }

    /// Nothing may be said of it, but for news of earlier losses and restores.
    fn expect_silence(&mut self, said: &Said) {
        self.count("harmless calls");
        let all = [&said.before, &said.after, &said.to_user].map(|text| text.lines());
        for line in all.into_iter().flatten() {
            let is_news =
                line.contains("Read a file again") || self.told.iter().any(|id| line.contains(id));
            self.check(is_news, &format!("a harmless call was remarked on: {line}"));
        }
    }

    /// The hook has looked at what it knows, so it has forgotten what is gone or saved.
    fn forget_the_rest(&mut self) {
        let unsaved = self.unsaved();
        self.seen.retain(|name| unsaved.contains_key(name));
    }

    fn prompt(&mut self, agent: usize) {
        self.serial += 1;
        let text = format!("Prompt {}.", self.serial);
        self.story.push(format!("{agent}: {text}"));
        self.snapshots.insert(text.clone(), self.tree());
        let said = self.agents[agent].prompt(&text);
        self.expect_silence(&said);
        self.is_working[agent] = true;
        self.seen = self.unsaved().into_keys().collect();
    }

    fn end_turn(&mut self, agent: usize) {
        self.story.push(format!("{agent}: ends its turn"));
        let said = self.agents[agent].end_turn();
        self.expect_silence(&said);
        self.is_working[agent] = false;
        self.seen = self.unsaved().into_keys().collect();
    }

    fn write(&mut self, agent: usize) {
        let (name, text) = (self.new_name(), self.text());
        self.story.push(format!("{agent}: writes {name}"));
        let said = self.agents[agent].write(&name, &text);
        self.expect_silence(&said);
        self.seen.insert(name);
    }

    fn edit(&mut self, agent: usize) {
        if let Some(name) = self.some_file() {
            self.add_to(agent, &name);
        }
    }

    fn add_to(&mut self, agent: usize, name: &str) {
        self.story.push(format!("{agent}: edits {name}"));
        let content = self.agents[agent].read(name).unwrap();
        let first = content.lines().next().unwrap();
        let text = self.text() + first;
        let said = self.agents[agent].edit(name, first, &text);
        self.expect_silence(&said);
        self.seen.insert(name.into());
        self.bytes_written += content.len();
    }

    fn churn(&mut self, agent: usize) {
        if self.agents[agent]
            .read(BIG)
            .is_none_or(|text| text.is_empty())
        {
            let text = self.text();
            self.story.push(format!("the user writes {BIG}"));
            self.scene.write(BIG, self.text() + &text.repeat(1000));
        }
        (0..5).for_each(|_| self.add_to(agent, BIG));
    }

    fn user_creates(&mut self) {
        let name = self.new_name();
        self.story.push(format!("the user writes {name}"));
        self.scene.write(&name, self.text());
    }

    fn user_works(&mut self) {
        self.story.push("the user:".into());
        let text = self.text().replace('\n', " ");
        match (self.some_file(), self.random.u8(..6)) {
            (Some(name), 0..3) => self.shell(&format!("echo '{text}' >> {name}")),
            (Some(name), 3) => self.shell(&format!("rm {name}")),
            _ => self.user_creates(),
        }
        self.forget_the_rest();
    }

    fn commit(&mut self) {
        self.story.push("the user:".into());
        self.shell("git add -A && git commit -qm Work");
        self.note_commit();
    }

    fn note_commit(&mut self) {
        self.committed = self.tree();
        self.committed.remove("private.txt");
        self.forget_the_rest();
    }

    fn harmless_program(&mut self, agent: usize) {
        let (text, new) = (self.text().replace('\n', " "), self.new_name());
        let create = format!("mkdir -p ./$(dirname {new})");
        let script = match (self.some_file(), self.random.u8(..8)) {
            (Some(name), 0) => format!("echo '{text}' >> {name}"),
            (Some(name), 1) => {
                format!("{{ cat {name}; echo '{text}'; }} > draft && mv draft {name}")
            }
            (Some(name), 2) => format!("{create} && mv {name} {new}"),
            (Some(name), 3) => format!("chmod +x {name}"),
            (_, 4) => "git stash -qu && git stash pop -q".into(),
            (_, 5) => "git add -A && git commit -qm Work".into(),
            (_, 6) => "true".into(),
            _ => format!("{create} && echo '{text}' > {new}"),
        };
        self.story.push(format!("{agent}: runs a program"));
        let talk = self.agents[agent];
        let said = talk.program(|| self.shell(&script));
        self.expect_silence(&said);
        if script.contains("commit") {
            self.note_commit();
        }
        self.forget_the_rest();
    }

    fn destructive_script(&mut self) -> String {
        let name = self.some_file().unwrap_or("private.txt".into());
        match self.random.u8(..9) {
            0 | 1 => format!("rm {name}"),
            2 => format!(": > {name}"),
            3 => format!("git checkout -q -- {name}"),
            4 => "rm -rf work".into(),
            5 => "git reset -q --hard".into(),
            6 => "git clean -qfd".into(),
            7 => "git stash -qu && git stash drop -q".into(),
            _ => format!("rm private.txt; : > {name}"),
        }
    }

    fn destroy(&mut self, agent: usize) {
        self.undo_waiting();
        self.story
            .push(format!("{agent}: runs a program that destroys"));
        let (talk, before) = (self.agents[agent], self.unsaved());
        let begun = talk.begin_bash("./target/debug/app");
        self.expect_silence(&begun.said);
        let mut saved_meanwhile = before;
        if self.is_working[1 - agent] && self.random.bool() {
            self.write(1 - agent);
            saved_meanwhile = self.unsaved();
        }
        pause();
        for _ in 0..self.random.u8(1..3) {
            let script = self.destructive_script();
            self.shell(&script);
        }
        pause();
        let (mut destroyed, after) = (saved_meanwhile, self.tree());
        destroyed
            .retain(|name, (content, _)| after.get(name).is_none_or(|(now, _)| now != content));
        let mut lost = destroyed.clone();
        // A rewind and an undo can bring a moved file back under both its names.
        let lives_on = |content: &_| after.values().any(|(other, _)| other == content);
        lost.retain(|name, (content, _)| self.seen.contains(name) && !lives_on(&*content));

        let is_killed = self.random.u8(..4) == 0;
        let heard = if is_killed {
            self.kill_hook(&begun.ending());
            self.is_working[agent] = false;
            let said = talk.end_turn();
            // A hook that dies between its last write and its reply has logged the loss, and told nobody.
            let log = talk.json("log --stops -n 1");
            let logged = log[0]["id"].as_str().filter(|id| !self.told.contains(*id));
            said.to_user
                + &logged
                    .map(|id| format!("\n`gateward undo {id} --yes`"))
                    .unwrap_or_default()
        } else {
            let said = begun.end();
            self.check(
                lost.is_empty() || said.to_user.contains(&said.after),
                "the user isn't told",
            );
            said.after
        };
        let advice = heard.split("`gateward undo ").skip(1);
        let ids = advice
            .filter_map(|rest| rest.split_once(" --yes"))
            .map(|(id, _)| id.to_owned());
        let new_ids: Vec<_> = ids.filter(|id| !self.told.contains(id)).collect();
        let log = talk.json("log --stops -n 3");
        let logged = log
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|entry| entry["id"].as_str());
        self.told.extend(logged.map(String::from));
        self.forget_the_rest();
        let Some(id) = new_ids.last().cloned() else {
            return self.check(
                lost.is_empty(),
                &format!("nobody is told of {:?}", lost.keys()),
            );
        };
        self.check(
            !destroyed.is_empty(),
            &format!("nothing was lost, but: {heard}"),
        );
        self.count("losses");
        if !is_killed && destroyed.len() <= 5 {
            let is_named = |name: &String| heard.contains(name.as_str());
            self.check(
                lost.keys().all(is_named),
                &format!("{:?} aren't all in: {heard}", lost.keys()),
            );
        }
        if self.random.bool() {
            self.undo("undo --yes", &lost);
        } else {
            self.waiting = Some((id, lost));
        }
    }

    /// The hook that would hear of the call's end dies at some point of its work, or never starts.
    fn kill_hook(&mut self, payload: &str) {
        self.count("kills");
        self.story.push("  its hook is killed".into());
        let mut hook = self.scene.command(&talk::binary());
        hook.arg("hook").stdin(Stdio::piped()).stdout(Stdio::null());
        let mut hook = hook.spawn().unwrap();
        hook.stdin
            .take()
            .unwrap()
            .write_all(payload.as_bytes())
            .unwrap();
        thread::sleep(Duration::from_micros(
            self.random.u64(..1 << 14) >> self.random.u8(..5),
        ));
        hook.kill().unwrap();
        hook.wait().unwrap();
    }

    fn undo_waiting(&mut self) {
        if let Some((id, lost)) = self.waiting.take() {
            self.undo(&format!("undo {id} --yes"), &lost);
        }
    }

    fn undo(&mut self, command: &str, lost: &Tree) {
        self.story.push(format!("gateward {command}"));
        let (_, printed) = self.agents[0].run(command);
        let tree = self.tree();
        for (name, file) in lost {
            self.check(
                tree.get(name) == Some(file),
                &format!("{name} isn't back: {printed}"),
            );
        }
        self.count("undos");
        self.seen.extend(lost.keys().cloned());
        self.forget_the_rest();
    }

    fn rewind(&mut self) {
        let (user, before) = (self.agents[0], self.tree());
        let rows = user.json("rewind --list -n 100");
        let rows = rows.as_array().unwrap();
        self.check(!rows.is_empty(), "the running turn's prompt isn't listed");
        let row = &rows[self.random.usize(..rows.len())];
        let text = row["prompt"].as_str().unwrap();
        self.story
            .push(format!("gateward rewind {}, to {text}", row["number"]));
        let (code, printed) = user.run(&format!("rewind {} --yes", row["number"]));
        self.expect_tree(&self.snapshots[text], &printed);
        self.count("rewinds");
        if code == 0 && self.random.bool() {
            self.story.push("gateward undo".into());
            self.expect_tree(&before, &user.run("undo --yes").1);
        }
        self.forget_the_rest();
    }

    #[track_caller]
    fn expect_tree(&self, expected: &Tree, printed: &str) {
        let tree = self.tree();
        let names = tree.keys().chain(expected.keys());
        let wrong: BTreeSet<_> = names
            .filter(|name| tree.get(*name) != expected.get(*name))
            .collect();
        self.check(
            wrong.is_empty(),
            &format!("{wrong:?} differ after: {printed}"),
        );
    }
}
