title: PHP's own functions
languages: [php]

sources:
  - {value: ["$_GET", "$_POST", "$_REQUEST", "$_COOKIE"], text: true}
  - {value: ["$_SERVER.HTTP_*", "$_SERVER.{QUERY_STRING,PATH_INFO,PHP_AUTH_USER,PHP_AUTH_PW,CONTENT_TYPE}", "$_FILES.*.type"], text: true}
  - {value: $_SERVER.PHP_SELF, text: true, for: [open-redirect, ssrf]}
  - {value: $_SERVER.REQUEST_URI, text: true, for: [open-redirect, ssrf]}
  - {value: "$_FILES.*.name", text: true, for: path-traversal}
  - {call: filter_input, text: true, unless: {argument: 2, is: ["FILTER_VALIDATE_INT", "FILTER_VALIDATE_FLOAT", "FILTER_VALIDATE_IP", "FILTER_VALIDATE_BOOL*", FILTER_VALIDATE_REGEXP, "FILTER_SANITIZE_NUMBER_*",
                                                                   FILTER_SANITIZE_ENCODED, "FILTER_*_EMAIL"]}}
  - {value: $_FILES.*.full_path, text: true}
  - {call: filter_input_array, text: true, unless: {argument: 1}}
  - {call: [getallheaders, apache_request_headers], text: true}
  - {call: getenv, when: {is: [HTTP_*, QUERY_STRING]}, unless: {is: [HTTP_PROXY, HTTP_HOST]}, text: true}
  - {call: [file_get_contents, fopen], when: {is: "php://input"}}
  - {call: [md5, sha1], when: {holds: [time, microtime]}, origin: random}
  - {call: ["ZipArchive.{getNameIndex,statIndex}", zip_entry_name], origin: archive, text: true}
  - {call: [rand, mt_rand, lcg_value, str_shuffle], origin: random}
  - {call: uniqid, unless: {holds: [random_int, random_bytes]}, origin: random}

