title: Ruby's core and standard library, and common gems
languages: [ruby]

sources:
  - {value: ARGV, origin: local, for: path-traversal, text: true, severity: low}
  - {call: [rand, "Random.{rand,new}"], origin: random}
  - {value: rand, origin: random}
  - {call: "{entry,zip_entry,tar_entry,zipped_file,f,e}.{name,full_name}", near: [zip, tar, tar-reader], origin: archive, text: true, mentions: [Zip, TarReader]}

sinks:
  - {flaw: command-injection, call: [File.open, File.read], role: safe-way}
  - {flaw: unsafe-deserialization, call: ["{YAML,Psych}.safe_load", JSON.parse], role: safe-way}
  - {flaw: command-injection, call: [backticks, "Open3.pipeline{,_r,_w,_rw,_start}"]}
  - flaw: command-injection
    call: [system, exec, spawn, "{Kernel,Process,PTY}.{system,exec,spawn}", IO.popen, "Open3.{popen2,popen2e,popen3,capture2,capture2e,capture3}"]
    argument: all
    shape: argv
  - {flaw: command-injection, call: [open, Kernel.open], severity: high, fix: "Use File.open: Kernel#open runs a name that starts with `|`."}
  - {flaw: code-injection, call: [eval, instance_eval, class_eval, module_eval, "*.{instance_eval,class_eval,module_eval}", "{Kernel,binding}.eval"]}
  - {flaw: template-injection, call: "{ERB,Erubis.Eruby,Erubi.Engine,Haml.Engine,Slim.Template}.new"}
  - flaw: path-traversal
    call: ["{File,IO}.{open,new,read,binread,readlines,foreach,write,binwrite,delete,unlink}", "Dir.{entries,children,glob,mkdir}", "FileUtils.{rm,rm_f,rm_r,rm_rf,mkdir_p,touch}"]
  - {flaw: path-traversal, call: ["FileUtils.{cp,cp_r,mv,copy,move}", File.rename], argument: [0, 1]}
  - {flaw: archive-extraction, call: "File.{open,write,binwrite}"}
  - {flaw: archive-extraction, call: "*.extract", argument: last, mentions: [Zip, TarReader]}
  - {flaw: unsafe-deserialization, call: ["Marshal.{load,restore}", "{YAML,Psych}.unsafe_load", "Oj.{load,object_load}", Ox.parse_obj]}
  - {flaw: unsafe-deserialization, call: "{YAML,Psych}.load", severity: high, fix: Use YAML.safe_load., replace: ".load", with: ".safe_load"}
  - {flaw: unsafe-deserialization, call: "{YAML,Psych}.load_stream", severity: high}
  - {flaw: ssrf, call: ["HTTP.{get,get_response,post,post_form,start,new}", URI.open, "{HTTParty,Faraday,RestClient,Excon,Typhoeus}.{get,post,put,delete,head}"],
     unless: {argument: receiver, is: "<object>"}}
  - {flaw: xpath-injection, call: "*.{xpath,at_xpath}", shape: built}
  - {flaw: ldap-injection, call: "Filter.{construct,from_rfc2254}"}
  - {flaw: sql-injection, call: "*.{execute,execute_batch,exec,async_exec,exec_params,query,fetch,prepare,get_first_row,get_first_value,run}", shape: sql}
  - {flaw: argument-injection, call: [system, spawn, IO.popen, "Open3.{popen2,popen2e,popen3,capture2,capture2e,capture3}"], argument: all, shape: options}
  - {flaw: path-traversal, call: ["FileUtils.{remove_dir,remove_entry,remove_entry_secure,rmtree,mkdir}", "{YAML,Psych}.load_file", "CSV.{read,open,foreach}"]}
  - {flaw: path-traversal, call: ["File.{symlink,link}", "FileUtils.{ln_s,copy_file}"], argument: [0, 1]}
  - {flaw: ssrf, call: [OpenURI.open_uri, "Down.{download,open}", "{Faraday,Excon,TCPSocket}.new", "HTTPX.{get,post}", "{Mechanize,HTTPClient}.new.{get,post}", "RestClient.Request.execute"], argument: [0, url]}
  - {flaw: ssrf, call: "{URI,URI.parse}.{open,read}", argument: receiver}
  - {flaw: path-traversal, call: "{root.join,Pathname,Pathname.new,Pathname.new.join}.{read,binread,readlines,write,binwrite,open,unlink,delete,rmtree,children}", argument: receiver}
  - {flaw: path-traversal, call: [load, require], when: {is: "<request>"}, severity: critical, fix: Choose the file from a fixed list.}
  - {flaw: path-traversal, call: "File.exist?", severity: low}
  - {flaw: path-traversal, call: ["FileUtils.{makedirs,mkpath,remove_file,remove,rmdir}", "Dir.{foreach,each_child,rmdir,open}", JSON.load_file, GzipReader.open, GzipWriter.open]}
  - {flaw: path-traversal, call: ["FileUtils.{copy_entry,chmod,chmod_R,install,ln_sf}", IO.copy_stream, "{MiniMagick.Image,Magick.Image}.{open,read}"], argument: [0, 1], shape: built}
  - {flaw: path-traversal, call: "{Pathname.new,root.join}.{,join.,join.join.}{mkpath,mkdir,each_child,glob}", argument: receiver}
  - {flaw: path-traversal, call: "{Pathname.new.join,root.join}.join.{read,binread,write,binwrite,open,unlink,delete,rmtree}", argument: receiver}
  - {flaw: ssrf, call: ["{Typhoeus.Request,RestClient.Resource,Curl.Easy}.new", "Curl.{get,post}", "{HTTParty,Faraday,RestClient}.patch", "Faraday.new.{get,post}", "Down.{Http,NetHttp}.{download,open}", Socket.tcp,
                        "HTTP.{timeout,follow,headers,auth,accept,use}.{,*.,*.*.}{get,post,put,head}"], argument: [0, url]}

