title: Dependency downgrade
severity: medium
finds: A direct dependency that goes back to an earlier version, in a manifest or a lock file.
why: It is often left by a merge or an old lock file, and it undoes that package's fixes.
fix: Restore the later version, unless going back is the point of the change.
fails:
  base: &base
    requirements.txt: "flask==3.1.0\n"
  head:
    requirements.txt: "flask==2.3.3\n"
passes:
  base: *base
  head:
    requirements.txt: "flask==3.1.1\n"
