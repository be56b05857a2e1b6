//! From tree-sitter's trees of Go, Ruby and PHP.

use std::ops::Range;

use tree_sitter::Node;

use super::{Builder, Field, Import, Kind, Shape, unquoted};
use crate::Language;
use crate::tree::{self, field_text, parts};

/// Deeper syntax is left out.
const MAX_DEPTH: usize = 400;

pub(super) fn build(language: Language, text: &str, builder: &mut Builder) {
    let grammar = match language {
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Ruby => tree_sitter_ruby::LANGUAGE,
        _ => tree_sitter_php::LANGUAGE_PHP,
    };
    let tree = tree::parse(grammar, text);
    builder.tree.has_error = tree
        .as_ref()
        .is_none_or(|tree| tree.root_node().has_error());
    if let Some(tree) = tree {
        add(tree.root_node(), text, builder);
    }
}

fn field(node: Node, names: &[&str]) -> Option<Range<usize>> {
    names
        .iter()
        .find_map(|name| Some(node.child_by_field_name(name)?.byte_range()))
}

fn add(node: Node, text: &str, builder: &mut Builder) {
    let span = node.byte_range();
    match node.kind() {
        _ if builder.open.len() > MAX_DEPTH => {}
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
            builder.plain_text(span, text)
        }
        "simple_symbol" => builder.leaf(Kind::Literal, span.start + 1..span.end),
        "import_spec" => {
            let module = field(node, &["path"]).map_or(0..0, |path| unquoted(path, text));
            let local = field(node, &["name"]).unwrap_or(0..0);
            builder.import(
                span,
                [Import {
                    local,
                    module,
                    member: 0..0,
                }],
            );
        }
        "call"
        | "member_call_expression"
        | "nullsafe_member_call_expression"
        | "scoped_call_expression" => method_call(node, text, builder),
        // Its parts take its place.
        "statement_list"
        | "heredoc_body"
        | "parenthesized_expression"
        | "parenthesized_statements" => {
            parts(node)
                .into_iter()
                .for_each(|part| add(part, text, builder));
        }
        _ => {
            let shape = shape(node, text);
            let has_parts = !matches!(
                shape.kind,
                Kind::Name | Kind::Literal | Kind::Regex | Kind::Skipped
            );
            let label = shape.label.clone();
            builder.open(shape);
            if has_parts {
                parts(node)
                    .into_iter()
                    .filter(|part| part.byte_range() != label)
                    .for_each(|part| add(part, text, builder));
            }
            builder.close();
        }
    }
}

/// Ruby and PHP have no node for the member that is called.
fn method_call(node: Node, text: &str, builder: &mut Builder) {
    let receiver = ["receiver", "object", "scope"]
        .iter()
        .find_map(|name| node.child_by_field_name(name));
    let name = field(node, &["method", "name"]).unwrap_or(node.byte_range());
    let callee = node.start_byte()..name.end;
    builder.open(Shape::new(Kind::Call, node.byte_range()).with(Field::Left, callee.clone()));
    match receiver {
        Some(receiver) => {
            builder.open(
                Shape::new(Kind::Member, callee)
                    .labelled(name)
                    .with(Field::Left, receiver.byte_range()),
            );
            add(receiver, text, builder);
            builder.close();
        }
        None => builder.leaf(Kind::Name, name),
    }
    for part in ["arguments", "block"]
        .iter()
        .filter_map(|name| node.child_by_field_name(name))
    {
        add(part, text, builder);
    }
    builder.close();
}

