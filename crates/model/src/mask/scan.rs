//! One pass over the words of a text, for the secrets that a name or a shape gives away.

use std::ops::Range;

use super::tokens::{self, token};
use super::{MASK, Secret, SecretKind, in_word, is_secret_name};

/// Types and constants, which follow a secret's name in source code.
const KEYWORDS: &[&str] = &[
    "any",
    "string",
    "String",
    "str",
    "true",
    "false",
    "null",
    "None",
    "undefined",
];
/// Programs and subcommands after which a short flag takes a password.
const SHORT_FLAGS: &[(&str, &str)] = &[
    ("sshpass", "-p"),
    ("login", "-p"),
    ("mongosh", "-p"),
    ("mongo", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
];

/// What else names a secret in an address's query.
const QUERY_NAMES: &[&str] = &[
    "key",
    "sig",
    "signature",
    "x-amz-signature",
    "x-goog-signature",
    "subscription-key",
    "auth",
    "code",
    "pass",
    "pwd",
];
/// What else names a secret in a credentials file.
const CREDENTIALS_NAMES: &[&str] = &[
    "auth",
    "_auth",
    "npmAuthIdent",
    "key",
    "client-key-data",
    "pass",
    "access",
    "refresh",
    "secret_access_key",
];
/// Words after which a name and its value follow with only a blank between them.
const SETTERS: &[&str] = &["ENV", "ARG", "set", "setenv", "setx", "SetEnv"];
/// The flags with which a secret store's client takes the value.
const VALUE_FLAGS: &[&str] = &["--body", "-b", "--value", "--secret-string", "--data", "-w"];
/// What a command holds that reads a secret from its standard input.
const READS_SECRET: &[&str] = &[
    "--password-stdin",
    "--with-token",
    "--passphrase-fd",
    " login",
    " secret",
    "env add",
    "sudo -S",
    "chpasswd",
    "pass insert",
];
/// How far a pipe's next command is looked for.
const LOOKAHEAD_BYTES: usize = 512;

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    Scan {
        text,
        ..Scan::default()
    }
    .run()
}

/// The same for a file that is there to hold credentials, in which `auth` or `key` is name enough.
pub fn find_in_credentials(text: &str) -> Vec<Secret> {
    Scan {
        text,
        in_credentials: true,
        ..Scan::default()
    }
    .run()
}

