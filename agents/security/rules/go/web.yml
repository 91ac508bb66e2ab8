title: net/http, Gin, Echo, Fiber, chi, gorilla/mux and gRPC
languages: [go]

sources:
  - {call: "Request.{FormValue,PostFormValue,PathValue,Cookie,Cookies,CookiesNamed,Referer,UserAgent,FormFile}", text: true}
  - {value: "Request.{Form,PostForm,MultipartForm,Header,Trailer}", text: true}
  - {value: Request.Body}
  - {value: "Request.URL.{Query,RawQuery}", text: true}
  - {value: ["Request.URL.Path", "Request.RequestURI"], text: true, for: [open-redirect, ssrf]}
  - {call: [mux.Vars, chi.URLParam, chi.RouteContext.URLParam, "httprouter.{Params,ParamsFromContext}.ByName"], text: true}
  - call: "gin.Context.{Param,Query,DefaultQuery,GetQuery,QueryArray,QueryMap,PostForm,DefaultPostForm,GetPostForm,PostFormArray,GetHeader,Cookie,FormFile,GetRawData}"
    text: true
  - {call: "echo.Context.{Param,QueryParam,QueryParams,FormValue,FormParams,FormFile,Cookie}", text: true}
  - {call: "fiber.Ctx.{Params,Query,FormValue,FormFile,Cookies,Get,Body}", text: true}
  - {call: ["gin.Context.{Bind,BindJSON,BindQuery,BindUri,ShouldBind,ShouldBindJSON,ShouldBindQuery,ShouldBindUri}", echo.Context.Bind,
            "fiber.Ctx.{BodyParser,QueryParser}"], to: 0, text: true}
  - {call: "*pb.*Request.Get*", text: true, severity: medium}
  - {value: "{*pb,*v1,proto}.*Request.{Name,Path,Filename,FileName,Url,Uri,Filter,Query,OrderBy,Link}", text: true, severity: medium}
  - {value: "connect.Request.Msg.{Name,Path,Filename,FileName,Url,Uri,Filter,Query,OrderBy,Link}", text: true, severity: medium}
  - {call: "Request.{BasicAuth,MultipartReader}", text: true}
  - {value: "Request.URL.{RawPath,EscapedPath,Fragment,String,RequestURI}", text: true, for: [open-redirect, ssrf]}
  - {call: ["gin.Context.{GetQueryArray,GetQueryMap,GetPostFormArray,PostFormMap,GetPostFormMap,MultipartForm,ContentType}", "echo.Context.{QueryString,ParamValues,MultipartForm,Cookies}",
            "fiber.Ctx.{Queries,AllParams,MultipartForm,BodyRaw,GetReqHeaders}", "fiber.{Query,Params,GetReqHeader}", chi.URLParamFromCtx], text: true}
  - {value: gin.Context.Params, text: true}
  - {call: ["gin.Context.{,Should}Bind{XML,YAML,TOML,Plain,Header,With}", gin.Context.MustBindWith, "gin.Context.ShouldBindBodyWith{,JSON,XML,YAML}",
            "fiber.Ctx.{ParamsParser,ReqHeaderParser,CookieParser}", "Upgrade.ReadJSON"], to: 0, text: true}
  - {call: "DefaultBinder.Bind{Body,QueryParams,PathParams,Headers}", to: 1, text: true}
  - {call: "fiber.Ctx.{OriginalURL,Path}", text: true, for: [open-redirect, ssrf]}
  - {call: "*.{GetString,GetStrings}", mentions: [beego], not_mentions: [viper, AppConfig], text: true}
  - {value: ["{beego,web}.Controller.{GetString,GetStrings,GetFile,GetFiles,Input}", "Ctx.Input.{Param,Params,Query,Header,Cookie,UserAgent,RequestBody}", Ctx.GetCookie], text: true}
  - {call: "Ctx.Input.{Referer,Refer,URI,URL}", text: true, for: [open-redirect, ssrf]}
  - {call: ["{beego,web}.Controller.{ParseForm,Bind,BindJSON,BindXML,BindYAML,BindForm}", Ctx.Input.Bind], to: 0, text: true}
  - {call: ["RequestCtx.{FormValue,QueryArgs,PostArgs,PostBody,UserValue}", "iris.Context.{URLParam,FormValue,PostValue,Params,GetHeader}",
            "macaron.Context.{Query,QueryTrim,Params,GetCookie}", "restful.Request.{PathParameter,QueryParameter,HeaderParameter}"], text: true}
  # No page can make a visitor's browser name another host.
  - {value: Request.Host, text: true, for: [open-redirect, ssrf, xss]}
  - {call: "{Upgrade,websocket.Conn}.ReadMessage", text: true, mentions: Upgrader}
  - {call: "fiber.Ctx.Bind.{Body,JSON,XML,Form,Query,URI,Header,Cookie,All}", to: 0, text: true}
  - {value: graphql.ResolveParams.Args}
  - {value: "events.APIGateway{Proxy,V2HTTP}Request.{Body,Headers,PathParameters,QueryStringParameters}", text: true}
  # A query's values are the sender's, though the address that holds them is this site's.
  - {call: "url.{Parse,ParseRequestURI}.Query", when: {argument: receiver, is: "<request>"}, text: true}
  - {call: "flamego.Context.{Param,Params,Query,QueryTrim,QueryStrings,QueryUnescape,Cookie}", text: true}
  - {call: "render.{Bind,Decode,DefaultDecoder}", to: 1, text: true}

