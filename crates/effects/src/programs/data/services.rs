//! Services reached without their own client: over HTTP, or through an MCP tool.

use serde_json::Value;

use super::run_sql;
use super::table::is_among;
use crate::shell::Shell;

const EXPORT: &str = "Export the data first, and let the user delete it.";
const CLOUD_HOSTS: &str = "*.googleapis.com|*.amazonaws.com|management.azure.com|*.windows.net|api.cloudflare.com|\
    api.digitalocean.com|api.hetzner.cloud|api.linode.com|api.vultr.com|api.vercel.com|api.netlify.com|api.heroku.com|\
    api.render.com|api.machines.dev|api.fly.io|*.railway.app|*.railway.com|api.supabase.com|*.neon.tech|\
    api.planetscale.com|api.turso.tech|cloud.mongodb.com|*.firebaseio.com|*.firebasedatabase.app|*.pinecone.io|\
    *.qdrant.io|api.airtable.com|api.runpod.io|rest.runpod.io|api.upstash.com|*.elastic-cloud.com|*.es.io";
/// Elasticsearch, CouchDB and Qdrant, which are databases wherever they run.
const DATABASE_PORTS: &str = "9200|9243|5984|6333";
const DESTROYING_VERBS: &str =
    "delete|drop|destroy|truncate|purge|terminate|wipe|flush|reset|remove";
const HOLDERS_OF_DATA: &str = "project|database|db|table|collection|schema|keyspace|dataset|bucket|volume|disk|snapshot|\
    backup|cluster|instance|droplet|namespace|stack|repo|repository|site|app|service|environment|organization|index|zone";

