//! The tree that every language is lowered to. Statements and expressions are one kind of thing.

use std::ops::Range;
use std::rc::Rc;

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    /// A string or a number.
    Text(String),
    /// `None` is the language's null.
    Truth(Option<bool>),
    /// A variable, or else one of the language's globals. An object's own members are named `self.NAME`.
    Name(String),
    Module(String),
    /// Strings put together, as in a template.
    Join(Vec<Node>),
    List(Vec<Node>),
    Spread(Box<Node>),
    /// A dictionary, or a call's named arguments.
    Record(Vec<(String, Node)>),
    Member(Box<Node>, String),
    Index(Box<Node>, Box<Node>),
    Call(Box<Node>, Vec<Node>),
    Binary(Box<Node>, Operator, Box<Node>),
    Not(Box<Node>),
    /// `local` makes a new variable even when a calling scope has one of that name.
    Assign {
        target: Pattern,
        value: Box<Node>,
        local: bool,
    },
    Function(Rc<Function>),
    Class(Vec<Node>),
    Return(Box<Node>),
    /// `break` or `continue`.
    Leave,
    /// Its value is that of its last part.
    Block(Vec<Node>),
    If(Box<[Node; 3]>),
    /// Its value is the list of the body's values.
    Each {
        target: Pattern,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// Something of unknown value, whose parts still run.
    Other(Vec<Node>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Divide,
    Percent,
    Equal,
    In,
    And,
    Or,
}

#[derive(Debug, Clone)]
pub enum Pattern {
    Name(String),
    Items(Vec<Pattern>),
    Members(Vec<(String, Pattern)>),
    Ignored,
}

#[derive(Debug)]
pub struct Function {
    /// Each with its default.
    pub parameters: Vec<(Pattern, Option<Node>)>,
    pub body: Node,
}

impl Form {
    pub fn at(self, span: Range<usize>) -> Node {
        Node { span, form: self }
    }

    pub fn assign(target: Pattern, value: Node) -> Self {
        Self::Assign {
            target,
            value: value.into(),
            local: true,
        }
    }

    pub fn function(parameters: Vec<(Pattern, Option<Node>)>, body: Node) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    pub fn branch(test: Node, then: Node, otherwise: Option<Node>) -> Self {
        let otherwise = otherwise.unwrap_or_else(|| Self::Truth(None).at(test.span.clone()));
        Self::If(Box::new([test, then, otherwise]))
    }

    /// Code that may or may not run, such as an error handler.
    pub fn maybe(body: Node) -> Self {
        Self::branch(Self::Other(Vec::new()).at(body.span.clone()), body, None)
    }

    /// An operator as any of the languages spells it.
    pub fn binary(left: Node, operator: &str, right: Node) -> Self {
        let operator = match operator {
            "+" => Operator::Add,
            "/" => Operator::Divide,
            "%" => Operator::Percent,
            "==" | "===" | "eq" | "is" => Operator::Equal,
            "in" => Operator::In,
            "&&" | "and" => Operator::And,
            "||" | "or" | "??" | "//" => Operator::Or,
            "!=" | "!==" | "ne" | "is not" | "not in" => {
                let span = left.span.start..right.span.end;
                return Self::Not(
                    Self::binary(left, if operator == "not in" { "in" } else { "==" }, right)
                        .at(span)
                        .into(),
                );
            }
            _ => return Self::Other(vec![left, right]),
        };
        Self::Binary(left.into(), operator, right.into())
    }
}

impl Node {
    pub fn method(self, name: &str, arguments: Vec<Node>) -> Form {
        let span = self.span.clone();
        Form::Call(
            Form::Member(self.into(), name.into()).at(span).into(),
            arguments,
        )
    }
}
