use std::path::Path;

/// Name parts that mark a `.env` file as a sample without real values.
const SAMPLES: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "ts", "js", "md",
];
const KEY_NAMES: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p8", "p12", "pfx", "ppk"];
/// What `~/.ssh` holds besides private keys.
const PUBLIC_IN_SSH: &[&str] = &[
    "config",
    "known_hosts",
    "authorized_keys",
    "allowed_signers",
    "environment",
    "rc",
];
const CREDENTIALS: &[&str] = &[".aws/credentials", ".netrc", ".pgpass", ".git-credentials"];

/// What a file's name says that it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretsFile {
    /// `NAME=value` lines.
    Dotenv,
    /// A private key or a credentials file.
    Key,
    /// A private key or a public certificate: only the content tells.
    MaybeKey,
}

impl SecretsFile {
    pub fn named(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_dotenv = name
            .strip_prefix(".env")
            .is_some_and(|rest| rest.starts_with(['.', '-', '_']))
            || extension == "env"
            || name == ".dev.vars";
        let in_ssh = path.parent().is_some_and(|folder| folder.ends_with(".ssh"));
        if is_dotenv {
            (!name
                .split(['.', '-', '_'])
                .any(|part| SAMPLES.contains(&part)))
            .then_some(Self::Dotenv)
        } else if extension == "pub" {
            None
        } else if KEY_NAMES.iter().any(|key| name.starts_with(key))
            || CREDENTIALS.iter().any(|end| path.ends_with(end))
        {
            Some(Self::Key)
        } else if KEY_EXTENSIONS.contains(&extension) {
            Some(Self::MaybeKey)
        } else {
            (in_ssh && !PUBLIC_IN_SSH.iter().any(|public| name.starts_with(public)))
                .then_some(Self::MaybeKey)
        }
    }
}

/// Whether the name is that of a `.env` file, a key or a credentials file.
pub fn is_secrets_file(path: &Path) -> bool {
    SecretsFile::named(path).is_some()
}
