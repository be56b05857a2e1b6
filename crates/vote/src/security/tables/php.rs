use super::Role::*;
use super::{FOR_HTML, FOR_PATH, FOR_REGEX, FOR_SHELL, FOR_URL, HARMLESS, Table};
use crate::security::flaw::Flaw::*;

pub const TABLE: Table = &[
    (
        Source,
        "$_GET $_POST $_REQUEST $_COOKIE $request.input $request.get $request.query $request.post",
    ),
    (
        Sink(Sql, 0),
        ".query .exec .prepare mysql_query .whereRaw .orderByRaw .selectRaw DB.raw DB.select DB.statement",
    ),
    (Sink(Sql, 1), "mysqli_query pg_query"),
    (
        Sink(Shell, 0),
        "system exec shell_exec passthru popen proc_open",
    ),
    (Sink(Code, 0), "eval"),
    (
        Sink(Path, 0),
        "file_get_contents file_put_contents fopen readfile unlink file",
    ),
    (Sink(Url, 0), "curl_init Http.get Http.post"),
    (Sink(Redirect, 0), "redirect wp_redirect"),
    (Sink(Header, 0), "header"),
    (Sink(Deserialization, 0), "unserialize"),
    (
        HARMLESS,
        "intval floatval absint count md5 sha1 json_encode filter_var mysqli_real_escape_string esc_sql",
    ),
    (
        FOR_HTML,
        "htmlspecialchars htmlentities esc_html esc_attr e",
    ),
    (FOR_URL, "urlencode rawurlencode esc_url"),
    (FOR_PATH, "basename"),
    (FOR_SHELL, "escapeshellarg"),
    (FOR_REGEX, "preg_quote"),
    (
        Same,
        "trim strtolower strtoupper urldecode base64_decode substr stripslashes",
    ),
    (Normalize, "realpath"),
    (
        Check(0),
        "in_array is_numeric ctype_digit ctype_alnum array_key_exists",
    ),
    (Check(1), "preg_match"),
    (Printf(0), "sprintf"),
];
