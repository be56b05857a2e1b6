//! The tool calls in a transcript. Each host writes one JSON record a line, and most lines hold no call.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use gateward_model::Host;
use memchr::memmem::{self, Finder};
use ruzstd::decoding::StreamingDecoder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::code_mode;

const BUFFER_BYTES: usize = 128 << 10;
/// A longer record is a picture or a tool's output, and is skipped.
const MAX_RECORD_BYTES: u64 = 64 << 20;

pub struct PastCall<'a> {
    pub host: Host,
    pub id: Option<&'a str>,
    pub time: Option<&'a str>,
    pub cwd: &'a str,
    pub tool: &'a str,
    /// JSON text.
    pub input: &'a str,
}

/// The fields of all three hosts' records. No two hosts give one name different meanings.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    timestamp: Option<&'a str>,
    #[serde(borrow)]
    cwd: Option<Cow<'a, str>>,
    message: Option<Message<'a>>,
    payload: Option<Item<'a>>,
    #[serde(default)]
    tool_calls: Vec<Item<'a>>,
    /// Older versions of Gemini write one record that holds all the others.
    #[serde(default)]
    messages: Vec<Record<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Vec<Item<'a>>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(default, rename = "type")]
    kind: &'a str,
    id: Option<&'a str>,
    call_id: Option<&'a str>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    cwd: Option<String>,
    #[serde(borrow, alias = "arguments", alias = "args", alias = "action")]
    input: Option<&'a RawValue>,
}

struct Reader<F> {
    host: Host,
    cwd: String,
    visit: F,
}

/// Reports how much of the file has been read.
struct Counted<F> {
    file: File,
    advance: F,
}

impl<F: Fn(u64)> Read for Counted<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        (self.advance)(count as u64);
        Ok(count)
    }
}

pub fn read(path: &Path, advance: impl Fn(u64), visit: impl FnMut(&PastCall)) -> io::Result<()> {
    let stored = Counted {
        file: File::open(path)?,
        advance,
    };
    // Codex can compress its old transcripts.
    let text: Box<dyn Read + '_> = if path.extension().is_some_and(|extension| extension == "zst") {
        Box::new(StreamingDecoder::new(BufReader::new(stored)).map_err(io::Error::other)?)
    } else {
        Box::new(stored)
    };
    let mut file = BufReader::with_capacity(BUFFER_BYTES, text);
    if file.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        file.consume('\u{feff}'.len_utf8());
    }
    let host = author(file.fill_buf()?)?;
    let marks: &[&str] = match host {
        Host::Codex => &["_call\"", "\"cwd\""],
        Host::Gemini => &["\"toolCalls\""],
        _ => &["\"tool_use\""],
    };
    let marks: Vec<Finder> = marks.iter().map(Finder::new).collect();
    let named_root = || {
        path.ancestors()
            .skip(1)
            .take(3)
            .find_map(|above| fs::read_to_string(above.join(".project_root")).ok())
    };
    let cwd = if host == Host::Gemini {
        named_root()
    } else {
        None
    }
    .unwrap_or_default()
    .trim_end()
    .into();
    let mut reader = Reader { host, cwd, visit };
    let end_of_record = if path
        .extension()
        .is_some_and(|extension| extension == "json")
    {
        0
    } else {
        b'\n'
    };
    let mut line = Vec::new();
    while file
        .by_ref()
        .take(MAX_RECORD_BYTES)
        .read_until(end_of_record, &mut line)?
        > 0
    {
        // A line that the host is still writing doesn't parse.
        if marks.iter().any(|mark| mark.find(&line).is_some())
            && let Ok(record) = serde_json::from_slice(&line)
        {
            reader.take(&record);
        }
        line.clear();
    }
    Ok(())
}

fn author(start: &[u8]) -> io::Result<Host> {
    let start = start.trim_ascii_start();
    let says = |text: &str| memmem::find(&start[..start.len().min(300)], text.as_bytes()).is_some();
    match start.first() {
        Some(b'{') if says("\"projectHash\"") => Ok(Host::Gemini),
        Some(b'{') if says("\"payload\"") => Ok(Host::Codex),
        Some(b'{') | None => Ok(Host::Claude),
        Some(_) => Err(io::Error::other(
            "not a transcript of Claude Code, Codex or Gemini CLI",
        )),
    }
}

impl<F: FnMut(&PastCall)> Reader<F> {
    fn take(&mut self, record: &Record) {
        if let Some(cwd) = record
            .cwd
            .as_deref()
            .or(record.payload.as_ref().and_then(|item| item.cwd.as_deref()))
        {
            cwd.clone_into(&mut self.cwd);
        }
        let blocks = record.message.iter().flat_map(|message| &message.content);
        for item in blocks.chain(&record.payload).chain(&record.tool_calls) {
            self.take_item(item, record.timestamp);
        }
        record
            .messages
            .iter()
            .for_each(|message| self.take(message));
    }

    fn take_item(&mut self, item: &Item, time: Option<&str>) {
        let Some(input) = item.input.map(RawValue::get) else {
            return;
        };
        let mut visit = |tool: &str, input: &str| {
            (self.visit)(&PastCall {
                host: self.host,
                id: item.call_id.or(item.id),
                time,
                cwd: &self.cwd,
                tool,
                input,
            })
        };
        match (item.kind, item.namespace, item.name) {
            ("local_shell_call", ..) => visit("local_shell", input),
            ("custom_tool_call", _, Some("exec")) => {
                let script: String = serde_json::from_str(input).unwrap_or_default();
                code_mode::calls(&script)
                    .iter()
                    .for_each(|(tool, input)| visit(tool, &input.to_string()));
            }
            ("function_call", Some(server), Some(tool)) if server.starts_with("mcp__") => {
                visit(&format!("{}__{tool}", server.trim_end_matches('_')), input);
            }
            ("" | "tool_use" | "function_call" | "custom_tool_call", _, Some(tool)) => {
                visit(tool, input)
            }
            _ => {}
        }
    }
}
