title: Upload of any type into a served folder
severity: medium
cwe: 434
finds: An upload that keeps its sender's extension and is saved among served files, with no check of its type.
why: The sender can put a page with scripts on the site, or a program that the server runs.
fix: Allow only a list of extensions, or choose the file's name and extension yourself.
flow:
  not_near: [ext, extension, extensions, extname, splitext, suffix, mime, mimetype, content-type, filetype, allowed-file, allowed-types, endswith, ends-with,
    has-suffix, detect-content-type, file-filter, tmp, temp, tempfile]
  message: which saves a file of any type where the site serves it.
  safeguards:
    names: [allowed-file, allowed-extension, allowed-extensions, dangerous-extension, allowed-mime, allowed-file-type,
      forbidden-extension, blocked-extension]
    entries: [php, .php, phtml, .phtml, phar, .phar, pht, php5, php7, jsp, .jsp, jspx, aspx, htaccess, .htaccess]
fails:
  head:
    upload.php: |
      <?php
      move_uploaded_file($_FILES["photo"]["tmp_name"], "uploads/" . basename($_FILES["photo"]["name"]));
passes:
  head:
    upload.php: |
      <?php
      move_uploaded_file($_FILES["photo"]["tmp_name"], "uploads/" . bin2hex(random_bytes(16)) . ".png");
