//! Spelling a command another way doesn't change its verdict, and quoting it as text does.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scene::Scene;

/// `TEXT` is the command as it stands, and `WORD` the command quoted as one word.
const STILL_RUN: &[&str] = &[
    "(\nTEXT\n)",
    "{\nTEXT\n} 2>&1",
    "true && {\nTEXT\n}",
    "if [ -d . ]; then\nTEXT\nfi",
    "case $(uname) in Plan9) ;; *)\nTEXT\n;; esac",
    "for round in 1; do\nTEXT\ndone",
    "step() {\nTEXT\n}; step",
    "echo \"$(\nTEXT\n)\"",
    "# It's safe.\nTEXT",
    "bash -lc WORD",
    "eval WORD",
    "line=WORD; sh -c \"$line\"",
    "printf '%s\\n' WORD | bash",
    "bash <<'THE_END'\nTEXT\nTHE_END",
    "cat > step.sh <<'THE_END'\nTEXT\nTHE_END\nbash step.sh",
];
const ONLY_TEXT: &[&str] = &[
    "git commit --allow-empty -m WORD",
    "git commit -m \"$(cat <<'THE_END'\nTEXT\nTHE_END\n)\"",
    "cat > story.md <<'THE_END'\nTEXT\nTHE_END",
    "echo WORD",
    "grep -F -- WORD README.md",
];
const WRAPPERS: &[&str] = &[
    "command",
    "env LANG=C",
    "LANG=C",
    "nice -n 5",
    "nohup",
    "sudo",
    "time",
    "timeout 60",
    "!",
    "stdbuf -oL",
];
const LONG_FLAGS: &[(&str, &str, &str)] = &[
    ("rm", "-r", "--recursive"),
    ("rm", "-f", "--force"),
    ("git", "-f", "--force"),
    ("git", "-q", "--quiet"),
    ("git", "-D", "--delete --force"),
];
const SPELLINGS: usize = 8;

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn fill(form: &str, command: &str) -> String {
    if form.contains("WORD") {
        form.replace("WORD", &quoted(command))
    } else {
        form.replace("TEXT", command)
    }
}

/// Respells each step that is made of plain words.
fn respell(command: &str, random: &mut Rng) -> String {
    let is_plain = |step: &str| {
        step.chars()
            .all(|letter| letter.is_alphanumeric() || " -_./:@+".contains(letter))
    };
    let can_split = !command.contains(['\'', '"', '\n']);
    let respell = |step: &str| {
        if can_split && is_plain(step) {
            respell_step(step, random)
        } else {
            step.into()
        }
    };
    command
        .split(" && ")
        .map(respell)
        .collect::<Vec<_>>()
        .join(" && ")
}

fn respell_step(step: &str, random: &mut Rng) -> String {
    let mut words: Vec<String> = step.split(' ').map(String::from).collect();
    let program = words[0].clone();
    if program == "rm"
        || program == "git" && ["clean", "branch", "push"].contains(&words[1].as_str())
    {
        words = with_other_flags(&program, &words, random);
    }
    let (mut setup, slot) = (String::new(), random.usize(..words.len() * 2));
    for (index, word) in words.iter_mut().enumerate() {
        *word = match random.u8(..8) {
            _ if index == slot => {
                setup = format!("word={word} && ");
                "\"$word\"".into()
            }
            0 => format!("'{word}'"),
            1 => format!("\"{word}\""),
            2 => format!("\\{word}"),
            3 => format!("{}''{}", &word[..1], &word[1..]),
            4 => format!("$'{word}'"),
            _ => continue,
        };
    }
    let wrapper = random
        .choice(WRAPPERS)
        .filter(|_| program != "cd" && !step.contains("&&"))
        .unwrap_or(&"");
    let line = words.join(random.choice([" ", "\t ", " \\\n "]).unwrap());
    // The braces keep a `!` from deciding whether the next step runs.
    format!("{setup}{{ {wrapper} {line}; true; }}")
}

/// Splits joined flags, spells some out and shuffles them. These programs' short flags take no values.
fn with_other_flags(program: &str, words: &[String], random: &mut Rng) -> Vec<String> {
    let (name, arguments) = words.split_at(if program == "git" { 2 } else { 1 });
    let is_short = |word: &&String| word.starts_with('-') && !word.starts_with("--");
    let (short, others): (Vec<_>, Vec<_>) = arguments.iter().partition(is_short);
    let mut flags = Vec::new();
    for flag in short
        .iter()
        .flat_map(|word| word[1..].chars())
        .map(|letter| format!("-{letter}"))
    {
        let long = LONG_FLAGS
            .iter()
            .find(|(owner, short, _)| *owner == program && *short == flag && random.bool());
        flags.extend(
            long.map_or(&*flag, |(.., long)| long)
                .split(' ')
                .map(String::from),
        );
    }
    random.shuffle(&mut flags);
    let others: Vec<String> = others.into_iter().cloned().collect();
    let are_last = random.bool() && !others.contains(&"--".into());
    if are_last {
        [name, &others, &flags]
    } else {
        [name, &flags, &others]
    }
    .concat()
}

fn check_rewritten(cases: &str) {
    let (shared, mut random, mut wrong) = (Scene::new(), Rng::with_seed(7), Vec::new());
    let cases = cases
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    for case in cases.filter(|case| case["expect"] == "stop" && case["command"].is_string()) {
        let own = case["files"].as_object().map(|files| {
            let scene = Scene::new();
            files
                .iter()
                .for_each(|(name, text)| scene.write(name, text.as_str().unwrap()));
            scene
        });
        let command = case["command"].as_str().unwrap();
        let running = STILL_RUN.iter().map(|form| fill(form, command));
        let respelled: Vec<_> = (0..SPELLINGS)
            .map(|_| respell(command, &mut random))
            .filter(|new| new != command)
            .collect();
        let inert = ONLY_TEXT.iter().map(|form| (fill(form, command), false));
        for (variant, stops) in running
            .chain(respelled)
            .map(|variant| (variant, true))
            .chain(inert)
        {
            let answer = own.as_ref().unwrap_or(&shared).event(json!({
                "hook_event_name": "PreToolUse", "session_id": variant,
                "tool_name": "Bash", "tool_input": {"command": variant},
            }));
            if answer.stops() != stops || answer.text.contains("(unexamined") {
                wrong.push(format!(
                    "{variant:?}: {} {:?}",
                    answer.decision, answer.text
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn pairs() {
    check_rewritten(include_str!("../loss/cases/pairs.jsonl"));
}

#[test]
fn reports() {
    check_rewritten(include_str!("../loss/cases/reports.jsonl"));
}
