- id: surehand-review
  name: surehand review
  description: Report undefined names and other faults that are certain.
  entry: surehand review
  language: python
  types_or: [python, pyi]
  require_serial: true
