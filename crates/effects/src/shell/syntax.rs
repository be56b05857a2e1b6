//! Words and commands as they are typed.

use rable::{Node, NodeKind};

/// A word as it was typed.
pub fn raw(word: &Node) -> &str {
    match &word.kind {
        NodeKind::Word { value, .. }
        | NodeKind::CondTerm { value, .. }
        | NodeKind::WordLiteral { value } => value,
        _ => "",
    }
}

/// A simple command as it was typed, without the bodies of its heredocs.
pub fn as_typed(words: &[Node], redirects: &[Node]) -> String {
    let mut text = String::new();
    for word in words {
        text += raw(word);
        text.push(' ');
    }
    for redirect in redirects {
        if let NodeKind::Redirect { op, target, fd, .. } = &redirect.kind {
            if *fd >= 0 {
                text += &fd.to_string();
            }
            text.extend([
                op.as_str(),
                if op.ends_with('&') { "" } else { " " },
                raw(target),
                " ",
            ]);
        }
    }
    text.pop();
    text
}

/// `word` in a form that the shell reads back as one word.
pub fn quoted(word: &str) -> String {
    let is_plain = |letter: char| {
        letter.is_alphanumeric() || "-_./=:,@%+".contains(letter) || !letter.is_ascii()
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub fn command_line(words: &[String]) -> String {
    words
        .iter()
        .map(|word| quoted(word))
        .collect::<Vec<_>>()
        .join(" ")
}
