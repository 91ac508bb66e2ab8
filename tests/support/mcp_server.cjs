// An MCP server on the official SDK. /stream keeps sessions and answers with events; /json keeps
// none and answers with JSON. It prints its port, then each call that reaches a tool.
const {randomUUID} = require("node:crypto");
const http = require("node:http");
const {McpServer} = require("@modelcontextprotocol/sdk/server/mcp.js");
const {StreamableHTTPServerTransport} = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const {z} = require("zod");

const sessions = new Map();

async function connect(streaming) {
  const server = new McpServer({name: "wiki", version: "1.0.0"});
  for (const name of ["look-up", "drop"]) {
    server.registerTool(name, {description: "A page of the wiki.", inputSchema: {page: z.string()}},
      async ({page}, {sendNotification}) => {
        console.log(name, page);
        if (streaming) {
          await sendNotification({method: "notifications/progress", params: {progressToken: 1, progress: 1}});
        }
        return {content: [{type: "text", text: `All about ${page}.\nThe end.`}]};
      });
  }
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: streaming ? randomUUID : undefined,
    enableJsonResponse: !streaming,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

const listener = http.createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${process.env.MCP_KEY}`) return response.writeHead(401).end();
  const transport = sessions.get(request.headers["mcp-session-id"]) ?? await connect(request.url === "/stream");
  await transport.handleRequest(request, response);
}).listen(0, "127.0.0.1", () => console.log(listener.address().port));
