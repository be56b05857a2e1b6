//! What a SQL script destroys.
//!
//! The script is split into statements by its tokens, so that one in an unknown dialect hides neither itself nor the
//! next. Only conditions need the parser.

use std::collections::BTreeSet;

use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::conditions::Statement;

const NESTED_STATEMENTS: usize = 32;
const HOLDS_DATA: &str =
    "table|tables|database|schema|keyspace|tablespace|owned|catalog|namespace|dataset";
const FILLER: &str = "if|not|exists|only|table|from|ignore|low_priority|quick|by";

pub struct Loss {
    /// Completes "It would …".
    pub what: String,
    /// The database that goes as a whole, if one does.
    pub database: Option<String>,
}

#[derive(Default)]
struct Script {
    /// Tables, schemas, databases and columns (as `table.column`) that the script has made itself.
    own: BTreeSet<String>,
    losses: Vec<Loss>,
    /// How many losses came before the open transaction.
    transaction: Option<usize>,
    /// As in MySQL, where a rollback doesn't bring a dropped table back.
    schema_changes_commit: bool,
}

/// The first loss that outlasts the script and that `matters`.
pub fn first_loss(
    sql: &str,
    dialect: &dyn Dialect,
    matters: impl Fn(&Loss) -> bool,
) -> Option<Loss> {
    let mut script = Script {
        schema_changes_commit: dialect.is::<MySqlDialect>(),
        ..Script::default()
    };
    tokens(sql, dialect)
        .split(|token| *token == Token::SemiColon)
        .for_each(|statement| script.read(statement));
    script.losses.into_iter().find(matters)
}

/// Whether the script is one for a new database: it creates a table, or drops one only if it exists.
pub fn sets_up(sql: &str, dialect: &dyn Dialect) -> bool {
    tokens(sql, dialect)
        .split(|token| *token == Token::SemiColon)
        .any(|statement| match statement {
            [verb, rest @ ..] if is(verb, "create") => {
                rest.iter().take(4).any(|token| is(token, "table"))
            }
            [verb, _, condition, ..] => is(verb, "drop") && is(condition, "if"),
            _ => false,
        })
}

/// The tokens but for space and comments, as far as the text can be read.
pub fn tokens(text: &str, dialect: &dyn Dialect) -> Vec<Token> {
    let mut found = Vec::new();
    // What comes before an unclosed string still runs.
    Tokenizer::new(dialect, text)
        .tokenize_with_location_into_buf(&mut found)
        .ok();
    found
        .into_iter()
        .map(|found| found.token)
        .filter(|token| !matches!(token, Token::Whitespace(_)))
        .collect()
}

impl Script {
    fn read(&mut self, statement: &[Token]) {
        let Some((first, rest)) = statement.split_first() else {
            return;
        };
        match keyword(first).as_str() {
            "explain"
                if !rest
                    .iter()
                    .take(2)
                    .any(|token| is(token, "analyze|analyse")) => {}
            "explain" | "with" | "if" | "use" => self.read_nested(rest),
            "begin" | "start"
                if rest
                    .first()
                    .is_none_or(|next| !is(next, "delete|update|drop|truncate")) =>
            {
                self.transaction = self.transaction.or(Some(self.losses.len()));
            }
            "begin" => self.read_nested(rest),
            "commit" | "end" => self.transaction = None,
            "rollback" | "abort" if !rest.iter().any(|token| is(token, "to")) => {
                self.losses
                    .truncate(self.transaction.take().unwrap_or(usize::MAX));
            }
            "create" => self.create(rest),
            "alter" => self.alter(rest),
            "do" => rest.iter().for_each(|token| self.read_block(token)),
            _ => self.destroy(statement),
        }
    }

    /// Finds the statements inside another: after a CTE, in one, or in a branch.
    fn read_nested(&mut self, tokens: &[Token]) {
        let starts = (0..tokens.len()).filter(|&at| is(&tokens[at], "delete|update|drop|truncate"));
        for start in starts
            .filter(|&at| at == 0 || !is(&tokens[at - 1], "do|for|on|key"))
            .take(NESTED_STATEMENTS)
        {
            self.destroy(&tokens[start..]);
        }
    }

