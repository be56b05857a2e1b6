//! Methods of database and cloud libraries that destroy data. Their objects come from code that isn't seen, so the
//! method's name and arguments must say it all.

use crate::script::StepKind;
use crate::script::machine::Machine;
use crate::script::value::Value;

const EVERY_ROW: &str = "delete every row of a table";
/// Names, and what they do whatever they are given.
const DESTROYERS: &[(&str, &str)] = &[
    (
        "drop_all drop_tables dropAllTables drop_database dropDatabase",
        "drop a database's tables",
    ),
    (
        "drop_table dropTable delete_table drop_collection dropCollection delete_collection",
        "drop a table with its rows",
    ),
    ("flushall flushdb flushAll flushDb", "delete every key"),
    (
        "delete_db_instance delete_db_cluster delete_stack delete_volume terminate_instances",
        "delete a cloud resource",
    ),
];
/// A program that names one of these works on a stand-in, which holds nothing.
const STAND_INS: &[&str] = &[
    ":memory:",
    "'sqlite://'",
    "\"sqlite://\"",
    "fakeredis",
    "mongomock",
    "mock_aws",
    "memory-server",
    "Ephemeral",
];

impl Machine<'_> {
    pub(super) fn destroy_data(&mut self, object: &Value, method: &str, arguments: &[Value]) {
        let Some((receiver, given)) = self.quote().rsplit_once(method) else {
            return;
        };
        let receiver = receiver.trim_end().trim_end_matches('.');
        let option = |name| {
            arguments
                .first()
                .and_then(|options| options.member(name))
                .and_then(Value::truth)
        };
        let what = match method {
            "deleteMany" | "delete_many" if has_no_filter(given) => EVERY_ROW,
            "delete" if has_no_filter(given) && is_whole_query(receiver) => {
                "delete everything in a table or a bucket"
            }
            "delete_all" | "destroy_all" if is_model(object) || receiver.ends_with(".all") => {
                EVERY_ROW
            }
            "update_all" if is_model(object) || receiver.ends_with(".all") => {
                "overwrite every row of a table"
            }
            "destroy" if option("truncate") == Some(true) => EVERY_ROW,
            "sync" if option("force") == Some(true) => "drop the tables and create them anew",
            _ => match DESTROYERS
                .iter()
                .find(|(names, _)| names.split(' ').any(|name| name == method))
            {
                Some((_, what)) => what,
                None => return,
            },
        };
        if !STAND_INS.iter().any(|name| self.source.contains(name)) {
            self.emit(StepKind::DestroyData { what });
        }
    }
}

/// `given` is a call's text from its opening bracket on.
fn has_no_filter(given: &str) -> bool {
    let given = given.replace(char::is_whitespace, "");
    ["()", "({}", "({where:{}}"]
        .iter()
        .any(|nothing| given.starts_with(nothing))
}

/// Django's and boto3's `.objects.all()`, and SQLAlchemy's `.query` and `.query(Model)`.
fn is_whole_query(receiver: &str) -> bool {
    let last_call = receiver.rsplit_once('(').map_or("", |(before, _)| before);
    [".objects.all()", ".object_versions", ".query"]
        .iter()
        .any(|end| receiver.ends_with(end))
        || (last_call.ends_with(".query") && receiver.ends_with(')'))
}

fn is_model(object: &Value) -> bool {
    matches!(object, Value::Global(name) if name.starts_with(char::is_uppercase))
}
