site_name: vecrun
site_description: A conformance test-vector runner that is never falsely green
site_dir: build/manual
use_directory_urls: false # The built site can then be read without a server.
theme:
  name: mkdocs
  highlightjs: false # It would be loaded from another host.
  navigation_depth: 3
hooks: [docs/linked_files.py]
exclude_docs: |
  /*.py
  __pycache__/
not_in_nav: |
  /examples/

# `make docs` is strict, so each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: getting-started.md
  - Test a library:
      - implementations.md
      - sources.md
      - mappings.md
      - plugins.md
      - running.md
      - ci.md
      - pytest.md
      - api.md
  - Use the result:
      - debugging.md
      - gaps.md
      - doubts.md
      - reports.md
      - evidence.md
      - site.md
  - Look further:
      - explore.md
      - mutate.md
      - pairs.md
      - crosscheck.md
  - Write a suite:
      - vectors.md
      - authoring.md
      - signing.md
      - envelope.md
  - Reference:
      - commands.md
      - config.md
      - catalogue.md
      - limits.md
  - Project:
      - CHANGELOG.md
      - architecture.md
      - developing.md
      - INTERPRETATION.md
