//! How hard a task is, and who should take it.

use std::path::Path;

use crate::team_files::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A piece of work. Only its description is needed.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
pub struct Task {
    /// What is to be done.
    pub description: String,
    /// A name for other tasks' `dependencies`. By default, the task's position, counted from 1.
    pub id: Option<Name>,
    /// One of plan, architecture, research, frontend, test, review, security, governance or implement.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The files and folders that it changes.
    #[serde(default)]
    pub files: Vec<String>,
    /// The ids of the tasks that must finish first.
    #[serde(default)]
    pub dependencies: Vec<Name>,
    /// How many other modules it depends on.
    pub dependency_count: Option<u32>,
    /// How many lines it changes.
    pub lines: Option<u32>,
    /// One of low, medium, high or critical.
    pub risk_level: Option<String>,
    /// One of low, medium, high or critical. Ready todos are offered in this order.
    pub priority: Option<String>,
    /// Your own estimate, from 0 to 100. The higher of it and the computed score counts.
    pub estimated_complexity: Option<f32>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Name {
    Text(String),
    Number(u64),
}

impl Name {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.trim().into(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// From 0 to 100.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Complexity(pub u8);

impl Complexity {
    pub fn level(self) -> &'static str {
        match self.0 {
            ..=15 => "simple",
            16..=25 => "moderate",
            26..=50 => "complex",
            _ => "enterprise",
        }
    }
}

/// In these tables a word that ends in `*` stands for every word that starts so.
const OPERATIONS: &[(&str, f32)] = &[
    ("refactor* redesign* rewrit* migrat* restructur*", 1.8),
    ("debug* diagnos*", 2.0),
    ("test*", 1.3),
    ("analy* investigat*", 1.5),
    ("creat* add", 1.0),
];
const RISKS: &[(&str, f32)] = &[
    ("low", 0.8),
    ("medium", 1.0),
    ("high", 1.3),
    ("critical", 1.6),
];
const RISKY: &str =
    "auth authentic* authoriz* payment* billing security crypto* schema production concurren*";
const BROAD: &str = "across all every entire whole throughout codebase";
const SPECIALISTS: &[(&str, &str)] = &[
    ("plan planning roadmap", "strategist"),
    ("architect* design redesign", "architect"),
    ("research* investigat* explor* survey find", "researcher"),
    ("security audit vulnerab*", "security-audit"),
    ("review", "code-review"),
    ("test testing debug* triage reproduce", "bug-triage"),
    ("governance compliance", "enforcer"),
    ("frontend ui css react style restyle", "frontend-engineer"),
    ("doc docs document*", "tech-writer"),
    ("deploy* devops", "devops-engineer"),
];
/// What a task is about, by a word of its description or of a file's name.
const SUBJECTS: &[(&str, &str)] = &[
    ("test tests spec specs e2e coverage", "test-engineer"),
    (
        "doc docs documentation docstring* readme changelog guide manual tutorial md mdx rst",
        "tech-writer",
    ),
    (
        "ci workflow* dockerfile docker deploy* terraform tf helm kubernetes",
        "devops-engineer",
    ),
    (
        "frontend ui css scss html tsx jsx vue svelte react page button component* modal layout",
        "frontend-engineer",
    ),
    ("migration* sql schema", "database-engineer"),
];
/// What a folder, or a word such as "across", counts as.
const FILES_IN_A_FOLDER: usize = 5;

impl Task {
    pub fn described(description: &str) -> Self {
        Self {
            description: description.into(),
            ..Self::default()
        }
    }

    pub fn complexity(&self) -> Complexity {
        let dependencies = self
            .dependency_count
            .unwrap_or_default()
            .max(self.dependencies.len() as u32);
        let size = 3.0
            + (4.0 * self.file_count() as f32).min(40.0)
            + (self.lines.unwrap_or_default() as f32 / 5.0).min(50.0)
            + (5.0 * dependencies as f32).min(25.0);
        let named = format!(
            "{} {}",
            self.kind.as_deref().unwrap_or_default(),
            self.description
        );
        let score = size * first_listed(&named, OPERATIONS).unwrap_or(1.2) * self.risk();
        Complexity(
            score
                .max(self.estimated_complexity.unwrap_or_default())
                .min(100.0)
                .round() as u8,
        )
    }

