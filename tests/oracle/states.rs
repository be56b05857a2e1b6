//! Scripts that build a repository in a random state.

use fastrand::Rng;

pub const TRACKED: [&str; 6] = [
    "a.txt",
    "b.md",
    "src/c.txt",
    "src/d.md",
    "src/deep/e.txt",
    "docs/f.md",
];
pub const UNTRACKED: [&str; 5] = [
    "n.txt",
    "src/o.md",
    "new/p.txt",
    "new/sub/q.md",
    "'two words.txt'",
];
pub const IGNORED: [&str; 3] = [".env", "private/r.txt", "src/s.local"];

/// `put FILE` writes a version that no other file has, and names its place for the reader of a failure.
const START: &str = r#"
put() { [[ $1 == */* && ! -d ${1%/*} ]] && mkdir -p "${1%/*}"; printf 'first line\ntoken-%s-%s;\n' $((++count)) "$1" > "$1"; }
save() { git add -A; git commit -qm "$1"; }
git init -q --template= --bare ../remote.git; git init -q --template= -b main $format; git remote add origin ../remote.git
printf '.env\nprivate/\n*.local\ndist/\nnode_modules/\n*.log\n' > .gitignore
"#;

const SUBMODULE: &str = "
git init -q --template= --bare -b main ../part.git; put part/w.txt
(cd part; git init -q --template= -b main $format; save part; git remote add origin ../../part.git; git push -qu origin main)
git submodule -q add ../part.git part; git submodule -q absorbgitdirs
";

/// The coin that decides whether the hook lets a commit through.
pub const HOOK_COIN: u8 = 2;

pub struct State {
    /// Builds it, in bash.
    pub script: String,
    /// The shell that runs the lines.
    pub shell: &'static str,
    pub has_submodule: bool,
    pub has_commit_hook: bool,
    /// Only `sudo` gets into the folder `locked`.
    pub has_locked_folder: bool,
}

pub fn state(random: &mut Rng) -> State {
    let mut state = State {
        script: String::new(),
        shell: pick(random, &["bash", "bash", "bash", "zsh"]),
        has_submodule: random.u8(..5) == 0,
        has_commit_hook: random.u8(..4) == 0,
        has_locked_folder: random.u8(..8) == 0,
    };
    state.script = script(random, &state);
    state
}

fn script(random: &mut Rng, state: &State) -> String {
    let format = pick(random, &["", "", "", "--ref-format=reftable"]);
    let mut steps = vec![format!("format={format}"), START.to_owned()];
    let mut add = |step: String| steps.push(step);
    if state.has_submodule {
        add(SUBMODULE.into());
    }
    TRACKED.iter().for_each(|file| add(format!("put {file}")));
    add("save start; git branch merged; put a.txt; save second; git push -qu origin main".into());
    for (branch, new_file) in [("topic", "n.txt"), ("other", "src/t.txt")] {
        add(format!(
            "git switch -qc {branch}; put {}; put {new_file}; save {branch}",
            pick(random, &TRACKED)
        ));
        let ignore_rules = [
            "",
            "",
            "put src/s.local; git add -f src/s.local; save local",
            "echo '*.log' > .gitignore; save rules",
        ];
        add(pick(random, &ignore_rules).into());
        add(pick(
            random,
            &["", "", "git push -qu origin HEAD", "git tag -f v1"],
        )
        .into());
        add("git switch -q main".into());
    }
    for _ in 0..random.u8(..3) {
        add(format!(
            "put {}; {}",
            pick(random, &TRACKED),
            pick(random, &["git stash -q", "put u.txt; git stash -qu"])
        ));
    }
    let local = format!("put {}; save local", pick(random, &TRACKED));
    let detached = format!("git switch -q --detach; {local}");
    add(pick(
        random,
        &["", "", &local, &local, "git switch -q topic", &detached],
    )
    .into());
    add(pick(
        random,
        &["", "", "git gc -q", "git update-index --index-version 4"],
    )
    .into());

    let calm = random.u8(2..8);
    for file in TRACKED {
        let changes = [
            "put F",
            "put F",
            "put F; git add F",
            "put F; git add F; put F",
            "put F; git add F; rm F",
            "put F; git add F; git show HEAD:F > F",
            "put F; chmod +x F",
            "rm F",
            "touch F",
            "git rm -q --cached F; put F",
        ];
        if random.u8(..calm) == 0 {
            add(pick(random, &changes).replace('F', file));
        }
    }
    for file in UNTRACKED {
        if random.u8(..calm) < 2 {
            add(pick(
                random,
                &[
                    "put F",
                    "put F",
                    "put F",
                    "put F; git add F",
                    "put F; git add -N F",
                    "put F; : > F",
                ],
            )
            .replace('F', file));
        }
    }
    IGNORED
        .iter()
        .filter(|_| random.u8(..calm) < 2)
        .for_each(|file| add(format!("put {file}")));
    add("mkdir -p dist node_modules/pad empty; echo built | tee dist/app.js node_modules/pad/index.js run.log".into());
    add("put ../Documents/thesis.txt".into());
    if random.u8(..6) == 0 {
        add(
            "put nested/g.txt; (cd nested; git init -q --template=; save nested); put nested/h.txt"
                .into(),
        );
    }
    let new_rule = r"printf 'new/\n# token-0-rule;\n' >> .gitignore";
    add(pick(random, &["", "", "", "", new_rule]).into());
    if state.has_submodule {
        add(pick(random, &["", "git config submodule.recurse true"]).into());
        add(pick(
            random,
            &["", "put part/w.txt", "put part/w.txt", "put part/x.txt"],
        )
        .into());
    }
    if state.has_locked_folder {
        add("put locked/v.txt".into());
    }
    if state.has_commit_hook {
        add(format!(
            "mkdir -p .git/hooks; echo 'coin {HOOK_COIN}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"
        ));
    }
    steps.join("\n")
}

pub fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
