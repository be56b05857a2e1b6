//! Finds any of a set of values in a text.
//!
//! Aho-Corasick would do it too, but building its automaton takes longer than a whole hook.

use std::ops::Range;

/// Values, each with what is known about it.
#[derive(Debug, Clone)]
pub struct KnownValues<T> {
    /// Sorted by value.
    entries: Vec<(String, T)>,
    /// A bit for the first two bytes of each value, which rules out most places in a text.
    starts: [u64; 64],
}

impl<T> FromIterator<(String, T)> for KnownValues<T> {
    /// Of equal values the first counts. One of a single byte is left out.
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        let mut known = Self {
            entries: Vec::new(),
            starts: [0; 64],
        };
        for entry in entries {
            if let [first, second, ..] = *entry.0.as_bytes() {
                known.starts[usize::from(first % 64)] |= 1 << (second % 64);
                known.entries.push(entry);
            }
        }
        known.entries.sort_by(|one, other| one.0.cmp(&other.0));
        known.entries.dedup_by(|next, kept| next.0 == kept.0);
        known
    }
}

impl<T> KnownValues<T> {
    /// The values in `text`, in order and never overlapping. Of two that start together, the longer one.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a T)> {
        let text = text.as_bytes();
        let mut at = if self.entries.is_empty() {
            text.len()
        } else {
            0
        };
        std::iter::from_fn(move || {
            while at + 1 < text.len() {
                if self.starts[usize::from(text[at] % 64)] >> (text[at + 1] % 64) & 1 == 1
                    && let Some((value, about)) = self.longest_start_of(&text[at..])
                {
                    at += value.len();
                    return Some((at - value.len()..at, about));
                }
                at += 1;
            }
            None
        })
    }

    /// The last entry that sorts before `text` either starts it, or shares with it all that an earlier one could.
    fn longest_start_of(&self, mut text: &[u8]) -> Option<&(String, T)> {
        loop {
            let after = self
                .entries
                .partition_point(|(value, _)| value.as_bytes() <= text);
            let entry = &self.entries[after.checked_sub(1)?];
            let pairs = entry.0.bytes().zip(text);
            let shared = pairs.take_while(|(one, other)| one == *other).count();
            if shared == entry.0.len() {
                return Some(entry);
            }
            text = &text[..shared];
        }
    }
}