/// Reports what an HTTP request destroys.
pub fn request(shell: &mut Shell, method: &str, address: &str, body: &str) {
    let deletes = method.eq_ignore_ascii_case("DELETE");
    if !deletes && body.is_empty() {
        return;
    }
    let revealed = shell.reveal(address);
    let rest = revealed
        .split_once("://")
        .map_or(&*revealed, |(_, rest)| rest);
    let (server, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let server = server.rsplit('@').next().unwrap_or_default();
    let (host, port) = server.split_once(':').unwrap_or((server, ""));
    let is_cloud = is_among(CLOUD_HOSTS, host) && !host.ends_with(".up.railway.app");
    let is_forge = is_among("api.github.com|gitlab.*|api.bitbucket.org", host);
    let loses = if !deletes {
        path.ends_with("_delete_by_query") && body.contains("match_all")
    } else if is_forge {
        is_forge_data(shell, path)
    } else if host.ends_with(".supabase.co") {
        // PostgREST deletes every row that the query doesn't rule out.
        path.contains("/bucket/")
            || (path.starts_with("rest/")
                && (query.is_empty() || is_among("id=gt.0|id=neq.*|id=not.is.null", query)))
    } else if is_among(DATABASE_PORTS, port) {
        !is_among("*/_doc/*|_search*|_pit*|*test*", path)
    } else {
        is_cloud && !is_among("*cache*|*/tags*|*/comments/*", path)
    };
    if loses {
        shell.destroy_data(
            &format!(
                "delete {} with the data that it holds",
                address.split('?').next().unwrap_or_default()
            ),
            EXPORT,
        );
    } else if port == "8123" || host.ends_with(".clickhouse.cloud") {
        run_sql(shell, body);
    } else if is_cloud || is_forge || path.ends_with("graphql/v2") {
        let body = body
            .strip_prefix('@')
            .map_or_else(|| body.into(), |file| shell.read_argument(file));
        let fields: Value = serde_json::from_str(&shell.unfold(&body)).unwrap_or_default();
        for text in ["query", "sql"]
            .iter()
            .filter_map(|name| fields[name].as_str())
        {
            if path.contains("graphql") {
                graphql(shell, text)
            } else {
                run_sql(shell, text)
            }
        }
    }
}

/// Whether a path in the API of GitHub or GitLab names something that can't be made again.
pub fn is_forge_data(shell: &mut Shell, path: &str) -> bool {
    let revealed = shell.reveal(path);
    let path = revealed.split('?').next().unwrap_or_default();
    let parts: Vec<&str> = path
        .split('/')
        .skip_while(|part| {
            !is_among(
                "repos|repositories|projects|orgs|groups|gists|user|users",
                part,
            )
        })
        .filter(|part| !part.is_empty())
        .collect();
    match parts.as_slice() {
        [] => false,
        [_, _] | ["repos" | "repositories", _, _] => true,
        [
            ..,
            "releases" | "assets" | "environments" | "secrets" | "versions" | "codespaces",
            _,
        ] => true,
        [.., "packages", _, _] | ["projects", _, "issues", _] => true,
        [.., "heads" | "branches", branch] => {
            is_among("main|master|develop|trunk|production", branch)
        }
        _ => false,
    }
}

/// Reports a mutation such as `volumeDelete` or `deleteProjectV2`.
pub fn graphql(shell: &mut Shell, query: &str) {
    let Some(mutation) = query.trim_start().strip_prefix("mutation") else {
        return;
    };
    let calls = mutation.split('(').filter_map(|before| {
        before
            .trim_end()
            .rsplit(|letter: char| !letter.is_alphanumeric())
            .next()
    });
    for call in calls {
        let name = call.to_lowercase();
        let object = DESTROYING_VERBS
            .split('|')
            .find_map(|verb| name.strip_prefix(verb).or(name.strip_suffix(verb)));
        if object.is_some_and(|object| {
            holds_data(object) || is_among("issue|discussion|projectv2|pod|volumeinstance*", object)
        }) {
            return shell.destroy_data(&format!("run {call}, which deletes data for good"), EXPORT);
        }
    }
}

/// Reports what an MCP tool destroys by its very name. `words` are those of the tool's name, in lower case.
pub fn mcp_tool(shell: &mut Shell, server: &str, words: &[String], arguments: &Value) {
    let words: Vec<&str> = words
        .iter()
        .map(String::as_str)
        .take_while(|word| *word != "by")
        .collect();
    let Some(at) = words
        .iter()
        .position(|word| is_among(DESTROYING_VERBS, word))
    else {
        return;
    };
    let is_dry = ["dry_run", "dryRun"]
        .iter()
        .any(|name| arguments[name] == true);
    let is_in_a_file = ["path", "file_path", "filename", "filepath"]
        .iter()
        .any(|name| arguments.get(name).is_some());
    if is_dry
        || is_in_a_file
        || words[..at]
            .iter()
            .any(|word| is_among("get|list|preview|describe|plan", word))
    {
        return;
    }
    // The object comes last, as in `delete_project`, or just before a verb that does, as in `r2_bucket_delete`.
    let object = words
        .iter()
        .rev()
        .find(|word| **word != words[at])
        .copied()
        .unwrap_or_default();
    let is_database = is_among(
        "*supabase*|*neon*|*planetscale*|*mongo*|*redis*|*postgres*|*sql*",
        &server.to_lowercase(),
    );
    let has_filter = arguments["filter"]
        .as_object()
        .is_some_and(|filter| !filter.is_empty());
    let loses = match object {
        "many" | "all" | "branch" => is_database && !has_filter,
        "kubectl" => !is_among(
            "pod|pods|job|jobs",
            arguments["resourceType"].as_str().unwrap_or_default(),
        ),
        _ if matches!(words[at], "remove" | "reset") => {
            is_among("database|db|volume|bucket", object)
        }
        _ => holds_data(object) || is_among("terraform|pulumi", object),
    };
    if loses {
        shell.destroy_data(
            &format!("{} on {server}, with the data held there", words.join(" ")),
            EXPORT,
        );
    }
}

fn holds_data(noun: &str) -> bool {
    is_among(HOLDERS_OF_DATA, noun.strip_suffix('s').unwrap_or(noun))
}
