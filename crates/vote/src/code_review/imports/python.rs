use super::{Missing, manifests};
use crate::change::FileChange;
use crate::outline::{Statement, Token};
use crate::project_files::{ProjectFiles, folders_around, joined};
use crate::source_text::words;
use crate::words::{contains_any, listed};

/// The standard library's modules, from 3.8 on.
const STANDARD: &str = "abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb \
    binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys \
    compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses \
    datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp \
    fileinput fnmatch fractions ftplib functools gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html \
    http imaplib imghdr imp importlib inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox \
    marshal math mimetypes mmap modulefinder msvcrt multiprocessing netrc nntplib ntpath numbers opcode operator optparse os \
    pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd \
    py_compile pyclbr pydoc queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select \
    selectors shelve shlex shutil signal site smtpd smtplib socket socketserver sqlite3 ssl stat statistics string \
    stringprep struct subprocess symtable sys sysconfig syslog tarfile telnetlib tempfile termios textwrap threading time \
    timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib \
    uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";
/// Tools that are there without being declared.
const AMBIENT: &str = "pytest setuptools pip pkg_resources typing_extensions";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg requirements.txt requirements-dev.txt requirements_dev.txt \
                         Pipfile environment.yml uv.lock poetry.lock";
/// Modules whose package has a name that doesn't hold theirs.
const PACKAGES: [(&str, &str); 8] = [
    ("pil", "pillow"),
    ("cv2", "opencv"),
    ("sklearn", "scikit_learn"),
    ("skimage", "scikit_image"),
    ("bs4", "beautifulsoup"),
    ("rest_framework", "djangorestframework"),
    ("fitz", "pymupdf"),
    ("mysqldb", "mysqlclient"),
];

pub(super) fn missing(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let (module, names) = module_and_names(statement)?;
    missing_in(files, file, module, names)
}

fn module_and_names(import: &Statement) -> Option<(&str, &str)> {
    match import.bare.strip_prefix("from ") {
        Some(rest) => rest.split_once(" import"),
        None => Some((
            import
                .bare
                .strip_prefix("import ")?
                .split([',', ' ', ';'])
                .next()?,
            "",
        )),
    }
}

/// A call such as `cart.total()`, where `cart` is a module of the project that has no `total`.
pub(super) fn missing_member(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let tokens: Vec<_> = [Token::Mark("")]
        .into_iter()
        .chain(statement.tokens())
        .collect();
    tokens.windows(5).find_map(|call| {
        let [
            before,
            Token::Name(local),
            Token::Mark("."),
            Token::Name(name),
            Token::Mark("("),
        ] = call
        else {
            return None;
        };
        let mut imports = file.outlines()[1]
            .statements
            .iter()
            .take_while(|it| it.function_name().is_none());
        let (module, names) = module_and_names(
            imports.find(|it| it.is_import() && it.has_word(local) && !it.has_word("as"))?,
        )?;
        let module = match names {
            _ if *before == Token::Mark(".") => return None,
            "" if module == *local => module.to_owned(),
            _ if words(names).any(|own| own == *local) => {
                format!("{}.{local}", module.strip_suffix('.').unwrap_or(module))
            }
            _ => return None,
        };
        missing_in(files, file, &module, name).filter(|it| matches!(it, Missing::Name { .. }))
    })
}

fn missing_in(
    files: &ProjectFiles,
    file: &FileChange,
    module: &str,
    names: &str,
) -> Option<Missing> {
    let relative = module.trim_start_matches('.');
    let top = relative.split('.').next()?;
    if listed(STANDARD, top) && relative == module || top.starts_with('_') {
        return None;
    }
    let base = match module.len() - relative.len() {
        0 => search_path(files, &file.path).find(|base| provides(files, &joined(base, top))),
        dots => Some(folders_around(&file.path).nth(dots - 1)?.to_owned()),
    };
    let Some(base) = base else {
        return undeclared(files, file, top);
    };
    let path = joined(&base, &relative.replace('.', "/"))
        .trim_end_matches('/')
        .to_owned();
    if !provides(files, &path) {
        // A folder with no `__init__.py` may share its name with a package, and a module may hold others.
        let is_package =
            relative != module || files.exists(&joined(&base, &format!("{top}/__init__.py")));
        let is_inside_a_module =
            folders_around(&path).any(|outer| files.exists(&format!("{outer}.py")));
        return (is_package && !is_inside_a_module).then(|| Missing::File(module.into()));
    }
    let (source, text) = [format!("{path}.py"), format!("{path}/__init__.py")]
        .into_iter()
        .find_map(|it| Some((it.clone(), files.read(&it)?)))?;
    // Git holds a link as its target's path.
    if text.ends_with(".py")
        || text.contains("import *")
        || contains_any(&text, "__getattr__ globals() sys.modules")
    {
        return None;
    }
    let mut names = names.split(',').filter_map(|item| words(item).next());
    let name = names.find(|name| {
        !text.contains(name) && !name.starts_with('_') && !provides(files, &joined(&path, name))
    })?;
    Some(Missing::Name {
        name: name.into(),
        module: source,
    })
}

/// The folders from which an absolute import may start: those around the file that are no package, and their `src`.
fn search_path<'a>(files: &'a ProjectFiles, path: &'a str) -> impl Iterator<Item = String> {
    let outside = folders_around(path)
        .filter(|folder| folder.is_empty() || !files.exists(&joined(folder, "__init__.py")));
    outside.flat_map(|folder| {
        [
            folder.to_owned(),
            joined(folder, "src"),
            joined(folder, "lib"),
        ]
    })
}

fn provides(files: &ProjectFiles, path: &str) -> bool {
    path.is_empty()
        || [".py", "", ".pyi", ".pyx", ".c", ".py.in"]
            .iter()
            .any(|ending| files.exists(&format!("{path}{ending}")))
}

fn undeclared(files: &ProjectFiles, file: &FileChange, module: &str) -> Option<Missing> {
    let is_beside = provides(
        files,
        &joined(crate::source_text::folder(&file.path), module),
    );
    let was_used = words(&file.before).any(|word| word == module);
    if listed(AMBIENT, module)
        || is_beside
        || was_used
        || files.exists("requirements")
        || file.after.contains("# /// script")
    {
        return None;
    }
    let lower = module.to_lowercase();
    let package = PACKAGES
        .iter()
        .find(|(own, _)| *own == lower)
        .map_or(lower.as_str(), |(_, package)| package);
    let manifests = manifests(files, &file.path, MANIFESTS);
    let is_declared = manifests
        .iter()
        .any(|(_, text)| text.to_lowercase().replace('-', "_").contains(package));
    let (manifest, _) = manifests.into_iter().next()?;
    (!is_declared).then(|| Missing::Package {
        name: module.into(),
        manifest,
    })
}
