name: phpcs
packages: {system: [php-codesniffer, jq]}
files: ["*.php", "!*.blade.php"]
config: [/phpcs.xml, /.phpcs.xml, /phpcs.xml.dist, /.phpcs.xml.dist]
fits: [PHP]
gives_up: [syntax, internal]
same_as:
  syntax: correctness/syntax-error
  unconditional-if-statement: correctness/constant-condition
  non-executable-code: bloat/dead-code
  eval: security/code-injection
command: |
  php="php.default -n -d memory_limit=-1"
  for module in tokenizer ctype iconv xml dom simplexml xmlwriter; do php="$php -d extension=$module"; done
  for settings in .phpcs.xml phpcs.xml .phpcs.xml.dist phpcs.xml.dist ''; do [ ! -e "$settings" ] || break; done
  # A project's ruleset may load code and standards that this machine lacks.
  cat >~/ruleset.php <<'END'
  <?php
  $set = new DOMDocument();
  ($argv[1] ? $set->load($argv[1]) : $set->loadXML('<ruleset name="bugs"/>')) or exit(3);
  $folder = '/usr/share/php/PHP/CodeSniffer/src/Standards';
  foreach ((new DOMXPath($set))->query('/*/*[not(self::exclude-pattern)] | //exclude') as $node) {
      $name = explode('.', $node->getAttribute($node->tagName == 'rule' ? 'ref' : 'name'));
      $sniff = "$folder/$name[0]/Sniffs/" . implode('/', array_slice($name, 1, 2));
      if (!in_array($node->tagName, ['rule', 'exclude']) || !ctype_alnum($name[0])
          || !file_exists(count($name) > 2 ? "{$sniff}Sniff.php" : $sniff)) {
          $node->remove();
      }
  }
  foreach (explode(' ', $argv[2]) as $sniff) {
      $set->documentElement->appendChild($set->createElement('rule'))->setAttribute('ref', $sniff);
  }
  echo $set->saveXML();
  END
  bugs="Generic.PHP.Syntax Generic.PHP.DeprecatedFunctions Generic.Classes.DuplicateClassName \
  Generic.CodeAnalysis.JumbledIncrementer Generic.CodeAnalysis.UnconditionalIfStatement \
  Generic.VersionControl.GitMergeConflict Squiz.Scope.StaticThisUsage Squiz.PHP.NonExecutableCode.Unreachable"
  $php ~/ruleset.php "$settings" "$bugs" >~/ruleset.xml || { cat ~/ruleset.xml >&2; exit 3; }
  $php /usr/bin/phpcs -q --no-cache --standard="$HOME/ruleset.xml" --basepath=. --report=json \
    --report-file="$HOME/found" "$@" >&2
  status=$?
  [ $status -le 2 ] || exit $status
  jq --arg bugs "$bugs" '{diagnostics: [.files | to_entries[] | .key as $path | .value.messages[]
    | select(.source != "Internal.NoCodeFound" and .source != "Internal.LineEndings.Mixed")
    | (.source | split(".") | if .[0] == "Internal" then .[0] else .[2] end) as $sniff
    | {message, code: {value: ($sniff | gsub("(?<=[a-z])(?<capital>[A-Z])"; "-\(.capital)"))},
       severity: (if $sniff != "Syntax" and (.source as $source | $bugs | split(" ")
         | any(. as $bug | $source | startswith($bug))) then "ERROR" else "INFO" end),
       location: {path: $path, range: {start: {line}}}}]}' ~/found
