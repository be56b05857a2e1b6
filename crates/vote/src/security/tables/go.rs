use super::Role::*;
use super::{EVERY, FOR_HTML, FOR_PATH, FOR_REGEX, FOR_SHELL, FOR_URL, HARMLESS, Table};
use crate::security::flaw::Flaw::*;

pub const TABLE: Table = &[
    (
        Source,
        "request.FormValue request.PostFormValue request.Form request.PostForm request.PathValue request.Body",
    ),
    (
        Source,
        "request.URL.Query request.URL.Path request.URL.RawQuery request.Header.Get request.Cookie request.FormFile",
    ),
    (
        Source,
        "request.Referer request.UserAgent mux.Vars chi.URLParam context.Query context.DefaultQuery context.Param",
    ),
    (
        Source,
        "context.Params context.PostForm context.QueryParam context.FormValue context.GetHeader context.FormFile",
    ),
    (
        Sink(Sql, 0),
        ".Query .QueryRow .Exec .Prepare .Raw .Where .Order .Queryx",
    ),
    (
        Sink(Sql, 1),
        ".QueryContext .QueryRowContext .ExecContext .PrepareContext",
    ),
    (
        Sink(Path, 0),
        "os.Open os.OpenFile os.Create os.ReadFile os.WriteFile os.Remove os.RemoveAll os.ReadDir",
    ),
    (
        Sink(Path, 0),
        "ioutil.ReadFile ioutil.WriteFile ioutil.ReadDir context.File",
    ),
    (Sink(Path, 1), ".SaveUploadedFile"),
    (Sink(Path, 2), "http.ServeFile"),
    (
        Sink(Url, 0),
        "http.Get http.Post http.Head http.PostForm client.Get client.Post Client.Get Client.Post",
    ),
    (Sink(Url, 1), "http.NewRequest"),
    (Sink(Url, 2), "http.NewRequestWithContext"),
    (Sink(Redirect, 2), "http.Redirect"),
    (Sink(Redirect, 1), "context.Redirect"),
    (Sink(Markup, 0), "response.Write template.HTML template.JS"),
    (
        Sink(Template, 0),
        "template.New().Parse text_template.New().Parse",
    ),
    (
        Sink(Regex, 0),
        "regexp.Compile regexp.MustCompile regexp.MatchString regexp.Match",
    ),
    (
        Sink(Log, EVERY),
        ".Print .Printf .Println .Fatalf .Infof .Warnf .Errorf .Debugf",
    ),
    (
        Sink(Header, 1),
        "Header().Set Header().Add header.Set header.Add headers.Set context.Header",
    ),
    (
        Sink(XPath, 1),
        "xmlquery.Find xmlquery.FindOne xmlquery.Query xmlquery.QueryAll htmlquery.Find",
    ),
    (
        Sink(XPath, 0),
        "xpath.Compile xpath.MustCompile xmlpath.Compile xmlpath.MustCompile",
    ),
    (
        HARMLESS,
        "len int int64 strconv.Atoi strconv.Itoa strconv.ParseInt strconv.ParseFloat strconv.Quote net.ParseIP",
    ),
    (
        HARMLESS,
        "filepath.Ext uuid.Parse uuid.New uuid.NewString .EncodeToString",
    ),
    (FOR_HTML, "html.EscapeString template.HTMLEscapeString"),
    (FOR_URL, "url.QueryEscape url.PathEscape"),
    (FOR_PATH, "filepath.Base path.Base"),
    (FOR_SHELL, "shellescape.Quote"),
    (FOR_REGEX, "regexp.QuoteMeta"),
    (
        Same,
        "string strings.TrimSpace strings.Trim strings.TrimPrefix strings.TrimSuffix strings.TrimLeft url.Parse",
    ),
    (
        Same,
        "strings.TrimRight strings.ToLower strings.ToUpper strings.Split strings.Fields strings.Join io.ReadAll",
    ),
    (
        Same,
        "ioutil.ReadAll url.QueryUnescape url.PathUnescape url.ParseRequestURI filepath.FromSlash filepath.Dir",
    ),
    (Same, "bytes.Repeat os.FileMode fs.FileMode"),
    (
        Normalize,
        "filepath.Clean filepath.Abs filepath.EvalSymlinks path.Clean",
    ),
    (CleanJoin, "filepath.Join path.Join"),
    (
        Printf(0),
        "fmt.Sprintf .Printf .Fatalf .Infof .Warnf .Errorf .Debugf",
    ),
    (Printf(1), "fmt.Fprintf"),
    (Replace(1, 0), "strings.Replace strings.ReplaceAll"),
    (
        Check(0),
        "filepath.IsLocal strconv.Atoi strconv.ParseInt net.ParseIP uuid.Parse",
    ),
    (Check(1), "regexp.MatchString slices.Contains filepath.Rel"),
    (Method("startswith"), "strings.HasPrefix"),
    (Method("endswith"), "strings.HasSuffix"),
    (
        Method("includes"),
        "strings.Contains strings.ContainsAny strings.ContainsRune strings.Index",
    ),
    (TempFolder, "os.TempDir"),
    (Zeros, "make"),
];
