//! The one detector of secrets, for the gate and for all text that is stored, exported or sent.
//!
//! It answers at three levels of doubt. [`find`] goes by names and shapes. [`mask`] also hides what merely may be a
//! secret, since a masked word costs little. [`find_certain`] gives only what is worth stopping a call or changing its
//! output for. Each is one pass with nothing to compile, because they run on every call.

mod certain;
mod known;
pub(crate) mod names;
mod scan;
mod tokens;
pub mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock};

pub use certain::{find_certain, name_before};
pub use known::KnownValues;
pub use names::{is_secret_name, is_secret_variable};
pub use scan::{find, find_in_credentials};

/// What stands in a secret's place in stored text.
pub const MASK: &str = "***";
/// How the text starts that stands in a secret's place in a tool's output.
pub const PLACEHOLDER_START: &str = "[hidden secret: ";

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
    /// A key or a signature in an address's query.
    Query,
    /// Known only by its name, as in `API_KEY=…` or `"password": "…"`. In source code, one without quotes is usually
    /// an expression.
    Assignment {
        quoted: bool,
    },
    /// The value of `--password` and its kind.
    Flag,
    /// The credentials of an `Authorization` or `Cookie` header.
    Header,
    /// A value that was given to [`register`].
    Registered,
    /// A word that looks generated.
    Random,
}

type Loader = Box<dyn FnOnce() -> KnownValues<()> + Send>;

static REGISTERED: RwLock<Option<LazyLock<KnownValues<()>, Loader>>> = RwLock::new(None);

/// Has [`mask`] hide these values from now on, in place of those registered before. It holds for the whole process, so
/// that no writer of state can forget them. They are loaded when the first text is masked.
pub fn register(load: impl FnOnce() -> Vec<String> + Send + 'static) {
    let load: Loader = Box::new(|| load().into_iter().map(|value| (value, ())).collect());
    *REGISTERED.write().unwrap_or_else(PoisonError::into_inner) = Some(LazyLock::new(load));
}

/// `text` with [`MASK`] in place of each secret. Every line keeps its number.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find_possible(text);
    if secrets.is_empty() {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(without(text, &secrets))
    }
}

/// `text` with [`MASK`] in place of the registered values alone. None if it holds none.
pub fn mask_registered(text: &str) -> Option<String> {
    let secrets = find_registered(text);
    (!secrets.is_empty()).then(|| without(text, &secrets))
}

fn find_registered(text: &str) -> Vec<Secret> {
    let registered = REGISTERED.read().unwrap_or_else(PoisonError::into_inner);
    let known = registered.iter().flat_map(|values| values.find(text));
    known
        .map(|(span, ())| Secret {
            span,
            kind: SecretKind::Registered,
        })
        .collect()
}

/// All that [`mask`] hides, in order and never overlapping.
pub fn find_possible(text: &str) -> Vec<Secret> {
    let mut secrets = find(text);
    secrets.extend(find_registered(text));
    secrets.extend(values::random_runs(text).map(|span| Secret {
        span,
        kind: SecretKind::Random,
    }));
    secrets.sort_by_key(|secret| secret.span.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    secrets
}

/// `text` with [`MASK`] in place of some of the secrets that were found in it.
pub fn without(text: &str, secrets: &[Secret]) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for Secret { span, .. } in secrets {
        masked.extend([&text[copied..span.start], MASK]);
        masked.extend(text[span.clone()].matches('\n'));
        copied = span.end;
    }
    masked + &text[copied..]
}

/// What the model reads in place of a secret. `name` is a variable with its `$`, or a kind of secret.
pub fn placeholder(name: &str) -> String {
    format!("{PLACEHOLDER_START}{name}]")
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

#[cfg(test)]
mod tests;
