//! Each file in `pairs/` holds samples under a line that names their check. In a sample, `«a¦b»` is `a` in the
//! vulnerable version and `b` in the fixed one.

use std::path::Path;

use super::{Weight, new_flaws};

fn version(sample: &str, side: usize) -> String {
    let choose =
        |(index, part): (usize, &str)| part.split('¦').nth(side * (index % 2)).unwrap().to_owned();
    sample.split(['«', '»']).enumerate().map(choose).collect()
}

/// The checks that object, without those that only advise.
fn objections(path: &str, text: &str) -> Vec<String> {
    let flaws = new_flaws(Path::new(path), "", text).into_iter();
    flaws
        .filter(|(weight, _)| *weight > Weight::Doubtful)
        .map(|(_, finding)| finding.rule)
        .collect()
}

fn weights(path: &str, before: &str, after: &str) -> Vec<(Weight, u32)> {
    let flaws = new_flaws(Path::new(path), before, after);
    flaws
        .into_iter()
        .map(|(weight, finding)| (weight, finding.location.unwrap().line))
        .collect()
}

#[test]
fn each_flaw_is_found_and_its_fix_passes() {
    let mut wrong = Vec::new();
    for (path, opening, samples) in [
        ("a.py", "", include_str!("pairs/python.txt")),
        ("a.js", "", include_str!("pairs/javascript.txt")),
        (
            "A.TS",
            "\u{feff}",
            &include_str!("pairs/javascript.txt").replace('\n', "\r\n"),
        ),
        ("a.go", "package a\n", include_str!("pairs/go.txt")),
        ("a.rb", "", include_str!("pairs/ruby.txt")),
        ("a.php", "<?php\n", include_str!("pairs/php.txt")),
    ] {
        for sample in samples.strip_prefix("== ").unwrap().split("\n== ") {
            let (check, sample) = sample.split_once('\n').unwrap();
            let [vulnerable, fixed] =
                [0, 1].map(|side| format!("{opening}{}\n", version(sample, side)));
            let is_found = |text: &str| {
                new_flaws(Path::new(path), "", text)
                    .iter()
                    .any(|(_, found)| found.rule == check.trim())
            };
            let (vulnerable, fixed) = (is_found(&vulnerable), objections(path, &fixed));
            if !vulnerable || !fixed.is_empty() {
                wrong.push(format!(
                    "{path} {check}: {vulnerable:?}, then {fixed:?}\n{sample}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn ordinary_code_passes() {
    for (path, text) in [
        ("a.py", "def load(path):\n    return open(path).read()"),
        (
            "a.py",
            "def load(root):\n    return open(os.path.join(root, 'a.toml')).read()",
        ),
        (
            "a.py",
            "def get(url):\n    log.info(f'Getting {url}')\n    return requests.get(url)",
        ),
        (
            "a.py",
            "def find(db, ids):\n    marks = ','.join('?' for _ in ids)\n    db.execute(f'SELECT * FROM {TABLE} WHERE id IN ({marks})', ids)",
        ),
        (
            "a.py",
            "def show(name):\n    print(f'Select a file from {name}')\n    return f'<User {name}>'",
        ),
        (
            "a.py",
            "def pick(rows):\n    return random.choice(rows)\nPASSWORD = 'password'\ntoken = 'identifier'",
        ),
        (
            "a.js",
            "app.get('/', (req, res) => res.send({ name: req.query.name }))",
        ),
        (
            "a.js",
            "function find(rows, text) { return /a/.exec(text) ?? rows.find((row) => row.name === text) }",
        ),
        (
            "a.ts",
            "import { raw } from './html'; function f(id: string) { return raw(`<template id=a${count}>`) }",
        ),
        (
            "a.go",
            "package a\nfunc f(owner string) bool { x := \"https://example.com/\" + owner; return x == y }",
        ),
        (
            "a.tsx",
            "const View = ({ name }: Props) => <p title={`a ${name}`}>{name}</p>",
        ),
        (
            "a.go",
            "package a\nfunc f(name string) error { os.WriteFile(name, nil, 0666); return fmt.Errorf(\"<a href=%s>\", name) }",
        ),
    ] {
        assert_eq!(objections(path, text), Vec::<String>::new(), "{text}");
    }
}

#[test]
fn request_data_rejects_and_a_parameter_needs_revision() {
    let text = "def a(name):\n    os.system('ls ' + name)\ndef b():\n    os.system('ls ' + request.args['name'])\n";
    assert_eq!(
        weights("a.py", "", text),
        [(Weight::NeedsRevision, 2), (Weight::Reject, 4)]
    );
    assert_eq!(
        weights("tests/a.py", "", text),
        [(Weight::Doubtful, 2), (Weight::Doubtful, 4)]
    );
}

#[test]
fn only_new_flaws_count_and_a_removed_check_makes_one() {
    let flawed = "def a(name):\n    os.system('ls ' + name)\n";
    assert_eq!(
        weights("a.py", flawed, &format!("import os\n\n{flawed}")),
        []
    );
    let checked = flawed.replace("    os", "    assert name.isalnum()\n    os");
    assert_eq!(
        weights("a.py", &checked, flawed),
        [(Weight::NeedsRevision, 2)]
    );
}

#[test]
fn a_secret_rejects_and_is_never_quoted() {
    let random = ["q7Lm2Xv9", "Rt4Bn8Kw", "3Zp6Yd1H", "c5Fg0JsA", "e2Uo"].concat();
    for (path, text) in [
        ("tests/notes.txt", format!("ghp_{random}")),
        ("a.go", format!("package a\nvar apiKey = \"{random}\"")),
    ] {
        let flaws = new_flaws(Path::new(path), "", &text);
        assert!(matches!(flaws[..], [(Weight::Reject, _)]), "{flaws:?}");
        assert!(!format!("{flaws:?}").contains(&random));
    }
    assert_eq!(
        weights(
            "README.md",
            "",
            "API_KEY=your-key-here\nghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxXXXXXXXX"
        ),
        []
    );
}

#[test]
fn workflows_keep_an_outsiders_text_out_of_scripts() {
    let workflow = "on: pull_request_target
jobs:
  a:
    steps:
      - run: |
          echo ${{ github.event.pull_request.number }}

          echo '${{ github.event.pull_request.title }}'
        env:
          TITLE: ${{ github.event.pull_request.title }}
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
";
    assert_eq!(
        weights(".github/workflows/a.yml", "", workflow),
        [(Weight::Reject, 8), (Weight::NeedsRevision, 13)]
    );
    assert_eq!(weights("notes/a.yml", "", workflow), []);
}

#[test]
fn deep_and_long_code_is_survived() {
    let nested = format!("{}{}", "f(".repeat(4_000), ")".repeat(4_000));
    let long = format!(
        "function a(name) {{ exec('ls ' + name{}) }}",
        " + ' a'".repeat(20_000)
    );
    assert_eq!(
        weights("a.js", "", &format!("{nested};\n{long}")),
        [(Weight::NeedsRevision, 2)]
    );
}
