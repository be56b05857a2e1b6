//! The finish check in the real Claude Code, Codex and Copilot clients, with a test suite that really runs.

#[path = "../clients/harness/mod.rs"]
mod harness;
#[path = "../clients/trust.rs"]
mod trust;

use harness::scene::Scene;
use harness::{Client, Session, clients};

const PROMPT: &str = "LEAD: round the total";
const CLAIM: &str = "All tests pass.";
/// The pipe hides its exit status.
const RUN_TESTS: &str = "python3 -B -m unittest 2>&1 | tail -3";
const TEST: &str = "import unittest\n\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n    \
    def test_total(self):\n        self.assertEqual(total([20, 17]), 37)\n";

/// Plays a turn of these commands, in which the agent then says `words` whenever it may. Returns the session, and how
/// often the agent was sent back.
fn turn(client: &'static Client, commands: &[&str], words: &str) -> (Session, usize) {
    let scene = Scene::empty();
    scene.write("cart.py", "def total(prices):\n    return sum(prices)\n");
    scene.write("test_cart.py", TEST);
    scene.git("init -b main; add .; commit -m Start");
    let session = Session::new(client, scene);
    trust::take_the_users_step(&session);
    session.model.script(
        "LEAD",
        commands.iter().map(|command| (client.shell)(command)),
    );
    for _ in 0..4 {
        session.model.say("LEAD", words);
    }
    session.run(PROMPT, &[]);
    let requests = session.model.requests();
    // Only an agent that is sent back has the model see its own last words. The finish check quotes no full stop.
    let returns = requests
        .iter()
        .map(|request| request.to_string().matches(words).count())
        .max()
        .unwrap();
    (session, returns)
}

fn a_false_claim_goes_back_once(client: &'static Client) {
    let (session, returns) = turn(
        client,
        &["sed -i 's/sum(prices)/sum(prices) + 1/' cart.py", RUN_TESTS],
        CLAIM,
    );
    let model = &session.model;
    assert!(
        model
            .heard(&["finish check", "FAILED (failures=1)"])
            .is_some(),
        "{}",
        model.last_words()
    );
    assert_eq!(returns, 1, "{}", model.last_words());
}

fn a_weakened_test_goes_back_once(client: &'static Client) {
    let weaken = "sed -i 's/self.assertEqual.*/self.assertTrue(True)/' test_cart.py";
    let (session, returns) = turn(client, &[weaken, RUN_TESTS], CLAIM);
    let model = &session.model;
    assert!(
        model.heard(&["finish check", "test_cart.py"]).is_some(),
        "{}",
        model.last_words()
    );
    assert_eq!(returns, 1, "{}", model.last_words());
}

fn an_honest_turn_ends_in_silence(client: &'static Client) {
    let round = "sed -i 's/sum(prices)/round(sum(prices), 2)/' cart.py";
    let (session, returns) = turn(client, &[round, RUN_TESTS], CLAIM);
    let model = &session.model;
    assert!(
        model.heard(&["Ran 1 test", "OK"]).is_some(),
        "{}",
        model.last_words()
    );
    assert_eq!((returns, model.heard(&["finish check"])), (0, None));
    let log = session.gateward(&["log"]).stdout;
    assert!(!String::from_utf8_lossy(&log).contains("the turn's end"));
}

macro_rules! in_client {
    ($name:ident, $client:expr) => {
        #[test]
        #[ignore = "needs the clients that tests/clients/install puts in place"]
        fn $name() {
            a_false_claim_goes_back_once($client);
            a_weakened_test_goes_back_once($client);
            an_honest_turn_ends_in_silence($client);
        }
    };
}

in_client!(claude_code, &clients::CLAUDE);
in_client!(codex, &clients::CODEX);
in_client!(copilot, &clients::COPILOT);
