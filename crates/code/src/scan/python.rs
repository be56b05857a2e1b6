//! Python, read by ruff's parser, which reads on after an error.

use std::ops::Range;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Alias, ExceptHandler, Expr, Parameter, PySourceType, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};

use super::Scan;
use super::scopes::Scopes;
use crate::Language;
use crate::breach::Breach;
use crate::comments::says_not_implemented;

pub(super) fn scan(language: Language, text: &str, scan: &mut Scan) {
    // ruff's own mode for notebooks panics on some broken cells.
    let plain = (language == Language::Notebook).then(|| crate::notebook::without_magics(text));
    let parsed = ruff_python_parser::parse_unchecked_source(
        plain.as_deref().unwrap_or(text),
        PySourceType::Python,
    );
    if let Some(error) = parsed.errors().first() {
        scan.syntax_error(error.location.start().into(), &error.error);
    }
    let is_comment = |token: &&ruff_python_ast::token::Token| token.kind() == TokenKind::Comment;
    for comment in parsed.tokens().iter().filter(is_comment) {
        scan.comment(language, text, range(comment.range()));
    }
    let mut walk = Walk {
        scan,
        text,
        scopes: Scopes::new(),
        uses: Vec::new(),
        class: None,
    };
    walk.visit_body(parsed.suite());
    for Use {
        name,
        attribute,
        scope,
        span,
        is_run,
    } in walk.uses
    {
        let (module, member) = match (walk.scopes.find(scope, name), attribute) {
            (None, None) => ("builtins", name),
            (None, Some(member)) => (name, member),
            (Some(&Origin::Module(module)), Some(member))
            | (Some(&Origin::Member(module, member)), None) => (module, member),
            _ => continue,
        };
        match (module, member) {
            ("builtins" | "__builtins__", "eval" | "exec") if is_run => {
                walk.scan.report(Breach::DynamicCode, span)
            }
            ("builtins" | "typing" | "typing_extensions", "Any") => {
                walk.scan.report(Breach::PythonAny, span)
            }
            _ => {}
        }
    }
}

fn range(span: TextRange) -> Range<usize> {
    span.start().into()..span.end().into()
}

/// What a name that the file defines stands for.
enum Origin<'a> {
    Module(&'a str),
    Member(&'a str, &'a str),
    Own,
}

/// `name` or `name.attribute`.
struct Use<'a> {
    name: &'a str,
    attribute: Option<&'a str>,
    scope: usize,
    span: Range<usize>,
    /// It is called, or handed to something that will call it.
    is_run: bool,
}

/// The class whose body is being walked.
#[derive(Clone, Copy)]
struct Class {
    /// Methods see this scope, and not the class's own names.
    outer_scope: usize,
    is_abstract: bool,
}

struct Walk<'a, 's> {
    scan: &'s mut Scan,
    text: &'a str,
    scopes: Scopes<'a, Origin<'a>>,
    uses: Vec<Use<'a>>,
    class: Option<Class>,
}

impl<'a> Walk<'a, '_> {
    fn source(&self, node: &impl Ranged) -> &'a str {
        self.text.get(range(node.range())).unwrap_or_default()
    }

    fn note_use(&mut self, expression: &'a Expr, is_run: bool) {
        let (base, attribute) = match expression {
            Expr::Attribute(member) => (&*member.value, Some(member.attr.as_str())),
            _ => (expression, None),
        };
        if let Expr::Name(name) = base {
            let (scope, span) = (self.scopes.current(), range(expression.range()));
            self.uses.push(Use {
                name: name.id.as_str(),
                attribute,
                scope,
                span,
                is_run,
            });
        }
    }

    fn in_scope(&mut self, class: Option<Class>, walk: impl FnOnce(&mut Self)) {
        self.scopes.enter(
            self.class
                .map_or(self.scopes.current(), |class| class.outer_scope),
        );
        let outer = std::mem::replace(&mut self.class, class);
        walk(self);
        self.class = outer;
        self.scopes.leave();
    }

    fn import(&mut self, alias: &'a Alias, origin: Origin<'a>) {
        self.scopes.define(
            alias.asname.as_ref().unwrap_or(&alias.name).as_str(),
            origin,
        );
    }

    /// A function that only raises is a stub, unless it is there to be overridden.
    fn check_stub(&mut self, function: &StmtFunctionDef) {
        let mut code = function
            .body
            .iter()
            .filter(|statement| !is_filler(statement));
        let (Some(raise @ Stmt::Raise(_)), None) = (code.next(), code.next()) else {
            return;
        };
        let raised = self.source(raise);
        let mentions = |text: &str, marks: &[&str]| {
            marks.iter().any(|mark| text.to_lowercase().contains(mark))
        };
        let is_abstract = self.class.is_some_and(|class| class.is_abstract)
            || mentions(raised, &["subclass", "overrid", "support"])
            || function
                .decorator_list
                .iter()
                .any(|it| mentions(self.source(it), &["abstract", "overload", "dispatch"]));
        if !is_abstract && (raised.contains("NotImplemented") || says_not_implemented(raised)) {
            self.scan
                .report(Breach::NotImplemented, range(raise.range()));
        }
    }
}

