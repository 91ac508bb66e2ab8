title: Go's standard library
languages: [go]

sources:
  - {value: os.Args, origin: local, for: path-traversal, text: true, severity: low}
  - {value: ["zip.{OpenReader,NewReader}.File.Name", "zip.{File,FileHeader}.Name", "zip.{Reader,ReadCloser}.File.Name",
             "tar.{NewReader,Reader}.Next.{Name,Linkname}", "tar.Header.{Name,Linkname}"], origin: archive, text: true}
  - {value: "zip.{OpenReader,NewReader,Reader,ReadCloser}.File", origin: archive, text: true}
  - {call: "math.rand.{,v2.}{,Rand.}{Int*,Uint*,Float*,NormFloat64,ExpFloat64,Perm,N,New,NewSource}", origin: random}
  - {call: [math.rand.Read, "math.rand.{New,Rand}.Read"], origin: random, to: 0}
  - {value: ["zip.{OpenReader,NewReader,ReadCloser}.Reader.File", "zip.File.FileHeader.Name"], origin: archive, text: true}

sinks:
  - {flaw: command-injection, call: "{exec,execabs}.Command", argument: all, shape: argv}
  - {flaw: command-injection, call: "{exec,execabs}.CommandContext", argument: 1+, shape: argv}
  - {flaw: command-injection, call: ["syscall.{Exec,ForkExec}", os.StartProcess], argument: [0, 1], shape: argv}
  - flaw: path-traversal
    call: ["os.{Open,OpenFile,Create,ReadFile,WriteFile,Remove,RemoveAll,ReadDir,Mkdir,MkdirAll,Chmod}", "ioutil.{ReadFile,WriteFile,ReadDir}"]
  - {flaw: path-traversal, call: "os.{Rename,Symlink,Link}", argument: [0, 1]}
  - {flaw: archive-extraction, call: ["os.{OpenFile,Create,WriteFile}", ioutil.WriteFile]}
  - {flaw: archive-extraction, call: "os.{Symlink,Link}", argument: [0, 1]}
  - {flaw: xss, call: "template.{HTML,JS,JSStr,HTMLAttr,URL,CSS,Srcset}"}
  - {flaw: template-injection, call: ["template.New.Parse", "template.New.{Funcs,Delims,Option}.Parse", "template.Template.Parse",
                                      "template.{Must,Template}.New.Parse", "pongo2.{FromString,FromBytes}"]}
  - {flaw: ssrf, call: "net.{Dial,DialTimeout}", argument: 1}
  - {flaw: ldap-injection, call: ldap.NewSearchRequest, argument: 6}
  - {flaw: xpath-injection, call: ["{xmlquery,htmlquery}.{Find,FindOne,Query,QueryAll}"], argument: 1}
  - {flaw: xpath-injection, call: ["{xpath,xmlpath}.{Compile,MustCompile}", "goxpath.{Parse,MustParse,ParseExec}", "etree.{CompilePath,MustCompilePath}"]}
  - {flaw: xpath-injection, call: "*.{FindElement,FindElements,SelectElement,SelectElements}", mentions: [etree, xmlquery]}
  - {flaw: argument-injection, call: "{exec,execabs}.Command", argument: all, shape: options}
  - {flaw: argument-injection, call: "{exec,execabs}.CommandContext", argument: 1+, shape: options}
  - {flaw: command-injection, call: "{NewSession,ssh.Session}.{Run,Start,Output,CombinedOutput}", mentions: ssh}
  - {flaw: command-injection, assign: exec.Cmd.Path}
  - {flaw: command-injection, assign: exec.Cmd.Args, shape: argv}
  - {flaw: code-injection, call: ["{otto,goja}.New.{Run,RunString,Eval}", otto.Run, "*lua.{NewState,LState}.DoString", interp.New.Eval, plugin.Open]}
  - {flaw: code-injection, call: "goja.{New,Runtime}.RunScript", argument: 1}
  - {flaw: code-injection, call: reflect.ValueOf.MethodByName, severity: high, when: {is: "<request>"}, fix: Choose the method from a fixed table.}
  - {flaw: command-injection, assign: "exec.{Command,CommandContext}.Args", shape: argv}
  - {flaw: path-traversal, call: ["os.{Chown,Lchown,Chtimes,Chdir,Truncate,Readlink,DirFS,OpenRoot,OpenInRoot,CreateTemp,MkdirTemp,CopyFS}", "syscall.{Open,Unlink}", "filepath.{Walk,WalkDir,Glob}", "template.{ParseFiles,ParseGlob}", zip.OpenReader]}
  - {flaw: ssrf, call: [tls.Dial, net.Dialer.Dial], argument: 1}
  - {flaw: ssrf, call: "net.Dial{TCP,UDP}", argument: 2}
  - {flaw: ssrf, call: "smtp.{Dial,SendMail}"}
  - {flaw: ssrf, call: "net.Dialer.DialContext", argument: 2}
  - {flaw: ldap-injection, assign: ldap.SearchRequest.Filter}
  - {flaw: path-traversal, call: "os.{Stat,Lstat}", severity: low}
  - {flaw: code-injection, call: ["expr.{Eval,Compile}", govaluate.NewEvaluableExpression, "{otto.Otto,goja.Runtime}.{Run,RunString}"], severity: high}
  - {flaw: xxe, call: "ResolvingParser.{Parse,ParseString,ParseReader}"}
  - {flaw: xxe, call: "libxml2.{Parse,ParseString,ParseReader}", when: {argument: 1+, is: XMLParseNoEnt}}
  - {flaw: unsafe-deserialization, call: gob.NewDecoder, severity: low, fix: "Use JSON for a request: gob is not made to withstand hostile input."}
  - {flaw: weak-random, call: [aes.NewCipher, hmac.New], argument: last}
  # Who writes a whole entry can set `LD_PRELOAD` or `BASH_ENV`.
  - {flaw: command-injection, assign: ["exec.{Command,CommandContext,Cmd}.Env"], shape: start, severity: high}
  - {flaw: path-traversal, call: ["afero.{ReadFile,WriteFile,ReadDir,Walk,WriteReader}"], argument: 1, shape: built}
  - {flaw: path-traversal, call: ["afero.{Fs,Afero,NewOsFs}.{Open,OpenFile,Create,Remove,RemoveAll,MkdirAll}", imaging.Open], shape: built}
  - {flaw: path-traversal, call: [imaging.Save, copy.Copy], argument: [0, 1], shape: built}
  - {flaw: archive-extraction, call: os.Rename, argument: 1}

