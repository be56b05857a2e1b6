//! What is running on this machine.

use gateward_model::Process;

/// The ids of the processes that listen on a port.
pub fn listeners(port: u16) -> Vec<u32> {
    let sockets = listeners::get_all()
        .inspect_err(|error| gateward_model::debug!("sockets can't be listed: {error}"));
    let on_port = sockets
        .into_iter()
        .flatten()
        .filter(|listener| listener.socket.port() == port);
    on_port.map(|listener| listener.process.pid).collect()
}

/// All processes but this one. Libraries round a start to the second, which is too coarse to tell whether it came
/// before a prompt.
#[cfg(target_os = "linux")]
pub fn processes() -> Vec<Process> {
    use std::fs;
    use std::time::{Duration, SystemTime};

    /// Counted from the field after the name.
    const PARENT_FIELD: usize = 1;
    const START_FIELD: usize = 19;
    /// The kernel reports a hundred ticks a second, whatever its own clock does.
    const TICK_MILLISECONDS: u64 = 10;

    let uptime = fs::read_to_string("/proc/uptime")
        .ok()
        .and_then(|text| text.split(' ').next()?.parse().ok());
    let booted = SystemTime::now() - Duration::from_secs_f64(uptime.unwrap_or_default());
    let read = |entry: fs::DirEntry| {
        let id = entry
            .file_name()
            .to_str()?
            .parse()
            .ok()
            .filter(|&id| id != std::process::id())?;
        // A process that ends meanwhile is left out, and so is a thread of the kernel, which has no command.
        let command = fs::read(entry.path().join("cmdline"))
            .ok()
            .filter(|command| !command.is_empty())?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let field = |index| fields.split(' ').nth(index);
        let ticks: u64 = field(START_FIELD)?.parse().ok()?;
        Some(Process {
            id,
            parent: field(PARENT_FIELD)?.parse().ok()?,
            name: name.into(),
            command: String::from_utf8_lossy(&command)
                .replace(['\0', '\n'], " ")
                .trim_end()
                .into(),
            started: booted + Duration::from_millis(ticks * TICK_MILLISECONDS),
        })
    };
    fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(read)
        .collect()
}

/// All processes but this one.
#[cfg(not(target_os = "linux"))]
pub fn processes() -> Vec<Process> {
    use std::time::{Duration, UNIX_EPOCH};

    use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind};

    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    let system = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted));
    let Ok(system) =
        system.inspect_err(|error| gateward_model::debug!("processes can't be listed: {error}"))
    else {
        return Vec::new();
    };
    let others = system
        .processes()
        .values()
        .filter(|process| process.pid().as_u32() != std::process::id());
    others
        .map(|process| Process {
            id: process.pid().as_u32(),
            parent: process.parent().map_or(0, |parent| parent.as_u32()),
            name: process.name().to_string_lossy().into(),
            command: process
                .cmd()
                .join(" ".as_ref())
                .to_string_lossy()
                .replace('\n', " "),
            started: UNIX_EPOCH + Duration::from_secs(process.start_time()),
        })
        .collect()
}