    /// The body of a PL/pgSQL `DO`, with the statements that it builds for `EXECUTE`.
    fn read_block(&mut self, body: &Token) {
        let Token::DollarQuotedString(body) = body else {
            return;
        };
        for statement in
            tokens(&body.value, &GenericDialect).split(|token| *token == Token::SemiColon)
        {
            self.read_nested(statement);
            let mut built = statement.iter().skip_while(|token| !is(token, "execute"));
            if let Some(Token::SingleQuotedString(start)) =
                built.find(|token| matches!(token, Token::SingleQuotedString(_)))
            {
                let start = start.split('%').next().unwrap_or_default();
                let name = if start.ends_with([' ', '.']) {
                    "each"
                } else {
                    ""
                };
                self.destroy(&tokens(&format!("{start}{name}"), &GenericDialect));
            }
        }
    }

    fn create(&mut self, tokens: &[Token]) {
        let Some(at) = tokens
            .iter()
            .take(5)
            .position(|token| is(token, "table|schema|database"))
        else {
            return;
        };
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let Some((name, _)) = name(after) else { return };
        let says = |words| before.iter().any(|token| is(token, words));
        if says("replace") && !says("temp|temporary") {
            self.lose_schema(
                &name,
                format!("replace the {} {name}", keyword(&tokens[at])),
            );
        } else if says("temp|temporary") || after.first().is_some_and(|next| !is(next, "if")) {
            self.own.insert(name);
        }
    }

    fn alter(&mut self, tokens: &[Token]) {
        let Some((table, rest)) = tokens
            .first()
            .filter(|first| is(first, "table"))
            .and_then(|_| name(tokens))
        else {
            return;
        };
        const HOLDS_NONE: &str = "constraint|index|key|primary|foreign|default|not|check|identity|expression|trigger|projection";
        for (at, token) in rest.iter().enumerate() {
            let after = &rest[at + 1..];
            // With `IF NOT EXISTS`, the column may hold data already.
            if is(token, "add")
                && !after.iter().take(2).any(|next| is(next, "if"))
                && let Some((column, _)) = name(
                    &after[usize::from(after.first().is_some_and(|next| is(next, "column")))..],
                )
            {
                self.own.insert(format!("{table}.{column}"));
            } else if is(token, "drop|truncate")
                && after.first().is_some_and(|next| !is(next, HOLDS_NONE))
            {
                let kind = if is(&after[0], "partition") {
                    "partition"
                } else {
                    "column"
                };
                let part =
                    name(&after[usize::from(is(&after[0], kind))..]).map(|(part, _)| part + " ");
                return self.lose_schema(
                    &table,
                    format!("drop the {kind} {}of {table}", part.unwrap_or_default()),
                );
            } else if at == 0 && is(token, "delete") && reaches_every_row(&table, after) {
                self.lose(&table, format!("delete every row of {table}"));
            }
        }
    }

    fn destroy(&mut self, statement: &[Token]) {
        let [verb, second, after @ ..] = statement else {
            return;
        };
        let rest = &statement[1..];
        match keyword(verb).as_str() {
            "drop" if is(second, HOLDS_DATA) => {
                for name in names(after).0 {
                    let (kind, before) = (keyword(second), self.losses.len());
                    let what = if kind == "owned" {
                        "all that is owned by".into()
                    } else {
                        format!("the {kind}")
                    };
                    self.lose_schema(&name, format!("drop {what} {name}"));
                    if let Some(loss) = self.losses.get_mut(before).filter(|_| kind == "database") {
                        loss.database = Some(name);
                    }
                }
            }
            "drop"
                if is(second, "type|domain|extension")
                    && after.last().is_some_and(|last| is(last, "cascade")) =>
            {
                for name in names(after).0 {
                    self.lose_schema(&name, format!("drop every column that depends on {name}"));
                }
            }
            "truncate" => {
                let (tables, after) = names(rest);
                if is(second, "table")
                    || after
                        .first()
                        .is_none_or(|next| is(next, "cascade|restart|continue|restrict|on"))
                {
                    tables.iter().for_each(|table| {
                        self.lose_schema(table, format!("delete every row of {table}"))
                    });
                }
            }
            "delete" => {
                let from = rest.iter().take(4).position(|token| is(token, "from"));
                let Some((table, after)) = from.and_then(|from| name(&rest[from..])) else {
                    return;
                };
                if reaches_every_row(&table, after) {
                    self.lose(&table, format!("delete every row of {table}"));
                }
            }
            "update" => {
                let Some((table, after)) = name(if is(second, "or") {
                    after.get(1..).unwrap_or_default()
                } else {
                    rest
                }) else {
                    return;
                };
                let sets =
                    outer(after).any(|(_, token)| is(token, "set")) && after.contains(&Token::Eq);
                let columns = assignments(after);
                let is_new =
                    |set: &Assignment| self.own.contains(&format!("{table}.{}", set.column));
                let only_fills_new_columns = !columns.is_empty() && columns.iter().all(is_new);
                if sets && !only_fills_new_columns && reaches_every_row(&table, after) {
                    self.lose(&table, format!("overwrite every row of {table}"));
                }
            }
            _ => {}
        }
    }

