//! What the code rules look for, and what they say of it.

use gateward_model::{Finding, RuleId};

use crate::{Language, MAX_NESTING, comments};

/// Which rules to apply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Checks {
    /// Codex 11.
    pub type_escape: bool,
    /// Codex 11 also takes suppressions that name their rule or give a reason.
    pub every_suppression: bool,
    /// Codex 11 also takes Python's `Any`.
    pub python_any: bool,
    /// Codex 29.
    pub dynamic_code: bool,
    /// Codex 2.
    pub placeholder: bool,
    /// Codex 7.
    pub swallowed_error: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Breach {
    Any,
    PythonAny,
    /// `@ts-ignore` and `@ts-nocheck`, which no reason excuses.
    TypeCheckOff,
    BlanketSuppression,
    Suppression,
    DynamicCode,
    StringTimer,
    Marker,
    Elision,
    NotImplemented,
    SwallowedError,
    ConsoleLog,
    TooDeep,
}

impl Checks {
    /// The four rules as they are with no settings.
    pub const ALL: Self = Self {
        type_escape: true,
        every_suppression: false,
        python_any: false,
        dynamic_code: true,
        placeholder: true,
        swallowed_error: true,
    };

    pub(crate) fn wants(self, breach: Breach) -> bool {
        match breach {
            Breach::PythonAny => self.type_escape && self.python_any,
            Breach::Suppression => self.type_escape && self.every_suppression,
            _ => self.applies(breach.rule(self)),
        }
    }

    fn applies(self, rule: RuleId) -> bool {
        match rule {
            RuleId::TypeEscape => self.type_escape,
            RuleId::DynamicCode => self.dynamic_code,
            RuleId::Placeholder => self.placeholder,
            _ => self.swallowed_error,
        }
    }

    /// False when `text` lacks every word that a finding needs, so that most writes are never parsed.
    pub(crate) fn could_find(self, language: Language, text: &str) -> bool {
        let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
        let (type_escape, dynamic_code) = match language {
            Language::Python | Language::Notebook => (
                has(&[
                    "ignore",
                    "disable",
                    "nosec",
                    "nosem",
                    "skip-file",
                    "pyre-",
                    "NOSONAR",
                ]) || has_in_any_case(text, "noqa")
                    || (self.python_any && has_word(text, "Any")),
                has_word(text, "eval") || has_word(text, "exec"),
            ),
            Language::Rust => (
                has(&["allow", "expect"])
                    && (self.every_suppression || has(&["warnings", "clippy::all"])),
                false,
            ),
            Language::Go => (
                comments::possible_go_suppressions(text).any(|breach| self.wants(breach)),
                false,
            ),
            Language::Ruby => (false, has(&["eval"])),
            Language::Php => (
                false,
                has_in_any_case(text, "eval") || has(&["create_function"]),
            ),
            _ => (
                has(&[
                    "@ts-", "-disable", ":disable", "-ignore", "nosem", "NOSONAR",
                ]) || (language != Language::JavaScript && has_word(text, "any")),
                has_word(text, "eval")
                    || has_word(text, "Function")
                    || has(&["setTimeout", "setInterval", "execScript", "runIn", "vm."]),
            ),
        };
        (self.type_escape && type_escape)
            || (self.dynamic_code && dynamic_code)
            || self.placeholder
            || self.swallowed_error
    }
}

fn has_word(text: &str, word: &str) -> bool {
    // A letter before the word may be the end of an escape such as a notebook's `\n`.
    let in_name = |at: usize| {
        text.as_bytes()
            .get(at)
            .is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let after_escape = |at: usize| text.as_bytes().get(at.wrapping_sub(2)) == Some(&b'\\');
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| (!in_name(at.wrapping_sub(1)) || after_escape(at)) && !in_name(at + word.len()))
}

fn has_in_any_case(text: &str, part: &str) -> bool {
    text.as_bytes()
        .windows(part.len())
        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

impl Breach {
    fn rule(self, checks: Checks) -> RuleId {
        match self {
            Self::Any
            | Self::PythonAny
            | Self::TypeCheckOff
            | Self::BlanketSuppression
            | Self::Suppression => RuleId::TypeEscape,
            Self::DynamicCode | Self::StringTimer => RuleId::DynamicCode,
            Self::Marker | Self::Elision | Self::NotImplemented => RuleId::Placeholder,
            Self::SwallowedError | Self::ConsoleLog => RuleId::SwallowedError,
            Self::TooDeep => [RuleId::TypeEscape, RuleId::DynamicCode, RuleId::Placeholder]
                .into_iter()
                .find(|rule| checks.applies(*rule))
                .unwrap_or(RuleId::SwallowedError),
        }
    }

    pub(crate) fn finding(self, checks: Checks, quote: &str) -> Finding {
        let too_deep;
        let (reason, fix) = match self {
            Self::Any => (
                "It adds an explicit `any`, which turns type checking off for that value.",
                "Write the real type, or use `unknown` and narrow it.",
            ),
            Self::PythonAny => (
                "It adds `Any`, which turns type checking off for that value.",
                "Write the real type, or use `object` and narrow it.",
            ),
            Self::TypeCheckOff => (
                "It adds a comment that hides every type error, also those that come later.",
                "Fix the error, or write `@ts-expect-error` with the reason on that one line.",
            ),
            Self::BlanketSuppression if !checks.every_suppression => (
                "It adds a suppression that neither names its rule nor gives a reason.",
                "Fix what the checker reports, or name the one rule and say why it doesn't apply.",
            ),
            Self::BlanketSuppression | Self::Suppression => (
                "It adds a suppression, and the settings allow none.",
                "Fix what the checker reports.",
            ),
            Self::DynamicCode => (
                "It adds a call that runs text as code, so whoever controls the text controls the program.",
                "Parse the text as data, or look the action up in a table of functions.",
            ),
            Self::StringTimer => (
                "It gives a timer a string, which the timer runs as code.",
                "Give the timer a function.",
            ),
            Self::Marker => (
                "It adds a note of unfinished work that refers to no issue.",
                "Finish the work, or name the issue that tracks it, as in `TODO(#123)`.",
            ),
            Self::Elision => (
                "It puts a comment in place of code that was left out.",
                "Write the code out in full.",
            ),
            Self::NotImplemented => (
                "It adds a stub that fails when it is called.",
                "Implement it, or leave it out.",
            ),
            Self::SwallowedError => (
                "It catches an error and drops it without a word.",
                "Handle the error, pass it on, or say in a comment there why it can be ignored.",
            ),
            Self::ConsoleLog => (
                "It leaves a `console.log` in the code.",
                "Remove it, or use the project's logger.",
            ),
            Self::TooDeep => {
                too_deep = format!(
                    "It nests deeper than the limit of {MAX_NESTING} levels, so it can't be read."
                );
                (too_deep.as_str(), "Flatten the code.")
            }
        };
        Finding::new(self.rule(checks), quote, reason, fix)
    }
}
