title: Laravel, Symfony, Slim, CodeIgniter, Yii and WordPress
languages: [php]

sources:
  - {call: "{request,Request}.{input,query,post,get,all,only,except,cookie,header,route,string,json,getContent}", text: true}
  - {value: "{request,Request}.{query,request,cookies,headers}", text: true}
  - {value: "Http.Request.*", mentions: Illuminate, text: true}
  - {call: ["input.{get,post,get_post,post_get,cookie}", "request.{getVar,getGet,getPost,getQueryParam,getBodyParam}"], text: true}
  - {call: request, when: {argument: 0}, text: true}
  - {call: "{request,ServerRequestInterface,Request}.{getQueryParams,getParsedBody,getCookieParams,getHeaderLine}", text: true}
  - {call: "WP_REST_Request.{get_param,get_params,get_json_params}", text: true}
  - {call: "{request,Request}.{getParam,getParams,getQuery,getData,getParsedBodyParam,getStringParam,getPayload,toArray}", text: true}
  - {value: "args.*", mentions: Slim, text: true}
  - {call: ["{request,ServerRequestInterface,Request}.getUploadedFiles", "Input.{get,post,all}"], text: true}
  - {call: ["{request,Request}.getPathInfo", "{request,ServerRequestInterface,Request}.getUri.getPath"], text: true, for: [open-redirect, ssrf, xss]}

sinks:
  - {flaw: sql-injection, call: ["DB.{select,selectOne,scalar,insert,update,delete,statement,unprepared,raw}", "*.{whereRaw,orWhereRaw,selectRaw,orderByRaw,havingRaw,groupByRaw}"]}
  - {flaw: sql-injection, call: "wpdb.{query,get_results,get_row,get_var,get_col,prepare}"}
  - {flaw: open-redirect, call: [redirect, "{redirect,Redirect}.{to,away}", RedirectResponse, this.redirect, wp_redirect]}
  - {flaw: xss, call: [response, Response, HtmlString], shape: built}
  - {flaw: path-traversal, call: ["response.{download,file}", BinaryFileResponse, "File.{get,put,delete}"]}
  - {flaw: template-injection, call: [Blade.render, "*.createTemplate"]}
  - {flaw: template-injection, call: ["Smarty.{display,fetch}"], when: {is: ["string:*", "eval:*"]}}
  - {flaw: template-injection, call: [ArrayLoader, Loader.ArrayLoader, Twig_Loader_Array], shape: deep}
  - {flaw: command-injection, call: [Process.fromShellCommandline, Process.run]}
  - {flaw: ssrf, call: ["Http.{get,post,put,delete}", "Client.{get,post}", wp_remote_get, wp_remote_post]}
  - {flaw: ssrf, call: ["{Client,ClientInterface,HttpClientInterface,HttpClient.create}.request"], argument: 1}
  - {flaw: ssrf, call: [wp_remote_request, wp_remote_head, "Http.{patch,head}"]}
  - {flaw: open-redirect, call: "*.{withHeader,withAddedHeader}", when: {is: Location}, argument: 1}
  - {flaw: open-redirect, call: ["*.withRedirect", response.redirect]}
  - {flaw: path-traversal, call: ["File.{append,copy,move,deleteDirectory}", "Filesystem.{remove,dumpFile,copy,rename}", response.sendFile, force_download]}
  - {flaw: sql-injection, call: "*.{fromRaw,orHavingRaw,findBySql}"}
  - {flaw: unsafe-deserialization, call: maybe_unserialize}
  - {flaw: path-traversal, call: AbstractController.file}
  - {flaw: path-traversal, call: ["Filesystem.{mirror,copy,rename,symlink,mkdir,appendToFile,readFile}", Finder.in, "{file,UploadedFile}.move", "*.moveTo"], argument: [0, 1], shape: built}
  - {flaw: ssrf, call: ["Client.{put,patch,delete,head,getAsync,postAsync}", "Requests.{get,post,head,request}",
                        "Http.{withHeaders,withToken,withOptions,withUserAgent,timeout,retry,acceptJson,asForm}.{,*.,*.*.}{get,post,put,patch,delete,head}"]}
  - {flaw: ssrf, call: GuzzleHttp.Client, argument: base_uri}
  - {flaw: ssrf, call: [Psr7.Request, Client.requestAsync], argument: 1}
  - {flaw: xss, call: [getBody.write, Twig.Markup, Twig_Markup], shape: markup}
  - {flaw: sql-injection, call: [db.Expression, Query.Expression], shape: built}

unsafe:
  - {flaw: tls-verification, assign: "*.verify", when: {is: ["false"]}, mentions: [GuzzleHttp, withOptions], replace: "false", with: "true"}
  - {flaw: tls-verification, assign: "*.sslverify", when: {is: ["false"]}, replace: "false", with: "true"}
  - {flaw: tls-verification, call: "*.withoutVerifying"}

