//! From oxc's tree.

use std::ops::Range;

use oxc_allocator::{Allocator, Vec as ArenaVec};
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, ImportDeclaration, ImportDeclarationSpecifier, PropertyKey, StringLiteral, TSType,
    TemplateLiteral,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::{Builder, Field, Import, Kind, Shape, unquoted};
use crate::Language;
use crate::scan::javascript::parse;

pub(super) fn build(language: Language, text: &str, builder: &mut Builder) {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, language, text);
    builder.tree.has_error = parsed.panicked;
    let mut walk = Walk {
        builder,
        text,
        opened: Vec::new(),
    };
    walk.visit_program(&parsed.program);
}

fn at(node: &impl GetSpan) -> Range<usize> {
    node.span().start as usize..node.span().end as usize
}

struct Walk<'s> {
    builder: &'s mut Builder,
    text: &'s str,
    /// For each of oxc's nodes around the current one, whether it became a node of ours.
    opened: Vec<bool>,
}

impl<'a> Visit<'a> for Walk<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let shape = self.shape(node);
        self.opened.push(shape.is_some());
        if let Some(shape) = shape {
            self.builder.open(shape);
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        if self.opened.pop() == Some(true) {
            self.builder.close();
        }
    }

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    /// A key is its pair's label.
    fn visit_property_key(&mut self, _: &PropertyKey<'a>) {}

    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.builder.plain_text(at(it), self.text);
    }

    fn visit_template_literal(&mut self, it: &TemplateLiteral<'a>) {
        self.builder.open(Shape::new(Kind::Text, at(it)));
        for (index, text) in it.quasis.iter().enumerate() {
            self.builder.leaf(Kind::Literal, at(text));
            if let Some(hole) = it.expressions.get(index) {
                self.visit_expression(hole);
            }
        }
        self.builder.close();
    }

    fn visit_arguments(&mut self, it: &ArenaVec<'a, Argument<'a>>) {
        if let (Some(first), Some(last)) = (it.first(), it.last()) {
            self.builder
                .open(Shape::new(Kind::Arguments, at(first).start..at(last).end));
            it.iter().for_each(|argument| self.visit_argument(argument));
            self.builder.close();
        }
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let names = it.specifiers.iter().flatten().map(|specifier| Import {
            local: at(specifier.local()),
            module: unquoted(at(&it.source), self.text),
            member: match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => at(&named.imported),
                _ => 0..0,
            },
        });
        self.builder.import(at(it), names);
    }
}

impl Walk<'_> {
    /// None for a node whose parts take its place.
    fn shape(&self, node: AstKind) -> Option<Shape> {
        use AstKind as A;
        let new = |kind| Shape::new(kind, at(&node));
        let pair = |key: &PropertyKey, value| {
            new(Kind::Pair)
                .labelled(unquoted(at(key), self.text))
                .with(Field::Right, value)
        };
        Some(match node {
            A::IdentifierReference(it) if it.name == "undefined" => new(Kind::Literal),
            A::IdentifierReference(_) | A::BindingIdentifier(_) | A::ThisExpression(_) => {
                new(Kind::Name)
            }
            A::BooleanLiteral(_) | A::NullLiteral(_) | A::NumericLiteral(_) => new(Kind::Literal),
            A::RegExpLiteral(_) => new(Kind::Regex),
            A::TaggedTemplateExpression(_) => new(Kind::TaggedText),
            A::AwaitExpression(_)
            | A::ChainExpression(_)
            | A::SpreadElement(_)
            | A::TSAsExpression(_)
            | A::TSNonNullExpression(_)
            | A::TSSatisfiesExpression(_)
            | A::TSTypeAssertion(_)
            | A::JSXExpressionContainer(_)
            | A::AssignmentPattern(_) => new(Kind::Same),
            A::StaticMemberExpression(it) => new(Kind::Member)
                .labelled(at(&it.property))
                .with(Field::Left, at(&it.object)),
            A::PrivateFieldExpression(it) => new(Kind::Member)
                .labelled(at(&it.field))
                .with(Field::Left, at(&it.object)),
            A::ComputedMemberExpression(it) => {
                new(Kind::Index).between(at(&it.object), at(&it.expression))
            }
            A::CallExpression(it) => new(Kind::Call).with(Field::Left, at(&it.callee)),
            A::NewExpression(it) => new(Kind::Call).with(Field::Left, at(&it.callee)),
            A::BinaryExpression(it) => new(Kind::Binary).between(at(&it.left), at(&it.right)),
            A::LogicalExpression(it) => new(Kind::Binary).between(at(&it.left), at(&it.right)),
            A::AssignmentExpression(it) => new(Kind::Assign).between(at(&it.left), at(&it.right)),
            A::VariableDeclarator(it) => new(Kind::Assign)
                .with(Field::Left, at(&it.id))
                .with(Field::Right, it.init.as_ref().map(at)),
            A::ObjectProperty(it) => pair(&it.key, Some(at(&it.value))),
            A::BindingProperty(it) => pair(&it.key, Some(at(&it.value))),
            A::MethodDefinition(it) => pair(&it.key, Some(at(&*it.value))),
            A::PropertyDefinition(it) => pair(&it.key, it.value.as_ref().map(at)),
            A::ArrayExpression(_) | A::ObjectExpression(_) | A::ArrayPattern(_) => {
                new(Kind::Collection)
            }
            A::ObjectPattern(_) => new(Kind::RecordPattern),
            A::ForOfStatement(it) => new(Kind::Loop).between(at(&it.left), at(&it.right)),
            A::ForInStatement(it) => new(Kind::Loop).between(at(&it.left), at(&it.right)),
            A::IfStatement(it) => new(Kind::Branch).with(Field::Condition, at(&it.test)),
            A::CatchClause(_) => new(Kind::Branch),
            A::ConditionalExpression(it) => new(Kind::Choice).with(Field::Condition, at(&it.test)),
            A::SwitchStatement(it) => {
                new(Kind::Switch).with(Field::Condition, at(&it.discriminant))
            }
            A::Function(it) => new(Kind::Function)
                .labelled(it.id.as_ref().map_or(0..0, at))
                .with(Field::Body, it.body.as_deref().map(at)),
            A::ArrowFunctionExpression(it) => new(Kind::Function).with(Field::Body, at(&it.body)),
            A::FormalParameters(_) => new(Kind::Parameters),
            A::FormalParameter(it) => new(Kind::Parameter)
                .with(Field::Type, it.type_annotation.as_deref().map(at))
                .with(Field::Right, it.initializer.as_deref().map(at)),
            A::Decorator(_) => new(Kind::Decorator),
            A::FunctionBody(_) | A::BlockStatement(_) => new(Kind::Block),
            A::ReturnStatement(_) => new(Kind::Return),
            A::ThrowStatement(_) => new(Kind::Throw),
            A::TSTypeAnnotation(_)
            | A::TSTypeAliasDeclaration(_)
            | A::TSInterfaceDeclaration(_) => new(Kind::Skipped),
            A::Program(_)
            | A::ExpressionStatement(_)
            | A::IdentifierName(_)
            | A::PrivateIdentifier(_)
            | A::JSXIdentifier(_)
            | A::JSXText(_)
            | A::TSTypeParameterInstantiation(_) => return None,
            _ => new(Kind::Other),
        })
    }
}
