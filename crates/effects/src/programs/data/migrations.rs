//! The resets of frameworks and migration tools. Undoing the last migration is routine; undoing them all is not.

use super::addresses::is_throwaway;
use super::consoles;
use super::table::Act::{
    self, Destroys, Overwrites, Runs, RunsSql, RunsSqlFiles, RunsSqlInput, Spares, SparesIf, Then,
};
use super::table::{is_among, owned, tool};
use crate::arguments::{Arguments, Syntax};
use crate::paths::base_name;
use crate::programs::Program;
use crate::shell::Shell;

const FORWARD: &str = "Apply only the new migrations, or dump the data first.";
const EMPTIES: Act = Destroys("delete all data in the database");
const REVERTS: Act = Destroys("revert every migration, dropping the tables with their data");
pub const FORCES: Act =
    Destroys("change the schema without asking, dropping the tables and columns that don't fit");
const THROWAWAY: (&str, Act) = ("", SparesIf(uses_throwaway));
const NODE_TEST: (&str, Act) = ("$NODE_ENV=test !$DATABASE_URL", Spares);

pub const PROGRAMS: &[Program] = &[
    tool!(
        ["prisma"],
        Syntax::gnu("schema= config= file= url= name= shadow-database-url="),
        FORWARD,
        [
            ("migrate diff @shadow-database-url", SparesIf(is_shadow)),
            (
                "migrate diff @shadow-database-url",
                Destroys("empty the database that is given as the shadow database")
            ),
            THROWAWAY,
            ("migrate reset", EMPTIES),
            ("db push +force-reset", EMPTIES),
            ("db push +accept-data-loss", FORCES),
            ("db drop", EMPTIES),
            ("db execute @file", RunsSqlFiles),
            ("db execute +stdin", RunsSqlFiles),
        ]
    ),
    tool!(
        ["drizzle-kit"],
        Syntax::gnu("config= url="),
        FORWARD,
        [THROWAWAY, ("push|push:* +force", FORCES)]
    ),
    tool!(
        ["rails", "rake"],
        Syntax::gnu("e|environment= f= n|dry-run"),
        FORWARD,
        [
            THROWAWAY,
            (
                "$RAILS_ENV=test !$DATABASE_URL !..RAILS_ENV=*|*:all",
                Spares
            ),
            ("!..*:all ..RAILS_ENV=test !$DATABASE_URL", Spares),
            ("+e=test !$DATABASE_URL", Spares),
            ("runner|r", Then(consoles::ruby)),
            (
                "console|c !+s|sandbox",
                Then(|shell, arguments, _| consoles::ruby(shell, arguments, &[]))
            ),
            ("dbconsole|db", RunsSqlInput),
            ("generate|g|destroy|d|test|routes|runner|r", Spares),
            ("+T|D|tasks|describe", Spares),
            (
                "..db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset*|db:seed:replant",
                EMPTIES
            ),
            (
                "..db:schema:load*|db:structure:load*|db:setup*",
                Destroys("drop every table and create it anew")
            ),
            (
                "..db:fixtures:load",
                Destroys("replace the tables' rows with fixtures")
            ),
            ("..db:migrate* ..VERSION=0", REVERTS),
            ("..db:migrate* $VERSION=0", REVERTS),
        ]
    ),
    tool!(
        ["manage.py", "django-admin"],
        Syntax::gnu(
            "settings= database= pythonpath= c|command= v|verbosity= i|interface= o|output="
        ),
        FORWARD,
        [
            THROWAWAY,
            ("+settings=*.test|*.testing|*_test|*test_settings", Spares),
            (
                "$DJANGO_SETTINGS_MODULE=*.test|*.testing|*_test|*test_settings",
                Spares
            ),
            ("flush|reset_db|reset_schema", EMPTIES),
            ("dumpdata @o", Overwrites),
            ("migrate * zero !+fake|plan|check", REVERTS),
            ("shell|shell_plus @c", Then(consoles::python)),
            ("shell|shell_plus !+c", Then(consoles::python)),
            ("dbshell", RunsSqlFiles),
            ("dbshell -c|-e", RunsSql),
        ]
    ),
    tool!(
        [
            "php", "php8", "php8.1", "php8.2", "php8.3", "php8.4", "php8.5"
        ],
        Syntax::leading("d= c= r= S= t= f="),
        FORWARD,
        [
            ("@r", Then(consoles::unparsed)),
            (
                "artisan|*/artisan|*bin/console|*/wp|wp-cli.phar",
                Then(php_script)
            )
        ]
    ),
    tool!(
        ["sail", "symfony", "ddev", "lando", "herd"],
        Syntax::leading(""),
        FORWARD,
        [
            (
                "artisan|php|console|psql|mysql|wp|drush",
                Then(|shell, arguments, _| _ = shell.run_child(&arguments.rest(0)))
            ),
            ("exec", Runs),
            (
                "down ..-v|--volumes",
                Destroys("delete the project's volumes with their data")
            ),
            ("delete|destroy", Destroys("delete the project's database")),
        ]
    ),
    tool!(
        ["artisan"],
        Syntax::gnu("env= database= path= step=? execute="),
        FORWARD,
        [
            ("", SparesIf(has_laravel_test_settings)),
            (
                "migrate:fresh|db:wipe",
                Destroys("drop every table of the database that the environment names")
            ),
            ("migrate:reset|migrate:refresh !+step", REVERTS),
            ("tinker @execute", Then(consoles::unparsed)),
            ("tinker !+execute", Then(consoles::unparsed)),
            ("queue:clear", Destroys("delete the queued jobs")),
            ("schema:dump +prune", Then(prune_migrations)),
        ]
    ),
    tool!(
        ["console"],
        Syntax::gnu("e|env="),
        FORWARD,
        [
            ("+env=test", Spares),
            ("$APP_ENV=test", Spares),
            (
                "doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d +f|force",
                EMPTIES
            ),
            (
                "doctrine:fixtures:load|d:f:l|hautelook:fixtures:load !+append",
                EMPTIES
            ),
            ("doctrine:schema:update|d:s:u +f|force", FORCES),
            ("doctrine:migrations:migrate|d:m:m first|0", REVERTS),
            ("dbal:run-sql|doctrine:query:sql", RunsSql),
        ]
    ),
    tool!(
        ["wp"],
        Syntax::gnu(""),
        FORWARD,
        [
            ("db reset|drop|clean", EMPTIES),
            ("site empty", EMPTIES),
            ("eval|eval-file", Then(consoles::unparsed)),
            ("db query|cli !*", RunsSqlInput),
            ("db query", RunsSql),
            ("db import", RunsSqlFiles)
        ]
    ),
    tool!(
        ["alembic", "flask"],
        Syntax::gnu("c|config= n|name= x= tag= A|app= d|directory="),
        FORWARD,
        [
            THROWAWAY,
            ("..downgrade base|*@base !+sql", REVERTS),
            ("shell", Then(consoles::python))
        ]
    ),
    tool!(
        ["flyway"],
        Syntax::words(""),
        FORWARD,
        [THROWAWAY, ("..clean", EMPTIES)]
    ),
    tool!(
        ["liquibase"],
        Syntax::words("url= sql= sql-file|sqlFile="),
        FORWARD,
        [
            THROWAWAY,
            ("..drop-all|dropAll", EMPTIES),
            ("@sql", RunsSql),
            ("@sql-file", RunsSqlFiles)
        ]
    ),
    tool!(
        ["mvn", "mvnw", "gradle", "gradlew"],
        Syntax::RAW,
        FORWARD,
        [(
            "..flyway:clean|*flywayClean|liquibase:dropAll|dropAll",
            EMPTIES
        )]
    ),
    tool!(
        ["knex", "sequelize", "sequelize-cli"],
        Syntax::gnu("env= knexfile= cwd= config= url|connection= to="),
        FORWARD,
        [
            THROWAWAY,
            NODE_TEST,
            ("+env=test", Spares),
            ("db:drop", EMPTIES),
            ("migrate:rollback +all", REVERTS),
            ("db:migrate:undo:all", REVERTS),
            (
                "db:seed:undo:all",
                Destroys("undo every seeder, deleting the rows that they name")
            ),
        ]
    ),
    tool!(
        ["typeorm", "typeorm-ts-node-commonjs", "typeorm-ts-node-esm"],
        Syntax::gnu("d|dataSource= config="),
        FORWARD,
        [
            THROWAWAY,
            NODE_TEST,
            ("schema:drop", EMPTIES),
            ("schema:sync", FORCES),
            ("query", RunsSql)
        ]
    ),
    tool!(
        ["mikro-orm"],
        Syntax::gnu("config="),
        FORWARD,
        [
            THROWAWAY,
            NODE_TEST,
            ("schema:update +r|run !+safe", FORCES),
            ("schema:drop|schema:fresh +r|run", EMPTIES),
            ("migration:fresh", EMPTIES)
        ]
    ),
    tool!(
        ["mix"],
        Syntax::gnu("r|repo= to= e|eval="),
        FORWARD,
        [
            ("$MIX_ENV=test", Spares),
            ("ecto.drop|ecto.reset|ash.reset|ash_postgres.drop", EMPTIES),
            ("do ..ecto.drop*|ecto.reset*", EMPTIES),
            ("run @e", Then(consoles::unparsed)),
            (
                "run|eval *",
                Then(|shell, arguments, _| consoles::unparsed(
                    shell,
                    arguments,
                    &arguments.operands[1..]
                ))
            ),
            ("ecto.rollback +all", REVERTS),
            ("ecto.rollback +to=0", REVERTS),
        ]
    ),
    tool!(
        ["diesel", "sqlx", "sea-orm-cli"],
        Syntax::gnu("D|u|url|database-url= source= target-version="),
        FORWARD,
        [
            THROWAWAY,
            ("database|db reset|drop", EMPTIES),
            ("migrate fresh|refresh|reset", EMPTIES),
            ("migration revert|redo +a|all", REVERTS),
            ("migrate|mig revert +target-version=0", REVERTS),
        ]
    ),
    tool!(
        ["cargo"],
        Syntax::RAW,
        FORWARD,
        [(
            "sqlx",
            Then(|shell, arguments, _| _ = shell.run_child(arguments.words))
        )]
    ),
    tool!(
        ["dotnet", "dotnet-ef"],
        Syntax::gnu("p|project= s|startup-project= c|context="),
        FORWARD,
        [
            ("ef|database ..drop", EMPTIES),
            ("ef|database ..update 0", REVERTS),
        ]
    ),
    tool!(
        ["migrate"],
        Syntax::words("url|database= path= source= prefetch= lock-timeout="),
        FORWARD,
        // Unlike its peers, it reverts every migration unless it is given a number.
        [THROWAWAY, ("drop|reset", EMPTIES), ("down !*", REVERTS)]
    ),
    tool!(
        ["goose"],
        Syntax::words("dir= table= env= timeout="),
        FORWARD,
        [
            ("", SparesIf(has_goose_throwaway)),
            ("..create", Spares),
            ("..reset", REVERTS),
            ("..down-to 0", REVERTS)
        ]
    ),
    tool!(
        ["dbmate"],
        Syntax::words(
            "u|url= e|env= env-file= driver= d|migrations-dir= migrations-table= s|schema-file= wait-timeout="
        ),
        FORWARD,
        // `--env` names a variable to read in place of `DATABASE_URL`.
        [("!+env", SparesIf(uses_throwaway)), ("drop", EMPTIES)]
    ),
    // MongoDB's client and Ariga's migration tool share the name.
    tool!(
        ["atlas"],
        Syntax::gnu("u|url= dir= env= c|config= P|profile="),
        FORWARD,
        [
            (
                "cluster*|project*|deployment* delete|rm",
                Destroys("delete {} with its databases")
            ),
            (
                "backup* snapshot* delete|rm",
                Destroys("delete the snapshot {}")
            ),
            (
                "backup* restore* start automated|pointInTime",
                Destroys("replace the target cluster's data")
            ),
            THROWAWAY,
            ("schema clean", EMPTIES),
            ("schema apply +auto-approve", FORCES),
        ]
    ),
    tool!(
        ["payload"],
        Syntax::gnu(""),
        FORWARD,
        [
            THROWAWAY,
            ("migrate:fresh", EMPTIES),
            ("migrate:reset|migrate:refresh", REVERTS)
        ]
    ),
    tool!(
        ["ace"],
        Syntax::gnu("c|connection= batch= step="),
        FORWARD,
        [
            THROWAWAY,
            NODE_TEST,
            ("migration:fresh|db:wipe|db:truncate", EMPTIES),
            ("migration:reset|migration:refresh", REVERTS),
            ("migration:rollback +batch=0", REVERTS),
            ("repl", Then(consoles::javascript)),
        ]
    ),
    tool!(
        ["drush"],
        Syntax::gnu("r|root= l|uri= D|define= file="),
        FORWARD,
        [
            ("+simulate", Spares),
            // A site's alias, such as `@prod`, may come first.
            (
                "..sql:drop|sql-drop|sql:create|sql-create|site:install|site-install",
                EMPTIES
            ),
            (
                "..php:eval|php-eval|eval|ev|php:script|scr",
                Then(consoles::unparsed)
            ),
            ("si|sin", EMPTIES),
            ("*@* si|sin", EMPTIES),
            (
                "..sql:sync|sql-sync",
                Destroys("replace all data in the target database")
            ),
            ("..sql:query|sql-query|sqlq", RunsSql),
            ("..sql:query|sql-query|sqlq @file", RunsSqlFiles),
            ("..sql:cli|sql-cli|sqlc", RunsSqlInput),
        ]
    ),
    tool!(
        ["airflow"],
        Syntax::gnu(""),
        FORWARD,
        [
            ("db reset", EMPTIES),
            ("db drop-archived", Destroys("drop the archived records")),
            (
                "db clean +skip-archive",
                Destroys("delete old records without archiving them")
            ),
        ]
    ),
];

