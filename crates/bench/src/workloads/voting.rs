//! The vote on a change, through each interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{command, growth};
use crate::Bench;
use crate::fixtures::repositories;
use crate::measure::{Program, Times, peak_memory_so_far};
use crate::scene::Scene;
use crate::table::{Row, grouped};

const USUAL_LINES: usize = 1000;
const LINES_A_FILE: std::ops::Range<usize> = 20..100;

pub fn vote(bench: &Bench) -> Result<Vec<Row>> {
    growth(USUAL_LINES, |lines| {
        let row = command(
            &change(bench, lines)?,
            "vote --local",
            &["git diff", "git log -1000 --name-only"],
            bench.runs,
        )?;
        Ok(row.titled(
            &format!("`vote`, {} lines, 10,000 commits", grouped(lines)),
            1.5,
        ))
    })
}

pub fn mcp(bench: &Bench) -> Result<Vec<Row>> {
    let call = |name: &str, arguments| json!({"name": name, "arguments": arguments});
    let votes = growth(USUAL_LINES, |lines| {
        let arguments = json!({
            "proposals": [{"id": "p", "type": "refactor", "title": "Add gift cards"}],
            "change": "uncommitted", "options": {"require_external": false},
        });
        let row = time_tool(
            bench,
            &change(bench, lines)?,
            call("govern_proposals", arguments),
        )?;
        Ok(row.titled(
            &format!("MCP `govern_proposals`, {} lines", grouped(lines)),
            None,
        ))
    })?;
    let plans = growth(20, |count| {
        let tasks: Vec<_> = (0..count)
            .map(|number| json!({"description": format!("Refactor part {number}")}))
            .collect();
        let row = time_tool(
            bench,
            &repositories::deep(bench)?,
            call("analyze-complexity", json!({"tasks": tasks})),
        )?;
        Ok(row.titled(&format!("MCP `analyze-complexity`, {count} tasks"), None))
    })?;
    Ok([votes, plans].concat())
}

fn time_tool(bench: &Bench, scene: &Scene, call: serde_json::Value) -> Result<Row> {
    let mut server = Server::start(scene, "mcp")?;
    let mut requests = server.0.stdin.take().context("no pipe")?;
    let mut replies = BufReader::new(server.0.stdout.take().context("no pipe")?).lines();
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    writeln!(
        requests,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting})
    )?;
    replies.next().context("no greeting")??;
    writeln!(
        requests,
        "{}",
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
    )?;
    let request = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call})
        .to_string()
        + "\n";
    server.time(bench, "\"structuredContent\"", || {
        requests.write_all(request.as_bytes())?;
        Ok(replies.next().context("no reply")??)
    })
}

pub fn serve(bench: &Bench) -> Result<Vec<Row>> {
    growth(USUAL_LINES, |lines| {
        let scene = change(bench, lines)?;
        let (diff, mut server) = (scene.git("diff"), Server::start(&scene, "serve --port 0")?);
        let greeting = BufReader::new(server.0.stderr.as_mut().context("no pipe")?)
            .lines()
            .next()
            .transpose()?;
        let address = greeting
            .as_deref()
            .and_then(|line| line.strip_prefix("Listening on http://"));
        let address = address.with_context(|| format!("the server said {greeting:?}"))?;
        let headers = format!(
            "host: localhost\r\nconnection: close\r\ncontent-length: {}",
            diff.len()
        );
        let request = format!("POST /vote HTTP/1.1\r\n{headers}\r\n\r\n{diff}");
        let row = server.time(bench, "HTTP/1.1 200", || {
            let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
            stream.write_all(request.as_bytes())?;
            stream.read_to_string(&mut reply)?;
            Ok(reply)
        })?;
        Ok(row.titled(
            &format!("`serve`, a diff of {} lines", grouped(lines)),
            None,
        ))
    })
}

struct Server(Child);

impl Server {
    fn start(scene: &Scene, arguments: &str) -> Result<Self> {
        let mut command = Program::gateward(arguments)?.command(scene);
        Ok(Self(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?,
        ))
    }

    /// Times requests. The reply to one that succeeded holds `success`.
    fn time(
        &self,
        bench: &Bench,
        success: &str,
        mut request: impl FnMut() -> Result<String>,
    ) -> Result<Row> {
        let times = Times::of(bench.runs, || {
            let start = Instant::now();
            let reply = request()?;
            let time = start.elapsed();
            ensure!(reply.contains(success), "a request failed: {reply:.300}");
            Ok(time)
        })?;
        Ok(Row {
            time: times.median(),
            peak_kib: peak_memory_so_far(self.0.id()),
            ..Row::default()
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// The deep repository with an uncommitted change of about `lines`. Three files in four gain their last definitions,
/// and the fourth loses them.
fn change(bench: &Bench, lines: usize) -> Result<Scene> {
    let scene = repositories::deep(bench)?;
    scene.git("reset -q --hard start");
    let (mut changed, mut after) = (0, Vec::new());
    for source in bench.inputs.sources() {
        let Some((start, ending)) = split_off_ending(&source.text) else {
            continue;
        };
        let (old, new) = if after.len() % 4 == 3 {
            (&*source.text, start)
        } else {
            (start, &*source.text)
        };
        scene.write(&source.path, old);
        after.push((source.path.clone(), new.to_owned()));
        changed += ending.lines().count();
        if changed >= lines {
            scene.git("add .; commit -m Sources");
            after
                .iter()
                .for_each(|(path, text)| scene.write(path, text));
            repositories::settle(&scene);
            return Ok(scene);
        }
    }
    anyhow::bail!("the source files give only {changed} of {lines} lines")
}

/// Splits where a definition starts at the margin.
fn split_off_ending(text: &str) -> Option<(&str, &str)> {
    text.rmatch_indices("\n\n")
        .map(|(index, _)| text.split_at(index + 2))
        .filter(|(_, ending)| {
            ending.starts_with(|first: char| first.is_alphabetic() || "/@#".contains(first))
        })
        .find(|(_, ending)| LINES_A_FILE.contains(&ending.lines().count()))
}
