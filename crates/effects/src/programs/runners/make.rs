//! The recipes of make and just. The two formats are close enough to share a reader: variables, then rules with
//! their prerequisites and indented lines. Functions and pattern rules are not worked out.

use std::collections::{BTreeMap, BTreeSet};

use crate::arguments::Arguments;
use crate::scope::Status;
use crate::shell::Shell;

#[derive(Default)]
struct Recipe {
    targets: Vec<String>,
    /// just's parameters, each perhaps with `=default`.
    parameters: Vec<String>,
    prerequisites: Vec<String>,
    lines: Vec<String>,
}

#[derive(Default)]
struct Tasks {
    is_just: bool,
    variables: BTreeMap<String, String>,
    recipes: Vec<Recipe>,
}

pub fn run(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_just = arguments.program == "just";
    if arguments.has_any(if is_just { "n l s summary" } else { "n q" }) {
        return Status::Either;
    }
    shell.subshell(|shell| {
        arguments.values("C").for_each(|folder| shell.enter(folder));
        let usual = if is_just {
            ["justfile", "Justfile", ".justfile"]
        } else {
            ["GNUmakefile", "makefile", "Makefile"]
        };
        let given = arguments.value("f");
        let names = if given.is_some() {
            given.as_slice()
        } else {
            &usual
        };
        if let Some((file, text)) =
            super::nearest(shell, names, if is_just { usize::MAX } else { 1 })
        {
            if let Some(folder) = file.parent()
                && is_just
            {
                shell.scope.cwd = folder.into();
            }
            Tasks::read(&text, is_just).run_goals(shell, &arguments.operands);
        }
        shell.scope.status = Status::Either;
    })
}

impl Tasks {
    fn read(text: &str, is_just: bool) -> Self {
        let defaults = [("RM", "rm -f"), ("MAKE", "make"), ("CURDIR", ".")]
            .map(|(name, value)| (name.into(), value.into()));
        let mut tasks = Self {
            is_just,
            variables: defaults.into(),
            recipes: Vec::new(),
        };
        let words = |text: &str| {
            text.split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>()
        };
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if line.starts_with('\t') || (is_just && line.starts_with(' ')) {
                if let Some(recipe) = tasks.recipes.last_mut() {
                    recipe.lines.push(line.trim().into());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default();
            let is_assignment = |(left, _): &(&str, &str)| {
                !left.trim_end_matches(':').contains(':') && (!is_just || left.ends_with(':'))
            };
            if let Some((left, value)) = line.split_once('=').filter(is_assignment) {
                let name = left
                    .trim_end_matches([':', '?', '+'])
                    .split_whitespace()
                    .last()
                    .unwrap_or_default();
                let value = if is_just {
                    value.trim().trim_matches(['"', '\''])
                } else {
                    value.trim()
                };
                let value = match tasks.variables.get(name) {
                    Some(earlier) if left.ends_with('+') => format!("{earlier} {value}"),
                    _ => value.into(),
                };
                tasks.variables.insert(name.into(), value);
            } else if let Some((left, right)) = line.split_once(':') {
                let (right, inline) = right
                    .split_once(';')
                    .map_or((right, None), |(right, line)| (right, Some(line.into())));
                let mut targets = words(left.trim_start_matches('@'));
                let parameters = if is_just {
                    targets.split_off(targets.len().min(1))
                } else {
                    Vec::new()
                };
                tasks.recipes.push(Recipe {
                    targets,
                    parameters,
                    prerequisites: words(right),
                    lines: inline.into_iter().collect(),
                });
            }
        }
        tasks
    }

    fn run_goals(mut self, shell: &mut Shell, operands: &[&str]) {
        let (settings, goals): (Vec<&str>, Vec<&str>) =
            operands.iter().partition(|operand| operand.contains('='));
        self.variables.extend(
            settings
                .iter()
                .filter_map(|setting| setting.split_once('='))
                .map(|(name, value)| (name.into(), value.into())),
        );
        let mut targets = self.recipes.iter().flat_map(|recipe| &recipe.targets);
        let default = targets
            .find(|target| !target.starts_with('.') && !target.contains('%'))
            .cloned();
        let default = if goals.is_empty() {
            self.variables.get(".DEFAULT_GOAL").cloned().or(default)
        } else {
            None
        };
        let (mut goals, mut done) = (goals.into_iter().chain(default.as_deref()), BTreeSet::new());
        while let Some(goal) = goals.next() {
            let recipe = self
                .recipes
                .iter()
                .find(|recipe| recipe.targets.iter().any(|target| target == goal));
            for parameter in recipe.iter().flat_map(|recipe| &recipe.parameters) {
                let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
                let value = goals.next().unwrap_or(default.trim_matches(['"', '\'']));
                self.variables.insert(
                    name.trim_start_matches(['*', '+', '$']).into(),
                    value.into(),
                );
            }
            self.run_target(shell, goal, &mut done);
        }
    }

    fn run_target(&self, shell: &mut Shell, target: &str, done: &mut BTreeSet<String>) {
        if !done.insert(target.into()) {
            return;
        }
        for recipe in self
            .recipes
            .iter()
            .filter(|recipe| recipe.targets.iter().any(|name| name == target))
        {
            for prerequisite in self
                .expand(shell, &recipe.prerequisites.join(" "), 0)
                .split_whitespace()
            {
                shell.descend(|shell| self.run_target(shell, prerequisite, done));
            }
            let is_script = recipe
                .lines
                .first()
                .is_some_and(|first| first.starts_with("#!") && first.ends_with("sh"));
            let lines = if is_script {
                vec![recipe.lines.join("\n")]
            } else {
                recipe.lines.clone()
            };
            shell.once_at_a_time(format!("{} {target}", shell.scope.cwd.display()), |shell| {
                for line in &lines {
                    let line = self.expand(shell, line.trim_start_matches(['@', '-', '+']), 0);
                    shell.run_line(&line);
                }
            });
        }
    }

    fn expand(&self, shell: &mut Shell, text: &str, depth: usize) -> String {
        if !shell.spend(text.len()) {
            return String::new();
        }
        let inner = |shell: &mut Shell, text: &str| {
            shell.descend(|shell| self.expand(shell, text, depth + 1))
        };
        let (mut result, mut rest) = (String::new(), text);
        while let Some((plain, after)) = rest.split_once(if self.is_just { "{{" } else { "$" }) {
            result += plain;
            let (name, tail) = if self.is_just {
                after.split_once("}}").unwrap_or((after, ""))
            } else {
                reference(after)
            };
            result += &match (name.trim(), name.split_once(' ')) {
                ("$", _) => "$".into(),
                (name, _) if depth < 8 && self.variables.contains_key(name) => {
                    inner(shell, &self.variables[name])
                }
                (_, Some(("wildcard", patterns))) => inner(shell, patterns),
                (_, Some(("shell", line))) => format!("$({})", inner(shell, line)),
                // The shell then takes it from the environment, or finds it unset.
                (name, _) if crate::command::is_name(name) && !self.is_just => {
                    format!("${{{name}}}")
                }
                // What make computes is nearly always the name of something that it builds.
                (name, _) => shell.hole(&format!("$({name})"), crate::holes::Origin::Word),
            };
            rest = tail;
        }
        result + rest
    }
}

/// Splits what follows a `$` into the reference and the text after it.
fn reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut depth = 0;
    for (index, letter) in text.char_indices() {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        if depth == 0 {
            return (&text[1..index], &text[index + 1..]);
        }
    }
    (&text[1..], "")
}
