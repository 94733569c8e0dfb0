# The manual as a site. scripts/docs builds it.
site_name: fastnb
site_description: A fast nonbonded engine for OpenMM
site_dir: build-docs
strict: true
hooks: [docs/site_hooks.py]
exclude_docs: |
  /site_hooks.py
  __pycache__/

# Links to files keep working when the site is opened from a disk.
use_directory_urls: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format
  - toc:
      permalink: true
      # The same anchors as GitHub's.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home: README.md
  - installation.md
  - Guides:
      - scripts.md
      - what-runs.md
      - replicas.md
      - validation.md
      - command-line.md
      - force.md
      - pressure.md
      - c.md
      - troubleshooting.md
  - Reference:
      - api.md
      - physics.md
      - accuracy.md
      - benchmarks.md
      - CHANGELOG.md
  - For developers:
      - CONTRIBUTING.md
      - architecture.md
      - algorithms.md
