title: FastAPI, Starlette, aiohttp, Tornado, Bottle and AWS Lambda
languages: [python]

sources:
  - {value: "{request,Request}.{query_params,path_params,match_info}", text: true}
  - {value: "{request,Request}.{headers,cookies,query,body,form,post,json}", mentions: [fastapi, starlette, aiohttp, sanic], text: true}
  - {value: "bottle.request.{query,forms,params,headers,json}", text: true}
  - {call: "*.{get_argument,get_arguments,get_query_argument,get_body_argument}", mentions: [tornado, self.get_argument, self.get_query_argument, self.get_body_argument], text: true}
  - {value: "event.{queryStringParameters,pathParameters}", text: true}
  - {call: "*.{get_query_arguments,get_body_arguments,get_cookie}", mentions: [tornado, bottle], text: true}
  - {value: "request.{body,arguments,files,headers}", mentions: tornado, text: true}
  - {value: "bottle.request.{GET,POST,body,files,cookies}", text: true}
  - {call: ["{request,Request}.{text,read,multipart,stream}", "{websocket,WebSocket}.{receive_text,receive_bytes,receive_json,iter_text,iter_json}"], mentions: [fastapi, starlette, aiohttp], text: true}
  - {value: "request.rel_url.query", text: true}
  - {value: "req.{params,media,get_param,get_media,get_header}", mentions: falcon, text: true}
  - {value: "request.{params,matchdict,json_body}", mentions: pyramid, text: true}
  - {value: Request.url, mentions: [fastapi, starlette], text: true, for: [open-redirect, ssrf]}
  - {value: "bottle.request.{query_string,url_args,get_header}", text: true}
  - {value: "{OAuth2PasswordRequestForm,HTTPBasicCredentials}.{username,password}", text: true}
  - {value: "cherrypy.request.{params,headers,json,cookie}", text: true}

handlers:
  - decorator: "*.{get,post,put,patch,delete,api_route}"
    when: {argument: response_class, is: HTMLResponse}
    except: &injected [Depends, Security, Session, AsyncSession, BackgroundTasks, Response, WebSocket]
    text: true
    flaw: xss
    shape: html
  - decorator: "*.{get,post,put,patch,delete,api_route,websocket}"
    mentions: [fastapi, APIRouter, FastAPI]
    except: *injected
    text: true
  - {method: "RequestHandler.{get,post,put,patch,delete}", text: true}

propagators:
  - {call: ["fastapi.{Depends,Security}", "params.{Depends,Security}"], does: inject, argument: [0, dependency]}

guards:
  - {decorator: "*.{Query,Path,Header,Cookie,Form,Body,Field,constr,StringConstraints}", test: pattern, other: [pattern, regex]}

plain:
  - value: "pydantic.{UUID4,PositiveInt,NonNegativeInt,StrictInt,StrictBool,IPvAnyAddress}"

sinks:
  - {flaw: xss, call: "*.HTMLResponse", argument: [0, content]}
  - {flaw: xss, call: web.Response, when: {argument: content_type, is: text/html}, argument: [text, body]}
  - {flaw: xss, call: "RequestHandler.{write,finish}", shape: html}
  - {flaw: open-redirect, call: ["*.RedirectResponse", web.HTTPFound, RequestHandler.redirect, bottle.redirect], argument: [0, url, location]}
  - {flaw: path-traversal, call: "{responses,web}.FileResponse", argument: [0, path]}
  - {flaw: open-redirect, call: ["*.{HTTPSeeOther,HTTPMovedPermanently,HTTPTemporaryRedirect,HTTPPermanentRedirect}", httpexceptions.HTTPFound, sanic.response.redirect], argument: [0, location]}
  - {flaw: path-traversal, call: bottle.static_file, argument: [1, root]}
  - {flaw: xss, call: "{fastapi,responses}.{Response,StreamingResponse}", when: {argument: [3, media_type], is: text/html*}, argument: [0, content]}
  - {flaw: template-injection, call: bottle.template, shape: markup}
  - {flaw: path-traversal, call: ["static.{serve_file,serve_download,File}", pyramid.response.FileResponse, "sanic.response.{file,file_stream}", werkzeug.utils.send_file], argument: [0, path]}
  - {flaw: open-redirect, call: [cherrypy.HTTPRedirect, falcon.HTTPFound]}

unsafe:
  - {flaw: session-fixation, assign: "get_session.{user,user_id,username}", unless: {is: "null"}, near: password, not_near: new-session, mentions: [aiohttp_session],
     fix: Sign in with `new_session`.}

examples:
  - failing: |
      import os
      from fastapi import FastAPI
      from fastapi.responses import FileResponse, HTMLResponse
      app = FastAPI()
      @app.get("/files")
      async def show(name: str):
          os.system("ls " + name)  # finding: command-injection
          FileResponse("/srv/" + name)  # finding: path-traversal
          return HTMLResponse(f"<p>{name}</p>")  # finding: xss
    passing: |
      import os
      from fastapi import Depends, FastAPI
      app = FastAPI()
      @app.get("/files/{number}")
      async def show(number: int, name: str, settings=Depends(load)):
          os.system(f"ls {settings.folder}/{number}")
          return "Hello " + name
  - failing: |
      import os
      def handle(event, context):
          os.system("ping " + event["queryStringParameters"]["host"])  # finding: command-injection
    passing: |
      import os
      def handle(event, context):
          os.system("ping " + event["requestContext"]["stage"])
  - passing: |
      from fastapi import FastAPI, Query
      @FastAPI().get("/orders")
      def orders(ids: list[int], kind: str = Query(pattern="^[a-z]+$")):
          cursor.execute(f"SELECT * FROM {kind} WHERE id IN ({','.join(map(str, ids))})")
