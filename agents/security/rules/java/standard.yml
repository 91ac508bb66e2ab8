title: The Java class library, Apache Commons and OWASP's encoders
languages: [java]

sources:
  - {call: "{ZipEntry,JarEntry,TarEntry,TarArchiveEntry,ZipArchiveEntry,SevenZArchiveEntry,ArchiveEntry}.getName", origin: archive}
  - {call: ["{getNextEntry,getNextJarEntry,getNextTarEntry,getNextZipEntry}.getName", "FileHeader.{getFileName,getFileNameString}"], origin: archive}
  - {call: "{ZipFile,JarFile}.{stream,entries,getEntries}", origin: archive}
  - call: ["Math.random", "{Random,ThreadLocalRandom.current}.{nextInt,nextLong,nextFloat,nextDouble,nextBoolean,nextGaussian}",
           "RandomStringUtils.{random,randomAlphanumeric,randomNumeric,randomAlphabetic}"]
    origin: random
  - {call: Random.nextBytes, origin: random, to: 0}

types:
  - {value: "SecureRandom.{getInstance,getInstanceStrong}", type: SecureRandom}
  - {value: Runtime.getRuntime, type: Runtime}
  - {value: "*.newXPath", type: XPath}
  - {value: "*.newDocumentBuilder", type: DocumentBuilder}
  - {value: "*.{toFile,getCanonicalFile,getAbsoluteFile,getParentFile}", type: File}

