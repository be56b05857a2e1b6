//! Shared ways into tree-sitter's trees.

use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(grammar: impl Into<Language>, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    parser.parse(text, None)
}

/// `root` and every node below it in the order of the text, with no recursion.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    std::iter::once(root).chain(std::iter::from_fn(move || {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    }))
}

/// The named children of `node`, without comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra() || child.is_error())
        .collect()
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// The text of the child in `field`, or nothing.
pub fn field_text<'a>(node: Node, field: &str, text: &'a str) -> &'a str {
    node.child_by_field_name(field)
        .map_or("", |child| text_of(child, text))
}
