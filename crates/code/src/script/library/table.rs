//! What each language's own functions do. To teach the machine a function, add its name to a row.

use gateward_model::ScriptLanguage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Takes a file, or with a `recursive` option a tree.
    Delete,
    DeleteTree,
    Truncate,
    Rename,
    Move,
    CopyExactly,
    Copy,
    Open,
    OpenToWrite,
    Read,
    Write,
    Append,
    ChangeFolder,
    /// Takes a shell string, or a list of arguments. The output goes to the terminal unless options capture it.
    Run,
    /// Like `Run`, with the output returned.
    Capture,
    Eval,
    Print,
    Request,
    DownloadToFile,
    OpenDatabaseFile,
    ConnectToDatabase,
    Import,
    Path,
    /// An absolute part starts the path anew.
    JoinPath,
    /// The parts are joined whatever they start with.
    AppendPath,
    Absolute,
    ExpandUser,
    Parent,
    BaseName,
    Extension,
    Home,
    WorkingFolder,
    TempFolder,
    NewTemp,
    Glob,
    List,
    Walk,
    Variable,
    /// Gives its first argument back, as far as the machine cares.
    Same,
    Enumerate,
    /// Gives something else that shows what its arguments hold.
    Convert,
}

use Meaning::*;

type Table = &'static [(Meaning, &'static str)];

const PYTHON: Table = &[
    (Delete, "os.remove os.unlink"),
    (DeleteTree, "shutil.rmtree distutils.dir_util.remove_tree"),
    (Truncate, "os.truncate"),
    (Rename, "os.rename os.replace os.renames"),
    (Move, "shutil.move"),
    (CopyExactly, "shutil.copyfile shutil.copytree"),
    (Copy, "shutil.copy shutil.copy2"),
    (Open, "open io.open codecs.open gzip.open"),
    (Read, "dotenv.dotenv_values"),
    (ChangeFolder, "os.chdir"),
    (
        Run,
        "os.system subprocess.run subprocess.call subprocess.check_call subprocess.Popen pty.spawn",
    ),
    (
        Capture,
        "os.popen subprocess.check_output subprocess.getoutput subprocess.getstatusoutput",
    ),
    (Eval, "eval exec"),
    (
        Print,
        "print pprint.pprint sys.stdout.write sys.stderr.write sys.stdout.buffer.write sys.stdout.writelines",
    ),
    (
        Request,
        "requests.get requests.post requests.put requests.patch requests.request httpx.get httpx.post httpx.put",
    ),
    (
        Request,
        "urllib.request.urlopen urllib.request.Request urllib2.urlopen",
    ),
    (DownloadToFile, "urllib.request.urlretrieve"),
    (
        OpenDatabaseFile,
        "sqlite3.connect aiosqlite.connect duckdb.connect",
    ),
    (
        ConnectToDatabase,
        "psycopg.connect psycopg2.connect asyncpg.connect pymysql.connect MySQLdb.connect",
    ),
    (
        ConnectToDatabase,
        "mysql.connector.connect pyodbc.connect sqlalchemy.create_engine",
    ),
    (Import, "__import__ importlib.import_module"),
    (Path, "pathlib.Path pathlib.PosixPath pathlib.PurePath"),
    (JoinPath, "os.path.join"),
    (Absolute, "os.path.abspath os.path.realpath"),
    (ExpandUser, "os.path.expanduser os.path.expandvars"),
    (Parent, "os.path.dirname"),
    (BaseName, "os.path.basename"),
    (Home, "pathlib.Path.home"),
    (WorkingFolder, "os.getcwd pathlib.Path.cwd"),
    (TempFolder, "tempfile.gettempdir"),
    (
        NewTemp,
        "tempfile.mkdtemp tempfile.mkstemp tempfile.mktemp tempfile.TemporaryDirectory",
    ),
    (NewTemp, "tempfile.NamedTemporaryFile"),
    (Glob, "glob.glob glob.iglob"),
    (List, "os.listdir os.scandir"),
    (Walk, "os.walk"),
    (Variable, "os.getenv os.environ.get"),
    (
        Same,
        "str list tuple set sorted reversed os.fspath os.path.normpath shlex.quote textwrap.dedent compile",
    ),
    (Same, "asyncio.run sqlalchemy.text contextlib.closing"),
    (Enumerate, "enumerate"),
    (
        Convert,
        "repr dict json.load json.loads json.dumps yaml.safe_load base64.b64encode base64.b64decode re.sub",
    ),
    (
        Convert,
        "re.findall os.environ.items os.environ.copy os.environ.values",
    ),
];

