//! The files as the earlier steps of the call have left them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Observation, Unknown};

use crate::shell::paths::from_outside;
use crate::{FileKind, World};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Gone,
    /// A folder that the call made, which holds only what the call put there.
    Folder,
    /// A file that the call wrote. `heir_of` is the file on disk whose content lives on in it.
    File {
        text: String,
        heir_of: Option<PathBuf>,
    },
    Link(PathBuf),
    /// What is on disk at `origin`. Unless `is_copy`, this is the only place that it has.
    Disk {
        origin: PathBuf,
        is_copy: bool,
    },
}

impl Entry {
    /// The file or folder on disk that would be lost with this entry.
    pub fn holds(&self) -> Option<&Path> {
        match self {
            Self::File { heir_of, .. } => heir_of.as_deref(),
            Self::Disk {
                origin,
                is_copy: false,
            } => Some(origin),
            _ => None,
        }
    }
}

/// What the call has changed, on some of the ways that it can go. A copy is cheap until it is changed.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct View {
    /// Nothing here lies below an entry other than a `Folder`.
    changed: Rc<BTreeMap<Rc<Path>, Rc<Entry>>>,
    /// The paths at which those ways differ. There the view has whichever entry has the most to lose.
    unsure: Rc<BTreeSet<Rc<Path>>>,
}

impl View {
    fn entry(&self, path: &Path) -> Entry {
        match self.nearest_change(path) {
            None => Entry::Disk {
                origin: path.into(),
                is_copy: false,
            },
            Some((at, entry)) if at == path => entry.clone(),
            Some((at, Entry::Disk { origin, is_copy })) => Entry::Disk {
                origin: origin.join(path.strip_prefix(at).unwrap_or(path)),
                is_copy: *is_copy,
            },
            Some(_) => Entry::Gone,
        }
    }

    fn nearest_change<'a>(&'a self, path: &'a Path) -> Option<(&'a Path, &'a Entry)> {
        path.ancestors()
            .find_map(|above| Some((above, &**self.changed.get(above)?)))
    }

    /// The paths for which the two have different entries, folders before what is in them.
    fn differences(&self, other: &Self) -> Vec<Rc<Path>> {
        let mut theirs = other.changed.iter().peekable();
        let mut paths = Vec::new();
        for (path, entry) in self.changed.iter() {
            while let Some((earlier, _)) = theirs.next_if(|(it, _)| *it != path && *it < path) {
                paths.push(earlier.clone());
            }
            if theirs
                .next_if(|(it, _)| *it == path)
                .is_none_or(|(_, it)| it != entry)
            {
                paths.push(path.clone());
            }
        }
        paths.extend(theirs.map(|(path, _)| path.clone()));
        paths
    }
}

pub struct Overlay<'w> {
    pub world: &'w dyn World,
    pub view: View,
    /// The paths that have been set since the relocations were last recorded.
    touched: Vec<Rc<Path>>,
    /// What the world has said, since each path's folders are asked about again and again.
    kinds: RefCell<BTreeMap<OsString, Observation<FileKind>>>,
    /// Whether names have come from a listing, and not only from the call.
    pub has_listed: Cell<bool>,
}

/// What stood at a path before a redirect emptied it.
#[derive(Clone)]
pub struct Emptied(Option<Rc<Entry>>);

impl<'w> Overlay<'w> {
    pub fn new(world: &'w dyn World) -> Self {
        Self {
            world,
            view: View::default(),
            touched: Vec::new(),
            kinds: RefCell::default(),
            has_listed: Cell::new(false),
        }
    }

    /// What stands at `path`. A `Disk` entry may name something that doesn't exist.
    pub fn entry(&self, path: &Path) -> Entry {
        self.view.entry(path)
    }

