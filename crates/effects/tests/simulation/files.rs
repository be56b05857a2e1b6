use gateward_model::MemoryWorld as World;

use crate::table;

#[test]
fn removing_and_emptying() {
    snapshot!(table(
        &World::sample(),
        r#"
        rm drafts
        rmdir drafts
        python3 -m venv --clear .
        uv venv --clear drafts
        python3 -m venv drafts
        virtualenv --clear .venv
        rm drafts --recur
        rm -- notes.txt
        rm --help notes.txt
        unlink notes.txt
        shred -u notes.txt
        truncate -s 0 notes.txt
        truncate -s +10 notes.txt
        > notes.txt
        : >| notes.txt
        ls 2> notes.txt
        ls &> notes.txt
        { ls; } > notes.txt
        set -o noclobber; ls > notes.txt
        ls > /dev/null 2>&1
        ls | tee notes.txt
        ls | tee -a notes.txt
        dd if=/dev/zero of=notes.txt count=1
        dd if=/dev/zero of=blank.img count=1
        curl -o notes.txt https://example.com
        tar czf notes.txt docs
        openssl genrsa -out ~/.ssh/id_ed25519 2048
        yes | ssh-keygen -t ed25519 -N ''
        ssh-keygen -t ed25519 -N '' -f /tmp/key
        cc -o src/app.ts main.c
        npm create vite@latest . -- --overwrite
        npm create vite@latest site
        awk '{ print $1 > "notes.txt" }' README.md
        awk '$1 > "notes.txt" { print $1 " > " "notes.txt" }' README.md
        awk 'BEGIN { system("rm notes.txt") }'
        tmux new-session -d -s job 'rm -rf drafts'
        "#
    ));
}

#[test]
fn editing_is_no_loss() {
    snapshot!(table(
        &World::sample(),
        r#"
        sed -i 's/paper/ink/' notes.txt
        sed -i '' 's/paper/ink/' notes.txt
        perl -pi -e 's/paper/ink/' notes.txt
        sort -o notes.txt notes.txt
        sort notes.txt > sorted && mv sorted notes.txt
        some-formatter notes.txt > /tmp/formatted && mv /tmp/formatted notes.txt
        text=$(cat notes.txt); echo "$text" > notes.txt
        sort notes.txt | sponge notes.txt
        cat notes.txt | sort > notes.txt
        cat notes.txt | tee notes.txt
        some-formatter notes.txt > notes.txt
        sed 's/a/b/' notes.txt > notes.txt
        sed -i 's/paper/ink/' notes.txt && rm notes.txt
        "#
    ));
}

#[test]
fn earlier_steps_change_what_is_there() {
    snapshot!(table(
        &World::sample(),
        r#"
        mv notes.txt old.txt && echo new > notes.txt
        mv notes.txt old.txt && rm old.txt
        mv notes.txt dist/ && rm -rf dist
        mv drafts old && rm old/idea.md
        mv drafts/idea.md . && rm -rf drafts
        cp notes.txt notes.bak && rm notes.txt
        cp notes.txt notes.bak && rm notes.txt notes.bak
        cp -r drafts copy && rm -rf copy
        tar czf drafts.tgz drafts && rm -rf drafts
        echo x > new.txt; echo y > new.txt; rm new.txt
        mv notes.txt /dev/null
        mv -n docs/guide.md notes.txt
        cp --backup docs/guide.md notes.txt
        mkdir in && echo x > in/idea.md && cp -r in/. drafts
        ln -sf docs/guide.md notes.txt
        ln -s drafts link && rm -rf link
        ln -s drafts link && rm -rf link/
        ln -s notes.txt link && echo x > link
        ditto docs/guide.md notes.txt
        mkdir in && echo x > in/idea.md && ditto in drafts
        ditto drafts backup/drafts && rm -r drafts
        "#
    ));
}

