//! Which files hold secrets. A name says where to look and how, and the content decides.

use std::ops::Range;
use std::path::Path;

use crate::mask::names::is_open;
use crate::mask::values::{is_distinctive, is_placeholder, is_setting, looks_generated};
use crate::mask::{self, SecretKind};

/// Name parts that mark a file as a sample without real values, or as source code about secrets.
const SAMPLES: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "ts", "js", "md",
    "enc", "vault",
];
const KEY_NAMES: &[&str] = &[
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "master.key",
    ".vault-token",
    ".vault_pass",
];
const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore"];
/// What `~/.ssh` holds besides private keys.
const PUBLIC_IN_SSH: &[&str] = &[
    "config",
    "known_hosts",
    "authorized_keys",
    "allowed_signers",
    "environment",
    "rc",
];
/// Credentials files that are known by their name alone.
const CREDENTIALS_NAMES: &[&str] = &[
    ".netrc",
    "_netrc",
    ".pgpass",
    ".git-credentials",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pypirc",
    ".my.cnf",
    ".s3cfg",
    ".boto",
    ".terraformrc",
    ".dockercfg",
    ".databrickscfg",
    ".sentryclirc",
    ".authinfo",
    ".claude.json",
    ".mcp.json",
    "mcp.json",
    "claude_desktop_config.json",
    "auth.json",
    "auth.toml",
    "auth-profiles.json",
    "oauth_creds.json",
    "token.json",
    "kaggle.json",
    "kubeconfig",
    "rclone.conf",
    "pip.conf",
    "nuget.config",
    "local.settings.json",
    "wp-config.php",
];
/// Those that are known by their folder too.
const CREDENTIALS_PATHS: &[&str] = &[
    ".aws/config",
    ".docker/config.json",
    ".kube/config",
    ".git/config",
    ".m2/settings.xml",
    ".gradle/gradle.properties",
    ".bundle/config",
    ".copilot/config.json",
    ".fly/config.yml",
    ".openclaw/openclaw.json",
    ".codex/config.toml",
    ".claude/settings.local.json",
    "gh/hosts.yml",
    "glab-cli/config.yml",
    "github-copilot/apps.json",
    "github-copilot/hosts.json",
    "doctl/config.yaml",
    "stripe/config.toml",
    ".azure/msal_token_cache.json",
    "configstore/firebase-tools.json",
];
/// What the names of the others hold, if they are data files.
const CREDENTIALS_WORDS: &[&str] = &[
    "client_secret",
    "service-account",
    "service_account",
    "serviceaccount",
    "adminsdk",
    "kubeconfig",
];
/// Or what a part of their name ends in, as in `app-secrets.prod.json` and not in `secret-scan.yml`.
const CREDENTIALS_ENDINGS: &[&str] = &["credentials", "secret", "secrets"];
/// Where `auth.json` holds the words of a login form.
const TRANSLATION_FOLDERS: &[&str] = &[
    "locale",
    "locales",
    "i18n",
    "lang",
    "messages",
    "translations",
];
const DATA_EXTENSIONS: &[&str] = &[
    "",
    "json",
    "yml",
    "yaml",
    "toml",
    "ini",
    "cfg",
    "conf",
    "config",
    "properties",
    "xml",
    "txt",
    "csv",
    "bak",
];
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "testdata",
    "__tests__",
    "spec",
    "fixtures",
    "__fixtures__",
];

/// What a file's name says that it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretsFile {
    /// `NAME=value` lines.
    Dotenv,
    /// A key, and nothing else.
    Key,
    /// A private key or a public certificate.
    MaybeKey,
    /// A program's settings, which may hold its credentials.
    Credentials,
}

/// A secret in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HeldSecret {
    /// Its variable or key. Empty if it has none.
    pub name: String,
    pub span: Range<usize>,
}

