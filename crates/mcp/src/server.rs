//! The protocol, on standard input and output.

use std::sync::mpsc;
use std::{io, thread};

use crewlab::{Diagnostic, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::oneshot;

use crate::tools::{Answer, Tools};

/// Serves `tools` until standard input ends. Calls are carried out one at a time on this thread, while
/// another keeps the connection alive.
///
/// # Errors
/// `mcp_io`, when the other side does not speak the protocol.
pub fn serve(tools: &dyn Tools) -> Result<()> {
    let (calls, waiting) = mpsc::channel();
    let list = tools.list().into_iter().map(|tool| tool.0).collect();
    let handler = Handler { instructions: tools.instructions(), list, calls };
    let connection = thread::spawn(|| connect(handler));
    // A call that was cancelled while it waited is neither made nor charged.
    for (request, reply) in waiting.iter().filter(|(_, reply)| !reply.is_closed()) {
        let _ = reply.send(tools.call(&request.name, request.arguments.unwrap_or_default().into()));
    }
    let ended = connection.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    ended.map_err(|error| {
        Diagnostic::error("mcp_io", format!("the connection failed: {error}"))
            .with_hint("have an MCP client start this command, and talk to it on standard input and output")
            .into()
    })
}

fn connect(handler: Handler) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(async {
        match handler.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    ended
}

struct Handler {
    instructions: String,
    list: Vec<rmcp::model::Tool>,
    calls: mpsc::Sender<(CallToolRequestParams, oneshot::Sender<Answer>)>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("crewlab", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.list.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (reply, answer) = oneshot::channel();
        let _ = self.calls.send((request, reply));
        let result = match context.ct.run_until_cancelled(answer).await {
            Some(Ok(Ok(text))) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Some(Ok(Err(text))) => CallToolResult::error(vec![ContentBlock::text(text)]),
            _ => return Err(ErrorData::internal_error("the call was not answered", None)),
        };
        Ok(result.into())
    }
}
