//! Links the binary for a quick start on Linux: statically, at a fixed address, and with the hook's code side by side.
//!
//! It is done here because `cargo install --git` ignores `.cargo/config.toml`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The sections of code that the hook runs, the commonest first. `link/record` writes it.
const ORDER: &str = include_str!("link/order.txt");
/// The crates whose constants an ordinary call reads.
const ORDINARY_CRATES: &str = "gateward_hosts gateward_model gateward_gate gateward_observe gateward_settings gateward_journal gateward_delegation \
                               gateward_effects rable \
                               gateward_code itoa jiff serde_json shlex toml toml_parser std core alloc";
/// What runs before `main` and isn't recorded, because it has no name of its own or valgrind replaces it.
const START_UP: &str = "KEEP(*(SORT_NONE(.init))) *(.iplt) *crt?.o(.text) *crtbeginT.o(.text) \
                        *libgcc_eh.a:unwind-dw2-fde*(.text) *libm*.a:e_log*.o(.text) *libm*.a:e_pow.o(.text) \
                        *libc.a:dl-lookup.o(.text) *libc.a:dl-object.o(.text) *libc.a:dl-setup_hash.o(.text)";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !setting("TARGET").ends_with("-linux-gnu") || setting("TARGET") != setting("HOST") {
        return Ok(());
    }
    let folder = PathBuf::from(setting("OUT_DIR"));
    link_statically(&folder)?;
    // Of the linkers that a user may have chosen, mold and gold refuse a script that adds to their own layout.
    let has_usual_linker =
        setting("RUSTC_LINKER").is_empty() && !setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("PROFILE") == "release" && has_usual_linker {
        let script = folder.join("hook.ld");
        fs::write(&script, layout())?;
        pass(&format!("-T{}", script.display()));
    }
    Ok(())
}

/// Shadows the C libraries that rustc names, in a folder that the linker searches first, with their static twins.
fn link_statically(shadows: &Path) -> io::Result<()> {
    let archives = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].map(find_archive);
    let [Some(libc), Some(libm), Some(unwinder), Some(libgcc)] = archives else {
        println!(
            "cargo::warning=no static C library found (glibc-static), so the hook will start more slowly"
        );
        return Ok(());
    };
    let runtime = format!("GROUP({libc:?} {unwinder:?} {libgcc:?})");
    fs::write(shadows.join("libc.a"), &runtime)?;
    fs::write(shadows.join("libgcc_s.a"), &runtime)?;
    fs::write(shadows.join("libm.a"), format!("INPUT({libm:?})"))?;
    // With nothing to relocate at run time, sealing the relocated data would only add a mapping and a system call.
    [
        &format!("-L{}", shadows.display()),
        "-static",
        "-no-pie",
        "-Wl,-z,norelro",
    ]
    .into_iter()
    .for_each(pass);
    Ok(())
}

/// Scattered over the whole binary, the hook's code costs a page fault for nearly every function. A name that has gone
/// stale matches nothing, and costs only that fault.
fn layout() -> String {
    let unhashed: String = ORDER.lines().filter_map(without_hash).collect();
    let libc = ORDER
        .lines()
        .filter_map(|sections| sections.strip_suffix("(.text*)"))
        .map(String::from);
    let crates = ORDINARY_CRATES
        .split(' ')
        .map(|name| format!("*lib{name}-*.rlib:*"));
    let files: Vec<String> = libc
        .chain(crates)
        .chain(["*libgcc_eh.a:*".into(), "*/gateward-*.rcgu.o".into()])
        .collect();
    let all = |section: &str| {
        files
            .iter()
            .map(|file| format!("{file}({section} {section}.*)\n"))
            .collect::<String>()
    };
    // Start-up reads the first word of `.eh_frame`.
    format!(
        "SECTIONS {{ .text.hook : {{ {START_UP} {ORDER} {unhashed} }} }} INSERT BEFORE .text;\n\
         SECTIONS {{ .rodata.hook : {{ {} }} .eh_frame : {{ KEEP(*(.eh_frame)) }} }} INSERT BEFORE .rodata;\n\
         SECTIONS {{ .data.hook : {{ {} }} }} INSERT AFTER .data;\n",
        all(".rodata"),
        all(".data.rel.ro"),
    )
}

/// A function's name ends in a hash, which changes with the compiler and with where Cargo got the crate. Without it
/// the name still matches, but so do all the twins of a generic function, so these come second.
fn without_hash(sections: &str) -> Option<String> {
    let (files, names) = sections.split_once('(')?;
    let name = names.split([' ', ')']).next()?.strip_suffix('E')?;
    let stem = name
        .get(..name.len().checked_sub(16)?)
        .filter(|stem| stem.ends_with("17h"))?;
    Some(format!("{files}({stem}*)\n"))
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
