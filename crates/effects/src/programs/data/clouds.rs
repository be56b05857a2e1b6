//! The large clouds, whose hundreds of services share a few verbs.

use super::storage::{LIST_FIRST, copy, mirror};
use super::table::Act::{
    self, Destroys, Overwrites, RunsRemotely, RunsSql, RunsSqlFiles, RunsSqlInput, Spares, Then,
    Uploads,
};
use super::table::tool;
use crate::arguments::{Arguments, Syntax};
use crate::programs::Program;
use crate::shell::Shell;

const SNAPSHOT: &str =
    "Show the user what would go, take a snapshot or a copy, and let them run it.";
const DELETES: Act = Destroys("delete the cloud resource {} with any data that it holds");
const REWINDS: Act = Destroys("replace the data of {} with an earlier state");
const AWS: Syntax = Syntax::gnu(
    "region= profile= output= query= endpoint-url= color= ca-bundle= cli-read-timeout= cli-connect-timeout= exclude= \
     include= acl= storage-class= cache-control= content-type= sse= sql= query-string= statement= body= bucket= key= \
     grants= sse-c= sse-c-key= sse-kms-key-id= website-redirect= content-disposition= content-encoding= \
     content-language= source-region= expires= metadata= metadata-directive= expected-size= page-size= \
     request-payer= checksum-mode= checksum-algorithm= range= version-id=",
);
const GCLOUD: Syntax = Syntax::gnu(
    "project= account= configuration= format= filter= zone= region= location= verbosity= command= x|exclude= \
     impersonate-service-account= ddl= ddl-file= sql= n|no-clobber j|gzip-in-flight= z|gzip-local= s|storage-class= \
     manifest-path= cache-control= content-type=",
);
const AZ: Syntax = Syntax::gnu(
    "n|name= g|resource-group= subscription= o|output= query= m|method= f|file= mode= delete-destination=",
);

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["aws"],
        AWS,
        SNAPSHOT,
        [
            (
                "+endpoint-url=*//localhost:4566*|*//127.0.0.1:4566*",
                Spares
            ),
            ("s3 rm", Destroys("delete {}")),
            // Without the option, only an empty bucket goes.
            ("s3 rb +force", Destroys("delete the bucket {}")),
            ("s3 cp|mv|sync", Then(copy)),
            ("s3 sync +delete", Then(mirror)),
            ("s3api get-object", Overwrites),
            ("s3api put-object @body", Uploads),
            (
                "* !create-*|update-* @sql|query-string|statement",
                Then(aws_sql)
            ),
            ("redshift-data batch-execute-statement +sqls", Then(aws_sql)),
            ("* terminate-job|terminate-client-vpn-connections", Spares),
            (
                "* delete-tags*|delete-*-tagging|delete-message|delete-message-batch|delete-change-set|terminate-session",
                Spares
            ),
            // These take a setting away, and leave the data.
            ("logs delete-retention-policy|delete-*-filter", Spares),
            (
                "* delete-*-lifecycle|delete-lifecycle-policy|delete-*-cors|delete-function-concurrency",
                Spares
            ),
            (
                "* delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|purge-*",
                DELETES
            ),
            (
                "* deregister-image|schedule-key-deletion|close-account",
                DELETES
            ),
            (
                "* backtrack-db-cluster|rebuild-environment|rebuild-workspaces|restore-workspace",
                REWINDS
            ),
        ]
    ),
    tool!(
        ["gcloud"],
        GCLOUD,
        SNAPSHOT,
        [
            ("config|topic|auth|components|help", Spares),
            // What follows a verb that only reads is a name or a filter.
            ("* read|list|describe|search|tail", Spares),
            ("* * read|list|describe|search|tail", Spares),
            ("..storage rm", Destroys("delete {}")),
            ("..storage cp|mv|rsync", Then(copy)),
            (
                "..storage rsync +delete-unmatched-destination-objects",
                Then(mirror)
            ),
            ("..ssh @command", RunsRemotely),
            ("@ddl|sql", RunsSql),
            ("@ddl-file", RunsSqlFiles),
            ("..sql connect", RunsSqlInput),
            ("..tags delete", Spares),
            (
                "..delete|destroy|bulk-delete|purge|delete-instances|delete-all|delete-now|delete-version",
                DELETES
            ),
            ("..sql instances restore-backup", REWINDS),
            (
                "..sql backups restore",
                Destroys("replace the instance's data with a backup")
            ),
        ]
    ),
    tool!(
        ["bq"],
        Syntax::words(
            "project_id= dataset_id= location= format= api= apilog= bigqueryrc= job_id= destination_table= max_rows= \
             parameter= label= maximum_bytes_billed="
        ),
        LIST_FIRST,
        [
            ("rm", Destroys("delete {} with its rows")),
            ("truncate +overwrite", REWINDS),
            (
                "cp +f|force !+a|append_table|n|no_clobber",
                Destroys("replace the rows of a table")
            ),
            ("query +dry_run", Spares),
            (
                "load|query +replace",
                Destroys("replace the rows of a table")
            ),
            ("query !*", RunsSqlFiles),
            (
                "query",
                Then(|shell, _, words| super::run_sql(shell, &words.join(" ")))
            ),
        ]
    ),
    tool!(
        ["az"],
        AZ,
        SNAPSHOT,
        [
            ("config|extension|tag|find|alias|cache", Spares),
            ("..list|show|exists", Spares),
            ("cdn|afd endpoint purge", Spares),
            ("storage message delete", Spares),
            ("storage ..upload @f", Uploads),
            ("storage ..download @f", Overwrites),
            ("..delete|delete-batch|purge @n", DELETES),
            ("..delete|delete-batch|purge", DELETES),
            ("storage remove", DELETES),
            (
                "storage ..blob sync !+delete-destination=false",
                Destroys("delete the blobs that the source lacks")
            ),
            ("rest +m=delete|DELETE", DELETES),
            (
                // Only here is `-w` short for `--what-if`. Elsewhere it names a workspace.
                "..deployment ..create +mode=Complete|complete !+w",
                Destroys("delete the resources that the template doesn't describe")
            ),
        ]
    ),
    tool!(
        [
            "doctl",
            "hcloud",
            "linode-cli",
            "vultr-cli",
            "scw",
            "oci",
            "openstack",
            "ibmcloud",
            "civo",
            "databricks"
        ],
        Syntax::gnu("t|access-token= context= o|output= profile="),
        SNAPSHOT,
        [
            ("auth|context|config", Spares),
            ("..tag|tags|ssh-key|label|kubeconfig", Spares),
            (
                "..delete|del|rm|destroy|terminate|bulk-delete|delete-dangerous|rebuild",
                DELETES
            ),
            // As doctl's first or second word, `d` is short for databases or droplet.
            ("compute * d", DELETES),
            ("compute droplet-action|da restore", REWINDS),
            ("..backups-restore|rollback-snapshot", REWINDS),
            (
                "instance|instances|kubernetes|k3s|k8s|volume|volumes|database|db remove",
                DELETES
            ),
        ]
    ),
];

/// Any parameter of `aws` can be read from a file.
fn aws_sql(shell: &mut Shell, _: &Arguments, values: &[&str]) {
    for value in values {
        let sql = value
            .strip_prefix("file://")
            .map_or_else(|| (*value).into(), |file| shell.read_argument(file));
        super::run_sql(shell, &sql);
    }
}
