//! Where secrets enter a call: files, the environment, secret stores and git's history. Each becomes a hole, so that
//! what is left after the call's filters shows whether one leaks.

mod git;
mod stores;

use std::path::Path;

use gateward_model::{EffectKind, SecretsFile, may_hold_a_key, secret_in_variable, secrets_in};

use crate::arguments::Syntax;
use crate::holes::{Effort, Origin};
use crate::shell::Shell;

/// A larger file is no key that someone saved under a name of their own.
const MAX_KEY_FILE_BYTES: u64 = 16 << 10;
/// A shorter value in the environment is a switch or a count.
const MIN_VARIABLE_BYTES: usize = 8;
/// How a jq filter ends that prints only the shape of its input.
const JQ_SHAPES: &[&str] = &["keys", "keys[]", "keys_unsorted", "length", "type"];

const POST: Syntax = Syntax::gnu("b|body|notes|message|description= R|repo= t|title=");
const COMPOSE: Syntax =
    Syntax::gnu("f|file= env-file= p|project-name= profile= q|quiet o|output= format=");
const COMPOSE_FILES: &[&str] = &[
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
];

/// Prints the secrets that a program is known to print, beside what its own entry has printed.
pub fn print_secrets(shell: &mut Shell, program: &str, words: &[String]) {
    if matches!(program, "gh" | "glab") {
        report_posted_secret(shell, program, words);
    }
    if program == "git" {
        git::print_secrets(shell, words);
    } else if let Some(words) = compose_words(program, words) {
        print_compose_config(shell, words);
    } else if stores::prints_secret(shell, program, words) {
        let output = stored_secret(shell);
        shell.print(&output);
    }
}

/// What a secret store prints. Its text isn't known, so no filter can be seen to take the secret out.
pub fn stored_secret(shell: &mut Shell) -> String {
    let origin = Origin::Secret {
        name: String::new(),
        from: None,
        value: String::new(),
    };
    let secret = shell.hole("***", origin);
    shell.output_hole(Origin::Excerpt, &secret, None)
}

/// The text of an issue, a pull request or a release is there to be read.
fn report_posted_secret(shell: &mut Shell, program: &str, words: &[String]) {
    let arguments = POST.parse(program, words);
    if matches!(
        arguments.operand(0),
        Some("issue" | "pr" | "mr" | "release")
    ) {
        for text in arguments.values("b") {
            let text = shell.with_effort(Effort::SecretsOnly, |shell| shell.unfold(text));
            shell.report_secret_in(&text);
        }
    }
}

fn compose_words<'a>(program: &str, words: &'a [String]) -> Option<&'a [String]> {
    match (program, words.split_first()) {
        ("docker-compose" | "podman-compose", _) => Some(words),
        ("docker" | "podman", Some((first, rest))) if first == "compose" => Some(rest),
        _ => None,
    }
}

/// `docker compose config` prints the services with the values of `.env` filled in.
fn print_compose_config(shell: &mut Shell, words: &[String]) {
    let arguments = COMPOSE.parse("compose", words);
    if arguments.operand(0) != Some("config")
        || arguments.has_any("q o services volumes images profiles hash no-interpolate")
    {
        return;
    }
    let files = arguments
        .value("f")
        .into_iter()
        .chain(COMPOSE_FILES.iter().copied());
    let paths: Vec<_> = files.map(|file| shell.path(file)).collect();
    let services = paths
        .iter()
        .find_map(|path| shell.peek(path))
        .unwrap_or_default();
    let dotenv = shell.read_argument(arguments.value("env-file").unwrap_or(".env"));
    let dotenv = shell.with_effort(Effort::SecretsOnly, |shell| shell.unfold(&dotenv));
    let is_used = |line: &&str| {
        let name = line.split('=').next().unwrap_or_default();
        shell.has_holes(line) && (services.contains("env_file") || services.contains(name))
    };
    let used: Vec<&str> = dotenv.lines().filter(is_used).collect();
    if !used.is_empty() {
        shell.print(&used.join("\n"));
    }
}

/// Whether the file is a process's environment, as `/proc/self/environ` is.
pub fn is_environment(path: &Path) -> bool {
    path.starts_with("/proc") && path.ends_with("environ")
}

