- id: bulkhead
  name: Bulkhead
  description: Reviews what is staged. Needs `bulkhead` on PATH.
  entry: bulkhead review --staged --quiet
  language: system
  pass_filenames: false
  always_run: true
