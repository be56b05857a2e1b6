//! Decides what it weighs when a value reaches a sink.

use gateward_code::syntax::Node;

use super::calls::printed;
use super::{Call, Flow};
use crate::security::Weight::{self, Doubtful, NeedsRevision, Reject};
use crate::security::flaw::Flaw;
use crate::security::shapes::{
    is_command, is_html, is_in_host, is_ldap, is_sql, is_sql_value, is_xpath,
};
use crate::security::syntax::Dialect;
use crate::security::tables::{EVERY, Role};
use crate::security::value::{HOLE, Origin, Taint, Value};
use crate::words::{contains_any, last, listed, mentions, names};

const PROCESSES: &str = "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen \
    spawn spawnSync execFile execFileSync .spawn .spawnSync .execFile .execFileSync exec.Command exec.CommandContext";
const PATH_METHODS: &str = "read_text read_bytes write_text write_bytes unlink open";
/// Words in a name that say that it holds a piece of SQL, and no value.
const SQL_PARTS: &str = "sql query clause placeholder placeholders marks column col expr";
/// Words in a parameter's name that say that the caller means it to be a place or a piece of markup.
const TRUSTED_PLACES: &str =
    "dir directory folder root base prefix ext extension suffix version port";
const TRUSTED_MARKUP: &str =
    "html markup svg attrs attributes tag css style class cls children inner rendered";

/// Where in a value an unknown part stands.
struct Place<'v> {
    taint: &'v Taint,
    /// The value's shape before it.
    before: &'v str,
    /// It is a part of a longer text.
    is_spliced: bool,
}

impl<'a> Flow<'a> {
    /// A string is known for a query or for markup by its own text, wherever it goes next.
    pub(super) fn spliced(&mut self, node: Node<'a>, value: &Value) {
        if self.in_message || value.pieces.len() < 2 || value.origin() == Origin::Harmless {
            return;
        }
        let shape = value.shape();
        let sink = match () {
            _ if is_sql(&shape) => {
                return self.judge(Flaw::Sql, node, value, |place| {
                    is_sql_value(place.before) || place.taint.origin == Origin::Request
                });
            }
            _ if is_html(&shape) => Flaw::Markup,
            _ if is_xpath(&shape) => Flaw::XPath,
            _ if is_ldap(&shape) => Flaw::Ldap,
            _ if contains_any(
                &shape,
                "Location: Set-Cookie: Content-Type: Content-Disposition: HTTP/1.",
            ) =>
            {
                Flaw::Header
            }
            _ => return,
        };
        self.sink(sink, node, value);
    }

    pub(super) fn reached(&mut self, call: &Call<'a>, object: Option<Node<'a>>) {
        for role in &call.roles {
            let Role::Sink(sink, position) = *role else {
                continue;
            };
            let values = if position == EVERY {
                &call.arguments[..]
            } else {
                std::slice::from_ref(call.argument(position))
            };
            match sink {
                Flaw::Log => self.logged(call),
                _ if self.is_defused(sink, call) => {}
                _ => values
                    .iter()
                    .for_each(|value| self.sink(sink, call.node, value)),
            }
        }
        let own = last(&call.name);
        if names(PROCESSES, &call.name) {
            self.process(call);
        } else if let Some(object) = object
            && listed("update setdefault set append", own)
        {
            call.arguments
                .last()
                .into_iter()
                .for_each(|value| self.put_in_headers(call.node, object, value));
        } else if own == "html_safe" {
            self.sink(Flaw::Markup, call.node, &call.receiver);
        } else if self.dialect == Dialect::Ruby
            && listed("where find_by", own)
            && call.argument(0).pieces.len() > 1
        {
            self.sink(Flaw::Sql, call.node, call.argument(0));
        } else if object.is_some() && listed(PATH_METHODS, own) && call.receiver.pieces.len() > 1 {
            self.sink(Flaw::Path, call.node, &call.receiver);
        } else if call.argument(0).name == "response"
            && names(
                "fmt.Fprintf fmt.Fprint fmt.Fprintln io.WriteString",
                &call.name,
            )
        {
            let values = if own == "Fprintf" {
                vec![printed(call, 1)]
            } else {
                call.arguments[1..].to_vec()
            };
            if !self.is_defused(Flaw::Markup, call) {
                values
                    .iter()
                    .for_each(|value| self.sink(Flaw::Markup, call.node, value));
            }
        } else if mentions(own, "ssh shell cmd cli command execute run")
            && !mentions(own, "error exception")
            && is_command(&call.argument(0).shape())
        {
            // The project's own way to run a command.
            let is_surely_shell = mentions(own, "ssh shell");
            self.judge(Flaw::Shell, call.node, call.argument(0), |place| {
                is_surely_shell || place.taint.origin > Origin::Unknown
            });
        }
    }

