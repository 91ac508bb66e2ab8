title: Node.js and common packages
languages: [javascript, typescript]

sources:
  - {value: ["entry.{path,entryName,fileName}", "{files,entries}.[].{path,entryName,fileName}"], origin: archive, mentions: [unzipper, unzip, yauzl, zip, tar]}
  - {call: "*.getEntries", origin: archive, mentions: zip}
  - {value: ["loadAsync.files", "JSZip.files"], origin: archive, mentions: [jszip, JSZip]}
  - {value: "header.{name,linkname}", origin: archive, mentions: tar-stream}

types:
  - {value: util.promisify, when: {is: exec}, type: child_process.exec}
  - {value: util.promisify, when: {is: execFile}, type: child_process.execFile}

sinks:
  - {flaw: command-injection, call: ["{child_process,shelljs}.{exec,execSync}", "execa.{command,commandSync,execaCommand}"]}
  - flaw: command-injection
    call: "child_process.{spawn,spawnSync,execFile,execFileSync}"
    when: {argument: shell}
    unless: {argument: shell, is: ["false"]}
    argument: [0, 1]
    shape: deep
  - {flaw: command-injection, call: "child_process.{spawn,spawnSync,execFile,execFileSync}", argument: [0, 1], shape: argv}
  - {flaw: code-injection, call: ["vm.{runInContext,runInNewContext,runInThisContext,Script,compileFunction}", "safe-eval", "notevil"]}
  - {flaw: code-injection, call: "vm.{runInContext,runInNewContext}", when: {is: "*eval(*"}, argument: 1, shape: deep}
  - {flaw: path-traversal, call: require, fix: Choose the module from a fixed table.}
  - flaw: path-traversal
    call: ["{fs,fs-extra,graceful-fs,fs.promises}.{readFile,readFileSync,writeFile,writeFileSync,appendFile,appendFileSync,createReadStream,
            createWriteStream,unlink,unlinkSync,rm,rmSync,rmdir,rmdirSync,readdir,readdirSync,open,openSync,remove,outputFile}"]
  - {flaw: path-traversal, call: "{fs,fs-extra,fs.promises}.{rename,renameSync,copyFile,copyFileSync,copy,move}", argument: [0, 1]}
  - {flaw: archive-extraction, call: "{fs,fs-extra,graceful-fs,fs.promises}.{writeFile,writeFileSync,createWriteStream}"}
  - flaw: ssrf
    call: [fetch, node-fetch, axios, got, request, needle, "{axios,got,superagent,needle,undici}.{get,post,put,delete,head,patch,request}",
           "{http,https}.{get,request}"]
    argument: [0, url, uri, host, hostname]
  - {flaw: ssrf, call: "request.{get,post}", when: {argument: receiver, is: request}, mentions: require, argument: [0, url]}
  - {flaw: ssrf, call: [page.goto, rss-parser.parseURL, JSDOM.fromURL, ws]}
  - {flaw: ssrf, call: needle, argument: 1}
  - {flaw: unsafe-deserialization, call: ["{node-serialize,serialize-to-js,funcster}.{unserialize,deserialize,deepDeserialize}"]}
  - {flaw: xxe, call: "*.{parseXml,parseXmlString}", when: {argument: noent, is: ["true"]}, replace: "noent: true", with: "noent: false"}
  - flaw: template-injection
    call: ["{ejs,pug,jade,handlebars,Handlebars,nunjucks,dot,hbs}.{render,compile,renderString,template}", "{lodash,underscore,_}.template",
           "nunjucks.{configure,Environment}.renderString", "Liquid.parseAndRender{,Sync}", "Eta.renderString{,Async}"]
  - {flaw: template-injection, call: twig.twig, argument: data}
  - {flaw: xpath-injection, call: "xpath.{select,select1,evaluate,parse}"}
  - {flaw: ldap-injection, call: "*.search", mentions: [ldapjs, ldapts], argument: filter, shape: built}
  - {flaw: prototype-pollution, call: "{lodash,_}.{set,setWith}", argument: 1}
  - {flaw: argument-injection, call: ["child_process.{spawn,spawnSync,execFile,execFileSync}", execa, "execa.{execa,execaSync}", cross-spawn], argument: [0, 1], shape: options}
  - {flaw: command-injection, call: [execa.shell, execa.shellSync, "child-process-promise.exec", "*.execCommand"], not_mentions: document}
  - {flaw: code-injection, call: ["vm2.{VM,NodeVM}.run", child_process.fork]}
  - {flaw: code-injection, call: worker_threads.Worker, when: {is: "<request>"}}
  - {flaw: code-injection, call: page.evaluate, shape: built}
  - flaw: path-traversal
    call: ["{fs,fs-extra,graceful-fs,fs.promises}.{mkdir,mkdirSync,chmod,chmodSync,truncate,opendir,readJson,readJsonSync,readJSON,writeJson,outputJson,
            removeSync,emptyDir,outputFileSync}", rimraf, "rimraf.{sync,rimraf}", Bun.file, "Deno.{readFile,readTextFile,writeTextFile}", sharp.toFile,
           adm-zip.extractAllTo]
  - {flaw: path-traversal, call: "{fs,fs-extra,fs.promises}.{cp,cpSync,copySync,moveSync,symlink,symlinkSync,link,linkSync}", argument: [0, 1]}
  - {flaw: archive-extraction, call: "{fs,fs-extra,fs.promises}.{outputFile,outputFileSync,symlink,symlinkSync,link,linkSync}", argument: [0, 1], shape: built}
  - {flaw: ssrf, call: ["{axios.create,HttpService,ky,request-promise}.{get,post,put,delete,patch,request}", ky, request-promise, "{undici,node-fetch}.fetch", got.stream, ofetch.ofetch],
     argument: [0, url, uri, baseURL]}
  - {flaw: ssrf, call: "net.{connect,createConnection}", argument: [1, host]}
  - {flaw: unsafe-deserialization, call: [cryo.parse, v8.deserialize]}
  - {flaw: prototype-pollution, call: ["{object-path,dot-prop,dottie}.set", set-value], argument: 1, severity: medium}
  - {flaw: code-injection, call: "mathjs.{eval,evaluate,compile}", severity: high}
  - {flaw: path-traversal, call: "fs.{existsSync,statSync,accessSync}", severity: low}
  - {flaw: unsafe-deserialization, call: "js-yaml.{load,loadAll}", when: {argument: schema, is: DEFAULT_FULL_SCHEMA}}
  - flaw: path-traversal
    call: ["{fs,fs-extra,graceful-fs,fs.promises}.{chown,readlink,readlinkSync,truncateSync,opendirSync,ensureDir,ensureDirSync,ensureFile,ensureFileSync,mkdirp,mkdirs,emptyDirSync,
            writeJsonSync,writeJSON,outputJsonSync,readJSONSync}", write-file-atomic, write-file-atomic.sync, "jsonfile.{readFile,readFileSync,writeFile,writeFileSync}", Bun.write,
           mkdirp, "mkdirp.{sync,mkdirp,mkdirpSync}", rimraf.rimrafSync, "del.{deleteAsync,deleteSync,sync}", "archiver.{file,directory}", "adm-zip.{addLocalFile,addLocalFolder}"]
  - {flaw: path-traversal, call: [sharp, Jimp.read, jimp.read, glob, "glob.{glob,globSync,sync}", fast-glob, "shelljs.{rm,cp,mv,cat,mkdir}", "graceful-fs.{rename,renameSync,copyFile}"], argument: all, shape: built}
  - {flaw: path-traversal, call: send, argument: 1, when: {is: req}, unless: {argument: root}, mentions: ["'send'", '"send"']}
  - {flaw: ssrf, call: [axios.create, cross-fetch, isomorphic-fetch, ofetch.$fetch, globalThis.fetch, "got.extend.{get,post,put,delete}", http2.connect, open-graph-scraper], argument: [0, url, baseURL]}
  - {flaw: ssrf, call: tls.connect, argument: [1, host]}
  - {flaw: ssrf, call: superagent, argument: last}
  - {flaw: ssrf, call: "{simpleGit,simple-git}.clone"}
  - {flaw: xss, call: ["{Handlebars,handlebars}.SafeString", "*.unsafeHTML"], shape: html}
  - {flaw: xss, call: runtime.SafeString, mentions: handlebars, shape: html}

