title: Code that is unsafe by its shape, whoever calls it

sinks:
  - flaw: sql-injection
    assign: <quoted>
    when: {is: ["*select *from *=*'*", "*where *='*", "*where *= '*", "*where * like '*", "*where * in ('*", "*insert into *values*'*", "*update * set *=*'*", "*->> '*", "*_tsquery('*"]}
    files: ["!**/*migrat*/**", "!*migrat*"]

unsafe:
  - flaw: path-traversal
    call: ["*.{replace,replaceAll,gsub}", str_replace]
    when: [{is: "../"}, {argument: 1, is: ""}]
    severity: medium
    message: takes `../` out once, which turns `....//` into `../`.
    fix: Resolve the path, and check that it is inside the folder.
  - flaw: path-traversal
    call: "*.{startswith,startsWith,start_with?}"
    when: [{argument: receiver, is: &resolved [realpath, abspath, getCanonicalPath, expand_path, path.resolve]}, {is: *resolved}]
    unless: [{is: "*/"}, {holds: ["*separator*", "*slash*"]}]
    severity: medium
    message: &characters compares characters, so `/srv/app-old` counts as inside `/srv/app`.
    fix: &separator End the folder with a separator, or compare whole segments.
  - {flaw: path-traversal, call: strings.HasPrefix, when: [{is: &clean [filepath.Abs, filepath.Clean, filepath.Join]}, {argument: 1, is: [filepath.Abs, filepath.Clean]}],
     severity: medium, message: *characters, fix: *separator}

examples:
  - path: example.py
    failing: |
      import os
      def role_filter(role):
          return f"SELECT id FROM artists WHERE role = '{role}'"  # finding: sql-injection
      def inside(root, name):
          name = name.replace("../", "")  # finding: path-traversal
          return os.path.realpath(os.path.join(root, name)).startswith(os.path.realpath(root))  # finding: path-traversal
    passing: |
      import os
      def has_table(table, size: int, role):
          print(f"could not select a role from '{role}'")
          return f"SELECT 1 FROM pg_tables WHERE tablename = '{table}' AND size = '{size}'"
      def by_kind(kind):
          return f"SELECT id FROM artists WHERE kind = '{kind}'"
      def inside(root, name):
          return by_kind("a") and os.path.realpath(name).startswith(os.path.realpath(root) + os.sep)