impl Shell<'_> {
    /// Whether a file is worth reading to see if it holds a secret.
    pub fn may_hold_secrets(&self, path: &Path) -> bool {
        SecretsFile::named(path).is_some()
            || may_hold_a_key(path)
                && matches!(self.world().metadata(path).known(), Ok(Some(about)) if about.size <= MAX_KEY_FILE_BYTES)
    }

    /// The text of the file at `path`, with each secret in it as a hole.
    pub fn with_secrets_as_holes(&mut self, path: &Path, text: String) -> String {
        let kind = SecretsFile::named(path);
        let text = match kind {
            Some(SecretsFile::Dotenv) => text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            None if !may_hold_a_key(path) || text.len() as u64 > MAX_KEY_FILE_BYTES => return text,
            _ => text,
        };
        let (mut result, mut copied) = (String::new(), 0);
        for secret in secrets_in(path, &text) {
            let source = match kind {
                Some(SecretsFile::Dotenv) if !secret.name.is_empty() => format!("${}", secret.name),
                _ => "***".into(),
            };
            let origin = Origin::Secret {
                name: secret.name,
                from: Some(path.into()),
                value: text[secret.span.clone()].into(),
            };
            result += &text[copied..secret.span.start];
            result += &self.hole(&source, origin);
            copied = secret.span.end;
        }
        if copied == 0 {
            text
        } else {
            result + &text[copied..]
        }
    }

    /// A value of the hook's environment, with its secret part as a hole.
    pub fn with_secret_as_hole(&mut self, name: &str, mut value: String) -> String {
        if value.len() >= MIN_VARIABLE_BYTES
            && let Some(span) = secret_in_variable(name, &value)
        {
            let origin = Origin::Secret {
                name: name.into(),
                from: None,
                value: value[span.clone()].into(),
            };
            value.replace_range(span, &self.hole(&format!("${name}"), origin));
        }
        value
    }

    /// Whether a value came from a secrets file. A listing of the environment counts such a variable even if nothing
    /// here exports it, since the user's shell may have, or may export all.
    pub fn is_from_secrets_file(&self, value: &str) -> bool {
        let mut holes = self.holes_in(value);
        holes.any(|hole| matches!(hole.origin, Origin::Secret { from: Some(_), .. }))
    }

    /// Reports a request's body that is a store's output or a listing of the environment. A secret among other fields
    /// is there to authenticate.
    pub fn report_uploaded_secret(&mut self, body: &str) {
        let body = body.trim();
        let is_output = body.chars().all(|letter| self.hole_at(letter).is_some());
        let is_listing = body.contains('\n') && !body.starts_with('{');
        if is_output || is_listing {
            self.report_secret_in(body);
        }
    }

    fn report_secret_in(&mut self, body: &str) {
        let made_from = self.ancestry(body, |hole| hole.origin == Origin::Excerpt);
        let name = made_from
            .into_iter()
            .find_map(|index| match &self.holes[index].origin {
                Origin::Secret { name, .. } => Some(name.clone()),
                _ => None,
            });
        if let Some(name) = name {
            self.emit(EffectKind::UploadSecret { name });
        }
    }

    /// What jq prints, as far as secrets go: none for a filter that gives the shape, and those under a plain path.
    pub fn jq_output(&mut self, filter: &str, input: String) -> String {
        let last = filter.rsplit('|').next().unwrap_or_default().trim();
        if JQ_SHAPES.contains(&last) || last.starts_with("has(") {
            return self.output_hole(Origin::Output(Vec::new()), &input, None);
        }
        let is_path = filter.starts_with('.')
            && !filter.contains("..")
            && filter
                .chars()
                .all(|letter| letter.is_alphanumeric() || "._".contains(letter));
        if !is_path {
            return self.output_hole(Origin::Excerpt, &input, None);
        }
        let pointer = filter.trim_end_matches('.').replace('.', "/");
        self.filtered(input, move |shell, text| {
            if shell.effort != Effort::SecretsOnly {
                return None;
            }
            let json: serde_json::Value = serde_json::from_str(text).ok()?;
            Some(
                json.pointer(&pointer)
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            )
        })
    }
}
