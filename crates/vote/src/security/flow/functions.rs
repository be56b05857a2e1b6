//! Entering a function: what its parameters are trusted with.

use std::collections::HashMap;

use gateward_code::syntax::{Field, Kind, Node};

use super::Flow;
use crate::security::syntax::{Dialect, slice};
use crate::security::value::{Origin, Value};
use crate::words::{contains_any, listed, mentions};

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
    /// It is a whole task that others call: neither a method nor a callback.
    pub is_entry: bool,
    pub reads_archive: bool,
}

impl<'a> Flow<'a> {
    pub(super) fn function(&mut self, node: Node<'a>) {
        if let Some(postponed) = &mut self.postponed {
            return postponed.push(node);
        }
        let (parameters, holder) = (node.part(Kind::Parameters), node.parent());
        let variable = if holder.kind() == Kind::Assign {
            holder.field(Field::Left)
        } else {
            None
        };
        let names = [
            node.label(),
            holder.label(),
            variable.map_or(0..0, Node::span),
        ];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty())
            .map(|name| slice(self.text, name));
        let mut decorators = "";
        for decorator in node.parts().filter(|part| part.kind() == Kind::Decorator) {
            self.evaluate(decorator);
            decorators = slice(self.text, node.span().start..decorator.span().end);
        }
        let text = self.code_of(node);
        let signature = parameters.map_or("", |it| self.source(it));
        let is_method = node.kind() == Kind::Method
            || holder.kind() == Kind::Pair
            || signature.starts_with("(self")
            || signature.starts_with("(cls");
        let is_callback = name.is_none() && holder.kind() == Kind::Arguments;
        let is_outermost = self.scopes.len() == 1;
        let function = Function {
            name: format!("{} {}", self.function.name, name.unwrap_or_default()),
            parameters: signature,
            is_route: contains_any(decorators, ".route( .get(\"/ .get('/ .post( .put( .delete("),
            is_entry: is_outermost && !is_method && name.is_some(),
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
        for parameter in parameters.into_iter().flat_map(Node::parts) {
            self.parameter(parameter, is_callback, decorators);
        }
        if let Some(body) = node.field(Field::Body) {
            if body.kind() == Kind::Block {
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
        let body = function
            .field(Field::Body)
            .filter(|body| body.kind() == Kind::Block);
        let docstring = body
            .and_then(|body| body.parts().next())
            .filter(|first| first.kind() == Kind::Text);
        let span = function.span();
        let text = slice(
            self.text,
            docstring.map_or(span.start, |it| it.span().end)..span.end,
        );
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
        let declared = parameter
            .field(Field::Type)
            .map_or("", |it| self.source(it));
        let default = parameter
            .field(Field::Right)
            .map(|default| self.evaluate(default))
            .unwrap_or_default();
        let is_pattern =
            |it: &Node| !it.is(Field::Type) && !it.is(Field::Right) && it.kind() != Kind::Decorator;
        let inside = parameter
            .parts()
            .filter(is_pattern)
            .flat_map(Node::descendants);
        for name in inside
            .chain([parameter])
            .filter(|it| it.kind() == Kind::Name)
        {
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
                    || self.dialect.has_ambient_request()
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
