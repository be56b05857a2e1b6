use gateward_model::MemoryWorld as World;

use crate::table;

#[test]
fn lists_and_conditions() {
    snapshot!(table(
        &World::sample(),
        r#"
        true && rm notes.txt
        false && rm notes.txt
        true || rm notes.txt
        make || rm notes.txt
        ls; ls; ls & rm notes.txt
        ! false && rm notes.txt
        if [ -f notes.txt ]; then rm notes.txt; fi
        if [ -d notes.txt ]; then rm notes.txt; else rm -rf dist; fi
        [[ -e missing || -d README.md ]] && rm -rf drafts
        if grep -q x README.md; then D=dist; else D=drafts; fi; rm -rf "$D"
        if grep -q x README.md; then D=dist; else D=build; fi; rm -rf "$D"
        case linux in darwin) ;; lin*) rm notes.txt ;; esac
        case linux in darwin) rm notes.txt ;; *) rm -rf dist ;; esac
        exit 0; rm notes.txt
        (exit 0); rm notes.txt
        rm notes.txt⏎echo (
        rm notes.txt; echo (
        # rm notes.txt
        "#
    ));
}

#[test]
fn folders() {
    snapshot!(table(
        &World::sample(),
        r#"
        cd drafts && rm idea.md
        (cd drafts); rm -f idea.md
        cd missing || exit 1; rm -rf *
        set -e; cd missing; rm -rf *
        npm run build; cd out; rm -rf *
        npm run build && cd out && rm -rf *
        npm run build && cd dist; rm -rf *
        mkdir -p out; cd out; rm -rf *
        pushd dist; popd; rm -rf *
        cd dist; cd -; rm notes.txt
        cd dist && rm -rf ../drafts
        cd "$WORK" && rm -rf *
        cd; rm -rf Documents
        env -C drafts rm idea.md
        rm -rf "$(dirname "$(realpath "$(echo "$(pwd)/drafts/idea.md")")")"
        "#
    ));
}

#[test]
fn variables_and_expansions() {
    snapshot!(table(
        &World::sample(),
        r#"
        F=notes; rm "$F.txt"
        D=dist; D+=/../drafts; rm -rf $D
        L="dist drafts"; rm -rf $L
        L="dist drafts"; rm -rf "$L"
        A=(dist "drafts"); rm -rf "${A[@]}"
        A=(dist drafts); rm -rf "${A[0]}"
        P=drafts/idea.md; rm -rf "${P%/*}"
        P=dist/app.js; rm -rf "${P%/*}"
        rm -rf "${MISSING:?}"/*
        set -u; rm -rf "$MISSING"/*
        rm -rf $MISSING
        ONCE=dist true; rm -rf "$ONCE"/
        OWN=dist; bash -c 'rm -rf "$OWN"/*'
        export D=dist; bash -c 'rm -rf "$D"/*'
        rm -rf "dist/$(some-tool)"
        rm -rf "drafts/$(some-tool)"
        rm -rf "$(some-tool)"
        date > "report-$(date +%s).txt"
        rm -rf /tmp/run-$$ "/tmp/x-$(date +%s)"
        rm note{s,d}.txt
        rm -f file{1..50}.txt
        rm n\otes.t'x'"t"
        rm $'notes\x2etxt'
        rm -rf dr?ft[a-z]
        rm -rf 'dr*'
        rm -rf .[a-f]*
        shopt -s extglob⏎rm -rf !(dist)
        $SUDO rm notes.txt
        R=rm; $R notes.txt
        cat <<EOF⏎say "$(rm "notes.txt")"⏎EOF
        diff <(rm notes.txt) README.md
        rm *.$(some-tool)
        shopt -s nullglob; for f in *.log; do rm -rf drafts; done
        "#
    ));
}

#[test]
fn functions_loops_and_traps() {
    snapshot!(table(
        &World::sample(),
        r#"
        clean() { rm -rf drafts; }
        clean() { rm -rf "$1"; }; clean dist; clean drafts
        clean() { local d="$1"; rm -rf "$d"; }; clean dist
        d=drafts; f() { local d=dist; }; f; rm -rf $d
        rm() { echo "$@"; }; rm notes.txt
        for f in *.txt; do rm "$f"; done
        for d in dist drafts; do rm -rf $d; break; done
        for d in dist drafts; do [ $d = drafts ] && continue; rm -rf $d; done
        printf 'dist\nbuild\ntarget\nnode_modules\ndrafts\n' | while read -r d; do rm -rf "$d"; done
        find dist -type f | while read -r f; do rm "$f"; done
        some-tool | while read -r f; do rm "$f"; done
        while true; do sleep 1; done
        d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cp README.md "$d"
        trap 'rm -rf drafts' EXIT; ls
        :(){ :|:& };:
        bomb() { bomb | bomb & }; bomb
        walk() { for d in "$1"/*/; do [ -d "$d" ] && walk "$d"; done; }; walk .
        "#
    ));
}

#[test]
fn wrappers() {
    snapshot!(table(
        &World::sample(),
        r#"
        sudo -u dev env A=1 nice -n 5 timeout 10 /bin/rm notes.txt
        command rm notes.txt
        command -v rm notes.txt
        \rm notes.txt
        eval "rm notes.txt"
        sh -ec 'rm "$1"' sh notes.txt
        bash -lc "cd drafts && rm *"
        echo 'rm notes.txt' | sh
        echo cm0gbm90ZXMudHh0 | base64 -d | bash
        npx -y rimraf drafts
        npx rimraf dist
        uv run --with x rm notes.txt
        echo notes.txt | xargs -I{} rm {}
        ls dist/* | xargs rm
        ls | grep -v dist | xargs rm -rf
        ls | grep '^dist$' | xargs rm -rf
        grep -rl Gift . | xargs rm
        bash -n -c 'rm notes.txt'
        "#
    ));
}
