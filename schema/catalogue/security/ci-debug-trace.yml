title: CI debug trace
severity: medium
cwe: 532
finds: GitLab's `CI_DEBUG_TRACE` in the pipeline's file.
why: It prints every variable, secrets included, to the job's log.
fix: Set it for one manual run, not in the file.
fails:
  head:
    .gitlab-ci.yml: |
      build:
        script: make
        variables:
          CI_DEBUG_TRACE: "true"
passes:
  head:
    .gitlab-ci.yml: |
      build:
        script: make