fn shape(node: Node, text: &str) -> Shape {
    let new = |kind| Shape::new(kind, node.byte_range());
    let field = |names: &[&str]| field(node, names);
    let nth = |index: usize| parts(node).get(index).map(Node::byte_range);
    let sides = |kind, left, right| new(kind).with(Field::Left, left).with(Field::Right, right);
    let function = |kind| {
        new(kind)
            .labelled(field(&["name"]).unwrap_or(0..0))
            .with(Field::Body, field(&["body"]))
    };
    let pair = |key: Option<Range<usize>>, value| {
        new(Kind::Pair)
            .labelled(key.map_or(0..0, |key| unquoted(key, text)))
            .with(Field::Right, value)
    };
    match node.kind() {
        "identifier" | "constant" | "instance_variable" | "self" | "variable_name" | "name"
        | "qualified_name" => new(Kind::Name),
        "int_literal" | "integer" | "float" | "true" | "false" | "boolean" | "nil" | "null"
        | "string_content" | "escape_sequence" => new(Kind::Literal),
        "regex" => new(Kind::Regex),
        "string" | "encapsed_string" | "heredoc" => new(Kind::Text),
        "subshell" | "shell_command_expression" => new(Kind::Command),
        "interpolation"
        | "literal_element"
        | "variadic_argument"
        | "slice_expression"
        | "type_assertion_expression"
        | "argument"
        | "splat_argument"
        | "composite_literal" => new(Kind::Same).with(Field::Body, field(&["body"])),
        "expression_list" if node.named_child_count() == 1 => new(Kind::Same),
        "array_element_initializer" if node.named_child_count() == 1 => new(Kind::Same),
        "type_conversion_expression" => new(Kind::Same).with(Field::Body, field(&["operand"])),
        "unary_expression" if matches!(field_text(node, "operator", text), "&" | "*") => {
            new(Kind::Same)
        }
        "selector_expression" | "member_access_expression" | "scope_resolution" => {
            new(Kind::Member)
                .labelled(field(&["field", "name"]).unwrap_or(0..0))
                .with(Field::Left, field(&["operand", "object", "scope"]))
        }
        "index_expression" | "subscript_expression" | "element_reference" => {
            sides(Kind::Index, nth(0), nth(1))
        }
        "call_expression" | "function_call_expression" | "object_creation_expression" => {
            new(Kind::Call).with(Field::Left, nth(0))
        }
        "argument_list" | "arguments" => new(Kind::Arguments),
        "binary_expression" | "binary" => sides(Kind::Binary, field(&["left"]), field(&["right"])),
        "short_var_declaration"
        | "assignment_statement"
        | "var_spec"
        | "const_spec"
        | "assignment"
        | "operator_assignment"
        | "assignment_expression"
        | "augmented_assignment_expression" => sides(
            Kind::Assign,
            field(&["left", "name"]),
            field(&["right", "value"]),
        ),
        "keyed_element" | "pair" | "array_element_initializer" => pair(nth(0), nth(1)),
        "literal_value" | "expression_list" | "array" | "hash" | "array_creation_expression" => {
            new(Kind::Collection)
        }
        "range_clause" => sides(Kind::Loop, field(&["left"]), field(&["right"])),
        "foreach_statement" => sides(Kind::Loop, nth(1), nth(0)),
        "if_statement" | "else_if_clause" | "catch_clause" | "if" | "unless" | "elsif"
        | "if_modifier" | "unless_modifier" | "rescue" => {
            new(Kind::Branch).with(Field::Condition, field(&["condition"]))
        }
        "conditional_expression" | "conditional" => {
            new(Kind::Choice).with(Field::Condition, field(&["condition"]))
        }
        "expression_switch_statement" | "switch_statement" | "match_expression" | "case" => {
            new(Kind::Switch).with(Field::Condition, field(&["value", "condition"]))
        }
        "function_declaration"
        | "func_literal"
        | "function_definition"
        | "anonymous_function"
        | "arrow_function" => function(Kind::Function),
        "method_declaration" | "method" | "singleton_method" => function(Kind::Method),
        // Go's receivers and results are lists of parameters too.
        "parameter_list"
            if node
                .parent()
                .and_then(|it| it.child_by_field_name("parameters"))
                != Some(node) =>
        {
            new(Kind::Skipped)
        }
        "parameter_list" | "method_parameters" | "formal_parameters" => new(Kind::Parameters),
        "parameter_declaration"
        | "variadic_parameter_declaration"
        | "simple_parameter"
        | "optional_parameter"
        | "keyword_parameter" => new(Kind::Parameter)
            .with(Field::Type, field(&["type"]))
            .with(Field::Right, field(&["value", "default_value"])),
        "block" | "body_statement" | "compound_statement" => new(Kind::Block),
        "return_statement" => new(Kind::Return),
        "throw_expression" => new(Kind::Throw),
        "echo_statement" | "print_intrinsic" => new(Kind::Print),
        "expression_statement"
            if text.as_bytes()[..node.start_byte()]
                .trim_ascii_end()
                .ends_with(b"<?=") =>
        {
            new(Kind::Print)
        }
        "include_expression"
        | "include_once_expression"
        | "require_expression"
        | "require_once_expression" => new(Kind::Include),
        "type_declaration" | "text" | "heredoc_start" | "heredoc_end" => new(Kind::Skipped),
        _ => new(Kind::Other),
    }
}