    pub fn is_risky(&self) -> bool {
        self.risk() > 1.0
    }

    /// By its type or the verb that its description starts with, or else by what it is about.
    pub fn specialist(&self) -> &'static str {
        let verb = self
            .kind
            .as_deref()
            .or(self.description.split_whitespace().next());
        // In "Add gift cards, with tests" the tests are a side matter.
        let subject = [",", " with ", " and "]
            .iter()
            .fold(self.description.as_str(), |text, end| {
                text.split(end).next().unwrap_or(text)
            });
        first_listed(verb.unwrap_or_default(), SPECIALISTS)
            .or_else(|| first_listed(subject, SUBJECTS))
            .or_else(|| first_listed(self.files.first()?, SUBJECTS))
            .unwrap_or("backend-engineer")
    }

    /// 0 for low up to 3 for critical.
    pub fn urgency(&self) -> u8 {
        let priority = self.priority.as_deref().unwrap_or_default();
        first_listed(priority, &[("low", 0), ("high", 2), ("critical", 3)]).unwrap_or(1)
    }

    fn risk(&self) -> f32 {
        let stated = first_listed(self.risk_level.as_deref().unwrap_or_default(), RISKS);
        stated
            .or_else(|| first_listed(&self.description, &[(RISKY, 1.3)]))
            .unwrap_or(1.0)
    }

    fn file_count(&self) -> usize {
        let weight = |path: &str| {
            if Path::new(path).extension().is_some() {
                1
            } else {
                FILES_IN_A_FOLDER
            }
        };
        if !self.files.is_empty() {
            return self.files.iter().map(|path| weight(path)).sum();
        }
        let named: usize = self
            .description
            .split_whitespace()
            .filter(|word| word.contains('/'))
            .map(weight)
            .sum();
        named.max(first_listed(&self.description, &[(BROAD, FILES_IN_A_FOLDER)]).unwrap_or(1))
    }
}

/// The value for the first word of `text` that `table` lists.
fn first_listed<T: Copy>(text: &str, table: &[(&str, T)]) -> Option<T> {
    words(text).find_map(|word| {
        let stands_for_it = |listed: &str| {
            listed
                .strip_suffix('*')
                .map_or(listed == word, |stem| word.starts_with(stem))
        };
        table
            .iter()
            .find(|(listed, _)| listed.split(' ').any(stands_for_it))
            .map(|&(_, value)| value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_alone_tells_small_work_from_large() {
        let level = |description| Task::described(description).complexity().level();
        assert_eq!(level("Fix a typo in the author list"), "simple");
        assert_eq!(level("Refactor src/cart.ts and src/app.ts"), "moderate");
        assert_eq!(
            level("Debug the flaky tests across the services"),
            "complex"
        );
        assert_eq!(
            level("Refactor authentication across all services"),
            "enterprise"
        );
    }

    #[test]
    fn the_specialist_fits_the_subject() {
        for (description, specialist) in [
            ("Document refunds", "tech-writer"),
            ("Update the README", "tech-writer"),
            ("Write tests for the cart page", "test-engineer"),
            ("Add a checkout button", "frontend-engineer"),
            ("Add a migration for gift cards", "database-engineer"),
            ("Speed up the CI workflow", "devops-engineer"),
            ("Add gift cards, with tests and docs", "backend-engineer"),
        ] {
            assert_eq!(
                Task::described(description).specialist(),
                specialist,
                "{description}"
            );
        }
    }

    #[test]
    fn stated_facts_are_added_then_multiplied() {
        let task = r#"{"description": "Refactor it", "files": ["a.rs", "b.rs"], "dependencyCount": 2, "riskLevel": "High"}"#;
        // (3 + 2 × 4 + 2 × 5) × 1.8 × 1.3
        assert_eq!(
            serde_json::from_str::<Task>(task).unwrap().complexity(),
            Complexity(49)
        );
    }
}
