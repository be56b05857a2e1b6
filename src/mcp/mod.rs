//! The MCP server.

mod delegation;
mod voting;

use std::io::Write;

use gateward_delegation::Caller;
use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool_handler};
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};

const PIPE_BYTES: usize = 64 << 10;

pub fn serve() -> anyhow::Result<()> {
    let server = Server {
        tools: Server::delegation_tools() + Server::voting_tools(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(async {
        let (requests, screened) = tokio::io::duplex(PIPE_BYTES);
        tokio::spawn(screen(screened));
        match server.serve((requests, tokio::io::stdout())).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            running => Ok(running?.waiting().await.map(drop)?),
        }
    });
    // Dropping the runtime would wait for a read of standard input that may never end.
    runtime.shutdown_background();
    served
}

/// Passes standard input on, but answers a line that is no JSON, as JSON-RPC asks. The library would drop it in silence.
async fn screen(mut requests: impl AsyncWrite + Unpin) -> std::io::Result<()> {
    const PARSE_ERROR: &str =
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}"#;
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    while let Some(line) = lines.next_segment().await? {
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii();
        if serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok() {
            requests.write_all(&[line, b"\n"].concat()).await?;
        } else if !line.is_empty() {
            writeln!(std::io::stdout(), "{PARSE_ERROR}")?;
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Server {
    tools: ToolRouter<Self>,
}

#[tool_handler(
    router = self.tools,
    name = "gateward",
    instructions = "Plan with analyze-complexity before you spawn subagents, and put each todo's tag, such as [todo 1.1], in its spawn."
)]
impl ServerHandler for Server {
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let project = crate::commands::current_project()
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        context.extensions.insert(Caller::of_tool(
            project,
            &request.name,
            &request.arguments.clone().unwrap_or_default(),
        ));
        self.tools
            .call(ToolCallContext::new(self, request, context))
            .await
    }
}