sinks:
  - {flaw: xss, call: "*.{print,println,write}", shape: markup, role: watched}
  - {flaw: xss, assign: return, shape: markup, role: watched}
  - {flaw: command-injection, call: Runtime.exec, argument: 0, shape: argv}
  - {flaw: command-injection, call: Runtime.exec, argument: 1, shape: deep, severity: high}
  - {flaw: command-injection, call: ["*.ProcessBuilder", ProcessBuilder, ProcessBuilder.command], argument: all, shape: argv}
  - {flaw: command-injection, call: [CommandLine.parse, "RuntimeUtil.{exec,execForStr}"]}
  - {flaw: code-injection, call: ["ScriptEngine.eval", "getEngineBy{Name,Extension,MimeType}.eval", "GroovyShell.{evaluate,parse}", "MVEL.eval", "Ognl.getValue",
                                  "{ExpressionParser,SpelExpressionParser}.{parseExpression,parseRaw}", ELProcessor.eval, Eval.me, Ognl.parseExpression, "PythonInterpreter.{exec,eval}",
                                  InitialContext.doLookup, "System.{load,loadLibrary}"]}
  - {flaw: code-injection, call: "{InitialContext,Context}.lookup", mentions: naming}
  - {flaw: template-injection, call: "{Velocity,VelocityEngine}.evaluate", argument: 3}
  - {flaw: template-injection, call: [template.Template], argument: 1}
  - flaw: path-traversal
    call: &opens ["{FileInputStream,FileOutputStream,FileReader,FileWriter,RandomAccessFile}",
                  "io.{FileInputStream,FileOutputStream,FileReader,FileWriter,RandomAccessFile}",
                  "Files.{readAllBytes,readAllLines,readString,lines,write,writeString,newInputStream,newOutputStream,newBufferedReader,
                  newBufferedWriter,delete,deleteIfExists,list,createFile}",
                  "FileUtils.{readFileToString,readFileToByteArray,writeStringToFile,writeByteArrayToFile,deleteDirectory,forceDelete}"]
  - {flaw: archive-extraction, call: *opens}
  - {flaw: path-traversal, call: "Files.{copy,move}", argument: 1}
  - {flaw: archive-extraction, call: "Files.{copy,move}", argument: 1}
  - {flaw: path-traversal, call: "File.{exists,delete,createNewFile,listFiles,list,mkdir,mkdirs,renameTo}", argument: receiver}
  - {flaw: xpath-injection, call: "XPath.{evaluate,compile}"}
  - {flaw: xpath-injection, call: "*.{selectNodes,selectSingleNode}"}
  - {flaw: ldap-injection, call: "{DirContext,InitialDirContext,LdapContext,InitialLdapContext,LdapTemplate}.search", argument: [0, 1]}
  - {flaw: ssrf, call: "URL.{openConnection,openStream,getContent}", argument: receiver}
  - {flaw: ssrf, call: ["methods.{HttpGet,HttpPost,HttpPut}", "{HttpGet,HttpPost}", HttpRequest.newBuilder, "HttpRequest.newBuilder.uri", Builder.url, Jsoup.connect]}
  - {flaw: unsafe-deserialization, call: "{ObjectInputStream,XMLDecoder}.{readObject,readUnshared}", argument: receiver}
  - {flaw: unsafe-deserialization, call: [XStream.fromXML, SerializationUtils.deserialize]}
  - {flaw: unsafe-deserialization, call: "Yaml.{load,loadAs,loadAll}", severity: high}
  - flaw: xxe
    call: ["{DocumentBuilder,SAXParser,XMLReader,newSAXParser}.parse", "SAXReader.read", "SAXBuilder.build", "*.{createXMLStreamReader,createXMLEventReader}"]
  - {flaw: weak-random, call: [SecretKeySpec, "spec.{SecretKeySpec,IvParameterSpec}", IvParameterSpec]}
  - {flaw: argument-injection, call: [Runtime.exec, "*.ProcessBuilder", ProcessBuilder, ProcessBuilder.command], argument: all, shape: options}
  - {flaw: code-injection, call: ["JexlEngine.{createExpression,createScript}", "MVEL.{compileExpression,evalToString}", bsh.Interpreter.eval, GroovyClassLoader.parseClass,
                                  "*.buildConstraintViolationWithTemplate"]}
  - {flaw: code-injection, call: &loads [Class.forName, ClassLoader.loadClass], when: {is: "<request>"}, severity: high, fix: &table Choose the class from a fixed table.}
  - {flaw: code-injection, call: *loads, unless: {is: "<request>"}, severity: low, fix: *table}
  - {flaw: template-injection, call: [Jinjava.render, Handlebars.compileInline, PebbleEngine.getLiteralTemplate]}
  - flaw: path-traversal
    call: ["Files.{exists,createDirectories,createSymbolicLink,newByteChannel,walk,newDirectoryStream}", FileChannel.open, FileSystemUtils.deleteRecursively,
                    "FileUtils.{openInputStream,openOutputStream,write,writeLines,readLines,deleteQuietly,cleanDirectory}"]
  - {flaw: path-traversal, call: ["FileUtils.{copyFile,moveFile,copyDirectory}", FileCopyUtils.copy], argument: [0, 1], shape: built}
  - {flaw: path-traversal, call: &copies ["FileUtils.{copyInputStreamToFile,copyToFile,copyURLToFile}"], argument: 1}
  - {flaw: archive-extraction, call: *copies, argument: 1}
  - {flaw: archive-extraction, call: ["FileUtils.{openOutputStream,write}", Files.createSymbolicLink]}
  - {flaw: ssrf, call: ["methods.{HttpDelete,HttpHead,HttpPatch,GetMethod,PostMethod}", "fluent.Request.{Get,Post,get,post}", Socket, net.Socket, "HttpUtil.{get,post}", "Unirest.{get,post}"]}
  - {flaw: unsafe-deserialization, call: ["{HessianInput,Hessian2Input}.readObject"], argument: receiver}
  - {flaw: unsafe-deserialization, call: Kryo.readClassAndObject}
  - {flaw: path-traversal, call: "Files.{copy,move}", shape: built}
  - {flaw: archive-extraction, call: [FileUtils.forceMkdir, Files.createDirectories]}
  - {flaw: unsafe-deserialization, call: "JSON.{parse,parseObject}", when: {argument: 1+, is: SupportAutoType}}
  - {flaw: template-injection, call: "{TemplateEngine,SpringTemplateEngine}.process", shape: markup}
  - {flaw: ssrf, call: "toURL.{openConnection,openStream}", argument: receiver}
  - {flaw: code-injection, call: ["*.{createValueExpression,createMethodExpression}", "Context.{,enter.}evaluateString"], argument: 1}
  - {flaw: code-injection, call: [URLClassLoader, net.URLClassLoader], when: {is: "<request>"}, shape: deep}
  - {flaw: template-injection, call: StringTemplateLoader.putTemplate, argument: 1}
  - {flaw: path-traversal, call: &reads [PrintWriter, io.PrintWriter, Scanner, util.Scanner, ImageIO.read, "IOUtils.{toString,toByteArray}"], when: {is: [File, Path, Paths.get]}}
  - {flaw: ssrf, call: *reads, when: {is: URL}}
  - {flaw: path-traversal, call: "*{FileUtil,FileUtils,Files}.{read,write,copy,move,del,touch,to,as,new,append}*", argument: [0, 1], shape: built, when: {argument: [0, 1], is: [File, Path, Paths.get, resolve]}}
  - {flaw: path-traversal, call: "io.FileUtil.{del,file,readBytes,readUtf8String,getInputStream,getOutputStream}"}
  - {flaw: path-traversal, call: [ZipFile, zip.ZipFile, Files.createDirectory, "*.getResourceAsStream"]}
  - {flaw: xxe, call: ["{Transformer,newTransformer}.transform", Digester.parse, "*.newSchema"]}
  - flaw: path-traversal
    call: ["Files.{walkFileTree,find,createTempFile,createTempDirectory,createLink,setPosixFilePermissions}", AsynchronousFileChannel.open, FileSystems.newFileSystem,
           "FileUtils.{listFiles,iterateFiles,lineIterator,forceMkdir,touch}", "{getClass,getClassLoader,ClassLoader,class}.getResource"]
  # Any library that is asked to read or write a `File` opens it.
  - {flaw: path-traversal, call: ["*.{read,write,load,store,save,unzip,extract}*", "*.renameTo", PrintStream, io.PrintStream, "Response.ok"], argument: all, shape: built, when: {argument: all, is: File}}
  - {flaw: path-traversal, call: File.deleteOnExit, argument: receiver}
  - {flaw: ssrf, call: ["newBuilder.{*,*.*,*.*.*}.uri", "Request.Builder.{*,*.*,*.*.*}.url", "{HttpPut,HttpDelete,HttpHead,HttpPatch}", "{,Classic,Simple}RequestBuilder.{get,post,put,delete}",
                        "{newClient,client.Client}.target", FileUtils.copyURLToFile, "http.HttpRequest.{get,post}", "HttpUtil.{downloadFile,downloadBytes,createGet,createPost}",
                        "RequestEntity.{get,post,put,delete}", "{WebClient,RestClient}.{builder,Builder}.baseUrl"]}

