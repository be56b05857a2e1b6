//! Checks that make a value trusted. Once a function has tested a value, what it does on failure is taken on trust.

use gateward_code::syntax::{Field, Node};

use super::{Call, Flow};
use crate::security::Weight;
use crate::security::flaw::{Flaw, Sinks};
use crate::security::shapes::is_domain;
use crate::security::value::{HOLE, Origin, Taint, Value};
use crate::words::{contains_any, last, listed, mentions};

const VALIDATORS: &str = "valid validate validated validator validators safe allow allowed whitelisted check checked \
                          verify ensure assert trusted permitted inside within subpath sanitize";
const ALLOW_LISTS: &str = "allowed allow allowlist whitelist valid known safe trusted permitted supported choices listdir hosts domains";
const EMPTY: &str = "None null nil undefined True False true false 0";
const MAX_CHECKS: usize = 500;

/// A test that a function has made.
pub struct Check {
    root: String,
    safe_for: Sinks,
    /// For a test of equality, the depth of the branch with which it ends.
    ends_with: Option<usize>,
}

impl<'a> Flow<'a> {
    pub(super) fn trust(&mut self, value: &Value, safe_for: Sinks) {
        self.trust_until(value, safe_for, None);
    }

    fn trust_until(&mut self, value: &Value, safe_for: Sinks, ends_with: Option<usize>) {
        let room = MAX_CHECKS.saturating_sub(self.checked.len());
        let roots = value
            .taints()
            .filter(|taint| taint.origin > Origin::Harmless && !taint.root.is_empty());
        self.checked.extend(
            roots
                .map(|taint| Check {
                    root: taint.root.clone(),
                    safe_for,
                    ends_with,
                })
                .take(room),
        );
    }

