//! How the ways that a call can go are kept apart, and brought together again.
//!
//! At a condition that could go either way the state is copied: the scope, the view of the files, and the ways on
//! which this point is reached. One state is live, and the others wait as alternatives. States that have become equal
//! merge without loss. Past a limit unequal ones merge too, and what they disagree on becomes unknown.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;

use gateward_model::StepId;

use crate::limits;
use crate::shell::Shell;
use crate::shell::condition::Condition;
use crate::shell::overlay::View;
use crate::shell::scope::{Flow, Scope, Status};

/// What copying or comparing one changed file, or one question of a condition, counts against the budget.
const ENTRY_COST: usize = 8;

#[derive(Clone)]
pub struct State {
    scope: Scope,
    files: View,
    reached: Condition,
}

pub struct Branches {
    /// The ways on which the live state is reached.
    reached: Condition,
    alternatives: Vec<State>,
    /// The states in which `set -e` has ended this process, one for each exit trap.
    aborted: Vec<State>,
    /// How many open conditions the current command depends on.
    depth: usize,
    /// What [`Status::When`] refers to.
    conditions: Vec<Condition>,
    /// For each background job, the ways on which it is done before the next command starts.
    jobs: Vec<Condition>,
    last_step: StepId,
}

impl Branches {
    pub fn new() -> Self {
        Self {
            reached: Condition::Always,
            alternatives: Vec::new(),
            aborted: Vec::new(),
            depth: 0,
            conditions: Vec::new(),
            jobs: Vec::new(),
            last_step: StepId::default(),
        }
    }

    pub fn reached(&self) -> &Condition {
        &self.reached
    }

