//! What git's reading commands print, for when that text feeds a command that destroys.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gix::bstr::ByteSlice;

use super::ignore::Patterns;
use super::{FileState, Name, Pathspec, Repository, Work, joined};

/// Past this many files a listing counts as unknown.
const MAX_LISTED: usize = 50_000;

/// What `git ARGUMENTS` would print in `folder`. There is no answer for a command or an option not known here.
pub fn output(folder: &Path, arguments: &[String]) -> Option<String> {
    let (command, rest) = arguments.split_first()?;
    let print = match command.as_str() {
        "-C" => {
            return output(
                &crate::os::canonicalize(&folder.join(rest.first()?)).ok()?,
                rest.get(1..)?,
            );
        }
        "--no-pager" | "-P" => return output(folder, rest),
        "rev-parse" => rev_parse,
        "symbolic-ref" => symbolic_ref,
        "ls-files" => ls_files,
        "diff" => diff,
        "status" => status,
        "branch" => branch,
        "tag" => tag,
        "show" => show,
        "stash" => stash,
        "config" if rest.first().is_some_and(|option| option == "--file") => {
            return config_in_file(rest.get(1..)?);
        }
        "config" => config,
        "check-ignore" => check_ignore,
        _ => return None,
    };
    let request = Request::new(Repository::around(folder)?, folder, rest);
    let printed = print(&request)?;
    // A listing that leaves out what couldn't be read is not known.
    let lists_refs = command == "branch" || command == "tag";
    let repository = &request.repository;
    if repository.failure().is_some()
        || (lists_refs && repository.unreadable_references().is_some())
    {
        return None;
    }
    Some(printed)
}

struct Request<'a> {
    repository: Repository,
    folder: &'a Path,
    options: Vec<String>,
    operands: Vec<String>,
}

impl<'a> Request<'a> {
    fn new(repository: Repository, folder: &'a Path, arguments: &[String]) -> Self {
        let (mut options, mut operands, mut words) = (Vec::new(), Vec::new(), arguments.iter());
        while let Some(word) = words.next() {
            match word.strip_prefix('-') {
                Some("-") => operands.extend(words.by_ref().cloned()),
                Some("-format") => {
                    options.extend(words.next().map(|format| format!("--format={format}")))
                }
                Some(long) if long.starts_with('-') => options.push(word.clone()),
                Some(letters) => options.extend(letters.chars().map(|letter| format!("-{letter}"))),
                None => operands.push(word.clone()),
            }
        }
        Self {
            repository,
            folder,
            options,
            operands,
        }
    }

    /// Whether each option is among `known`. One that takes a value is spelled with its `=`.
    fn has_only(&self, known: &str) -> bool {
        let is_known = |option: &String| {
            known
                .split(' ')
                .any(|name| option.split_inclusive('=').next() == Some(name))
        };
        self.options.iter().all(is_known)
    }

    fn has(&self, spellings: &str) -> bool {
        spellings
            .split(' ')
            .any(|name| self.options.iter().any(|option| option == name))
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.options
            .iter()
            .find_map(|option| option.strip_prefix(name))
    }

    fn here(&self) -> Name {
        self.repository
            .name_of(self.folder)
            .unwrap_or_default()
            .into()
    }