    pub(super) fn is_checked(&self, root: &str, sink: Flaw) -> bool {
        let covers = |checked: &str| {
            root.strip_prefix(checked)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.checked
            .iter()
            .any(|check| check.safe_for.has(sink) && covers(&check.root))
    }

    /// Whether the function has tested any value in a way that matters to `sink`.
    pub(in crate::security) fn has_checked(&self, sink: Flaw) -> bool {
        self.checked.iter().any(|check| check.safe_for.has(sink))
    }

    pub(super) fn branch(&mut self, node: Node<'a>) {
        self.branches += 1;
        let condition = node.field(Field::Condition);
        let mut parts: Vec<_> = node.parts().collect();
        // Ruby may write the condition last.
        if parts.len() == 2 && Some(parts[1]) == condition {
            parts.reverse();
        }
        for part in parts {
            self.evaluate(part);
            // `if kind == "a"` says what `kind` is only inside its own branch.
            if Some(part) != condition {
                self.checked
                    .retain(|check| check.ends_with != Some(self.branches));
            }
        }
        self.branches -= 1;
    }

    pub(super) fn choice(&mut self, node: Node<'a>) -> Value {
        if let Some(test) = node.field(Field::Condition) {
            self.evaluate(test);
        }
        node.parts()
            .filter(|part| !part.is(Field::Condition))
            .map(|option| self.evaluate(option))
            .reduce(Value::or)
            .unwrap_or_default()
    }

    pub(super) fn switch(&mut self, node: Node<'a>, subject: Node<'a>) {
        let value = self.evaluate(subject);
        self.trust(&value, Sinks::ALL);
        self.branches += 1;
        node.parts()
            .filter(|part| *part != subject)
            .for_each(|part| drop(self.evaluate(part)));
        self.branches -= 1;
    }

    /// `allowed[name]` tests the name.
    pub(super) fn looked_up(&mut self, table: &Value, key: &Value) {
        if table.is_constant() || mentions(&table.name, VALIDATORS) {
            self.trust(key, Sinks::ALL);
        }
    }

    pub(super) fn compared(
        &mut self,
        node: Node<'a>,
        left: (Node, &Value),
        operator: &str,
        right: (Node, &Value),
    ) {
        match operator {
            "in" | "not in" => self.contains(node, right, left),
            "==" | "===" | "!=" | "!==" => {
                for ((subject_node, subject), (_, other)) in [(left, right), (right, left)] {
                    let label = self.source(subject_node);
                    self.compared_with(node, label, other);
                    if let Some(typed) = label.strip_prefix("typeof ") {
                        let value = self
                            .variable(typed)
                            .cloned()
                            .unwrap_or_else(|| Value::from_origin(Origin::Request, typed));
                        self.trust(
                            &value,
                            if other.constant() == Some("number") {
                                Sinks::ALL
                            } else {
                                Sinks::of(&[Flaw::NoSql])
                            },
                        );
                    } else if !other
                        .constant()
                        .is_some_and(|text| text.is_empty() || listed(EMPTY, text))
                    {
                        let is_part =
                            |taint: &Taint| taint.is_derived && taint.origin > Origin::Unknown;
                        let is_lasting = (operator.starts_with('!')
                            && other.origin() == Origin::Harmless)
                            || subject.taints().any(is_part);
                        if is_lasting || other.origin() == Origin::Harmless {
                            self.trust_until(
                                subject,
                                Sinks::ALL,
                                (!is_lasting).then_some(self.branches),
                            );
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// `part in whole`, where the whole is a list of what is allowed, or a text that is searched for what isn't.
    fn contains(
        &mut self,
        node: Node<'a>,
        (whole_node, whole): (Node, &Value),
        (part_node, part): (Node, &Value),
    ) {
        if self.is_partial_host_check(node, (whole_node, whole), (part_node, part)) {
            return;
        }
        match part.constant() {
            Some(text) => self.trust(
                whole,
                removed_by(text).and(if contains_any(text, ".. /") {
                    Sinks::of(&[Flaw::Path, Flaw::Url])
                } else {
                    Sinks::default()
                }),
            ),
            None if part.origin() == Origin::Harmless || is_normal(whole) => {
                self.trust(whole, Sinks::ALL)
            }
            // Being a key of some other data is no check.
            None if whole.origin() != Origin::Unknown
                || mentions(self.source(whole_node), ALLOW_LISTS) =>
            {
                self.trust(part, Sinks::ALL)
            }
            None => {}
        }
    }

    /// Reports a test such as `host.endswith("example.com")`.
    fn is_partial_host_check(
        &mut self,
        node: Node<'a>,
        subject: (Node, &Value),
        (part_node, part): (Node, &Value),
    ) -> bool {
        let is_parsed_host = listed(
            "hostname netloc host Host Hostname()",
            last(&subject.1.name),
        );
        let (subject, shape) = (self.source(subject.0), part.shape());
        let is_host = match part.constant() {
            Some(text) => is_domain(text) && !text.starts_with('.'),
            None => {
                shape.chars().eq([HOLE])
                    && (mentions(last(self.source(part_node)), "domain")
                        || (is_parsed_host && part.origin() == Origin::Parameter))
            }
        };
        let is_address = mentions(
            subject,
            "url uri domain host hostname netloc origin referer referrer target redirect link",
        );
        let is_list = mentions(
            subject,
            "allowed hosts urls origins domains list whitelist allowlist map set",
        );
        let is_partial = is_host && (is_address || is_parsed_host) && !is_list;
        if is_partial {
            self.report(Flaw::HostCheck, Weight::NeedsRevision, node);
        }
        is_partial
    }

    /// Takes note of a call that tests `subject`, which is its receiver, with `method`.
    pub(super) fn tested(
        &mut self,
        call: &Call<'a>,
        method: &str,
        subject: (Node<'a>, &Value),
        argument: Option<(Node<'a>, &Value)>,
    ) {
        match (method.to_ascii_lowercase().as_str(), argument) {
            ("includes" | "include?" | "indexof" | "has", Some(part)) => {
                self.contains(call.node, subject, part)
            }
            ("endswith", Some(end)) => {
                // A file's extension says nothing of the rest of its name.
                let is_extension = end.1.constant().is_some_and(|text| !is_domain(text))
                    || !end.1.items.is_empty();
                if !self.is_partial_host_check(call.node, subject, end) && !is_extension {
                    self.trust(subject.1, Sinks::of(&[Flaw::Url, Flaw::Redirect]));
                }
            }
            ("startswith" | "start_with?", Some(start))
                if !self.is_partial_host_check(call.node, subject, start) =>
            {
                // `base/../x` starts with `base` too.
                let hides_dots = !is_normal(subject.1) && !start.1.shape().contains("..");
                if !start
                    .1
                    .constant()
                    .is_some_and(|text| listed("http http:// https https://", text))
                {
                    self.trust(
                        subject.1,
                        if hides_dots {
                            Sinks::ALL.without(Flaw::Path)
                        } else {
                            Sinks::ALL
                        },
                    );
                }
            }
            ("test" | "match" | "fullmatch" | "matchstring", Some((_, argument)))
                if call.roles.is_empty() =>
            {
                let is_pattern_given = self.dialect.is_javascript() && method != "test";
                self.trust(
                    if is_pattern_given {
                        subject.1
                    } else {
                        argument
                    },
                    Sinks::ALL,
                );
            }
            (
                "isalnum" | "isalpha" | "isdigit" | "isnumeric" | "isdecimal" | "isidentifier"
                | "is_relative_to" | "relative_to" | "issubset" | "every" | "some",
                _,
            ) => self.trust(subject.1, Sinks::ALL),
            _ => {}
        }
    }

    /// A function of the project's own whose name says that it validates.
    pub(super) fn validated(&mut self, call: &Call<'a>) {
        let own = last(&call.name);
        let is_question = mentions(own, "is has contains")
            && !mentions(own, "file dir exist empty instance array nil abs");
        if (mentions(own, VALIDATORS) && !mentions(own, "output call password")) || is_question {
            call.arguments
                .iter()
                .for_each(|argument| self.trust(argument, Sinks::ALL));
        } else if own == "isinstance"
            && call
                .nodes
                .get(1)
                .is_some_and(|it| !mentions(self.source(*it), "str bytes list dict"))
        {
            self.trust(call.argument(0), Sinks::ALL);
        } else if own == "isinstance" {
            self.trust(call.argument(0), Sinks::of(&[Flaw::NoSql]));
        }
    }
}

pub fn is_normal(path: &Value) -> bool {
    path.taints().next().is_some() && path.taints().all(|taint| taint.is_normal)
}

/// What a value is safe for once the characters in `pattern` are refused or replaced.
pub fn removed_by(pattern: &str) -> Sinks {
    const DANGERS: &[(&str, &[Flaw])] = &[
        ("\\n \\r \\x0 \\u000 \\s", &[Flaw::Log, Flaw::Header]),
        ("<", &[Flaw::Markup]),
        ("' \"", &[Flaw::Sql, Flaw::XPath, Flaw::Shell]),
        ("; | `", &[Flaw::Shell]),
        ("*", &[Flaw::Regex, Flaw::Ldap]),
        ("__", &[Flaw::Code]),
    ];
    if contains_any(pattern, "[^ \\W \\D") {
        return Sinks::ALL;
    }
    // Taking out `../` once leaves `../` in `....//`.
    let separators = Sinks::of(
        if pattern.contains('/') && !contains_any(pattern, ".. \\.\\.") {
            &[Flaw::Path, Flaw::Url]
        } else {
            &[]
        },
    );
    DANGERS
        .iter()
        .filter(|(marks, _)| contains_any(pattern, marks))
        .fold(separators, |all, (_, sinks)| all.and(Sinks::of(sinks)))
}
