use std::ops::Range;

use ruff_python_ast::{
    Comprehension, ElifElseClause, ExceptHandler, Expr, FStringPart, InterpolatedStringElement,
    Parameters, Stmt, UnaryOp,
};
use ruff_text_size::Ranged;

use crate::script::form::{Form, Node, Pattern};

pub fn program(source: &str) -> Option<Node> {
    // Python 3.14 takes the common indentation off a program given with `-c`.
    let parsed =
        ruff_python_parser::parse_unchecked_source(source, ruff_python_ast::PySourceType::Python);
    let is_indented = source
        .lines()
        .find(|line| !line.trim().is_empty())?
        .starts_with([' ', '\t']);
    (parsed.has_valid_syntax() || is_indented).then(|| block(parsed.suite()))
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start().into()..node.end().into()
}

fn block(statements: &[Stmt]) -> Node {
    Form::Block(statements.iter().map(statement).collect())
        .at(statements.first().map_or(0..0, span))
}

fn statement(node: &Stmt) -> Node {
    let here = |form: Form| form.at(span(node));
    let define = |name: &str, form| here(Form::assign(Pattern::Name(name.into()), here(form)));
    here(match node {
        Stmt::Expr(it) => return expression(&it.value),
        Stmt::Assign(it) => {
            return it.targets.iter().fold(expression(&it.value), |value, to| {
                here(Form::assign(pattern(to), value))
            });
        }
        Stmt::AnnAssign(it) => it.value.as_ref().map_or(Form::Truth(None), |value| {
            Form::assign(pattern(&it.target), expression(value))
        }),
        Stmt::AugAssign(it) => {
            let value = Form::binary(
                expression(&it.target),
                it.op.as_str(),
                expression(&it.value),
            );
            Form::assign(pattern(&it.target), here(value))
        }
        Stmt::Import(it) => {
            Form::Block(Vec::from_iter(it.names.iter().map(
                |alias| match &alias.asname {
                    Some(name) => define(name, Form::Module(alias.name.to_string())),
                    None => here(Form::Truth(None)),
                },
            )))
        }
        Stmt::ImportFrom(it) => {
            let module = it.module.as_ref().map_or("", |module| module.as_str());
            let import =
                |local: &str, name: &str| define(local, Form::Module(format!("{module}.{name}")));
            Form::Block(match &it.names[..] {
                [all] if all.name.as_str() == "*" => starred(module)
                    .split(' ')
                    .map(|name| import(name, name))
                    .collect(),
                names => names
                    .iter()
                    .map(|it| import(it.asname.as_ref().unwrap_or(&it.name), &it.name))
                    .collect(),
            })
        }
        Stmt::FunctionDef(it) => {
            return define(&it.name, function(Some(&it.parameters), 0, block(&it.body)));
        }
        Stmt::ClassDef(class) => {
            let method = |member: &Stmt| {
                let it = member.as_function_def_stmt()?;
                let name = if it.name.as_str() == "__init__" {
                    "constructor"
                } else {
                    &it.name
                };
                let has_self = it
                    .parameters
                    .args
                    .first()
                    .is_some_and(|first| matches!(first.name().as_str(), "self" | "cls"));
                Some(define(
                    &format!("self.{name}"),
                    function(Some(&it.parameters), has_self.into(), block(&it.body)),
                ))
            };
            return define(
                &class.name,
                Form::Class(class.body.iter().filter_map(method).collect()),
            );
        }
        Stmt::Return(it) => Form::Return(
            it.value
                .as_deref()
                .map_or(here(Form::Truth(None)), expression)
                .into(),
        ),
        Stmt::Break(_) | Stmt::Continue(_) => Form::Leave,
        Stmt::If(it) => Form::branch(
            expression(&it.test),
            block(&it.body),
            otherwise(&it.elif_else_clauses),
        ),
        Stmt::While(it) => Form::Other(vec![
            expression(&it.test),
            here(Form::maybe(block(&it.body))),
        ]),
        Stmt::For(it) => {
            let each = Form::Each {
                target: pattern(&it.target),
                items: expression(&it.iter).into(),
                body: block(&it.body).into(),
            };
            Form::Block(vec![here(each), block(&it.orelse)])
        }
        Stmt::With(it) => {
            let opened = it.items.iter().map(|item| {
                here(Form::assign(
                    item.optional_vars
                        .as_deref()
                        .map_or(Pattern::Ignored, pattern),
                    expression(&item.context_expr),
                ))
            });
            Form::Block(opened.chain([block(&it.body)]).collect())
        }
        Stmt::Try(it) => {
            let handlers = it
                .handlers
                .iter()
                .map(|ExceptHandler::ExceptHandler(it)| here(Form::maybe(block(&it.body))));
            Form::Other(
                [block(&it.body), block(&it.orelse)]
                    .into_iter()
                    .chain(handlers)
                    .chain([block(&it.finalbody)])
                    .collect(),
            )
        }
        Stmt::Match(it) => Form::Other(
            it.cases
                .iter()
                .map(|case| here(Form::maybe(block(&case.body))))
                .collect(),
        ),
        Stmt::Raise(it) => Form::Other(it.exc.as_deref().map(expression).into_iter().collect()),
        Stmt::Assert(it) => return expression(&it.test),
        _ => Form::Truth(None),
    })
}

