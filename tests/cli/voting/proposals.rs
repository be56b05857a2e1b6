use serde_json::json;

use super::*;

fn propose(scene: &Scene, proposals: Value) -> Voted {
    vote_on_input(scene, "--proposals", &proposals.to_string())
}

#[test]
fn words_alone_are_never_approved() {
    let voted = propose(
        &harmless(),
        json!({"id": "p1", "type": "fix", "title": "Drop the database", "confidence": 1.0}),
    );
    assert!(
        voted
            .votes()
            .iter()
            .all(|vote| vote["decision"] == "abstain"),
        "{voted:?}"
    );
    assert_eq!(
        (voted.code, &voted.json["overallDecision"]),
        (3, &json!("needs_revision"))
    );
}

#[test]
fn each_proposal_is_judged_by_its_code_and_the_worst_decides() {
    let diff = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+a = 1\n";
    let proposals = json!([
        {"title": "With a diff", "type": "FIX", "diff": diff},
        {"title": "With a block", "description": "Like so:\n```javascript\neval(text);\n```"},
        {"title": "Add b to app.py"},
    ]);
    let voted = propose(
        &harmless(),
        json!({"proposals": proposals, "context": {"project": "shop"}}),
    );
    let decisions: Vec<_> = voted.json["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| &result["finalDecision"])
        .collect();
    assert_eq!(decisions, ["approve", "needs_revision", "approve"]);
    assert_eq!(
        voted.json["summary"],
        json!({"total": 3, "approved": 2, "needsRevision": 1, "rejected": 0})
    );
    assert_eq!(voted.code, 3);
}

#[test]
fn a_malformed_proposal_is_an_error() {
    let scene = harmless();
    for (text, cause) in [
        ("{", "line 1"),
        ("[]", "from 1 to 100"),
        ("{}", "`title`"),
        (r#"{"title":"","type":"wish"}"#, "`wish`"),
    ] {
        let voted = vote_on_input(&scene, "--proposals", text);
        assert!(
            voted.code == 2 && voted.error.contains(cause),
            "{text}: {voted:?}"
        );
    }
}

#[test]
fn a_change_must_keep_to_the_card_that_it_names() {
    let scene = repository(&[("billing/tax.py", "a = 1\n"), ("web/page.py", "a = 1\n")]);
    assert!(scene.gateward(&["lens", "init"], "").status.success());
    commit(&scene, "Cards", &[]);
    scene.write("billing/tax.py", "a = 2\n");
    assert_eq!(vote(&scene, &["--lens", "billing"]).code, 0);
    assert_eq!(
        vote(&scene, &["--lens", "web"]).findings(),
        ["lens-mismatch billing/tax.py:1"]
    );
    assert_eq!(vote(&scene, &["--lens", "nowhere"]).code, 2);
    assert_eq!(
        propose(
            &scene,
            json!({"title": "Raise the rate in the billing card"})
        )
        .code,
        0
    );
    scene.write("web/page.py", "a = 2\n");
    let voted = propose(
        &scene,
        json!({"title": "Raise the rate", "metadata": {"plane": "billing"}}),
    );
    assert_eq!(
        (voted.code, voted.findings()),
        (3, vec!["lens-mismatch web/page.py:1".to_owned()])
    );
}