handlers:
  # Macaron, Flamego and their like hand a handler the form that they have bound.
  - {parameter_decorator: ["{form,forms}.*", "{form,forms}.*.*", "*.*Form"], text: true}

sinks:
  - {flaw: xss, call: "{ResponseWriter,Context.Writer}.{Write,WriteString}", shape: html}
  - {flaw: xss, call: ["fmt.{Fprint,Fprintln}", io.WriteString], argument: 1+, shape: html, when: &response {is: [http.ResponseWriter, Context.Writer, Context.Response, Response.Writer, Ctx.ResponseWriter]}}
  - {flaw: xss, call: fmt.Fprintf, argument: 1, shape: format, when: *response}
  - {flaw: xss, call: io.Copy, argument: 1, when: [*response, {argument: 1, is: [strings.NewReader, "bytes.New*", bytes.Buffer]}]}
  # Unlike html/template, it escapes nothing.
  - {flaw: xss, call: ["text.template.{Must,ParseFiles,ParseGlob,ParseFS,Template,New.Parse,New.ParseFiles,New.Funcs.Parse}.{Execute,ExecuteTemplate}"],
     argument: last, shape: deep, when: *response, fix: Use `html/template`.}
  - {flaw: xss, call: "fiber.Ctx.{Send,SendString,WriteString}", shape: markup, mentions: [html, MIMETextHTML, MIMETextHTMLCharsetUTF8]}
  - {flaw: trust-boundary, assign: "{Get,New,Session}.Values.*", near: [session, sessions]}
  - {flaw: trust-boundary, call: [sessions.Default.Set, "*.SetSession", session.Store.Get.Set], argument: [0, 1]}
  - {flaw: trust-boundary, call: ["{StartSession,SessionStart,CruSession}.Set", "scs.{New,SessionManager}.Put"], argument: all}
  - {flaw: weak-random, assign: "{Get,New,Session}.Values.*", mentions: sessions, severity: low}
  - {flaw: weak-random, call: http.SetCookie, argument: Value, when: &identifies {argument: Name, is: ["*session*", "*token*", "*auth*", "*remember*", "*jwt*", sid, uid, "user*", "*role", "*admin"]}}
  - {flaw: weak-random, call: http.SetCookie, argument: Value, unless: *identifies, severity: low}
  - {flaw: weak-random, call: [gin.Context.SetCookie, Ctx.SetCookie, sessions.Default.Set, "*.SetSession"], argument: 1, severity: low}
  - {flaw: weak-random, call: [echo.Context.SetCookie, fiber.Ctx.Cookie], argument: Value, severity: low}
  - {flaw: xss, call: echo.Context.HTML, argument: 1}
  - {flaw: xss, call: gin.Context.Data, argument: 2, when: &html {argument: 1, is: ["text/html*", MIMEHTML, "MIMETextHTML*"]}}
  - {flaw: xss, call: echo.Context.Blob, argument: 2, when: *html}
  - {flaw: xss, call: [Ctx.WriteString, Ctx.Output.Body], shape: html, not_mentions: fiber}
  - {flaw: open-redirect, call: http.Redirect, argument: 2}
  - {flaw: open-redirect, call: ["{gin,echo}.Context.Redirect", Controller.Ctx.Redirect], argument: 1}
  - {flaw: open-redirect, call: ["fiber.Ctx.{Redirect,Location}", "{beego,web}.Controller.Redirect"]}
  - {flaw: open-redirect, assign: ResponseWriter.Header.Location, shape: deep}
  - {flaw: path-traversal, call: http.ServeFile, argument: 2, mentions: [Query, FormValue, PathValue, Vars, URLParam, Cookie, Header.Get]}
  - {flaw: path-traversal, call: ["{gin,echo}.Context.{File,FileAttachment,Attachment,Inline}", "fiber.Ctx.{SendFile,Download}"]}
  - {flaw: path-traversal, call: [gin.Context.SaveUploadedFile, fiber.Ctx.SaveFile], argument: 1, shape: built}
  - {flaw: path-traversal, call: Controller.SaveToFile, argument: 1}
  - {flaw: xss, call: io.Copy, argument: 1, when: [*response, {argument: 1, is: Request.Body}], near: text-html}
  - {flaw: ssrf, call: "{http,http.Client,http.DefaultClient}.{Get,Head,Post,PostForm}"}
  - {flaw: ssrf, call: httputil.NewSingleHostReverseProxy}
  - {flaw: ssrf, call: http.NewRequest, argument: 1}
  - {flaw: ssrf, call: http.NewRequestWithContext, argument: 2}
  - {flaw: open-redirect, call: ["Header.{Set,Add}", gin.Context.Header], when: {is: Location}, argument: 1}
  - {flaw: open-redirect, call: ["{RequestCtx,iris.Context,macaron.Context}.Redirect", http.RedirectHandler]}
  - {flaw: path-traversal, call: [http.Dir, "RequestCtx.SendFile", "Output.Download", "iris.Context.{SendFile,ServeFile}"]}
  - {flaw: ssrf, call: ["resty.*.R.{Get,Post,Put,Delete}", "{websocket.DefaultDialer,websocket.Dialer}.Dial", "{,go-}retryablehttp.{Get,Post}"]}
  - {flaw: ssrf, call: "{git,git-module}.{Clone,IsURLAccessible}", assign: "*.CloneOptions.URL"}
  - {flaw: ssrf, call: "fasthttp.{Get,Post}", argument: 1}
  - {flaw: xss, call: echo.Context.HTMLBlob, argument: 1}
  - {flaw: xss, call: "echo.Context.Response.{,Writer.}Write", shape: html}
  - {flaw: xss, call: gin.Context.String, argument: 1+, shape: html, near: text-html}
  - {flaw: open-redirect, call: fiber.Ctx.Redirect.To}
  - {flaw: xss, call: Buffer.WriteTo, argument: receiver, shape: markup, when: *response}
  - {flaw: ssrf, assign: "NewRequest{,WithContext}.URL.Host"}
  - {flaw: ssrf, call: ["R.{*,*.*,*.*.*}.{Get,Post,Put,Patch,Delete,Head}", "*.{SetBaseURL,SetHostURL}"], mentions: resty}
  - {flaw: ssrf, call: ["{,go-}retryablehttp.{NewClient,Client}.{Get,Head,Post}", "fasthttp.{AcquireRequest,Request}.SetRequestURI", "colly.{NewCollector,Collector}.Visit",
                        "gofeed.{NewParser,Parser}.{ParseURL,ParseURLWithContext}"]}
  - {flaw: ssrf, call: "{,go-}retryablehttp.NewRequest", argument: 1}
  - {flaw: ssrf, call: "{,go-}retryablehttp.NewRequestWithContext", argument: 2}
  - {flaw: open-redirect, call: flamego.Context.Redirect}

