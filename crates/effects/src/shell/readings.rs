//! Commands that can be read in several ways, because an option isn't declared.
//!
//! In `kubectl --as-group g delete ns prod`, the subcommand is `g` or `delete`. The reading in which the option takes
//! no value is simulated as usual. Of the others only what they destroy counts.

use gateward_model::{Effect, EffectKind, Manner};

use crate::arguments::{Arguments, Syntax};
use crate::shell::Shell;
use crate::shell::scope::Status;

/// Each wrapper with an undeclared option multiplies the readings of what it starts.
const NESTED_READINGS: usize = 2;

impl Shell<'_> {
    pub fn with_each_reading(
        &mut self,
        syntax: Syntax,
        program: &str,
        words: &[String],
        simulate: impl Fn(&mut Self, &Arguments) -> Status,
    ) -> Status {
        let first = syntax.parse(program, words);
        let others = syntax.other_readings(&first);
        if others.is_empty() || self.other_readings == NESTED_READINGS {
            return simulate(self, &first);
        }
        let start = self.effects().len();
        for reading in &others {
            self.suppose(|shell| _ = simulate(shell, reading));
        }
        let supposed = start..self.effects().len();
        if supposed.is_empty() {
            return simulate(self, &first);
        }
        // If another reading is the right one, nothing that this one saves is saved.
        let mut status = Status::Either;
        self.may_not_start(|shell| status = simulate(shell, &first));
        self.drop_repeated(supposed);
        status
    }

    /// Simulates something that changes nothing for what follows, and keeps its effects only if one of them destroys.
    fn suppose(&mut self, simulate: impl FnOnce(&mut Self)) {
        self.record_relocations();
        let (start, view, prints) = (
            self.effects().len(),
            self.files.view.clone(),
            self.streams.prints,
        );
        let (files_may_appear, stdin) = (self.files_may_appear, self.streams.stdin.clone());
        self.other_readings += 1;
        self.capture(|shell| _ = shell.subshell(simulate));
        self.other_readings -= 1;
        (self.files.view, self.streams.prints) = (view, prints);
        (self.files_may_appear, self.streams.stdin) = (files_may_appear, stdin);
        let mut effects = self.effects().split_off(start);
        if effects.iter().any(destroys) {
            effects
                .retain(|effect| destroys(effect) || matches!(effect.kind, EffectKind::Run { .. }));
            self.effects().append(&mut effects);
        }
    }

    /// One stop is enough for one command, and the first reading words it best.
    fn drop_repeated(&mut self, supposed: std::ops::Range<usize>) {
        let effects = self.effects();
        let mut first = effects.split_off(supposed.end);
        let others = effects.split_off(supposed.start);
        let is_data = |effect: &Effect| matches!(effect.kind, EffectKind::DestroyData { .. });
        let mut has_data = first.iter().any(is_data);
        for effect in others {
            let is_repeated = if is_data(&effect) {
                std::mem::replace(&mut has_data, true)
            } else {
                // A path that is listed twice is still lost once, so only what git does is worth comparing.
                matches!(effect.kind, EffectKind::Git { .. })
                    && first.iter().any(|it| it.kind == effect.kind)
            };
            if !is_repeated {
                effects.push(effect);
            }
        }
        effects.append(&mut first);
    }
}

fn destroys(effect: &Effect) -> bool {
    match &effect.kind {
        EffectKind::Git { effect, .. } => effect.destroys(),
        EffectKind::Write { manner, .. } => *manner == Manner::Overwrite,
        kind => matches!(
            kind,
            EffectKind::Delete { .. }
                | EffectKind::DestroyData { .. }
                | EffectKind::DestroyUnknown { .. }
                | EffectKind::Wreck { .. }
        ),
    }
}