impl SecretsFile {
    pub fn named(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let extension = extension(&name);
        let is_sample = || {
            name.split(['.', '-', '_'])
                .any(|part| SAMPLES.contains(&part))
        };
        let is_dotenv = name.strip_prefix(".env").is_some_and(|rest| {
            matches!(rest, "" | "rc") || rest.starts_with(['.', '-', '_', '~'])
        }) || extension == "env"
            || name.starts_with(".dev.vars")
            || matches!(name.as_str(), ".secrets" | ".flaskenv");
        let is_in = |folder: &str| path.parent().is_some_and(|parent| parent.ends_with(folder));
        if is_dotenv {
            (!is_sample()).then_some(Self::Dotenv)
        } else if extension == "pub" {
            None
        } else if KEY_NAMES.iter().any(|key| name.starts_with(key))
            || is_in("run/secrets")
            || name == "token" && is_in("huggingface")
        {
            Some(Self::Key)
        } else if KEY_EXTENSIONS.contains(&extension)
            || is_in(".ssh") && !PUBLIC_IN_SSH.iter().any(|public| name.starts_with(public))
        {
            Some(Self::MaybeKey)
        } else {
            let says_credentials = || {
                let ends_so =
                    |part: &str| CREDENTIALS_ENDINGS.iter().any(|end| part.ends_with(end));
                name.split('.').any(ends_so)
                    || CREDENTIALS_WORDS.iter().any(|word| name.contains(word))
            };
            let is_credentials = CREDENTIALS_NAMES.contains(&name.as_str())
                || matches!(extension, "tfvars" | "tfstate")
                || DATA_EXTENSIONS.contains(&extension)
                    && (says_credentials() && !is_sample()
                        || CREDENTIALS_PATHS
                            .iter()
                            .any(|end| end.ends_with(&name) && path.ends_with(end))
                        || is_in(".aws/sso/cache"));
            (is_credentials && !lies_in(path, TRANSLATION_FOLDERS)).then_some(Self::Credentials)
        }
    }
}

/// Whether the name is that of a `.env` file or a key, which hold little else than secrets.
pub fn is_secrets_file(path: &Path) -> bool {
    SecretsFile::named(path).is_some_and(|kind| kind != SecretsFile::Credentials)
}

/// Whether a file that isn't named for secrets is of a kind that people save a key in: data, but not a test's.
pub fn may_hold_a_key(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    DATA_EXTENSIONS.contains(&extension(&name)) && !lies_in(path, TEST_FOLDERS)
}

/// The secrets that a file holds, in order and never overlapping.
pub fn secrets_in(path: &Path, text: &str) -> Vec<HeldSecret> {
    match SecretsFile::named(path) {
        Some(SecretsFile::Dotenv) => in_dotenv(text),
        Some(SecretsFile::Key) => every_line(text),
        Some(SecretsFile::MaybeKey) if looks_private(text) => every_line(text),
        Some(SecretsFile::Credentials) if path.ends_with(".pgpass") => in_password_file(text),
        Some(SecretsFile::Credentials) if !only_refers_to_secrets(text) => in_credentials(text),
        Some(SecretsFile::Credentials | SecretsFile::MaybeKey) | None => {
            let certain = mask::find_certain(text).into_iter();
            certain.map(|secret| named(text, secret.span)).collect()
        }
    }
}

/// The part of an environment variable's value that is secret.
pub fn secret_in_variable(name: &str, value: &str) -> Option<Range<usize>> {
    if mask::is_secret_variable(name, value) {
        return Some(0..value.len());
    }
    // Most values are short or paths, and aren't scanned.
    if value.len() < 12 || value.starts_with('/') {
        return None;
    }
    let mut inside = mask::find(value).into_iter();
    let secret = inside.find(|secret| {
        let is_login = matches!(
            secret.kind,
            SecretKind::UrlPassword | SecretKind::PrivateKey
        );
        (is_login || !is_open(name)) && !is_placeholder(&value[secret.span.clone()])
    })?;
    Some(secret.span)
}

/// Whether one of the three folders above the file has such a name. Those further up may be outside the project.
fn lies_in(path: &Path, folders: &[&str]) -> bool {
    let mut above = path.iter().rev().skip(1).take(3);
    above.any(|folder| folders.iter().any(|name| folder == *name))
}

/// A Kubernetes manifest names secrets, but only a `Secret` and a client's `Config` hold one.
fn only_refers_to_secrets(text: &str) -> bool {
    text.contains("apiVersion:")
        && !text
            .lines()
            .any(|line| matches!(line.trim_end(), "kind: Secret" | "kind: Config"))
}

/// What follows the last dot, unless that starts the name.
fn extension(name: &str) -> &str {
    let parts = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    parts.map_or("", |(_, extension)| extension)
}

fn named(text: &str, span: Range<usize>) -> HeldSecret {
    // Before the password in an address stands the user.
    let is_in_address = text[span.end..].starts_with('@');
    let name = if is_in_address {
        "password"
    } else {
        mask::name_before(text, span.start).unwrap_or_default()
    };
    HeldSecret {
        name: name.into(),
        span,
    }
}

/// Each line without its line break, and where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive(['\n', '\r']).scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.trim_end()))
    })
}

