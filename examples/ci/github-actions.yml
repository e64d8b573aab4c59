# Copy to .github/workflows/twincall.yml, and set the repository variables TWINCALL_REPOSITORY
# (owner/name of a clone of twincall) and TWINCALL_COMMIT.
name: twincall
on: pull_request

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install git
        run: |
          apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TWINCALL_REPOSITORY }}
          ref: ${{ vars.TWINCALL_COMMIT }}
          path: twincall
          persist-credentials: false

      - name: Install twincall
        run: |
          build=$(twincall/scripts/build)
          cmake --install "$build"
          rm -rf twincall

      # HEAD is the pull request merged into its base, so HEAD^ is that base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          submodules: recursive
          persist-credentials: false

      - name: Check the patch
        run: |
          twincall check --base HEAD^ --time 120 --markdown "$GITHUB_STEP_SUMMARY" \
            --sarif twincall.sarif --html twincall.html --json twincall.json

      - name: Keep the reports
        if: ${{ !cancelled() && hashFiles('twincall.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: twincall
          path: twincall.*

      - name: Annotate the diff
        if: ${{ !cancelled() && hashFiles('twincall.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: twincall.sarif
          category: twincall
