//! How the security checks reach the vote. The checks themselves are tested beside their code.

use super::*;

const FROM_REQUEST: &str = "\
from flask import request

def find(db):
    name = request.args['name']
    return db.execute(\"SELECT * FROM users WHERE name = '\" + name + \"'\")
";

#[test]
fn a_secret_or_request_data_rejects_and_a_parameter_needs_revision() {
    let from_parameter = FROM_REQUEST
        .replace("find(db)", "find(db, name)")
        .replace("name = request.args['name']", "");
    for (text, code) in [
        (FROM_REQUEST, 1),
        (&from_parameter, 3),
        (&format!("key = '{TOKEN}'\n"), 1),
    ] {
        let scene = harmless();
        scene.write("users.py", text);
        assert_eq!(vote(&scene, &[]).code, code, "{text}");
    }
}

#[test]
fn a_flaw_that_moves_to_another_file_is_advice() {
    let rest = "\nLIMIT = 1\nPAGE = 2\nORDER = 3\nDEPTH = 4\n";
    let scene = repository(&[("app.py", &format!("{FROM_REQUEST}{rest}"))]);
    scene.write("app.py", rest);
    scene.write("users.py", FROM_REQUEST);
    let voted = vote(&scene, &[]);
    assert!(
        voted.code == 0 && voted.findings()[0].ends_with("users.py:5"),
        "{voted:?}"
    );
}

#[test]
fn a_secret_in_a_proposals_words_rejects_and_is_not_repeated() {
    let voted = vote_on_input(
        &harmless(),
        "--proposals",
        &format!(r#"{{"title": "Use {TOKEN} in CI"}}"#),
    );
    assert!(
        voted.code == 1 && !voted.json.to_string().contains(TOKEN),
        "{voted:?}"
    );
}
