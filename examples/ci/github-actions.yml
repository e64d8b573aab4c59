# Copy to .github/workflows/twincall.yml. OWNER/twincall is a clone of twincall, and COMMIT one of its commits.
name: twincall
on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
          persist-credentials: false
      - uses: OWNER/twincall/scripts/action@COMMIT
        with:
          options: |
            --time=120
