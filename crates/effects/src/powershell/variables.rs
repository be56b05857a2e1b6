//! Variables: the script's own, the automatic ones and the environment's.
//!
//! They live in the shell's scope, so that each branch has its own. There a variable's name starts with `$`, which no
//! variable of bash can, and its value is an index into the session's values.

use std::rc::Rc;

use super::exact::unknown_scalar;
use super::value::Value;
use super::{Edition, Outcome, Session, Thrown};
use crate::holes::Origin;
use crate::limits;
use crate::paths::to_text;
use crate::scope::{Flow, Status};
use crate::shell::Shell;

/// Assigning one of these is an error, after which the script goes on with the old value.
const READ_ONLY: &[&str] = &[
    "home",
    "pid",
    "host",
    "pshome",
    "true",
    "false",
    "error",
    "psversiontable",
    "psedition",
    "psculture",
    "psuiculture",
    "shellid",
    "executioncontext",
    "iswindows",
    "islinux",
    "ismacos",
    "iscoreclr",
];
/// Marks an index, and is in no value that an earlier call left.
const INDEX_MARK: char = '\0';

enum Name<'a> {
    Environment(&'a str),
    Own { name: String, is_outer: bool },
}

impl<'a> Name<'a> {
    /// From `$name`, `${name}`, `@name` or a bare name, each perhaps with a scope.
    fn of(typed: &'a str) -> Self {
        let name = typed.strip_prefix(['$', '@']).unwrap_or(typed);
        let name = name.trim_start_matches('{').trim_end_matches('}');
        let (scope, name) = name.split_once(':').unwrap_or(("", name));
        match &*scope.to_ascii_lowercase() {
            "env" => Self::Environment(name),
            scope => Self::Own {
                name: name.to_lowercase(),
                is_outer: matches!(scope, "script" | "global"),
            },
        }
    }
}

impl Session {
    pub(super) fn variable(&mut self, shell: &mut Shell, typed: &str) -> Value {
        let name = match Name::of(typed) {
            Name::Own { name, .. } => name,
            Name::Environment(name) => {
                let value = shell.windows_variable(name);
                return Value::Text(value.unwrap_or_else(|| shell.hole(typed, Origin::Unset)));
            }
        };
        if let Some(value) = self.assigned(shell, &name) {
            return value;
        }
        let script = self.script.as_deref();
        match &*name {
            "null" | "args" | "input" | "matches" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "_" | "psitem" => self.item.clone(),
            "home" => Value::Text(shell.windows_variable("USERPROFILE").unwrap_or_default()),
            "pwd" => Value::File(shell.scope.cwd.to_path_buf()),
            "psscriptroot" => {
                let folder = script.and_then(|script| script.parent());
                Value::Text(folder.map(to_text).unwrap_or_default())
            }
            "pscommandpath" => Value::Text(script.map(to_text).unwrap_or_default()),
            "myinvocation" => {
                let path = Value::Text(script.map(to_text).unwrap_or_default());
                let fields = vec![("path".into(), path.clone()), ("definition".into(), path)];
                let command = ("mycommand".into(), Value::Table(fields.into()));
                Value::Table(vec![command].into())
            }
            "profile" => {
                let folder = match self.edition {
                    Edition::Desktop => "WindowsPowerShell",
                    _ => "PowerShell",
                };
                let home = shell.windows_variable("USERPROFILE").unwrap_or_default();
                let file = "Microsoft.PowerShell_profile.ps1";
                Value::Text(format!("{home}/Documents/{folder}/{file}"))
            }
            "pshome" => r"C:\Windows\System32\WindowsPowerShell\v1.0".into(),
            "?" if shell.scope.status == Status::Success => Value::Bool(true),
            "?" if shell.scope.status == Status::Failure => Value::Bool(false),
            "?" | "lastexitcode" | "pscmdlet" | "psboundparameters" => unknown_scalar(shell),
            _ if READ_ONLY.contains(&&*name) => unknown_scalar(shell),
            // A host may keep its shell from call to call.
            _ => match shell.world().variable(&format!("${name}")) {
                Some(earlier) => Value::Text(earlier),
                None => Value::Text(shell.hole(typed, Origin::Unset)),
            },
        }
    }

