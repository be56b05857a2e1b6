use super::Role::*;
use super::{FOR_HTML, FOR_PATH, FOR_REGEX, FOR_SHELL, FOR_URL, HARMLESS, Table};
use crate::security::flaw::Flaw::*;

pub const TABLE: Table = &[
    (
        Source,
        "params cookies request.params request.query_parameters request.referer request.raw_post",
    ),
    (
        Sink(Sql, 0),
        ".find_by_sql .execute .exec_query .select_all .order .reorder .group .having .joins Arel.sql",
    ),
    (
        Sink(Shell, 0),
        "system exec spawn IO.popen Open3.capture2 Open3.capture3 Open3.popen3 Kernel.system",
    ),
    (
        Sink(Code, 0),
        "eval instance_eval .instance_eval .class_eval",
    ),
    (
        Sink(Path, 0),
        "send_file File.read File.open File.write File.delete File.binread IO.read FileUtils.rm FileUtils.rm_rf",
    ),
    (
        Sink(Url, 0),
        "URI.open HTTP.get HTTP.get_response HTTParty.get Faraday.get RestClient.get",
    ),
    (Sink(Redirect, 0), "redirect_to redirect"),
    (Sink(Markup, 0), "raw"),
    (Sink(Template, 0), "ERB.new"),
    (Sink(Regex, 0), "Regexp.new"),
    (
        Sink(Deserialization, 0),
        "Marshal.load YAML.unsafe_load Psych.unsafe_load",
    ),
    (HARMLESS, "Integer Float .to_i .to_f"),
    (FOR_HTML, "h html_escape CGI.escapeHTML Util.html_escape"),
    (FOR_URL, "CGI.escape URI.encode_www_form_component"),
    (FOR_PATH, "File.basename"),
    (FOR_SHELL, "Shellwords.escape"),
    (FOR_REGEX, "Regexp.escape"),
    (Same, "URI URI.parse Base64.decode64"),
    (Normalize, "File.expand_path File.realpath"),
    (JoinPath, "File.join"),
    (Printf(0), "format sprintf"),
];
