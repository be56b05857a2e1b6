//! The one argument parser. Each program declares its options in a table.

/// A program's options, separated by spaces. `|` joins the names of one option, a final `=` means that it takes a
/// value, and `=?` that it may have one attached: `"f|force t|target-directory= backup=?"`.
///
/// Only options that take a value, have several names or may be abbreviated need to be listed.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    options: &'static str,
    style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Style {
    Anywhere,
    Leading,
    Words,
    Raw,
}

impl Syntax {
    /// Every argument is an operand.
    pub const RAW: Self = Self {
        options: "",
        style: Style::Raw,
    };

    /// As in GNU and git: options anywhere, `-rf` for two, and long ones may be abbreviated.
    pub const fn gnu(options: &'static str) -> Self {
        Self {
            options,
            style: Style::Anywhere,
        }
    }

    /// Like `gnu`, but the first operand ends the options, as in a wrapper or before a subcommand.
    pub const fn leading(options: &'static str) -> Self {
        Self {
            options,
            style: Style::Leading,
        }
    }

    /// As in Go's flag package: `-name` and `--name` are the same, and nothing is bundled or abbreviated.
    pub const fn words(options: &'static str) -> Self {
        Self {
            options,
            style: Style::Words,
        }
    }

    pub fn parse<'a>(&self, program: &'a str, words: &'a [String]) -> Arguments<'a> {
        let mut parsed = Arguments {
            program,
            words,
            options: Vec::new(),
            operands: Vec::new(),
            separator: None,
        };
        let mut rest = words.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            let are_over = self.style == Style::Raw
                || parsed.separator.is_some()
                || (self.style == Style::Leading && !parsed.operands.is_empty());
            match word
                .strip_prefix('-')
                .filter(|option| !are_over && !option.is_empty())
            {
                None => parsed.operands.push(word),
                Some("-") => parsed.separator = Some(parsed.operands.len()),
                Some(long) if long.starts_with('-') || self.style == Style::Words => {
                    let long = long.strip_prefix('-').unwrap_or(long);
                    let (name, attached) = long
                        .split_once('=')
                        .map_or((long, None), |(name, value)| (name, Some(value)));
                    let declared = self.exact(name).or_else(|| self.abbreviated(name));
                    let value = attached.or_else(|| {
                        declared
                            .filter(|option| option.ends_with('='))
                            .and_then(|_| rest.next())
                    });
                    parsed.options.push((declared.unwrap_or(name), value));
                }
                Some(bundle) => self.parse_bundle(bundle, &mut rest, &mut parsed),
            }
        }
        parsed
    }

    fn parse_bundle<'a>(
        &self,
        bundle: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
        parsed: &mut Arguments<'a>,
    ) {
        for (start, letter) in bundle.char_indices() {
            let (name, after) = bundle[start..].split_at(letter.len_utf8());
            let option = self.exact(name).unwrap_or(name);
            if option.len() == 1 || !option.contains('=') {
                parsed.options.push((option, None));
                continue;
            }
            let attached = Some(after).filter(|after| !after.is_empty());
            return parsed.options.push((
                option,
                attached.or_else(|| option.ends_with('=').then(|| rest.next())?),
            ));
        }
    }

    fn exact(&self, name: &str) -> Option<&'static str> {
        self.options
            .split_ascii_whitespace()
            .find(|option| names(option).any(|known| known == name))
    }

    fn abbreviated(&self, start: &str) -> Option<&'static str> {
        let mut fitting = self
            .options
            .split_ascii_whitespace()
            .filter(|option| names(option).any(|known| known.starts_with(start)));
        fitting
            .next()
            .filter(|_| self.style != Style::Words && start.len() > 1 && fitting.next().is_none())
    }
}

fn names(option: &str) -> impl Iterator<Item = &str> {
    option.split('=').next().unwrap_or_default().split('|')
}

/// A parsed command. An option is asked for by any one of its names.
#[derive(Debug, Clone)]
pub struct Arguments<'a> {
    /// The program's base name.
    pub program: &'a str,
    /// All arguments as they came.
    pub words: &'a [String],
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`.
    pub separator: Option<usize>,
    options: Vec<(&'a str, Option<&'a str>)>,
}

impl<'a> Arguments<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// Whether any of these space-separated options is given.
    pub fn has_any(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.has(name))
    }

    /// Where the option last stands among the options, for those that override one another.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.options
            .iter()
            .rposition(|(option, _)| names(option).any(|known| known == name))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.values(name).last()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(option, _)| names(option).any(|known| known == name))
            .filter_map(|(_, value)| *value)
    }

    pub fn count(&self, name: &str) -> usize {
        self.options
            .iter()
            .filter(|(option, _)| names(option).any(|known| known == name))
            .count()
    }

    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }

    /// The operands from `start` on, as a command to run or to parse further.
    pub fn rest(&self, start: usize) -> Vec<String> {
        self.operands
            .iter()
            .skip(start)
            .map(|&operand| operand.into())
            .collect()
    }
}
