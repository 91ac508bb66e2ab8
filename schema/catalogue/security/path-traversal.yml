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
    names: [traversal, safejoin, is-subpath, is-relative-to, within-directory, within-dir, within-root, within-scope, within-base, inside-directory, inside-dir, path-inside, path-within, valid-filename, validate-filename]
    texts: ["..", "../", "/..", "/../", "..\\"]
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
