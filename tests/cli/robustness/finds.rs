//! What the fuzzers found.

use serde_json::json;

use crate::scene::Scene;

#[test]
fn a_broken_notebook_cell_is_still_read() {
    let scene = Scene::empty();
    for source in [
        "eval(text)\nf(a\n+\n/",
        "eval(text)\nx = %a?",
        "eval(text)\n]do: f(a/ ]]b\n+\n/",
        "!a \\\n b\neval(text)",
    ] {
        let answer = scene.tool(
            "NotebookEdit",
            json!({"notebook_path": "a.ipynb", "new_source": source}),
        );
        assert!(answer.text.contains("codex-29"), "{source:?}: {answer:?}");
    }
}
