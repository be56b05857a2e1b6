//! The state of one call as it is simulated, and bash's and zsh's grammar on top of it.
//!
//! Programs and other front ends see only what is `pub` here: the files, the scope, the streams, and the methods that
//! change them. Branches, steps, budgets and the parser's state stay inside this module.

mod branches;
pub mod budget;
pub mod changes;
pub mod command;
mod condition;
pub mod expand;
mod exports;
mod flow;
pub mod holes;
mod lexer;
pub mod overlay;
mod parsing;
pub mod paths;
mod readings;
mod recovery;
mod relocations;
pub mod remote;
pub mod scope;
mod scripts;
mod streams;
pub mod syntax;
pub mod zsh;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Branch, Content, Effect, EffectKind, GitEffect, Manner, Outcome, StepId};
use rable::Node;

use crate::programs::windows;
use crate::shell::branches::Branches;
use crate::shell::budget::Budget;
use crate::shell::condition::Condition;
use crate::shell::exports::Exports;
use crate::shell::holes::{Effort, Hole, Origin, Printer};
use crate::shell::overlay::Overlay;
use crate::shell::relocations::Relocations;
use crate::shell::remote::Remote;
use crate::shell::scope::{Scope, Status, Variable};
use crate::shell::streams::Streams;
use crate::{World, limits};

pub struct Shell<'w> {
    pub files: Overlay<'w>,
    pub scope: Scope,
    /// The machine that Gateward runs on, wherever the current command does.
    local_world: &'w dyn World,
    pub branches: Branches,
    relocations: Relocations,
    exports: Exports,
    pub streams: Streams,
    pub holes: Vec<Hole>,
    pub functions: BTreeMap<String, Rc<Node>>,
    pub frames: Vec<Frame>,
    /// Set while a command is simulated on another machine or in a container.
    pub remote: Option<Remote<'w>>,
    /// The command being simulated.
    pub quote: Rc<str>,
    /// The part of the call that led into the script file being simulated.
    pub caller: Option<Rc<str>>,
    /// The first hole of the current pipeline, whose commands all run at once.
    pub pipeline_start: Option<usize>,
    /// How the last command substitution ended, which is the status of an assignment.
    substitution_status: Status,
    /// Above zero where a failure doesn't trigger `set -e`.
    condition_depth: usize,
    pub loop_depth: usize,
    /// The project's tasks that are being simulated.
    tasks: Vec<String>,
    /// A program that can't be seen into has run, so files may have appeared.
    pub files_may_appear: bool,
    pub effort: Effort,
    /// A command has gained rights or changed some, so it may read folders that Gateward can't.
    pub may_read_more: bool,
    /// The last command substitution prints nothing if it fails.
    pub may_print_nothing: bool,
    /// A glob of the current command matches nothing, which is an error in zsh.
    glob_failed: bool,
    /// Above zero while a command is simulated as it may be meant, besides the likeliest way.
    other_readings: usize,
    /// Folders that are there only if a certain step succeeds.
    pub made_by: BTreeMap<PathBuf, StepId>,
    /// The aliases that the call has set, but for those that are being expanded.
    pub aliases: BTreeMap<String, String>,
    /// The last step that listed all of a repository's changes in short form, and its folder.
    pub last_status: Option<(StepId, PathBuf)>,
    /// The git aliases that earlier steps have set.
    pub git_aliases: BTreeMap<String, String>,
    budget: Budget,
    pub windows: windows::State,
    has_deep_stack: bool,
    /// Whether a function's body may need a deep stack to be dropped.
    holds_deep_trees: bool,
    step: StepId,
    calling_step: Option<StepId>,
    effects: Vec<Effect>,
    last_quote: Option<DisplayedQuote>,
    /// Most effects are on the same ways as the one before.
    last_branches: Option<(Condition, Rc<[Branch]>)>,
}

/// The step that an effect comes from.
#[derive(Clone)]
pub struct Cause {
    step: StepId,
    caller: Option<StepId>,
    quote: Rc<str>,
}

impl Cause {
    pub fn effect(&self, kind: EffectKind, branch: Branch) -> Effect {
        Effect {
            kind,
            step: self.step,
            caller: self.caller,
            branch,
            swept: false,
            quote: self.quote.clone(),
        }
    }
}

/// A quote, its caller, and how a message spells the two.
type DisplayedQuote = (Rc<str>, Option<Rc<str>>, Rc<str>);

/// One call of a shell function.
pub struct Frame {
    pub function: String,
    /// Called in a pipeline or in the background.
    pub is_concurrent: bool,
    pub branch_depth: usize,
    /// What the function's local variables hide.
    pub hidden: Vec<(String, Option<Variable>)>,
}

