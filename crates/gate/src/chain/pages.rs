//! The text that `explain` prints and the docs hold for each rule.

use gateward_settings::Settings;

use super::{BROKEN_SETTINGS, UNEXAMINED};
use crate::rules::CHAIN;

const UNEXAMINED_DOC: &str = "\
Asks about a call that Gateward could not examine.

The host cut the call short, or the call is past a limit on size, nesting or expansion. The message names which. This
rule has no level and no exceptions, because a call that nobody has examined could do anything.
";

const BROKEN_SETTINGS_DOC: &str = "\
Denies calls while a settings file doesn't load.

The message names the file and the line. Reads, `gateward doctor`, `gateward init` and the install command go through,
and an edit of that file is asked about. When the file can't be read for lack of permission, only those commands go
through, except on Cursor, where the built-in defaults judge each call.
";

/// Markdown on the rule that a verdict names.
pub fn rule_page(id: &str, settings: &Settings) -> Option<String> {
    let built_in = CHAIN.iter().map(|rule| (rule.id.name(), rule.doc));
    let mut known = built_in.chain([
        (UNEXAMINED, UNEXAMINED_DOC),
        (BROKEN_SETTINGS, BROKEN_SETTINGS_DOC),
    ]);
    if let Some((id, doc)) = known.find(|(known, _)| known.eq_ignore_ascii_case(id)) {
        return Some(format!("# {id}\n\n{}\n", doc.trim_end()));
    }
    let rule = settings.team_rules.iter().find(|rule| rule.name == id)?;
    Some(format!(
        "# {id}\n\nA rule of the team.\n\n```toml\n{}```\n",
        toml::to_string(rule).ok()?
    ))
}
