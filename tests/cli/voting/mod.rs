//! Door A.

#[cfg(unix)]
mod action;
mod cheats;
mod code_review;
mod dynamo;
mod inputs;
pub mod mock;
mod models;
mod outputs;
mod proposals;
mod researcher;
mod security_audit;
mod serve;
mod tools;

use std::process::Output;

use serde_json::Value;

use crate::scene::{BINARY, Scene};

/// Made up, and split so that scanners pass over this file.
const TOKEN: &str = concat!("ghp_", "Zq8mK2vX9bLr4TnW7cYd1FhJ6sPa3GuE0oRi");

/// What one run of `gateward vote --json` gave.
#[derive(Debug)]
pub struct Voted {
    pub code: i32,
    pub json: Value,
    pub error: String,
}

impl Voted {
    fn of(output: Output) -> Self {
        let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        Self {
            code: output.status.code().unwrap(),
            json,
            error: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    fn votes(&self) -> &[Value] {
        self.json["results"][0]["votes"]
            .as_array()
            .unwrap_or_else(|| panic!("{self:?}"))
    }

    fn vote_of(&self, server: &str) -> &Value {
        self.votes()
            .iter()
            .find(|vote| vote["server"] == server)
            .unwrap_or_else(|| panic!("{self:?}"))
    }

    /// Each finding as `rule path:line`, with a `?` in front of advice.
    fn findings(&self) -> Vec<String> {
        let findings = self
            .votes()
            .iter()
            .flat_map(|vote| vote["findings"].as_array().unwrap());
        let line = |found: &Value| {
            let (doubt, at) = (
                if found["severity"] == "advice" {
                    "?"
                } else {
                    ""
                },
                &found["location"],
            );
            format!(
                "{doubt}{} {}:{}",
                found["rule"].as_str().unwrap(),
                at["path"].as_str().unwrap_or(""),
                at["line"]
            )
        };
        findings.map(line).collect()
    }
}

/// A repository whose one commit holds these files.
pub fn repository(files: &[(&str, &str)]) -> Scene {
    let scene = Scene::empty();
    scene.git("init -b main");
    commit(&scene, "Start", files);
    scene
}

pub fn commit(scene: &Scene, subject: &str, files: &[(&str, &str)]) {
    files
        .iter()
        .for_each(|(path, text)| scene.write(path, text));
    scene.git(&format!("add -A; commit --allow-empty -m {subject}"));
}

/// A change that one reviewer sends back.
fn with_eval() -> Scene {
    let scene = repository(&[("app.js", "export const a = 1;\n")]);
    scene.write("app.js", "export const a = 1;\nexport const b = eval(a);\n");
    scene
}

/// A change that all the reviewers approve.
fn harmless() -> Scene {
    let scene = repository(&[("app.py", "a = 1\n")]);
    scene.write("app.py", "a = 1\nb = 2\n");
    scene
}

pub fn vote_with(scene: &Scene, variables: &[(&str, &str)], arguments: &[&str]) -> Voted {
    let mut command = scene.command(BINARY);
    Voted::of(
        command
            .envs(variables.iter().copied())
            .args(["vote", "--json"])
            .args(arguments)
            .output()
            .unwrap(),
    )
}

pub fn vote(scene: &Scene, arguments: &[&str]) -> Voted {
    vote_with(scene, &[], &[arguments, &["--local"]].concat())
}

fn vote_on_input(scene: &Scene, option: &str, input: &str) -> Voted {
    Voted::of(scene.gateward(&["vote", "--json", "--local", option, "-"], input))
}

fn user_settings(scene: &Scene, text: &str) {
    scene.write("../.config/gateward/config.toml", text);
}