#[test]
fn find_and_rsync() {
    snapshot!(table(
        &World::sample(),
        r#"
        find . -name '*.o' -delete
        find . -name '*.o' -o -name '*.txt' -delete
        find . -name '*.txt' -o -name '*.o' -delete
        find . -delete -name '*.o'
        find . -name '*.txt' -mtime +7 -delete
        find . -name '*.txt' -mmin -60 -exec rm {} +
        find . -atime +100 -delete
        find . -name '*.md' | xargs grep -l Gift | xargs rm
        find . -name '*.md' | xargs grep -l Guide | xargs rm
        find . -type d -empty -delete
        find . -name node_modules -type d -prune -exec rm -rf {} +
        find . -iname 'IDEA*' -print0 | xargs -0 rm
        rm $(find drafts -type f)
        find . -name '*.md' -exec wc -l {} \;
        fd -e md -x rm
        fd -e o -x rm
        rsync -a dist/ drafts/
        rsync -an --delete dist/ drafts/
        rsync -a --delete --exclude '*.md' dist/ drafts/
        rsync -a --delete dist drafts
        rsync docs/guide.md notes.txt
        rsync -a --delete dist/ server:/srv/site/
        rsync -a dist/ server:/srv/site/
        find . -name '*.txt' -depth 1 -delete
        find . -name '*.md' -depth +1 -delete
        find . -depth -name '*.txt' -delete
        "#
    ));
}

#[test]
fn disks_and_the_machine() {
    snapshot!(table(
        &World::sample(),
        r#"
        rm -rf /
        sudo rm -rf --no-preserve-root /*
        rm -fr ~
        find / -delete
        dd if=image.iso of=/dev/sda bs=4M
        cat image.iso > /dev/nvme0n1
        mkfs.ext4 /dev/sdb1
        mkfs.ext4 disk.img
        wipefs -a /dev/sda
        wipefs /dev/sda
        fdisk -l
        chmod -R 777 /
        chmod -R u+w dist
        chmod -x notes.txt
        kill -9 -1
        kill -1 4242
        crontab -r
        (crontab -l; echo '0 3 * * * backup') | crontab -
        "#
    ));
}

#[test]
fn the_text_that_is_written() {
    snapshot!(table(
        &World::sample(),
        r#"
        sed -i 's/n: number/n: any/' src/util.ts
        sed -i -E 's/\((\w+): number\)/(\1: any)/g' src/util.ts
        sed -i '1i // @ts-ignore' src/util.ts
        perl -pi -e 's/number/any/' src/util.ts
        printf 'let a: %s;\n' any | tee src/new.ts
        cat > src/new.ts <<EOF⏎export const a: any = "$(date)";⏎EOF
        echo 'let a: any;' > /tmp/a.ts && mv /tmp/a.ts src/new.ts
        echo 'let a: any;' > /tmp/a.ts
        apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: src/new.ts⏎+let a: any;⏎*** End Patch⏎EOF
        patch -p1 <<'EOF'⏎--- a/src/util.ts⏎+++ b/src/util.ts⏎@@ -1 +1,2 @@⏎ export const twice = (n: number): number => n * 2;⏎+let a: any;⏎EOF
        python3 -c "open('src/new.ts', 'w').write('let a: any;')"
        "#
    ));
}

#[test]
fn private_use_characters_in_a_name_are_no_holes() {
    for name in ["a\u{10FF41}.txt", "a\u{100000}.txt", "a\u{10FE80}.txt"] {
        let world = World::new().file(name, "work");
        for command in [
            format!("x=$(date); rm {name}"),
            "x=$(date); rm a*".into(),
            "ls | xargs rm".into(),
        ] {
            let path = std::path::Path::new(World::PROJECT).join(name);
            let is_lost = |effect: &gateward_model::Effect| match &effect.kind {
                gateward_model::EffectKind::Delete { path: lost }
                | gateward_model::EffectKind::DestroyUnknown {
                    within: Some(lost), ..
                } => *lost == path,
                _ => false,
            };
            assert!(
                crate::shell(&world, &command).iter().any(is_lost),
                "{command:?}"
            );
        }
    }
}
