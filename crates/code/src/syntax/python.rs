//! From ruff's tree.

use std::ops::Range;

use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{Alias, AnyNodeRef, Expr, Parameter, PySourceType, Stmt};
use ruff_text_size::Ranged;

use super::{Builder, Field, Import, Kind, Shape, unquoted};
use crate::Language;

pub(super) fn build(_: Language, text: &str, builder: &mut Builder) {
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    builder.tree.has_error = !parsed.errors().is_empty();
    let mut walk = Walk {
        builder,
        text,
        opened: Vec::new(),
    };
    walk.visit_body(parsed.suite());
}

fn at(node: &impl Ranged) -> Range<usize> {
    node.start().into()..node.end().into()
}

fn block(statements: &[Stmt]) -> Option<Range<usize>> {
    Some(at(statements.first()?).start..at(statements.last()?).end)
}

struct Walk<'s> {
    builder: &'s mut Builder,
    text: &'s str,
    /// For each of ruff's nodes around the current one, whether it became a node of ours.
    opened: Vec<bool>,
}

impl<'a> SourceOrderVisitor<'a> for Walk<'_> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        let shape = self.shape(node);
        self.opened.push(shape.is_some());
        if let Some(shape) = shape {
            self.builder.open(shape);
        }
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        if self.opened.pop() == Some(true) {
            self.builder.close();
        }
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_body(&mut self, body: &'a [Stmt]) {
        if let Some(span) = block(body) {
            self.builder.open(Shape::new(Kind::Block, span));
            source_order::walk_body(self, body);
            self.builder.close();
        }
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let local = |alias: &Alias| at(alias.asname.as_ref().unwrap_or(&alias.name));
        match statement {
            Stmt::Import(it) => {
                let whole = |alias| Import {
                    local: local(alias),
                    module: at(&alias.name),
                    member: 0..0,
                };
                self.builder.import(at(it), it.names.iter().map(whole));
            }
            Stmt::ImportFrom(it) => {
                let module = it.module.as_ref().map_or(0..0, at);
                let member = |alias| Import {
                    local: local(alias),
                    module: module.clone(),
                    member: at(&alias.name),
                };
                self.builder.import(at(it), it.names.iter().map(member));
            }
            _ => source_order::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let Expr::Dict(dictionary) = expression else {
            return source_order::walk_expr(self, expression);
        };
        self.builder
            .open(Shape::new(Kind::Collection, at(dictionary)));
        for item in &dictionary.items {
            let key = item
                .key
                .as_ref()
                .map_or(0..0, |key| unquoted(at(key), self.text));
            self.builder.open(
                Shape::new(Kind::Pair, at(item))
                    .labelled(key)
                    .with(Field::Right, at(&item.value)),
            );
            self.visit_expr(&item.value);
            self.builder.close();
        }
        self.builder.close();
    }

    fn visit_parameter(&mut self, parameter: &'a Parameter) {
        // Only `*args` and `**kwargs` come with no node around them.
        let is_variadic = self.builder.kind_around() != Some(Kind::Parameter);
        if is_variadic {
            self.builder
                .open(Shape::new(Kind::Parameter, at(parameter)));
        }
        self.builder.leaf(Kind::Name, at(&parameter.name));
        if let Some(annotation) = parameter.annotation() {
            self.builder.leaf(Kind::Skipped, at(annotation));
        }
        if is_variadic {
            self.builder.close();
        }
    }
}