unsafe:
  - {flaw: tls-verification, assign: "*.verify_mode", when: {is: VERIFY_NONE}, replace: VERIFY_NONE, with: VERIFY_PEER}
  - {flaw: tls-verification, assign: "*.verify", when: {is: ["false"]}, mentions: [Faraday, HTTParty], replace: "false", with: "true"}
  - {flaw: tls-verification, assign: "*.{verify_ssl,ssl_verify_peer}", when: {is: ["false"]}, replace: "false", with: "true"}
  - {flaw: weak-hash, call: "Digest.{MD5,SHA1}.{hexdigest,digest,base64digest,new}"}
  - {flaw: weak-cipher, call: "Cipher.new", when: {is: ["des*", "rc4*", "rc2*", "bf*", "*-ecb"]}}
  - {flaw: weak-cipher, call: "Cipher.{DES,RC2,RC4,BF}.new"}
  - {flaw: weak-cipher, call: "Cipher.AES{,128,192,256}.new", when: {argument: last, is: ECB}}
  - {flaw: weak-hash, call: "OpenSSL.Digest.{new,digest,hexdigest}", when: {is: [md5, sha1]}}
  - {flaw: xxe, call: "*.noent", mentions: [Nokogiri]}
  - {flaw: xxe, value: ParseOptions.NOENT}

sanitisers:
  - {call: "SecureRandom.*", for: weak-random}
  - {call: ["*.{to_i,to_f,to_d,to_date,to_time,size,length,count,hexdigest,parameterize}", Integer, Float]}
  - {call: ["Shellwords.{escape,shellescape,join,shelljoin}", "*.{shellescape,shelljoin}"], for: command-injection,
     quotes_for_shell: true}
  - {call: ["File.{basename,extname}", "*.basename"], for: [path-traversal, archive-extraction]}
  - {call: [h, sanitize, "*.{h,escapeHTML,escape_html,html_escape,to_json,scrub!}", "{helpers,view_context}.sanitize", "Sanitize.{fragment,clean,document}", "Loofah.scrub_*"], for: xss}
  - {call: ["CGI.escape", "*.{url_encode,encode_www_form_component}"]}
  - {call: ["{DEFAULT_PARSER,RFC2396_PARSER,URI}.escape"], without: ["<", ">", '"', "x x"]}

guards:
  - {call: "*.{include?,key?,has_key?,member?}", test: contains, argument: receiver, other: 0}
  - {call: "*.in?", test: contains, argument: 0, other: receiver}
  - {call: "*.start_with?", test: prefix, argument: receiver, other: 0}
  - {call: "*.end_with?", test: suffix, argument: receiver, other: 0}
  # What is no string, such as an upload, names no path.
  - {call: "*.{is_a?,kind_of?,instance_of?}", when: {argument: 0, is: [String]}, test: fails, argument: receiver, for: path-traversal}
  - {call: "*.absolute?", test: fails, argument: receiver, without: ["^/"]}
  - {call: "*.{eql?,equal?,casecmp?}", test: equals, argument: receiver, other: 0}
  - {call: "*.{match?,match}", test: pattern, argument: receiver, other: 0}
  - {call: "*.{match?,match}", test: pattern, argument: 0, other: receiver}
  - {call: "*.{blank?,nil?,empty?}", when: {argument: receiver, is: [host, hostname]}, argument: receiver, for: [ssrf, open-redirect]}
  - {call: "*.{blank?,nil?,empty?}", unless: &assumed {argument: receiver, is: <assumed>}, argument: receiver}
  - {call: "*.present?", unless: *assumed, test: fails, argument: receiver}

