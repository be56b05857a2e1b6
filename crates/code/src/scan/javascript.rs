//! JavaScript and TypeScript, read by oxc.

use std::cell::Cell;
use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, BinaryOperator, Expression, Program, Statement, TSType, UnaryOperator,
};
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_syntax::scope::{ScopeFlags, ScopeId};

use super::scopes::Scopes;
use super::{Scan, broken_javascript};
use crate::Language;
use crate::breach::Breach;
use crate::comments::says_not_implemented;

const GLOBAL_OBJECTS: &[&str] = &["window", "globalThis", "self", "global"];

pub(crate) fn parse<'a>(
    allocator: &'a Allocator,
    language: Language,
    text: &'a str,
) -> ParserReturn<'a> {
    let source_type = match language {
        Language::JavaScript => SourceType::jsx(),
        Language::Tsx => SourceType::tsx(),
        _ => SourceType::ts(),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..Default::default()
    };
    Parser::new(allocator, text, source_type.with_unambiguous(true))
        .with_options(options)
        .parse()
}

pub(super) fn scan(language: Language, text: &str, scan: &mut Scan) {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, language, text);
    if !parsed.panicked {
        return walk(language, &parsed.program, scan);
    }
    if let Some(error) = parsed.diagnostics.iter().next_back()
        && !parsed.is_flow_language
    {
        scan.syntax_error(
            error
                .labels
                .first()
                .map_or(0, |label| label.offset() as usize),
            &error.message,
        );
    }
    // oxc keeps nothing of a file with such an error.
    broken_javascript::scan(language, text, scan);
}

/// An expression in a template. What doesn't parse is the template language's own syntax.
pub(super) fn scan_expression(text: &str, scan: &mut Scan) {
    walk(
        Language::TypeScript,
        &parse(&Allocator::default(), Language::TypeScript, text).program,
        scan,
    );
}

fn walk(language: Language, program: &Program, scan: &mut Scan) {
    for comment in &program.comments {
        scan.comment(language, program.source_text, range(comment.span));
    }
    let mut walk = Walk {
        scan,
        program,
        scopes: Scopes::new(),
        suspects: Vec::new(),
        type_tested: None,
    };
    walk.visit_program(program);
    for Suspect {
        breach,
        span,
        scope,
        global,
        text_variable,
    } in walk.suspects
    {
        let is_builtin = global == "vm" || walk.scopes.find(scope, global).is_none();
        if is_builtin
            && text_variable.is_none_or(|name| walk.scopes.find(scope, name) == Some(&Holds::Text))
        {
            walk.scan.report(breach, range(span));
        }
    }
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// What calling the global with this dotted name is. A timer counts only when it is given text.
pub(super) fn breach_of_calling(path: &[&str]) -> Option<Breach> {
    match path {
        [object, rest @ ..] if GLOBAL_OBJECTS.contains(object) => breach_of_calling(rest),
        ["eval" | "Function"] | ["eval" | "Function", "call" | "apply" | "bind"] => {
            Some(Breach::DynamicCode)
        }
        [
            "vm",
            "runInThisContext" | "runInNewContext" | "runInContext" | "compileFunction" | "Script",
        ] => Some(Breach::DynamicCode),
        ["setTimeout" | "setInterval" | "execScript"] => Some(Breach::StringTimer),
        ["console", "log"] => Some(Breach::ConsoleLog),
        _ => None,
    }
}

#[derive(PartialEq)]
enum Holds {
    Text,
    Other,
}

/// A breach, unless the file defines `global` itself or `text_variable` holds no text.
struct Suspect<'a> {
    breach: Breach,
    span: Span,
    scope: usize,
    global: &'a str,
    text_variable: Option<&'a str>,
}

struct Walk<'a, 's> {
    scan: &'s mut Scan,
    program: &'s Program<'a>,
    scopes: Scopes<'a, Holds>,
    suspects: Vec<Suspect<'a>>,
    /// The operand of the last `typeof`, which looks at `eval` and doesn't use it.
    type_tested: Option<Span>,
}

impl<'a> Walk<'a, '_> {
    fn suspect(
        &mut self,
        breach: Breach,
        span: Span,
        global: &'a str,
        text_variable: Option<&'a str>,
    ) {
        if self.type_tested != Some(span) {
            self.suspects.push(Suspect {
                breach,
                span,
                scope: self.scopes.current(),
                global,
                text_variable,
            });
        }
    }

    fn call(&mut self, callee: &Expression<'a>, arguments: &[Argument<'a>]) {
        let first = arguments
            .first()
            .and_then(Argument::as_expression)
            .map(Expression::get_inner_expression);
        if let (Some(member), Some(handler)) = (callee.get_member_expr(), first)
            && let Some((span, "catch")) = member.static_property_info()
            && is_empty_function(handler)
        {
            self.swallowed(span, handler.span());
        }
        let path = dotted(callee, 4).unwrap_or_default();
        let (Some(breach), Some(&global)) = (breach_of_calling(&path), path.first()) else {
            return;
        };
        match (breach, first) {
            // Every use of `eval` is reported where it is named.
            _ if path.contains(&"eval") => {}
            // Printing is what a command-line program is for.
            (Breach::ConsoleLog, _) if self.program.hashbang.is_some() => {}
            (Breach::StringTimer, Some(Expression::Identifier(name))) => {
                self.suspect(breach, callee.span(), global, Some(name.name.as_str()));
            }
            (Breach::StringTimer, _) if !first.is_some_and(is_text) => {}
            _ => self.suspect(breach, callee.span(), global, None),
        }
    }

    fn member(&mut self, object: &Expression<'a>, property: &str, span: Span) {
        if property == "eval"
            && let Some(path) = dotted(object, 3)
            && let Some(first) = path.first()
            && path.iter().all(|name| GLOBAL_OBJECTS.contains(name))
        {
            self.suspect(Breach::DynamicCode, span, first, None);
        }
    }

    /// A comment in the empty handler counts as handling the error.
    fn swallowed(&mut self, at: Span, handler: Span) {
        let comments = &self.program.comments;
        let next =
            comments.get(comments.partition_point(|comment| comment.span.start < handler.start));
        if next.is_none_or(|comment| comment.span.start >= handler.end) {
            self.scan.report(Breach::SwallowedError, range(at));
        }
    }
}

