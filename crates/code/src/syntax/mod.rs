//! One shape of syntax tree for every language, built from the parser that the code rules use for it.
//!
//! It keeps what following a value needs: names, strings, calls, assignments, branches and functions.

mod grammars;
mod javascript;
mod python;

use std::ops::Range;

use crate::{Language, with_stack_for};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A number, a keyword such as `true`, or the plain text inside a string.
    Literal,
    Regex,
    /// A string, made of its parts.
    Text,
    /// A template with a tag, which is there to escape its values.
    TaggedText,
    /// A string that a shell runs.
    Command,
    /// It has the value of its first part.
    Same,
    /// Its label is the member's name.
    Member,
    Index,
    Call,
    Arguments,
    Binary,
    Assign,
    /// A named argument, or an entry of a record. Its label is the key.
    Pair,
    Collection,
    /// The target of an assignment that takes a record apart.
    RecordPattern,
    /// A comprehension, whose body is the item.
    Built,
    Loop,
    /// Its parts may or may not run.
    Branch,
    /// It has the value of one of its parts, but not of its condition.
    Choice,
    Switch,
    /// Its label is its name, if it has one.
    Function,
    Method,
    Parameters,
    Parameter,
    Decorator,
    Block,
    Return,
    Throw,
    /// PHP's `echo`.
    Print,
    /// PHP's `include`.
    Include,
    Import,
    /// Types and other things with no value.
    Skipped,
    Other,
}

/// What a node is to the node around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// Also a member's object, a call's callee and a loop's variable.
    Left,
    /// Also a pair's value, an index, a parameter's default and what a loop goes through.
    Right,
    Condition,
    Body,
    Type,
}

/// A name that an import makes.
#[derive(Debug, Clone)]
pub struct Import {
    pub local: Range<usize>,
    pub module: Range<usize>,
    /// Empty where the name stands for the whole module.
    pub member: Range<usize>,
}

#[derive(Debug, Clone)]
struct Entry {
    kind: Kind,
    field: Option<Field>,
    span: Range<usize>,
    label: Range<usize>,
    parent: usize,
    /// The index after its last descendant.
    end: usize,
}

/// Its nodes are in the order of the text, each before those inside it.
#[derive(Debug, Clone, Default)]
pub struct Tree {
    entries: Vec<Entry>,
    imports: Vec<(usize, Import)>,
    has_error: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl Tree {
    /// None for a language that has no such tree, and past the limit on nesting.
    pub fn parse(language: Language, text: &str) -> Option<Self> {
        let build: fn(Language, &str, &mut Builder) = match language {
            Language::JavaScript | Language::TypeScript | Language::Tsx => javascript::build,
            Language::Python => python::build,
            Language::Go | Language::Ruby | Language::Php => grammars::build,
            _ => return None,
        };
        let mut builder = Builder::default();
        builder.open(Shape::new(Kind::Block, 0..text.len()));
        with_stack_for(text, || build(language, text, &mut builder))?;
        builder.close();
        Some(builder.tree)
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 0,
        }
    }

    /// Whether the parser met an error. The tree then holds what it could read.
    pub fn has_error(&self) -> bool {
        self.has_error
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn span(self) -> Range<usize> {
        self.entry().span.clone()
    }

    pub fn label(self) -> Range<usize> {
        self.entry().label.clone()
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        self.at(self.entry().parent)
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        let inside = move |index: usize| (index < self.entry().end).then(|| self.at(index));
        std::iter::successors(inside(self.index + 1), move |part| inside(part.entry().end))
    }

    /// The node and all inside it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().end).map(move |index| self.at(index))
    }

    pub fn is(self, field: Field) -> bool {
        self.entry().field == Some(field)
    }

    pub fn field(self, field: Field) -> Option<Self> {
        self.parts().find(|part| part.is(field))
    }

    pub fn part(self, kind: Kind) -> Option<Self> {
        self.parts().find(|part| part.kind() == kind)
    }

    pub fn imports(self) -> impl Iterator<Item = &'a Import> {
        let imports = &self.tree.imports;
        let own = imports[imports.partition_point(|(node, _)| *node < self.index)..].iter();
        own.take_while(move |(node, _)| *node == self.index)
            .map(|(_, import)| import)
    }
}

/// A node that is about to be added, with the places of its fields.
struct Shape {
    kind: Kind,
    span: Range<usize>,
    label: Range<usize>,
    fields: [Option<(Field, Range<usize>)>; 2],
}

impl Shape {
    fn new(kind: Kind, span: Range<usize>) -> Self {
        Self {
            kind,
            span,
            label: 0..0,
            fields: [None, None],
        }
    }

    fn labelled(self, label: Range<usize>) -> Self {
        Self { label, ..self }
    }

    /// The part that has this span is in this field.
    fn with(mut self, field: Field, span: impl Into<Option<Range<usize>>>) -> Self {
        let slot = usize::from(self.fields[0].is_some());
        self.fields[slot] = span.into().map(|span| (field, span));
        self
    }

    fn between(self, left: Range<usize>, right: Range<usize>) -> Self {
        self.with(Field::Left, left).with(Field::Right, right)
    }
}

#[derive(Default)]
struct Builder {
    tree: Tree,
    /// The nodes around the next one, each with its index.
    open: Vec<(usize, Shape)>,
}

impl Builder {
    fn open(&mut self, shape: Shape) {
        let (index, around) = (self.tree.entries.len(), self.open.last());
        let holds = |(_, span): &&(Field, Range<usize>)| {
            span.start <= shape.span.start && shape.span.end <= span.end
        };
        self.tree.entries.push(Entry {
            kind: shape.kind,
            field: around
                .and_then(|(_, around)| around.fields.iter().flatten().find(holds))
                .map(|(field, _)| *field),
            span: shape.span.clone(),
            label: shape.label.clone(),
            parent: around.map_or(0, |(index, _)| *index),
            end: index + 1,
        });
        self.open.push((index, shape));
    }

    fn close(&mut self) {
        if let Some((index, _)) = self.open.pop() {
            self.tree.entries[index].end = self.tree.entries.len();
        }
    }

    fn leaf(&mut self, kind: Kind, span: Range<usize>) {
        self.open(Shape::new(kind, span));
        self.close();
    }

    fn kind_around(&self) -> Option<Kind> {
        self.open.last().map(|(_, shape)| shape.kind)
    }

    fn import(&mut self, span: Range<usize>, names: impl IntoIterator<Item = Import>) {
        let index = self.tree.entries.len();
        self.tree
            .imports
            .extend(names.into_iter().map(|import| (index, import)));
        self.leaf(Kind::Import, span);
    }

    /// A string with no code in it.
    fn plain_text(&mut self, span: Range<usize>, text: &str) {
        self.open(Shape::new(Kind::Text, span.clone()));
        self.leaf(Kind::Literal, unquoted(span, text));
        self.close();
    }
}

/// What stands between the quotes of a string, which may have a prefix such as `rb`. Anything else stays whole.
fn unquoted(span: Range<usize>, text: &str) -> Range<usize> {
    let whole = text.get(span.clone()).unwrap_or_default();
    let quoted = whole.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let quote = ["\"\"\"", "'''", "\"", "'", "`"]
        .into_iter()
        .find(|quote| quoted.starts_with(quote) && quoted.len() >= 2 * quote.len());
    match quote {
        Some(quote) => span.end - quoted.len() + quote.len()..span.end - quote.len(),
        None => span,
    }
}
