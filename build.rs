//! Links the binary for a quick start on Linux: statically, at a fixed address, and with the hook's code side by side.
//!
//! It is done here because `cargo install --git` ignores `.cargo/config.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The sections of code that the hook runs, the commonest first. `link/record` writes it.
const ORDER: &str = include_str!("link/order.txt");
/// The crates whose constants an ordinary call reads.
const ORDINARY_CRATES: &str = "gateward_hosts gateward_model gateward_gate gateward_observe gateward_settings gateward_journal gateward_delegation gateward_ledger gateward_finish \
                               gateward_effects rable poshtree serde_core \
                               gateward_code itoa jiff postcard xxhash_rust serde_json shlex toml toml_parser std core alloc";
/// What runs before `main` and isn't recorded, because it has no name of its own or valgrind replaces it.
const START_UP: &str = "KEEP(*(SORT_NONE(.init))) *(.iplt) *(.text._dl_get_origin) *crt?.o(.text) *crtbeginT.o(.text) \
                        *libgcc_eh.a:unwind-dw2-fde*(.text) *libm*.a:e_log*.o(.text) *libm*.a:e_pow.o(.text) \
                        *libc.a:dl-lookup.o(.text) *libc.a:dl-object.o(.text) *libc.a:dl-setup_hash.o(.text)";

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

/// Scattered over the whole binary, the hook's code costs a page fault for nearly every function. A name that has gone
/// stale matches nothing, and costs only that fault.
fn layout() -> String {
    let exact: Vec<String> = ORDER.lines().map(String::from).collect();
    let unhashed: Vec<String> = ORDER.lines().filter_map(without_hash).collect();
    let (exact, unhashed) = (by_library(&exact), by_library(&unhashed));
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
        "SECTIONS {{ .text.hook : {{ {START_UP} {exact} {unhashed} }} }} INSERT BEFORE .text;\n\
         SECTIONS {{ .rodata.hook : {{ {} }} .eh_frame : {{ KEEP(*(.eh_frame)) }} }} INSERT BEFORE .rodata;\n\
         SECTIONS {{ .data.rel.ro : {{ {} *(.data.rel.ro .data.rel.ro.*) }} }} INSERT BEFORE .got;\n",
        all(".rodata"),
        all(".data.rel.ro"),
    )
}

/// The linker goes through all of its input for each line of a script, so neighbours from one library share a line.
fn by_library(lines: &[String]) -> String {
    /// About as many functions as fill the pages that one fault maps.
    const NEIGHBOURS: usize = 150;
    let mut script = String::new();
    for neighbours in lines.chunks(NEIGHBOURS) {
        let mut libraries: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (files, sections) in neighbours
            .iter()
            .filter_map(|line| line.strip_suffix(')')?.split_once('('))
        {
            libraries.entry(files).or_default().push(sections);
        }
        for (files, sections) in libraries {
            script += &format!("{files}({})\n", sections.join(" "));
        }
    }
    script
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
