use crate::scene::Scene;

#[test]
fn a_variable_lasts_into_later_calls() {
    let scene = Scene::new();
    scene.expect(
        r#"
        ask   rm -rf "$OUT"
        allow export OUT=dist WORK=drafts
        allow rm -rf "$OUT"
        ask   rm -rf "$WORK"
        "#,
    );
    // Claude Code starts a new shell for each call, so this one would really reach the root.
    assert!(scene.bash(r#"rm -rf "$OUT"/*"#).stops());
}

#[test]
fn what_is_unknown_or_unparsed_is_judged_by_its_worst_reading() {
    Scene::new().expect(
        r#"
        ask   if grep -q x README.md; then D=dist; else D=drafts; fi; rm -rf "$D"
        allow if grep -q x README.md; then D=dist; else D=build; fi; rm -rf "$D"
        allow rm -rf "dist/$(some-tool)"
        ask   rm -rf "drafts/$(some-tool)"
        ask   ls *.log(N); git reset --hard
        allow ls *.log(N)
        ask   zsh -c 'for f (*.txt) rm $f'
        allow zsh -c 'rm -f dist/*.map(N)'
        deny  :(){ :|:& };:
        "#,
    );
}
