//! Refs and reflogs, whether they are kept in files or in reftables.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use gateward_model::Unknown;
use gix::ObjectId;
use gix::refs::{FullName, TargetRef};

use super::Repository;
use super::reftable::{Stack, Target};

/// Git follows no more symbolic refs in a row.
const MAX_SYMBOLIC_DEPTH: usize = 5;

pub struct Refs {
    tables: Option<Tables>,
    head: OnceCell<Option<Target>>,
    head_commit: OnceCell<Option<ObjectId>>,
    listed: OnceCell<Listed>,
}

#[derive(Default)]
struct Tables {
    shared: OnceCell<Option<Stack>>,
    /// Those of a linked work tree, such as its HEAD.
    own: OnceCell<Option<Stack>>,
}

#[derive(Default)]
struct Listed {
    commits: BTreeMap<String, ObjectId>,
    unreadable: Option<Unknown>,
}

impl Refs {
    pub fn of(git: &gix::Repository) -> Self {
        let storage = git.config_snapshot().string("extensions.refStorage");
        Self {
            tables: storage
                .is_some_and(|storage| storage == "reftable")
                .then(Tables::default),
            head: OnceCell::new(),
            head_commit: OnceCell::new(),
            listed: OnceCell::new(),
        }
    }

    pub fn are_tables(&self) -> bool {
        self.tables.is_some()
    }
}

impl Repository {
    pub fn head(&self) -> Option<ObjectId> {
        *self
            .refs
            .head_commit
            .get_or_init(|| match self.head_target()? {
                Target::Object(id) => Some(*id),
                Target::Symbolic(branch) => self.unpeeled(branch),
            })
    }

