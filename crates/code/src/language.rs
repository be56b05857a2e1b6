use std::path::Path;

/// A kind of file whose syntax Gateward reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Vue,
    Svelte,
    Html,
    Python,
    Notebook,
    Rust,
    Go,
    Ruby,
    Php,
}

impl Language {
    /// By the extension in any letter case, and without one by the `#!` line.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        let Some(extension) = path.extension() else {
            return Self::of_script(path, text);
        };
        Some(match extension.to_str()?.to_ascii_lowercase().as_str() {
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "html" | "htm" => Self::Html,
            "py" | "pyi" | "pyw" => Self::Python,
            "ipynb" => Self::Notebook,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "rb" | "rake" | "gemspec" | "ru" => Self::Ruby,
            "php" | "phtml" => Self::Php,
            _ => return None,
        })
    }

    fn of_script(path: &Path, text: &str) -> Option<Self> {
        if path.ends_with("Rakefile") {
            return Some(Self::Ruby);
        }
        let interpreter = text
            .trim_start_matches('\u{feff}')
            .strip_prefix("#!")?
            .lines()
            .next()?;
        interpreter.split([' ', '/']).find_map(|word| {
            match word.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
                "python" | "uv" => Some(Self::Python),
                "node" => Some(Self::JavaScript),
                "deno" | "bun" | "tsx" | "ts-node" => Some(Self::TypeScript),
                "ruby" => Some(Self::Ruby),
                "php" => Some(Self::Php),
                _ => None,
            }
        })
    }
}
