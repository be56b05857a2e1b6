use super::Role::*;
use super::{EVERY, FOR_HTML, FOR_PATH, FOR_REGEX, FOR_SHELL, FOR_URL, HARMLESS, Table};
use crate::security::flaw::Flaw::*;
use crate::security::flaw::Sinks;

pub const TABLE: Table = &[
    (
        Source,
        "request.args request.form request.values request.json request.data request.files request.cookies",
    ),
    (
        Source,
        "request.headers request.GET request.POST request.FILES request.COOKIES request.body request.get_json",
    ),
    (
        Source,
        "request.get_data request.query_params request.path_params request.query request.params request.forms",
    ),
    (
        Source,
        "request.REQUEST request.get request.match_info request.query_string request.referrer self.get_argument cgi.FieldStorage",
    ),
    (
        Sink(Sql, 0),
        ".execute .executemany .executescript .raw .read_sql .read_sql_query sqlalchemy.text .RawSQL",
    ),
    (
        Sink(NoSql, 0),
        ".find_one .delete_one .delete_many .update_one .update_many .count_documents",
    ),
    (
        Sink(Shell, 0),
        "os.system os.popen .getoutput .getstatusoutput .create_subprocess_shell .exec_command",
    ),
    (Sink(Code, 0), "eval exec"),
    (
        Sink(Path, 0),
        "open io.open codecs.open os.open os.remove os.unlink os.rmdir os.listdir os.makedirs os.mkdir",
    ),
    (
        Sink(Path, 0),
        "shutil.rmtree send_file flask.send_file FileResponse .FileResponse .save aiofiles.open",
    ),
    (
        Sink(Path, EVERY),
        "shutil.copy shutil.copy2 shutil.copyfile shutil.move os.rename",
    ),
    (
        Sink(Url, 0),
        "requests.get requests.post requests.put requests.patch requests.delete requests.head httpx.get",
    ),
    (
        Sink(Url, 0),
        "httpx.post urlopen .urlopen .urlretrieve request.Request Session().get Session().post",
    ),
    (Sink(Url, 1), "requests.request httpx.request"),
    (
        Sink(Redirect, 0),
        "redirect .redirect HttpResponseRedirect .HttpResponseRedirect RedirectResponse .RedirectResponse",
    ),
    (
        Sink(Markup, 0),
        "make_response .make_response HttpResponse .HttpResponse HTMLResponse .HTMLResponse Response",
    ),
    (
        Sink(Markup, 0),
        "flask.Response Markup .Markup mark_safe .mark_safe self.write",
    ),
    (
        Sink(Template, 0),
        "render_template_string .render_template_string jinja2.Template .from_string template.Template",
    ),
    (
        Sink(Regex, 0),
        "re.compile re.search re.match re.fullmatch re.findall re.finditer re.sub re.split",
    ),
    (
        Sink(Log, EVERY),
        ".debug .info .warning .warn .error .critical .exception",
    ),
    (
        Sink(Header, 1),
        ".send_header .set_header .add_header headers.add headers.set",
    ),
    (Sink(Ldap, EVERY), ".search_s .search_ext_s"),
    (Sink(XPath, 0), ".xpath etree.XPath"),
    (
        Sink(Deserialization, 0),
        "pickle.loads pickle.load cPickle.loads marshal.loads dill.loads jsonpickle.decode",
    ),
    (
        Sink(Xml, 0),
        "etree.fromstring etree.parse etree.XML ElementTree.fromstring ElementTree.parse ET.fromstring",
    ),
    (
        Sink(Xml, 0),
        "ET.parse minidom.parseString minidom.parse sax.parseString sax.parse pulldom.parseString",
    ),
    (
        HARMLESS,
        "int float bool len round uuid.UUID uuid.uuid4 ipaddress.ip_address os.urandom .token_hex .hexdigest",
    ),
    (
        HARMLESS,
        ".token_urlsafe url_for .url_for reverse .reverse .b64encode .urlsafe_b64encode .strftime .isoformat",
    ),
    (
        HARMLESS,
        "type path.splitext path.exists path.isfile path.getsize",
    ),
    (
        FOR_HTML,
        "html.escape cgi.escape markupsafe.escape flask.escape bleach.clean",
    ),
    (FOR_URL, "parse.quote parse.quote_plus parse.urlencode"),
    (FOR_PATH, "path.basename secure_filename .secure_filename"),
    (FOR_SHELL, "shlex.quote pipes.quote shlex.join"),
    (FOR_REGEX, "re.escape"),
    (
        Escape(Sinks::of(&[Log, Header, Code])),
        "repr ascii json.dumps",
    ),
    (
        Same,
        "str bytes bytearray list tuple sorted dict json.loads .b64decode .unhexlify unquote .unquote .unquote_plus",
    ),
    (
        Same,
        "textwrap.dedent io.BytesIO io.StringIO BytesIO StringIO path.expanduser os.fspath urlparse .urlparse",
    ),
    (
        Same,
        ".urlsplit compile path.dirname bytes.fromhex sqlalchemy.text",
    ),
    (
        Normalize,
        "path.abspath path.realpath path.normpath path.relpath",
    ),
    (JoinPath, "path.join Path pathlib.Path urljoin .urljoin"),
    (Replace(0, 2), "re.sub"),
    (Check(1), "re.match re.fullmatch re.search"),
    (
        Check(0),
        "path.commonpath path.commonprefix ipaddress.ip_address uuid.UUID int float socket.inet_aton",
    ),
    (TempFolder, "tempfile.gettempdir"),
];
