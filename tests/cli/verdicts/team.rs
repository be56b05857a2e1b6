use serde_json::{Value, json};

use crate::scene::{BINARY, Scene};

const RULES: &str = "
[[team_rules]]
name = 'no-publish'
program = '{npm,pnpm}'
arguments = ['publish']
unless_arguments = ['--dry-run']
verdict = 'deny'
message = 'Releases go out through CI.'
stops = ['npm publish']
passes = ['npm publish --dry-run']

[[team_rules]]
name = 'no-skipped-hooks'
program = 'git'
arguments = ['commit', '-n']
verdict = 'ask'
message = 'Let the hooks run.'

[[team_rules]]
name = 'frozen-docs'
paths = ['docs/*.md']
on = ['edit', 'delete']
verdict = 'ask'
message = 'Add a page instead.'
";

#[test]
fn a_team_rule_matches_what_runs_and_not_what_is_said() {
    let scene = Scene::new();
    scene.write("gateward.toml", RULES);
    scene.expect(
        "deny  npm publish
         deny  cd src && env CI=1 /usr/bin/pnpm --silent 'publish'
         deny  sh -c 'npm publish'
         allow npm publish --dry-run=true
         allow git commit -m 'npm publish'
         allow echo npm publish
         ask   git commit -nm Fix
         allow git commit --amend
         ask   echo more >> docs/guide.md
         ask   rm -r docs
         allow echo new > docs/new.md
         allow cat docs/guide.md",
    );
    assert!(
        scene
            .write_tool("docs/guide.md", "")
            .text
            .contains("Add a page instead.")
    );
    assert!(
        scene
            .said("explain no-publish")
            .1
            .contains("Releases go out through CI.")
    );
}

#[test]
fn doctor_checks_the_examples() {
    let scene = Scene::new();
    scene.write("gateward.toml", RULES);
    assert!(!scene.said("doctor").1.contains("its example"));
    scene.write(
        "gateward.toml",
        RULES
            .replace("stops = ['npm", "stops = ['yarn")
            .replace("publish --dry-run", "publish -d"),
    );
    let report = scene.said("doctor").1;
    assert!(
        report.contains("misses its example `yarn publish`")
            && report.contains("catches its example"),
        "{report}"
    );
}

/// A scene with one rule that denies, from its conditions.
fn with_rule(conditions: &str) -> Scene {
    let scene = Scene::new();
    set_rule(&scene, conditions);
    scene
}

fn set_rule(scene: &Scene, conditions: &str) {
    scene.user_settings(&format!(
        "[[team_rules]]\nname = 'ours'\nverdict = 'deny'\nmessage = 'No.'\n{conditions}"
    ));
}

#[test]
fn a_protected_branch_is_the_one_that_a_push_really_changes() {
    let scene = Scene::new();
    scene.write(
        "gateward.toml",
        "presets.protected_branches = ['main', 'release/*']",
    );
    scene.expect(
        "deny  git push
         deny  cd src && git -c a=b push -u origin HEAD
         deny  git push origin feature:refs/heads/main
         deny  git push origin HEAD:release/1
         deny  git push --all
         deny  git checkout -b feature; git push
         deny  git switch feature && git switch - && git push
         allow git push origin main:backup
         allow git push origin feature
         allow git push --dry-run
         allow git checkout feature && git push
         allow git switch -c fix && git commit -am Fix && git push -u origin HEAD
         allow git commit -am 'git push origin main'",
    );
    scene.git("switch -c fix --track origin/main; config push.default upstream");
    scene.expect("deny git push\nallow git push origin fix:fix");
}

#[test]
fn a_rule_can_hold_on_a_branch_or_for_its_name() {
    let scene = with_rule("branches = ['main']");
    scene.expect("deny git commit -am Fix\nallow git checkout -b fix && git commit -am Fix\nallow git status");
    set_rule(
        &scene,
        "except_branches = ['fix/*']\non = ['create-branch']",
    );
    scene.expect("deny git switch -c mine\ndeny git branch mine\nallow git checkout -b fix/a\nallow git switch feature");
    set_rule(
        &scene,
        "program = 'git'\narguments = ['push', '{-f,--force-with-lease}']\nbranches = ['feature']",
    );
    scene.expect("deny git push -uf origin feature\nallow git push origin feature\nallow git push -f origin main:other");
}