    /// A name that git would quote has no answer, unless `-z` turns quoting off.
    fn lines(&self, lines: impl IntoIterator<Item = Name>) -> Option<String> {
        let end = if self.has("-z") { '\0' } else { '\n' };
        let is_plain = |line: &String| {
            end == '\0'
                || line
                    .bytes()
                    .all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte))
        };
        lines
            .into_iter()
            .map(|line| {
                String::from_utf8(line)
                    .ok()
                    .filter(is_plain)
                    .map(|line| format!("{line}{end}"))
            })
            .collect()
    }

    fn changed(&self, paths: &[String]) -> Vec<(Name, FileState)> {
        let (repository, pathspec) = (
            &self.repository,
            Pathspec::new(&self.repository, self.folder, paths),
        );
        let names: BTreeSet<_> = repository
            .touched(b"")
            .into_iter()
            .chain(repository.staged(b""))
            .collect();
        let selected = names.into_iter().filter(|name| pathspec.matches(name));
        selected
            .map(|name| (name.clone(), repository.state(&name)))
            .collect()
    }

    /// The files under `scope` that are not in the index and whose being ignored equals `ignored`, if that is given.
    fn others(&self, scope: &[u8], ignored: Option<bool>) -> Option<BTreeSet<Name>> {
        let repository = &self.repository;
        let options = self.options.iter();
        let excludes = options.filter_map(|option| option.strip_prefix("--exclude="));
        let excludes = Patterns::new(excludes);
        let (mut others, mut pending) = (BTreeSet::new(), vec![scope.to_vec()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(repository.path_of(&folder)).ok()?.flatten() {
                let name = joined(&folder, entry.file_name().as_encoded_bytes());
                let is_folder = entry.file_type().ok()?.is_dir();
                if entry.file_name() == ".git" || repository.entry(&name).is_some() {
                    continue;
                }
                if excludes.ignore(&name, is_folder) == Some(true) {
                    continue;
                }
                let is_wanted =
                    ignored.is_none_or(|ignored| repository.ignores(&name, is_folder) == ignored);
                if is_folder && !entry.path().join(".git").exists() {
                    pending.extend((is_wanted || ignored == Some(true)).then_some(name));
                } else if is_wanted {
                    others.insert(if is_folder { joined(&name, b"") } else { name });
                }
            }
            if others.len() > MAX_LISTED {
                return None;
            }
        }
        Some(others)
    }

    /// `name`, or the highest folder above it in which nothing is tracked.
    fn collapsed(&self, name: Name) -> Name {
        let end = name
            .find_iter("/")
            .find(|end| !self.repository.tracks_files_in(&name[..*end]));
        end.map_or_else(|| name.clone(), |end| name[..=end].to_vec())
    }

    fn short_branch(&self) -> Option<String> {
        Some(
            self.repository
                .branch()?
                .strip_prefix("refs/heads/")?
                .to_owned(),
        )
    }
}

fn rev_parse(request: &Request) -> Option<String> {
    let repository = &request.repository;
    let words: Vec<_> = request
        .options
        .iter()
        .chain(&request.operands)
        .map(String::as_str)
        .collect();
    let line = match words[..] {
        ["--show-toplevel"] => repository.top.to_str()?.to_owned(),
        ["--git-dir" | "--absolute-git-dir"] => repository.git.git_dir().to_str()?.to_owned(),
        ["--git-common-dir"] => repository.common_folder().to_str()?.to_owned(),
        ["--abbrev-ref", "HEAD"] => request.short_branch().unwrap_or("HEAD".into()),
        [revision] | ["--verify", revision] if !revision.starts_with('-') => {
            repository.resolve(revision)?.to_string()
        }
        _ => return None,
    };
    Some(line + "\n")
}

fn symbolic_ref(request: &Request) -> Option<String> {
    if !request.has_only("--short -q --quiet") || request.operands != ["HEAD"] {
        return None;
    }
    Some(
        if request.has("--short") {
            request.short_branch()?
        } else {
            request.repository.branch()?
        } + "\n",
    )
}

fn ls_files(request: &Request) -> Option<String> {
    if !request.has_only(
        "-o --others -m --modified -d --deleted -c --cached -i --ignored --exclude-standard --exclude= -z",
    ) {
        return None;
    }
    // With `-i` the patterns would select files, which isn't worked out here.
    if request.has("-i --ignored") && request.value("--exclude=").is_some() {
        return None;
    }
    let repository = &request.repository;
    let here = &request.here();
    let ignored = request
        .has("--exclude-standard")
        .then(|| request.has("-i --ignored"));
    let mut names = Vec::new();
    if request.has("-c --cached") || !request.has("-o --others -m --modified -d --deleted") {
        names.extend(repository.tracked(here).map(<[u8]>::to_vec));
    }
    if request.has("-m --modified -d --deleted") {
        let modified = request.has("-m --modified");
        let is_listed = |state: &FileState| {
            state.index.is_some()
                && (state.work == Work::Absent || (modified && state.work == Work::Other))
        };
        names.extend(
            request
                .changed(&[])
                .into_iter()
                .filter(|(_, state)| is_listed(state))
                .map(|(name, _)| name),
        );
    }
    names.retain(|name| ignored != Some(true) || repository.ignores(name, false));
    let others = if request.has("-o --others") {
        request.others(here, ignored)?
    } else {
        BTreeSet::new()
    };
    let (pathspec, prefix) = (
        Pathspec::new(repository, request.folder, &request.operands),
        joined(here, b""),
    );
    let reaches_out = request
        .operands
        .iter()
        .any(|spec| spec.starts_with([':', '/']) || spec.contains(".."));
    if reaches_out && !here.is_empty() {
        return None;
    }
    let selected = others
        .into_iter()
        .chain(names)
        .filter(|name| pathspec.matches(name));
    request.lines(selected.filter_map(|name| Some(name.strip_prefix(prefix.as_slice())?.to_vec())))
}

