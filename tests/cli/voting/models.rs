use serde_json::json;

use super::mock::{Mock, Reply, ok, status};
use super::*;

const APIS: [&str; 2] = ["openai", "anthropic"];
const VOTER: &str = "code-review (small)";

fn says(api: &str, text: &str) -> Reply {
    ok(match api {
        "openai" => json!({"choices": [{"message": {"role": "assistant", "content": text}}]}),
        _ => json!({"content": [{"type": "text", "text": text}]}),
    })
}

fn finds(api: &str, line: u32, confidence: f64) -> Reply {
    let finding = json!({"file": "app.py", "line": line, "severity": "reject", "confidence": confidence, "reason": "Wrong.", "fix": "Mend."});
    says(
        api,
        &format!(
            "Here you are:\n```json\n{}\n```",
            json!({"findings": [finding]})
        ),
    )
}

fn reviewed(scene: &Scene, api: &str, more: &str, replies: &[Reply]) -> (Voted, Mock) {
    let mock = Mock::new(replies);
    let model = format!(
        "url = '{}'\nname = 'small'\napi = '{api}'\nkey_variable = 'KEY'\nreviewers = ['code-review']",
        mock.url
    );
    user_settings(scene, &format!("[[vote.models]]\n{model}\n{more}"));
    (
        vote_with(scene, &[("KEY", "open-sesame")], &["--local"]),
        mock,
    )
}

#[test]
fn a_confident_finding_on_a_changed_line_tightens_the_vote() {
    let heads = [
        [
            "post /v1/chat/completions ",
            "authorization: bearer open-sesame",
        ],
        ["post /v1/messages ", "x-api-key: open-sesame"],
    ];
    for (api, head) in APIS.into_iter().zip(heads) {
        let (voted, mock) = reviewed(&harmless(), api, "", &[finds(api, 2, 0.9)]);
        assert_eq!(
            (voted.code, voted.findings()),
            (1, vec!["model app.py:2".to_owned()])
        );
        assert!(
            head.iter()
                .all(|part| mock.requests()[0].head.contains(part)),
            "{:?}",
            mock.requests()
        );
        assert_eq!(
            reviewed(&harmless(), api, "", &[finds(api, 2, 0.3)])
                .0
                .findings(),
            ["?model app.py:2"]
        );
        for unchanged in [0, 1, 3] {
            assert_eq!(
                reviewed(&harmless(), api, "", &[finds(api, unchanged, 0.9)])
                    .0
                    .code,
                0
            );
        }
    }
}

#[test]
fn a_model_cannot_approve() {
    let (voted, _) = reviewed(
        &with_eval(),
        "openai",
        "",
        &[says("openai", r#"{"decision": "approve", "findings": []}"#)],
    );
    assert_eq!(
        (voted.code, &voted.vote_of(VOTER)["decision"]),
        (3, &json!("abstain"))
    );
}

#[test]
fn a_failing_model_is_an_error_and_never_an_approval() {
    for api in APIS {
        let refusal = Reply::With(
            401,
            "",
            json!({"error": {"message": "open-sesame is wrong"}}).to_string(),
        );
        let text = r#"{"findings": []}"#;
        let cut_short = json!({
            "choices": [{"message": {"content": text}, "finish_reason": "length"}],
            "content": [{"text": text}], "stop_reason": "max_tokens",
        });
        let limited = Reply::With(429, "retry-after: 3600\r\n", String::new());
        for (reply, cause) in [
            (refusal, "401"),
            (limited, "429"),
            (says(api, "Looks good!"), "not the JSON"),
            (ok(json!([])), "not the JSON"),
            (ok(cut_short), "ran out of tokens"),
        ] {
            let (voted, _) = reviewed(&harmless(), api, "", std::slice::from_ref(&reply));
            assert!(
                voted.code == 2 && voted.error.contains(cause) && !voted.error.contains("sesame"),
                "{voted:?}"
            );
            let vote = reviewed(&with_eval(), api, "", &[reply])
                .0
                .vote_of(VOTER)
                .clone();
            assert!(
                vote["failed"] == true && vote["decision"] == "abstain",
                "{vote}"
            );
            assert!(
                vote.to_string().contains(cause) && !vote.to_string().contains("sesame"),
                "{vote}"
            );
        }
    }
}

#[test]
fn a_slow_model_is_reported() {
    for api in APIS {
        let (voted, _) = reviewed(&harmless(), api, "timeout_ms = 200", &[Reply::Never]);
        assert!(voted.error.contains("no answer in 200ms"), "{voted:?}");
    }
}

#[test]
fn a_rate_limit_and_an_outage_are_waited_out() {
    for api in APIS {
        let replies = [
            Reply::With(429, "retry-after: 1\r\n", String::new()),
            status(if api == "openai" { 408 } else { 529 }),
            finds(api, 2, 0.9),
        ];
        assert_eq!(reviewed(&harmless(), api, "", &replies).0.code, 1);
    }
}

#[test]
fn a_server_without_schemas_is_asked_again_plainly() {
    let (voted, mock) = reviewed(
        &harmless(),
        "openai",
        "",
        &[status(400), finds("openai", 2, 0.9)],
    );
    assert!(voted.code == 1 && mock.requests()[1].body["response_format"].is_null());
}

#[test]
fn a_large_diff_goes_in_pieces_with_secrets_masked() {
    let scene = harmless();
    scene.write(
        "app.py",
        (1..=200)
            .map(|number| format!("v{number} = '{TOKEN}'\n"))
            .collect::<String>(),
    );
    let (_, mock) = reviewed(
        &scene,
        "anthropic",
        "piece_bytes = 1000",
        &[says("anthropic", r#"{"findings": []}"#)],
    );
    let pieces: Vec<_> = mock
        .requests()
        .iter()
        .map(|request| request.body["messages"][0]["content"].to_string())
        .collect();
    assert!(
        pieces.len() > 2
            && pieces
                .iter()
                .all(|piece| piece.contains("File: app.py") && !piece.contains(TOKEN))
    );
    assert!((1..=200).all(|number| pieces.concat().contains(&format!("{number} +v{number} ="))));
}

#[test]
fn the_xray_variables_give_every_reviewer_a_model() {
    let mock = Mock::new(&[finds("openai", 2, 0.9)]);
    let url = format!("{}/v1/chat/completions", mock.url);
    let voted = vote_with(
        &harmless(),
        &[
            ("XRAY_LLM_ENDPOINT", &url),
            ("XRAY_GOVERNANCE_LLM_MODEL", "small"),
        ],
        &["--local"],
    );
    assert_eq!(
        (
            voted.code,
            mock.requests().len(),
            &mock.requests()[0].body["model"]
        ),
        (1, 3, &json!("small"))
    );
}
