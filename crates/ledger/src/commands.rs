//! What a program is for, as far as its name and arguments tell.

use gateward_model::text::listed;

const TEST_RUNNERS: &str = "ava bats behat behave busted ctest cucumber cucumber-js ginkgo gotestsum jasmine jest karma \
    mocha nose2 nox paratest pest phpunit prove py.test pytest rspec tap testthat tox vitest";
/// Programs whose first words name a task, a subcommand, a module or a script.
const TASK_RUNNERS: &str = "ant bash bazel bazelisk bun cabal cargo composer cypress dart deno docker docker-compose dotnet \
    flutter gmake go gradle gradlew hatch invoke just lein lerna mage make meson mise mix moon mvn mvnw ng ninja node npm nx \
    pdm php pixi playwright pnpm poe py python rails rake ruby sbt sh stack swift task ts-node tsx turbo vp xcodebuild yarn \
    zig zsh";
const TEST_WORDS: &str = "coverage doctest e2e integration nextest runtests smoke spec specs test testing tests unit unittest";
/// Tasks that often include the tests.
const WIDER_TASKS: &str = "check ci precommit preflight validate verify";
/// Maven and Gradle run the tests on their way to these.
const JVM_GOALS: &str = "build install package";
/// Options with which a runner runs nothing.
const IDLE_OPTIONS: &str = "--co --collect-only --dry-run --help --list --list-tests --listTests --no-run --showConfig \
    --version -DskipTests -DskipTests=true -Dmaven.test.skip=true -h -list";
/// Subcommands whose operands are packages or paths, which may well have "test" in their names.
const OTHER_VERBS: &str = "add build clean clippy doc fmt generate get i info init install lint list ls pip remove uninstall \
    update vet view why";
const FORMAT_WORDS: &str = "biome black dprint eslint fix fmt format gofmt gofumpt goimports isort lint pint prettier \
    rubocop ruff rustfmt spotless";
/// Programs that run no tests, though they may print what a run once did.
const VIEWERS: &str = ": [ [[ awk basename bat cat cd chmod cp curl cut date diff dirname echo egrep export false fd find gh \
    git glab grep head jq kubectl less ls mkdir more mv printf pwd rg rm sed set sleep sort stat tail tee test touch tr \
    true uniq wc which";

/// Whether the step runs tests, or has a name that suggests it.
pub fn runs_tests(program: &str, arguments: &[String]) -> bool {
    if only_views(program, arguments) || arguments.iter().any(|word| listed(IDLE_OPTIONS, word)) {
        return false;
    }
    let program = without_version(program);
    let operands: Vec<&str> = operands(arguments).collect();
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    match program {
        _ if listed(TEST_RUNNERS, program) => true,
        "go" => operands.contains(&"test") && !has("-c"),
        "cargo" => operands
            .first()
            .is_some_and(|verb| listed("llvm-cov nextest t tarpaulin test", verb) || has("test")),
        "node" | "tsx" if has("--test") => true,
        "npm" if operands.first() == Some(&"ci") => false,
        "mvn" | "mvnw" | "gradle" | "gradlew" => {
            !has("-x")
                && operands.iter().any(|goal| {
                    listed(JVM_GOALS, goal) || names_tests(goal) || goal.ends_with("Test")
                })
        }
        // What follows `-c` or `-e` is a program's text.
        "bash" | "sh" | "zsh" | "python" | "node" | "ruby" if has("-c") || has("-e") => false,
        _ if listed(TASK_RUNNERS, program) => {
            !operands.first().is_some_and(|verb| {
                listed(OTHER_VERBS, verb) && !listed("make gmake just task", program)
            }) && operands.iter().any(|operand| names_tests(operand))
        }
        _ => names_tests(program),
    }
}

/// Whether the step is a formatter or a linter, which may rewrite files without changing what they do.
pub fn formats(program: &str, arguments: &[String]) -> bool {
    let says_format = |name: &str| words(name).any(|word| listed(FORMAT_WORDS, word));
    says_format(program) || listed(TASK_RUNNERS, program) && operands(arguments).any(says_format)
}

/// Whether the step can't have run tests. A commit or a push can, through its hooks.
pub fn only_views(program: &str, arguments: &[String]) -> bool {
    match program {
        "git" => !operands(arguments).any(|word| listed("commit push", word)),
        "docker" | "docker-compose" => operands(arguments).any(|word| word == "logs"),
        _ => listed(VIEWERS, program),
    }
}

/// As in `test:unit`, `scripts/run-tests.sh` and `pytest`, but not `lint:tests` or `tests/tools/seed.py`.
fn names_tests(name: &str) -> bool {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let mut words = words(name).peekable();
    if words
        .peek()
        .is_some_and(|first| listed(OTHER_VERBS, first) || listed("format type types", first))
    {
        return false;
    }
    listed(WIDER_TASKS, name.split('.').next().unwrap_or(name))
        || words.any(|word| listed(TEST_WORDS, word) || listed(TEST_RUNNERS, word))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric())
}

/// The first few arguments that are no options.
fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    arguments
        .iter()
        .map(String::as_str)
        .filter(|word| !word.starts_with(['-', '+']) && !word.contains([' ', '\n']))
        .take(6)
}

/// `python3.12` and `gradlew.bat` are `python` and `gradlew`.
fn without_version(program: &str) -> &str {
    let program = [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|ending| program.strip_suffix(ending))
        .unwrap_or(program);
    if program.starts_with("python") {
        "python"
    } else {
        program
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(test: fn(&str, &[String]) -> bool, command: &str) -> bool {
        let words: Vec<String> = command.split(' ').map(String::from).collect();
        test(&words[0], &words[1..])
    }

    #[test]
    fn test_runs_are_told_from_other_steps() {
        let runs = "pytest -q; python3.12 -m pytest; python -m unittest; python manage.py test; python test_cart.py; \
            npm test; npm run test:unit; pnpm --filter shop test; bun test; node --test; go test ./...; \
            cargo +nightly test; cargo nextest run; make check; make lint test; mise run test:ci; mvn -q verify; \
            gradlew :app:testDebugUnitTest; gradlew build; dotnet test; playwright test; run-tests.sh; ci.sh; \
            docker compose run web rspec; php artisan test";
        for command in runs.split("; ") {
            assert!(holds(runs_tests, command), "{command}");
        }
        let others = "pytest --collect-only; pytest --version; cargo check --tests; cargo test --no-run; \
            go test -c; go vet ./tests; npm ci; npm install -D jest; npm run typecheck; npm run type-check; \
            npm run lint:tests; npm run build; python -m pip install pytest; python tests/tools/seed.py; \
            test -f x; cat test.log; git add tests; gh run view; mvn package -DskipTests; ruff check; make; \
            playwright install";
        for command in others.split("; ") {
            assert!(!holds(runs_tests, command), "{command}");
        }
    }

    #[test]
    fn formatters_are_known_by_name() {
        for command in [
            "cargo fmt",
            "mise run fmt",
            "npm run lint:fix",
            "gofmt -w .",
        ] {
            assert!(holds(formats, command), "{command}");
        }
        for command in ["cargo build", "grep format", "python migrate.py"] {
            assert!(!holds(formats, command), "{command}");
        }
    }
}