parts:
  - {value: "*.{host,hostname}", for: [ssrf, open-redirect]}

propagators:
  - {value: "?.{1,2,3,4,5,6,7,8,9,~}", unless: {argument: receiver}, does: last-match}
  - {value: Regexp.last_match, does: last-match}
  - {call: "*.{match,scan}", does: capture, argument: receiver, other: 0}
  - {call: "*.match", does: capture, argument: 0, other: receiver}
  - {call: [format, sprintf], does: format, argument: 0}
  - {call: "*.{to_s,to_str,strip,chomp,downcase,upcase,dup,clone,freeze,presence,squish,to_h,to_a,to_sym}", does: same, argument: receiver}
  - {call: File.join, does: join-path, argument: all}
  - {call: ["{root,Pathname.new}.{,join.}join"], does: resolve-path}
  - {call: Pathname.new, argument: 0}
  - {call: "*.{cleanpath,realpath,expand_path}", unless: {argument: 0}, does: normalise, argument: receiver}
  - {call: "File.{expand_path,realpath,absolute_path}", does: normalise, argument: all}
  - {call: URI.join, argument: all}
  - {call: ["{JSON,URI}.parse", URI, String, Pathname], argument: 0}
  - {call: ["Base64.{decode64,strict_decode64,urlsafe_decode64}", "CGI.{unescape,unescapeHTML}", "URI.decode{,_www_form_component,_uri_component}"], does: decode, argument: 0}
  - {call: "*.join", does: join, argument: receiver, other: 0, unless: {argument: receiver, is: [File, URI, root, Pathname.new, root.join, new.join]}}
  - {call: "*.sub", argument: [receiver, 1]}
  - {call: "*.gsub", does: replace, argument: receiver, other: 0}
  - {call: "*.{tr,delete}", does: replace, argument: receiver, other: 0, any_of: true}
  - {call: "*.{push,append,concat}", does: append, to: [receiver, result]}
  - {call: "*.{fetch,dig}", does: get}
  - {call: "*.merge", does: merge}
  - {call: "*.all?", does: all, argument: receiver}
  - {call: "*.any?", does: any, argument: receiver}
  - {call: "*.keys", does: keys}
  - {call: "*.{each,each_with_index,each_pair,each_value}", does: each, argument: receiver}
  - {call: "*.{map,collect,flat_map}", does: transform, argument: receiver}
  - {call: "*.{select,filter}", does: filter, argument: receiver}
  - {call: "*.present?", when: {argument: receiver, is: [host, hostname]}, does: same, argument: receiver}
  - {call: "*.{find,detect}", when: {is: <function>}, does: find, argument: receiver}

exits:
  - call: [raise, fail, abort, exit]

examples:
  - failing: |
      module Net
        class HTTP
          attr_accessor :via
        end
      end
      def show
        Net::HTTP.new("example.org").get(params[:path])
        Net::HTTP.get(URI(params[:url])) # finding: ssrf
      end
      def upload
        file = params[:file]
        File.open(file) if file.is_a?(String) # finding: path-traversal
        file = File.basename(file) if file.is_a?(String)
        File.open(file) if file.is_a?(String)
      end
      def make_token
        rand(99) # finding: weak-random
      end
    passing: |
      def revoke_token
        HOSTS[rand(2)]
      end
      def make_token
        SecureRandom.hex(16 + rand(8))
      end
  - failing: |
      class Tools
        def ping
          host = params[:host].strip
          `ping #{host}` # finding: command-injection
          File.read(File.join("/srv", params[:name])) # finding: path-traversal
          Marshal.load(Base64.decode64(params[:state])) # finding: unsafe-deserialization
          @http.verify_mode = OpenSSL::SSL::VERIFY_NONE # finding: tls-verification
          @db.execute(<<~SQL) # finding: sql-injection
            SELECT * FROM hosts WHERE name = '#{host}'
          SQL
        end
      end
    passing: |
      class Tools
        KINDS = %w[a b].freeze
        def ping
          system("ping", params[:host])
          `ping -c #{params[:count].to_i} #{params[:host].shellescape}`
          File.read(File.join("/srv", File.basename(params[:name])))
          raise ArgumentError unless KINDS.include?(params[:kind])
          eval(params[:kind])
        end
      end
  - failing: |
      Faraday.new(ssl: {verify: false}) # finding: tls-verification
      RestClient::Resource.new(url, verify_ssl: false) # finding: tls-verification
    passing: |
      Faraday.new(ssl: {verify: true})
