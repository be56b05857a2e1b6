//! Document stores, key stores and queues.

use sqlparser::dialect::MySqlDialect;
use sqlparser::tokenizer::Token;

use super::databases::{BACK_UP, is_for_tests};
use super::sql;
use super::table::Act::{Destroys, Overwrites, RunsSql, Spares, SparesIf, Then};
use super::table::{is_among, tool};
use crate::arguments::{Arguments, Syntax};
use crate::holes::{Origin, Printer};
use crate::limits;
use crate::programs::Program;
use crate::shell::Shell;

const NAME_THE_KEYS: &str =
    "List the keys and delete those that you mean by name, or SAVE and copy the dump first.";
const MONGO: Syntax = Syntax::gnu(
    "eval= f|file= h|host= port= u|username= p|password= d|db= c|collection= uri= authenticationDatabase=",
);
const REDIS: Syntax = Syntax::leading(
    "h= p= a|pass= n= u= s= r= i= t= d= D= X= user= cacert= cacertdir= cert= key= sni= tls tls-ciphers= \
     tls-ciphersuites= pattern= count= rdb|functions-rdb= eval= cluster= pipe pipe-timeout= show-pushes=",
);

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["mongosh", "mongo"],
        MONGO,
        BACK_UP,
        [("", SparesIf(is_for_tests)), ("", Then(mongo))]
    ),
    tool!(
        ["mongorestore", "mongoimport"],
        MONGO,
        BACK_UP,
        [
            ("", SparesIf(is_for_tests)),
            (
                "+drop",
                Destroys("drop each collection before it restores it")
            ),
        ]
    ),
    tool!(
        ["redis-cli", "valkey-cli", "keydb-cli"],
        REDIS,
        NAME_THE_KEYS,
        [
            ("@rdb", Overwrites),
            ("help|HELP|command|COMMAND|acl|ACL", Spares),
            ("+cluster=call *", Then(redis)),
            ("!+cluster", Then(redis)),
        ]
    ),
    tool!(
        ["cypher-shell"],
        Syntax::gnu(
            "a|address|uri= u|username= p|password= d|database= f|file= P|param= format= access-mode="
        ),
        BACK_UP,
        [("!+access-mode=read", Then(cypher))]
    ),
    tool!(
        ["etcdctl"],
        Syntax::gnu(
            "endpoints= user= password= cacert= cert= key= w|write-out= dial-timeout= command-timeout= \
             keepalive-time= keepalive-timeout= auth-jwt-token= d|discovery-srv= discovery-srv-name="
        ),
        BACK_UP,
        [
            (
                "del +prefix|from-key",
                Destroys("delete a whole range of keys {}")
            ),
            ("del * *", Destroys("delete a whole range of keys")),
        ]
    ),
    tool!(
        ["influx"],
        Syntax::words("execute= database= host="),
        BACK_UP,
        [
            ("bucket|org delete", Destroys("delete a bucket's series")),
            ("delete", Destroys("delete points")),
            (
                "restore +full",
                Destroys("replace all data on the server with a backup")
            ),
            ("@execute", RunsSql),
        ]
    ),
    tool!(
        ["kafka-topics", "kafka-topics.sh"],
        Syntax::gnu("topic="),
        BACK_UP,
        [(
            "+delete @topic",
            Destroys("delete the topic {} with its messages")
        )]
    ),
    tool!(
        ["rabbitmqctl"],
        Syntax::gnu("n|node= p|vhost= t|timeout= e|if-empty"),
        BACK_UP,
        [
            ("delete_queue +if-empty", Spares),
            (
                "reset|force_reset|purge_queue|delete_queue|delete_vhost",
                Destroys("delete the queued messages {}")
            ),
        ]
    ),
];

/// A client's code from its arguments, its files and standard input, in a language whose comments start with `//`.
fn script_tokens<'a>(
    shell: &mut Shell,
    inline: impl Iterator<Item = &'a str>,
    files: impl Iterator<Item = &'a str>,
    separator: &str,
) -> Vec<Token> {
    let mut parts: Vec<String> = inline.map(String::from).collect();
    parts.extend(files.map(|file| shell.read_argument(file)));
    parts.extend(shell.streams.stdin.clone());
    let source = shell.unfold(&parts.join(separator));
    let source = &source[..source.floor_char_boundary(limits::SCRIPT_BYTES)];
    let lines: Vec<&str> = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    // MySQL quotes strings as JavaScript and Cypher do, which is all that is needed to tell them from code.
    sql::tokens(&lines.join("\n"), &MySqlDialect {})
}

