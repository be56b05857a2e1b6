//! GitHub and GitLab. Comments, labels, caches and runs come and go; repositories, releases and issues don't.

use super::services::{graphql, is_forge_data};
use super::table::Act::{Destroys, Overwrites, Spares, Then, Uploads};
use super::table::{is_among, tool};
use crate::arguments::{Arguments, Syntax};
use crate::paths::base_name;
use crate::programs::Program;
use crate::shell::Shell;

const ARCHIVE: &str = "Archive or close it instead, or let the user delete it.";
const GH: Syntax = Syntax::gnu(
    "R|repo= X|method= f|raw-field|filename= F|field|body-file= H|header= q|jq= t|template|title= b|body= d|desc= \
     input= hostname= json= O|output= visibility= n|notes= notes-file= target=",
);

pub const PROGRAMS: &[Program] = &[tool!(
    ["gh", "glab"],
    GH,
    ARCHIVE,
    [
        ("api", Then(api)),
        ("pr|issue|mr @F", Uploads),
        ("api|pr|run|search|mr", Spares),
        (
            "repo|project delete",
            Destroys("delete {} from the forge, with its issues, releases and history")
        ),
        (
            "repo sync +force",
            Destroys("reset the branch to its source, dropping the commits that only it has")
        ),
        (
            "repo edit +visibility",
            Destroys("change who can see the repository, which erases its stars and watchers")
        ),
        ("repo clone", Then(clone)),
        (
            "release delete|delete-asset",
            Destroys("delete the release or asset {}")
        ),
        (
            "issue|discussion|gist|snippet|codespace|cs delete",
            Destroys("delete {} for good")
        ),
        (
            "secret delete|remove",
            Destroys("delete the secret {}, whose value can't be read back")
        ),
        ("gist|snippet create|new", Uploads),
        (
            "gist create|new !*",
            Then(|shell, _, _| shell.upload_argument("-"))
        ),
        ("release create|upload *", Uploads),
        ("release download +clobber @O", Overwrites),
    ]
)];

fn api(shell: &mut Shell, arguments: &Arguments, operands: &[&str]) {
    let Some(path) = operands.first() else { return };
    let fields = || arguments.values("f").chain(arguments.values("F"));
    let files = arguments
        .values("F")
        .filter_map(|field| Some(field.split_once("=@")?.1));
    files
        .chain(arguments.values("input"))
        .for_each(|file| shell.upload_argument(file));
    let method = arguments.value("X").unwrap_or_default();
    if *path == "graphql" {
        fields()
            .filter_map(|field| field.strip_prefix("query="))
            .for_each(|query| graphql(shell, query));
    } else if method.eq_ignore_ascii_case("DELETE") && is_forge_data(shell, path) {
        shell.destroy_data(&format!("delete {path} for good"), ARCHIVE);
    } else if is_among("*/git/refs/heads/main|*/git/refs/heads/master", path)
        && fields().any(|field| field == "force=true")
    {
        shell.destroy_data(
            "rewrite the history of the remote's main branch",
            "Add a commit that reverts instead.",
        );
    }
}

/// A clone's folder is the call's own, so removing it again loses nothing.
fn clone(shell: &mut Shell, arguments: &Arguments, operands: &[&str]) {
    let own = arguments
        .separator
        .map_or(operands.len(), |count| count.saturating_sub(2));
    let folder = match operands.get(..own).unwrap_or_default() {
        [repository] => base_name(repository).trim_end_matches(".git"),
        [_, folder, ..] => folder,
        [] => return,
    };
    let path = shell.path(folder);
    shell.make_folder(&path);
}