sinks:
  - {flaw: unsafe-deserialization, call: json_decode, role: safe-way}
  - {flaw: xss, assign: return, shape: markup, role: watched}
  - {flaw: command-injection, call: [system, exec, shell_exec, passthru, popen, proc_open, pcntl_exec], argument: [0, command]}
  - {flaw: code-injection, call: eval}
  - {flaw: code-injection, call: create_function, argument: all}
  - {flaw: code-injection, call: [call_user_func, call_user_func_array], severity: high, when: {is: "<request>"}, unless: {is: "<list>"}, shape: html}
  - {flaw: code-injection, call: [call_user_func, call_user_func_array], severity: low, unless: {is: ["<request>", "<list>"]}, shape: html}
  - {flaw: path-traversal, call: include, severity: critical, fix: Choose the file to include from a fixed list.}
  - {flaw: path-traversal, call: [file_get_contents, file_put_contents, fopen, file, readfile, unlink, rmdir, mkdir, scandir, opendir, highlight_file, show_source], unless: &remote {is: ["http://*", "https://*"]}}
  - {flaw: ssrf, call: &opens [file_get_contents, fopen, file, readfile, getimagesize], when: *remote}
  - {flaw: ssrf, call: *opens, when: [{is: "<request>"}, {holds: "*url"}], unless: *remote}
  - {flaw: path-traversal, call: [dir, DirectoryIterator, RecursiveDirectoryIterator, DOMDocument.load]}
  - {flaw: path-traversal, call: [file_exists, is_file], severity: low}
  - {flaw: code-injection, call: assert, shape: built}
  - {flaw: code-injection, call: preg_replace, when: {is: ["/*/e", "/*/ie", "/*/ei", "#*#e"]}, argument: [1, 2]}
  - {flaw: code-injection, call: array_map, when: {is: "<request>"}, shape: html, severity: high}
  - {flaw: code-injection, call: [usort, uasort, array_filter, array_walk], argument: 1, when: {argument: 1, is: "<request>"}, shape: html, severity: high}
  - {flaw: xxe, call: "*.loadXML", when: {argument: receiver.substituteEntities, is: ["true"]}}
  - {flaw: weak-random, call: [setcookie, setrawcookie], argument: 1, when: {is: ["*sess*", "*token*", "*auth*", "*remember*"]}}
  - {flaw: path-traversal, call: [copy, rename], argument: [0, 1]}
  - {flaw: path-traversal, call: move_uploaded_file, argument: 1}
  - {flaw: archive-extraction, call: [file_put_contents, fopen]}
  - {flaw: xss, call: [echo, exit, die, printf], argument: all}
  - {flaw: xss, call: [print_r, var_export], shape: deep, unless: {argument: 1}}
  - {flaw: open-redirect, call: header, when: {is: ["Location:*", "Refresh:*url=*"]}}
  - {flaw: ssrf, call: [curl_init, fsockopen, get_headers]}
  - {flaw: ssrf, call: curl_setopt, argument: 2, when: {argument: 1, is: CURLOPT_URL}}
  - {flaw: unsafe-deserialization, call: [unserialize, igbinary_unserialize], unless: {argument: allowed_classes}}
  - {flaw: unsafe-deserialization, call: unserialize, when: {argument: allowed_classes, is: ["true"]}}
  - {flaw: xxe, call: [simplexml_load_string, "*.loadXML", SimpleXMLElement], when: {argument: 1+, is: [LIBXML_NOENT, LIBXML_DTDLOAD]}}
  - {flaw: ldap-injection, call: [ldap_search, ldap_list, ldap_read], argument: 2}
  - {flaw: xpath-injection, call: ["DOMXPath.{query,evaluate}", "*.xpath"]}
  - {flaw: path-traversal, call: [parse_ini_file, simplexml_load_file, SplFileObject, gzopen, readgzfile, touch, chmod, glob, ZipArchive.extractTo]}
  - {flaw: path-traversal, call: [symlink, link], argument: [0, 1]}
  - {flaw: ssrf, call: [stream_socket_client, pfsockopen, SoapClient, ftp_connect]}
  - {flaw: ssrf, assign: "*.CURLOPT_URL"}
  - {flaw: argument-injection, call: [mail, mb_send_mail], argument: 4}
  - {flaw: xss, call: [var_dump, vprintf], argument: all, shape: deep}
  - {flaw: code-injection, call: extract, unless: {argument: 1}, when: {is: [$_GET, $_POST, $_REQUEST, $_COOKIE]}, severity: high,
     message: where it can set any variable., fix: Read the inputs by name.}
  - {flaw: code-injection, assign: <callee>, when: {is: "<request>"}, shape: html, severity: high, message: which chooses what is called., fix: Choose it from a fixed table.}
  - {flaw: path-traversal, call: ["imagecreatefrom{png,jpeg,gif,webp,bmp}", FilesystemIterator, gzfile, "ZipArchive.{open,addFile}", Imagick, Imagick.readImage, CURLFile, curl_file_create], shape: built}
  - {flaw: path-traversal, call: "image{png,jpeg,gif,webp}", argument: 1}
  - {flaw: path-traversal, call: error_log, when: {argument: 1, is: "3"}, argument: 2}
  - {flaw: ssrf, call: [copy, simplexml_load_file, "imagecreatefrom{png,jpeg,gif}"], when: [{is: "<request>"}, {holds: "*url"}]}
  - {flaw: ssrf, call: get_meta_tags}

unsafe:
  - {flaw: weak-hash, call: [md5, sha1]}
  - {flaw: weak-hash, call: hash, when: {is: [md5, sha1, md4]}}
  - {flaw: weak-cipher, call: openssl_encrypt, when: {argument: 1, is: ["des*", "rc4*", "rc2*", "bf*", "*-ecb"]}}
  - {flaw: tls-verification, call: curl_setopt, when: [{argument: 1, is: [CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST]}, {argument: 2, is: ["false", "0"]}]}
  - {flaw: tls-verification, assign: "*.verify_peer", when: {is: ["false"]}, replace: "false", with: "true"}
  - {flaw: insecure-cookie, call: [setcookie, setrawcookie], when: {argument: [5, 6, secure, httponly], is: ["false"]}}
  - {flaw: insecure-cookie, call: [setcookie, setrawcookie], when: {is: ["*session*", "*token*", "*auth*", "*remember*", "*jwt*"]},
     unless: [{argument: [5, httponly]}, {is: "*srf*"}, {argument: 1, is: ["", "null", "false"]}, {argument: 2, is: "<object>"}],
     message: sets a cookie that identifies its user and that scripts can read., fix: Set `httponly` and `secure`.}
  - {flaw: weak-cipher, call: mcrypt_encrypt, when: {argument: [0, 3], is: [MCRYPT_DES, MCRYPT_3DES, MCRYPT_RC2, MCRYPT_BLOWFISH, MCRYPT_MODE_ECB]}}
  - {flaw: insecure-cookie, call: ini_set, when: [{is: [session.cookie_httponly, session.cookie_secure]}, {argument: 1, is: ["0", "false", "off"]}]}

