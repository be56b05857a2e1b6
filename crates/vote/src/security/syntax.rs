//! The few kinds of syntax that the walk tells apart, whatever a grammar calls them.

use std::path::Path;

use gateward_code::Language;
use gateward_code::tree::{self, field_text, parts, text_of};
use tree_sitter::{Node, Tree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
}

impl Dialect {
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        match Language::of(path, text)? {
            Language::Python => Some(Self::Python),
            Language::JavaScript => Some(Self::JavaScript),
            Language::TypeScript => Some(Self::TypeScript),
            Language::Tsx => Some(Self::Tsx),
            Language::Go => Some(Self::Go),
            _ => None,
        }
    }

    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
        };
        tree::parse(grammar, text)
    }

    pub fn is_javascript(self) -> bool {
        !matches!(self, Self::Python | Self::Go)
    }
}

pub enum Syntax<'a> {
    Name,
    Literal(&'a str),
    Regex(&'a str),
    /// A string, made of its parts.
    Text,
    /// It has the value of this node.
    Same(Node<'a>),
    Member(Node<'a>, &'a str),
    Index(Node<'a>, Node<'a>),
    Call {
        callee: Node<'a>,
        arguments: Option<Node<'a>>,
    },
    Binary(Node<'a>, &'a str, Node<'a>),
    /// `adds` is for `+=`.
    Assign {
        target: Node<'a>,
        value: Node<'a>,
        adds: bool,
    },
    /// A named argument, or an entry of a record.
    Pair(&'a str, Node<'a>),
    Collection(Node<'a>),
    /// A comprehension: its clauses, then this item.
    Built(Node<'a>),
    Loop {
        target: Node<'a>,
        items: Node<'a>,
        body: Option<Node<'a>>,
    },
    /// Its parts may or may not run.
    Branch,
    /// It has the value of one of its parts, but for the one at this index.
    Choice(usize),
    Switch(Node<'a>),
    Function,
    Return,
    Throw,
    Import,
    /// Types and other things with no value.
    Skipped,
    Other,
}

pub fn classify<'a>(node: Node<'a>, text: &'a str) -> Syntax<'a> {
    known(node, text).unwrap_or(Syntax::Other)
}

fn known<'a>(node: Node<'a>, text: &'a str) -> Option<Syntax<'a>> {
    let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
    let first = || parts(node).first().copied();
    Some(match node.kind() {
        "identifier" | "this" | "shorthand_property_identifier" => Syntax::Name,
        "integer" | "float" | "number" | "int_literal" | "true" | "false" | "none" | "null"
        | "nil" | "undefined" | "string_content" | "string_fragment" | "escape_sequence" => {
            Syntax::Literal(text_of(node, text))
        }
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => {
            let quoted = text_of(node, text);
            Syntax::Literal(quoted.get(1..quoted.len().checked_sub(1)?)?)
        }
        "regex" => Syntax::Regex(field_text(node, "pattern", text)),
        "string" | "template_string" | "concatenated_string" => Syntax::Text,
        "interpolation"
        | "template_substitution"
        | "parenthesized_expression"
        | "await"
        | "await_expression"
        | "as_expression"
        | "non_null_expression"
        | "satisfies_expression"
        | "literal_element"
        | "spread_element"
        | "list_splat"
        | "dictionary_splat"
        | "variadic_argument"
        | "jsx_expression"
        | "slice_expression"
        | "type_assertion_expression" => Syntax::Same(first()?),
        "expression_list" if node.named_child_count() == 1 => Syntax::Same(first()?),
        "type_conversion_expression" => Syntax::Same(field(&["operand"])?),
        "unary_expression" if matches!(field_text(node, "operator", text), "&" | "*") => {
            Syntax::Same(field(&["operand"])?)
        }
        "attribute" | "member_expression" | "selector_expression" => Syntax::Member(
            field(&["object", "operand"])?,
            text_of(field(&["attribute", "property", "field"])?, text),
        ),
        "subscript" | "subscript_expression" | "index_expression" => Syntax::Index(
            field(&["value", "object", "operand"])?,
            field(&["subscript", "index"])?,
        ),
        "call" | "call_expression" | "new_expression" => Syntax::Call {
            callee: field(&["function", "constructor"])?,
            arguments: field(&["arguments"]),
        },
        "binary_operator" | "binary_expression" | "boolean_operator" => Syntax::Binary(
            field(&["left"])?,
            field_text(node, "operator", text),
            field(&["right"])?,
        ),
        "comparison_operator" => Syntax::Binary(
            first()?,
            field_text(node, "operators", text),
            *parts(node).get(1)?,
        ),
        "assignment"
        | "augmented_assignment"
        | "named_expression"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "variable_declarator"
        | "short_var_declaration"
        | "assignment_statement"
        | "var_spec"
        | "const_spec" => Syntax::Assign {
            target: field(&["left", "name"])?,
            value: field(&["right", "value"])?,
            adds: field_text(node, "operator", text) == "+=",
        },
        "as_pattern" => Syntax::Assign {
            target: field(&["alias"])?.named_child(0)?,
            value: first()?,
            adds: false,
        },
        "keyword_argument"
        | "pair"
        | "keyed_element"
        | "public_field_definition"
        | "field_definition" => {
            let key = text_of(field(&["name", "key", "property"])?, text).trim_matches(['"', '\'']);
            Syntax::Pair(key, field(&["value"])?)
        }
        "list" | "tuple" | "set" | "dictionary" | "array" | "object" | "expression_list"
        | "literal_value" => Syntax::Collection(node),
        "composite_literal" => Syntax::Collection(field(&["body"])?),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => Syntax::Built(field(&["body"])?),
        "for_statement" | "for_in_statement" | "for_in_clause" | "range_clause" => Syntax::Loop {
            target: field(&["left"])?,
            items: field(&["right"])?,
            body: field(&["body"]),
        },
        "if_statement" | "elif_clause" | "except_clause" | "catch_clause" => Syntax::Branch,
        "conditional_expression" => Syntax::Choice(1),
        "ternary_expression" => Syntax::Choice(0),
        "switch_statement" | "expression_switch_statement" | "match_statement" => {
            Syntax::Switch(field(&["value", "subject"])?)
        }
        "function_definition"
        | "lambda"
        | "function_declaration"
        | "function_expression"
        | "arrow_function"
        | "generator_function_declaration"
        | "method_definition"
        | "method_declaration"
        | "func_literal" => Syntax::Function,
        "return_statement" => Syntax::Return,
        "raise_statement" | "throw_statement" => Syntax::Throw,
        "import_statement" | "import_from_statement" | "import_spec" => Syntax::Import,
        "string_start"
        | "string_end"
        | "type"
        | "type_annotation"
        | "type_alias_declaration"
        | "interface_declaration"
        | "type_declaration" => Syntax::Skipped,
        _ => return None,
    })
}

/// Each name that an import makes, with the dotted name that it stands for.
pub fn imports<'a>(node: Node<'a>, text: &'a str) -> Vec<(&'a str, String)> {
    let source = field_text(node, "source", text);
    if node.kind() == "import_spec" {
        let path = field_text(node, "path", text).trim_matches('"');
        let is_version = |name: &&str| {
            name.strip_prefix('v')
                .is_some_and(|number| number.parse::<u8>().is_ok())
        };
        let package = path
            .rsplit('/')
            .find(|name| !is_version(name))
            .unwrap_or(path);
        let package = package
            .split('.')
            .next()
            .unwrap_or(package)
            .trim_end_matches("-go");
        let local = node
            .child_by_field_name("name")
            .map_or(package, |name| text_of(name, text));
        // These share their names with their safe twins.
        let is_twin = path.starts_with("math/rand") || path == "text/template";
        return vec![(
            local,
            if is_twin {
                path.trim_end_matches("/v2").replace('/', "_")
            } else {
                package.into()
            },
        )];
    }
    let module = if source.is_empty() {
        field_text(node, "module_name", text)
    } else {
        module_name(source)
    };
    let member = |name: &str| {
        if module.is_empty() {
            name.into()
        } else {
            format!("{module}.{name}")
        }
    };
    let named = |it: Node<'a>| {
        let name = it.child_by_field_name("name").unwrap_or(it);
        (
            text_of(it.child_by_field_name("alias").unwrap_or(name), text),
            member(text_of(name, text)),
        )
    };
    if source.is_empty() {
        return node
            .children_by_field_name("name", &mut node.walk())
            .map(named)
            .collect();
    }
    let local = |it: Node<'a>| match (it.kind(), it.parent()?.kind()) {
        ("import_specifier", _) => Some(named(it)),
        ("identifier", "import_clause" | "namespace_import") => {
            Some((text_of(it, text), module.into()))
        }
        _ => None,
    };
    tree::descendants(node).filter_map(local).collect()
}

/// A JavaScript module's name as the tables spell it.
pub fn module_name(source: &str) -> &str {
    match source.trim_matches(['"', '\'']).trim_start_matches("node:") {
        "fs/promises" | "fs-extra" => "fs",
        "jsonwebtoken" => "jwt",
        "js-yaml" => "yaml",
        "node-fetch" => "fetch",
        other => other,
    }
}
