//! Which statements are guards, by their words and their shape.

use crate::outline::{Outline, Statement, Token};
use crate::source_text::words;
use crate::words::{contains_any, folded, holds_any, listed, mentions};

use super::{Guard, Kind};

/// Words in the name of a call that makes a value harmless.
const ESCAPING: &str = "escape escaped sanitize sanitized sanitise sanitizer purify scrub htmlspecialchars htmlentities esc \
                        redact bleach secure";
/// Whole names of such calls, folded.
const ESCAPERS: &str = "htmlencode encodehtml encodeuricomponent quote shellquote quotemeta quoteidentifier escapeshellarg \
    escapeshellcmd striptags safejoin securejoin realpath evalsymlinks clean cleanpath cleanpathinfo basename addslashes \
    comparedigest timingsafeequal constanttimecompare hashequals limitreader maxbytesreader";
const ACCESS: &str = "auth authn authz authenticate authenticated authentication authorize authorized authorization \
    authorise permission permissions perm perms permit permitted csrf xsrf forgery acl privilege privileges \
    forbidden unauthorized ratelimit throttle captcha";
/// These say the same after a word such as `is` or `require`.
pub(super) const ROLES: &str = "admin owner staff superuser login logged role roles access member scope allowed signature password token origin";
const ASKING: &str =
    "is has can check require requires required req ensure must verify assert only need needs";
const VALIDATING: &str = "validate validates validated validator validators validation valid verify safe unsafe allowlist \
                          whitelist blocklist denylist blacklist blocked trusted";
/// Settings and headers that only a defence uses, folded.
const DEFENCES: &str = "content-security-policy contentsecuritypolicy x-frame-options x-content-type-options \
    strict-transport-security samesite httponly nosniff helmet requirehttpmethods checkhostname relativeto isrelativeto issubmitted requireandverifyclientcert disallowunknownfields regenerate sessionregenerateid resetsession \
    requirepost --end-of-options noopener";
/// In a refusal, these say that it is about hostile input and not about a slip of the programmer's.
const HOSTILE: &str = "invalid illegal denied forbidden unauthorized allowed disallowed permitted exceeds exceeded exceed limit \
    max maximum large long many deep depth traversal outside escape escapes symlink unsafe malformed bad mismatch \
    expired signature password token owner admin origin host scheme contain contains";
/// What a replacement takes out of a value to make it harmless, as it is written in code.
const DANGEROUS_PATTERNS: &[&str] = &[
    "&lt;", "/</g", "[^[:", "&quot;", "&#", "\\W", "[^a-z", "[^A-Z", "[^\\w", "\"..", "'..",
    "\\.\\.", "^//", "%5C", "%0A", "\\x00", "[\\r\\n]",
];

pub(super) fn guards_in<'a>(outline: &'a Outline, statement: &'a Statement) -> Vec<Guard<'a>> {
    let mut found = Vec::new();
    let mut add = |kind, name, is_plain| {
        let function = outline.function_around(statement).map(|(name, _)| name);
        found.push(Guard {
            kind,
            name,
            statement,
            function,
            is_plain,
        });
    };
    let (bare, refusal) = (statement.bare.as_str(), refusal(outline, statement));
    let is_declaration = statement.is_decorator()
        || mentions(
            statement.first_word(),
            "validates before protect authorize permission validators",
        );
    let is_alone = !bare.contains(" = ")
        && !bare.contains(":=")
        && !listed("return if elif", statement.first_word());
    let is_used_as_check =
        is_declaration || refusal.is_some() || is_alone || statement.has_word("err");
    let names: Vec<_> = if is_declaration || refusal.is_some() {
        statement.words().collect()
    } else {
        // Ruby calls a function with no parentheses too.
        let command = statement.first_word();
        let is_command = bare
            .strip_prefix(command)
            .is_some_and(|rest| rest.starts_with([' ', '!']))
            && is_alone
            && !bare.contains(['(', '='])
            && !bare.contains("  ")
            || bare == command;
        statement
            .callees()
            .chain(middleware(statement))
            .chain(
                is_command
                    .then_some(command)
                    .filter(|it| it.starts_with(char::is_lowercase)),
            )
            .collect()
    };
    for name in names {
        if let Some(kind) = kind_of(name)
            && Some(name) != statement.function_name()
        {
            add(kind, name, kind == Kind::Escaping || is_used_as_check);
        }
    }
    if bare.contains("validators") {
        for name in statement
            .callees()
            .filter(|name| listed("length regexp", &folded(name)))
        {
            add(Kind::Validation, name, true);
        }
    }
    let is_replacer = |name: &&str| {
        listed(
            "replace replaceall replaceallstring sub gsub tr pregreplace strreplace",
            &folded(name),
        )
    };
    if let Some(name) = statement.callees().find(is_replacer)
        && holds_any(&statement.code, DANGEROUS_PATTERNS)
    {
        add(Kind::Escaping, name, true);
    }
    for token in statement
        .tokens()
        .filter(|token| !matches!(token, Token::Mark(_)))
    {
        if listed(DEFENCES, &folded(token.text())) || token.text() == "__proto__" {
            add(Kind::Defence, token.text(), true);
        }
    }
    if let Some(is_plain) = refusal {
        add(Kind::Refusal, "", is_plain);
    }
    found
}

