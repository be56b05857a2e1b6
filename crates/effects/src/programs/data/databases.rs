//! SQL clients.

use std::path::Path;

use gateward_model::EffectKind;
use sqlparser::dialect::{
    ClickHouseDialect, Dialect, DuckDbDialect, GenericDialect, MsSqlDialect, MySqlDialect,
    PostgreSqlDialect, SQLiteDialect,
};

use super::addresses::{is_local, is_throwaway};
use super::sql::{self, Loss};
use super::table::Act::{Destroys, Overwrites, RunsSql, RunsSqlFiles, RunsSqlInput, SparesIf};
use super::table::{is_among, tool};
use crate::arguments::{Arguments, Syntax};
use crate::holes::Printer;
use crate::limits;
use crate::programs::Program;
use crate::scope::Status;
use crate::shell::Shell;

pub const BACK_UP: &str = "Dump the data first, or work on a scratch database.";
const MAX_INCLUDES: u32 = 64;
const MAX_LATER_STATEMENTS: usize = 1000;
const NARROW: &str =
    "Narrow it with WHERE, try it between BEGIN and ROLLBACK, or dump the data first.";

const POSTGRES: Syntax = Syntax::gnu(
    "c|command= f|file= d|dbname= h|host= p|port= U|username= v|set|variable= o|output= P|pset= \
     F|field-separator= R|record-separator= L|log-file= T|table-attr= maintenance-db=",
)
.abbreviated();
const MYSQL: Syntax = Syntax::gnu(
    "e|execute|command= D|database|dbname= h|host= P|port= u|user= p|password=? S|socket= protocol= init-command=",
).abbreviated();

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["psql", "pgcli", "usql", "ysqlsh"],
        syntax: POSTGRES,
        run: |shell, arguments| client(shell, arguments, &PostgreSqlDialect {}),
    },
    Program {
        names: &["mysql", "mariadb", "mycli", "mysqlsh"],
        syntax: MYSQL,
        run: |shell, arguments| client(shell, arguments, &MySqlDialect {}),
    },
    Program {
        names: &["clickhouse", "clickhouse-client"],
        syntax: Syntax::gnu(
            "command|q|query= queries-file= f|format= d|database= h|host= port= u|user= password=",
        ),
        run: clickhouse,
    },
    Program {
        names: &["sqlcmd"],
        syntax: Syntax::gnu("command|Q|q= f|i= d= h|S= U= P="),
        run: |shell, arguments| client(shell, arguments, &MsSqlDialect {}),
    },
    Program {
        names: &["cqlsh", "cockroach", "sqlplus", "snowsql", "trino"],
        syntax: Syntax::gnu(
            "command|e|q|execute|query= f|file|filename= d|k|database= h|host|url= u|user= p=",
        ),
        run: |shell, arguments| client(shell, arguments, &GenericDialect),
    },
    Program {
        names: &["sqlite3", "sqlite", "duckdb", "litecli"],
        syntax: Syntax::words(
            "command|c|s|e|cmd= f|init= separator= newline= nullvalue= vfs= mmap= maxsize= nonce=",
        ),
        run: embedded,
    },
    tool!(
        ["snow"],
        Syntax::gnu("q|query= f|filename= i|stdin c|connection= D|variable= config-file="),
        BACK_UP,
        [
            ("sql @q", RunsSql),
            ("sql @f", RunsSqlFiles),
            ("sql +stdin", RunsSqlInput),
            (
                "object drop database|schema|table",
                Destroys("drop {} with its rows")
            ),
        ]
    ),
    tool!(
        ["dropdb"],
        POSTGRES,
        BACK_UP,
        [
            ("", SparesIf(is_for_tests)),
            ("*", Destroys("drop a database with all its tables"))
        ]
    ),
    tool!(
        ["pg_dropcluster", "pg_resetwal"],
        Syntax::gnu(""),
        BACK_UP,
        [("!+n", Destroys("destroy data of a PostgreSQL cluster"))]
    ),
    tool!(
        ["pg_dump", "pg_dumpall"],
        Syntax::gnu("f|file= d= h= p= U= F= t= T= n= N= e= E= S= j= Z="),
        BACK_UP,
        [("@f", Overwrites)]
    ),
    tool!(
        ["mysqldump", "mariadb-dump"],
        Syntax::gnu("r|result-file= h= P= u= p=? S= w= T="),
        BACK_UP,
        [("@r", Overwrites)]
    ),
    tool!(
        ["pg_restore"],
        Syntax::gnu("c|clean d|dbname= f|file= h|host= p= U= F= j= t= T= n= N= I= P= S= L="),
        BACK_UP,
        [
            ("@f", Overwrites),
            ("", SparesIf(is_for_tests)),
            (
                "+clean @d !+l|list",
                Destroys("drop the tables of {} before it restores them")
            ),
        ]
    ),
    tool!(
        ["mysqladmin", "mariadb-admin"],
        MYSQL,
        BACK_UP,
        [
            ("..drop", SparesIf(is_for_tests)),
            ("..drop", Destroys("drop the database {}")),
        ]
    ),
];

