use oxc_allocator::Allocator;
use oxc_ast::ast::{
    Argument, ArrayExpressionElement, BindingPattern, CallExpression, ChainElement, Class,
    ClassElement, Declaration, Expression, ForStatementInit, ForStatementLeft, FormalParameters,
    Function, ImportDeclaration, ImportDeclarationSpecifier, MemberExpression, Statement,
    TemplateLiteral, UnaryOperator, VariableDeclaration,
};
use oxc_span::GetSpan;

use crate::Language;
use crate::scan::javascript::parse;
use crate::script::form::{Form, Node, Pattern};

pub fn program(source: &str) -> Option<Node> {
    let allocator = Allocator::default();
    let mut attempts = [Language::TypeScript, Language::JavaScript]
        .into_iter()
        .map(|it| parse(&allocator, it, source));
    let parsed = attempts.find(|parsed| !parsed.panicked)?;
    Some(at(&parsed.program, block(&parsed.program.body)))
}

fn at(node: &impl GetSpan, form: Form) -> Node {
    form.at(node.span().start as usize..node.span().end as usize)
}

fn define(node: &impl GetSpan, name: &str, form: Form) -> Node {
    at(
        node,
        Form::assign(Pattern::Name(name.into()), at(node, form)),
    )
}

/// Functions and imports can be used above the place where they are declared.
fn block(statements: &[Statement]) -> Form {
    let is_hoisted = |it: &&Statement| {
        matches!(
            it,
            Statement::FunctionDeclaration(_) | Statement::ImportDeclaration(_)
        )
    };
    let (hoisted, rest): (Vec<_>, Vec<_>) = statements.iter().partition(is_hoisted);
    Form::Block(hoisted.into_iter().chain(rest).map(statement).collect())
}

fn statement(node: &Statement) -> Node {
    let maybe = |form| at(node, Form::maybe(at(node, form)));
    let form = match node {
        Statement::ExpressionStatement(it) => return expression(&it.expression),
        Statement::BlockStatement(it) => block(&it.body),
        Statement::ImportDeclaration(it) => import(it),
        Statement::ExportDeclaration(it) => return declaration(&it.declaration),
        Statement::ReturnStatement(it) => Form::Return(
            it.argument
                .as_ref()
                .map_or(at(node, Form::Truth(None)), expression)
                .into(),
        ),
        Statement::BreakStatement(_) | Statement::ContinueStatement(_) => Form::Leave,
        Statement::IfStatement(it) => Form::branch(
            expression(&it.test),
            statement(&it.consequent),
            it.alternate.as_ref().map(statement),
        ),
        Statement::ForOfStatement(it) => each(&it.left, expression(&it.right), &it.body),
        Statement::ForInStatement(it) => each(
            &it.left,
            at(node, Form::Other(vec![expression(&it.right)])),
            &it.body,
        ),
        Statement::ForStatement(it) => {
            // The counter takes many values, so it has no known one.
            let counters = match &it.init {
                Some(ForStatementInit::VariableDeclaration(it)) => {
                    it.declarations.iter().map(|it| pattern(&it.id)).collect()
                }
                _ => Vec::new(),
            };
            let items = at(node, Form::Other(Vec::new())).into();
            Form::Each {
                target: Pattern::Items(counters),
                items,
                body: statement(&it.body).into(),
            }
        }
        Statement::WhileStatement(it) => {
            Form::Other(vec![expression(&it.test), maybe(statement(&it.body).form)])
        }
        Statement::DoWhileStatement(it) => Form::maybe(statement(&it.body)),
        Statement::SwitchStatement(it) => Form::Other(
            it.cases
                .iter()
                .map(|case| maybe(block(&case.consequent)))
                .collect(),
        ),
        Statement::TryStatement(it) => {
            let handler = it.handler.iter().map(|it| maybe(block(&it.body.body)));
            let finalizer = it.finalizer.iter().map(|it| at(node, block(&it.body)));
            Form::Other(
                [at(node, block(&it.block.body))]
                    .into_iter()
                    .chain(handler)
                    .chain(finalizer)
                    .collect(),
            )
        }
        Statement::LabeledStatement(it) => return statement(&it.body),
        _ => Form::Block(node.as_declaration().map(declaration).into_iter().collect()),
    };
    at(node, form)
}