fn diff(request: &Request) -> Option<String> {
    if !request.has_only("--name-only --cached --staged --diff-filter= --no-renames -z")
        || !request.has("--name-only")
    {
        return None;
    }
    let (to_head, paths) = match request.operands.split_first() {
        Some((first, paths)) if first == "HEAD" => (true, paths),
        Some((first, _)) if first.contains("..") || request.repository.resolve(first).is_some() => {
            return None;
        }
        _ => (false, request.operands.as_slice()),
    };
    let letter = |state: &FileState| match letters(state) {
        [staged, _] if request.has("--cached --staged") => staged,
        [b'A', b'D'] if to_head => b' ',
        [staged, unstaged] if to_head && staged != b' ' && unstaged != b'D' => staged,
        [_, unstaged] => unstaged,
    };
    let filter = request
        .value("--diff-filter=")
        .unwrap_or_default()
        .as_bytes();
    let is_listed = |letter: u8| {
        let is_chosen = filter.contains(&letter) || !filter.iter().any(u8::is_ascii_uppercase);
        letter != b' ' && is_chosen && !filter.contains(&letter.to_ascii_lowercase())
    };
    request.lines(
        request
            .changed(paths)
            .into_iter()
            .filter(|(_, state)| is_listed(letter(state)))
            .map(|(name, _)| name),
    )
}

/// The two columns of `git status --porcelain`.
fn letters(state: &FileState) -> [u8; 2] {
    let staged = match (state.head, state.index) {
        _ if state.conflicted => return *b"UU",
        (head, index) if head == index => b' ',
        (None, _) => b'A',
        (_, None) => b'D',
        _ => b'M',
    };
    let unstaged = match state.work {
        _ if state.index.is_none() || state.assumed || state.skipped => b' ',
        Work::AsIndex => b' ',
        Work::Absent => b'D',
        Work::Other => b'M',
    };
    [staged, unstaged]
}

fn status(request: &Request) -> Option<String> {
    if !request.has_only("--porcelain -s --short -z") || !request.operands.is_empty() {
        return None;
    }
    let is_from_the_top =
        request.has("--porcelain") || (request.has("-s --short") && request.here().is_empty());
    if !is_from_the_top {
        return None;
    }
    let changed = request
        .changed(&[])
        .into_iter()
        .map(|(name, state)| (letters(&state), name));
    let untracked: BTreeSet<_> = request
        .others(b"", Some(false))?
        .into_iter()
        .map(|name| request.collapsed(name))
        .collect();
    let rows: Vec<_> = changed
        .filter(|(letters, _)| letters != b"  ")
        .chain(untracked.into_iter().map(|name| (*b"??", name)))
        .collect();
    // Git would quote such a name.
    if !request.has("-z") && rows.iter().any(|(_, name)| name.contains(&b' ')) {
        return None;
    }
    request.lines(
        rows.into_iter()
            .map(|(letters, name)| [&letters[..], b" ", &name].concat()),
    )
}

/// The short names of the refs under `prefix` that match one of the patterns, if there are any.
fn listed_refs(
    request: &Request,
    prefix: &str,
    patterns: &[String],
) -> Vec<(String, gix::ObjectId)> {
    let matches = |name: &str| {
        let matches = |pattern: &String| {
            gix::glob::wildmatch(
                pattern.as_str().into(),
                name.into(),
                gix::glob::wildmatch::Mode::empty(),
            )
        };
        patterns.is_empty() || patterns.iter().any(matches)
    };
    let all = request.repository.references().into_iter();
    all.filter_map(|(name, id)| {
        Some((
            name.strip_prefix(prefix)
                .filter(|name| matches(name))?
                .to_owned(),
            id,
        ))
    })
    .collect()
}