const JAVASCRIPT: Table = &[
    (Delete, "fs.rm fs.unlink fs.rmdir Deno.remove"),
    (
        DeleteTree,
        "fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf",
    ),
    (Truncate, "fs.truncate"),
    (Rename, "fs.rename fs.move Deno.rename"),
    (CopyExactly, "fs.copyFile fs.cp fs.copy Deno.copyFile"),
    (Open, "fs.open fs.createReadStream Bun.file"),
    (OpenToWrite, "fs.createWriteStream"),
    (Read, "fs.readFile fs.readJson Deno.readTextFile"),
    (
        Write,
        "fs.writeFile fs.outputFile fs.writeJson Deno.writeTextFile Bun.write",
    ),
    (Append, "fs.appendFile"),
    (ChangeFolder, "process.chdir Deno.chdir"),
    (
        Capture,
        "child_process.exec child_process.execFile child_process.spawn execa execa.execa Bun.spawn Bun.$ zx.$",
    ),
    (Eval, "eval Function vm.runInThisContext vm.runInNewContext"),
    (
        Print,
        "console.log console.info console.warn console.error console.dir console.table process.stdout.write",
    ),
    (
        Request,
        "fetch axios axios.get axios.post axios.put http.get https.get http.request https.request",
    ),
    (
        OpenDatabaseFile,
        "better-sqlite3 sqlite.Database sqlite3.Database sqlite3.verbose.Database",
    ),
    (
        ConnectToDatabase,
        "pg.Client pg.Pool mysql.createConnection mysql2.createConnection mysql2.createPool",
    ),
    (Import, "require import"),
    (AppendPath, "path.join"),
    (Absolute, "path.resolve fs.realpath"),
    (Parent, "path.dirname"),
    (BaseName, "path.basename"),
    (Extension, "path.extname"),
    (Home, "os.homedir"),
    (WorkingFolder, "process.cwd Deno.cwd"),
    (TempFolder, "os.tmpdir"),
    (NewTemp, "fs.mkdtemp Deno.makeTempDir"),
    (Glob, "fs.glob glob.sync glob.glob fast-glob.sync"),
    (List, "fs.readdir"),
    (Variable, "Deno.env.get"),
    (
        Same,
        "String Array.from Promise.all path.normalize util.promisify url.fileURLToPath",
    ),
    (
        Convert,
        "JSON.stringify JSON.parse Object.entries Object.values Buffer.from Blob util.inspect",
    ),
];

const RUBY: Table = &[
    (
        Delete,
        "File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.remove_file",
    ),
    (
        DeleteTree,
        "FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry",
    ),
    (DeleteTree, "FileUtils.remove_entry_secure"),
    (Truncate, "File.truncate"),
    (Rename, "File.rename"),
    (Move, "FileUtils.mv FileUtils.move"),
    (CopyExactly, "FileUtils.copy_file IO.copy_stream"),
    (Copy, "FileUtils.cp FileUtils.cp_r FileUtils.copy"),
    (Open, "open File.open File.new"),
    (
        Read,
        "File.read File.binread File.readlines File.foreach IO.read IO.readlines",
    ),
    (Write, "File.write File.binwrite IO.write"),
    (ChangeFolder, "Dir.chdir FileUtils.cd"),
    (Run, "system exec spawn Process.spawn"),
    (
        Capture,
        "` IO.popen Open3.capture2 Open3.capture2e Open3.capture3",
    ),
    (Eval, "eval"),
    (
        Print,
        "puts print p pp STDOUT.puts STDOUT.write $stdout.puts $stdout.write",
    ),
    (
        Request,
        "Net.HTTP.get Net.HTTP.post Net.HTTP.post_form URI.open",
    ),
    (
        OpenDatabaseFile,
        "SQLite3.Database.new SQLite3.Database.open",
    ),
    (
        ConnectToDatabase,
        "PG.connect Mysql2.Client.new ActiveRecord.Base.connection",
    ),
    (Path, "Pathname Pathname.new"),
    (AppendPath, "File.join"),
    (ExpandUser, "File.expand_path"),
    (Parent, "File.dirname"),
    (BaseName, "File.basename"),
    (Extension, "File.extname"),
    (Home, "Dir.home"),
    (WorkingFolder, "Dir.pwd Dir.getwd"),
    (TempFolder, "Dir.tmpdir"),
    (NewTemp, "Dir.mktmpdir Tempfile.new Tempfile.create"),
    (Glob, "Dir.glob"),
    (List, "Dir.children Dir.entries Dir.each_child"),
    (Variable, "ENV.fetch"),
    (
        Convert,
        "ENV.to_h ENV.to_a ENV.inspect JSON.parse JSON.generate Base64.encode64",
    ),
];

const PERL: Table = &[
    (Delete, "unlink"),
    (DeleteTree, "rmtree remove_tree"),
    (Truncate, "truncate"),
    (Rename, "rename"),
    (Move, "move mv"),
    (Copy, "copy cp"),
    (Open, "open"),
    (Read, "read_file"),
    (Write, "write_file"),
    (ChangeFolder, "chdir"),
    (Run, "system exec"),
    (Capture, "`"),
    (Eval, "eval"),
    (Print, "print say printf"),
    (Request, "get"),
    (AppendPath, "catfile catdir"),
    (WorkingFolder, "cwd getcwd"),
    (NewTemp, "tempdir tempfile"),
    (Glob, "glob"),
    (Same, "sort reverse"),
    (Convert, "join Dumper"),
];

pub fn meaning(language: ScriptLanguage, name: &str) -> Option<Meaning> {
    let (table, name) = match language {
        ScriptLanguage::Python => (PYTHON, name.trim_start_matches("builtins.")),
        ScriptLanguage::JavaScript => (JAVASCRIPT, name.trim_end_matches("Sync")),
        ScriptLanguage::Ruby => (RUBY, name.trim_start_matches("Kernel.")),
        ScriptLanguage::Perl => (PERL, name.rsplit("::").next()?),
    };
    let lists = |names: &str| names.split(' ').any(|listed| listed == name);
    // `include FileUtils` makes its functions bare.
    let is_included = |names: &str| {
        names
            .split(' ')
            .any(|listed| listed.strip_prefix("FileUtils.") == Some(name))
    };
    table
        .iter()
        .find(|(_, names)| names.contains(name) && (lists(names) || is_included(names)))
        .map(|row| row.0)
}
