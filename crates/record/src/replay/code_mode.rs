//! Most of Codex's models call tools from a script, as in `await tools.exec_command({cmd: "ls"})`. The hook sees the
//! calls, but the transcript holds only the script.

use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use serde_json::Value;

/// Each tool's name with its argument, where the script spells the argument out.
pub fn calls(script: &str) -> Vec<(String, Value)> {
    let mut found = Found::default();
    gateward_code::with_stack_for(script, || {
        let allocator = Allocator::default();
        let options = ParseOptions {
            allow_return_outside_function: true,
            ..ParseOptions::default()
        };
        found.visit_program(
            &Parser::new(&allocator, script, SourceType::mjs())
                .with_options(options)
                .parse()
                .program,
        );
    });
    found.calls
}

#[derive(Default)]
struct Found {
    /// Only texts are kept, so that no script can make a value that doubles with each line.
    texts: HashMap<String, String>,
    calls: Vec<(String, Value)>,
}

impl<'a> Visit<'a> for Found {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::VariableDeclarator(variable) => {
                let value = variable.init.as_ref().and_then(|value| self.value(value));
                if let (Some(name), Some(Value::String(text))) =
                    (variable.id.get_identifier_name(), value)
                {
                    self.texts.insert(name.to_string(), text);
                }
            }
            AstKind::CallExpression(call) => {
                if let Expression::StaticMemberExpression(member) = &call.callee
                    && member.object.is_specific_id("tools")
                    && let Some(argument) = call
                        .arguments
                        .first()
                        .and_then(|first| self.value(first.as_expression()?))
                {
                    self.calls
                        .push((member.property.name.to_string(), argument));
                }
            }
            _ => {}
        }
    }
}

impl Found {
    fn value(&self, expression: &Expression) -> Option<Value> {
        Some(match expression {
            Expression::StringLiteral(text) => text.value.as_str().into(),
            Expression::TemplateLiteral(template) => template.single_quasi()?.as_str().into(),
            Expression::Identifier(variable) => {
                self.texts.get(variable.name.as_str())?.as_str().into()
            }
            Expression::BooleanLiteral(flag) => flag.value.into(),
            Expression::NumericLiteral(number) => number.value.into(),
            Expression::ArrayExpression(array) => array
                .elements
                .iter()
                .map(|element| self.value(element.as_expression()?))
                .collect::<Option<_>>()?,
            Expression::ObjectExpression(object) => {
                let fields = object.properties.iter().map(|property| {
                    let property = property.as_property()?;
                    Some((
                        property.key.static_name()?.into_owned(),
                        self.value(&property.value)?,
                    ))
                });
                Value::Object(fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
