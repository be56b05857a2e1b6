//! Entering a function: what its parameters are trusted with.

use std::collections::HashMap;

use gateward_code::tree::{descendants, field_text, parts};
use tree_sitter::Node;

use super::Flow;
use crate::security::syntax::Dialect;
use crate::security::value::{Origin, Value};
use crate::security::words::{contains_any, listed, mentions};

const HARMLESS_TYPES: &str =
    "int float bool number boolean bigint uuid date datetime decimal literal";
/// Only this much of a function is searched for telling words, so that nested functions cost no more than flat ones.
const MAX_SEARCHED_BYTES: usize = 6_000;

/// The function that is being walked.
#[derive(Default, Clone)]
pub struct Function<'a> {
    /// With the names of the functions around it.
    pub name: String,
    /// Its start, without the docstring and comment lines.
    pub text: String,
    pub parameters: &'a str,
    /// A web framework calls it, and sends what it returns.
    pub is_route: bool,
    /// It is a whole task that others call: neither a method, nor a callback, nor private by its name.
    pub is_entry: bool,
    pub reads_archive: bool,
}

impl<'a> Flow<'a> {
    pub(super) fn function(&mut self, node: Node<'a>) {
        if let Some(postponed) = &mut self.postponed {
            return postponed.push(node);
        }
        let parameters = node
            .child_by_field_name("parameters")
            .or(node.child_by_field_name("parameter"));
        let holder = node.parent().unwrap_or(node);
        let name = [
            field_text(node, "name", self.text),
            field_text(holder, "name", self.text),
            field_text(holder, "left", self.text),
        ]
        .into_iter()
        .find(|name| !name.is_empty());
        let decorators = if holder.kind() == "decorated_definition" {
            &self.text[holder.start_byte()..node.start_byte()]
        } else {
            ""
        };
        let text = self.code_of(node);
        let signature = parameters.map_or("", |it| self.source(it));
        let is_method = node.kind().starts_with("method")
            || signature.starts_with("(self")
            || signature.starts_with("(cls");
        let is_callback = name.is_none() && holder.kind().starts_with("argument");
        let is_outermost = self.scopes.len() == 1;
        let function = Function {
            name: format!("{} {}", self.function.name, name.unwrap_or_default()),
            parameters: signature,
            is_route: contains_any(decorators, ".route( .get(\"/ .get('/ .post( .put( .delete("),
            is_entry: is_outermost && !is_method && name.is_some_and(|name| !name.starts_with('_')),
            reads_archive: self.function.reads_archive
                || contains_any(
                    &text,
                    "zip.Open zip.NewReader tar.NewReader zip.File ZipFile tarfile. unzipper yauzl AdmZip",
                )
                || contains_any(&text, "'entry' \"entry\" getEntries onentry"),
            text,
        };
        let outer = (
            std::mem::replace(&mut self.function, function),
            self.checked.len(),
            std::mem::take(&mut self.branches),
        );
        self.scopes.push(HashMap::new());
        let listed = parameters.map(|it| {
            if it.kind() == "identifier" {
                vec![it]
            } else {
                parts(it)
            }
        });
        listed
            .into_iter()
            .flatten()
            .for_each(|parameter| self.parameter(parameter, is_callback, decorators));
        if let Some(body) = node.child_by_field_name("body") {
            if body.kind().ends_with("block") {
                drop(self.evaluate(body))
            } else {
                self.returned(body)
            }
        }
        self.scopes.pop();
        self.checked.truncate(outer.1);
        (self.function, self.branches) = (outer.0, outer.2);
        if is_outermost {
            self.reported.clear();
        }
    }

    fn code_of(&self, function: Node<'a>) -> String {
        let first = function
            .child_by_field_name("body")
            .and_then(|body| body.named_child(0));
        let docstring = first.filter(|first| {
            first.kind() == "expression_statement" && self.source(*first).starts_with(['"', '\''])
        });
        let text = self
            .text
            .get(docstring.map_or(function.start_byte(), |it| it.end_byte())..function.end_byte())
            .unwrap_or_default();
        let lines = text[..text.floor_char_boundary(MAX_SEARCHED_BYTES)].split_inclusive('\n');
        lines
            .filter(|line| {
                !["#", "//", "* ", "/*"]
                    .iter()
                    .any(|mark| line.trim_start().starts_with(mark))
            })
            .collect()
    }

    fn parameter(&mut self, parameter: Node<'a>, is_callback: bool, decorators: &str) {
        let declared = field_text(parameter, "type", self.text);
        let default = ["value", "right"]
            .iter()
            .find_map(|field| parameter.child_by_field_name(field));
        let end = parameter
            .child_by_field_name("type")
            .or(default)
            .map_or(parameter.end_byte(), |it| it.start_byte());
        let default = default
            .map(|default| self.evaluate(default))
            .unwrap_or_default();
        let is_name = |it: &Node| {
            it.end_byte() <= end
                && matches!(
                    it.kind(),
                    "identifier" | "shorthand_property_identifier_pattern"
                )
        };
        for name in descendants(parameter).filter(is_name) {
            self.setting_of_default(name, &default);
            let name = self.source(name);
            if default
                .constant()
                .is_some_and(|text| text.parse::<f64>().is_ok())
            {
                self.set(name, default.clone());
                continue;
            }
            let is_number = (mentions(declared, HARMLESS_TYPES)
                && !mentions(declared, "str string"))
                || contains_any(
                    decorators,
                    &format!("<int:{name}> <uuid:{name}> <float:{name}>"),
                );
            let is_text =
                self.dialect != Dialect::Go || contains_any(declared, "string byte any interface");
            let origin = match () {
                _ if is_number => Origin::Harmless,
                _ if listed("self cls", name)
                    || !is_text
                    || is_callback
                    || default.name.contains("Depends") =>
                {
                    Origin::Unknown
                }
                _ if self.function.is_route
                    || contains_any(self.source(parameter), "@Query( @Param( @Body(") =>
                {
                    Origin::Request
                }
                _ => Origin::Parameter,
            };
            self.set(
                name,
                Value::from_origin(origin, name).named(framework_name(declared).unwrap_or(name)),
            );
        }
    }
}

/// What the tables call a Go parameter of this type, whatever its own name is.
fn framework_name(declared: &str) -> Option<&'static str> {
    match declared.trim_start_matches('*') {
        "http.Request" => Some("request"),
        "http.ResponseWriter" => Some("response"),
        "http.Header" => Some("header"),
        "gin.Context" | "echo.Context" | "fiber.Ctx" => Some("context"),
        _ => None,
    }
}