sanitisers:
  - {call: ["*.{getInt,getBoolean,getDigits,getAlnum}", absint, Str.slug, sanitize_key, sanitize_title], argument: [all, receiver]}
  # Laravel gives any other member of a request as the input of that name.
  - value: "Http.Request.{user,attributes,server,files}"
  - call: "Http.Request.{session,ip,ips,method,root,host,schemeAndHttpHost,getHost,getScheme,getLocale,integer,float,boolean,date,enum,enums,file,
           allFiles,validated,safe,has*,is*,*Is,exists,*Filled,missing,ajax,pjax,secure,prefetch,wants*,expects*,accepts*}"
  - {call: "Http.Request.{url,fullUrl*,path,decodedPath,getUri,getRequestUri}", for: [open-redirect, ssrf, xss]}
  - {call: [e, "esc_*", "wp_kses*", sanitize_text_field], for: xss}
  - {call: esc_sql, for: sql-injection, needs_quotes: true}
  - {call: sanitize_file_name, for: path-traversal}
  - {call: Http.Request.validate, unless: {is: "<object>"}}

propagators:
  - {call: [wp_unslash, storage_path, public_path, base_path], argument: 0}
  - {call: Http.Request.validate, does: validate, argument: receiver, other: 0}
  - {call: [__, trans], when: {argument: 1, is: "<object>"}, argument: 1}

exits:
  - call: [abort, wp_die]

reads:
  - call: "*.{find,findOrFail,findOneBy,findBy,findAll,first,firstOrFail,all,paginate}"
  - call: "{where,latest,orderBy,with,table}.get"

writes:
  - {call: "*.{create,update,insert,fill,persist}", argument: all}
  - {call: "*.save", argument: receiver}

handlers:
  - {parameter_decorator: "*.{MapQueryParameter,MapQueryString,MapRequestPayload}", text: true}
  # A parameter with a class is a service, or a record that the router loads.
  - {decorator: "*.Route", mentions: Symfony, except: &classes "[A-Z]*", text: true}
  - {call: "Route.{get,post,put,patch,delete,any}", when: {is: "*{*}*"}, except: *classes, text: true}
  - {method: "Controller.{show,edit,update,destroy,delete,download,search,view}", files: "**/Http/Controllers/**", except: *classes, text: true}

guards:
  - {call: Str.contains, test: contains, argument: 0, other: 1}
  - {call: Str.startsWith, test: prefix, argument: 0, other: 1}
  - {call: Str.endsWith, test: suffix, argument: 0, other: 1}
  - {call: "Str.{isUuid,isUlid}"}

examples:
  - failing: |
      <?php
      namespace App\Http\Controllers;
      use Illuminate\Http\Request;
      use Illuminate\Support\Facades\DB;
      class UserController extends Controller {
          public function index(Request $input) {
              DB::select("SELECT * FROM users WHERE name = '" . $input->input('name') . "'"); // finding: sql-injection
              return redirect($input->query('next')); // finding: open-redirect
          }
      }
    passing: |
      <?php
      use Illuminate\Support\Facades\DB;
      function index($request) {
          global $wpdb;
          DB::select('SELECT * FROM users WHERE name = ?', [$request->input('name')]);
          User::where('name', $request->input('name'))->get();
          $wpdb->query($wpdb->prepare('DELETE FROM t WHERE a = %s', $_GET['a']));
          echo esc_html($_GET['a']);
      }
  - failing: |
      <?php
      new \GuzzleHttp\Client(['verify' => false]); // finding: tls-verification
      wp_remote_get($url, ['sslverify' => false]); // finding: tls-verification
      Http::withoutVerifying()->get($url); // finding: tls-verification
    passing: |
      <?php
      new \GuzzleHttp\Client(['verify' => '/etc/ca.pem']);
  - failing: |
      <?php
      use Illuminate\Http\Request;
      function ping(Request $form) {
          exec("ping {$form->address}"); // finding: command-injection
      }
      class Orders extends CI_Controller {
          function show() {
              $this->db->query("SELECT * FROM orders WHERE id = " . $this->input->get('id')); // finding: sql-injection
              Yii::$app->db->createCommand("SELECT * FROM orders WHERE id = " . Yii::$app->request->get('id')); // finding: sql-injection
          }
      }
    passing: |
      <?php
      use Illuminate\Http\Request;
      function show(Request $form) {
          DB::select("SELECT * FROM orders WHERE user = {$form->user()->id} LIMIT " . $form->integer('limit'));
          readfile($form->file('report')->path());
          echo $form->has('a'), $form->isMethod('post'), $form->filled('b');
          return redirect($form->fullUrl());
      }
