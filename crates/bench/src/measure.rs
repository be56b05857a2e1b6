//! Times whole processes, from the spawn to the end of the wait.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, iter};

use anyhow::{Context, Result, ensure};

use crate::scene::{BINARY, Scene};

#[derive(Clone)]
pub struct Program {
    pub name: String,
    /// Absolute, so that no search is timed.
    pub path: PathBuf,
    pub arguments: Vec<String>,
}

impl Program {
    pub fn find(command: &str) -> Result<Self> {
        let mut words = command.split_whitespace().map(String::from);
        let name = words.next().context("a command is empty")?;
        let folders = env::var_os("PATH").unwrap_or_default();
        let path = env::split_paths(&folders)
            .map(|folder| folder.join(&name))
            .find(|path| path.is_file());
        let path = std::path::absolute(path.with_context(|| format!("`{name}` is not on PATH"))?)?;
        Ok(Self {
            name: format!("`{command}`"),
            path,
            arguments: words.collect(),
        })
    }

    pub fn gateward(arguments: &str) -> Result<Self> {
        Self::find(&format!("{BINARY} {arguments}"))
    }

    pub fn command(&self, scene: &Scene) -> Command {
        let mut command = scene.command(&self.path.to_string_lossy());
        command.args(&self.arguments);
        command
    }

    pub fn time(&self, scene: &Scene, input: &Path) -> Result<Duration> {
        let (mut command, nowhere) = (self.command(scene), || File::create("/dev/null"));
        command
            .stdin(File::open(input)?)
            .stdout(nowhere()?)
            .stderr(nowhere()?);
        let start = Instant::now();
        let status = command.status()?;
        let time = start.elapsed();
        // 1 and 3 are verdicts. Some other hooks deny with 2.
        let failed = status
            .code()
            .is_none_or(|code| code == 2 && self.path.ends_with(BINARY));
        ensure!(
            !failed,
            "{} failed in {}: {status}",
            self.name,
            scene.project.display()
        );
        Ok(time)
    }

    /// In KiB, when GNU time is there. A child of this process would be charged with this one's memory too.
    pub fn peak_memory(&self, scene: &Scene, input: &Path) -> Option<u64> {
        let mut command = scene.command("time");
        command
            .args(["-f", "\n%M"])
            .arg(&self.path)
            .args(&self.arguments);
        let output = command
            .stdin(File::open(input).ok()?)
            .stdout(Stdio::null())
            .output()
            .ok()?;
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .last()?
            .parse()
            .ok()
    }
}

/// In KiB, on Linux.
pub fn peak_memory_so_far(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status
        .split_once("VmHWM:")?
        .1
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

pub struct Times(Vec<Duration>);

impl Times {
    pub fn of(runs: usize, run: impl FnMut() -> Result<Duration>) -> Result<Self> {
        Ok(Self::sorted(
            iter::repeat_with(run).take(runs).collect::<Result<_>>()?,
        ))
    }

    fn sorted(mut times: Vec<Duration>) -> Self {
        times.sort();
        Self(times)
    }

    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[self.0.len() * percent / 100]
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }
}

/// Runs each program once a round, after `prepare`, in a shuffled order so that none always follows the same one.
pub fn race(
    scene: &Scene,
    programs: &[Program],
    input: &Path,
    rounds: usize,
    mut prepare: impl FnMut(usize) -> Result<()>,
) -> Result<Vec<Times>> {
    let mut times = vec![Vec::new(); programs.len()];
    let (mut order, mut random) = (
        Vec::from_iter(0..programs.len()),
        fastrand::Rng::with_seed(1),
    );
    for round in 0..rounds {
        prepare(round)?;
        random.shuffle(&mut order);
        for &index in &order {
            times[index].push(programs[index].time(scene, input)?);
        }
    }
    Ok(times.into_iter().map(Times::sorted).collect())
}
