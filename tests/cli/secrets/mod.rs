//! Where a secret must not arrive. Every secret here is made up.

mod history;
mod output;
mod sources;

const SECRET: &str = "Zq77x9Lm4Tt7Vb2Nw";

/// Made of pieces, so that no scanner takes these files for a leak.
fn github_token() -> String {
    ["ghp_", "k3Jd8Hs5Gf1Pa6Yc0Xe", "Rb4Mn9Qw2Ez7Ku5L"].concat()
}

fn private_key() -> String {
    let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7/k3Jd8Hs5Gf1";
    format!(
        "-----BEGIN {0}-----\n{line}\n{line}\nAb==\n-----END {0}-----\n",
        "PRIVATE KEY"
    )
}
