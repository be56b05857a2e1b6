//! The patterns that exceptions and team rules are written in. A malformed one is an error when its file loads.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use gateward_observe::{Project, os};

/// A glob for one word of a command, in which `*` matches slashes too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct WordPattern(pub String);

impl TryFrom<String> for WordPattern {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        validate(&glob).map(|()| Self(glob))
    }
}

impl WordPattern {
    pub fn matches(&self, word: &str) -> bool {
        word_matches(&self.0, word)
    }
}

fn word_matches(glob: &str, word: &str) -> bool {
    glob == word || glob_match(glob.replace('/', "\0"), word.replace('/', "\0"))
}

fn validate(glob: &str) -> Result<(), String> {
    if glob.is_empty() || glob.starts_with('!') {
        return Err(format!(
            "the pattern {glob:?} is empty or starts with `!`, which isn't supported"
        ));
    }
    fast_glob::validate(glob).map_err(|error| format!("the pattern {glob:?} has an {error}"))
}

/// A regular expression. It is compiled only when a call needs it, and `gateward doctor` reports a malformed one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TextPattern(pub String);

impl TextPattern {
    pub fn compile(&self) -> Result<Regex, String> {
        Regex::new(&self.0)
            .map_err(|error| format!("the pattern {:?} is malformed: {error}", self.0))
    }
}

/// A glob as in `.gitignore`: from the project's root, or at any depth if it has no slash. It may also start at `~/`
/// or `/`. A folder's pattern covers all that is in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct PathPattern(pub String);

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(glob: String) -> Result<Self, String> {
        validate(&glob).map(|()| Self(glob))
    }
}

impl PathPattern {
    /// A relative `path` starts at the project's root.
    pub fn covers(&self, project: &Project, path: &Path) -> bool {
        let (base, glob) = self.anchor(project);
        let path = project.root.join(path);
        let Ok(inside) = path.strip_prefix(base) else {
            return false;
        };
        let glob = glob.strip_suffix("/**").unwrap_or(&glob);
        inside
            .ancestors()
            .any(|above| glob_match(glob, os::path_bytes(above)))
    }

    /// The deepest path that everything which matches lies in.
    pub fn fixed_part(&self, project: &Project) -> PathBuf {
        let (base, glob) = self.anchor(project);
        base.join(
            glob.split('/')
                .take_while(|name| !has_wildcard(name))
                .collect::<PathBuf>(),
        )
    }

    fn anchor<'a>(&self, project: &'a Project) -> (&'a Path, String) {
        let glob = self.0.trim_end_matches('/');
        match glob.split_once('/') {
            Some(("~", rest)) => (&project.places.home, rest.into()),
            Some(("", rest)) => (Path::new("/"), rest.into()),
            Some((".", rest)) => (&project.root, rest.into()),
            Some(_) => (&project.root, glob.into()),
            None => (&project.root, format!("**/{glob}")),
        }
    }
}

fn has_wildcard(glob: &str) -> bool {
    glob.contains(['*', '?', '[', '{'])
}

/// A whole command, split into words as a shell would. A word with a wildcard stands for one or more arguments, and
/// a lone `*` for any number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct CommandPattern(pub String);

impl TryFrom<String> for CommandPattern {
    type Error = String;

    fn try_from(command: String) -> Result<Self, String> {
        let words = shlex::split(&command).filter(|words| !words.is_empty());
        let words = words
            .ok_or_else(|| format!("the command {command:?} is empty or has an unclosed quote"))?;
        if words
            .iter()
            .any(|word| matches!(word.as_str(), "&&" | "||" | "|" | ">" | ">>"))
        {
            return Err(format!(
                "the command {command:?} isn't a single step; name a program and its arguments"
            ));
        }
        words
            .iter()
            .filter(|word| has_wildcard(word))
            .try_for_each(|word| validate(word))?;
        Ok(Self(command))
    }
}

impl CommandPattern {
    /// `program` is a base name.
    pub fn matches(&self, program: &str, arguments: &[String], home: &Path) -> bool {
        let words = shlex::split(&self.0).unwrap_or_default();
        let Some((first, globs)) = words.split_first() else {
            return false;
        };
        if !word_matches(first.rsplit('/').next().unwrap_or(first), program) {
            return false;
        }
        // `reached[n]` says whether the globs so far can take up exactly `n` arguments.
        let mut reached: Vec<bool> = (0..=arguments.len()).map(|count| count == 0).collect();
        for glob in globs {
            let glob = glob
                .strip_prefix("~/")
                .map_or_else(|| glob.clone(), |rest| format!("{}/{rest}", home.display()));
            let (any, repeats) = (glob == "*", has_wildcard(&glob));
            // `scratch/*` must not take `scratch/../src`.
            let takes = |word: &str| {
                any || glob == word
                    || word_matches(&glob, word) && word.split('/').all(|name| name != "..")
            };
            let mut next = vec![any && reached[0]];
            for (index, argument) in arguments.iter().enumerate() {
                next.push(
                    any && reached[index + 1]
                        || (reached[index] || repeats && next[index]) && takes(argument),
                );
            }
            reached = next;
        }
        reached[arguments.len()]
    }
}
