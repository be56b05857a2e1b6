//! Calls and settings that are unsafe whatever data they get.

mod crypto;
mod files;
mod settings;

use gateward_code::syntax::Node;

use super::Weight::{Doubtful, NeedsRevision};
use super::flaw::Flaw;
use super::flow::{Call, Flow};
use super::shapes::{is_html, is_loose_host_pattern, is_slow_regex};
use super::syntax::Dialect;
use super::tables::Role;
use crate::words::{contains_any, last, mentions, names};

/// Functions that have no safe use.
const ALWAYS: &[(Flaw, &str)] = &[
    (Flaw::TempFile, "tempfile.mktemp os.tempnam os.tmpnam"),
    (
        Flaw::TlsOff,
        "ssl._create_unverified_context ssl.wrap_socket .AutoAddPolicy ssh.InsecureIgnoreHostKey",
    ),
    (Flaw::Cleartext, "telnetlib.Telnet ftplib.FTP"),
    (Flaw::UnsafeLoader, "yaml.unsafe_load yaml.unsafe_load_all"),
    (Flaw::Jwt, ".ParseUnverified .process_jwt"),
    (
        Flaw::WeakCipher,
        "DES.new DES3.new ARC2.new ARC4.new Blowfish.new XOR.new algorithms.TripleDES algorithms.ARC4",
    ),
    (
        Flaw::WeakCipher,
        "algorithms.Blowfish algorithms.IDEA algorithms.CAST5 modes.ECB des.NewCipher rc4.NewCipher",
    ),
    (
        Flaw::WeakCipher,
        "des.NewTripleDESCipher blowfish.NewCipher crypto.createCipher DES.encrypt TripleDES.encrypt RC4.encrypt",
    ),
    (Flaw::ShortKey, "ec.SECP192R1 ec.SECT163K1 ec.SECT163R2"),
];
const SENSITIVE_COOKIES: &str = "session sessionid sid token auth jwt login user password";

impl<'a> Flow<'a> {
    pub(super) fn misused(&mut self, call: &Call<'a>) {
        let always = ALWAYS
            .iter()
            .find(|(_, list)| names(list, &call.name))
            .map(|(flaw, _)| *flaw);
        if let Some(flaw) = always
            .or_else(|| self.misused_library(call))
            .or_else(|| self.misused_file(call))
        {
            self.report(flaw, NeedsRevision, call.node);
        }
        self.misused_crypto(call);
        for role in &call.roles {
            match (role, call.argument(0).constant()) {
                (Role::Sink(Flaw::Regex, _), Some(pattern)) => self.pattern(pattern, call.node),
                (Role::Sink(Flaw::Markup, _), _) => self.sent(call.node),
                _ => {}
            }
        }
        if names(
            "res.json status().json jsonify .jsonify .JsonResponse http.Error",
            &call.name,
        ) {
            self.sent(call.node);
        }
    }

