title: The .NET class library
languages: [csharp]

sources:
  - {value: ["ZipArchiveEntry.FullName", "{ZipEntry,TarEntry}.Name"], origin: archive}
  - {value: "Entries.[].FullName", origin: archive}
  - {call: ["Random.{Next,NextInt64,NextDouble}", "Random.Shared.{Next,NextInt64,NextDouble,GetItems}"], origin: random}
  - {call: [Random.NextBytes, Random.Shared.NextBytes], origin: random, to: 0}

types:
  - {value: "*.CreateClient", type: HttpClient}
  - {value: "*.{GetDbConnection,OpenConnection,OpenConnectionAsync,CreateConnection}", type: DbConnection}
  - {value: "*.CreateNavigator", type: XPathNavigator}
  - {value: "*.StartInfo", type: ProcessStartInfo}

sinks:
  - {flaw: command-injection, call: &starts [Process.Start, ProcessStartInfo], argument: [0, fileName]}
  - {flaw: command-injection, assign: ProcessStartInfo.FileName}
  - {flaw: command-injection, call: *starts, argument: [1, arguments], when: {argument: [1, arguments], is: &scripts ["-c *", "/c *", "/k *", "*-Command *"]}}
  - {flaw: command-injection, assign: ProcessStartInfo.Arguments, when: {is: *scripts}}
  - {flaw: command-injection, call: ArgumentList.Add, shape: built, mentions: ['"sh"', bin/sh, bash, '"cmd"', cmd.exe, powershell, pwsh], severity: high}
  - {flaw: command-injection, call: PowerShell.Create.AddScript}
  # One string holds all the arguments, so a space or a quote in the data starts another.
  - {flaw: argument-injection, call: *starts, argument: [1, arguments], unless: {argument: [1, arguments], is: *scripts}, fix: &list Add each argument to `ArgumentList`.}
  - {flaw: argument-injection, assign: ProcessStartInfo.Arguments, unless: {is: *scripts}, fix: *list}
  - {flaw: code-injection, call: ["CSharpScript.{EvaluateAsync,RunAsync,Create}", "*.CompileAssemblyFromSource", "Assembly.{Load,LoadFrom,LoadFile}", XamlReader.Parse], argument: [0, 1]}
  - {flaw: code-injection, call: Type.GetType, severity: high, fix: Choose the type from a fixed table.}
  - {flaw: template-injection, call: [Template.Parse, Handlebars.Compile, XslCompiledTransform.Load]}
  - flaw: path-traversal
    call: &opens [FileStream, "File.{ReadAllText,ReadAllBytes,ReadAllLines,ReadLines,WriteAllText,WriteAllBytes,WriteAllLines,AppendAllText,AppendAllLines}{,Async}",
                  "File.{Open,OpenRead,OpenWrite,OpenText,OpenHandle,Create,CreateText,AppendText,Delete}",
                  "Directory.{Delete,CreateDirectory,GetFiles,GetDirectories,EnumerateFiles,EnumerateDirectories}", "ZipFile.{Open,OpenRead}"]
    argument: [0, path]
  - {flaw: archive-extraction, call: *opens, argument: [0, path]}
  - {flaw: path-traversal, call: ["File.{Copy,Move,Replace}", Directory.Move, "ZipFile.{ExtractToDirectory,CreateFromDirectory}"], argument: [0, 1]}
  - {flaw: path-traversal, call: [StreamReader, StreamWriter], shape: built}
  - {flaw: path-traversal, call: "{FileInfo,DirectoryInfo}.{OpenRead,OpenWrite,OpenText,Open,Create,CreateText,AppendText,Delete,CopyTo,MoveTo,GetFiles,EnumerateFiles}", argument: receiver}
  - {flaw: path-traversal, call: "{FileInfo,DirectoryInfo}.{CopyTo,MoveTo}"}
  - {flaw: archive-extraction, call: ["*.{ExtractToFile,ExtractToFileAsync}", StreamWriter]}
  - flaw: ssrf
    call: ["*{HttpClient,http}.{Get,GetString,GetByteArray,GetStream,GetFromJson,Post,PostAsJson,Put,PutAsJson,Patch,Delete}Async", "WebRequest.{Create,CreateHttp}",
           "WebClient.{DownloadString,DownloadData,DownloadFile,OpenRead,UploadString,UploadData}{,Async,TaskAsync}", RestClient]
    argument: [0, requestUri]
  - {flaw: ssrf, call: HttpRequestMessage, argument: [1, requestUri]}
  - {flaw: ssrf, assign: [HttpRequestMessage.RequestUri, HttpClient.BaseAddress]}
  - {flaw: ssrf, call: "*.{GetJsonAsync,GetStringAsync,GetBytesAsync,GetStreamAsync,DownloadFileAsync,PostJsonAsync}", argument: receiver, mentions: Flurl}
  - {flaw: xpath-injection, call: ["*.{SelectNodes,SelectSingleNode,XPathSelectElement,XPathSelectElements,XPathEvaluate}", "XPathNavigator.{Select,Evaluate,Compile}", XPathExpression.Compile]}
  - {flaw: ldap-injection, assign: DirectorySearcher.Filter}
  - {flaw: ldap-injection, call: DirectorySearcher, argument: [0, 1], shape: built}
  - {flaw: ldap-injection, call: [SearchRequest, "LdapConnection.{Search,SearchAsync}"], argument: [0, 1, 2], mentions: [DirectoryServices, Ldap]}
  - {flaw: unsafe-deserialization, call: "{BinaryFormatter,SoapFormatter,NetDataContractSerializer,LosFormatter,ObjectStateFormatter}.{Deserialize,UnsafeDeserialize,ReadObject}"}
  - {flaw: xxe, call: ["XmlDocument.{Load,LoadXml}", XmlReader.Create, XmlTextReader], mentions: XmlUrlResolver}
  - {flaw: weak-random, assign: "Create.{Key,IV}"}
  - {flaw: path-traversal, call: ["Directory.{Get,Enumerate}FileSystemEntries", "Image.{Load,LoadAsync,FromFile}", "{XDocument,XmlDocument}.{Load,Save}", Response.WriteFile, PhysicalFileProvider], shape: built}

