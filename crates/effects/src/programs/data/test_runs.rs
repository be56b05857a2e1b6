//! Tests and seeds empty the tables that they work on. That is a loss when the database in reach is a real one.

use std::path::{Path, PathBuf};

use super::addresses::real_server;
use super::table::is_among;
use crate::FileKind;
use crate::shell::Shell;

const USE_ANOTHER: &str =
    "Point the run at a database on this machine, or at one that is named for tests.";
const ADDRESS_VARIABLES: &[&str] = &[
    "DATABASE_URL",
    "DATABASE_URI",
    "DB_URL",
    "DB_HOST",
    "DATABASE_HOST",
    "POSTGRES_URL",
    "POSTGRES_HOST",
    "PGHOST",
    "MYSQL_URL",
    "MYSQL_HOST",
    "MONGODB_URI",
    "MONGO_URI",
    "MONGO_URL",
    "SQLALCHEMY_DATABASE_URI",
    "SPRING_DATASOURCE_URL",
];
const NAME_VARIABLES: &[&str] = &[
    "DB_DATABASE",
    "DB_NAME",
    "PGDATABASE",
    "POSTGRES_DB",
    "MYSQL_DATABASE",
];
/// Files that give tests a database of their own, if they name one.
const TEST_SETTINGS: &[&str] = &[
    ".env.test",
    ".env.testing",
    ".env.test.local",
    "phpunit.xml",
    "phpunit.xml.dist",
];
/// Where tests and their set-up lie, when the command names none.
const TEST_PLACES: &[&str] = &[
    "conftest.py",
    "jest.setup.js",
    "jest.setup.ts",
    "vitest.setup.js",
    "vitest.setup.ts",
    "tests",
    "test",
    "spec",
    "__tests__",
    "e2e",
];
/// Code that empties tables, in lower case and without spaces.
const EMPTYING: &[&str] = &[
    ".sync({force:true",
    "drop_all(",
    "deletemany()",
    "deletemany({})",
    "delete_many({})",
    "truncatetable",
    "\"truncate",
    "'truncate",
    "`truncate",
    ".truncate(",
    "truncate:true",
    "droptable",
    "dropschema",
    "dropdatabase",
    "drop_database",
    "\"deletefrom",
    "'deletefrom",
    "`deletefrom",
    "refreshdatabase",
    "databasemigrations",
    "databasetruncation",
    "databasecleaner",
    "migratereset",
    "migrate:fresh",
    "force-reset",
    ".synchronize(true)",
    ".destroy_all",
    ".delete_all",
];
/// Code that brings a database of its own, or none.
const STAND_INS: &[&str] = &[
    ":memory:",
    "sqlite://",
    "testcontainers",
    "pg-mem",
    "pglite",
    "memory-server",
    "mongomock",
];
const MAX_FILES_READ: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Tests,
    Seed,
}

struct Server {
    host: String,
    variable: &'static str,
    /// The call itself names it, so the run is meant to use it.
    is_explicit: bool,
}

/// Reports a run of tests or seeds that would reach a real database.
pub fn check(shell: &mut Shell, program: &str, words: &[String]) {
    let Some(run) = kind_of(program, words) else {
        return;
    };
    let Some(Server {
        host,
        variable,
        is_explicit,
    }) = server(shell, run)
    else {
        return;
    };
    let what = if run == Run::Seed {
        format!(
            "seed the database at {host}, which {variable} names, and seeds replace what is there"
        )
    } else if is_explicit {
        format!(
            "run tests, which empty tables, against the database at {host}, which {variable} names"
        )
    } else if let Some(file) = emptying_file(shell, words) {
        let file = file
            .strip_prefix(&shell.scope.cwd)
            .unwrap_or(&file)
            .display();
        format!("let {file} empty tables of the database at {host}, which {variable} names")
    } else {
        return;
    };
    shell.destroy_data(&what, USE_ANOTHER);
}

fn kind_of(program: &str, words: &[String]) -> Option<Run> {
    let has = |wanted| words.iter().take(4).any(|word| is_among(wanted, word));
    let run = match program {
        "pytest" | "py.test" | "unittest" | "vitest" | "jest" | "mocha" | "ava" | "rspec"
        | "phpunit" | "pest" => Run::Tests,
        "prisma" | "rails" | "rake" | "artisan" | "knex" | "sequelize" | "sequelize-cli"
        | "ace" | "mikro-orm"
            if has("seed|db:seed|db:seed:all|seed:run|seeder:run") =>
        {
            Run::Seed
        }
        "npm" | "pnpm" | "yarn" | "bun" | "make" | "node" | "tsx" | "ts-node" | "python"
        | "python3"
            if has("seed|*:seed|seed:*|seed.*|*/seed.*|seed_*.py|*/seeds.*") =>
        {
            Run::Seed
        }
        "node" | "tsx" if has("--test") => Run::Tests,
        "go" | "cargo" | "bun" | "deno" | "rails" | "rake" | "artisan" | "mix" | "dotnet"
        | "mvn" | "mvnw" | "gradle" | "gradlew" | "playwright" | "npm" | "pnpm" | "yarn"
            if has("test|spec|nextest") =>
        {
            Run::Tests
        }
        _ => return None,
    };
    (!has("--help|--version|--collect-only|--list|--listTests|--no-run|install|add")).then_some(run)
}

