//! The state of one call as it is simulated.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use gateward_model::{Content, Effect, EffectKind, GitEffect};
use rable::Node;

use crate::budget::Budget;
use crate::holes::{Effort, Hole, Origin};
use crate::overlay::Overlay;
use crate::remote::Remote;
use crate::scope::{Scope, Status, Variable};
use crate::streams::Streams;
use crate::{World, parsing};

pub struct Shell<'w> {
    pub files: Overlay<'w>,
    pub scope: Scope,
    /// The other states that the shell may be in, after conditions that could go either way.
    pub alternatives: Vec<Scope>,
    /// How many such conditions the current command depends on.
    pub branch_depth: usize,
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
    pub substitution_status: Status,
    /// Above zero where a failure doesn't trigger `set -e`.
    pub condition_depth: usize,
    pub loop_depth: usize,
    /// The project's tasks that are being simulated.
    pub tasks: Vec<String>,
    /// A program that can't be seen into has run, so files may have appeared.
    pub files_may_appear: bool,
    pub effort: Effort,
    /// How many entries have been walked, and since when.
    pub walked: Cell<Option<(usize, Instant)>>,
    pub budget: Budget,
    pub has_deep_stack: bool,
    /// Whether a function's body may need a deep stack to be dropped.
    pub holds_deep_trees: bool,
    effects: Vec<Effect>,
    last_quote: Option<DisplayedQuote>,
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
            alternatives: Vec::new(),
            branch_depth: 0,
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
            walked: Cell::new(None),
            effects: Vec::new(),
            last_quote: None,
            budget: Budget::default(),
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

    pub fn report(&mut self, kind: EffectKind) {
        let quote = self.displayed_quote();
        self.effects.push(Effect {
            kind,
            step: Default::default(),
            branch: Default::default(),
            quote,
        });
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
            None if self.has_holes(&self.quote) => self.display(&self.quote).into(),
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
        let mut effects = self.relocations();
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
        assignments
            .into_iter()
            .for_each(|assignment| self.emit(assignment));
    }
}