unsafe:
  - {flaw: weak-hash, call: ["{MD5,SHA1}.{Create,HashData,HashDataAsync}", "{MD5CryptoServiceProvider,SHA1CryptoServiceProvider,SHA1Managed}"]}
  - {flaw: weak-cipher, call: ["{DES,TripleDES,RC2}.Create", "{DES,TripleDES,RC2}CryptoServiceProvider"]}
  - {flaw: weak-cipher, assign: "*.Mode", when: {is: CipherMode.ECB}}
  - {flaw: tls-verification, assign: "*.{ServerCertificateCustomValidationCallback,ServerCertificateValidationCallback,RemoteCertificateValidationCallback}",
     when: {is: ["<always-true>", DangerousAcceptAnyServerCertificateValidator]}}
  - {flaw: tls-verification, call: SslStream, when: {argument: 2, is: "<always-true>"}}

sanitisers:
  - call: ["{int,long,short,uint,ulong,double,float,decimal,bool,Int32,Int64,Guid,DateTime,DateTimeOffset,DateOnly,TimeSpan,Enum,IPAddress}.Parse",
           "Convert.{ToInt32,ToInt64,ToDouble,ToDecimal,ToBoolean,ToDateTime,ToHexString}",
           "*.{Count,GetHashCode,IndexOf,LastIndexOf,Equals,Contains,ContainsKey,StartsWith,EndsWith,Any,ComputeHash,HashData,GetType}"]
  - call: "*.{*MD5*,*Sha1*,*Sha256*,*Hash,*HashString}"
  - value: "*.{Length,Count,HasValue}"
  - {call: "Path.{GetFileName,GetFileNameWithoutExtension,GetExtension}", for: [path-traversal, archive-extraction]}
  - {call: ["Uri.EscapeDataString", "{HttpUtility,WebUtility}.UrlEncode", UrlEncoder.Default.Encode], for: [xss, ssrf, open-redirect, path-traversal]}
  - {call: Regex.Escape, for: redos}
  - {call: SecurityElement.Escape, for: [xss, xpath-injection]}
  - {call: "*.LdapFilterEncode", for: ldap-injection}
  - {call: "*.QuoteIdentifier", for: sql-injection}
  - {call: "*.Split", when: {is: GetInvalidFileNameChars}, argument: receiver, without: [/]}

