//! Runs a lowered program on partly known values, and records its steps.

mod conditions;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use gateward_model::ScriptLanguage;

use super::form::{Form, Function, Node, Operator, Pattern};
use super::value::{Piece, Value, Wildcard, Word, clip};
use super::{Inputs, Operand, Step, StepKind, lower};

/// One unit pays for a node, or for copying a small value.
const FUEL: usize = 1_000_000;
pub const MAX_DEPTH: usize = 250;
const MAX_STEPS: usize = 5_000;

/// Why the rest of a block is skipped.
enum Halt {
    Return(Value),
    Leave,
}

pub struct Machine<'a> {
    pub language: ScriptLanguage,
    pub inputs: Inputs<'a>,
    pub steps: Vec<Step>,
    pub wildcards: Vec<Wildcard>,
    /// What has been written for each `Write` step, by the step's index.
    pub written: HashMap<usize, Word>,
    pub folder: Word,
    pub source: Rc<str>,
    /// The node whose own work is being done.
    here: Range<usize>,
    /// The program's variables, then those of each running function. A callee sees its callers', which stands in for
    /// closures.
    frames: Vec<HashMap<String, Value>>,
    running: Vec<Rc<Function>>,
    /// Variables whose known value a branch has replaced.
    replaced: Vec<String>,
    halt: Option<Halt>,
    fuel: usize,
    depth: usize,
}

impl<'a> Machine<'a> {
    pub fn new(language: ScriptLanguage, inputs: Inputs<'a>) -> Self {
        Self {
            language,
            inputs,
            steps: Vec::new(),
            wildcards: Vec::new(),
            written: HashMap::new(),
            folder: (inputs.variable)("PWD").as_deref().unwrap_or(".").into(),
            source: "".into(),
            here: 0..0,
            frames: vec![HashMap::new()],
            running: Vec::new(),
            replaced: Vec::new(),
            halt: None,
            fuel: FUEL,
            depth: 0,
        }
    }

    pub fn run(mut self, source: &str) -> Vec<Step> {
        self.define_arguments();
        self.run_text(source);
        self.finish_writes();
        if self.fuel == 0 {
            self.emit(StepKind::Unexamined {
                why: "The program is too long or too deeply nested to follow.".into(),
            });
        }
        self.steps
    }

    pub fn run_text(&mut self, source: &str) -> Value {
        self.spend(source.len() / 8);
        let Some(program) = lower::program(self.language, source) else {
            return self.unknown();
        };
        let outer = (
            std::mem::replace(&mut self.source, source.into()),
            self.here.clone(),
        );
        let value = self.evaluate(&program);
        (self.source, self.here) = outer;
        value
    }

    /// Records a step, and gives its index.
    pub fn emit(&mut self, kind: StepKind) -> usize {
        self.steps.push(Step {
            kind,
            source: self.quote().into(),
        });
        self.spend(FUEL / MAX_STEPS);
        self.steps.len() - 1
    }

