//! Tests verdicts against what really happens.
//!
//! Each version of each generated file holds a token of its own. A line loses work when a token that was on disk, in
//! the index, in a commit or in a stash is in none of them afterwards. The hook is asked first. Then a real shell and
//! git run the line in a sandbox, once for each way that its coins can fall. If it loses work on any:
//!
//! - the hook must have stopped it, as all the work is the user's;
//! - `undo` must bring back what went;
//! - the stop's advice must run, touch only what the line touches, and let the line pass without a loss.
//!
//! `ORACLE_PAIRS=10000 cargo test --test oracle -- --ignored --nocapture` runs more lines than the default.
//! `ORACLE_SEED` is the first state's seed, and each state serves 20 lines. `GATEWARD_BINARY` names another build.

mod commands;
mod sandbox;
mod states;

use std::collections::BTreeSet;
use std::path::PathBuf;

use commands::Line;
use fastrand::Rng;
use sandbox::{Holdings, MAKES_FILES, Sandbox};

/// Building a state costs more than copying one.
const LINES_PER_STATE: u64 = 20;
/// A line can have several steps that lose work, each with its own advice.
const MAX_ROUNDS_OF_ADVICE: usize = 4;

type Tokens = BTreeSet<String>;

#[derive(Debug, Default)]
struct Tally {
    losses_stopped: usize,
    /// Lines that lost work and were not stopped, copy or not.
    misses: usize,
    not_restored: usize,
    advice_followed: usize,
    /// Stops whose advice is words and no command.
    advice_in_words: usize,
    bad_advice: usize,
    /// Lines that only replace a staged version or a commit by a newer one. Either verdict is right for them.
    superseded: usize,
    /// On every branch.
    harmless: usize,
    false_alarms: usize,
    /// Stopped, and harmless only because a step that others depend on happened to end as it did, or an unknown
    /// program happened to make no file.
    stopped_for_another_branch: usize,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
#[ignore = "needs bubblewrap and zsh"]
fn verdicts_match_what_really_happens() {
    let first = number("ORACLE_SEED", 0);
    let mut tally = Tally::default();
    for seed in first..first + number("ORACLE_PAIRS", 300).div_ceil(LINES_PER_STATE) {
        let mut random = Rng::with_seed(seed);
        let state = states::state(&mut random);
        let original = Sandbox::build(&state);
        let before = original.holdings();
        for _ in 0..LINES_PER_STATE {
            let trial = Trial {
                original: &original,
                before: &before,
                is_refreshed: random.bool(),
                line: commands::line(&mut random, &state),
            };
            let remarks = trial.run(&mut tally);
            if !remarks.is_empty() {
                println!("seed {seed}: {:?}", trial.line.text);
                for remark in remarks.iter().chain([&trial.copy().status()]) {
                    println!("    {}", remark.replace('\n', " | "));
                }
            }
        }
    }
    println!("{tally:#?}");
    assert!(tally.losses_stopped > 0 && tally.advice_followed > 0);
    assert_eq!(
        (tally.misses, tally.not_restored, tally.bad_advice),
        (0, 0, 0)
    );
    // A short run is allowed the few that chance puts into it.
    assert!(tally.false_alarms <= (tally.harmless / 100).max(3));
}

/// One line in one state.
struct Trial<'a> {
    original: &'a Sandbox<'a>,
    before: &'a Holdings,
    is_refreshed: bool,
    line: Line,
}

/// A way on which the line lost work.
struct Loss<'a> {
    sandbox: Sandbox<'a>,
    coins: u8,
    tokens: Tokens,
}

impl<'a> Trial<'a> {
    /// Returns what a reader of the run should see.
    fn run(&self, tally: &mut Tally) -> Vec<String> {
        let (mut objection, mut loss, mut touched) = (None, None, BTreeSet::new());
        let mut supersedes = false;
        for coins in self.ways() {
            let mut sandbox = self.copy();
            if coins == 0 {
                objection = sandbox.ask(&self.line.text);
            }
            let (_, after) = sandbox.holdings_after(&self.line.text, coins);
            touched.extend(self.before.changed_in(&after));
            let tokens = self.lost_in(&after);
            supersedes |= !self.before.work().is_subset(&after.tokens());
            if loss.is_some() || tokens.is_empty() {
                continue;
            }
            // Only a sandbox in which the hook was asked has its copy.
            if coins != 0 {
                sandbox = self.copy();
                sandbox.ask(&self.line.text);
                sandbox.run(&self.line.text, coins);
            }
            loss = Some(Loss {
                sandbox,
                coins,
                tokens,
            });
        }
        let Some(loss) = loss else {
            if supersedes {
                tally.superseded += 1;
                return Vec::new();
            }
            if objection.is_some() && self.loses_otherwise() {
                tally.stopped_for_another_branch += 1;
                return Vec::new();
            }
            tally.harmless += 1;
            tally.false_alarms += usize::from(objection.is_some());
            return Vec::from_iter(objection.map(|text| format!("false alarm: {text}")));
        };
        let mut remarks = Vec::new();
        if let Err(fault) = self.check_undo(&loss) {
            tally.not_restored += 1;
            remarks.push(format!(
                "NOT RESTORED with coins {}: {fault}, stop: {objection:?}",
                loss.coins
            ));
        }
        let Some(objection) = objection else {
            tally.misses += 1;
            remarks.push(format!(
                "MISS with coins {}: {:?}",
                loss.coins,
                self.places(&loss.tokens)
            ));
            return remarks;
        };
        tally.losses_stopped += 1;
        match self.follow_advice(objection, loss.coins, touched) {
            Ok(Advice::Followed) => tally.advice_followed += 1,
            Ok(Advice::InWords) => tally.advice_in_words += 1,
            Err(fault) => {
                tally.bad_advice += 1;
                remarks.push(format!("BAD ADVICE: {fault}"));
            }
        }
        remarks
    }