/// A line that is commented out counts too, since an old key often still works.
fn in_dotenv(text: &str) -> Vec<HeldSecret> {
    let (mut secrets, mut read) = (Vec::new(), 0);
    for (start, line) in lines(text) {
        if start < read {
            continue;
        }
        let assignment = line.find(['=', ':']).and_then(|sign| {
            let name = line[..sign].trim_start_matches(['\u{feff}', '#', ' ', '\t']);
            let name = name
                .strip_prefix("export")
                .filter(|rest| rest.starts_with([' ', '\t']))
                .unwrap_or(name)
                .trim();
            let is_name = !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
            let is_prose = line[sign..].starts_with(':') && line.starts_with('#');
            (is_name && !is_prose).then(|| {
                (
                    name,
                    dotenv_value(text, start + sign + 1, start + line.len()),
                )
            })
        });
        let Some((name, span)) = assignment else {
            let certain = mask::find_certain(line).into_iter();
            secrets.extend(
                certain
                    .map(|secret| named(text, start + secret.span.start..start + secret.span.end)),
            );
            continue;
        };
        read = span.end;
        let value = &text[span.clone()];
        let is_generated = || {
            looks_generated(value) && !is_open(name) && !is_placeholder(value) && !is_setting(value)
        };
        let part =
            secret_in_variable(name, value).or_else(|| is_generated().then_some(0..value.len()));
        secrets.extend(part.map(|part| HeldSecret {
            name: name.into(),
            span: span.start + part.start..span.start + part.end,
        }));
    }
    secrets
}

/// The value after a sign, without its quotes or a comment. One in quotes may go on past `line_end`.
fn dotenv_value(text: &str, after_sign: usize, line_end: usize) -> Range<usize> {
    let rest = text[after_sign..line_end].trim_start();
    let start = line_end - rest.len();
    if let Some(&quote @ (b'"' | b'\'' | b'`')) = rest.as_bytes().first() {
        let bytes = text.as_bytes();
        let is_closing =
            |&at: &usize| bytes[at] == quote && (quote != b'"' || bytes[at - 1] != b'\\');
        return start + 1..(start + 1..text.len()).find(is_closing).unwrap_or(line_end);
    }
    let comment = [" #", "\t#"]
        .iter()
        .filter_map(|mark| text[after_sign..line_end].find(mark))
        .min();
    let end = comment.map_or(line_end, |at| after_sign + at).max(start);
    start..start + text[start..end].trim_end().len()
}

fn every_line(text: &str) -> Vec<HeldSecret> {
    lines(text)
        .filter(|(_, line)| {
            !line.is_empty() && !line.starts_with("-----") && !line.starts_with('#')
        })
        .map(|(start, line)| HeldSecret {
            name: String::new(),
            span: start..start + line.len(),
        })
        .collect()
}

/// PostgreSQL's `host:port:database:user:password`.
fn in_password_file(text: &str) -> Vec<HeldSecret> {
    let mut secrets = every_line(text);
    for HeldSecret { span, .. } in &mut secrets {
        let password = text[span.clone()].splitn(5, ':').last().unwrap_or_default();
        span.start = span.end - password.len();
    }
    secrets
}

fn in_credentials(text: &str) -> Vec<HeldSecret> {
    // Such a file may be a bare value, as a mounted secret is.
    if is_bare_key(text) {
        return every_line(text);
    }
    let holds_value = |secret: &mask::Secret| {
        let value = &text[secret.span.clone()];
        // `key` and `auth` also name a setting, as in `auth: oauth`.
        let is_named_plainly = secret.kind == SecretKind::UrlPassword
            || mask::name_before(text, secret.span.start).is_none_or(mask::is_secret_name);
        secret.kind == SecretKind::PrivateKey
            || !is_placeholder(value)
                && !is_setting(value)
                && (is_named_plainly || is_distinctive(value))
    };
    let found = mask::find_in_credentials(text).into_iter();
    found
        .filter(holds_value)
        .map(|secret| named(text, secret.span))
        .collect()
}

/// A key in text form, a bare one, or a binary key store.
fn looks_private(text: &str) -> bool {
    text.contains("PRIVATE KEY")
        || text.starts_with("PuTTY-User-Key")
        || is_bare_key(text)
        || text.starts_with(['0', '\u{fffd}']) && text.contains('\0')
}