#[test]
fn a_rule_on_text_sees_only_what_is_added() {
    let scene = with_rule("paths = ['src']\nadds = 'console\\.log|port ='\nunless_adds = '// ok$'");
    scene.expect(
        "deny  echo 'console.log(1)' >> src/app.ts
         deny  sed -i s/3000/80/ src/app.ts
         allow echo 'console.log(1) // ok' >> src/app.ts
         allow echo 'console.log(1)' >> notes.txt
         allow echo 'export {};' >> src/app.ts
         allow mv src/app.ts src/main.ts",
    );
    assert!(
        scene
            .write_tool("src/new.ts", "console.log(1);\n")
            .text
            .contains("`console.log(1);` to src/new.ts")
    );
    set_rule(&scene, "adds = 'localhost'\non = ['commit']");
    scene.expect("deny git commit -am Work\nallow git commit -m Work README.md");
    set_rule(
        &scene,
        "adds = 'unsafe'\nunless_nearby = 'SAFETY'\nunless_file_has = '^// generated'",
    );
    let texts = [
        "// SAFETY: a\nunsafe {}",
        "// SAFETY: a\n\n\n\nunsafe {}",
        "// generated\n\n\n\nunsafe {}",
    ];
    assert_eq!(
        texts.map(|text| scene.write_tool("src/a.rs", text).stops()),
        [false, true, false]
    );
    set_rule(&scene, "adds = '(a'");
    assert!(
        scene
            .write_tool("src/new.ts", "b\n")
            .text
            .contains("malformed")
    );
    assert!(scene.said("doctor").1.contains("malformed"));
}

#[test]
fn a_rule_can_judge_a_commits_message() {
    let scene = with_rule("unless_commit_message = '^(feat|fix): '");
    scene.write("message.txt", "Stuff\n");
    scene.expect(
        "deny  git commit -am Stuff
         deny  git commit -F message.txt
         deny  git commit -F - <<END⏎Stuff⏎END
         allow git commit -m \"$(cat <<'END'⏎fix: the cart⏎⏎Why.⏎END⏎)\"
         allow git commit --amend --no-edit",
    );
    set_rule(&scene, "commit_message = '(?im)^co-authored-by:'");
    scene.expect("deny git commit -m Fix -m 'Co-Authored-By: A'\nallow git commit -m Fix");
}

#[test]
fn rules_on_paths_see_what_git_writes() {
    let scene = with_rule("paths = ['docs', 'src/*.ts', 'drafts']");
    scene.expect(
        "deny  git rm docs/guide.md
         deny  git rm -r --cached .
         deny  git mv docs/guide.md guide.md
         deny  git checkout feature -- src
         deny  git restore src/app.ts
         deny  git reset --hard
         deny  git clean -fd
         allow git rm package.json
         allow git restore docs; git add -A; git commit -m Work; git switch feature",
    );
    set_rule(&scene, "paths = ['dist']\non = ['commit']");
    scene.expect(
        "deny git add -f dist && git commit -m Build\nallow git add -A && git commit -m Work",
    );
}

#[test]
fn presets_keep_to_one_manager_and_leave_generated_and_applied_files_alone() {
    let scene = Scene::new();
    scene.write("gateward.toml", "[presets]\npackage_manager = 'pnpm'\ngenerated_files = ['src/util.ts']\napplied_migrations = ['docs']");
    scene.write("docs/new.md", "Not committed yet.\n");
    scene.expect(
        "deny  npm i left-pad
         deny  npm --prefix web install
         deny  cd src && yarn
         allow pnpm add left-pad; npm run update; npm install -g pnpm; npm view left-pad; yarn --version
         deny  sed -i s/2/3/ src/util.ts
         allow protoc a.proto > src/util.ts
         deny  echo more >> docs/guide.md
         deny  git rm docs/guide.md
         allow echo more >> docs/new.md; echo new > docs/newer.md",
    );
}