fn import(node: &ImportDeclaration) -> Form {
    let module = || at(node, Form::Module(node.source.value.to_string()));
    let bind = |specifier: &ImportDeclarationSpecifier| match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(it) => define(
            node,
            &it.local.name,
            Form::Member(module().into(), it.imported.name().to_string()),
        ),
        whole => define(node, &whole.local().name, module().form),
    };
    Form::Block(node.specifiers.iter().flatten().map(bind).collect())
}

fn each(left: &ForStatementLeft, items: Node, body: &Statement) -> Form {
    let target = match left {
        ForStatementLeft::VariableDeclaration(it) => {
            it.declarations.first().map(|it| pattern(&it.id))
        }
        ForStatementLeft::AssignmentTargetIdentifier(it) => {
            Some(Pattern::Name(it.name.to_string()))
        }
        _ => None,
    };
    Form::Each {
        target: target.unwrap_or(Pattern::Ignored),
        items: items.into(),
        body: statement(body).into(),
    }
}

fn declaration(node: &Declaration) -> Node {
    let name = node.id().map_or("", |name| name.name.as_str());
    match node {
        Declaration::VariableDeclaration(it) => at(node, variables(it)),
        Declaration::FunctionDeclaration(it) => define(node, name, function(it)),
        Declaration::ClassDeclaration(it) => define(node, name, class(it)),
        _ => at(node, Form::Truth(None)),
    }
}

fn variables(node: &VariableDeclaration) -> Form {
    Form::Block(Vec::from_iter(node.declarations.iter().map(|it| {
        at(
            it,
            Form::assign(
                pattern(&it.id),
                it.init
                    .as_ref()
                    .map_or(at(it, Form::Truth(None)), expression),
            ),
        )
    })))
}

fn class(node: &Class) -> Form {
    let method = |element: &ClassElement| match element {
        ClassElement::MethodDefinition(it) => Some(define(
            element,
            &format!("self.{}", it.key.name()?),
            function(&it.value),
        )),
        _ => None,
    };
    Form::Class(node.body.body.iter().filter_map(method).collect())
}

fn function(node: &Function) -> Form {
    callable(
        &node.params,
        at(
            node,
            block(node.body.as_ref().map_or(&[], |body| &body.statements)),
        ),
    )
}

fn callable(parameters: &FormalParameters, body: Node) -> Form {
    let listed = parameters.items.iter().map(|it| {
        (
            pattern(&it.pattern),
            it.initializer.as_deref().map(expression),
        )
    });
    Form::function(listed.collect(), body)
}

fn pattern(node: &BindingPattern) -> Pattern {
    match node {
        BindingPattern::BindingIdentifier(it) => Pattern::Name(it.name.to_string()),
        BindingPattern::AssignmentPattern(it) => pattern(&it.left),
        BindingPattern::ArrayPattern(it) => Pattern::Items(
            it.elements
                .iter()
                .map(|it| it.as_ref().map_or(Pattern::Ignored, pattern))
                .collect(),
        ),
        BindingPattern::ObjectPattern(it) => Pattern::Members(
            it.properties
                .iter()
                .filter_map(|it| Some((it.key.name()?.into(), pattern(&it.value))))
                .collect(),
        ),
    }
}

