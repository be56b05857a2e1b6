//! Calls: what they do with their arguments, and what they return.

use gateward_code::syntax::{Kind, Node};

use super::guards::{is_normal, removed_by};
use super::strings::{escaped, formatted, joined_path};
use super::{Flow, part_of};
use crate::security::flaw::{Flaw, Sinks};
use crate::security::syntax::{Dialect, Syntax, classify, module_name};
use crate::security::tables::{self, Role};
use crate::security::value::{HOLE, Origin, Value};
use crate::words::{last, listed, mentions};

/// Methods that return their receiver's text or a part of it.
const KEEPING_METHODS: &str = "strip lstrip rstrip lower upper title capitalize encode decode split rsplit ljust padEnd repeat fill \
    trim trimStart trimEnd toLowerCase toUpperCase toString slice substring substr read pop shift first items values \
    keys copy filter to_dict geturl as_posix expanduser String Bytes Hostname to_s downcase fetch";
const LOOKUP_METHODS: &str = "get Get getlist getAll getvalue getfirst";
const ADDING_METHODS: &str = "append extend push add insert";
const SANITIZERS: &str = "escape escaped quote quoted sanitize sanitized sanitise clean safe secure encode purify \
                          validate validated slugify hash placeholder placeholders";

static NOTHING: Value = Value {
    pieces: Vec::new(),
    items: Vec::new(),
    name: String::new(),
};

pub struct Call<'a> {
    pub node: Node<'a>,
    /// The callee's dotted name.
    pub name: String,
    pub roles: Vec<Role>,
    pub receiver: Value,
    /// The arguments that have no name, and their syntax.
    pub arguments: Vec<Value>,
    pub nodes: Vec<Node<'a>>,
    /// The named arguments.
    pub named: Value,
}

impl Call<'_> {
    pub fn argument(&self, position: usize) -> &Value {
        self.arguments.get(position).unwrap_or(&NOTHING)
    }

    /// A named argument, or a member of an object of options.
    pub fn option(&self, name: &str) -> Option<Value> {
        [&self.named]
            .into_iter()
            .chain(&self.arguments)
            .find_map(|options| options.item(name))
    }

    pub fn given(&self, position: usize, name: &str) -> Value {
        self.option(name)
            .unwrap_or_else(|| self.argument(position).clone())
    }

    pub fn is_on(&self, option: &str) -> bool {
        self.option(option).is_some_and(|value| {
            !value
                .constant()
                .is_some_and(|text| listed("False false None 0", text))
        })
    }
}

impl<'a> Flow<'a> {
    pub(super) fn call(&mut self, node: Node<'a>, callee: Node<'a>) -> Value {
        let arguments = node.part(Kind::Arguments);
        let (object, receiver, name) = match classify(callee, self.text) {
            Syntax::Member(object, method) => {
                let receiver = self.evaluate(object);
                let name = format!("{}.{method}", receiver.name.trim_end_matches(".promises"));
                (Some(object), receiver, name)
            }
            _ => (None, Value::default(), self.evaluate(callee).name),
        };
        let mut roles: Vec<Role> = tables::roles(self.dialect, &name).collect();
        if roles.is_empty()
            && name.contains("()")
            && object.is_some_and(|it| it.kind() == Kind::Name)
        {
            // What some call made is known by the name of its variable, such as `db`.
            roles.extend(tables::roles(self.dialect, self.source(callee)));
        }
        let mut call = Call {
            node,
            name,
            roles,
            receiver,
            arguments: Vec::new(),
            nodes: Vec::new(),
            named: Value::default(),
        };
        if mentions(
            self.source(callee).rsplit(')').next().unwrap_or_default(),
            "log logger logging console print error errorf exception debug warn",
        ) {
            self.as_message(|flow| flow.evaluate_arguments(&mut call, arguments));
        } else {
            self.evaluate_arguments(&mut call, arguments);
        }
        // Ruby's block.
        for block in node
            .parts()
            .filter(|part| *part != callee && Some(*part) != arguments)
        {
            self.evaluate(block);
        }
        self.misused(&call);
        self.reached(&call, object);
        self.note_tests(&call, object);
        let value = call
            .roles
            .iter()
            .find_map(|role| self.result_of_role(*role, &call));
        let value = value
            .or_else(|| self.result_of_method(&call, object?))
            .unwrap_or_else(|| self.result_of_unknown(&call));
        match (call.name.as_str(), call.argument(0).constant()) {
            ("require" | "import", Some(module)) => Value::harmless().named(module_name(module)),
            (name, _) if last(name) == "promisify" => value.named(&call.argument(0).name),
            (name, _) => value.named(&format!("{name}()")),
        }
    }

