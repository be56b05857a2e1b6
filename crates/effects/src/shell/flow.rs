//! Lists, pipes, conditions, loops and subshells.

use std::rc::Rc;

use rable::{CasePattern, ListItem, ListOperator, Node, NodeKind};

use crate::shell::Shell;
use crate::shell::expand::pattern;
use crate::shell::holes::Origin;
use crate::shell::scope::{Flow, Status};
use crate::shell::{syntax, zsh};

/// Rounds of a loop that reads no input, after which more are unlikely to do anything new.
const IDLE_ROUNDS: usize = 3;

impl Shell<'_> {
    pub fn run(&mut self, node: &Node) {
        self.merge_states();
        match &node.kind {
            NodeKind::List { .. } => self.run_list(node),
            _ if reads_exit_code(node) => {
                self.descend(|shell| shell.branch(|shell, _| shell.run_in_one_scope(node)))
            }
            _ => self.descend(|shell| shell.in_each_scope(|shell| shell.run_in_one_scope(node))),
        }
    }

    fn run_in_one_scope(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Command {
                assignments,
                words,
                redirects,
            } => self.run_command(assignments, words, redirects),
            NodeKind::Pipeline { commands, .. } => self.run_pipeline(commands),
            NodeKind::Negation { pipeline } => {
                self.run_condition(pipeline);
                return self
                    .scopes_mut()
                    .for_each(|scope| scope.status = scope.status.negated());
            }
            NodeKind::Time { pipeline, .. } => self.run(pipeline),
            NodeKind::Coproc { command, .. } => self.run_in_background(command),
            NodeKind::Function { name, body } => {
                self.functions
                    .insert(name.clone(), Rc::new((**body).clone()));
                self.scope.status = Status::Success;
            }
            NodeKind::If { redirects, .. }
            | NodeKind::While { redirects, .. }
            | NodeKind::Until { redirects, .. }
            | NodeKind::For { redirects, .. }
            | NodeKind::ForArith { redirects, .. }
            | NodeKind::Select { redirects, .. }
            | NodeKind::Case { redirects, .. }
            | NodeKind::Subshell { redirects, .. }
            | NodeKind::BraceGroup { redirects, .. }
            | NodeKind::ArithmeticCommand { redirects, .. }
            | NodeKind::ConditionalExpr { redirects, .. } => {
                self.quote = format!("… {}", syntax::as_typed(&[], redirects)).into();
                return self.redirected(redirects, |shell| shell.run_compound(node));
            }
            _ => {}
        }
        self.exit_on_error();
    }

    fn run_compound(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::If {
                condition,
                then_body,
                else_body,
                ..
            } => {
                self.run_condition(condition);
                self.branch(|shell, succeeded| {
                    match if succeeded {
                        Some(then_body)
                    } else {
                        else_body.as_ref()
                    } {
                        Some(body) => shell.run(body),
                        None => shell.scope.status = Status::Success,
                    }
                });
            }
            NodeKind::While {
                condition, body, ..
            } => self.run_while(condition, body, true),
            NodeKind::Until {
                condition, body, ..
            } => self.run_while(condition, body, false),
            NodeKind::For {
                var, words, body, ..
            }
            | NodeKind::Select {
                var, words, body, ..
            } => {
                let items = match words {
                    Some(words) => self.expand_words(words, true),
                    None => self.scope.positional.iter().skip(1).cloned().collect(),
                };
                self.run_for(var, &items, body);
            }
            NodeKind::ForArith { init, body, .. } => {
                let counter = init.split('=').next().unwrap_or_default().trim();
                let number = self.hole(&format!("${counter}"), Origin::Word);
                self.run_for(counter, &[number], body);
            }
            NodeKind::Case { word, patterns, .. } => {
                let subject = self.expand_text(word);
                let subject = self.known_or_empty(&subject);
                self.run_case(subject.as_deref(), patterns);
            }
            NodeKind::Subshell { body, .. } => {
                self.scope.status = self.subshell(|shell| shell.run(body));
                self.exit_on_error();
            }
            NodeKind::BraceGroup { body, .. } => self.run(body),
            NodeKind::ConditionalExpr { body, .. } => {
                self.scope.status = self.evaluate_condition(body)
            }
            NodeKind::ArithmeticCommand { raw_content, .. } => self.run_arithmetic(raw_content),
            _ => {}
        }
    }

    fn run_list(&mut self, list: &Node) {
        // The parser nests a list to the left, one level for each command. Recursion would count that as nesting.
        let (mut leftmost, mut levels) = (list, Vec::new());
        while let NodeKind::List { items } = &leftmost.kind {
            levels.push(items.as_slice());
            match items.first() {
                // In `a && b &` the whole list goes to the background, and in `a & b &` each command on its own.
                Some(first) if !is_background(first) || is_background_list(&first.command) => {
                    leftmost = &first.command
                }
                _ => break,
            }
        }
        let mut steps: Vec<(&Node, Option<ListOperator>)> = Vec::new();
        for items in levels.into_iter().rev() {
            let mut items = items.iter();
            if let Some(inner) = steps.last_mut() {
                inner.1 = items.next().and_then(|item| item.operator).or(inner.1);
            }
            steps.extend(items.map(|ListItem { command, operator }| (command, *operator)));
        }
        let mut before = None;
        for (command, after) in steps {
            let simulate = |shell: &mut Self| match after {
                Some(ListOperator::And | ListOperator::Or) => shell.run_condition(command),
                Some(ListOperator::Background) => shell.run_in_background(command),
                _ => shell.run(command),
            };
            match before {
                Some(operator @ (ListOperator::And | ListOperator::Or)) => {
                    self.branch(|shell, succeeded| {
                        if succeeded == (operator == ListOperator::And) {
                            simulate(shell);
                        }
                    })
                }
                _ => simulate(self),
            }
            before = after;
        }
    }

    fn run_condition(&mut self, node: &Node) {
        self.condition_depth += 1;
        self.run(node);
        self.condition_depth -= 1;
    }

    fn run_in_background(&mut self, node: &Node) {
        self.in_each_scope(|shell| {
            let outer = shell.pipeline_start.replace(shell.holes.len());
            shell.in_background(|shell| shell.descend(|shell| shell.run(node)));
            shell.pipeline_start = outer;
        });
    }

    fn run_pipeline(&mut self, commands: &[Node]) {
        let Some((last, feeding)) = commands.split_last() else {
            return;
        };
        let outer = self.pipeline_start.replace(self.holes.len());
        let mut input = self.streams.stdin.clone();
        let stage = |shell: &mut Self, input, command| {
            shell.with_stdin(input, |shell| shell.subshell(|shell| shell.run(command)))
        };
        let mut fed = Status::Success;
        for command in feeding {
            input = Some(self.capture(|shell| fed = fed.and(stage(shell, input, command))));
        }
        if self.scope.options.is_zsh {
            // zsh runs the last command itself, so what `read` sets there stays set.
            self.with_stdin(input, |shell| shell.run_condition(last));
        } else {
            self.scope.status = stage(self, input, last);
        }
        for scope in self.scopes_mut().filter(|scope| scope.options.pipe_fail) {
            scope.status = scope.status.and(fed);
        }
        self.pipeline_start = outer;
    }

    fn run_for(&mut self, variable: &str, items: &[String], body: &Node) {
        self.scope.status = Status::Success;
        for item in items {
            let round = |shell: &mut Self| {
                shell.in_each_scope(|shell| shell.assign(variable, vec![item.clone()]));
                shell.run_loop_body(body);
            };
            // Unknown output may be no word at all.
            if self
                .only_hole(item)
                .is_some_and(|hole| !hole.origin.is_word())
            {
                self.perhaps(round);
            } else {
                round(self);
            }
            if self.has_given_up() {
                break;
            }
        }
        self.resume(Flow::Breaking);
    }

    fn run_while(&mut self, condition: &Node, body: &Node, wanted: bool) {
        let mut idle_rounds = 0;
        while idle_rounds < IDLE_ROUNDS
            && !self.has_given_up()
            && self.scopes().any(|scope| scope.flow == Flow::Running)
        {
            let unread = |shell: &Self| {
                (
                    shell.streams.stdin.as_ref().map(String::len),
                    shell.scope.positional.len(),
                )
            };
            let before = unread(self);
            self.run_condition(condition);
            let is_sure = self
                .scopes()
                .all(|scope| scope.flow != Flow::Running || scope.status.is_known());
            self.branch(|shell, succeeded| {
                if succeeded == wanted {
                    shell.run_loop_body(body);
                } else {
                    (shell.scope.flow, shell.scope.status) = (Flow::Breaking, Status::Success);
                }
            });
            if unread(self) == before {
                idle_rounds += if is_sure { 1 } else { IDLE_ROUNDS };
            }
        }
        self.resume(Flow::Breaking);
    }

    fn run_loop_body(&mut self, body: &Node) {
        self.loop_depth += 1;
        self.run(body);
        self.loop_depth -= 1;
        self.resume(Flow::Continuing);
    }

    fn run_case(&mut self, mut subject: Option<&str>, arms: &[CasePattern]) {
        for arm in arms {
            let mut falls_through = false;
            self.in_each_scope(|shell| {
                shell.scope.status = shell.match_arm(subject, arm);
                shell.branch(|shell, matched| {
                    if !matched {
                        return shell.scope.status = Status::Success;
                    }
                    arm.body.iter().for_each(|body| shell.run(body));
                    falls_through = arm.terminator.contains('&');
                    if !falls_through {
                        shell.in_each_scope(|shell| shell.scope.flow = Flow::Matched);
                    }
                });
            });
            if falls_through {
                subject = None;
            }
        }
        self.resume(Flow::Matched);
    }

    fn match_arm(&mut self, subject: Option<&str>, arm: &CasePattern) -> Status {
        let mut matched = Status::Failure;
        for word in &arm.patterns {
            let wanted = self.expand_pattern(word);
            let outcome = match subject {
                Some(subject) if !self.has_holes(&wanted) && !zsh::has_shield(&wanted) => {
                    Some(pattern::matches(&wanted, subject))
                }
                _ => None,
            };
            matched = matched.or(if wanted == "*" {
                Status::Success
            } else {
                outcome.into()
            });
        }
        matched
    }

    fn exit_on_error(&mut self) {
        if self.condition_depth == 0 && self.scopes().any(|scope| scope.options.exit_on_error) {
            self.in_each_scope(|shell| {
                if shell.scope.options.exit_on_error {
                    shell.abort_on_failure();
                }
            });
        }
    }
}

fn is_background(item: &ListItem) -> bool {
    item.operator == Some(ListOperator::Background)
}

fn is_background_list(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::List { items } if items.first().is_some_and(is_background))
}

/// Whether a command tests `$?` or keeps it for later, so that it is worth simulating for either value.
fn reads_exit_code(node: &Node) -> bool {
    let has_code = |word: &Node| syntax::raw(word).contains("$?");
    match &node.kind {
        NodeKind::Command {
            assignments, words, ..
        } => match words.first().map(syntax::raw) {
            None => assignments.iter().any(has_code),
            Some(name) => matches!(name, "[" | "test" | "local") && words.iter().any(has_code),
        },
        NodeKind::ConditionalExpr { body, .. } => reads_exit_code(body),
        NodeKind::BinaryTest { left, .. } => has_code(left),
        _ => false,
    }
}