fn branch(request: &Request) -> Option<String> {
    if !request.has_only(
        "--show-current --merged --no-merged --merged= --no-merged= --list -l --format= --no-color",
    ) {
        return None;
    }
    let (repository, current) = (&request.repository, request.short_branch());
    if request.has("--show-current") {
        return Some(current.map(|name| name + "\n").unwrap_or_default());
    }
    let (commit, patterns) = match request.operands.split_first() {
        Some((commit, patterns)) if request.has("--merged --no-merged") => {
            (commit.as_str(), patterns)
        }
        Some(_) if !request.has("--list -l") => return None,
        _ => (
            request
                .value("--merged=")
                .or(request.value("--no-merged="))
                .unwrap_or("HEAD"),
            &request.operands[..],
        ),
    };
    let merged = request
        .value("--merged")
        .map(|_| true)
        .or(request.value("--no-merged").map(|_| false));
    let commit = repository.resolve(commit)?;
    let mut branches = listed_refs(request, "refs/heads/", patterns);
    branches.retain(|(_, id)| {
        merged.is_none_or(|merged| repository.is_ancestor(*id, commit) == merged)
    });
    let line = |(name, _): (String, _)| match request.value("--format=") {
        Some("%(refname:short)") => Some(format!("{name}\n")),
        Some(_) => None,
        None => Some(format!(
            "{} {name}\n",
            if current.as_ref() == Some(&name) {
                '*'
            } else {
                ' '
            }
        )),
    };
    branches.into_iter().map(line).collect()
}

fn tag(request: &Request) -> Option<String> {
    if !request.has_only("--list -l") || !(request.operands.is_empty() || request.has("--list -l"))
    {
        return None;
    }
    Some(
        listed_refs(request, "refs/tags/", &request.operands)
            .into_iter()
            .map(|(name, _)| name + "\n")
            .collect(),
    )
}

fn show(request: &Request) -> Option<String> {
    let [spec] = request.operands.as_slice() else {
        return None;
    };
    if !request.options.is_empty() {
        return None;
    }
    let (revision, name) = spec.split_once(':')?;
    let repository = &request.repository;
    let name = name.strip_prefix("./").map_or_else(
        || name.into(),
        |name| joined(&request.here(), name.as_bytes()),
    );
    let id = match revision {
        "" => repository.entry(&name)?.id,
        _ => repository.file_in(repository.tree_of(repository.resolve(revision)?), &name)?,
    };
    if repository.git.find_header(id).ok()?.size() > crate::MAX_TEXT_BYTES {
        return None;
    }
    String::from_utf8(repository.blob(id)?).ok()
}

fn stash(request: &Request) -> Option<String> {
    let [action, entry] = request.operands.as_slice() else {
        return None;
    };
    let lists_all_names = request.has("-u") && request.has("--name-only");
    if action != "show" || !lists_all_names || !request.has_only("-u -z --name-only") {
        return None;
    }
    let repository = &request.repository;
    let stash = repository.stashes().get(entry.parse::<usize>().ok()?)?.id;
    let names = repository
        .stashed_files(stash)
        .into_iter()
        .map(|it| it.name);
    request.lines(BTreeSet::from_iter(names))
}

fn config(request: &Request) -> Option<String> {
    let [key] = request.operands.as_slice() else {
        return None;
    };
    if !request.has_only("--get") {
        return None;
    }
    Some(
        request
            .repository
            .setting(key)
            .map(|value| value + "\n")
            .unwrap_or_default(),
    )
}

/// `git config --file PATH KEY`, which needs no repository.
fn config_in_file(arguments: &[String]) -> Option<String> {
    let [path, key] = arguments else { return None };
    let text = crate::read_text(Path::new(path))?;
    let file: gix::config::File = text.parse().ok()?;
    Some(
        file.string(key.as_str())
            .map_or_else(String::new, |value| format!("{value}\n")),
    )
}

fn check_ignore(request: &Request) -> Option<String> {
    if !request.options.is_empty() {
        return None;
    }
    let repository = &request.repository;
    let is_ignored = |operand: &&String| {
        let path = request.folder.join(operand);
        repository.name_of(&path).is_some_and(|name| {
            repository.entry(&name).is_none() && repository.ignores(&name, path.is_dir())
        })
    };
    Some(
        request
            .operands
            .iter()
            .filter(is_ignored)
            .map(|operand| format!("{operand}\n"))
            .collect(),
    )
}