guards:
  - {call: String.Equals, when: {argument: receiver, is: String}, unless: {argument: 0, is: "<literal>"}, test: equals, argument: 0, other: 1}
  - {call: "*.Equals", test: equals, argument: receiver, other: 0}
  - {call: "*.{Contains,ContainsKey,TryGetValue}", test: contains, argument: receiver, other: 0}
  - {call: "*.IndexOf", test: position, argument: receiver, other: 0}
  - {call: "*.IndexOfAny", when: {is: GetInvalidFileNameChars}, test: returns, argument: receiver, for: [path-traversal, archive-extraction]}
  - {call: "*.StartsWith", test: prefix, argument: receiver, other: 0}
  - {call: "*.EndsWith", test: suffix, argument: receiver, other: 0}
  - {call: "Path.{IsPathRooted,IsPathFullyQualified}", test: fails, without: ["^/"]}
  - {call: Regex.IsMatch, when: {argument: 1}, test: pattern, argument: 0, other: 1}
  - {call: "*.IsMatch", unless: {argument: 1}, test: pattern, argument: 0, other: receiver}
  - {call: ["{int,long,short,uint,ulong,double,decimal,bool,Int32,Int64,Guid,DateTime,Enum,IPAddress}.TryParse", Enum.IsDefined]}
  - {call: "{int,long,Int32,Int64,Guid}.Parse", test: returns}
  - {call: "char.{IsLetter,IsDigit,IsLetterOrDigit,IsAsciiLetter,IsAsciiDigit,IsAsciiLetterOrDigit,IsAsciiHexDigit}"}
  - {call: "{String,string}.{IsNullOrEmpty,IsNullOrWhiteSpace}", unless: {is: <assumed>}}
  - {call: GetInvalidFileNameChars.Contains, test: fails, without: [/]}
  - {call: Uri.IsWellFormedUriString, when: {argument: 1, is: Relative}, without: ["^https://", "^ftp://", "^javascript:"]}

parts:
  - {value: "*.{Host,DnsSafeHost,IdnHost,Authority}", for: [ssrf, open-redirect]}

propagators:
  - {call: ["*.{ConfigureAwait,GetAwaiter,GetResult,AsTask,ToList,ToArray,ToHashSet,AsEnumerable,AsReadOnly,Distinct,OrderBy,OrderByDescending,Skip,Take}"], does: same, argument: receiver}
  - {call: [Task.FromResult, Regex, "{UTF8,ASCII}.GetBytes"], does: same, argument: 0}
  - {call: "*.{ToString,Trim,TrimStart,TrimEnd,ToLower,ToUpper,ToLowerInvariant,ToUpperInvariant,AsSpan,ReadToEnd,ReadToEndAsync}", argument: receiver}
  - {call: [Convert.ToString, UTF8.GetString, "{JsonSerializer,JsonConvert}.{Deserialize,DeserializeAsync,DeserializeObject}", "{JsonDocument,JsonNode,JObject}.Parse",
            "Path.{GetDirectoryName,ChangeExtension}"], argument: 0}
  - {call: Uri.TryCreate, argument: 0, to: last}
  - {call: Path.GetFullPath, does: normalise, argument: 0}
  - {call: Path.GetRelativePath, does: relative-path, argument: 1}
  - {call: ["{HttpUtility,WebUtility}.{UrlDecode,HtmlDecode}", Uri.UnescapeDataString, Convert.FromBase64String], does: decode, argument: 0}
  - {call: String.Format, unless: {is: [InvariantCulture, CurrentCulture]}, does: format, argument: 0}
  - {call: String.Format, does: format, argument: 1}
  - {call: String.Join, does: join, argument: "1+", other: 0}
  - {call: [String.Concat, StringBuilder], does: concat, argument: all}
  - {call: Path.Combine, does: resolve-path, argument: all}
  - {call: Path.Join, does: join-path, argument: all}
  - {call: "*.{Append,AppendLine,AppendFormat,AppendJoin}", unless: {argument: receiver, is: ["<list>", Headers, Cookies]}, does: concat, to: [receiver, result]}
  - {call: Regex.Replace, when: {argument: 2}, does: replace-pattern, argument: 0, other: 1}
  - {call: "*.Replace", when: {argument: receiver, is: ["*Regex*", "*Pattern*"]}, does: replace-pattern, argument: 0, other: receiver}
  - {call: "*.Replace", does: replace, argument: receiver, other: 0}
  - {call: Regex.Match, when: {argument: 1}, does: capture, argument: 0, other: 1}
  - {call: "*.{Split,Substring}", does: part, argument: receiver}
  - {call: "{List,HashSet,Queue,Stack}", does: list, argument: all}
  - {call: "{Dictionary,ConcurrentDictionary}", does: map, argument: all}
  - {call: "*.{Add,TryAdd}", when: {argument: 1}, does: put, argument: [receiver, 0, 1], to: receiver}
  - {call: "{List,IList,HashSet,Queue,Stack}.{Add,Enqueue,Push}", does: append, argument: [receiver, 0], to: receiver}
  - {call: "{List,HashSet}.{AddRange,UnionWith}", does: merge, argument: [receiver, 0], to: receiver}
  - {call: "*.TryGetValue", does: get, argument: [receiver, 0], to: last}
  - {call: "*.GetValueOrDefault", when: {argument: 0}, does: get, argument: [receiver, 0, 1]}
  - {call: "*.ForEach", does: each, argument: receiver}
  - {call: "*.{Select,SelectMany}", does: transform, argument: receiver, other: 0}
  - {call: "*.Where", does: filter, argument: receiver}
  - {call: "*.All", does: all, argument: receiver}
  - {call: "*.Any", when: {argument: 0}, does: any, argument: receiver}

