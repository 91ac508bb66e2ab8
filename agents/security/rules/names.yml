title: What a function's name suggests, in any language

# These apply to libraries, and to the repository's own functions only where they loop over their input.
sanitisers:
  # The first that fits decides.
  - {call: "*strip*tags*", without: ["<", ">"]}
  - call: ["*{encode,escape,sanitize,strip}*{html,xml,script}*", "*html*{encode,escape}*", "*purify*", "*purify*.sanitize", "*{filter,clean,strip,remove}*xss*", "*xss*{filter,clean}*",
           "{*Policy,Sanitizers.*,*HtmlSanitizer}.{sanitize,Sanitize}*"]
    for: xss
  - {call: "*sanitize*ur{l,i}", for: [xss, open-redirect]}
  - {call: ["escape{Java,Json,Csv}*"], without: ['"']}
  - {call: ["*{escape,quote,sanitize}*{shell,arg,cmd}*", "*shell*{escape,quote}*"], for: command-injection}
  # This takes out wildcards, and leaves quotes.
  - {call: ["*{escape,sanitize}*like*"], without: ["%"]}
  - {call: ["*escape_string*", escapeSql*], for: sql-injection, needs_quotes: true}
  - {call: ["*{escape,quote,sanitize}*{sql,ident}*", "*sql*{escape,quote}*", "{db,database,conn,connection,mysql,pool}.escape*"], for: sql-injection}
  - {call: ["*{sanitize,secure}*{file,path}*"], for: [path-traversal, archive-extraction]}
  - {call: ["*escape*regex*", "*regex*escape*", "{re,Regexp,RegExp,Regex}.{escape,Escape}"], for: [code-injection, redos]}
  # What is signed or encrypted is as hard to guess as the key.
  - {call: ["*.{sign,signAsync,SignedString,encrypt}", "*jwt*.*", "*hmac*.*"], for: weak-random}
  # So is a server's answer, whatever the request held.
  - {call: ["*.{load,fetch,request,post,urlopen,download}", fetch, requests.get], for: weak-random}
  - call: ["*escape*", "*sanitize*", "*sanitise*", "*slugify*"]
  - {value: "Segments.{-1,last}", without: [/]}
  - {call: "Segments.{last,Last}", argument: receiver, without: [/]}

sinks:
  # A database layer that no rule describes is known by the statement that it is given.
  - {flaw: sql-injection, call: ["*{query,execute,fetch,select}*", "*{run,exec}*sql*", "get*{row,rows,one,all,results,col,assoc,value}"], shape: sql, when: {is: ["select *from *", "insert into *", "update *set *", "delete from *"]}, severity: high}

guards:
  # What is on the disk is no address.
  - {call: "*.{IsDir,IsFile,isdir,isfile}", argument: [0], for: ssrf}
  # An address that is well formed may still name any host.
  - {call: "validate{,_}ur{l,i}*", test: returns, argument: [0], without: ["<", ">", '"', "x x", "^javascript:"]}
  # These are about something else than what the text holds.
  - {call: ["{is,validate,check,ensure}*{extension,filetype,file_type,allowed_type,mime,required,empty,blank,permission,csrf,captcha,length,entity}*",
            jsonschema.validate, "{validator,Validator,echo.Context}.{validate,Validate}"], for: []}
  - {call: ["isvalidur{l,i}*", "is_valid_ur{l,i}*", "*UrlValidator.isValid"], argument: [0], without: ["<", ">", '"', "x x", "^javascript:"]}
  - call: ["is*valid*", "is*safe*", "is*allowed*", "is*trusted*", "is*whitelisted*", "is*local*url*", "is*within*", "is*inside*",
           "is*subpath*", "valid_*", "safe_*?", "allowed_*"]
    argument: [0]
  - call: ["validate*", "assert*valid*", "ensure*safe*", "ensure*valid*", "check*safe*", "check*valid*"]
    test: returns
    argument: [0]

propagators:
  - call: ["*unescape*", "*urldecode*"]
    does: decode
  # A check of its kind says nothing of the whole.
  - {call: ["*{suffix,kind}", "*_type", "*{file,content,media}type"], when: {is: <request>}, does: part, argument: 0}
  - {call: "*.split", unless: {argument: [1, maxsplit]}, does: split, argument: receiver, other: 0}
  - call: "*.{split,rsplit,splitlines,partition,slice,substring,substr,removeprefix,removesuffix,group}"
    does: part
    argument: receiver

# A library's other functions are assumed to return the input that they are given.
opaque:
  # What is looked up, loaded or stored is other data than its key.
  - call: ["{get,find,fetch,load,read,lookup,query,select,search,list,scan,count,first,open,connect,download,request,send,post}*",
           "{create,insert,update,upsert,save,delete,remove,put,set,add,exec,run,call,invoke,auth,login,verify,check,compare}*",
           "*{_get,_query,_result,_exists,_or_404}*", "*.{filter,filter_by,where,exclude,order_by,paginate,scalar,scalars,pop,hget,stat,lstat,Stat}"]
  # So is an answer, a number or a digest.
  - call: ["is*", "has*", "can_*", "*{exists,equals,hash,digest,hmac,crypt,sign,jwt,token,uuid,md5,sha1,sha2,sha5,mime,size}*",
           "*{parse,to,as,to_}{int,long,float,double,bool,number,date,time,duration}*", "*{date,time}", "*time*.*", "{bcrypt,scrypt,argon2,pbkdf2}*.*", "*.ext", "*.{ext_,extname,extension}*"]
  # These make data safe in ways of their own.
  - call: ["*{render,template,json,url_for,reverse,quote,encode,clean,safe,secure,valid,gettext}*", "*response*"]

unsafe:
  - {flaw: hardcoded-password, assign: <password>}
  - {flaw: hardcoded-password, assign: <fixed-password>.*, once: true, severity: medium, files: &used ["!seeds/", "!fixtures/", "!factories/"], not_near: &shown [example, examples, swagger, openapi],
     message: is given a password or a key that anyone who reads the code can use., fix: "Read it from the environment, or make a random one."}
  - {flaw: hardcoded-key, assign: <fixed-key>.*, not_near: *shown}
  - {flaw: hardcoded-password, call: ["*.{generate_password_hash,make_password,set_password,hashpw,GenerateFromPassword}", password_hash, "bcrypt{,js}.{hash,hashSync}", "{CryptContext,PasswordEncoder}.{hash,encode}"],
     when: {is: <credential>}, files: *used, once: true, severity: medium, message: is given a password that anyone who reads the code can use., fix: "Read it from the environment, or make a random one."}
  - {flaw: trusted-cookie, assign: <rank>}
  - {flaw: trusted-cookie, value: "*.{admin,is_admin,isAdmin,role}", when: {argument: receiver, is: <cookie>}, not_near: [verify, signed, hmac, signature, decrypt]}

types:
  # What a client's `request(method, url)` gives is a response, though its path ends as a request's does.
  - {value: "*.request", when: {argument: 1}, type: ClientResponse}
  - {value: "*.{split,rsplit,rpartition}", when: {is: /}, type: Segments}

examples:
  - path: example.py
    failing: |
      import os
      from flask import request
      from vendor import unescape_text
      os.system("ls " + unescape_text(request.args["d"]))  # finding: command-injection
    passing: |
      import os
      from flask import request
      from vendor import is_valid_folder, sanitize_name
      os.system("ls " + sanitize_name(request.args["d"]))
      if is_valid_folder(request.args["e"]):
          os.system("ls " + request.args["e"])
