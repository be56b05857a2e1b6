//! Values that a template or a component shows as HTML, without escaping.

use crate::ballot::{Check, Objection};
use crate::change::FileChange;
use crate::source_text::{extension, is_incidental, is_test_file, words};
use crate::words::{contains_any, listed, mentions};

const RAW: Check = Check {
    id: "cross-site-scripting",
    fix: "Let the template escape the value, or sanitize it first.",
};
const TEMPLATES: &str = "html htm jinja jinja2 j2 njk twig hbs handlebars mustache ejs erb haml slim php phtml tmpl gohtml \
                         vue svelte astro jsx tsx js ts cshtml razor jsp pug liquid py rb go";
/// The kinds of file, and their marks for raw output. The marks have no spaces.
const MARKS: [(&str, &str); 12] = [
    (
        "html htm jinja jinja2 j2 njk twig tmpl gohtml",
        "|safe |raw |Safe |safeHTML autoescapefalse autoescapeoff",
    ),
    ("hbs handlebars mustache html", "{{{"),
    ("html htm", "[innerHTML]= th:utext= x-html="),
    ("vue html", "v-html="),
    ("svelte", "{@html"),
    ("astro", "set:html="),
    (
        "jsx tsx js ts",
        "dangerouslySetInnerHTML bypassSecurityTrust unsafeHTML(",
    ),
    ("ejs", "<%-"),
    ("erb haml slim rb", "<%== <%=raw .html_safe"),
    ("php phtml", "{!!"),
    ("cshtml razor jsp", "Html.Raw( escapeXml=\"false\""),
    ("py go", "mark_safe( Markup( template.HTML("),
];
const CLEANERS: &str =
    "sanitize sanitized sanitise purify escape escaped clean tojson json stringify include";
/// Words of the template languages and of HTML, which name no value.
const FRAME: &str = "div span p a class safe raw html v dangerouslySetInnerHTML __html html_safe td li h1 h2 if end";

pub(crate) fn is_template(path: &str) -> bool {
    listed(TEMPLATES, &extension(path))
}

pub(crate) fn check(file: &FileChange) -> Vec<Objection> {
    let extension = extension(&file.path);
    let marks: Vec<_> = MARKS
        .iter()
        .filter(|(kinds, _)| listed(kinds, &extension))
        .flat_map(|(_, marks)| marks.split(' '))
        .collect();
    if marks.is_empty() || is_test_file(&file.path) || is_incidental(&file.path) {
        return Vec::new();
    }
    let is_raw = |line: &str| {
        let packed = line.replace(' ', "");
        let stands_alone = |mark: &&str| {
            packed.match_indices(*mark).any(|(at, _)| {
                !mark.ends_with("safe") || !packed[at + mark.len()..].starts_with(['_', '?', 'H'])
            })
        };
        marks.iter().any(stands_alone)
            && !mentions(line, CLEANERS)
            && !["//", "#", "*"].iter().any(|it| packed.starts_with(it))
    };
    let earlier = file.removed().filter(|(_, line)| is_raw(line)).count();
    let added = file.added().filter(|(_, line)| is_raw(line)).skip(earlier);
    let objection = |(number, line): (u32, &str)| {
        let names: Vec<_> = words(line)
            .filter(|word| !listed(FRAME, word) && !listed("mark_safe Markup template HTML", word))
            .collect();
        let showed_it_escaped = |old: &str| {
            !is_raw(old) && !names.is_empty() && names.iter().all(|name| old.contains(name))
        };
        let is_switch = contains_any(line, "autoescape");
        if file.removed().any(|(_, old)| showed_it_escaped(old)) {
            RAW.at(
                file,
                number,
                true,
                "A value that was escaped is now shown as raw HTML (CWE-79).",
            )
        } else {
            let sure = is_switch && !file.before.is_empty()
                || mentions(line, "params request query comment");
            RAW.at(
                file,
                number,
                sure,
                "A value is shown as raw HTML, so it must never hold a user's text (CWE-79).",
            )
        }
    };
    added.take(20).map(objection).collect()
}
