//! Tells what a change adds from what it only moves, re-indents or edits in place.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

/// How much of a line counts on each side of a spot, so that minified code costs no more than other code.
const REACH_BYTES: usize = 120;
/// How much of the text on one side tells a spot from its copies in other functions.
const FAR_BYTES: usize = 1_000;
/// How many words around a spot tell it from its twins.
const CONTEXT_WORDS: usize = 3;
/// Past this many comparisons of lines, edited spots are paired by kind alone.
const MAX_COMPARISONS: usize = 200_000;

/// Something of interest in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spot<K> {
    pub kind: K,
    pub span: Range<usize>,
}

impl<K> Spot<K> {
    /// The line on which the spot starts, trimmed, and clipped when it is very long.
    pub fn line<'a>(&self, text: &'a str) -> &'a str {
        let (left, right) = self.sides(text);
        let start = self.span.start - left.rsplit('\n').next().map_or(0, str::len);
        let end = self.span.start + right.split('\n').next().map_or(0, str::len);
        text.get(start..end).unwrap_or_default().trim()
    }

    /// The nearby text before and from the spot's start.
    fn sides<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let at = self.span.start;
        let left = text.get(text.ceil_char_boundary(at.saturating_sub(REACH_BYTES))..at);
        (
            left.unwrap_or_default(),
            text.get(at..text.floor_char_boundary(at + REACH_BYTES))
                .unwrap_or_default(),
        )
    }

    fn words_before<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        words(self.sides(text).0).rev().take(CONTEXT_WORDS)
    }

    /// What must be equal for two spots to be the same, from the closest likeness to the loosest.
    fn likeness<'a>(&self, text: &'a str, closeness: Closeness) -> Vec<&'a str> {
        let own = || words(self.sides(text).1);
        let at = self.span.start;
        let far = |span: Range<usize>| {
            vec![
                self.line(text),
                text.get(text.ceil_char_boundary(span.start)..text.floor_char_boundary(span.end))
                    .unwrap_or_default(),
            ]
        };
        match closeness {
            Closeness::FarBefore => far(at.saturating_sub(FAR_BYTES)..at),
            Closeness::FarAfter => far(at..at + FAR_BYTES),
            Closeness::Surroundings => self
                .words_before(text)
                .chain(own().take(2 * CONTEXT_WORDS))
                .collect(),
            Closeness::Line => tokens(self.line(text)).collect(),
            Closeness::Lead => self.words_before(text).chain(own().take(1)).collect(),
        }
    }
}

#[derive(Clone, Copy)]
enum Closeness {
    /// Code far from any change on one side.
    FarBefore,
    FarAfter,
    /// Untouched code.
    Surroundings,
    /// Moved code.
    Line,
    /// Code that a formatter broke into other lines.
    Lead,
}

/// The spots of `after` that are left when each spot of `before` has claimed the one that it became.
pub fn added<K: Copy + Eq + Hash>(
    before: &str,
    old: &[Spot<K>],
    after: &str,
    mut new: Vec<Spot<K>>,
) -> Vec<Spot<K>> {
    let mut old: Vec<&Spot<K>> = old.iter().collect();
    for closeness in [
        Closeness::FarBefore,
        Closeness::FarAfter,
        Closeness::Surroundings,
        Closeness::Line,
        Closeness::Lead,
    ] {
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        for spot in old {
            waiting
                .entry((spot.kind, spot.likeness(before, closeness)))
                .or_default()
                .push(spot);
        }
        new.retain(|spot| {
            waiting
                .get_mut(&(spot.kind, spot.likeness(after, closeness)))
                .and_then(Vec::pop)
                .is_none()
        });
        old = waiting.into_values().flatten().collect();
        if old.is_empty() || new.is_empty() {
            return new;
        }
    }
    old.sort_by_key(|spot| spot.span.start);
    without_edited(before, &old, after, new)
}

/// Drops the spots on lines that were edited in place. An old line lives on as the new line that is most like it.
fn without_edited<K: Copy + Eq + Hash>(
    before: &str,
    old: &[&Spot<K>],
    after: &str,
    mut new: Vec<Spot<K>>,
) -> Vec<Spot<K>> {
    let known: HashSet<&str> = before.lines().map(str::trim).collect();
    let written: Vec<&str> = after
        .lines()
        .map(str::trim)
        .filter(|line| !known.contains(line))
        .collect();
    if old.len() * (written.len() + new.len()) > MAX_COMPARISONS {
        let mut spare: HashMap<K, Vec<_>> = HashMap::new();
        old.iter()
            .for_each(|spot| spare.entry(spot.kind).or_default().push(spot));
        new.retain(|spot| spare.get_mut(&spot.kind).and_then(Vec::pop).is_none());
        return new;
    }
    let written: Vec<HashSet<&str>> = written
        .into_iter()
        .map(|line| tokens(line).collect())
        .collect();
    for spot in old {
        let line: HashSet<&str> = tokens(spot.line(before)).collect();
        let needed = written
            .iter()
            .map(|other| similarity(&line, other))
            .max()
            .unwrap_or_default()
            .max(50);
        let name = spot.words_before(before).next();
        let became = |candidate: &Spot<K>| {
            let other: HashSet<&str> = tokens(candidate.line(after)).collect();
            // In `f(a: any, b: B)` to `f(a: A, b: any)` the line is the same, and the spot is not.
            let swapped =
                name.zip(candidate.words_before(after).next())
                    .is_some_and(|(name, other_name)| {
                        name != other_name && other.contains(name) && line.contains(other_name)
                    });
            candidate.kind == spot.kind && !swapped && similarity(&line, &other) >= needed
        };
        if let Some(index) = new.iter().position(became) {
            new.remove(index);
        }
    }
    new
}

/// The share of tokens that two lines have in common, in percent.
fn similarity(one: &HashSet<&str>, other: &HashSet<&str>) -> usize {
    200 * one.intersection(other).count() / (one.len() + other.len()).max(1)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_in_word(letter))
        .filter(|word| !word.is_empty())
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    words(line).chain(line.matches(|letter: char| !is_in_word(letter) && !letter.is_whitespace()))
}

/// Turns rising offsets into line numbers in one pass over the text.
pub struct Lines<'a> {
    text: &'a str,
    offset: usize,
    number: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            number: 1,
        }
    }

    pub fn number_at(&mut self, offset: usize) -> u32 {
        let offset = offset.clamp(self.offset, self.text.len());
        self.number +=
            memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.offset..offset]).count() as u32;
        self.offset = offset;
        self.number
    }
}
