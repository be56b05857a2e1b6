//! Which names and places hold only what can be made again.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Places;

/// Folders that only a tool makes, wherever they are.
const TOOL_FOLDERS: &str = "node_modules bower_components jspm_packages .pnpm-store .npm _cacache .next .nuxt \
    .svelte-kit .astro .docusaurus .angular .turbo .nx .parcel-cache .vite .vite-temp .swc .rollup.cache .sass-cache \
    .nyc_output __pycache__ .pytest_cache .mypy_cache .ruff_cache .pytype .pyre .hypothesis .tox .nox .eggs htmlcov \
    .ipynb_checkpoints __pypackages__ CMakeFiles autom4te.cache .ccache .zig-cache zig-cache .stack-work \
    dist-newstyle .dart_tool .jekyll-cache elm-stuff DerivedData __MACOSX .cache";

/// Folders that build tools write to, and that people also use for their own files.
const BUILD_FOLDERS: &str = "dist build out target bin obj lib lib64 es esm cjs umd debug release \
    x64 x86 gen generated __generated__ .generated compiled bundle bundles coverage .coverage cov lcov-report \
    test-results test-reports test-output testresults playwright-report blob-report allure-results allure-report \
    storybook-static site _site _book .output .vercel .netlify .serverless .aws-sam cdk.out .expo .yarn .pnp \
    .temp .tmp tmp temp cache caches log logs .logs vendor deps _deps _build .build pkg wheels wheelhouse \
    sdist eggs venv .venv virtualenv .virtualenv .pixi .conda .direnv .devenv .gradle .kotlin .cxx \
    .externalnativebuild classes .bloop .metals .bsp .cpcache pods carthage .swiftpm xcuserdata zig-out _opam \
    .elixir_ls ebin .bundle .terraform .terragrunt-cache .deps .libs builddir .vs .clangd artifacts .artifacts \
    typechain typechain-types .benchmarks .wireit .rpt2_cache .fusebox .contentlayer .react-router .tanstack .nitro \
    .open-next .vitepress-cache .quasar .webpack intermediate binaries deriveddatacache .godot";
/// Those of them that people use so often that a look inside has to decide.
const AMBIGUOUS_FOLDERS: &str =
    "lib out tmp temp bin build vendor deps pkg site artifacts log logs";
const OUTPUT_FOLDERS: &str =
    "dist build out target obj gen generated coverage tmp temp cache log logs";
const BUILD_FOLDER_STARTS: &str =
    "build- build_ dist- dist_ out- target- cmake-build- bazel- .venv venv- venv_ coverage-";
const BUILD_FOLDER_ENDS: &str = "-build _build -dist _dist -cache _cache .cache .dsym .xcarchive";

const TOOL_FILES: &str =
    ".DS_Store Thumbs.db .eslintcache .stylelintcache .phpunit.result.cache .coverage .dmypy.json";
const TOOL_FILE_ENDS: &str = ".pyc .pyo .tsbuildinfo";
const BUILD_FILES: &str = "coverage.xml coverage.json coverage.out lcov.info junit.xml nohup.out a.out core tags \
    cmakecache.txt cmake_install.cmake compile_commands.json config.status next-env.d.ts package-lock.json \
    yarn.lock pnpm-lock.yaml bun.lock bun.lockb cargo.lock poetry.lock uv.lock composer.lock gemfile.lock \
    .pnp.cjs .pnp.loader.mjs desktop.ini";
const BUILD_FILE_ENDS: &str = ".log .tmp .temp .cache .pid .swp .swo ~ .orig .rej .o .obj .lo .la .a .so .dylib .dll \
    .lib .exe .out .d .gch .pch .pdb .ko .elf .class .jar .war .beam .hi .rlib .rmeta .wasm .pyd .whl .egg .gem \
    .nupkg .vsix .apk .aab .ipa .map .min.js .min.css .d.ts .gcda .gcno .gcov .profraw .profdata .prof .lcov .test \
    .aux .toc .lof .lot .fls .fdb_latexmk .synctex.gz .bbl .blg .nav .snm .mo .elc .tfplan";

/// All that a Python environment holds, unless it was made on top of someone's own files.
const ENVIRONMENT_PARTS: &str =
    "pyvenv.cfg bin lib lib64 include share etc man .gitignore .lock CACHEDIR.TAG";
/// Outside git, a build folder is known by the build file next to it.
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py CMakeLists.txt Makefile meson.build pom.xml \
    build.gradle build.gradle.kts build.sbt go.mod mix.exs pubspec.yaml";
const MANIFEST_FOLDERS: &str = "dist build target out _build coverage";

const TEMP_FOLDERS: &str =
    "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /private/var/folders /var/folders";