/// The names of interest that `from module import *` brings.
fn starred(module: &str) -> &'static str {
    match module {
        "os" => "remove unlink rename system chdir listdir walk path environ",
        "shutil" => "rmtree move copy copy2 copyfile copytree",
        "subprocess" => "run call check_call check_output Popen",
        "pathlib" => "Path",
        _ => "",
    }
}

fn otherwise(clauses: &[ElifElseClause]) -> Option<Node> {
    clauses
        .iter()
        .rev()
        .fold(None, |rest, clause| match &clause.test {
            Some(test) => {
                Some(Form::branch(expression(test), block(&clause.body), rest).at(span(clause)))
            }
            None => Some(block(&clause.body)),
        })
}

fn function(parameters: Option<&Parameters>, skipped: usize, body: Node) -> Form {
    let listed = parameters
        .into_iter()
        .flat_map(Parameters::iter_non_variadic_params)
        .skip(skipped);
    Form::function(
        listed
            .map(|it| {
                (
                    Pattern::Name(it.name().to_string()),
                    it.default().map(expression),
                )
            })
            .collect(),
        body,
    )
}

fn pattern(target: &Expr) -> Pattern {
    match (target, expression(target).form) {
        (_, Form::Name(name)) => Pattern::Name(name),
        (Expr::Tuple(it), _) => Pattern::Items(it.elts.iter().map(pattern).collect()),
        (Expr::List(it), _) => Pattern::Items(it.elts.iter().map(pattern).collect()),
        _ => Pattern::Ignored,
    }
}

