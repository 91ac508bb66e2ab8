title: Import of a missing file
severity: high
varies: Medium in Java; low for a C header on the search path.
finds: An import of a file that is not in the repository.
why: It works only on the machine where the file was never added.
fix: Commit the file, or correct the path.
notes: |
  A missing file is not reported if `.gitignore` covers it, a build file names it or relocates a
  dependency into its package, or its name looks generated.

  Every rule resolves imports in the same way:

  - Python: relative imports, packages, `src/` and `lib/` layouts, and a monorepo's other
    projects. Changes to `sys.path` are not followed.
  - JavaScript and TypeScript: extensions and index files; tsconfig's `paths`, `baseUrl` and
    `extends`; workspace packages with `exports`, `imports` and `main`, mapped from `dist/` back
    to `src/`. A bundler's own aliases are not followed.
  - Go: every `go.mod`.
  - Java: package folders under any source root. A name that is written in full, with no import,
    is not followed.
  - Kotlin: what a file declares, if its folder is named for the last part of its package, or is
    `kotlin/` or `src/`. From Java, `FileKt` works too.
  - C#: `using` leads to the nearest folder that is named for the namespace and declares it.
  - C and C++: the including file's folder, then the nearest file whose path ends in the header's.
  - Rust: `mod`, `use`, qualified paths and the crates of a workspace, but not `#[path]`.
  - Ruby: `require_relative`, and `require` from any `lib/`, but not Rails's autoloading.
  - PHP: PSR-4 maps in every `composer.json`, and `require` with a constant path. A name that is
    written in full, with no import, is not followed.
fails:
  head:
    app.js: |
      console.log(require("./prices"));
passes:
  head:
    app.js: |
      console.log(require("./prices"));
    prices.js: |
      module.exports = 1;