sanitisers:
  # A browser percent-encodes these, but not a single quote.
  - {value: $_SERVER.REQUEST_URI, without: ["<", ">", '"', "x x", "^javascript:"]}
  - {call: [random_bytes, openssl_random_pseudo_bytes], for: weak-random}
  - {call: [isset, intval, floatval, boolval, abs, round, count, strlen, md5, sha1, hash, bin2hex, number_format, date, strtotime, password_hash]}
  - {call: [htmlspecialchars, htmlentities, json_encode], unless: {argument: [1, flags], is: [ENT_COMPAT, ENT_NOQUOTES]}, for: xss}
  - {call: [htmlspecialchars, htmlentities], when: {argument: [1, flags], is: ENT_COMPAT}, without: ["<", ">", '"']}
  - {call: [htmlspecialchars, htmlentities], when: {argument: [1, flags], is: ENT_NOQUOTES}, without: ["<", ">"]}
  - {call: strip_tags, unless: {argument: 1}, without: ["<", ">"]}
  # The tags that it allows keep their attributes.
  - {call: strip_tags, when: {argument: 1}, without: ["^javascript:"]}
  - {call: filter_input, when: {argument: 2, is: ["FILTER_SANITIZE_*SPECIAL_CHARS", FILTER_SANITIZE_STRING]}, for: xss}
  - {call: parse_url, when: {argument: 1, is: [PHP_URL_SCHEME, PHP_URL_PORT]}}
  - {value: $_SERVER.HTTP_HOST, for: open-redirect}
  - {call: [ltrim, trim], when: [{argument: 1, is: "*/*"}, {argument: 1, is: '*\*'}], argument: 0, without: ["^/", "^\\"]}
  - {call: array_intersect, when: {argument: 1}, unless: {argument: 1, is: "<request>"}}
  - {call: [urlencode, rawurlencode, http_build_query, base64_encode]}
  - {call: escapeshellarg, for: command-injection, quotes_for_shell: true}
  - {call: escapeshellcmd, for: command-injection}
  - {call: basename, for: [path-traversal, archive-extraction]}
  - {call: pathinfo, when: {argument: 1, is: [PATHINFO_BASENAME, PATHINFO_FILENAME, PATHINFO_EXTENSION]}, for: [path-traversal, archive-extraction]}
  - {call: ldap_escape, for: ldap-injection}
  - {call: filter_var, when: {argument: 1, is: ["FILTER_VALIDATE_INT", "FILTER_VALIDATE_FLOAT", "FILTER_VALIDATE_IP", "FILTER_VALIDATE_BOOL*", "FILTER_SANITIZE_NUMBER_*"]}}
  - {call: filter_var, when: {argument: 1, is: ["FILTER_SANITIZE_*SPECIAL_CHARS", FILTER_SANITIZE_STRING, FILTER_SANITIZE_ENCODED]}, for: xss}

guards:
  # A string that was built here is a string.
  - {call: is_string, when: {is: "<variable>"}, test: fails}
  - {call: settype, when: {argument: 1, is: [int, integer, float, bool, boolean]}, test: returns}
  - {call: [is_numeric, is_int, is_float, is_bool, ctype_digit, ctype_alnum, ctype_alpha, ctype_xdigit, ctype_lower, ctype_upper]}
  - {call: filter_var, when: {argument: 1, is: ["FILTER_VALIDATE_INT", "FILTER_VALIDATE_FLOAT", "FILTER_VALIDATE_IP"]}}
  - {call: [is_null, empty], unless: {is: <assumed>}}
  - {call: [is_null, empty], when: {is: [parse_url, parse_url.host]}, for: [ssrf, open-redirect]}
  - {call: [in_array, array_key_exists], test: contains, argument: 1, other: 0}
  - {call: str_contains, test: contains, argument: 0, other: 1}
  - {call: str_starts_with, test: prefix, argument: 0, other: 1}
  - {call: str_ends_with, test: suffix, argument: 0, other: 1}
  - {call: strpbrk, test: contains, argument: 0, other: 1, any_of: true}
  - {call: [strpos, stripos, strstr, mb_strpos, mb_stripos], test: position, argument: 0, other: 1}
  - {call: preg_match, test: pattern, argument: 1, other: 0}
  - {call: header, when: {is: ["Content-Type:*application/*", "Content-Type:*text/plain*", "Content-Type:*text/csv*", "Content-Type:*image/*"]}, test: hardens, for: xss}
  - {call: array_search, test: position, argument: 1, other: 0}