    /// Whether the call's other arguments, or the function around it, take the danger away.
    fn is_defused(&self, sink: Flaw, call: &Call) -> bool {
        let (source, first) = (self.source(call.node), call.argument(0));
        match sink {
            Flaw::Path => {
                call.option("root").is_some()
                    || (last(&call.name) == "save" && first.pieces.len() < 2)
            }
            Flaw::Markup => {
                !first.items.is_empty()
                    || (call.name == "self.write" && first.origin() != Origin::Request)
                    || contains_any(self.function.text.as_str(), "text/plain application/json")
            }
            Flaw::Xml => {
                call.name.contains("defused")
                    || call.arguments.len() > 1
                    || source.contains("parser=")
            }
            Flaw::NoSql => {
                contains_any(source, "$eq where:")
                    || (self.dialect == Dialect::Python
                        && !mentions(self.function.text.as_str(), "json"))
            }
            Flaw::Sql => {
                !first.items.is_empty()
                    || is_command(&first.shape())
                    || first.shape().starts_with('<')
            }
            Flaw::Deserialization => contains_any(self.function.text.as_str(), "compare_digest"),
            _ => false,
        }
    }

    fn logged(&mut self, call: &Call<'a>) {
        if !mentions(&call.name, "log logger logging console logrus winston") {
            return;
        }
        let is_format = call.argument(0).shape().contains('%');
        let values = if is_format {
            vec![printed(call, 0)]
        } else {
            call.arguments.clone()
        };
        for value in values.iter().filter(|value| value.items.is_empty()) {
            self.judge(Flaw::Log, call.node, value, |place| {
                place.taint.origin == Origin::Request
                    || (place.taint.origin == Origin::Parameter
                        && mentions(&place.taint.root, "input untrusted user username")
                        && !mentions(&place.taint.root, "id file path"))
            });
            if value
                .taints()
                .any(|taint| !taint.is_derived && is_password(last(&taint.root)))
            {
                self.report(Flaw::LoggedSecret, NeedsRevision, call.node);
            }
        }
    }

    fn process(&mut self, call: &Call<'a>) {
        let listed_values = |value: &Value| {
            if value.items.is_empty() {
                vec![value.clone()]
            } else {
                value.listed().collect()
            }
        };
        let given = if self.dialect == Dialect::Python {
            vec![call.given(0, "args")]
        } else {
            call.arguments.clone()
        };
        let skipped = usize::from(call.name.ends_with("Context"));
        let words: Vec<Value> = given.iter().skip(skipped).flat_map(listed_values).collect();
        let is_shell = |word: &Value| {
            listed(
                "sh bash zsh cmd cmd.exe powershell",
                word.shape().rsplit('/').next().unwrap_or_default(),
            )
        };
        match &words[..] {
            [shell, flag, script, ..]
                if is_shell(shell) && listed("-c -lc /c /C -Command", &flag.shape()) =>
            {
                self.sink(Flaw::Shell, call.node, script)
            }
            _ if call.is_on("shell") => words
                .iter()
                .for_each(|word| self.sink(Flaw::Shell, call.node, word)),
            [program, ..] => self.judge(Flaw::Shell, call.node, program, |place| {
                place.taint.origin == Origin::Request && place.before.is_empty()
            }),
            [] => {}
        }
    }