fn is_bare_key(text: &str) -> bool {
    let text = text.trim().trim_end_matches('=');
    is_distinctive(text)
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/_-.".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each text has its secrets between `«` and `»`.
    const FILES: &[(&str, &str)] = &[
        (
            ".env",
            "DEBUG=1\nPORT=3000\nAPI_KEY=«made-up-value»\nTOKEN_TTL=15m\nSECRET=\nJWT_SECRET=changeme\n",
        ),
        (
            ".env",
            "\u{feff}export A_TOKEN = \"«a \\\"b»\" # ours\r\nB_KEY='«c#d9»'\r\nC_PASS=«e#f9» # old\r\n",
        ),
        (
            ".env.local",
            "# OLD_KEY=«made-up»\n# Password: ask the team\nKEY_FILE=./a.pem\nSTRIPE_KEY_LIVE=«made-up»\n",
        ),
        (
            "prod.env",
            "DATABASE_URL=postgres://app:«pw12»@db/shop\nAPI_URL=https://api.test/v1\nAUTH_PROVIDER=google\n",
        ),
        (
            ".envrc",
            "export MAILER=«Zq77x9Lm4Tt7Vb2Nw»\nexport NEXT_PUBLIC_KEY=Zq77x9Lm4Tt7Vb2Nw\nA_KEY=$(pass a)\n",
        ),
        (
            ".env",
            "SIGNING_KEY=\"«first\nsecond=line»\"\nPORT=1\nB_KEY= # none yet\n",
        ),
        (".env.example", "API_KEY=made-up-value\n"),
        (
            ".npmrc",
            "save-exact=true\nalways-auth=true\n//a.test/:_authToken=«made-up»\n//b.test/:_authToken=${NPM_TOKEN}\n",
        ),
        (
            ".pypirc",
            "[pypi]\nusername = __token__\npassword = «made-up»\n",
        ),
        (
            ".docker/config.json",
            r#"{"auths": {"a.test": {"auth": "«ZGV2Om1hZGUtdXA=»"}}, "credsStore": "desktop"}"#,
        ),
        (
            ".kube/config",
            "users:\n- name: dev\n  user:\n    client-key-data: «bWFkZS11cDEy»\n    token: «made-up»\n",
        ),
        (
            ".claude/.credentials.json",
            r#"{"claudeAiOauth": {"accessToken": "«made-up»", "expiresAt": 1}}"#,
        ),
        (
            "service-account.json",
            r#"{"private_key": "«made-up»", "token_uri": "https://a.test/token"}"#,
        ),
        (
            ".aws/credentials",
            "[default]\nregion = eu-west-1\naws_secret_access_key = «made/up»\n",
        ),
        (
            ".netrc",
            "machine a.test\n  login dev\n  password «made-up»\n",
        ),
        (".pgpass", "db:5432:shop:app:«made:up»\n"),
        (
            ".git/config",
            "[remote \"origin\"]\n\turl = https://dev:«made-up»@a.test/shop\n[credential]\n\thelper = store\n",
        ),
        ("config/master.key", "«0f3a9c1d7e5b2a48»\n"),
        ("config/credentials/production.key", "«0f3a9c1d7e5b2a48»\n"),
        (
            "site.pem",
            "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
        ),
        (
            ".env",
            "A_KEY=«made-up»\rB_KEY=«made-up»\rTOKEN_LIMIT=100000\rSONAR_PROJECT_KEY=our-shop\r",
        ),
        ("locales/en/auth.json", r#"{"password": "Password"}"#),
        (
            ".github/workflows/secret-scan.yml",
            "permissions:\n  id-token: write\n",
        ),
        (
            "external-secret.yaml",
            "apiVersion: v1\nkind: ExternalSecret\ndata:\n- secretKey: db-password\n",
        ),
        (
            "db-secret.yaml",
            "apiVersion: v1\nkind: Secret\ndata:\n  password: «bWFkZS11cA==»\n",
        ),
        (
            "src/secrets.ts",
            "export const password = readPassword();\n",
        ),
    ];

    #[test]
    fn finds_exactly_the_marked_secrets() {
        for (name, marked) in FILES {
            let expected: Vec<_> = marked.split(['«', '»']).skip(1).step_by(2).collect();
            let text = marked.replace(['«', '»'], "");
            let found = secrets_in(Path::new(name), &text).into_iter();
            assert_eq!(
                found.map(|secret| &text[secret.span]).collect::<Vec<_>>(),
                expected,
                "{name}"
            );
        }
    }

    #[test]
    fn any_text_gives_ordered_spans() {
        let pieces = FILES
            .iter()
            .flat_map(|(_, text)| text.split_inclusive([' ', '=', '"', '\'', ':', '\n', '#']));
        let (pieces, mut random) = (pieces.collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        for (name, _) in FILES.iter().cycle().take(5000) {
            let text: String = (0..random.usize(..12))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let found = secrets_in(Path::new(name), &text);
            assert!(
                found
                    .iter()
                    .all(|secret| text.get(secret.span.clone()).is_some()),
                "{text}"
            );
            assert!(
                found.is_sorted_by(|first, next| first.span.end <= next.span.start),
                "{text}"
            );
        }
    }
}
