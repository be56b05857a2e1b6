use gateward_model::MemoryWorld as World;

use crate::{listed, shell, table};

#[test]
fn folders_that_cannot_be_read() {
    let world = World::sample()
        .file("pgdata/base", "rows")
        .unreadable("pgdata")
        .file("list.txt", "")
        .unreadable("list.txt");
    snapshot!(table(
        &world,
        r#"
        sudo rm -rf pgdata
        sudo rm -rf pgdata/*
        sudo rm pgdata/base
        sudo find pgdata -name base -delete
        sudo find . -name base -delete
        find . -name '*.o' -delete
        rm -f */*.o
        sudo rmdir pgdata; sudo rm -r pgdata
        echo x | sudo tee pgdata/base
        sudo cp notes.txt pgdata/base
        sudo rsync -a --delete dist/ pgdata/
        sudo ls pgdata; sudo cat pgdata/base
        xargs rm < list.txt
        "#
    ));
}

#[test]
fn lines_that_do_not_parse() {
    snapshot!(table(
        &World::sample(),
        r#"
        ls *.log(N); git reset --hard
        rm *.txt(N)
        rm -rf (ls -d dr*)
        for f (*.txt) rm $f
        if true; then rm notes.txt
        echo "unclosed; rm notes.txt
        echo $(rm notes.txt
        echo `rm notes.txt; (`
        git stash; ) git reset --hard
        find . -name '*.txt' | xargs rm; fi
        psql shop <<EOF; )⏎DROP TABLE users;⏎EOF
        test -d drafts; and rm -r drafts; end )
        ls *.log(N); echo 'rm notes.txt'
        cat <<EOF; )⏎rm notes.txt⏎EOF
        exit⏎) rm notes.txt
        "#
    ));
}

#[test]
fn options_that_are_not_declared() {
    snapshot!(table(
        &World::sample(),
        r#"
        kubectl --as-group g delete ns prod
        kubectl --as-group g --cache-dir c --warnings-as-errors delete ns prod
        kubectl -v 6 delete ns prod
        kubectl --as-group g get pods
        rclone sync ./src r:b --s3-acl private
        docker exec --detach db psql -c 'DROP TABLE users'
        docker run --rm --new-option x -v "$PWD:/w" alpine rm /w/notes.txt
        docker compose --new-option x down -v
        docker volume --new-option x rm data
        cp --sparse always README.md notes.txt
        git --new-option x reset --hard
        git --no-pager log reset --hard
        uv --cache-dir c run rm notes.txt
        rsync -a --delete dist/ drafts/ --new-option log
        dropdb --if-exists shop_test
        rm --recur drafts
        "#
    ));
}

#[test]
fn git_under_other_names() {
    let world = World::sample().git("config --file /etc/team alias.nuke", "reset --hard\n");
    snapshot!(table(
        &world,
        r#"
        git-reset --hard
        /usr/lib/git-core/git-clean -fd
        git.exe reset --hard
        git diff | git apply -R
        git diff > p.patch; git apply -R p.patch
        git-cliff --latest
        GIT_CONFIG_GLOBAL=/etc/team git nuke
        git nuke
        git config --global alias.wipe 'clean -fd' && git wipe
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.x GIT_CONFIG_VALUE_0='!rm notes.txt' git x
        "#
    ));
}

#[test]
fn a_long_table_in_a_heredoc_is_only_text() {
    let row = "| a | b | c | d | e | f | g | h | i | j | k | l | m | n | o | p | (q | r! |\n";
    let rows = row.repeat(3000);
    for command in [
        format!("cat <<'EOF'\n{rows}EOF\nrm notes.txt"),
        format!("cat <<EOF\n$HOME\n{rows}EOF\nrm notes.txt"),
        format!("echo \"$(cat <<'EOF'\n{rows}EOF\n)\"; rm notes.txt"),
        format!("echo '{rows}'; rm notes.txt"),
    ] {
        assert_eq!(
            listed(&shell(&World::sample(), &command)),
            "    delete notes.txt\n",
            "{command:.20}"
        );
    }
}
