//! IPython's additions to Python.

use std::path::Path;

#[test]
fn ipythons_commands_are_no_syntax_errors() {
    let cell = "%matplotlib inline\n! pip install é \\\n  a==1\nfor a in b:\n    !echo $a\nfiles = !ls -l\nlen?\n??len\n\
                t = %timeit -o f(a=1)\nb = ('%s'\n  %a)\nc = (a\n  != b)\nd = '''\nWhy?\n'''\n# Why?\n";
    assert_eq!(
        gateward_code::syntax_error(Path::new("a.ipynb"), cell),
        None
    );
    assert!(gateward_code::syntax_error(Path::new("a.ipynb"), &format!("{cell}f(")).is_some());
}