fn expression(node: &Expression) -> Node {
    let form = match node.get_inner_expression() {
        Expression::StringLiteral(it) => Form::Text(it.value.to_string()),
        Expression::NumericLiteral(it) => Form::Text(it.value.to_string()),
        Expression::BooleanLiteral(it) => Form::Truth(Some(it.value)),
        Expression::NullLiteral(_) => Form::Truth(None),
        Expression::TemplateLiteral(it) => template(it),
        Expression::TaggedTemplateExpression(it) => Form::Call(
            expression(&it.tag).into(),
            vec![at(node, template(&it.quasi))],
        ),
        Expression::Identifier(it) => Form::Name(it.name.to_string()),
        Expression::ImportMeta(_) => Form::Module("import.meta".into()),
        Expression::ImportExpression(it) => Form::Call(
            at(node, Form::Module("import".into())).into(),
            vec![expression(&it.source)],
        ),
        Expression::CallExpression(it) => call(it),
        Expression::NewExpression(it) => {
            Form::Call(expression(&it.callee).into(), arguments(&it.arguments))
        }
        Expression::ChainExpression(it) => match &it.expression {
            ChainElement::CallExpression(it) => call(it),
            other => other
                .member_expression()
                .map_or(Form::Other(Vec::new()), member),
        },
        Expression::ArrayExpression(it) => Form::List(Vec::from_iter(
            it.elements.iter().filter_map(|it| match it {
                ArrayExpressionElement::SpreadElement(spread) => {
                    Some(at(it, Form::Spread(expression(&spread.argument).into())))
                }
                _ => it.as_expression().map(expression),
            }),
        )),
        Expression::ObjectExpression(it) => {
            let members = it.properties.iter().filter_map(|it| it.as_property());
            Form::Record(
                members
                    .map(|it| {
                        (
                            it.key.name().unwrap_or_default().into(),
                            expression(&it.value),
                        )
                    })
                    .collect(),
            )
        }
        Expression::AwaitExpression(it) => return expression(&it.argument),
        Expression::SequenceExpression(it) => {
            Form::Block(it.expressions.iter().map(expression).collect())
        }
        Expression::BinaryExpression(it) => Form::binary(
            expression(&it.left),
            it.operator.as_str(),
            expression(&it.right),
        ),
        Expression::LogicalExpression(it) => Form::binary(
            expression(&it.left),
            it.operator.as_str(),
            expression(&it.right),
        ),
        Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
            Form::Not(expression(&it.argument).into())
        }
        Expression::UnaryExpression(it) => Form::Other(vec![expression(&it.argument)]),
        Expression::UpdateExpression(it) => {
            let target = it
                .argument
                .get_identifier_name()
                .map_or(Pattern::Ignored, |name| Pattern::Name(name.into()));
            Form::Assign {
                target,
                value: at(node, Form::Other(Vec::new())).into(),
                local: false,
            }
        }
        Expression::ConditionalExpression(it) => Form::branch(
            expression(&it.test),
            expression(&it.consequent),
            Some(expression(&it.alternate)),
        ),
        Expression::AssignmentExpression(it) => {
            let left = it.left.as_member_expression().map(member);
            let Form::Name(name) = left.unwrap_or_else(|| {
                Form::Name(it.left.get_identifier_name().unwrap_or_default().into())
            }) else {
                return expression(&it.right);
            };
            let value = match it.operator.as_str().trim_end_matches('=') {
                "" => expression(&it.right),
                operator => at(
                    node,
                    Form::binary(
                        at(node, Form::Name(name.clone())),
                        operator,
                        expression(&it.right),
                    ),
                ),
            };
            Form::Assign {
                target: Pattern::Name(name),
                value: value.into(),
                local: false,
            }
        }
        Expression::FunctionExpression(it) => function(it),
        Expression::ArrowFunctionExpression(it) => {
            let statements = || {
                at(
                    node,
                    block(it.get_function_body().map_or(&[], |body| &body.statements)),
                )
            };
            callable(
                &it.params,
                it.get_expression().map_or_else(statements, expression),
            )
        }
        other => other
            .as_member_expression()
            .map_or(Form::Other(Vec::new()), member),
    };
    at(node, form)
}

fn member(node: &MemberExpression) -> Form {
    match (node, node.object(), node.static_property_name()) {
        (_, Expression::ThisExpression(_), Some(name)) => Form::Name(format!("self.{name}")),
        (_, object, Some(name)) => Form::Member(expression(object).into(), name.into()),
        (MemberExpression::ComputedMemberExpression(it), object, _) => {
            Form::Index(expression(object).into(), expression(&it.expression).into())
        }
        _ => Form::Other(Vec::new()),
    }
}

fn call(node: &CallExpression) -> Form {
    Form::Call(expression(&node.callee).into(), arguments(&node.arguments))
}

fn arguments(nodes: &[Argument]) -> Vec<Node> {
    let argument = |node: &Argument| match node {
        Argument::SpreadElement(it) => {
            Some(at(node, Form::Spread(expression(&it.argument).into())))
        }
        _ => node.as_expression().map(expression),
    };
    nodes.iter().filter_map(argument).collect()
}

fn template(node: &TemplateLiteral) -> Form {
    let mut holes = node.expressions.iter().map(expression);
    let texts = node.quasis.iter().map(|it| {
        at(
            it,
            Form::Text(it.value.cooked.as_deref().unwrap_or_default().into()),
        )
    });
    Form::Join(
        texts
            .flat_map(|text| [Some(text), holes.next()])
            .flatten()
            .collect(),
    )
}
