use super::Role::*;
use super::{EVERY, FOR_HTML, FOR_PATH, FOR_REGEX, FOR_SHELL, FOR_URL, HARMLESS, Table};
use crate::security::flaw::Flaw::*;
use crate::security::flaw::Sinks;

pub const TABLE: Table = &[
    (
        Source,
        "req.query req.body req.params req.headers req.cookies req.files req.file req.url req.originalUrl req.get",
    ),
    (
        Source,
        "req.header req.param req.json req.path request.query request.body request.params request.payload",
    ),
    (
        Source,
        "request.json request.formData nextUrl.searchParams ctx.query ctx.params event.queryStringParameters",
    ),
    (
        Source,
        "location.hash location.search document.URL document.referrer",
    ),
    (
        Sink(Sql, 0),
        ".query .execute .raw .prepare .whereRaw .$queryRawUnsafe .$executeRawUnsafe db.run db.get db.all",
    ),
    (Sink(Sql, 0), "db.exec db.each"),
    (
        Sink(NoSql, 0),
        ".find .findOne .findOneAndUpdate .deleteOne .deleteMany .updateOne .updateMany .countDocuments",
    ),
    (
        Sink(Shell, 0),
        "exec execSync child_process.exec child_process.execSync shelljs.exec execAsync execPromise",
    ),
    (
        Sink(Code, 0),
        "eval vm.runInNewContext vm.runInThisContext vm.runInContext vm.Script",
    ),
    (Sink(Code, EVERY), "Function"),
    (
        Sink(Path, 0),
        ".readFile .readFileSync .writeFile .writeFileSync .appendFile .appendFileSync .createReadStream",
    ),
    (
        Sink(Path, 0),
        ".createWriteStream .unlink .unlinkSync fs.rm .rmSync .readdir .readdirSync fs.open .openSync",
    ),
    (Sink(Path, 0), ".sendFile res.download .mv"),
    (
        Sink(Url, 0),
        "fetch axios axios.get axios.post axios.put axios.delete http.get https.get http.request",
    ),
    (
        Sink(Url, 0),
        "https.request got got.get request request.get superagent.get needle.get page.goto",
    ),
    (
        Sink(Redirect, EVERY),
        ".redirect res.location location.assign location.replace",
    ),
    (
        Sink(Markup, 0),
        "res.send res.write res.end status().send response.send response.write response.end",
    ),
    (
        Sink(Markup, 0),
        "document.write document.writeln $().html $().append",
    ),
    (Sink(Markup, 1), ".insertAdjacentHTML"),
    (
        Sink(Template, 0),
        "ejs.render ejs.compile pug.render pug.compile handlebars.compile Handlebars.compile",
    ),
    (
        Sink(Template, 0),
        "nunjucks.renderString _.template lodash.template",
    ),
    (Sink(Regex, 0), "RegExp"),
    (Sink(Log, EVERY), ".log .debug .info .warn .error"),
    (Sink(Header, 1), ".setHeader res.set res.header res.append"),
    (
        Sink(XPath, 0),
        "xpath.select xpath.select1 xpath.evaluate document.evaluate",
    ),
    (
        Sink(Deserialization, 0),
        "unserialize .unserialize funcster.deepDeserialize",
    ),
    (
        HARMLESS,
        "Number Boolean BigInt parseInt parseFloat .parseInt .parseFloat .randomUUID .randomBytes .toFixed",
    ),
    (
        HARMLESS,
        "path.extname uuid.v4 uuidv4 .toISOString .ObjectId ObjectId .digest",
    ),
    (FOR_HTML, "escape-html he.encode validator.escape"),
    (
        FOR_URL,
        "encodeURIComponent querystring.stringify querystring.escape",
    ),
    (FOR_PATH, "path.basename"),
    (FOR_SHELL, "shell-quote.quote"),
    (FOR_REGEX, ".escapeRegExp RegExp.escape"),
    (Escape(Sinks::of(&[NoSql])), "String"),
    (
        Escape(Sinks::of(&[Log, Header, NoSql, Code, Shell, XPath])),
        "JSON.stringify",
    ),
    (
        Same,
        "decodeURIComponent decodeURI JSON.parse Buffer.from atob URL url.URL url.parse URLSearchParams Array.from",
    ),
    (
        Same,
        "path.dirname Object.keys Object.values Object.entries .promisify Utf8.parse Hex.parse",
    ),
    (Normalize, "path.normalize .realpathSync fs.realpath"),
    (CleanJoin, "path.join path.resolve path.relative"),
    (Printf(0), "util.format"),
    (TempFolder, "os.tmpdir"),
    (Zeros, "Buffer.alloc Uint8Array"),
];
