//! The commands with which a secret store, a cloud or a platform prints a secret.

use crate::arguments::Syntax;
use crate::programs::data::matched;
use crate::shell::Shell;

/// The options that the patterns ask about, and the usual ones with a value.
const OPTIONS: Syntax = Syntax::gnu(
    "o|output= n|namespace= context= format= query= profile= region= project= vault= template= out-file= fields|field= \
     d|decrypt c|clip i|in-place",
);

/// Programs, and the patterns of `data::table` under which they print a secret.
const STORES: &[(&[&str], &[&str])] = &[
    (
        &["op"],
        &[
            "read !+o|out-file",
            "inject !+o|out-file",
            "..item get +reveal|otp",
            "..item get +format=json",
            "..item get +fields=*password*|*credential*|*secret*|*token*",
            "..document get !+o|out-file",
            "signin +raw",
            "run +no-masking",
        ],
    ),
    (
        &["pass", "gopass"],
        &[
            "show|cat|otp|grep|generate !+c",
            "!+c !ls|list|find|search|insert|add|edit|rm|remove|delete|mv|rename|cp|copy|git|init|sync|version|help|audit|config|mounts|recipients|env *",
        ],
    ),
    (
        &["bw"],
        &[
            "get password|item|notes|totp",
            "list items",
            "export +raw",
            "unlock +raw",
        ],
    ),
    (&["bws"], &["secret get|list"]),
    (&["rbw"], &["get|code"]),
    (&["lpass"], &["show !+c", "export"]),
    (
        &["keepassxc-cli"],
        &["show +s|show-protected|a|attributes", "export"],
    ),
    (&["keyring"], &["get"]),
    (&["secret-tool"], &["lookup|search"]),
    (
        &["security"],
        &[
            "find-generic-password|find-internet-password +w|g",
            "dump-keychain +d",
        ],
    ),
    (
        &["vault", "bao"],
        &[
            "kv get",
            "read|unwrap !sys/*",
            "print token",
            "token create",
        ],
    ),
    (&["sops"], &["+d !+i|o", "decrypt !+i|o"]),
    (
        &["gpg", "gpg2"],
        &[
            "+d !+o",
            "+export-secret-keys|export-secret-key|export-secret-subkeys !+o",
        ],
    ),
    (&["age", "rage"], &["+d !+o"]),
    (&["ansible-vault"], &["view", "decrypt +o=-"]),
    (
        &["doppler"],
        &[
            "secrets download +no-file",
            "secrets !set|delete|upload|download|notes|substitute !+only-names",
            "configure get token",
        ],
    ),
    (
        &["infisical"],
        &[
            "secrets !set|delete|folders|generate-example-env",
            "export !+output-file",
        ],
    ),
    (&["chamber"], &["read|export|env"]),
    (&["aws-vault"], &["export"]),
    (&["dotenvx"], &["get|keypair", "decrypt +stdout"]),
    (
        &["kubectl", "oc", "k"],
        &[
            "..get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets +o=yaml|json|=yaml|=json|*data*|*template-file* !+o=*{.metadata.*|*:.metadata.*|*.items*.metadata.*",
            "..get secret|secrets|secret/*|secrets/* +template=*.data*",
            "..config view +raw|flatten",
            "..create token",
            "view-secret",
            "whoami +t|show-token",
        ],
    ),
    (
        &["aws"],
        &[
            "..secretsmanager get-secret-value|batch-get-secret-value !+query=ARN|Name|Version*|CreatedDate",
            "..ssm get-parameter* +with-decryption",
            "..configure get *secret_access_key|*session_token",
            "..configure export-credentials",
            "..sts get-session-token|get-federation-token|assume-role*",
            "..sso get-role-credentials",
            "..ecr|ecr-public get-login-password|get-authorization-token",
            "..codeartifact get-authorization-token",
            "..iam create-access-key",
            "..kms decrypt",
            "..eks get-token",
            "..rds generate-db-auth-token",
        ],
    ),
    (
        &["gcloud"],
        &[
            "..secrets versions access !+out-file",
            "..auth ..print-*-token",
        ],
    ),
    (
        &["az"],
        &[
            "keyvault secret show !+query=id|name|attributes*|tags*",
            "account get-access-token !+query=expires*|tenant|subscription",
            "..keys list",
            "..credential show|reset",
            "..show-connection-string",
            "ad sp create-for-rbac",
        ],
    ),
    (
        &["gh", "glab"],
        &[
            "auth token",
            "auth status +t|show-token",
            "config get *token",
        ],
    ),
    (&["glab"], &["variable get|export"]),
    (
        &["heroku"],
        &[
            "config",
            "config:get *KEY*|*SECRET*|*TOKEN*|*PASS*|*DATABASE_URL|*REDIS_URL",
            "auth:token|pg:credentials:url|redis:credentials",
        ],
    ),
    (&["fly", "flyctl"], &["auth token", "tokens create"]),
    (&["railway"], &["variables|variable|vars !set|delete !+set"]),
    (&["netlify", "ntl"], &["env:get", "env:list +plain|json"]),
    (
        &["firebase"],
        &["functions:secrets:access|functions:config:get"],
    ),
    (&["supabase"], &["projects api-keys"]),
    (&["wrangler"], &["auth token"]),
    (&["pulumi"], &["+show-secrets", "env open"]),
    (
        &["terraform", "tofu"],
        &["..output *password*|*secret*|*token*|*_key", "..state pull"],
    ),
    (
        &["rails"],
        &["credentials:show|credentials:fetch|secrets:show"],
    ),
    (&["dotnet"], &["user-secrets list"]),
    (&["rclone"], &["config show|dump"]),
    (
        &[
            "git-credential-osxkeychain",
            "git-credential-store",
            "git-credential-manager",
            "docker-credential-desktop",
            "docker-credential-osxkeychain",
            "docker-credential-pass",
        ],
        &["get"],
    ),
];

pub fn prints_secret(shell: &mut Shell, program: &str, words: &[String]) -> bool {
    let mut stores = STORES.iter().filter(|(names, _)| names.contains(&program));
    stores.any(|(_, patterns)| {
        let arguments = OPTIONS.parse(program, words);
        !arguments.has_any("h help")
            && patterns
                .iter()
                .any(|pattern| matched(shell, &arguments, pattern).is_some())
    })
}
