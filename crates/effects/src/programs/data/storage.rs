//! Object stores and backups.

use super::table::Act::{self, Destroys, Spares, Then};
use super::table::{matched, tool};
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::paths::base_name;
use crate::programs::Program;
use crate::shell::Shell;

pub const LIST_FIRST: &str = "List what is there, and copy it elsewhere first.";
const TRY_FIRST: &str = "See what would go with --dry-run first.";
const DEDUPES: Act =
    Destroys("delete all but one of the files that share a name, even if they differ");
const RCLONE: Syntax = Syntax::gnu(
    "n|dry-run config= include= exclude= f|filter|filter-from|include-from|exclude-from|files-from|files-from-raw= \
     transfers= checkers= min-age= max-age= min-size= max-size= max-depth= max-delete= max-transfer= max-duration= \
     backup-dir= suffix= compare-dest= copy-dest= modify-window= order-by= log-file= log-level= stats= bwlimit= \
     retries= timeout= tpslimit= exclude-if-present= dedupe-mode=",
);

const GSUTIL: Program = tool!(
    ["gsutil"],
    Syntax::gnu("a= j= L= s= x= y= z= n|no-clobber"),
    LIST_FIRST,
    [
        ("rm|del|delete|remove", Destroys("delete {}")),
        ("rsync +n", Spares),
        ("cp|copy|mv|rsync", Then(copy)),
        ("rsync +d", Then(mirror)),
    ]
);

pub const PROGRAMS: &[Program] = &[
    // Before the subcommand `-u` and `-i` take a value, and after it they don't.
    Program {
        names: &["gsutil"],
        syntax: Syntax::leading("h= o= u= i="),
        run: |shell, arguments| GSUTIL.simulate(shell, arguments.program, &arguments.rest(0)),
    },
    tool!(
        ["rclone"],
        RCLONE,
        LIST_FIRST,
        [
            ("purge|delete|deletefile|cleanup", Destroys("delete {}")),
            ("copy|copyto|move|moveto|sync", Then(copy)),
            ("sync !+backup-dir|suffix", Then(mirror)),
            ("dedupe first|newest|oldest|largest|smallest", DEDUPES),
            (
                "dedupe +dedupe-mode=first|newest|oldest|largest|smallest",
                DEDUPES
            ),
        ]
    ),
    tool!(
        ["s3cmd"],
        Syntax::gnu(
            "n|dry-run f|force r|recursive no-clobber|skip-existing c|config= host= host-bucket= region= access_key= \
             secret_key= exclude|exclude-from|rexclude= include|include-from|rinclude= m|mime-type= add-header= \
             storage-class="
        ),
        LIST_FIRST,
        [
            ("rm|del", Destroys("delete {}")),
            // Without these options, only an empty bucket goes and no local file is replaced.
            ("rb +f|r", Destroys("delete the bucket {}")),
            ("get +f", Then(copy)),
            ("put|sync", Then(copy)),
            ("sync +delete-removed", Then(mirror)),
        ]
    ),
    tool!(
        ["s5cmd"],
        Syntax::gnu(
            "n|no-clobber endpoint-url= profile= credentials-file= numworkers= r|retry-count= log= request-payer= \
             exclude= include= c|concurrency= p|part-size= storage-class= acl= cache-control= content-type="
        ),
        LIST_FIRST,
        [
            ("rm", Destroys("delete {}")),
            ("cp|mv|sync", Then(copy)),
            ("sync +delete", Then(mirror))
        ]
    ),
    tool!(
        ["mc"],
        Syntax::gnu(
            "dry-run|fake I|incomplete C|config-dir= exclude= older-than= newer-than= region= storage-class|sc= attr= \
             limit-upload= limit-download="
        ),
        LIST_FIRST,
        [
            ("rm !+incomplete", Destroys("delete {}")),
            ("rb +force", Destroys("delete the bucket {}")),
            ("cp|mv|put|get|mirror", Then(minio_transfer)),
        ]
    ),
    tool!(
        ["azcopy"],
        Syntax::gnu(
            "delete-destination= include|include-pattern|include-path|include-regex= \
             exclude|exclude-pattern|exclude-path|exclude-regex= from-to= log-level= output-type= cap-mbps="
        ),
        LIST_FIRST,
        [
            ("remove|rm|r", Destroys("delete {}")),
            ("copy|cp|c|sync|sc|s", Then(copy)),
            ("sync|sc|s +delete-destination", Then(mirror)),
        ]
    ),
    tool!(
        ["b2"],
        Syntax::gnu(
            "dry-run|dryRun keep-days|keepDays= profile= threads= exclude|exclude-regex|excludeRegex="
        ),
        LIST_FIRST,
        [
            ("rm|delete-file-version", Destroys("delete {}")),
            ("sync", Then(copy)),
            ("sync +delete|keep-days", Then(mirror)),
        ]
    ),
    tool!(
        ["hf", "huggingface-cli"],
        Syntax::gnu("repo-type= token= include= exclude="),
        LIST_FIRST,
        [
            (
                "repo|repos delete",
                Destroys("delete the repository {} with its files and history")
            ),
            ("buckets delete|remove|rm", Destroys("delete {}")),
        ]
    ),
    tool!(
        ["dvc"],
        Syntax::gnu("c|cloud dry|dry-run cd= r|remote= j|jobs= n|num= rev= date="),
        "See what would go with --dry first.",
        [(
            "gc +cloud",
            Destroys("delete from remote storage the data that the chosen commits don't use")
        )]
    ),
    tool!(
        ["restic"],
        Syntax::gnu(
            "n|dry-run r|repo= repository-file= p|password-file= password-command= o|option= cache-dir= t|target="
        ),
        TRY_FIRST,
        [
            ("forget", Destroys("delete backups {}")),
            (
                "rewrite +forget",
                Destroys("replace backups with copies that lack files")
            ),
            ("restore +delete @target", Then(mirror)),
        ]
    ),
    tool!(
        ["borg"],
        Syntax::gnu("n|dry-run r|repo= remote-path= rsh= lock-wait="),
        TRY_FIRST,
        // Unlike restic's, its `prune` deletes whole backups.
        [("delete|prune|repo-delete", Destroys("delete backups {}"))]
    ),
];

