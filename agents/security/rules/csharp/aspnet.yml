title: ASP.NET Core and ASP.NET MVC, with Razor
languages: [csharp]

sources:
  - value: &inputs "{Request,HttpRequest,HttpRequestBase}.{Query,QueryString,Form,Headers,Cookies,Body,BodyReader,RouteValues,Params,Files,InputStream,Unvalidated,ReadFormAsync,ReadFromJsonAsync}"
    mentions: &web [AspNetCore, System.Web, HttpContext, Controller, ControllerBase, PageModel, WebApplication, IEndpointRouteBuilder, IActionResult, IResult]
    text: true
  - {value: *inputs, text: true, files: ["*.cshtml", "*.razor"]}
  - {value: "{Request,HttpRequest}.{Path,RawUrl,GetDisplayUrl}", mentions: *web, text: true, for: [open-redirect, ssrf, xss, path-traversal]}
  - {call: HttpContext.GetRouteValue, text: true}
  - {value: RouteData.Values, mentions: *web, text: true, for: [open-redirect]}

handlers:
  - parameter_decorator: "{FromQuery,FromRoute,FromBody,FromForm,FromHeader,FromUri,BindProperty,SupplyParameterFromQuery,SupplyParameterFromForm}"
    text: true
  - {decorator: [NonAction, NonHandler], parameters: [none]}
  - decorator: "{HttpGet,HttpPost,HttpPut,HttpPatch,HttpDelete,HttpHead,Route,AcceptVerbs}"
    except: &given [FromServices, FromKeyedServices, CancellationToken, ClaimsPrincipal, "*Context", "HttpRe*"]
    text: true
  - {method: ["*Controller.*", "ControllerBase.*", "*ControllerBase.*", "*PageModel.On*", "Hub.*"], except: *given, text: true}
  # A minimal API is handed its services with nothing to mark them. Of interfaces, only `IForm...` are input.
  - call: "*.{MapGet,MapPost,MapPut,MapPatch,MapDelete,MapMethods,MapFallback}"
    except: [FromServices, FromKeyedServices, CancellationToken, ClaimsPrincipal, "*Context", "Http*", "I[A-EG-Z]*", "IF[!o]*", "*Service", "*Services", "*Manager", "*Repository", "*Db",
             "*Client", "*Factory", "*Provider", "*Store", "*Handler", "*Connection", "*Settings", "*Options", "*DataSource", "*Cache", "*Accessor", "*Queries",
             "*Sender", "*Generator", context, ctx, "<service>"]
    text: true

sinks:
  - {flaw: xss, call: ["Html.Raw", "IHtmlHelper.Raw", HtmlString, MvcHtmlString, MvcHtmlString.Create, MarkupString, "*.{AppendHtml,SetHtmlContent,AddMarkupContent}"],
     fix: "Print the value with `@`, which encodes it, or sanitise it if it must hold markup."}
  - {flaw: xss, call: "*.Raw", unless: {argument: receiver, is: [Html, IHtmlHelper]}, files: "*.cshtml"}
  - {flaw: xss, call: "{Response,HttpResponse}.{WriteAsync,Write}", shape: markup}
  - {flaw: xss, call: ["*.Content", "{Results,TypedResults}.Text"], when: {argument: [1, contentType], is: ["text/html*", Html]}}
  - {flaw: xss, assign: ContentResult.Content, shape: markup}
  - {flaw: open-redirect, call: ["*.{Redirect,RedirectPermanent,RedirectPreserveMethod,RedirectPermanentPreserveMethod}", RedirectResult],
     fix: "Use `LocalRedirect`, or test the address with `Url.IsLocalUrl`."}
  - {flaw: open-redirect, call: NavigationManager.NavigateTo}
  - {flaw: open-redirect, assign: [Headers.Location, AuthenticationProperties.RedirectUri]}
  - {flaw: open-redirect, call: "Headers.{Add,Append}", when: {is: [Location]}, argument: 1}
  - {flaw: path-traversal, call: ["*.{PhysicalFile,SendFileAsync,TransmitFile}", PhysicalFileResult, HttpPostedFileBase.SaveAs]}
  - {flaw: path-traversal, call: "{Results,TypedResults}.File", shape: built}
  - {flaw: trust-boundary, call: "Session.SetString", argument: 0}
  - {flaw: weak-random, call: Cookies.Append, argument: 1}
  - {flaw: permissive-cors, assign: ["Headers.{Access-Control-Allow-Origin,AccessControlAllowOrigin}"], mentions: &credentials [Access-Control-Allow-Credentials, AccessControlAllowCredentials]}
  - {flaw: permissive-cors, call: "Headers.{Add,Append}", when: {is: [Access-Control-Allow-Origin]}, argument: 1, mentions: *credentials}
  - {flaw: template-injection, call: "*.{RunCompile,CompileRenderStringAsync}", argument: [0, 1], mentions: [RazorEngine, RazorLight]}

guards:
  - {call: "*.IsLocalUrl", for: open-redirect}
  - {decorator: RegularExpression, test: whole-pattern, other: 0}
  - {decorator: AllowedValues}

