use gateward_delegation::station;
use gateward_settings::Settings;

use crate::commands::Outcome;
use crate::commands::output::Format;

const EXAMPLES: &str = "\
Examples:
  gateward station                        The note of this project's latest conversation
  gateward station --conversation ID      The note of another one";

/// Print a conversation's hand-over note: intent, next todo, git, files touched, recent stops and losses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Station {
    /// The host's session id
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Station {
    pub fn run(self) -> Outcome {
        let caller = super::caller()?;
        let settings = Settings::load(&caller.project)?;
        let station =
            station::Station::find(&caller, self.conversation.as_deref(), &settings.delegation);
        self.format.print(&station, |station| match station {
            Some(station) => station.to_string(),
            None => "No note: the hook has seen no such conversation in this project.".into(),
        })?;
        Ok(0)
    }
}