    fn misused_library(&self, call: &Call<'a>) -> Option<Flaw> {
        let (name, source, body) = (
            call.name.as_str(),
            self.source(call.node),
            self.function.text.as_str(),
        );
        let is = |list| names(list, name);
        let is_python = self.dialect == Dialect::Python;
        let (flaw, is_unsafe) = match last(name) {
            "load" | "load_all" if is("yaml.load yaml.load_all") => (
                Flaw::UnsafeLoader,
                if is_python {
                    !contains_any(source, "Safe BaseLoader")
                } else {
                    contains_any(body, "DEFAULT_FULL_SCHEMA js-yaml-js-types unsafe")
                },
            ),
            "decode" if is("jwt.decode") && is_python => (
                Flaw::Jwt,
                call.arguments.len() < 2 && call.named.items.is_empty(),
            ),
            "decode" if is("jwt.decode") => (
                Flaw::Jwt,
                !contains_any(body, ".verify(")
                    && (call.nodes.len() < 3 || source.contains("true")),
            ),
            "Parse" | "ParseWithClaims" if is("jwt.Parse jwt.ParseWithClaims") => (
                Flaw::Jwt,
                (source.ends_with("nil)") || self.assigning.ends_with(", _"))
                    && !body.contains(".Valid"),
            ),
            "Environment" if is("jinja2.Environment Environment") => (
                Flaw::NoEscaping,
                !contains_any(source, "autoescape **")
                    && (source.contains("loader") || mentions(body, "html")),
            ),
            "run" if mentions(name, "app application flask") => (
                Flaw::Debug,
                call.option("debug")
                    .is_some_and(|it| it.constant() == Some("True")),
            ),
            "Parse" if name.starts_with("text_template.") => (
                Flaw::NoEscaping,
                is_html(&call.argument(0).shape()) && !contains_any(body, "Escape |html"),
            ),
            "setFeature" => (
                Flaw::XmlEntities,
                source.contains("external_") && source.contains("True"),
            ),
            "cors" | "CORS" | "add_middleware" => {
                let is_open = contains_any(
                    &source.replace(' ', ""),
                    "origin:true origin:'*' origin:\"*\" origins=[\"*\"] origins=['*'] origins=\"*\" origins='*'",
                );
                (
                    Flaw::Cors,
                    is_open
                        && ["credentials", "supports_credentials", "allow_credentials"]
                            .iter()
                            .any(|it| call.is_on(it)),
                )
            }
            "set_cookie" | "cookie" if call.arguments.len() > 1 => {
                let has_hidden_options = source.contains("**")
                    || source.contains("...")
                    || call.arguments.get(2).is_some_and(|it| it.items.is_empty());
                let is_protected = call.is_on("secure") && call.is_on("httponly");
                (
                    Flaw::Cookie,
                    mentions(&call.argument(0).shape(), SENSITIVE_COOKIES)
                        && !is_protected
                        && !has_hidden_options,
                )
            }
            "SetCookie" if is("http.SetCookie") => {
                let is_sensitive = mentions(&call.option("Name")?.shape(), SENSITIVE_COOKIES);
                (
                    Flaw::Cookie,
                    is_sensitive && !(body.contains("Secure") && body.contains("HttpOnly")),
                )
            }
            _ => return None,
        };
        is_unsafe.then_some(flaw)
    }

    pub(super) fn pattern(&mut self, pattern: &str, node: Node) {
        // Go's engine takes linear time.
        if self.dialect != Dialect::Go && is_slow_regex(pattern) {
            self.report(Flaw::SlowRegex, NeedsRevision, node);
        } else if is_loose_host_pattern(pattern) {
            self.report(Flaw::HostCheck, NeedsRevision, node);
        }
    }

    /// `node` is sent to a client.
    pub(super) fn sent(&mut self, node: Node) {
        let source = self.source(node);
        if contains_any(
            source,
            "format_exc( err.stack error.stack (e.stack debug.Stack(",
        ) {
            self.report(
                Flaw::StackTrace,
                if contains_any(source, "NODE_ENV DEBUG") {
                    Doubtful
                } else {
                    NeedsRevision
                },
                node,
            );
        }
    }

    /// `holder[key] = …` pollutes prototypes when the code also steps into `holder[key]`: by calling itself, by
    /// walking a path, or with two keys.
    pub(super) fn keyed_write(&mut self, target: Node, holder: &str, is_key_unchecked: bool) {
        let body = self.function.text.as_str();
        let own_name = self.function.name.rsplit(' ').next().unwrap_or_default();
        let steps_in = body.contains(&format!("{holder} = {holder}["))
            || (!own_name.is_empty() && body.contains(&format!("{own_name}({holder}[")))
            || (holder.ends_with(']') && contains_any(body, "req.body req.query req.params"));
        let is_guarded = || {
            contains_any(self.text, "__proto__ Object.create(null)")
                || contains_any(body, "'constructor' \"constructor\"")
        };
        if is_key_unchecked && steps_in && !is_guarded() {
            self.report(Flaw::Prototype, NeedsRevision, target);
        }
    }
}