plain:
  - value: [int, long, short, uint, ulong, ushort, double, float, decimal, bool, Int32, Int64, Boolean, Enum, Guid, DateTime, DateTimeOffset, DateOnly, TimeOnly, TimeSpan]

exits:
  - call: [Environment.Exit, Environment.FailFast]

examples:
  - path: Api/Files.cs
    files:
      Texts/Names.cs: |
        namespace Shop.Texts;
        public static class Names
        {
            public static string Leaf(this string name) => Path.GetFileName(name);
            public static void Erase<T>(
                this T folder, string name) => File.Delete(folder + name); // finding: path-traversal
        }
      Texts/Upload.cs: |
        public class Upload
        {
            public string Name { get; set; }
            public string Place => "/srv/" + Name;
            public string SafePlace { get { return "/srv/" + Name.Leaf(); } }
            public static bool TryRead(string text, out string name) { name = text.Trim(); return true; }
        }
    failing: |
      using Shop.Texts;
      class Files(string root)
      {
          void Remove([FromBody] Upload upload, [FromQuery] string name)
          {
              File.Delete(upload.Place); // finding: path-traversal
              File.Delete(upload.SafePlace);
              File.Delete(name.Leaf());
              root.Erase(name);
              if (Upload.TryRead(name, out var read)) File.Delete(read); // finding: path-traversal
          }
      }
  - path: Example.cs
    failing: |
      using System.Diagnostics;
      using Disk = System.IO.File;
      class Example(IHttpClientFactory clients)
      {
          async Task Handle([FromQuery] string name, [FromBody] Stream body, XmlDocument users)
          {
              Process.Start("/bin/sh", $"-c \"ping {name}\""); // finding: command-injection
              Process.Start(new ProcessStartInfo { FileName = "git", Arguments = "clone " + name }); // finding: argument-injection
              var shell = new ProcessStartInfo("sh");
              shell.ArgumentList.Add("-c");
              shell.ArgumentList.Add("ping " + name); // finding: command-injection
              shell.ArgumentList.Add(name);
              new FileInfo("/srv/a").CopyTo(name); // finding: path-traversal
              Disk.Delete(Path.Combine("/srv", name)); // finding: path-traversal
              Fil\u0065.Delete(string.Format("/srv/{0}", name)); // finding: path-traversal
              foreach (var part in from word in name.Split(',') where word != "" select word.Trim())
                  await System.IO.File.ReadAllTextAsync(part); // finding: path-traversal
              await clients.CreateClient().GetStringAsync(name); // finding: ssrf
              users.SelectNodes($"//user[@name='{name}']"); // finding: xpath-injection
              new DirectorySearcher { Filter = $"(uid={name})" }; // finding: ldap-injection
              new BinaryFormatter().Deserialize(body); // finding: unsafe-deserialization
              await CSharpScript.EvaluateAsync(name); // finding: code-injection
              Scriban.Template.Parse(name); // finding: template-injection
          }
          void Unpack(ZipArchive archive, string folder)
          {
              foreach (var entry in archive.Entries)
                  entry.ExtractToFile(Path.Combine(folder, entry.FullName)); // finding: archive-extraction
          }
          void Store(string password, HttpClientHandler handler)
          {
              handler.ServerCertificateCustomValidationCallback = (_, _, _, _) => true; // finding: tls-verification
              MD5.HashData(Encoding.UTF8.GetBytes(password)); // finding: weak-hash
              TripleDES.Create(); // finding: weak-cipher
              var token = Random.Shared.Next().ToString(); // finding: weak-random
          }
      }
    passing: |
      class Example
      {
          static readonly HashSet<string> Known = ["a", "b"];
          void Handle([FromQuery] string name, [FromQuery] string id, [FromQuery] string kind, HttpClient client)
          {
              new ProcessStartInfo("git") { ArgumentList = { "log", "--", name } };
              client.GetAsync($"https://api.example.org/users/{name}");
              if (int.TryParse(id, out var number)) File.Delete($"/srv/{id}/{number}");
              if (Known.Contains(kind)) File.Delete("/srv/" + kind);
              var path = Path.GetFullPath(Path.Combine("/srv", name));
              if (!path.StartsWith("/srv/", StringComparison.Ordinal)) throw new IOException();
              File.Delete(path);
          }
      }
