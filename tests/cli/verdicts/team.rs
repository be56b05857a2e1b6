use crate::scene::Scene;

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