#[test]
fn a_required_command_must_have_succeeded_since_the_last_edit() {
    let scene = Scene::new();
    scene.user_settings("presets.tests_before_commit = 'npm test'");
    let run = |id: &str, tool: &str, input: Value, ending: &str, meanwhile: &dyn Fn()| {
        let event = |name| json!({"hook_event_name": name, "tool_name": tool, "tool_input": input, "tool_use_id": id, "tool_response": {}, "error": "Exit code 1"});
        scene.event(event("PreToolUse"));
        meanwhile();
        scene.event(event(ending));
    };
    let edit = |id: &str| {
        let input =
            json!({"file_path": scene.project.join("src/new.ts"), "content": format!("// {id}")});
        run(id, "Write", input, "PostToolUse", &|| {
            scene.write("src/new.ts", format!("// {id}"))
        });
    };
    let test = |id, ending| {
        run(
            id,
            "Bash",
            json!({"command": "npm run test"}),
            ending,
            &|| {},
        )
    };
    edit("1");
    scene.expect(
        "deny  git commit -am Work
         deny  npm test; git commit -am Work
         deny  npm test && echo 'export {};' >> src/app.ts && git commit -am Work
         allow uv run npm test && git commit -am Work
         allow npm test && git add -A && git commit -m Work",
    );
    test("2", "PostToolUseFailure");
    assert!(scene.bash("git commit -am Work").text.contains("failed"));
    test("3", "PostToolUse");
    scene.expect("allow git commit -am Work");
    edit("4");
    assert!(
        scene
            .bash("git commit -am Work")
            .text
            .contains("src/new.ts")
    );
}

#[test]
fn init_carries_over_claude_codes_permissions() {
    let scene = Scene::new();
    let permissions = json!({"permissions": {
        "allow": ["Bash(ls:*)"],
        "deny": ["Bash(npm publish:*)", "Bash(git push --tags *)", "Read(./docs/**)", "Edit(/package.json)", "mcp__pay",
            "WebFetch(domain:example.com)", "Bash(curl * | sh)"],
        "ask": ["Bash(docker*)", "Bash(make deploy)", "WebSearch"],
    }});
    scene.write(".claude/settings.json", format!("\u{feff}{permissions}"));
    assert_eq!(
        scene.result_of("init")["permissions"]["left"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    scene.expect(
        "deny  env CI=1 sh -c 'npm publish --tag beta'
         deny  git -C . push origin --tags
         deny  head docs/guide.md
         deny  grep -r Guide docs
         deny  sed -i s/shop/store/ package.json
         ask   docker-compose ps
         ask   make deploy
         allow make deploy-docs; npm test; git push; cat package.json; echo npm publish",
    );
    let decision = |tool| scene.tool(tool, json!({})).decision;
    assert_eq!(
        ["mcp__pay__refund", "WebSearch", "mcp__shop__list"].map(decision),
        ["deny", "ask", "allow"]
    );
}

#[test]
fn a_draft_written_from_the_instructions_is_proved_before_it_applies() {
    let scene = Scene::new();
    scene.write("AGENTS.md", "Don't leave console.log in the app.\n");
    let instructions = scene.said("rules --draft").1;
    assert!(instructions.contains("Read: AGENTS.md."));
    let from_presets = &instructions[instructions.find("    [presets]").unwrap()..];
    let draft: Vec<_> = from_presets
        .lines()
        .filter(|line| line.starts_with("    "))
        .collect();
    let doctor = |draft: &str| {
        scene.write("gateward.draft.toml", draft);
        let output = scene
            .command(BINARY)
            .arg("doctor")
            .env("GATEWARD_DRAFT", "gateward.draft.toml")
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let report = doctor(&draft.join("\n"));
    assert!(
        !report.contains("example") && !report.contains("gateward.draft.toml"),
        "{report}"
    );
    assert!(
        doctor(&draft.join("\n").replace("console\\.log", "print")).contains("misses its example")
    );
    scene.expect("allow git push");
}

#[test]
fn the_users_own_permissions_go_to_the_users_own_file_once() {
    let scene = Scene::new();
    scene.user_settings("[rules]\nsecrets = 'deny'");
    scene.write(
        "../.claude/settings.json",
        "// Mine\n{\"permissions\": {\"deny\": [\"Bash(sudo:*)\",]}}",
    );
    assert_eq!([(); 2].map(|()| scene.said("init --user").0), [0, 2]);
    scene.expect("deny sudo ls\ndeny cat .env\nallow ls");
}

#[test]
fn a_short_flag_is_found_in_a_bundle_and_not_in_a_message() {
    with_rule("program = 'git'\narguments = ['commit', '{--no-verify,-n}']").expect(
        "deny  git commit -nm Fix
         deny  git commit -anm'Fix it'
         allow git commit -mnew
         allow git commit -m -n",
    );
}
