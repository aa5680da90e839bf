      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # Never by name alone: a package of that name in a registry would be a stranger's.
      - name: Install kbpublic
        run: |
          case $KBPUBLIC_SOURCE in
            git+https://?* | https://?*) pip install --quiet "$KBPUBLIC_SOURCE" ;;
            *)
              echo "::error::Set the repository variable KBPUBLIC_SOURCE to where kbpublic is" \
                "installed from: git+https://HOST/OWNER/REPOSITORY@COMMIT."
              exit 2
              ;;
          esac