parts:
  - {value: "parse_url.host", for: [ssrf, open-redirect]}

propagators:
  - {call: array_filter, when: {argument: 1}, does: filter, argument: 0, other: 1}
  - {call: preg_quote, argument: 0}
  - {call: [preg_match, preg_match_all], does: capture, argument: 1, other: 0, to: 2}
  - {call: [parse_str, mb_parse_str], does: decode, argument: 0, to: 1}
  - {call: sscanf, when: {argument: 1, is: "*%s*"}, argument: 0, to: [2+, result]}
  - {call: [sprintf, vsprintf], does: format, argument: 0}
  - {call: [trim, ltrim, rtrim, strtolower, strtoupper, strval, isset], does: same, argument: 0}
  # A check of a name's end says nothing of the rest.
  - {call: [substr, mb_substr], unless: {argument: 1, is: "0"}, does: part, argument: 0}
  - {call: [strrchr, array_shift, array_pop, end, reset, current], does: part, argument: 0}
  - {call: [substr, mb_substr, ucfirst, ucwords, nl2br, str_pad, str_repeat, json_decode, dirname, parse_url, filter_var, array_values, array_filter,
            array_unique, utf8_encode, utf8_decode, stream_get_contents, fgets, fread], argument: 0}
  - {call: call_user_func, does: call, argument: 0}
  - {call: [explode, preg_split], argument: 1}
  - {call: [urldecode, rawurldecode, base64_decode, html_entity_decode, htmlspecialchars_decode, stripslashes], does: decode, argument: 0}
  - {call: realpath, does: normalise}
  - {call: [implode, join], does: join, argument: 1, other: 0}
  - {call: [str_replace, str_ireplace], does: replace, argument: 2, other: 0}
  - {call: strtr, unless: {argument: 2}, does: replace, argument: 0, other: 1}
  - {call: preg_replace, does: replace-pattern, argument: 2, other: 0}
  - {call: array_keys, does: keys}
  - {call: array_merge, does: merge}
  - {call: array_push, does: append, to: 0}
  - {call: array_map, does: transform, argument: 1, other: 0}

plain:
  - value: [int, float, bool]

exits:
  - call: [exit, die]

examples:
  - failing: |
      <?php
      $name = trim($_GET['name']);
      echo "<h1>Hello $name</h1>"; // finding: xss
      $out = `ping {$_POST['host']}`; // finding: command-injection
      include $_GET['page'] . '.php'; // finding: path-traversal
      $cart = unserialize(base64_decode($_COOKIE['cart'])); // finding: unsafe-deserialization
      header('Location: ' . $_GET['next']); // finding: open-redirect
      curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false); // finding: tls-verification
      $token = mt_rand(); // finding: weak-random
      $salt = random_bytes(mt_rand(16, 32));
      $password = md5($given); // finding: weak-hash
      ?>
      <p><?= $_GET['note'] /* finding: xss */ ?></p>
    passing: |
      <?php
      echo htmlspecialchars($_GET['name']), (int) $_GET['age'], isset($_GET['age']);
      system('ping ' . escapeshellarg($_POST['host']));
      header('Location: /users/' . $_GET['id']);
      echo $_SERVER['HTTP_HOST'], $_SERVER['HTTP_X_FORWARDED_PREFIX'];
      $page = $_GET['page'];
      if (!in_array($page, ['home', 'about'], true)) {
          die('Unknown page');
      }
      include $page . '.php';
  - failing: |
      <?php
      print_r($_GET['filter']); // finding: xss
    passing: |
      <?php
      error_log(print_r($_GET['filter'], true));
      echo filter_var($_GET['name'], FILTER_SANITIZE_FULL_SPECIAL_CHARS);
      $id = $_GET['id'];
      settype($id, 'int');
      echo $id;
