//! Tells from a string's constant text what language it is in.

use super::value::HOLE;
use crate::words::{contains_any, listed};

const HTML_TAGS: &str = "a b i p u br em h1 h2 h3 h4 h5 h6 li ol td th tr ul div img pre body code form head html span \
                         input label small table title button center footer header iframe option script strong \
                         article section textarea blockquote";
/// A statement's first word, and a word that must follow it.
const STATEMENTS: &[(&str, &str)] = &[
    ("select", "from"),
    ("insert", "into"),
    ("replace", "into"),
    ("update", "set"),
    ("delete", "from"),
    ("drop", "table"),
    ("create", "table"),
    ("alter", "table"),
    ("with", "select"),
    ("match", "return"),
];

/// Prose such as "Select a file from the list" has neither SQL's letter case nor its punctuation.
pub fn is_sql(shape: &str) -> bool {
    let mut words = shape
        .split(|letter: char| letter.is_whitespace() || letter == '(')
        .filter(|word| !word.is_empty());
    let Some(first) = words.next() else {
        return false;
    };
    let Some((_, second)) = STATEMENTS
        .iter()
        .find(|(opening, _)| opening.eq_ignore_ascii_case(first))
    else {
        return false;
    };
    words.any(|word| word.eq_ignore_ascii_case(second))
        && (first.bytes().all(|letter| letter.is_ascii_uppercase())
            || contains_any(&shape.to_ascii_lowercase(), "= * values where"))
}

/// Whether what follows `before` in an SQL statement is a value, which could have been a query parameter.
pub fn is_sql_value(before: &str) -> bool {
    let lower = before.to_ascii_lowercase();
    let is_listed = lower.contains("values");
    let is_quoted = before.matches('\'').count() % 2 == 1
        || (is_listed && (before.ends_with('"') || lower.trim_end().ends_with(',')));
    let lead = lower.trim_end_matches([' ', '"', '%', '\\']);
    is_quoted
        || lead.ends_with(['=', '<', '>'])
        || ["like", "limit", "offset", "between"]
            .contains(&lead.rsplit(char::is_whitespace).next().unwrap_or_default())
}

pub fn is_html(shape: &str) -> bool {
    let tags = || {
        shape.split('<').skip(1).filter_map(|tag| {
            let (name, rest) = tag
                .trim_start_matches('/')
                .split_once([' ', '>', '/', '\n'])?;
            Some((tag, name, rest))
        })
    };
    // `<input>` in a usage line is no element: an element is closed, or has an attribute.
    tags().any(|(tag, name, rest)| {
        listed(HTML_TAGS, &name.to_ascii_lowercase())
            && (tag.starts_with('/')
                || (rest.contains('=') && !tag[name.len()..].starts_with('>'))
                || listed("br h1 p html", name))
    })
}

pub fn is_xpath(shape: &str) -> bool {
    let Some((path, predicate)) = shape.split_once('[') else {
        return false;
    };
    let is_path = path.contains('/') && !path.contains([' ', ':', '?']);
    is_path
        && predicate.contains(HOLE)
        && contains_any(predicate, "= contains(")
        && predicate.contains(']')
}

pub fn is_ldap(shape: &str) -> bool {
    let start = shape.trim_start_matches(['(', '&', '|']);
    let attribute = start
        .split_once('=')
        .map_or("", |(attribute, _)| attribute)
        .to_ascii_lowercase();
    listed(
        "uid cn dc ou sn mail objectclass samaccountname userprincipalname member",
        &attribute,
    ) && (shape.starts_with('(') || contains_any(&shape.to_ascii_lowercase(), ",dc= ,ou="))
}

/// Whether what follows `before` in a URL can still choose the host.
pub fn is_in_host(before: &str) -> bool {
    before
        .split_once("://")
        .map_or(before.is_empty(), |(_, rest)| {
            !rest.contains(['/', '?', '#'])
        })
}

/// A program's name and then arguments.
pub fn is_command(shape: &str) -> bool {
    let is_name = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_lowercase() || b"/._-0123456789".contains(&byte))
    };
    shape
        .split_once(' ')
        .is_some_and(|(program, _)| program.len() > 1 && is_name(program))
        && !is_sql(shape)
}

pub fn is_domain(text: &str) -> bool {
    let host = text.split_once("://").map_or(text, |(_, host)| host);
    host.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        && host.rsplit_once('.').is_some_and(|(name, top)| {
            !name.is_empty() && listed("com org net io dev edu gov co", top)
        })
}

/// A pattern such as `www.example.com`, in which a dot matches any character.
pub fn is_loose_host_pattern(pattern: &str) -> bool {
    let host = pattern
        .trim_end_matches(['$', '/'])
        .rsplit(['/', '^', ')', '*', '?'])
        .next()
        .unwrap_or_default();
    is_domain(host.trim_start_matches('.')) && pattern.contains(['^', '$', '('])
}

/// A repeated group that is one repeated thing and otherwise optional, as in `(a+)+` or `(\w+\s?)*`.
pub fn is_slow_regex(pattern: &str) -> bool {
    // For each open group: how many of its atoms must match, and whether one is repeated.
    let mut groups = vec![(0, 0)];
    let mut letters = pattern.chars().peekable();
    while let Some(letter) = letters.next() {
        let mut inner = None;
        match letter {
            '(' => {
                letters.next_if_eq(&'?').and_then(|_| letters.next());
                groups.push((0, 0));
                continue;
            }
            ')' if groups.len() > 1 => inner = groups.pop(),
            '\\' => drop(letters.next()),
            '[' => {
                while letters
                    .next()
                    .is_some_and(|next| next != ']' && (next != '\\' || letters.next().is_some()))
                {
                }
            }
            _ => {}
        }
        let repeat = letters.next_if(|next| "+*?".contains(*next));
        let Some((plain, repeated)) = groups.last_mut() else {
            return false;
        };
        match repeat {
            Some('+' | '*')
                if matches!(inner, Some((0, 1)))
                    && letters.peek().is_some_and(|next| *next != '+') =>
            {
                return true;
            }
            Some('+') => *repeated += 1,
            Some('*') if *plain + *repeated == 0 && letters.peek() == Some(&')') => *repeated += 1,
            Some(_) => {}
            None => *plain += 1,
        }
    }
    false
}
