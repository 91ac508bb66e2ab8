title: Decorated parameters, GraphQL and MCP
languages: [javascript, typescript]

handlers:
  # A project's own decorators are named for what they give, as `MarkdownBody` is.
  - {parameter_decorator: ["*.{Args,Arg,Payload,MessageBody}", "*Body", "*.{BodyParam,BodyProp}"], unless: {argument: 1}}
  - {parameter_decorator: ["*.{QueryParam,QueryParams,HeaderParam,CookieParam}", "routing-controllers.Param", "tsoa.{Query,Path,Header}"], text: true}
  # A model chooses a tool's arguments, and what the model has read chooses for it.
  - {call: "*.{tool,registerTool}", mentions: [McpServer], when: {argument: 2}, parameters: [data, none], text: true}

examples:
  - path: notes.ts
    failing: |
      import * as fs from "fs";
      import { exec } from "child_process";
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { MarkdownBody } from "./decorators";
      class Notes {
        create(@MarkdownBody() name: string) {
          fs.unlinkSync("/srv/" + name); // finding: path-traversal
        }
      }
      new McpServer({ name: "logs" }).tool("search", { word: z.string() }, async ({ word }) => {
        exec("grep " + word); // finding: command-injection
      });
    passing: |
      import * as fs from "fs";
      import { CurrentUser } from "./decorators";
      class Notes {
        create(@CurrentUser() name: string) {
          fs.unlinkSync("/srv/" + name);
        }
      }
