use super::assert_current;
use crate::scene::{BINARY, Scene};

#[test]
fn rules_shows_as_off_what_the_ceremony_leaves_out() {
    let scene = Scene::empty();
    let levels = |settings: &str| {
        scene.user_settings(settings);
        let rules = scene.result_of("rules");
        let row = |id| {
            rules
                .as_array()
                .unwrap()
                .iter()
                .find(|rule| rule["id"] == id)
                .unwrap()
        };
        ["synthesis", "pending-delegations"]
            .map(|id| row(id)["level"].as_str().unwrap_or("on").to_owned())
    };
    assert_eq!(levels("delegation.synthesis = true"), ["off", "off"]);
    assert_eq!(levels("delegation.temperament = 'guided'"), ["off", "on"]);
    assert_eq!(
        levels("delegation = { temperament = 'guided', synthesis = true }"),
        ["on", "on"]
    );
}

#[test]
fn levels_change_a_rules_verdict() {
    let scene = Scene::new();
    for level in ["note", "ask", "deny"] {
        scene.user_settings(&format!(
            "[rules]\ndestructive-shell = '{level}'\ncodex-11 = '{level}'"
        ));
        assert_eq!(scene.bash("rm notes.txt").decision, level);
        assert_eq!(scene.write_tool("src/a.ts", "let a: any;").decision, level);
    }
    scene.user_settings("[rules.destructive-shell]\nhosts.cursor = 'off'");
    assert_eq!(
        (
            scene.bash("rm notes.txt").stops(),
            scene.cursor_denial("1", "rm notes.txt")
        ),
        (true, None)
    );
}

#[test]
fn an_exception_covers_only_its_paths() {
    let scene = Scene::new();
    scene.user_settings(
        "rules.destructive-shell.except_paths = ['drafts', 'src/**']\nrules.codex-11.except_paths = ['*.d.ts']",
    );
    scene.expect(
        "allow rm -rf drafts
         allow git checkout -- src/app.ts
         ask   git checkout -- src/app.ts README.md
         ask   rm -rf drafts notes.txt
         ask   rm -rf drafts/../notes.txt
         allow echo 'declare let a: any' > src/a.d.ts
         deny  echo 'declare let a: any' | tee src/a.d.ts src/b.ts",
    );
    let copies = scene.result_of("undo --list");
    assert!(
        copies
            .as_array()
            .unwrap()
            .iter()
            .any(|copy| copy["label"] == "rm -rf drafts"),
        "{copies}"
    );
}

#[test]
fn nothing_can_be_chained_onto_an_excepted_command() {
    let scene = Scene::new();
    scene
        .user_settings("rules.destructive-shell.except_commands = ['rm -rf drafts', 'git stash drop *', 'sh tidy.sh']");
    scene.write("tidy.sh", "rm notes.txt\n");
    scene.expect(
        "allow rm -rf drafts
         allow ls && env A=1 /bin/rm -rf 'drafts'
         allow git stash drop -q
         allow sh tidy.sh
         ask   sh tidy.sh; rm README.md
         ask   sh tidy.sh > README.md
         ask   sh tidy.sh ' → ' > README.md
         ask   for d in drafts src; do rm -rf $d; done
         ask   for d in drafts src; do env rm -rf $d; done
         ask   echo drafts src | xargs -n1 rm -rf
         ask   rm -rf drafts notes.txt
         ask   rm -rf drafts; rm notes.txt
         ask   rm -rf drafts > notes.txt
         ask   git stash drop $(rm notes.txt)
         ask   sh -c 'rm -rf drafts; rm notes.txt'
         ask   rm notes.txt # rm -rf drafts",
    );
}

