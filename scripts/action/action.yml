name: twincall
description: Show what a pull request to a C program really changed
branding:
  icon: git-pull-request
  color: blue

inputs:
  options:
    description: Options of `twincall check`, one on each line, such as `--time=120`
    default: ""
  base:
    description: The branch, tag or commit to compare with. By default, where the pull request or push started
    default: ""
  llvm:
    description: The LLVM to build for
    default: "19"
  name:
    description: Names the cache, the artifact and the SARIF category. Each job of a matrix needs its own
    default: twincall
  upload-sarif:
    description: "`true` annotates the diff. It needs code scanning and `security-events: write`"
    default: "false"
  token:
    description: Reads the history that a shallow clone lacks. The patch's code never sees it
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`plausible`, `diverged`, `inconclusive` or `error`"
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The folder with twincall.json, twincall.sarif and twincall.html
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: packages
      name: Install what twincall needs
      shell: bash
      env:
        LLVM: ${{ inputs.llvm }}
      run: '"$GITHUB_ACTION_PATH/install" packages'

    - id: installed
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.packages.outputs.prefix }}
        key: ${{ steps.packages.outputs.key }}

    - name: Build twincall
      shell: bash
      env:
        LLVM: ${{ inputs.llvm }}
      run: '"$GITHUB_ACTION_PATH/install" twincall'

    # Before any of the patch's code has run.
    - if: steps.installed.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.packages.outputs.prefix }}
        key: ${{ steps.packages.outputs.key }}

    - id: base
      name: Find the base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/find-base"'

    - uses: actions/cache/restore@v4
      with:
        path: ${{ steps.packages.outputs.store }}
        key: ${{ inputs.name }}-store-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}-store-

    - id: check
      name: Check the patch
      shell: bash
      env:
        BASE: ${{ steps.base.outputs.commit }}
        OPTIONS: ${{ inputs.options }}
        TWINCALL_STORE: ${{ steps.packages.outputs.store }}
      run: '"$GITHUB_ACTION_PATH/check"'

    - if: ${{ !cancelled() && steps.check.outputs.reports }}
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.packages.outputs.store }}
        key: ${{ inputs.name }}-store-${{ github.run_id }}-${{ github.run_attempt }}

    - if: ${{ !cancelled() && steps.check.outputs.reports }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.check.outputs.reports }}
        overwrite: true

    - if: ${{ !cancelled() && steps.check.outputs.reports && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.reports }}/twincall.sarif
        category: ${{ inputs.name }}
