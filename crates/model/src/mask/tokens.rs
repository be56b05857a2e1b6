//! Tokens that their issuer gives a prefix.

use super::in_word;
use super::values::{is_mostly_words, is_placeholder, is_typed, long_runs};

pub(super) const MAX_TOKEN_BYTES: usize = 8192;
pub(super) const WEB_TOKEN: &str = "JSON web token";

/// Prefixes, the least length of the whole token, and the issuer.
const TOKENS: &[(&[&str], usize, &str)] = &[
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        24,
        "GitHub token",
    ),
    (
        &[
            "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glagent-",
        ],
        24,
        "GitLab token",
    ),
    (&["sk-ant-"], 24, "Anthropic key"),
    (&["sk-"], 23, "API key"),
    (
        &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"],
        20,
        "Stripe key",
    ),
    (
        &[
            "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xapp-",
        ],
        20,
        "Slack token",
    ),
    (&["AKIA", "ASIA"], 20, "AWS access key"),
    (&["AIza", "GOCSPX-", "ya29."], 30, "Google key"),
    (&["npm_"], 36, "npm token"),
    (&["pypi-Ag"], 50, "PyPI token"),
    (&["rubygems_"], 50, "RubyGems key"),
    (&["hf_"], 33, "Hugging Face token"),
    (
        &["xai-", "gsk_", "pplx-", "nvapi-", "r8_", "lsv2_"],
        40,
        "API key",
    ),
    (&["SG."], 50, "SendGrid key"),
    (&["xkeysib-"], 60, "Brevo key"),
    (&["dop_v1_", "doo_v1_", "dor_v1_"], 40, "DigitalOcean token"),
    (&["dckr_pat_"], 30, "Docker token"),
    (
        &["shpat_", "shpss_", "shpca_", "shppa_"],
        30,
        "Shopify token",
    ),
    (&["sq0atp-", "sq0csp-"], 28, "Square token"),
    (&["sbp_", "sb_secret_"], 30, "Supabase key"),
    (
        &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"],
        40,
        "PlanetScale token",
    ),
    (&["hvs.", "hvb."], 28, "Vault token"),
    (&["dp.pt.", "dp.st.", "dp.sa."], 45, "Doppler token"),
    (&["ops_eyJ"], 100, "1Password token"),
    (&["AGE-SECRET-KEY-"], 40, "age key"),
    (&["ATATT3"], 100, "Atlassian token"),
    (&["lin_api_"], 40, "Linear key"),
    (&["ntn_"], 45, "Notion token"),
    (&["PMAK-"], 60, "Postman key"),
    (&["pul-"], 44, "Pulumi token"),
    (&["sntrys_", "sntryu_"], 60, "Sentry token"),
    (&["glsa_", "glc_"], 36, "Grafana token"),
    (&["HRKU-"], 40, "Heroku key"),
    (&["fo1_", "fm2_"], 45, "Fly.io token"),
    (&["tskey-"], 30, "Tailscale key"),
    (&["AKCp"], 70, "Artifactory key"),
    (&["eyJ"], 40, WEB_TOKEN),
];

/// The issuer and the least length of the tokens that start as `text` does.
pub(super) fn by_prefix(text: &str) -> Option<(&'static str, usize)> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let &(_, least, issuer) = TOKENS.iter().find(|(prefixes, ..)| starts(prefixes))?;
    Some((issuer, least))
}

/// As much of the start of `text` as a token could take up.
pub(super) fn candidate(text: &str) -> &str {
    let bytes = text.bytes().take(MAX_TOKEN_BYTES);
    let length = bytes
        .take_while(|&byte| in_word(byte) || byte == b'.')
        .count();
    text[..length].trim_end_matches('.')
}

/// The issuer and the length of the token that `text` starts with.
pub(super) fn token(text: &str) -> Option<(&'static str, usize)> {
    let (issuer, least) = by_prefix(text)?;
    let token = candidate(text);
    // Prose and identifiers, such as `npm_config_cache` or `sk-learn-is-a-library`, lack a long random part.
    let is_random =
        |part: &str| part.len() >= 10 && part.bytes().any(|byte| !byte.is_ascii_lowercase());
    (token.len() >= least && token.split(['-', '_', '.']).any(is_random))
        .then_some((issuer, token.len()))
}

/// Whether an issuer made the token, and not someone who wrote a test or a manual.
pub(super) fn is_issued(token: &str, issuer: &str) -> bool {
    // Any JSON in base64 starts as a web token does, such as a source map or a page's cursor.
    if issuer == WEB_TOKEN && token.split('.').count() != 3 {
        return false;
    }
    let mut runs = long_runs(token, 12, |byte| byte.is_ascii_alphanumeric());
    let is_random = |run: &str| {
        let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
        !is_typed(run) && (is_hex || !is_mostly_words(run.as_bytes()))
    };
    !is_placeholder(token) && runs.any(|run| is_random(&token[run]))
}