impl Walk<'_> {
    /// None for a node whose parts take its place.
    fn shape(&self, node: AnyNodeRef) -> Option<Shape> {
        use AnyNodeRef as A;
        let new = |kind| Shape::new(kind, at(&node));
        let built = |item: &Expr| new(Kind::Built).with(Field::Body, at(item));
        Some(match node {
            A::ExprName(_) => new(Kind::Name),
            A::ExprNumberLiteral(_)
            | A::ExprBooleanLiteral(_)
            | A::ExprNoneLiteral(_)
            | A::InterpolatedStringLiteralElement(_) => new(Kind::Literal),
            A::StringLiteral(_) | A::BytesLiteral(_) => {
                Shape::new(Kind::Literal, unquoted(at(&node), self.text))
            }
            A::ExprStringLiteral(_) | A::ExprBytesLiteral(_) | A::ExprFString(_) => new(Kind::Text),
            A::ExprTString(_) => new(Kind::TaggedText),
            A::InterpolatedElement(_) | A::ExprAwait(_) | A::ExprStarred(_) => new(Kind::Same),
            A::ExprAttribute(it) => new(Kind::Member)
                .labelled(at(&it.attr))
                .with(Field::Left, at(&*it.value)),
            A::ExprSubscript(it) => new(Kind::Index).between(at(&*it.value), at(&*it.slice)),
            A::ExprCall(it) => new(Kind::Call).with(Field::Left, at(&*it.func)),
            A::Arguments(_) => new(Kind::Arguments),
            A::Keyword(it) => match &it.arg {
                Some(name) => new(Kind::Pair)
                    .labelled(at(name))
                    .with(Field::Right, at(&it.value)),
                None => new(Kind::Same),
            },
            A::ExprBinOp(it) => new(Kind::Binary).between(at(&*it.left), at(&*it.right)),
            A::ExprCompare(it) => new(Kind::Binary)
                .with(Field::Left, at(&*it.left))
                .with(Field::Right, it.comparators.first().map(at)),
            A::ExprBoolOp(_) => new(Kind::Choice),
            A::ExprIf(it) => new(Kind::Choice).with(Field::Condition, at(&*it.test)),
            A::StmtAssign(it) => new(Kind::Assign)
                .with(Field::Left, it.targets.first().map(at))
                .with(Field::Right, at(&*it.value)),
            A::StmtAugAssign(it) => new(Kind::Assign).between(at(&*it.target), at(&*it.value)),
            A::StmtAnnAssign(it) => new(Kind::Assign)
                .with(Field::Left, at(&*it.target))
                .with(Field::Right, it.value.as_deref().map(at)),
            A::ExprNamed(it) => new(Kind::Assign).between(at(&*it.target), at(&*it.value)),
            A::WithItem(it) => new(Kind::Assign)
                .with(Field::Left, it.optional_vars.as_deref().map(at))
                .with(Field::Right, at(&it.context_expr)),
            A::ExprList(_) | A::ExprTuple(_) | A::ExprSet(_) => new(Kind::Collection),
            A::ExprListComp(it) => built(&it.elt),
            A::ExprSetComp(it) => built(&it.elt),
            A::ExprGenerator(it) => built(&it.elt),
            A::ExprDictComp(it) => built(&it.value),
            A::Comprehension(it) => new(Kind::Loop).between(at(&it.target), at(&it.iter)),
            A::StmtFor(it) => new(Kind::Loop).between(at(&*it.target), at(&*it.iter)),
            A::StmtIf(it) => new(Kind::Branch).with(Field::Condition, at(&*it.test)),
            A::ElifElseClause(it) => {
                new(Kind::Branch).with(Field::Condition, it.test.as_ref().map(at))
            }
            A::ExceptHandlerExceptHandler(_) => new(Kind::Branch),
            A::StmtMatch(it) => new(Kind::Switch).with(Field::Condition, at(&*it.subject)),
            A::StmtFunctionDef(it) => new(Kind::Function)
                .labelled(at(&it.name))
                .with(Field::Body, block(&it.body)),
            A::ExprLambda(it) => new(Kind::Function).with(Field::Body, at(&*it.body)),
            A::Parameters(_) => new(Kind::Parameters),
            A::ParameterWithDefault(it) => new(Kind::Parameter)
                .with(Field::Type, it.annotation().map(at))
                .with(Field::Right, it.default().map(at)),
            A::Decorator(_) => new(Kind::Decorator),
            A::StmtReturn(_) => new(Kind::Return),
            A::StmtRaise(_) => new(Kind::Throw),
            A::StmtExpr(_) | A::FString(_) | A::Identifier(_) => return None,
            _ => new(Kind::Other),
        })
    }
}