unsafe:
  - {flaw: tls-verification, assign: "*.InsecureSkipVerify", when: {is: ["true"]}, replace: "true", with: "false"}
  # Near a big integer, `Sign` is its sign.
  - {flaw: weak-hash, call: ["{md5,sha1,md4}.{New,Sum}", "crypto.{MD4,MD5,SHA1}.New"], not_near: big}
  - {flaw: weak-cipher, call: ["des.{NewCipher,NewTripleDESCipher}", "{rc4,blowfish,tea,xtea,cast5}.NewCipher"]}
  - {flaw: weak-cipher, call: "cipher.New{CBCEncrypter,CFBEncrypter,CTR,OFB}", when: {argument: 1, is: "<literal>"}, message: "uses a fixed IV, so equal texts encrypt alike.",
     fix: Make a random IV for each message.}

sanitisers:
  - {call: ["strconv.{Atoi,ParseInt,ParseUint,ParseFloat,ParseBool,Itoa,FormatInt,FormatUint,FormatFloat}", "uuid.{Parse,MustParse,FromString}", "time.Parse", len, "net.ParseIP",
            "netip.{ParseAddr,MustParseAddr}", "sha256.Sum256"], argument: all}
  - {call: "{filepath,path}.{Base,Ext}", for: [path-traversal, archive-extraction], argument: all}
  - {call: ["*.SecureJoin", filepath.Localize], for: [path-traversal, archive-extraction], argument: all}
  - {call: ["html.EscapeString", "template.{HTMLEscapeString,JSEscapeString}", "json.Marshal"], for: xss, argument: all}
  - {call: "url.{QueryEscape,PathEscape}", for: [xss, ssrf, open-redirect, command-injection, path-traversal], argument: all}
  - {call: ldap.EscapeFilter, for: ldap-injection, argument: all}
  - {call: "{shellescape,shellquote}.{Quote,Join}", for: command-injection, quotes_for_shell: true, argument: all}
  - {call: ["base{32,64}.*Encoding.EncodeToString", hex.EncodeToString], argument: 0, for: [xss, sql-injection, command-injection, code-injection, xpath-injection, ldap-injection, template-injection,
                                                               path-traversal, argument-injection]}
  - {call: "strings.{TrimLeft,Trim}", when: [{argument: 1, is: "*/*"}, {argument: 1, is: '*\*'}], argument: 0, without: ["^/", "^\\"]}