    /// A field or a key that is a sink by its name.
    pub(super) fn named_sink(&mut self, node: Node<'a>, name: &str, value: &Value) {
        let sink = match last(name) {
            "innerHTML" | "outerHTML" | "__html" => Flaw::Markup,
            "$where" => Flaw::Code,
            _ if name.ends_with("location.href")
                || name == "window.location"
                || name == "Location" =>
            {
                Flaw::Redirect
            }
            _ if ["Content-", "Set-Cookie", "X-"]
                .iter()
                .any(|start| name.starts_with(start)) =>
            {
                Flaw::Header
            }
            _ => return,
        };
        self.sink(sink, node, value);
    }

    pub(super) fn put_in_headers(&mut self, node: Node<'a>, holder: Node<'a>, value: &Value) {
        if mentions(last(self.source(holder)), "header headers") {
            self.sink(Flaw::Header, node, value);
        }
    }

    /// `object[key] = value`.
    pub(super) fn stored_item(
        &mut self,
        target: Node<'a>,
        object: Node<'a>,
        key: &Value,
        value: &Value,
    ) {
        let holder = self.source(object);
        if key.constant() == Some("Location") {
            self.sink(Flaw::Redirect, target, value);
        }
        if self.dialect == Dialect::Python && holder == "response" && key.shape().contains('-') {
            self.sink(Flaw::Header, target, value);
        }
        self.put_in_headers(target, object, value);
        self.named_sink(target, &key.shape(), value);
        if self.dialect.is_javascript() && !key.is_constant() {
            let is_unchecked = key.taints().any(|taint| {
                taint.origin >= Origin::Parameter && !self.is_checked(&taint.root, Flaw::Code)
            });
            self.keyed_write(target, holder, is_unchecked);
        }
    }

    pub(super) fn returned(&mut self, node: Node<'a>) {
        let value = self.evaluate(node);
        if self.function.is_route
            && value.items.is_empty()
            && !value.name.ends_with("json()")
            && !self.text.contains("fastapi")
        {
            self.sink(Flaw::Markup, node, &value);
        }
        if self.function.is_route {
            self.sent(node);
        }
    }

    pub(super) fn sink(&mut self, sink: Flaw, node: Node<'a>, value: &Value) {
        self.judge(sink, node, value, |_| true);
    }

    /// Reports the worst unchecked part of `value` that `counts`.
    fn judge(
        &mut self,
        sink: Flaw,
        node: Node<'a>,
        value: &Value,
        counts: impl Fn(&Place) -> bool,
    ) {
        let shape = value.shape();
        let befores = shape
            .match_indices(HOLE)
            .map(|(at, _)| &shape[..at])
            .chain(std::iter::repeat(""));
        let places = value.taints().zip(befores).map(|(taint, before)| Place {
            taint,
            before,
            is_spliced: value.pieces.len() > 1,
        });
        let is_open = |place: &Place| {
            !place.taint.safe_for.has(sink) && !self.is_checked(&place.taint.root, sink)
        };
        let weighed = places
            .filter(|place| counts(place) && is_open(place))
            .filter_map(|place| Some((self.weigh(sink, &place)?, place.taint)));
        let Some((weight, taint)) = weighed.max_by_key(|(weight, _)| *weight) else {
            return;
        };
        let flaw = if taint.origin == Origin::Archive {
            Flaw::Archive
        } else {
            sink
        };
        if taint.root.is_empty() || self.reported.insert((sink, taint.root.clone())) {
            self.report(flaw, weight, node);
        }
    }

