//! Where the files on disk have got to when the call ends, and on which ways.
//!
//! One record serves all states: a step adds the ways on which it runs to what it puts at a path, and takes them from
//! what stood there. So it stays exact when states merge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Effect, EffectKind};

use crate::shell::condition::Condition;
use crate::shell::holes::Origin;
use crate::shell::overlay::Entry;
use crate::shell::paths::is_standard_stream;
use crate::shell::{Cause, Shell};

/// By the path that they lead to.
#[derive(Default)]
pub struct Relocations(BTreeMap<Rc<Path>, Vec<Relocation>>);

struct Relocation {
    source: Source,
    when: Condition,
    cause: Cause,
}

#[derive(PartialEq, Eq)]
struct Source {
    from: PathBuf,
    moved: bool,
}

impl Shell<'_> {
    /// Takes in what has changed in the files since the last time. It must run before another state becomes live.
    pub(super) fn record_relocations(&mut self) {
        for path in self.files.take_touched() {
            if self.remote.is_some() || self.other_readings > 0 || is_standard_stream(&path) {
                continue;
            }
            self.forget_relocations_into(&path);
            let sources: Vec<(Rc<Path>, Source)> = (self.files.changes_from(&path))
                .flat_map(|(to, entry)| {
                    let sources = self.sources(entry).into_iter();
                    sources.map(move |source| (to.clone(), source))
                })
                .filter(|(to, source)| source.from != **to)
                .collect();
            for (to, source) in sources {
                self.add_relocation(to, source);
            }
        }
    }

    pub(super) fn relocation_effects(&mut self) -> Vec<Effect> {
        self.record_relocations();
        let mut effects = Vec::new();
        for (to, relocations) in std::mem::take(&mut self.relocations.0) {
            for Relocation {
                source,
                when,
                cause,
            } in relocations
            {
                let kind = EffectKind::Relocate {
                    from: source.from,
                    to: to.to_path_buf(),
                    moved: source.moved,
                };
                for branch in self.branches_of(&when).iter() {
                    effects.push(cause.effect(kind.clone(), branch.clone()));
                }
            }
        }
        effects
    }

    fn forget_relocations_into(&mut self, path: &Rc<Path>) {
        let below = (self.relocations.0.range_mut(path.clone()..))
            .take_while(|(to, _)| to.starts_with(path));
        for (_, relocations) in below {
            relocations.retain_mut(|relocation| {
                let when = relocation.when.and_not(self.branches.reached());
                relocation.when = self.branches.bounded(when);
                relocation.when != Condition::Never
            });
        }
    }

    #[cold]
    fn add_relocation(&mut self, to: Rc<Path>, source: Source) {
        let mut when = self.branches.reached().clone();
        if self.files.is_unsure(&to) {
            when = when.and(&self.branches.unforeseeable());
        }
        let cause = self.cause();
        let relocations = self.relocations.0.entry(to).or_default();
        match relocations.iter_mut().find(|it| it.source == source) {
            Some(earlier) => earlier.when = self.branches.bounded(earlier.when.or(&when)),
            None => relocations.push(Relocation {
                source,
                when,
                cause,
            }),
        }
    }

    /// The files on disk whose content is in an entry.
    #[cold]
    fn sources(&self, entry: &Entry) -> Vec<Source> {
        let source = |from: &PathBuf, moved| Source {
            from: from.clone(),
            moved,
        };
        match entry {
            Entry::Disk { origin, is_copy } => vec![source(origin, !is_copy)],
            Entry::File { text, heir_of } => {
                let copied = self.holes_in(text).filter_map(|hole| match &hole.origin {
                    Origin::File(from) if Some(from) != heir_of.as_ref() => {
                        Some(source(from, false))
                    }
                    _ => None,
                });
                heir_of
                    .iter()
                    .map(|from| source(from, true))
                    .chain(copied)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