impl<'w> Shell<'w> {
    pub fn new(cwd: &Path, world: &'w dyn World) -> Self {
        Self {
            files: Overlay::new(world),
            scope: Scope::new(cwd),
            local_world: world,
            branches: Branches::new(),
            relocations: Relocations::default(),
            exports: Exports::default(),
            last_status: None,
            streams: Streams::default(),
            holes: Vec::new(),
            functions: BTreeMap::new(),
            frames: Vec::new(),
            remote: None,
            quote: "".into(),
            caller: None,
            pipeline_start: None,
            substitution_status: Status::Success,
            condition_depth: 0,
            loop_depth: 0,
            tasks: Vec::new(),
            files_may_appear: false,
            effort: Effort::Full,
            may_read_more: false,
            may_print_nothing: false,
            glob_failed: false,
            other_readings: 0,
            made_by: BTreeMap::new(),
            aliases: BTreeMap::new(),
            git_aliases: BTreeMap::new(),
            step: StepId::default(),
            calling_step: None,
            last_branches: None,
            effects: Vec::new(),
            last_quote: None,
            budget: Budget::default(),
            windows: windows::State::new(cwd),
            has_deep_stack: false,
            holds_deep_trees: false,
        }
    }

    pub fn world(&self) -> &'w dyn World {
        self.files.world
    }

    /// What follows the passing of a limit rests on text that was cut short, and is left out.
    pub fn emit(&mut self, kind: EffectKind) {
        let text = match &kind {
            EffectKind::Write {
                content: Content::Text(text),
                ..
            } => text.len(),
            EffectKind::Run { arguments, .. } => arguments
                .iter()
                .map(|word| word.len() + size_of::<String>())
                .sum(),
            _ => 0,
        };
        if self.spend(text)
            && let Some(kind) = self.seen_from_here(kind)
        {
            self.report(kind);
        }
    }

    fn report(&mut self, kind: EffectKind) {
        let reached = self.branches.reached().clone();
        let branches = self.branches_of(&reached);
        let mut effect = self.cause().effect(kind, Branch::default());
        self.exports.announce(&effect);
        effect.swept = self.is_swept(&effect.kind);
        if let [others @ .., last] = &*branches
            && (others.is_empty() || destroys_or_saves(&effect.kind))
        {
            for branch in others {
                let branch = branch.clone();
                self.effects.push(Effect {
                    branch,
                    ..effect.clone()
                });
            }
            effect.branch = last.clone();
        } else {
            effect.branch = Branch(shared_outcomes(&branches).into());
        }
        self.effects.push(effect);
    }

    /// Simulates one step of the call: a program, or a redirect. A status that can't be foreseen becomes its outcome.
    pub fn step(&mut self, simulate: impl FnOnce(&mut Self) -> Status) -> Status {
        self.record_relocations();
        let (outer, outer_caller) = (self.step, self.calling_step);
        self.calling_step = (outer != StepId::default()).then_some(outer);
        self.step = self.branches.next_step();
        let status = match simulate(self) {
            Status::Either => self.branches.status_when(Condition::success_of(self.step)),
            status => status,
        };
        self.record_relocations();
        (self.step, self.calling_step) = (outer, outer_caller);
        status
    }

    fn effects(&mut self) -> &mut Vec<Effect> {
        &mut self.effects
    }

    pub fn current_step(&self) -> StepId {
        self.step
    }

    fn cause(&mut self) -> Cause {
        Cause {
            step: self.step,
            caller: self.calling_step,
            quote: self.displayed_quote(),
        }
    }

    /// The branches to list an effect for. Too many become one, which may or may not hold.
    fn branches_of(&mut self, ways: &Condition) -> Rc<[Branch]> {
        if let Some((last, branches)) = &self.last_branches
            && last == ways
        {
            return branches.clone();
        }
        let mut branches = ways.branches();
        if branches.len() > limits::BRANCHES {
            let mut outcomes = shared_outcomes(&branches);
            outcomes.push(Outcome {
                step: self.branches.next_step(),
                succeeded: true,
            });
            branches = vec![Branch(outcomes.into())];
        }
        let branches: Rc<[Branch]> = branches.into();
        self.last_branches = Some((ways.clone(), branches.clone()));
        branches
    }

    fn is_swept(&self, kind: &EffectKind) -> bool {
        let is_typed = |name: &str| self.quote.contains(name);
        self.files.has_listed.get()
            && match kind {
                EffectKind::Delete { path } | EffectKind::Write { path, .. } => {
                    !is_typed(&path.file_name().unwrap_or_default().to_string_lossy())
                }
                EffectKind::Git {
                    effect:
                        GitEffect::Restore { paths, .. }
                        | GitEffect::Untrack { paths, .. }
                        | GitEffect::Checkout { words: paths, .. },
                    ..
                } => !paths.iter().all(|path| is_typed(path)),
                _ => false,
            }
    }

    /// The arguments of `step`, if it is a run of `wanted`.
    pub fn arguments_of(&self, step: StepId, wanted: &str) -> Option<&[String]> {
        self.effects
            .iter()
            .rev()
            .find_map(|effect| match &effect.kind {
                EffectKind::Run { program, arguments }
                    if effect.step == step && program == wanted =>
                {
                    Some(arguments.as_slice())
                }
                _ => None,
            })
    }

    /// The commands from whose output the unknown parts of `text` were made.
    pub fn printers(&self, text: &str) -> Vec<Printer<'_>> {
        let holes = self.ancestry(text, |_| true).into_iter().rev();
        let outputs: BTreeMap<StepId, &Hole> = holes
            .map(|index| &self.holes[index])
            .filter_map(|hole| Some((hole.printed_by?, hole)))
            .collect();
        if outputs.is_empty() {
            return Vec::new();
        }
        self.effects
            .iter()
            .filter_map(|effect| match &effect.kind {
                EffectKind::Run { program, arguments } => Some(Printer {
                    program,
                    arguments,
                    output: outputs.get(&effect.step)?,
                }),
                _ => None,
            })
            .collect()
    }

    /// Whether no step has had an effect between `step` and the current one.
    pub fn is_latest(&self, step: StepId) -> bool {
        let earlier = self.effects.iter().rfind(|effect| effect.step != self.step);
        earlier.is_some_and(|effect| effect.step == step)
    }

    pub fn earlier_effects(&self) -> &[Effect] {
        &self.effects
    }

    pub fn git_effects(&self) -> impl Iterator<Item = &GitEffect> {
        self.effects
            .iter()
            .filter_map(|earlier| match &earlier.kind {
                EffectKind::Git { effect, .. } => Some(effect),
                _ => None,
            })
    }

    /// One long command can have thousands of effects, which share its spelling.
    fn displayed_quote(&mut self) -> Rc<str> {
        if let Some((quote, caller, displayed)) = &self.last_quote
            && Rc::ptr_eq(quote, &self.quote)
            && caller.as_ref().map(Rc::as_ptr) == self.caller.as_ref().map(Rc::as_ptr)
        {
            return displayed.clone();
        }
        let displayed: Rc<str> = match &self.caller {
            Some(caller) => format!("{caller} → {}", self.display(&self.quote)).into(),
            None if !self.quote.is_ascii() => self.display(&self.quote).into(),
            None => self.quote.clone(),
        };
        self.last_quote = Some((self.quote.clone(), self.caller.clone(), displayed.clone()));
        displayed
    }

    /// Reports the loss of data that can't be copied. `what` completes "It would …", and `instead` is a sentence.
    pub fn destroy_data(&mut self, what: &str, instead: &str) {
        self.emit(EffectKind::DestroyData {
            what: self.display(what),
            instead: instead.into(),
        });
    }

    pub fn wreck(&mut self, what: &str) {
        self.emit(EffectKind::Wreck {
            what: self.display(what),
        });
    }

    pub fn into_effects(mut self) -> Vec<Effect> {
        if self.holds_deep_trees {
            parsing::with_deep_stack(|| self.functions.clear());
        }
        self.exports.drop_lost(&mut self.effects);
        let mut effects = self.relocation_effects();
        // What the call leaves set belongs to no one way.
        self.branches.forget_ways();
        self.report_assignments();
        if effects.is_empty() {
            return self.effects;
        }
        effects.append(&mut self.effects);
        effects
    }

    fn report_assignments(&mut self) {
        // Where a condition decides whether a variable is set, a later call that uses it assumes that it was.
        let variables: BTreeMap<_, _> = self
            .scopes()
            .flat_map(|scope| scope.variables.iter())
            .collect();
        let mut assignments = Vec::new();
        if variables.contains_key(&"OLDPWD".to_owned()) {
            let value = self
                .is_known(&self.scope.cwd)
                .then(|| self.scope.cwd.to_string_lossy().into_owned());
            assignments.push(EffectKind::Assign {
                name: "PWD".into(),
                value,
            });
        }
        for (name, variable) in variables {
            let agreed = self
                .scopes()
                .filter_map(|scope| scope.variables.get(name))
                .all(|other| other == variable);
            let value = variable
                .values
                .first()
                .filter(|value| agreed && !self.has_holes(value))
                .cloned();
            let is_secret = |value: &String| {
                self.holes_in(value)
                    .any(|hole| matches!(hole.origin, Origin::Secret { .. }))
            };
            if !matches!(name.as_str(), "OLDPWD" | "IFS") && !variable.values.iter().any(is_secret)
            {
                assignments.push(EffectKind::Assign {
                    name: name.clone(),
                    value,
                });
            }
        }
        for assignment in assignments {
            self.emit(assignment);
        }
    }
}

/// Whether a verdict can turn on exactly which ways the effect is on.
fn destroys_or_saves(kind: &EffectKind) -> bool {
    matches!(
        kind,
        EffectKind::Delete { .. }
            | EffectKind::Write {
                manner: Manner::Overwrite,
                ..
            }
            | EffectKind::Git { .. }
            | EffectKind::DestroyData { .. }
            | EffectKind::DestroyUnknown { .. }
    )
}

fn shared_outcomes(branches: &[Branch]) -> Vec<Outcome> {
    let Some((first, others)) = branches.split_first() else {
        return Vec::new();
    };
    let is_shared = |outcome: &Outcome| others.iter().all(|it| it.0.binary_search(outcome).is_ok());
    first.0.iter().copied().filter(is_shared).collect()
}
