# For https://pre-commit.com: run `pre-commit install`. Without it, run `kbpublic hook install`.
# To compare with the organisation's canon, run `kbpublic roots --remember --root org=DIR`.
repos:
  - repo: local
    hooks:
      - id: kbpublic-check
        name: kbpublic leak guard
        # Where kbpublic is not on PATH, `kbpublic init` leaves a launcher in .kbpublic-bin.
        entry: sh -c 'PATH=$PATH:.kbpublic-bin; exec kbpublic check --staged'
        language: system
        pass_filenames: false
        always_run: true
        # Else pre-commit hides the warnings of a commit that passes, and that no text was compared.
        verbose: true
        stages: [pre-commit, pre-merge-commit, manual]
default_install_hook_types: [pre-commit, pre-merge-commit]
minimum_pre_commit_version: "3.2.0"
