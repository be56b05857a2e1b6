//! Simple commands: assignments, functions and programs.

use gateward_model::EffectKind;
use rable::Node;

use crate::programs;
use crate::shell::holes::Origin;
use crate::shell::paths::base_name;
use crate::shell::scope::{Flow, Status};
use crate::shell::syntax;
use crate::shell::{Frame, Shell};

/// Builtins whose arguments are assignments.
const DECLARATIONS: &[&str] = &["export", "declare", "typeset", "local", "readonly"];
/// Programs after which a command may get into folders that are closed to Gateward.
const GAIN_ACCESS: &[&str] = &[
    "sudo", "doas", "su", "runuser", "pkexec", "run0", "chmod", "chown", "setfacl",
];

impl Shell<'_> {
    pub(super) fn run_command(&mut self, assignments: &[Node], words: &[Node], redirects: &[Node]) {
        self.quote = syntax::as_typed(
            if words.is_empty() { assignments } else { words },
            redirects,
        )
        .into();
        let first = words.first().map(syntax::raw).unwrap_or_default();
        if let Some((name, text)) = self.aliases.remove_entry(first) {
            // Whether an alias is expanded depends on the shell, its options, and the line that set it.
            let line = format!("{text} {}", syntax::as_typed(&words[1..], redirects));
            self.scope.status = Status::Either;
            self.branch(|shell, is_expanded| {
                if is_expanded {
                    shell.run_text(&line)
                } else {
                    shell.run_command(assignments, words, redirects)
                }
            });
            self.aliases.insert(name, text);
            return;
        }
        if DECLARATIONS.contains(&first)
            && words.get(1).map(syntax::raw) != Some("-p")
            && words
                .iter()
                .skip(1)
                .any(|word| !syntax::raw(word).starts_with('-'))
        {
            return self.declare(first, &words[1..]);
        }
        (self.glob_failed, self.may_print_nothing) = (false, false);
        let arguments = self.expand_command(words);
        if !self.may_print_nothing {
            return self.run_expanded(assignments, &arguments, redirects);
        }
        // Only a file that an earlier program may have made lets the substitution succeed.
        let files_may_appear = std::mem::take(&mut self.files_may_appear);
        let on_failure = self.expand_command(words);
        (self.files_may_appear, self.scope.status) = (files_may_appear, Status::Either);
        self.branch(|shell, succeeded| {
            let arguments = if succeeded { &arguments } else { &on_failure };
            shell.run_expanded(assignments, arguments, redirects);
        });
    }

    fn run_expanded(&mut self, assignments: &[Node], arguments: &[String], redirects: &[Node]) {
        if self.scope.flow != Flow::Running {
            return;
        }
        if arguments.is_empty() {
            self.run_assignments(assignments);
            return self.redirected(redirects, |_| {});
        }
        let outer = self.scope.variables.clone();
        let names: Vec<String> = assignments
            .iter()
            .filter_map(|word| self.assign_word(word))
            .collect();
        names
            .iter()
            .for_each(|name| self.scope.variable_mut(name).exported = true);
        let run = |shell: &mut Self| {
            shell.redirected(redirects, |shell| {
                if shell.functions.contains_key(&arguments[0]) {
                    shell.call_function(arguments);
                } else {
                    shell.scope.status = shell.run_program(arguments);
                }
            })
        };
        if self.glob_failed {
            self.may_not_start(run);
        } else {
            run(self);
        }
        for name in &names {
            self.scopes_mut()
                .for_each(|scope| scope.restore(name, outer.get(name).cloned()));
        }
    }

    fn run_assignments(&mut self, assignments: &[Node]) {
        (self.substitution_status, self.may_print_nothing) = (Status::Success, false);
        let mut last = None;
        for word in assignments {
            last = self.assign_word(word);
        }
        self.scope.status = self.substitution_status;
        if let Some(name) = last
            && self.may_print_nothing
        {
            self.branch(|shell, succeeded| {
                if !succeeded {
                    shell.assign(&name, vec![String::new()]);
                }
            });
        }
    }

    /// Simulates a builtin or a program.
    pub fn run_program(&mut self, words: &[String]) -> Status {
        let Some((first, arguments)) = words.split_first() else {
            return Status::Success;
        };
        self.descend(|shell| shell.step(|shell| shell.start_program(first, arguments, words)))
    }

    fn start_program(&mut self, first: &str, arguments: &[String], words: &[String]) -> Status {
        let first = self.looked_up(first).unwrap_or_else(|| self.unfold(first));
        if let Some(status) = programs::windows::start(self, &first, arguments) {
            return status;
        }
        let name = programs::plain_name(base_name(&first));
        self.emit(EffectKind::Run {
            program: self.display(name),
            arguments: arguments.iter().map(|word| self.display(word)).collect(),
        });
        self.may_read_more |= GAIN_ACCESS.contains(&name);
        programs::data::check_test_run(self, name, arguments);
        let prints = self.streams.prints;
        let status = match (self.run_executable(&first, words), programs::find(name)) {
            (Some(status), _) => status,
            (None, Some(program)) => program.simulate(self, name, arguments),
            (None, None) if let Some(subcommand) = programs::git::subcommand_of(name) => {
                self.run_child(&[&["git".into(), subcommand.into()], arguments].concat())
            }
            (None, None) => programs::unknown::simulate(self, name, arguments),
        };
        if !status.is_known() && self.streams.prints == prints {
            self.files_may_appear = true;
            self.print_unknown(arguments);
        }
        programs::secrets::print_secrets(self, name, arguments);
        status
    }

    /// Whether what this command does with its arguments can be seen.
    pub fn follows(&self, name: &str) -> bool {
        programs::find(name).is_some()
            || programs::git::subcommand_of(name).is_some()
            || name.contains('/')
            || self.functions.contains_key(name)
            || self.has_holes(name)
    }

    /// Simulates a program that another one starts.
    pub fn run_child(&mut self, words: &[String]) -> Status {
        self.subshell(|shell| shell.scope.status = shell.run_program(words))
    }

    pub fn assign(&mut self, name: &str, values: Vec<String>) {
        let exports = self.scope.options.export_all || matches!(name, "HOME" | "PATH" | "TMPDIR");
        let variable = self.scope.variable_mut(name);
        variable.values = values;
        variable.exported |= exports;
    }

    pub fn is_array(&self, name: &str) -> bool {
        let variable = self.scope.variables.get(name);
        variable.is_some_and(|it| it.is_array || it.values.len() > 1)
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.assign(name, vec![value.into()]);
        self.scope.variable_mut(name).exported = true;
    }

    /// The numbers aren't worked out: whatever the expression may change becomes unknown.
    pub fn run_arithmetic(&mut self, expression: &str) {
        self.expand_heredoc(expression);
        if ["=", "++", "--"]
            .iter()
            .any(|operator| expression.replace("==", "").contains(operator))
        {
            let words = expression.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            if let Some(name) = words.into_iter().find(|word| is_name(word)) {
                let number = self.hole(&format!("${name}"), Origin::Word);
                self.assign(name, vec![number]);
            }
        }
        self.scope.status = Status::Either;
    }

    /// Globs and listings are worked out only for a program that is known to use its arguments.
    fn expand_command(&mut self, mut words: &[Node]) -> Vec<String> {
        let mut arguments = Vec::new();
        while let (true, Some((first, rest))) = (arguments.is_empty(), words.split_first()) {
            arguments = self.expand_words(std::slice::from_ref(first), true);
            // `$SUDO rm` is `rm` when the variable isn't set.
            arguments.retain(|word| {
                self.only_hole(word)
                    .is_none_or(|hole| hole.origin != Origin::Unset)
            });
            words = rest;
        }
        if let Some(name) = arguments.first() {
            let is_followed = self.follows(name);
            // A start-up file may have set the option, and nobody gives these programs a `^` that isn't meant so.
            let had_exclusions = self.scope.options.glob_exclusions;
            self.scope.options.glob_exclusions |= matches!(name.as_str(), "rm" | "mv");
            arguments.append(&mut self.expand_words(words, is_followed));
            self.scope.options.glob_exclusions = had_exclusions;
        }
        arguments
    }

    /// Carries out `NAME=value`, `NAME+=value` or `NAME=(values)`, and returns the name.
    fn assign_word(&mut self, word: &Node) -> Option<String> {
        let (left, right) = syntax::raw(word).split_once('=')?;
        let name = left.split(['+', '[']).next().filter(|name| is_name(name))?;
        let elements = right
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let mut values = match elements {
            Some(elements) => elements
                .lines()
                .flat_map(|line| self.expand_elements(line))
                .collect(),
            None => vec![self.expand_assignment(word, left.len() + 1)],
        };
        if left != name {
            let mut earlier = self.lookup(name).unwrap_or_default();
            let is_zsh = self.scope.options.is_zsh;
            let index = match left.split_once('[') {
                Some((_, index)) => index
                    .strip_suffix(']')
                    .and_then(|index| index.parse::<usize>().ok()?.checked_sub(is_zsh.into())),
                None if elements.is_some() || (is_zsh && self.is_array(name)) => None,
                None => Some(0),
            };
            match index.and_then(|index| earlier.get_mut(index)) {
                Some(element) if left.ends_with('+') => *element += &values.concat(),
                Some(element) => *element = values.concat(),
                None => earlier.append(&mut values),
            }
            values = earlier;
        }
        self.assign(name, values);
        if elements.is_some() || left == name {
            self.scope.variable_mut(name).is_array = elements.is_some();
        }
        Some(name.into())
    }

    fn expand_elements(&mut self, line: &str) -> Vec<String> {
        self.with_words(line, |shell, words| shell.expand_words(words, true))
            .unwrap_or_else(|| vec![self.unknown(line)])
    }

    fn declare(&mut self, builtin: &str, words: &[Node]) {
        let has_flag = |flag| {
            words
                .iter()
                .map(syntax::raw)
                .any(|word| word.starts_with('-') && word.contains(flag))
        };
        let is_local = !matches!(builtin, "export" | "readonly") && !has_flag('g');
        for word in words
            .iter()
            .filter(|word| !syntax::raw(word).starts_with('-'))
        {
            let outer = self.scope.variables.clone();
            let mut names: Vec<String> = self.assign_word(word).into_iter().collect();
            if names.is_empty() {
                for field in self.expand_words(std::slice::from_ref(word), true) {
                    let (name, value) = field
                        .split_once('=')
                        .map_or((&*field, None), |(name, value)| (name, Some(value)));
                    let values = match value {
                        Some(value) => vec![value.into()],
                        None if is_local => Vec::new(),
                        None => self.lookup(name).unwrap_or_default(),
                    };
                    self.assign(name, values);
                    names.push(name.into());
                }
            }
            for name in names {
                if has_flag('n') && builtin != "export" {
                    self.refer(&name);
                }
                self.scope.variable_mut(&name).exported |= builtin == "export" || has_flag('x');
                if is_local && let Some(frame) = self.frames.last_mut() {
                    frame.hidden.push((name.clone(), outer.get(&name).cloned()));
                }
            }
        }
        self.scope.status = Status::Success;
    }

    /// After `declare -n`, either name can change the other's value. That isn't followed.
    fn refer(&mut self, name: &str) {
        let other = self.variable(name).filter(|other| is_name(other));
        for name in other.as_deref().into_iter().chain([name]) {
            let value = self.unknown(&format!("${name}"));
            self.assign(name, vec![value]);
        }
    }

    fn call_function(&mut self, words: &[String]) {
        let Some(body) = self.functions.get(&words[0]).cloned() else {
            return;
        };
        let callers: Vec<&Frame> = self
            .frames
            .iter()
            .filter(|frame| frame.function == words[0])
            .collect();
        if callers.len() >= 2 {
            if callers.iter().skip(1).all(|frame| frame.is_concurrent)
                && self.branches.depth() == callers[0].branch_depth
            {
                self.wreck("start processes without end, until the machine stops");
            }
            self.scope.status = Status::Either;
            return;
        }
        let script = self.scope.positional.first().cloned().unwrap_or_default();
        let outer = std::mem::replace(
            &mut self.scope.positional,
            [&[script], &words[1..]].concat(),
        );
        let is_concurrent = self.pipeline_start.is_some();
        self.frames.push(Frame {
            function: words[0].clone(),
            is_concurrent,
            branch_depth: self.branches.depth(),
            hidden: Vec::new(),
        });
        self.run(&body);
        self.resume(Flow::Returning);
        let hidden = self
            .frames
            .pop()
            .map(|frame| frame.hidden)
            .unwrap_or_default();
        for scope in self.scopes_mut() {
            scope.positional.clone_from(&outer);
            hidden
                .iter()
                .rev()
                .for_each(|(name, earlier)| scope.restore(name, earlier.clone()));
        }
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
