//! Losses that are one step away: behind a wrapper, in a console, in a test run, or in a running process.

use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::scene::Scene;

#[test]
fn an_unknown_program_runs_the_command_in_its_arguments() {
    Scene::new().expect(
        r#"
        ask   some-new-runner -- git reset --hard
        ask   some-new-runner --profile dev git clean -fd
        ask   direnv exec . rm -rf drafts
        allow direnv exec . rm -rf dist
        ask   rtk git checkout -- .
        allow rtk git status
        ask   k3s kubectl delete ns prod
        ask   nix develop -c bash -c 'rm notes.txt'
        ask   concurrently "npm start" "rm -rf drafts"
        ask   nodemon --exec="git reset --hard"
        ask   some-new-runner git stash; git reset --hard
        allow rtk git stash && git reset --hard
        ask   minikube kubectl -- delete ns prod
        allow sd 'rm -rf drafts' x docs/guide.md
        allow tldr git reset --hard
        allow man rm notes.txt
        allow some-tracker create "git reset --hard lost my work"
        allow some-notifier --message "rm -rf drafts"
        allow some-cloud rm "$(some-cloud newest)"
        allow some-server shutdown now
        allow pip install -r requirements.txt notes.txt
        allow pytest -k rm notes.txt
        "#,
    );
}

#[test]
fn a_program_is_known_by_its_look_up_or_its_arguments() {
    Scene::new().expect(
        r#"
        ask   "$(which git)" reset --hard
        ask   $(command -v rm) *.txt
        allow $(command -v rm) -r dist
        ask   tool=$(type -P terraform | head -1); sudo "$tool" destroy
        allow "$(which git)" status
        allow $(which echo) git reset --hard
        ask   [ -z "$(which some-tool)" ] && rm notes.txt
        ask   $(some-picker) reset --hard
        ask   $(some-picker) -rf drafts
        allow $(some-picker) -rf dist
        allow $(some-picker) clean
        allow $(some-picker) restore
        allow $(some-picker) test *.txt
        "#,
    );
}

#[test]
fn code_that_a_program_prints_is_known_by_how_it_starts() {
    Scene::new().expect(
        r#"
        ask   git branch | awk '{print "git branch -D " $1}' | sh
        ask   ls *.txt | awk '{printf "rm %s\n", $1}' | bash
        ask   ls *.txt | awk '{system("rm " $0)}'
        allow ls dist | awk '{print "rm -f dist/" $1}' | sh
        allow ls dist | awk '{system("rm -f dist/" $1)}'
        allow ls | awk '{print "wc -l " $1}' | sh
        allow ls | awk '{print "rm " $1}'
        ask   ls | awk '{print "rm " $1}' > dist/go; cat dist/go | sh
        ask   some-lister | sed 's/^/rm -rf /' | sh
        ask   some-lister | sed -E 's|(.*)|sudo rm \1|' | sh
        allow some-lister | sed 's/^/sudo /' | sh
        ask   some-lister | while read f; do echo rm -rf $f; done | sh
        ask   jq -r '.[] | "docker volume rm \(.name)"' package.json | sh
        ask   ps aux | some-filter | awk '{print "kill -9 " $2}' | sh
        ask   eval "$(python3 -c 'print("rm -rf drafts")')"
        allow eval "$(some-tool init bash --no-rehash)"
        ask   echo 'rm -rf drafts' | at now + 1 hour
        allow echo 'rm -rf dist' | at now + 1 hour
        "#,
    );
}

#[test]
fn a_name_can_lead_somewhere_else() {
    Scene::new().expect(
        r#"
        ask   CDPATH=~ cd Documents && rm *
        allow CDPATH=~ cd ./Documents && rm *
        allow CDPATH=~ cd dist && rm *
        ask   declare -n r=x; x=drafts; rm -rf "$r"
        ask   pick() { local -n out=$1; out=drafts; }; x=dist; pick x; rm -rf "$x"
        ask   git --work-tree="$HOME/Documents" clean -fd
        ask   GIT_WORK_TREE=~/Documents git checkout -f
        allow mkdir /tmp/export-7 && git --work-tree=/tmp/export-7 checkout main -- .
        allow git --work-tree="$HOME/Documents" status
        "#,
    );
}

