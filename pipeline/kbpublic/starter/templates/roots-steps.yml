      # The whole history: the guard needs its base and renames, and pages their dates.
      - uses: actions/checkout@v6
        with:
          path: canon
          fetch-depth: 0
          lfs: true
          persist-credentials: false

      - name: Name the roots
        env:
          ORG_REPOSITORY: ${{ vars.ORG_REPOSITORY }}
          ORG_ID: ${{ vars.ORG_ID || 'org' }}
          HAS_TOKEN: ${{ secrets.ORG_TOKEN != '' }}
          HAS_KEY: ${{ secrets.KBPUBLIC_KEY != '' }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name || github.repository }}
        run: |
          fail() { echo "::error::$1"; exit 2; }
          mount() { printf '[[knowledge.read_only]]\nid = "%s"\npath = "%s"\n' "$ORG_ID" "$1" >> "$AGENT_NOTES_CONFIG"; }
          printf '[knowledge]\nprimary = "canon"\n' > "$AGENT_NOTES_CONFIG"
          [[ $ORG_ID =~ ^[[:alnum:]_.-]+$ ]] || fail "ORG_ID may hold only letters, digits, - and _."
          # A fork's run gets no variables either, so it cannot tell whether there is an organisation.
          if [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ] && [ "$HAS_TOKEN$HAS_KEY" = falsefalse ]; then
            fail "A fork's pull request gets no secrets, so it cannot be guarded. Review it, and push it to a branch here."
          elif [ -n "$ORG_REPOSITORY" ]; then
            [ "$HAS_TOKEN" = true ] || fail "ORG_REPOSITORY is set, but this run has no secret ORG_TOKEN."
            mount org
          elif [ "$HAS_TOKEN" = true ]; then
            fail "The secret ORG_TOKEN is set, but the variable ORG_REPOSITORY is not."
          elif [ -f "canon/$ORG_ID.fingerprints" ]; then
            [ "$HAS_KEY" = true ] || fail "$ORG_ID.fingerprints is committed, but this run has no secret KBPUBLIC_KEY."
            mount "canon/$ORG_ID.fingerprints"
          elif [ "$HAS_KEY" = true ] || compgen -G 'canon/*.fingerprints' > /dev/null; then
            fail "There is no $ORG_ID.fingerprints at the top of this repository. Commit it, or correct the variable ORG_ID."
          else
            echo "::warning::ORG_REPOSITORY is not set and there is no $ORG_ID.fingerprints, so the guard looks for no organisation text."
          fi

      - uses: actions/checkout@v6
        if: vars.ORG_REPOSITORY != ''
        with:
          repository: ${{ vars.ORG_REPOSITORY }}
          token: ${{ secrets.ORG_TOKEN }}
          path: org
          fetch-depth: 0
          lfs: true
          persist-credentials: false
