title: Python's built-ins and standard library
languages: [python]

sources:
  - value: ["cgi.FieldStorage", "self.rfile", "BaseHTTPRequestHandler.{path,headers,rfile}", "SimpleHTTPRequestHandler.{path,headers,rfile}"]
  - {value: sys.argv, origin: local, for: path-traversal, severity: low}
  - {call: [input, raw_input], origin: local, for: path-traversal, severity: medium, text: true}
  - call: ["*.{namelist,infolist,getnames,getmembers}"]
    origin: archive
  - value: ["tarfile.open.[]", ZipFile.filelist]
    origin: archive
  - call: ["{random,random.Random}.{random,randint,randrange,choice,choices,sample,getrandbits,uniform,randbytes,triangular,gauss,*variate}",
           "numpy.random.{rand,randint,random,choice,bytes}", "default_rng.{integers,random,choice,bytes}"]
    origin: random
  - {call: random.shuffle, origin: random, to: 0}
  - {call: environ.get, when: {is: [QUERY_STRING, PATH_INFO]}, text: true, mentions: start_response}
  - {value: ["environ.{QUERY_STRING,PATH_INFO}", "environ.wsgi.input"], text: true, mentions: start_response}

sinks:
  - {flaw: code-injection, call: [ast.literal_eval, json.loads], role: safe-way}
  - {flaw: unsafe-deserialization, call: ["json.{load,loads}", "yaml.{safe_load,safe_load_all}"], role: safe-way}
  - {flaw: unsafe-deserialization, call: "yaml.{load,load_all}", when: {argument: [1, Loader], is: [SafeLoader, CSafeLoader]}, role: safe-way}
  - {flaw: xss, assign: return, shape: markup, role: watched}
  - flaw: command-injection
    call: ["os.{system,popen,popen2,popen3}", "subprocess.{getoutput,getstatusoutput}", "commands.{getoutput,getstatusoutput}",
           "asyncio.create_subprocess_shell", "*.exec_command", "pexpect.{run,spawn}"]
    argument: [0, cmd, command]
    wrap: shlex.quote
  - flaw: command-injection
    call: "subprocess.{run,call,check_call,check_output,Popen}"
    when: &shell {argument: shell, is: ["true", "1"]}
    argument: [0, args]
    wrap: shlex.quote
  - {flaw: command-injection, call: &starts "subprocess.{run,call,check_call,check_output,Popen}", when: [*shell, {is: "<list>"}], shape: built}
  - {flaw: command-injection, call: *starts, argument: executable}
  - {flaw: command-injection, call: *starts, when: {is: [sh, bash, /bin/sh, /bin/bash]}, unless: {is: ["-c", "*.sh", "<variable>"]}, argument: input}
  - flaw: command-injection
    call: "subprocess.{run,call,check_call,check_output,Popen}"
    unless: *shell
    argument: [0, args]
    shape: argv
  - flaw: command-injection
    call: ["os.{execl,execle,execlp,execlpe,execv,execvp,execve,execvpe,posix_spawn,posix_spawnp}", asyncio.create_subprocess_exec]
    argument: all
    shape: argv
  - {flaw: command-injection, call: &runs "anyio.{run_process,open_process}", unless: {argument: [0, command], is: "<list>"}, argument: [0, command]}
  - {flaw: command-injection, call: *runs, when: {argument: [0, command], is: "<list>"}, argument: [0, command], shape: argv}
  - {flaw: command-injection, call: ["trio.run_process", lowlevel.open_process], when: {argument: shell, is: ["true"]}, argument: [0, command]}
  - {flaw: code-injection, call: [eval, exec, "builtins.{eval,exec}"]}
  - flaw: path-traversal
    call: [open, "{io,codecs,os,gzip,tarfile,aiofiles}.open", "os.{remove,unlink,rmdir,listdir,scandir,mkdir,makedirs,chmod,walk}",
           shutil.rmtree, "os.path.{exists,isfile}"]
    argument: [0, file, path, name, filename]
  - {flaw: path-traversal, call: ["os.{rename,replace}", "shutil.{copy,copy2,copyfile,copytree,move}"], argument: [0, 1, src, dst]}
  - flaw: path-traversal
    call: "*.{read_text,read_bytes,write_text,write_bytes,unlink,iterdir}"
    argument: receiver
  - {flaw: path-traversal, call: "Path.{open,exists}", argument: receiver}
  - {flaw: archive-extraction, call: open, when: {argument: [1, mode], is: ["w*", "a*", "x*"]}}
  - {flaw: archive-extraction, call: "*.{write_bytes,write_text}", argument: receiver}
  - {flaw: archive-extraction, call: "tarfile.open.extract", unless: {argument: filter}}
  - {flaw: ssrf, call: ["{request,urllib,urllib2}.urlopen", "client.{HTTPConnection,HTTPSConnection}"], argument: [0, url, host]}
  - flaw: unsafe-deserialization
    call: ["{pickle,cPickle,_pickle,dill,marshal,cloudpickle}.{loads,load}", pickle.Unpickler, "jsonpickle.{decode,loads}", shelve.open,
           "yaml.{unsafe_load,unsafe_load_all,full_load,full_load_all}", pandas.read_pickle, joblib.load]
  - {flaw: unsafe-deserialization, call: torch.load, when: {argument: weights_only, is: ["false"]}, replace: "False", with: "True"}
  - {flaw: unsafe-deserialization, call: numpy.load, when: {argument: allow_pickle, is: ["true"]}, replace: "True", with: "False"}
  - flaw: unsafe-deserialization
    call: "yaml.{load,load_all}"
    when: {argument: [1, Loader]}
    unless: {argument: [1, Loader], is: ["*SafeLoader", "*BaseLoader"]}
    argument: [0, stream]
  # Patterns ignore case, so the exception above also fits these.
  - {flaw: unsafe-deserialization, call: "yaml.{load,load_all}", when: {argument: [1, Loader], is: "*UnsafeLoader"}, argument: [0, stream]}
  - flaw: unsafe-deserialization
    call: yaml.load
    unless: {argument: [1, Loader]}
    replace: yaml.load(
    with: yaml.safe_load(
  - {flaw: xss, call: wfile.write, shape: built}
  - {flaw: argument-injection, call: ["subprocess.{run,call,check_call,check_output,Popen}"], argument: [0, args], shape: options}
  - {flaw: argument-injection, call: asyncio.create_subprocess_exec, argument: all, shape: options}
  - {flaw: command-injection, call: ["os.spawn{l,le,lp,lpe,v,ve,vp,vpe}"], argument: 1+, shape: argv}
  - {flaw: command-injection, call: [pty.spawn, os.startfile, "{invoke,fabric.api}.{run,sudo,local}", "fabric.Connection.{run,sudo,local}"]}
  - {flaw: code-injection, call: &loads [importlib.import_module, __import__, "runpy.{run_path,run_module}", pydoc.locate], when: {is: "<request>"}, severity: high,
     fix: &table Choose the module from a fixed table.}
  - {flaw: code-injection, call: *loads, unless: {is: "<request>"}, severity: low, fix: *table}
  - {flaw: code-injection, call: ["pandas.eval", "sympy.{sympify,parse_expr}", numexpr.evaluate, timeit.timeit, "Interactive{Interpreter,Console}.{runsource,runcode}",
                                  "{cProfile,profile,pdb}.run", types.FunctionType, "{DataFrame,read_csv,read_excel}.{query,eval}"]}
  - flaw: path-traversal
    call: ["os.{removedirs,chown,truncate,readlink,chdir,utime,mkfifo}", "{bz2,lzma}.open", "{io.FileIO,zipfile.ZipFile,fileinput.input,linecache.getline}", "glob.{glob,iglob}",
           "aiofiles.os.{remove,unlink}"]
    unless: {is: [BytesIO, StringIO, "FILES.*", "files.*", stream, UploadFile.file]}
  - {flaw: path-traversal, call: ["os.{symlink,link,renames}", "shutil.{unpack_archive,make_archive}"], argument: [0, 1]}
  - {flaw: path-traversal, call: "*.extractall", argument: [0, path]}
  - {flaw: path-traversal, call: "Path.{mkdir,rmdir,touch,rename,chmod,glob,rglob,symlink_to}", argument: receiver}
  - {flaw: path-traversal, call: "Path.{rename,symlink_to,glob}"}
  - {flaw: path-traversal, call: "tempfile.{NamedTemporaryFile,mkstemp,mkdtemp}", argument: dir}
  - {flaw: archive-extraction, call: ["os.{symlink,link,rename,replace}", "shutil.{move,copy,copyfile}"], argument: 1}
  - {flaw: archive-extraction, call: Path.open, when: {argument: [0, mode], is: ["w*", "a*", "x*"]}, argument: receiver}
  - {flaw: path-traversal, call: ["ZipFile.extract", "tarfile.open.extract"], argument: [1, path]}
  - {flaw: ssrf, call: ["request.urlretrieve", build_opener.open, "{ftplib.FTP,smtplib.SMTP,smtplib.SMTP_SSL,imaplib.IMAP4,imaplib.IMAP4_SSL,telnetlib.Telnet,asyncio.open_connection}", client.ServerProxy], argument: [0, url, host]}
  - {flaw: ssrf, call: [socket.create_connection, "socket.socket.{connect,connect_ex}"], shape: deep}
  - {flaw: open-redirect, call: "*.send_header", when: {is: Location}, argument: 1}
  - {flaw: path-traversal, call: ["os.{stat,lstat,access}", "os.path.{isdir,getsize,getmtime}"], severity: low}
  - {flaw: path-traversal, call: "Path.{is_file,is_dir,stat}", argument: receiver, severity: low}
  - {flaw: path-traversal, call: ["pandas.read_{csv,excel,json,parquet}", "*.to_{csv,excel,parquet}", "cv2.{imread,imwrite}", anyio.open_file, tarfile.open.add, send2trash.send2trash,
                                  Image.open, sqlite3.connect, ConfigParser.read, "{ElementTree,etree}.parse", ZipFile.write], shape: built}
  - {flaw: code-injection, call: [execfile, code.InteractiveConsole.push]}
  - {flaw: code-injection, call: getattr, argument: 1, when: {is: [os, subprocess, builtins, __builtins__]}, severity: high, fix: Choose the function from a fixed table.}

unsafe:
  - flaw: archive-extraction
    call: "{tarfile.open,TarFile,TarFile.open}.extractall"
    unless: [{argument: [filter, members, 1]}]
    severity: medium
    message: trusts the archive's own paths and links, so an entry can be written outside the folder.
    fix: Pass `filter="data"`.
  - flaw: unsafe-deserialization
    call: "yaml.{load,load_all}"
    when: {argument: receiver, is: yaml}
    unless: [{argument: [1, Loader]}, {argument: receiver, is: "*.yaml"}]
    severity: medium
    message: uses a loader that can build any object, and so run code.
    replace: yaml.load(
    with: yaml.safe_load(
  - flaw: weak-hash
    call: ["hashlib.{md5,sha1}", "{MD5,MD4,MD2,SHA1,Hash.SHA}.new", "hashes.{MD5,SHA1}"]
    unless: {argument: usedforsecurity, is: ["false"]}
  - flaw: weak-hash
    call: hashlib.new
    when: {argument: [0, name], is: [md5, md4, sha1, sha-1]}
    unless: {argument: usedforsecurity, is: ["false"]}
  - {flaw: weak-cipher, call: ["{DES,DES3,ARC2,ARC4,Blowfish,CAST,XOR}.new", "algorithms.{TripleDES,ARC4,Blowfish,IDEA,CAST5}", modes.ECB, "pyDes.{des,triple_des}"]}
  - {flaw: weak-cipher, call: AES.new, when: {argument: [2, iv, IV, nonce], is: "<literal>"}, message: &fixed_iv "uses a fixed IV, so equal texts encrypt alike.",
     fix: &fresh_iv Make a random IV for each message.}
  - {flaw: weak-cipher, call: "modes.{CBC,CTR,GCM,CFB,OFB}", when: {is: "<literal>"}, message: *fixed_iv, fix: *fresh_iv}
  - {flaw: weak-cipher, call: AES.new, when: {argument: [1, mode], is: MODE_ECB}}
  - {flaw: tls-verification, call: ssl._create_unverified_context, replace: _create_unverified_context, with: create_default_context}
  - flaw: tls-verification
    assign: "*.{verify_mode,cert_reqs}"
    when: {is: CERT_NONE}
    replace: CERT_NONE
    with: CERT_REQUIRED
  - {flaw: tls-verification, assign: "*._create_default_https_context", when: {is: _create_unverified_context}}
  - flaw: path-traversal
    call: path.commonprefix
    mentions: [abspath, realpath]
    severity: medium
    message: compares characters, so `/srv/app-old` counts as inside `/srv/app`.
    fix: Use `os.path.commonpath` or `Path.is_relative_to`.

sanitisers:
  - {call: ["secrets.token_{bytes,hex,urlsafe}", os.urandom], for: weak-random}
  - call: [int, float, bool, len, abs, round, hash, ord, isinstance, uuid.UUID, decimal.Decimal, &addresses "ipaddress.{ip_address,ip_network,IPv4Address,IPv6Address}",
           "*.{hexdigest,strptime,fromisoformat,count,find,index,startswith,endswith}"]
  - {call: ["{shlex,pipes}.quote", shlex.join], for: command-injection, quotes_for_shell: true}
  - {call: "{path,posixpath,ntpath}.basename", for: [path-traversal, archive-extraction]}
  - {call: "*.secure_filename", for: [path-traversal, archive-extraction, command-injection, sql-injection, xss]}
  # Decoding undoes these.
  - call: ["*.{hex,b64encode,urlsafe_b64encode}", "base64.{b32encode,b16encode,standard_b64encode,encodebytes}", "binascii.{hexlify,b2a_hex}"]
    for: [xss, sql-injection, nosql-injection, command-injection, argument-injection, code-injection, xpath-injection, ldap-injection, template-injection, path-traversal, redos]
  - {call: ["{pickle,dill,marshal}.dumps", yaml.safe_dump], for: unsafe-deserialization}
  - {call: ["io.{BytesIO,StringIO}"], for: path-traversal}
  - {call: "parse.{quote,quote_plus}", when: {argument: [1, safe], is: ""}, for: path-traversal}
  - {call: html.escape, when: &keeps_quotes {argument: [1, quote], is: ["false"]}, without: ["<", ">"]}
  - {call: [Markup.format, Markup.join], for: xss}
  - {value: "{Path,PurePath,PurePosixPath,PosixPath}.{name,stem,suffix}", for: [path-traversal, archive-extraction]}
  - {call: ["{parse,urllib}.{quote,quote_plus}", "*.urlencode"], for: [xss, ssrf, open-redirect, command-injection, sql-injection]}
  - {call: ["{html,cgi,markupsafe,flask,saxutils}.escape", "{bleach,nh3}.clean", json.dumps], unless: *keeps_quotes, for: xss}
  # It compares the parts as they are written, so says nothing of a path that still has `..`.
  - {call: path.commonpath, when: {is: <unresolved>}}
  - {call: repr, for: code-injection}
  - {call: "*.{lstrip,strip}", when: {is: "*/*"}, argument: receiver, without: ["^/"]}
  - {call: "*.{lstrip,strip}", when: {is: '*\*'}, argument: receiver, without: ["^\\"]}
  - {call: saxutils.quoteattr, for: [xss, open-redirect]}
  - {value: "path.{splitext,split}.1", for: [path-traversal, archive-extraction]}

guards:
  - {call: isinstance, when: [{is: "<variable>"}, {argument: 1, is: str}], test: fails}
  - {call: "*.{isdigit,isdecimal,isnumeric,isalnum,isalpha,isidentifier}", argument: receiver}
  - {call: [int, float, uuid.UUID, *addresses], test: returns}
  - {call: isinstance, when: {argument: 1, is: [int, float, bool]}}
  - {call: isinstance, when: {argument: 1, is: str}, for: nosql-injection}
  - {call: "*.startswith", test: prefix, argument: receiver, other: 0}
  - {call: "*.is_relative_to", test: within, argument: receiver, other: 0}
  - {call: "*.endswith", test: suffix, argument: receiver, other: 0}
  - {call: path.isabs, test: fails, argument: 0, without: ["^/"]}
  - {call: "*.is_absolute", test: fails, argument: receiver, without: ["^/"]}
  - {call: "*.relative_to", unless: {argument: receiver, is: <unresolved>}, test: returns, argument: receiver, for: [path-traversal, archive-extraction]}
  - {call: re.search, test: pattern, argument: 1, other: 0}
  - {call: re.match, test: start-pattern, argument: 1, other: 0}
  - {call: re.fullmatch, test: whole-pattern, argument: 1, other: 0}
  - {call: "*.search", unless: {argument: 1}, test: pattern, other: receiver}
  - {call: "*.match", unless: {argument: 1}, test: start-pattern, other: receiver}
  - {call: "*.fullmatch", unless: {argument: 1}, test: whole-pattern, other: receiver}
  - {call: "str.{isdigit,isdecimal,isalnum,isalpha}"}
  - {call: "*.issubset", test: contains, argument: 0, other: receiver}
  - {call: "*.issuperset", test: contains, argument: receiver, other: 0}
  - {call: "*.find", test: position, argument: receiver, other: 0}
  # Only who has the key can have made the data.
  - {call: hmac.compare_digest, test: hardens, for: unsafe-deserialization}

parts:
  - {value: "*.{netloc,hostname,host}", for: [ssrf, open-redirect]}
  - {value: [Path.parent, path.dirname], for: [path-traversal, archive-extraction]}

propagators:
  - {call: "re.{search,match,fullmatch,findall,finditer}", does: capture, argument: 1, other: 0}
  - {call: "*.{search,match,fullmatch,findall,finditer}", unless: {argument: 1}, does: capture, argument: 0, other: receiver}
  - {call: str, when: {is: ["<request>", "<object>"]}, does: concat, argument: 0}
  - {call: ["re.compile", copy.copy, copy.deepcopy, str, bytes, os.fspath, path.normcase], does: same, argument: 0}
  - {call: compile, argument: 0}
  - {call: len, does: length, argument: 0}
  - {call: "*.insert", does: insert, argument: [receiver, 0, 1], to: receiver}
  - {call: "*.{reverse,sort}", does: reorder, argument: receiver, to: receiver}
  - {call: "*.clear", when: {argument: receiver, is: "<list>"}, does: list, argument: 0, to: receiver}
  - {call: "*.clear", when: {argument: receiver, is: "<object>"}, does: map, argument: 0, to: receiver}
  - {call: "*.{remove,popleft}", when: {argument: receiver, is: "<list>"}, does: remove, argument: [receiver, 0]}
  - {call: "*.copy", unless: {argument: 0}, does: same, argument: receiver}
  - {call: deque.appendleft, argument: [receiver, 0], to: receiver}
  - call: [deque.extendleft, "{Queue,LifoQueue,SimpleQueue,PriorityQueue}.{put,put_nowait}", "{ConfigParser,RawConfigParser}.{read_string,read_dict}", SimpleCookie.load]
    argument: [receiver, 0]
    to: receiver
  - {call: "{heapq.heappush,bisect.insort}", argument: [0, 1], to: 0}
  - {call: "{ElementTree,etree}.{fromstring,XML}.{find,findall,findtext,iter}", does: part, argument: receiver}
  - {call: str.maketrans, does: same, argument: last}
  - {call: "*.translate", when: {argument: receiver, is: "<request>"}, does: replace, argument: receiver, other: 0, any_of: true}
  - {call: ContextVar.set, argument: 0, to: receiver}
  - {call: setattr, does: put, argument: all, to: 0}
  - {call: vars, does: same, argument: 0}
  - {call: shlex.split, does: split, argument: 0}
  - {call: "*.items", does: entries, argument: receiver}
  - {call: enumerate, does: enumerate, argument: 0}
  - {call: zip, does: zip, argument: all}
  - {call: functools.partial, does: bind, argument: all}
  - {call: ["{threading,multiprocessing}.{Thread,Process}"], does: call, argument: target, other: args}
  - {call: ["*.{submit,add_task,start_background_task}", "{ExitStack,AsyncExitStack}.callback", atexit.register, asyncio.to_thread, "*.run_in_threadpool", gevent.spawn], does: call, argument: 0}
  - {call: "*.run_in_executor", does: call, argument: 1}
  - {call: "*.delay", does: call, argument: receiver}
  - {call: "*.apply_async", does: call, argument: receiver, other: [0, args]}
  - {call: "asyncio.{run,create_task,wait_for}", does: same, argument: 0}
  - {call: request.Request, argument: [0, url]}
  - {call: print, when: {argument: file, is: StringIO}, does: concat, argument: all, to: file}
  - {call: types.SimpleNamespace, does: map, argument: all}
  - {call: "*.{format,format_map}", does: format, argument: receiver}
  - {call: [path.join, posixpath.join, "*.joinpath", "pathlib.{Path,PurePath,PurePosixPath,PosixPath}"], does: resolve-path}
  - {call: path.relpath, does: relative-path, argument: 0}
  - {call: "*.join", does: join, argument: 0, other: receiver}
  - {call: ["{path,posixpath}.{abspath,realpath,normpath}", "*.resolve"], does: normalise}
  - {call: re.sub, does: replace-pattern, argument: 2, other: 0}
  - {call: "*.sub", does: replace-pattern, argument: 1, other: receiver}
  - {call: "*.replace", does: replace, argument: receiver, other: 0}
  - {call: ["*.{unquote,unquote_plus,unquote_to_bytes,b64decode,urlsafe_b64decode,unhexlify,fromhex}", "base64.{b32decode,b16decode,b85decode,standard_b64decode,decodebytes}",
            "binascii.{a2b_base64,a2b_hex}", codecs.decode, "{json,tomllib,pickle}.{loads,load}", ast.literal_eval, yaml.safe_load, "parse.{parse_qs,parse_qsl}", shlex.split], does: decode}
  - call: ["*.{strip,lstrip,rstrip,lower,upper,casefold,encode,decode,title}"]
    argument: receiver
  - call: ["*.{b64encode,urlsafe_b64encode}", "parse.{urlparse,urlsplit,urljoin,urlunparse}", "path.{expanduser,commonpath}", "io.{BytesIO,StringIO}",
           "{zlib,gzip,bz2,lzma}.{compress,decompress}", codecs.encode, base64.b85encode, "os.{fsencode,fsdecode}", csv.reader, "operator.{add,concat,getitem}", "collections.{ChainMap,Counter}",
           dataclasses.asdict, "{ElementTree,etree}.{fromstring,XML}", "*.{union,popitem}",
           textwrap.dedent, sorted, reversed, enumerate, zip, iter, next, format, "*.{substitute,safe_substitute}"]
  - {call: ["path.{splitext,split,dirname,commonprefix}", "re.{findall,split}"], does: part}
  - {call: [list, tuple, set, frozenset, collections.deque], does: list, argument: 0}
  - {call: [dict, "configparser.{ConfigParser,RawConfigParser}", collections.OrderedDict], does: map, argument: all}
  - {call: "*.{append,add}", unless: {argument: receiver, is: [db, "*session"]}, does: append, argument: [receiver, 0], to: receiver}
  - {call: "*.{extend,update,insert}", does: merge, argument: [receiver, all], to: receiver}
  - {call: "*.{set,setdefault}", does: put, argument: [receiver, all], to: receiver}
  - {call: "*.get", does: get, argument: [receiver, 0, 1]}
  - {call: getattr, does: get, argument: [0, 1, 2]}
  - {call: "*.pop", does: remove, argument: [receiver, 0]}
  - {call: "*.{items,values}", does: part, argument: receiver}
  - {call: "{StringIO,BytesIO}.{write,writelines}", does: concat, to: receiver}
  - {call: all, does: all, argument: 0}
  - {call: any, does: any, argument: 0}
  - {call: map, does: transform, argument: 1, other: 0}
  - {call: filter, does: filter, argument: 1, other: 0}
  # A stream is no path, but its text may be.
  - {call: "{BytesIO,StringIO}.{read,readline}", does: decode, argument: receiver}

plain:
  - value: [int, float, bool, uuid.UUID, "datetime.{date,datetime}", decimal.Decimal, typing.Literal,
            "enum.{Enum,IntEnum,StrEnum}"]

exits:
  - call: [sys.exit, exit, quit, os._exit]

types:
  - {value: "Path.{resolve,absolute,expanduser,joinpath,parent,with_suffix,with_name}", type: pathlib.Path}
  - {value: json.loads.request, type: Document}

examples:
  - failing: |
      import hashlib, os, pickle, random, ssl, subprocess, tarfile, urllib.request, yaml, zipfile
      from pathlib import Path
      from Crypto.Cipher import DES
      from flask import request
      def view():
          name = request.args["name"]
          os.system("ping " + name)  # finding: command-injection
          subprocess.run(f"ls {name}", shell=True)  # finding: command-injection
          subprocess.run(["sh", "-c", "ls %s" % name])  # finding: command-injection
          eval(name)  # finding: code-injection
          open(os.path.join("/srv", name))  # finding: path-traversal
          (Path("/srv") / name).read_text()  # finding: path-traversal
          urllib.request.urlopen(name)  # finding: ssrf
          pickle.loads(request.data)  # finding: unsafe-deserialization
      def unpack(path):
          with zipfile.ZipFile(path) as archive:
              for entry in archive.namelist():
                  open(os.path.join("/srv", entry), "wb")  # finding: archive-extraction
      def restore(path):
          tarfile.open(path).extractall("/srv")  # finding: archive-extraction
          return yaml.load(open(path))  # finding: unsafe-deserialization
      def store(password):
          digest = hashlib.md5(password)  # finding: weak-hash
          token = "".join(random.choice("abc") for _ in range(9))  # finding: weak-random
          DES.new(password)  # finding: weak-cipher
          ssl._create_unverified_context()  # finding: tls-verification
    passing: |
      import hashlib, os, random, re, shlex, subprocess, urllib.request
      from flask import request
      def view():
          name = request.args["name"]
          subprocess.run(["ls", name])
          os.system("ls " + shlex.quote(name))
          os.system("sleep %d" % int(name[1]))
          open("/srv/" + os.path.basename(name))
          urllib.request.urlopen("https://api.example.org/users/" + name)
          path = os.path.realpath(os.path.join("/srv", name))
          if path.startswith("/srv/"):
              open(path)
          if not re.fullmatch(r"[a-z0-9]+", name):
              return
          os.system("ping " + name)
      def etag(body):
          delay = random.random()
          salt = os.urandom(random.randint(16, 32))
          return hashlib.md5(body).hexdigest()
  - failing: |
      import numpy, torch
      from flask import request
      torch.load(request.files["model"], weights_only=False)  # finding: unsafe-deserialization
      numpy.load(request.files["table"], allow_pickle=True)  # finding: unsafe-deserialization
    passing: |
      import numpy, torch
      from flask import request
      torch.load(request.files["model"], weights_only=True)
      numpy.load(request.files["table"])
  - failing: |
      import importlib, subprocess, urllib.request, zipfile
      from flask import request
      name = request.args["name"]
      subprocess.run(["git", "log", name])  # finding: argument-injection
      importlib.import_module(name)  # finding: code-injection
      urllib.request.urlretrieve(name)  # finding: ssrf
      zipfile.ZipFile("a.zip").extractall("/srv/" + name)  # finding: path-traversal
    passing: |
      import subprocess
      from flask import request
      name = request.args["name"]
      subprocess.run(["git", "commit", "-m", name, "docs/" + name, "--", name])
      if not name.startswith("-"):
          subprocess.run(["git", "log", name])
  - failing: |
      import os
      inside = os.path.commonprefix([root, os.path.abspath(name)]) == root  # finding: path-traversal
    passing: |
      import os
      inside = os.path.commonpath([root, os.path.abspath(name)]) == root
