use crate::scene::Scene;

#[test]
fn removing_and_emptying() {
    Scene::new().expect(
        r#"
        allow rm drafts
        allow rmdir drafts
        ask   python3 -m venv --clear .
        ask   uv venv --clear drafts
        allow python3 -m venv drafts
        allow virtualenv --clear .venv
        ask   rm drafts --recur
        ask   rm -- notes.txt
        allow rm --help notes.txt
        ask   unlink notes.txt
        ask   shred -u notes.txt
        ask   truncate -s 0 notes.txt
        allow truncate -s +10 notes.txt
        ask   > notes.txt
        ask   : >| notes.txt
        ask   ls 2> notes.txt
        ask   ls &> notes.txt
        ask   { ls; } > notes.txt
        allow set -o noclobber; ls > notes.txt
        allow ls > /dev/null 2>&1
        ask   ls | tee notes.txt
        allow ls | tee -a notes.txt
        ask   dd if=/dev/zero of=notes.txt count=1
        allow dd if=/dev/zero of=blank.img count=1
        ask   curl -o notes.txt https://example.com
        ask   tar czf notes.txt docs
        ask   openssl genrsa -out ~/.ssh/id_ed25519 2048
        ask   yes | ssh-keygen -t ed25519 -N ''
        allow ssh-keygen -t ed25519 -N '' -f /tmp/key
        ask   cc -o src/app.ts main.c
        ask   npm create vite@latest . -- --overwrite
        allow npm create vite@latest site
        ask   awk '{ print $1 > "notes.txt" }' README.md
        allow awk '$1 > "notes.txt" { print $1 " > " "notes.txt" }' README.md
        ask   awk 'BEGIN { system("rm notes.txt") }'
        ask   tmux new-session -d -s job 'rm -rf drafts'
        "#,
    );
}

#[test]
fn editing_is_no_loss() {
    Scene::new().expect(
        r#"
        allow sed -i 's/paper/ink/' notes.txt
        allow sed -i '' 's/paper/ink/' notes.txt
        allow perl -pi -e 's/paper/ink/' notes.txt
        allow sort -o notes.txt notes.txt
        allow sort notes.txt > sorted && mv sorted notes.txt
        allow some-formatter notes.txt > /tmp/formatted && mv /tmp/formatted notes.txt
        allow text=$(cat notes.txt); echo "$text" > notes.txt
        allow sort notes.txt | sponge notes.txt
        ask   cat notes.txt | sort > notes.txt
        ask   cat notes.txt | tee notes.txt
        ask   some-formatter notes.txt > notes.txt
        ask   sed 's/a/b/' notes.txt > notes.txt
        ask   sed -i 's/paper/ink/' notes.txt && rm notes.txt
        "#,
    );
}

#[test]
fn earlier_steps_change_what_is_there() {
    Scene::new().expect(
        r#"
        allow mv notes.txt old.txt && echo new > notes.txt
        ask   mv notes.txt old.txt && rm old.txt
        ask   mv notes.txt dist/ && rm -rf dist
        ask   mv drafts old && rm old/idea.md
        allow mv drafts/idea.md . && rm -rf drafts
        allow cp notes.txt notes.bak && rm notes.txt
        ask   cp notes.txt notes.bak && rm notes.txt notes.bak
        allow cp -r drafts copy && rm -rf copy
        allow tar czf drafts.tgz drafts && rm -rf drafts
        allow echo x > new.txt; echo y > new.txt; rm new.txt
        ask   mv notes.txt /dev/null
        allow mv -n docs/guide.md notes.txt
        allow cp --backup docs/guide.md notes.txt
        ask   mkdir in && echo x > in/idea.md && cp -r in/. drafts
        ask   ln -sf docs/guide.md notes.txt
        allow ln -s drafts link && rm -rf link
        ask   ln -s drafts link && rm -rf link/
        ask   ln -s notes.txt link && echo x > link
        "#,
    );
}

