//! Hosting platforms and hosted databases.

use super::migrations::FORCES;
use super::table::Act::{
    self, Destroys, Overwrites, Runs, RunsRemotely, RunsSql, RunsSqlFiles, RunsSqlInput, Spares,
    Then, Uploads,
};
use super::table::{owned, tool};
use crate::arguments::Syntax;
use crate::programs::Program;

const EXPORT: &str = "Export the data first, and let the user run it.";
const DELETES: Act = Destroys("delete {} from the platform, with any data that it holds");
const EMPTIES: Act = Destroys("delete all data in the database");
const RESTORES: Act = Destroys("replace the data of {} with an earlier state");
pub const FORGETS: Act = Destroys("delete the secret {}, whose value may exist nowhere else");

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["vercel", "vc"],
        Syntax::gnu("t|token= S|scope= cwd= environment= git-branch= project="),
        EXPORT,
        [
            (
                "env pull !*",
                Then(|shell, _, _| shell.overwrite_argument(".env.local"))
            ),
            ("env pull", Overwrites),
            ("env rm|remove", FORGETS),
            ("env run", Runs),
            ("rm|remove", DELETES),
            ("global-config|vcr rm|remove|delete", DELETES),
            (
                "project|projects|domains|domain|dns|blob|integration-resource|ir ..rm|remove|del|delete-store|empty-store",
                DELETES
            ),
        ]
    ),
    tool!(
        ["netlify", "ntl", "netlify-cli"],
        Syntax::gnu("auth= filter= query="),
        EXPORT,
        [
            ("sites:delete|blobs:delete|addons:delete", DELETES),
            ("env:unset|env:delete|env:remove", FORGETS),
            (
                "env:import +r|replace-existing",
                Destroys("replace all of the site's variables")
            ),
            ("api deleteSite|deleteDnsZone", DELETES),
            ("database|db reset", EMPTIES),
            ("database|db connect @query", RunsSql),
        ]
    ),
    tool!(
        ["fly", "flyctl"],
        Syntax::gnu("a|app= c|config= t|access-token= C|command="),
        EXPORT,
        [
            ("destroy", DELETES),
            (
                "apps|app|volumes|volume|vol|v|machine|machines|m|postgres|pg|mpg|redis|storage|orgs destroy|delete|remove|rm",
                DELETES
            ),
            ("secrets unset", FORGETS),
            ("extensions|ext ..destroy", DELETES),
            ("ssh console @C", RunsRemotely),
            ("postgres|pg|mpg connect", RunsSqlInput),
        ]
    ),
    tool!(
        ["heroku"],
        Syntax::gnu("a|app= r|remote= c|command|confirm= f|file="),
        EXPORT,
        [
            (
                "destroy|apps:destroy|apps:delete|addons:destroy|addons:remove|pg:backups:delete|spaces:destroy",
                DELETES
            ),
            ("data:pg:destroy", DELETES),
            ("pg:reset", EMPTIES),
            (
                "pg:backups:restore|pg:copy",
                Destroys("replace all data in the target database")
            ),
            ("config:unset|config:remove", FORGETS),
            ("*pg:psql|psql @c", RunsSql),
            ("*pg:psql|psql @f", RunsSqlFiles),
            ("*pg:psql|psql !+c|f", RunsSqlInput),
            (
                "redis:cli",
                Then(|shell, _, _| _ = shell.run_child(&["redis-cli".into()]))
            ),
            ("run|run:detached", RunsRemotely),
        ]
    ),
    tool!(
        ["railway"],
        Syntax::leading(""),
        EXPORT,
        [
            ("!run|local|ssh ..--help", Spares),
            ("delete", DELETES),
            ("down", Destroys("take the service's deployment down")),
            (
                "volume|volumes|environment|env|service|project|bucket ..delete|remove|rm",
                DELETES
            ),
            (
                "functions|function|func|fn|funcs|fns ..delete|remove|rm",
                DELETES
            ),
            ("variable|variables|vars|var ..delete|remove|rm", FORGETS),
            ("postgres ..backup delete", DELETES),
            ("postgres ..backup restore", RESTORES),
            (
                "run|local",
                Then(|shell, arguments, _| {
                    let words = arguments.rest(1);
                    shell.run_child(
                        &Syntax::leading("s|service= e|environment= p|project=")
                            .parse("railway", &words)
                            .rest(0),
                    );
                })
            ),
            ("ssh ..--", RunsRemotely),
            ("ssh !..--", RunsRemotely),
            (
                "connect",
                Then(|shell, _, _| _ = shell.run_child(&["psql".into()]))
            ),
        ]
    ),
    tool!(
        ["firebase", "firebase-tools"],
        Syntax::gnu("P|project= token= c|config="),
        EXPORT,
        [
            (
                "firestore:delete|firestore:bulkdelete|firestore:databases:delete|firestore:backups:delete|database:remove",
                DELETES
            ),
            (
                "hosting:sites:delete|functions:delete|apphosting:backends:delete",
                DELETES
            ),
            ("database:set /", EMPTIES),
            // One record lies at least two levels down.
            (
                "database:set !/*/*",
                Destroys("replace all that a list in the database holds")
            ),
            ("functions:secrets:destroy|functions:config:unset", FORGETS),
            ("dataconnect:sql:migrate +f|force", FORCES),
            (
                "emulators:exec",
                Then(|shell, _, lines| lines.iter().for_each(|line| _ = shell.run_line(line)))
            ),
        ]
    ),
    tool!(
        ["wrangler"],
        Syntax::gnu("e|env= c|config= command= f|file= name= namespace-id= binding="),
        EXPORT,
        [
            // The local state is a simulation, and is what `d1 execute` uses unless told otherwise.
            ("+local", Spares),
            ("d1 execute +remote @command", RunsSql),
            ("d1 execute +remote @f", RunsSqlFiles),
            ("d1 time-travel restore", RESTORES),
            ("r2 object put @f", Uploads),
            ("r2 object get @f", Overwrites),
            ("..secret delete", FORGETS),
            ("..auth|cors|notification|subscription delete", Spares),
            ("kv key delete", Spares),
            ("kv:key delete", Spares),
            ("..delete|purge", DELETES),
        ]
    ),
    tool!(
        ["supabase"],
        Syntax::gnu("workdir= db-url= project-ref= f|file= profile= o|output="),
        "Apply only the new migrations with supabase migration up, or run supabase db dump first.",
        [
            ("db reset", EMPTIES),
            (
                "migration|migrations down",
                Destroys("reset the database to an earlier migration, deleting all its data")
            ),
            (
                "stop +no-backup",
                Destroys("delete the local database's volumes")
            ),
            ("db dump @f", Overwrites),
            ("db query @f", RunsSqlFiles),
            ("db query !*", RunsSqlInput),
            ("db query", RunsSql),
            ("projects|branches|functions delete", DELETES),
            ("backups restore", RESTORES),
            ("storage rm", DELETES),
            ("secrets unset", FORGETS),
        ]
    ),
    tool!(
        ["neonctl", "neon", "pscale", "turso"],
        Syntax::gnu("project-id= org= o|output= query= proxy= c|config-path="),
        EXPORT,
        [
            ("db shell *", RunsSql),
            ("..shell", RunsSqlInput),
            ("sql @query", RunsSql),
            ("+preserve-under-name", Spares),
            ("branches|branch restore", RESTORES),
            (
                "database|db restore-dump +overwrite-tables",
                Destroys("drop each table before it restores it")
            ),
            (
                "project*|database*|db|branch*|backup*|group|org delete|destroy|rm|reset",
                DELETES
            ),
        ]
    ),
    tool!(
        ["upstash"],
        Syntax::gnu("db-url= db-token= db-id= email= api-key="),
        EXPORT,
        [
            ("redis|vector|search delete", DELETES),
            ("redis backup delete", DELETES),
            (
                "redis backup restore",
                Destroys("replace the database's keys with a backup")
            ),
            (
                "redis exec",
                Then(|shell, _, words| _ =
                    shell.run_child(&[owned(&["redis-cli"]), owned(words)].concat()))
            ),
        ]
    ),
    tool!(
        ["render"],
        Syntax::gnu("o|output= c|command="),
        EXPORT,
        [
            (
                "..services|service|postgres|pg|keyvalues|keyvalue|kv|objects delete",
                DELETES
            ),
            ("psql @c", RunsSql)
        ]
    ),
    tool!(
        ["koyeb"],
        Syntax::gnu("o|output= c|config= token= organization="),
        EXPORT,
        [
            (
                "app*|a|service*|svc|s|database*|db|volume*|vol|snapshot*|compose delete",
                DELETES
            ),
            ("secret*|sec delete", FORGETS),
        ]
    ),
    tool!(
        ["modal"],
        Syntax::gnu("e|env= profile="),
        EXPORT,
        [
            ("volume|nfs|dict|queue|environment delete|rm|clear", DELETES),
            ("secret delete", FORGETS)
        ]
    ),
    tool!(["dokku"], Syntax::gnu(""), EXPORT, [("*:destroy", DELETES)]),
    tool!(
        ["convex"],
        Syntax::gnu("table="),
        EXPORT,
        [(
            "import +replace|replace-all",
            Destroys("replace the tables' documents")
        )]
    ),
    tool!(
        ["foreman", "honcho"],
        Syntax::leading("e|env="),
        EXPORT,
        [("run", Runs)]
    ),
];