unsafe:
  - {flaw: weak-hash, call: MessageDigest.getInstance, when: {is: [MD2, MD4, MD5, SHA, SHA1, SHA-1]}}
  - {flaw: weak-hash, call: ["DigestUtils.{md5,md5Hex,sha1,sha1Hex,md5DigestAsHex}", "Hashing.{md5,sha1}"]}
  - flaw: weak-cipher
    call: Cipher.getInstance
    when: {is: [DES, "DES/*", "DESede*", "RC2*", "RC4*", ARCFOUR, "Blowfish*", AES, "AES/ECB/*", "RSA/*/NoPadding"]}
  - {flaw: weak-cipher, call: [NullCipher, crypto.NullCipher]}
  - {flaw: tls-verification, value: ["NoopHostnameVerifier.INSTANCE", "*.ALLOW_ALL_HOSTNAME_VERIFIER", "{InsecureTrustManagerFactory,TrustAllStrategy}.INSTANCE"]}
  - {flaw: tls-verification, assign: "*.checkServerTrusted", when: {is: "<empty>"}}
  - {flaw: tls-verification, assign: "*.verify", when: {is: "<always-true>"}, mentions: HostnameVerifier}
  - {flaw: tls-verification, call: "*.{setHostnameVerifier,setDefaultHostnameVerifier,hostnameVerifier}", when: {is: "<always-true>"}}
  - {flaw: tls-verification, call: [NoopHostnameVerifier, ssl.NoopHostnameVerifier]}
  - {flaw: unsafe-deserialization, call: ["*.enableDefaultTyping", "ParserConfig.getGlobalInstance.setAutoTypeSupport"], unless: {is: ["false"]}, severity: medium,
     message: lets a document name any class to build.}

