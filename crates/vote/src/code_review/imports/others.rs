//! Go, Rust and Ruby.

use super::{Missing, manifests};
use crate::change::FileChange;
use crate::outline::{Statement, Token};
use crate::project_files::{ProjectFiles, joined, resolved};
use crate::source_text::{folder, words};
use crate::words::listed;

fn texts(statement: &Statement) -> impl Iterator<Item = &str> {
    statement
        .tokens()
        .filter(|token| matches!(token, Token::Text(_)))
        .map(Token::text)
}

pub(super) fn missing_in_go(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let (manifest, text) = manifests(files, &file.path, "go.mod").into_iter().next()?;
    let own = text
        .lines()
        .find_map(|line| line.strip_prefix("module "))?
        .trim();
    let inside = |module: &str, path: &'_ str| -> Option<String> {
        let rest = path.strip_prefix(module)?;
        (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_start_matches('/').into())
    };
    let modules = || {
        text.split_whitespace()
            .filter(|word| word.contains('.') && *word != own)
    };
    let mut new = texts(statement).filter(|path| !file.before.contains(&format!("\"{path}\"")));
    new.find_map(|path| {
        // The standard library's paths have no host.
        let is_foreign = path.split('/').next()?.contains('.');
        match inside(own, path) {
            _ if modules().any(|module| inside(module, path).is_some()) => None,
            Some(rest) => (!rest.is_empty() && !files.exists(&joined(folder(&manifest), &rest)))
                .then(|| Missing::File(path.into())),
            None => (is_foreign && !files.exists("go.work")).then(|| Missing::Package {
                name: path.into(),
                manifest: manifest.clone(),
            }),
        }
    })
}

pub(super) fn missing_in_rust(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let outline = &file.outlines()[1];
    let mut path = statement
        .words()
        .skip_while(|word| !matches!(*word, "use" | "mod"));
    let (keyword, name) = (path.next()?, path.next()?);
    if keyword == "mod" {
        let is_plain = statement.bare.ends_with(';')
            && !statement.bare.starts_with('#')
            && outline.parent(statement).is_none()
            && outline.decorators(statement).next().is_none();
        let folders = [folder(&file.path), file.path.trim_end_matches(".rs")];
        let exists = folders.iter().any(|it| {
            files.exists(&joined(it, name)) || files.exists(&joined(it, &format!("{name}.rs")))
        });
        return (is_plain && !exists).then(|| Missing::File(name.into()));
    }
    let is_local = name.starts_with(char::is_uppercase)
        || words(&file.before).any(|word| word == name)
        || [
            format!("mod {name}"),
            format!("::{name}"),
            format!(" {name},"),
            "::*".into(),
        ]
        .iter()
        .any(|it| file.after.contains(it));
    if is_local || listed("std core alloc crate self super proc_macro test", name) {
        return None;
    }
    let (manifest, text) = manifests(files, &file.path, "Cargo.toml")
        .into_iter()
        .next()?;
    (!text.replace('-', "_").contains(name)).then(|| Missing::Package {
        name: name.into(),
        manifest,
    })
}

pub(super) fn missing_in_ruby(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let [Token::Name("require_relative"), Token::Text(relative)] = statement.key()[..] else {
        return None;
    };
    let path = resolved(folder(&file.path), relative)?;
    let exists =
        files.exists(&format!("{path}.rb")) || files.exists(&path) || relative.contains('#');
    (!exists).then(|| Missing::File(relative.into()))
}
