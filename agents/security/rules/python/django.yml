title: Django and Django REST framework
languages: [python]

sources:
  - {value: "{request,HttpRequest}.{GET,POST,COOKIES,FILES,META,query_params}", text: true}
  - {value: "{request,HttpRequest}.{headers,body,read,readline,readlines,content_params,resolver_match.kwargs}", mentions: [django, rest_framework], text: true}
  - {value: request.data, mentions: rest_framework}
  - {value: "{request,HttpRequest}.{path,path_info,get_full_path,get_full_path_info,build_absolute_uri}", mentions: django, text: true, for: [open-redirect, ssrf, xss]}
  - {value: "{View,APIView,TemplateView,DetailView,ListView,FormView,CreateView,UpdateView,DeleteView,RedirectView,GenericAPIView,GenericViewSet,RetrieveAPIView,ListAPIView,ModelViewSet,ReadOnlyModelViewSet}.kwargs", text: true}
  - {value: "req.{GET,POST,COOKIES,FILES,META}", text: true}
  - {value: "req.{headers,body}", mentions: django, files: ["*views*.py", views/], text: true}

handlers:
  - {first_parameter: request, files: ["*views*.py", views/, api.py, apis.py], text: true}
  - {method: "{View,APIView,TemplateView,DetailView,ListView,FormView,CreateView,UpdateView,DeleteView,RedirectView}.{get,post,put,patch,delete,dispatch}", text: true}
  - {method: "{GenericAPIView,ViewSet,ModelViewSet,GenericViewSet}.{get,post,put,patch,delete,retrieve,update,destroy}", text: true}
  - {method: "*.{get_success_url,get_redirect_url}", parameters: [none], flaw: open-redirect}
  - {decorator: decorators.action, mentions: rest_framework, parameters: [none, data], text: true}
  - {method: "{,Async}{,Json}WebsocketConsumer.{receive,receive_json}"}

sinks:
  - {flaw: sql-injection, call: ["objects.raw", "objects.{all,using}.raw", "*.RawSQL"], argument: [0, raw_query, sql]}
  - {flaw: sql-injection, call: "*.extra", argument: [select, where, tables, order_by], shape: deep}
  - flaw: xss
    call: "*.{HttpResponse,HttpResponseBadRequest,HttpResponseNotFound,HttpResponseForbidden}"
    unless: {argument: [1, content_type], is: ["application/*", "text/plain*", "text/csv*", "image/*"]}
    argument: [0, content]
    shape: html
  - {flaw: xss, call: ["*.{mark_safe,SafeString}", html.format_html]}
  - {flaw: open-redirect, call: [shortcuts.redirect, "*.{HttpResponseRedirect,HttpResponsePermanentRedirect}"], argument: [0, to, redirect_to]}
  - {flaw: template-injection, call: template.Template}
  - {flaw: open-redirect, assign: "*.Location", mentions: [HttpResponse, make_response]}
  - {flaw: trust-boundary, assign: "{req,request,Request,HttpRequest}.session.*", shape: deep}
  - {flaw: template-injection, call: ["engines.*.from_string", "{Engine,Engine.get_default}.from_string"]}
  - {flaw: xss, call: HttpResponse.write, assign: HttpResponse.content, shape: markup}
  - {flaw: sql-injection, call: "*.Func", argument: [template, function]}
  - {flaw: xss, call: "*.{HttpResponseServerError,StreamingHttpResponse}", shape: markup}
  - {flaw: xss, call: html.format_html, argument: 1+, role: safe-way}
  - {flaw: path-traversal, call: static.serve, argument: [2, document_root]}
  - {flaw: sql-injection, call: "objects.{filter,exclude,get}", when: {is: [GET, POST, query_params, GET.dict, POST.dict, query_params.dict]}, severity: medium,
     message: "where its keys can test any field, such as a password's.", fix: Take the lookups from a fixed list.}
  - {flaw: trust-boundary, call: "{request,Request,HttpRequest}.session.{update,setdefault}", argument: all, shape: deep}
  - {flaw: path-traversal, call: "{sendfile,django_sendfile}.sendfile", argument: [1, filename]}

unsafe:
  - flaw: insecure-cookie
    assign: [SESSION_COOKIE_SECURE, SESSION_COOKIE_HTTPONLY, CSRF_COOKIE_SECURE]
    when: {is: ["false"]}
    files: [settings.py, "prod*.py"]
    replace: "False"
    with: "True"
  - {flaw: autoescape-off, assign: "*.autoescape", when: {is: ["false"]}, mentions: TEMPLATES, replace: "False", with: "True"}
  - {flaw: unsafe-deserialization, assign: SESSION_SERIALIZER, when: {is: "*PickleSerializer"}, severity: medium, message: lets whoever learns the secret key run code through a session.}
  - {flaw: weak-hash, assign: PASSWORD_HASHERS, when: {is: "*MD5PasswordHasher"}, unless: {is: ["*PBKDF2*", "*Argon2*", "*crypt*"]}, files: [settings.py, "prod*.py"]}

sanitisers:
  - {call: "*.conditional_escape", for: xss}
  - {call: "META.get", when: {is: HTTP_REFERER}, argument: receiver, for: open-redirect}
  - {value: META.HTTP_REFERER, for: open-redirect}
  # The server sets these.
  - {call: META.get, when: {is: [REMOTE_ADDR, SERVER_PORT, REQUEST_METHOD]}, argument: receiver}
  - value: "META.{REMOTE_ADDR,SERVER_PORT,REQUEST_METHOD}"

guards:
  - {call: "*.url_has_allowed_host_and_scheme", argument: [0, url], for: open-redirect}

examples:
  - path: shop/views.py
    failing: |
      from django.http import HttpResponse
      from django.shortcuts import redirect
      from .models import Item
      def show(request, name):
          Item.objects.raw("SELECT * FROM item WHERE name = '%s'" % name)  # finding: sql-injection
          redirect(request.GET.get("next"))  # finding: open-redirect
          return HttpResponse("<p>" + request.POST["a"])  # finding: xss
    passing: |
      from django.http import HttpResponse
      from django.shortcuts import redirect
      from django.utils.html import escape, format_html
      from django.utils.http import url_has_allowed_host_and_scheme
      from .models import Item
      def show(request, name):
          Item.objects.raw("SELECT * FROM item WHERE name = %s", [name])
          target = request.GET.get("next")
          if url_has_allowed_host_and_scheme(target, None):
              return redirect(target)
          return HttpResponse(format_html("<p>{}</p>", name) + escape(name))
