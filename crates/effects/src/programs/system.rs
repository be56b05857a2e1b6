//! Programs that reach disks, accounts and the machine itself.

use gateward_model::Manner;

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::paths::is_disk;
use crate::scope::Status;
use crate::shell::Shell;

const FORMATTERS: &[&str] = &[
    "mkfs",
    "mke2fs",
    "mkswap",
    "mkdosfs",
    "mkntfs",
    "newfs",
    "newfs_apfs",
    "newfs_hfs",
    "blkdiscard",
    "pvcreate",
];

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["dd"],
        syntax: Syntax::RAW,
        run: dd,
    },
    Program {
        names: FORMATTERS,
        syntax: Syntax::getopt("t|type= L= n="),
        run: erase,
    },
    Program {
        names: &["wipefs"],
        syntax: Syntax::getopt("a|all o|offset= n|no-act"),
        run: wipefs,
    },
    Program {
        names: &[
            "fdisk",
            "sfdisk",
            "sgdisk",
            "gdisk",
            "parted",
            "cryptsetup",
            "diskutil",
            "nvme",
        ],
        syntax: Syntax::RAW,
        run: partition,
    },
    Program {
        names: &["lvremove", "vgremove", "pvremove", "zfs", "zpool"],
        syntax: Syntax::getopt("n t|test"),
        run: remove_volume,
    },
    Program {
        names: &[
            "shutdown",
            "reboot",
            "poweroff",
            "halt",
            "init",
            "systemctl",
        ],
        syntax: Syntax::getopt(""),
        run: power,
    },
    Program {
        names: &["crontab"],
        syntax: Syntax::getopt("u="),
        run: crontab,
    },
    Program {
        names: &["userdel", "deluser"],
        syntax: Syntax::getopt("r|remove|remove-home"),
        run: userdel,
    },
];

fn dd(shell: &mut Shell, arguments: &Arguments) -> Status {
    let operand = |name: &str| {
        arguments
            .operands
            .iter()
            .rev()
            .find_map(|operand| operand.strip_prefix(name)?.strip_prefix('='))
    };
    let mut content = shell.input(operand("if").as_slice());
    if operand("count").or(operand("skip")).is_some() {
        content = shell.output_hole(crate::holes::Origin::Excerpt, &content, None);
    }
    match operand("of") {
        Some(file) => {
            let path = shell.path(file);
            shell.fail_without_folder(&path);
            let appends = operand("oflag") == Some("append")
                && operand("conv").is_some_and(|conv| conv.contains("notrunc"));
            shell.write(
                &path,
                &content,
                if appends {
                    Manner::Append
                } else {
                    Manner::Overwrite
                },
            );
        }
        None => shell.print(&content),
    }
    Status::Either
}

fn erase(shell: &mut Shell, arguments: &Arguments) -> Status {
    for operand in &arguments.operands {
        let path = shell.path(operand);
        if is_disk(&path) || shell.files.kind(&path) == Some(FileKind::BlockDevice) {
            shell.wreck(&format!("erase the disk {operand}"));
        } else if shell.files.kind(&path).is_some() || !shell.is_known(&path) {
            shell.overwrite_argument(operand);
        }
    }
    Status::Either
}

fn wipefs(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has_any("a o") && !arguments.has("n") {
        erase(shell, arguments)
    } else {
        Status::Either
    }
}

fn partition(shell: &mut Shell, arguments: &Arguments) -> Status {
    const ERASING: &[&str] = &[
        "mklabel",
        "mktable",
        "rm",
        "--delete",
        "-d",
        "-Z",
        "-z",
        "-o",
        "--zap-all",
        "--zap",
        "--clear",
        "luksFormat",
        "luksErase",
        "erase",
        "eraseDisk",
        "eraseVolume",
        "zeroDisk",
        "secureErase",
        "partitionDisk",
        "deleteVolume",
        "format",
        "sanitize",
    ];
    let is_scripted = shell.streams.stdin.is_some() && arguments.program.ends_with("disk");
    let only_lists = arguments
        .operands
        .iter()
        .any(|word| matches!(*word, "-l" | "--list"))
        || (arguments.program == "sfdisk" && arguments.words.contains(&"-d".into()));
    let is_image = |word: &&str| word.ends_with(".img") || word.ends_with(".raw");
    let erases = is_scripted || arguments.operands.iter().any(|word| ERASING.contains(word));
    if erases && !only_lists && !arguments.operands.iter().any(is_image) {
        shell.wreck("erase a disk or its partitions");
    }
    Status::Either
}

fn remove_volume(shell: &mut Shell, arguments: &Arguments) -> Status {
    let destroys = arguments.program.ends_with("remove")
        || matches!(arguments.operand(0), Some("destroy" | "rollback"));
    if destroys && !arguments.has_any("n t") {
        let volume = arguments.operands.last().unwrap_or(&"a volume");
        shell.destroy_data(
            &format!("destroy the data in {volume}"),
            "Copy the data elsewhere first.",
        );
    }
    Status::Either
}

fn power(shell: &mut Shell, arguments: &Arguments) -> Status {
    let stops = match arguments.program {
        "init" => matches!(arguments.operand(0), Some("0" | "6")),
        "systemctl" => matches!(
            arguments.operand(0),
            Some("poweroff" | "reboot" | "halt" | "kexec")
        ),
        _ => !arguments.has_any("c k w show"),
    };
    match (stops, shell.remote.is_some()) {
        (true, true) => shell.destroy_data(
            "stop the other machine and all that runs on it",
            "Let the user pick the moment.",
        ),
        (true, false) => shell.wreck("stop this machine and all that runs on it"),
        _ => {}
    }
    Status::Either
}

fn crontab(shell: &mut Shell, arguments: &Arguments) -> Status {
    // Text that is all known can't hold the old table, as the output of `crontab -l` would.
    let reads_input = arguments.operand(0).is_none_or(|file| file == "-") && !arguments.has("l");
    let is_all_known = shell
        .streams
        .stdin
        .as_ref()
        .is_some_and(|input| !shell.has_holes(input));
    if arguments.has("r") || (reads_input && is_all_known) {
        shell.destroy_data(
            "remove every scheduled job of the user's",
            "To keep them: (crontab -l; echo LINE) | crontab -",
        );
    }
    Status::Either
}

fn userdel(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has("r")
        && let Some(user) = arguments.operand(0)
    {
        shell.destroy_data(
            &format!("delete the home folder of {user}"),
            "Remove the account without its files.",
        );
    }
    Status::Either
}