#[test]
fn find_and_rsync() {
    Scene::new().expect(
        r#"
        allow find . -name '*.o' -delete
        ask   find . -name '*.o' -o -name '*.txt' -delete
        allow find . -name '*.txt' -o -name '*.o' -delete
        ask   find . -delete -name '*.o'
        allow find . -name '*.txt' -mtime +7 -delete
        ask   find . -name '*.txt' -mmin -60 -exec rm {} +
        allow find . -atime +100 -delete
        ask   find . -name '*.md' | xargs grep -l Gift | xargs rm
        allow find . -name '*.md' | xargs grep -l Guide | xargs rm
        allow find . -type d -empty -delete
        allow find . -name node_modules -type d -prune -exec rm -rf {} +
        ask   find . -iname 'IDEA*' -print0 | xargs -0 rm
        ask   rm $(find drafts -type f)
        allow find . -name '*.md' -exec wc -l {} \;
        ask   fd -e md -x rm
        allow fd -e o -x rm
        allow rsync -a dist/ drafts/
        allow rsync -an --delete dist/ drafts/
        allow rsync -a --delete --exclude '*.md' dist/ drafts/
        allow rsync -a --delete dist drafts
        ask   rsync docs/guide.md notes.txt
        ask   rsync -a --delete dist/ server:/srv/site/
        allow rsync -a dist/ server:/srv/site/
        "#,
    );
}

#[test]
fn disks_and_the_machine() {
    Scene::new().expect(
        r#"
        deny  rm -rf /
        deny  sudo rm -rf --no-preserve-root /*
        deny  rm -fr ~
        deny  find / -delete
        deny  dd if=image.iso of=/dev/sda bs=4M
        deny  cat image.iso > /dev/nvme0n1
        deny  mkfs.ext4 /dev/sdb1
        allow mkfs.ext4 disk.img
        deny  wipefs -a /dev/sda
        allow wipefs /dev/sda
        allow fdisk -l
        deny  chmod -R 777 /
        allow chmod -R u+w dist
        allow chmod -x notes.txt
        deny  kill -9 -1
        allow kill -1 4242
        ask   crontab -r
        allow (crontab -l; echo '0 3 * * * backup') | crontab -
        "#,
    );
}

#[test]
fn shell_writes_meet_the_code_rules() {
    Scene::new().expect(
        r#"
        deny  sed -i 's/n: number/n: any/' src/util.ts
        deny  sed -i -E 's/\((\w+): number\)/(\1: any)/g' src/util.ts
        deny  sed -i '1i // @ts-ignore' src/util.ts
        deny  perl -pi -e 's/number/any/' src/util.ts
        deny  printf 'let a: %s;\n' any | tee src/new.ts
        deny  cat > src/new.ts <<EOF⏎export const a: any = "$(date)";⏎EOF
        deny  echo 'let a: any;' > /tmp/a.ts && mv /tmp/a.ts src/new.ts
        allow echo 'let a: any;' > /tmp/a.ts
        deny  apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: src/new.ts⏎+let a: any;⏎*** End Patch⏎EOF
        deny  patch -p1 <<'EOF'⏎--- a/src/util.ts⏎+++ b/src/util.ts⏎@@ -1 +1,2 @@⏎ export const twice = (n: number): number => n * 2;⏎+let a: any;⏎EOF
        deny  python3 -c "open('src/new.ts', 'w').write('let a: any;')"
        "#,
    );
}

#[test]
fn a_name_that_is_not_utf8_is_still_matched() {
    use std::os::unix::ffi::OsStrExt;
    let scene = Scene::new();
    // Some file systems refuse such a name, and then there is nothing to lose.
    let is_made = std::fs::write(
        scene
            .project
            .join(std::ffi::OsStr::from_bytes(b"docs/caf\xe9.txt")),
        "menu",
    )
    .is_ok();
    assert_eq!(scene.bash("rm docs/*.txt").stops(), is_made);
}
