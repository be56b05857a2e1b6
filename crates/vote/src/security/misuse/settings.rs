//! Names that are given an unsafe constant: variables, fields, keys and named arguments alike.

use gateward_code::syntax::{Kind, Node};

use crate::security::Weight::NeedsRevision;
use crate::security::flaw::Flaw;
use crate::security::flow::Flow;
use crate::security::secrets::weight_of_constant;
use crate::security::value::Value;
use crate::words::{contains_any, last, listed, mentions};

const OFF: &str = "False false 0";
const ON: &str = "True true";

/// The names, and their unsafe values. A value may also be the last name of a library's constant.
const UNSAFE: &[(Flaw, &str, &str)] = &[
    (
        Flaw::TlsOff,
        "check_hostname verify_ssl ssl_verify verify_certs rejectUnauthorized strictSSL NODE_TLS_REJECT_UNAUTHORIZED",
        OFF,
    ),
    (Flaw::TlsOff, "InsecureSkipVerify", ON),
    (Flaw::TlsOff, "verify_mode cert_reqs", "CERT_NONE"),
    (
        Flaw::TlsOff,
        "_create_default_https_context",
        "_create_unverified_context",
    ),
    (
        Flaw::TlsOff,
        "MinVersion minVersion minimum_version secureProtocol",
        "VersionSSL30 VersionTLS10 VersionTLS11 TLSv1 TLSv1.1 TLSv1_1 TLSv1_method SSLv3_method",
    ),
    (Flaw::Jwt, "verify_signature", OFF),
    (Flaw::Jwt, "algorithm alg", "none"),
    (Flaw::XmlEntities, "resolve_entities noent dtdload", ON),
    (Flaw::NoEscaping, "autoescape", OFF),
    (
        Flaw::Cookie,
        "httponly httpOnly HttpOnly SESSION_COOKIE_SECURE SESSION_COOKIE_HTTPONLY",
        OFF,
    ),
    (Flaw::Archive, "preservePaths", ON),
    (Flaw::CsrfOff, "WTF_CSRF_ENABLED", OFF),
];

impl<'a> Flow<'a> {
    pub(in crate::security) fn setting(&mut self, node: Node<'a>, name: &str, value: &Value) {
        let given = value.constant().unwrap_or(last(&value.name));
        let holder = node.parent();
        let statement = || self.source(holder);
        // A pair's holder is only its list of arguments, or its record.
        let around = || match (holder.kind(), holder.parent().kind()) {
            (Kind::Assign, _) => statement(),
            (_, Kind::Arguments) => self.source(holder.parent().parent()),
            _ => self.source(holder.parent()),
        };
        let flaw = match name {
            "verify"
                if listed(OFF, given)
                    && holder.kind() == Kind::Arguments
                    && around().contains("decode(") =>
            {
                Some(Flaw::Jwt)
            }
            "verify"
                if listed(OFF, given)
                    && mentions(around(), "requests httpx session url get post client") =>
            {
                Some(Flaw::TlsOff)
            }
            "secure" | "Secure" if listed(OFF, given) && mentions(around(), "cookie") => {
                Some(Flaw::Cookie)
            }
            "algorithms"
                if value
                    .listed()
                    .any(|it| it.shape().eq_ignore_ascii_case("none")) =>
            {
                Some(Flaw::Jwt)
            }
            "debug" | "DEBUG" if listed(ON, given) && statement().starts_with("app.") => {
                Some(Flaw::Debug)
            }
            _ if value.is_constant()
                && given.len() > 2
                && mentions(name, "salt")
                && !mentions(name, "len length size rounds bytes")
                && given.parse::<u32>().is_err()
                && !listed("None null undefined", given)
                && mentions(self.function.parameters, "password") =>
            {
                Some(Flaw::FixedSalt)
            }
            "mode" if self.dialect.is_javascript() && self.is_loose_mode(given, true, "") => {
                Some(Flaw::Permissions)
            }
            _ => UNSAFE
                .iter()
                .find(|(_, names, values)| listed(names, name) && listed(values, given))
                .map(|row| row.0),
        };
        let is_about_tokens = || contains_any(self.text, "jwt JWT");
        if let Some(flaw) = flaw.filter(|flaw| *flaw != Flaw::Jwt || is_about_tokens()) {
            self.report(flaw, NeedsRevision, node);
        }
        self.secret_constant(node, name, value);
    }

    /// A parameter's default is judged only as a secret.
    pub(in crate::security) fn setting_of_default(&mut self, name: Node<'a>, value: &Value) {
        self.secret_constant(name, self.source(name), value);
    }

    /// `password == "…"`.
    pub(in crate::security) fn compared_with(&mut self, node: Node<'a>, name: &str, value: &Value) {
        if mentions(name, "password passwd pwd secret key") && !name.starts_with("typeof") {
            self.secret_constant(node, name.trim_end_matches(['"', '\'', ']', ')']), value);
        }
    }

    fn secret_constant(&mut self, node: Node<'a>, name: &str, value: &Value) {
        // A copy of a named constant is reported where the constant is written.
        let written = value
            .constant()
            .filter(|text| value.name.is_empty() || !text.is_empty() && value.name.ends_with("()"));
        if let Some(weight) = written
            .filter(|text| !listed("undefined", text))
            .and_then(|text| weight_of_constant(name, text))
        {
            self.report(Flaw::Secret, weight, node);
        }
    }
}
