//! zsh's globs: alternatives, exclusions and qualifiers. A qualifier that isn't worked out lets every file through.

use gateward_model::FileMetadata;

use super::parameter::slice;
use super::{split_at_shield, unshield};
use crate::shell::Shell;
use crate::shell::expand::pattern;
use crate::shell::overlay::Entry;
use crate::{FileKind, limits};

const DAY: i64 = 86_400;

#[derive(Default)]
struct Qualifiers<'q> {
    /// Each with whether it must pass or fail.
    tests: Vec<(Test, bool)>,
    may_be_empty: bool,
    takes_hidden: bool,
    order: Option<Order>,
    range: Option<(i32, i32)>,
    modifiers: &'q str,
}

enum Test {
    /// `.`, `/` or `@`.
    Kind(char),
    FullFolder,
    /// An age or a size, in some unit, that is less than, equal to or more than a number.
    Measure(Measure, i64, std::cmp::Ordering, i64),
}

type Measure = fn(&FileMetadata) -> i64;

struct Order {
    /// `n` for the name, `m` for the age, and so on.
    key: char,
    is_reversed: bool,
}

impl Shell<'_> {
    /// The words that one field becomes.
    pub(in crate::shell) fn zsh_glob(&mut self, field: &str) -> Vec<String> {
        let typed = || unshield(field);
        let Some((patterns, qualifiers)) = expand_groups(field) else {
            return vec![self.unknown(&typed())];
        };
        if self.scope.options.glob_repetitions
            && patterns
                .iter()
                .any(|it| it.contains('#') && !it.contains(' '))
        {
            return vec![self.unknown(&typed())];
        }
        let is_plain = qualifiers.is_none() && patterns.len() == 1;
        let patterns: Vec<_> = patterns.iter().map(|it| self.exclusion(it)).collect();
        if is_plain && !pattern::is_wild(&patterns[0].0) {
            return vec![pattern::unescape(&patterns[0].0)];
        }
        let text = qualifiers.unwrap_or_default();
        let Some(qualifiers) = Qualifiers::parse(&text) else {
            return vec![self.unknown(&typed())];
        };
        let options = self.scope.options;
        self.scope.options.dot_glob |= qualifiers.takes_hidden;
        let mut names = Vec::new();
        for (wanted, excluded) in &patterns {
            let is_excluded = |name: &String| excluded.iter().any(|it| pattern::matches(it, name));
            names.extend(
                self.matches(wanted)
                    .into_iter()
                    .filter(|name| !is_excluded(name)),
            );
        }
        self.scope.options = options;
        if names.is_empty() && !qualifiers.may_be_empty && !options.null_glob {
            // zsh refuses the whole command, unless it is set up to do as bash does.
            self.glob_failed = true;
            return vec![pattern::unescape(&typed())];
        }
        names.sort();
        names.dedup();
        self.qualified(names, &qualifiers)
    }

    /// With `extendedglob`, `^x` is anything but `x`, and `a~b` is `a` without `b`.
    fn exclusion(&self, field: &str) -> (String, Vec<String>) {
        if !self.scope.options.glob_exclusions || !field.contains(['^', '~']) {
            return (field.into(), Vec::new());
        }
        let mut sides: Vec<String> = field.split('~').map(String::from).collect();
        // A `~` with nothing after it is the mark of a backup.
        let wanted =
            if (pattern::is_wild(&sides[0]) || sides[0].contains('^')) && !field.ends_with('~') {
                sides.remove(0)
            } else {
                sides.clear();
                field.into()
            };
        let negate = |name: &str| match name.split_once('^') {
            Some((start, unwanted)) if !start.contains('[') => format!("{start}!({unwanted})"),
            _ => name.into(),
        };
        (
            wanted.split('/').map(negate).collect::<Vec<_>>().join("/"),
            sides,
        )
    }

    fn qualified(&mut self, mut names: Vec<String>, qualifiers: &Qualifiers) -> Vec<String> {
        let mut is_exact = true;
        names.retain(|name| {
            qualifiers.tests.iter().all(|(test, wanted)| {
                let passes = self.passes(name, test);
                is_exact &= passes.is_some();
                passes.is_none_or(|passes| passes == *wanted)
            })
        });
        if let Some((first, last)) = qualifiers.range
            && is_exact
            && let Some(ordered) = self.ordered(&names, qualifiers.order.as_ref())
        {
            names = slice(&ordered, first, last).to_vec();
        }
        let modify = |name: &String| {
            self.modified(name, qualifiers.modifiers)
                .unwrap_or_else(|| self.unknown(qualifiers.modifiers))
        };
        names.iter().map(modify).collect()
    }

    /// `None` if the order isn't certain.
    fn ordered(&mut self, names: &[String], order: Option<&Order>) -> Option<Vec<String>> {
        let mut names = names.to_vec();
        let Some(order) = order else {
            return Some(names);
        };
        if order.key != 'n' {
            let measure = measure(order.key)?;
            let keyed = names
                .into_iter()
                .map(|name| Some((measure(&self.metadata_of(&name)?), name)));
            let mut keyed: Vec<(i64, String)> = keyed.collect::<Option<_>>()?;
            keyed.sort();
            if keyed.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                return None;
            }
            names = keyed.into_iter().map(|(_, name)| name).collect();
        }
        if order.is_reversed {
            names.reverse();
        }
        Some(names)
    }

    fn passes(&mut self, name: &str, test: &Test) -> Option<bool> {
        let path = self.entry_path(name);
        match test {
            Test::Kind(sign) => Some(matches!(
                (sign, self.files.kind(&path)?),
                ('.', FileKind::File) | ('/', FileKind::Folder) | ('@', FileKind::Link(_))
            )),
            Test::FullFolder => Some(!self.files.try_list(&path).ok()?.is_empty()),
            Test::Measure(measure, unit, wanted, number) => {
                Some((measure(&self.metadata_of(name)?) / unit).cmp(number) == *wanted)
            }
        }
    }

    fn metadata_of(&mut self, name: &str) -> Option<FileMetadata> {
        let path = self.entry_path(name);
        match self.files.entry(&path) {
            Entry::Disk {
                origin,
                is_copy: false,
            } => self.world().metadata(&origin).known().ok()?,
            _ => None,
        }
    }
}