sanitisers:
  - call: ["{Integer,Long,Short,Double,Float,Boolean}.{parseInt,parseLong,parseShort,parseDouble,parseFloat,parseBoolean,valueOf}", UUID.fromString,
           "*.{length,size,getClass,hashCode,isEmpty,indexOf,equals,contains,startsWith,digest,hasMoreElements,hasNext}"]
  - value: "*.length"
  - {call: [FilenameUtils.getName, File.getName, "*.getFileName"], unless: {argument: receiver, is: FileHeader}, for: [path-traversal, archive-extraction]}
  - {call: URLEncoder.encode, for: [xss, ssrf, open-redirect, path-traversal]}
  - {call: ["Encode.{forHtml,forHtmlContent,forHtmlAttribute,forJavaScript,forXml,forUriComponent}", "*.{encodeForJavaScript,encodeForURL}", Jsoup.clean], for: xss}
  - {call: "*.encodeForSQL", for: sql-injection}
  - {call: "*.encodeForOS", for: command-injection}
  - {call: "*.{encodeForLDAP,encodeForDN,filterEncode}", for: ldap-injection}
  - {call: "*.encodeForXPath", for: xpath-injection}
  - {call: "FilenameUtils.normalize{,NoEndSeparator}", without: ["/../", "^../"]}
  - {call: StringUtils.substringAfterLast, when: {argument: 1, is: [/, separator]}, without: [/]}
  - {call: "*.substring", when: {holds: lastIndexOf}, unless: {argument: 1}, for: [path-traversal, archive-extraction]}
  - {call: "Direction.{fromString,fromOptionalString,valueOf}"}

guards:
  - {call: ["{Assert,Validate}.isTrue", Assert.state, "*.{checkArgument,checkState}", checkArgument], test: asserts}
  - {call: "*.{equals,equalsIgnoreCase}", unless: {argument: 1}, test: equals, argument: receiver, other: 0}
  - {call: StringUtils.contains, test: contains, argument: 0, other: 1}
  - {call: "*.{contains,containsKey}", unless: {argument: 1}, test: contains, argument: receiver, other: 0}
  - {call: "*.indexOf", test: position, argument: receiver, other: 0}
  - {call: "*.startsWith", when: &text {argument: receiver, is: [String, toString, "get*Path"]}, test: prefix, argument: receiver, other: 0}
  - {call: "*.startsWith", unless: *text, test: within, argument: receiver, other: 0}
  - {call: "*.endsWith", test: suffix, argument: receiver, other: 0}
  - {call: "StringUtils.{containsAny,containsIgnoreCase}", test: contains, argument: 0, other: 1}
  - {call: FileUtils.directoryContains, argument: 1, for: [path-traversal, archive-extraction]}
  - {call: "*.isAbsolute", test: fails, argument: receiver, without: ["^/"]}
  - {call: Pattern.matches, test: whole-pattern, argument: 1, other: 0}
  - {call: "*.matches", unless: {argument: 1}, test: whole-pattern, argument: receiver, other: 0}
  - {call: "*.matcher", near: matches, test: whole-pattern, argument: 0, other: receiver}
  - {call: "*.matcher", near: find, test: pattern, argument: 0, other: receiver}
  - {call: "StringUtils.equalsAny{,IgnoreCase}", test: equals, argument: 0, other: 1}
  - {call: "StringUtils.{isNumeric,isAlphanumeric,isAlpha}"}
  - {call: ["{Integer,Long}.{parseInt,parseLong}", UUID.fromString], test: returns}
  - call: "*.{setFeature,setProperty,setAttribute}"
    when: {is: ["*disallow-doctype-decl", "*external-general-entities", "*EXTERNAL_DTD", "*EXTERNAL_ENTITIES", SUPPORT_DTD, FEATURE_SECURE_PROCESSING]}
    test: hardens
    for: xxe
  - {call: ["*.{setObjectInputFilter,allowTypes,addPermission}", "*.SafeConstructor", SafeConstructor], test: hardens, for: unsafe-deserialization}
  # Empty text holds no attack.
  - {call: ["{StringUtils,StrUtil,Strings,ObjectUtils,TextUtils}.{isEmpty,isBlank,isNullOrEmpty}"], unless: &assumed {argument: [receiver, 0], is: <assumed>}}
  - {call: ["{StringUtils,StrUtil,ObjectUtils}.{isNotEmpty,isNotBlank,hasText,hasLength}", Objects.nonNull], unless: *assumed, test: fails}
  - {call: "*.{isEmpty,isBlank,isNullOrEmpty,isNullOrBlank}", unless: [{argument: 0}, *assumed], argument: receiver}
  - {call: "*.{isNotEmpty,isNotBlank}", unless: [{argument: 0}, *assumed], argument: receiver, test: fails}

