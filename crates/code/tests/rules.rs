use std::path::Path;

use gateward_code::{Checks, MAX_NESTING, new_findings, syntax_error};

const DEFAULT: Checks = Checks {
    placeholder: false,
    swallowed_error: false,
    ..Checks::ALL
};

fn lines(path: &str, before: Option<&str>, after: &str, checks: Checks) -> Vec<u32> {
    let findings = new_findings(Path::new(path), after, || before.map(str::to_owned), checks);
    findings
        .iter()
        .map(|finding| finding.location.as_ref().unwrap().line)
        .collect()
}

/// Each row is the number of findings, an extension and the code, with `⏎` for a line break. Every row is also
/// tried with a byte-order mark, CRLF and an upper-case extension.
fn expect(checks: Checks, table: &str) {
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let [count, extension, code] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let plain = lines(
            &format!("a.{extension}"),
            None,
            &format!("{code}⏎").replace('⏎', "\n"),
            checks,
        );
        let saved = format!("\u{feff}{code}⏎").replace('⏎', "\r\n");
        if plain.len().to_string() != count
            || lines(
                &format!("A.{}", extension.to_uppercase()),
                None,
                &saved,
                checks,
            ) != plain
        {
            wrong.push(format!("{row}  -> {plain:?}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn any_is_found_only_as_a_type() {
    expect(
        DEFAULT,
        r#"
        1 ts function load(row: any) {}
        1 ts const a = b as any;
        1 ts const a = <any>b;
        2 ts type T = Record<string, any> | Array<any>;
        1 mts class Box<T = any> {}
        1 d.ts declare function f(...rest: any[]): void;
        1 ts const s = `${(x as any).y}`;
        1 ts try { f() } catch (e: any) { g(e) }
        1 tsx const View = (props: any) => <p>{props.text}</p>;
        1 vue <template><p>it's</p></template>⏎<script setup lang="ts" generic="T extends A<B>">⏎let a: any⏎</script>
        2 vue <script lang='ts'></script><template><p :a="(b as any).c" title="x as any">{{ d as any }}</p></template>
        2 svelte <script lang="ts">let a: any;</script>{#if (b as any).c}<p>type: any</p>{/if}
        0 vue <template><!-- <script lang="ts">let a: any</script> --><p>Pick: any</p></template>
        0 ts const hint = 'one: any will do'; // row: any
        0 ts const any = Promise.any([]), m = { any: 1, b: any }, r = /: any/, t = c ? 1 : any;
        0 tsx const View = () => <p>Filter: any colour</p>;
        0 js /* @flow */ function f(a: any) {}
        0 py from typing import Any⏎a: Any = any([])
        0 go package a⏎func First[T any](xs []T) {}
        0 md `x: any`, `// @ts-ignore` or `eval(text)`
        "#,
    );
}

#[test]
fn files_with_syntax_errors_are_still_read() {
    expect(
        DEFAULT,
        "
        1 ts function load(row: any) {⏎  return row.id;
        1 ts (n: any)
        1 ts   name: any;⏎}
        1 ts const = ;⏎// @ts-ignore⏎f();
        1 js function f( {⏎}⏎eval(text);
        0 ts const s = 'a: any'; function f( {
        1 py def f(:⏎    pass⏎eval(text)
        1 py     return eval(text)
        ",
    );
}

#[test]
fn suppressions_must_name_a_rule_or_give_a_reason() {
    expect(
        DEFAULT,
        r##"
        1 ts // @ts-ignore
        1 ts // @ts-ignore: the types are wrong
        1 js /** @ts-nocheck */
        1 tsx const a = <p>{/* @ts-ignore */}</p>;
        1 ts // @ts-expect-error
        0 ts // @ts-expect-error the types are wrong
        0 ts // Never use @ts-ignore here
        0 ts const a = '// @ts-ignore';
        1 js /* eslint-disable */
        1 js /*⏎ eslint-disable⏎*/
        1 js f(); // eslint-disable-line
        1 js // eslint-disable-next-line --
        0 js // eslint-disable-next-line no-alert
        0 js /* eslint-disable -- generated */
        1 ts // tslint:disable
        1 ts // deno-lint-ignore-file
        0 ts // biome-ignore lint/style/noVar: old engines
        1 vue <!-- eslint-disable -->
        1 py a = 1  # type: ignore
        1 py a = 1  #type:ignore  # noqa: E501
        0 py a = 1  # type: ignore[assignment]
        0 py a = 1  # type: ignore  # the stubs are wrong
        1 py import a  # NOQA
        1 py import a  # noqa isort:skip
        1 py a = 1  # type: ignore  # pragma: no cover
        0 py import a  # noqa: F401
        1 py # ruff: noqa
        1 py # mypy: ignore-errors
        1 py # pylint: disable=all
        1 py # pylint: skip-file
        0 py # pylint: disable=invalid-name
        1 py a = 1  # pyright: ignore
        1 py run(a)  # nosec
        0 py # Don't write `# noqa` here
        0 py BANNED = ['# noqa', '# type: ignore']
        1 rs #![allow(warnings)]
        1 rs #[cfg_attr(test, allow(dead_code, clippy::all))] fn a() {}
        0 rs #[allow(dead_code)] fn a() {} // #![allow(warnings)]
        0 rs #![allow(warnings, reason = "generated")]
        0 rs #![deny(warnings)] #[allow(unused)] const A: &str = "#![allow(warnings)]";
        1 go package a⏎func a() { b() } //nolint
        1 go package a⏎//nolint:all⏎func a() {}
        0 go package a⏎func a() { b() } //nolint:errcheck
        0 go package a⏎func a() { b() } //nolint // it can't fail
        1 go package a⏎func a() { b() } // #nosec
        0 go package a⏎const a = "//nolint"
        "##,
    );
}

#[test]
fn settings_widen_codex_11() {
    expect(
        Checks {
            every_suppression: true,
            python_any: true,
            ..DEFAULT
        },
        "
        1 py import a  # noqa: F401
        1 ts // @ts-expect-error the types are wrong
        1 rs #[allow(dead_code)] fn a() {}
        1 go package a //nolint:errcheck
        1 py from typing import Any⏎def f(a: list[Any]): ...
        1 py import typing as t⏎a: t.Any
        0 py from protobuf import Any⏎a = Any()
        ",
    );
}

#[test]
fn only_the_languages_own_eval_is_dynamic_code() {
    expect(
        DEFAULT,
        r#"
        1 js eval(text)
        1 js (0, eval)(text)
        1 js eval?.(text)
        1 js eval.call(null, text)
        1 js const run = eval;
        2 js window.eval(a); globalThis['eval'](b)
        1 ts (window as Host).eval(a)
        3 js new Function(a); Function(b)(); new window.Function(c)
        3 js setTimeout('go()', 1); window.setInterval(`go(${a})`); setTimeout('go(' + a + ')')
        1 js const code = 'go()'; setTimeout(code, 1)
        1 ts function later(code: string) { setTimeout(code, 1) }
        1 js const vm = require('vm'); vm.runInNewContext(text)
        1 html <script>eval(a)</script><p>eval(a)</p><script type="text/plain">eval(a)</script>
        0 js const code = 'a'; function later(code) { setTimeout(code, 1); setTimeout(() => go(), 1) }
        0 js page.$eval('a'); redis.eval(a); this.eval(a); /a/.exec(b); class A { eval() {} } const o = { eval: 1 }
        0 js eval(tree); function eval(node) { return node }
        0 js function run(eval) { eval(a) }
        1 js function a(eval) {} eval(b)
        0 js const self = this; self.eval(a); if (typeof eval === 'function') f()
        0 ts import { Function } from 'aws'; new Function(a); let f: Function;
        0 js f instanceof Function; Function.prototype.call(a)
        2 py eval(a); exec(b)
        1 py f'{eval(a)}'
        1 py import builtins⏎builtins.exec(a)
        1 py from builtins import eval as run⏎run(a)
        1 py list(map(eval, a))
        1 py class A:⏎    def eval(self, a):⏎        return eval(a)
        1 py def a(eval): pass⏎eval(b)
        0 py def run(a):⏎    return eval(a)⏎def eval(a): pass
        0 py from ast import literal_eval as eval⏎eval(a)
        0 py model.eval(); app.exec(); ast.literal_eval(a); train(eval=True); "eval(a)"
        3 rb eval a⏎Kernel.eval(a)⏎binding.eval(a)
        1 rb a.instance_eval(text)
        0 rb a.instance_eval { b }⏎a.class_eval(&b)⏎redis.eval(a) # eval a
        0 rb class A⏎  def eval(a) = a⏎  def b = eval(1)⏎end
        2 php <?php eval($a); @EVAL($b);
        0 php eval(a) <?php $redis->eval($a); A::eval($a); echo 'eval($a)';
        "#,
    );
}

#[test]
fn placeholders_and_swallowed_errors() {
    expect(
        Checks::ALL,
        r#"
        1 ts // TODO: check the total
        1 py a = 1  # FIXME
        1 go package a⏎/*⏎ * Sums.⏎ * todo: round⏎ */
        0 ts // TODO(#12): a⏎// FIXME SHOP-7⏎// TODO https://example.com/1
        0 ts const TODO = 'TODO: a'; // Renders the TODO list⏎// Todo items are sorted
        3 js // ... rest of the code unchanged⏎// ... existing code ...⏎// Rest of the file remains the same
        0 js // The rest of the code assumes sorted rows⏎// Other methods call this
        2 rs fn a() { todo!() } fn b() { unimplemented!("b") }
        1 ts function a() { throw new Error('Not implemented'); }
        0 ts function a() { throw new Error('Not implemented on Windows'); }
        1 py def a():⏎    raise NotImplementedError
        0 py class A:⏎    @abstractmethod⏎    def a(self):⏎        raise NotImplementedError
        1 go package a⏎func a() { panic("not implemented") }
        2 js try { a() } catch {}⏎a().catch(() => {})
        0 js try { a() } catch { /* it is optional */ }
        1 js console.log(a); console.error(a); 'console.log(a)'
        0 js #!/usr/bin/env node⏎console.log(a)
        1 py try:⏎    a()⏎except:⏎    pass
        1 py try:⏎    a()⏎except Exception as e: ...
        0 py try:⏎    a()⏎except KeyError:⏎    pass
        0 py try:⏎    a()⏎except Exception:⏎    pass  # it is optional
        1 go package a⏎func a() { if err != nil {} }
        1 rb begin⏎  a⏎rescue⏎end
        0 rb begin⏎  a⏎rescue⏎  # it is optional⏎end
        1 php <?php try { a(); } catch (Exception $e) {}
        "#,
    );
}

#[test]
fn only_what_a_write_adds_counts() {
    let before = "export function load(row: any, options: Options) {\n  return row.id;\n}\n";
    let added = |after: &str| lines("a.ts", Some(before), after, DEFAULT);
    let none: [u32; 0] = [];
    assert_eq!(added(&format!("const limit = 5;\n\n{before}")), none);
    assert_eq!(
        added(&format!(
            "namespace A {{\n    {}}}",
            before.replace('\n', "\r\n    ")
        )),
        none
    );
    assert_eq!(
        added("export function load(\n  row: any,\n  options: Options,\n) {}"),
        none
    );
    assert_eq!(added(&before.replace("row", "record")), none);
    assert_eq!(
        added(&before.replace("function load", "async function fetch")),
        none
    );
    assert_eq!(added(&format!("{before}{before}")), [4]);
    assert_eq!(added(&format!("let first: any;\n{before}")), [1]);
    assert_eq!(added(&before.replace("Options", "any")), [1]);
    assert_eq!(
        added("export function load(row: Row, options: any) {\n}"),
        [1]
    );
    assert_eq!(
        added(&format!(
            "{}export function save(row: any) {{}}",
            before.replace("any", "Row")
        )),
        [4]
    );
}

#[test]
fn a_copy_is_reported_at_its_own_line() {
    let test = |name: &str| {
        format!(
            "it('{name}', () => {{\n  set(up, the, same, way);\n  let a: any = one + two + three + four + five;\n}});\n"
        )
    };
    let (old, new) = (test("old"), test("new"));
    assert_eq!(
        lines("a.ts", Some(&old), &format!("{new}{old}"), DEFAULT),
        [3]
    );
    assert_eq!(
        lines("a.ts", Some(&old), &format!("{old}{new}"), DEFAULT),
        [7]
    );
}

#[test]
fn the_old_text_is_read_only_when_needed() {
    assert!(
        new_findings(
            Path::new("a.ts"),
            "Promise.all([])",
            || panic!("read"),
            DEFAULT
        )
        .is_empty()
    );
}

#[test]
fn notebooks_are_judged_by_their_code_cells() {
    let notebook = r##"{"cells": [
        {"cell_type": "markdown", "source": ["eval(text)"]},
        {"cell_type": "code", "source": ["%%bash\n", "eval(text)"]},
        {"cell_type": "code", "source": ["!pip list\n",
            "eval(text)"], "outputs": [{"text": "exec(a)"}]},
        {"cell_type": "code", "source": "a = 1\nexec(a)"}
    ]}"##;
    assert_eq!(lines("a.ipynb", None, notebook, DEFAULT), [5, 6]);
    assert!(
        lines(
            "a.ipynb",
            Some(notebook),
            &notebook.replace('\n', ""),
            DEFAULT
        )
        .is_empty()
    );
    assert_eq!(
        lines("a.ipynb", None, "%time f()\neval(text)", DEFAULT),
        [2]
    );
}

#[test]
fn a_script_with_no_extension_goes_by_its_first_line() {
    assert_eq!(
        lines(
            "bin/run",
            None,
            "#!/usr/bin/env python3\neval(text)",
            DEFAULT
        ),
        [2]
    );
    assert!(lines("bin/run", None, "#!/bin/sh\neval \"$1\"", DEFAULT).is_empty());
}

#[test]
fn deep_and_long_code_is_read_up_to_the_limit() {
    for path in ["a.ts", "a.py", "a.rb"] {
        let nested = |depth| format!("{}eval(a){}", "[".repeat(depth), "]".repeat(depth));
        let reason = |code: &str| {
            new_findings(Path::new(path), code, || None, DEFAULT)[0]
                .reason
                .clone()
        };
        assert!(reason(&nested(MAX_NESTING - 1)).contains("runs text as code"));
        assert!(reason(&nested(1_000_000)).contains("limit"));
        for link in [".b", "\n.b", " +\nb", "()", "<a"] {
            assert!(reason(&format!("eval(a){}", link.repeat(200_000))).contains("limit"));
        }
        assert!(reason(&format!("eval(a){}", " + b".repeat(20_000))).contains("runs text as code"));
    }
}

#[test]
fn syntax_errors_have_lines() {
    let line = |path, text| syntax_error(Path::new(path), text).map(|error| error.line);
    assert_eq!(line("a.ts", "let a = 1;\nlet = = 2;"), Some(2));
    assert_eq!(line("a.py", "a = 1\ndef f(:\n"), Some(2));
    assert_eq!(line("a.go", "package a\nfunc a( {\n"), Some(2));
    assert_eq!(
        line("a.vue", "<p/>\n<script>\nlet = = 1\n</script>"),
        Some(3)
    );
    assert_eq!(line("a.jsx", "\u{feff}export default <p/>;\r\n"), None);
    assert_eq!(line("a.txt", "((("), None);
}

#[test]
fn scrambled_text_never_panics() {
    let pieces = [
        "<script",
        " lang=\"ts\">",
        "</script>",
        "{",
        "}",
        "{{",
        "{#",
        "=\"",
        " :a",
        "<!--",
        "-->",
        "é",
        "\n",
        "\r",
        "any",
        ": ",
        "eval(",
        ")",
        "#",
        "//",
        "TODO-",
        "noqa",
        "'",
        "\u{feff}",
        "İ",
        "#![allow(warnings)]",
        "rescue",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut text = || {
        (0..random.usize(..24))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect::<String>()
    };
    for path in [
        "a.ts", "a.vue", "a.svelte", "a.py", "a.ipynb", "a.rs", "a.rb", "a.php",
    ]
    .repeat(200)
    {
        let (before, after) = (text(), text());
        assert!(
            lines(path, Some(&before), &after, Checks::ALL).len()
                <= lines(path, None, &after, Checks::ALL).len()
        );
        assert!(
            lines(path, Some(&after), &after, Checks::ALL).is_empty(),
            "{after:?}"
        );
    }
}

#[test]
fn an_edit_that_turns_distant_text_into_code_is_read() {
    let far = "\n".repeat(20);
    for (path, before, after, rest) in [
        ("a.ts", "/*", "", "let a: any; // */"),
        ("a.ts", "const text = `", "", "let a: any; // `"),
        ("a.py", "'''", "", "eval(a) # '''"),
        ("a.py", "\"\"\"", "", "eval(a) # \"\"\""),
        (
            "a.py",
            "from ast import literal_eval as eval",
            "",
            "eval(a)",
        ),
        ("a.vue", "<!-- <script>", "<script>", "eval(a)</script> -->"),
        (
            "a.go",
            "package a; var a = `",
            "package a",
            "//nolint\n// `",
        ),
    ] {
        let [before, after] = [before, after].map(|start| format!("{start}{far}{rest}\n"));
        assert_eq!(lines(path, None, &before, DEFAULT), [0; 0], "{before}");
        assert_eq!(lines(path, Some(&before), &after, DEFAULT), [21], "{after}");
    }
}
