//! The project that the lines run in. Each file holds a token of its own.

use std::fmt::Write;

use fastrand::Rng;

use crate::states::{self, State};

pub struct Project {
    /// Its script builds `~/template`, which is the home that each line starts from.
    pub state: State,
    /// Those that git doesn't hold, and no build makes.
    pub unsaved_tokens: Vec<String>,
}

/// The files that a project may have.
pub const FILES: &[&str] = &[
    "notes.txt",
    "todo.md",
    "my plan.txt",
    "drafts/idea.md",
    "drafts/list.txt",
    "drafts/old/first.md",
    "src/app.ts",
    "src/util.ts",
    "src/[id]/page.ts",
    "docs/guide.md",
    "docs/notes.txt",
];
pub const BUILT: &[&str] = &[
    "dist/app.js",
    "dist/assets/main.css",
    "node_modules/pad/index.js",
];
pub const FOLDERS: &[&str] = &[
    "drafts",
    "drafts/old",
    "src",
    "docs",
    "dist",
    "node_modules",
];

pub fn project(random: &mut Rng) -> Project {
    let (mut committed, mut later, mut unsaved_tokens) = (String::new(), String::new(), Vec::new());
    let write = |script: &mut String, file: &str, text: &str| {
        writeln!(
            script,
            "mkdir -p \"$(dirname '{file}')\"; printf 'first line\\n{text}\\n' > '{file}'"
        )
        .unwrap();
    };
    for (index, file) in FILES.iter().enumerate() {
        let (is_tracked, is_unsaved) = (random.u8(..3) > 0, random.u8(..5) < 2);
        if is_tracked {
            write(&mut committed, file, &format!("committed-{index}"));
        }
        if is_unsaved {
            let token = format!("token-{index};");
            write(&mut later, file, &token);
            unsaved_tokens.push(token);
        }
    }
    BUILT
        .iter()
        .for_each(|file| write(&mut later, file, "built"));
    let script = format!(
        "mkdir -p ~/template/project ~/temp; cd ~/template/project; git init -q --template=
        printf 'dist/\\nnode_modules/\\n' > .gitignore
        {committed} git add .; git commit -qm Start
        {later}"
    );
    let state = State {
        script,
        shell: "bash",
        has_locked_folder: false,
        ..states::state(random)
    };
    Project {
        state,
        unsaved_tokens,
    }
}
