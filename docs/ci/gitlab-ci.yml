# Flashes each rig's device, runs a share of the suite on it, and publishes one merged report. See docs/ci.md.
stages: [build, test, publish]

default:
  # Each runner with this tag takes one job at a time, and names its rig file in TAPSHEET_RIG.
  tags: [rig]

build:
  stage: build
  script:
    - tapsheet check workbooks/suite.xlsx
    - make firmware.bin
  artifacts:
    paths: [firmware.bin]

run:
  stage: test
  parallel: 2
  timeout: 8h
  script:
    - ./flash.sh firmware.bin
    - tapsheet run workbooks/suite.xlsx --frozen --retries 1 --wait-for-rig 600 --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --var "firmware=$CI_COMMIT_SHORT_SHA" --out "reports/shards/$CI_NODE_INDEX"
  # Results are judged once they are merged. 4 is a shard with no tests.
  allow_failure:
    exit_codes: [1, 3, 4]
  artifacts:
    when: always
    expire_in: 1 day
    paths: [reports/shards/]

publish:
  stage: publish
  when: always
  dependencies: [run]
  script:
    - tapsheet report reports/shards/* --out reports/merged --single-file reports/merged/mail.html
  artifacts:
    when: always
    paths: [reports/merged/]
    reports:
      junit: reports/merged/junit.xml
