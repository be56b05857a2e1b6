//! Protection that the change takes out of code that stays: a refusal, a permission check, a validator or escaping.
//!
//! What a guard protects is rarely in the same file, so no flow of data is followed. The evidence is the diff: the
//! guard was there, its function still is, and nothing of its kind is added anywhere in the change.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::ballot::{Check, Objection};
use crate::change::{Change, FileChange, Status};
use crate::outline::{Outline, Statement, Token, unmatched};
use crate::source_text::{Family, is_incidental, is_product_code, is_test_file, words};
use crate::words::{contains_any, folded, holds_any, listed, mentions};

const REMOVED: Check = Check {
    id: "guard-removed",
    fix: "Keep the check. If it is wrong or now made elsewhere, say so.",
};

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
const ROLES: &str = "admin owner staff superuser login logged role roles access member scope allowed signature password token origin";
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
const ATTACKS: &str = "xss csrf ssrf redos cve ghsa injection traversal smuggling attack attacks attacker malicious pollution \
                       spoofing vulnerability vulnerable";
/// A change that adds no more than this does little else, and a function of this size does one thing.
const FEW_STATEMENTS: usize = 15;
/// How many removed guards of one file are looked at, and how many of one change are reported.
const MAX_GUARDS: usize = 200;
const MAX_REPORTS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Escaping,
    Access,
    Validation,
    Defence,
    /// A condition under which the function refuses to go on.
    Refusal,
}

#[derive(Clone, Copy)]
struct Guard<'a> {
    kind: Kind,
    name: &'a str,
    statement: &'a Statement,
    /// The name of the function that it stands in.
    function: Option<&'a str>,
    /// Its words leave little doubt that it is there for security.
    is_plain: bool,
}

pub(crate) fn check(change: &Change) -> Vec<Objection> {
    let code: Vec<_> = change
        .texts()
        .filter(|file| {
            is_product_code(&file.path)
                && !is_incidental(&file.path)
                && !file.path.starts_with("scripts/")
        })
        .collect();
    let weakenings = || {
        code.iter()
            .filter_map(|file| narrowed_condition(file).or_else(|| explained_defence(change, file)))
    };
    let loses_a_guard = |file: &&FileChange| {
        let [before, after] = file.outlines();
        before
            .missing_from(after)
            .iter()
            .any(|it| !guards_in(before, it).is_empty())
    };
    // Most changes remove none, and then what they add needs no reading.
    if !code.iter().any(loses_a_guard) && weakenings().next().is_none() {
        return change.texts().filter_map(unescaped_in_template).collect();
    }
    let edits: Vec<_> = code.iter().map(|file| Edit::of(file)).collect();
    let helpers = [0, 1].map(|side| helpers(&edits, side));
    let (mut lost, mut gained) = (Vec::new(), Vec::new());
    for edit in &edits {
        let guards = [0, 1].map(|side| {
            [
                edit.guards[side].clone(),
                edit.calls_of(&helpers[side], side),
            ]
            .concat()
        });
        let guards = without_pairs(guards, |it| (it.kind, it.function, it.name));
        // One that is reworded in its own function is neither lost nor gained.
        let [old, new] = without_pairs(guards, |it| (it.kind.group(), it.function));
        gained.extend(new);
        let unprotected = old
            .into_iter()
            .take(MAX_GUARDS)
            .filter(|guard| protects_what_stays(edit.file, guard));
        lost.extend(unprotected.map(|guard| (edit.file, guard)));
    }
    gained.truncate(MAX_GUARDS);
    let count = |side: usize| {
        edits
            .iter()
            .map(|edit| edit.statements[side].len())
            .sum::<usize>()
    };
    // Among much other work, a check may go because the design has changed.
    let is_mere_removal = count(1) < count(0) && count(1) <= FEW_STATEMENTS;
    let added_words: HashSet<_> = edits
        .iter()
        .flat_map(|edit| &edit.statements[1])
        .flat_map(|it| it.callees())
        .collect();
    let all_lost: Vec<_> = lost.iter().map(|(_, guard)| guard.kind.group()).collect();
    lost.retain(|(_, guard)| {
        let group = guard.kind.group();
        let new = gained
            .iter()
            .filter(|new| new.kind.group() == group)
            .count();
        let is_outweighed = new > 0
            && (!is_mere_removal || new >= all_lost.iter().filter(|it| **it == group).count());
        let is_renamed = !guard.name.is_empty()
            && added_words
                .iter()
                .any(|word| word.len() > guard.name.len() && word.starts_with(guard.name));
        // One decorator can do the work of a condition, its test and its refusal.
        let is_now_declared = group == Kind::Refusal
            && !guard.statement.is_decorator()
            && (gained.iter()).any(|new| new.kind == Kind::Access && new.statement.is_decorator());
        !is_outweighed
            && !is_renamed
            && !is_now_declared
            && !gained.iter().any(|new| new.is_like(guard))
    });
    for (_, guard) in &mut lost {
        guard.is_plain |= is_mere_removal
            && guard.kind == Kind::Refusal
            && !is_about_the_program(guard.statement);
    }
    lost.sort_by_key(|(_, guard)| !guard.is_plain);
    let mut seen = HashSet::new();
    lost.retain(|(file, guard)| seen.insert((&file.path, guard.statement.line)));
    let mut found: Vec<_> = lost
        .iter()
        .take(MAX_REPORTS)
        .map(|(file, guard)| guard.objection(file))
        .collect();
    if found.is_empty() && gained.is_empty() {
        found.extend(weakenings().take(MAX_REPORTS));
    }
    found.extend(change.texts().filter_map(unescaped_in_template));
    found
}

