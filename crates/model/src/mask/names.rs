//! What a name says about its value.

use super::values;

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
/// Parts that mark a variable as a secret wherever they stand, as in `STRIPE_KEY_LIVE`.
const SECRET_PARTS: &[&str] = &[
    "KEY", "KEYS", "APIKEY", "SECRET", "SECRETS", "TOKEN", "PASSWORD", "PASS", "PASSWD", "SALT",
    "PEPPER", "MNEMONIC",
];
/// Last parts of a variable that only describes a secret, as in `TOKEN_TTL`, or that names a thing.
const DESCRIPTIONS: &[&str] = &[
    "ID",
    "IDS",
    "SID",
    "UUID",
    "NAME",
    "FILE",
    "PATH",
    "DIR",
    "SOCK",
    "TTL",
    "EXPIRY",
    "EXPIRES",
    "EXPIRATION",
    "IN",
    "LIFETIME",
    "TYPE",
    "HEADER",
    "PREFIX",
    "LENGTH",
    "ROUNDS",
    "ALGORITHM",
    "ENABLED",
    "REGION",
    "ARN",
    "SHA",
    "VERSION",
    "ENDPOINT",
    "HOST",
    "ISSUER",
    "AUDIENCE",
    "PROVIDER",
    "BACKEND",
    "STORE",
    "MODE",
    "POLICY",
    "ADDRESS",
];
/// Parts of a variable whose value is shipped to browsers or otherwise published.
const PUBLIC_PARTS: &[&str] = &["PUBLIC", "PUBLISHABLE", "ANON", "SITE"];
/// Endings under which `KEY` means a name to look something up by.
const LOOKUP_KEYS: &[&str] = &[
    "PROJECT_KEY",
    "CACHE_KEY",
    "PARTITION_KEY",
    "SORT_KEY",
    "ROUTING_KEY",
    "GPG_KEY",
];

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

/// Whether the name makes the whole value of this environment variable a secret. `DEBUG=1`, `TOKEN_TTL=15m` and
/// `API_KEY=your-key-here` are none.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let is_named_so = is_secret_name(name)
        || has_part(name, SECRET_PARTS) && !value.contains("://") && value.parse::<u64>().is_err();
    is_named_so && !is_open(name) && !values::is_setting(value) && !values::is_placeholder(value)
}

/// Whether the name says that the value is public, or is only about a secret.
pub(crate) fn is_open(name: &str) -> bool {
    has_part(name.rsplit('_').next().unwrap_or(name), DESCRIPTIONS)
        || LOOKUP_KEYS.iter().any(|ending| name.ends_with(ending))
        || has_part(name, PUBLIC_PARTS)
            && !has_part(name, &["SECRET", "PRIVATE", "PASSWORD", "PASSPHRASE"])
}

fn has_part(name: &str, parts: &[&str]) -> bool {
    name.split(['_', '-', '.'])
        .any(|part| parts.iter().any(|known| known.eq_ignore_ascii_case(part)))
}
