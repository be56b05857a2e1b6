use gateward_model::{EffectKind, MemoryWorld as World};

use crate::{shell, table};

#[test]
fn each_effect_names_the_outcomes_that_lead_to_it() {
    snapshot!(table(
        &World::sample(),
        r#"
        npm test && git commit -am ok || git checkout -- .
        npm test && git stash; git reset --hard
        if npm test; then git commit -am ok; else git stash; fi; git reset --hard
        ! git commit -am ok || git reset --hard
        sudo git commit -am ok && git reset --hard
        (npm test && git commit -am ok) && git reset --hard
        bash -c 'npm test && git stash' || git reset --hard
        git commit -am ok | tail -1 && git reset --hard
        npm test || exit 1; git reset --hard
        set -e; npm test; git stash; git reset --hard
        set -e; trap 'git reset --hard' EXIT; npm test; git stash
        git commit -am ok; if [ $? -eq 0 ]; then git reset --hard; fi
        git commit -am ok; rc=$?; [ "$rc" != 0 ] || git reset --hard
        case $(uname) in Linux) git stash ;; esac; git reset --hard
        while npm test; do git stash; done; git reset --hard
        for f in $(some-tool); do git stash; done; git reset --hard
        git stash & git reset --hard
        git stash & wait; git reset --hard
        git diff --quiet || git stash; git reset --hard
        if [ -n "$(git status --porcelain)" ]; then git stash -u; fi; git reset --hard
        [[ -z $(git status -s) ]] && git clean -fd
        s=$(git status -s); git stash pop; [ -z "$s" ] && git clean -fd
        git diff > p.patch; git checkout .; rm p.patch
        git diff > p.patch; git checkout .; git apply p.patch; rm p.patch
        "#
    ));
}

#[test]
fn each_branch_has_its_own_files() {
    snapshot!(table(
        &World::sample(),
        r#"
        if npm test; then mv notes.txt old.txt; else rm notes.txt; fi
        npm test && cp notes.txt old.txt; rm notes.txt
        npm test && cp notes.txt old.txt && rm notes.txt
        if npm test; then cp notes.txt a; else cp notes.txt b; fi; rm notes.txt
        cp notes.txt old.txt; rm notes.txt; npm test && rm old.txt
        npm test && mv notes.txt old.txt; [ -f old.txt ] && echo new > notes.txt
        (npm test && mv notes.txt old.txt); echo new > notes.txt
        sh -c 'npm test && cp notes.txt a'; cp a b; rm a notes.txt
        (npm test && mkdir out); cd out; rm -f *.txt
        set -e; cp notes.txt old.txt; rm notes.txt; npm test; echo done
        sh -ec 'npm test; mv notes.txt old.txt'; rm -f notes.txt
        { npm test && cp notes.txt old.txt; } > log; rm notes.txt
        "#
    ));
}

#[test]
fn steps_that_can_be_seen_to_fail() {
    let world = World::sample()
        .file("crlf.sh", "set -e\r\ncd dist\r\nrm -f *.txt *.js\r\n")
        .file("guarded.sh", "cd dist || exit\r\nrm -f *.txt *.js\r\n");
    snapshot!(table(
        &world,
        r#"
        d=$(mktemp -d -p missing); rm -rf "./$d"/*.txt
        d=$(mktemp -d -p missing) && rm -rf "./$d"/*.txt
        npm run build; d=$(mktemp -d missing/XXXXXX); rm -rf "./$d"/*.txt
        npm run build; rm -rf "./$(mktemp -d missing/XXXXXX)"/*.txt
        npm run build; cd $(mktemp -d -p missing); rm -rf project/drafts
        d=$(TMPDIR=/missing mktemp -d); cd "$d"; rm -f *.txt
        d=$(mktemp -d); cd "$d"; rm -rf ./*
        cp notes.txt missing/; rm notes.txt
        cp notes.txt missing/ && rm notes.txt
        npm test; cp notes.txt missing/; rm notes.txt
        mkdir -p made; cp notes.txt made/; rm notes.txt
        cp note.txt old.txt || rm notes.txt
        cat notes.txt > missing/old.txt; rm notes.txt
        tar czf missing/drafts.tgz drafts; rm -r drafts
        rsync -a drafts missing/deeper/; rm -r drafts
        rsync -a drafts missing/; rm -r drafts
        zip drafts.zip drafts && rm -r drafts
        zip -r drafts.zip drafts && rm -r drafts
        tee missing/old.txt < notes.txt; rm notes.txt
        git clone https://example.com/shop copy; cd copy; git reset --hard
        git clone https://example.com/shop copy || exit; cd copy; git reset --hard
        git clone . copy; cd copy; git reset --hard
        mkdir -p notes.txt/a; cp -r drafts notes.txt/a; rm -r drafts
        python3 -c "import shutil; shutil.copy('notes.txt', 'missing/n')"; rm notes.txt
        cd dist old; rm -f *.txt
        git mv notes.txt docs/; rm notes.txt
        git -C docs mv guide.md old.md; rm -f notes.txt
        sh crlf.sh
        sh guarded.sh
        "#
    ));
}

#[test]
fn a_save_stays_uncertain_when_there_are_too_many_ways() {
    let checks: String = (0..300)
        .map(|n| format!("check{n} && touch {n}.done; a{n} || b{n} || exit; "))
        .collect();
    let effects = shell(
        &World::sample(),
        &format!("{checks} last && cp notes.txt old.txt; rm notes.txt"),
    );
    let branches = |is_wanted: fn(&EffectKind) -> bool| -> Vec<_> {
        effects
            .iter()
            .filter(|it| is_wanted(&it.kind))
            .map(|it| &it.branch)
            .collect()
    };
    let saves = branches(|kind| matches!(kind, EffectKind::Relocate { .. }));
    let losses = branches(|kind| matches!(kind, EffectKind::Delete { .. }));
    assert!(
        losses
            .iter()
            .any(|loss| !saves.iter().any(|save| loss.implies(save)))
    );
    assert!(branches(|kind| matches!(kind, EffectKind::Unexamined { .. })).is_empty());
}

#[test]
fn a_step_knows_its_caller_and_a_redirect_is_its_own_step() {
    let effects = shell(&World::sample(), "sudo rm notes.txt > README.md");
    let [sudo, rm, delete, write] = effects.as_slice() else {
        panic!("{effects:?}");
    };
    assert_eq!((sudo.caller, rm.caller), (None, Some(sudo.step)));
    assert_eq!((delete.step, delete.caller), (rm.step, rm.caller));
    assert!(write.caller.is_none() && ![sudo.step, rm.step].contains(&write.step));
}

#[test]
fn a_target_that_the_step_does_not_name_is_swept() {
    for (command, is_swept) in [
        ("rm notes.txt", false),
        ("ls *.md; rm notes.txt", false),
        ("for f in notes.txt; do rm $f; done", false),
        ("rm *.txt", true),
        ("for f in *.txt; do rm $f; done", true),
        ("find . -name 'n*.txt' | xargs rm", true),
    ] {
        let effects = shell(&World::sample(), command);
        let delete = effects
            .iter()
            .find(|it| matches!(it.kind, EffectKind::Delete { .. }));
        assert_eq!(delete.unwrap().swept, is_swept, "{command}");
    }
}