fn mongo(shell: &mut Shell, arguments: &Arguments, operands: &[&str]) {
    const LOSSES: &[(&str, &str)] = &[
        ("*.dropDatabase(*|*{dropDatabase:*", "drop the database"),
        ("*.drop(*|*{drop:*", "drop a collection"),
        (
            "*.deleteMany({})*|*.deleteMany({},*|*.deleteMany()*|*.remove({})*",
            "delete every document of a collection",
        ),
        (
            "*.updateMany({},*",
            "overwrite every document of a collection",
        ),
    ];
    let files = arguments.values("f").chain(
        operands
            .iter()
            .copied()
            .filter(|operand| is_among("*.js|*.mongodb", operand)),
    );
    let tokens = script_tokens(shell, arguments.values("eval"), files, "\n");
    let spelled = |token: &Token| match token {
        Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => "''".into(),
        other => other.to_string(),
    };
    let code: String = tokens.iter().map(spelled).collect();
    if let Some((_, what)) = LOSSES.iter().find(|(calls, _)| is_among(calls, &code)) {
        shell.destroy_data(what, "Narrow it with a filter, or run mongodump first.");
    }
}

fn cypher(shell: &mut Shell, arguments: &Arguments, operands: &[&str]) {
    let tokens = script_tokens(
        shell,
        operands.iter().copied(),
        arguments.values("f"),
        "\n;",
    );
    // A string keeps its quotes, so it is never taken for a keyword.
    let words: Vec<String> = tokens
        .iter()
        .map(|token| token.to_string().to_lowercase())
        .collect();
    if let Some(what) = words.split(|word| word == ";").find_map(cypher_loss) {
        shell.destroy_data(what, "Narrow it with WHERE, or dump the database first.");
    }
}

/// `words` are one statement's tokens, in lower case.
fn cypher_loss(words: &[String]) -> Option<&'static str> {
    if is_among(
        "drop database *|create or replace database *",
        &words.join(" "),
    ) {
        return Some("drop the database");
    }
    let has = |wanted: &str| words.iter().any(|word| is_among(wanted, word));
    let has_properties = words
        .windows(3)
        .any(|three| three[0] == "{" && three[2] == ":");
    let deletes_all =
        has("match") && has("delete") && !has("where|limit|explain") && !has_properties;
    deletes_all.then_some("delete every node or relationship that the pattern fits")
}

fn redis(shell: &mut Shell, arguments: &Arguments, words: &[&str]) {
    let commands = match arguments.value("eval") {
        Some(file) => {
            let script = shell.read_argument(file);
            format!("eval {}", shell.unfold(&script).replace('\n', " "))
        }
        None if words.is_empty() => shell.streams.stdin.clone().unwrap_or_default(),
        None => words.join(" ").replace('\n', " "),
    };
    let mut commands = shell.unfold(&commands).to_ascii_lowercase();
    commands.retain(|letter| !matches!(letter, '\'' | '"'));
    if let Some(what) = commands
        .lines()
        .find_map(|line| redis_loss(shell, line.trim()))
    {
        shell.destroy_data(what, NAME_THE_KEYS);
    }
}

/// `line` is in lower case and without quotes.
fn redis_loss(shell: &Shell, line: &str) -> Option<&'static str> {
    let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_listed = |text: &str| {
        let lists =
            |it: &Printer| it.program.ends_with("-cli") && (it.has("--scan") || it.has("keys"));
        shell.printers(text).iter().any(lists)
    };
    let deletes = |printer: &Printer| {
        is_among(
            "*del *|*unlink *",
            &printer.arguments.join(" ").to_lowercase(),
        )
    };
    // A variable or a date stands for one key, but a command's output for any number.
    let is_output = |key: &str| {
        shell.only_hole(key).is_some_and(|hole| {
            !matches!(
                hole.origin,
                Origin::Unset | Origin::Word | Origin::Secret { .. }
            )
        })
    };
    let deletes_unknown = match command {
        "flushall" | "flushdb" => return Some("delete every key"),
        "eval" if rest.contains("call(flush") => return Some("delete every key"),
        "eval" => {
            is_among("*call(del*|*call(unlink*", rest) && is_among("*call(keys*|*call(scan*", rest)
        }
        "del" | "unlink" => rest.split(' ').any(is_output) || is_listed(rest),
        _ => is_listed(command) && shell.printers(command).iter().any(deletes),
    };
    deletes_unknown.then_some("delete keys that can't be known before it runs")
}
