      - name: Install the extra `retelling`, if that setting is on
        id: retelling
        run: |
          # Without its zero bytes, UTF-16 reads as ASCII.
          settings=$(find canon -maxdepth 2 -type f \( -ipath canon/public-kb.toml -o -ipath canon/knowledge/public-kb.toml \) -exec cat {} + | tr -d '\0')
          if LC_ALL=C grep -aq '^[^#]*retelling[^=_]*=[[:space:]]*true' <<< "$settings"; then
            pip install --quiet "kbpublic[retelling] @ $KBPUBLIC_SOURCE"
            echo "wanted=true" >> "$GITHUB_OUTPUT"
          fi

      # The model alone: kbpublic's own cache holds the organisation's text.
      - uses: actions/cache@v5
        if: steps.retelling.outputs.wanted == 'true'
        with:
          path: ~/.cache/huggingface/hub
          key: retelling-model-${{ env.KBPUBLIC_SOURCE }}
