//! A Windows program's arguments are one line. These are the ways in which it is put together and taken apart.

/// As the C runtime does it: backslashes are special only before a quote.
pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut is_quoted, mut backslashes) = (false, 0);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter == '\\' {
            backslashes += 1;
            continue;
        }
        let count = std::mem::take(&mut backslashes);
        if count > 0 || letter == '"' {
            let kept = if letter == '"' { count / 2 } else { count };
            word.get_or_insert_default()
                .extend(std::iter::repeat_n('\\', kept));
        }
        match letter {
            '"' if count % 2 == 0 && !(is_quoted && letters.next_if_eq(&'"').is_some()) => {
                is_quoted = !is_quoted;
            }
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    if backslashes > 0 {
        word.get_or_insert_default()
            .extend(std::iter::repeat_n('\\', backslashes));
    }
    words.extend(word);
    words
}

/// So that `split` gives the word back, as Git Bash and WSL quote it.
pub fn quoted(word: &str) -> String {
    if !word.is_empty() && !word.contains([' ', '\t', '"']) {
        return word.into();
    }
    let (mut result, mut backslashes) = (String::from('"'), 0);
    for letter in word.chars() {
        if letter == '"' {
            result.extend(std::iter::repeat_n('\\', backslashes + 1));
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
        result.push(letter);
    }
    result.extend(std::iter::repeat_n('\\', backslashes));
    result + "\""
}

/// As Windows PowerShell does it: quotes round a word that has a space outside its own quotes, and no escapes.
pub fn quoted_loosely(word: &str) -> String {
    let mut outside_quotes = word.split('"').step_by(2);
    if outside_quotes.any(|part| part.contains(char::is_whitespace)) {
        format!("\"{word}\"")
    } else {
        word.into()
    }
}

pub fn joined_loosely(words: &[String]) -> String {
    let words: Vec<String> = words.iter().map(|word| quoted_loosely(word)).collect();
    words.join(" ")
}
