//! Walks a file once, in order, and follows values through the variables of each function.

mod calls;
mod functions;
mod guards;
mod sinks;
mod strings;

use std::collections::{HashMap, HashSet};

pub use calls::Call;
pub use functions::Function;
use gateward_code::Spot;
use gateward_code::syntax::{Kind, Node, Tree};

use super::flaw::{Flaw, Sinks};
use super::syntax::{Dialect, Syntax, classify, imports, slice};
use super::tables::{Role, roles};
use super::value::{Origin, Value};
use super::{Found, Weight};
use crate::words::{listed, mentions};

/// Deeper syntax is not followed, which keeps the walk inside a thread's stack.
const MAX_DEPTH: usize = 120;
/// The fields in which archive libraries give an entry's name.
const ENTRY_NAMES: &str = "Name name filename fileName entryName path";

pub fn find(dialect: Dialect, tree: &Tree, text: &str) -> Vec<Found> {
    let mut flow = Flow {
        dialect,
        text,
        found: Vec::new(),
        function: Function::default(),
        scopes: vec![HashMap::new()],
        postponed: Some(Vec::new()),
        checked: Vec::new(),
        reported: HashSet::new(),
        depth: 0,
        branches: 0,
        in_message: false,
        assigning: "",
    };
    flow.evaluate(tree.root());
    for function in flow.postponed.take().unwrap_or_default() {
        flow.function(function);
    }
    flow.found
}

pub struct Flow<'a> {
    pub dialect: Dialect,
    pub text: &'a str,
    pub function: Function<'a>,
    /// The target of the assignment whose value is being walked.
    pub assigning: &'a str,
    found: Vec<Found>,
    scopes: Vec<HashMap<&'a str, Value>>,
    /// The outermost functions wait until the file's constants are known.
    postponed: Option<Vec<Node<'a>>>,
    checked: Vec<guards::Check>,
    /// A value is reported once in a function for each kind of sink.
    reported: HashSet<(Flaw, String)>,
    depth: usize,
    branches: usize,
    /// An error or a log line is being built, which is neither a query nor a page.
    in_message: bool,
}

impl<'a> Flow<'a> {
    pub fn report(&mut self, flaw: Flaw, weight: Weight, node: Node) {
        self.found.push(Spot {
            kind: (flaw, weight),
            span: node.span(),
        });
    }

