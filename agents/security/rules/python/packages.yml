title: Requests, HTTPX, Jinja, Mako, lxml and Paramiko
languages: [python]

sinks:
  - flaw: ssrf
    call: "{requests,httpx,Session,requests.session,Client,AsyncClient,ClientSession}.{get,post,put,patch,delete,head,options,ws_connect}"
    mentions: [requests, httpx, aiohttp]
    argument: [0, url]
  - {flaw: ssrf, call: ["{requests,httpx,PoolManager}.request", PoolManager.urlopen], argument: [1, url]}
  - {flaw: ssrf, call: "httpx.{Client,AsyncClient}", argument: base_url}
  - {flaw: template-injection, call: [jinja2.Template, mako.template.Template, "*.{from_string,compile_expression}"], mentions: [jinja2, mako, jinja_env], argument: [0, source, text],
     unless: {argument: receiver, is: "*SandboxedEnvironment"}}
  - {flaw: template-injection, call: "*SandboxedEnvironment.from_string", role: safe-way}
  - {flaw: xpath-injection, call: ["*.xpath", etree.XPath], shape: built}
  - {flaw: xpath-injection, call: ["{parse,fromstring,getroot,XML,HTML}.xpath", "etree.{XPath,ETXPath}", elementpath.Selector]}
  - {flaw: xpath-injection, call: "elementpath.{select,iter_select}", argument: 1}
  - {flaw: xxe, call: "{etree,minidom,pulldom,sax}.{fromstring,parse,parseString,XML}", when: {argument: [1, parser], is: ResolvingParser}}
  - {flaw: xxe, call: "ResolvingParser.{parse,feed}"}
  - {flaw: ssrf, call: ["{Session,Client,AsyncClient,ClientSession,aiohttp,urllib3}.request", "{httpx,Client,AsyncClient}.stream", requests.Request], argument: [1, url],
     mentions: [requests, httpx, aiohttp, urllib3]}
  - {flaw: ssrf, call: ["{AsyncHTTPClient,HTTPClient}.fetch", httplib2.Http.request, feedparser.parse, page.goto, "Repo.clone_from", pdfkit.from_url], argument: [0, url]}
  - {flaw: ssrf, call: "*.setopt", when: {is: URL}, argument: 1, mentions: pycurl}
  - {flaw: template-injection, call: [tornado.template.Template, bottle.SimpleTemplate, chameleon.PageTemplate]}
  - {flaw: xpath-injection, call: ["{getroot,parse,fromstring}.{find,findall,findtext,iterfind}"], shape: built, mentions: [etree, ElementTree]}
  # lxml resolved external entities by default until version 5.
  - {flaw: xxe, call: &parses "etree.{fromstring,parse,XML}", when: {argument: [1, parser], is: XMLParser}, role: watched}
  - {flaw: xxe, call: *parses, when: {argument: [1, parser], is: ClosedParser}, role: safe-way}
  - {flaw: code-injection, call: "ImageMath.{eval,unsafe_eval}"}
  - {flaw: xxe, call: "lxml.etree.{fromstring,parse,XML}", unless: {argument: [1, parser]}, role: watched}
  - {flaw: xpath-injection, call: etree.XPathEvaluator, when: {is: "*[*"}, shape: built}
  - {flaw: xpath-injection, call: "*.{find,findall,findtext,iterfind}", when: {is: ["*[@*=*", "*//*[*=*"]}, shape: built}
  - {flaw: xxe, call: "lxml.etree.{fromstring,parse,XML}", when: {is: "<request>"}, unless: {argument: [1, parser]}, severity: low,
     message: "whose entities can read local files, unless lxml is version 5 or later.", fix: Pass a parser with `resolve_entities=False`.}
  - {flaw: ssrf, call: ["{create_scraper,treq}.{get,post}", websockets.connect, urllib3.connection_from_url, httpclient.HTTPRequest, "webdriver.{Chrome,Firefox,Remote}.get"], argument: [0, url]}
  - {flaw: ssrf, call: weasyprint.HTML, argument: url}

types:
  - {value: etree.XMLParser, when: {argument: resolve_entities, is: ["true"]}, type: ResolvingParser}
  - {value: etree.XMLParser, when: {argument: [load_dtd, dtd_validation], is: ["true"]}, unless: {argument: resolve_entities}, type: ResolvingParser}
  - {value: etree.XMLParser, when: {argument: resolve_entities, is: ["false"]}, type: ClosedParser}
  # Unless it is told to, such a template escapes nothing.
  - {value: [jinja2.Template, mako.template.Template], when: {is: "*<*>*"}, unless: [{argument: [autoescape, default_filters]}, {is: ["*|*", "*autoescape*"]}], type: RawTemplate}
  - {value: "jinja2.Environment", unless: {argument: autoescape}, not_mentions: autoescape, type: RawEnvironment.Environment}
  - {value: RawEnvironment.Environment.from_string, when: {is: "*<*>*"}, unless: {is: "*|*"}, type: RawTemplate}

propagators:
  - call: "*.setFeature"
    when: [{argument: 0, is: [feature_external_ges, feature_external_pes, "*external-general-entities"]}, {argument: 1, is: ["true", "1"]}]
    does: retype
    type: ResolvingParser
    argument: receiver
  # Markdown may hold HTML, which these let through.
  - {call: [markdown.markdown, markdown2.markdown], argument: 0}
  - {call: RawTemplate.render, does: concat, argument: all}

unsafe:
  - flaw: tls-verification
    assign: ["{requests,httpx,session,Session,client}.*.verify", "{session,Session}.verify", "{TCPConnector,get,post}.verify_ssl", TCPConnector.ssl]
    when: {is: ["false"]}
    replace: "False"
    with: "True"
  - {flaw: autoescape-off, assign: Environment.autoescape, when: {is: ["false"]}, mentions: [flask, django, fastapi, html]}

handlers:
  - {method: ["ObjectType.resolve_*", Mutation.mutate], mentions: graphene, parameters: [none, data]}
  - {decorator: "strawberry.{field,mutation,subscription}", except: Info, text: true}

examples:
  - failing: |
      import jinja2, requests, xml.dom.minidom, xml.sax
      from flask import request
      from lxml import etree
      def view(tree):
          requests.get(request.args["url"])  # finding: ssrf
          requests.get("https://example.org", verify=False)  # finding: tls-verification
          jinja2.Template(request.form["a"])  # finding: template-injection
          tree.xpath("//a[@b='%s']" % request.args["b"])  # finding: xpath-injection
          etree.fromstring(request.data, etree.XMLParser(resolve_entities=True))  # finding: xxe
          parser = xml.sax.make_parser()
          parser.setFeature(xml.sax.handler.feature_external_ges, True)
          xml.dom.minidom.parseString(request.data, parser)  # finding: xxe
    passing: |
      import jinja2, requests
      from flask import request
      from lxml import etree
      def view(tree):
          requests.get("https://example.org/search", params={"q": request.args["q"]})
          jinja2.Template("{{ a }}").render(a=request.form["a"])
          tree.xpath("//a[@b=$b]", b=request.args["b"])
          etree.fromstring(request.data, etree.XMLParser(resolve_entities=False))