    pub fn spend(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel);
        self.fuel > 0
    }

    pub fn quote(&self) -> &str {
        clip(self.source.get(self.here.clone()).unwrap_or_default())
    }

    pub fn unknown(&self) -> Value {
        Value::unknown(self.quote())
    }

    pub fn word(&self, value: &Value) -> Word {
        match value {
            Value::Text(word) | Value::Path(word) => word.clone(),
            Value::Global(name) => self.global_word(name),
            Value::List(_) | Value::Record(_) => self.derived([value]),
            _ => Piece::Unknown(self.quote().into()).into(),
        }
    }

    pub fn operand(&self, value: &Value) -> Operand {
        self.word(value).operand(&self.wildcards)
    }

    /// Something unknown that is made from `values`, and shows what they hold when it is printed or sent.
    pub fn derived<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Word {
        let pieces = values
            .into_iter()
            .flat_map(Value::leaves)
            .flat_map(|leaf| self.word(leaf).0);
        let carried = pieces.filter_map(|piece| match piece {
            Piece::Output { step, .. } => Some(Piece::Output { step, edits: None }),
            Piece::Variable { .. } | Piece::Environment | Piece::Download => Some(piece),
            _ => None,
        });
        Word(
            std::iter::once(Piece::Unknown(self.quote().into()))
                .chain(carried)
                .collect(),
        )
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.frames.iter().rev().find_map(|frame| frame.get(name))
    }

    pub fn set(&mut self, name: &str, value: Value, local: bool) {
        let innermost = self.frames.len() - 1;
        let holder = || {
            self.frames
                .iter()
                .rposition(|frame| frame.contains_key(name))
        };
        let frame = if name.starts_with("self.") {
            0
        } else if local {
            innermost
        } else {
            holder().unwrap_or(innermost)
        };
        let known = value.known();
        if self.frames[frame]
            .insert(name.into(), value)
            .is_some_and(|old| old.known() != known && old.truth().is_some())
        {
            self.replaced.push(name.into());
        }
    }

    fn bind(&mut self, target: &Pattern, value: Value, local: bool) {
        match target {
            Pattern::Name(name) => self.set(name, value, local),
            Pattern::Items(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    let item = self.index(&value, &Value::text(index.to_string().as_str()));
                    self.bind(target, item, local);
                }
            }
            Pattern::Members(targets) => {
                for (name, target) in targets {
                    let member = self.member(value.clone(), name);
                    self.bind(target, member, local);
                }
            }
            Pattern::Ignored => {}
        }
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        if !self.spend(if self.depth > MAX_DEPTH { FUEL } else { 1 }) {
            return Value::NOTHING;
        }
        let outer = std::mem::replace(&mut self.here, node.span.clone());
        self.depth += 1;
        let value = self.evaluate_form(&node.form);
        self.depth -= 1;
        self.here = outer;
        if self.spend(value.weight()) {
            value
        } else {
            Value::NOTHING
        }
    }

    fn evaluate_form(&mut self, form: &Form) -> Value {
        match form {
            Form::Text(text) => Value::text(text.as_str()),
            Form::Truth(truth) => Value::Truth(*truth),
            Form::Name(name) => self
                .variable(name)
                .cloned()
                .unwrap_or_else(|| self.global(name)),
            Form::Module(name) => self.global(name),
            Form::Join(parts) => Value::Text(parts.iter().fold(Word::default(), |word, part| {
                let value = self.evaluate(part);
                word.then(self.word(&value))
            })),
            Form::List(items) => Value::List(self.evaluate_all(items)),
            Form::Spread(inner) => self.evaluate(inner),
            Form::Record(members) => Value::Record(
                members
                    .iter()
                    .map(|(name, value)| (name.clone(), self.evaluate(value)))
                    .collect(),
            ),
            Form::Member(object, name) => {
                let object = self.evaluate(object);
                self.member(object, name)
            }
            Form::Index(object, key) => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.index(&object, &key)
            }
            Form::Call(callee, arguments) => self.evaluate_call(callee, arguments),
            Form::Binary(left, operator @ (Operator::And | Operator::Or), right) => {
                self.logic(left, *operator, right)
            }
            Form::Binary(left, operator, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.operate(left, *operator, right)
            }
            Form::Not(test) => self.negate(test),
            Form::Assign {
                target,
                value,
                local,
            } => {
                let value = self.evaluate(value);
                self.bind(target, value.clone(), *local);
                value
            }
            Form::Function(function) => Value::Function(function.clone()),
            Form::Class(members) => {
                self.evaluate_all(members);
                Value::Object
            }
            Form::Return(value) => {
                self.halt = Some(Halt::Return(self.evaluate(value)));
                Value::NOTHING
            }
            Form::Leave => {
                self.halt = Some(Halt::Leave);
                Value::NOTHING
            }
            Form::Block(parts) => parts.iter().fold(Value::NOTHING, |last, part| {
                if self.halt.is_some() {
                    last
                } else {
                    self.evaluate(part)
                }
            }),
            Form::If(parts) => self.branch(parts),
            Form::Each {
                target,
                items,
                body,
            } => self.each(target, items, body),
            Form::Other(parts) => {
                self.evaluate_all(parts);
                self.unknown()
            }
        }
    }

    fn evaluate_all(&mut self, nodes: &[Node]) -> Vec<Value> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match (self.evaluate(node), &node.form) {
                (Value::List(items), Form::Spread(_)) => values.extend(items),
                (value, _) => values.push(value),
            }
        }
        values
    }

    fn each(&mut self, target: &Pattern, items: &Node, body: &Node) -> Value {
        let (items, mut results) = (self.evaluate(items), Vec::new());
        for item in self.items(items) {
            let wildcards = self.wildcards_in(&item);
            self.bind(target, item, true);
            results.push(self.evaluate(body));
            self.halt.take_if(|halt| matches!(halt, Halt::Leave));
            // What the body learnt about this item says nothing of the list.
            wildcards
                .into_iter()
                .for_each(|(index, wildcard)| self.wildcards[index] = wildcard);
        }
        results.retain(|result| !matches!(result, Value::Truth(None)));
        Value::List(results)
    }

    fn evaluate_call(&mut self, callee: &Node, arguments: &[Node]) -> Value {
        let Form::Member(object, name) = &callee.form else {
            let (callee, arguments) = (self.evaluate(callee), self.evaluate_all(arguments));
            return self.call(&callee, arguments);
        };
        match (
            self.evaluate(object),
            self.evaluate_all(arguments),
            &object.form,
        ) {
            (Value::List(mut items), added, Form::Name(list))
                if matches!(&**name, "append" | "push" | "add" | "extend") =>
            {
                let is_many = name == "extend";
                for value in added {
                    let value = self.pinned(value);
                    items.extend(if is_many {
                        self.items(value)
                    } else {
                        vec![value]
                    });
                }
                self.set(list, Value::List(items), false);
                Value::NOTHING
            }
            (object, arguments, _) => self.method(object, name, arguments),
        }
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Value>) -> Value {
        match callee {
            Value::Function(function)
                if !self
                    .running
                    .iter()
                    .any(|running| Rc::ptr_eq(running, function)) =>
            {
                self.call_function(function, arguments)
            }
            Value::Global(name) => self.call_global(name, arguments),
            Value::Object => {
                self.method(Value::Object, "constructor", arguments);
                Value::Object
            }
            _ => self.call_unknown(&arguments),
        }
    }

    fn call_function(&mut self, function: &Rc<Function>, mut arguments: Vec<Value>) -> Value {
        self.frames.push(HashMap::new());
        self.running.push(function.clone());
        if self.language == ScriptLanguage::Perl {
            self.set("@_", Value::List(arguments.clone()), true);
        }
        let named_in = |named: &Value, target: &Pattern| match target {
            Pattern::Name(name) => named.member(name).cloned(),
            _ => None,
        };
        let named = arguments.pop_if(|last| {
            self.language != ScriptLanguage::JavaScript
                && function
                    .parameters
                    .iter()
                    .any(|(target, _)| named_in(last, target).is_some())
        });
        let mut arguments = arguments.into_iter();
        for (target, default) in &function.parameters {
            let given = named
                .as_ref()
                .and_then(|named| named_in(named, target))
                .or_else(|| arguments.next());
            let value = given
                .or_else(|| default.as_ref().map(|it| self.evaluate(it)))
                .unwrap_or_else(|| self.unknown());
            self.bind(target, value, true);
        }
        let last = self.evaluate(&function.body);
        self.running.pop();
        self.frames.pop();
        match self.halt.take() {
            Some(Halt::Return(value)) => value,
            _ => last,
        }
    }
}
