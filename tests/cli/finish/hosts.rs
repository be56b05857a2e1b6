use super::talk::{RED, Talk, project};

#[test]
fn where_the_agent_is_not_sent_back_it_hears_at_the_next_prompt() {
    let scene = project();
    scene.write("../.config/gateward/config.toml", "rules.finish = 'note'");
    let talk = Talk::with_edit(&scene);
    talk.run("pytest", RED);
    talk.claims().tells_user("1 failed");
    assert!(talk.prompt().contains("1 failed"));
    assert_eq!(talk.prompt(), "");
}