unsafe:
  - {flaw: weak-hash, call: crypto.createHash, when: {is: [md5, md4, sha1]}}
  - {flaw: weak-hash, call: [md5, sha1, "{crypto-js,CryptoJS}.{MD5,SHA1}"]}
  - {flaw: weak-cipher, call: "crypto.{createCipheriv,createCipher}", when: {is: ["des*", "rc2*", "rc4*", "bf*", "*-ecb"]}}
  - {flaw: weak-cipher, call: "{crypto-js,CryptoJS}.{DES,TripleDES,RC4}.encrypt"}
  - {flaw: tls-verification, assign: "*.{rejectUnauthorized,strictSSL}", when: {is: ["false"]}, replace: "false", with: "true"}
  - {flaw: tls-verification, assign: env.NODE_TLS_REJECT_UNAUTHORIZED, when: {is: ["0"]}}
  - {flaw: autoescape-off, assign: "*.autoescape", when: {is: ["false"]}, replace: "false", with: "true"}

sanitisers:
  - {call: ["{path,posix,win32}.{basename,extname}", filenamify, resolve-path], for: [path-traversal, archive-extraction]}
  - {call: ["shell-quote.quote"], for: command-injection, quotes_for_shell: true}
  - {call: [xss, "he.{encode,escape}", "{lodash,_,validator}.escape"], for: xss}
  - call: "*.digest"
  # Only the server can make the tokens that these decrypt.
  - call: "{next-auth/jwt,@auth/core/jwt}.{decode,getToken}"
  - {value: "path.parse.{base,name,ext}", for: [path-traversal, archive-extraction]}
  - {call: serialize-javascript, for: [xss, code-injection]}

