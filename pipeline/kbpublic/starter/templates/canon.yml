# Guards this private canon, and takes its public part to GitHub Pages, to a mirror, or to both.
#
# Variables, under Settings > Secrets and variables > Actions:
#   KBPUBLIC_SOURCE    where kbpublic is installed from: git+https://HOST/OWNER/REPOSITORY@COMMIT
#   ORG_REPOSITORY     OWNER/NAME of the organisation's canon, if it is to be checked out
#   ORG_ID             its id in public-kb.toml (default: org)
#   MIRROR_REPOSITORY  OWNER/NAME of a public mirror to update
#   DEPLOY_PAGES       false to deploy no site from here, as when a mirror serves it
# Secrets:
#   ORG_TOKEN          a token that can read ORG_REPOSITORY
#   KBPUBLIC_KEY       in place of those two: the key of a committed org.fingerprints
#   MIRROR_DEPLOY_KEY  the private half of a deploy key that can write to MIRROR_REPOSITORY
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
#include roots-steps.yml

#include install-steps.yml

#include retelling-steps.yml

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
          KBPUBLIC_KEY: ${{ secrets.KBPUBLIC_KEY }}
        run: kbpublic check --canon . --since "$BASE"

      - name: Cut and guard the whole canon
        working-directory: canon
        env:
          KBPUBLIC_KEY: ${{ secrets.KBPUBLIC_KEY }}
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
      pages: read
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

#include deploy-job.yml

  # `publish` takes no ready slice: it cuts and guards again, so it needs the roots too.
  mirror:
    needs: slice
    if: >-
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      && vars.MIRROR_REPOSITORY != ''
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      AGENT_NOTES_CONFIG: ${{ github.workspace }}/roots.toml
    steps:
#include roots-steps.yml

#include install-steps.yml

#include retelling-steps.yml

      - name: Update the mirror
        working-directory: canon
        env:
          MIRROR_REPOSITORY: ${{ vars.MIRROR_REPOSITORY }}
          MIRROR_DEPLOY_KEY: ${{ secrets.MIRROR_DEPLOY_KEY }}
          KBPUBLIC_KEY: ${{ secrets.KBPUBLIC_KEY }}
          GH_TOKEN: ${{ github.token }}
        run: |
          fail() { echo "::error::$1"; exit 2; }
          [[ $MIRROR_REPOSITORY =~ ^[[:alnum:]_.-]+/[[:alnum:]_.-]+$ ]] || fail "MIRROR_REPOSITORY must be OWNER/NAME."
          [ -n "$MIRROR_DEPLOY_KEY" ] || fail "MIRROR_REPOSITORY is set, but this run has no secret MIRROR_DEPLOY_KEY."

          keys=$(mktemp -d "$RUNNER_TEMP/ssh.XXXXXX")
          trap 'rm -rf "$keys"' EXIT
          # ssh refuses a key that was pasted with Windows line ends, or without its last one.
          (umask 077; printf '%s\n' "$MIRROR_DEPLOY_KEY" | tr -d '\r' > "$keys/key")
          # GitHub's host keys come over TLS, and ssh trusts no other.
          gh api meta --jq '.ssh_keys[] | "github.com " + .' > "$keys/hosts"
          unset MIRROR_DEPLOY_KEY GH_TOKEN
          export GIT_SSH_COMMAND="ssh -i '$keys/key' -o IdentitiesOnly=yes -o BatchMode=yes \
            -o StrictHostKeyChecking=yes -o 'UserKnownHostsFile=\"$keys/hosts\"'"
          kbpublic publish --canon . --remote "git@github.com:${MIRROR_REPOSITORY%.git}.git" --push