/// One pattern for each choice among the alternatives in a field, and its qualifiers.
fn expand_groups(field: &str) -> Option<(Vec<String>, Option<String>)> {
    let (mut patterns, mut rest) = (vec![String::new()], field);
    while let Some((before, group, after)) = split_at_shield(rest) {
        let inside = group.strip_prefix('(')?.strip_suffix(')')?;
        patterns.iter_mut().for_each(|pattern| *pattern += before);
        if after.is_empty() && (inside.starts_with("#q") || !inside.contains(['|', '(', '~', '#']))
        {
            return Some((patterns, Some(inside.trim_start_matches("#q").into())));
        }
        let count = patterns.len() * inside.split('|').count();
        if inside.contains(['(', '#', '$', '\'', '"']) || count > limits::NESTING {
            return None;
        }
        // `^(a|b)` must stay one pattern, since it matches what is neither.
        if before.ends_with('^') {
            patterns.iter_mut().for_each(|pattern| *pattern += inside);
        } else {
            patterns = (patterns.iter())
                .flat_map(|start| {
                    inside
                        .split('|')
                        .map(move |choice| format!("{start}{choice}"))
                })
                .collect();
        }
        rest = after;
    }
    patterns.iter_mut().for_each(|pattern| *pattern += rest);
    Some((patterns, None))
}

fn measure(key: char) -> Option<Measure> {
    match key {
        'm' => Some(|file| file.since_modified),
        'a' => Some(|file| file.since_accessed),
        'c' => Some(|file| file.since_changed),
        'L' => Some(|file| file.size as i64),
        _ => None,
    }
}

impl<'q> Qualifiers<'q> {
    /// `None` if they run code or add words, and so could give anything.
    fn parse(text: &'q str) -> Option<Self> {
        let (mut parsed, mut rest) = (Self::default(), text);
        let mut wanted = true;
        let mut is_exact = true;
        let mut tests_hold = true;
        while let Some(letter) = rest.chars().next() {
            if letter == ':' {
                parsed.modifiers = rest;
                break;
            }
            rest = &rest[letter.len_utf8()..];
            match letter {
                'N' => parsed.may_be_empty = true,
                'D' => parsed.takes_hidden = true,
                '^' => wanted = !wanted,
                '.' | '/' | '@' => parsed.tests.push((Test::Kind(letter), wanted)),
                'F' => parsed.tests.push((Test::FullFolder, wanted)),
                'o' | 'O' => {
                    let key = rest
                        .chars()
                        .next()
                        .filter(|key| "nLlamcdN".contains(*key))?;
                    is_exact &= parsed.order.is_none();
                    parsed.order = Some(Order {
                        key,
                        is_reversed: (letter == 'O') == wanted,
                    });
                    rest = &rest[1..];
                }
                '[' => {
                    let (range, after) = rest.split_once(']')?;
                    let (first, last) = range.split_once(',').unwrap_or((range, range));
                    (parsed.range, rest) = (first.parse().ok().zip(last.parse().ok()), after);
                }
                'm' | 'a' | 'c' | 'L' => match parse_measure(letter, &mut rest)? {
                    Some(test) => parsed.tests.push((test, wanted)),
                    None => is_exact = false,
                },
                // A comma joins alternatives, and after a dash the tests follow links.
                ',' | '-' => (is_exact, tests_hold) = (false, false),
                _ if "*=p%rwxAIERWXsStUGnMT".contains(letter) => is_exact = false,
                _ => return None,
            }
        }
        if !is_exact {
            parsed.range = None;
        }
        if !tests_hold {
            parsed.tests.clear();
        }
        Some(parsed)
    }
}

/// Reads what follows `m` in `mh+3`. A size in any unit but bytes is rounded up, and gives no test.
fn parse_measure(key: char, rest: &mut &str) -> Option<Option<Test>> {
    let after_unit = rest.trim_start_matches(char::is_alphabetic);
    let unit = match (key, &rest[..rest.len() - after_unit.len()]) {
        ('L', "") => Some(1),
        ('L', _) => None,
        (_, "" | "d") => Some(DAY),
        (_, "M") => Some(30 * DAY),
        (_, "w") => Some(7 * DAY),
        (_, "h") => Some(3600),
        (_, "m") => Some(60),
        (_, "s") => Some(1),
        _ => return None,
    };
    let (wanted, digits) = match after_unit.split_at_checked(1)? {
        ("+", digits) => (std::cmp::Ordering::Greater, digits),
        ("-", digits) => (std::cmp::Ordering::Less, digits),
        _ => (std::cmp::Ordering::Equal, after_unit),
    };
    *rest = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    let measure = measure(key)?;
    Some(unit.map(|unit| Test::Measure(measure, unit, wanted, number)))
}
