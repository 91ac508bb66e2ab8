title: Dependency downgrade
severity: medium
finds: A direct dependency that goes back to an earlier version, in a manifest or a lock file.
why: It is often left by a merge or an old lock file, and it undoes that package's fixes.
fix: Restore the later version, unless going back is the point of the change.
notes: |
  Lowering a floor such as `>=2.0` is no downgrade.

  When a manifest or a lock file changes, the summary also gets a table of what happened to the
  packages that a manifest names. The JSON report has its rows under the agent's `packages`.
fails:
  base: &base
    requirements.txt: "flask==3.1.0\n"
  head:
    requirements.txt: "flask==2.3.3\n"
passes:
  base: *base
  head:
    requirements.txt: "flask==3.1.1\n"