    /// The full name of the branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        match self.head_target()? {
            Target::Symbolic(branch) => Some(branch.clone()),
            Target::Object(_) => None,
        }
    }

    /// What the ref with this full name points at, with tags peeled.
    pub fn reference(&self, name: &str) -> Option<ObjectId> {
        if matches!(self.head_target(), Some(Target::Symbolic(branch)) if branch == name) {
            return self.head();
        }
        self.peeled(name, self.unpeeled(name)?)
    }

    /// The commit of each readable ref by its full name, but for the stash and for refs that only name another.
    pub fn references(&self) -> BTreeMap<String, ObjectId> {
        self.listed().commits.clone()
    }

    /// Why [`references`](Self::references) leaves some out, if it does.
    pub fn unreadable_references(&self) -> Option<Unknown> {
        self.listed().unreadable.clone()
    }

    /// Where the ref with this full name has pointed, newest first, each with its message.
    pub fn reflog(&self, name: &str) -> Vec<(ObjectId, String)> {
        let entries = match &self.refs.tables {
            Some(tables) => match self.stack_of(tables, name) {
                Some(stack) => stack.reflog(name).map_err(|error| error.to_string()),
                None => Ok(Vec::new()),
            },
            None => self.reflog_in_file(name),
        };
        entries.unwrap_or_else(|error| {
            self.fail(format_args!("the reflog of {name}"), error);
            Vec::new()
        })
    }

    /// The object that a revision names, with tags peeled.
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        let spelled_out = match self.refs.tables {
            Some(_) => self.without_ref_name(revision),
            None => None,
        };
        let id = self
            .git
            .rev_parse_single(spelled_out.as_deref().unwrap_or(revision))
            .ok()?;
        Some(id.object().ok()?.peel_tags_to_end().ok()?.id)
    }

    pub(super) fn unpeeled(&self, name: &str) -> Option<ObjectId> {
        let mut target = self.target(name)?;
        for _ in 0..MAX_SYMBOLIC_DEPTH {
            match target {
                Target::Object(id) => return Some(id),
                Target::Symbolic(next) => target = self.target(&next)?,
            }
        }
        None
    }

    pub(super) fn symbolic_target(&self, name: &str) -> Option<String> {
        match self.target(name)? {
            Target::Symbolic(next) => Some(next),
            Target::Object(_) => None,
        }
    }

    fn head_target(&self) -> Option<&Target> {
        self.refs.head.get_or_init(|| self.target("HEAD")).as_ref()
    }

    fn target(&self, name: &str) -> Option<Target> {
        if let Some(tables) = &self.refs.tables {
            return self.stack_of(tables, name)?.refs.get(name).cloned();
        }
        let full_name = FullName::try_from(name).ok()?;
        match self.git.try_find_reference(full_name.as_ref()) {
            Ok(found) => Some(match found?.target() {
                TargetRef::Object(id) => Target::Object(id.to_owned()),
                TargetRef::Symbolic(next) => Target::Symbolic(next.as_bstr().to_string()),
            }),
            Err(error) => {
                // gix also fails for a name that no file can have, such as one below another ref.
                let may_exist = match self.git.common_dir().join(name).metadata() {
                    Ok(metadata) => metadata.is_file(),
                    Err(error) => error.kind() == ErrorKind::PermissionDenied,
                };
                if may_exist || self.git.refs.cached_packed_buffer().is_err() {
                    self.fail(name, error);
                }
                None
            }
        }
    }

    /// A branch never points at a tag, which saves reading its object.
    fn peeled(&self, name: &str, id: ObjectId) -> Option<ObjectId> {
        if name.starts_with("refs/heads/") || name.starts_with("refs/remotes/") {
            return Some(id);
        }
        Some(self.git.find_object(id).ok()?.peel_tags_to_end().ok()?.id)
    }

    fn listed(&self) -> &Listed {
        self.refs.listed.get_or_init(|| {
            let mut listed = Listed::default();
            let direct = match &self.refs.tables {
                Some(tables) => self.refs_in_tables(tables),
                None => self.refs_in_files(&mut listed.unreadable),
            };
            for (name, id) in direct {
                let is_branch =
                    name.starts_with("refs/heads/") || name.starts_with("refs/remotes/");
                // A tag can also be of a tree or a blob.
                let commit = match is_branch {
                    true => Some(id),
                    false => self.commit_of(id),
                };
                if let Some(commit) = commit
                    && name != "refs/stash"
                {
                    listed.commits.insert(name, commit);
                }
            }
            listed
        })
    }

    fn commit_of(&self, id: ObjectId) -> Option<ObjectId> {
        Some(self.git.find_object(id).ok()?.peel_to_commit().ok()?.id)
    }

    fn refs_in_files(&self, unreadable: &mut Option<Unknown>) -> Vec<(String, ObjectId)> {
        let mut fail = |error: &dyn std::fmt::Display| {
            unreadable.get_or_insert_with(|| Unknown::unreadable("a ref", error));
        };
        let mut refs = Vec::new();
        let Ok(platform) = self.git.references().map_err(|error| fail(&error)) else {
            return refs;
        };
        let Ok(all) = platform.all().map_err(|error| fail(&error)) else {
            return refs;
        };
        for reference in all {
            match reference {
                Ok(reference) => {
                    let name = reference.name().as_bstr().to_string();
                    refs.extend(reference.try_id().map(|id| (name, id.detach())));
                }
                Err(error) => fail(&error),
            }
        }
        refs
    }

    fn refs_in_tables(&self, tables: &Tables) -> Vec<(String, ObjectId)> {
        let Some(stack) = self.stack_of(tables, "refs/") else {
            return Vec::new();
        };
        let direct = stack.refs.iter().filter_map(|(name, target)| match target {
            Target::Object(id) if name.starts_with("refs/") => Some((name.clone(), *id)),
            _ => None,
        });
        direct.collect()
    }

    fn reflog_in_file(&self, name: &str) -> Result<Vec<(ObjectId, String)>, String> {
        let Ok(name) = FullName::try_from(name) else {
            return Ok(Vec::new());
        };
        let mut buffer = Vec::new();
        let lines = self.git.refs.reflog_iter(name.as_ref(), &mut buffer);
        let Some(lines) = lines.map_err(|error| error.to_string())? else {
            return Ok(Vec::new());
        };
        // Git too passes over a line that it can't parse.
        let entries = lines
            .flatten()
            .map(|line| (line.new_oid(), line.message.to_string()));
        let mut entries = Vec::from_iter(entries);
        entries.reverse();
        Ok(entries)
    }

    fn stack_of<'a>(&self, tables: &'a Tables, name: &str) -> Option<&'a Stack> {
        let read = |git_folder: &Path| {
            let stack = Stack::read(&git_folder.join("reftable"));
            stack
                .map_err(|error| self.fail("git's reftable", error))
                .ok()
        };
        let is_shared = name.starts_with("refs/")
            && !["refs/bisect/", "refs/worktree/", "refs/rewritten/"]
                .iter()
                .any(|own| name.starts_with(own));
        let (own, common) = (self.git.git_dir(), self.git.common_dir());
        match is_shared || own == common {
            true => tables.shared.get_or_init(|| read(common)).as_ref(),
            false => tables.own.get_or_init(|| read(own)).as_ref(),
        }
    }

    /// Turns `main@{1}~2` into an id with `~2`, which gix can resolve without refs. None if it begins with no ref.
    fn without_ref_name(&self, revision: &str) -> Option<String> {
        let (start, rest) =
            revision.split_at(revision.find(['~', '^', ':']).unwrap_or(revision.len()));
        let (name, selector) = match start
            .strip_suffix('}')
            .and_then(|start| start.split_once("@{"))
        {
            Some((name, selector)) => (name, Some(selector)),
            None => (start, None),
        };
        let full_name = match (name, selector) {
            ("", Some("-1")) => return self.without_ref_name(&(self.previous_checkout()? + rest)),
            ("", Some(_)) | ("@" | "HEAD", Some("u" | "upstream")) => self.branch()?,
            ("@", _) => "HEAD".to_owned(),
            _ => ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
                .map(|kind| format!("{kind}{name}"))
                .into_iter()
                .chain([format!("refs/remotes/{name}/HEAD")])
                .find(|name| self.target(name).is_some())?,
        };
        let id = match selector {
            None => self.unpeeled(&full_name)?,
            Some("u" | "upstream") => self.unpeeled(&self.upstream_of(&full_name)?)?,
            Some(count) => self.reflog(&full_name).get(count.parse::<usize>().ok()?)?.0,
        };
        Some(format!("{id}{rest}"))
    }
}