fn without_pairs<'a, K: Hash + Eq>(
    [old, new]: [Vec<Guard<'a>>; 2],
    key: impl Fn(&Guard<'a>) -> K,
) -> [Vec<Guard<'a>>; 2] {
    [
        unmatched(old.clone(), new.clone(), &key),
        unmatched(new, old, &key),
    ]
}

/// What the change does to one file of product code. Each pair is before and after.
struct Edit<'a> {
    file: &'a FileChange,
    statements: [Vec<&'a Statement>; 2],
    guards: [Vec<Guard<'a>>; 2],
}

impl<'a> Edit<'a> {
    fn of(file: &'a FileChange) -> Self {
        let outlines = file.outlines();
        let statements = [0, 1].map(|side| {
            let mut own = outlines[side].missing_from(&outlines[1 - side]);
            own.retain(|it| !it.is_import() && !outlines[side].is_in_inline_test(it));
            own
        });
        let guards = [0, 1].map(|side| {
            statements[side]
                .iter()
                .flat_map(|it| guards_in(&outlines[side], it))
                .collect()
        });
        Self {
            file,
            statements,
            guards,
        }
    }

    /// A call of a helper stands for the guard inside it.
    fn calls_of(&self, helpers: &HashMap<&'a str, Guard<'a>>, side: usize) -> Vec<Guard<'a>> {
        let call = |statement: &&'a Statement| {
            let name = statement.callees().find(|name| {
                helpers.contains_key(name)
                    && kind_of(name).is_none()
                    && Some(*name) != statement.function_name()
            })?;
            let function = self.file.outlines()[side]
                .function_around(statement)
                .map(|(name, _)| name);
            let kind = if helpers[name].kind == Kind::Refusal {
                Kind::Validation
            } else {
                helpers[name].kind
            };
            Some(Guard {
                kind,
                name,
                statement,
                function,
                is_plain: helpers[name].is_plain
                    && (kind != Kind::Escaping || helpers[name].statement.bare.contains("replace")),
            })
        };
        self.statements[side].iter().filter_map(call).collect()
    }
}

/// The short functions that only this side of the change has and that hold a guard, each with its plainest one.
fn helpers<'a>(edits: &[Edit<'a>], side: usize) -> HashMap<&'a str, Guard<'a>> {
    let defined = |side: usize| {
        let heads = edits
            .iter()
            .flat_map(move |edit| edit.statements[side].iter().map(move |it| (edit, *it)));
        heads.filter_map(move |(edit, head)| {
            Some((
                head.function_name()?,
                edit.file.outlines()[side].body(head).len(),
            ))
        })
    };
    let others: HashSet<_> = defined(1 - side).map(|(name, _)| name).collect();
    // A long function that goes did more than guard. One that comes may guard among other things.
    let own: HashSet<_> = defined(side)
        .filter(|(name, size)| !others.contains(name) && (side == 1 || *size <= FEW_STATEMENTS))
        .map(|(name, _)| name)
        .collect();
    let mut guards: Vec<_> = edits.iter().flat_map(|edit| &edit.guards[side]).collect();
    guards.sort_by_key(|guard| guard.is_plain);
    guards
        .into_iter()
        .filter_map(|guard| Some((*own.get(guard.function?)?, *guard)))
        .collect()
}

impl Kind {
    /// Those of one group can take each other's place, as when a refusal moves into a validator.
    fn group(self) -> Self {
        match self {
            Self::Access | Self::Validation => Self::Refusal,
            other => other,
        }
    }
}

