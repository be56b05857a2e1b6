//! A small machine that exists only in memory.

use gateward_model::{FileKind, MemoryWorld};

pub const PROJECT: &str = MemoryWorld::PROJECT;

pub fn world() -> MemoryWorld {
    MemoryWorld::sample()
        .file("/etc/hosts", "127.0.0.1 localhost\n")
        .file(
            "Makefile",
            "OUT := dist\nclean: old\n\trm -rf $(OUT)\nold:\n\trm -f *.o\n",
        )
        .file("README.md", "# Café\r\n\r\nHow to deploy.\r\n")
        .file("clean.sh", "#!/bin/sh\nrm -rf \"$1\"\n")
        .file("clean.zsh", "#!/bin/zsh\nfor f (*.txt(N.)) rm $f:t\n")
        .file(
            "package.json",
            r#"{"scripts": {"clean": "rm -rf dist", "again": "npm run again"}}"#,
        )
        .file(
            "src/app.ts",
            "export const port = 3000;\nexport const café: any = 'é';\n",
        )
        .file("src/tool.py", "def run(text):\n    return eval(text)\n")
        .file(
            "study.ipynb",
            r#"{"cells": [{"cell_type": "code", "source": ["x = 1\n"]}]}"#,
        )
        .file("pgdata/base", "rows\n")
        .unreadable("pgdata")
        .link("loop", "loop")
        .link("src/up", "..")
        .entry("/dev/sda", FileKind::BlockDevice)
        .with_variable("TMPDIR", "/tmp")
        .with_variable("API_TOKEN", "made-up-value")
        .git("ls-files", "README.md\nsrc/app.ts\n")
        .git("diff --name-only", "README.md\nsrc/app.ts\n")
}
