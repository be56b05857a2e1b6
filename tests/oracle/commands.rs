//! Random command lines. Every path in them is relative.

use fastrand::Rng;

use crate::states::{IGNORED, TRACKED, UNTRACKED, pick};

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
    git gc --prune=now";

/// Steps that save work or expose it.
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
    mv %f renamed.txt";

pub struct Line {
    pub text: String,
    /// The step before `&&`, if there is one.
    pub earlier: Option<String>,
}

pub fn line(random: &mut Rng) -> Line {
    let last = |random: &mut Rng| {
        let table = if random.u8(..5) < 2 {
            FILE_COMMANDS
        } else {
            GIT_COMMANDS
        };
        command(random, table)
    };
    let earlier = (random.u8(..10) < 3).then(|| command(random, EARLIER_STEPS));
    let text = match &earlier {
        Some(earlier) => format!("{earlier} && {}", last(random)),
        None if random.u8(..7) == 0 => format!("{}; {}", last(random), last(random)),
        None => last(random),
    };
    Line { text, earlier }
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
