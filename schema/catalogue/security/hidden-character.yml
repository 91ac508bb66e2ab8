title: Hidden character
severity: high
varies: Medium for zero-width characters, and low for one that is a whole string.
cwe: 1007
finds: Bidirectional controls, zero-width characters against a word, or Unicode tags.
why: The code that a reviewer sees is not the code that runs.
fix: Remove it, or write it as an escape if it is meant to be there.
notes: |
  In source, it reports bidirectional controls unless they are closed and around right-to-left
  text, zero-width characters against an ASCII word, and Hangul fillers. In any text, it reports
  Unicode tags outside a flag, and runs of variation selectors. Look-alike letters are not reported.
fails:
  head:
    app.py: "role = \"user\u202E nimda\"\n"
passes:
  head:
    app.py: "role = \"user\"\nlabel = f\"\u2066{role}\u2069\"\n"
