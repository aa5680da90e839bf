- id: kbpublic-check
  name: kbpublic leak guard
  description: Block organisation text, secrets and machine paths before they are committed.
  entry: kbpublic check --staged
  language: python
  pass_filenames: false
  always_run: true
  # Else pre-commit hides the warnings of a commit that passes, and that no text was compared.
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