    /// What this session has assigned to a name in lower case.
    pub(super) fn assigned(&self, shell: &Shell, name: &str) -> Option<Value> {
        let stored = shell.scope.variables.get(&format!("${name}"))?;
        Some(self.decode(stored.values.first()?))
    }

    pub(super) fn set_variable(
        &mut self,
        shell: &mut Shell,
        typed: &str,
        value: Value,
    ) -> Outcome<()> {
        let (key, stored, exported) = match Name::of(typed) {
            Name::Environment(name) => {
                let text = self.word(shell, &value);
                (name.to_ascii_uppercase(), text, true)
            }
            Name::Own { name, .. } if name == "null" => return Ok(()),
            Name::Own { name, .. } if READ_ONLY.contains(&&*name) => return Err(Thrown),
            Name::Own { name, .. } if name == "_" => {
                self.item = value;
                return Ok(());
            }
            Name::Own { name, is_outer } => {
                let key = format!("${name}");
                if !is_outer && let Some(frame) = self.frames.last_mut() {
                    frame.hide(&key, shell);
                }
                (key, self.encode(shell, value), false)
            }
        };
        // The value's own evaluation may have branched.
        for scope in shell.scopes_mut() {
            if scope.flow == Flow::Running {
                let variable = scope.variable_mut(&key);
                (variable.values, variable.exported) = (vec![stored.clone()], exported);
            }
        }
        Ok(())
    }

    /// Changes an object in place, in whichever scope its variable is.
    pub(super) fn update_variable(
        &mut self,
        shell: &mut Shell,
        typed: &str,
        value: Value,
    ) -> Outcome<()> {
        match Name::of(typed) {
            Name::Own { name, .. } if READ_ONLY.contains(&&*name) => Ok(()),
            Name::Own { name, .. } => self.set_variable(shell, &format!("$script:{name}"), value),
            Name::Environment(_) => Ok(()),
        }
    }

    pub(super) fn stops_on_error(&self, shell: &Shell) -> bool {
        self.assigned(shell, "erroractionpreference")
            .is_some_and(|value| value.text().eq_ignore_ascii_case("stop"))
    }

    /// Text is stored as it is, so that branches which agree on it can merge.
    fn encode(&mut self, shell: &mut Shell, value: Value) -> String {
        match value.size(limits::NESTING) {
            Some(size) => _ = shell.spend(size),
            None => shell.give_up(&limits::nesting()),
        }
        match value {
            Value::Text(text) if !text.starts_with(INDEX_MARK) => text,
            other => {
                if self.values.last() != Some(&other) {
                    self.values.push(other);
                }
                format!("{INDEX_MARK}{}", self.values.len() - 1)
            }
        }
    }

    fn decode(&self, stored: &str) -> Value {
        let index = stored.strip_prefix(INDEX_MARK);
        let value = index.and_then(|index| self.values.get(index.parse::<usize>().ok()?));
        value.cloned().unwrap_or_else(|| stored.into())
    }

    /// A new process inherits only the environment.
    pub(super) fn forget_variables(shell: &mut Shell) {
        let is_own = |name: &String| name.starts_with('$');
        if shell.scope.variables.keys().any(is_own) {
            Rc::make_mut(&mut shell.scope.variables).retain(|name, _| !is_own(name));
        }
    }

    /// Leaves the variables that could be a path for later calls, and drops the others.
    pub(super) fn leave_variables(&self, shell: &mut Shell) {
        for scope in shell.scopes_mut() {
            Rc::make_mut(&mut scope.variables).retain(|name, variable| {
                let Some(stored) = variable.values.first_mut() else {
                    return true;
                };
                match self.decode(stored) {
                    _ if name.ends_with("preference") => return false,
                    Value::File(path) => *stored = to_text(path),
                    Value::Text(_) => {}
                    _ => return false,
                }
                true
            });
        }
    }
}

/// Whether the value is that of a variable which nothing has set.
pub fn is_unset(shell: &Shell, value: &Value) -> bool {
    let Value::Text(text) = value else {
        return false;
    };
    let hole = shell.only_hole(text);
    hole.is_some_and(|hole| hole.origin == Origin::Unset)
}