const SYSTEM_CACHES: &str = "/var/cache /var/lib/apt/lists /Library/Caches";
const HOME_CACHES: &str = ".cache .npm .pnpm-store .local/share/pnpm/store .yarn/cache .yarn/berry/cache \
    .bun/install/cache .node-gyp .cargo/registry .cargo/git .rustup/downloads .rustup/tmp go/pkg .m2/repository \
    .ivy2/cache .gradle/caches .gradle/daemon .gradle/wrapper .nuget/packages .composer/cache .pub-cache .conda/pkgs \
    .cocoapods/repos .ccache Library/Caches Library/Logs Library/Developer/Xcode/DerivedData \
    AppData/Local/Temp AppData/Local/npm-cache AppData/Local/pip/cache AppData/Local/pnpm/store AppData/Local/go-build";

pub(super) fn any(list: &str, test: impl FnMut(&str) -> bool) -> bool {
    list.split_ascii_whitespace().any(test)
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

pub(super) fn is_tool_folder(path: &Path) -> bool {
    let name = name_of(path);
    any(TOOL_FOLDERS, |known| known == name) || name.ends_with(".egg-info")
}

pub(super) fn is_tool_file(path: &Path) -> bool {
    let name = name_of(path);
    any(TOOL_FILES, |known| known == name) || any(TOOL_FILE_ENDS, |end| name.ends_with(end))
}

/// Whether a tool has marked the whole folder as its own.
pub(super) fn is_marked(folder: &Path) -> bool {
    let is_part = |entry: fs::DirEntry| any(ENVIRONMENT_PARTS, |part| entry.file_name() == part);
    match folder.join("pyvenv.cfg").exists() {
        true => fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(is_part)),
        false => folder.join("CACHEDIR.TAG").exists(),
    }
}

/// Whether the name makes the folder build output, if git ignores it.
pub(super) fn is_build_folder(path: &Path) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    any(BUILD_FOLDERS, |known| known == name)
        || any(BUILD_FOLDER_STARTS, |start| name.starts_with(start))
        || any(BUILD_FOLDER_ENDS, |end| name.ends_with(end))
}

pub(super) fn is_ambiguous_folder(path: &Path) -> bool {
    any(AMBIGUOUS_FOLDERS, |known| {
        known.eq_ignore_ascii_case(name_of(path))
    })
}

/// Whether the name makes any ignored file in the folder build output, even where git tracks others beside it.
pub(super) fn is_output_folder(path: &Path) -> bool {
    any(OUTPUT_FOLDERS, |known| known == name_of(path))
}

/// Whether the name makes the file build output or litter, if git ignores it.
pub(super) fn is_build_file(path: &Path) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    let is_compiled_script =
        name.ends_with(".js") && any("ts tsx", |source| path.with_extension(source).exists());
    any(BUILD_FILES, |known| known == name)
        || any(BUILD_FILE_ENDS, |end| name.ends_with(end))
        || any(".log. .so. .coverage.", |part| name.contains(part))
        || is_compiled_script
}

pub(super) fn is_beside_its_manifest(folder: &Path) -> bool {
    any(MANIFEST_FOLDERS, |known| known == name_of(folder))
        && any(MANIFESTS, |manifest| {
            folder.with_file_name(manifest).exists()
        })
}

/// The places on this machine whose content nobody means to keep.
pub struct ScratchPlaces {
    home: PathBuf,
    /// `TMPDIR`, `TEMP` and `XDG_CACHE_HOME`.
    named: Vec<PathBuf>,
}

impl ScratchPlaces {
    pub fn of(places: &Places) -> Self {
        let real = |path: PathBuf| crate::os::canonicalize(&path).unwrap_or(path);
        let home = real(places.home.clone());
        let named = ["TMPDIR", "TEMP", "XDG_CACHE_HOME"]
            .into_iter()
            .filter_map(env::var_os)
            .map(|path| real(path.into()));
        Self {
            named: named
                .filter(|path| path.is_absolute() && !home.starts_with(path))
                .collect(),
            home,
        }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Whether `path` is in one of the well-known caches, whose clones a tool made.
    pub(super) fn is_cache(&self, path: &Path) -> bool {
        path.strip_prefix(&self.home)
            .is_ok_and(|inside| any(HOME_CACHES, |cache| inside.starts_with(cache)))
    }

    /// The temp or cache folder that `path` lies in. A home folder is none, wherever it is.
    pub fn scratch_around(&self, path: &Path) -> Option<PathBuf> {
        let among = |list: &str, base: &Path| {
            let inside = path.strip_prefix(base).ok()?;
            let mut roots = list
                .split_ascii_whitespace()
                .map(|root| root.trim_start_matches('/'));
            roots
                .find(|root| inside.starts_with(root))
                .map(|root| base.join(root))
        };
        let named = self
            .named
            .iter()
            .find(|root| path.starts_with(root))
            .cloned();
        named
            .or_else(|| among(HOME_CACHES, &self.home))
            .or_else(|| {
                let root = among(TEMP_FOLDERS, Path::new("/"))
                    .or_else(|| among(SYSTEM_CACHES, Path::new("/")))?;
                (!(path.starts_with(&self.home) && self.home.starts_with(&root))).then_some(root)
            })
    }
}