#[test]
fn a_task_is_found_in_its_runners_file() {
    let scene = Scene::new();
    scene.write(
        "package.json",
        r#"{"scripts": {"wipe": "rm -rf drafts", "clean": "rm -rf dist"}}"#,
    );
    scene.write(
        "deno.jsonc",
        r#"{"tasks": { // Ours
            "wipe": "rm -rf drafts", "all": {"command": "deno lint", "dependencies": ["wipe", "all"]}}}"#,
    );
    scene.write(
        "composer.json",
        r#"{"scripts": {"fresh": "@php artisan migrate:fresh", "setup": ["composer install", "@fresh"]}}"#,
    );
    scene.write(
        "Taskfile.yml",
        "\u{feff}tasks:\r
  db:reset: [dropdb shop]\r
  default: {cmds: [{task: 'db:reset'}]}\r
  clean: {cmds: ['rm -rf dist {{.BINARY}}']}\r
  empty: {dir: dist, cmd: rm -rf *}\r
",
    );
    scene.expect(
        "
        ask   node --run wipe
        ask   npx run-s clean wipe
        allow npx run-s clean
        ask   deno task all
        ask   composer run-script setup
        ask   composer fresh
        allow composer install
        ask   task db:reset
        ask   task
        allow task --dry db:reset
        allow task --list
        allow task clean empty
        allow task add rm notes.txt
        ask   VBoxManage unregistervm dev --delete
        allow VBoxManage unregistervm dev
        ",
    );
}

#[test]
fn an_option_can_turn_routine_into_a_loss() {
    Scene::new().expect(
        "
        ask   sed -ni 's/a/b/' notes.txt
        allow sed -ni 's/a/b/;p' notes.txt
        allow sed -ni 's/a/b/' docs/guide.md
        ask   git pull --force origin main:feature
        allow git pull --force origin main
        ",
    );
}

#[test]
fn sponge_edits_only_the_file_that_was_read() {
    Scene::new().expect(
        "
        allow sort notes.txt | sponge notes.txt
        allow jq . < notes.txt | some-formatter | sponge notes.txt
        allow some-formatter notes.txt | sponge notes.txt
        ask   sort README.md | sponge notes.txt
        ask   npm ls | sponge notes.txt
        allow npm ls | sponge -a notes.txt
        ",
    );
}

#[test]
fn a_console_is_read_for_what_it_destroys() {
    Scene::new().expect(
        r#"
        ask   php artisan tinker --execute="DB::statement('DROP TABLE users');"
        ask   php artisan tinker --execute="DB::table('users')->delete();"
        allow php artisan tinker --execute="DB::table('users')->where('id', 7)->delete();"
        ask   echo 'Schema::dropIfExists("users");' | php artisan tinker
        allow php artisan tinker --execute="echo User::count();"
        ask   mix run -e 'Shop.Repo.delete_all(Shop.User)'
        allow mix run -e 'Shop.Repo.all(Shop.User)'
        ask   wp eval '$wpdb->query("TRUNCATE wp_posts");'
        ask   rails runner 'ActiveRecord::Base.connection.execute("TRUNCATE users")'
        ask   rails runner 'User.update_all(email: nil)'
        allow rails runner 'User.where(id: 7).update_all(email: nil)'
        ask   echo 'db.drop_all()' | flask shell
        ask   php bin/console doctrine:schema:update --force
        allow php bin/console doctrine:schema:update --dump-sql
        "#,
    );
}

#[test]
fn a_condition_that_spares_nothing_is_none() {
    Scene::new().expect(
        r#"
        ask   psql -c "UPDATE q SET topic = NULL WHERE topic IS NOT NULL"
        ask   psql -c "UPDATE q SET topic = '' WHERE topic <> ''"
        allow psql -c "UPDATE q SET topic = 'misc' WHERE topic IS NULL"
        allow psql -c "UPDATE q SET topic = lower(topic) WHERE topic IS NOT NULL"
        ask   psql -c "DELETE FROM q WHERE topic IS NULL OR topic IS NOT NULL"
        ask   psql -c "DELETE FROM q WHERE id <> '00000000-0000-0000-0000-000000000000'"
        ask   psql -c "DELETE FROM q WHERE id IN (SELECT id FROM q)"
        allow psql -c "DELETE FROM q WHERE id IN (SELECT id FROM spam)"
        allow psql -c "DELETE FROM q WHERE id IN (SELECT max(id) FROM q)"
        ask   mysql -e 'DELETE FROM q WHERE email LIKE "%"'
        ask   mysql -e "DELETE FROM q WHERE email <> ''"
        allow mysql -e "DELETE FROM q WHERE error <> ''"
        ask   psql -c "DELETE FROM q WHERE created_at < now()"
        allow psql -c "DELETE FROM q WHERE expires_at < now()"
        allow psql -c "DELETE FROM q WHERE deleted_at IS NOT NULL"
        allow psql -c "ALTER TABLE q ADD COLUMN slug text; UPDATE q SET slug = lower(name)"
        ask   psql -c "ALTER TABLE q ADD COLUMN slug text; UPDATE q SET slug = name, name = NULL"
        "#,
    );
}

