//! What a look at the machine gives, and the log that shows each look.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// What a look at the disk, a repository or a process gives.
///
/// It has no `ok()` or `unwrap_or_default()` on purpose: whoever asks must say what "couldn't look" means for them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Observation<T> {
    Value(T),
    /// It is known not to be there.
    Absent,
    Unknown(Unknown),
}

/// Why a look failed: a clause such as "pgdata can't be read: permission denied".
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unknown(Arc<str>);

impl Unknown {
    /// Every failed look is made here, so the debug log misses none.
    pub fn new(why: impl Display) -> Self {
        crate::debug!("unknown: {why}");
        Self(why.to_string().into())
    }

    /// `what` can't be read because of `error`.
    pub fn unreadable(what: impl Display, error: impl Display) -> Self {
        Self::new(format_args!("{what} can't be read: {error}"))
    }
}

impl Display for Unknown {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unknown {}

impl<T> Observation<T> {
    /// The result of reading `path`. Only "no such file" and "not a folder" show that it is absent.
    pub fn of_io(result: io::Result<T>, path: &Path) -> Self {
        match result {
            Ok(value) => Self::Value(value),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Absent,
                kind => Self::Unknown(Unknown::unreadable(path.display(), kind)),
            },
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Observation<U> {
        self.and_then(|value| Observation::Value(change(value)))
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Observation<U>) -> Observation<U> {
        match self {
            Self::Value(value) => next(value),
            Self::Absent => Observation::Absent,
            Self::Unknown(unknown) => Observation::Unknown(unknown),
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The value if there is one, in the form that `?` takes.
    pub fn known(self) -> Result<Option<T>, Unknown> {
        match self {
            Self::Value(value) => Ok(Some(value)),
            Self::Absent => Ok(None),
            Self::Unknown(unknown) => Err(unknown),
        }
    }
}

/// `None` is absent.
impl<T> From<Option<T>> for Observation<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Value)
    }
}

impl<T> From<Result<Option<T>, Unknown>> for Observation<T> {
    fn from(result: Result<Option<T>, Unknown>) -> Self {
        result.map_or_else(Self::Unknown, Self::from)
    }
}

/// Whether `GATEWARD_LOG=debug` is set.
pub fn is_debugging() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("GATEWARD_LOG").is_some_and(|level| level.eq_ignore_ascii_case("debug"))
    });
    *IS_ON
}

/// The body of [`debug!`](crate::debug), out of line so that each use stays small.
#[doc(hidden)]
#[cold]
pub fn write_debug_line(module: &str, line: std::fmt::Arguments<'_>) {
    use std::io::Write;
    let line = format!("gateward: {module}: {line}\n");
    // A closed standard error must not cost the verdict.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Writes a line to standard error under `GATEWARD_LOG=debug`. Otherwise its arguments aren't even evaluated.
///
/// Give it paths, names and errors, and never a file's content or a variable's value.
#[macro_export]
macro_rules! debug {
    ($($argument:tt)+) => {
        if $crate::is_debugging() {
            $crate::write_debug_line(module_path!(), format_args!($($argument)+));
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_missing_path_is_absent() {
        let look =
            |kind: io::ErrorKind| Observation::<()>::of_io(Err(kind.into()), "data".as_ref());
        assert!(look(io::ErrorKind::NotFound).is_absent());
        assert!(look(io::ErrorKind::NotADirectory).is_absent());
        let unknown = look(io::ErrorKind::PermissionDenied).known().unwrap_err();
        assert_eq!(unknown.to_string(), "data can't be read: permission denied");
    }
}
