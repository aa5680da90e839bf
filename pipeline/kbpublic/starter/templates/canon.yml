# Guards this private canon, and deploys its public part to GitHub Pages.
#
# Variables, under Settings > Secrets and variables > Actions:
#   KBPUBLIC_SOURCE  where kbpublic is installed from: git+https://HOST/OWNER/REPOSITORY@COMMIT
#   ORG_REPOSITORY   OWNER/NAME of the organisation's canon, if there is one
#   ORG_ID           its id in knowledge/public-kb.toml (default: org)
#   DEPLOY_PAGES     false to run only the guard, as when a mirror serves the site
# Secret:
#   ORG_TOKEN        a token that can read ORG_REPOSITORY
name: kbpublic

on:
  push:
    branches: ["**"]
  pull_request:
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
  slice:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      actions: read # to find the last commit that passed
    env:
      AGENT_NOTES_CONFIG: ${{ github.workspace }}/roots.toml
    steps:
      - name: Name the roots
        env:
          ORG_REPOSITORY: ${{ vars.ORG_REPOSITORY }}
          ORG_ID: ${{ vars.ORG_ID || 'org' }}
          HAS_TOKEN: ${{ secrets.ORG_TOKEN != '' }}
        run: |
          fail() { echo "::error::$1"; exit 2; }
          printf '[knowledge]\nprimary = "canon"\n' > "$AGENT_NOTES_CONFIG"
          if [ -n "$ORG_REPOSITORY" ]; then
            [ "$HAS_TOKEN" = true ] || fail "ORG_REPOSITORY is set, but this run has no secret ORG_TOKEN."
            [[ $ORG_ID =~ ^[[:alnum:]_.-]+$ ]] || fail "ORG_ID may hold only letters, digits, - and _."
            printf '[[knowledge.read_only]]\nid = "%s"\npath = "org"\n' "$ORG_ID" >> "$AGENT_NOTES_CONFIG"
          elif [ "$HAS_TOKEN" = true ]; then
            fail "The secret ORG_TOKEN is set, but the variable ORG_REPOSITORY is not."
          else
            echo "::warning::ORG_REPOSITORY is not set, so the guard looks for no organisation text."
          fi

      # The whole history: the guard needs its base and renames, and pages their dates.
      - uses: actions/checkout@v6
        with:
          path: canon
          fetch-depth: 0
          lfs: true
          persist-credentials: false

      - uses: actions/checkout@v6
        if: vars.ORG_REPOSITORY != ''
        with:
          repository: ${{ vars.ORG_REPOSITORY }}
          token: ${{ secrets.ORG_TOKEN }}
          path: org
          fetch-depth: 0
          lfs: true
          persist-credentials: false

#include install-steps.yml

      # Not the commit before this push: what one run blocked, the next would then let through.
      - name: Find the last commit that passed
        id: base
        working-directory: canon
        env:
          GH_TOKEN: ${{ github.token }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          use() { echo "commit=$1" >> "$GITHUB_OUTPUT"; exit; }
          if [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
            use "refs/remotes/origin/${GITHUB_BASE_REF:-$DEFAULT_BRANCH}"
          fi

          file=${GITHUB_WORKFLOW_REF%%@*}
          file=${file##*/}
          passed=$(gh run list --repo "$GITHUB_REPOSITORY" --workflow "$file" \
            --branch "$DEFAULT_BRANCH" --status success --limit 100 \
            --json event,headSha --jq '.[] | select(.event != "pull_request") | .headSha') ||
            echo "::warning::Cannot list earlier runs, so all commits since this workflow's are judged."
          for commit in $passed; do
            # A force push may have dropped it.
            if git merge-base --is-ancestor "$commit" HEAD 2> /dev/null; then use "$commit"; fi
          done

          # None has passed: judge all since this workflow was added. Zeros mean every file.
          added=$(git log --format=%H --diff-filter=A --no-renames -- ".github/workflows/$file" | tail -n 1)
          use "$(git rev-parse --quiet --verify "$added^" || printf '%040d' 0)"

      - name: Guard the new commits
        working-directory: canon
        env:
          BASE: ${{ steps.base.outputs.commit }}
        run: kbpublic check --canon . --since "$BASE"

      - name: Cut and guard the whole canon
        working-directory: canon
        run: make public

      # The slice alone: dist/report.json names withheld files. An archive, because an artifact
      # cannot hold a name with `:` or `?`.
      - name: Pack the slice
        working-directory: canon/dist
        run: tar --create --file public-kb.tar --directory public-kb .

      - uses: actions/upload-artifact@v7
        with:
          name: public-kb
          path: canon/dist/public-kb.tar
          if-no-files-found: error
          retention-days: 1

  # This job has no checkout and no secret, and its token cannot read the repository.
  site:
    needs: slice
    if: >-
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      && vars.DEPLOY_PAGES != 'false'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
#include install-steps.yml

      - uses: actions/download-artifact@v8
        with:
          name: public-kb

      - name: Unpack the slice
        run: tar --extract --file public-kb.tar

#include address-steps.yml

      - name: Build the site
        run: kbpublic site .

      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/site

      - id: deployment
        uses: actions/deploy-pages@v5
