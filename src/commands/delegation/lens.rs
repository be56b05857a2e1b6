use gateward_delegation::focus;
use gateward_delegation::team_files::cards;

use crate::commands::Outcome;
use crate::commands::output::Format;

const EXAMPLES: &str = "\
Examples:
  gateward lens init         Draft cards from the workspace's layout
  gateward lens              List the cards, and show those that are held
  gateward lens look api     Keep searches within the card api
  gateward lens widen web
  gateward lens off";

/// Keep an agent's searches within one area of the repository
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Lens {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Step {
    /// List the cards, and show those that are held
    #[command(aliases = ["status", "list"], after_help = "Examples:\n  gateward lens show --json")]
    Show,
    /// Draft .gateward/lens.toml from a Cargo, npm, Python or Go workspace, or from the top folders
    #[command(after_help = "Examples:\n  gateward lens init")]
    Init,
    /// Hold these cards and no others
    #[command(after_help = "Examples:\n  gateward lens look api")]
    Look(Cards),
    /// Hold these cards too
    #[command(after_help = "Examples:\n  gateward lens widen web")]
    Widen(Cards),
    /// Hold no card
    #[command(after_help = "Examples:\n  gateward lens off")]
    Off,
}

#[derive(clap::Args)]
struct Cards {
    /// A card's name, or a path in it
    #[arg(value_name = "CARD", required = true)]
    names: Vec<String>,
}

impl Lens {
    pub fn run(self) -> Outcome {
        let caller = super::caller()?;
        let mut heading = String::new();
        let lens = match self.step.unwrap_or(Step::Show) {
            Step::Show => focus::Lens::of(&caller)?,
            Step::Init => {
                heading = format!(
                    "Wrote {} cards to {}.\n",
                    cards::init(&caller.project)?.len(),
                    cards::FILE
                );
                focus::Lens::of(&caller)?
            }
            Step::Look(cards) => focus::Lens::look(&caller, &cards.names, false)?,
            Step::Widen(cards) => focus::Lens::look(&caller, &cards.names, true)?,
            Step::Off => focus::Lens::look(&caller, &[], false)?,
        };
        self.format
            .print(&lens, |lens| format!("{heading}{lens}"))?;
        Ok(0)
    }
}