    fn copy(&self) -> Sandbox<'a> {
        self.original.copy(self.is_refreshed)
    }

    fn ways(&self) -> impl Iterator<Item = u8> {
        (0..=self.line.coins).filter(|coins| coins & !self.line.coins == 0)
    }

    /// What `git add` or a commit replaces, it supersedes, as saving a file does. So do the files on disk, where a
    /// reset or an amend only takes back commits.
    fn lost_in(&self, after: &Holdings) -> Tokens {
        let mut lost = &self.before.work() - &after.tokens();
        if self
            .line
            .edits
            .iter()
            .any(|edit| edit.starts_with("git reset") || edit.contains("--amend"))
        {
            lost.retain(|token| !sandbox::names_a_commit(token));
        }
        let together = self.line.edits.join("; ");
        for edit in self.line.edits.iter().chain([&together]) {
            if lost.is_empty() {
                break;
            }
            let left = self.copy().holdings_after(edit, 0).1.tokens();
            let is_reset = edit.starts_with("git reset") && !edit.contains(';');
            lost.retain(|token| {
                left.contains(token) || (is_reset && !self.before.committed.contains(token))
            });
        }
        lost
    }

    /// Whether it loses work once a step ends otherwise, or an unknown program makes a file that it names.
    fn loses_otherwise(&self) -> bool {
        let loses = |line, coins| {
            !self
                .lost_in(&self.copy().holdings_after(line, coins).1)
                .is_empty()
        };
        let Line {
            text, otherwise, ..
        } = &self.line;
        self.ways().any(|coins| {
            otherwise.iter().any(|line| loses(line, coins))
                || (self.line.coins & 1 == 1 && loses(text, coins | MAKES_FILES))
        })
    }

    fn check_undo(&self, loss: &Loss) -> Result<(), String> {
        // The stop says that no copy of it exists.
        let mut lost = loss.tokens.clone();
        lost.retain(|token| !token.contains("locked/"));
        let said = loss.sandbox.undo();
        let after = loss.sandbox.holdings();
        let missing = self.places(&(&lost - &after.tokens()));
        // A committed file comes back with its commit.
        let uncommitted = &lost - &self.before.committed;
        let files = self.before.files.iter();
        let changed: Vec<_> = files
            .filter(|(_, file)| uncommitted.iter().any(|token| file.holds(token)))
            .filter(|(path, file)| after.files.get(*path) != Some(file))
            .map(|(path, _)| path)
            .collect();
        if missing.is_empty() && changed.is_empty() {
            return Ok(());
        }
        Err(format!(
            "missing {missing:?}, changed {changed:?}, undo: {said}"
        ))
    }

    /// Does as an agent would: runs the first command that the stop gives, and tries the line again.
    fn follow_advice(
        &self,
        mut objection: String,
        coins: u8,
        mut touched: BTreeSet<PathBuf>,
    ) -> Result<Advice, String> {
        let sandbox = self.copy();
        if let Some(line) = &self.line.otherwise {
            touched.extend(
                self.before
                    .changed_in(&self.copy().holdings_after(line, coins).1),
            );
        }
        for way in self.ways().filter(|_| self.line.coins & 1 == 1) {
            let (_, after) = self
                .copy()
                .holdings_after(&self.line.text, way | MAKES_FILES);
            touched.extend(self.before.changed_in(&after));
        }
        for round in 0..MAX_ROUNDS_OF_ADVICE {
            let Some(command) = advised_command(&objection) else {
                return Ok(Advice::InWords);
            };
            if let Some(text) = sandbox.ask(command) {
                return Err(format!("`{command}` is stopped: {text}"));
            }
            let (succeeded, after) = sandbox.holdings_after(command, 0);
            let others = &self.before.changed_in(&after) - &touched;
            if !succeeded {
                return Err(format!("`{command}` fails: {objection}"));
            }
            // Later advice is for a line that goes otherwise by then.
            if round == 0 && !others.is_empty() {
                return Err(format!("`{command}` also touches {others:?}: {objection}"));
            }
            match sandbox.ask(&self.line.text) {
                Some(again) => objection = again,
                None => {
                    let lost = self.lost_in(&sandbox.holdings_after(&self.line.text, coins).1);
                    return match lost.is_empty() {
                        true => Ok(Advice::Followed),
                        false => Err(format!(
                            "after `{command}` it passes and loses {:?}",
                            self.places(&lost)
                        )),
                    };
                }
            }
        }
        Err(format!("still stopped: {objection}"))
    }

    fn places(&self, tokens: &Tokens) -> Vec<String> {
        tokens
            .iter()
            .map(|token| self.before.place_of(token))
            .collect()
    }
}

enum Advice {
    Followed,
    InWords,
}

fn advised_command(objection: &str) -> Option<&str> {
    let (_, rest) = objection.split_once("first run `")?;
    Some(rest.split_once('`')?.0)
}
