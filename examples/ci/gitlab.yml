# Copy to .gitlab-ci.yml, and set VECRUN_SOURCE to where you keep vecrun.
# For a small suite, one job with `vecrun run --strict --allow-gaps --junit junit.xml` is enough.
variables:
  VECRUN_SOURCE: git+https://example.com/OWNER/vecrun.git@REF

default:
  image: python:3.12
  before_script:
    - pip install "$VECRUN_SOURCE"

shard:
  parallel: 4
  script:
    # Build or install your implementation here.
    - vecrun run --strict --allow-gaps --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shard-*.json]

merge:
  needs: [shard]
  when: always
  script:
    - vecrun merge shard-*.json --strict --allow-gaps --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