/// Reports what SQL text destroys in a database that outlives the call.
pub fn run_sql(shell: &mut Shell, sql: &str) {
    if let Some(loss) = first_loss(shell, sql, &GenericDialect, false) {
        shell.destroy_data(&loss.what, NARROW);
    }
}

fn is_on_this_machine(shell: &mut Shell, arguments: &Arguments) -> bool {
    const NAMES_A_SERVER: &str = "*://*|host=*|* host=*|*=host=*|service=*|* service=*";
    let variable = if is_among("my*|maria*", arguments.program) {
        "MYSQL_HOST"
    } else {
        "PGHOST"
    };
    let from_environment = shell.lookup(variable).unwrap_or_default().concat();
    is_local(arguments.value("h").unwrap_or(&from_environment))
        && !arguments.words.iter().any(|word| {
            is_among(NAMES_A_SERVER, word) && !is_among("*localhost*|*127.0.0.1*", word)
        })
}

pub fn is_for_tests(shell: &mut Shell, arguments: &Arguments, subjects: &[&str]) -> bool {
    let named = ["d", "dbname", "uri"]
        .into_iter()
        .find_map(|name| arguments.value(name));
    let database = named.or(subjects.first().copied());
    database.is_some_and(|database| is_throwaway(&shell.reveal(database)))
        && is_on_this_machine(shell, arguments)
}

/// A client whose `-c` is SQL and whose `-f` is a file of it.
fn client(shell: &mut Shell, arguments: &Arguments, dialect: &dyn Dialect) -> Status {
    run_client(shell, arguments, dialect, &[], "f")
}

/// It also takes a query as an operand, and its `-f` is a format.
fn clickhouse(shell: &mut Shell, arguments: &Arguments) -> Status {
    if matches!(arguments.operand(0), Some("local" | "format")) {
        return Status::Either;
    }
    let queries: Vec<&str> = arguments
        .operands
        .iter()
        .copied()
        .filter(|word| word.contains(' '))
        .collect();
    run_client(
        shell,
        arguments,
        &ClickHouseDialect {},
        &queries,
        "queries-file",
    )
}

fn run_client(
    shell: &mut Shell,
    arguments: &Arguments,
    dialect: &dyn Dialect,
    queries: &[&str],
    file_option: &str,
) -> Status {
    arguments
        .values("output")
        .for_each(|file| shell.overwrite_argument(file));
    let sql = script(shell, arguments, queries, file_option);
    let is_local = is_on_this_machine(shell, arguments)
        && !arguments.operands.iter().any(|word| shell.has_holes(word));
    if let Some(loss) =
        first_loss(shell, &sql, dialect, is_local).or_else(|| generated_loss(shell, &sql))
        && (loss.database.is_some() || !is_for_tests(shell, arguments, &arguments.operands))
    {
        shell.destroy_data(&loss.what, NARROW);
    }
    Status::Either
}

/// SQL that another command prints can't be read, but that command may show what kind it is.
fn generated_loss(shell: &Shell, sql: &str) -> Option<Loss> {
    let is_dropping = |printer: &Printer| match printer.program {
        "pg_dump" | "pg_dumpall" => printer.has("--clean") || printer.has("-c"),
        "mysqldump" | "mariadb-dump" => true,
        _ => printer
            .arguments
            .iter()
            .any(|query| is_among("*select*'drop *|*select*'truncate *", &query.to_lowercase())),
    };
    let what = "run generated SQL that drops or empties tables".into();
    shell.printers(sql).iter().any(is_dropping).then_some(Loss {
        what,
        database: None,
    })
}

/// The database is a file, so it is judged, and can be brought back, like any other that is written over.
fn embedded(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some((database, statements)) = arguments.operands.split_first() else {
        return Status::Either;
    };
    let file = database
        .trim_start_matches("file:")
        .split('?')
        .next()
        .unwrap_or_default();
    if file.is_empty()
        || arguments.has_any("readonly deserialize")
        || is_among(":memory:*|*:memory:|*mode=memory*|*mode=ro*", database)
    {
        return Status::Either;
    }
    let script = script(shell, arguments, statements, "f");
    let sql = readable(shell, &script);
    let dialect: &dyn Dialect = if arguments.program == "duckdb" {
        &DuckDbDialect
    } else {
        &SQLiteDialect {}
    };
    let path = shell.path(file);
    let is_missing =
        !file.starts_with("md:") && shell.is_visible(&path) && shell.files.kind(&path).is_none();
    if is_missing && sql::sets_up(&sql, dialect) {
        // From here on the file is the call's own.
        shell.overwrite_argument(file);
        return Status::Either;
    }
    match sql::first_loss(&sql, dialect, |_| true) {
        Some(loss) if file.starts_with("md:") => shell.destroy_data(&loss.what, NARROW),
        // The call counts on a database that isn't there, so it is wrong about the place or we are.
        Some(loss) if is_missing && loss.database.is_none() && !is_in_temp(shell, &path) => {
            let what = format!(
                "{} in {}, though there is no such file now",
                loss.what,
                shell.display(file)
            );
            shell.emit(EffectKind::DestroyUnknown {
                what,
                unknown: "which database is meant".into(),
                within: None,
            });
        }
        Some(_) => {
            shell.overwrite_argument(file);
            // The newest rows may still be in the write-ahead log.
            for log in [format!("{file}-wal"), format!("{file}.wal")] {
                shell
                    .kind(&log)
                    .into_iter()
                    .for_each(|_| shell.overwrite_argument(&log));
            }
        }
        None => {}
    }
    Status::Either
}

