//! Links the binary for a quick start on Linux: statically, at a fixed address, and with the hook's code side by side.
//!
//! It is done here because `cargo install --git` ignores `.cargo/config.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The sections that the hook touches, in groups, the commonest first. `link/record` writes it.
const ORDER: &str = include_str!("link/order.txt");
/// The crates whose constants an ordinary call reads.
const ORDINARY_CRATES: &str = "gateward_hosts gateward_model gateward_gate gateward_observe \
    gateward_settings gateward_journal gateward_delegation gateward_ledger gateward_finish \
    gateward_effects rable poshtree serde_core gateward_code itoa jiff postcard xxhash_rust \
    serde_json shlex toml toml_parser std core alloc";
/// What runs before `main` and isn't recorded, because the linker makes it or valgrind leaves it out.
const START_UP: &str = "KEEP(*(SORT_NONE(.init))) *(.iplt) *libc.a:dl-lookup.o(.text) *libc.a:dl-object.o(.text) \
                        *libc.a:dl-setup_hash.o(.text) *libc.a:strcmp-*(.text*)";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(static_libc)");
    let target = setting("TARGET");
    // The parsers count on the 8 MiB of stack that other systems give.
    if target.ends_with("-windows-msvc") {
        pass("/STACK:8388608");
    } else if target.contains("-windows-gnu") {
        pass("-Wl,--stack,8388608");
    } else if target.ends_with("-linux-gnu") && target == setting("HOST") {
        tune(Path::new(&setting("OUT_DIR")))?;
    }
    Ok(())
}

/// Each piece of tuning is tried on an empty program first, so that a linker which refuses it costs only speed.
fn tune(folder: &Path) -> io::Result<()> {
    let mut arguments = static_linking(folder)?;
    if !arguments.is_empty() && links_and_runs(folder, &arguments)? {
        println!("cargo::rustc-cfg=static_libc");
    } else {
        println!(
            "cargo::warning=static linking doesn't work here (glibc-static), so the hook will start more slowly"
        );
        arguments.clear();
    }
    if setting("PROFILE") == "release" {
        let script = folder.join("hook.ld");
        fs::write(&script, layout())?;
        arguments.push(format!("-T{}", script.display()));
        // gold and mold refuse a script that adds to their own layout.
        if !links_and_runs(folder, &arguments)? {
            println!(
                "cargo::warning=the linker refuses the hook's layout, so the hook will start more slowly"
            );
            arguments.pop();
        }
    }
    for argument in &arguments {
        pass(argument);
    }
    Ok(())
}

fn links_and_runs(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(
        &source,
        "fn main() { std::thread::spawn(|| ()).join().unwrap() }",
    )?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(
        arguments
            .iter()
            .map(|argument| format!("-Clink-arg={argument}")),
    );
    let succeeds =
        |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}

/// Shadows the C libraries that rustc names, in a folder that the linker searches first, with their static twins.
/// Gives the linker's arguments, or none where there are no such twins.
fn static_linking(shadows: &Path) -> io::Result<Vec<String>> {
    let archives = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].map(find_archive);
    let [Some(libc), Some(libm), Some(unwinder), Some(libgcc)] = archives else {
        return Ok(Vec::new());
    };
    let runtime = format!("GROUP({libc:?} {unwinder:?} {libgcc:?})");
    fs::write(shadows.join("libc.a"), &runtime)?;
    fs::write(shadows.join("libgcc_s.a"), &runtime)?;
    fs::write(shadows.join("libm.a"), format!("INPUT({libm:?})"))?;
    Ok(vec![
        format!("-L{}", shadows.display()),
        "-static".into(),
        "-no-pie".into(),
    ])
}

/// Scattered over the whole binary, what the hook touches costs a page fault for nearly every function and table. A
/// name that has gone stale matches nothing, and costs only that fault.
fn layout() -> String {
    let groups = |starts: &[&str]| -> Vec<Vec<&str>> {
        let is_wanted = |line: &&str| starts.iter().any(|start| line.contains(start));
        let lines = |group: &'static str| group.lines().filter(is_wanted).collect();
        ORDER.split("\n\n").map(lines).collect()
    };
    let exact =
        |starts: &[&str]| -> String { groups(starts).into_iter().map(by_library).collect() };
    let unhashed: String = groups(&["(.text"])
        .chunks(4)
        .map(|groups| by_library(groups.concat().into_iter().filter_map(without_hash)))
        .collect();
    let files: Vec<String> = ORDINARY_CRATES
        .split_whitespace()
        .map(|name| format!("*lib{name}-*.rlib:*"))
        .chain(["*/gateward-*.rcgu.o".into()])
        .collect();
    let of_ordinary_crates =
        |sections: &str| by_library(files.iter().map(|file| format!("{file}({sections})")));
    // The linker merges strings and numbers across crates, so they can't be ordered one by one.
    let merged = of_ordinary_crates(".rodata.str* .rodata.cst*");
    let (code, constants, tables) = (
        exact(&["(.text"]),
        exact(&["(.rodata"]),
        exact(&["(.data.rel.ro"]),
    );
    let (other_constants, other_tables) = (
        of_ordinary_crates(".rodata.*"),
        of_ordinary_crates(".data.rel.ro.*"),
    );
    let variables = exact(&["(.data", "(.bss"]);
    // Start-up reads the first word of `.eh_frame`.
    format!(
        "SECTIONS {{ .text.hook : {{ {START_UP} {code} {unhashed} }} }} INSERT BEFORE .text;
         SECTIONS {{ .rodata.hook : {{ *libc.a:*(.rodata.str* .rodata.cst*) *libgcc_eh.a:*(.rodata*) {merged} {constants} {other_constants} }}
                     .eh_frame : {{ KEEP(*(.eh_frame)) }} }} INSERT BEFORE .rodata;
         SECTIONS {{ .data.rel.ro : {{ {tables} *libc.a:*(.data.rel.ro*) {other_tables} *(.data.rel.ro .data.rel.ro.*) }} }} INSERT BEFORE .got;
         SECTIONS {{ .data.hook : {{ {variables} }} }} INSERT BEFORE .data;"
    )
}

/// The linker goes through all of its input for each line of a script, so a group's sections from one library share a
/// line.
fn by_library(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut libraries: BTreeMap<String, String> = BTreeMap::new();
    for line in lines {
        if let Some((files, sections)) = line.as_ref().trim_end_matches(')').split_once('(') {
            *libraries.entry(files.into()).or_default() += &format!("{sections} ");
        }
    }
    let line = |(files, sections)| format!("{files}({sections})\n");
    libraries.into_iter().map(line).collect()
}

/// A function's name ends in a hash, which changes with the compiler and with where Cargo got the crate. Without it
/// the name still matches, but so do all the twins of a generic function, so these come second.
fn without_hash(sections: &str) -> Option<String> {
    let (files, names) = sections.split_once('(')?;
    let name = names.split([' ', ')']).next()?.strip_suffix('E')?;
    let stem = name
        .get(..name.len().checked_sub(16)?)
        .filter(|stem| stem.ends_with("17h"))?;
    Some(format!("{files}({stem}*)"))
}

fn find_archive(name: &str) -> Option<PathBuf> {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    let printed = Command::new(linker)
        .arg(format!("-print-file-name={name}"))
        .output()
        .ok()?
        .stdout;
    // The name comes back unchanged when there is no such file.
    Some(PathBuf::from(String::from_utf8_lossy(&printed).trim())).filter(|path| path.is_absolute())
}

fn pass(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
