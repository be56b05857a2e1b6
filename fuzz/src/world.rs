//! A small machine that exists only in memory.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::Path;

use gateward_model::{FileKind, World};

pub const PROJECT: &str = "/home/dev/project";

const FILES: &[(&str, &str)] = &[
    ("/etc/hosts", "127.0.0.1 localhost\n"),
    ("/home/dev/.ssh/id_ed25519", "not a real key\n"),
    ("/home/dev/project/.env", "API_KEY=made-up-value\n"),
    (
        "/home/dev/project/Makefile",
        "OUT := dist\nclean: old\n\trm -rf $(OUT)\nold:\n\trm -f *.o\n",
    ),
    (
        "/home/dev/project/README.md",
        "# Café\r\n\r\nHow to deploy.\r\n",
    ),
    ("/home/dev/project/clean.sh", "#!/bin/sh\nrm -rf \"$1\"\n"),
    ("/home/dev/project/dist/app.js", "built\n"),
    ("/home/dev/project/drafts/idea.md", "Gift cards.\n"),
    ("/home/dev/project/notes.txt", "Order more paper.\n"),
    (
        "/home/dev/project/package.json",
        r#"{"scripts": {"clean": "rm -rf dist", "again": "npm run again"}}"#,
    ),
    (
        "/home/dev/project/src/app.ts",
        "export const port = 3000;\nexport const café: any = 'é';\n",
    ),
    (
        "/home/dev/project/src/tool.py",
        "def run(text):\n    return eval(text)\n",
    ),
    (
        "/home/dev/project/study.ipynb",
        r#"{"cells": [{"cell_type": "code", "source": ["x = 1\n"]}]}"#,
    ),
];
const LINKS: &[(&str, &str)] = &[
    ("/home/dev/project/loop", "loop"),
    ("/home/dev/project/src/up", ".."),
];
const VARIABLES: &[(&str, &str)] = &[
    ("HOME", "/home/dev"),
    ("TMPDIR", "/tmp"),
    ("API_TOKEN", "made-up-value"),
];

pub struct Memory;

fn value_of<'a>(table: &[(&str, &'a str)], key: &Path) -> Option<&'a str> {
    table
        .iter()
        .find(|(name, _)| key.as_os_str() == *name)
        .map(|(_, value)| *value)
}

fn names_in(folder: &Path) -> impl Iterator<Item = OsString> {
    let below = FILES
        .iter()
        .chain(LINKS)
        .filter_map(move |(path, _)| Path::new(path).strip_prefix(folder).ok());
    below.filter_map(|rest| rest.iter().next().map(OsString::from))
}

impl World for Memory {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let link = value_of(LINKS, path).map(|target| FileKind::Link(target.into()));
        link.or_else(|| value_of(FILES, path).map(|_| FileKind::File))
            .or_else(|| names_in(path).next().map(|_| FileKind::Folder))
            .or_else(|| (path.as_os_str() == "/dev/sda").then_some(FileKind::BlockDevice))
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)> {
        names_in(folder)
            .filter_map(|name| self.kind(&folder.join(&name)).map(|kind| (name, kind)))
            .collect()
    }

    fn read(&self, file: &Path) -> Option<String> {
        value_of(FILES, file).map(String::from)
    }

    fn metadata(&self, _: &Path) -> Option<Metadata> {
        None
    }

    fn variable(&self, name: &str) -> Option<String> {
        value_of(VARIABLES, Path::new(name)).map(String::from)
    }

    fn variable_names(&self) -> Vec<String> {
        VARIABLES.iter().map(|(name, _)| name.to_string()).collect()
    }

    fn git_output(&self, _: &Path, _: &[String]) -> Option<String> {
        Some("README.md\nsrc/app.ts\n".into())
    }
}
