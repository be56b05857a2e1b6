//! Hypervisors, snapshots, the trash, keychains, and tools that reach other machines.

use super::table::Act::{self, Destroys, RunsRemotely, Spares};
use super::table::tool;
use crate::arguments::Syntax;
use crate::programs::Program;

const COPY_FIRST: &str = "Copy the data elsewhere first, and let the user run it.";
const KEEP_TRASH: &str = "List what is there, and let the user empty it.";
const EMPTIES_TRASH: Act = Destroys("delete the files in the trash for good");
const REWINDS: Act = Destroys("discard all that the machine has written since the snapshot");
const ERASES_APP: Act = Destroys("delete the data of the app {} on the device");
const ANSIBLE: Syntax = Syntax::gnu(
    "a|args= m|module-name= C|check b|become i|inventory= l|limit= u|user= e|extra-vars= f|forks= c|connection= \
     T|timeout= t|tree= M|module-path= B|background= P|poll=",
);

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["VBoxManage", "vboxmanage"],
        Syntax::gnu("delete delete-all"),
        COPY_FIRST,
        [(
            "unregistervm|closemedium +delete|delete-all",
            Destroys("delete {} with its disks")
        )]
    ),
    tool!(
        ["virsh"],
        Syntax::gnu("c|connect= pool= storage="),
        COPY_FIRST,
        // Its `destroy` only cuts the power.
        [
            (
                "undefine +remove-all-storage|storage",
                Destroys("delete the virtual machine {} with its disks")
            ),
            (
                "vol-delete|vol-wipe",
                Destroys("delete the data in the volume {}")
            ),
            ("snapshot-revert", REWINDS),
        ]
    ),
    tool!(
        ["qm", "pct"],
        Syntax::words(""),
        COPY_FIRST,
        [
            ("destroy", Destroys("delete the machine {} with its disks")),
            ("rollback", REWINDS)
        ]
    ),
    // Any word may be cut short, as in `btrfs sub del`.
    tool!(
        ["btrfs"],
        Syntax::gnu(""),
        COPY_FIRST,
        [("su* d*", Destroys("delete the subvolume {} with its files"))]
    ),
    tool!(
        ["tmutil"],
        Syntax::gnu(""),
        COPY_FIRST,
        [("delete*", Destroys("delete Time Machine backups {}"))]
    ),
    tool!(
        ["trash-empty"],
        Syntax::gnu(""),
        KEEP_TRASH,
        [("!+version", EMPTIES_TRASH)]
    ),
    tool!(
        ["gio"],
        Syntax::gnu(""),
        KEEP_TRASH,
        [("trash +empty", EMPTIES_TRASH)]
    ),
    tool!(
        ["security"],
        Syntax::gnu(""),
        COPY_FIRST,
        [(
            "delete-keychain",
            Destroys("delete the keychain {} with its passwords and keys")
        )]
    ),
    tool!(
        ["ansible"],
        ANSIBLE,
        COPY_FIRST,
        [
            ("+check|list-hosts", Spares),
            // The default module is `command`.
            ("!+m @a", RunsRemotely),
            (
                "+m=shell|command|raw|ansible.*.shell|ansible.*.command|ansible.*.raw @a",
                RunsRemotely
            ),
        ]
    ),
    tool!(
        ["adb"],
        Syntax::leading("s= t= H= P= L="),
        COPY_FIRST,
        [
            ("uninstall !-k", ERASES_APP),
            ("shell pm uninstall|clear !-k", ERASES_APP),
            ("shell !-*", RunsRemotely),
            ("shell -n|-t|-tt|-T|-x", RunsRemotely)
        ]
    ),
];