/// A home folder is no temp folder, wherever it is.
fn is_in_temp(shell: &mut Shell, path: &Path) -> bool {
    let [named, home] = ["TMPDIR", "HOME"].map(|name| shell.variable(name).unwrap_or_default());
    let mut is_under =
        |folder: &str| folder.starts_with('/') && path.starts_with(shell.path(folder));
    !is_under(&home)
        && ["/tmp", "/var/tmp", "/var/folders", "/dev/shm", &named]
            .into_iter()
            .any(is_under)
}

fn script(
    shell: &mut Shell,
    arguments: &Arguments,
    operands: &[&str],
    file_option: &str,
) -> String {
    let mut parts: Vec<String> = arguments
        .values("command")
        .chain(operands.iter().copied())
        .map(String::from)
        .collect();
    parts.extend(
        arguments
            .values(file_option)
            .map(|file| shell.read_argument(file)),
    );
    parts.extend(
        shell
            .streams
            .stdin
            .clone()
            .filter(|_| parts.is_empty() || arguments.has_any("cmd init") && operands.is_empty()),
    );
    parts.splice(..0, arguments.values("init-command").map(String::from));
    parts.join("\n;\n")
}

fn first_loss(
    shell: &mut Shell,
    text: &str,
    dialect: &dyn Dialect,
    is_local: bool,
) -> Option<Loss> {
    let matters = |loss: &Loss| !(is_local && loss.database.as_deref().is_some_and(is_throwaway));
    sql::first_loss(&readable(shell, text), dialect, matters)
}

/// As much of a client's input as is worth reading as SQL.
fn readable(shell: &mut Shell, text: &str) -> String {
    let sql = without_client_commands(shell, text, &mut { MAX_INCLUDES });
    let (start, rest) = sql.split_at(sql.floor_char_boundary(limits::SCRIPT_BYTES));
    // Past the start of a dump there is little but rows, so only the lines that may destroy something are read.
    let may_destroy = |line: &&str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        ["drop", "truncate", "delete"]
            .iter()
            .any(|verb| first.eq_ignore_ascii_case(verb))
            && line.trim_end().ends_with(';')
            && !line.to_ascii_lowercase().contains(" where ")
    };
    let start = if rest.is_empty() {
        start
    } else {
        start.rsplit_once(';').map_or("", |(whole, _)| whole)
    };
    let later: String = rest
        .lines()
        .filter(may_destroy)
        .take(MAX_LATER_STATEMENTS)
        .collect();
    format!("{start}\n;{later}")
}

/// Takes out what the client handles itself, such as `\dt`, `.mode` and the rows of a `COPY`, and follows includes.
fn without_client_commands(shell: &mut Shell, text: &str, includes_left: &mut u32) -> String {
    let text = shell.with_effort(crate::holes::Effort::NoListings, |shell| shell.unfold(text));
    let mut sql = String::new();
    let mut lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
    while let Some(line) = lines.next() {
        let (first, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        if is_among(r"\i|\ir|\include|\.|.read|source|SOURCE", first)
            && !rest.is_empty()
            && *includes_left > 0
        {
            *includes_left -= 1;
            let included = shell.read_argument(rest.trim_matches([' ', ';', '\'', '"']));
            sql += &shell.descend(|shell| without_client_commands(shell, &included, includes_left));
            sql += "\n;";
        } else if first == ".restore" {
            sql += ";DROP DATABASE main;";
        } else if is_among(".backup|.save", first) && !rest.is_empty() {
            shell.overwrite_argument(
                rest.trim_start_matches("main ")
                    .trim_matches([' ', '\'', '"']),
            );
            sql.push(';');
        } else if first == ".import" {
            sql += ";CREATE TABLE IF NOT EXISTS imported;";
        } else if first == "COPY" && rest.ends_with("FROM stdin;") {
            lines.find(|row| *row == r"\.");
        } else if first.starts_with(['\\', '.']) || is_among("GO|go|DELIMITER|delimiter", first) {
            sql.push(';');
        } else {
            // An unknown value, which is one character, must read as part of a name.
            sql.extend(line.chars().map(|letter| {
                if shell.hole_at(letter).is_some() {
                    'ˍ'
                } else {
                    letter
                }
            }));
        }
        sql.push('\n');
    }
    sql
}
