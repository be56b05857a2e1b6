//! How results reach the terminal.

pub use gateward_model::text::printable;
use serde::Serialize;

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Format {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    pub fn print<T: Serialize + ?Sized>(
        self,
        result: &T,
        as_text: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(result)?
        } else {
            printable(&as_text(result))
        };
        if !text.is_empty() {
            println!("{}", text.trim_end());
        }
        Ok(())
    }
}