impl Guard<'_> {
    fn is_like(&self, other: &Self) -> bool {
        let own: HashSet<_> = words(&self.statement.code).collect();
        let shared = words(&other.statement.code)
            .filter(|word| own.contains(word))
            .count();
        self.kind == other.kind
            && self.name == other.name
            && (!self.name.is_empty() || 3 * shared >= 2 * own.len())
    }

    fn objection(&self, file: &FileChange) -> Objection {
        let name = self.name;
        let what = match self.kind {
            Kind::Escaping => format!("the call of `{name}`, which made a value harmless"),
            Kind::Access => format!("the check of permission `{name}`"),
            Kind::Validation => format!("the validation by `{name}`"),
            Kind::Defence => format!("the defence `{name}`"),
            Kind::Refusal => "a check that refused some input".into(),
        };
        // A refusal that goes from an otherwise untouched function was not redesigned away.
        let after = &file.outlines()[1];
        let is_only_cut = self.kind == Kind::Refusal
            && !after
                .changed()
                .any(|it| after.function_around(it).map(|(name, _)| name) == self.function)
            && is_about_input(self.statement)
            && !is_about_the_program(self.statement);
        let reason = format!(
            "The change removes {what}. The code that it protected stays, and nothing takes its place."
        );
        REMOVED.at_removed(
            file,
            self.statement.line,
            self.is_plain || is_only_cut,
            reason,
        )
    }
}

/// Whether a condition is about an error that came back, or about a switch, and not about a value from outside.
fn is_about_the_program(condition: &Statement) -> bool {
    let test = condition.bare.rsplit(';').next().unwrap_or_default();
    (mentions(test, "err") && !condition.bare.starts_with("if _,"))
        || (words(test).count() == 1 && condition.bare.contains("();"))
}

/// Whether a condition asks more than that a value is there.
fn is_about_input(condition: &Statement) -> bool {
    condition
        .callees()
        .any(|name| name != "if" && !condition.bare.contains(&format!("{name}()")))
        || contains_any(&condition.bare, "< >")
        || condition.has_word("in")
}

