use std::cell::Cell;

use tree_sitter::Node as Syntax;

use super::unescape;
use crate::script::form::{Form, Node, Pattern};
use crate::script::machine::MAX_DEPTH;
use crate::tree::{self, field_text, parts, text_of};

pub fn program(source: &str) -> Option<Node> {
    let tree = tree::parse(tree_sitter_ruby::LANGUAGE, source)?;
    Some(
        Lowering {
            source,
            depth: Cell::new(0),
        }
        .lower(tree.root_node()),
    )
}

struct Lowering<'a> {
    source: &'a str,
    depth: Cell<usize>,
}

impl Lowering<'_> {
    fn all(&self, node: Syntax) -> Vec<Node> {
        parts(node)
            .into_iter()
            .map(|part| self.lower(part))
            .collect()
    }

    fn field(&self, node: Syntax, name: &str) -> Node {
        node.child_by_field_name(name)
            .map_or(Form::Truth(None).at(node.byte_range()), |child| {
                self.lower(child)
            })
    }

    /// What lies deeper than the machine follows is left out.
    fn lower(&self, node: Syntax) -> Node {
        let depth = self.depth.replace(self.depth.get() + 1);
        let lowered = if depth > 2 * MAX_DEPTH {
            Form::Other(Vec::new()).at(node.byte_range())
        } else {
            self.lower_kind(node)
        };
        self.depth.set(depth);
        lowered
    }

    fn lower_kind(&self, node: Syntax) -> Node {
        let (text, here) = (text_of(node, self.source), |form: Form| {
            form.at(node.byte_range())
        });
        let (field, word) = (
            |name| self.field(node, name),
            |name| field_text(node, name, self.source),
        );
        here(match node.kind() {
            "program"
            | "body_statement"
            | "block_body"
            | "then"
            | "else"
            | "do"
            | "begin"
            | "ensure"
            | "interpolation"
            | "parenthesized_statements"
            | "in" => Form::Block(self.all(node)),
            "string" | "bare_string" | "chained_string" => Form::Join(self.all(node)),
            "string_content" | "integer" => Form::Text(text.into()),
            "escape_sequence" => Form::Text(text.chars().skip(1).map(unescape).collect()),
            "simple_symbol" => Form::Text(text.trim_start_matches(':').into()),
            "subshell" => Form::Call(
                here(Form::Module("`".into())).into(),
                vec![here(Form::Join(self.all(node)))],
            ),
            "true" | "false" | "nil" => Form::Truth(text.parse().ok()),
            "identifier"
                if node
                    .parent()
                    .is_some_and(|parent| matches!(parent.kind(), "program" | "then"))
                    && text != "it" =>
            {
                Form::Call(here(Form::Name(text.into())).into(), Vec::new())
            }
            "identifier" | "constant" | "global_variable" | "instance_variable" => {
                Form::Name(name(text))
            }
            "scope_resolution" => Form::Module(text.trim_start_matches(':').replace("::", ".")),
            "array" | "string_array" | "right_assignment_list" => Form::List(self.all(node)),
            "splat_argument" => Form::Spread(here(Form::Block(self.all(node))).into()),
            "hash" => Form::Record(
                parts(node)
                    .into_iter()
                    .map(|pair| self.pair(pair))
                    .collect(),
            ),
            "element_reference" => {
                let key = parts(node)
                    .get(1)
                    .map_or(here(Form::Truth(None)), |key| self.lower(*key));
                Form::Index(field("object").into(), key.into())
            }
            "call" => self.call(node),
            "assignment" => self.assign(node, field("right")),
            "operator_assignment" => self.assign(
                node,
                here(Form::binary(
                    field("left"),
                    word("operator").trim_end_matches('='),
                    field("right"),
                )),
            ),
            "binary" if word("operator") == "<<" => {
                field("left").method("write", vec![field("right")])
            }
            "binary" => Form::binary(field("left"), word("operator"), field("right")),
            "unary" if matches!(word("operator"), "!" | "not") => {
                Form::Not(field("operand").into())
            }
            "if" | "elsif" | "conditional" => Form::branch(
                field("condition"),
                field("consequence"),
                Some(field("alternative")),
            ),
            "unless" => Form::branch(
                field("condition"),
                field("alternative"),
                Some(field("consequence")),
            ),
            "if_modifier" => Form::branch(field("condition"), field("body"), None),
            "unless_modifier" => Form::branch(
                here(Form::Not(field("condition").into())),
                field("body"),
                None,
            ),
            "rescue" | "when" | "while" | "until" => Form::maybe(field("body")),
            "for" => Form::Each {
                target: self.pattern(node.child_by_field_name("pattern")),
                items: field("value").into(),
                body: field("body").into(),
            },
            "method" | "singleton_method" => {
                let function = here(self.function(node));
                let own = format!("self.{}", word("name").replace("initialize", "constructor"));
                Form::assign(
                    Pattern::Name(own),
                    here(Form::assign(Pattern::Name(word("name").into()), function)),
                )
            }
            "class" | "module" => Form::assign(
                Pattern::Name(word("name").into()),
                here(Form::Class(vec![field("body")])),
            ),
            "block" | "do_block" => self.function(node),
            "block_argument" if text.starts_with("&:") => {
                let body = here(here(Form::Name("it".into())).method(&text[2..], Vec::new()));
                Form::function(vec![(Pattern::Name("it".into()), None)], body)
            }
            "lambda" => return field("body"),
            "return" => Form::Return(
                here(Form::Block(
                    parts(node)
                        .into_iter()
                        .flat_map(|list| self.all(list))
                        .collect(),
                ))
                .into(),
            ),
            "next" | "break" => Form::Leave,
            _ => Form::Other(self.all(node)),
        })
    }

    fn assign(&self, node: Syntax, value: Node) -> Form {
        Form::Assign {
            target: self.pattern(node.child_by_field_name("left")),
            value: value.into(),
            local: false,
        }
    }

    fn pattern(&self, node: Option<Syntax>) -> Pattern {
        match node {
            Some(list) if list.kind() == "left_assignment_list" => Pattern::Items(
                parts(list)
                    .into_iter()
                    .map(|item| self.pattern(Some(item)))
                    .collect(),
            ),
            Some(node) => Pattern::Name(name(text_of(node, self.source))),
            None => Pattern::Ignored,
        }
    }

    fn pair(&self, node: Syntax) -> (String, Node) {
        (
            field_text(node, "key", self.source)
                .trim_matches([':', '"', '\''])
                .into(),
            self.field(node, "value"),
        )
    }

    fn function(&self, node: Syntax) -> Form {
        let parameter = |it: Syntax| {
            let default = it
                .child_by_field_name("value")
                .map(|value| self.lower(value));
            (
                self.pattern(it.child_by_field_name("name").or(Some(it))),
                default,
            )
        };
        let parameters = match node.child_by_field_name("parameters") {
            Some(list) => parts(list).into_iter().map(parameter).collect(),
            None => vec![(Pattern::Name("it".into()), None)],
        };
        Form::function(parameters, self.field(node, "body"))
    }

    fn call(&self, node: Syntax) -> Form {
        let given = node
            .child_by_field_name("arguments")
            .map(parts)
            .unwrap_or_default();
        let (named, listed): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|it| it.kind() == "pair");
        let mut arguments: Vec<Node> = listed.into_iter().map(|it| self.lower(it)).collect();
        if !named.is_empty() {
            arguments.push(
                Form::Record(named.into_iter().map(|it| self.pair(it)).collect())
                    .at(node.byte_range()),
            );
        }
        arguments.extend(
            node.child_by_field_name("block")
                .map(|block| self.lower(block)),
        );
        let method = field_text(node, "method", self.source);
        match node.child_by_field_name("receiver") {
            Some(receiver) => self.lower(receiver).method(method, arguments),
            None => Form::Call(
                Form::Name(method.into()).at(node.byte_range()).into(),
                arguments,
            ),
        }
    }
}

fn name(text: &str) -> String {
    if text == "_1" {
        "it".into()
    } else {
        text.replace('@', "self.")
    }
}