fn is_remote(argument: &str) -> bool {
    argument
        .split_once(':')
        .is_some_and(|(scheme, _)| !scheme.contains('/'))
}

fn is_dry(shell: &mut Shell, arguments: &Arguments) -> bool {
    matched(shell, arguments, "+dry-run|dryrun").is_some()
}

/// `SOURCE… TARGET`, where either side may be in a store.
pub fn copy(shell: &mut Shell, arguments: &Arguments, paths: &[&str]) {
    let Some((target, sources)) = paths.split_last().filter(|_| !is_dry(shell, arguments)) else {
        return;
    };
    for source in sources {
        match (is_remote(source), is_remote(target)) {
            (true, false) if !arguments.has_any("no-clobber ignore-existing") => {
                download(shell, source, target)
            }
            // Which files a filter lets through isn't worked out.
            (false, true) if !arguments.has_any("exclude x filter include") => {
                shell.upload_argument(source)
            }
            _ => {}
        }
    }
}

/// `SOURCE TARGET`, where whatever else the target holds is deleted.
pub fn mirror(shell: &mut Shell, arguments: &Arguments, paths: &[&str]) {
    match paths.last().filter(|_| !is_dry(shell, arguments)) {
        Some(target) if is_remote(target) => {
            shell.destroy_data(
                &format!("delete from {target} whatever the source lacks"),
                "Copy without deleting.",
            );
        }
        Some(target) => {
            let path = shell.path(target);
            shell.delete(&path);
        }
        None => {}
    }
}

/// MinIO's client writes a remote path as `ALIAS/BUCKET`, so only the lack of such a folder here marks it.
fn minio_transfer(shell: &mut Shell, arguments: &Arguments, paths: &[&str]) {
    let mut marked: Vec<String> = Vec::new();
    for path in paths {
        let alias = path.split_once('/').map_or("", |(alias, _)| alias);
        let is_alias = !alias.is_empty() && !shell.has_holes(alias) && shell.kind(alias).is_none();
        marked.push(if is_alias {
            path.replacen('/', ":/", 1)
        } else {
            path.to_string()
        });
    }
    let paths: Vec<&str> = marked.iter().map(String::as_str).collect();
    copy(shell, arguments, &paths);
    if arguments.has("remove") {
        mirror(shell, arguments, &paths);
    }
}

/// Brings the remote `source` to `target`, a local file or a folder to put it in.
pub fn download(shell: &mut Shell, source: &str, target: &str) {
    let is_folder = shell.kind(target) == Some(FileKind::Folder);
    let file = if is_folder {
        format!("{target}/{}", base_name(source))
    } else {
        target.into()
    };
    if shell.kind(&file) == Some(FileKind::File) {
        shell.overwrite_argument(&file);
    }
}