guards:
  - {call: [assert, assert.ok, invariant, tiny-invariant], test: asserts}
  - call: "validator.{isInt,isNumeric,isUUID,isAlphanumeric,isAlpha,isIP,isMongoId,isFQDN}"
  - call: "net.{isIP,isIPv4,isIPv6}"
  - {call: path.isAbsolute, test: fails, without: ["^/"]}

propagators:
  - {call: "{path,posix,upath}.join", does: join-path, argument: all, normalises: true}
  - {call: "{path,posix,upath}.resolve", does: resolve-path, argument: all, normalises: true}
  - {call: "{path,posix}.relative", does: relative-path, argument: all}
  - {call: ["{path,posix,upath}.normalize", "{fs,fs-extra,fs.promises}.{realpath,realpathSync}"], does: normalise, argument: all}
  - {call: util.format, does: format, argument: 0}
  - {call: [Buffer.from, Buffer.concat, "url.{parse,resolve,format}", "{querystring,qs}.parse"], argument: all}
  - {call: path.dirname, argument: 0}
  - {call: path.parse, does: part, argument: 0}
  - {call: "*.join", unless: {argument: 1}, does: join, argument: receiver, other: 0}
  # Markdown may hold HTML, which these let through.
  - {call: [marked, "marked.{marked,parse,parseInline}", marked.marked.parse, "*.makeHtml"], argument: 0}
  - {call: util.promisify, when: {is: "fs.*"}, does: same, argument: 0}
  - {call: "{lodash,_}.get", does: get, argument: [0, 1]}
  - {call: "{lodash,underscore,_}.{memoize,debounce,throttle,once}", does: same, argument: 0}

exits:
  - call: process.exit

examples:
  - failing: |
      import fs from 'fs';
      import { decode } from 'js-base64';
      export default async (req, res) => fs.readFileSync(decode(req.query.token)); // finding: path-traversal
    passing: |
      import fs from 'fs';
      import { decode } from 'next-auth/jwt';
      export default async (req, res) => fs.readFileSync((await decode({ token: req.query.token, secret })).file);
  - failing: |
      const { exec, spawn } = require('child_process');
      const run = require('util').promisify(exec);
      const crypto = require('crypto'), fs = require('fs'), path = require('path'), ejs = require('ejs');
      async function handle(req, res) {
        const { name } = req.query;
        exec(`ping ${name}`); // finding: command-injection
        await run('ls ' + name); // finding: command-injection
        spawn('sh', ['-c', name]); // finding: command-injection
        fs.readFileSync(path.join('/srv', name)); // finding: path-traversal
        fetch(req.body.url); // finding: ssrf
        ejs.render('Hi ' + name); // finding: template-injection
        crypto.createHash('md5').update(req.body.password); // finding: weak-hash
        return { rejectUnauthorized: false }; // finding: tls-verification
      }
      exports.clone = (url) => exec('git clone ' + url); // finding: command-injection
    passing: |
      const { exec, execFile } = require('child_process');
      const fs = require('fs'), path = require('path');
      function handle(req, res) {
        const { name } = req.query;
        execFile('ping', [name]);
        /a(b)/.exec(name);
        fetch(`https://api.example.org/users/${name}`);
        const file = path.resolve('/srv', name);
        if (file.startsWith('/srv/')) fs.readFileSync(file);
        if (!/^[\w.]+$/.test(name)) return;
        exec('ping ' + name);
      }
  - passing: |
      const assert = require('assert'), fs = require('fs'), path = require('path');
      function save(req) {
        assert(/^[a-z]+$/.test(req.query.name));
        fs.writeFileSync('uploads/' + req.query.name + path.extname(req.file.originalname), '');
      }