parts:
  - {value: "*.{getHost,getAuthority}", for: [ssrf, open-redirect]}

propagators:
  - {call: "*.matcher", does: capture, argument: 0, other: receiver}
  - {call: "*.relativize", does: relative-path, argument: 0}
  - {call: "*.{getParent,getParentFile}", unless: {argument: 0}, argument: receiver}
  - {call: ["FilenameUtils.{removeExtension,getFullPath,getPath,concat}", "*.{encodeRedirectURL,encodeURL,getRealPath}", Collections.list], argument: all}
  - {call: "UriComponentsBuilder.{fromUriString,fromHttpUrl,fromUri}", argument: 0}
  - {call: "*.{matches,find}", unless: {argument: 0}, does: same, argument: receiver}
  - {call: [Pattern.compile, "Objects.requireNonNull", "Optional.{of,ofNullable}", "Collections.{unmodifiableList,unmodifiableSet,unmodifiableMap}"], does: same, argument: 0}
  - {call: ["*.{toString,trim,strip,toLowerCase,toUpperCase,getBytes,toCharArray,intern,toPath,toFile,toURL,toURI,toUri,getPath,getAbsolutePath,stream,orElse,collect,toList}",
            "String.valueOf", "*.{encodeBase64,encodeBase64String,encodeToString}", "getEncoder.encode", URI.create,
            "*.{readValue,fromJson,readTree,toInputStream,toByteArray,copyToString}", "StringUtils.{trim,trimToEmpty,defaultString,strip}"]}
  - {call: ["*.{getCanonicalPath,getCanonicalFile,normalize,toRealPath}"], does: normalise}
  - {call: StringUtils.cleanPath, does: normalise, argument: 0}
  - {call: [URLDecoder.decode, "*.decodeBase64", "{getDecoder,getUrlDecoder,BASE64Decoder}.{decode,decodeBuffer}"], does: decode}
  - {call: ["{String,MessageFormat}.format"], does: format, argument: 0}
  - {call: "*.formatted", does: format, argument: receiver}
  - {call: String.join, does: join, argument: "1+", other: 0}
  - {call: [Paths.get, Path.of, File, io.File], does: join-path}
  - {call: "*.resolve", does: resolve-path}
  - {call: [StringBuilder, StringBuffer, "lang.{StringBuilder,StringBuffer}", "*.concat"], does: concat}
  - {call: "*.append", does: concat, to: [receiver, result]}
  - {call: "{StringBuilder,StringBuffer}.{insert,replace}", does: concat, argument: [receiver, last], to: [receiver, result]}
  - {call: "*.replace", does: replace, argument: receiver, other: 0}
  - {call: "*.replaceAll", does: replace-pattern, argument: receiver, other: 0}
  - {call: "*.replaceFirst", does: replace-pattern, argument: receiver, other: 0, once: true}
  - {call: "*.charAt", does: character, argument: [receiver, 0]}
  - {call: ["{ArrayList,LinkedList,HashSet,Vector}", "util.{ArrayList,LinkedList,HashSet,Vector}", Arrays.asList, "{List,Set,Stream}.of"], does: list, argument: all}
  - {call: ["{HashMap,LinkedHashMap,TreeMap,Hashtable}", "util.{HashMap,LinkedHashMap,TreeMap,Hashtable}"], does: map, argument: all}
  - {call: "*.add", does: append, argument: [receiver, last], to: receiver}
  - {call: "*.{addAll,putAll}", does: merge, argument: [receiver, 0], to: receiver}
  - {call: "*.{put,putIfAbsent,set}", does: put, argument: [receiver, 0, 1], to: receiver}
  - {call: "*.{get,getOrDefault}", does: get, argument: [receiver, 0, 1]}
  - {call: "*.remove", does: remove, argument: [receiver, 0]}
  - {call: "*.{forEach,ifPresent}", does: each, argument: receiver}
  - {call: "*.{map,flatMap,thenApply}", does: transform, argument: receiver, other: 0}
  - {call: "*.allMatch", does: all, argument: receiver}
  - {call: "*.anyMatch", does: any, argument: receiver}
  - {call: "*.filter", does: filter, argument: receiver}
  - {call: "{Properties,Environment,ResourceBundle}.{getProperty,getString}", does: setting, argument: 0, other: 1}
  - {call: "StringUtils.{substring,substringAfter,substringAfterLast,substringBefore,substringBeforeLast,substringBetween,removeStart,removeEnd,lowerCase,upperCase,defaultIfBlank}",
     does: part, argument: 0}

