//! The MCP server.

mod delegation;
mod voting;

use gateward_delegation::Caller;
use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool_handler};

pub fn serve() -> anyhow::Result<()> {
    let server = Server {
        tools: Server::delegation_tools() + Server::voting_tools(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            running => Ok(running?.waiting().await.map(drop)?),
        }
    });
    // Dropping the runtime would wait for a read of standard input that may never end.
    runtime.shutdown_background();
    served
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
