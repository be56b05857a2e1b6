use crate::scene::Scene;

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

#[test]
fn what_becomes_of_files() {
    Scene::new().expect(
        r#"
        ask   rm -- notes.txt
        ask   ls > notes.txt
        ask   mv notes.txt /dev/null
        ask   mv notes.txt dist/ && rm -rf dist
        allow cp notes.txt notes.bak && rm notes.txt
        allow tar czf drafts.tgz drafts && rm -rf drafts
        allow sed -i 's/paper/ink/' notes.txt
        allow find . -name '*.txt' -mtime +7 -delete
        ask   find . -name '*.txt' -mmin -60 -exec rm {} +
        ask   rsync -a --delete dist/ drafts/
        ask   rsync -a --exclude .env . ../backup/ && rm .env
        ask   rsync -a --exclude '*.md' . ../backup/ && rm -r drafts
        ask   rsync -a --exclude-from=.gitignore . ../backup/ && rm .env
        allow rsync -a --exclude node_modules . ../backup/ && rm -r drafts .env
        deny  sed -i 's/n: number/n: any/' src/util.ts
        deny  echo 'let a: any;' > /tmp/a.ts && mv /tmp/a.ts src/new.ts
        deny  if npm test; then echo 'let a: any;' > src/new.ts; else echo 'let a = 1;' > src/new.ts; fi
        allow echo 'let a: any;' > src/new.ts; echo 'let a = 1;' > src/new.ts
        "#,
    );
}

#[test]
fn a_source_file_in_utf_16_meets_the_code_rules() {
    let scene = Scene::new();
    let text = "\u{feff}let a: number;\r\nlet b: any;\r\n".encode_utf16();
    scene.write(
        "src/wide.ts",
        text.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let edit = |new| {
        let input = serde_json::json!({"file_path": "src/wide.ts", "old_string": "number", "new_string": new});
        scene.tool("Edit", input).decision
    };
    assert_eq!([edit("any"), edit("string")], ["deny", "allow"]);
}
