title: Path traversal
severity: high
varies: Low for a command's arguments or environment.
cwe: 22
finds: Request data that names a file.
why: '`..` or an absolute path reads or overwrites files outside the intended folder.'
fix: Keep only the file's base name, or resolve the path and check that it is still inside the folder.
notes: |
  Taking the base name protects a path. So does a prefix check of the normalised path, if the
  prefix ends in a separator. Refusing `..` does not, before a join that an absolute path restarts.

  Two checks are reported whoever calls them: a prefix with no separator, as in
  `startswith("/srv/docs")`, and taking `../` out once.
flow:
  from: {request: high, local: low}
  markers: [.., /]
  message: where it can name a file outside the intended folder.
  safeguards:
    of: [path, filepath, filename, file-name, directory, dir, folder, join]
    names: [traversal, safejoin, is-subpath, is-relative-to, within-directory, within-dir, within-root, within-scope,
      within-base, inside-directory, inside-dir, path-inside, path-within, valid-filename, validate-filename,
      valid-file-name, validate-file-name, valid-folder-path, valid-file-path, validate-base-path, secure-join,
      commonpath, zip-slip, is-sub-path, or-sub-path, is-within-path]
    texts: ["..", "../", "/..", "/../", "..\\", "\\.."]
    attacks: [traversal, zip-slip, zipslip, lfi, file-inclusion, arbitrary-file, path-injection]
    tests: [starts-with, start-with, startswith, has-prefix, strncmp, is-local, within, inside]
    values: [path, filepath, dir, directory, folder, root, file, filename]
    beside: [realpath, abspath, canonical, resolve, normalize, normpath, expand-path, cleanpath, clean, abs,
      eval-symlinks]
    takers: [path-join, filepath-join, file-join, path-resolve, paths-get, path-of, path-combine, read-file, write-file,
      send-file, unlink, rmtree, file-get-contents, file-put-contents, readfile, fopen, os-open, os-remove]
    successors: [send-from-directory, open-root, open-in-root]
fails:
  head:
    app.py: |
      import os
      from flask import request


      def view():
          open(os.path.join("/srv/docs", request.args["name"]))
passes:
  head:
    app.py: |
      import os
      from flask import request


      def view():
          open(os.path.join("/srv/docs", os.path.basename(request.args["name"])))