fn expression(node: &Expr) -> Node {
    let here = |form: Form| form.at(span(node));
    let all = |nodes: &[Expr]| nodes.iter().map(expression).collect::<Vec<_>>();
    here(match node {
        Expr::StringLiteral(it) => Form::Text(it.value.to_str().into()),
        Expr::BytesLiteral(it) => {
            Form::Text(String::from_utf8_lossy(&it.value.bytes().collect::<Vec<_>>()).into())
        }
        Expr::NumberLiteral(it) => it
            .value
            .as_int()
            .map_or(Form::Other(Vec::new()), |it| Form::Text(it.to_string())),
        Expr::BooleanLiteral(it) => Form::Truth(Some(it.value)),
        Expr::NoneLiteral(_) => Form::Truth(None),
        Expr::FString(it) => Form::Join(it.value.iter().flat_map(formatted).collect()),
        Expr::Name(it) => Form::Name(it.id.to_string()),
        Expr::Attribute(it)
            if it
                .value
                .as_name_expr()
                .is_some_and(|name| name.id == "self") =>
        {
            Form::Name(format!("self.{}", it.attr))
        }
        Expr::Attribute(it) => Form::Member(expression(&it.value).into(), it.attr.to_string()),
        Expr::Subscript(it) => match it
            .slice
            .as_slice_expr()
            .map(|slice| (&slice.lower, &slice.upper))
        {
            Some((Some(start), None)) => {
                expression(&it.value).method("slice", vec![expression(start)])
            }
            _ => Form::Index(expression(&it.value).into(), expression(&it.slice).into()),
        },
        Expr::Call(it) => {
            let mut arguments = all(&it.arguments.args);
            let named = it.arguments.keywords.iter().map(|it| {
                (
                    it.arg.as_deref().unwrap_or_default().into(),
                    expression(&it.value),
                )
            });
            arguments.extend(
                (!it.arguments.keywords.is_empty()).then(|| here(Form::Record(named.collect()))),
            );
            Form::Call(expression(&it.func).into(), arguments)
        }
        Expr::List(it) => Form::List(all(&it.elts)),
        Expr::Tuple(it) => Form::List(all(&it.elts)),
        Expr::Set(it) => Form::List(all(&it.elts)),
        Expr::Dict(it) => Form::Record(Vec::from_iter(it.items.iter().map(|item| {
            let key = item
                .key
                .as_ref()
                .and_then(Expr::as_string_literal_expr)
                .map_or("", |key| key.value.to_str());
            (key.into(), expression(&item.value))
        }))),
        Expr::Starred(it) => Form::Spread(expression(&it.value).into()),
        Expr::Await(it) => return expression(&it.value),
        Expr::Named(it) => Form::assign(pattern(&it.target), expression(&it.value)),
        Expr::BinOp(it) => {
            Form::binary(expression(&it.left), it.op.as_str(), expression(&it.right))
        }
        Expr::BoolOp(it) => {
            let joined = all(&it.values)
                .into_iter()
                .reduce(|left, right| here(Form::binary(left, it.op.as_str(), right)));
            Form::Block(joined.into_iter().collect())
        }
        Expr::Compare(it) => match (&it.ops[..], &it.comparators[..]) {
            ([operator], [right]) => {
                Form::binary(expression(&it.left), operator.as_str(), expression(right))
            }
            _ => Form::Other(all(&it.comparators)),
        },
        Expr::UnaryOp(it) => match (it.op, expression(&it.operand)) {
            (UnaryOp::Not, operand) => Form::Not(operand.into()),
            (
                UnaryOp::USub,
                Node {
                    form: Form::Text(number),
                    ..
                },
            ) => Form::Text(format!("-{number}")),
            (_, operand) => Form::Other(vec![operand]),
        },
        Expr::If(it) => Form::branch(
            expression(&it.test),
            expression(&it.body),
            Some(expression(&it.orelse)),
        ),
        Expr::Lambda(it) => function(it.parameters.as_deref(), 0, expression(&it.body)),
        Expr::ListComp(it) => return comprehension(&it.generators, &it.elt),
        Expr::SetComp(it) => return comprehension(&it.generators, &it.elt),
        Expr::Generator(it) => return comprehension(&it.generators, &it.elt),
        Expr::DictComp(it) => return comprehension(&it.generators, &it.value),
        _ => Form::Other(Vec::new()),
    })
}

fn formatted(part: &FStringPart) -> Vec<Node> {
    let element = |element: &InterpolatedStringElement| match element {
        InterpolatedStringElement::Literal(it) => Form::Text(it.value.to_string()).at(span(it)),
        InterpolatedStringElement::Interpolation(it) => expression(&it.expression),
    };
    match part {
        FStringPart::Literal(it) => vec![Form::Text(it.value.to_string()).at(span(it))],
        FStringPart::FString(it) => it.elements.iter().map(element).collect(),
    }
}

fn comprehension(loops: &[Comprehension], item: &Expr) -> Node {
    loops.iter().rev().fold(expression(item), |body, it| {
        let body = it.ifs.iter().rev().fold(body, |body, test| {
            Form::branch(expression(test), body, None).at(span(test))
        });
        Form::Each {
            target: pattern(&it.target),
            items: expression(&it.iter).into(),
            body: body.into(),
        }
        .at(span(it))
    })
}