    pub fn source(&self, node: Node) -> &'a str {
        slice(self.text, node.span())
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn set(&mut self, name: &'a str, value: Value) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, value);
        }
    }

    fn evaluate(&mut self, node: Node<'a>) -> Value {
        if self.depth > MAX_DEPTH {
            return Value::harmless();
        }
        self.depth += 1;
        let value = self.evaluate_syntax(node);
        self.depth -= 1;
        value
    }

    fn evaluate_syntax(&mut self, node: Node<'a>) -> Value {
        match classify(node, self.text) {
            Syntax::Plain(Kind::Name) => return self.name(self.source(node)),
            Syntax::Plain(Kind::Literal) => return Value::text(self.source(node)),
            Syntax::Regex(pattern) => {
                self.pattern(pattern, node);
                return Value::text(pattern);
            }
            Syntax::Plain(Kind::Text) => return self.string(node),
            Syntax::Plain(Kind::Command) => {
                let command = self.string(node);
                self.sink(Flaw::Shell, node, &command);
            }
            Syntax::Plain(kind @ (Kind::Print | Kind::Include)) => {
                for part in node.parts() {
                    let value = self.evaluate(part);
                    if value.origin() == Origin::Request {
                        self.sink(
                            if kind == Kind::Print {
                                Flaw::Markup
                            } else {
                                Flaw::Path
                            },
                            node,
                            &value,
                        );
                    }
                }
            }
            Syntax::Same(inner) => return self.evaluate(inner),
            Syntax::Member(object, name) => {
                let object = self.evaluate(object);
                return self.member(node, &object, name);
            }
            Syntax::Index(object, key) => return self.index(object, key),
            Syntax::Call(callee) => return self.call(node, callee),
            Syntax::Binary(left, operator, right) => {
                return self.binary(node, left, operator, right);
            }
            Syntax::Assign {
                target,
                value,
                adds,
            } => return self.assign(node, target, value, adds),
            Syntax::Pair(key, value) => return self.pair(node, key, value),
            Syntax::Plain(Kind::Collection) => return self.collection(node),
            Syntax::Built(item) => {
                node.parts()
                    .filter(|part| *part != item)
                    .for_each(|clause| drop(self.evaluate(clause)));
                return Value::collection([(String::new(), self.evaluate(item))]);
            }
            Syntax::Plain(Kind::Choice) => return self.choice(node),
            Syntax::Loop { target, items } => self.each(node, target, items),
            Syntax::Plain(Kind::Branch) => self.branch(node),
            Syntax::Switch(subject) => self.switch(node, subject),
            Syntax::Plain(Kind::Function | Kind::Method) => self.function(node),
            Syntax::Plain(Kind::Return) => node.parts().for_each(|value| self.returned(value)),
            Syntax::Plain(Kind::Throw | Kind::TaggedText) => {
                self.as_message(|flow| flow.evaluate_parts(node))
            }
            Syntax::Plain(Kind::Import) => {
                for (local, name) in imports(node, self.text, self.dialect) {
                    self.set(local, Value::harmless().named(&name));
                }
            }
            Syntax::Plain(Kind::Skipped) => return Value::default(),
            Syntax::Plain(_) => self.evaluate_parts(node),
        }
        Value::harmless()
    }

    fn evaluate_parts(&mut self, node: Node<'a>) {
        node.parts().for_each(|part| drop(self.evaluate(part)));
    }

    fn as_message<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_message, true);
        let result = work(self);
        self.in_message = outer;
        result
    }

    fn name(&self, name: &str) -> Value {
        match self.variable(name) {
            Some(value) if value.name.is_empty() => value.clone().named(name),
            Some(value) => value.clone(),
            None if self.dialect.has_ambient_request() && self.is_source(name) => {
                Value::from_origin(Origin::Request, name).named(name)
            }
            None => unknown(name, name).named(name),
        }
    }

    fn is_source(&self, name: &str) -> bool {
        roles(self.dialect, name).next() == Some(Role::Source)
    }

    fn member(&mut self, node: Node<'a>, object: &Value, field: &str) -> Value {
        let name = format!("{}.{field}", object.name);
        let value = if let Some(value) = self.variable(self.source(node)) {
            value.clone()
        } else if self.is_source(&name) {
            Value::from_origin(Origin::Request, &name)
        } else if self.function.reads_archive
            && listed(ENTRY_NAMES, field)
            && (self.is_entry(node) || object.name.ends_with(".Next()"))
        {
            Value::from_origin(Origin::Archive, self.source(node))
        } else if field == "length" || is_constant_name(field) {
            Value::harmless()
        } else if let Some(item) = object.item(field) {
            item
        } else {
            let is_file_name = field == "name"
                && self.dialect == Dialect::Python
                && object.name.ends_with("Path()");
            part_of(object, field).changed(|taint| match taint.origin {
                _ if is_file_name => taint.safe_for = taint.safe_for.and(Sinks::of(&[Flaw::Path])),
                // An object that the caller passes is as often its own settings as someone's input.
                Origin::Parameter if !taint.is_derived => taint.origin = Origin::Unknown,
                _ => {}
            })
        };
        value.named(&name)
    }

    fn is_entry(&self, member: Node) -> bool {
        let object = self.source(member).rsplit('.').nth(1).unwrap_or_default();
        mentions(object, "entry member header hdr file zf info item") || object.len() == 1
    }

    fn index(&mut self, object: Node<'a>, key: Node<'a>) -> Value {
        let (object, key) = (self.evaluate(object), self.evaluate(key));
        self.looked_up(&object, &key);
        match key.constant() {
            Some(key) => object.item(key).unwrap_or_else(|| part_of(&object, key)),
            None => object.any_part(),
        }
    }

    fn pair(&mut self, node: Node<'a>, key: &'a str, value_node: Node<'a>) -> Value {
        let value = self.evaluate_for(key, value_node);
        self.setting(node, key, &value);
        self.named_sink(node, key, &value);
        value
    }

    fn evaluate_for(&mut self, target: &'a str, node: Node<'a>) -> Value {
        let outer = std::mem::replace(&mut self.assigning, target);
        let value = self.evaluate(node);
        self.assigning = outer;
        value
    }

    fn collection(&mut self, items: Node<'a>) -> Value {
        Value::collection(
            items
                .parts()
                .map(|item| (self.key_of(item).into(), self.evaluate(item))),
        )
    }

    fn key_of(&self, item: Node<'a>) -> &'a str {
        match classify(item, self.text) {
            Syntax::Pair(key, _) => key,
            _ => "",
        }
    }

    fn assign(&mut self, node: Node<'a>, target: Node<'a>, value: Node<'a>, adds: bool) -> Value {
        let mut value = self.evaluate_for(self.source(target), value);
        if adds {
            value = self.evaluate(target).then(value);
            self.spliced(node, &value);
        }
        self.bind(target, value.clone());
        value
    }

    fn bind(&mut self, target: Node<'a>, value: Value) {
        if self.depth > MAX_DEPTH || target.descendants().nth(1_000).is_some() {
            return;
        }
        let name = self.source(target);
        match classify(target, self.text) {
            Syntax::Plain(Kind::Name) => self.store(target, name, value),
            Syntax::Member(object, field) => {
                self.named_sink(target, name, &value);
                self.put_in_headers(target, object, &value);
                self.store(target, field, value);
            }
            Syntax::Index(object, key) => self.store_item(target, object, key, value),
            Syntax::Same(inner) => self.bind(inner, value),
            Syntax::Plain(Kind::RecordPattern) => {
                for part in target.parts() {
                    let (key, inner) = match classify(part, self.text) {
                        Syntax::Pair(key, inner) => (key, inner),
                        _ => (self.source(part), part),
                    };
                    let member = self.member(inner, &value, key);
                    self.bind(inner, member);
                }
            }
            _ => {
                let targets: Vec<_> = target.parts().collect();
                let listed: Vec<_> = value.listed().collect();
                for (index, part) in targets.iter().enumerate() {
                    let item = if listed.len() == targets.len() {
                        &listed[index]
                    } else {
                        &value
                    };
                    let is_status = listed_status(self.source(*part));
                    self.bind(
                        *part,
                        if is_status {
                            Value::harmless()
                        } else {
                            item.clone()
                        },
                    );
                }
            }
        }
    }

    /// `label` is the variable's or the field's own name.
    fn store(&mut self, target: Node<'a>, label: &str, value: Value) {
        let name = self.source(target);
        self.setting(target, label, &value);
        let value = match self.variable(name) {
            // The branch may not be taken, and then the old value stays.
            Some(old)
                if self.branches > 0 && value.is_constant() && old.origin() > Origin::Harmless =>
            {
                old.clone()
            }
            _ if is_constant_name(label) && value.origin() == Origin::Unknown => {
                Value::harmless().named(&value.name)
            }
            _ => value.changed(|taint| {
                if taint.root.is_empty() {
                    taint.root = name.into();
                }
            }),
        };
        self.set(name, value);
    }

    fn store_item(&mut self, target: Node<'a>, object: Node<'a>, key: Node<'a>, value: Value) {
        let key_value = self.evaluate(key);
        let label = key_value.constant().unwrap_or_default();
        self.setting(target, label, &value);
        self.stored_item(target, object, &key_value, &value);
        if let Some(mut collection) = self.variable(self.source(object)).cloned() {
            collection
                .items
                .retain(|(key, _)| key != label || label.is_empty());
            collection.push(label.into(), value);
            self.set(self.source(object), collection);
        }
    }

    fn each(&mut self, node: Node<'a>, target: Node<'a>, items: Node<'a>) {
        let value = self.evaluate(items);
        self.bind(target, value.any_part());
        for part in node.parts().filter(|part| ![target, items].contains(part)) {
            self.evaluate(part);
        }
    }
}

/// Go's second results.
fn listed_status(name: &str) -> bool {
    listed("err ok _", name)
}

fn is_constant_name(name: &str) -> bool {
    name.len() > 1 && !name.contains(|letter: char| letter.is_lowercase())
}

fn unknown(name: &str, root: &str) -> Value {
    if is_constant_name(name) || name.starts_with("__") {
        Value::harmless()
    } else {
        Value::from_origin(Origin::Unknown, root)
    }
}

fn part_of(whole: &Value, key: &str) -> Value {
    whole.any_part().changed(|taint| {
        if !taint.is_derived && taint.root.len() < 200 {
            taint.root = format!("{}.{key}", taint.root);
        }
    })
}