    pub fn forget_ways(&mut self) {
        self.reached = Condition::Always;
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn next_step(&mut self) -> StepId {
        self.last_step.0 += 1;
        self.last_step
    }

    /// A condition that nothing else bears on.
    pub fn unforeseeable(&mut self) -> Condition {
        Condition::success_of(self.next_step())
    }

    /// An unforeseeable condition stands in for one that is too big. On it a loss may happen and a save may not.
    pub fn bounded(&mut self, condition: Condition) -> Condition {
        if condition.size() > limits::QUESTIONS {
            self.unforeseeable()
        } else {
            condition
        }
    }

    /// The status of a command that succeeds on these ways.
    pub fn status_when(&mut self, success: Condition) -> Status {
        match self.bounded(success) {
            Condition::Always => Status::Success,
            Condition::Never => Status::Failure,
            success => {
                self.conditions.push(success);
                Status::When {
                    condition: self.conditions.len() as u32 - 1,
                    is_negated: false,
                }
            }
        }
    }

    fn success(&mut self, status: Status) -> Condition {
        match status {
            Status::Success => Condition::Always,
            Status::Failure => Condition::Never,
            Status::Either => self.unforeseeable(),
            Status::When {
                condition,
                is_negated,
            } => {
                let condition = &self.conditions[condition as usize];
                if is_negated {
                    condition.negated()
                } else {
                    condition.clone()
                }
            }
        }
    }
}

impl Shell<'_> {
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        let waiting = self.branches.alternatives.iter();
        std::iter::once(&self.scope).chain(waiting.map(|state| &state.scope))
    }

    pub fn scopes_mut(&mut self) -> impl Iterator<Item = &mut Scope> {
        let waiting = self.branches.alternatives.iter_mut();
        std::iter::once(&mut self.scope).chain(waiting.map(|state| &mut state.scope))
    }

    /// Simulates once in each scope that is still running, with that scope as the only one.
    pub fn in_each_scope(&mut self, mut simulate: impl FnMut(&mut Self)) {
        self.in_each_state(|shell| {
            if shell.scope.flow == Flow::Running {
                simulate(shell);
            }
        });
    }

    /// Like `in_each_scope`, with those that have left a loop, a function or the process.
    pub fn in_each_state(&mut self, mut simulate: impl FnMut(&mut Self)) {
        if self.branches.alternatives.is_empty() {
            return simulate(self);
        }
        let mut results = Vec::new();
        self.branches.depth += 1;
        for state in self.take_states() {
            self.make_live(state);
            simulate(self);
            results.append(&mut self.take_states());
        }
        self.branches.depth -= 1;
        self.put_states(results);
    }

    /// Simulates one side where the last command succeeded and the other where it failed, or both when that isn't known.
    pub fn branch(&mut self, mut simulate: impl FnMut(&mut Self, bool)) {
        self.in_each_scope(|shell| {
            let failed = shell.split();
            shell.branches.alternatives.extend(failed);
            shell.in_each_scope(|shell| simulate(shell, shell.scope.status == Status::Success));
        });
    }

    /// The current step may fail here, before it does what is simulated next.
    pub fn may_fail(&mut self) {
        self.fail_with(self.current_step());
    }

    /// The current step fails here on the ways on which `step` does.
    pub fn fail_with(&mut self, step: StepId) {
        self.scope.status = self.branches.status_when(Condition::success_of(step));
        let failed = self.split();
        self.branches.alternatives.extend(failed);
    }

    /// Merges the states that have become alike since they were put away.
    pub(super) fn merge_states(&mut self) {
        if !self.branches.alternatives.is_empty() {
            let states = self.take_states();
            self.put_states(states);
        }
    }

    /// Simulates something that may or may not run.
    pub(super) fn perhaps(&mut self, mut simulate: impl FnMut(&mut Self)) {
        self.in_each_scope(|shell| shell.may_not_start(&mut simulate));
        self.merge_states();
    }

    /// Simulates something that may fail to start at all.
    pub(super) fn may_not_start(&mut self, simulate: impl FnOnce(&mut Self)) {
        self.scope.status = Status::Either;
        let failed = self.split();
        simulate(self);
        self.branches.alternatives.extend(failed);
    }

    /// Simulates a job that runs beside the commands after it, which so can't count on what it saves until `wait`.
    pub(super) fn in_background(&mut self, simulate: impl FnOnce(&mut Self)) {
        self.subshell(|shell| {
            let is_done = shell.branches.unforeseeable();
            shell.scope.status = shell.branches.status_when(is_done.clone());
            let late = shell.split();
            shell.subshell(simulate);
            shell.branches.alternatives.extend(late);
            shell.branches.jobs.push(is_done);
        });
        self.scope.status = Status::Success;
    }

    pub fn wait_for_jobs(&mut self) {
        for is_done in mem::take(&mut self.branches.jobs) {
            let reached = self.branches.reached.and(&is_done);
            self.branches.reached = self.branches.bounded(reached);
        }
    }

    /// Under `set -e`, the ways on which the last command failed end here.
    pub(super) fn abort_on_failure(&mut self) {
        if let Some(failed) = self.split() {
            let mut aborted = mem::take(&mut self.branches.aborted);
            self.merge_by_trap(&mut aborted, failed);
            self.branches.aborted = aborted;
        } else if self.scope.status == Status::Failure {
            self.scope.flow = Flow::Exited;
        }
    }

    /// Simulates a child process, whose folder and variables end with it. What it does to the files stays.
    pub fn subshell(&mut self, simulate: impl FnOnce(&mut Self)) -> Status {
        let (scope, reached) = (self.scope.clone(), self.branches.reached.clone());
        let alternatives = mem::take(&mut self.branches.alternatives);
        let aborted = mem::take(&mut self.branches.aborted);
        self.scope.exit_trap = None;
        simulate(self);
        let status = self.status();
        self.run_exit_traps();
        self.record_relocations();
        for other in mem::take(&mut self.branches.alternatives) {
            self.join_files(&other.files);
        }
        (self.scope, self.branches.reached) = (scope, reached);
        (self.branches.alternatives, self.branches.aborted) = (alternatives, aborted);
        status
    }

    /// Ends the process. A trap runs with the variables as they are at its regular end, wherever `set -e` strikes.
    pub fn run_exit_traps(&mut self) {
        let mut aborted = mem::take(&mut self.branches.aborted);
        let has_trap = |state: &mut State| state.scope.exit_trap.is_some();
        let trapped: Vec<State> = aborted.extract_if(.., has_trap).collect();
        if !trapped.is_empty() {
            let mut states = self.take_states();
            for mut state in trapped {
                let trap = &state.scope.exit_trap;
                if let Some(regular) = states.iter().find(|it| it.scope.exit_trap == *trap) {
                    state.scope = regular.scope.clone();
                }
                states.push(state);
            }
            self.put_states(states);
        }
        if self.scopes().any(|scope| scope.exit_trap.is_some()) {
            self.resume(Flow::Exited);
            self.in_each_scope(|shell| {
                if let Some(trap) = shell.scope.exit_trap.take() {
                    shell.run_text(&trap);
                }
            });
        }
        aborted.append(&mut self.branches.aborted);
        for state in aborted {
            self.record_relocations();
            self.join_files(&state.files);
        }
    }

    /// The status over all the ways on which this process has run.
    pub fn status(&mut self) -> Status {
        let (live, branches) = (self.scope.status, &mut self.branches);
        let others: Vec<(Condition, Status)> = (branches.alternatives.iter())
            .chain(&branches.aborted)
            .map(|state| (state.reached.clone(), state.scope.status))
            .collect();
        if others.iter().all(|(_, status)| *status == live) {
            return live;
        }
        let mut success = branches.success(live).and(&branches.reached);
        for (reached, status) in others {
            success = success.or(&branches.success(status).and(&reached));
            success = branches.bounded(success);
        }
        branches.status_when(success)
    }

    /// Lets the scopes that left a loop or a function this way run on.
    pub fn resume(&mut self, from: Flow) {
        for scope in self.scopes_mut().filter(|scope| scope.flow == from) {
            scope.flow = Flow::Running;
        }
    }

    /// Makes the status known. Where it could be either, the live state succeeded and the one returned failed.
    fn split(&mut self) -> Option<State> {
        if self.scope.status.is_known() {
            return None;
        }
        let success = self.branches.success(self.scope.status);
        let reached = &self.branches.reached;
        let (succeeded, failed) = (reached.and(&success), reached.and_not(&success));
        if succeeded == Condition::Never || failed == Condition::Never {
            self.scope.status = (failed == Condition::Never).into();
            return None;
        }
        self.spend((self.files.change_count() + succeeded.size()) * ENTRY_COST);
        let mut other = self.live_state();
        (other.scope.status, other.reached) = (Status::Failure, self.branches.bounded(failed));
        self.scope.status = Status::Success;
        self.branches.reached = self.branches.bounded(succeeded);
        Some(other)
    }

    fn live_state(&mut self) -> State {
        self.record_relocations();
        State {
            scope: self.scope.clone(),
            files: self.files.view.clone(),
            reached: self.branches.reached.clone(),
        }
    }

    fn make_live(&mut self, state: State) {
        (self.scope, self.files.view) = (state.scope, state.files);
        self.branches.reached = state.reached;
    }

    fn take_states(&mut self) -> Vec<State> {
        let mut states = mem::take(&mut self.branches.alternatives);
        states.insert(0, self.live_state());
        states
    }

    fn put_states(&mut self, states: Vec<State>) {
        let are_alike = |one: &State, other: &State| one.scope.is_like(&other.scope);
        let mut states = self.merge_where(states, |one, other| {
            are_alike(one, other) && one.files == other.files
        });
        if states.len() > limits::VIEWS {
            states = self.merge_where(states, |one, other| {
                are_alike(one, other) && one.scope.status == other.scope.status
            });
        }
        if states.len() > limits::VIEWS {
            states = self.merge_where(states, are_alike);
        }
        if states.len() > limits::SCOPES {
            states = self.merge_where(states, |one, other| one.scope.flow == other.scope.flow);
        }
        if !states.is_empty() {
            self.make_live(states.remove(0));
            self.branches.alternatives = states;
        }
    }

    fn merge_where(
        &mut self,
        states: Vec<State>,
        belong_together: impl Fn(&State, &State) -> bool,
    ) -> Vec<State> {
        let mut merged: Vec<State> = Vec::new();
        for state in states {
            match merged.iter_mut().find(|kept| belong_together(kept, &state)) {
                Some(kept) => {
                    self.widen(&mut kept.scope, &state.scope);
                    self.merge(kept, &state);
                }
                None => merged.push(state),
            }
        }
        merged
    }

    fn merge_by_trap(&mut self, states: &mut Vec<State>, mut state: State) {
        let trap = &state.scope.exit_trap;
        match states.iter_mut().find(|kept| kept.scope.exit_trap == *trap) {
            Some(kept) => {
                // A long loop would compare all its files in each round. The earlier view has the most still in place.
                if self.files.change_count() > limits::COMPARED_FILES {
                    state.files = kept.files.clone();
                }
                self.merge(kept, &state);
                kept.scope = state.scope;
            }
            None => states.push(state),
        }
    }

    /// Makes the status, the files and the ways of `kept` stand for those of `other` too.
    fn merge(&mut self, kept: &mut State, other: &State) {
        let branches = &mut self.branches;
        if kept.scope.status != other.scope.status {
            let [one, two] = [&*kept, other]
                .map(|state| branches.success(state.scope.status).and(&state.reached));
            kept.scope.status = branches.status_when(one.or(&two));
        }
        kept.reached = branches.bounded(kept.reached.or(&other.reached));
        if kept.files != other.files {
            mem::swap(&mut self.files.view, &mut kept.files);
            self.join_files(&other.files);
            mem::swap(&mut self.files.view, &mut kept.files);
        }
    }

    fn join_files(&mut self, other: &View) {
        if self.spend(self.files.change_count() * ENTRY_COST) {
            self.files.join(other);
        }
    }

    /// Makes unknown whatever the two scopes disagree on.
    fn widen(&mut self, kept: &mut Scope, other: &Scope) {
        if kept.cwd != other.cwd {
            kept.cwd = PathBuf::from(format!("/{}", self.unknown("the current folder"))).into();
        }
        if kept.variables == other.variables {
            return;
        }
        let names = kept.variables.keys().chain(other.variables.keys());
        for name in names.cloned().collect::<BTreeSet<String>>() {
            if kept.variables.get(&name) != other.variables.get(&name) {
                kept.variable_mut(&name).values = vec![self.unknown(&format!("${name}"))];
            }
        }
    }
}
