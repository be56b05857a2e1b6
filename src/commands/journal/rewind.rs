use gateward_journal::rewind::{self, Trees};
use gateward_journal::store::Store;
use gateward_model::text::{counted, headline, some_of};
use gateward_observe::Project;
use gateward_settings::StoreSettings;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::preview::Restoration;
use crate::commands::Outcome;
use crate::commands::output::Format;
use crate::commands::verdicts::local_time;

const EXAMPLES: &str = "\
It moves no branch and leaves the index alone. `gateward undo` takes a rewind back. Exits with 1 when nothing was \
restored, and with 2 when a part failed.

Examples:
  gateward rewind --list    The last prompts, with what each changed
  gateward rewind           Take back all that happened since the last prompt
  gateward rewind 3 --yes";

const MAX_NAMED_FILES: usize = 4;

/// Put the work tree back as it was just before a prompt
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Rewind {
    /// Which prompt, counted back from the last
    #[arg(value_name = "N", default_value_t = 1)]
    number: usize,
    /// List the prompts, newest first
    #[arg(long, conflicts_with_all = ["number", "yes"])]
    list: bool,
    /// How many to list
    #[arg(short = 'n', long, default_value_t = 10)]
    limit: usize,
    /// Restore without asking
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row {
    number: usize,
    id: String,
    time: Timestamp,
    conversation: String,
    prompt: String,
    /// The files that changed from this prompt to the next, or to now. None if git no longer has its commit.
    changed: Option<Vec<String>>,
}

impl Rewind {
    pub fn run(self, project: &Project, limits: &StoreSettings) -> Outcome {
        let (store, trees) = (Store::of(project, limits), Trees::of(project, limits));
        if self.list {
            return self.list(project, &store, &trees);
        }
        let plan = trees.plan(super::prompt(project, limits, self.number)?, &[])?;
        if plan.changes.is_empty() {
            let result = json!({"copy": plan.kept.header, "changes": [], "restored": null});
            let nothing = "Nothing to rewind: the work tree is as it was at that prompt.";
            return self.format.print(&result, |_| nothing.into()).map(|()| 1);
        }
        let mut warnings = Vec::new();
        if let Some((then, _)) = plan.other_branch() {
            warnings.push(format!(
                "The branch {then} was checked out then. This changes only files, and no branch."
            ));
        }
        let left_out = plan.kept.header.prompt.iter().flat_map(|it| &it.left_out);
        let left_out: Vec<_> = left_out
            .map(|it| if it.is_empty() { "." } else { it })
            .collect();
        if !left_out.is_empty() {
            warnings.push(format!(
                "These didn't fit the store then, and what is missing of them stays as it is: {}.",
                some_of(&left_out, MAX_NAMED_FILES, ", ")
            ));
        }
        let restoration = Restoration {
            plan: &plan,
            store: &store,
            project,
            warnings,
            is_confirmed: self.yes,
            format: self.format,
        };
        restoration.run(|| trees.rewind(&plan, &format!("gateward rewind {}", self.number)))
    }

    fn list(&self, project: &Project, store: &Store, trees: &Trees) -> Outcome {
        let (mut rows, mut later) = (Vec::new(), None);
        for (index, prompt) in rewind::prompts(project, store).take(self.limit).enumerate() {
            let kept = prompt.load()?;
            let changed = match &later {
                Some(later) => trees.between(&kept, later),
                None => trees.plan(kept.clone(), &[]).map(|plan| {
                    let items = plan.changes.into_iter().map(|change| change.item);
                    items
                        .filter(|it| !it.is_folder())
                        .map(|it| it.path)
                        .collect()
                }),
            };
            let header = kept.header.clone();
            rows.push(Row {
                number: index + 1,
                id: header.id,
                time: header.time,
                conversation: header.prompt.map(|it| it.conversation).unwrap_or_default(),
                prompt: header.label,
                changed: changed
                    .ok()
                    .map(|paths| paths.iter().map(|it| project.display(it)).collect()),
            });
            later = Some(kept);
        }
        self.format.print(&rows, |rows| match rows.as_slice() {
            [] => "No prompt is recorded in this project.".into(),
            rows => rows.iter().map(text).collect(),
        })?;
        Ok(0)
    }
}

fn text(row: &Row) -> String {
    let changed = match row.changed.as_deref() {
        None => "git no longer has its commit".into(),
        Some([]) => "no change".into(),
        Some(files) => format!(
            "{}: {}",
            counted(files.len(), "file"),
            some_of(files, MAX_NAMED_FILES, ", ")
        ),
    };
    let (time, prompt) = (local_time(row.time), headline(&row.prompt, 90));
    format!("{:3}  {time}  {prompt}\n     {changed}\n", row.number)
}
