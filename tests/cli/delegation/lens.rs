use serde_json::{Value, json};

use super::agent::{Agent, CARDS, Call, at_terminal, error_of, project};
use crate::scene::Scene;

fn with_cards() -> Scene {
    let scene = project("");
    scene.write(".gateward/lens.toml", CARDS);
    scene
}

#[test]
fn only_an_aimless_search_outside_the_held_card_is_denied() {
    let scene = with_cards();
    let lead = Agent::lead(&scene);
    lead.passes(Call::read("api/main.txt"));
    lead.passes(Call::grep("web"));
    assert!(
        lead.runs("gateward lens look API")
            .contains("Entry points: api/main.txt")
    );
    scene.expect(
        "allow rg refund api
         allow cd api && grep -rn refund .
         allow find api -name '*.txt'
         allow git log | grep refund
         allow grep refund docs/guide.txt
         allow grep -r refund /usr/share/dict
         allow git commit -m 'rg refund web'
         allow gateward lens look web && rg refund web
         deny rg refund
         deny rg refund api web
         deny grep -r refund docs
         deny grep refund web/page.txt
         deny git grep refund
         deny find .. -name '*.txt'",
    );
    lead.passes(Call::new("Glob", json!({"pattern": "api/**/*.txt"})));
    lead.gets(
        Call::new("Glob", json!({"pattern": "**/*.txt"})),
        "deny",
        &["the whole project", "gateward lens off"],
    );
    lead.gets(
        Call::grep("web"),
        "deny",
        &[
            "Orders and refunds",
            "lens look 'web shop'",
            "lens widen 'web shop'",
        ],
    );
    Agent {
        conversation: "other",
        ..lead
    }
    .passes(Call::grep("web"));
    Agent {
        subagent: Some("helper"),
        ..lead
    }
    .passes(Call::grep("web"));
    lead.runs("gateward lens widen web/page.txt");
    scene.expect("allow rg refund api web\ndeny rg refund docs");
    lead.runs("gateward lens off");
    lead.passes(Call::read("web/page.txt"));
    lead.passes(Call::grep("."));
}

#[test]
fn reading_another_cards_file_moves_the_lens() {
    let scene = with_cards();
    let lead = Agent::lead(&scene);
    at_terminal(&scene, &["lens", "look", "api"]);
    lead.passes(Call::read("docs/guide.txt"));
    lead.gets(Call::grep("web"), "deny", &["lens"]);
    lead.gets(
        Call::read("web/page.txt"),
        "note",
        &["moved to card web shop"],
    );
    lead.passes(Call::grep("web"));
    lead.gets(Call::grep("api"), "deny", &["lens look api"]);
    lead.gets(
        Call::bash("cat api/main.txt && rg refund api"),
        "note",
        &["moved to card api"],
    );
}

#[test]
fn an_edit_of_the_cards_counts_at_once_and_broken_cards_stop_nothing() {
    let scene = with_cards();
    let lead = Agent::lead(&scene);
    assert!(
        lead.event("SessionStart", json!({"source": "startup"}))
            .text
            .contains("api, web shop")
    );
    lead.runs("gateward lens look api");
    lead.gets(Call::grep("docs"), "deny", &["lens"]);
    scene.write(
        ".gateward/lens.toml",
        format!(
            "\u{feff}{}",
            CARDS
                .replace("['api']", "['api', 'docs/']")
                .replace('\n', "\r\n")
        ),
    );
    lead.passes(Call::grep("docs"));
    lead.gets(Call::grep("web"), "deny", &["lens"]);
    for (cards, cause) in [
        ("[[card]\n", "line 1"),
        ("[[card]]\nname = 'api'\npaths = ['*.ts']\n", "wildcard"),
    ] {
        scene.write(".gateward/lens.toml", cards);
        lead.passes(Call::grep("web"));
        assert!(error_of(&scene, &["lens"], "").contains(cause));
    }
}

