title: Ktor's server and client, kotlinx.html, and Spring's coroutine extensions
languages: [kotlin]

sources:
  - value: ["{call,ApplicationCall,RoutingCall,PipelineCall}.{parameters,pathParameters,queryParameters}",
            "{ApplicationRequest,RoutingRequest}.{queryParameters,rawQueryParameters,pathVariables,headers,cookies,queryString,userAgent,header}"]
    text: true
    mentions: &ktor [ktor]
  - {value: "{ApplicationRequest,RoutingRequest}.{uri,path,document}", text: true, for: [open-redirect, ssrf], mentions: *ktor}
  - call: "{call,ApplicationCall,RoutingCall,PipelineCall}.{receive,receiveNullable,receiveText,receiveParameters,receiveMultipart,receiveStream,receiveChannel}"
    text: true
    mentions: *ktor
  - {value: ["*.originalFileName", "?.incoming"], text: true, mentions: *ktor}
  - {call: "ServerRequest.{queryParamOrNull,paramOrNull,awaitBody,awaitBodyOrNull,awaitFormData}", text: true}

handlers:
  # A type-safe route's lambda is given its resource, and that of `post<Body>` the body.
  - {call: ["{resources,locations,routing}.{get,post,put,patch,delete}", "?.{get,post,put,patch,delete}"], parameters: [data], text: true, mentions: *ktor}

types:
  - {value: "{call,ApplicationCall,RoutingCall,PipelineCall}.request", type: ApplicationRequest, mentions: *ktor}
  - {value: "{call,ApplicationCall,RoutingCall,PipelineCall}.response", type: ApplicationResponse, mentions: *ktor}

sinks:
  - {flaw: xss, call: ["*.{respondText,respondBytes}", "{*.,}TextContent"], argument: [0, text, bytes], when: {argument: [1, contentType], is: [Text.Html, "text/html*", Html.withCharset]}}
  - {flaw: xss, call: "*.respondText", argument: [0, text], when: {argument: 1, is: [parse]}, shape: markup}
  - {flaw: xss, call: ["*.raw", unsafe.unaryPlus], mentions: [unsafe], files: "*.kt", fix: "Write the value outside `unsafe`, where it is escaped."}
  - {flaw: open-redirect, call: "*.respondRedirect", argument: [0, url]}
  - {flaw: open-redirect, call: ["ApplicationResponse.header", "ApplicationResponse.headers.append"], when: {is: [Location]}, argument: 1}
  - {flaw: permissive-cors, call: ["ApplicationResponse.header", "ApplicationResponse.headers.append"], argument: 1,
     when: {is: [Access-Control-Allow-Origin, AccessControlAllowOrigin]}, mentions: [Access-Control-Allow-Credentials, AccessControlAllowCredentials]}
  # With a base folder and a name, Ktor keeps the file inside the folder.
  - {flaw: path-traversal, call: ["*.{respondFile,respondPath}", "{*.,}{LocalFileContent,LocalPathContent}"], argument: [0, file, baseDir, path]}
  - flaw: ssrf
    call: ["{*client,http}.{get,post,put,patch,delete,head,request,prepareGet,preparePost,prepareRequest,submitForm,webSocket}"]
    argument: [0, urlString, url]
    mentions: *ktor
  - {flaw: ssrf, call: "*.{url,takeFrom}", mentions: [io.ktor.client]}
  - {flaw: template-injection, call: "{*.,}{FreeMarkerContent,ThymeleafContent,VelocityContent,MustacheContent,PebbleContent,JteContent}", severity: medium,
     fix: Choose the template from a fixed list.}

unsafe:
  - {flaw: permissive-cors, call: "*.anyHost", mentions: ["allowCredentials"], message: lets any site read responses with a visitor's cookies.}
  - {flaw: permissive-cors, call: "*.allowOrigins", when: {is: "<always-true>"}, mentions: ["allowCredentials"],
     message: lets any site read responses with a visitor's cookies.}
  - {flaw: insecure-cookie, assign: ["cookie.{secure,httpOnly}", "Cookie.{secure,httpOnly}", "cookies.append.{secure,httpOnly}"], when: {is: ["false"]},
     mentions: *ktor, replace: "false", with: "true"}
  - {flaw: hardcoded-key, call: "{*.,}{SessionTransportTransformerMessageAuthentication,SessionTransportTransformerEncrypt}", when: {argument: all, is: "<literal>"}}
  - {flaw: stack-trace-exposure, call: &responses "*.{respond,respondText}", when: {argument: all, holds: [stackTraceToString, stackTrace]}, mentions: *ktor}
  - {flaw: stack-trace-exposure, call: ["ResponseEntity.ok", "ResponseEntity.*.body"], when: {argument: all, holds: [stackTraceToString, stackTrace]}}
  - {flaw: returned-password, call: *responses, when: {argument: all, holds: "<password>"}, mentions: *ktor}

sanitisers:
  - {call: "*.escapeHTML", argument: receiver, for: xss}
  - {call: "*.{encodeURLParameter,encodeURLPathPart,encodeURLQueryComponent}", argument: receiver, for: [xss, ssrf, open-redirect]}
  - {call: "*.{combineSafe,normalizeAndRelativize}", for: path-traversal}

propagators:
  - {call: ["{*.,}{ThymeleafContent,MustacheContent,PebbleContent}", "*.respondTemplate"], does: render}
  - {call: "*.hex", does: same, argument: 0, mentions: *ktor}
  - {call: ["Url", "http.{Url,URLBuilder}", URLBuilder], argument: 0, mentions: *ktor}
  - {call: "*.{decodeURLPart,decodeURLQueryComponent,decodeBase64String,decodeBase64Bytes}", does: decode, argument: receiver}

examples:
  - path: Routes.kt
    failing: |
      import io.ktor.client.*
      import io.ktor.http.*
      import io.ktor.server.application.*
      import io.ktor.server.routing.*
      import java.io.File
      fun Route.pages(client: HttpClient) {
        get("/hello") {
          val name = call.request.queryParameters["name"] ?: return@get
          call.respondText("<h1>$name</h1>", ContentType.Text.Html) // finding: xss
          call.respondHtml { body { unsafe { +"<b>$name</b>" } } } // finding: xss
          call.respondRedirect(name) // finding: open-redirect
          call.respondFile(File("files/${call.parameters["file"]}")) // finding: path-traversal
          client.get(call.receive<Hook>().url) // finding: ssrf
        }
      }
      fun Application.setUp() {
        install(CORS) {
          allowCredentials = true
          anyHost() // finding: permissive-cors
        }
        install(Sessions) {
          cookie<User>("user") {
            cookie.httpOnly = false // finding: insecure-cookie
            transform(SessionTransportTransformerMessageAuthentication(hex("6819b57a326945c1"))) // finding: hardcoded-key
          }
        }
        install(StatusPages) {
          exception<Throwable> { call, cause -> call.respondText(cause.stackTraceToString()) } // finding: stack-trace-exposure
        }
      }
    passing: |
      import io.ktor.client.*
      import io.ktor.http.*
      import io.ktor.server.routing.*
      import java.io.File
      fun Route.pages(client: HttpClient) {
        get("/hello") {
          val name = call.parameters["name"].orEmpty()
          call.respondText("<h1>$name</h1>")
          call.respondText("<h1>${name.escapeHTML()}</h1>", ContentType.Text.Html)
          call.respondHtml { body { p { +"Hello, $name" } } }
          call.respondRedirect("/users/$name")
          call.respondFile(File("files"), name)
          clients.get(name)
          client.get("https://api.example.org/users/$name")
        }
      }
