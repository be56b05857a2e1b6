//! Checkouts by another name: git's own output, laid over the work tree by a second program.

use super::GLOBAL;
use crate::arguments::Syntax;
use crate::shell::Shell;

impl Shell<'_> {
    /// Whether `patch` is what `git diff` prints of the files on disk, applied so as to take those changes back.
    pub fn restore_by_patch(&mut self, patch: &str, reverse: bool) -> bool {
        let Some(words) = self.printed_by_git(patch, "diff") else {
            return false;
        };
        let diff = Syntax::getopt("cached|staged").parse("diff", &words);
        let is_path = |(at, word): &(usize, &str)| match diff.separator {
            Some(first_path) => *at >= first_path,
            None => self.kind(word).is_some(),
        };
        let (paths, revisions): (Vec<_>, Vec<_>) =
            diff.operands.iter().copied().enumerate().partition(is_path);
        let is_of_disk = match revisions[..] {
            [] => true,
            [(_, revision)] => !revision.contains(".."),
            _ => false,
        };
        let takes_back = is_of_disk && !diff.has("cached") && reverse != diff.has("R");
        if takes_back {
            self.restore(&[], paths.into_iter().map(|(_, path)| path).collect());
        }
        takes_back
    }

    /// Simulates the unpacking of `archive` into the current folder, if `git archive` made it there.
    pub fn restore_by_archive(&mut self, archive: &str) {
        let Some(words) = self.printed_by_git(archive, "archive") else {
            return;
        };
        let arguments = Syntax::getopt("format= prefix= remote=").parse("archive", &words);
        if let Some((revision, paths)) = arguments.operands.split_first()
            && !arguments.has_any("prefix remote")
        {
            self.restore(&["--overlay", "--source", revision], paths.to_vec());
        }
    }

    fn restore(&mut self, options: &[&str], paths: Vec<&str>) {
        let paths = if paths.is_empty() { vec!["."] } else { paths };
        let words = [&["git", "restore"], options, &["--"], &paths].concat();
        self.run_child(&words.into_iter().map(String::from).collect::<Vec<_>>());
    }

    /// The arguments of the git command whose output `text` starts with. Output that went to a file is a copy, and
    /// doesn't count.
    fn printed_by_git(&self, text: &str, command: &str) -> Option<Vec<String>> {
        let hole = self.hole_at(text.chars().next()?)?;
        let step = hole.printed_by.filter(|_| !hole.went_to_file)?;
        let global = GLOBAL.parse("git", self.arguments_of(step, "git")?);
        (global.operand(0) == Some(command) && !global.has("C")).then(|| global.rest(1))
    }
}