    /// `None` also where it can't be seen, which [`Self::obstacle`] tells apart.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        self.observe(path).known().ok()?
    }

    /// Why it can't be seen what stands at `path`.
    pub fn obstacle(&self, path: &Path) -> Option<Unknown> {
        self.observe(path).known().err()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    /// Whether the call itself made `path` or a folder above it, so that the disk has no say.
    pub fn is_settled(&self, path: &Path) -> bool {
        !matches!(self.entry(path), Entry::Disk { .. })
    }

    /// Whether what stands at `path` depends on how earlier steps went.
    pub fn is_unsure(&self, path: &Path) -> bool {
        // An entry that was set later speaks for itself.
        let nearest = self.view.nearest_change(path).map(|(at, _)| at);
        for above in path.ancestors() {
            if self.view.unsure.contains(above) {
                return true;
            } else if Some(above) == nearest {
                break;
            }
        }
        false
    }

    pub fn mark_unsure(&mut self, path: &Path) {
        Rc::make_mut(&mut self.view.unsure).insert(path.into());
    }

    pub fn mark_sure(&mut self, path: &Path) {
        if self.view.unsure.contains(path) {
            Rc::make_mut(&mut self.view.unsure).remove(path);
        }
    }

    /// What a folder holds, by name. One that can't be read looks empty: what destroys uses [`Self::try_list`].
    pub fn list(&self, folder: &Path) -> BTreeMap<OsString, FileKind> {
        self.try_list(folder).unwrap_or_default()
    }

    pub fn try_list(&self, folder: &Path) -> Result<BTreeMap<OsString, FileKind>, Unknown> {
        self.has_listed.set(true);
        let mut entries = BTreeMap::new();
        if let Entry::Disk { origin, .. } = self.entry(folder) {
            entries.extend(self.world.list(&origin).known()?.into_iter().flatten());
        }
        for (path, entry) in self
            .changes_below(folder)
            .filter(|(path, _)| path.parent() == Some(folder))
        {
            let name = path.file_name().unwrap_or_default().to_owned();
            match self.kind_of(entry) {
                Observation::Value(kind) => entries.insert(name, kind),
                _ => entries.remove(&name),
            };
        }
        Ok(entries)
    }

    /// Whether a folder is known to hold nothing.
    pub fn is_empty(&self, folder: &Path) -> bool {
        self.try_list(folder)
            .is_ok_and(|entries| entries.is_empty())
    }

    /// The text of a file as it is before the call, if it can be read.
    pub fn text_on_disk(&self, file: &Path) -> Option<String> {
        self.world.read(file).known().ok()?.map(from_outside)
    }

    pub fn change_count(&self) -> usize {
        self.view.changed.len()
    }

    pub fn changes_below<'a>(
        &'a self,
        folder: &'a Path,
    ) -> impl Iterator<Item = (&'a Rc<Path>, &'a Entry)> {
        self.changes_from(folder)
            .skip_while(move |(path, _)| ***path == *folder)
    }

    /// The changes at `top` and below it.
    pub fn changes_from<'a>(
        &'a self,
        top: &'a Path,
    ) -> impl Iterator<Item = (&'a Rc<Path>, &'a Entry)> {
        (self.view.changed)
            .range::<Path, _>((Bound::Included(top), Bound::Unbounded))
            .take_while(move |(path, _)| path.starts_with(top))
            .map(|(path, entry)| (path, &**entry))
    }

    /// Replaces whatever stands at and below `path`.
    pub fn set(&mut self, path: &Path, entry: Entry) {
        let path: Rc<Path> = path.into();
        self.open_up_above(&path);
        let replaced: Vec<_> = self.changes_from(&path).map(|(at, _)| at.clone()).collect();
        let changed = Rc::make_mut(&mut self.view.changed);
        for below in replaced {
            changed.remove(&below);
        }
        changed.insert(path.clone(), entry.into());
        self.mark_sure(&path);
        self.touched.push(path);
    }

    /// Empties a file for as long as a redirect holds it open.
    pub fn empty_for_now(&mut self, file: &Path) -> Emptied {
        let empty = Entry::File {
            text: String::new(),
            heir_of: None,
        };
        Emptied(Rc::make_mut(&mut self.view.changed).insert(file.into(), empty.into()))
    }

    pub fn put_back(&mut self, file: &Path, before: Emptied) {
        let changed = Rc::make_mut(&mut self.view.changed);
        match before.0 {
            Some(entry) => changed.insert(file.into(), entry),
            None => changed.remove(file),
        };
    }

    pub fn take_touched(&mut self) -> Vec<Rc<Path>> {
        std::mem::take(&mut self.touched)
    }

    /// Makes the view stand for the ways of `other` too.
    pub fn join(&mut self, other: &View) {
        // Nothing is done to the files here, so there is nothing to record.
        let touched = self.take_touched();
        if !Rc::ptr_eq(&self.view.unsure, &other.unsure) {
            let theirs: Vec<_> = other
                .unsure
                .difference(&self.view.unsure)
                .cloned()
                .collect();
            Rc::make_mut(&mut self.view.unsure).extend(theirs);
        }
        for path in self.view.differences(other) {
            let (ours, theirs) = (self.entry(&path), other.entry(&path));
            if ours == theirs {
                continue;
            }
            if self.worth(&theirs) > self.worth(&ours) {
                self.set(&path, theirs);
            }
            if !self.view.unsure.contains(&path) {
                self.mark_unsure(&path);
            }
        }

        self.touched = touched;
    }

    /// A moved or copied folder is opened up first, so that each `Disk` entry still stands for all of its origin.
    fn open_up_above(&mut self, path: &Path) {
        while let Some((folder, Entry::Disk { origin, is_copy })) =
            path.parent().and_then(|up| self.view.nearest_change(up))
        {
            let (folder, origin, is_copy) = (Rc::<Path>::from(folder), origin.clone(), *is_copy);
            // A folder that can't be listed stays whole, and so is lost whole.
            let Ok(names) = self.world.list(&origin).known() else {
                return;
            };
            let is_unsure = self.is_unsure(&folder);
            for (name, _) in names.into_iter().flatten() {
                let (child, origin) = (folder.join(&name), origin.join(name));
                if is_unsure {
                    self.mark_unsure(&child);
                }
                let entry = Entry::Disk { origin, is_copy };
                Rc::make_mut(&mut self.view.changed).insert(child.into(), entry.into());
            }
            Rc::make_mut(&mut self.view.changed).insert(folder.clone(), Entry::Folder.into());
            self.touched.push(folder);
        }
    }

    fn worth(&self, entry: &Entry) -> Worth {
        if self.kind_of(entry).is_absent() {
            Worth::Absent
        } else if entry.holds().is_some() {
            Worth::HoldsContentOnDisk
        } else {
            Worth::MadeByTheCall
        }
    }

    fn observe(&self, path: &Path) -> Observation<FileKind> {
        match self.view.nearest_change(path) {
            None => self.kind_on_disk(path),
            Some((at, entry)) if at == path => self.kind_of(entry),
            Some(_) => self.kind_of(&self.entry(path)),
        }
    }

    fn kind_of(&self, entry: &Entry) -> Observation<FileKind> {
        match entry {
            Entry::Gone => Observation::Absent,
            Entry::Folder => Observation::Value(FileKind::Folder),
            Entry::File { .. } => Observation::Value(FileKind::File),
            Entry::Link(target) => Observation::Value(FileKind::Link(target.clone())),
            Entry::Disk { origin, .. } => self.kind_on_disk(origin),
        }
    }

    pub fn kind_on_disk(&self, path: &Path) -> Observation<FileKind> {
        if let Some(kind) = self.kinds.borrow().get(path.as_os_str()) {
            return kind.clone();
        }
        let kind = self.world.kind(path);
        self.kinds.borrow_mut().insert(path.into(), kind.clone());
        kind
    }
}

/// How much there is to lose in an entry.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Absent,
    MadeByTheCall,
    HoldsContentOnDisk,
}