#[test]
fn trust_is_bound_to_the_files_place_and_content() {
    let scene = Scene::new();
    let loose = "rules.destructive-shell = 'off'\n";
    scene.write("gateward.toml", loose);
    scene.git("add gateward.toml; commit -m Settings; worktree add ../linked; clone . ../clone");
    let stops_in = |folder: &str| {
        scene.write(&format!("{folder}/new.txt"), "Work.\n");
        let mut event = scene.delivery("1", "rm new.txt");
        event["cwd"] = scene.project.join(folder).to_str().into();
        scene.event(event).stops()
    };
    assert!(stops_in(".") && scene.said("rules").1.contains("gateward trust"));
    assert_eq!(
        scene.result_of("trust")["unlocked"][0],
        "rules.destructive-shell"
    );
    assert_eq!(
        [".", "../linked", "../clone"].map(stops_in),
        [false, false, true]
    );
    scene.write("gateward.toml", format!("{loose}rules.secrets = 'off'\n"));
    assert!(stops_in("."));
    scene.write("gateward.toml", loose);
    assert!(!stops_in("."));
    scene.said("trust --revoke");
    assert!(stops_in("."));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let scene = Scene::new();
    scene.write(
        "gateward.toml",
        "\u{feff}# Ours\r\n[rules]\r\ndestructive-shell = \"deny\"\r\n",
    );
    scene.expect("deny rm notes.txt\nallow ls");
}

#[test]
fn the_examples_in_the_manual_load() {
    let scene = Scene::new();
    for block in concat!(
        include_str!("../../../docs/settings.md"),
        include_str!("../../../docs/team-rules.md"),
        include_str!("../../../docs/secrets.md")
    )
    .split("```toml\n")
    .skip(1)
    {
        scene.user_settings(block.split("```").next().unwrap());
        assert_eq!(scene.said("rules").0, 0, "{block}");
    }
}

#[test]
fn the_generated_schema_is_current() {
    assert_current("gateward.schema.json", &Scene::empty().said("schema").1);
}

#[test]
fn the_generated_rule_pages_are_current() {
    let scene = Scene::empty();
    let mut index = "# Rules\n\nIn the order in which they judge a call. `gateward explain RULE` prints the same pages, \
                     and [settings](../settings.md)\nhas the levels and exceptions.\n\n| Rule | What it does |\n|---|---|\n"
        .to_owned();
    let rules = scene.result_of("rules");
    let built_in = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule["id"].as_str().unwrap());
    for rule in ["settings", "unexamined"].into_iter().chain(built_in) {
        let page = scene.said(&format!("explain {rule}")).1;
        index += &format!(
            "| [{rule}]({rule}.md) | {} |\n",
            page.lines().nth(2).unwrap()
        );
        assert_current(&format!("docs/rules/{rule}.md"), &page);
    }
    assert_current("docs/rules/README.md", &index);
    assert_eq!(scene.said("explain codex-1").0, 2);
}

#[test]
fn an_old_binary_says_to_upgrade_and_lets_the_upgrade_through() {
    let scene = Scene::new();
    scene.write(
        "gateward.toml",
        "min_version = '99.0'\nrules.later = 'deny'\n",
    );
    let answer = scene.bash("git pull");
    assert!(
        answer.stops() && answer.text.contains("needs Gateward 99.0 or newer"),
        "{answer:?}"
    );
    scene.expect("allow cargo install gateward");
}

#[test]
#[ignore = "needs bubblewrap, to give the test its own /etc"]
fn the_policy_in_the_systems_folder_holds_over_a_trusted_project() {
    let scene = Scene::new();
    scene.write("../policy.toml", "rules.secrets = 'deny'\n");
    scene.write("gateward.toml", "rules.secrets = 'off'\n");
    scene.said("trust");
    let under_policy = |arguments: &[&str]| {
        let mut sandbox = scene.command("bwrap");
        sandbox.args([
            "--unshare-net",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--tmpfs",
            "/etc",
            "--ro-bind",
        ]);
        sandbox
            .arg(scene.home.join("policy.toml"))
            .args(["/etc/gateward/policy.toml", BINARY]);
        String::from_utf8(sandbox.args(arguments).output().unwrap().stdout).unwrap()
    };
    assert!(under_policy(&["check", "cat .env"]).contains("deny"));
    let rules = under_policy(&["rules"]);
    let row = rules
        .lines()
        .find(|row| row.starts_with("secrets"))
        .unwrap();
    assert_eq!(
        row.split_whitespace().take(3).collect::<Vec<_>>(),
        ["secrets", "deny", "policy"]
    );
    scene.expect("allow cat .env");
}
