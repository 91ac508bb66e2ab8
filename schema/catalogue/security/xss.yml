title: Cross-site scripting
severity: high
cwe: 79
finds: Untrusted data that reaches a page as HTML.
why: The sender's script runs in other users' browsers, with their sessions.
fix: Escape the value for HTML, render it through a template that escapes, or send it as JSON or plain text.
flow:
  markers: [<]
  message: where a browser reads it as HTML.
fails:
  head:
    hello.php: |
      <?php
      echo "Hello " . $_GET["name"];
passes:
  head:
    hello.php: |
      <?php
      echo "Hello " . htmlspecialchars($_GET["name"]);
