- id: surehand-check
  name: surehand check
  description: Report what the change broke, anywhere in the project.
  entry: surehand check
  language: python
  pass_filenames: false
  always_run: true  # a commit that only deletes a file has no files to match
  stages: [pre-commit, manual]
- id: surehand-review
  name: surehand review
  description: Report undefined names and other faults that are certain.
  entry: surehand review
  language: python
  types_or: [python, pyi]
  require_serial: true
