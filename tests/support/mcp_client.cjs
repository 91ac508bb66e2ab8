// mcp_client.cjs CALLS COMMAND...: makes a JSON list of tool calls through the official SDK, and
// prints the server's tools and each result.
const {Client} = require("@modelcontextprotocol/sdk/client/index.js");
const {StdioClientTransport} = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main([calls, command, ...args]) {
  const client = new Client({name: "test", version: "1.0.0"});
  await client.connect(new StdioClientTransport({command, args, env: process.env}));
  await client.ping();
  const {tools} = await client.listTools();
  const results = [];
  for (const call of JSON.parse(calls)) {
    results.push(await client.callTool(call).catch((error) => ({code: error.code})));
  }
  await client.close();
  console.log(JSON.stringify({tools: tools.map((tool) => tool.name), results}));
}

main(process.argv.slice(2));
