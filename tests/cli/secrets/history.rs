use super::{SECRET, github_token, private_key};
use crate::scene::Scene;

#[test]
fn a_commit_is_judged_by_what_it_takes_in() {
    let scene = Scene::new();
    scene.expect(&format!(
        "ask   git add -f .env && git commit -m Settings && git push
         allow git add -A && git commit -m Work && git push
         allow curl -s https://example.com >> .gitignore && git add -A && git commit -m Work
         allow git add -f .env && git reset .env && git commit -am Work
         allow git add -f .env; git commit -m Work README.md
         ask   cp .env .env.example && git add .env.example && git commit -m Example
         allow sed 's/=.*/=/' .env > .env.example && git add . && git commit -m Example
         ask   grep KEY .env >> README.md && git commit -am Notes
         ask   echo 'const token = \"{0}\";' >> src/util.ts && git commit -am Token
         allow echo 'const token = \"{0}\";' > src/new.ts && git commit -am Work
         ask   cp -r ~/.ssh keys && git add keys && git commit -m Keys
         ask   . ./.env && git commit -am \"Use $API_KEY\"",
        github_token()
    ));
    scene.write("deploy/server", private_key());
    scene.write(".env.local", format!("DB_PASSWORD={SECRET}\n"));
    scene.write(".env.test", "DEBUG=1\n");
    scene.expect(
        "ask   git add deploy && git commit -m Deploy
         ask   cd deploy && git add . && git commit -m Deploy
         ask   git add .env.local && git commit -m Settings
         allow git add .env.test src && git commit -m Settings
         allow printf 'deploy/\\n.env.local\\n' >> .gitignore && git add -A && git commit -m Work",
    );
    scene.git("add .env.local");
    let answer = scene.bash("git commit -m Work");
    assert!(
        answer.stops() && answer.text.contains("DB_PASSWORD") && !answer.text.contains(SECRET),
        "{answer:?}"
    );
    scene.expect("allow git restore --staged .env.local && git commit -am Work");
    scene.user_settings("rules.secrets.except_paths = ['.env.local']");
    scene.expect("allow git commit -m Work");
}

#[test]
fn a_push_is_judged_by_all_the_commits_that_it_publishes() {
    let scene = Scene::new();
    scene.git("add -f .env; commit -m Settings");
    scene.expect(
        "ask   git push
         ask   git switch -c fix && git push -u origin fix
         allow git push origin feature
         ask   git commit --amend -m Other
         allow git rm --cached .env && git commit --amend --no-edit && git push",
    );
    scene.git("rm --cached .env; commit -m Oops");
    scene.expect("ask git push origin HEAD");
    scene.git("push");
    scene.expect("allow git commit -am Work && git push");
}

#[test]
fn a_default_that_the_sample_publishes_is_no_secret() {
    let scene = Scene::new();
    scene.write(".env.example", "API_KEY=made-up-value\n");
    scene.git("add .env.example; commit -m Example; push");
    scene.expect("allow echo made-up-value >> README.md && git commit -am Manual");
}

#[test]
fn the_first_commit_of_a_new_repository_is_judged_too() {
    let scene = Scene::empty();
    scene.write(".env", "API_KEY=made-up-value\n");
    scene.write("app.py", "print(1)\n");
    scene.expect(
        "ask   git init && git add . && git commit -m Start
         allow git init && git add app.py && git commit -m Start
         allow git init && echo .env > .gitignore && git add -A && git commit -m Start
         allow git init && git add -A",
    );
}
