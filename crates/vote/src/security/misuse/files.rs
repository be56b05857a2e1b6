//! Permissions, temp files and archives.

use crate::security::flaw::Flaw;
use crate::security::flow::{Call, Flow};
use crate::security::value::{Origin, Value};
use crate::words::{contains_any, last, listed, mentions, names};

const WRITERS: &str = ".write_text .write_bytes .writeFile .writeFileSync .createWriteStream os.Create os.WriteFile ioutil.WriteFile os.OpenFile";
const PRIVATE: &str = "secret secrets private credential credentials password key token sensitive owner secure restrict";

impl<'a> Flow<'a> {
    pub(super) fn misused_file(&self, call: &Call<'a>) -> Option<Flaw> {
        let (name, source, body) = (
            call.name.as_str(),
            self.source(call.node),
            self.function.text.as_str(),
        );
        let own = last(name);
        if listed("chmod chmodSync fchmod fchmodSync Chmod", own)
            || names("os.WriteFile ioutil.WriteFile os.OpenFile os.open", name)
        {
            let is_loose = |mode: &Value| {
                self.is_loose_mode(
                    mode.constant().unwrap_or(&mode.name),
                    own.contains("hmod"),
                    source,
                )
            };
            let flags = if body.is_empty() { source } else { body };
            if call.arguments.iter().any(is_loose)
                || ((contains_any(flags, "S_IWOTH S_IRWXO")
                    || (flags.contains("S_IROTH") && mentions(&self.function.name, PRIVATE)))
                    && !flags.contains(['~', '&']))
            {
                return Some(Flaw::Permissions);
            }
        }
        if own.eq_ignore_ascii_case("umask")
            && call.argument(0).constant().and_then(mode_bits) == Some(0)
            && self.assigning.is_empty()
        {
            return Some(Flaw::Permissions);
        }
        let writes = names(WRITERS, name)
            || (listed("open openSync", own) && call.given(1, "mode").shape().contains(['w', 'a']));
        if writes
            && is_predictable_temp(if own.starts_with("write_") {
                &call.receiver
            } else {
                call.argument(0)
            })
            && !contains_any(source, "O_EXCL wx")
        {
            return Some(Flaw::TempFile);
        }
        // Python's zipfile strips `..` by itself, and tarfile doesn't.
        let is_tar = name.contains("tarfile.") || (mentions(name, "tar") && !mentions(name, "zip"));
        let is_unfiltered =
            !contains_any(source, "filter= members=") || source.contains("fully_trusted");
        let is_checked = self.has_checked(Flaw::Path) || body.contains("extraction_filter");
        let extracts =
            (listed("extractall extract", own) && is_tar) || name == "shutil.unpack_archive";
        (extracts && is_unfiltered && !is_checked && !self.dialect.is_javascript())
            .then_some(Flaw::Archive)
    }

    /// A mode that a file is created with is narrowed by the umask, so 0666 is usual there. An `exact` one is not.
    pub(super) fn is_loose_mode(&self, mode: &str, is_exact: bool, source: &str) -> bool {
        let Some(bits) = mode_bits(mode) else {
            return false;
        };
        let is_private = mentions(&self.function.name, PRIVATE) || mentions(source, PRIVATE);
        bits & 0o777 == 0o777
            || (is_exact && bits & 0o002 != 0)
            || (is_private && bits & 0o006 != 0)
    }
}

fn mode_bits(mode: &str) -> Option<u32> {
    match mode {
        "os.ModePerm" | "fs.ModePerm" => Some(0o777),
        _ if mode.starts_with('0') || mode.len() == 3 => {
            u32::from_str_radix(&mode.replace(['o', 'O'], ""), 8).ok()
        }
        _ => None,
    }
}

/// A path in the shared temp folder with nothing in it that is known to be random.
fn is_predictable_temp(path: &Value) -> bool {
    let is_guessable = |origin, root: &str| {
        origin != Origin::Harmless && !mentions(root, "random rand uuid unique")
    };
    ["/tmp/", "/var/tmp/"]
        .iter()
        .any(|folder| path.shape().starts_with(folder))
        && path
            .taints()
            .all(|taint| is_guessable(taint.origin, &taint.root))
}
