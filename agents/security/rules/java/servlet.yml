title: Servlets, JAX-RS, gRPC, Netty, Struts, Javalin, Spark and Vert.x
languages: [java]

sources:
  - call: "{HttpServletRequest,MultipartHttpServletRequest,ServletRequest,WebRequest}.{getParameter,getParameterValues,getParameterMap,getParameterNames,getHeader,
           getHeaders,getHeaderNames,getCookies,getQueryString,getPathInfo,getInputStream,getReader,getPart,getParts,getContentType,getRequestedSessionId}"
    text: true
  - {call: "HttpServletRequest.{getRequestURI,getRequestURL,getServletPath}", text: true, for: [open-redirect, ssrf]}
  - {call: HttpServletRequest.getServerName, text: true, for: [open-redirect, ssrf, xss]}
  - {call: "{HttpRequest,FullHttpRequest}.{uri,getUri}", mentions: netty, text: true, for: [open-redirect, ssrf, xss]}
  - {call: ["UriInfo.{getQueryParameters,getPathParameters}", "ServerRequest.{queryParam,pathVariable}", "ServerHttpRequest.getQueryParams"], text: true}
  - {call: "Context.{queryParam,queryParams,formParam,formParams,pathParam,header,cookie,body}", mentions: javalin, text: true}
  - {call: "spark.Request.{params,queryParams,queryParamOrDefault,headers,cookie,body}", text: true}
  - {call: ["RoutingContext.{pathParam,queryParam,body}", "{RoutingContext.request,HttpServerRequest}.{getParam,getHeader,getFormAttribute}"], text: true}
  - {call: ["HttpExchange.{getRequestBody,getRequestHeaders}", "HttpExchange.getRequestURI.{getQuery,getRawQuery}"], text: true}
  - {call: ["MultipartHttpServletRequest.{getFile,getFiles,getFileMap}", "*FileUpload.{parseRequest,getItemIterator}", WebUtils.getCookie, HttpServletRequest.getPathTranslated], text: true}
  - {call: HttpServletRequest.getAttribute, when: {is: [PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE, URI_TEMPLATE_VARIABLES_ATTRIBUTE]}, text: true, for: [open-redirect, ssrf]}

sanitisers:
  # A browser percent-encodes these, but not a single quote.
  - {call: "HttpServletRequest.{getRequestURI,getRequestURL,getServletPath}", without: ["<", ">", '"', "x x", "^javascript:"]}

handlers:
  # An upload is a request's, whoever is handed it.
  - {parameter_decorator: ["{,multipart.}{MultipartFile,FilePart}", "{,fileupload.}FileItem{,Stream}", "{,multipart.}FormDataContentDisposition"], text: true}
  - {parameter_decorator: [Part, http.Part], mentions: getSubmittedFileName, text: true}
  - {parameter_decorator: "*Request", mentions: StreamObserver, not_mentions: [HttpServletRequest, newStub], text: true}
  - {parameter_decorator: ["{QueryParam,PathParam,FormParam,HeaderParam,CookieParam}", "rs.{QueryParam,PathParam,FormParam,HeaderParam,CookieParam}"], text: true}
  - {decorator: ["{POST,PUT,PATCH}", "rs.{POST,PUT,PATCH}"], mentions: rs, except: [Context, Suspended, Auth, UriInfo, SecurityContext, File], text: true}
  # Struts calls an action's setters with the request's parameters.
  - {method: "{ActionSupport,BaseAction}.set*", except: ["*Service", "*Dao", "*DAO", "*Manager", "*Repository", "*Factory", "*Context", "Http*", Map], text: true}
  - {decorator: [GET, rs.GET], mentions: [text/html, TEXT_HTML], parameters: [none], flaw: xss, shape: markup}

types:
  - {value: "{HttpServletResponse,ServletResponse}.{getWriter,getOutputStream}", type: ResponseWriter}
  - {value: HttpServletRequest.getSession, type: HttpSession}
  - {value: [PrintWriter, io.PrintWriter], when: {is: ResponseWriter}, type: ResponseWriter}
  - {value: "{ServletRequestAttributes,getRequestAttributes,currentRequestAttributes,ServletWebRequest,ServletActionContext,PageContext}.getRequest", type: HttpServletRequest}
  - {value: "{ServletRequestAttributes,getRequestAttributes,currentRequestAttributes,ServletWebRequest,ServletActionContext}.getResponse", type: HttpServletResponse}