#[test]
fn init_drafts_cards_from_each_kind_of_workspace() {
    let layouts: [(&[(&str, &str)], &str); 6] = [
        (
            &[
                ("Cargo.toml", "[workspace]\nmembers = ['crates/*']"),
                (
                    "crates/cart/Cargo.toml",
                    "[package]\ndescription = 'The cart'",
                ),
                ("crates/cart/src/lib.rs", ""),
                ("src/main.rs", ""),
                ("target/debug/shop", ""),
            ],
            "cart=crates/cart The cart crates/cart/src/lib.rs; src=src src/main.rs",
        ),
        (
            &[
                ("package.json", r#"{"workspaces": ["apps/*", "libs/ui"]}"#),
                ("apps/ui/x", ""),
                ("libs/ui/x", ""),
                ("node_modules/a/x", ""),
            ],
            "apps/ui=apps/ui; libs/ui=libs/ui",
        ),
        (
            &[
                ("pnpm-workspace.yaml", "packages:\n  - 'packages/**'\n"),
                ("packages/ui/index.ts", ""),
            ],
            "ui=packages/ui packages/ui/index.ts",
        ),
        (
            &[
                ("pyproject.toml", ""),
                ("src/shop/__init__.py", ""),
                ("tests/x.py", ""),
            ],
            "shop=src/shop src/shop/__init__.py; tests=tests",
        ),
        (
            &[
                ("go.mod", ""),
                ("cmd/shop/main.go", ""),
                ("internal/cart/x.go", ""),
            ],
            "shop=cmd/shop cmd/shop/main.go; cart=internal/cart",
        ),
        (
            &[
                ("notes/README.md", "# Notes\n\nWhat we know.\n"),
                (".hidden/x", ""),
            ],
            "notes=notes What we know. notes/README.md",
        ),
    ];
    for (files, expected) in layouts {
        let scene = Scene::empty();
        files
            .iter()
            .for_each(|(path, text)| scene.write(path, text));
        let lens: Value =
            serde_json::from_str(&at_terminal(&scene, &["lens", "init", "--json"])).unwrap();
        let line = |card: &Value| {
            let [name, path, purpose, entry] = [
                &card["name"],
                &card["paths"][0],
                &card["purpose"],
                &card["entry_points"][0],
            ]
            .map(|text| text.as_str().unwrap_or_default());
            format!("{name}={path} {purpose} {entry}")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            lens["cards"]
                .as_array()
                .unwrap()
                .iter()
                .map(line)
                .collect::<Vec<_>>()
                .join("; "),
            expected
        );
        assert!(error_of(&scene, &["lens", "init"], "").contains("exists already"));
    }
}

#[test]
fn a_search_for_something_in_particular_goes_anywhere() {
    let scene = with_cards();
    scene.write(
        "api/cart.py",
        "# No refund yet.\ndef total(prices):\n    return 0\n",
    );
    let lead = Agent::lead(&scene);
    lead.runs("gateward lens look api");
    scene.expect(
        r"allow rg issue_refund
        allow grep -rn formatPrice . --include='*.ts'
        allow git grep -n 'cart is empty'
        allow rg '\brefund\b' web
        allow rg total
        allow rg -w refund
        allow find . -name tsconfig.json
        deny rg refund
        deny rg 'auth|login|session'
        deny rg TODO -g '!node_modules'
        deny grep -r refund . --exclude-dir node_modules
        deny find . -type f",
    );
    lead.passes(Call::new("Grep", json!({"pattern": "class Invoice"})));
    lead.passes(Call::new("Glob", json!({"pattern": "**/invoice.ts"})));
}

#[test]
fn init_splits_a_big_folder_and_gives_each_card_a_purpose() {
    let scene = Scene::empty();
    for area in ["billing", "cart", "search"] {
        for number in 0..10 {
            scene.write(&format!("src/{area}/part{number}.py"), "");
        }
    }
    scene.write(
        "src/cart/__init__.py",
        "\"\"\"What a customer has chosen.\"\"\"\n",
    );
    at_terminal(&scene, &["lens", "init"]);
    let lens: Value = serde_json::from_str(&at_terminal(&scene, &["lens", "--json"])).unwrap();
    let cards = lens["cards"].as_array().unwrap();
    let names: Vec<_> = cards.iter().map(|card| &card["name"]).collect();
    assert_eq!(names, ["billing", "cart", "search"]);
    assert_eq!(cards[1]["purpose"], "What a customer has chosen.");
    assert!(
        cards[0]["purpose"]
            .as_str()
            .unwrap()
            .starts_with("10 files")
    );
}