unsafe:
  - {flaw: insecure-cookie, call: [gin.Context.SetCookie, Ctx.SetCookie, Ctx.Output.Cookie], when: {argument: [5, 6], is: ["false"]}}
  - {flaw: insecure-cookie, assign: ["{http.Cookie,sessions.Options}.{Secure,HttpOnly}", "fiber.Cookie.{Secure,HTTPOnly}"], when: {is: ["false"]}, replace: "false", with: "true"}
  - flaw: insecure-cookie
    call: &sets [http.SetCookie, echo.Context.SetCookie]
    when: *identifies
    unless: [{argument: HttpOnly}, {argument: Secure, is: ["false"]}, &forgery {argument: Name, is: "*srf*"}, &cleared {argument: Value, is: ""}, &expired {argument: MaxAge, is: "-*"}]
    message: sets a cookie that identifies its user, and lets scripts read it.
    fix: Set `HttpOnly` and `Secure`.
  - {flaw: insecure-cookie, call: *sets, when: {argument: Name}, unless: [{argument: Secure}, *forgery, *cleared, *expired], severity: low,
     message: sets a cookie without `Secure`.}

sanitisers:
  # A client's own requests have the same type as a server's.
  - {value: "Request.{Header,Body}", mentions: [RoundTrip, ReadResponse], for: ssrf}
  # A message's numbers and enumerations look like its strings.
  - call: ["*pb.*Request.Get*.String", "*pb.*Request.Get{Limit,Offset,Page,PageSize,PerPage,Count,Size}"]