fn uses_throwaway(shell: &mut Shell, arguments: &Arguments, _: &[&str]) -> bool {
    let address = arguments
        .value("url")
        .map(String::from)
        .or_else(|| shell.lookup("DATABASE_URL")?.pop());
    address.is_some_and(|address| is_throwaway(&shell.reveal(&address)))
}

/// The address follows the driver's name, or comes from goose's own variable.
fn has_goose_throwaway(shell: &mut Shell, _: &Arguments, operands: &[&str]) -> bool {
    let address = match operands {
        [driver, address, _, ..] if is_among("postgres|pgx|mysql|sqlite*", driver) => {
            address.to_string()
        }
        _ => shell.lookup("GOOSE_DBSTRING").unwrap_or_default().concat(),
    };
    is_throwaway(&shell.reveal(&address))
}

fn is_shadow(shell: &mut Shell, _: &Arguments, addresses: &[&str]) -> bool {
    addresses.iter().all(|address| {
        is_throwaway(address) || shell.display(address).to_lowercase().contains("shadow")
    })
}

/// Without `.env.testing`, Laravel falls back to `.env` and so to the real database.
fn has_laravel_test_settings(shell: &mut Shell, arguments: &Arguments, _: &[&str]) -> bool {
    let environment = arguments
        .value("env")
        .map(String::from)
        .or_else(|| shell.lookup("APP_ENV")?.pop());
    let database = shell.lookup("DB_DATABASE").unwrap_or_default().concat();
    (environment.as_deref() == Some("testing") && shell.kind(".env.testing").is_some())
        || database == ":memory:"
        || is_throwaway(&database)
}

fn prune_migrations(shell: &mut Shell, _: &Arguments, _: &[&str]) {
    let path = shell.entry_path("database/migrations");
    shell.delete(&path);
}

fn php_script(shell: &mut Shell, arguments: &Arguments, rest: &[&str]) {
    let name = base_name(arguments.operand(0).unwrap_or_default()).replace("-cli.phar", "");
    shell.run_child(&[vec![name], owned(rest)].concat());
}

/// Reports a loss through a program's own database library, whose address only the environment can give.
pub fn destroy_by_library(shell: &mut Shell, what: &str) {
    let address = shell.lookup("DATABASE_URL").unwrap_or_default().concat();
    if !is_throwaway(&shell.reveal(&address)) {
        shell.destroy_data(what, "Narrow it with a condition, or dump the data first.");
    }
}