sinks:
  - {flaw: path-traversal, call: [FileItem.write, FilePart.transferTo, "{Part,getPart}.write"]}
  - {flaw: xss, call: "ResponseWriter.{print,println,write,append,printf,format}", argument: all, shape: deep}
  - {flaw: open-redirect, call: HttpServletResponse.sendRedirect}
  - {flaw: open-redirect, call: "HttpServletResponse.{setHeader,addHeader}", when: {is: Location}, argument: 1}
  - {flaw: path-traversal, call: "{HttpServletRequest,ServletContext}.getRequestDispatcher"}
  - {flaw: trust-boundary, call: "HttpSession.{setAttribute,putValue}", argument: [0, 1]}
  - {flaw: weak-random, call: [Cookie, http.Cookie], argument: 1}

unsafe:
  - {flaw: insecure-cookie, call: "Cookie.{setSecure,setHttpOnly}", when: {is: ["false"]}, replace: "false", with: "true"}
  - {flaw: insecure-cookie, call: "*.{httpOnly,secure}", when: {is: ["false"]}, mentions: ResponseCookie, replace: "false", with: "true"}
  - {flaw: insecure-cookie, call: [Cookie, http.Cookie], when: {is: ["*session*", "*token*", "*auth*", "*remember*", "*jwt*"]}, unless: [{is: "*srf*"}, {argument: 1, is: ["", "null"]}],
     mentions: addCookie, not_mentions: [setHttpOnly, setSecure], message: sets a cookie that identifies its user and that scripts can read., fix: Call `setHttpOnly(true)` and `setSecure(true)`.}

guards:
  - {call: HttpServletResponse.setContentType, when: {is: ["application/*", "text/plain*", "text/csv*", "APPLICATION_JSON*"]}, test: hardens, for: xss}
  - {call: &sets "HttpServletResponse.{setHeader,addHeader}", when: [{is: Content*Type}, {argument: 1, is: ["application/json*", "application/octet*", "text/plain*", "text/csv*"]}], test: hardens, for: xss}
  - {call: *sets, when: [{is: Content*Disposition}, {argument: 1, is: "attachment*"}], test: hardens, for: xss}

examples:
  - path: Example.java
    failing: |
      import javax.servlet.http.*;
      class Example extends HttpServlet {
        public void doGet(HttpServletRequest in, HttpServletResponse out) throws Exception {
          java.io.PrintWriter page = out.getWriter();
          page.println("<p>" + in.getParameter("a")); // finding: xss
          out.sendRedirect(in.getHeader("Referer")); // finding: open-redirect
          in.getSession().setAttribute("user", in.getParameter("user")); // finding: trust-boundary
          new Cookie("a", "b").setSecure(false); // finding: insecure-cookie
        }
      }
    passing: |
      import javax.servlet.http.*;
      class Example extends HttpServlet {
        public void doGet(HttpServletRequest in, HttpServletResponse out) throws Exception {
          out.getWriter().println("<p>" + org.owasp.encoder.Encode.forHtml(in.getParameter("a")));
          out.sendRedirect("/users/" + in.getParameter("id"));
          out.setContentType("application/json");
          out.getWriter().print(in.getParameter("a"));
        }
      }
  - path: search.jsp
    failing: |
      <%@ page import="java.sql.*"
               contentType="text/html" %>
      <% String name = request.getParameter("name"); if (name != null) { %>
      <b><%=name%></b> <%-- finding: xss --%>
      <% } %>
      <% response.sendRedirect(request.getParameter("next")); %> <%-- finding: open-redirect --%>
    passing: |
      <%-- <%= request.getParameter("name") %> --%>
      <b><%= Integer.parseInt(request.getParameter("page")) %></b>
      <b><%= org.owasp.encoder.Encode.forHtml(request.getParameter("name")) %></b>
