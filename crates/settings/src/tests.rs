use std::fs;

use tempfile::TempDir;

use super::*;
use gateward_observe::Places;

fn project_with(user: &str, shared: &str) -> (TempDir, Project) {
    let home = TempDir::new().unwrap();
    let places = Places::under(home.path().canonicalize().unwrap());
    for (file, text) in [
        (places.config.join(USER_FILE), user),
        (places.home.join("shop").join(PROJECT_FILE), shared),
    ] {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    (home, Project::around(&places.home.join("shop"), places))
}

fn load(user: &str, shared: &str) -> Settings {
    Settings::load(&project_with(user, shared).1).unwrap()
}

#[test]
fn a_project_overrides_single_keys_and_adds_exceptions() {
    let user = "rules.codex-11 = { level = 'note', except_paths = ['a'] }\n[delegation]\nsynthesis = true\nphased_above = 1";
    let settings = load(
        user,
        "rules.codex-11.except_paths = ['b']\ndelegation.phased_above = 2",
    );
    assert_eq!(
        settings.level(RuleId::TypeEscape, Host::Claude),
        Some(Level::Note)
    );
    assert_eq!(
        settings.rules[&RuleId::TypeEscape].except_paths,
        [PathPattern("a".into()), PathPattern("b".into())]
    );
    assert_eq!(
        (
            settings.delegation.synthesis,
            settings.delegation.phased_above
        ),
        (true, 2)
    );
    assert!(settings.untrusted.is_empty());
}

#[test]
fn an_untrusted_project_tightens_but_does_not_loosen() {
    let shared = "[rules]\nsecrets = 'deny'\nremote-code = 'off'\ncodex-29 = 'off'\n\
                  self-protection.hosts.grok = 'note'\ndestructive-shell = { level = 'ask', except_paths = ['**'] }\n\
                  [store]\nmax_days = 0\n[vote]\ndynamo_url = 'http://127.0.0.1:1'";
    let settings = load("rules.remote-code = 'note'", shared);
    let level = |rule| settings.level(rule, Host::Grok);
    assert_eq!(level(RuleId::Secrets), Some(Level::Deny));
    assert_eq!(level(RuleId::RemoteCode), Some(Level::Note));
    assert_eq!(level(RuleId::DynamicCode), Some(Level::Off));
    assert_eq!(level(RuleId::SelfProtection), None);
    assert_eq!(
        settings.rules[&RuleId::DestructiveShell],
        RuleSettings::default()
    );
    assert_eq!(
        (&settings.store, &settings.vote),
        (&Default::default(), &Default::default())
    );
    let tables = [
        "rules.destructive-shell",
        "rules.remote-code",
        "rules.self-protection",
        "vote",
        "store",
    ];
    assert_eq!(settings.untrusted, tables);
}

#[test]
fn codex_2_is_for_grok_until_set_and_strict_keeps_codex_69() {
    let levels = |settings: &Settings, rule| {
        [Host::Grok, Host::Claude].map(|host| settings.level(rule, host))
    };
    assert_eq!(
        levels(&load("", ""), RuleId::Placeholder),
        [None, Some(Level::Off)]
    );
    assert_eq!(
        levels(&load("", "rules.codex-2 = 'Ask'"), RuleId::Placeholder),
        [Some(Level::Ask); 2]
    );
    let strict = load("delegation.hosts.grok = 'strict'", "rules.codex-69 = 'off'");
    assert_eq!(
        levels(&strict, RuleId::NewSurface),
        [None, Some(Level::Off)]
    );
}

#[test]
fn errors_give_the_line_and_the_nearest_name() {
    for (text, expected) in [
        ("\n[rule]", "f:2: unknown key `rule`; did you mean `rules`?"),
        (
            "[rules]\n\ncodex11 = 'off'",
            "f:3: unknown name `codex11`; did you mean `codex-11`?",
        ),
        (
            "[rules]\nlens = 'denied'",
            "f:2: unknown name `denied`; did you mean `deny`?",
        ),
        (
            "[rules]\nlens = false",
            "f:2: invalid type: boolean `false`, expected \"off\"",
        ),
        (
            "\u{feff}[rules.lens]\r\nlevel = 'ask'\r\nexcept_path = []",
            "f:3: unknown key `except_path`; did you mean `except_paths`?",
        ),
        (
            "[rules.lens]\nexcept_paths = ['{a']",
            "f:2: the pattern \"{a\" has an unclosed brace",
        ),
        (
            "[rules.lens]\nexcept_commands = ['a && b']",
            "f:2: the command \"a && b\" isn't a single step",
        ),
        (
            "\n[[team_rules]]\nname = 'x'\nverdict = 'ask'\nmessage = ''",
            "f:2: the team rule \"x\" needs a `program`",
        ),
        ("\n\n[store", "f:3: "),
    ] {
        let error = Settings::parse(text, Path::new("f"))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn path_patterns_work_as_in_gitignore() {
    let (_home, project) = project_with("", "");
    let outside = project.places.home.join("cache/a");
    for (pattern, path, expected) in [
        ("*.gen.ts", "src/a.gen.ts", true),
        ("scratch/", "web/scratch/a/b", true),
        ("scratch/**", "scratch", true),
        ("scratch/**", "web/scratch/a", false),
        ("./scratch", "scratchy", false),
        ("src/*.ts", "src/deep/a.ts", false),
        ("~/cache", outside.to_str().unwrap(), true),
        ("**", outside.to_str().unwrap(), false),
        ("/var/cache/*", "/var/cache/a/b", true),
    ] {
        assert_eq!(
            PathPattern(pattern.into()).covers(&project, Path::new(path)),
            expected,
            "{pattern} on {path}"
        );
    }
}

#[test]
fn command_patterns_match_whole_commands() {
    for (pattern, command, expected) in [
        ("prisma migrate reset", "prisma migrate reset", true),
        (
            "prisma migrate reset",
            "prisma migrate reset --force",
            false,
        ),
        ("prisma migrate reset *", "prisma migrate reset", true),
        ("prisma * reset *", "prisma --a b reset --force", true),
        (
            "./bin/psql -c 'drop table t'",
            "psql -c 'drop table t'",
            true,
        ),
        ("rm -rf scratch", "rm -rf scratch src", false),
        ("rm -rf scratch/*", "rm -rf scratch/a scratch/b/c", true),
        ("rm -rf scratch/*", "rm -rf scratch/a src", false),
        ("rm -rf scratch/*", "rm -rf scratch/../src", false),
        ("rm ~/a", "rm /home/me/a", true),
    ] {
        let words = shlex::split(command).unwrap();
        let matched =
            CommandPattern(pattern.into()).matches(&words[0], &words[1..], Path::new("/home/me"));
        assert_eq!(matched, expected, "{pattern} on {command}");
    }
}

#[test]
fn keywords_are_read_in_any_letter_case() {
    let text = |[level, temperament, access]: [&str; 3]| {
        format!(
            "rules.secrets = '{level}'\ndelegation.temperament = '{temperament}'\n[[team_rules]]\nname = 'a'\n\
             verdict = '{level}'\nmessage = 'No.'\npaths = ['db']\non = ['{access}']"
        )
    };
    assert_eq!(
        load(&text(["DENY", "Guided", "Edit"]), ""),
        load(&text(["deny", "guided", "edit"]), "")
    );
}

#[test]
fn an_untrusted_project_cannot_undo_a_level_that_the_user_set() {
    for shared in [
        "rules.codex-11 = 'off'",
        "rules.codex-11.hosts.claude = 'note'",
        "rules.codex-11.except_paths = ['**']",
        "rules.codex-11.except_commands = ['* *']",
    ] {
        let settings = load("rules.codex-11 = 'deny'", shared);
        assert_eq!(
            settings.rules,
            load("rules.codex-11 = 'deny'", "").rules,
            "{shared}"
        );
        assert_eq!(settings.untrusted, ["rules.codex-11"]);
        assert!(load("", shared).untrusted.is_empty(), "{shared}");
    }
}

#[test]
fn recoverable_needs_trust_and_belongs_to_one_rule() {
    let text = "rules.destructive-shell.recoverable = 'note'";
    assert!(load(text, "").recoverable_passes());
    assert!(!load("", text).recoverable_passes());
    assert!(!load(text, "rules.destructive-shell.recoverable = 'ask'").recoverable_passes());
    assert!(Settings::parse("rules.lens.recoverable = 'note'", Path::new("f")).is_err());
}

#[test]
fn trust_lasts_while_the_file_loosens_nothing_more() {
    let trusted = "rules.secrets = { level = 'note', except_paths = ['a', 'b'] }\n";
    let (_home, project) = project_with("", trusted);
    assert_eq!(
        trust::grant(&project).unwrap().settings,
        [
            r#"rules.secrets.except_paths = ["a", "b"]"#,
            r#"rules.secrets.level = "note""#
        ]
    );
    for (text, is_trusted) in [
        (
            "# Ours\r\n[rules.secrets]\r\nexcept_paths = ['b', 'a']\r\nlevel = \"Note\"",
            true,
        ),
        (
            "rules.secrets = 'ask'\nrules.codex-7 = 'note'\npresets.package_manager = 'uv'",
            true,
        ),
        ("rules.secrets = 'off'", false),
        (
            "rules.secrets = { level = 'note', except_paths = ['c'] }",
            false,
        ),
        ("rules.secrets = 'note'\nrules.remote-code = 'note'", false),
        (
            "rules.secrets = 'note'\nvote.dynamo_url = 'http://127.0.0.1:1'",
            false,
        ),
    ] {
        fs::write(project.root.join(PROJECT_FILE), text).unwrap();
        let settings = Settings::load(&project).unwrap();
        assert_eq!(settings.untrusted.is_empty(), is_trusted, "{text}");
    }
}

#[test]
fn the_policy_holds_over_the_user_and_a_trusted_project() {
    let loose = "rules.codex-7 = 'note'\nstore = { max_days = 1, max_megabytes = 7 }\ndelegation.hosts.claude = 'frontier'\n\
                 rules.secrets = { level = 'off', hosts.claude = 'off', except_paths = ['**'] }";
    for (user, shared, origin) in [(loose, "", Origin::User), ("", loose, Origin::Project)] {
        let (home, project) = project_with(user, shared);
        trust::grant(&project).unwrap();
        let policy = home.path().join(POLICY_FILE);
        let text = "rules.secrets = 'deny'\nstore.max_days = 90\ndelegation.temperament = 'guided'\n\
                    presets.protected_branches = ['main']";
        fs::write(&policy, text).unwrap();
        let layers = Layers::read_with_policy(&project, &policy).unwrap();
        let settings = layers.settings(&project).unwrap();
        assert_eq!(
            settings.rules[&RuleId::Secrets],
            load(text, "").rules[&RuleId::Secrets]
        );
        assert_eq!(
            (settings.store.max_days, settings.store.max_megabytes),
            (90, 7)
        );
        assert!(
            settings
                .delegation
                .temperament(Host::Claude)
                .is_full_ceremony()
        );
        let team: Vec<_> = settings.team_rules.iter().map(|rule| rule.origin).collect();
        assert_eq!(team, [Origin::Policy]);
        assert_eq!(
            [RuleId::Secrets, RuleId::SwallowedError, RuleId::Lens].map(|rule| layers.origin(
                &settings,
                rule,
                Host::Claude
            )),
            [Origin::Policy, origin, Origin::Default]
        );
    }
}

#[test]
fn a_file_for_a_newer_version_says_to_upgrade() {
    let error = |text| {
        Settings::parse(text, Path::new("f"))
            .unwrap_err()
            .to_string()
    };
    assert!(error("min_version = '99.1'\n[later]").starts_with("f needs Gateward 99.1 or newer"));
    assert!(error("rules.later = 'deny'").contains("upgrade"));
    assert!(error("\nmin_version = 'soon'").starts_with("f:2: min_version must be"));
    assert_eq!(
        load("", "min_version = 'v0.1.0'").min_version.unwrap(),
        "v0.1.0"
    );
}
