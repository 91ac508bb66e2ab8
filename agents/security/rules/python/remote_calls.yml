title: Functions that a server calls by name, in CherryPy, Frappe, Ninja, Litestar, JSON-RPC, Socket.IO and MCP
languages: [python]

handlers:
  - {decorator: [cherrypy.expose, frappe.whitelist, "*rpc*.{method,add_method,register_function}", "*.rpc_method", dispatcher.add_method]}
  # A dispatcher of the project's own marks what it serves with the method's name alone.
  - {decorator: "{,*.}{get,post,put,patch,delete}", unless: {argument: 0}, files: ["*api*.py", api/], mentions: [permission, permission_required, requires, login_required], text: true}
  - {decorator: "*.{get,post,put,patch,delete}", when: {is: "/*"}, mentions: [ninja, litestar], except: [HttpRequest, Request, State, Dependency, "*Service", "*Session"], text: true}
  - {decorator: "*.{on,event}", mentions: socketio, not_mentions: [flask_socketio, Client, AsyncClient], parameters: [none, data]}
  # A model chooses a tool's arguments, and what the model has read chooses for it.
  - {decorator: "*.{tool,call_tool}", mentions: [FastMCP, mcp], except: Context}

examples:
  - failing: |
      import os, cherrypy
      from mcp.server.fastmcp import FastMCP
      mcp = FastMCP("logs")
      class Root:
          @cherrypy.expose
          def drop(self, name):
              os.remove("/srv/" + name)  # finding: path-traversal
      @mcp.tool()
      def search(word: str):
          os.system("grep " + word + " app.log")  # finding: command-injection
    passing: |
      import os, cherrypy
      class Root:
          @cherrypy.expose
          def drop(self, number: int):
              os.remove(f"/srv/{number}")
          def tidy(self, name):
              os.remove("/srv/" + name)
  - path: core/api.py
    failing: |
      import os
      from .marks import permission, post
      class Api:
          @permission("delete")
          @post
          def drop(self, name):
              os.remove("/srv/" + name)  # finding: path-traversal