guards:
  - {call: "{strings,bytes,slices}.{Contains,ContainsRune}", test: contains, argument: 0, other: 1}
  - {call: "{strings,bytes}.ContainsAny", test: contains, argument: 0, other: 1, any_of: true}
  - {call: "{strings,bytes}.HasSuffix", test: suffix, argument: 0, other: 1}
  - {call: "{filepath,path}.IsAbs", test: fails, without: ["^/"]}
  - {call: "{strings,bytes}.HasPrefix", test: prefix, argument: 0, other: 1}
  - {call: strings.EqualFold, test: equals, argument: 0, other: 1}
  - {call: "{strings,slices}.Index", test: position, argument: 0, other: 1}
  - {call: strings.IndexAny, test: position, argument: 0, other: 1, any_of: true}
  - {call: "*.Match", when: {argument: receiver, is: "^*"}, test: pattern, argument: 0, other: receiver}
  - {call: regexp.MatchString, test: pattern, argument: 1, other: 0}
  - {call: "*.{MatchString,FindStringSubmatch}", unless: {argument: 1}, test: pattern, argument: 0, other: receiver}
  - {call: [filepath.IsLocal, fs.ValidPath], for: [path-traversal, archive-extraction]}
  - {call: "strconv.{Atoi,ParseInt,ParseUint,ParseFloat}", test: fails}
  - {call: ["uuid.{Parse,Validate}", "netip.{ParseAddr,ParsePrefix}", net.ParseCIDR, hex.DecodeString, time.ParseDuration], test: fails}
  - {call: time.Parse, test: fails, argument: 1}
  - call: [net.ParseIP, "unicode.{IsLetter,IsDigit,IsNumber,IsUpper,IsLower}"]
  - {call: ["{lo,funk}.Contains", "*.{IsSliceContainsStr,SliceContainsString,ContainsString}"], unless: {is: <request>}, test: contains, argument: 0, other: 1}

parts:
  - {value: ["*.{Host,Hostname}"], for: [ssrf, open-redirect]}

