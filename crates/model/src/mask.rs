//! Finding and masking secrets in text that is stored, exported or sent.
//!
//! One pass over the words of the text, with nothing to compile, because it runs on every logged command.

use std::borrow::Cow;
use std::ops::Range;

/// What stands in a secret's place.
pub const MASK: &str = "***";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// The bytes of the value alone, without its name or quotes.
    pub span: Range<usize>,
    pub kind: SecretKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretKind {
    /// Known by its shape. The text names the issuer, as in "GitHub token".
    Token(&'static str),
    PrivateKey,
    UrlPassword,
    /// Known only by its name, as in `API_KEY=…` or `"password": "…"`. In source code, one without quotes is usually
    /// an expression.
    Assignment {
        quoted: bool,
    },
    /// The value of `--password` and its kind.
    Flag,
    /// The credentials of an `Authorization` or `Cookie` header.
    Header,
}

/// Prefixes, the least length of the whole token, and the issuer.
const TOKENS: &[(&[&str], usize, &str)] = &[
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        24,
        "GitHub token",
    ),
    (&["glpat-", "gldt-", "glrt-"], 24, "GitLab token"),
    (&["sk-ant-"], 24, "Anthropic key"),
    (&["sk-"], 23, "API key"),
    (
        &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"],
        20,
        "Stripe key",
    ),
    (
        &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-"],
        20,
        "Slack token",
    ),
    (&["AKIA", "ASIA"], 20, "AWS access key"),
    (&["AIza", "GOCSPX-", "ya29."], 30, "Google key"),
    (&["npm_"], 36, "npm token"),
    (&["pypi-Ag"], 50, "PyPI token"),
    (&["hf_"], 33, "Hugging Face token"),
    (&["xai-", "gsk_"], 40, "API key"),
    (&["SG."], 50, "SendGrid key"),
    (&["dop_v1_", "doo_v1_"], 40, "DigitalOcean token"),
    (&["dckr_pat_"], 30, "Docker token"),
    (&["shpat_", "shpss_"], 30, "Shopify token"),
    (&["sbp_", "sb_secret_"], 30, "Supabase key"),
    (&["hvs."], 28, "Vault token"),
    (&["AGE-SECRET-KEY-"], 40, "age key"),
    (&["eyJ"], 40, "JSON web token"),
];

/// Endings of a name, in lower case and without separators, that make its value a secret.
const NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "accountkey",
    "authkey",
    "keybase",
];
/// The same for the last part of a name in capitals, such as `DB_PASS`.
const VARIABLE_ENDINGS: &[&str] = &["_KEY", "_PASS", "_PWD", "_PW", "_AUTH", "_PAT", "_DSN"];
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

/// `text` with [`MASK`] in place of each secret. Every line keeps its number.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(without(text, &secrets))
    }
}

/// The same for only some of the secrets that [`find`] gave for `text`.
pub fn without(text: &str, secrets: &[Secret]) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for Secret { span, .. } in secrets {
        masked.extend([&text[copied..span.start], MASK]);
        masked.extend(text[span.clone()].matches('\n'));
        copied = span.end;
    }
    masked + &text[copied..]
}

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    let mut scan = Scan {
        text,
        password_flag: None,
        mysql: false,
    };
    let (mut secrets, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let word = at..scan.end_of(at, in_word);
        if word.is_empty() {
            if matches!(scan.byte(at), b'\n' | b';' | b'|' | b'&') {
                (scan.password_flag, scan.mysql) = (None, false);
            }
            at += 1;
        } else if let Some(secret) = scan.secret_at(word.clone()) {
            at = secret.span.end;
            secrets.push(secret);
        } else {
            at = word.end;
        }
    }
    secrets
}

/// Whether a variable, key or flag of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || {
        name.bytes()
            .rev()
            .filter(u8::is_ascii_alphabetic)
            .map(|byte| byte.to_ascii_lowercase())
    };
    NAME_ENDINGS
        .iter()
        .any(|ending| letters().take(ending.len()).eq(ending.bytes().rev()))
        || VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn in_bare_value(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`;&|<>\\".contains(&byte)
}

/// The issuer and the length of the token that `text` starts with.
fn token(text: &str) -> Option<(&'static str, usize)> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let &(_, least, issuer) = TOKENS.iter().find(|(prefixes, ..)| starts(prefixes))?;
    let length = text
        .bytes()
        .take(8192)
        .take_while(|&byte| in_word(byte) || byte == b'.')
        .count();
    let token = text[..length].trim_end_matches('.');
    // Prose and identifiers, such as `npm_config_cache` or `sk-learn-is-a-library`, lack a long random part.
    let random =
        |part: &str| part.len() >= 10 && part.bytes().any(|byte| !byte.is_ascii_lowercase());
    (token.len() >= least && token.split(['-', '_', '.']).any(random))
        .then_some((issuer, token.len()))
}

struct Scan<'a> {
    text: &'a str,
    /// The short flag that takes a password in the current command.
    password_flag: Option<&'static str>,
    mysql: bool,
}

impl Scan<'_> {
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or_default()
    }

    fn end_of(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        start
            + self
                .text
                .as_bytes()
                .iter()
                .skip(start)
                .take_while(|&&byte| belongs(byte))
                .count()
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
            && let Some((issuer, length)) = token(rest)
        {
            return Some(Secret {
                span: word.start..word.start + length,
                kind: SecretKind::Token(issuer),
            });
        }
        if self.text[word.end..].starts_with("://") {
            return self.url_password(word.end + 3);
        }
        self.mysql |= name.starts_with("mysql") || name.starts_with("mariadb");
        if let Some((_, flag)) = SHORT_FLAGS.iter().find(|(program, _)| *program == name) {
            self.password_flag = Some(flag);
        }
        self.assignment(name, word.end)
            .or_else(|| self.argument(name, word))
    }

    fn private_key(&self, start: usize) -> Option<Secret> {
        let label = self.end_of(start, in_word);
        let label = label..self.end_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        self.text[label.clone()]
            .contains("PRIVATE KEY")
            .then_some(())?;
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
        matches!(signs, "=" | ":" | ":=" | "=>").then_some(())?;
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
        (is_secret_name(name) && !empty).then_some(())?;
        let (span, quoted) = self.value(start);
        (quoted
            || !KEYWORDS.contains(
                &self
                    .text
                    .get(span.clone())?
                    .trim_end_matches([',', ')', '}']),
            ))
        .then_some(())?;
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
        (!self.is_slot(start)).then_some(())?;
        self.secret(
            start..self.end_of(start, |byte| !b"\"'`\\\r\n".contains(&byte)),
            SecretKind::Header,
        )
    }

    /// A value that follows its flag or keyword after a blank.
    fn argument(&self, name: &str, word: Range<usize>) -> Option<Secret> {
        if self.mysql && name.starts_with("-p") {
            return self.secret(self.value(word.start + 2).0, SecretKind::Flag);
        }
        (self.byte(word.end) == b' ').then_some(())?;
        let start = self.after_blanks(word.end);
        if matches!(name, "-u" | "--user" | "--proxy-user") {
            let login = self.value(start).0;
            let (user, password) = self.text[login.clone()].split_once(':')?;
            // Containers take `-u 1000:1000`, and `git push -u` a refspec.
            (user.parse::<u32>().is_err() && !password.starts_with("//")).then_some(())?;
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
        let takes_secret = sql || self.password_flag == Some(name) || flag && is_secret_name(name);
        (takes_secret && self.byte(start) != b'-').then_some(())?;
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

#[cfg(test)]
mod tests;
