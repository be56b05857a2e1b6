//! Tells tests from the code that they test, by the names that runners look for.

use std::path::Path;

const FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "e2e",
    "cypress",
    "testdata",
    "testutil",
    "testutils",
];
/// The last word of a test's name, as in `cart_test.go` and `cart.spec.ts`.
const LAST_WORDS: &[&str] = &[
    "testutil",
    "test-utils",
    "test",
    "tests",
    "spec",
    "cy",
    "e2e",
    "conftest",
    "test-d",
];
/// The end of a class's name, as in `CartTest.java`, and of a .NET project's folder.
const CLASS_ENDINGS: [&str; 2] = ["Test", "Tests"];

/// Whether the file holds tests or supports them. `path` is from the project's root.
pub fn is_test_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_test_class = |name: &str| CLASS_ENDINGS.iter().any(|end| name.ends_with(end));
    let in_test_folder = path.parent().into_iter().flatten().any(|folder| {
        let folder = folder.to_string_lossy();
        is_test_class(&folder)
            || folder.ends_with("_test")
            || folder.ends_with("_tests")
            || FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(&folder))
    });
    let lower = stem.to_ascii_lowercase();
    let last_word = lower.rsplit(['.', '_']).next().unwrap_or_default();
    in_test_folder
        || is_test_class(&stem)
        || lower.starts_with("test_") || lower.ends_with("testkit")
        // A lone `spec.py` is more often a specification.
        || (LAST_WORDS.contains(&last_word) && lower != "spec")
        || ["setuptests", "jest.setup", "vitest.setup"].contains(&lower.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_name_or_folder() {
        let tests = "test_a.py a_test.go src/a.spec.ts conftest.py tests/a.rs Shop.Tests/A.cs src/CartTest.java";
        let others =
            "latest.py contest.go src/spec.ts inspect.js src/Protest.java attestation/a.go";
        for (paths, expected) in [(tests, true), (others, false)] {
            for path in paths.split(' ') {
                assert_eq!(is_test_file(Path::new(path)), expected, "{path}");
            }
        }
    }
}
