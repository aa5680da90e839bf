# Builds the site from the files that kb-public.json lists, and deploys it to GitHub Pages.
#
# Variable, under Settings > Secrets and variables > Actions:
#   KBPUBLIC_SOURCE  where kbpublic is installed from: git+https://HOST/OWNER/REPOSITORY@COMMIT
name: kbpublic

on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions: {}

# In turn, so that an older site never replaces a newer one.
concurrency:
  group: kbpublic-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  KBPUBLIC_SOURCE: ${{ vars.KBPUBLIC_SOURCE || DEFAULT_SOURCE }}

jobs:
  site:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

#include install-steps.yml

#include address-steps.yml

      # Outside the checkout, which may have a dist/ of its own.
      - name: Build the site
        run: |
          kbpublic site . --out "$RUNNER_TEMP/dist"
          if [ -f CNAME ] && [ ! -L CNAME ]; then cp CNAME "$RUNNER_TEMP/dist/site/"; fi

      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/dist/site

#include deploy-job.yml
