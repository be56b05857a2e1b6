//! What names say. A list of words is one string with spaces between them.

pub use gateward_model::text::listed;

/// Whether a word of `text` is in `list`. `getUserID` and `get_user_id` have the same words.
pub fn mentions(text: &str, list: &str) -> bool {
    let (mut word, mut after_lower) = (String::new(), false);
    for letter in text.chars().take(400).chain([' ']) {
        if !letter.is_ascii_alphabetic() || (after_lower && letter.is_ascii_uppercase()) {
            if listed(list, &word) {
                return true;
            }
            word.clear();
        }
        word.extend(
            letter
                .is_ascii_alphabetic()
                .then(|| letter.to_ascii_lowercase()),
        );
        after_lower = letter.is_ascii_lowercase();
    }
    false
}

pub fn contains_any(text: &str, parts: &str) -> bool {
    parts.split(' ').any(|part| text.contains(part))
}

/// The name after the last dot.
pub fn last(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or_default()
}

/// Whether the dotted `name` is `entry`. `open` is only the bare name, `.open` any object's method, and `os.open` also
/// matches at the end of a longer name.
pub fn is_named(entry: &str, name: &str) -> bool {
    name.strip_suffix(entry).is_some_and(|rest| {
        rest.is_empty() || entry.starts_with('.') || (entry.contains('.') && rest.ends_with('.'))
    })
}

pub fn names(list: &str, name: &str) -> bool {
    let own = last(name);
    !own.is_empty() && list.contains(own) && list.split(' ').any(|entry| is_named(entry, name))
}

/// Whether `text` holds one of `parts`, which may have spaces in them.
pub fn holds_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// A name in lower case with no underscores, so that `assertNotNull` and `assert_not_null` are one.
pub fn folded(name: &str) -> String {
    let letters = name.chars().filter(|letter| *letter != '_');
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}