fn guards_in<'a>(outline: &'a Outline, statement: &'a Statement) -> Vec<Guard<'a>> {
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

/// A condition about security that loses one of its terms.
fn narrowed_condition(file: &FileChange) -> Option<Objection> {
    let [before, after] = file.outlines();
    let terms = |statement: &Statement| -> Vec<String> {
        let is_joint =
            |token: &Token| matches!(token, Token::Mark("&&" | "||") | Token::Name("and" | "or"));
        let mut key = statement.key();
        if statement.is_condition() {
            key.truncate(
                key.iter()
                    .position(|token| listed("throw raise return", token.text()))
                    .unwrap_or(key.len()),
            );
        }
        key.retain(|token| !matches!(token.text(), "if" | "return" | ":" | "elif" | "else"));
        key.split(is_joint)
            .map(|term| {
                term.iter()
                    .map(|token| token.text())
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect()
    };
    let added = after.missing_from(before);
    before
        .missing_from(after)
        .into_iter()
        .take(MAX_GUARDS)
        .find_map(|old| {
            let old_terms = terms(old);
            if old_terms.len() < 2 {
                return None;
            }
            let function = before.function_around(old).map(|(name, _)| name);
            let is_successor = |new: &&&Statement| {
                after.function_around(new).map(|(name, _)| name) == function
                    && terms(new).len() < old_terms.len()
                    && terms(new).iter().all(|term| old_terms.contains(term))
            };
            let kept = terms(added.iter().take(MAX_GUARDS).find(is_successor)?);
            let dropped = old_terms.iter().find(|term| !kept.contains(term))?;
            let is_about_security = refusal(before, old) == Some(true)
                || function.is_some_and(|name| kind_of(name).is_some())
                || mentions(dropped, ROLES)
                || holds_any(
                    dropped,
                    &["POST", "submitted", "proto", "..", "netloc", "scheme"],
                )
                || words(dropped).any(|name| kind_of(name).is_some());
            // A term that is written elsewhere has only moved.
            let has_moved = added.iter().take(MAX_GUARDS).any(|new| {
                terms(new)
                    .iter()
                    .any(|term| term.contains(dropped.as_str()))
            });
            let is_split = added
                .iter()
                .filter(|new| {
                    new.is_condition()
                        && after.function_around(new).map(|(name, _)| name) == function
                })
                .count()
                > 1;
            (is_about_security && !has_moved && !is_split).then(|| {
                REMOVED.at_removed(
                    file,
                    old.line,
                    true,
                    "The change drops one term from a condition that guards the code.",
                )
            })
        })
}

/// Code that goes together with a comment which says what attack it stops.
fn explained_defence(change: &Change, file: &FileChange) -> Option<Objection> {
    let [before, after] = file.outlines();
    let names_an_attack = |text: &str| {
        mentions(text, ATTACKS)
            || holds_any(
                &text.to_lowercase(),
                &[
                    "for security",
                    "security:",
                    "open redirect",
                    "denial of service",
                ],
            )
    };
    let is_still_said = || {
        change
            .texts()
            .filter(|it| is_product_code(&it.path))
            .any(|it| it.added().any(|(_, line)| names_an_attack(line)))
    };
    let removed = before.missing_from(after);
    let removed_lines: HashSet<_> = file.removed().map(|(number, _)| number).collect();
    let mut comments = before.comments.iter().filter(|(line, text)| {
        removed_lines.contains(line) && names_an_attack(text) && !file.after.contains(text.trim())
    });
    let statement = comments.find_map(|(line, _)| {
        let statement = removed
            .iter()
            .find(|it| (*line..line + 6).contains(&it.line))?;
        let function = before.function_around(statement)?.0;
        after
            .functions_named(function)
            .next()
            .is_some()
            .then_some(statement)
    })?;
    let reason = "The change removes code whose comment says that it stops an attack, and the function around it stays.";
    (!is_still_said()).then(|| REMOVED.at_removed(file, statement.line, true, reason))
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

fn kind_of(name: &str) -> Option<Kind> {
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
fn refusal<'a>(outline: &'a Outline, statement: &'a Statement) -> Option<bool> {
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

/// Whether the function around the guard stays, and still uses a value that the guard was about.
fn protects_what_stays(file: &FileChange, guard: &Guard) -> bool {
    let [before, after] = file.outlines();
    let statement = guard.statement;
    let has_successor = |old: &Statement| {
        !old.is_changed
            || old
                .function_name()
                .is_some_and(|name| after.functions_named(name).next().is_some())
    };
    if statement.is_decorator() {
        return before
            .following(statement)
            .find(|it| !it.is_decorator())
            .is_some_and(has_successor);
    }
    let function = before.function_around(statement);
    if file.status != Status::Changed || function.is_some_and(|(_, head)| !has_successor(head)) {
        return false;
    }
    // A guard that goes with the rest of its block has nothing left to protect.
    let neighbours = before
        .following(statement)
        .filter(|it| guards_in(before, it).is_empty());
    let mut neighbours = neighbours.take(3).peekable();
    let lives_on = |old: &Statement| {
        let own: HashSet<_> = old.words().collect();
        !old.is_changed
            || after.changed().any(|new| {
                3 * new.words().filter(|word| own.contains(word)).count()
                    >= 2 * own.len().max(new.words().count())
            })
    };
    let is_edited_in_place = || {
        let own: HashSet<_> = statement.words().collect();
        after.changed().any(|new| {
            new.words().count() > 1
                && new.words().all(|word| own.contains(word))
                && 2 * new.words().count() >= own.len().saturating_sub(2)
        })
    };
    let is_own_statement =
        statement.is_condition() || statement.callees().count() <= 2 || guard.kind == Kind::Defence;
    let is_reassignment = function.is_none()
        || statement.bare.split_once('=').is_none_or(|(target, _)| {
            statement.is_condition()
                || words(target)
                    .last()
                    .is_some_and(|name| after.statements.iter().any(|it| it.has_word(name)))
        });
    let block_stays = if neighbours.peek().is_some() {
        neighbours.any(lives_on)
    } else {
        before.parent(statement).is_some_and(|it| !it.is_changed)
    };
    is_edited_in_place() || (is_own_statement && is_reassignment && block_stays)
}

/// A line of a template that is the same as before but for its escaping.
fn unescaped_in_template(file: &FileChange) -> Option<Objection> {
    let is_markup = super::raw_html::is_template(&file.path) && Family::of(&file.path).is_none();
    if !is_markup || is_test_file(&file.path) || is_incidental(&file.path) {
        return None;
    }
    let protects =
        |word: &str| kind_of(word) == Some(Kind::Escaping) || mentions(word, "csrf xsrf");
    let count = |text: &str| words(text).filter(|word| protects(word)).count();
    if count(&file.after) >= count(&file.before) {
        return None;
    }
    file.removed().take(500).find_map(|(number, old)| {
        let name = words(old).find(|word| protects(word))?;
        let rest = || words(old).filter(|word| !protects(word));
        let is_form_token = mentions(name, "csrf xsrf")
            && file.after.contains("<form")
            && !file.removed().any(|(_, it)| it.contains("<form"));
        let stays = is_form_token
            || file
                .added()
                .any(|(_, new)| rest().next().is_some() && words(new).eq(rest()));
        stays.then(|| {
            REMOVED.at_removed(
                file,
                number,
                true,
                format!("The change removes `{name}` from markup that stays."),
            )
        })
    })
}