    fn evaluate_arguments(&mut self, call: &mut Call<'a>, arguments: Option<Node<'a>>) {
        for argument in arguments.into_iter().flat_map(Node::parts) {
            let value = self.evaluate(argument);
            match self.key_of(argument) {
                "" => {
                    call.arguments.push(value);
                    call.nodes.push(argument);
                }
                key => call.named.push(key.into(), value),
            }
        }
    }

    fn note_tests(&mut self, call: &Call<'a>, object: Option<Node<'a>>) {
        let argument =
            |position: usize| Some((*call.nodes.get(position)?, call.argument(position)));
        for role in &call.roles {
            match (*role, argument(0)) {
                (Role::Check(position), _) => self.trust(call.argument(position), Sinks::ALL),
                (Role::Method(method), Some(subject)) => {
                    self.tested(call, method, subject, argument(1))
                }
                _ => {}
            }
        }
        if let Some(object) = object {
            self.tested(
                call,
                last(&call.name),
                (object, &call.receiver),
                argument(0),
            );
        }
        if call.roles.is_empty() {
            self.validated(call);
        }
    }

    fn result_of_role(&mut self, role: Role, call: &Call<'a>) -> Option<Value> {
        let first = call.argument(0).clone();
        Some(match role {
            Role::Source => {
                Value::from_origin(Origin::Request, &format!("{}.{}", call.name, first.shape()))
            }
            Role::Escape(Sinks::ALL) => Value::harmless(),
            Role::Escape(sinks) => {
                escaped(first.any_part(), sinks).changed(|taint| taint.is_derived = true)
            }
            Role::Same if first.pieces.is_empty() && first.items.is_empty() => Value::harmless(),
            Role::Same => first
                .changed(|taint| taint.is_derived |= mentions(&call.name, "url urlparse urlsplit")),
            // Nothing climbs above the root.
            Role::Normalize if first.shape().chars().eq(['/', HOLE]) => {
                escaped(first, Sinks::of(&[Flaw::Path]))
            }
            Role::Normalize => normalized(first),
            Role::JoinPath => joined_path(call.arguments.iter().cloned()),
            Role::CleanJoin => normalized(joined_path(call.arguments.iter().cloned())),
            Role::Printf(position) => {
                let value = printed(call, position);
                if !call
                    .roles
                    .iter()
                    .any(|role| matches!(role, Role::Sink(Flaw::Log, _)))
                {
                    self.spliced(call.node, &value);
                }
                value
            }
            Role::Replace(pattern, text) => replaced(call.argument(text), call.argument(pattern)),
            Role::TempFolder => Value::text("/tmp"),
            Role::Zeros
                if self.dialect != Dialect::Go || self.source(call.node).contains("[]byte") =>
            {
                Value::text("\\0")
            }
            Role::Zeros | Role::Check(_) | Role::Method(_) => Value::harmless(),
            Role::Sink(..) => return None,
        })
    }

