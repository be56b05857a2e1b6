use super::talk::{Talk, project};

const RULE: &str = "[[team_rules]]\nname = 'lint'\nverdict = 'deny'\nmessage = 'Lint before you stop.'\n\
    requires = ['ruff check *']\nrequires_after = ['*.py']\nat_turn_end = true\n";

#[test]
fn a_required_command_must_have_succeeded_since_the_last_edit() {
    let scene = project();
    scene.write("../.config/gateward/config.toml", RULE);
    let talk = Talk::start(&scene);
    talk.edit("README.md", "Shop", "The shop");
    talk.says("Done.").is_silent();
    talk.edit("cart.py", "sum(prices)", "sum(prices) + 1");
    talk.says("Done.").sends_back("Lint before you stop.");
    talk.says("Done.").tells_user("has not run");
    talk.run("ruff check . | tail -1", "");
    talk.says("Done.").sends_back("hid whether");
    talk.run("cd . && ruff check . && echo fine", "");
    talk.says("Done.").is_silent();
    talk.edit("cart.py", "+ 1", "+ 2");
    talk.says("Done.").sends_back("since cart.py changed");
    talk.prompt();
    talk.says("It rounds.").is_silent();
}
