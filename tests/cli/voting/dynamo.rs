use serde_json::json;

use super::mock::{Mock, Reply, ok, status};
use super::*;

fn says(recommendation: &str, confidence: f64) -> Reply {
    ok(
        json!({"result": {"recommendation": recommendation, "confidence": confidence, "voteWeight": 1.0, "reasons": ["Because."]}}),
    )
}

fn judged(scene: &Scene, replies: &[Reply]) -> (Voted, Mock) {
    let mock = Mock::new(replies);
    (
        vote_with(scene, &[("GOVERNANCE_ENDPOINT", &mock.url)], &[]),
        mock,
    )
}

#[test]
fn it_is_required_until_flag_variable_or_settings_say_otherwise() {
    let scene = harmless();
    let refused = vote_with(&scene, &[], &[]);
    assert_eq!(refused.code, 2);
    assert!(
        [
            "--local",
            "XRAY_LOCAL_MODE",
            "local = true",
            "GOVERNANCE_ENDPOINT"
        ]
        .iter()
        .all(|way| refused.error.contains(way))
    );
    assert_eq!(vote_with(&scene, &[("XRAY_LOCAL_MODE", "1")], &[]).code, 0);
    assert_eq!(
        vote_with(&scene, &[("XRAY_LOCAL_MODE", "1")], &["--external"]).code,
        2
    );
    assert_eq!(
        vote_with(&scene, &[("XRAY_LOCAL_MODE", "false")], &["--local"]).code,
        0
    );
    scene.write("gateward.toml", "[vote]\nlocal = true\n");
    assert_eq!(vote_with(&scene, &[], &[]).code, 0);
    assert_eq!(
        vote_with(&scene, &[("XRAY_LOCAL_MODE", "false")], &[]).code,
        2
    );
}

#[test]
fn an_untrusted_project_can_neither_name_nor_dismiss_a_judge() {
    let (scene, mock) = (harmless(), Mock::new(&[says("REJECT", 0.9)]));
    let url = &mock.url;
    scene.write(
        "gateward.toml",
        format!("[vote]\ndynamo_url = '{url}'\n[[vote.models]]\nurl = '{url}'\nname = 'm'\n"),
    );
    assert_eq!(
        (
            vote_with(&scene, &[], &[]).code,
            vote(&scene, &[]).code,
            mock.requests().len()
        ),
        (2, 0, 0)
    );
    user_settings(&scene, &format!("[vote]\ndynamo_url = '{url}'\n"));
    scene.write("gateward.toml", "[vote]\nlocal = true\n");
    assert_eq!(vote_with(&scene, &[], &[]).code, 1);
}

#[test]
fn it_gets_its_wire_format_with_secrets_masked() {
    let scene = harmless();
    scene.write(
        "app.py",
        format!("a = 1\nkey = '{TOKEN}'\ntoken = read()\n"),
    );
    scene.write(".env", "STRANGE=\"hunter2\nhunter2==\"\n");
    scene.write(".netrc", "machine example.com login me password hunter2\n");
    let request = judged(&scene, &[says("PASS", 0.9)]).1.requests().remove(0);
    assert!(
        request.head.starts_with("post /call_connected_tool ")
            && request.head.contains("accept: application/json")
    );
    assert_eq!(request.body["tool_name"], "evaluate_governance");
    let diff = request.body["params"]["codeDiff"].as_str().unwrap();
    assert!(
        diff.contains("@@ -1,1 +1,3 @@\n a = 1\n+key = '***'\n+token = read()\n")
            && !diff.contains("hunter2"),
        "{diff}"
    );
}

#[test]
fn its_vote_counts_when_it_is_confident() {
    for (reply, code) in [
        (says("PASS", 0.9), 0),
        (says("REJECT", 0.9), 1),
        (says("HMM", 0.9), 3),
        (says("REJECT", 0.2), 0),
    ] {
        assert_eq!(judged(&harmless(), &[reply]).0.code, code);
    }
    assert_eq!(judged(&with_eval(), &[says("PASS", 1.0)]).0.code, 3);
}

#[test]
fn a_passing_failure_is_tried_three_times() {
    let (voted, mock) = judged(&harmless(), &[status(503), status(500), says("PASS", 0.9)]);
    assert_eq!((voted.code, mock.requests().len()), (0, 3));
}

#[test]
fn a_slow_judge_is_an_error() {
    let scene = harmless();
    user_settings(&scene, "[vote]\ndynamo_timeout_ms = 300\n");
    let (voted, _) = judged(&scene, &[Reply::Never]);
    assert!(
        voted.code == 2
            && voted.error.contains("no answer in 300ms")
            && voted.error.contains("--local"),
        "{voted:?}"
    );
}

#[test]
fn a_refusal_a_redirect_or_a_malformed_reply_is_an_error_at_once() {
    for (reply, cause) in [
        (status(429), "429"),
        (
            Reply::With(307, "location: /elsewhere\r\n", String::new()),
            "307",
        ),
        (Reply::With(200, "", "<html>".into()), "no JSON"),
        (
            ok(json!({"result": {"recommendation": "PASS"}})),
            "`confidence`",
        ),
        (says("PASS", 7.0), "`confidence`"),
    ] {
        let (voted, mock) = judged(&harmless(), &[reply]);
        assert!(
            voted.code == 2 && voted.error.contains(cause) && mock.requests().len() == 1,
            "{voted:?}"
        );
    }
}