    fn lose(&mut self, name: &str, what: String) {
        let container = name.split('.').next().unwrap_or_default();
        let is_temporary =
            name.starts_with('#') || (container != name && matches!(container, "temp" | "pg_temp"));
        if !is_temporary && !self.own.contains(name) && !self.own.contains(container) {
            self.losses.push(Loss {
                what,
                database: None,
            });
        }
    }

    fn lose_schema(&mut self, name: &str, what: String) {
        self.lose(name, what);
        if self.schema_changes_commit {
            self.transaction = None;
        }
    }
}

/// An unquoted word in lower case, or nothing.
fn keyword(token: &Token) -> String {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.value.to_ascii_lowercase(),
        _ => String::new(),
    }
}

fn is(token: &Token, keywords: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && keywords.split('|').any(|keyword| word.value.eq_ignore_ascii_case(keyword)))
}

/// The dotted name at the start, and what follows it.
fn name(tokens: &[Token]) -> Option<(String, &[Token])> {
    let mut rest = &tokens[tokens.iter().position(|token| !is(token, FILLER))?..];
    let mut name = String::new();
    loop {
        let (part, after) = rest.split_first()?;
        match part {
            Token::Word(word) => name += &word.value.to_lowercase(),
            Token::SingleQuotedString(text)
            | Token::DoubleQuotedString(text)
            | Token::Placeholder(text) => name += text,
            // A variable of the client's, as in `:name`.
            Token::Colon => name.push(':'),
            _ => return None,
        }
        match after {
            _ if *part == Token::Colon => rest = after,
            [Token::Period, more @ ..] => (name, rest) = (name + ".", more),
            _ => return Some((name, after)),
        }
    }
}

fn names(mut tokens: &[Token]) -> (Vec<String>, &[Token]) {
    let mut found = Vec::new();
    while let Some((name, after)) = name(tokens) {
        found.push(name);
        let [Token::Comma, more @ ..] = after else {
            return (found, after);
        };
        tokens = more;
    }
    (found, tokens)
}

/// The tokens outside any brackets, up to the bracket that closes around them all.
fn outer(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let depths = tokens
        .iter()
        .enumerate()
        .scan(0_usize, |depth, (at, token)| {
            match token {
                Token::LParen => *depth += 1,
                Token::RParen => *depth = depth.checked_sub(1)?,
                _ => {}
            }
            Some((*depth == 0).then_some((at, token)))
        });
    depths.flatten()
}

fn reaches_every_row(table: &str, clauses: &[Token]) -> bool {
    let find = |keywords| {
        outer(clauses)
            .find(|(_, token)| is(token, keywords))
            .map(|(at, _)| at)
    };
    let Some(start) = find("where").filter(|_| find("limit").is_none()) else {
        return find("limit|join").is_none();
    };
    let constants = assignments(clauses)
        .into_iter()
        .filter(|assignment| assignment.is_constant);
    let erased_columns: Vec<String> = constants.map(|assignment| assignment.column).collect();
    Statement {
        table,
        erased_columns: &erased_columns,
    }
    .spares_nothing(&clauses[start + 1..])
}

struct Assignment {
    column: String,
    is_constant: bool,
}

/// What an `UPDATE` sets.
fn assignments(clauses: &[Token]) -> Vec<Assignment> {
    let before_condition = outer(clauses).take_while(|(_, token)| !is(token, "where|from"));
    let starts = before_condition.filter(|(_, token)| is(token, "set") || **token == Token::Comma);
    let assignment = |(at, _)| match name(&clauses[at + 1..])? {
        (column, [Token::Eq, value, after @ ..]) => {
            let is_literal = is(value, "null|default|true|false")
                || !matches!(value, Token::Word(_) | Token::LParen);
            let is_whole = after
                .first()
                .is_none_or(|next| *next == Token::Comma || is(next, "where"));
            Some(Assignment {
                column,
                is_constant: is_literal && is_whole,
            })
        }
        _ => None,
    };
    starts.filter_map(assignment).collect()
}