impl<'a> Visit<'a> for Walk<'a, '_> {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<ScopeId>>) {
        self.scopes.enter(self.scopes.current());
    }

    fn leave_scope(&mut self) {
        self.scopes.leave();
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::TSAnyKeyword(any) => self.scan.report(Breach::Any, range(any.span)),
            AstKind::BindingIdentifier(name) => {
                self.scopes.define(name.name.as_str(), Holds::Other)
            }
            // The walk meets a declared function's name inside the function's own scope.
            AstKind::Function(function) if function.is_declaration() && function.body.is_some() => {
                function
                    .id
                    .iter()
                    .for_each(|name| self.scopes.define(name.name.as_str(), Holds::Other));
            }
            AstKind::VariableDeclarator(variable)
                if variable.init.as_ref().is_some_and(is_text) =>
            {
                let name = variable.id.get_binding_identifier();
                name.iter()
                    .for_each(|name| self.scopes.define(name.name.as_str(), Holds::Text));
            }
            AstKind::FormalParameter(parameter) => {
                let declared = parameter
                    .type_annotation
                    .as_ref()
                    .map(|annotation| &annotation.type_annotation);
                if let (Some(TSType::TSStringKeyword(_)), Some(name)) =
                    (declared, parameter.pattern.get_binding_identifier())
                {
                    self.scopes.define(name.name.as_str(), Holds::Text);
                }
            }
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof => {
                self.type_tested = Some(unary.argument.span());
            }
            AstKind::TSTypeQuery(query) => self.type_tested = Some(query.expr_name.span()),
            AstKind::IdentifierReference(name) if name.name == "eval" => {
                self.suspect(Breach::DynamicCode, name.span, "eval", None);
            }
            AstKind::StaticMemberExpression(member) => {
                self.member(&member.object, &member.property.name, member.span)
            }
            AstKind::ComputedMemberExpression(member) => {
                self.member(
                    &member.object,
                    member.static_property_info().map_or("", |(_, name)| name),
                    member.span,
                );
            }
            AstKind::CallExpression(call) => self.call(&call.callee, &call.arguments),
            AstKind::NewExpression(call) => self.call(&call.callee, &call.arguments),
            AstKind::CatchClause(clause) if clause.body.body.is_empty() => {
                self.swallowed(clause.span, clause.span)
            }
            AstKind::ThrowStatement(throw) if self.scan.checks.placeholder => {
                let thrown = throw.argument.span().source_text(self.program.source_text);
                if says_not_implemented(thrown)
                    || thrown.contains("NotImplemented")
                    || thrown.contains("TODO")
                {
                    self.scan.report(Breach::NotImplemented, range(throw.span));
                }
            }
            _ => {}
        }
    }
}

/// `a.b['c']` as its names, when there are at most `most` of them.
fn dotted<'a>(expression: &Expression<'a>, most: usize) -> Option<Vec<&'a str>> {
    let most = most.checked_sub(1)?;
    match expression.get_inner_expression() {
        Expression::Identifier(name) => Some(vec![name.name.as_str()]),
        Expression::SequenceExpression(sequence) => dotted(sequence.expressions.last()?, most),
        other => {
            let member = other.get_member_expr()?;
            let mut path = dotted(member.object(), most)?;
            path.push(member.static_property_name()?);
            Some(path)
        }
    }
}

fn is_text(expression: &Expression) -> bool {
    match expression.get_inner_expression() {
        Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => true,
        Expression::BinaryExpression(sum) => {
            sum.operator == BinaryOperator::Addition && (is_text(&sum.right) || is_text(&sum.left))
        }
        _ => false,
    }
}

fn is_empty_function(expression: &Expression) -> bool {
    let body = match expression {
        Expression::ArrowFunctionExpression(arrow) => arrow.get_function_body(),
        Expression::FunctionExpression(function) => function.body.as_deref(),
        _ => None,
    };
    body.is_some_and(|body| {
        body.statements
            .iter()
            .all(|statement| matches!(statement, Statement::EmptyStatement(_)))
    })
}
