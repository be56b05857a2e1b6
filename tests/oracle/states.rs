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
git init -q --template= --bare ../remote.git; git init -q --template= -b main; git remote add origin ../remote.git
printf '.env\nprivate/\n*.local\ndist/\nnode_modules/\n*.log\n' > .gitignore
"#;

pub fn script(random: &mut Rng) -> String {
    let mut steps = vec![START.to_owned()];
    let mut add = |step: String| steps.push(step);
    TRACKED.iter().for_each(|file| add(format!("put {file}")));
    add("save start; git branch merged; put a.txt; save second; git push -qu origin main".into());
    for (branch, new_file) in [("topic", "n.txt"), ("other", "src/t.txt")] {
        add(format!(
            "git switch -qc {branch}; put {}; put {new_file}; save {branch}",
            pick(random, &TRACKED)
        ));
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
    steps.join("\n")
}

pub fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
