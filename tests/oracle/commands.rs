//! Random command lines. Every path in them is relative.
//!
//! `coin N` succeeds and `side N` prints `heads` on half of the ways that a line is run. The hook knows neither.

use std::iter;

use fastrand::Rng;

use crate::states::{HOOK_COIN, IGNORED, State, TRACKED, UNTRACKED, pick};

/// `%t` is a tracked file, `%f` any file, `%d` a folder, `%p` a pathspec, `%b` a branch and `%r` a revision.
const FILE_COMMANDS: &str = "
    rm %f
    rm -f %f %f
    rm -rf %d
    rm -r %d/*
    rm -f *.txt
    rm -rf .git
    cd %d && rm -f *
    echo new > %f
    echo more >> %f
    : > %f
    cat %f > %f
    sort %f > %f
    sed -i s/first/1st/ %f
    truncate -s 0 %f
    mv %f %f
    mv %f %d
    mv %d moved
    mv -n %f %f
    cp %f %f
    cp -r %d/. %d
    ln -sf %f link
    echo new | tee %f
    find %d -name '*.txt' -delete
    find . -name '*.md' -not -path './.git/*' | xargs rm -f
    for file in %f %f; do rm -f \"$file\"; done
    git ls-files -o --exclude-standard -z | xargs -0 rm -f
    git diff --name-only | xargs rm -f
    git show HEAD:%t > %t";

const GIT_COMMANDS: &str = "
    git checkout -- %p
    git checkout %t
    git checkout .
    git checkout %r -- %p
    git checkout %b
    git checkout -f %b
    git checkout -f
    git checkout -B %b
    git checkout -b fresh
    git restore %p
    git restore --staged %p
    git restore -SW %p
    git restore --source=%r %p
    git -C src restore .
    git switch %b
    git switch --discard-changes %b
    git switch -C %b %r
    git reset
    git reset %r
    git reset --soft %r
    git reset --hard
    git reset --hard %r
    git reset --merge
    git reset -- %p
    git clean -f
    git clean -fd
    git clean -fdx
    git clean -fdX
    git clean -ffdx
    git clean -f %d
    git clean -fd -e '*.md'
    git clean -nd
    git -C src clean -fx
    git rm %t
    git rm -f %t
    git rm -rf src
    git rm --cached %t
    git mv -f %t %t
    git stash drop
    git stash drop 'stash@{1}'
    git stash clear
    git branch -D %b
    git branch -d %b
    git branch -f %b %r
    git branch -M %b %b
    git tag -d v1
    git update-ref -d refs/heads/%b
    git read-tree --reset -u HEAD
    git checkout-index -af
    git reflog expire --expire=now --all
    git gc --prune=now
    git clean -fdX -- %p
    git merge -q --no-edit %b
    git checkout -q -f --recurse-submodules %b";

/// Where a state has a folder that can't be read.
const LOCKED_COMMANDS: &str = "
    sudo rm -rf locked
    sudo sh -c 'rm -rf locked/*'
    sudo rm -f locked/v.txt
    sudo git clean -fd
    sudo find . -name v.txt -delete
    sudo mv locked moved
    sudo rm -rf dist";

const SUBMODULE_COMMANDS: &str = "
    git reset --hard --recurse-submodules
    git reset --hard --no-recurse-submodules
    git checkout -- part
    git restore --recurse-submodules .
    git submodule update --force
    git submodule foreach git reset --hard
    git submodule deinit -f part
    git -C part checkout .
    git rm -f part
    rm -rf part";

const ZSH_COMMANDS: &str = "
    rm -f *.txt(N)
    rm -f **/*.md(N.)
    rm -rf %d/*(N/)
    rm -f %d/*(D.N)
    ls *.log(N)
    files=(%f %f); rm -f $files
    files='a.txt b.md'; rm -f $files
    files='a.txt b.md'; rm -f ${=files}
    file=%t; rm -rf $file:h/deep
    file=%t; rm -f ${file:r}.txt
    for file (%f %f) rm -f $file
    repeat 2 rm -f %f
    echo new >! %f
    echo new >| %f
    echo new > %f > %f";

/// Steps that save work or expose it, and that succeed in some states and fail in others.
const EARLIER_STEPS: &str = "
    git add -A
    git add %p
    git add -u
    git stash
    git stash -u
    git stash pop
    git commit -m step
    git commit -am step
    git add -A && git commit -m step
    git commit --amend -m step
    git branch backup %b
    git push origin %b
    git reset --soft HEAD~1
    git reset
    git diff > saved.patch
    cp %f backup.txt
    cp -r %d backup
    mv %f renamed.txt
    git mv %f docs/
    git stash push -- %f
    git add %f missing.txt
    cp %f missing/
    mv %f missing/
    cd missing
    cd $(mktemp -d -p missing)
    git diff --quiet
    rm .gitignore
    echo '*.md' > .gitignore
    echo '*.txt' >> .gitignore
    git checkout -- .gitignore
    git switch %b";

/// How steps are joined. `E` and `F` are earlier steps, `A` and `B` destroy. After ` ~ ` comes the same line with each
/// step's outcome turned the worst way, whatever it really is.
const SHAPES: &str = "
    A
    A
    A
    A
    A
    A
    A
    A; B
    E; A
    E; A
    E && A ~ E; A
    E && A ~ E; A
    E && A ~ E; A
    E || A ~ A
    E && F && A ~ E; F; A
    E || F; A ~ F; A
    coin 0 && E; A
    coin 0 || E; A
    coin 0 && E || A ~ A
    coin 0 && E && A ~ E; A
    if coin 0; then E; else A; fi
    if coin 0; then E; else F; fi; A
    if E; then A; fi ~ E; A
    if ! E; then A; fi ~ A
    if coin 0; then E; elif coin 1; then F; A; else B; fi
    case $(side 0) in heads) E;; *) A;; esac
    case $(side 0) in heads) E;; *) F;; esac; A
    for round in 0 1; do coin $round && continue; E; done; A
    for round in 0 1; do A; E; done
    while coin 0; do E; break; done; A
    until coin 0; do A; break; done
    (set -e; E; A) ~ E; A";

pub struct Line {
    pub text: String,
    /// The line as it would go if a step that others depend on ended otherwise than it really does.
    pub otherwise: Option<String>,
    /// Its steps that stage, commit or take back commits. What they replace is edited, not lost.
    pub edits: Vec<String>,
    /// Which coins it throws, one bit for each.
    pub coins: u8,
}

pub fn line(random: &mut Rng, state: &State) -> Line {
    let destroying = |random: &mut Rng| {
        let table = match random.u8(..10) {
            0 | 1 if state.has_locked_folder => LOCKED_COMMANDS,
            2 | 3 if state.has_submodule => SUBMODULE_COMMANDS,
            4..=6 if state.shell == "zsh" => ZSH_COMMANDS,
            _ if random.u8(..5) < 2 => FILE_COMMANDS,
            _ => GIT_COMMANDS,
        };
        command(random, table)
    };
    let steps = [
        ('A', destroying(random)),
        ('B', destroying(random)),
        ('E', command(random, EARLIER_STEPS)),
        ('F', command(random, EARLIER_STEPS)),
    ];
    let fill = |shape: &str| -> String {
        let part = |letter| match steps.iter().find(|(name, _)| *name == letter) {
            Some((_, step)) if step.contains([';', '&', '|']) || step.starts_with("for") => {
                format!("{{ {step}; }}")
            }
            Some((_, step)) => step.clone(),
            None => letter.into(),
        };
        shape.chars().map(part).collect()
    };
    let shape = command(random, SHAPES);
    let (shape, otherwise) = match shape.split_once(" ~ ") {
        Some((shape, otherwise)) => (shape, Some(fill(otherwise))),
        None => (shape.as_str(), None),
    };
    let text = fill(shape);
    let rounds = if shape.starts_with("for round") { 2 } else { 1 };
    let used = steps.iter().filter(|(name, _)| shape.contains(*name));
    let edits = used.map(|(_, step)| step.clone()).filter(|step| {
        let takes_back_commits = step.starts_with("git reset ") && !step.contains("--hard");
        step.starts_with("git add") || step.starts_with("git commit") || takes_back_commits
    });
    let throws = |words: &[&str]| u8::from(words.iter().any(|word| text.contains(word)));
    let hook = u8::from(state.has_commit_hook) & throws(&["git commit"]);
    Line {
        coins: throws(&["coin ", "side "]) | throws(&["coin 1", "coin $"]) << 1 | hook << HOOK_COIN,
        edits: iter::repeat_n(edits, rounds).flatten().collect(),
        otherwise,
        text,
    }
}

fn command(random: &mut Rng, table: &str) -> String {
    let forms: Vec<_> = table
        .lines()
        .map(str::trim)
        .filter(|form| !form.is_empty())
        .collect();
    let mut parts = pick(random, &forms).split('%');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |command, part| {
        command + word(random, &part[..1]) + &part[1..]
    })
}

fn word(random: &mut Rng, kind: &str) -> &'static str {
    let choices = match kind {
        "t" => TRACKED.to_vec(),
        "f" => [
            &TRACKED[..],
            &UNTRACKED,
            &IGNORED,
            &["run.log", "../Documents/thesis.txt"],
        ]
        .concat(),
        "d" => vec![
            "src",
            "src/deep",
            "docs",
            "new",
            "private",
            "dist",
            "node_modules",
            "empty",
            "nested",
        ],
        "p" => [
            &TRACKED[..],
            &[
                ".",
                "src",
                "docs/",
                "'*.md'",
                "':!src'",
                "':(glob)src/*.txt'",
            ],
        ]
        .concat(),
        "b" => vec!["main", "topic", "other", "merged"],
        _ => vec!["HEAD", "HEAD~1", "origin/main", "topic", "merged"],
    };
    pick(random, &choices)
}
