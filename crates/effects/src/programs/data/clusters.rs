//! Infrastructure as code, and Kubernetes.

use super::containers::{copy_out, run_inside};
use super::platforms::FORGETS;
use super::table::Act::{self, Destroys, Overwrites, Spares, SparesIf, Then};
use super::table::{is_among, tool};
use crate::arguments::{Arguments, Syntax};
use crate::programs::Program;
use crate::remote::RemoteTarget;
use crate::shell::Shell;

const PREVIEW: &str = "Show the user what would go, with a plan or a dry run, and let them run it.";
const TEARS_DOWN: Act = Destroys("destroy the infrastructure that it manages, with the data there");
const KUBECTL: Syntax = Syntax::gnu(
    "n|namespace= context= cluster= kubeconfig= user= as= s|server= token= request-timeout= f|filename= k|kustomize= \
     l|selector= field-selector= o|output= c|container= grace-period= timeout= image= v= A|all-namespaces all",
);

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["terraform", "tofu", "terragrunt"],
        Syntax::words(
            "var= var-file= target= replace= out= state= working-dir= terragrunt-working-dir="
        ),
        PREVIEW,
        [
            ("+h", Spares),
            ("plan @out", Overwrites),
            ("plan|show|output|import|fmt|validate", Spares),
            ("workspace new|select", Spares),
            ("..destroy|destroy-all !..-help", TEARS_DOWN),
            ("..apply +destroy", TEARS_DOWN),
            // A saved plan can't be read, so its name must say what it does.
            (
                "..apply !..*no-destroy*|*no_destroy*|*nodestroy*|*non-destr* ..-destroy|*destroy*",
                TEARS_DOWN
            ),
            (
                "..apply @replace",
                Destroys("destroy {} and create it anew, without its data")
            ),
            (
                "taint",
                Destroys("have the next apply destroy {} and create it anew, without its data")
            ),
            ("state rm", Destroys("make the state forget {}")),
            ("state push +force", Destroys("replace the remote state")),
            (
                "workspace delete +force",
                Destroys("delete the workspace {} with its state")
            ),
        ]
    ),
    tool!(
        ["pulumi"],
        Syntax::gnu("s|stack= C|cwd= t|target= replace="),
        PREVIEW,
        [
            ("destroy|down|dn", TEARS_DOWN),
            (
                "stack rm|remove",
                Destroys("delete the stack {} with its state and history")
            ),
            (
                "env|esc rm",
                Destroys("delete the environment {} with its secrets")
            ),
            ("state delete", Destroys("make the state forget {}")),
            (
                "up @replace",
                Destroys("destroy {} and create it anew, without its data")
            ),
        ]
    ),
    tool!(
        [
            "cdk",
            "aws-cdk",
            "cdktf",
            "sam",
            "serverless",
            "sls",
            "sst",
            "azd",
            "amplify",
            "ampx",
            "copilot",
            "eb"
        ],
        Syntax::gnu("profile= region= s|stage= a|app= c|context|config= p|prompt="),
        PREVIEW,
        [
            ("destroy|delete|remove|down|terminate", TEARS_DOWN),
            ("app|env|svc|sandbox delete|remove", TEARS_DOWN),
            ("state remove", Destroys("make the state forget {}")),
            ("secret remove", FORGETS),
            (
                "shell *",
                Then(|shell, arguments, _| _ = shell.run_child(&arguments.rest(1)))
            ),
        ]
    ),
    tool!(
        ["kubectl", "oc", "kubecolor"],
        KUBECTL,
        "Show the user what would go with --dry-run=client, and let them run it.",
        [
            ("exec|rsh", Then(exec)),
            ("cp", Then(copy_out)),
            ("delete !+all|A", SparesIf(come_back)),
            (
                "delete @f|k",
                Destroys("delete from the cluster all that {} describes")
            ),
            (
                "delete",
                Destroys("delete {} from the cluster, with any data held there")
            ),
            (
                "replace +force",
                Destroys("delete the resources and create them anew")
            ),
            (
                "apply +prune",
                Destroys("delete the resources that the files don't describe")
            ),
        ]
    ),
    tool!(
        ["helm", "helmfile", "skaffold"],
        Syntax::gnu(
            "n|namespace= kube-context= kubeconfig= timeout= f|file= e|environment= l|selector="
        ),
        PREVIEW,
        [(
            "uninstall|delete|del|un|destroy",
            Destroys("remove the release {} with its resources and history")
        ),]
    ),
    tool!(
        [
            "eksctl", "kops", "kind", "k3d", "minikube", "kubeadm", "talosctl"
        ],
        Syntax::gnu("n|name= p|profile= r|region="),
        PREVIEW,
        [
            (
                "kubectl",
                Then(|shell, arguments, _| _ = shell.run_child(&arguments.rest(0)))
            ),
            (
                "delete|reset",
                Destroys("delete the cluster or its nodes, with their volumes")
            ),
            (
                "cluster delete|del|rm",
                Destroys("delete the cluster {} with its volumes")
            ),
            (
                "node delete",
                Destroys("delete the node {} with its volumes")
            ),
        ]
    ),
    tool!(
        ["argocd"],
        Syntax::gnu(
            "server= auth-token= config= argocd-context= kube-context= N|app-namespace= l|selector= kind="
        ),
        PREVIEW,
        [
            (
                "app|appset delete !+cascade=false",
                Destroys("delete {} with all that it has deployed")
            ),
            (
                "app delete-resource !+kind=Pod|Job|ReplicaSet",
                Destroys("delete a resource of {} with any data there")
            ),
            (
                "app sync +prune",
                Destroys("delete the resources that the repository doesn't describe")
            ),
        ]
    ),
    tool!(
        ["flux", "velero"],
        Syntax::gnu("n|namespace= context= kubecontext= kubeconfig="),
        PREVIEW,
        [
            (
                "delete kustomization|ks|helmrelease|hr",
                Destroys("delete {} with all that it has deployed")
            ),
            ("backup delete", Destroys("delete backups {}")),
            ("delete backup", Destroys("delete backups {}")),
            (
                "uninstall",
                Destroys("remove the controller from the cluster, with its resources and secrets")
            ),
        ]
    ),
    tool!(
        ["vault", "bao", "consul"],
        Syntax::words("mount= address= namespace= versions="),
        "Read the values and store them elsewhere first.",
        [
            ("+output-curl-string|output-policy", Spares),
            (
                "delete */metadata/*",
                Destroys("destroy every version of a secret")
            ),
            (
                "namespace delete",
                Destroys("delete the namespace {} with its secrets")
            ),
            (
                "operator raft snapshot restore",
                Destroys("replace every secret with an earlier state")
            ),
            ("kv destroy", Destroys("destroy versions of the secret {}")),
            (
                "kv metadata delete",
                Destroys("destroy every version of the secret {}")
            ),
            ("kv delete +recurse", Destroys("delete every key under {}")),
            ("secrets disable", Destroys("delete every secret under {}")),
        ]
    ),
];

/// Whether the resources, as `KIND NAME…` or `KIND/NAME…`, are all of kinds that hold nothing of their own.
fn come_back(_: &mut Shell, _: &Arguments, resources: &[&str]) -> bool {
    const ROUTINE: &str = "po|pod|pods|job|jobs|job.batch|jobs.batch|rs|replicaset|replicasets|ev|event|events|lease|leases";
    let has_kinds = resources.first().is_some_and(|first| first.contains('/'));
    let named = if has_kinds {
        resources
    } else {
        resources.get(..1).unwrap_or_default()
    };
    let mut kinds = named
        .iter()
        .flat_map(|resource| resource.split('/').next().unwrap_or_default().split(','));
    !named.is_empty() && kinds.all(|kind| is_among(ROUTINE, &kind.to_lowercase()))
}

fn exec(shell: &mut Shell, arguments: &Arguments, operands: &[&str]) {
    let Some((pod, rest)) = operands.split_first() else {
        return;
    };
    let command = arguments
        .separator
        .and_then(|start| arguments.operands.get(start..))
        .unwrap_or(rest);
    run_inside(
        shell,
        RemoteTarget {
            name: format!("the pod {}", shell.display(pod)),
            ..RemoteTarget::default()
        },
        command,
        &[],
    );
}
