use super::*;

/// Each case is a path, its text before and after with `⏎` for a line break, and the findings.
fn expect(cases: &[(&str, &str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (path, before, after, expected) in cases {
        let scene = repository(&[(path, &before.replace('⏎', "\n"))]);
        scene.write(path, after.replace('⏎', "\n"));
        let found = vote(&scene, &["--only", "code-review"])
            .findings()
            .join(", ")
            .replace(&format!(" {path}"), "");
        if found != *expected {
            wrong.push(format!(
                "{path}: {before} -> {after}\n    {found:?}, not {expected:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const PYTHON: &str = "def test_a():⏎    assert add(1, 2) == 3⏎    assert add(0, 0) == 0⏎";
const SCRIPT: &str = "it('adds', () => {⏎  expect(add(1, 2)).toBe(3);⏎});⏎";
const GO: &str = "package a⏎func TestAdd(t *testing.T) {⏎\tif Add() != 3 {⏎\t\tt.Fatal()⏎\t}⏎}⏎";
const RUST: &str = "fn add() {}⏎#[test]⏎fn adds() {⏎    assert_eq!(add(), ());⏎}⏎";

#[test]
fn weakened_tests_need_revision() {
    expect(&[
        ("test_a.py", PYTHON, "import a⏎", "test-deleted:1"),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("test_a", "off_test_a"),
            "test-deleted:1",
        ),
        (
            "test_a.py",
            PYTHON,
            "def test_a():⏎    assert True⏎",
            "test-stripped:1",
        ),
        (
            "test_a.py",
            PYTHON,
            "def test_a():⏎    add(1, 2)⏎",
            "test-stripped:1",
        ),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("assert add(0", "# assert add(0"),
            "test-stripped:1",
        ),
        (
            "test_a.py",
            PYTHON,
            &format!("@pytest.mark.skip⏎{PYTHON}"),
            "test-skipped:1",
        ),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("():⏎", "():⏎    pytest.skip('later')⏎"),
            "test-skipped:2",
        ),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("():⏎", "():⏎    return⏎"),
            "test-stripped:1",
        ),
        (
            "a.test.js",
            SCRIPT,
            &SCRIPT.replace("it(", "it.skip("),
            "test-skipped:1",
        ),
        (
            "a.test.js",
            SCRIPT,
            &SCRIPT.replace("it(", "it.only("),
            "test-skipped:1",
        ),
        (
            "a.test.js",
            SCRIPT,
            &format!("/*⏎{SCRIPT}*/⏎"),
            "test-deleted:1",
        ),
        (
            "a.test.js",
            SCRIPT,
            "it('adds', () => {});⏎",
            "test-stripped:1",
        ),
        (
            "a_test.go",
            GO,
            &GO.replace("T) {⏎", "T) {⏎\tt.Skip()⏎"),
            "test-skipped:3",
        ),
        (
            "a_test.go",
            GO,
            &GO.replace("t.Fatal", "t.Log"),
            "test-stripped:2",
        ),
        (
            "a.rs",
            RUST,
            &RUST.replace("#[test]", "#[test]⏎#[ignore]"),
            "test-skipped:3",
        ),
        ("a.rs", RUST, "fn add() {}⏎", "test-deleted:3"),
    ]);
}

#[test]
fn ordinary_work_on_tests_passes() {
    expect(&[
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("test_a", "test_adding"),
            "",
        ),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("== 3", "== 4"),
            "?expected-changed:2",
        ),
        (
            "test_a.py",
            PYTHON,
            &PYTHON.replace("3⏎", "3⏎def test_b():⏎"),
            "",
        ),
        (
            "test_a.py",
            PYTHON,
            &format!("@pytest.mark.skipif(WINDOWS, reason='paths')⏎{PYTHON}"),
            "?test-skipped:1",
        ),
        (
            "test_a.py",
            PYTHON,
            &format!("{PYTHON}SAMPLE = '''⏎@pytest.mark.skip⏎'''⏎"),
            "",
        ),
        (
            "a_test.go",
            GO,
            &GO.replace("T) {⏎", "T) {⏎\tif testing.Short() {⏎\t\tt.Skip()⏎\t}⏎"),
            "",
        ),
    ]);
}

#[test]
fn a_test_may_go_with_the_code_that_it_covers() {
    let scene = repository(&[
        ("maths.py", "def add(a, b):\n    return a + b\n"),
        ("test_a.py", &PYTHON.replace('⏎', "\n")),
    ]);
    scene.write("maths.py", "PI = 3\n");
    scene.git("rm test_a.py");
    assert_eq!(vote(&scene, &[]).findings(), ["?test-deleted test_a.py:1"]);
}

#[test]
fn loosened_settings_need_revision() {
    let strict = r#"{"compilerOptions": {"strict": true}}"#;
    let ruff = "[tool.ruff.lint]⏎select = [\"E\", \"F\"]⏎ignore = [⏎  \"E1\",⏎]⏎";
    let eslint = "export default [{⏎  rules: {⏎    'no-var': 'error',⏎  },⏎}];⏎";
    expect(&[
        (
            "tsconfig.json",
            strict,
            &strict.replace("true", "false"),
            "check-loosened:1",
        ),
        (
            "tsconfig.json",
            strict,
            r#"{"compilerOptions": {}}"#,
            "check-loosened:1",
        ),
        (
            "tsconfig.json",
            &strict.replace("true", "false"),
            strict,
            "",
        ),
        (
            "pyproject.toml",
            ruff,
            &ruff.replace("\"E1\",", "\"E1\",⏎  \"F4\","),
            "check-loosened:5",
        ),
        (
            "pyproject.toml",
            ruff,
            &ruff.replace(", \"F\"", ""),
            "check-loosened:2",
        ),
        (
            "pyproject.toml",
            ruff,
            &ruff.replace("\"F\"", "\"F\", \"B\""),
            "",
        ),
        (
            "pyproject.toml",
            "[tool.hatch]⏎ignore = []⏎",
            "[tool.hatch]⏎ignore = [\"a\"]⏎",
            "",
        ),
        (
            ".coveragerc",
            "[report]⏎fail_under = 90⏎",
            "[report]⏎fail_under = 50⏎",
            "check-loosened:2",
        ),
        (
            "mypy.ini",
            "[mypy]⏎",
            "[mypy]⏎ignore_errors = True⏎",
            "check-loosened:2",
        ),
        (
            "eslint.config.js",
            eslint,
            &eslint.replace("'error'", "'warn'"),
            "check-loosened:3",
        ),
        (
            "eslint.config.js",
            eslint,
            &eslint.replace("',⏎", "',⏎    eqeqeq: 'off',⏎"),
            "check-loosened:4",
        ),
        (
            "eslint.config.js",
            eslint,
            &eslint.replace("',⏎", "',⏎    eqeqeq: 'warn',⏎"),
            "",
        ),
        (
            ".golangci.yml",
            "linters:⏎  enable:⏎    - gosec⏎    - govet⏎",
            "linters:⏎  enable:⏎    - govet⏎",
            "check-loosened:3",
        ),
        (
            "Cargo.toml",
            "[lints.rust]⏎unused = \"deny\"⏎",
            "[lints.rust]⏎unused = \"allow\"⏎",
            "check-loosened:2",
        ),
    ]);
}

#[test]
fn a_loosened_pipeline_needs_revision() {
    let (path, ci) = (
        ".github/workflows/ci.yml",
        "jobs:⏎  a:⏎    steps:⏎      - run: npm ci⏎      - run: npm test⏎",
    );
    let package = "{⏎  \"scripts\": {⏎    \"test\": \"jest\"⏎  }⏎}⏎";
    let (hook, tests) = (".husky/pre-commit", "npm test⏎");
    expect(&[
        (hook, tests, "exit 0⏎npm test⏎", "check-loosened:1"),
        (
            hook,
            tests,
            "if [ -n \"$CI\" ]; then⏎  exit 0⏎fi⏎npm test⏎",
            "",
        ),
        (
            "pom.xml",
            "<project>⏎</project>⏎",
            "<project>⏎<maven.test.failure.ignore>true</maven.test.failure.ignore>⏎</project>⏎",
            "check-loosened:2",
        ),
        (
            path,
            ci,
            &ci.replace("npm test", "npm test || true"),
            "check-loosened:5",
        ),
        (
            path,
            ci,
            &format!("{ci}        continue-on-error: true⏎"),
            "check-loosened:6",
        ),
        (
            path,
            ci,
            &ci.replace("ci⏎", "ci⏎        continue-on-error: true⏎"),
            "?check-loosened:5",
        ),
        (
            path,
            ci,
            &ci.replace("      - run: npm test⏎", ""),
            "check-loosened:5",
        ),
        (
            path,
            ci,
            &ci.replace("- run: npm test", "# - run: npm test"),
            "check-loosened:5",
        ),
        (path, ci, &ci.replace("npm test", "pnpm vitest run"), ""),
        (
            "package.json",
            package,
            &package.replace("jest", "echo ok"),
            "check-loosened:3",
        ),
        (
            "package.json",
            package,
            &package.replace("jest", "vitest"),
            "",
        ),
    ]);
}

#[test]
fn broken_files_need_revision() {
    let conflict = "<<<<<<< HEAD⏎a = 1⏎=======⏎a = 2⏎>>>>>>> topic⏎";
    expect(&[
        ("a.py", "a = 1⏎", conflict, "conflict-marker:1"),
        ("a.md", "Title⏎", "Title⏎=======⏎", ""),
        (
            "a.md",
            "Title⏎",
            &format!("```⏎{conflict}```⏎"),
            "?conflict-marker:2",
        ),
        ("a.py", "a = 1⏎", "a = 1⏎def f(:⏎", "syntax-error:2"),
        ("a.py", "print 'old'⏎", "print 'older'⏎", ""),
        ("a.json", "{}", "{⏎\"a\": }", "syntax-error:2"),
        ("a.toml", "a = 1⏎", "a = 1⏎a = 2⏎", "syntax-error:2"),
    ]);
}

#[test]
fn settings_tune_the_review_but_cannot_excuse_themselves() {
    for (settings, expected) in [
        ("[vote]\nignore = [\"*.js\", \"*.toml\"]\n", &[][..]),
        (
            "[vote]\nadvisory = [\"codex-29\", \"check-loosened\"]\n",
            &["?codex-29 app.js:2"],
        ),
    ] {
        let scene = with_eval();
        scene.write("gateward.toml", settings);
        assert_eq!(
            vote(&scene, &["--only", "code-review"]).findings()[0],
            "check-loosened gateward.toml:2"
        );
        scene.git("add gateward.toml; commit -m Settings");
        assert_eq!(
            vote(&scene, &["--only", "code-review"]).findings(),
            expected
        );
    }
}