propagators:
  - {call: "*.Find{,All}{String,}{,Submatch}", does: capture, argument: 0, other: receiver}
  - {call: "fmt.{Sprintf,Errorf}", does: format, argument: 0}
  - {call: ["fmt.{Fprintf,Fprint,Fprintln}", io.WriteString], does: concat, argument: all, to: 0, mentions: [Builder, Buffer, NewBuffer, NewBufferString],
     unless: {is: [http.ResponseWriter, Context.Writer, os.Stdout, os.Stderr]}}
  - {call: "strings.{Split,Fields}", does: split, argument: 0, other: 1}
  - {call: "{Builder,Buffer}.Reset", does: concat, argument: 0, to: receiver}
  - {call: "text.template.*.Execute", when: {is: [bytes.Buffer, strings.Builder]}, does: concat, argument: 1, to: 0}
  - {call: context.WithValue, does: put, argument: all}
  - {call: "*.Value", when: {argument: 0}, does: get, argument: [receiver, 0]}
  - {call: delete, does: remove, argument: all}
  - {call: ["{maps,slices}.Clone", bufio.NewWriter], does: same, argument: 0}
  - {call: maps.Copy, does: merge, argument: all, to: 0}
  - {call: ["{Values,Header}.{Set,Add}"], when: {argument: receiver, is: "<object>"}, does: put, argument: [receiver, 0, 1], to: receiver}
  - {call: "{Values,Header}.Get", when: {argument: receiver, is: "<object>"}, does: get, argument: [receiver, 0]}
  - {call: "atomic.{Value,Pointer}.Store", argument: 0, to: receiver}
  - {call: "base64.*Encoding.Decode", does: decode, argument: 1, to: 0}
  - {call: "{URL,url.Parse}.String", when: {argument: receiver.Host, is: "<request>"}, argument: receiver.Host}
  - {call: url.JoinPath, does: join-path, argument: all}
  - {call: [http.MaxBytesReader, "net.Resolve{TCP,UDP}Addr"], argument: 1}
  - {call: ["slices.{Delete,Insert}", cmp.Or, net.JoinHostPort, "fmt.Append{,f,ln}", io.MultiReader], argument: all}
  - {call: ["strconv.{Quote,Unquote}", strings.ToValidUTF8, os.ExpandEnv, net.SplitHostPort, "io.{LimitReader,TeeReader,NopCloser}", xml.Marshal, reflect.ValueOf], argument: 0}
  - {call: "url.{Parse,ParseRequestURI}.Query", does: part, argument: receiver}
  - {call: new, when: {is: http.Cookie}, does: map, argument: 1}
  - {call: "fmt.{Sprint,Sprintln}", does: concat, argument: all}
  - {call: "{filepath,path}.Join", does: join-path, argument: all, normalises: true}
  - {call: "{filepath,path}.{Clean,Abs,EvalSymlinks}", does: normalise, argument: all}
  - {call: filepath.Rel, does: relative-path, argument: 1}
  - {call: [string, "filepath.{FromSlash,ToSlash}", "regexp.{MustCompile,Compile}", "strings.{TrimSpace,ToLower,ToUpper}"], does: same, argument: 0}
  - {call: ["strings.{Trim,TrimLeft,TrimRight,TrimPrefix,TrimSuffix,Split,SplitN,SplitSeq,Fields,FieldsSeq,Lines,Cut,NewReader,Repeat}", "{filepath,path}.Dir",
            "{io,ioutil}.ReadAll", "{json,xml,yaml,bufio,csv}.{NewDecoder,NewReader,NewScanner}", "bytes.{NewReader,NewBuffer,NewBufferString}",
            "url.{Parse,ParseRequestURI}", "strconv.{Itoa,FormatInt}"], argument: 0}
  - {call: strings.NewReplacer, does: list, argument: all}
  - {call: NewReplacer.Replace, does: replace, argument: 0, other: receiver}
  - {call: "{strings,slices}.ContainsFunc", does: any, argument: 0}
  - {call: strings.Replace, when: {argument: 3, is: "1"}, does: replace, argument: 0, other: 1, once: true}
  - {call: "strings.{Replace,ReplaceAll}", does: replace, argument: 0, other: 1}
  - {call: "*.ReplaceAllString", does: replace-pattern, argument: 0, other: receiver}
  - {call: strings.Join, does: join, argument: 0, other: 1}
  - {call: ["url.{QueryUnescape,PathUnescape,ParseQuery}", html.UnescapeString, "*.DecodeString"], does: decode, argument: 0}
  - {call: ["{json,xml,yaml,toml,bson}.Unmarshal", "render.Decode{JSON,XML,Form}"], argument: 0, to: 1}
  - {call: "{jsoniter,json-iterator.go,sonic,protojson}.Unmarshal", argument: 0, to: 1}
  - {call: bson.UnmarshalExtJSON, argument: 0, to: 2}
  - {call: "NewDecoder.Decode", unless: {argument: 1}, argument: receiver, to: 0}
  - {call: append, does: append, argument: all}
  - {call: keys, does: keys, argument: 0}
  - {call: "{Builder,Buffer}.{WriteString,Write}", does: concat, to: receiver}
  - {call: "{Builder,Buffer}.String", does: same, argument: receiver}
  - {call: "Buffer.ReadFrom", does: concat, to: receiver}
  - {call: "{Builder,Buffer}.{WriteRune,WriteByte}", does: concat, to: receiver}
  - {call: ["io.{Copy,CopyN}", copy], unless: {is: [http.ResponseWriter, Context.Writer, "os.*"]}, does: merge, argument: [0, 1], to: 0}
  - {call: "io.{ReadFull,ReadAtLeast}", argument: 0, to: 1}
  - {call: "{Body,NewReader}.Read", when: {argument: 0}, argument: receiver, to: 0}
  - {call: fmt.Sscanf, when: {argument: 1, is: "*%s*"}, argument: 0, to: 2+}
  - {call: "fmt.{Sscan,Sscanln,Fscan,Fscanln}", argument: 0, to: 1+}
  - {call: "schema.{NewDecoder,Decoder}.Decode", argument: 1, to: 0}
  - {call: mapstructure.Decode, argument: 0, to: 1}
  - {call: "sync.Map.{Store,LoadOrStore}", does: put, argument: [receiver, 0, 1], to: receiver}
  - {call: sync.Map.Load, does: get, argument: [receiver, 0]}
  - {call: "list.New.{PushBack,PushFront}", does: merge, argument: [receiver, 0], to: receiver}
  - {call: errors.New, argument: 0}
  - {call: len, does: length, argument: 0}
  - {call: make, when: {argument: 1, is: "0"}, does: list, argument: 1}
  - {call: ["sort.Strings", "slices.{Sort,Reverse}"], does: reorder, argument: 0, to: 0}
  - {call: [int, int32, int64, uint, uint32, uint64, rune, byte], does: same, argument: 0}
  - {call: [regexp.QuoteMeta, "blackfriday.{Run,MarkdownCommon,MarkdownBasic}", "blackfriday.v2.Run", markdown.ToHTML], argument: 0}

