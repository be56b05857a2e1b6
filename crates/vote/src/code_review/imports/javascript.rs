use super::{Missing, manifests};
use crate::change::FileChange;
use crate::outline::{Statement, Token};
use crate::project_files::{ProjectFiles, folders_around, joined, resolved};
use crate::source_text::{extension, folder, words};
use crate::words::{holds_any, listed};

const BUILT_IN: &str = "assert async_hooks buffer bun child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode \
    querystring readline repl stream string_decoder timers tls tty url util v8 vm vscode wasi worker_threads zlib";
const ENDINGS: [&str; 14] = [
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "",
    ".mjs",
    ".cjs",
    ".mts",
    ".d.ts",
    ".json",
    ".vue",
];

pub(super) fn missing(
    files: &ProjectFiles,
    file: &FileChange,
    statement: &Statement,
) -> Option<Missing> {
    let tokens: Vec<_> = statement.key();
    let specifier = tokens.windows(2).find_map(|pair| match pair {
        [
            Token::Name("from" | "import" | "require"),
            Token::Text(specifier),
        ] => Some(*specifier),
        _ => None,
    })?;
    // Loaders, aliases and schemes are the bundler's business.
    if specifier.contains(['?', '!', ':', '$', '#', '~', '+'])
        || specifier.starts_with("@/")
        || specifier.starts_with('/')
    {
        return None;
    }
    if !specifier.starts_with('.') {
        return undeclared(files, file, specifier);
    }
    let path = resolved(folder(&file.path), specifier)?;
    // TypeScript names the file that it will write.
    let stem = if listed("js jsx mjs cjs", &extension(&path)) {
        path.rsplit_once('.')?.0
    } else {
        &path
    };
    let mut candidates = ENDINGS
        .iter()
        .map(|ending| format!("{stem}{ending}"))
        .chain([path.clone()]);
    let Some(target) = candidates.find(|it| path.is_empty() || files.exists(it)) else {
        // Such as `button.ios.tsx`.
        let has_variant = files
            .list(folder(&path))
            .iter()
            .any(|it| it.starts_with(&format!("{stem}.")));
        let is_written_by_a_tool = path.split('/').any(|name| {
            name.starts_with(['.', '_'])
                || name == "node_modules"
                || name == "lib" && !files.exists(folder(&path))
        });
        return (!has_variant && !is_written_by_a_tool).then(|| Missing::File(specifier.into()));
    };
    if !listed("ts tsx js jsx mjs mts", &extension(&target)) {
        return None;
    }
    let (_, names) = statement.bare.split_once('{')?;
    let text = files.read(&target)?;
    // What exports nothing by name may be a link, or a script of another kind.
    if !text.contains("export ")
        || holds_any(
            &text,
            &["export *", "export type *", "module.exports", "export ="],
        )
    {
        return None;
    }
    let mut names = names
        .split('}')
        .next()?
        .split(',')
        .filter_map(|item| words(item).find(|word| *word != "type"));
    let name = names.find(|name| !text.contains(name))?;
    Some(Missing::Name {
        name: name.into(),
        module: target,
    })
}

fn undeclared(files: &ProjectFiles, file: &FileChange, specifier: &str) -> Option<Missing> {
    let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier
        .split('/')
        .take(name_parts)
        .collect::<Vec<_>>()
        .join("/");
    if listed(BUILT_IN, &name)
        || ["'", "\""]
            .iter()
            .any(|quote| file.before.contains(&format!("{quote}{name}")))
    {
        return None;
    }
    let manifests = manifests(
        files,
        &file.path,
        "package.json tsconfig.json tsconfig.base.json jsconfig.json deno.json",
    );
    let alias = name.split('/').next().unwrap_or_default();
    let spellings = [
        format!("\"{name}\""),
        format!("\"{name}/"),
        format!("\"@types/{name}\""),
        format!("\"{alias}/*"),
    ];
    let is_declared = manifests
        .iter()
        .any(|(_, text)| spellings.iter().any(|it| text.contains(it)));
    let is_at_hand = |folder| {
        ["", "src/", "node_modules/"]
            .iter()
            .any(|inner| files.exists(&joined(folder, &format!("{inner}{name}"))))
    };
    if is_declared || folders_around(&file.path).any(is_at_hand) {
        return None;
    }
    let (manifest, _) = manifests
        .into_iter()
        .find(|(path, _)| path.ends_with("package.json"))?;
    Some(Missing::Package { name, manifest })
}
