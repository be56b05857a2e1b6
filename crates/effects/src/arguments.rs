//! The one argument parser. Each program declares its options in a table.

/// A program's options, separated by spaces. `|` joins the names of one option, a final `=` means that it takes a
/// value, and `=?` that it may have one attached: `"f|force t|target-directory= backup=?"`.
///
/// Only options that take a value, have several names or may be abbreviated need to be listed. Unless the list is known
/// to be complete, an option that isn't on it is read both with and without a value.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    options: &'static str,
    style: Style,
    /// Every option that takes a value is listed.
    is_complete: bool,
    takes_abbreviations: bool,
}

/// Options that take no value in any tool, unless it is a number.
const SWITCHES: &[&str] = &[
    "all",
    "auto-approve",
    "confirm",
    "debug",
    "detach",
    "dry-run",
    "f",
    "force",
    "help",
    "if-exists",
    "interactive",
    "json",
    "non-interactive",
    "q",
    "quiet",
    "recursive",
    "rm",
    "silent",
    "tty",
    "v",
    "verbose",
    "volumes",
    "y",
    "yes",
];
/// With more undeclared options than this, not every combination is tried.
const COMBINED_OPTIONS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Style {
    Anywhere,
    Leading,
    Words,
    Raw,
}

impl Syntax {
    /// Every argument is an operand.
    pub const RAW: Self = Self::new("", Style::Raw);

    /// Options anywhere, and `-rf` for two.
    pub const fn gnu(options: &'static str) -> Self {
        Self::new(options, Style::Anywhere)
    }

    /// Like `gnu`, but the first operand ends the options, as in a wrapper or before a subcommand.
    pub const fn leading(options: &'static str) -> Self {
        Self::new(options, Style::Leading)
    }

    /// As in Go's flag package: `-name` and `--name` are the same, and nothing is bundled.
    pub const fn words(options: &'static str) -> Self {
        Self::new(options, Style::Words)
    }

    /// Like `gnu`, for the small tools and git, whose options are all known and may be abbreviated.
    pub const fn getopt(options: &'static str) -> Self {
        Self {
            is_complete: true,
            ..Self::gnu(options).abbreviated()
        }
    }

    /// Like `leading`, in the same way.
    pub const fn getopt_leading(options: &'static str) -> Self {
        Self {
            style: Style::Leading,
            ..Self::getopt(options)
        }
    }

    /// A long option may be cut short, as long as it stays the only one that starts so.
    pub const fn abbreviated(self) -> Self {
        Self {
            takes_abbreviations: true,
            ..self
        }
    }

    const fn new(options: &'static str, style: Style) -> Self {
        Self {
            options,
            style,
            is_complete: false,
            takes_abbreviations: false,
        }
    }

    /// The reading in which no undeclared option takes a value.
    pub fn parse<'a>(&self, program: &'a str, words: &'a [String]) -> Arguments<'a> {
        self.read(program, words, |_| false)
    }

    /// The readings in which some do.
    pub fn other_readings<'a>(&self, first: &Arguments<'a>) -> Vec<Arguments<'a>> {
        let mut readings: Vec<Arguments> = Vec::new();
        if first.undeclared == 0 {
            return readings;
        }
        // Each bit says whether one such option takes a value. Taking one can bring more options into view.
        for choice in 1..1_u32 << COMBINED_OPTIONS {
            let takes_value = |nth: usize| choice >> nth.min(COMBINED_OPTIONS - 1) & 1 == 1;
            let reading = self.read(first.program, first.words, takes_value);
            let is_new =
                (readings.iter().chain([first])).all(|other| other.operands != reading.operands);
            if is_new && !reading.operands.is_empty() {
                readings.push(reading);
            }
        }
        readings
    }

    /// `takes_value` is asked about the first undeclared option that could take one, the second, and so on.
    fn read<'a>(
        &self,
        program: &'a str,
        words: &'a [String],
        takes_value: impl Fn(usize) -> bool,
    ) -> Arguments<'a> {
        let mut parsed = Arguments {
            program,
            words,
            options: Vec::new(),
            operands: Vec::new(),
            separator: None,
            undeclared: 0,
        };
        let mut rest = words.iter().map(String::as_str).peekable();
        while let Some(word) = rest.next() {
            let are_over = self.style == Style::Raw
                || parsed.separator.is_some()
                || (self.style == Style::Leading && !parsed.operands.is_empty());
            if !are_over && let Some(name) = self.undeclared(word, rest.peek().copied()) {
                let value = if takes_value(parsed.undeclared) {
                    rest.next()
                } else {
                    None
                };
                parsed.options.push((name, value));
                parsed.undeclared += 1;
                continue;
            }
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
                    let declared = self.declared(name);
                    let value = match (attached, declared) {
                        (None, Some(option)) if option.ends_with('=') => rest.next(),
                        _ => attached,
                    };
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

    fn declared(&self, name: &str) -> Option<&'static str> {
        let exact = self.exact(name);
        if exact.is_some()
            || !self.takes_abbreviations
            || name.len() < 2
            || SWITCHES.contains(&name)
        {
            return exact;
        }
        let mut fitting = self
            .options
            .split_ascii_whitespace()
            .filter(|option| names(option).any(|known| known.starts_with(name)));
        match (fitting.next(), fitting.next()) {
            (only, None) => only,
            _ => None,
        }
    }

    /// The name of the option that `word` is, if it can't be told whether `next` is its value.
    fn undeclared<'a>(&self, word: &'a str, next: Option<&str>) -> Option<&'a str> {
        let next = next.filter(|next| !next.starts_with('-'))?;
        let name = word.strip_prefix('-')?;
        let is_single = name.starts_with('-') || name.len() == 1 || self.style == Style::Words;
        let name = name.trim_start_matches('-');
        let is_switch =
            (SWITCHES.contains(&name) || name.starts_with("no-")) && next.parse::<u32>().is_err();
        let is_open =
            !self.is_complete && is_single && !is_switch && !name.is_empty() && !name.contains('=');
        (is_open && self.declared(name).is_none()).then_some(name)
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
    /// How many options may or may not take the word after them.
    undeclared: usize,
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