fn in_bare_value(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`;&|<>\\".contains(&byte)
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    in_credentials: bool,
    previous_word: &'a str,
    /// The end of the last text that began as a token does and was none. Its parts aren't tried again.
    no_token_before: usize,
    command: Command,
}

/// What the words so far say about the current command or line.
#[derive(Default)]
struct Command {
    start: usize,
    /// The short flag that takes a password.
    password_flag: Option<&'static str>,
    is_mysql: bool,
    /// It holds one of the `SETTERS`.
    sets: bool,
    /// It puts a value into a secret store.
    stores_secret: bool,
}

impl<'a> Scan<'a> {
    fn run(mut self) -> Vec<Secret> {
        let (mut secrets, mut at) = (Vec::new(), 0);
        while at < self.text.len() {
            at += self.escape_before_token(at);
            let word = at..self.end_of(at, in_word);
            let secret = if word.is_empty() {
                if matches!(self.byte(at), b'\n' | b';' | b'|' | b'&') {
                    self.command = Command {
                        start: at,
                        ..Command::default()
                    };
                }
                self.here_string(at)
            } else {
                let secret = self.secret_at(word.clone());
                self.previous_word = &self.text[word.clone()];
                secret
            };
            at = secret
                .as_ref()
                .map_or(word.end.max(at + 1), |secret| secret.span.end);
            secrets.extend(secret);
        }
        secrets
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or_default()
    }

    fn end_of(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        start + rest.iter().take_while(|&&byte| belongs(byte)).count()
    }

    fn after_blanks(&self, at: usize) -> usize {
        self.end_of(at, |byte| matches!(byte, b' ' | b'\t'))
    }

    fn secret_at(&mut self, word: Range<usize>) -> Option<Secret> {
        let (name, rest) = (&self.text[word.clone()], &self.text[word.start..]);
        if name.ends_with("-----BEGIN") {
            return self.private_key(word.start);
        }
        if (name.len() >= 10 || self.byte(word.end) == b'.')
            && word.start >= self.no_token_before
            && tokens::by_prefix(rest).is_some()
        {
            if let Some((issuer, length)) = token(rest) {
                return Some(Secret {
                    span: word.start..word.start + length,
                    kind: SecretKind::Token(issuer),
                });
            }
            self.no_token_before = word.start + tokens::candidate(rest).len();
        }
        if self.text[word.end..].starts_with("://") {
            return self.url_password(word.end + 3);
        }
        self.note_word(name);
        if matches!(name, "echo" | "printf") {
            return self.piped_value(word.end);
        }
        self.query_value(&word)
            .or_else(|| self.assignment(name, word.end))
            .or_else(|| self.element(&word))
            .or_else(|| self.fallback(&word))
            .or_else(|| self.argument(name, word))
    }

    fn note_word(&mut self, word: &str) {
        let command = &mut self.command;
        command.is_mysql |= word.starts_with("mysql") || word.starts_with("mariadb");
        command.sets |= SETTERS.contains(&word);
        command.stores_secret |= matches!(
            (self.previous_word, word),
            (
                "secret" | "secrets" | "kv",
                "set" | "put" | "create" | "generic"
            ) | (
                _,
                "create-secret"
                    | "update-secret"
                    | "put-secret-value"
                    | "put-parameter"
                    | "add-generic-password"
            )
        );
        if let Some((_, flag)) = SHORT_FLAGS.iter().find(|(program, _)| *program == word) {
            command.password_flag = Some(flag);
        }
    }

    fn names_secret(&self, name: &str) -> bool {
        is_secret_name(name)
            || self.in_credentials && CREDENTIALS_NAMES.contains(&name)
            // As in `name: DB_PASSWORD`, and `value: …` after it.
            || name.eq_ignore_ascii_case("value") && is_secret_name(self.previous_word)
    }

    /// The length of a colour code, a `\n` or a `%3D` at `at`, whose last letter would hide the start of a token.
    fn escape_before_token(&self, at: usize) -> usize {
        let length = match &self.text.as_bytes()[at..] {
            [0x1b, b'[', ..] => {
                self.end_of(at + 2, |byte| byte.is_ascii_digit() || byte == b';') + 1 - at
            }
            [b'\\', b'n' | b'r' | b't', ..] => 2,
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            _ => return 0,
        };
        let is_token = self
            .text
            .get(at + length..)
            .and_then(tokens::by_prefix)
            .is_some();
        if is_token { length } else { 0 }
    }

    fn byte_before(&self, at: usize) -> u8 {
        at.checked_sub(1).map_or(0, |before| self.byte(before))
    }

    /// `?key=…`
    fn query_value(&self, word: &Range<usize>) -> Option<Secret> {
        let name = &self.text[word.clone()];
        if !matches!(self.byte_before(word.start), b'?' | b'&')
            || self.byte(word.end) != b'='
            || !QUERY_NAMES
                .iter()
                .any(|known| name.eq_ignore_ascii_case(known))
        {
            return None;
        }
        self.secret(self.value(word.end + 1).0, SecretKind::Query)
    }

    /// `<password>…</password>`
    fn element(&self, word: &Range<usize>) -> Option<Secret> {
        if self.byte_before(word.start) != b'<'
            || self.byte(word.end) != b'>'
            || !self.names_secret(&self.text[word.clone()])
        {
            return None;
        }
        let start = self.end_of(word.end + 1, |byte| byte.is_ascii_whitespace());
        let end = self.end_of(start, |byte| byte != b'<');
        if self.byte(end + 1) != b'/' {
            return None;
        }
        let length = self.text[start..end].trim_end().len();
        self.secret(
            start..start + length,
            SecretKind::Assignment { quoted: true },
        )
    }

    /// `getenv("API_KEY", "…")` and `env.API_KEY || "…"`
    fn fallback(&self, word: &Range<usize>) -> Option<Secret> {
        let sign = self.after_blanks(self.end_of(word.end, |byte| b"\"')]".contains(&byte)));
        let is_first_argument =
            sign == word.end + 1 && word.start >= 2 && self.byte(word.start - 2) == b'(';
        let sign_bytes = match [self.byte(sign), self.byte(sign + 1)] {
            [b',', _] if is_first_argument => 1,
            [b'|', b'|'] | [b'?', b'?'] | [b'o', b'r'] => 2,
            _ => return None,
        };
        let start = self.end_of(sign + sign_bytes, |byte| byte.is_ascii_whitespace());
        let keyword = if self.text[start..].starts_with("default=") {
            "default=".len()
        } else {
            0
        };
        if !is_secret_name(&self.text[word.clone()])
            || !b"\"'".contains(&self.byte(start + keyword))
        {
            return None;
        }
        self.secret(
            self.value(start + keyword).0,
            SecretKind::Assignment { quoted: true },
        )
    }

    /// `echo … | docker login --password-stdin`
    fn piped_value(&self, at: usize) -> Option<Secret> {
        let ahead = &self.text[at..self.text.floor_char_boundary(at + LOOKAHEAD_BYTES)];
        let (printed, reader) = ahead.split(['\n', ';']).next()?.split_once('|')?;
        if printed.contains("&&") || !READS_SECRET.iter().any(|sign| reader.contains(sign)) {
            return None;
        }
        let mut start = self.after_blanks(at);
        // A flag or a format comes first.
        while self.byte(start) == b'-'
            || self.text[start..]
                .trim_start_matches(['"', '\''])
                .starts_with('%')
        {
            start = self.after_blanks(self.end_of(start, |byte| byte != b' '));
        }
        self.secret(self.value(start).0, SecretKind::Flag)
    }

    /// `gh auth login --with-token <<< …`
    fn here_string(&self, at: usize) -> Option<Secret> {
        if !self.text.as_bytes()[at..].starts_with(b"<<<") {
            return None;
        }
        let start = self
            .text
            .floor_char_boundary(at.saturating_sub(LOOKAHEAD_BYTES));
        let reader = &self.text[start.max(self.command.start)..at];
        if !READS_SECRET.iter().any(|sign| reader.contains(sign)) {
            return None;
        }
        self.secret(self.value(self.after_blanks(at + 3)).0, SecretKind::Flag)
    }

    /// Where the value starts that `at` leaves to the next line, as YAML and formatters do.
    fn continuation(&self, at: usize) -> Option<usize> {
        let line_end = self.end_of(at, |byte| b"|>-+(\\ \r".contains(&byte));
        if self.byte(line_end) != b'\n' {
            return None;
        }
        let start = self.after_blanks(line_end + 1);
        let (value, quoted) = self.value(start);
        let after = self.byte(self.after_blanks(value.end + usize::from(quoted)));
        let is_lone_word = value.len() >= 8
            && matches!(after, 0 | b'\r' | b'\n')
            && !self.text[value].ends_with([':', ')', ',', '{', '(', '[']);
        let is_indented = start > line_end + 1;
        (is_indented && (is_lone_word || quoted && after != b':')).then_some(start)
    }

    fn private_key(&self, start: usize) -> Option<Secret> {
        let label = self.end_of(start, in_word);
        let label = label..self.end_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        if !self.text[label.clone()].contains("PRIVATE KEY") {
            return None;
        }
        let body = self.end_of(label.end, |byte| byte == b'-');
        let end = self.text[body..]
            .find("-----END")
            .map_or(self.text.len(), |length| body + length);
        (end > body).then_some(Secret {
            span: body..end,
            kind: SecretKind::PrivateKey,
        })
    }

    fn url_password(&self, start: usize) -> Option<Secret> {
        let end = self.end_of(start, |byte| {
            !byte.is_ascii_whitespace() && !b"/\"'`".contains(&byte)
        });
        let (login, _host) = self.text[start..end].rsplit_once('@')?;
        self.secret(
            start + login.find(':')? + 1..start + login.len(),
            SecretKind::UrlPassword,
        )
    }

    /// `name=value` and `name: value`, with or without quotes around either.
    fn assignment(&self, name: &str, end: usize) -> Option<Secret> {
        let sign = self.after_blanks(self.end_of(end, |byte| b"\"'\\]".contains(&byte)));
        let signs = &self.text[sign..self.end_of(sign, |byte| b":=>".contains(&byte))];
        if !matches!(signs, "=" | ":" | ":=" | "=>") {
            return None;
        }
        let start = self.after_blanks(sign + signs.len());
        if [
            "authorization",
            "proxy-authorization",
            "cookie",
            "set-cookie",
        ]
        .iter()
        .any(|h| name.eq_ignore_ascii_case(h))
        {
            return self.header(start);
        }
        // In a shell, `TOKEN= make` sets nothing.
        let empty = signs == "=" && sign == end && start > sign + 1;
        let is_stored =
            self.command.stores_secret && (!name.starts_with('-') || VALUE_FLAGS.contains(&name));
        if !is_stored && !self.names_secret(name) {
            return None;
        }
        let start = match self.continuation(start) {
            Some(next_line) => next_line,
            None if empty => return None,
            None => start,
        };
        let (span, quoted) = self.value(start);
        let bare = self
            .text
            .get(span.clone())?
            .trim_end_matches([',', ')', '}']);
        if !quoted && (KEYWORDS.contains(&bare) || bare.starts_with(['{', '[']) && bare.len() <= 2)
        {
            return None;
        }
        self.secret(
            span,
            if name.starts_with("--") {
                SecretKind::Flag
            } else {
                SecretKind::Assignment { quoted }
            },
        )
    }

    fn header(&self, start: usize) -> Option<Secret> {
        let start = self.end_of(start, |byte| b"\"'\\".contains(&byte));
        let scheme = self.end_of(start, |byte| byte.is_ascii_alphabetic());
        let start = if self.byte(scheme) == b' ' {
            self.after_blanks(scheme)
        } else {
            start
        };
        if self.is_slot(start) {
            return None;
        }
        self.secret(
            start..self.end_of(start, |byte| !b"\"'`\\\r\n".contains(&byte)),
            SecretKind::Header,
        )
    }

    /// A value that follows its flag or keyword after a blank.
    fn argument(&self, name: &str, word: Range<usize>) -> Option<Secret> {
        if self.command.is_mysql && name.starts_with("-p") {
            return self.secret(self.value(word.start + 2).0, SecretKind::Flag);
        }
        if !matches!(self.byte(word.end), b' ' | b'\t') {
            return None;
        }
        let start = self.after_blanks(word.end);
        if matches!(name, "-u" | "--user" | "--proxy-user") {
            let login = self.value(start).0;
            let (user, password) = self.text[login.clone()].split_once(':')?;
            // Containers take `-u 1000:1000`, and `git push -u` a refspec.
            if user.parse::<u32>().is_ok() || password.starts_with("//") {
                return None;
            }
            return self.secret(login.start + user.len() + 1..login.end, SecretKind::Flag);
        }
        if name == "Bearer" {
            return self
                .secret(self.value(start).0, SecretKind::Header)
                .filter(|secret| secret.span.len() >= 12);
        }
        let sql = self.byte(start) == b'\''
            && (name.eq_ignore_ascii_case("password")
                || name == "BY" && self.text[..word.start].ends_with("IDENTIFIED "));
        let flag = name.starts_with("--") && !name.starts_with("--no-") || name.starts_with("aws_");
        let is_set = SETTERS.contains(&self.previous_word)
            || self.command.sets && name.contains('_')
            || self.in_credentials && name == "password";
        let takes_secret = sql
            || self.command.password_flag == Some(name)
            || self.command.stores_secret && VALUE_FLAGS.contains(&name)
            || (flag || is_set) && is_secret_name(name);
        if !takes_secret || matches!(self.byte(start), b'-' | b'=') {
            return None;
        }
        self.secret(self.value(start).0, SecretKind::Flag)
    }

    /// The value at `start`, and whether it is in quotes.
    fn value(&self, start: usize) -> (Range<usize>, bool) {
        let escaped = usize::from(self.byte(start) == b'\\');
        let quote = self.byte(start + escaped);
        if !matches!(quote, b'"' | b'\'') {
            return (
                start..if self.is_slot(start) {
                    start
                } else {
                    self.end_of(start, in_bare_value)
                },
                false,
            );
        }
        let start = start + escaped + 1;
        let mut end = start;
        while end < self.text.len() && ![quote, b'\n'].contains(&self.byte(end)) {
            end += 1 + usize::from(
                escaped == 0 && self.byte(end) == b'\\' && self.byte(end + 1) == quote,
            );
        }
        (
            start..if escaped == 1 && end > start && self.byte(end - 1) == b'\\' {
                end - 1
            } else {
                end
            },
            true,
        )
    }

    /// Whether a substitution or a template's slot starts here.
    fn is_slot(&self, at: usize) -> bool {
        matches!(&[self.byte(at), self.byte(at + 1)], b"${" | b"$(" | b"{{")
    }

    /// A variable, a slot or a mask only stands for a secret.
    fn secret(&self, span: Range<usize>, kind: SecretKind) -> Option<Secret> {
        let value = self.text.get(span.clone())?;
        let is_name = |name: &str| {
            name.bytes()
                .all(|byte| in_word(byte) && !byte.is_ascii_lowercase())
        };
        if value.is_empty()
            || value == MASK
            || value.strip_prefix('$').is_some_and(is_name)
            || self.is_slot(span.start)
        {
            return None;
        }
        let shaped = token(value).filter(|&(_, length)| length == value.len());
        Some(Secret {
            span,
            kind: shaped.map_or(kind, |(issuer, _)| SecretKind::Token(issuer)),
        })
    }
}
