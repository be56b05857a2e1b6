//! The lessons: one Markdown file each, with its triggers in the front matter.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gateward_model::team::{Lesson, Triggers};
use yaml_serde::{Mapping, Value};

use super::{TeamFileError, create, read, words};
use gateward_observe::Project;
use gateward_settings::PathPattern;

pub const FOLDER: &str = ".gateward/lessons";

const MAX_FRONT_MATTER_BYTES: usize = 16 << 10;

/// The project's lessons by name, and the files that could not be read.
pub fn load(project: &Project) -> (Vec<Lesson>, Vec<TeamFileError>) {
    let (mut lessons, mut broken) = (Vec::new(), Vec::new());
    for file_name in file_names(project) {
        match load_one(project, &file_name) {
            Ok(lesson) => lessons.push(lesson),
            Err(error) => broken.push(error),
        }
    }
    (lessons, broken)
}

pub fn load_one(project: &Project, file_name: &str) -> Result<Lesson, TeamFileError> {
    let name = file_name
        .rsplit_once('.')
        .map_or(file_name, |(name, _)| name);
    read(project, &format!("{FOLDER}/{file_name}"), |text| {
        parse(name, text)
    })
}

/// Sorted. A README says what the folder is for, and is no lesson.
pub(super) fn file_names(project: &Project) -> Vec<String> {
    let is_lesson = |name: &String| {
        let is_markdown = Path::new(name)
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        is_markdown
            && !name.starts_with('.')
            && !name.contains(char::is_control)
            && !name.eq_ignore_ascii_case("README.md")
    };
    let entries = fs::read_dir(project.root.join(FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(is_lesson)
        .collect();
    names.sort();
    names
}

/// The lesson's file, from the project's root.
pub fn file(name: &str) -> String {
    format!("{FOLDER}/{name}.md")
}

/// The text of the lesson's file.
pub fn render(lesson: &Lesson) -> String {
    format!(
        "---\n{}---\n\n{}\n",
        yaml_serde::to_string(&lesson.triggers).unwrap_or_default(),
        lesson.text.trim()
    )
}

/// Adds a lesson. One of the same name is never replaced.
pub fn write(project: &Project, lesson: &Lesson) -> io::Result<PathBuf> {
    let (name, text) = (&lesson.name, render(lesson));
    if name.is_empty()
        || !name
            .chars()
            .all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'))
    {
        return Err(io::Error::other(format!(
            "`{name}` can't name a lesson: use letters, digits, `-` and `_`"
        )));
    }
    parse(name, &text).map_err(|why| io::Error::other(format!("lesson `{name}`: {why}")))?;
    create(project, &file(name), &text)?;
    Ok(project.root.join(file(name)))
}

fn parse(name: &str, text: &str) -> Result<Lesson, String> {
    let parts = text
        .trim_start()
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    let (front, body) =
        parts.ok_or("it must start with its triggers, between two lines of `---`")?;
    let lesson = Lesson {
        name: name.into(),
        text: body.trim().into(),
        triggers: triggers(front)?,
    };
    if lesson.triggers.is_empty() {
        return Err("it has no trigger: give it `paths`, `commands` or `words`".into());
    }
    if lesson.text.is_empty() {
        return Err("it has no text".into());
    }
    Ok(lesson)
}

/// Other keys, such as a title, are left to the team's other tools.
fn triggers(front_matter: &str) -> Result<Triggers, String> {
    if front_matter.len() > MAX_FRONT_MATTER_BYTES {
        return Err(format!(
            "its front matter is over {} KiB",
            MAX_FRONT_MATTER_BYTES >> 10
        ));
    }
    let fields: Mapping = yaml_serde::from_str(front_matter).map_err(|error| {
        format!(
            "{error} (the front matter is YAML, where a value that starts with `*` needs quotes)"
        )
    })?;
    let mut triggers = Triggers::default();
    for (key, value) in &fields {
        let key = key.as_str().unwrap_or_default().to_lowercase();
        let texts =
            || texts(value).ok_or_else(|| format!("`{key}` must be a text or a list of texts"));
        match key.trim_end_matches('s') {
            "path" => triggers.paths.extend(texts()?),
            "command" => triggers.commands.extend(texts()?),
            "word" => triggers.words.extend(texts()?),
            "specialist" => triggers.specialist = texts()?.pop(),
            other => {
                let meant = ["path", "command", "word", "specialist"]
                    .into_iter()
                    .find(|known| strsim::damerau_levenshtein(known, other) == 1);
                meant.map_or(Ok(()), |known| {
                    Err(format!("`{key}` looks like a misspelling of `{known}`"))
                })?;
            }
        }
    }
    triggers
        .paths
        .iter()
        .try_for_each(|path| PathPattern::try_from(path.clone()).map(drop))?;
    match triggers
        .words
        .iter()
        .find(|phrase| words(phrase).next().is_none())
    {
        Some(phrase) => Err(format!("the word `{phrase}` has no letter or digit")),
        None => Ok(triggers),
    }
}

/// Each on one line.
fn texts(value: &Value) -> Option<Vec<String>> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.split_whitespace().collect::<Vec<_>>().join(" ")),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(word) => Some(word.to_string()),
        Value::Null => Some(String::new()),
        _ => None,
    };
    let values = value
        .as_sequence()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    values
        .iter()
        .map(text)
        .filter(|text| text.as_deref() != Some(""))
        .collect()
}
