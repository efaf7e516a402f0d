# Copy to .gitlab-ci.yml, and set VECRUN_SOURCE to where you keep vecrun.
# For a small suite, one job with `vecrun run --allow-gaps --junit junit.xml` is enough.
variables:
  VECRUN_SOURCE: git+https://example.com/OWNER/vecrun.git@REF
  VECRUN_INTERPRETER: python # the job's Python, which runs Python adapters

default:
  image: python:3.12
  before_script:
    # vecrun is installed apart, so that pip cannot replace the library under test.
    - python -m venv /tmp/vecrun
    - /tmp/vecrun/bin/pip install "$VECRUN_SOURCE"
    - ln -s /tmp/vecrun/bin/vecrun /usr/local/bin/vecrun

shard:
  parallel: 4
  variables:
    VECRUN_CACHE: .vecrun-cache # GitLab caches only what lies within the project
  cache:
    key:
      files: [vecrun.toml, pyproject.toml]
    paths: [.vecrun-cache]
  script:
    # Build or install your implementation here.
    - vecrun run --allow-gaps --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shard-*.json]

merge:
  needs: [shard]
  when: always
  script:
    - vecrun merge shard-*.json --allow-gaps --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
