//! Patches that git writes. One that the call removes or overwrites unread has saved nothing.

use std::path::{Path, PathBuf};

use gateward_model::{Effect, EffectKind, GitEffect, StepId};

#[derive(Default)]
pub struct Exports(Vec<Export>);

struct Export {
    step: StepId,
    file: PathBuf,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// The redirect that writes it is still open.
    Announced,
    Written,
    /// It has been applied or copied, so its content lives on elsewhere.
    Read,
    Lost,
}

impl Exports {
    pub fn announce(&mut self, effect: &Effect) {
        if let EffectKind::Git {
            effect: GitEffect::Export { to, .. },
            ..
        } = &effect.kind
        {
            self.0.push(Export {
                step: effect.step,
                file: to.clone(),
                progress: Progress::Announced,
            });
        }
    }

    pub fn note_write(&mut self, file: &Path) {
        self.advance(file, Progress::Announced, Progress::Written);
    }

    pub fn note_read(&mut self, path: &Path) {
        self.advance(path, Progress::Written, Progress::Read);
    }

    pub fn note_loss(&mut self, path: &Path) {
        self.advance(path, Progress::Written, Progress::Lost);
    }

    pub fn drop_lost(&self, effects: &mut Vec<Effect>) {
        for export in self.0.iter().filter(|it| it.progress == Progress::Lost) {
            effects.retain(|effect| {
                effect.step != export.step
                    || !matches!(
                        effect.kind,
                        EffectKind::Git {
                            effect: GitEffect::Export { .. },
                            ..
                        }
                    )
            });
        }
    }

    fn advance(&mut self, path: &Path, from: Progress, to: Progress) {
        for export in &mut self.0 {
            if export.progress == from && export.file.starts_with(path) {
                export.progress = to;
            }
        }
    }
}