    fn weigh(&self, sink: Flaw, place: &Place) -> Option<Weight> {
        let Place {
            taint,
            before,
            is_spliced,
        } = *place;
        match (taint.origin, sink) {
            // What came in a header or in the request line holds no line break.
            (Origin::Request, Flaw::Log | Flaw::Header)
                if mentions(&taint.root, "header headers agent referer original")
                    || listed("req.url req.path", &taint.root) =>
            {
                None
            }
            (Origin::Request, Flaw::Redirect) => is_in_host(before).then_some(Reject),
            (Origin::Request, Flaw::Url) if !is_in_host(before) => Some(NeedsRevision),
            (Origin::Request, Flaw::NoSql | Flaw::Xml) => Some(NeedsRevision),
            (Origin::Request, _) => Some(Reject),
            (Origin::Archive, Flaw::Path) => Some(NeedsRevision),
            (Origin::Parameter, _) if self.is_parameter_unsafe(sink, place) => {
                // Whether a path, a page or a whole command may hold anything depends on callers that aren't seen here.
                let is_injection = is_spliced
                    && matches!(
                        sink,
                        Flaw::Sql | Flaw::Shell | Flaw::XPath | Flaw::Ldap | Flaw::Template
                    );
                Some(
                    if is_injection || sink == Flaw::Code || is_foreign(&taint.root) {
                        NeedsRevision
                    } else {
                        Doubtful
                    },
                )
            }
            (Origin::Unknown, Flaw::Sql) if is_spliced && is_sql_value(before) => {
                let is_quoted = before.ends_with('\'') && !mentions(&taint.root, SQL_PARTS);
                Some(if is_quoted { NeedsRevision } else { Doubtful })
            }
            (Origin::Unknown, Flaw::Shell) if is_spliced && !before.is_empty() => Some(Doubtful),
            (Origin::Unknown, Flaw::Deserialization) => Some(Doubtful),
            _ => None,
        }
    }

    /// A parameter that is the whole query, path or address is the caller's business. One that is spliced in is not.
    fn is_parameter_unsafe(&self, sink: Flaw, place: &Place) -> bool {
        let Place {
            taint,
            before,
            is_spliced,
        } = *place;
        let (name, is_entry) = (taint.root.as_str(), self.function.is_entry);
        let is_foreign = is_foreign(name);
        match sink {
            Flaw::NoSql => is_entry && mentions(name, "password"),
            Flaw::Shell | Flaw::Code | Flaw::Log => true,
            Flaw::Sql => is_spliced && !before.is_empty() && !mentions(name, SQL_PARTS),
            Flaw::XPath | Flaw::Ldap => is_spliced,
            Flaw::Template => is_spliced || is_foreign,
            // Current parsers load no external entities by default.
            Flaw::Xml => is_foreign,
            Flaw::Path if is_entry && before.ends_with('/') && !before.contains(HOLE) => true,
            Flaw::Path => {
                is_foreign || (before.contains(['/', HOLE]) && !mentions(name, TRUSTED_PLACES))
            }
            Flaw::Url => {
                is_foreign
                    || (!before.is_empty()
                        && !mentions(name, TRUSTED_PLACES)
                        && (is_entry || is_in_host(before)))
            }
            Flaw::Markup => is_foreign || (is_spliced && !mentions(name, TRUSTED_MARKUP)),
            Flaw::Header => is_entry && !mentions(name, "token key auth authorization"),
            Flaw::Redirect => is_entry && is_in_host(before),
            _ => is_entry,
        }
    }
}

/// Whether a parameter's name says that it comes from outside.
fn is_foreign(name: &str) -> bool {
    mentions(name, "untrusted unsafe")
        || (mentions(name, "user") && mentions(name, "input path url file provided supplied"))
}

fn is_password(name: &str) -> bool {
    gateward_model::mask::is_secret_name(name)
        && !mentions(name, "token credential credentials has is")
}