fn server(shell: &mut Shell, run: Run) -> Option<Server> {
    let dotenv = text_of(shell, Path::new(".env")).unwrap_or_default();
    let value_of = |shell: &mut Shell, name: &str| match shell.lookup(name) {
        Some(values) => Some(shell.reveal(&values.concat())),
        None => assigned_in(&dotenv, name).map(String::from),
    };
    let (variable, host) = ADDRESS_VARIABLES.iter().find_map(|&name| {
        let address = value_of(shell, name)?;
        Some((name, real_server(&address)?.to_owned()))
    })?;
    let is_named_for_tests = NAME_VARIABLES.iter().any(|name| {
        value_of(shell, name)
            .is_some_and(|database| real_server(&format!("{host}/{database}")).is_none())
    });
    let is_explicit = shell.scope.variables.contains_key(variable);
    let has_its_own = run == Run::Tests
        && (value_of(shell, "TEST_DATABASE_URL").is_some()
            || !is_explicit && has_test_settings(shell));
    (!is_named_for_tests && !has_its_own).then_some(Server {
        host,
        variable,
        is_explicit,
    })
}

#[cold]
fn has_test_settings(shell: &mut Shell) -> bool {
    let sets_database = |line: &str| {
        !line.trim_start().starts_with(['#', '!'])
            && !line.contains("<!--")
            && ADDRESS_VARIABLES
                .iter()
                .chain(NAME_VARIABLES)
                .any(|name| line.contains(name))
    };
    TEST_SETTINGS.iter().any(|file| {
        text_of(shell, Path::new(file)).is_some_and(|text| text.lines().any(sets_database))
    })
}

fn assigned_in<'a>(dotenv: &'a str, name: &str) -> Option<&'a str> {
    dotenv.lines().rev().find_map(|line| {
        let (left, value) = line.split_once('=')?;
        let left = left
            .trim_start_matches('\u{feff}')
            .trim()
            .trim_start_matches("export ");
        (left == name).then(|| value.trim().trim_matches(['"', '\'']))
    })
}

/// The first of the tests that the command names, or of those near the top of the project, that empties tables.
#[cold]
fn emptying_file(shell: &mut Shell, words: &[String]) -> Option<PathBuf> {
    let named = words
        .iter()
        .filter(|word| !word.starts_with('-'))
        .filter_map(|word| word.split("::").next());
    let mut places: Vec<PathBuf> = named.map(|word| shell.path(word)).collect();
    places.retain(|place| shell.files.kind(place).is_some());
    let cwd = shell.scope.cwd.to_path_buf();
    if places.is_empty() {
        let beside = shell.files.list(&cwd).into_keys();
        places.extend(
            beside
                .filter(|name| name.to_str().is_some_and(is_test_place))
                .map(|name| cwd.join(name)),
        );
    }
    let fixtures = places
        .iter()
        .filter_map(|place| Some(place.parent()?.join("conftest.py")));
    let mut waiting: std::collections::VecDeque<PathBuf> =
        places.iter().cloned().chain(fixtures).collect();
    for _ in 0..MAX_FILES_READ {
        let place = waiting.pop_front()?;
        if shell.files.kind(&place) == Some(FileKind::Folder) {
            waiting.extend(
                shell
                    .files
                    .list(&place)
                    .into_keys()
                    .map(|name| place.join(name)),
            );
        } else if text_of(shell, &place).is_some_and(|code| empties_tables(&code)) {
            return Some(place);
        }
    }
    None
}

fn is_test_place(name: &str) -> bool {
    TEST_PLACES.contains(&name) || is_among("*.test.*|*.spec.*|test_*.py|*_test.py|*_test.go", name)
}

fn empties_tables(code: &str) -> bool {
    let code = code.replace(char::is_whitespace, "").to_ascii_lowercase();
    let holds = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    holds(EMPTYING) && !holds(STAND_INS)
}

fn text_of(shell: &mut Shell, file: &Path) -> Option<String> {
    let path = shell.scope.cwd.join(file);
    shell.files.kind(&path)?;
    let content = shell.read(&path);
    shell.known(&content)
}
