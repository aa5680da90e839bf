      - id: pages
        uses: actions/configure-pages@v6

      # For the sitemap, canonical links and the 404 page. It changes only this job's copy.
      - name: Give the site its address
        shell: python
        env:
          PAGES_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          import json, os, pathlib, sys

          file = pathlib.Path("kb-public.json")
          if not file.is_file():
              sys.exit("::error::There is no kb-public.json. Run `kbpublic publish --push` first.")
          manifest = json.loads(file.read_bytes())
          actual = os.environ["PAGES_URL"].rstrip("/")
          named = manifest.setdefault("site", {}).setdefault("url", actual)
          if named.rstrip("/") != actual:
              print(f"::warning::Pages serves this site at {actual}, not at its [site] url.")
          file.write_text(json.dumps(manifest))
