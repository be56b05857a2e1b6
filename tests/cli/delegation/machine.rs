//! Random walks through the states of a conversation. At every denial the agent does what the text says, and nothing
//! else, and must get moving again.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::agent::{Agent, CARDS, Call, let_hours_pass, project};

const STEPS: usize = 70;
/// The longest way out leads through a checkpoint and each phase of a plan.
const PATIENCE: usize = 12;
const TASKS: [&str; 5] = [
    "Add gift cards",
    "Refactor authentication across all services",
    "Fix the user's `total`",
    "-x",
    "Übersetzen",
];

struct Walk<'a> {
    lead: Agent<'a>,
    random: Rng,
    /// Spawns that have not ended, with the subagent's id for those in the background.
    under_way: Vec<(Call, Option<String>)>,
    denials: BTreeSet<&'static str>,
}

/// Each kind of denial, by words that only it has.
const DENIALS: [&str; 9] = [
    "(synthesis",
    "(pending-delegations",
    "(lens",
    "no open plan",
    "matches no todo",
    "is stale",
    "waits for",
    "already working",
    ") is done",
];

impl Walk<'_> {
    fn step(&mut self, number: usize) {
        let task = *self.random.choice(&TASKS).unwrap();
        let flags =
            ["", "--hand-off", "--in-order", "--in-order --hand-off"][self.random.usize(..4)];
        let place = ["api", "web", "docs", "."][self.random.usize(..4)];
        let todo = format!("[todo {}.{}]", self.random.u8(1..3), self.random.u8(1..3));
        match self.random.u8(..20) {
            0..=3 => self.insist(Call::write(&format!("api/{number}.txt")), PATIENCE),
            4 => self.insist(Call::bash("make"), PATIENCE),
            5..=6 => self.insist(Call::spawn(task), PATIENCE),
            7..=9 => self.insist(Call::spawn(&todo), PATIENCE),
            10..=11 => self.insist(Call::grep(place), PATIENCE),
            12 => assert!(!self.lead.tries(&Call::read("web/page.txt")).stops()),
            13 => drop(self.lead.runs("gateward lens look api")),
            14 => drop(
                self.lead
                    .runs(&format!("gateward plan new {flags} One Two Three")),
            ),
            15 => drop(self.lead.runs(&format!(
                "gateward plan add {flags} 'Four {number}' 'Five {number}'"
            ))),
            16 => let_hours_pass(self.lead.scene, self.random.u64(3..12)),
            17 => drop(
                self.lead
                    .event("UserPromptSubmit", json!({"prompt": "Go on"})),
            ),
            _ => self.end_a_spawn(),
        }
    }

    fn end_a_spawn(&mut self) {
        match self.under_way.pop() {
            Some((_, Some(id))) => drop(self.lead.event("SubagentStop", json!({"agent_id": id}))),
            Some((call, None)) => self.lead.ends(&call, self.random.bool()),
            None => {}
        }
    }

    /// Makes the call until it passes.
    fn insist(&mut self, mut call: Call, patience: usize) {
        let mut heard = Vec::new();
        for _ in 0..patience {
            let answer = self.lead.tries(&call);
            if !answer.stops() {
                return self.started(call);
            }
            assert_eq!(answer.decision, "deny", "{}", answer.text);
            self.denials
                .extend(DENIALS.iter().filter(|words| answer.text.contains(**words)));
            call = self.obey(&answer.text).unwrap_or_else(|| call.again());
            heard.push(answer.text);
        }
        panic!("stuck at {call:?}:\n{}", heard.join("\n\n"));
    }

    fn started(&mut self, call: Call) {
        if call.is_spawn() {
            let id = self
                .random
                .bool()
                .then(|| format!("agent{}", self.random.u32(..)));
            id.iter().for_each(|id| self.lead.leaves_running(&call, id));
            self.under_way.push((call, id));
        }
    }

    /// Takes one of the ways that the denial offers. Returns the spawn to make next, if it says to use another tag.
    fn obey(&mut self, denial: &str) -> Option<Call> {
        // The first line quotes the call.
        let advice = denial.split_once('\n').unwrap().1;
        let commands: Vec<&str> = advice
            .split('`')
            .filter(|part| part.starts_with("gateward ") && *part != "gateward lens")
            .collect();
        let tags: Vec<&str> = advice
            .lines()
            .skip(1)
            .filter(|line| line.starts_with('['))
            .map(tag)
            .collect();
        if denial.contains("matches no todo") && !tags.is_empty() && self.random.bool() {
            return Some(Call::spawn(tags[0]));
        }
        if !denial.contains("matches no todo")
            && !tags.is_empty()
            && (commands.is_empty() || self.random.bool())
        {
            for tag in tags {
                let mut spawn = Call::spawn(tag);
                let answer = self.lead.tries(&spawn);
                // A checkpoint may be due as well. Apart from that, a spawn that a denial asks for passes.
                if answer.text.contains("(synthesis") {
                    self.obey(&answer.text);
                    spawn = self.lead.passes(spawn.again());
                } else {
                    assert!(!answer.stops(), "{denial}\n\n{}", answer.text);
                }
                self.lead.ends(&spawn, true);
            }
            return None;
        }
        let command = self
            .random
            .choice(commands)
            .unwrap_or_else(|| panic!("no way out: {denial}"));
        let printed = self.lead.runs(command);
        let makes_todos =
            command.starts_with("gateward plan new") || command.starts_with("gateward plan add");
        if !makes_todos {
            return None;
        }
        let ready = printed
            .lines()
            .rfind(|line| line.trim_start().starts_with("ready"));
        ready.map(|line| Call::spawn(tag(line)))
    }
}

fn tag(line: &str) -> &str {
    &line[line.find('[').unwrap()..=line.find(']').unwrap()]
}

fn walk(temperament: &str, seeds: std::ops::Range<u64>) -> BTreeSet<&'static str> {
    let mut denials = BTreeSet::new();
    for seed in seeds {
        let scene = project(&format!(
            "[delegation]\ntemperament = '{temperament}'\nsynthesis = true\nsynthesis_every = 4\n"
        ));
        scene.write(".gateward/lens.toml", CARDS);
        let lead = Agent::lead(&scene);
        let mut walk = Walk {
            lead,
            random: Rng::with_seed(seed),
            under_way: Vec::new(),
            denials,
        };
        println!("{temperament}, seed {seed}");
        for number in 0..STEPS {
            walk.step(number);
            if number % 5 == 0 {
                let breach = json!({"file_path": "api/run.js", "content": "eval(input);\n"});
                lead.gets(Call::new("Write", breach), "deny", &["(codex-29"]);
            }
        }
        denials = walk.denials;
    }
    denials
}

#[test]
fn doing_what_a_denial_says_gets_the_agent_moving_from_every_state() {
    let met = &walk("guided", 0..8) | &walk("strict", 8..10);
    assert_eq!(
        met,
        DENIALS.into(),
        "the walks must meet every kind of denial"
    );
}

#[test]
fn a_lite_ceremony_skips_synthesis_and_pending_work_but_never_the_constitution() {
    assert_eq!(walk("frontier", 0..3), ["(lens"].into());
}