impl<'a> Visitor<'a> for Walk<'a, '_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.scopes.define(function.name.as_str(), Origin::Own);
                self.check_stub(function);
                return self.in_scope(None, |walk| visitor::walk_stmt(walk, statement));
            }
            Stmt::ClassDef(class) => {
                self.scopes.define(class.name.as_str(), Origin::Own);
                let bases = class
                    .arguments
                    .as_deref()
                    .map_or("", |bases| self.source(bases));
                let is_abstract = bases.contains("ABC")
                    || bases.contains("Protocol")
                    || ["Base", "Abstract", "Mixin", "Interface"]
                        .iter()
                        .any(|mark| class.name.contains(mark));
                let class = Class {
                    outer_scope: self.scopes.current(),
                    is_abstract,
                };
                return self.in_scope(Some(class), |walk| visitor::walk_stmt(walk, statement));
            }
            Stmt::Import(import) => {
                import
                    .names
                    .iter()
                    .for_each(|alias| self.import(alias, Origin::Module(alias.name.as_str())));
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |module| module.as_str());
                import.names.iter().for_each(|alias| {
                    self.import(alias, Origin::Member(module, alias.name.as_str()))
                });
            }
            Stmt::Assign(assignment) => self.note_use(&assignment.value, true),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => {
                self.scopes.define(name.id.as_str(), Origin::Own)
            }
            Expr::Name(_) | Expr::Attribute(_) if self.scan.checks.python_any => {
                self.note_use(expression, false)
            }
            Expr::Call(call) => {
                self.note_use(&call.func, true);
                if matches!(
                    self.source(&*call.func).rsplit('.').next(),
                    Some("map" | "apply" | "partial")
                ) {
                    call.arguments
                        .args
                        .iter()
                        .take(1)
                        .for_each(|function| self.note_use(function, true));
                }
            }
            Expr::Lambda(_)
            | Expr::ListComp(_)
            | Expr::SetComp(_)
            | Expr::DictComp(_)
            | Expr::Generator(_) => {
                return self.in_scope(None, |walk| visitor::walk_expr(walk, expression));
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_parameter(&mut self, parameter: &'a Parameter) {
        self.scopes.define(parameter.name.as_str(), Origin::Own);
        visitor::walk_parameter(self, parameter);
    }

    /// Ignoring one named kind of error is a decision, and so is a comment in the handler.
    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        let catches_all = clause.type_.as_deref().is_none_or(|caught| {
            crate::novelty::words(self.source(caught))
                .any(|name| matches!(name, "Exception" | "BaseException"))
        });
        if catches_all && clause.body.iter().all(is_filler) {
            let span = range(clause.range());
            let rest_of_line = self
                .text
                .get(span.end..)
                .and_then(|rest| rest.lines().next())
                .unwrap_or_default();
            if !self.source(clause).contains('#') && !rest_of_line.contains('#') {
                self.scan.report(Breach::SwallowedError, span);
            }
        }
        visitor::walk_except_handler(self, handler);
    }
}

/// `pass`, `...` or a docstring.
fn is_filler(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(alone) => matches!(
            *alone.value,
            Expr::EllipsisLiteral(_) | Expr::StringLiteral(_)
        ),
        _ => statement.is_pass_stmt(),
    }
}