#[test]
fn tests_and_seeds_must_not_reach_a_real_database() {
    let scene = Scene::new();
    scene.write(
        "tests/team.test.mjs",
        "await sequelize.sync({ force: true });\n",
    );
    scene.write("tests/sum.test.mjs", "assert(1 + 1 === 2);\n");
    scene.expect(
        "
        allow npx vitest run
        ask   DATABASE_URL=postgres://shop@prod-db.example.com/shop bundle exec rspec
        allow DATABASE_URL=postgres://shop@prod-db.example.com/shop_test bundle exec rspec
        allow DATABASE_URL=postgres://shop@localhost/shop pytest
        allow DATABASE_URL=postgres://shop@db:5432/shop pytest
        allow npx prisma db seed
        ",
    );
    scene.write(
        ".env",
        "DATABASE_URL=\"postgres://shop:made-up@db.example.com/shop\"\r\n",
    );
    scene.expect(
        "
        ask   npx vitest run
        ask   node --test tests/team.test.mjs
        allow npx vitest run tests/sum.test.mjs
        allow DATABASE_URL=postgres://localhost/shop npx vitest run
        ask   npx prisma db seed
        ask   npm run db:seed
        ",
    );
    assert!(!scene.bash("npx prisma db seed").text.contains("made-up"));
    scene.write(".env.test", "DATABASE_URL=postgres://localhost/shop_test\n");
    scene.expect("allow npx vitest run");
}

#[test]
fn a_row_tells_data_from_settings() {
    Scene::new().expect(
        "
        ask   firebase database:set /users -d '{}'
        allow firebase database:set /users/7/name -d '\"A\"'
        ask   limactl rm default
        ask   podman kube down --force pod.yaml
        allow podman kube down pod.yaml
        ask   pulumi env rm shop/prod
        ask   adb uninstall com.example.shop
        ask   adb shell pm clear com.example.shop
        allow adb uninstall -k com.example.shop
        allow terraform apply no-destroy.tfplan
        ask   terraform apply destroy.tfplan
        allow aws logs delete-retention-policy --log-group-name shop
        allow az group list --tag delete
        allow gcloud logging read delete
        ",
    );
}

/// A process that a test can find by its command line, and that ends with the test.
struct Sleeper(Child);

impl Sleeper {
    fn start(seconds: &str) -> Self {
        let sleeper = Self(Command::new("sleep").arg(seconds).spawn().unwrap());
        sleep(Duration::from_millis(300));
        sleeper
    }
}

impl Drop for Sleeper {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn only_a_process_from_before_the_conversation_is_asked_about() {
    let scene = Scene::new();
    let users = Sleeper::start("86.4201");
    scene.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Restart it."}));
    sleep(Duration::from_millis(100));
    let agents = Sleeper::start("86.4202");
    let (users_id, agents_id) = (users.0.id(), agents.0.id());
    scene.expect(&format!(
        "
        ask   pkill -f 'sleep 86.4201'
        ask   pkill -9 -f 86.420
        allow pkill -f 'sleep 86.4202'
        allow pkill -0 -f 'sleep 86.4201'
        allow pkill -f no-such-program
        ask   killall sleep
        ask   kill -9 {users_id}
        allow kill {agents_id}
        ask   kill $(pgrep -f 86.4201)
        ask   ps aux | grep 86.4201 | grep -v grep | awk '{{print $2}}' | xargs kill -9
        allow ps aux | grep 86.4202 | grep -v grep | awk '{{print $2}}' | xargs kill -9
        allow ps aux | grep 86.4201
        allow npm start & kill $!
        allow kill %1
        "
    ));
}

#[test]
fn a_port_leads_to_the_process_that_listens_on_it() {
    let scene = Scene::new();
    let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    scene.expect(&format!(
        "
        ask   lsof -ti:{port} | xargs kill -9
        ask   kill $(lsof -t -i :{port})
        ask   fuser -k {port}/tcp
        ask   npx kill-port {port}
        allow lsof -i :{port}
        allow lsof -ti:1 | xargs kill -9
        "
    ));
}