plain:
  - value: [int, long, short, double, float, boolean, Integer, Long, Double, Boolean, Enum, UUID, util.UUID, math.BigDecimal, "time.{LocalDate,Instant}"]

exits:
  - call: System.exit

examples:
  - path: Example.java
    failing: |
      import java.io.*;
      import java.util.*;
      import javax.servlet.http.*;
      class Example {
        void handle(HttpServletRequest request, javax.xml.xpath.XPath xpath, javax.naming.directory.DirContext directory) throws Exception {
          String name = request.getParameter("name");
          Runtime.getRuntime().exec("ping " + name); // finding: command-injection
          Runtime.getRuntime().exec("echo " + name.getClass().getName());
          new ProcessBuilder("sh", "-c", name).start(); // finding: command-injection
          new FileInputStream(new File("/srv", name)); // finding: path-traversal
          java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("/srv", name)); // finding: path-traversal
          xpath.compile("//user[@name='" + name + "']"); // finding: xpath-injection
          directory.search("dc=a", "(uid=" + name + ")", null); // finding: ldap-injection
          new java.net.URL(name).openStream(); // finding: ssrf
          new ObjectInputStream(request.getInputStream()).readObject(); // finding: unsafe-deserialization
          DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(request.getInputStream()); // finding: xxe
        }
        void unpack(java.util.zip.ZipEntry entry, File folder) throws Exception {
          new FileOutputStream(new File(folder, entry.getName())); // finding: archive-extraction
        }
        void connect(javax.net.ssl.HttpsURLConnection connection) {
          connection.setHostnameVerifier((host, session) -> true); // finding: tls-verification
          new X509TrustManager() {
            public void checkServerTrusted(X509Certificate[] chain, String type) {} // finding: tls-verification
          };
        }
        void store(String password) throws Exception {
          java.security.MessageDigest.getInstance("MD5"); // finding: weak-hash
          javax.crypto.Cipher.getInstance("DES/CBC/PKCS5Padding"); // finding: weak-cipher
          String token = Long.toString(new Random().nextLong()); // finding: weak-random
        }
      }
    passing: |
      import java.io.*;
      import java.util.*;
      import javax.servlet.http.*;
      class Example {
        void handle(HttpServletRequest request) throws Exception {
          String name = request.getParameter("name");
          new ProcessBuilder("ping", name).start();
          Runtime.getRuntime().exec("sleep " + Integer.parseInt(request.getParameter("n")));
          DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
          factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
          factory.newDocumentBuilder().parse(request.getInputStream());
          File file = new File("/srv", name);
          if (!file.getCanonicalPath().startsWith("/srv/")) throw new IOException();
          new FileInputStream(file);
          Random random = new java.security.SecureRandom();
          String token = Long.toString(random.nextLong());
        }
      }