types:
  - {value: [errors.New, fmt.Errorf], type: error}
  - {value: parser.New, when: {argument: all, is: XMLParseNoEnt}, type: ResolvingParser}
  - {value: new, when: {is: [bytes.Buffer, strings.Builder]}, type: bytes.Buffer}
  - {value: "bytes.{NewBuffer,NewBufferString}", type: bytes.Buffer}
  - {value: new, when: {is: http.Cookie}, type: http.Cookie}
  - {value: new, when: {is: http.Client}, type: http.Client}

plain:
  - value: [int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float32, float64, bool, time.Time, uuid.UUID]

exits:
  - call: [panic, os.Exit, "log.{Fatal,Fatalf,Fatalln,Panic,Panicf}"]

opaque:
  # A builder keeps its options apart, and a decoder names the format itself.
  - call: ["*.With*", "image.Decode{,Config}"]

examples:
  - failing: |
      package a
      import ("archive/zip"; "crypto/des"; "crypto/tls"; "fmt"; "math/rand"; "net/http"; "os"; "os/exec"; "path/filepath")
      func Run(w http.ResponseWriter, r *http.Request) {
          script := fmt.Sprintf("ping %s", r.FormValue("host"))
          exec.Command("sh", "-c", script).Run() // finding: command-injection
          os.ReadFile(filepath.Join("/srv", r.FormValue("name"))) // finding: path-traversal
          _ = &tls.Config{InsecureSkipVerify: true} // finding: tls-verification
          des.NewCipher(nil) // finding: weak-cipher
          token := fmt.Sprint(rand.Int63()) // finding: weak-random
      }
      func unpack(name, folder string) {
          archive, _ := zip.OpenReader(name)
          for _, entry := range archive.File {
              os.Create(filepath.Join(folder, entry.Name)) // finding: archive-extraction
          }
      }
    passing: |
      package a
      import ("archive/zip"; "net/http"; "os"; "os/exec"; "path/filepath"; "regexp"; "strings")
      var word = regexp.MustCompile(`^[a-z]+$`)
      func Run(w http.ResponseWriter, r *http.Request) {
          host := r.FormValue("host")
          exec.Command("ping", host).Run()
          if !word.MatchString(host) {
              return
          }
          exec.Command("sh", "-c", "ping "+host).Run()
          os.ReadFile(filepath.Join("/srv", filepath.Base(r.FormValue("name"))))
      }
      func unpack(name, folder string) {
          archive, _ := zip.OpenReader(name)
          for _, entry := range archive.File {
              path := filepath.Join(folder, entry.Name)
              if !strings.HasPrefix(path, filepath.Clean(folder)+"/") {
                  continue
              }
              os.Create(path)
          }
      }
