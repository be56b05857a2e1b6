//! Rust, Go, Ruby and PHP, read by tree-sitter.

use std::ops::Range;

use tree_sitter::Node;

use super::Scan;
use crate::Language;
use crate::breach::Breach;
use crate::comments::says_not_implemented;
use crate::novelty::words;
use crate::tree::{self, descendants, field_text, parts, text_of};

pub(super) fn scan(language: Language, text: &str, scan: &mut Scan) {
    let grammar = match language {
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Ruby => tree_sitter_ruby::LANGUAGE,
        _ => tree_sitter_php::LANGUAGE_PHP,
    };
    let Some(tree) = tree::parse(grammar, text) else {
        return;
    };
    let own_evals = if language == Language::Ruby {
        ruby_own_evals(tree.root_node(), text)
    } else {
        Vec::new()
    };
    for node in descendants(tree.root_node()) {
        if node.kind().ends_with("comment") && node.kind() != "doc_comment" {
            scan.comment(language, text, node.byte_range());
        } else if node.is_error() || node.is_missing() {
            let missing = node
                .is_missing()
                .then(|| format!("Expected `{}`", node.kind()));
            scan.syntax_error(
                node.start_byte(),
                missing.as_deref().unwrap_or("Unexpected syntax"),
            );
        }
        let breach = match language {
            Language::Rust => rust(node, text),
            Language::Go => go(node, text),
            Language::Ruby => ruby(node, text, &own_evals),
            _ => php(node, text),
        };
        if let Some(breach) = breach {
            scan.report(breach, node.byte_range());
        }
    }
}

/// A comment in the block counts as content.
fn is_empty(node: Node, field: &str) -> bool {
    node.child_by_field_name(field)
        .is_some_and(|block| block.named_child_count() == 0)
}

fn stub(is_stub: bool) -> Option<Breach> {
    is_stub.then_some(Breach::NotImplemented)
}

fn rust(node: Node, text: &str) -> Option<Breach> {
    match node.kind() {
        "attribute_item" | "inner_attribute_item" => rust_suppression(node, text),
        "macro_invocation" => match field_text(node, "macro", text).rsplit(':').next()? {
            "todo" | "unimplemented" => stub(true),
            "panic" => stub(says_not_implemented(text_of(*parts(node).last()?, text))),
            _ => None,
        },
        _ => None,
    }
}

fn rust_suppression(attribute: Node, text: &str) -> Option<Breach> {
    let names: Vec<&str> = descendants(attribute)
        .filter(|node| node.kind() == "identifier")
        .map(|node| text_of(node, text))
        .collect();
    let level = names
        .iter()
        .position(|name| matches!(*name, "allow" | "expect"))?;
    let (opening, lints) = names.split_at(level);
    if opening.first().is_some_and(|name| *name != "cfg_attr") {
        return None;
    }
    let silences_all =
        lints.contains(&"warnings") || lints.windows(2).any(|lint| lint == ["clippy", "all"]);
    let rest_of_line = text
        .get(attribute.end_byte()..)?
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start();
    let explained = lints.contains(&"reason")
        || (rest_of_line.starts_with("//") && words(rest_of_line).count() > 0);
    Some(if silences_all && !explained {
        Breach::BlanketSuppression
    } else {
        Breach::Suppression
    })
}

fn go(node: Node, text: &str) -> Option<Breach> {
    match node.kind() {
        "call_expression" if field_text(node, "function", text) == "panic" => {
            stub(says_not_implemented(field_text(node, "arguments", text)))
        }
        "if_statement"
            if field_text(node, "condition", text) == "err != nil"
                && is_empty(node, "consequence") =>
        {
            Some(Breach::SwallowedError)
        }
        _ => None,
    }
}

/// The classes and modules that define an `eval` of their own.
fn ruby_own_evals(root: Node, text: &str) -> Vec<Range<usize>> {
    let is_eval =
        |node: &Node| node.kind().ends_with("method") && field_text(*node, "name", text) == "eval";
    descendants(root)
        .filter(is_eval)
        .filter_map(|method| Some(method.parent()?.byte_range()))
        .collect()
}

fn ruby(node: Node, text: &str, own_evals: &[Range<usize>]) -> Option<Breach> {
    if node.kind() == "rescue" {
        let next_line = text.get(node.end_byte()..)?.trim_start();
        let is_silent = node.child_by_field_name("body").is_none() && !next_line.starts_with('#');
        return (is_silent && !text_of(node, text).contains('#')).then_some(Breach::SwallowedError);
    }
    let first = (node.kind() == "call")
        .then(|| node.child_by_field_name("arguments")?.named_child(0))??;
    let is_code = match (
        field_text(node, "receiver", text),
        field_text(node, "method", text),
    ) {
        ("", "eval") => !own_evals
            .iter()
            .any(|class| class.contains(&node.start_byte())),
        ("Kernel" | "::Kernel" | "binding" | "TOPLEVEL_BINDING", "eval") => true,
        ("" | "Kernel", "send" | "__send__") => text_of(first, text) == ":eval",
        (_, "instance_eval" | "class_eval" | "module_eval") => first.kind() != "block_argument",
        ("", "raise" | "fail") => {
            let raised = field_text(node, "arguments", text);
            return stub(raised == "NotImplementedError" || says_not_implemented(raised));
        }
        _ => false,
    };
    is_code.then_some(Breach::DynamicCode)
}

fn php(node: Node, text: &str) -> Option<Breach> {
    match node.kind() {
        "function_call_expression" => {
            let name = field_text(node, "function", text).trim_start_matches('\\');
            (name.eq_ignore_ascii_case("eval") || name == "create_function")
                .then_some(Breach::DynamicCode)
        }
        "catch_clause" if is_empty(node, "body") => Some(Breach::SwallowedError),
        "throw_expression" => stub(says_not_implemented(text_of(node, text))),
        _ => None,
    }
}