    fn result_of_method(&mut self, call: &Call<'a>, object: Node<'a>) -> Option<Value> {
        let (receiver, first) = (&call.receiver, call.argument(0));
        let value = match last(&call.name) {
            "format" if receiver.shape().contains('{') => {
                formatted(receiver, '{', &call.arguments, &call.named)
            }
            "concat" => call
                .arguments
                .iter()
                .cloned()
                .fold(receiver.clone(), Value::then),
            "join" if self.dialect == Dialect::Python => joined(first, receiver),
            "join" => joined(receiver, first),
            "joinpath" => {
                return Some(joined_path(
                    [receiver].into_iter().chain(&call.arguments).cloned(),
                ));
            }
            "resolve" if self.dialect == Dialect::Python => {
                return Some(normalized(receiver.clone()));
            }
            "replace" if self.replaces_once(call) => {
                let strips_dots = first.shape().starts_with("^(\\.\\.") && is_normal(receiver);
                return Some(escaped(
                    receiver.clone(),
                    Sinks::of(if strips_dots { &[Flaw::Path] } else { &[] }),
                ));
            }
            "replace" | "replaceAll" => return Some(replaced(receiver, first)),
            "splitlines" => return Some(escaped(receiver.clone(), removed_by("\\n"))),
            "split" if first.shape().contains("\\n") => {
                return Some(escaped(receiver.clone(), removed_by("\\n")));
            }
            "WriteString" => {
                let so_far = self
                    .variable(self.source(object))
                    .cloned()
                    .unwrap_or_default();
                let text = so_far.then(first.clone());
                self.set(self.source(object), text.clone());
                text
            }
            "namelist" | "getnames" => return Some(Value::from_origin(Origin::Archive, "entry")),
            "toString" => return Some(escaped(receiver.clone(), Sinks::of(&[Flaw::NoSql]))),
            method if listed(KEEPING_METHODS, method) => return Some(receiver.clone()),
            method if listed(LOOKUP_METHODS, method) && call.roles.is_empty() => {
                let is_number = call.option("type").is_some();
                return Some(if is_number {
                    Value::harmless()
                } else {
                    part_of(receiver, &first.shape())
                });
            }
            method if listed(ADDING_METHODS, method) => {
                let mut collection = self
                    .variable(self.source(object))
                    .cloned()
                    .unwrap_or_default();
                call.arguments
                    .iter()
                    .for_each(|item| collection.push(String::new(), item.clone()));
                self.set(self.source(object), collection.named(&receiver.name));
                return Some(Value::harmless());
            }
            _ => return None,
        };
        self.spliced(call.node, &value);
        Some(value)
    }

    /// JavaScript replaces only the first match, unless a regex has the `g` flag.
    fn replaces_once(&self, call: &Call<'a>) -> bool {
        let is_single = |pattern: &Node| match pattern.kind() {
            Kind::Regex => !self
                .source(*pattern)
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .contains('g'),
            kind => kind == Kind::Text,
        };
        self.dialect.is_javascript() && call.nodes.first().is_some_and(is_single)
    }

    /// The function may have made its arguments safe, so the result is suspect only where any value is.
    fn result_of_unknown(&mut self, call: &Call<'a>) -> Value {
        for (argument, node) in call.arguments.iter().zip(&call.nodes) {
            let name = self
                .source(*node)
                .trim_start_matches('&')
                .trim_end_matches("[:]");
            if argument.is_constant() && mentions(&call.name, "read fill random") {
                // A slice shares its bytes with the buffer that it was cut from.
                let variables = self
                    .scopes
                    .last_mut()
                    .into_iter()
                    .flat_map(|scope| scope.values_mut());
                variables
                    .filter(|value| value.pieces == argument.pieces)
                    .for_each(|value| *value = Value::harmless());
            } else if mentions(last(&call.name), "decode bind unmarshal")
                && self.source(*node).starts_with('&')
            {
                let is_request = call.receiver.name.starts_with("context")
                    || self.source(call.node).contains(".Body");
                self.set(
                    name,
                    Value::from_origin(
                        if is_request {
                            Origin::Request
                        } else {
                            Origin::Unknown
                        },
                        name,
                    ),
                );
            }
        }
        if mentions(last(&call.name), SANITIZERS) {
            return Value::harmless();
        }
        let inputs = call.arguments.iter().chain([&call.receiver]).cloned();
        let input = inputs.reduce(Value::or).filter(|input| {
            input
                .taints()
                .any(|taint| taint.origin > Origin::Unknown || taint.is_derived)
        });
        input
            .map_or(Value::from_origin(Origin::Unknown, ""), |input| {
                input.any_part()
            })
            .changed(|taint| {
                taint.origin = Origin::Unknown;
                taint.is_derived = true;
                // A test of what a database or a file gave back says nothing of what was asked for.
                if !call.roles.is_empty() {
                    taint.root.clear();
                }
            })
    }
}

/// The text that a `printf`-like call makes, with the format at `position`.
pub fn printed(call: &Call, position: usize) -> Value {
    formatted(
        call.argument(position),
        '%',
        call.arguments.get(position + 1..).unwrap_or_default(),
        &Value::default(),
    )
}

fn normalized(path: Value) -> Value {
    path.changed(|taint| (taint.is_normal, taint.is_derived) = (true, true))
}

fn replaced(text: &Value, pattern: &Value) -> Value {
    escaped(
        text.clone(),
        pattern.constant().map_or(Sinks::ALL, removed_by),
    )
}

fn joined(items: &Value, separator: &Value) -> Value {
    let whole = items
        .listed()
        .reduce(|text, item| text.then(separator.clone()).then(item));
    whole.unwrap_or_else(|| items.any_part())
}