guards:
  - call: ["Header.{Set,Add}", gin.Context.Header]
    when: [{is: "*Content*Type"}, {argument: 1, is: ["application/*", "text/plain*", "text/csv*", "text/event-stream*", "image/*"]}]
    unless: {argument: 1, is: ["*xhtml*", "*svg*"]}
    test: hardens
    for: xss
  - {call: &sets_header ["Header.{Set,Add}", gin.Context.Header], when: [{is: Content-Disposition}, {argument: 1, is: "attachment*"}], test: hardens, for: xss}
  - {call: *sets_header, when: [{is: Content-Security-Policy}, {argument: 1, is: ["*sandbox", "*sandbox;*", "default-src 'none'*"]}], test: hardens, for: xss}

types:
  - {value: "Request.{WithContext,Clone}", type: http.Request}
  - {value: "macaron.Context.Req{,.Request}", type: http.Request}
  - {value: macaron.Context.Resp, type: http.ResponseWriter}
  - {value: gin.Context.Copy, type: gin.Context}
  - {value: "fiber.Ctx.{Status,Type}", type: fiber.Ctx}
  - {value: fiber.Ctx.Context, type: fasthttp.RequestCtx}
  - {value: json.NewEncoder, when: *response, type: ResponseEncoder}

propagators:
  - {call: "{gin,echo}.Context.Set", does: put, argument: [receiver, 0, 1], to: receiver}
  - {call: ["gin.Context.{Get,GetString,MustGet}", echo.Context.Get], does: get, argument: [receiver, 0]}

examples:
  - failing: |
      package a
      import ("fmt"; "net/http"; "github.com/gin-gonic/gin"; "os")
      type upload struct { Name string; Size int }
      func greet(w http.ResponseWriter, r *http.Request) {
          query := r.URL.Query()
          fmt.Fprintf(w, "<h1>%s</h1>", query.Get("name")) // finding: xss
          http.Get(query.Get("url")) // finding: ssrf
          http.Redirect(w, r, query.Get("next"), 302) // finding: open-redirect
      }
      func routes(engine *gin.Engine) {
          engine.POST("/", func(c *gin.Context) {
              var body upload
              if err := c.ShouldBindJSON(&body); err != nil {
                  return
              }
              os.Remove("/srv/" + body.Name) // finding: path-traversal
          })
      }
    passing: |
      package a
      import ("fmt"; "html"; "net/http"; "os")
      func greet(w http.ResponseWriter, r *http.Request) {
          name := r.URL.Query().Get("name")
          fmt.Fprintf(w, "<h1>%s</h1>", html.EscapeString(name))
          fmt.Fprintf(os.Stderr, "<%s>", name)
          http.Get("https://example.org/users/" + name)
          w.Header().Set("Content-Type", "text/plain")
          w.Write([]byte(name))
      }
  - failing: |
      package main
      import ("context"; "net/http/httputil"; "net/url"; pb "example.org/shop/orderspb")
      func (s *server) Find(ctx context.Context, in *pb.FindRequest) (*pb.Order, error) {
          s.db.Query("SELECT * FROM orders WHERE name = '" + in.GetName() + "'") // finding: sql-injection
          mirror, _ := url.Parse(in.GetMirror())
          httputil.NewSingleHostReverseProxy(mirror) // finding: ssrf
      }
    passing: |
      package main
      import ("context"; "fmt"; pb "example.org/shop/orderspb")
      func (s *server) Find(ctx context.Context, in *pb.FindRequest) (*pb.Order, error) {
          s.db.Query(fmt.Sprintf("SELECT * FROM orders WHERE name = ? LIMIT %d", in.GetLimit()), in.GetName())
          s.db.Query(fmt.Sprintf("SELECT * FROM orders ORDER BY %s LIMIT %v", in.GetSort().String(), in.GetLimit()))
      }
  - failing: |
      package a
      import ("net/http"; "os/exec")
      func fetch(w http.ResponseWriter, r *http.Request) {
          w.Header().Set("Location", r.FormValue("next")) // finding: open-redirect
          exec.Command("git", "fetch", r.FormValue("remote")) // finding: argument-injection
      }