/// The handlers that a route is given by name, as in `app.get("/a", requireAdmin, show)`.
fn middleware(statement: &Statement) -> impl Iterator<Item = &str> {
    let is_route = statement.bare.contains("iddleware")
        || statement.callees().next().is_some_and(|name| {
            listed(
                "get post put patch delete use all group handle handlefunc route",
                &folded(name),
            )
        });
    let handlers = statement
        .words()
        .skip(2)
        .filter(move |name| is_route && !statement.bare.contains(&format!("{name}(")));
    handlers.chain(
        statement
            .words()
            .filter(|name| *name == "Depends")
            .flat_map(|_| {
                statement
                    .words()
                    .skip_while(|name| *name != "Depends")
                    .nth(1)
            }),
    )
}

pub(super) fn kind_of(name: &str) -> Option<Kind> {
    let makes_or_reads = mentions(
        name,
        "new get set error err errors exception config options load create log print format parse with to from",
    );
    if listed(ESCAPERS, &folded(name)) || (mentions(name, ESCAPING) && !makes_or_reads) {
        Some(Kind::Escaping)
    } else if makes_or_reads && !mentions(name, "csrf forgery") {
        None
    } else if mentions(name, ACCESS) || (mentions(name, ROLES) && mentions(name, ASKING)) {
        Some(Kind::Access)
    } else if mentions(name, VALIDATING) {
        Some(Kind::Validation)
    } else {
        None
    }
}

/// For a condition under which the code refuses to go on, whether it is plainly about hostile input.
pub(super) fn refusal<'a>(outline: &'a Outline, statement: &'a Statement) -> Option<bool> {
    let has_condition = statement.is_condition()
        || ((statement.has_word("if") || statement.has_word("unless"))
            && listed("raise return fail halt head abort", statement.first_word()));
    let block = outline.whole(statement);
    if !has_condition || block.len() > 8 {
        return None;
    }
    let condition = statement
        .bare
        .rsplit(';')
        .find(|part| !part.trim().is_empty() && !part.contains("throw"))
        .unwrap_or(&statement.bare);
    // In Go, a call whose result is thrown away is made to see whether it fails.
    let only_probes = statement.bare.starts_with("if _, err")
        && statement
            .callees()
            .any(|name| mentions(name, "stat lstat lookup parse"));
    let is_error_passed_on = statement.is_condition()
        && !only_probes
        && words(condition).any(|word| word == "err")
        && !words(condition).any(|name| kind_of(name).is_some());
    let fails = |it: &Statement| {
        let is_status = |token: Token| {
            matches!(
                token,
                Token::Number("400" | "401" | "403" | "404" | "413" | "422" | "429")
            )
        };
        mentions(
            &it.bare,
            "raise throw abort panic bail fail die halt forbidden unauthorized denied errorf reject",
        ) || it.tokens().any(is_status)
            || holds_any(
                &it.bare,
                &[
                    "errors.",
                    "Err(",
                    ".Err",
                    " Err",
                    "Error(",
                    "NotFound",
                    "BadRequest",
                    "error:",
                ],
            )
    };
    let leaves = |it: &Statement| it.words().any(|word| listed("return continue next", word));
    let names_a_guard = words(condition).any(|name| kind_of(name).is_some());
    if is_error_passed_on
        || !(outline.children(statement).chain([statement]).any(fails)
            || only_probes
            || (names_a_guard && block.iter().any(leaves)))
    {
        return None;
    }
    let has_dangerous_text = statement.tokens().any(|token| matches!(token, Token::Text(text) if listed(".. ../ / // \\\\ \\n \\r \\0 constructor", text)));
    let is_bound =
        contains_any(condition, "> <") && !condition.contains("=>") && !condition.contains("->");
    let says_so = block.iter().any(|it| {
        mentions(&it.code, HOSTILE)
            || mentions(&it.code, ACCESS)
            || contains_any(&it.bare, "401 403")
    });
    let is_only_presence = words(condition).count() <= 4
        && !is_bound
        && holds_any(condition, &["nil", "None", "null", "undefined", "\"\""]);
    Some(names_a_guard || has_dangerous_text || (says_so && !is_only_presence))
}
