#!/usr/bin/env node
// Starts the binary from the package for this machine. The hooks that `gateward install` writes run it directly.
const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");
const { name } = require("./package.json");

const holder = `${name}-${process.platform}-${process.arch}`;

function findBinary() {
  try {
    return require.resolve(`${holder}/${name}${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`${name}: ${holder} is not installed. Install ${name} again, with its optional dependencies.`);
    return process.exit(2);
  }
}

const { error, signal, status } = spawnSync(findBinary(), process.argv.slice(2), { stdio: "inherit" });
if (error) {
  console.error(`${name}: ${error.message}`);
}
process.exit(signal ? 128 + constants.signals[signal] : (status ?? 2));
