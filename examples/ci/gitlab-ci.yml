# Add to .gitlab-ci.yml, and set the variables TWINCALL_URL (a clone of twincall) and TWINCALL_COMMIT.
twincall:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  cache:
    key: twincall
    paths: [.twincall/cache, .twincall/corpus*]
    when: always
  before_script:
    - apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - git clone "$TWINCALL_URL" /opt/twincall && git -C /opt/twincall checkout "$TWINCALL_COMMIT"
    - export PATH="$(/opt/twincall/scripts/build)/bin:$PATH"
  script:
    # The first variable is set where HEAD is the request merged into its target.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - twincall check --base "$base" --time 120 --html twincall.html
  artifacts:
    when: always
    expose_as: twincall report
    paths: [twincall.html]