sanitisers:
  - {call: ["{HttpUtility,WebUtility,Server}.{HtmlEncode,HtmlAttributeEncode,JavaScriptStringEncode}", "{HtmlEncoder,JavaScriptEncoder,Html}.Encode",
            "{HtmlEncoder,JavaScriptEncoder}.Default.Encode", HtmlSanitizer.Sanitize], for: xss}
  - {call: ["Url.{Action,Page,RouteUrl,ActionLink,PageLink,Link}", "Html.{*For,ActionLink,Display*,Label,TextBox,Hidden}"]}

propagators:
  - {does: render, call: ["?.{View,PartialView,Partial,Page}", "*Controller.{View,PartialView}", "Html.{Partial,PartialAsync,RenderPartial,RenderPartialAsync}"]}
  - {call: ["Server.MapPath", "Url.Content", "QueryHelpers.AddQueryString"], argument: 0}

examples:
  - path: Controllers/FilesController.cs
    files:
      Views/Files/Search.cshtml: |
        @model SearchForm
        @{ var term = Model.Term; }
        <p>Write to help@example.org about @term, page @Html.Raw(Model.Page)</p>
        @if (term != null) {
          <b title="@term">@Html.Raw(term)</b> @* finding: xss *@
        } else { @: nothing
        }
        @Html.Raw(ViewBag.Note) @* finding: xss *@
      Models/SearchForm.cs: |
        public record SearchForm(string Term, int Page);
    failing: |
      using Microsoft.AspNetCore.Mvc;
      namespace Shop.Controllers;
      public class FilesController : Controller
      {
          [HttpGet("files/{name}")]
          public IActionResult Get(string name) => PhysicalFile(Path.Combine("/srv", name), "text/plain"); // finding: path-traversal
          public IActionResult Leave(string next) { return Redirect(next); } // finding: open-redirect
          public IActionResult SignIn(string next) => Challenge(new AuthenticationProperties { RedirectUri = next }); // finding: open-redirect
          public void Drop() => System.IO.File.Delete((string)RouteData.Values["id"]); // finding: path-traversal
          public IActionResult Hello() => Content($"Hello {Request.Query["name"]}", "text/html"); // finding: xss
          public IActionResult Search(SearchForm form, string note)
          {
              ViewBag.Note = note;
              return View(form);
          }
      }
  - path: Controllers/FilesController.cs
    passing: |
      using Microsoft.AspNetCore.Mvc;
      public class FilesController : ControllerBase
      {
          [HttpGet]
          public IActionResult Get(string name, Guid id, [FromServices] Folders folders)
              => PhysicalFile(Path.Combine(folders.Root, $"{id}", Path.GetFileName(name)), "text/plain");
          public IActionResult Leave(string next) => Url.IsLocalUrl(next) ? Redirect(next) : LocalRedirect(next);
          public IActionResult Show(string id) => Redirect("/orders/" + id);
          private IActionResult Send(string path) => PhysicalFile(path, "text/plain");
          public void Upload(IFormFile file) { if (!file.FileName.Contains("..")) Save(file); }
          void Save(IFormFile file) => System.IO.File.Create(Path.Join("/srv", file.FileName));
          [NonAction]
          public IActionResult Go(string url) => Redirect(url);
      }
  - path: Program.cs
    failing: |
      var app = WebApplication.Create(args);
      app.MapGet("/go", (string url) => Results.Redirect(url)); // finding: open-redirect
      app.MapGroup("/files").MapPost("/", async (IFormFile file, IStorage storage) =>
      {
          await using var stream = File.Create(Path.Combine(storage.Root, file.FileName)); // finding: path-traversal
      });
      app.Run(async context => await context.Response.WriteAsync($"<p>{context.Request.Query["a"]}</p>")); // finding: xss
    passing: |
      var app = WebApplication.Create(args);
      app.MapGet("/go", (int id, IStorage storage, ShopDb db) => Results.Redirect(storage.Address + db.Host + id));
      app.MapGet("/hello", (string name) => Results.Content(WebUtility.HtmlEncode(name), "text/html"));
  - path: Shop.cs
    files:
      Types.cs: |
        public class Catalog { public string Home { get; set; } }
        public class Shelf { public string Home { get; set; } }
        public class Till { public string Home { get; set; } }
        public class Order { public string Back { get; set; } }
      Setup.cs: |
        services.AddScoped<Shop.Catalog>().AddSingleton(provider => new Shelf()).AddTransient(typeof(Till));
        services.AddScoped<IValidator<Order>, OrderValidator>();
    failing: |
      var app = WebApplication.Create(args);
      app.MapPost("/buy", (Order order, Catalog catalog) => Results.Redirect(order.Back)); // finding: open-redirect
    passing: |
      var app = WebApplication.Create(args);
      app.MapPost("/a", (Catalog catalog) => Results.Redirect(catalog.Home));
      app.MapPost("/b", (Shelf shelf, Till till) => Results.Redirect(shelf.Home ?? till.Home));
  - path: Pages/Find.cshtml.cs
    files:
      Pages/Find.cshtml: |
        @page
        @Html.Raw(Model.Term) @* finding: xss *@
        @Html.Raw(Model.Help)
    failing: |
      public class FindModel : PageModel
      {
          [BindProperty(SupportsGet = true)]
          public string Term { get; set; }
          public string Help { get; set; } = "<b>Type a word</b>";
          public void OnGet() { }
          public IActionResult OnPost(string next) => Redirect(next); // finding: open-redirect
      }
